//! The ARM instruction table, selection and ABI.

mod decode;
mod encode;
mod explain;
pub mod generate;
pub mod inst;
mod interworking;
mod isa;
pub mod machine;
mod parse;
pub mod print;
pub mod simulate;
pub mod table;

pub use decode::decode;
pub use isa::{Arm, DISASSEMBLER};
