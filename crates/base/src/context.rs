//! The state that the preprocessor, the parser and lowering share while they read one translation unit.

use crate::{DataLayout, Diagnostic, Diagnostics, Language, Name, Names, Policy, Sources, Span, Timings, Warning};

pub struct Context<'a> {
    pub names: Names,
    pub sources: Sources<'a>,
    pub diagnostics: Diagnostics,
    pub language: Language,
    pub layout: DataLayout,
    pub timings: Timings,
    /// Is told what is about to be done to which function, for the message after an internal error.
    pub observer: fn(&'static str, &[u8]),
}

impl Context<'_> {
    pub fn new(language: Language, layout: DataLayout, policy: Policy) -> Self {
        let diagnostics = Diagnostics::new(policy);
        let (names, sources, timings) = Default::default();
        Context { names, sources, diagnostics, language, layout, timings, observer: |_, _| {} }
    }

    #[inline]
    pub fn announce(&self, doing: &'static str, function: Name) {
        (self.observer)(doing, self.names.bytes(function));
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.report(diagnostic, &self.sources);
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// A quick test to put before an analysis or the formatting of a message.
    #[inline]
    pub fn warns(&self, warning: Warning) -> bool {
        self.diagnostics.policy.is_enabled(warning)
    }
}
