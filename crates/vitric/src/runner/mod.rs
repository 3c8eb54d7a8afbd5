//! Running a program in the simulator.

mod console;
mod record;
pub mod trace;

use std::ffi::OsString;
use std::fmt::Write as _;

use toolchain::debugger::{Session, Source};
use toolchain::{Report, running};

use self::console::Standard;
use crate::render::{Terminal, tell};
use crate::simulation::Simulation;

/// Output is held back for at most so many instructions, which take a few hundredths of a second.
const STRETCH: u64 = 1 << 22;

/// Runs or debugs an executable, and gives the exit status. `warnings` are the compiler's.
pub fn simulate(
    file: &[u8],
    name: &str,
    arguments: &[OsString],
    simulation: &Simulation,
    terminal: &Terminal,
    warnings: &[Report],
) -> Result<u8, String> {
    let console = Box::new(Standard::new(simulation)?);
    let started = running::start(file, simulation.options_for(name, arguments), console);
    let mut session = started.map_err(|reason| format!("cannot run {name}: {reason}"))?;
    if simulation.is_debugged {
        return crate::debug::converse(session, terminal).map(|()| 0);
    }
    if simulation.options.traces {
        trace::run(&mut session);
    }
    while session.process.run(STRETCH).is_none() {
        _ = session.process.flush();
    }
    let flushed = session.process.flush();
    terminal.show(&running::reports(&session, &read_source));
    if simulation.shows_stats {
        let mut table = String::new();
        counts(&session).for_each(|(name, count)| _ = writeln!(table, "{name}: {count}"));
        tell(&table);
    }
    record::write(simulation, &record::of_run(&session, warnings))?;
    flushed.map_err(|error| format!("standard output: {}", toolchain::describe(&error)))?;
    Ok(session.status().expect("the program has ended"))
}

/// For a program that never started.
pub fn record_failure(simulation: &Simulation, reports: &[Report]) -> Result<(), String> {
    record::write(simulation, &record::of_failure(reports))
}

pub fn read_source(source: &Source) -> Option<Vec<u8>> {
    // Debug data may name anything, and reading a device or a pipe might never end.
    [source.path.as_path(), source.file.as_ref()]
        .into_iter()
        .find(|path| path.is_file())
        .and_then(|path| std::fs::read(path).ok())
}

pub fn counts(session: &Session) -> impl Iterator<Item = (&'static str, u64)> {
    [("instructions", session.process.steps())].into_iter().chain(session.process.processor().counters())
}
