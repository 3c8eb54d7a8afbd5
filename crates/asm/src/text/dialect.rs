//! The rules of a [`Dialect`] that concern whole statements, and what its targets ask of the parser.

use base::Span;
use link::elf;

use super::parser::Statements;
use super::{Assembler, Outcome, Parser, Value};
use crate::{Anchor, Dialect, Isa, MemoryImage};

/// The directives that may stand in the first column, where any other name is a label.
const DIRECTIVES: &str = ".text .data .bss .globl .global .equ .set .byte .word .long .quad .string .space .align \
    .ascii .asciz .zero .weak .section .include .macro .endm .rept .endr .if .ifdef .ifndef .else .endif";

/// Whether the statement at `offset` starts in the first column.
pub(super) fn is_in_margin(text: &[u8], offset: usize) -> bool {
    matches!(text[..offset], [] | [.., b'\n'])
}

impl<T: Isa> Assembler<'_, T> {
    /// statement = label ":"? rest
    pub(super) fn margin_statement(&mut self, text: &[u8], rest: &mut Statements) -> Outcome {
        self.output.mark(&mut self.scope);
        let mut parser = Parser::new(text, &mut self.scope);
        let is_label = |word: &&[u8]| !DIRECTIVES.split_ascii_whitespace().any(|it| it.as_bytes() == *word);
        let Some(label) = parser.word().filter(is_label).filter(|_| !matches!(parser.peek(), Some(b':' | b'='))) else {
            return self.statement(text, rest);
        };
        let after = parser.rest();
        if !self.macros.is_skipping() {
            self.scope.define_label(label)?;
        }
        let advice = |message| format!("{message}; '{}' is a label, since it starts its line", label.escape_ascii());
        let has_mnemonic = after.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'.');
        self.statement(after, rest).map_err(|message| if has_mnemonic { message } else { advice(message) })
    }

    /// Pads for the instruction or directive `name`. Tables for a debugger stay packed.
    pub(super) fn align_item(&mut self, dialect: Dialect, name: &[u8]) -> Outcome {
        let facts = self.isa.facts();
        let log2 = match facts.data_directives.iter().position(|directive| directive.as_bytes() == name) {
            Some(log2) => log2 as u8,
            None if name.starts_with(b".") => return Ok(()),
            None if self.output.section(&mut self.scope).kind == elf::SHT_NOBITS => {
                return Err("'.bss' holds only zeros; put '.text' before this instruction".into());
            }
            None => facts.instruction_align.ilog2() as u8,
        };
        if dialect.aligns_items && self.output.section(&mut self.scope).is_loaded() {
            self.output.align(&mut self.scope, log2, u32::MAX, Some(0));
            self.output.mark(&mut self.scope);
        }
        Ok(())
    }

    pub(super) fn memory_image(&mut self, image: MemoryImage, start: Span) {
        match image {
            Ok(bytes) => self.output.code().push(&bytes),
            Err(faults) => {
                faults.into_iter().for_each(|(offset, message)| self.error(Span(start.0 + offset as u32), message))
            }
        }
    }
}

impl Parser<'_, '_, '_> {
    /// The symbol that a name stands for, with no arithmetic.
    pub fn label(&mut self, name: &[u8]) -> Anchor {
        Value::symbol(self.scope.intern(name)).anchor
    }

    /// Whether the statement is in a section that the program's memory holds.
    pub fn is_loaded(&self) -> bool {
        self.scope.builder.object.sections[self.scope.section as usize].is_loaded()
    }

    /// Whether the statement is in a section that holds instructions.
    pub fn is_in_code(&self) -> bool {
        self.scope.builder.object.sections[self.scope.section as usize].flags.contains(elf::SHF_EXECINSTR)
    }
}
