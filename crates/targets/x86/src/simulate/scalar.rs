//! SSE's moves and its floating point, in one lane or in all.

use std::cmp::Ordering;

use sim::float::Format::{self, Double, Single};
use sim::float::{Operation, Round, Status};
use sim::{Bus, Fault, Purpose, Trap};

use super::decoded::{Decoded, Kind};
use super::packed::{lane, lanes, signed_lane};
use super::*;
use crate::table::Op;

/// Of the invalid, division by zero, overflow, underflow and inexact flags, in the status words of SSE and the x87.
pub const FLAG_PLACES: [u8; 5] = [0, 2, 3, 4, 5];
pub const ROUNDINGS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardNegative, Round::TowardPositive, Round::TowardZero];
const ALL_MASKED: u32 = 0x1f80;
const LOW: u128 = u64::MAX as u128;

/// The flags that a comparison of floating numbers sets.
pub fn comparison_flags(ordering: Option<Ordering>) -> u8 {
    match ordering {
        Some(Ordering::Greater) => 0,
        Some(Ordering::Less) => CARRY,
        Some(Ordering::Equal) => IS_ZERO,
        None => CARRY | IS_ZERO | PARITY,
    }
}

/// Whether an operation raises the flag for a subnormal operand, which a NaN takes precedence over.
pub fn reads_subnormal(format: Format, operands: [u128; 2]) -> bool {
    operands.iter().any(|&bits| format.is_subnormal(bits)) && !operands.iter().any(|&bits| format.is_nan(bits))
}

/// The format of an instruction whose name ends in `ss`, `sd`, `ps` or `pd`, and how many lanes it works on.
fn shape(op: Op) -> (Format, u32) {
    match op.name().as_bytes() {
        [.., b's', b's'] => (Single, 1),
        [.., b's', b'd'] => (Double, 1),
        [.., b'p', b's'] => (Single, 4),
        _ => (Double, 2),
    }
}

/// Replaces the low lanes.
fn merged(old: u128, new: u128, bits: u32) -> u128 {
    let field = u128::MAX >> (128 - bits);
    old & !field | new & field
}

impl Cpu {
    pub(super) fn mxcsr(&self) -> u32 {
        let rounding = ROUNDINGS.iter().position(|&rounding| rounding == self.unit.rounding).unwrap_or(0) as u32;
        rounding << 13 | ALL_MASKED | self.unit.flags(FLAG_PLACES) | u32::from(self.has_read_subnormal) << 1
    }

    pub(super) fn set_mxcsr(&mut self, word: u32, bus: &mut Bus) -> Result<(), Trap> {
        if word & !0x603f != ALL_MASKED {
            return Err(bus.fail(Fault::Unsupported("floating-point traps, or flushing to zero")));
        }
        (self.unit.rounding, self.has_read_subnormal) = (ROUNDINGS[word as usize >> 13], word & 2 != 0);
        self.unit.set_flags(word, FLAG_PLACES);
        Ok(())
    }

    /// Sixteen bytes of memory must be aligned, but for a few instructions.
    fn vector_address(&self, inst: &Decoded, purpose: Purpose, bus: &mut Bus) -> Result<u64, Trap> {
        let is_lenient = matches!(inst.op, Op::Movups | Op::Movupd | Op::Movdqu | Op::Lddqu)
            || matches!(inst.op, Op::Pcmpestri | Op::Pcmpestrm | Op::Pcmpistri | Op::Pcmpistrm);
        bus.require_alignment(self.address(inst), if is_lenient { 1 } else { 16 }, purpose).map(|()| self.address(inst))
    }

    /// Any operand, widened with zeros.
    pub(super) fn read_vector(&self, inst: &Decoded, position: usize, bus: &mut Bus) -> Result<u128, Trap> {
        match inst.operands[position] {
            Place { kind: Kind::Vector, index, .. } => Ok(self.xmm[usize::from(index) % 16]),
            Place { kind: Kind::Memory, bytes: 16, .. } => {
                let address = self.vector_address(inst, Purpose::Read, bus)?;
                bus.load(address).map(u128::from_le_bytes)
            }
            _ => self.read(inst, position, bus).map(u128::from),
        }
    }

    pub(super) fn write_vector(&mut self, inst: &Decoded, value: u128, bus: &mut Bus) -> Result<(), Trap> {
        match inst.operands[0] {
            Place { kind: Kind::Vector, index, .. } => {
                self.xmm[usize::from(index) % 16] = value;
                Ok(())
            }
            Place { kind: Kind::Memory, bytes: 16, .. } => {
                let address = self.vector_address(inst, Purpose::Write, bus)?;
                bus.store(address, value.to_le_bytes())
            }
            _ => self.write(inst, 0, value as u64, bus),
        }
    }

    fn calculate(&mut self, operation: Operation, format: Format, first: u128, second: u128) -> u128 {
        let divides_by_zero = operation == Operation::Divide && format.is_zero(second);
        self.has_read_subnormal |= reads_subnormal(format, [first, second]) && !divides_by_zero;
        self.unit.calculate(operation, format, first, second)
    }

    fn compare(&mut self, format: Format, first: u128, second: u128, signals: bool) -> Option<Ordering> {
        self.has_read_subnormal |= reads_subnormal(format, [first, second]);
        self.unit.compare(format, first, second, signals)
    }

    /// Applies `work` to the lanes that the instruction's name gives, and keeps the rest of `old`.
    fn each(
        &mut self,
        op: Op,
        old: u128,
        new: u128,
        mut work: impl FnMut(&mut Cpu, Format, u128, u128) -> u128,
    ) -> u128 {
        let (format, count) = shape(op);
        let bits = format.bits();
        let results = (0..count)
            .map(|index| work(self, format, lane(old, bits, index), lane(new, bits, index)) << (bits * index));
        merged(old, results.sum(), bits * count)
    }

    fn arithmetic(&mut self, operation: Operation, op: Op, old: u128, new: u128) -> u128 {
        self.each(op, old, new, |cpu, format, first, second| cpu.calculate(operation, format, first, second))
    }

    /// A number that does not fit gives the least integer.
    fn integer_from(&mut self, format: Format, number: u128, bits: u32, truncates: bool) -> u128 {
        let (least, rounding) = (-1 << (bits - 1), if truncates { Round::TowardZero } else { self.unit.rounding });
        self.unit.to_integer(format, lane(number, format.bits(), 0), rounding, (least, !least)).unwrap_or(least) as u128
    }

    fn convert(&mut self, from: Format, to: Format, number: u128) -> u128 {
        self.has_read_subnormal |= from.is_subnormal(number);
        self.unit.convert(from, to, number)
    }

    pub(super) fn carry_out_scalar(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (op, [target, source, _], immediate) = (inst.op, inst.operands, inst.immediate as u32);
        match op {
            Op::Ldmxcsr => return self.set_mxcsr(self.read(inst, 0, bus)? as u32, bus),
            Op::Stmxcsr => return self.write(inst, 0, self.mxcsr().into(), bus),
            Op::Fxsave | Op::Fxrstor | Op::Emms => return self.carry_out_x87(inst, bus),
            Op::Maskmovdqu => return self.store_masked(inst, bus),
            _ => {}
        }
        let old = if target.kind == Kind::Vector { self.xmm[usize::from(target.index) % 16] } else { 0 };
        let (new, integer_bits) = (self.read_vector(inst, 1, bus)?, 8 * u32::from(target.bytes));
        let result = match op {
            Op::Movaps | Op::Movapd | Op::Movups | Op::Movupd | Op::Movdqa | Op::Movdqu | Op::Lddqu => new,
            Op::Movntps | Op::Movntpd | Op::Movntdq | Op::Movntdqa => new,
            Op::Movss | Op::Movsd if source.kind == Kind::Memory => new,
            Op::Movss => merged(old, new, 32),
            Op::Movsd | Op::Movlps | Op::Movlpd => merged(old, new, 64),
            Op::Movd => new & LOW,
            Op::Movhps | Op::Movhpd if target.kind == Kind::Memory => new >> 64,
            Op::Movhps | Op::Movhpd | Op::Movlhps => old & LOW | new << 64,
            Op::Movhlps => merged(old, new >> 64, 64),

            Op::Addss | Op::Addsd | Op::Addps | Op::Addpd => self.arithmetic(Operation::Add, op, old, new),
            Op::Subss | Op::Subsd | Op::Subps | Op::Subpd => self.arithmetic(Operation::Subtract, op, old, new),
            Op::Mulss | Op::Mulsd | Op::Mulps | Op::Mulpd => self.arithmetic(Operation::Multiply, op, old, new),
            Op::Divss | Op::Divsd | Op::Divps | Op::Divpd => self.arithmetic(Operation::Divide, op, old, new),
            Op::Minss | Op::Minsd | Op::Minps | Op::Minpd => self.extreme(Ordering::Less, op, old, new),
            Op::Maxss | Op::Maxsd | Op::Maxps | Op::Maxpd => self.extreme(Ordering::Greater, op, old, new),
            Op::Sqrtss | Op::Sqrtsd | Op::Sqrtps | Op::Sqrtpd => self.each(op, old, new, |cpu, format, _, number| {
                cpu.has_read_subnormal |= format.is_subnormal(number) && number & format.sign() == 0;
                cpu.unit.root(format, number)
            }),
            // These promise only twelve bits, and take a subnormal number for zero.
            Op::Rcpss | Op::Rcpps | Op::Rsqrtss | Op::Rsqrtps => self.each(op, old, new, |_, _, _, bits| {
                let flushed = |number: f32| if number.is_subnormal() { 0f32.copysign(number) } else { number };
                let number = flushed(f32::from_bits(bits as u32));
                flushed(if matches!(op, Op::Rcpss | Op::Rcpps) { number } else { number.sqrt() }.recip())
                    .to_bits()
                    .into()
            }),
            Op::Roundss | Op::Roundsd | Op::Roundps | Op::Roundpd => {
                self.each(op, old, new, |cpu, format, _, number| {
                    let rounding =
                        if immediate & 4 == 0 { ROUNDINGS[immediate as usize & 3] } else { cpu.unit.rounding };
                    let was_inexact = cpu.unit.raised.contains(Status::INEXACT);
                    let whole = cpu.unit.to_whole(format, number, rounding);
                    if immediate & 8 != 0 {
                        cpu.unit.raised.set(Status::INEXACT, was_inexact);
                    }
                    whole
                })
            }
            Op::Cmpss | Op::Cmpsd | Op::Cmpps | Op::Cmppd => self.each(op, old, new, |cpu, format, first, second| {
                let ordering = cpu.compare(format, first, second, matches!(immediate & 3, 1 | 2));
                let tests = [Ordering::is_eq, Ordering::is_lt, Ordering::is_le, |_| false];
                let holds = ordering.map_or(immediate & 3 == 3, tests[immediate as usize & 3]) != (immediate & 4 != 0);
                if bus.condition(holds, sim::float::witness(first, second)) {
                    u128::MAX >> (128 - format.bits())
                } else {
                    0
                }
            }),
            Op::Ucomiss | Op::Ucomisd | Op::Comiss | Op::Comisd => {
                let format = shape(op).0;
                let [first, second] = [old, new].map(|vector| lane(vector, format.bits(), 0));
                self.flags =
                    comparison_flags(self.compare(format, first, second, matches!(op, Op::Comiss | Op::Comisd)));
                self.witness = sim::float::witness(first, second);
                old
            }
            Op::Addsubps | Op::Addsubpd | Op::Haddps | Op::Haddpd | Op::Hsubps | Op::Hsubpd => {
                self.across(op, old, new)
            }
            Op::Dpps | Op::Dppd => self.dot_product(shape(op), old, new, immediate),

            Op::Cvtsi2ss | Op::Cvtsi2sd => {
                let format = shape(op).0;
                merged(old, self.unit.convert_integer(format, signed(new as u64, source.bytes).into()), format.bits())
            }
            Op::Cvtss2si | Op::Cvttss2si => self.integer_from(Single, new, integer_bits, op == Op::Cvttss2si),
            Op::Cvtsd2si | Op::Cvttsd2si => self.integer_from(Double, new, integer_bits, op == Op::Cvttsd2si),
            Op::Cvtss2sd => merged(old, self.convert(Single, Double, lane(new, 32, 0)), 64),
            Op::Cvtsd2ss => merged(old, self.convert(Double, Single, lane(new, 64, 0)), 32),
            Op::Cvtps2pd => lanes(64, |index| self.convert(Single, Double, lane(new, 32, index))),
            Op::Cvtpd2ps => {
                lanes(32, |index| if index < 2 { self.convert(Double, Single, lane(new, 64, index)) } else { 0 })
            }
            Op::Cvtdq2ps => lanes(32, |index| self.unit.convert_integer(Single, signed_lane(new, 32, index))),
            Op::Cvtdq2pd => lanes(64, |index| self.unit.convert_integer(Double, signed_lane(new, 32, index))),
            Op::Cvtps2dq | Op::Cvttps2dq => {
                lanes(32, |index| self.integer_from(Single, new >> (32 * index), 32, op == Op::Cvttps2dq))
            }
            Op::Cvtpd2dq | Op::Cvttpd2dq => {
                lanes(32, |index| self.integer_from(Double, new.unbounded_shr(64 * index), 32, op == Op::Cvttpd2dq))
            }
            _ => self.packed(inst, old, new),
        };
        self.write_vector(inst, result, bus)
    }

    /// The second operand wins unless the first is plainly less, or greater.
    fn extreme(&mut self, winning: Ordering, op: Op, old: u128, new: u128) -> u128 {
        self.each(
            op,
            old,
            new,
            |cpu, format, first, second| {
                if cpu.compare(format, first, second, true) == Some(winning) { first } else { second }
            },
        )
    }

    fn across(&mut self, op: Op, old: u128, new: u128) -> u128 {
        let (format, count) = shape(op);
        let bits = format.bits();
        lanes(bits, |index| {
            let neighbours = if index < count / 2 { old } else { new };
            let (first, second, adds) = match op {
                Op::Addsubps | Op::Addsubpd => (lane(old, bits, index), lane(new, bits, index), index % 2 == 1),
                _ => {
                    let [even, odd] = [0, 1].map(|offset| lane(neighbours, bits, 2 * index % count + offset));
                    (even, odd, matches!(op, Op::Haddps | Op::Haddpd))
                }
            };
            self.calculate(if adds { Operation::Add } else { Operation::Subtract }, format, first, second)
        })
    }

    fn dot_product(&mut self, (format, count): (Format, u32), old: u128, new: u128, selection: u32) -> u128 {
        let bits = format.bits();
        let product = |index| match selection >> (4 + index) & 1 {
            1 => self.calculate(Operation::Multiply, format, lane(old, bits, index), lane(new, bits, index)),
            _ => 0,
        };
        let mut terms: Vec<u128> = (0..count).map(product).collect();
        while terms.len() > 1 {
            terms = terms.chunks(2).map(|pair| self.calculate(Operation::Add, format, pair[0], pair[1])).collect();
        }
        lanes(bits, |index| terms[0] * u128::from(selection >> index & 1))
    }

    /// The decoder lists the memory at `rdi` first.
    fn store_masked(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (bytes, selection) = (self.read_vector(inst, 1, bus)?, self.read_vector(inst, 2, bus)?);
        let mut chosen = (0..16).filter(|&index| signed_lane(selection, 8, index) < 0);
        chosen.try_for_each(|index| store(self.r[DI].wrapping_add(index.into()), 1, lane(bytes, 8, index) as u64, bus))
    }
}
