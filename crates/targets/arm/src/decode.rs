//! From a word to a typed instruction.

use asm::{Anchor, Reg};
use link::fixup::extract;

use crate::encode::{
    ADDS, FLOAT_MASK, HALF_IMMEDIATE, HALF_MASK, IMMEDIATE, INDEXES_FIRST, PIPELINE, SETS_FLAGS, WRITES_BACK,
};
use crate::inst::{Address, Cond, Indexing, Inst, Operand, Shift};
use crate::table::{Bank, Mode, Op, ROWS, Row, Slot};

/// The instruction that a word encodes, if it is in the table. A branch's target is its distance from the branch.
pub fn decode(word: u32) -> Option<Inst> {
    ROWS.iter().filter(|row| word & row.bits == row.bits).find_map(|row| decode_as(row, word))
}

impl Slot {
    /// The bits that depend on the operand.
    fn mask(self) -> u32 {
        match self {
            Slot::Reg(bank, bit, _) => bank.place(bank.count() - 1, bit),
            Slot::Partner(_) | Slot::Again | Slot::Text(_) | Slot::Zero | Slot::Nearby | Slot::ThreadOffset => 0,
            Slot::Base => 0x002f_0000,
            Slot::Flexible => 0x0200_0fff,
            Slot::Memory(Mode::Word) => 0x03af_0fff,
            Slot::Memory(Mode::Half) => 0x01ef_0f0f,
            Slot::Memory(Mode::Float) => 0x008f_00ff,
            Slot::Memory(Mode::Bare) => 0x000f_0000,
            Slot::Target => 0x00ff_ffff,
            Slot::Half { .. } => HALF_MASK,
            Slot::List(Bank::Core) => 0xffff,
            Slot::List(Bank::Single) => 0x0040_f0ff,
            Slot::List(Bank::Double) => 0xf0fe,
            Slot::Number { mask, .. } => mask,
            Slot::Bits { .. } => 0x001f_0f80,
            Slot::Rotation => 0xc00,
            Slot::Float => FLOAT_MASK,
            Slot::Fraction => 0x2f,
            Slot::Domain => 0xf,
        }
    }
}

impl Bank {
    /// The inverse of [`Bank::place`].
    fn number_in(self, word: u32, bit: u8) -> u32 {
        let field = word >> bit & 15;
        if self == Bank::Single { field << 1 | u32::from(word & self.place(1, bit) != 0) } else { field }
    }
}

impl Mode {
    /// The inverse of [`Mode::offset`].
    pub(crate) fn offset_in(self, word: u32) -> i32 {
        let size = [word & 0xfff, extract(word, 0xf0f), (word & 0xff) * 4, 0][self as usize] as i32;
        if word & ADDS == 0 { -size } else { size }
    }
}

fn decode_as(row: &Row, word: u32) -> Option<Inst> {
    let suffixes = if row.is_conditional() { 0xf000_0000 } else { 0 } | if row.may_set_flags { SETS_FLAGS } else { 0 };
    if (word ^ row.bits) & !row.slots.iter().fold(suffixes, |mask, slot| mask | slot.mask()) != 0 {
        return None;
    }
    let cond = if row.is_conditional() { *Cond::ALL.get(word as usize >> 28)? } else { Cond::Always };
    let sets_flags = word & suffixes & SETS_FLAGS != 0;
    let (mut inst, mut count) = (Inst { cond, sets_flags, ..Inst::new(row.op, &[], Operand::None) }, 0);
    for &slot in row.slots {
        inst.regs[count.min(3)] = match slot {
            Slot::Reg(bank, bit, _) => Reg(bank.first() + bank.number_in(word, bit)),
            Slot::Partner(_) => Reg(Some(inst.regs[count - 1].0).filter(|&even| even % 2 == 0 && even < 14)? + 1),
            Slot::Base => {
                inst.writes_back = word & WRITES_BACK != 0;
                core(word, 16)
            }
            Slot::Text(_) | Slot::Again => continue,
            _ => {
                inst.operand = operand(slot, word)?;
                continue;
            }
        };
        count += 1;
    }
    // These would be assembled as a store and a load.
    let is_lone = matches!(row.op, Op::Push | Op::Pop) && (word & 0xffff).is_power_of_two();
    (!is_lone).then_some(inst)
}

fn core(word: u32, bit: u8) -> Reg {
    Reg(word >> bit & 15)
}

pub(crate) fn immediate_in(word: u32) -> i32 {
    (word & 0xff).rotate_right(word >> 7 & 30) as i32
}

fn shift_in(word: u32) -> (Shift, u8) {
    match (Shift::ALL[word as usize >> 5 & 3], word >> 7 & 31) {
        (shift @ (Shift::Lsr | Shift::Asr), 0) => (shift, 32),
        (shift, amount) => (shift, amount as u8),
    }
}

fn operand(slot: Slot, word: u32) -> Option<Operand> {
    let (bits, (shift, amount)) = (extract(word, slot.mask()), shift_in(word));
    Some(match slot {
        Slot::Flexible if word & IMMEDIATE != 0 => Operand::Number(immediate_in(word)),
        Slot::Flexible if word & 0x10 == 0 => Operand::Shifted(core(word, 0), shift, amount),
        Slot::Flexible if word & 0x80 == 0 => Operand::ShiftedBy(core(word, 0), shift, core(word, 8)),
        Slot::Memory(mode) => Operand::Address(address(mode, word)?),
        Slot::Target => Operand::Symbol(Anchor::NONE, ((word << 8) as i32 >> 6) + PIPELINE),
        Slot::List(Bank::Core) if bits != 0 => Operand::List(bits),
        Slot::List(bank @ (Bank::Single | Bank::Double)) => {
            let (first, count) = (bank.number_in(word, 12), (word & 0xff) >> u32::from(bank == Bank::Double));
            (count > 0 && first + count <= bank.count()).then(|| Operand::List(u32::MAX >> (32 - count) << first))?
        }
        Slot::Number { least, .. } => Operand::Number(bits as i32 + least),
        Slot::Half { .. } | Slot::Float | Slot::Domain | Slot::Zero => Operand::Number(bits as i32),
        Slot::Bits { has_highest } => {
            let (lowest, other) = (bits as u8 & 31, (bits >> 5) as u8);
            let width = if has_highest { other.checked_sub(lowest)? } else { other } + 1;
            (lowest + width <= 32).then_some(Operand::Field(lowest, width))?
        }
        Slot::Rotation if bits == 0 => Operand::None,
        Slot::Rotation => Operand::Number(8 * bits as i32),
        Slot::Fraction => Operand::Number(32 - Bank::Single.number_in(word, 0) as i32),
        _ => return None,
    })
}

fn address(mode: Mode, word: u32) -> Option<Address> {
    let plain = Address::at(core(word, 16), 0);
    let indexing = match (mode, word & INDEXES_FIRST != 0, word & WRITES_BACK != 0) {
        (Mode::Bare, ..) => return Some(plain),
        (_, true, false) => Indexing::Offset,
        (_, true, true) => Indexing::Before,
        (_, false, false) => Indexing::After,
        (_, false, true) => return None,
    };
    let (indexed, (shift, amount)) =
        (Address { index: core(word, 0), subtracts: word & ADDS == 0, indexing, ..plain }, shift_in(word));
    match mode {
        Mode::Word if word & IMMEDIATE != 0 => (word & 0x10 == 0).then_some(Address { shift, amount, ..indexed }),
        Mode::Half if word & HALF_IMMEDIATE == 0 => (word & 0xf00 == 0).then_some(indexed),
        _ => {
            let offset = mode.offset_in(word);
            Some(Address { offset, subtracts: indexed.subtracts && offset == 0, indexing, ..plain })
        }
    }
}
