//! Where the preprocessor refuses to go on. `docs/limits.md` lists these.

/// Files open one inside the other.
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` directives that enter a file, in one translation unit.
pub const INCLUSIONS: usize = 1 << 20;
/// Uses of macros nested in one another's arguments.
pub const MACRO_NESTING: u32 = 1000;
/// Tokens copied, and bytes pasted or stringized, for one outermost use of a macro.
pub const EXPANSION_SIZE: usize = 1 << 24;
/// What a use of `__LINE__`, `_Pragma` or the like counts for, in tokens.
pub const BUILTIN_SIZE: usize = 32;
/// Bytes that `-E` prints for one outermost use of a macro.
pub const EXPANSION_TEXT: usize = 1 << 28;
/// Parentheses and operators nested in an `#if`.
pub const CONDITION_NESTING: u32 = 1000;
