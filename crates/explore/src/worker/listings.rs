//! The assembly of the first screen, with the address of each instruction, so that it is what gets stepped.
//!
//! The listings are built into a second program as if they had been written by hand. Its line table then says where
//! each of their lines is, which holds for the real program too if the two have the same code.

use std::path::Path;

use debugger::Session;
use serde::Serialize;
use sim::Rights;
use toolchain::inspect::{AssemblyLine, Inspection, Stage};

use super::program::{self, Run};
use super::{Address, Bench};
use crate::project::{File, Language, Project};

#[derive(Serialize)]
pub struct Listing {
    file: String,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    line: AssemblyLine,
    /// The first address of its code, and the one after the last.
    code: Option<(Address, Address)>,
}

impl Listing {
    pub fn holds(&self, address: u64) -> bool {
        self.lines.iter().filter_map(|line| line.code).any(|(start, end)| (start.0..end.0).contains(&address))
    }
}

/// Compares the project's own instructions by their names and sizes, since the library that they call may lie elsewhere.
fn has_same_code(real: &Session, second: &Session) -> bool {
    let shape = |session: &Session, address| {
        session.process.disassemble(address).map(|(text, next)| (text.split(' ').next().map(String::from), next))
    };
    let is_code = |address: u64| {
        real.process
            .areas()
            .iter()
            .any(|it| it.rights.contains(Rights::EXECUTE) && address.wrapping_sub(it.address) < it.size)
    };
    second
        .info
        .lines()
        .rows()
        .iter()
        .all(|row| is_code(row.start) && shape(real, row.start) == shape(second, row.start))
}

pub fn of(bench: &Bench, real: &Session) -> Option<Vec<Listing>> {
    let (mut files, mut units) = (bench.project.files.clone(), Vec::new());
    files.retain(|file| file.source().is_none() || bench.project.units().any(|unit| unit.0.name == file.name));
    for file in files.iter_mut().filter(|file| file.source().is_some()) {
        let Inspection::Assembly(lines) = bench.inspect(&file.name, Stage::Assembly).ok()?.result? else { return None };
        let name = file.name.clone();
        if file.language != Language::Assembly {
            let text = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
            *file = File { name: format!("{name}.s"), language: Language::Assembly, text };
        }
        units.push((name, file.name.clone(), lines));
    }
    let project = Project { files, ..bench.project.clone() };
    let (linked, _) = Bench::new(project, bench.read_options).build(&mut Vec::new()).ok()?.ok()?;
    let second = program::load(&linked, &Run::default(), false).ok()?.session;
    let table = second.info.lines();
    let listing = |(file, path, lines): (String, String, Vec<AssemblyLine>)| {
        let mut lines: Vec<_> = lines.into_iter().map(|line| Line { line, code: None }).collect();
        for row in table.rows().iter().filter(|row| table.name(row.position.file) == Path::new(&path)) {
            if let Some(line) = lines.get_mut((row.position.line as usize).wrapping_sub(1)) {
                line.code = Some((line.code.map_or(Address(row.start), |code| code.0), Address(row.end)));
            }
        }
        lines.retain(|it| !it.line.is_noise);
        Listing { file, lines }
    };
    has_same_code(real, &second).then(|| units.into_iter().map(listing).collect())
}
