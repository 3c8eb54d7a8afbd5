//! Showing reports. Each starts with gcc's line, `file:line:column: error: text`, which editors parse.

use std::fmt::Write as _;
use std::io::{IsTerminal, Write as _};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use base::Severity;
use toolchain::Report;
use toolchain::report::{Place, Remark};

/// Standard error.
pub struct Terminal {
    colour: Option<bool>,
}

impl Terminal {
    pub fn new(colour: Option<bool>) -> Terminal {
        Terminal { colour }
    }

    /// Prints the reports, and says whether none is an error.
    pub fn show(&self, reports: &[Report]) -> bool {
        if reports.is_empty() {
            return true;
        }
        let mut page = Page { text: String::new(), colour: self.colour.unwrap_or_else(terminal_has_colour) };
        let mut last_chain: &[(String, u32)] = &[];
        for report in reports {
            if report.included_from != last_chain {
                last_chain = &report.included_from;
                page.include_chain(last_chain);
            }
            page.report(report);
        }
        tell(&page.text);
        !reports.iter().any(Report::is_error)
    }
}

/// Prints to standard error. If that is closed, there is nowhere to say so.
pub fn tell(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

fn terminal_has_colour() -> bool {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    std::io::stderr().is_terminal() && !is_refused && std::env::var_os("TERM").is_some_and(|term| term != "dumb")
}

struct Page {
    text: String,
    colour: bool,
}

impl Page {
    fn styled(&mut self, style: Style, text: std::fmt::Arguments) {
        let style = if self.colour { style } else { Style::new() };
        _ = write!(self.text, "{style}{text}{style:#}");
    }

    fn include_chain(&mut self, chain: &[(String, u32)]) {
        for (index, (path, line)) in chain.iter().enumerate() {
            let lead = if index == 0 { "In file included" } else { "" };
            _ = writeln!(self.text, "{lead:16} from {path}:{line}{}", if index + 1 == chain.len() { ':' } else { ',' });
        }
    }

    fn report(&mut self, report: &Report) {
        self.remark(report.severity, &report.message, report.option.as_deref());
        for call in &report.stack {
            _ = writeln!(self.text, "    {}", call.replace('\x1b', "\u{241b}"));
        }
        if let Some(help) = &report.help {
            self.styled(AnsiColor::Green.on_default().bold(), format_args!("  help:"));
            _ = writeln!(self.text, " {help}");
        }
        for note in &report.notes {
            self.remark(Severity::Note, note, None);
        }
    }

    fn remark(&mut self, severity: Severity, remark: &Remark, option: Option<&str>) {
        let (label, colour, level) = match severity {
            Severity::Note => ("note", AnsiColor::Cyan, Level::NOTE),
            Severity::Warning => ("warning", AnsiColor::Yellow, Level::WARNING),
            Severity::Error => ("error", AnsiColor::Red, Level::ERROR),
            Severity::Fatal => ("fatal error", AnsiColor::Red, Level::ERROR),
        };
        match &remark.place {
            Some(Place { path, line, column, .. }) => {
                self.styled(Style::new().bold(), format_args!("{path}:{line}:{column}:"))
            }
            None => self.styled(Style::new().bold(), format_args!("vitric:")),
        }
        self.styled(colour.on_default().bold(), format_args!(" {label}: "));
        // The text may quote the source, which must not reach the terminal as commands.
        self.text.extend(remark.text.chars().map(|character| if character == '\x1b' { '\u{241b}' } else { character }));
        if let Some(option) = option {
            _ = write!(self.text, " [{option}]");
        }
        self.text.push('\n');
        if let Some(place) = remark.place.as_ref().filter(|place| !place.excerpt.is_empty()) {
            self.excerpt(place, level);
        }
    }

    fn excerpt(&mut self, place: &Place, level: Level) {
        let mark = AnnotationKind::Primary.span(place.marked.clone());
        let snippet = Snippet::source(&place.excerpt).line_start(place.line as usize).annotation(mark);
        let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
        let rendered = renderer.render(&[Group::with_level(level).element(snippet)]);
        // The first line is an empty margin.
        for line in rendered.lines().skip(1) {
            _ = writeln!(self.text, "  {line}");
        }
    }
}
