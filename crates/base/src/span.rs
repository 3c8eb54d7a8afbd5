//! Positions in source text.

/// Where a token starts, as an offset into one address space shared by all files and macro expansions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u32);

impl Span {
    /// For things that the compiler made up.
    pub const NONE: Span = Span(0);
}
