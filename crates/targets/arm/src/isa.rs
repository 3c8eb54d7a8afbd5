//! ARM as the assembler sees it.

use asm::{AddressNamer, Anchor, Cfi, Code, Disassembler, Facts, FrameFacts, Isa, Parser, Reg};
use link::elf::{self, RelocationType};

use crate::inst::{Address, Inst, Operand};
use crate::machine::ARM;
use crate::print::Printer;
use crate::{decode, parse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arm;

/// In the order of [`Facts::modifiers`]. The last, `plt`, only follows a branch's target and changes nothing.
const MODIFIED_WORDS: [RelocationType; 7] = [
    elf::R_ARM_TLS_LE32,
    elf::R_ARM_TLS_IE32,
    elf::R_ARM_TLS_LDO32,
    elf::R_ARM_GOT32,
    elf::R_ARM_GOTOFF,
    elf::R_ARM_GOT_PREL,
    elf::R_ARM_TARGET1,
];

static FACTS: Facts = Facts {
    machine: &ARM,
    branches: &[],
    frame: FrameFacts {
        code_align: 2,
        data_align: -4,
        return_register: 14,
        initial: &[Cfi::DefCfa { reg: 13, offset: 0 }],
    },
    instruction_align: 4,
    comment: b'@',
    type_marker: '%',
    data_directives: [".byte", ".short", ".word", ".quad"],
    word_size: 4,
    aligns_by_exponent: true,
    dialect: None,
    modifiers: "tpoff gottpoff tlsldo got gotoff got_prel target1 plt",
};

impl Arm {
    /// A register's number in unwind tables and debug data (DWARF for the Arm Architecture, 4.1).
    pub fn dwarf_number(self, reg: Reg) -> u16 {
        (match reg.0 {
            0..16 => reg.0,
            16..48 => reg.0 - 16 + 64,
            _ => reg.0 - 48 + 256,
        }) as u16
    }
}

pub static DISASSEMBLER: Disassembler = Disassembler { facts: &FACTS, decode: disassemble };

pub(crate) fn disassemble(bytes: &[u8], address: u64, name: AddressNamer, out: &mut String) -> Option<usize> {
    let (mut inst, mut target) = (decode(u32::from_le_bytes(*bytes.first_chunk()?))?, 0);
    if let Operand::Symbol(anchor, distance) = &mut inst.operand {
        (target, *anchor, *distance) = ((address as u32).wrapping_add_signed(*distance), Anchor::pending(0), 0);
    }
    Arm.print(&inst, &|_, out| name(target.into(), out), out);
    Some(4)
}

impl Isa for Arm {
    type Inst = Inst;

    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn encode(&self, inst: &Inst, code: &mut Code) {
        if let Err(message) = crate::encode::encode(inst, code) {
            panic!("the selector made an instruction that ARM does not have ({message}): {inst:?}");
        }
    }

    fn anchors(&self, inst: &Inst) -> [Anchor; 2] {
        match inst.operand {
            Operand::Symbol(anchor, _) | Operand::Address(Address { anchor, .. }) => [anchor, Anchor::NONE],
            _ => [Anchor::NONE; 2],
        }
    }

    fn print(&self, inst: &Inst, name: &dyn Fn(Anchor, &mut String), out: &mut String) {
        _ = Printer { name, out }.instruction(inst);
    }

    /// GNU as starts in the older, divided syntax, and for an older machine.
    fn is_default_syntax(&self) -> bool {
        false
    }

    fn syntax_directive(&self) -> &'static str {
        ".arch armv7-a\n\t.fpu vfpv3-d16\n\t.eabi_attribute Tag_ABI_VFP_args, 1\n\t.syntax unified\n\t.arm"
    }

    fn assemble(&self, mnemonic: &[u8], parser: &mut Parser, code: &mut Code) -> Result<(), String> {
        parse::instruction(mnemonic, parser, code)
    }

    fn directive(&mut self, name: &[u8], parser: &mut Parser) -> Result<bool, String> {
        parse::directive(name, parser)
    }

    fn frame_register(&self, parser: &mut Parser) -> Option<u16> {
        parse::register(parser).map(|reg| self.dwarf_number(reg))
    }

    fn explain(&self, mnemonic: &str, operands: &[&str]) -> Option<asm::explain::Explanation> {
        crate::explain::instruction(mnemonic, operands)
    }

    fn explain_register(&self, name: &str) -> Option<String> {
        crate::explain::register(name)
    }

    fn thread_offset(&self, name: &str) -> String {
        format!(".word\t{name}(tlsldo)")
    }

    fn modified_data(&self, size: u8, modifier: u8) -> Option<RelocationType> {
        MODIFIED_WORDS.get(modifier as usize).copied().filter(|_| size == 4)
    }
}
