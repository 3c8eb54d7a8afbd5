//! Diagnostics with their places worked out, so that they outlive the sources and can be shown anywhere.

use std::ops::Range;

use base::diagnostic::Class;
use base::{Context, Diagnostic, Severity, Sources, Span, Warning};

/// The most uses of macros that one report lists.
const MOST_EXPANSIONS: usize = 8;

#[derive(Clone, Debug)]
pub struct Report {
    pub severity: Severity,
    pub message: Remark,
    /// The option that controls it, such as `-Wunused-variable`.
    pub option: Option<String>,
    /// The path and line of each `#include` that leads to the place, innermost first.
    pub included_from: Vec<(String, u32)>,
    pub notes: Vec<Remark>,
    pub help: Option<String>,
    /// For a fault of a running program, a line for each call in progress.
    pub stack: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub text: String,
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub path: String,
    pub line: u32,
    /// From 1, in characters, with a tab stop every eight as gcc counts.
    pub column: u32,
    /// The line of source, or the part of a very long one that is near the place.
    pub excerpt: String,
    /// The bytes of the excerpt that are meant.
    pub marked: Range<usize>,
}

impl Report {
    /// A report about no place in a source.
    pub fn new(severity: Severity, text: impl Into<String>) -> Report {
        let message = Remark { text: text.into(), place: None };
        Report {
            severity,
            message,
            option: None,
            included_from: Vec::new(),
            notes: Vec::new(),
            help: None,
            stack: Vec::new(),
        }
    }

    pub fn error(text: impl Into<String>) -> Report {
        Report::new(Severity::Error, text)
    }

    pub fn is_error(&self) -> bool {
        matches!(self.severity, Severity::Error | Severity::Fatal)
    }

    pub(crate) fn all(context: &Context) -> Vec<Report> {
        context
            .diagnostics
            .reported()
            .iter()
            .map(|(severity, diagnostic)| resolve(context, *severity, diagnostic))
            .collect()
    }
}

fn resolve(context: &Context, severity: Severity, diagnostic: &Diagnostic) -> Report {
    let sources = &context.sources;
    let span = first_in_users_code(sources, diagnostic.span);
    // What is missing after a token that came from a macro is missing after the macro's use.
    let span = if diagnostic.after_token { sources.call_site(span) } else { span };
    let remark = |span, text: &str, after_token| Remark { text: text.into(), place: place(sources, span, after_token) };
    let expansions = std::iter::successors(sources.expansion(span), |inner| sources.expansion(inner.call));
    let mut expansions: Vec<_> = expansions.collect();
    if expansions.len() > MOST_EXPANSIONS {
        expansions.drain(MOST_EXPANSIONS / 2..expansions.len() - MOST_EXPANSIONS / 2);
    }
    let uses = expansions.iter().map(|expansion| {
        remark(expansion.call, &format!("in expansion of macro '{}'", context.names.text(expansion.name)), false)
    });
    let notes = diagnostic.notes.iter().map(|(span, text)| remark(first_in_users_code(sources, *span), text, false));
    let includer = |span: &Span| sources.file(*span).map(|(file, _)| file.included_from);
    let includers = std::iter::successors(includer(&sources.call_site(span)), includer);
    Report {
        severity,
        message: remark(span, &diagnostic.message, diagnostic.after_token),
        option: option(diagnostic.class, severity),
        included_from: includers.map_while(|span| sources.locate(span)).map(|at| (at.path.into(), at.line)).collect(),
        notes: uses.chain(notes).collect(),
        help: diagnostic.help.clone(),
        stack: Vec::new(),
    }
}

/// Leaves the bodies of system macros, which the user cannot mend.
fn first_in_users_code(sources: &Sources, mut span: Span) -> Span {
    while let Some(expansion) = sources.expansion(span).filter(|_| sources.is_system(span)) {
        span = expansion.call;
    }
    span
}

fn option(class: Class, severity: Severity) -> Option<String> {
    match (class, severity) {
        (Class::Warning(Warning::Other), Severity::Error) => Some("-Werror".into()),
        (Class::Warning(Warning::Other) | Class::Pedantic(Warning::Other) | Class::Permissive(Warning::Other), _) => {
            None
        }
        (Class::Warning(warning), Severity::Error) => Some(format!("-Werror={}", warning.name())),
        (Class::Warning(warning) | Class::Pedantic(warning) | Class::Permissive(warning), _) => {
            Some(format!("-W{}", warning.name()))
        }
        (Class::Error | Class::Fatal | Class::Note, _) => None,
    }
}

fn place(sources: &Sources, span: Span, after_token: bool) -> Option<Place> {
    let span = sources.spelling(span);
    let (location, (text, start)) = (sources.locate(span)?, sources.line_text(span));
    Some(Place::in_line(location.path, location.line, text, start, after_token))
}

impl Place {
    /// At the token that is `start` bytes into a line, or just after it.
    pub(crate) fn in_line(path: &str, number: u32, line: &[u8], mut start: usize, after_token: bool) -> Place {
        const CONTEXT: usize = 200;
        let mut end = start + preprocess::token_len(&line[start..]);
        if after_token {
            start = end;
        }
        let column = width(&line[..start]);
        let before = String::from_utf8_lossy(&line[start.saturating_sub(2 * CONTEXT)..start]);
        end = end.min(start + CONTEXT);
        let mut excerpt = before[before.floor_char_boundary(before.len().saturating_sub(CONTEXT))..].to_owned();
        let marked_start = excerpt.len();
        excerpt.push_str(&String::from_utf8_lossy(&line[start..end]));
        let marked = marked_start..excerpt.len();
        excerpt.push_str(&String::from_utf8_lossy(&line[end..line.len().min(end + CONTEXT)]));
        Place { path: path.into(), line: number, column: column + 1, excerpt, marked }
    }
}

/// In columns. A generated line may be megabytes long and have many warnings, so the usual text has a short way.
fn width(text: &[u8]) -> u32 {
    if text.is_ascii() && memchr::memchr(b'\t', text).is_none() {
        return text.len() as u32;
    }
    let advance =
        |column: u32, character| if character == '\t' { column.saturating_add(8) / 8 * 8 } else { column + 1 };
    String::from_utf8_lossy(text).chars().fold(0, advance)
}
