//! The x86 instruction table, selection and ABI.
