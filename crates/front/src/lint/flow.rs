//! Warnings that follow the flow of control.

use crate::check::Checker;
use crate::tree::Function;

impl Checker<'_, '_> {
    pub(super) fn lint_flow(&mut self, _function: &Function) {}
}
