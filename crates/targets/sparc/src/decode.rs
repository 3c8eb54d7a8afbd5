//! From a word to a typed instruction.

use asm::{Anchor, Reg};

use crate::encode::{ANNULS, IMMEDIATE, RD, RS1};
use crate::inst::{Cond, Inst, Operand, Part, ZERO};
use crate::table::{Bank, Op, ROWS, Row, Slot};

/// The instruction that a word encodes, if it is in the table. A branch's target is its distance from the branch.
pub fn decode(word: u32) -> Option<Inst> {
    ROWS.iter().filter(|row| word & row.bits == row.bits).find_map(|row| decode_as(row, word))
}

/// Takes fields out of a word, so that only the fixed bits remain.
struct Fields(u32);

impl Fields {
    fn take(&mut self, start: u32, width: u32) -> u32 {
        let field = self.0 >> start & ((1 << width) - 1);
        self.0 ^= field << start;
        field
    }

    fn signed(&mut self, width: u32) -> i32 {
        (self.take(0, width) << (32 - width)) as i32 >> (32 - width)
    }

    fn flag(&mut self, bit: u32) -> bool {
        self.take(bit.trailing_zeros(), 1) == 1
    }

    fn register(&mut self, bank: Bank, start: u32) -> Option<Reg> {
        Some(self.take(start, 5)).filter(|number| number % bank.words() == 0).map(|number| Reg(bank.first() + number))
    }

    fn source(&mut self, is_count: bool) -> Operand {
        match self.flag(IMMEDIATE) {
            true if is_count => Operand::number(self.take(0, 5) as i32),
            true => Operand::number(self.signed(13)),
            false => Operand::Reg(Reg(self.take(0, 5))),
        }
    }
}

fn decode_as(row: &Row, word: u32) -> Option<Inst> {
    let (mut inst, mut fields) = (Inst::new(row.op, ZERO, Operand::Reg(ZERO), ZERO), Fields(word));
    if row.op.conditions().is_some() {
        inst.cond = Cond(fields.take(RD, 4) as u8);
        inst.annuls = row.op.may_annul() && fields.flag(ANNULS);
    }
    for &slot in row.slots {
        match slot {
            Slot::Rs1(bank) => inst.rs1 = fields.register(bank, RS1)?,
            Slot::Rs2(bank) => inst.operand = Operand::Reg(fields.register(bank, 0)?),
            Slot::Rd(bank, _) => inst.rd = fields.register(bank, RD)?,
            Slot::Source | Slot::Count => inst.operand = fields.source(slot == Slot::Count),
            Slot::Memory | Slot::Sum => {
                (inst.rs1, inst.operand) = (fields.register(Bank::Integer, RS1)?, fields.source(false));
            }
            Slot::Constant if row.op == Op::Sethi => {
                inst.operand = Operand::Value(Part::High, Anchor::NONE, fields.signed(22) << 10);
            }
            Slot::Constant => inst.operand = Operand::number(fields.take(0, 22) as i32),
            Slot::Target(width) => inst.operand = Operand::number(fields.signed(width.into()) << 2),
            Slot::Updated | Slot::Text(_) => {}
        }
    }
    (fields.0 == row.bits).then_some(inst)
}
