//! Moves, arithmetic and jumps on the general registers.

use sim::{Bus, Call, Fault, Trap};

use super::decoded::{Decoded, Kind, Place};
use super::*;
use crate::table::Op;

impl Cpu {
    /// Sets the zero, sign and parity flags by a result, and the others as given.
    #[inline(always)]
    pub(super) fn set_flags(&mut self, result: u64, bytes: u8, others: u8) -> u64 {
        let (number, is_even) = (signed(result, bytes), (result as u8).count_ones().is_multiple_of(2));
        self.flags =
            others | (u8::from(number == 0) * IS_ZERO) | (u8::from(number < 0) * SIGN) | (u8::from(is_even) * PARITY);
        self.witness = number as u64;
        result
    }

    /// Sets or clears some flags.
    pub(super) fn assign(&mut self, flags: u8, is_set: bool) {
        self.flags = if is_set { self.flags | flags } else { self.flags & !flags };
    }

    /// `carries` has the carry out of each bit.
    #[inline(always)]
    fn flag_carries(&mut self, result: u64, carries: u64, bytes: u8) -> u64 {
        let top = carries.wrapping_shr((8 * u32::from(bytes)).wrapping_sub(2)) as u8;
        self.set_flags(
            result,
            bytes,
            top >> 1 & CARRY | (((top ^ top >> 1) & 1) * OVERFLOW) | (carries as u8) << 2 & ADJUST,
        )
    }

    #[inline(always)]
    pub(super) fn add(&mut self, first: u64, second: u64, carry: bool, bytes: u8) -> u64 {
        let sum = first.wrapping_add(second).wrapping_add(carry.into());
        self.flag_carries(sum, first & second | (first | second) & !sum, bytes)
    }

    #[inline(always)]
    pub(super) fn subtract(&mut self, first: u64, second: u64, borrow: bool, bytes: u8) -> u64 {
        let difference = first.wrapping_sub(second).wrapping_sub(borrow.into());
        self.flag_carries(difference, !first & second | (!first | second) & difference, bytes)
    }

    #[inline(always)]
    pub(super) fn holds(&self, inst: &Decoded, bus: &mut Bus) -> bool {
        bus.condition(inst.passes >> (self.flags & 31) & 1 == 1, self.witness)
    }

    pub(super) fn has(&self, flag: u8, bus: &mut Bus) -> bool {
        bus.condition(self.flags & flag != 0, self.witness)
    }

    /// Replaces the first operand by a function of it and the second.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        inst: &Decoded,
        bus: &mut Bus,
        work: impl FnOnce(&mut Cpu, u64, u64) -> u64,
    ) -> Result<(), Trap> {
        let (first, second) = (self.read(inst, 0, bus)?, self.read(inst, 1, bus)?);
        let result = work(self, first, second);
        self.write(inst, 0, result, bus)
    }

    #[inline(always)]
    pub(super) fn return_popping(&mut self, bytes: u64, bus: &mut Bus) -> Result<(), Trap> {
        self.ip = self.pop(self.word, bus)?;
        bus.returned(self.ip, self.r[SP]);
        self.r[SP] = self.r[SP].wrapping_add(bytes) & self.pointer_mask;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn carry_out(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let ([target, source, _], bytes) = (inst.operands, inst.bytes);
        match inst.op {
            Op::Mov if target.kind == Kind::Segment || source.kind == Kind::Segment => self.move_segment(inst, bus)?,
            Op::Mov | Op::Movzb => self.write(inst, 0, self.read(inst, 1, bus)?, bus)?,
            Op::Movsb => self.set(target, signed(self.read(inst, 1, bus)?, source.bytes) as u64),
            Op::Lea => self.set(target, self.offset(inst)),
            Op::Push if target.kind != Kind::Segment => self.push(self.read(inst, 0, bus)?, bytes, bus)?,
            Op::Pop if target.kind != Kind::Segment => {
                let value = self.pop(bytes, bus)?;
                self.write(inst, 0, value, bus)?;
            }

            Op::Add => self.update(inst, bus, |cpu, first, second| cpu.add(first, second, false, bytes))?,
            Op::Sub => self.update(inst, bus, |cpu, first, second| cpu.subtract(first, second, false, bytes))?,
            Op::And => self.update(inst, bus, |cpu, first, second| cpu.set_flags(first & second, bytes, 0))?,
            Op::Or => self.update(inst, bus, |cpu, first, second| cpu.set_flags(first | second, bytes, 0))?,
            Op::Xor => self.update(inst, bus, |cpu, first, second| cpu.set_flags(first ^ second, bytes, 0))?,
            Op::Cmp => _ = self.subtract(self.read(inst, 0, bus)?, self.read(inst, 1, bus)?, false, bytes),
            Op::Test => _ = self.set_flags(self.read(inst, 0, bus)? & self.read(inst, 1, bus)?, bytes, 0),
            Op::Shl | Op::Shr | Op::Sar => {
                self.update(inst, bus, |cpu, value, count| cpu.shift(inst.op, value, count, bytes))?
            }

            Op::Jcc if self.holds(inst, bus) => self.ip = inst.immediate,
            Op::Jcc | Op::Nop => {}
            Op::Setcc => self.write(inst, 0, self.holds(inst, bus).into(), bus)?,
            Op::Cmovcc => {
                let value = self.read(inst, 1, bus)?;
                self.set(target, if self.holds(inst, bus) { value } else { self.get(target) });
            }
            Op::Jmp => self.ip = self.read(inst, 0, bus)?,
            Op::Call => {
                let (function, stack_pointer) = (self.read(inst, 0, bus)?, self.r[SP]);
                self.push(inst.next, self.word, bus)?;
                self.ip = function;
                bus.called(Call { site: inst.address(), function, return_address: inst.next, stack_pointer });
            }
            Op::Ret => self.return_popping(inst.immediate, bus)?,
            _ => self.carry_out_rare(inst, bus)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn carry_out_rare(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let ([target, source, third], bytes) = (inst.operands, inst.bytes);
        let accumulator = Place::general(AX, bytes);
        match inst.op {
            Op::Adc | Op::Sbb => {
                let (carry, work) = (self.has(CARRY, bus), if inst.op == Op::Adc { Cpu::add } else { Cpu::subtract });
                self.update(inst, bus, |cpu, first, second| work(cpu, first, second, carry, bytes))?;
            }
            Op::Inc | Op::Dec => {
                let (carry, work) =
                    (self.flags & CARRY != 0, if inst.op == Op::Inc { Cpu::add } else { Cpu::subtract });
                self.update(inst, bus, |cpu, value, _| work(cpu, value, 1, false, bytes))?;
                self.assign(CARRY, carry);
            }
            Op::Adcx | Op::Adox => {
                let flag = if inst.op == Op::Adcx { CARRY } else { OVERFLOW };
                let sum = u128::from(self.get(target))
                    + u128::from(self.read(inst, 1, bus)?)
                    + u128::from(self.has(flag, bus));
                self.set(target, sum as u64);
                self.assign(flag, sum > mask(bytes).into());
            }
            Op::Not => self.update(inst, bus, |_, value, _| !value)?,
            Op::Neg => self.update(inst, bus, |cpu, value, _| cpu.subtract(0, value, false, bytes))?,
            Op::Imul if source.kind != Kind::Absent => {
                let other = self.get(if third.kind == Kind::Absent { target } else { third });
                let product = self.multiply(self.read(inst, 1, bus)?, other, bytes, true);
                self.set(target, product as u64);
            }
            Op::Mul | Op::Imul => {
                let product =
                    self.multiply(self.read(inst, 0, bus)?, self.get(accumulator), bytes, inst.op == Op::Imul);
                self.set_halves(product as u64, (product >> (8 * bytes)) as u64, bytes);
            }
            Op::Mulx => {
                let product = u128::from(self.read(inst, 2, bus)?) * u128::from(self.get(Place::general(DX, bytes)));
                self.set(source, product as u64);
                self.set(target, (product >> (8 * bytes)) as u64);
            }
            Op::Div | Op::Idiv => {
                self.divide(self.read(inst, 0, bus)?, bytes, inst.op == Op::Idiv).map_err(|fault| bus.fail(fault))?
            }
            Op::Cbw => self.set(accumulator, signed(self.r[AX], bytes / 2) as u64),
            Op::Cwd => self.set(Place::general(DX, bytes), (signed(self.r[AX], bytes) >> 63) as u64),

            Op::Movnti => self.write(inst, 0, self.get(source), bus)?,
            Op::Movbe | Op::Bswap => {
                self.write(inst, 0, self.read(inst, inst.last(), bus)?.swap_bytes() >> (64 - 8 * bytes), bus)?
            }
            Op::Xchg | Op::Xadd => {
                let (first, second) = (self.read(inst, 0, bus)?, self.get(source));
                let result = if inst.op == Op::Xadd { self.add(first, second, false, bytes) } else { second };
                // The address may use the source, and a target that is the source gets the result.
                self.write(inst, 0, result, bus)?;
                self.set(source, first);
                if target.kind == Kind::General {
                    self.set(target, result);
                }
            }
            Op::Cmpxchg => {
                let old = self.read(inst, 0, bus)?;
                self.subtract(self.get(accumulator), old, false, bytes);
                if self.has(IS_ZERO, bus) {
                    self.write(inst, 0, self.get(source), bus)?
                } else {
                    self.set(accumulator, old)
                }
            }
            Op::Cmpxchg8b | Op::Cmpxchg16b => self.exchange_pair(self.address(inst), bytes / 2, bus)?,
            Op::Xlat => {
                let address = self.r[BX].wrapping_add(self.r[AX] & 0xff) & self.pointer_mask;
                self.set(Place::general(AX, 1), load(address, 1, bus)?);
            }
            _ => self.carry_out_bits(inst, bus)?,
        }
        Ok(())
    }

    /// Gives the whole product, and flags whether it needs its high half.
    fn multiply(&mut self, first: u64, second: u64, bytes: u8, is_signed: bool) -> u128 {
        let widen = |value: u64| if is_signed { signed(value, bytes) as u128 } else { (value & mask(bytes)).into() };
        let product = widen(first).wrapping_mul(widen(second));
        self.set_flags(product as u64, bytes, if widen(product as u64) == product { 0 } else { CARRY | OVERFLOW });
        product
    }

    /// Where the high half of a product or a dividend is.
    fn high_half(bytes: u8) -> Place {
        if bytes == 1 { Place { shift: 8, ..Place::general(AX, 1) } } else { Place::general(DX, bytes) }
    }

    fn set_halves(&mut self, low: u64, high: u64, bytes: u8) {
        self.set(Place::general(AX, bytes), low);
        self.set(Cpu::high_half(bytes), high);
    }

    fn divide(&mut self, divisor: u64, bytes: u8, is_signed: bool) -> Result<(), Fault> {
        let (low, high) = (self.get(Place::general(AX, bytes)), self.get(Cpu::high_half(bytes)));
        if divisor == 0 {
            return Err(Fault::DivisionByZero);
        }
        let (quotient, fits) = if is_signed {
            let quotient = (i128::from(signed(high, bytes)) << (8 * bytes) | i128::from(low))
                .wrapping_div(signed(divisor, bytes).into());
            (quotient as u64, quotient == signed(quotient as u64, bytes).into())
        } else {
            (((u128::from(high) << (8 * bytes) | u128::from(low)) / u128::from(divisor)) as u64, high < divisor)
        };
        fits.then(|| self.set_halves(quotient, low.wrapping_sub(quotient.wrapping_mul(divisor)), bytes))
            .ok_or(Fault::Overflow)
    }

    fn exchange_pair(&mut self, address: u64, half: u8, bus: &mut Bus) -> Result<(), Trap> {
        if half == 8 {
            bus.require_alignment(address, 16, sim::Purpose::Write)?;
        }
        let above = address.wrapping_add(half.into());
        let (low, high) = (load(address, half, bus)?, load(above, half, bus)?);
        self.witness = (low ^ self.r[AX] | high ^ self.r[DX]) & mask(half);
        self.assign(IS_ZERO, self.witness == 0);
        if !self.has(IS_ZERO, bus) {
            self.set_halves(low, high, half);
            return Ok(());
        }
        store(address, half, self.r[BX], bus)?;
        store(above, half, self.r[CX], bus)
    }
}
