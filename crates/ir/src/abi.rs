//! What lowering asks a target about calls.
//!
//! Aggregates are taken apart here, before optimisation, so that a small structure passed by value is no harder to
//! optimise than its members.

use smallvec::SmallVec;

use crate::{Access, BinaryOp, Builder, Ty, Value};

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
    pub is_scalar: bool,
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

impl Passing {
    /// As whole 32-bit words.
    pub fn in_words(shape: &Shape) -> Passing {
        Passing::Pieces((0..shape.size as u32).step_by(4).map(|offset| Piece { offset, ty: Ty::I32 }).collect())
    }
}

/// Steps the pointer at `place` over `size` bytes on the stack, and gives their address.
pub fn next_on_stack(builder: &mut Builder, place: (Value, i32), size: u64, align: u32) -> Value {
    let pointer = builder.function.pointer;
    let word = Access::aligned(pointer.bytes());
    let mut address = builder.load(pointer, place.0, place.1, word);
    if align > pointer.bytes() {
        let beyond = builder.offset(address, (align - 1).into());
        address = builder.binary_int(BinaryOp::And, beyond, -i64::from(align));
    }
    let next = builder.offset(address, size.next_multiple_of(pointer.bytes().into()) as i64);
    builder.store(place.0, place.1, next, word);
    address
}

pub trait Abi: Sync {
    fn argument(&self, shape: &Shape) -> Passing;

    fn result(&self, shape: &Shape) -> Passing;

    /// For any argument of a variadic function, named or not.
    fn variadic_argument(&self, shape: &Shape) -> Passing {
        self.argument(shape)
    }

    fn variadic_result(&self, shape: &Shape) -> Passing {
        self.result(shape)
    }

    /// Whether a record is passed as its members are aligned, whatever an attribute on the whole asks for.
    fn aligns_records_by_members(&self) -> bool {
        false
    }

    /// Whether a variadic call serves for any callee, and so for one whose prototype is unknown.
    fn calls_unprototyped_as_variadic(&self) -> bool {
        true
    }

    /// Builds the code that steps the `va_list` at `list` over one argument, and gives that argument's address.
    fn va_arg(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value;

    /// Checks an `asm` statement's constraints, clobbers and template, so that code generation cannot fail on it.
    /// It may rewrite them, but keeps each operand's number and kind.
    fn prepare_asm(&self, asm: &mut crate::Asm, label_count: usize) -> Result<(), String>;

    /// Whether a constraint allows only memory, so that the operand must be an [`crate::AsmOperandKind::Memory`].
    fn asm_needs_memory(&self, constraint: &str) -> bool;
}
