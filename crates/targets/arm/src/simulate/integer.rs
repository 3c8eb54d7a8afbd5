//! What the instructions on core registers do (ARM Architecture Reference Manual, A8).

use sim::{Bus, Call, Fault, Purpose, Trap};

use super::decoded::{Decoded, Flow};
use super::{Cpu, LR, PC, SP, ZERO};
use crate::inst::Shift;
use crate::table::Op;

impl Cpu {
    #[inline(always)]
    pub(super) fn get(&self, register: u8) -> u32 {
        self.r[usize::from(register)]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, register: u8, value: u32) {
        self.r[usize::from(register)] = value;
    }

    fn carry(&self) -> bool {
        self.flags & 2 != 0
    }

    #[inline(always)]
    fn operand(&self, inst: &Decoded) -> u32 {
        if inst.is_plain {
            return self.get(inst.index).wrapping_shl(inst.amount.into()).wrapping_add(inst.number);
        }
        let shifted = self.shifted(inst).0;
        if inst.subtracts { shifted.wrapping_neg() } else { shifted }
    }

    /// The shifted register, and the last bit that left it.
    fn shifted(&self, inst: &Decoded) -> (u32, bool) {
        let (value, amount) = (self.get(inst.index), u32::from(inst.amount | self.get(inst.counter) as u8));
        let halves = |wide: u64| ((wide >> 32) as u32, wide >> 31 & 1 == 1);
        match (inst.shift, amount) {
            (Shift::Ror, 0) if inst.counter == ZERO => (u32::from(self.carry()) << 31 | value >> 1, value & 1 == 1),
            (_, 0) => (value, self.carry()),
            (Shift::Lsl, _) => {
                ((u64::from(value) << amount.min(33)) as u32, u64::from(value) << amount.min(33) >> 32 & 1 == 1)
            }
            (Shift::Lsr, _) => halves(u64::from(value) << 32 >> amount.min(33)),
            (Shift::Asr, _) => halves((i64::from(value as i32) << 32 >> amount.min(33)) as u64),
            (Shift::Ror, _) => (value.rotate_right(amount), value.rotate_right(amount) >> 31 == 1),
        }
    }

    /// Sets N and Z, and C and V as the low two bits say.
    #[inline(always)]
    fn set_flags(&mut self, result: u32, carry_and_overflow: u8) {
        self.flags = ((result >> 31) as u8) << 3 | u8::from(result == 0) << 2 | carry_and_overflow;
        self.witness = result;
    }

    #[inline(always)]
    fn logic(&mut self, inst: &Decoded, result: u32, sets_flags: bool) -> u32 {
        if sets_flags {
            let carry = match inst.index {
                ZERO if inst.is_rotated => inst.number >> 31 == 1,
                ZERO => self.carry(),
                _ => self.shifted(inst).1,
            };
            self.set_flags(result, u8::from(carry) << 1 | self.flags & 1);
        }
        result
    }

    #[inline(always)]
    fn add(&mut self, first: u32, second: u32, carry: bool, sets_flags: bool) -> u32 {
        let wide = u64::from(first) + u64::from(second) + u64::from(carry);
        let sum = wide as u32;
        if sets_flags {
            self.set_flags(sum, ((wide >> 32) as u8) << 1 | (((first ^ sum) & (second ^ sum)) >> 31) as u8);
        }
        sum
    }

    /// Works out the address of a load or store, and updates its base.
    #[inline(always)]
    pub(super) fn address(&mut self, inst: &Decoded) -> u64 {
        let base = self.get(inst.base);
        let sum = base.wrapping_add(self.operand(inst));
        self.set(inst.updated, sum);
        if inst.indexes_after { base.into() } else { sum.into() }
    }

    #[inline(always)]
    fn call(&mut self, inst: &Decoded, function: u32, bus: &mut Bus) {
        let (site, return_address, stack_pointer) = (inst.address.into(), self.pc.into(), self.r[SP].into());
        (self.r[LR], self.pc) = (self.pc, function);
        bus.called(Call { site, function: function.into(), return_address, stack_pointer });
    }

    #[inline(always)]
    pub(super) fn carry_out(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let ([first, second, ..], flags) = (inst.regs, inst.sets_flags);
        // The first register takes the result, unless the arm returns.
        let result = match inst.op {
            Op::And => self.logic(inst, self.get(second) & self.operand(inst), flags),
            Op::Eor => self.logic(inst, self.get(second) ^ self.operand(inst), flags),
            Op::Orr => self.logic(inst, self.get(second) | self.operand(inst), flags),
            Op::Bic => self.logic(inst, self.get(second) & !self.operand(inst), flags),
            Op::Mov => self.logic(inst, self.operand(inst), flags),
            Op::Mvn => self.logic(inst, !self.operand(inst), flags),
            Op::Add => self.add(self.get(second), self.operand(inst), false, flags),
            Op::Sub => self.add(self.get(second), !self.operand(inst), true, flags),
            Op::Rsb => self.add(!self.get(second), self.operand(inst), true, flags),
            Op::Adc | Op::Sbc | Op::Rsc => {
                let [left, right] = [Op::Rsc, Op::Sbc].map(|inverting| if inst.op == inverting { u32::MAX } else { 0 });
                let carry = bus.condition(self.carry(), self.witness.into());
                self.add(self.get(second) ^ left, self.operand(inst) ^ right, carry, flags)
            }
            Op::Cmp => {
                self.add(self.get(first), !self.operand(inst), true, true);
                return Ok(());
            }
            Op::Cmn => {
                self.add(self.get(first), self.operand(inst), false, true);
                return Ok(());
            }
            Op::Tst => {
                self.logic(inst, self.get(first) & self.operand(inst), true);
                return Ok(());
            }
            Op::Teq => {
                self.logic(inst, self.get(first) ^ self.operand(inst), true);
                return Ok(());
            }
            Op::Movw => inst.number,
            Op::Movt => self.get(first) & 0xffff | inst.number << 16,
            Op::Sxtb => self.get(second).rotate_right(inst.number) as i8 as u32,
            Op::Sxth => self.get(second).rotate_right(inst.number) as i16 as u32,
            Op::Uxtb => self.get(second).rotate_right(inst.number) & 0xff,
            Op::Uxth => self.get(second).rotate_right(inst.number) & 0xffff,
            Op::Ubfx => self.get(second).wrapping_shr(inst.amount.into()) & inst.number,

            Op::Ldr => u32::from_le_bytes(bus.load(self.address(inst))?),
            Op::Ldrb => u8::from_le_bytes(bus.load(self.address(inst))?).into(),
            Op::Ldrh => u16::from_le_bytes(bus.load(self.address(inst))?).into(),
            Op::Ldrsb => i8::from_le_bytes(bus.load(self.address(inst))?) as u32,
            Op::Ldrsh => i16::from_le_bytes(bus.load(self.address(inst))?) as u32,
            Op::Str => return self.store(inst, self.get(first).to_le_bytes(), bus),
            Op::Strb => return self.store(inst, [self.get(first) as u8], bus),
            Op::Strh => return self.store(inst, (self.get(first) as u16).to_le_bytes(), bus),
            Op::Push | Op::Stm | Op::Stmib | Op::Stmda | Op::Stmdb => return self.transfer_block(inst, false, bus),
            Op::Pop | Op::Ldm | Op::Ldmib | Op::Ldmda | Op::Ldmdb => return self.transfer_block(inst, true, bus),

            Op::B => {
                self.pc = inst.number;
                return Ok(());
            }
            Op::Bl => {
                self.call(inst, inst.number, bus);
                return Ok(());
            }
            Op::Blx => {
                self.call(inst, self.get(first), bus);
                return Ok(());
            }
            Op::Bx => self.get(first),
            _ if inst.op as u8 >= Op::VldrS as u8 => return self.carry_out_float(inst, bus),
            _ => return self.carry_out_rare(inst, bus),
        };
        self.set(first, result);
        if inst.flow != Flow::Onward {
            self.jump(inst, result, bus);
        }
        Ok(())
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, inst: &Decoded, bytes: [u8; N], bus: &mut Bus) -> Result<(), Trap> {
        bus.store(self.address(inst), bytes)
    }

    #[inline(always)]
    fn jump(&mut self, inst: &Decoded, target: u32, bus: &mut Bus) {
        self.pc = target;
        if inst.flow == Flow::Return {
            bus.returned(target.into(), self.r[SP].into());
        }
    }

    /// The lowest address of a block transfer of `size` bytes, and the base after it.
    pub(super) fn block(&self, inst: &Decoded, size: u32, bus: &mut Bus) -> Result<(u32, u32), Trap> {
        let base = self.get(inst.base);
        let (above, below) = (base.wrapping_add(size), base.wrapping_sub(size));
        bus.require_alignment(base.into(), 4, Purpose::Read)?;
        Ok(match inst.op {
            Op::Ldmib | Op::Stmib => (base.wrapping_add(4), above),
            Op::Ldmda | Op::Stmda => (below.wrapping_add(4), below),
            Op::Push | Op::Ldmdb | Op::Stmdb | Op::Vpush | Op::VpushS => (below, below),
            Op::VldmdbS | Op::VldmdbD | Op::VstmdbS | Op::VstmdbD => (below, below),
            _ => (base, above),
        })
    }

    fn transfer_block(&mut self, inst: &Decoded, loads: bool, bus: &mut Bus) -> Result<(), Trap> {
        let ((mut address, after), mut list) = (self.block(inst, 4 * inst.number.count_ones(), bus)?, inst.number);
        while list != 0 {
            let register = list.trailing_zeros() as u8;
            if loads {
                self.set(register, u32::from_le_bytes(bus.load(address.into())?));
            } else {
                bus.store(address.into(), self.get(register).to_le_bytes())?;
            }
            (address, list) = (address.wrapping_add(4), list & (list - 1));
        }
        self.set(inst.updated, after);
        if inst.flow != Flow::Onward {
            self.jump(inst, self.r[PC], bus);
        }
        Ok(())
    }

    #[inline(never)]
    fn carry_out_rare(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let [d, n, m, a] = inst.regs.map(|register| self.get(register));
        let (rotated, field) = (m.rotate_right(inst.number), inst.number.wrapping_shl(inst.amount.into()));
        let halves = |high_n: bool, high_m: bool| {
            i32::from((n >> (16 * u32::from(high_n))) as i16) * i32::from((m >> (16 * u32::from(high_m))) as i16)
        };
        let (pair, signed) = (u64::from(n) << 32 | u64::from(d), (i64::from(m as i32) * i64::from(a as i32)) as u64);
        let unsigned = u64::from(m) * u64::from(a);
        let result = match inst.op {
            Op::Mul => self.product(inst, n.wrapping_mul(m)),
            Op::Mla => self.product(inst, n.wrapping_mul(m).wrapping_add(a)),
            Op::Mls => a.wrapping_sub(n.wrapping_mul(m)),
            Op::Umull => self.long_product(inst, unsigned),
            Op::Smull => self.long_product(inst, signed),
            Op::Umlal => self.long_product(inst, unsigned.wrapping_add(pair)),
            Op::Smlal => self.long_product(inst, signed.wrapping_add(pair)),
            Op::Umaal => self.long_product(inst, unsigned + u64::from(d) + u64::from(n)),
            Op::Smlalbb => self.long_product(inst, pair.wrapping_add_signed(i64::from(m as i16) * i64::from(a as i16))),
            Op::Smmul => ((i64::from(n as i32) * i64::from(m as i32)) >> 32) as u32,
            Op::Smulbb => halves(false, false) as u32,
            Op::Smultb => halves(true, false) as u32,
            Op::Smulbt => halves(false, true) as u32,
            Op::Smultt => halves(true, true) as u32,
            Op::Smlabb => self.accumulate(halves(false, false), a),
            Op::Smlatb => self.accumulate(halves(true, false), a),
            Op::Smlabt => self.accumulate(halves(false, true), a),
            Op::Smlatt => self.accumulate(halves(true, true), a),
            Op::Sdiv | Op::Udiv if m == 0 => 0,
            Op::Sdiv => (n as i32).wrapping_div(m as i32) as u32,
            Op::Udiv => n / m,

            Op::Clz => n.leading_zeros(),
            Op::Rbit => n.reverse_bits(),
            Op::Rev => n.swap_bytes(),
            Op::Rev16 => n.swap_bytes().rotate_left(16),
            Op::Revsh => (n as i16).swap_bytes() as u32,
            Op::Sxtab => n.wrapping_add(rotated as i8 as u32),
            Op::Sxtah => n.wrapping_add(rotated as i16 as u32),
            Op::Uxtab => n.wrapping_add(rotated & 0xff),
            Op::Uxtah => n.wrapping_add(rotated & 0xffff),
            Op::Sbfx => ((n << field.leading_zeros()) as i32 >> inst.number.leading_zeros()) as u32,
            Op::Bfc => d & !field,
            Op::Bfi => d & !field | n << inst.amount & field,
            Op::Ssat => self.saturate(n, -1 << (inst.number - 1), (1 << (inst.number - 1)) - 1),
            Op::Usat => self.saturate(n, 0, (1 << inst.number) - 1),

            Op::Ldrd | Op::Strd => return self.transfer_pair(inst, bus),
            Op::Ldrex | Op::Strex => self.exclusive::<4>(inst, bus)?,
            Op::Ldrexb | Op::Strexb => self.exclusive::<1>(inst, bus)?,
            Op::Ldrexh | Op::Strexh => self.exclusive::<2>(inst, bus)?,
            Op::Ldrexd | Op::Strexd => self.exclusive::<8>(inst, bus)?,
            Op::Clrex => {
                self.exclusive = None;
                return Ok(());
            }

            Op::Svc => return Err(bus.call_system()),
            Op::Bkpt => return Err(bus.fail(Fault::Breakpoint)),
            Op::Udf => return Err(bus.fail(Fault::Illegal)),
            Op::Nop | Op::Yield | Op::Wfe | Op::Wfi | Op::Sev | Op::Dsb | Op::Dmb | Op::Isb | Op::Pld => return Ok(()),
            // With the bits of user mode.
            Op::Mrs => self.apsr() | 0x10,
            Op::Msr => {
                (self.flags, self.has_saturated, self.witness) = ((d >> 28) as u8, d >> 27 & 1 == 1, 0);
                return Ok(());
            }
            Op::ReadThreadPointer => self.thread_pointer,
            op => unreachable!("{op:?} has no behaviour"),
        };
        self.set(inst.regs[0], result);
        Ok(())
    }

    fn product(&mut self, inst: &Decoded, result: u32) -> u32 {
        if inst.sets_flags {
            self.set_flags(result, self.flags & 3);
        }
        result
    }

    /// Stores the high word and gives the low.
    fn long_product(&mut self, inst: &Decoded, result: u64) -> u32 {
        let (high, low) = ((result >> 32) as u32, result as u32);
        self.product(inst, high | u32::from(low != 0));
        self.set(inst.regs[1], high);
        low
    }

    fn accumulate(&mut self, product: i32, addend: u32) -> u32 {
        let (sum, overflows) = product.overflowing_add(addend as i32);
        self.has_saturated |= overflows;
        sum as u32
    }

    fn saturate(&mut self, value: u32, least: i64, most: i64) -> u32 {
        let clamped = i64::from(value as i32).clamp(least, most) as u32;
        self.has_saturated |= clamped != value;
        clamped
    }

    fn pair(&self, low: u8) -> u64 {
        u64::from(self.get(low + 1)) << 32 | u64::from(self.get(low))
    }

    fn transfer_pair(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (value, address) = (self.pair(inst.regs[0]), self.address(inst));
        if inst.op == Op::Strd {
            bus.require_alignment(address, 4, Purpose::Write)?;
            return bus.store(address, value.to_le_bytes());
        }
        bus.require_alignment(address, 4, Purpose::Read)?;
        let value = u64::from_le_bytes(bus.load(address)?);
        self.set(inst.regs[0], value as u32);
        self.set(inst.regs[1], (value >> 32) as u32);
        Ok(())
    }

    /// Gives the word loaded, or a store's status.
    fn exclusive<const N: usize>(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<u32, Trap> {
        let address = self.get(inst.base);
        if matches!(inst.op, Op::Strex | Op::Strexb | Op::Strexh | Op::Strexd) {
            let (succeeds, bytes) = (self.exclusive.take() == Some(address), self.pair(inst.regs[1]).to_le_bytes());
            if succeeds {
                bus.store_aligned::<N>(address.into(), std::array::from_fn(|index| bytes[index]))?;
            }
            return Ok(u32::from(!succeeds));
        }
        let value = bus.load_aligned::<N>(address.into())?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
        self.exclusive = Some(address);
        if N == 8 {
            self.set(inst.regs[1], (value >> 32) as u32);
        }
        Ok(value as u32)
    }
}
