//! Diagnostics are values: a stage says what is wrong and what kind of fault it is, and the [`Policy`] decides
//! whether that is an error, a warning or nothing.

use crate::warning::{Policy, Setting, Warning};
use crate::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Error,
    /// An error after which the compilation stops.
    Fatal,
    /// An error that `-fpermissive` or `-Wno-error=` makes a warning.
    Permissive(Warning),
    /// Invalid C that we accept with a warning, and that `-pedantic-errors` refuses.
    Pedantic(Warning),
    Warning(Warning),
    /// Information that the program asked for.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Note,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub class: Class,
    pub span: Span,
    /// Points just past the token at `span`, where something is missing.
    pub after_token: bool,
    pub message: String,
    pub notes: Vec<(Span, String)>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(class: Class, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { class, span, after_token: false, message: message.into(), notes: Vec::new(), help: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Class::Error, span, message)
    }

    pub fn fatal(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Class::Fatal, span, message)
    }

    pub fn permissive(warning: Warning, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Class::Permissive(warning), span, message)
    }

    /// With [`Warning::Pedantic`] it is shown only under `-pedantic`; with [`Warning::Other`], by default.
    pub fn pedantic(warning: Warning, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Class::Pedantic(warning), span, message)
    }

    pub fn warning(warning: Warning, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Class::Warning(warning), span, message)
    }

    pub fn note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push((span, message.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    pub fn after_token(mut self) -> Diagnostic {
        self.after_token = true;
        self
    }
}

/// `#pragma GCC diagnostic`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiagnosticPragma {
    Push,
    Pop,
    Set(Box<str>, Setting),
}

const MOST_WARNINGS: u32 = 10_000;

/// The diagnostics of one translation unit that the policy let through.
#[derive(Default)]
pub struct Diagnostics {
    pub policy: Policy,
    command_line: Policy,
    pushed: Vec<Policy>,
    reported: Vec<(Severity, Diagnostic)>,
    errors: u32,
    warnings: u32,
    stopped: bool,
}

impl Diagnostics {
    pub fn new(policy: Policy) -> Diagnostics {
        Diagnostics { policy, command_line: policy, ..Diagnostics::default() }
    }

    pub fn report(&mut self, diagnostic: Diagnostic, sources: &Sources) {
        let Some(severity) = self.severity(&diagnostic, sources).filter(|_| !self.stopped) else { return };
        if severity == Severity::Warning {
            self.warnings = self.warnings.saturating_add(1);
            if self.warnings > MOST_WARNINGS {
                let message = format!("only the first {MOST_WARNINGS} warnings are shown");
                let note =
                    (self.warnings == MOST_WARNINGS + 1).then(|| Diagnostic::new(Class::Note, Span::NONE, message));
                return self.reported.extend(note.map(|note| (Severity::Note, note)));
            }
        }
        self.reported.push((severity, diagnostic));
        self.stopped = severity == Severity::Fatal;
        if matches!(severity, Severity::Error | Severity::Fatal) {
            self.errors += 1;
            if self.errors == self.policy.max_errors {
                let message = format!("stopping after {} errors; -fmax-errors=0 shows them all", self.errors);
                self.report(Diagnostic::fatal(Span::NONE, message), sources);
            }
        }
    }

    fn severity(&self, diagnostic: &Diagnostic, sources: &Sources) -> Option<Severity> {
        let policy = &self.policy;
        let (warning, is_error) = match diagnostic.class {
            Class::Error => return Some(Severity::Error),
            Class::Fatal => return Some(Severity::Fatal),
            Class::Note => return Some(Severity::Note),
            Class::Permissive(warning) => (warning, !policy.permissive || policy.pedantic_errors),
            Class::Pedantic(warning) => (warning, policy.pedantic_errors),
            Class::Warning(warning) => (warning, false),
        };
        // A fault in the user's use of a system macro is still the user's.
        let blamed = match diagnostic.class {
            Class::Permissive(_) | Class::Warning(Warning::DeprecatedDeclarations) => {
                sources.call_site(diagnostic.span)
            }
            _ => diagnostic.span,
        };
        let is_hidden = !policy.system_headers && warning != Warning::Cpp && sources.is_system(blamed);
        let survives_silence = is_error && matches!(diagnostic.class, Class::Permissive(_));
        let is_error = policy.error_choice(warning).unwrap_or(is_error || policy.all_errors);
        if !policy.is_enabled(warning) || is_hidden || (policy.silent && !(survives_silence && is_error)) {
            return None;
        }
        Some(if is_error { Severity::Error } else { Severity::Warning })
    }

    pub fn apply(&mut self, pragma: &DiagnosticPragma) {
        match pragma {
            DiagnosticPragma::Push => self.pushed.push(self.policy),
            DiagnosticPragma::Pop => self.policy = self.pushed.pop().unwrap_or(self.command_line),
            DiagnosticPragma::Set(name, setting) => _ = self.policy.set(name, *setting),
        }
    }

    #[inline]
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn error_count(&self) -> u32 {
        self.errors
    }

    /// After a fatal error nothing more is recorded, and the preprocessor hands out only the end of the file.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn reported(&self) -> &[(Severity, Diagnostic)] {
        &self.reported
    }
}
