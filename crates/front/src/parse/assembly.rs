//! Inline assembly, as GNU C writes it. What the constraints and the template mean is the target's business.

use base::Span;
use preprocess::TokenKind;

use super::Parser;
use crate::Result;
use crate::tree::{Asm, AsmOperand, StmtKind};
use crate::types::Class;

impl Parser<'_, '_> {
    pub(super) fn file_scope_asm(&mut self) -> Result<()> {
        let span = self.advance();
        let text = self.in_parentheses(Self::asm_text)?;
        self.check.unit.assembly.push((span, text));
        self.expect_semicolon()
    }

    fn asm_text(&mut self) -> Result<String> {
        let string = self.string()?;
        let text = self.check.literal_text(string).and_then(|text| str::from_utf8(text).ok()).map(str::to_owned);
        text.ok_or_else(|| {
            self.check.error(self.check[string].span, "assembly must be a narrow string literal in UTF-8")
        })
    }

    /// asm = "asm" ("volatile" | "inline" | "goto")* "(" string (":" section)* ")"
    ///
    /// The sections are the outputs, the inputs, the clobbers and, for `asm goto`, the labels.
    #[inline(never)]
    pub(super) fn asm_statement(&mut self) -> Result<()> {
        let (span, mut asm, mut jumps) = (self.advance(), Asm::default(), false);
        while matches!(self.token.kind, TokenKind::Volatile | TokenKind::Inline | TokenKind::Goto) {
            asm.volatile |= !self.at(TokenKind::Inline);
            jumps |= self.at(TokenKind::Goto);
            self.advance();
        }
        self.in_parentheses(|parser| {
            asm.template = parser.asm_text()?;
            let mut section = 0;
            while parser.at(TokenKind::Colon) || parser.at(TokenKind::ColonColon) {
                section += if parser.at(TokenKind::Colon) { 1 } else { 2 };
                if section > 3 + u32::from(jumps) {
                    return Err(parser.missing(TokenKind::RightParen));
                }
                parser.advance();
                asm.extended = true;
                let mut has_more =
                    !matches!(parser.token.kind, TokenKind::Colon | TokenKind::ColonColon | TokenKind::RightParen);
                while has_more {
                    parser.asm_item(&mut asm, section)?;
                    has_more = parser.eat(TokenKind::Comma);
                }
            }
            Ok(())
        })?;
        asm.volatile |= asm.outputs.is_empty();
        let id = self.check.body.asms.push(asm);
        self.check.emit(StmtKind::Asm(id), span);
        Ok(())
    }

    fn asm_item(&mut self, asm: &mut Asm, section: u32) -> Result<()> {
        match section {
            1 => asm.outputs.push(self.asm_operand(true)?),
            2 => asm.inputs.push(self.asm_operand(false)?),
            3 => asm.clobbers.push(self.asm_text()?),
            _ => {
                let (name, span) = self.expect_name()?;
                asm.labels.push(self.check.jump_target(name, span));
            }
        }
        Ok(())
    }

    /// operand = ("[" name "]")? string "(" expression ")"
    fn asm_operand(&mut self, is_output: bool) -> Result<AsmOperand> {
        let mut name = None;
        if self.eat(TokenKind::LeftBracket) {
            name = Some(self.expect_name()?.0);
            self.expect(TokenKind::RightBracket)?;
        }
        let (span, constraint): (Span, String) = (self.token.span, self.asm_text()?);
        let mut value = self.in_parentheses(Self::expression)?;
        let is_memory_block = constraint.contains('m') && self.check[value].is(Class::ARRAY | Class::VOID);
        if constraint.contains(['=', '+']) != is_output {
            let fault = if is_output {
                "an output constraint needs '=' or '+'"
            } else {
                "an input constraint cannot have '=' or '+'"
            };
            return Err(self.check.error(span, fault));
        } else if is_output && !is_memory_block {
            self.check.check_modifiable(value, "assignment", span)?;
        } else if !is_memory_block {
            value = self.check.value(value)?;
        }
        Ok(AsmOperand { name, constraint, value })
    }
}
