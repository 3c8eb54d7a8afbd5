//! The ULM, the lecture machine of Ulm University in its 2020 edition: its instruction table, selection, calling
//! convention and text file format.

mod coding;
pub mod format;
pub mod generate;
pub mod inst;
mod isa;
pub mod machine;
mod parse;
pub mod print;
pub mod simulate;
pub mod table;

pub use coding::decode;
pub use isa::{DISASSEMBLER, Ulm};
