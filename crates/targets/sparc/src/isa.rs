//! SPARC as the assembler sees it.

use asm::{AddressNamer, Anchor, Cfi, Code, Disassembler, Facts, FrameFacts, Isa, Parser};
use link::elf::{self, RelocationType};

use crate::inst::{Inst, Operand, Part};
use crate::machine::SPARC;
use crate::print::Printer;
use crate::table::Slot;
use crate::{decode, parse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sparc;

static FACTS: Facts = Facts {
    machine: &SPARC,
    branches: &[],
    frame: FrameFacts {
        code_align: 4,
        data_align: -4,
        return_register: 15,
        initial: &[Cfi::DefCfa { reg: 14, offset: 0 }],
    },
    instruction_align: 4,
    comment: b'!',
    type_marker: '@',
    data_directives: [".byte", ".half", ".long", ".xword"],
    word_size: 4,
    aligns_by_exponent: false,
    dialect: None,
    modifiers: "r_tls_dtpoff32 r_disp32",
};

pub static DISASSEMBLER: Disassembler = Disassembler { facts: &FACTS, decode: disassemble };

pub(crate) fn disassemble(bytes: &[u8], address: u64, name: AddressNamer, out: &mut String) -> Option<usize> {
    let (mut inst, mut target) = (decode(u32::from_be_bytes(*bytes.first_chunk()?))?, 0);
    if let ([Slot::Target(_)], Operand::Value(_, _, distance)) = (inst.op.row().slots, inst.operand) {
        target = (address as u32).wrapping_add_signed(distance);
        inst.operand = Operand::Value(Part::Whole, Anchor::pending(0), 0);
    }
    Sparc.print(&inst, &|_, out| name(target.into(), out), out);
    Some(4)
}

impl Isa for Sparc {
    type Inst = Inst;

    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn encode(&self, inst: &Inst, code: &mut Code) {
        if let Err(message) = crate::encode::encode(&inst.plain(), code) {
            panic!("the selector made an instruction that SPARC does not have ({message}): {inst:?}");
        }
    }

    fn anchors(&self, inst: &Inst) -> [Anchor; 2] {
        [if let Operand::Value(_, anchor, _) = inst.operand { anchor } else { Anchor::NONE }, Anchor::NONE]
    }

    fn print(&self, inst: &Inst, name: &dyn Fn(Anchor, &mut String), out: &mut String) {
        _ = Printer { name, out }.instruction(&inst.plain());
    }

    fn assemble(&self, mnemonic: &[u8], parser: &mut Parser, code: &mut Code) -> Result<(), String> {
        parse::instruction(mnemonic, parser, code)
    }

    fn directive(&mut self, name: &[u8], parser: &mut Parser) -> Result<bool, String> {
        Ok(parse::directive(name, parser))
    }

    /// Registers are numbered as in DWARF.
    fn frame_register(&self, parser: &mut Parser) -> Option<u16> {
        parse::register(parser).map(|reg| reg.0 as u16)
    }

    fn explain(&self, mnemonic: &str, operands: &[&str]) -> Option<asm::explain::Explanation> {
        crate::explain::instruction(mnemonic, operands)
    }

    fn explain_register(&self, name: &str) -> Option<String> {
        crate::explain::register(name)
    }

    fn thread_offset(&self, name: &str) -> String {
        format!(".4byte\t%r_tls_dtpoff32({name})")
    }

    fn modified_data(&self, size: u8, modifier: u8) -> Option<RelocationType> {
        (size == 4).then_some([elf::R_SPARC_TLS_DTPOFF32, elf::R_SPARC_DISP32][modifier as usize])
    }
}
