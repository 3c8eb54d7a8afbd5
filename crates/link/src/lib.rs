//! The one object model, its ELF form, archives and the linker.
//!
//! Nothing here knows a target by name: a target describes itself with a [`Machine`].

mod contents;
pub mod fixup;
pub mod machine;
pub mod model;
mod relocatable;

pub use contents::Contents;
pub use fixup::Fixup;
pub use machine::Machine;
pub use model::Object;
pub use object::elf;
