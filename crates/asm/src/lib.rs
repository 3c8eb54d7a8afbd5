//! The assembler: directives, expressions, sections and branch relaxation.

mod listing;

pub use listing::{Anchor, AnchorKind, Cfi, Constant, Item, JumpTable, Label, Listing, Piece, Reg, Role};
