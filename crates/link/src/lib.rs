//! The object model, ELF, archives and the linker.
