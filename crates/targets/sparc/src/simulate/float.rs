//! What the floating-point instructions do. A row's slots give the formats, so one arm serves all three.

use std::cmp::Ordering;

use sim::float::{Choice, Format, Operation, Round, Rules, Status};
use sim::{Bus, Fault, Trap};

use super::{Cpu, Decoded};
use crate::table::{Bank, Op, Slot};

pub const RULES: Rules = Rules {
    choice: Choice::SignallingThenSecond,
    default_is_negative: false,
    default_is_full: true,
    is_tiny_before_rounding: true,
};

/// Of the flags for the last instruction, and of those that accrue.
const CURRENT_PLACES: [u8; 5] = [4, 1, 3, 2, 0];
const ACCRUED_PLACES: [u8; 5] = [9, 6, 8, 7, 5];
const ROUNDINGS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardZero, Round::TowardPositive, Round::TowardNegative];
/// The rounding mode, the comparison's result and the current flags.
const KEPT_STATUS: u32 = 0xc000_0c1f;
const TRAP_ENABLES: u32 = 0x0f80_0000;

fn format_of(slot: &Slot) -> Format {
    match slot {
        Slot::Rs1(bank) | Slot::Rs2(bank) | Slot::Rd(bank, _) if *bank == Bank::Double => Format::Double,
        Slot::Rs1(bank) | Slot::Rs2(bank) | Slot::Rd(bank, _) if *bank == Bank::Quad => Format::Quad,
        _ => Format::Single,
    }
}

impl Cpu {
    pub(super) fn fsr(&self) -> u32 {
        self.float_status | self.unit.flags(ACCRUED_PLACES)
    }

    fn float(&self, register: u8, format: Format) -> u128 {
        let word = |index: u8| u128::from(self.f[usize::from(register + index) % 32]);
        match format {
            Format::Single => word(0),
            Format::Double => word(0) << 32 | word(1),
            _ => word(0) << 96 | word(1) << 64 | word(2) << 32 | word(3),
        }
    }

    fn set_float(&mut self, register: u8, format: Format, bits: u128) {
        let words = self.f[usize::from(register) % 32..][..format.bits() as usize / 32].iter_mut().rev();
        words.enumerate().for_each(|(index, word)| *word = (bits >> (32 * index)) as u32);
    }

    pub(super) fn carry_out_float(&mut self, inst: &Decoded, address: u64, bus: &mut Bus) -> Result<(), Trap> {
        let (rd, single) = (inst.rd, self.float(inst.rs2, Format::Single));
        match inst.op {
            Op::Ldf => self.set_float(rd, Format::Single, u32::from_be_bytes(bus.load_aligned(address)?).into()),
            Op::Lddf => self.set_float(rd, Format::Double, u64::from_be_bytes(bus.load_aligned(address)?).into()),
            Op::Stf => bus.store_aligned(address, (self.float(rd, Format::Single) as u32).to_be_bytes())?,
            Op::Stdf => bus.store_aligned(address, (self.float(rd, Format::Double) as u64).to_be_bytes())?,
            Op::Stfsr => bus.store_aligned(address, self.fsr().to_be_bytes())?,
            Op::Ldfsr => {
                let word = u32::from_be_bytes(bus.load_aligned(address)?);
                if word & TRAP_ENABLES != 0 {
                    return Err(bus.fail(Fault::Unsupported("trapping on floating-point exceptions")));
                }
                (self.float_status, self.unit.rounding) = (word & KEPT_STATUS, ROUNDINGS[word as usize >> 30]);
                self.unit.set_flags(word, ACCRUED_PLACES);
            }
            Op::FloatBranch => self.branch(inst, (self.float_status >> 10) as u8 & 3, self.float_witness, bus),
            Op::Fmovs | Op::Fnegs | Op::Fabss => {
                let sign = Format::Single.sign();
                let result = if inst.op == Op::Fabss {
                    single & !sign
                } else {
                    single ^ (sign * u128::from(inst.op == Op::Fnegs))
                };
                self.set_float(rd, Format::Single, result);
                self.float_status &= !0x1f;
            }
            _ => {
                // The unit starts with no flags, so that it shows which this instruction raises.
                let accrued = std::mem::replace(&mut self.unit.raised, Status::OK);
                self.calculate(inst);
                self.float_status = self.float_status & !0x1f | self.unit.flags(CURRENT_PLACES);
                self.unit.raised |= accrued;
            }
        }
        Ok(())
    }

    fn calculate(&mut self, inst: &Decoded) {
        let slots = inst.op.row().slots;
        let (from, to) = (format_of(&slots[0]), format_of(&slots[slots.len() - 1]));
        let (first, second) = (self.float(inst.rs1, from), self.float(inst.rs2, from));
        let unit = &mut self.unit;
        let result = match inst.op {
            Op::Fadds | Op::Faddd | Op::Faddq => unit.calculate(Operation::Add, to, first, second),
            Op::Fsubs | Op::Fsubd | Op::Fsubq => unit.calculate(Operation::Subtract, to, first, second),
            Op::Fmuls | Op::Fmuld | Op::Fmulq => unit.calculate(Operation::Multiply, to, first, second),
            Op::Fdivs | Op::Fdivd | Op::Fdivq => unit.calculate(Operation::Divide, to, first, second),
            Op::Fsmuld | Op::Fdmulq => {
                let [first, second] = [first, second].map(|bits| unit.convert(from, to, bits));
                unit.calculate(Operation::Multiply, to, first, second)
            }
            Op::Fsqrts | Op::Fsqrtd | Op::Fsqrtq => unit.root(to, second),
            Op::Fitos | Op::Fitod | Op::Fitoq => unit.convert_integer(to, (second as i32).into()),
            Op::Fstoi | Op::Fdtoi | Op::Fqtoi => {
                let (least, most) = (i32::MIN.into(), i32::MAX.into());
                let bound = if second & from.sign() == 0 || from.is_nan(second) { most } else { least };
                unit.to_integer(from, second, Round::TowardZero, (least, most)).unwrap_or(bound) as u128
            }
            Op::Fstod | Op::Fstoq | Op::Fdtos | Op::Fdtoq | Op::Fqtos | Op::Fqtod => unit.convert(from, to, second),
            Op::Fcmps | Op::Fcmpd | Op::Fcmpq | Op::Fcmpes | Op::Fcmped | Op::Fcmpeq => {
                let code =
                    match unit.compare(from, first, second, matches!(inst.op, Op::Fcmpes | Op::Fcmped | Op::Fcmpeq)) {
                        Some(Ordering::Equal) => 0,
                        Some(Ordering::Less) => 1,
                        Some(Ordering::Greater) => 2,
                        None => 3,
                    };
                self.float_status = self.float_status & !0xc00 | code << 10;
                self.float_witness = sim::float::witness(first, second);
                return;
            }
            op => unreachable!("{op:?} has no behaviour"),
        };
        self.set_float(inst.rd, to, result);
    }
}
