//! Starting a linked program in its target's simulator, and reporting on how it ended.

use base::Severity;
use debugger::debuginfo::DebugInfo;
use debugger::{Location, Session};
use sim::{Console, Image};

use crate::report::{Place, Remark};
use crate::{Report, Target};

/// Gives the bytes of a source file that debug data names.
pub type Sources<'a> = &'a dyn Fn(&debugger::Source) -> Option<Vec<u8>>;

/// The target that a file is an executable for, if it is one.
pub fn target_of(file: &[u8]) -> Option<Target> {
    let number = Image::machine_of(file)?;
    Target::ALL.into_iter().find(|&target| target.machine().number.0 == number)
}

/// Loads an executable, and stops before its first instruction. An error completes "cannot run the program: ".
pub fn start(file: &[u8], options: sim::Options, console: Box<dyn Console>) -> Result<Session, String> {
    let facts = target_of(file).ok_or("it is not an executable for any of the targets")?.facts();
    let process = (facts.simulator)(Image::from_elf(file)?, options, console)?;
    let info = DebugInfo::from_elf(file, facts.layout).with_unit_size(process.facts().unit);
    Ok(Session::new(process, info))
}

/// The fault, finding or limit that ended the program, or its leaks.
pub fn reports(session: &Session, sources: Sources) -> Vec<Report> {
    let mut reports = Vec::new();
    if let Some(explanation) = session.explain() {
        let mut report = with_stack(Severity::Error, explanation.message, explanation.stack, sources);
        report.help = explanation.help.map(String::from);
        for (text, stack) in explanation.notes {
            report.notes.push(Remark { text: text.into(), place: first_place(stack.iter(), sources) });
        }
        reports.push(report);
    }
    for leak in session.leaks() {
        reports.push(with_stack(
            Severity::Warning,
            leak.message(),
            leak.stack.into_iter().enumerate().collect(),
            sources,
        ));
    }
    reports
}

/// It points at the innermost line that there is source for.
fn with_stack(severity: Severity, text: String, stack: Vec<(usize, Location)>, sources: Sources) -> Report {
    let mut report = Report::new(severity, text);
    report.message.place = first_place(stack.iter().map(|(_, location)| location), sources);
    report.stack = stack.iter().map(|(number, location)| format!("#{number} {location}")).collect();
    report
}

fn first_place<'l>(mut stack: impl Iterator<Item = &'l Location>, sources: Sources) -> Option<Place> {
    let source = stack.find_map(|location| location.source.as_ref())?;
    let line = sources(source).and_then(|text| line_of(&text, source.line).map(<[u8]>::to_vec)).unwrap_or_default();
    let start = match source.column {
        0 => line.len() - line.trim_ascii_start().len(),
        column => (column as usize - 1).min(line.len()),
    };
    Some(Place::in_line(&source.file, source.line, &line, start, false))
}

/// A line of a file, counted from 1, without its ending or a byte order mark.
pub fn line_of(text: &[u8], line: u32) -> Option<&[u8]> {
    let text = base::text::without_byte_order_mark(text);
    text.split_inclusive(|&byte| byte == b'\n').nth((line as usize).checked_sub(1)?).map(<[u8]>::trim_ascii_end)
}
