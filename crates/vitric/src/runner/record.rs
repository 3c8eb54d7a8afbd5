//! `--report`: how a run ended, as JSON. Scripts rely on the fields that docs/simulator.md lists.

use base::Severity;
use serde_json::{Value, json};
use toolchain::debugger::{Location, Session};
use toolchain::{Report, host};

use crate::simulation::Simulation;

const VERSION: u32 = 1;

fn diagnostic(report: &Report) -> Value {
    let severity = match report.severity {
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Error | Severity::Fatal => "error",
    };
    let place = report.message.place.as_ref();
    json!({
        "severity": severity,
        "message": report.message.text,
        "file": place.map(|place| &place.path),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
    })
}

fn location(Location { address, function, source, .. }: &Location) -> Value {
    let (file, line) = source.as_ref().map(|source| (&source.file, source.line)).unzip();
    json!({ "function": function, "file": file, "line": line, "address": format!("{address:#x}") })
}

pub fn of_failure(reports: &[Report]) -> Value {
    let diagnostics: Vec<_> = reports.iter().map(diagnostic).collect();
    json!({ "version": VERSION, "outcome": "compile-error", "status": 1, "diagnostics": diagnostics })
}

pub fn of_run(session: &Session, warnings: &[Report]) -> Value {
    let leaks = session.leaks().into_iter().map(|leak| {
        json!({ "blocks": leak.blocks, "bytes": leak.bytes, "stack": Vec::from_iter(leak.stack.iter().map(location)) })
    });
    let mut record = json!({
        "version": VERSION,
        "outcome": "exit",
        "status": session.status(),
        "diagnostics": Vec::from_iter(warnings.iter().map(diagnostic)),
        "stats": Value::from_iter(super::counts(session).map(|(name, count)| (name.replace(' ', "_"), count))),
        "leaks": Vec::from_iter(leaks),
    });
    if let Some(explanation) = session.explain() {
        record["outcome"] = explanation.outcome.into();
        record["kind"] = explanation.kind.into();
        record["message"] = explanation.message.into();
        record["stack"] = explanation.stack.iter().map(|(_, frame)| location(frame)).collect();
    }
    record
}

pub fn write(simulation: &Simulation, record: &Value) -> Result<(), String> {
    let Some(path) = &simulation.report_path else { return Ok(()) };
    let written = host::write_output(path, &|out| writeln!(out, "{record:#}"), false);
    written.map_err(|error| format!("cannot write {path}: {}", toolchain::describe(&error)))
}
