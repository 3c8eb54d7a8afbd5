//! What lowering asks a target about calls.
//!
//! Aggregates are taken apart here, before optimisation, so that a small structure passed by value is no harder to
//! optimise than its members.

use smallvec::SmallVec;

use crate::{Builder, Ty, Value};

/// A scalar inside an aggregate. A bit-field is an `I8` at each byte that it touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u32,
    pub ty: Ty,
}

/// What a calling convention may ask about a structure, union, complex number or scalar.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a> {
    pub size: u64,
    pub align: u32,
    pub is_complex: bool,
    /// Every scalar inside, those of a union overlapping. Left empty above [`Shape::DESCRIBED_SIZE`].
    pub scalars: &'a [Piece],
}

impl Shape<'_> {
    pub const DESCRIBED_SIZE: u64 = 32;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As these values; none at all for an empty structure. The last may reach past the aggregate's end.
    Pieces(SmallVec<[Piece; 4]>),
    /// An argument by [`Pass::Copy`](crate::Pass::Copy), a result by [`Pass::ResultAddress`](crate::Pass::ResultAddress).
    Memory,
}

pub trait Abi: Sync {
    fn argument(&self, shape: &Shape) -> Passing;

    fn result(&self, shape: &Shape) -> Passing;

    /// Builds the code that steps the `va_list` at `list` over one argument, and gives that argument's address.
    fn va_arg(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value;

    /// Checks an `asm` statement's constraints, clobbers and template, so that code generation cannot fail on it.
    /// It may rewrite them, but keeps each operand's number and kind.
    fn prepare_asm(&self, asm: &mut crate::Asm, label_count: usize) -> Result<(), String>;

    /// Whether a constraint allows only memory, so that the operand must be an [`crate::AsmOperandKind::Memory`].
    fn asm_needs_memory(&self, constraint: &str) -> bool;
}
