//! The one object model, its ELF form, archives and the linker.
//!
//! Nothing here knows a target by name: a target describes itself with a [`Machine`].

pub mod archive;
mod arguments;
pub mod bare;
mod contents;
pub mod fixup;
mod linker;
pub mod machine;
pub mod model;
mod options;
mod relocatable;
mod script;

pub use arguments::Argument;
pub use contents::Contents;
pub use fixup::Fixup;
pub use linker::{Host, Linked, Map, MappedInput, MappedSection, link};
pub use machine::Machine;
pub use model::Object;
pub use object::elf;
pub use options::{BuildId, Command, Input, InputKind, InputMode, Options, Output, Strip, Symbolic};
pub use relocatable::Malformed;
