//! The ARM instruction table, selection and ABI.

pub mod inst;
pub mod table;
