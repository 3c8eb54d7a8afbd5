//! Positions in source text.

/// Where a token starts, as an offset into one address space shared by all files and macro expansions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u32);

impl Span {
    /// For things that the compiler made up.
    pub const NONE: Span = Span(0);

    /// Spans from here on are explained by a function's [`Inlining`](crate::debug::Inlining).
    pub(crate) const FIRST_INLINED: u32 = 3 << 30;
}
