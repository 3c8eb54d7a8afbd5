//! Objects as ELF relocatable files, of either class and byte order.

mod read;
mod write;

pub use read::Malformed;
pub(crate) use read::check_machine;
pub(crate) use write::encode_symbol;
