//! From a typed instruction to its text, in unified syntax.

use std::fmt::{self, Write};

use asm::{Anchor, Reg};

use crate::inst::{Address, Cond, Indexing, Inst, Operand, Shift};
use crate::table::{Bank, Op, Slot};

pub(crate) const CONDITIONS: [&str; 15] =
    ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"];
pub(crate) const SHIFTS: [&str; 4] = ["lsl", "lsr", "asr", "ror"];
pub(crate) const DOMAINS: [(&str, i32); 8] =
    [("sy", 15), ("st", 14), ("ish", 11), ("ishst", 10), ("nsh", 7), ("nshst", 6), ("osh", 3), ("oshst", 2)];

/// Shows a register by its name.
pub struct Named(pub Reg);

impl fmt::Display for Named {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0.0 {
            number @ 0..11 => write!(out, "r{number}"),
            number @ 11..16 => out.write_str(["fp", "ip", "sp", "lr", "pc"][number as usize - 11]),
            number @ 16..48 => write!(out, "s{}", number - 16),
            number @ 48..64 => write!(out, "d{}", number - 48),
            number => write!(out, "v{number}"),
        }
    }
}

/// The value of the eight bits of a floating constant: a sign, three bits of exponent and four of fraction.
pub fn float_constant(bits: u8) -> f64 {
    let size = f64::from(16 + (bits & 15)) * f64::from(1 << (bits >> 4 & 7 ^ 4)) / 128.0;
    if bits < 0x80 { size } else { -size }
}

pub(crate) struct Printer<'p> {
    pub name: &'p dyn Fn(Anchor, &mut String),
    pub out: &'p mut String,
}

impl Printer<'_> {
    pub fn instruction(&mut self, inst: &Inst) -> fmt::Result {
        let (row, mut regs) = (inst.row(), inst.regs.into_iter());
        let (stem, types) = row.mnemonic.split_at(row.mnemonic.find('.').unwrap_or(row.mnemonic.len()));
        let shift = shift_name(inst.operand).filter(|_| inst.op == Op::Mov);
        let flags = if inst.sets_flags && row.may_set_flags { "s" } else { "" };
        let cond = if inst.cond == Cond::Always { "" } else { CONDITIONS[inst.cond as usize] };
        write!(self.out, "\t{}{flags}{cond}{types}", shift.unwrap_or(stem))?;
        for (index, &slot) in row.slots.iter().enumerate() {
            if (slot, inst.operand) == (Slot::Rotation, Operand::None) {
                break;
            }
            self.out.push_str(if index == 0 { "\t" } else { ", " });
            match (slot, slot.role().and_then(|_| regs.next())) {
                (Slot::Base, Some(reg)) if inst.writes_back => write!(self.out, "{}!", Named(reg))?,
                (_, Some(reg)) => write!(self.out, "{}", Named(reg))?,
                (Slot::Again, _) => write!(self.out, "{}", Named(inst.regs[0]))?,
                (Slot::Text(text), _) => self.out.push_str(text),
                (Slot::Flexible, _) => self.flexible(inst.operand, shift.is_none())?,
                _ => self.operand(slot, inst.operand)?,
            }
        }
        writeln!(self.out)
    }

    fn flexible(&mut self, operand: Operand, names_shift: bool) -> fmt::Result {
        let (Operand::Shifted(reg, ..) | Operand::ShiftedBy(reg, ..)) = operand else {
            return self.operand(Slot::Flexible, operand);
        };
        write!(self.out, "{}", Named(reg))?;
        let Some(shift) = shift_name(operand) else { return Ok(()) };
        if names_shift {
            write!(self.out, ", {shift}")?;
        }
        let separator = if names_shift { " " } else { ", " };
        match operand {
            Operand::ShiftedBy(_, _, count) => write!(self.out, "{separator}{}", Named(count)),
            Operand::Shifted(_, _, amount @ 1..) => write!(self.out, "{separator}#{amount}"),
            _ => Ok(()),
        }
    }

    fn operand(&mut self, slot: Slot, operand: Operand) -> fmt::Result {
        match (slot, operand) {
            (Slot::Float, Operand::Number(bits)) => write!(self.out, "#{:?}", float_constant(bits as u8)),
            (Slot::Rotation, Operand::Number(amount)) => write!(self.out, "ror #{amount}"),
            (_, Operand::Number(number)) => match DOMAINS.iter().find(|it| slot == Slot::Domain && it.1 == number) {
                Some((name, _)) => self.out.write_str(name),
                None => write!(self.out, "#{number}"),
            },
            (_, Operand::Symbol(anchor, offset)) => self.symbol(slot, anchor, offset),
            (_, Operand::Address(address)) => self.address(address),
            (Slot::List(bank), Operand::List(list)) => self.list(bank, list),
            (_, Operand::Field(lowest, width)) => write!(self.out, "#{lowest}, #{width}"),
            _ => self.out.write_str("#0"),
        }
    }

    fn symbol(&mut self, slot: Slot, anchor: Anchor, offset: i32) -> fmt::Result {
        match slot {
            Slot::Half { is_upper } => self.out.push_str(if is_upper { "#:upper16:" } else { "#:lower16:" }),
            Slot::Flexible => self.out.push('#'),
            _ => {}
        }
        match slot {
            _ if anchor.is_some() => (self.name)(anchor, self.out),
            Slot::Half { .. } => return write!(self.out, "{offset}"),
            _ => self.out.push('.'),
        }
        if slot == Slot::ThreadOffset {
            self.out.push_str("(tpoff)");
        }
        if offset == 0 { Ok(()) } else { write!(self.out, "{offset:+}") }
    }

    fn address(&mut self, address: Address) -> fmt::Result {
        let Address { base, index, offset, anchor, subtracts, shift, amount, indexing } = address;
        if !base.is_some() {
            return self.symbol(Slot::Nearby, anchor, offset);
        }
        write!(self.out, "[{}{}", Named(base), if indexing == Indexing::After { "]" } else { "" })?;
        if index.is_some() {
            self.out.push_str(if subtracts { ", -" } else { ", " });
            self.flexible(Operand::Shifted(index, shift, amount), true)?;
        } else if anchor.is_some() {
            self.out.push_str(", ");
            self.symbol(Slot::Flexible, anchor, offset)?;
        } else if subtracts {
            write!(self.out, ", #-{}", offset.unsigned_abs())?;
        } else if offset != 0 || indexing != Indexing::Offset {
            write!(self.out, ", #{offset}")?;
        }
        self.out.write_str(["]", "]!", ""][indexing as usize])
    }

    fn list(&mut self, bank: Bank, list: u32) -> fmt::Result {
        let numbers = (0..bank.count()).filter(|number| list >> number & 1 == 1);
        self.out.push('{');
        for (index, number) in numbers.enumerate() {
            write!(self.out, "{}{}", if index == 0 { "" } else { ", " }, Named(Reg(bank.first() + number)))?;
        }
        self.out.write_char('}')
    }
}

/// The shift that an operand applies, if it applies any.
fn shift_name(operand: Operand) -> Option<&'static str> {
    match operand {
        Operand::Shifted(_, Shift::Ror, 0) => Some("rrx"),
        Operand::Shifted(_, shift, 1..) | Operand::ShiftedBy(_, shift, _) => Some(SHIFTS[shift as usize]),
        _ => None,
    }
}
