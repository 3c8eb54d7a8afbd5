//! The assembler: from typed instructions or text to an object, and from typed instructions to text.
//!
//! - [`Encoder`] turns each [`Listing`] into bytes in a [`Batch`]. It needs no names, so it runs on any thread.
//! - [`build`] joins batches and a unit's globals into an object.
//! - [`print`] writes listings and globals as GNU assembly instead.
//! - [`assemble`] turns GNU assembly into an object.
//!
//! Nothing here knows a target by name: a target implements [`Isa`].

mod batch;
mod builder;
mod code;
mod debug;
pub mod explain;
mod frame;
mod isa;
mod leb;
mod listing;
mod names;
mod placement;
mod print;
mod text;
mod unit;

pub use batch::{Batch, Encoder};
pub use code::Code;
pub use debug::Debugging;
pub use isa::{AddressNamer, Branch, BranchForm, Dialect, Disassembler, Facts, FrameFacts, Isa, MemoryImage};
pub use listing::{Anchor, AnchorKind, Cfi, Constant, Item, JumpTable, Label, Listing, Piece, Reg, Role};
pub use names::{NameIndex, register_number};
pub use placement::Options;
pub use print::{Printed, SourceLine, print};
pub use text::{Host, Parser, Value, assemble};
pub use unit::build;
