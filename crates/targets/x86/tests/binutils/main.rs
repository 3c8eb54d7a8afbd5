//! The assembler and the linker for x86, judged against GNU as and GNU ld on gcc's output.

mod assembler;
mod linker;
mod project;
