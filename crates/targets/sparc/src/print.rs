//! From a typed instruction to its text.

use std::fmt::{self, Write};

use asm::{Anchor, Reg};

use crate::inst::{FP, Inst, Operand, Part, SP, ZERO};
use crate::table::{SHOWN_SYNTHETICS, Slot, Synthetic};

pub(crate) const PARTS: [(&str, Part); 6] = [
    ("hi", Part::High),
    ("lo", Part::Low),
    ("tle_hix22", Part::ThreadHigh),
    ("tle_lox10", Part::ThreadLow),
    ("tie_hi22", Part::SlotHigh),
    ("tie_lo10", Part::SlotLow),
];

/// Shows a register by its name.
pub struct Named(pub Reg);

impl fmt::Display for Named {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            SP => out.write_str("%sp"),
            FP => out.write_str("%fp"),
            Reg(number @ 0..32) => write!(out, "%{}{}", ['g', 'o', 'l', 'i'][number as usize / 8], number % 8),
            Reg(number @ 32..64) => write!(out, "%f{}", number - 32),
            Reg(number) => write!(out, "%v{number}"),
        }
    }
}

impl Synthetic {
    /// Whether `inst` differs from the template only in what the slots show.
    fn fits(&self, inst: &Inst) -> bool {
        let mut filled = self.template;
        for slot in self.slots {
            match slot {
                Slot::Rs1(_) => filled.rs1 = inst.rs1,
                Slot::Rd(..) => filled.rd = inst.rd,
                // With no register, `call` would be the instruction of that name.
                Slot::Sum if inst.rs1 != ZERO => (filled.rs1, filled.operand) = (inst.rs1, inst.operand),
                Slot::Sum => return false,
                _ => filled.operand = inst.operand,
            }
        }
        (filled.op, filled.rs1, filled.operand, filled.rd) == (inst.op, inst.rs1, inst.operand, inst.rd)
    }
}

pub(crate) struct Printer<'p> {
    pub name: &'p dyn Fn(Anchor, &mut String),
    pub out: &'p mut String,
}

impl Printer<'_> {
    pub fn instruction(&mut self, inst: &Inst) -> fmt::Result {
        let (row, synthetic) = (inst.op.row(), SHOWN_SYNTHETICS.iter().find(|synthetic| synthetic.fits(inst)));
        let (mnemonic, slots) = synthetic.map_or((row.mnemonic, row.slots), |it| (it.mnemonic, it.slots));
        let cond = inst.op.conditions().map_or("", |conditions| conditions.names[inst.cond.0 as usize]);
        let (indent, annuls) = (if inst.is_delayed { " " } else { "" }, if inst.annuls { ",a" } else { "" });
        write!(self.out, "\t{indent}{mnemonic}{cond}{annuls}")?;
        for (index, &slot) in slots.iter().enumerate() {
            self.out.push_str(if index == 0 { "\t" } else { ", " });
            match (slot, inst.operand) {
                (Slot::Rs1(_) | Slot::Updated, _) => write!(self.out, "{}", Named(inst.rs1))?,
                (Slot::Rd(..), _) => write!(self.out, "{}", Named(inst.rd))?,
                (Slot::Text(text), _) => write!(self.out, "%{text}")?,
                (Slot::Sum, _) => self.sum(inst)?,
                (Slot::Memory, _) => {
                    self.out.push('[');
                    self.sum(inst)?;
                    self.out.push(']');
                }
                (Slot::Target(_), Operand::Value(_, Anchor::NONE, distance)) => write!(self.out, ".{distance:+}")?,
                (_, operand) => self.operand(operand)?,
            }
        }
        writeln!(self.out)
    }

    fn sum(&mut self, inst: &Inst) -> fmt::Result {
        match inst.operand {
            Operand::Reg(ZERO) => write!(self.out, "{}", Named(inst.rs1)),
            Operand::Value(..) if inst.rs1 == ZERO => self.operand(inst.operand),
            Operand::Value(Part::Whole, Anchor::NONE, number) => write!(self.out, "{}{number:+}", Named(inst.rs1)),
            operand => write!(self.out, "{}+", Named(inst.rs1)).and_then(|()| self.operand(operand)),
        }
    }

    fn operand(&mut self, operand: Operand) -> fmt::Result {
        let (part, anchor, number) = match operand {
            Operand::Reg(reg) => return write!(self.out, "{}", Named(reg)),
            Operand::Value(part, anchor, number) => (PARTS.iter().find(|it| it.1 == part), anchor, number),
        };
        if let Some((name, _)) = part {
            write!(self.out, "%{name}(")?;
        }
        if anchor.is_some() {
            (self.name)(anchor, self.out);
        }
        match (anchor.is_some(), number) {
            (true, 0) => {}
            (true, _) => write!(self.out, "{number:+}")?,
            (false, _) => write!(self.out, "{number}")?,
        }
        self.out.write_str(if part.is_some() { ")" } else { "" })
    }
}
