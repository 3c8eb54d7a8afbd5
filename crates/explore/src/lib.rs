//! `vitric explore`: a web server on this computer, for the page in `web/`.
//!
//! What the page sends may come from a stranger's link, so the server only passes it on:
//!
//! - Compiling and simulating happen in a [`worker`], a child process that can be killed, and whose fault harms nothing.
//! - Python and other compilers run in the confinement of [`outside`].
//!
//! Nothing here knows how a stage works, or a target by name.

mod flags;
mod launch;
mod message;
mod outside;
mod project;
mod server;
mod worker;

use toolchain::{Linking, Options};

/// The driver's own reading of a command line, so that a flag means the same in the page as in a terminal.
pub type ReadOptions = fn(Vec<String>) -> Result<(Options, Linking), String>;

/// Carries out `vitric explore` with these arguments. It serves until the process is ended.
pub fn run(arguments: &[String], read_options: ReadOptions) -> Result<(), String> {
    match arguments {
        [only] if only == worker::OPTION => worker::serve(read_options).map_err(|error| toolchain::describe(&error)),
        [only] if only == "--help" => {
            println!("{}", launch::USAGE);
            Ok(())
        }
        _ => server::serve(launch::Launch::parse(arguments, read_options)?),
    }
}
