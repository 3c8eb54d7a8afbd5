//! Warnings about valid C that is probably not what was meant. None of this runs unless its warning is on.

mod expression;
mod flow;
mod format;
mod usage;

use base::Warning;
use base::diagnostic::DiagnosticPragma;
use base::warning::Setting;

use crate::check::Checker;
use crate::tree::Function;

/// The warnings that wait for the end of a function.
const LATE: [Warning; 8] = {
    use Warning::*;
    [
        UnusedVariable,
        UnusedParameter,
        UnusedButSetVariable,
        ReturnType,
        ImplicitFallthrough,
        Uninitialized,
        ArrayBounds,
        Parentheses,
    ]
};

impl Checker<'_, '_> {
    /// A warning that waits for the end of a function is not given if it was off anywhere inside.
    pub fn apply_diagnostic_pragma(&mut self, pragma: &DiagnosticPragma) {
        if self.function.entity.is_some() {
            let off = LATE
                .into_iter()
                .filter(|&warning| !self.source.context.warns(warning) && !self.function.muted.contains(&warning));
            self.function.muted.extend(off.collect::<Vec<_>>());
        }
        self.source.context.diagnostics.apply(pragma);
    }

    pub fn lint_function(&mut self, function: &Function) {
        let (muted, context) = (std::mem::take(&mut self.function.muted), &mut self.source.context);
        if !LATE.iter().any(|&warning| context.warns(warning))
            || context.diagnostics.has_errors()
            || context.sources.is_system(function.span)
        {
            return;
        }
        let policy = context.diagnostics.policy;
        muted.into_iter().for_each(|warning| _ = context.diagnostics.policy.set(warning.name(), Setting::Off));
        self.lint_locals(function);
        self.lint_nodes();
        self.lint_flow(function);
        self.source.context.diagnostics.policy = policy;
    }
}
