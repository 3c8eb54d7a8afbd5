//! Instructions to text, in AT&T's syntax or Intel's, as gcc spells them.

use std::fmt::Write;

use asm::{Anchor, Reg};

use crate::X86;
use crate::inst::{Inst, Mem, Modifier, Operand, Prefix, Segment, Size, segment};
use crate::spelling::{IRREGULAR, MODIFIER_NAMES, MODIFIERS, SIZE_WORDS, Syntax, att_twin, suffix, write_register};
use crate::table::Op;
use crate::table::form::{Field, Form, Immediate, Kind, Sizing};

struct Printer<'a> {
    target: X86,
    name: &'a dyn Fn(Anchor, &mut String),
    out: &'a mut String,
}

impl X86 {
    pub(crate) fn print_instruction(self, inst: &Inst, name: &dyn Fn(Anchor, &mut String), out: &mut String) {
        let form = self.form_of(inst);
        let mut printer = Printer { target: self, name, out };
        printer.prefixes(inst);
        printer.mnemonic(inst, form);
        if inst.op == Op::Enter {
            let sign = if printer.is_att() { "$" } else { "" };
            _ = writeln!(out, "\t{sign}{}, {sign}{}", inst.imm.value & 0xffff, inst.imm.value >> 16);
            return;
        }
        let count = inst.operands.iter().take_while(|&&operand| operand != Operand::NONE).count();
        for index in 0..count {
            let position = if printer.is_att() { count - 1 - index } else { index };
            printer.out.push_str(if index == 0 { "\t" } else { ", " });
            printer.operand(inst, inst.operands[position], form.kinds[position]);
        }
        out.push('\n');
    }

    /// Appends a memory operand without a size, as an `asm` statement's operand needs it.
    pub fn write_address(self, mem: &Mem, name: &dyn Fn(Anchor, &mut String), out: &mut String) {
        Printer { target: self, name, out }.address(mem);
    }
}

impl Printer<'_> {
    fn is_att(&self) -> bool {
        self.target.syntax == Syntax::Att
    }

    fn prefixes(&mut self, inst: &Inst) {
        if inst.imm.modifier == Modifier::TlsGd {
            self.out.push_str("\t.value\t0x6666\n\trex64\n");
        }
        self.out.push_str(match inst.prefix {
            _ if inst.mem.modifier == Modifier::TlsGd => "\tdata16 ",
            Prefix::None => "\t",
            Prefix::Lock => "\tlock ",
            Prefix::Rep => "\trep ",
            Prefix::Repne => "\trepne ",
        });
    }

    fn mnemonic(&mut self, inst: &Inst, form: &Form) {
        let is_att = self.is_att();
        let irregular = IRREGULAR.iter().find(|it| it.op == inst.op && it.size.is_none_or(|size| size == inst.size));
        self.out.push_str(match irregular {
            Some(irregular) if is_att => irregular.att,
            Some(irregular) => irregular.intel,
            None if form.immediate == Some(Immediate::Bytes(8)) => Op::Movabs.name(),
            None if is_att => att_twin(inst).name(),
            None => inst.op.name(),
        });
        if form.shape.is_conditional {
            self.out.push_str(inst.cond.name());
        }
        let shows_size = is_att
            || inst.operands[0] == Operand::NONE
            || inst.op == Op::Push && form.immediate.is_some() && inst.size == Size::Word;
        if shows_size
            && !matches!(form.sizing, Sizing::Fixed | Sizing::Quiet)
            && irregular.is_none_or(|it| it.size.is_none())
        {
            self.out.extend(suffix(form.sizing, inst.size).map(char::from));
        }
    }

    fn register(&mut self, reg: Reg, size: Size) {
        if self.is_att() {
            self.out.push('%');
        }
        write_register(reg, size, self.out);
    }

    fn operand(&mut self, inst: &Inst, operand: Operand, kind: Kind) {
        let mode = self.target.mode;
        if self.is_att() && matches!(inst.op, Op::Call | Op::Jmp) && operand != Operand::IMM {
            self.out.push('*');
        }
        if let Some(reg) = operand.reg() {
            return self.register(reg, kind.register.size(inst.size, mode).unwrap_or(Size::Dword));
        }
        if operand == Operand::MEM {
            if let Some(size) = kind.memory.size(inst.size, mode).filter(|_| !self.is_att()) {
                self.out.extend([SIZE_WORDS[size as usize], " PTR "]);
            }
            return self.address(&inst.mem);
        }
        let is_target = matches!(kind.field, Field::Immediate(Immediate::Relaxed | Immediate::Distance(_)));
        self.out.push_str(match self.target.syntax {
            Syntax::Att if !is_target => "$",
            Syntax::Intel if !is_target && inst.imm.anchor.is_some() => "OFFSET FLAT:",
            _ => "",
        });
        let modifier = if inst.imm.modifier == Modifier::TlsGd { Modifier::Plt } else { inst.imm.modifier };
        self.value(inst.imm.anchor, modifier, inst.imm.value);
    }

    fn value(&mut self, anchor: Anchor, modifier: Modifier, offset: i64) {
        if !anchor.is_some() {
            _ = write!(self.out, "{offset}");
            return;
        }
        (self.name)(anchor, self.out);
        let modifier = if modifier == Modifier::TlsGd { Modifier::BareTlsGd } else { modifier };
        if let Some(index) = MODIFIERS.iter().position(|&it| it == modifier) {
            self.out.extend(["@"].into_iter().chain(MODIFIER_NAMES.split(' ').nth(index)));
        }
        if offset != 0 {
            _ = write!(self.out, "{offset:+}");
        }
    }

    fn address(&mut self, mem: &Mem) {
        if mem.segment != Segment::Default {
            self.register(segment(mem.segment as u32 - 1), Size::Word);
            self.out.push(':');
        } else if !self.is_att() && !mem.has_registers() && !mem.anchor.is_some() {
            self.out.push_str("ds:");
        }
        let is_outside =
            !mem.has_registers() || mem.anchor.is_some() || self.is_att() && (mem.disp != 0 || !mem.base.is_some());
        if is_outside {
            self.value(mem.anchor, mem.modifier, mem.disp.into());
        }
        if !mem.has_registers() {
            return;
        }
        let size = if mem.is_narrow { Size::Dword } else { self.target.mode.pointer() };
        let [open, before_index, before_scale, close] =
            if self.is_att() { ['(', ',', ',', ')'] } else { ['[', '+', '*', ']'] };
        self.out.push(open);
        if mem.base.is_some() {
            self.register(mem.base, size);
        } else if !self.is_att() {
            self.out.push('0');
        }
        if mem.index.is_some() {
            self.out.push(before_index);
            self.register(mem.index, size);
            if mem.scale != 1 || !mem.base.is_some() {
                _ = write!(self.out, "{before_scale}{}", mem.scale);
            }
        }
        if !is_outside && mem.disp != 0 {
            _ = write!(self.out, "{:+}", mem.disp);
        }
        self.out.push(close);
    }
}
