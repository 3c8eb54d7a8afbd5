//! From a typed instruction to its word. What cannot be encoded gets a message that suits hand-written assembly.

use asm::{Anchor, Code, Reg};
use link::elf::{self, RelocationType};
use link::fixup::store;

use crate::inst::{Inst, Operand, Part, ZERO};
use crate::machine::SPARC;
use crate::table::{Bank, Slot};

pub(crate) const IMMEDIATE: u32 = 1 << 13;
pub(crate) const ANNULS: u32 = 1 << 29;
pub(crate) const RS1: u32 = 14;
/// Also where a condition starts.
pub(crate) const RD: u32 = 25;

type Outcome<T = u32> = Result<T, String>;

impl Bank {
    pub(crate) fn first(self) -> u32 {
        if matches!(self, Bank::Integer | Bank::Pair) { 0 } else { 32 }
    }

    pub(crate) fn words(self) -> u32 {
        [1, 2, 1, 2, 4][self as usize]
    }

    pub(crate) fn number_of(self, reg: Reg) -> Option<u32> {
        reg.0.checked_sub(self.first()).filter(|&number| number < 32)
    }

    fn encode(self, reg: Reg) -> Outcome {
        match self.number_of(reg) {
            Some(number) if number & (self.words() - 1) == 0 => Ok(number),
            Some(_) => Err(format!("this register's number must be a multiple of {}", self.words())),
            None => Err("this register cannot be used here".into()),
        }
    }
}

/// Appends an instruction, or says what is wrong with it.
pub(crate) fn encode(inst: &Inst, code: &mut Code) -> Outcome<()> {
    let row = inst.op.row();
    let (mut word, mut field) = (row.bits, None);
    if inst.op.conditions().is_some() {
        word |= u32::from(inst.cond.0) << RD | if inst.annuls && inst.op.may_annul() { ANNULS } else { 0 };
    }
    for &slot in row.slots {
        if matches!(slot, Slot::Memory | Slot::Sum) {
            word |= Bank::Integer.encode(inst.rs1)? << RS1;
        }
        word |= match (slot, inst.operand) {
            (Slot::Rs1(bank), _) => bank.encode(inst.rs1)? << RS1,
            (Slot::Rd(bank, _), _) => bank.encode(inst.rd)? << RD,
            (Slot::Text(_), _) | (Slot::Constant, Operand::Reg(ZERO)) => 0,
            (Slot::Rs2(bank), Operand::Reg(reg)) => bank.encode(reg)?,
            (Slot::Source | Slot::Count | Slot::Memory | Slot::Sum, Operand::Reg(reg)) => Bank::Integer.encode(reg)?,
            (_, Operand::Value(part, anchor, number)) => {
                field = Some((relocation(slot, part, anchor)?, anchor, number));
                if matches!(slot, Slot::Constant | Slot::Target(_)) { 0 } else { IMMEDIATE }
            }
            _ => return Err(format!("'{}' cannot take this operand", row.mnemonic)),
        };
    }
    store(&mut code.window()[..4], word.into(), true);
    match field {
        Some((kind, anchor, addend)) if anchor.is_some() => code.refer(0, kind, anchor, addend),
        Some((kind, _, number)) => {
            let field = SPARC.fixup(kind).expect("the target knows its own relocations").field;
            field.patch(code.window(), number.into(), true).map_err(|error| error.to_string())?;
        }
        None => {}
    }
    code.advance(4);
    Ok(())
}

fn relocation(slot: Slot, part: Part, anchor: Anchor) -> Outcome<RelocationType> {
    Ok(match (slot, part) {
        (Slot::Target(22), Part::Whole) => elf::R_SPARC_WDISP22,
        (Slot::Target(_), Part::Whole) => elf::R_SPARC_WDISP30,
        (Slot::Count, Part::Whole) => elf::R_SPARC_5,
        (Slot::Constant, Part::Whole) => elf::R_SPARC_22,
        (Slot::Constant, Part::High) => elf::R_SPARC_HI22,
        (Slot::Constant, Part::ThreadHigh) if anchor.is_some() => elf::R_SPARC_TLS_LE_HIX22,
        (Slot::Constant, Part::SlotHigh) if anchor.is_some() => elf::R_SPARC_TLS_IE_HI22,
        (Slot::Source | Slot::Memory | Slot::Sum, Part::Whole) => elf::R_SPARC_13,
        (Slot::Source | Slot::Memory | Slot::Sum, Part::Low) => elf::R_SPARC_LO10,
        (Slot::Source | Slot::Memory, Part::ThreadLow) if anchor.is_some() => elf::R_SPARC_TLS_LE_LOX10,
        (Slot::Source, Part::SlotLow) if anchor.is_some() => elf::R_SPARC_TLS_IE_LO10,
        _ => return Err("this part of a value cannot be used here".into()),
    })
}
