//! The ULM as the assembler sees it.

use asm::explain::Explanation;
use asm::{AddressNamer, Anchor, Cfi, Code, Dialect, Disassembler, Facts, FrameFacts, Isa, Parser};
use link::elf::RelocationType;

use crate::inst::{Immediate, Inst, RET, SP};
use crate::machine::ULM;
use crate::{coding, parse, print};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ulm;

static FACTS: Facts = Facts {
    machine: &ULM,
    branches: &[],
    frame: FrameFacts {
        code_align: 4,
        data_align: 8,
        return_register: RET.0 as u8,
        initial: &[Cfi::DefCfa { reg: SP.0 as u16, offset: 0 }],
    },
    instruction_align: 4,
    comment: b'#',
    type_marker: '@',
    data_directives: [".byte", ".word", ".long", ".quad"],
    word_size: 2,
    aligns_by_exponent: false,
    modifiers: "",
    dialect: Some(Dialect {
        has_margin_labels: true,
        aligns_items: true,
        declares_externals: false,
        has_bss: true,
        string_directive: ".string",
    }),
};

pub static DISASSEMBLER: Disassembler = Disassembler { facts: &FACTS, decode: disassemble };

pub(crate) fn disassemble(bytes: &[u8], address: u64, name: AddressNamer, out: &mut String) -> Option<usize> {
    let mut inst = coding::decode(*bytes.first_chunk()?)?;
    let target = address.wrapping_add_signed(inst.immediate.number);
    if inst.op.is_relative_jump() {
        inst.immediate = Immediate::at(Anchor::pending(0), 0);
    }
    print::instruction(&inst, &|_, out| name(target, out), out);
    Some(4)
}

impl Isa for Ulm {
    type Inst = Inst;

    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn encode(&self, inst: &Inst, code: &mut Code) {
        if let Err(message) = coding::encode(inst, code) {
            panic!("the selector made an instruction that the ULM does not have ({message}): {inst:?}");
        }
    }

    fn anchors(&self, inst: &Inst) -> [Anchor; 2] {
        [inst.immediate.anchor, Anchor::NONE]
    }

    fn print(&self, inst: &Inst, name: &dyn Fn(Anchor, &mut String), out: &mut String) {
        out.push('\t');
        print::instruction(inst, name, out);
        out.push('\n');
    }

    fn assemble(&self, mnemonic: &[u8], parser: &mut Parser, code: &mut Code) -> Result<(), String> {
        parse::instruction(mnemonic, parser, code)
    }

    fn directive(&mut self, _: &[u8], _: &mut Parser) -> Result<bool, String> {
        Ok(false)
    }

    fn explain(&self, mnemonic: &str, operands: &[&str]) -> Option<Explanation> {
        print::explain(mnemonic, operands)
    }

    fn explain_register(&self, name: &str) -> Option<String> {
        print::explain_register(name)
    }

    /// Registers have their own numbers in DWARF.
    fn frame_register(&self, parser: &mut Parser) -> Option<u16> {
        parser.attempt(|parser| parser.eat(b'%').then(|| parser.constant().ok()?.try_into().ok())?)
    }

    fn modified_data(&self, _: u8, _: u8) -> Option<RelocationType> {
        None
    }
}
