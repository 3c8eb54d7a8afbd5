//! What the page gets back from any job.

use base::Severity;
use serde::Serialize;
use toolchain::Report;
use toolchain::report::Remark;

#[derive(Debug, Serialize)]
pub struct Answer<T> {
    /// `None` after an error.
    pub result: Option<T>,
    pub messages: Vec<Message>,
}

impl<T> Answer<T> {
    pub fn new(result: Option<T>, reports: &[Report]) -> Answer<T> {
        Answer { result, messages: reports.iter().map(Message::of_report).collect() }
    }

    pub fn done(result: T) -> Answer<T> {
        Answer::new(Some(result), &[])
    }

    pub fn failed(reason: impl Into<String>) -> Answer<T> {
        Answer::new(None, &[Report::error(reason)])
    }
}

#[derive(Debug, Serialize)]
pub struct Message {
    severity: &'static str,
    text: String,
    place: Option<Place>,
    option: Option<String>,
    help: Option<String>,
    notes: Vec<Message>,
}

#[derive(Debug, Serialize)]
struct Place {
    file: String,
    line: u32,
    /// From 1, with a tab stop every eight.
    column: u32,
    /// The line, in three parts. The middle one is meant.
    excerpt: [String; 3],
}

impl Message {
    fn of_remark(severity: &'static str, remark: &Remark) -> Message {
        let place = remark.place.as_ref().map(|place| {
            let (text, marked) = (&place.excerpt, place.marked.clone());
            let excerpt = [&text[..marked.start], &text[marked.clone()], &text[marked.end..]].map(String::from);
            Place { file: place.path.clone(), line: place.line, column: place.column, excerpt }
        });
        Message { severity, text: remark.text.clone(), place, option: None, help: None, notes: Vec::new() }
    }

    fn of_report(report: &Report) -> Message {
        let severity = match report.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error | Severity::Fatal => "error",
        };
        Message {
            option: report.option.clone(),
            help: report.help.clone(),
            notes: report.notes.iter().map(|note| Message::of_remark("note", note)).collect(),
            ..Message::of_remark(severity, &report.message)
        }
    }
}
