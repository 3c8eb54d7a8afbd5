//! The command line.
//!
//! The entry point is C's `main`. Rust's own start-up would read `/proc/self/maps` and install signal handlers, for
//! 0.1 ms, and would ignore `SIGPIPE`, which should end a compiler quietly.
#![no_main]

mod ar;
mod arguments;
mod debug;
mod driver;
mod failure;
mod flags;
mod invocation;
mod makefile;
mod objdump;
mod query;
mod render;
mod response;
mod runner;
mod simulation;
mod tools;

use std::ffi::{OsString, c_int};

use render::Terminal;
use toolchain::Report;

// SAFETY: with `no_main`, nothing else defines this symbol.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    toolchain::host::prepare_heap();
    failure::guarded(|| run(tools::with_own_name(std::env::args_os().collect()))).into()
}

/// Gives the exit status.
fn run(arguments: Vec<OsString>) -> u8 {
    let outcome = match arguments.first().and_then(|first| first.to_str()) {
        Some("ar") => words(&arguments[1..]).and_then(|words| ar::run(&words)).map(|()| 0),
        Some("explore") => words(&arguments[1..]).and_then(|words| explore::run(&words, read_options)).map(|()| 0),
        Some("objdump") => words(&arguments[1..]).and_then(|words| objdump::run(&words)).map(|()| 0),
        Some("ranlib" | "ulmranlib") => words(&arguments[1..]).and_then(|words| ar::index(&words)).map(|()| 0),
        Some("aliases") => words(&arguments[1..]).and_then(|words| tools::make_aliases(&words)).map(|()| 0),
        _ => tools::parse(arguments).map(|invocation| driver::run(&invocation)),
    };
    outcome.unwrap_or_else(|message| {
        Terminal::new(None).show(&[Report::error(message)]);
        1
    })
}

/// What a command line of flags alone asks for.
fn read_options(flags: Vec<String>) -> Result<(toolchain::Options, toolchain::Linking), String> {
    let invocation = arguments::parse(flags.into_iter().map(OsString::from).collect())?;
    Ok((invocation.options, invocation.linking))
}

/// A tool's arguments, with response files expanded.
fn words(arguments: &[OsString]) -> Result<Vec<String>, String> {
    let text =
        |argument: &OsString| argument.to_str().map(String::from).ok_or(format!("{argument:?} is not valid UTF-8"));
    response::expand(arguments.iter().map(text).collect::<Result<_, _>>()?, &mut Vec::new())
}
