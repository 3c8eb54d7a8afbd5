//! x86 as the assembler sees it.

use asm::{Anchor, Branch, BranchForm, Cfi, Code, Facts, FrameFacts, Isa, Parser};
use link::elf::{self, RelocationType};
use link::fixup::{Field, Range};

use crate::encode::{UNCONDITIONAL, encode, encode_branch, encode_by_shape, encode_move};
use crate::inst::{Inst, Mode, Operand, RIP, st, xmm};
use crate::machine::{FieldUse, I386, X86_64, relocation};
use crate::spelling::{MODIFIER_NAMES, MODIFIERS, Syntax, is_intel_keyword};
use crate::table::form::Form;
use crate::table::tabulate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct X86 {
    pub mode: Mode,
    pub syntax: Syntax,
}

const fn branch_form(opcode: &[u8], size: u8) -> BranchForm {
    let (mut bytes, offset) = ([0; 12], opcode.len() as u8);
    bytes.split_at_mut(opcode.len()).0.copy_from_slice(opcode);
    BranchForm { bytes, size: offset + size, offset, field: Field::whole(size, Range::Signed), addend: -(size as i8) }
}

/// A jump for each condition, then the one without.
const fn branches(kind: RelocationType) -> [Branch; 17] {
    tabulate!(17, |index| match index as u8 {
        UNCONDITIONAL => Branch { short: branch_form(&[0xeb], 1), long: branch_form(&[0xe9], 4), kind },
        cond => Branch { short: branch_form(&[0x70 + cond], 1), long: branch_form(&[0x0f, 0x80 + cond], 4), kind },
    })
}

pub(crate) static FACTS_64: Facts = Facts {
    machine: &X86_64,
    branches: &branches(elf::R_X86_64_PLT32),
    frame: FrameFacts {
        code_align: 1,
        data_align: -8,
        return_register: 16,
        initial: &[Cfi::DefCfa { reg: 7, offset: 8 }, Cfi::Offset { reg: 16, offset: -8 }],
    },
    instruction_align: 1,
    comment: b'#',
    type_marker: '@',
    data_directives: [".byte", ".value", ".long", ".quad"],
    word_size: 2,
    aligns_by_exponent: false,
    dialect: None,
    modifiers: MODIFIER_NAMES,
};

pub(crate) static FACTS_32: Facts = Facts {
    machine: &I386,
    branches: &branches(elf::R_386_PC32),
    frame: FrameFacts {
        code_align: 1,
        data_align: -4,
        return_register: 8,
        initial: &[Cfi::DefCfa { reg: 4, offset: 4 }, Cfi::Offset { reg: 8, offset: -4 }],
    },
    ..FACTS_64
};

impl X86 {
    pub const fn new(mode: Mode, syntax: Syntax) -> X86 {
        X86 { mode, syntax }
    }

    #[inline(always)]
    pub(crate) fn form_of(self, inst: &Inst) -> &'static Form {
        inst.form(self.mode).unwrap_or_else(|| no_form(inst))
    }

    /// A register's number in unwind tables and debug data (System V ABI, "DWARF Register Number Mapping").
    pub fn dwarf_number(self, reg: asm::Reg) -> Option<u16> {
        let (first_xmm, first_st, next) = if self.mode == Mode::Bits64 { (17, 33, 16) } else { (21, 11, 8) };
        let number = match reg.0 {
            0..8 if self.mode == Mode::Bits64 => [0, 2, 1, 3, 7, 6, 4, 5][reg.0 as usize],
            0..16 => reg.0,
            16..32 => first_xmm + reg.0 - xmm(0).0,
            32..40 => first_st + reg.0 - st(0).0,
            _ if reg == RIP => next,
            _ => return None,
        };
        Some(number as u16)
    }
}

#[inline(never)]
fn encode_64(inst: &Inst, code: &mut Code) {
    encode_by_shape(inst, X86::new(Mode::Bits64, Syntax::Att).form_of(inst), code);
}

#[inline(never)]
fn encode_32(inst: &Inst, code: &mut Code) {
    encode(inst, X86::new(Mode::Bits32, Syntax::Att).form_of(inst), Mode::Bits32, code);
}

#[cold]
fn no_form(inst: &Inst) -> ! {
    panic!("the selector made an instruction that x86 does not have: {inst:?}")
}

impl Isa for X86 {
    type Inst = Inst;

    #[inline]
    fn facts(&self) -> &'static Facts {
        if self.mode == Mode::Bits64 { &FACTS_64 } else { &FACTS_32 }
    }

    #[inline(always)]
    fn encode(&self, inst: &Inst, code: &mut Code) {
        debug_assert_eq!(crate::check::check(inst, self.form_of(inst), self.mode), Ok(()), "{inst:?}");
        match self.mode {
            Mode::Bits64 if encode_move(inst, code) || encode_branch(inst, code) => {}
            Mode::Bits64 => encode_64(inst, code),
            Mode::Bits32 => encode_32(inst, code),
        }
    }

    fn anchors(&self, inst: &Inst) -> [Anchor; 2] {
        let used = |operand, anchor| if inst.operands.contains(&operand) { anchor } else { Anchor::NONE };
        [used(Operand::MEM, inst.mem.anchor), used(Operand::IMM, inst.imm.anchor)]
    }

    fn print(&self, inst: &Inst, name: &dyn Fn(Anchor, &mut String), out: &mut String) {
        self.print_instruction(inst, name, out);
    }

    fn is_default_syntax(&self) -> bool {
        self.syntax == Syntax::Att
    }

    fn syntax_directive(&self) -> &'static str {
        if self.syntax == Syntax::Att { ".att_syntax" } else { ".intel_syntax noprefix" }
    }

    fn syntax_for(&self, name: &str) -> Option<X86> {
        (self.syntax == Syntax::Intel && is_intel_keyword(name)).then_some(X86 { syntax: Syntax::Att, ..*self })
    }

    fn assemble(&self, mnemonic: &[u8], parser: &mut Parser, code: &mut Code) -> Result<(), String> {
        self.assemble_instruction(mnemonic, parser, code)
    }

    fn directive(&mut self, name: &[u8], parser: &mut Parser) -> Result<bool, String> {
        match name {
            b".att_syntax" => {
                parser.eat_word("prefix");
                self.syntax = Syntax::Att;
            }
            b".intel_syntax" => {
                _ = parser.eat_word("noprefix") || parser.eat_word("prefix");
                self.syntax = Syntax::Intel;
            }
            b".code64" if self.mode == Mode::Bits64 => {}
            b".code32" if self.mode == Mode::Bits32 => {}
            b".code16" | b".code32" | b".code64" => return Err("switching to another mode is not supported".into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn frame_register(&self, parser: &mut Parser) -> Option<u16> {
        parser.attempt(|parser| self.dwarf_number(X86 { syntax: Syntax::Intel, ..*self }.register(parser)?.0))
    }

    fn explain(&self, mnemonic: &str, operands: &[&str]) -> Option<asm::explain::Explanation> {
        self.explain_instruction(mnemonic, operands)
    }

    fn explain_register(&self, name: &str) -> Option<String> {
        self.describe_register(name)
    }

    fn thread_offset(&self, name: &str) -> String {
        format!(".{}byte\t{name}@dtpoff", self.facts().machine.word_size)
    }

    fn modified_data(&self, size: u8, modifier: u8) -> Option<RelocationType> {
        relocation(self.mode, MODIFIERS[modifier as usize], FieldUse::Data(size))
    }
}
