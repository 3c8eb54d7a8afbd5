//! The simulator engine. A target says what its instructions do, by [`Execute`]; all else is here, once.
//!
//! A [`Process`] runs an [`Image`] in one of two ways. Unwatched, it runs long stretches of decoded instructions.
//! Watched, it takes one step at a time and notes what each did, for tracing, checking and going back. Both ways run
//! the same code for an instruction.

mod bus;
mod calls;
mod check;
mod core;
pub mod float;
mod heap;
mod history;
mod image;
pub mod linux;
mod machine;
mod memory;
mod process;
mod processor;
mod stop;
pub mod threaded;
mod world;

pub use bus::{Access, Bus, Trap};
pub use calls::Call;
pub use heap::{Block, Trail};
pub use image::{Image, Segment, Symbol};
pub use memory::Rights;
pub use process::{Area, Options, Process, Start};
pub use processor::{Execute, Facts, Group, Namer, Processor, Register, System, Windows};
pub use stop::{Fault, Finding, Limit, Purpose, Stop};
pub use world::{Buffers, Console, Stream, World};
