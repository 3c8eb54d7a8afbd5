//! Reporting. A message is a template and its arguments, such as `("redefinition of {}", name)`, and becomes text
//! only out of line and only if it will be shown. Names and types are put in quotes.

use base::diagnostic::Class as Fault;
use base::{Diagnostic, Name, Span, Standard, Warning};

use super::Checker;
use crate::Stop;
use crate::types::Type;

pub trait Describe {
    fn describe(&self, checker: &Checker) -> String;
}

impl Describe for Name {
    fn describe(&self, checker: &Checker) -> String {
        if *self == Name::EMPTY { "'<unnamed>'".into() } else { format!("'{}'", checker.text(*self)) }
    }
}

impl Describe for Type {
    fn describe(&self, checker: &Checker) -> String {
        format!("'{}'", checker.types().display(*self, &checker.source.context.names))
    }
}

macro_rules! describe_plainly {
    ($($ty:ty),*) => {$(
        impl Describe for $ty {
            fn describe(&self, _: &Checker) -> String {
                self.to_string()
            }
        }
    )*};
}

describe_plainly!(&str, String, u32, u64, usize, i128);

macro_rules! describe_templates {
    ($(($($argument:ident $index:tt),*))*) => {$(
        impl<$($argument: Describe),*> Describe for (&str, $($argument,)*) {
            fn describe(&self, checker: &Checker) -> String {
                fill(self.0, &[$(&self.$index),*], checker)
            }
        }
    )*};
}

describe_templates!((A 1) (A 1, B 2) (A 1, B 2, C 3) (A 1, B 2, C 3, D 4));

fn fill(template: &str, arguments: &[&dyn Describe], checker: &Checker) -> String {
    let arguments = arguments.iter().map(|argument| argument.describe(checker)).chain([String::new()]);
    template.split("{}").zip(arguments).map(|(text, argument)| text.to_owned() + &argument).collect()
}

impl Checker<'_, '_> {
    #[inline]
    pub fn warns(&self, warning: Warning) -> bool {
        self.source.context.warns(warning)
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> Stop {
        self.source.context.report(diagnostic);
        Stop
    }

    #[cold]
    pub fn diagnostic(&self, fault: Fault, span: Span, message: impl Describe) -> Diagnostic {
        Diagnostic::new(fault, span, message.describe(self))
    }

    #[cold]
    #[inline(never)]
    pub fn error(&mut self, span: Span, message: impl Describe) -> Stop {
        self.report(self.diagnostic(Fault::Error, span, message))
    }

    #[cold]
    #[inline(never)]
    pub fn error_with_help(&mut self, span: Span, message: impl Describe, help: impl Describe) -> Stop {
        self.report(self.diagnostic(Fault::Error, span, message).help(help.describe(self)))
    }

    /// An error about a clash with what was declared at `earlier`.
    #[cold]
    #[inline(never)]
    pub fn error_with_note(&mut self, span: Span, message: impl Describe, earlier: Span, note: impl Describe) -> Stop {
        let diagnostic = self.diagnostic(Fault::Error, span, message);
        self.report(if earlier == Span::NONE { diagnostic } else { diagnostic.note(earlier, note.describe(self)) })
    }

    #[cold]
    #[inline(never)]
    pub fn warn(&mut self, warning: Warning, span: Span, message: impl Describe) {
        if self.warns(warning) {
            self.report(self.diagnostic(Fault::Warning(warning), span, message));
        }
    }

    /// Warns of a fault that only matters if the expression is evaluated.
    #[cold]
    pub fn warn_if_evaluated(&mut self, warning: Warning, span: Span, message: impl Describe) {
        if self.unevaluated == 0 {
            self.warn(warning, span, message);
        }
    }

    /// Invalid C that is accepted with a warning, and that `-pedantic-errors` refuses.
    #[cold]
    #[inline(never)]
    pub fn tolerate(&mut self, warning: Warning, span: Span, message: impl Describe) {
        let is_excused = self.extensions > 0 && matches!(warning, Warning::Pedantic | Warning::PointerArith);
        if self.warns(warning) && !is_excused {
            self.report(self.diagnostic(Fault::Pedantic(warning), span, message));
        }
    }

    /// An extension, mentioned only under `-pedantic`.
    #[inline]
    pub fn pedantic(&mut self, span: Span, message: impl Describe) {
        if self.warns(Warning::Pedantic) {
            self.tolerate(Warning::Pedantic, span, message);
        }
    }

    /// A feature that earlier standards have only as an extension.
    #[inline]
    pub fn since(&mut self, standard: Standard, span: Span, feature: &str) {
        if self.language.standard < standard {
            let year = ["C90", "C99", "C11", "C17", "C23"][standard as usize];
            self.pedantic(span, ("ISO C does not support {} before {}", feature, year));
        }
    }

    /// The class of a fault that is an error, unless under `-fpermissive` or in C89.
    pub fn permissive_fault(&self, warning: Warning) -> Fault {
        if self.language.standard == Standard::C89 { Fault::Pedantic(warning) } else { Fault::Permissive(warning) }
    }

    #[cold]
    #[inline(never)]
    pub fn permissive(&mut self, warning: Warning, span: Span, message: impl Describe) {
        self.report(self.diagnostic(self.permissive_fault(warning), span, message));
    }

    #[cold]
    pub fn unsupported(&mut self, span: Span, feature: impl Describe) -> Stop {
        self.error(span, ("vitric does not support {}", feature))
    }
}
