//! Shifts, rotations, and the instructions that test, count and gather bits.

use sim::{Bus, Trap};

use super::decoded::{Decoded, Kind};
use super::*;
use crate::table::Op;

/// A count is taken modulo 32, or 64 for the widest operands.
#[inline(always)]
fn limited(count: u64, bytes: u8) -> u32 {
    count as u32 & if bytes == 8 { 63 } else { 31 }
}

#[inline(always)]
fn carry_and_overflow(carry: bool, overflow: bool) -> u8 {
    (u8::from(carry) * CARRY) | (u8::from(overflow) * OVERFLOW)
}

/// The places of a mask's set bits, lowest first, each with its rank.
fn set_bits(mask: u64) -> impl Iterator<Item = (usize, u32)> {
    (0..64).filter(move |place| mask >> place & 1 == 1).enumerate()
}

impl Cpu {
    #[inline(always)]
    pub(super) fn shift(&mut self, op: Op, value: u64, count: u64, bytes: u8) -> u64 {
        let Some(fewer) = limited(count, bytes).checked_sub(1) else { return value };
        // One place short, which shows the last bit to leave.
        let (nearly, result) = match op {
            Op::Shl => (value << fewer, value << fewer << 1),
            Op::Shr => (value >> fewer, value >> fewer >> 1),
            _ => ((signed(value, bytes) >> fewer) as u64, (signed(value, bytes) >> fewer >> 1) as u64),
        };
        let carry = if op == Op::Shl { signed(nearly, bytes) < 0 } else { nearly & 1 == 1 };
        self.set_flags(result, bytes, carry_and_overflow(carry, signed(nearly ^ result, bytes) < 0))
    }

    fn rotate(&mut self, op: Op, value: u64, count: u64, bytes: u8) -> u64 {
        let (count, bits, goes_left) = (limited(count, bytes), 8 * u32::from(bytes), matches!(op, Op::Rol | Op::Rcl));
        if count == 0 {
            return value;
        }
        let takes_carry = matches!(op, Op::Rcl | Op::Rcr);
        let (width, ring) = (
            bits + u32::from(takes_carry),
            u128::from(self.flags & CARRY & u8::from(takes_carry)) << bits | u128::from(value),
        );
        let left = if goes_left { count % width } else { width - count % width };
        let turned = ring << left | ring >> (width - left);
        let bit = |place: u32| turned >> place & 1 == 1;
        let carry = bit(if op == Op::Rol { 0 } else { width - 1 });
        let overflow = bit(bits - 1) != if goes_left { carry } else { bit(bits - 2) };
        (self.flags, self.witness) = (self.flags & !(CARRY | OVERFLOW) | carry_and_overflow(carry, overflow), 0);
        turned as u64
    }

    fn shift_double(&mut self, goes_left: bool, [value, other, count]: [u64; 3], bytes: u8) -> u64 {
        let (count, bits) = (limited(count, bytes), 8 * u32::from(bytes));
        let (result, carry) = match (goes_left, count.checked_sub(1)) {
            (_, None) => return value,
            (true, Some(fewer)) => {
                let nearly = (u128::from(value) << bits | u128::from(other)) << fewer;
                (nearly >> (bits - 1), nearly >> (2 * bits - 1))
            }
            (false, Some(fewer)) => {
                let nearly = (u128::from(other) << bits | u128::from(value)) >> fewer;
                (nearly >> 1, nearly)
            }
        };
        self.set_flags(
            result as u64,
            bytes,
            carry_and_overflow(carry & 1 == 1, signed(value ^ result as u64, bytes) < 0),
        )
    }

    /// A register's bit number may reach beyond a memory operand.
    fn test_bit(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let ([target, source, _], bytes) = (inst.operands, inst.bytes);
        let (number, mut inst) = (signed(self.get(source), bytes), *inst);
        if (target.kind, source.kind) == (Kind::Memory, Kind::General) {
            inst.displacement = inst.displacement.wrapping_add_signed(number >> 3 & -i64::from(bytes));
        }
        let (value, bit) = (self.read(&inst, 0, bus)?, 1 << number.rem_euclid(8 * i64::from(bytes)));
        self.assign(CARRY, value & bit != 0);
        self.witness = 0;
        match inst.op {
            Op::Bts => self.write(&inst, 0, value | bit, bus),
            Op::Btr => self.write(&inst, 0, value & !bit, bus),
            Op::Btc => self.write(&inst, 0, value ^ bit, bus),
            _ => Ok(()),
        }
    }

    pub(super) fn carry_out_bits(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (op, bytes) = (inst.op, inst.bytes);
        match op {
            Op::Rol | Op::Ror | Op::Rcl | Op::Rcr => {
                self.update(inst, bus, |cpu, value, count| cpu.rotate(op, value, count, bytes))
            }
            Op::Shld | Op::Shrd => {
                let count = self.get(inst.operands[2]);
                self.update(inst, bus, |cpu, value, other| {
                    cpu.shift_double(op == Op::Shld, [value, other, count], bytes)
                })
            }
            Op::Bt | Op::Bts | Op::Btr | Op::Btc => self.test_bit(inst, bus),
            Op::Bsf | Op::Bsr | Op::Tzcnt | Op::Lzcnt | Op::Popcnt | Op::Blsr | Op::Blsmsk | Op::Blsi => {
                self.scan(inst, bus)
            }
            Op::Andn | Op::Bextr | Op::Bzhi | Op::Pdep | Op::Pext | Op::Crc32 => self.scan(inst, bus),
            Op::Rorx | Op::Sarx | Op::Shlx | Op::Shrx => self.scan(inst, bus),
            _ => self.carry_out_control(inst, bus),
        }
    }

    /// The instructions that set a register from their second operand, and a third if they have one.
    fn scan(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (value, other, bytes) = (self.read(inst, 1, bus)?, self.read(inst, 2, bus)?, inst.bytes);
        let (bits, count, carry_if) = (8 * u32::from(bytes), limited(other, bytes), |is_set| u8::from(is_set) * CARRY);
        let low_bits = |count: u64| !u64::MAX.unbounded_shl(count as u32 & 0xff);
        let result = match inst.op {
            Op::Bsf | Op::Bsr => {
                self.set_flags(value, bytes, 0);
                match value.checked_ilog2() {
                    None => return Ok(()),
                    Some(highest) => u64::from(if inst.op == Op::Bsr { highest } else { value.trailing_zeros() }),
                }
            }
            Op::Tzcnt => self.set_flags(value.trailing_zeros().min(bits).into(), bytes, carry_if(value == 0)),
            Op::Lzcnt => self.set_flags((value.leading_zeros() + bits - 64).into(), bytes, carry_if(value == 0)),
            Op::Popcnt => {
                (self.flags, self.witness) = (u8::from(value == 0) * IS_ZERO, value);
                value.count_ones().into()
            }
            Op::Blsr => self.set_flags(value & value.wrapping_sub(1), bytes, carry_if(value == 0)),
            Op::Blsmsk => self.set_flags(value ^ value.wrapping_sub(1), bytes, carry_if(value == 0)),
            Op::Blsi => self.set_flags(value & value.wrapping_neg(), bytes, carry_if(value != 0)),
            Op::Andn => self.set_flags(!value & other, bytes, 0),
            Op::Bextr => self.set_flags(value.unbounded_shr(other as u32 & 0xff) & low_bits(other >> 8), bytes, 0),
            Op::Bzhi => self.set_flags(value & low_bits(other), bytes, carry_if(other as u32 & 0xff >= bits)),
            Op::Pdep => set_bits(other).map(|(rank, place)| (value >> rank & 1) << place).sum(),
            Op::Pext => set_bits(other).map(|(rank, place)| (value >> place & 1) << rank).sum(),
            Op::Rorx => value >> count | value.unbounded_shl(bits - count),
            Op::Sarx => (signed(value, bytes) >> count) as u64,
            Op::Shlx => value << count,
            Op::Shrx => value >> count,
            _ => {
                const CASTAGNOLI: u64 = 0x82f6_3b78;
                let step = |sum: u64, place| sum >> 1 ^ (((sum ^ value >> place) & 1) * CASTAGNOLI);
                (0..8 * inst.operands[1].bytes).fold(self.get(inst.operands[0]) & mask(4), step)
            }
        };
        self.set(inst.operands[0], result);
        Ok(())
    }
}
