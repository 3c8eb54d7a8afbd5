//! Larc as the assembler sees it.

use asm::explain::Explanation;
use asm::{AddressNamer, Anchor, Cfi, Code, Dialect, Disassembler, Facts, FrameFacts, Isa, MemoryImage, Parser};
use link::elf::RelocationType;

use crate::inst::{Inst, Operand, RA, SP};
use crate::machine::LARC;
use crate::table::Slot;
use crate::{coding, larcsim, parse, print};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Larc {
    /// Source files are in the dialect of the simulator larcsim.
    pub reads_larcsim: bool,
}

static FACTS: Facts = Facts {
    machine: &LARC,
    branches: &coding::BRANCHES,
    frame: FrameFacts {
        code_align: 2,
        data_align: -1,
        return_register: RA.0 as u8,
        initial: &[Cfi::DefCfa { reg: SP.0 as u16, offset: 0 }],
    },
    instruction_align: 2,
    comment: b'#',
    type_marker: '@',
    data_directives: [".byte", ".word", ".4byte", ".8byte"],
    word_size: 2,
    aligns_by_exponent: false,
    modifiers: "",
    dialect: Some(Dialect {
        has_margin_labels: false,
        aligns_items: false,
        declares_externals: true,
        has_bss: false,
        string_directive: ".asciiz",
    }),
};

pub static DISASSEMBLER: Disassembler = Disassembler { facts: &FACTS, decode: disassemble };

pub(crate) fn disassemble(bytes: &[u8], address: u64, name: AddressNamer, out: &mut String) -> Option<usize> {
    let (mut inst, mut target) = (coding::decode(u16::from_be_bytes(*bytes.first_chunk()?)), 0);
    if let ([_, Slot::Target], Operand::Number(skipped)) = (inst.op.row().slots, inst.operands[1]) {
        target = (address as u16).wrapping_add_signed(skipped + 1);
        inst.operands[1] = Operand::Label(Anchor::pending(0));
    }
    print::instruction(&inst, &|_, out| name(target.into(), out), out);
    Some(2)
}

impl Isa for Larc {
    type Inst = Inst;

    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn encode(&self, inst: &Inst, code: &mut Code) {
        coding::encode(inst, code);
    }

    fn anchors(&self, inst: &Inst) -> [Anchor; 2] {
        [1, 2].map(|index| if let Operand::Label(anchor) = inst.operands[index] { anchor } else { Anchor::NONE })
    }

    fn print(&self, inst: &Inst, name: &dyn Fn(Anchor, &mut String), out: &mut String) {
        out.push('\t');
        print::instruction(inst, name, out);
        out.push('\n');
    }

    fn assemble(&self, mnemonic: &[u8], parser: &mut Parser, code: &mut Code) -> Result<(), String> {
        parse::instruction(mnemonic, parser).map(|inst| coding::encode(&inst, code))
    }

    fn data_directive(&self, name: &[u8], parser: &mut Parser, code: &mut Code) -> Result<bool, String> {
        parse::data_directive(name, parser, code)
    }

    fn read_memory_image(&self, text: &[u8]) -> Option<MemoryImage> {
        self.reads_larcsim.then(|| larcsim::read(text))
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

    fn frame_register(&self, _: &mut Parser) -> Option<u16> {
        None
    }

    fn modified_data(&self, _: u8, _: u8) -> Option<RelocationType> {
        None
    }
}
