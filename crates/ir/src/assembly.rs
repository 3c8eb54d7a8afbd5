//! `asm` statements. The IR keeps the template and constraints as text; only the target reads them.

use crate::{Ty, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Asm {
    /// `%[name]` has been replaced by the operand's number. A label's number counts on from the last operand.
    pub template: String,
    /// A statement without colons, in which `%` is an ordinary character.
    pub is_basic: bool,
    pub is_volatile: bool,
    /// Outputs, then inputs, as the template numbers them.
    pub operands: Vec<AsmOperand>,
    /// Register names, `"cc"` and `"memory"`.
    pub clobbers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    /// As written, but `{name}` in place of the letters for a variable declared `register ... asm("name")`.
    pub constraint: String,
    pub kind: AsmOperandKind,
    /// The type of the value, or of the object in memory if that is a scalar; else `Void`.
    pub ty: Ty,
    /// The input or the address; `None` for a pure output.
    pub value: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmOperandKind {
    Input,
    /// Read by an `Inst::Result` with this operand's number. With a `+` constraint it has an input too.
    Output,
    /// An object that stays in memory, whether read or written.
    Memory,
}
