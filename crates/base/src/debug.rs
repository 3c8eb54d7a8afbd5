//! What debug data says of a unit, in words that belong to neither C nor DWARF.
//!
//! Lowering writes the [`Description`], the optimiser the [`Inlining`] and the code generator the [`Notes`]. The
//! assembler joins them by symbol. Which line and which block an instruction belongs to follows from its span.

use std::ops::Range;

use cranelift_entity::PrimaryMap;

use crate::{Name, Span, Symbol, define_id};

/// The digit of `-g`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DebugLevel {
    #[default]
    None,
    /// Lines, functions and inlined calls. The code is the same as without them.
    Lines,
    /// Also types and variables.
    Full,
}

define_id!(TypeId, "type");

/// `None` is `void`.
pub type TypeRef = Option<TypeId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
    Complex,
    /// A complex number with integer parts.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
    Atomic,
}

#[derive(Clone, Copy, Debug)]
pub enum Count {
    Unknown,
    Fixed(u64),
    /// A slot of a function holds it.
    InSlot(Symbol, u32),
}

/// A name, which may be empty, and where it is declared.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Name,
    pub ty: TypeRef,
    pub offset: u64,
    /// A bit-field's first bit from `offset`, in the order of allocation, and its width.
    pub bits: Option<(u8, u8)>,
}

#[derive(Clone, Debug)]
pub enum Type {
    Base {
        name: String,
        size: u64,
        encoding: Encoding,
    },
    Pointer(TypeRef),
    Qualified(Qualifier, TypeRef),
    Typedef(Declared, TypeRef),
    Array {
        element: TypeRef,
        count: Count,
        is_vector: bool,
    },
    /// An incomplete one has no size.
    Record {
        declared: Declared,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        declared: Declared,
        size: u64,
        stored_as: TypeRef,
        values: Vec<(Name, i128)>,
    },
    Function(Signature, Vec<TypeRef>),
}

/// A function's type, less its parameters.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub result: TypeRef,
    pub is_prototyped: bool,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Location {
    Nowhere,
    Slot(u32),
    /// The slot holds its address.
    BehindSlot(u32),
    Static(Symbol),
    /// Another unit defines it.
    Elsewhere,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub declared: Declared,
    pub ty: TypeRef,
    pub location: Location,
    pub is_parameter: bool,
}

/// A stretch of source that declares variables.
#[derive(Clone, Debug)]
pub struct Scope {
    /// From its first token to the one after its last.
    pub span: Range<Span>,
    /// An index among the function's scopes, less than its own. The first is the function's body and its own parent.
    pub parent: u32,
    /// In [`Description::locals`].
    pub variables: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: Symbol,
    pub name: Name,
    pub signature: Signature,
    /// In [`Description::scopes`].
    pub scopes: Range<u32>,
}

/// A unit's types and variables.
#[derive(Default)]
pub struct Description {
    pub types: PrimaryMap<TypeId, Type>,
    pub globals: Vec<Variable>,
    pub functions: Vec<Function>,
    pub scopes: Vec<Scope>,
    pub locals: Vec<Variable>,
}

#[derive(Clone, Copy, Debug)]
pub struct InlinedCall {
    pub callee: Symbol,
    pub span: Span,
    /// The inlined call that this one was in, which comes earlier in [`Inlining::calls`].
    pub parent: Option<u32>,
}

/// The calls that were inlined in one function. An instruction that came from one has a span that only this table
/// can explain.
#[derive(Clone, Debug, Default)]
pub struct Inlining {
    pub calls: Vec<InlinedCall>,
    origins: Vec<(Span, u32)>,
}

impl Inlining {
    /// A new span that stands for `span` in the call with this index.
    pub fn span_in(&mut self, span: Span, call: u32) -> Span {
        self.origins.push((span, call));
        Span(Span::FIRST_INLINED + self.origins.len() as u32 - 1)
    }

    /// The place in the source that a span stands for, and the innermost inlined call that it is in.
    #[inline]
    pub fn origin(&self, span: Span) -> (Span, Option<u32>) {
        let Some(index) = span.0.checked_sub(Span::FIRST_INLINED) else { return (span, None) };
        let (span, call) = self.origins[index as usize];
        (span, Some(call))
    }

    #[inline]
    pub fn clear(&mut self) {
        self.calls.clear();
        self.origins.clear();
    }
}

/// The code from `at` to the next mark comes from `span`.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// An index among a listing's items until those are encoded, and then an offset in the function.
    pub at: u32,
    pub span: Span,
}

/// A slot lies at the first multiple of `align` from `offset` past the canonical frame address.
#[derive(Clone, Copy, Debug)]
pub struct SlotPlace {
    pub offset: i32,
    pub align: u32,
}

/// How one function's code relates to its source.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub marks: Vec<Mark>,
    pub inlining: Inlining,
    /// By the IR's numbers; none if the function was optimised.
    pub slots: Vec<SlotPlace>,
}
