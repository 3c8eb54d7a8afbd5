//! Simple C, the language of a first compiler exercise: one statement on each line, with no declarations, control
//! flow or comments. It goes through the same IR and code generator as C.
//!
//! ```text
//! statement = variable ";" | variable "=" (operand | ("-" | "~") operand | operand operator operand) ";"
//! ```
//!
//! A variable alone is printed. Printing and halting are the system calls of the course's machine, made as `asm`
//! statements.

mod lower;
mod parse;

use base::symbol::Globals;
use base::{Context, Span};

/// Translates a file whose first byte has the span `start`. Returns `None` after reporting errors to the context.
pub fn translate(text: &[u8], start: Span, context: &mut Context) -> Option<(ir::Function, Globals)> {
    let statements = parse::statements(text, start, context);
    let program = lower::program(&statements, context);
    (!context.diagnostics.has_errors()).then_some(program)
}
