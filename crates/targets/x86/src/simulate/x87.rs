//! The x87's stack of extended numbers. Its exceptions stay masked, and it always works at full precision.

use std::cmp::Ordering;

use sim::float::Format::{self, Double, Extended, Quad, Single};
use sim::float::{Choice, Operation, Round, Rules, Status, Unit};
use sim::{Bus, Fault, Purpose, Trap};

use super::decoded::{Decoded, Kind};
use super::scalar::{FLAG_PLACES, ROUNDINGS, comparison_flags, reads_subnormal};
use super::*;
use crate::table::Op;

/// Bits of the status word.
const SUBNORMAL: u16 = 2;
const STACK_FAULT: u16 = 0x40;
const C0: u16 = 0x100;
const C1: u16 = 0x200;
const C2: u16 = 0x400;
const C3: u16 = 0x4000;
const CONDITION: u16 = C0 | C1 | C2 | C3;
/// Every exception is masked, and the precision is full.
const FIXED_CONTROL: u16 = 0x33f;
const ENVIRONMENT_SIZE: u64 = 28;

#[derive(Clone)]
pub struct X87 {
    /// By depth. An empty register keeps its bits.
    stack: [(u128, bool); 8],
    top: u8,
    pub control: u16,
    /// The bits of the status word that neither the unit nor `top` holds.
    codes: u16,
    unit: Unit,
}

impl X87 {
    pub fn new() -> X87 {
        X87 {
            stack: [(0, false); 8],
            top: 0,
            control: 0x37f,
            codes: 0,
            unit: Unit::new(Rules { choice: Choice::Larger, ..RULES }),
        }
    }

    pub fn status(&self) -> u16 {
        self.codes | u16::from(self.top) << 11 | self.unit.flags(FLAG_PLACES) as u16
    }

    pub fn peek(&self, depth: u8) -> Option<u128> {
        let (bits, is_full) = self.stack[usize::from(depth) % 8];
        is_full.then_some(bits)
    }

    fn fault(&mut self) -> u128 {
        self.codes |= STACK_FAULT;
        self.unit.invalid(Extended)
    }

    fn get(&mut self, depth: u8) -> u128 {
        self.peek(depth).unwrap_or_else(|| self.fault())
    }

    fn set(&mut self, depth: u8, bits: u128) {
        self.stack[usize::from(depth) % 8] = (bits, true);
    }

    /// Moves the top by so many registers, which changes every depth.
    fn turn(&mut self, by: u8) {
        self.stack.rotate_left(usize::from(by) % 8);
        self.top = (self.top + by) % 8;
    }

    fn push(&mut self, bits: u128) {
        self.turn(7);
        let bits = if self.stack[0].1 { self.fault() } else { bits };
        self.set(0, bits);
    }

    fn pop(&mut self) {
        self.stack[0].1 = false;
        self.turn(1);
    }

    fn set_condition(&mut self, codes: u16) {
        self.codes = self.codes & !CONDITION | codes;
    }

    fn note_operands(&mut self, format: Format, operands: [u128; 2]) {
        self.codes |= u16::from(reads_subnormal(format, operands)) * SUBNORMAL;
    }

    fn set_control(&mut self, word: u16, bus: &mut Bus) -> Result<(), Trap> {
        if word & FIXED_CONTROL != FIXED_CONTROL {
            return Err(bus.fail(Fault::Unsupported("x87 traps, or a lower precision")));
        }
        (self.control, self.unit.rounding) = (word & 0x1f3f | 0x40, ROUNDINGS[usize::from(word) >> 10 & 3]);
        Ok(())
    }

    /// `is_full` takes a register's own number, not its depth.
    fn set_state(&mut self, status: u16, is_full: impl Fn(u8) -> bool) {
        self.turn((status >> 11) as u8 % 8 + 8 - self.top);
        self.codes = status & (CONDITION | STACK_FAULT | SUBNORMAL);
        self.unit.set_flags(status.into(), FLAG_PLACES);
        (0..8).for_each(|depth| self.stack[usize::from(depth)].1 = is_full((self.top + depth) % 8));
    }

    /// The registers keep their bits.
    fn reset(&mut self) {
        self.set_state(0, |_| false);
        *self = X87 { stack: self.stack, ..X87::new() };
    }

    /// Each register's tag, at its own number: valid, zero, special or empty.
    fn tags(&self) -> [u16; 8] {
        std::array::from_fn(|number| match self.peek(number as u8 + 8 - self.top) {
            None => 3,
            Some(bits) if Extended.is_zero(bits) => 1,
            Some(bits) => 2 * u16::from(bits & Extended.infinity() == Extended.infinity() || bits >> 63 & 1 == 0),
        })
    }

    fn examine(&mut self) {
        let (bits, is_full) = self.stack[0];
        let class = match bits & !Extended.sign() {
            _ if !is_full => C3 | C0,
            0 => C3,
            size if size == Extended.infinity() => C2 | C0,
            size if Extended.is_nan(size) => C0,
            size if Extended.is_subnormal(size) => C3 | C2,
            _ => C2,
        };
        self.set_condition(class | if bits & Extended.sign() == 0 { 0 } else { C1 });
    }

    fn compare(&mut self, other: u128, signals: bool) -> Option<Ordering> {
        let own = self.get(0);
        self.note_operands(Extended, [own, other]);
        self.unit.compare(Extended, own, other, signals)
    }

    /// The instructions with no operand.
    fn operate(&mut self, op: Op) {
        match op {
            Op::Fnop | Op::Fwait => {}
            Op::Fninit => self.reset(),
            Op::Fnclex => (self.codes, self.unit.raised) = (self.codes & CONDITION, Status::OK),
            Op::Emms => self.set_state(self.status() & !0x3800, |_| false),
            Op::Fdecstp => self.turn(7),
            Op::Fincstp => self.turn(1),
            Op::Fxam => self.examine(),
            Op::Fldz | Op::Fld1 => {
                let number = self.unit.convert_integer(Extended, (op == Op::Fld1).into());
                self.push(number);
            }
            _ if let Some(constant) = transcendental::constant(op) => {
                let number = self.unit.clone().convert(Quad, Extended, constant);
                self.push(number);
            }
            Op::Fchs | Op::Fabs => {
                let number = self.get(0);
                self.set(0, if op == Op::Fabs { number & !Extended.sign() } else { number ^ Extended.sign() });
            }
            _ => self.apply(op),
        }
    }

    /// The functions of the top one or two numbers.
    fn apply(&mut self, op: Op) {
        let pops = matches!(op, Op::Fyl2x | Op::Fyl2xp1 | Op::Fpatan);
        let (x, y) = (self.get(0), self.get((pops || matches!(op, Op::Fscale | Op::Fprem | Op::Fprem1)).into()));
        if op != Op::Fsqrt || x & Extended.sign() == 0 {
            self.note_operands(Extended, [x, y]);
        }
        if matches!(op, Op::Fsin | Op::Fcos | Op::Fsincos | Op::Fptan) {
            // An angle beyond 2^63 is left alone.
            let is_beyond = x & Extended.infinity() != Extended.infinity() && Extended.exponent(x) >= 63;
            self.codes = self.codes & !C2 | if is_beyond { C2 } else { 0 };
            if is_beyond {
                return;
            }
        }
        let (unit, pushes) = (&mut self.unit, matches!(op, Op::Fsincos | Op::Fptan | Op::Fxtract));
        let [result, second] = match op {
            _ if let Some(nan) = unit.pass_nan(Extended, x, y) => [nan; 2],
            Op::Fsqrt => [unit.root(Extended, x); 2],
            Op::Frndint => [unit.to_whole(Extended, x, unit.rounding); 2],
            Op::Fprem | Op::Fprem1 => {
                let (rest, quotient) = transcendental::remainder(unit, x, y, op == Op::Fprem1);
                self.set_condition([C1, C3, C0].iter().zip(0..).map(|(code, bit)| code * (quotient >> bit & 1)).sum());
                [rest; 2]
            }
            _ => transcendental::apply(unit, op, x, y),
        };
        if pops {
            self.pop();
        }
        self.set(0, result);
        if pushes {
            self.push(second);
        }
    }
}

fn load_wide(address: u64, bytes: u8, bus: &mut Bus) -> Result<u128, Trap> {
    let mut buffer = [0; 16];
    bus.read(address, &mut buffer[..bytes.into()]).map(|()| u128::from_le_bytes(buffer))
}

fn store_wide(address: u64, bytes: u8, value: u128, bus: &mut Bus) -> Result<(), Trap> {
    bus.write(address, &value.to_le_bytes()[..bytes.into()])
}

fn format_of(bytes: u8) -> Format {
    [Single, Double, Extended][usize::from(bytes > 4) + usize::from(bytes > 8)]
}

/// What an arithmetic instruction does, and whether it takes its operands the other way round.
fn operation(op: Op) -> Option<(Operation, bool)> {
    Some(match op {
        Op::Fadd | Op::Faddp | Op::Fiadd => (Operation::Add, false),
        Op::Fmul | Op::Fmulp | Op::Fimul => (Operation::Multiply, false),
        Op::Fsub | Op::Fsubp | Op::Fisub => (Operation::Subtract, false),
        Op::Fsubr | Op::Fsubrp | Op::Fisubr => (Operation::Subtract, true),
        Op::Fdiv | Op::Fdivp | Op::Fidiv => (Operation::Divide, false),
        Op::Fdivr | Op::Fdivrp | Op::Fidivr => (Operation::Divide, true),
        _ => return None,
    })
}

impl Cpu {
    /// The last operand as an extended number. The names of those that take integers start with `fi`.
    fn x87_source(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<u128, Trap> {
        let (place, address, x87) = (inst.operands[inst.last()], self.address(inst), &mut self.x87);
        let bits = match place.kind {
            Kind::Absent => return Ok(if inst.op == Op::Ftst { 0 } else { x87.get(1) }),
            Kind::Stack => return Ok(x87.get(place.index)),
            _ => load_wide(address, place.bytes, bus)?,
        };
        Ok(match format_of(place.bytes) {
            _ if inst.op == Op::Fbld => {
                let size = (0..18).rev().fold(0, |size, digit| 10 * size + (bits >> (4 * digit) & 15));
                x87.unit.convert_integer(Extended, size as i128) | bits & Extended.sign()
            }
            _ if inst.op.name().starts_with("fi") => {
                x87.unit.convert_integer(Extended, signed(bits as u64, place.bytes).into())
            }
            Extended => bits,
            format => {
                // A NaN or a division by zero takes precedence over a subnormal operand.
                let own = x87.peek(0).filter(|_| inst.op != Op::Fld);
                if !own.is_some_and(|own| Extended.is_nan(own) || (inst.op == Op::Fdivr && Extended.is_zero(own))) {
                    x87.note_operands(format, [bits; 2]);
                }
                x87.unit.convert(format, Extended, bits)
            }
        })
    }

    fn x87_store(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (place, address, x87) = (inst.operands[0], self.address(inst), &mut self.x87);
        let (number, rounding) =
            (x87.get(0), if inst.op == Op::Fisttp { Round::TowardZero } else { x87.unit.rounding });
        let bits = match (inst.op, format_of(place.bytes)) {
            _ if place.kind == Kind::Stack => {
                x87.set(place.index, number);
                return Ok(());
            }
            (Op::Fbstp, _) => {
                let most = 10i128.pow(18) - 1;
                let digits =
                    |size: u128| (0..18).map(|digit| (size / 10u128.pow(digit) % 10) << (4 * digit)).sum::<u128>();
                let whole = x87.unit.to_integer(Extended, number, rounding, (-most, most));
                whole.map_or(0xffffc << 60, |whole| digits(whole.unsigned_abs()) | number & Extended.sign())
            }
            (Op::Fst | Op::Fstp, Extended) => number,
            (Op::Fst | Op::Fstp, format) => x87.unit.convert(Extended, format, number),
            _ => {
                let least = -1 << (8 * place.bytes - 1);
                x87.unit.to_integer(Extended, number, rounding, (least, !least)).unwrap_or(least) as u128
            }
        };
        store_wide(address, place.bytes, bits, bus)
    }

    pub(super) fn carry_out_x87(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (op, depth) = (inst.op, inst.operands[inst.last()].index);
        match op {
            _ if let Some((operation, is_reversed)) = operation(op) => {
                let target = if inst.operands[1].kind == Kind::Stack { inst.operands[0].index } else { 0 };
                let (source, own, x87) = (self.x87_source(inst, bus)?, self.x87.get(target), &mut self.x87);
                let [first, second] = if is_reversed { [source, own] } else { [own, source] };
                if operation != Operation::Divide || !Extended.is_zero(second) {
                    x87.note_operands(Extended, [first, second]);
                }
                let result = x87.unit.calculate(operation, Extended, first, second);
                x87.set(target, result);
            }
            Op::Fld | Op::Fild | Op::Fbld => {
                let number = self.x87_source(inst, bus)?;
                self.x87.push(number);
            }
            Op::Fst | Op::Fstp | Op::Fist | Op::Fistp | Op::Fisttp | Op::Fbstp => self.x87_store(inst, bus)?,
            Op::Fxch => {
                let (own, other) = (self.x87.get(0), self.x87.get(depth));
                self.x87.set(0, other);
                self.x87.set(depth, own);
            }
            Op::Ffree | Op::Ffreep => self.x87.stack[usize::from(depth)].1 = false,
            // Every conditional move is decoded as this one.
            Op::Fcmovb => {
                let chosen = if self.holds(inst, bus) { self.x87.get(depth) } else { self.x87.get(0) };
                self.x87.set(0, chosen);
            }
            Op::Fcomi | Op::Fcomip | Op::Fucomi | Op::Fucomip => {
                let other = self.x87.get(depth);
                self.flags = comparison_flags(self.x87.compare(other, matches!(op, Op::Fcomi | Op::Fcomip)));
                self.witness = sim::float::witness(self.x87.get(0), other);
            }
            Op::Fcom
            | Op::Fcomp
            | Op::Fcompp
            | Op::Ficom
            | Op::Ficomp
            | Op::Ftst
            | Op::Fucom
            | Op::Fucomp
            | Op::Fucompp => {
                let other = self.x87_source(inst, bus)?;
                let flags = comparison_flags(self.x87.compare(other, !op.name().starts_with("fu")));
                let codes =
                    [(CARRY, C0), (IS_ZERO, C3), (PARITY, C2)].into_iter().filter(|(flag, _)| flags & flag != 0);
                self.x87.set_condition(codes.map(|(_, code)| code).sum());
            }
            Op::Fldcw => self.x87.set_control(self.read(inst, 0, bus)? as u16, bus)?,
            Op::Fnstcw => self.write(inst, 0, self.x87.control.into(), bus)?,
            Op::Fnstsw => self.write(inst, 0, self.x87.status().into(), bus)?,
            Op::Fnstenv | Op::Fnsave | Op::Fxsave => self.save_x87(op, self.address(inst), bus)?,
            Op::Fldenv | Op::Frstor | Op::Fxrstor => self.restore_x87(op, self.address(inst), bus)?,
            _ => self.x87.operate(op),
        }
        // Each `p` at the end of a name pops once.
        let pops = op.name().len() - op.name().trim_end_matches('p').len();
        if !matches!(op, Op::Fnop | Op::Fdecstp | Op::Fincstp) {
            (0..pops).for_each(|_| self.x87.pop());
        }
        Ok(())
    }

    /// The addresses of the last instruction and its operand are left zero.
    fn save_x87(&mut self, op: Op, address: u64, bus: &mut Bus) -> Result<(), Trap> {
        let (x87, mut bytes) = (&self.x87, Vec::new());
        if op == Op::Fxsave {
            bus.require_alignment(address, 16, Purpose::Write)?;
            let full = x87.tags().iter().rfold(0, |bits, &tag| bits << 1 | u16::from(tag != 3));
            bytes.extend([x87.control, x87.status(), full].map(u16::to_le_bytes).as_flattened());
            bytes.resize(24, 0);
            bytes.extend([self.mxcsr(), 0xffff].map(u32::to_le_bytes).as_flattened());
            bytes.extend(
                x87.stack.iter().map(|it| &it.0).chain(&self.xmm[..self.count()]).flat_map(|bits| bits.to_le_bytes()),
            );
            return bus.write(address, &bytes);
        }
        let tags = x87.tags().iter().rfold(0, |bits, tag| bits << 2 | tag);
        bytes.extend([x87.control, 0xffff, x87.status(), 0xffff, tags, 0xffff].map(u16::to_le_bytes).as_flattened());
        bytes.resize(ENVIRONMENT_SIZE as usize, 0);
        if op == Op::Fnsave {
            bytes.extend(x87.stack.iter().flat_map(|(bits, _)| bits.to_le_bytes().into_iter().take(10)));
            self.x87.reset();
        }
        bus.write(address, &bytes)
    }

    fn restore_x87(&mut self, op: Op, address: u64, bus: &mut Bus) -> Result<(), Trap> {
        let at = |offset: u64| address.wrapping_add(offset);
        let (spacing, first, stride) = if op == Op::Fxrstor { (2, 32, 16) } else { (4, ENVIRONMENT_SIZE, 10) };
        if op == Op::Fxrstor {
            bus.require_alignment(address, 16, Purpose::Read)?;
            self.set_mxcsr(load(at(24), 4, bus)? as u32, bus)?;
            for number in 0..self.count() {
                self.xmm[number] = load_wide(at(160 + 16 * number as u64), 16, bus)?;
            }
        }
        self.x87.set_control(load(address, 2, bus)? as u16, bus)?;
        let (status, tags) = (load(at(spacing), 2, bus)? as u16, load(at(2 * spacing), 2, bus)?);
        self.x87.set_state(status, |number| {
            if op == Op::Fxrstor { tags >> number & 1 == 1 } else { tags >> (2 * number) & 3 != 3 }
        });
        for depth in (0..8).filter(|_| op != Op::Fldenv) {
            self.x87.stack[depth].0 = load_wide(at(first + stride * depth as u64), 10, bus)?;
        }
        Ok(())
    }
}
