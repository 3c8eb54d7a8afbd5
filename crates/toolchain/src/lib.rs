//! vitric as a library. It runs the stages, which do no I/O, and owns the files and threads that they need.
//!
//! [`translate`] takes one source file to text or an object, and [`link()`] objects to a program. Faults
//! come back as [`Report`]s; nothing is printed.

pub mod activity;
mod assemble;
mod compile;
mod cores;
mod disk;
mod generate;
pub mod host;
pub mod inspect;
mod linking;
mod optimise;
mod options;
mod prototypes;
pub mod report;
pub mod running;
mod runtime;
mod show;
pub mod text_files;
mod translate;

pub use base::{Stage, Timings};
pub use codegen::{Protector, Relocation};
pub use cores::Cores;
pub use disk::{describe, read as read_file};
pub use link::{Argument, MappedSection, archive};
pub use linking::{Linked, Linking, link, link_alone};
pub use opt::pass_names;
pub use options::{Code, Libc, Optimiser, Options};
pub use report::Report;
pub use show::View;
pub use targets::{Choice, Target, disassemblers};
pub use translate::{Kind, Output, Product, Source, Translation, assemble_together, translate};
pub use {debugger, sim};
