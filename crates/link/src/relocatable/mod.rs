//! Objects as ELF relocatable files, of either class and byte order.

mod read;
mod write;

pub(crate) use read::{Malformed, check_machine};
pub(crate) use write::encode_symbol;
