//! What the VFP instructions do.

use std::cmp::Ordering;

use sim::float::{Choice, Format, Operation, Round, Rules};
use sim::{Bus, Fault, Purpose, Trap};

use super::Cpu;
use super::decoded::Decoded;
use crate::print::float_constant;
use crate::table::Op;

pub const RULES: Rules = Rules {
    choice: Choice::SignallingThenFirst,
    default_is_negative: false,
    default_is_full: false,
    is_tiny_before_rounding: true,
};

const FLAG_PLACES: [u8; 5] = [0, 1, 2, 3, 4];
const ROUNDINGS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative, Round::TowardZero];
/// The comparison's flags, the rounding mode and the flag for a subnormal input.
const KEPT_STATUS: u32 = 0xf0c0_0080;
/// Default NaNs, flushing to zero, and short vectors.
const OTHER_MODES: u32 = 0x0337_0000;
const FIRST_SINGLE: u8 = 16;
const FIRST_DOUBLE: u8 = 48;

fn format_of(register: u8) -> Format {
    if register < FIRST_DOUBLE { Format::Single } else { Format::Double }
}

impl Cpu {
    pub(super) fn fpscr(&self) -> u32 {
        self.float_status | self.unit.flags(FLAG_PLACES)
    }

    /// A single or a double, by its number among all registers.
    pub(super) fn float(&self, register: u8) -> u128 {
        match usize::from(register.wrapping_sub(FIRST_SINGLE)) {
            single @ 0..32 => self.s[single].into(),
            double => u128::from(self.s[2 * double % 32 + 1]) << 32 | u128::from(self.s[2 * double % 32]),
        }
    }

    fn set_float(&mut self, register: u8, bits: u128) {
        match usize::from(register - FIRST_SINGLE) {
            single @ 0..32 => self.s[single] = bits as u32,
            double => (self.s[2 * double % 32 + 1], self.s[2 * double % 32]) = ((bits >> 32) as u32, bits as u32),
        }
    }

    pub(super) fn carry_out_float(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let [first, second, third, _] = inst.regs;
        let ([d, n, m], format) = ([first, second, third].map(|register| self.float(register)), format_of(first));
        let (sign, unit) = (format.sign(), &mut self.unit);
        // The product is rounded before it is added.
        let mut accumulate = |addend, product_sign| {
            let product = unit.calculate(Operation::Multiply, format, n, m) ^ product_sign;
            unit.calculate(Operation::Add, format, addend, product)
        };
        let result = match inst.op {
            Op::VmlaS | Op::VmlaD => accumulate(d, 0),
            Op::VmlsS | Op::VmlsD => accumulate(d, sign),
            Op::VnmlaS | Op::VnmlaD => accumulate(d ^ sign, sign),
            Op::VnmlsS | Op::VnmlsD => accumulate(d ^ sign, 0),
            Op::VaddS | Op::VaddD => unit.calculate(Operation::Add, format, n, m),
            Op::VsubS | Op::VsubD => unit.calculate(Operation::Subtract, format, n, m),
            Op::VmulS | Op::VmulD => unit.calculate(Operation::Multiply, format, n, m),
            Op::VnmulS | Op::VnmulD => unit.calculate(Operation::Multiply, format, n, m) ^ sign,
            Op::VdivS | Op::VdivD => unit.calculate(Operation::Divide, format, n, m),
            Op::VsqrtS | Op::VsqrtD => unit.root(format, n),
            Op::VnegS | Op::VnegD => n ^ sign,
            Op::VabsS | Op::VabsD => n & !sign,
            Op::VmovS | Op::VmovD => n,
            Op::VmovNumberS => (float_constant(inst.number as u8) as f32).to_bits().into(),
            Op::VmovNumberD => float_constant(inst.number as u8).to_bits().into(),
            Op::VmovFromCore => self.get(second).into(),
            Op::VmovFromPair => u128::from(self.get(third)) << 32 | u128::from(self.get(second)),

            Op::VcvtF64F32 | Op::VcvtF32F64 => unit.convert(format_of(second), format, n),
            Op::VcvtF32S32 | Op::VcvtF64S32 => unit.convert_integer(format, (n as i32).into()),
            Op::VcvtF32U32 | Op::VcvtF64U32 => unit.convert_integer(format, n as i128),
            Op::VcvtS32F32 | Op::VcvtS32F64 => self.round(format_of(second), n, Round::TowardZero, true),
            Op::VcvtU32F32 | Op::VcvtU32F64 => self.round(format_of(second), n, Round::TowardZero, false),
            Op::VcvtrS32F32 | Op::VcvtrS32F64 => self.round(format_of(second), n, self.unit.rounding, true),
            Op::VcvtrU32F32 | Op::VcvtrU32F64 => self.round(format_of(second), n, self.unit.rounding, false),
            Op::VcvtF32SFixed | Op::VcvtF64SFixed => self.read_fixed(format, (d as i32).into(), inst.number),
            Op::VcvtF32UFixed | Op::VcvtF64UFixed => self.read_fixed(format, (d as u32).into(), inst.number),
            Op::VcvtSFixedF32 | Op::VcvtSFixedF64 => self.make_fixed(format, d, inst.number, true),
            Op::VcvtUFixedF32 | Op::VcvtUFixedF64 => self.make_fixed(format, d, inst.number, false),
            _ => return self.move_float(inst, bus),
        };
        self.set_float(first, result);
        Ok(())
    }

    /// The instructions whose result is not one floating register.
    fn move_float(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let [first, second, third, _] = inst.regs;
        match inst.op {
            Op::VcmpS | Op::VcmpD => self.compare(first, self.float(second), false),
            Op::VcmpeS | Op::VcmpeD => self.compare(first, self.float(second), true),
            Op::VcmpZeroS | Op::VcmpZeroD => self.compare(first, 0, false),
            Op::VcmpeZeroS | Op::VcmpeZeroD => self.compare(first, 0, true),
            Op::VmovToCore => self.set(first, self.float(second) as u32),
            Op::VmovToPair => {
                self.set(first, self.float(third) as u32);
                self.set(second, (self.float(third) >> 32) as u32);
            }
            Op::Vmrs => (self.flags, self.witness) = ((self.float_status >> 28) as u8, self.float_witness),
            Op::VmrsToCore => self.set(first, self.fpscr()),
            Op::Vmsr if self.get(first) & OTHER_MODES != 0 => {
                return Err(bus.fail(Fault::Unsupported("a floating-point mode that departs from IEEE 754")));
            }
            Op::Vmsr => {
                let word = self.get(first);
                (self.float_status, self.unit.rounding) = (word & KEPT_STATUS, ROUNDINGS[word as usize >> 22 & 3]);
                self.unit.set_flags(word, FLAG_PLACES);
            }
            Op::VldrS | Op::VldrD | Op::VstrS | Op::VstrD => {
                let address = self.address(inst);
                self.transfer(first, address, matches!(inst.op, Op::VldrS | Op::VldrD), bus)?;
            }
            Op::Vpop | Op::VldmD | Op::VldmdbD => self.transfer_list(inst, FIRST_DOUBLE, true, bus)?,
            Op::VpopS | Op::VldmS | Op::VldmdbS => self.transfer_list(inst, FIRST_SINGLE, true, bus)?,
            Op::Vpush | Op::VstmD | Op::VstmdbD => self.transfer_list(inst, FIRST_DOUBLE, false, bus)?,
            Op::VpushS | Op::VstmS | Op::VstmdbS => self.transfer_list(inst, FIRST_SINGLE, false, bus)?,
            op => unreachable!("{op:?} has no behaviour"),
        }
        Ok(())
    }

    fn compare(&mut self, register: u8, other: u128, signals: bool) {
        let own = self.float(register);
        let flags = match self.unit.compare(format_of(register), own, other, signals) {
            Some(Ordering::Less) => 0b1000,
            Some(Ordering::Equal) => 0b0110,
            Some(Ordering::Greater) => 0b0010,
            None => 0b0011,
        };
        let witness = sim::float::witness(own, other);
        (self.float_status, self.float_witness) =
            (self.float_status << 4 >> 4 | flags << 28, (witness ^ witness >> 32) as u32);
    }

    /// A number beyond the integer's range gives the nearest in it, and a NaN gives 0.
    fn round(&mut self, format: Format, bits: u128, rounding: Round, is_signed: bool) -> u128 {
        let (least, most) = if is_signed { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
        let bound = if bits & format.sign() == 0 { most } else { least };
        self.unit.to_integer(format, bits, rounding, (least, most)).unwrap_or(if format.is_nan(bits) {
            0
        } else {
            bound
        }) as u128
    }

    /// This always rounds to nearest.
    fn read_fixed(&mut self, format: Format, number: i128, fraction: u32) -> u128 {
        let rounding = std::mem::replace(&mut self.unit.rounding, Round::NearestTiesToEven);
        let whole = self.unit.convert_integer(format, number);
        self.unit.rounding = rounding;
        self.unit.scale(format, whole, -(fraction as i32))
    }

    fn make_fixed(&mut self, format: Format, bits: u128, fraction: u32, is_signed: bool) -> u128 {
        let wide = self.unit.convert(format, Format::Quad, bits);
        let scaled = self.unit.scale(Format::Quad, wide, fraction as i32);
        self.round(Format::Quad, scaled, Round::TowardZero, is_signed)
    }

    fn transfer(&mut self, register: u8, address: u64, loads: bool, bus: &mut Bus) -> Result<(), Trap> {
        bus.require_alignment(address, 4, if loads { Purpose::Read } else { Purpose::Write })?;
        match (loads, format_of(register)) {
            (true, Format::Single) => self.set_float(register, u32::from_le_bytes(bus.load(address)?).into()),
            (true, _) => self.set_float(register, u64::from_le_bytes(bus.load(address)?).into()),
            (false, Format::Single) => bus.store(address, (self.float(register) as u32).to_le_bytes())?,
            (false, _) => bus.store(address, (self.float(register) as u64).to_le_bytes())?,
        }
        Ok(())
    }

    fn transfer_list(&mut self, inst: &Decoded, bank: u8, loads: bool, bus: &mut Bus) -> Result<(), Trap> {
        let (size, count) = (format_of(bank).bits() / 8, inst.number.count_ones());
        let (lowest, after) = self.block(inst, size * count, bus)?;
        for index in 0..count {
            let register = bank + (inst.number.trailing_zeros() + index) as u8;
            self.transfer(register, lowest.wrapping_add(size * index).into(), loads, bus)?;
        }
        self.set(inst.updated, after);
        Ok(())
    }
}
