//! What the targets' tests share: ways to compare an instruction table, the assembler and the linker with GNU's.

mod behaviour;
mod files;
mod programs;
mod project;
mod rows;

pub use behaviour::{Case, Random, Rig};
pub use programs::CrossCompiler;
pub use project::Project;

/// A target, and the command that runs GNU as for it.
pub struct Judge<T> {
    pub isa: T,
    pub assembler: &'static str,
}
