//! vitric as a library. It runs the stages, which do no I/O, and owns the files and threads that they need.
//!
//! [`translate`] takes one source file to text or an object. Faults come back as [`Report`]s; nothing is printed.

pub mod activity;
mod cores;
mod disk;
pub mod host;
mod options;
pub mod report;
mod target;
mod timing;
mod translate;

pub use cores::Cores;
pub use disk::describe;
pub use options::{Code, Options, Relocation};
pub use report::Report;
pub use target::Target;
pub use timing::{Stage, Timings};
pub use translate::{Kind, Product, Source, Translation, translate};
