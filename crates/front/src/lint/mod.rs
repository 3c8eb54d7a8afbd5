//! Warnings about valid C that is probably not what was meant. None of this runs unless its warning is on.

mod expression;
mod flow;
mod format;
mod usage;

use base::Warning;

use crate::check::Checker;
use crate::tree::Function;

impl Checker<'_, '_> {
    /// The warnings that need a whole function.
    pub fn lint_function(&mut self, function: &Function) {
        use Warning::*;
        let context = &self.source.context;
        let wanted = [
            UnusedVariable,
            UnusedParameter,
            UnusedButSetVariable,
            ReturnType,
            ImplicitFallthrough,
            Uninitialized,
            ArrayBounds,
            Parentheses,
        ];
        if !wanted.iter().any(|&warning| context.warns(warning))
            || context.diagnostics.has_errors()
            || context.sources.is_system(function.span)
        {
            return;
        }
        self.lint_locals(function);
        self.lint_nodes();
        self.lint_flow(function);
    }
}
