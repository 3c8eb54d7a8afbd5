//! What the instructions on integer registers do (The SPARC Architecture Manual, appendix B).

use sim::{Bus, Fault, Purpose, Trap};

use super::{Cpu, Decoded, Delayed, I7, O7};
use crate::table::Op;

const OVERFLOW: u8 = 2;

impl Cpu {
    #[inline(always)]
    fn get(&self, register: u8) -> u32 {
        self.r[usize::from(register)]
    }

    /// Sets N and Z, and V and C as the low two bits say.
    #[inline(always)]
    fn flagged(&mut self, result: u32, overflow_and_carry: u8) -> u32 {
        self.flags = ((result >> 31) as u8) << 3 | u8::from(result == 0) << 2 | overflow_and_carry;
        self.witness = result;
        result
    }

    #[inline(always)]
    fn add(&mut self, first: u32, second: u32, carry: u32) -> u32 {
        let wide = u64::from(first) + u64::from(second) + u64::from(carry);
        let sum = wide as u32;
        self.flagged(sum, ((((first ^ sum) & (second ^ sum)) >> 31) as u8) << 1 | (wide >> 32) as u8)
    }

    #[inline(always)]
    fn subtract(&mut self, first: u32, second: u32, borrow: u32) -> u32 {
        let difference = self.add(first, !second, 1 - borrow);
        self.flags ^= 1;
        difference
    }

    #[inline(always)]
    fn carry(&self, bus: &mut Bus) -> u32 {
        bus.condition(self.flags & 1 == 1, self.witness.into()).into()
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, inst: &Decoded, flags: u8, witness: u64, bus: &mut Bus) {
        let is_certain = inst.passes == u16::MAX;
        let is_taken = is_certain || (inst.passes != 0 && bus.condition(inst.passes >> (flags & 15) & 1 == 1, witness));
        match (is_taken, inst.annuls) {
            (true, true) if is_certain => self.jump_now(inst.number),
            (true, _) => (self.npc, self.delayed) = (inst.number, Delayed::Jump),
            (false, true) => self.jump_now(self.pc.wrapping_add(4)),
            (false, false) => (self.npc, self.delayed) = (self.pc.wrapping_add(4), Delayed::Jump),
        }
    }

    #[inline(always)]
    fn call(&mut self, address: u32, function: u32) {
        (self.r[O7], self.npc, self.delayed) = (address, function, Delayed::Call(address));
        self.windows.depth_at_call = self.windows.depth;
    }

    #[inline(always)]
    pub(super) fn carry_out(&mut self, inst: &Decoded, address: u32, bus: &mut Bus) -> Result<(), Trap> {
        let (first, second) = (self.get(inst.rs1), self.get(inst.rs2).wrapping_add(inst.number));
        let sum = first.wrapping_add(second);
        // `rd` takes the result, unless the arm returns.
        let result = match inst.op {
            Op::Add => sum,
            Op::Sub => first.wrapping_sub(second),
            Op::And => first & second,
            Op::Andn => first & !second,
            Op::Or => first | second,
            Op::Orn => first | !second,
            Op::Xor => first ^ second,
            Op::Xnor => first ^ !second,
            Op::Sll => first.wrapping_shl(second),
            Op::Srl => first.wrapping_shr(second),
            Op::Sra => (first as i32).wrapping_shr(second) as u32,
            Op::Addcc => self.add(first, second, 0),
            Op::Subcc => self.subtract(first, second, 0),
            Op::Addx => sum.wrapping_add(self.carry(bus)),
            Op::Subx => first.wrapping_sub(second).wrapping_sub(self.carry(bus)),
            Op::Addxcc => self.add(first, second, self.carry(bus)),
            Op::Subxcc => self.subtract(first, second, self.carry(bus)),
            Op::Andcc => self.flagged(first & second, 0),
            Op::Andncc => self.flagged(first & !second, 0),
            Op::Orcc => self.flagged(first | second, 0),
            Op::Orncc => self.flagged(first | !second, 0),
            Op::Xorcc => self.flagged(first ^ second, 0),
            Op::Xnorcc => self.flagged(first ^ !second, 0),
            Op::Sethi => {
                self.nops += u64::from(inst.is_nop);
                inst.number
            }
            Op::Save => self.save(bus).map(|()| sum)?,
            Op::Restore => self.restore(bus).map(|()| sum)?,

            Op::Ld => u32::from_be_bytes(bus.load_aligned(sum.into())?),
            Op::Ldub => u8::from_be_bytes(bus.load(sum.into())?).into(),
            Op::Lduh => u16::from_be_bytes(bus.load_aligned(sum.into())?).into(),
            Op::Ldsb => i8::from_be_bytes(bus.load(sum.into())?) as u32,
            Op::Ldsh => i16::from_be_bytes(bus.load_aligned(sum.into())?) as u32,
            Op::St => return bus.store_aligned(sum.into(), self.get(inst.rd).to_be_bytes()),
            Op::Stb => return bus.store(sum.into(), [self.get(inst.rd) as u8]),
            Op::Sth => return bus.store_aligned(sum.into(), (self.get(inst.rd) as u16).to_be_bytes()),

            Op::Branch => {
                self.branch(inst, self.flags, self.witness.into(), bus);
                return Ok(());
            }
            Op::Call => {
                self.call(address, inst.number);
                return Ok(());
            }
            Op::Jmpl => {
                bus.require_alignment(sum.into(), 4, Purpose::Fetch)?;
                match (usize::from(inst.rd), usize::from(inst.rs1)) {
                    (O7, _) => self.call(address, sum),
                    (0, O7 | I7) if matches!(inst.number, 8 | 12) => {
                        (self.npc, self.delayed) = (sum, Delayed::Return(first.wrapping_add(8)))
                    }
                    _ => (self.npc, self.delayed) = (sum, Delayed::Jump),
                }
                address
            }
            _ => return self.carry_out_rare(inst, first, second, bus),
        };
        self.r[usize::from(inst.target)] = result;
        Ok(())
    }

    #[inline(never)]
    fn carry_out_rare(&mut self, inst: &Decoded, first: u32, second: u32, bus: &mut Bus) -> Result<(), Trap> {
        let (address, rd) = (u64::from(first.wrapping_add(second)), usize::from(inst.rd));
        let result = match inst.op {
            Op::Umul | Op::Umulcc => self.multiplied(inst, u64::from(first) * u64::from(second)),
            Op::Smul | Op::Smulcc => self.multiplied(inst, (i64::from(first as i32) * i64::from(second as i32)) as u64),
            Op::Udiv | Op::Udivcc | Op::Sdiv | Op::Sdivcc if second == 0 => return Err(bus.fail(Fault::DivisionByZero)),
            Op::Udiv | Op::Udivcc | Op::Sdiv | Op::Sdivcc => self.divide(inst.op, first, second),
            Op::Mulscc => {
                let (sign, addend) = (u32::from((self.flags >> 3 ^ self.flags >> 1) & 1), second * (self.y & 1));
                self.y = first << 31 | self.y >> 1;
                self.add(sign << 31 | first >> 1, addend, 0)
            }
            Op::Taddcc | Op::Taddcctv | Op::Tsubcc | Op::Tsubcctv => {
                let adds = matches!(inst.op, Op::Taddcc | Op::Taddcctv);
                let result = if adds { self.add(first, second, 0) } else { self.subtract(first, second, 0) };
                self.flags |= if (first | second) & 3 == 0 { 0 } else { OVERFLOW };
                if self.flags & OVERFLOW != 0 && matches!(inst.op, Op::Taddcctv | Op::Tsubcctv) {
                    return Err(bus.fail(Fault::Overflow));
                }
                result
            }
            Op::Rdy => self.y,
            Op::Wry => {
                self.y = first ^ second;
                return Ok(());
            }

            Op::Ldd => {
                let pair = u64::from_be_bytes(bus.load_aligned(address)?);
                self.r[rd + 1] = pair as u32;
                (pair >> 32) as u32
            }
            Op::Std => {
                return bus
                    .store_aligned(address, (u64::from(self.r[rd]) << 32 | u64::from(self.r[rd + 1])).to_be_bytes());
            }
            Op::Ldstub => {
                let [old] = bus.load(address)?;
                bus.store(address, [0xff]).map(|()| old.into())?
            }
            Op::Swap => {
                let old = u32::from_be_bytes(bus.load_aligned(address)?);
                bus.store(address, self.r[rd].to_be_bytes()).map(|()| old)?
            }
            Op::Stbar | Op::Flush => return Ok(()),

            Op::Trap
                if inst.passes == u16::MAX
                    || bus.condition(inst.passes >> self.flags & 1 == 1, self.witness.into()) =>
            {
                self.trap_number = address as u32 & 0x7f;
                return Err(bus.call_system());
            }
            Op::Trap => return Ok(()),
            Op::Unimp => return Err(bus.fail(Fault::Illegal)),
            Op::Rdpsr | Op::Rdwim | Op::Rdtbr | Op::Wrpsr | Op::Wrwim | Op::Wrtbr | Op::Rett => {
                return Err(bus.fail(Fault::Privileged));
            }
            _ => return self.carry_out_float(inst, address, bus),
        };
        self.r[usize::from(inst.target)] = result;
        Ok(())
    }

    fn multiplied(&mut self, inst: &Decoded, product: u64) -> u32 {
        self.y = (product >> 32) as u32;
        if matches!(inst.op, Op::Umulcc | Op::Smulcc) { self.flagged(product as u32, 0) } else { product as u32 }
    }

    /// A quotient that does not fit gives the nearest number that does.
    fn divide(&mut self, op: Op, low: u32, divisor: u32) -> u32 {
        let dividend = u64::from(self.y) << 32 | u64::from(low);
        let (quotient, overflows) = if matches!(op, Op::Udiv | Op::Udivcc) {
            u32::try_from(dividend / u64::from(divisor)).map_or((u32::MAX, true), |quotient| (quotient, false))
        } else {
            let exact = (dividend as i64).saturating_div((divisor as i32).into());
            let clamped = exact.clamp(i32::MIN.into(), i32::MAX.into());
            (clamped as u32, clamped != exact)
        };
        if matches!(op, Op::Udivcc | Op::Sdivcc) {
            self.flagged(quotient, u8::from(overflows) * OVERFLOW)
        } else {
            quotient
        }
    }
}
