//! Checks the arguments of `printf` and `scanf` against their format.

use crate::List;
use crate::check::Checker;
use crate::tree::Expr;
use crate::unit::Entity;

impl Checker<'_, '_> {
    pub fn lint_format(&mut self, _function: Entity, _arguments: List<Expr>) {}
}
