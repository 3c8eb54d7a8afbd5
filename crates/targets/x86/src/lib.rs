//! The x86 instruction table, selection and ABI.

mod check;
mod disassemble;
mod encode;
mod explain;
pub mod generate;
pub mod inst;
mod isa;
pub mod machine;
mod parse;
mod print;
mod relax;
pub mod simulate;
pub mod spelling;
pub mod table;

pub use disassemble::DISASSEMBLERS;
pub use generate::{I386, X86_64};
pub use inst::Mode;
pub use isa::X86;
pub use spelling::Syntax;
