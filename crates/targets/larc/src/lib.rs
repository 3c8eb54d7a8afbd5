//! Larc, the 16-bit teaching computer of Hobart and William Smith Colleges: its instruction table, selection and
//! machine-code files.
//!
//! Its memory is addressed by word. Objects and images count in bytes like any other, two to a word, and each
//! relocation halves its value.

mod coding;
mod format;
pub mod generate;
pub mod inst;
mod isa;
mod larcsim;
pub mod machine;
mod parse;
mod print;
pub mod simulate;
pub mod table;

pub use coding::decode;
pub use isa::{DISASSEMBLER, Larc};
