//! The SSA intermediate representation.
//!
//! A [`Function`] is a flat array of instructions, each named by the [`Value`] that it computes and linked into a
//! [`Block`]. Constants and the addresses of globals and frame slots belong to no block: they are interned, so two
//! of them are equal exactly when their `Value`s are. Pointers are integers; [`BinaryOp::Offset`] is the addition
//! that keeps a pointer's origin. A function refers to nothing but [`base::Symbol`] numbers, so any thread can
//! compile it while the front end goes on.

pub mod abi;
mod assembly;
mod builder;
mod cfg;
mod dominators;
mod editor;
mod frequency;
mod function;
mod inst;
mod loops;
mod parse;
mod print;
pub mod prototype;
mod types;
mod verify;

pub use assembly::{Asm, AsmOperand, AsmOperandKind};
pub use builder::Builder;
pub use cfg::{Cfg, refill};
pub use dominators::Dominators;
pub use editor::Editor;
pub use frequency::Frequencies;
pub use function::{Attributes, Block, BlockData, Cursor, Function, Inlining, Module, Param, Slot, SlotData, Value};
pub use inst::{
    Access, AliasClass, Argument, AtomicOp, BinaryOp, Call, CallFlags, Case, Hint, Incoming, Inst, Intrinsic, List,
    Order, Pass, Predicate, Reach, Transfer, UnaryOp, Wrap,
};
pub use loops::{Loop, LoopData, Loops};
pub use parse::parse;
pub use print::print;
pub use types::Ty;
pub use verify::verify;
