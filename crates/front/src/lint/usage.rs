//! Warnings about names: those never used, those that hide others, and enumerators that a `switch` leaves out.

use base::{Diagnostic, Name, Span, Warning};

use crate::List;
use crate::check::Checker;
use crate::check::declare::{Declarator, Storage};
use crate::check::scope::{Meaning, Space};
use crate::tree::{Case, ExprKind, Function, LocalFlags, LocalInfo, Stmt, StmtKind};
use crate::types::{Class, Kind, Type};
use crate::unit::Traits;

impl Checker<'_, '_> {
    pub(super) fn lint_locals(&mut self, function: &Function) {
        let (mut assignments, mut is_declared) = (vec![0; self.body.locals.len()], vec![false; self.body.locals.len()]);
        let parameters = &self.body.parameters[function.parameters];
        let own = parameters.first().zip(parameters.last()).map(|(&first, &last)| first..=last);
        for &Stmt { kind, .. } in self.body.statements.all() {
            match kind {
                StmtKind::Declare(local, _) | StmtKind::Initialize(local, _) | StmtKind::Allocate(local, _) => {
                    is_declared[local.as_u32() as usize] = true;
                }
                StmtKind::Expr(expr) => {
                    if let ExprKind::Assign(target, _) = self[expr].kind
                        && let ExprKind::Local(local) = self[target].kind
                    {
                        assignments[local.as_u32() as usize] += 1;
                    }
                }
                _ => {}
            }
        }
        for (index, local) in self.body.locals.keys().enumerate() {
            let LocalInfo { name, span, uses, flags, ty, .. } = self.body.locals[local];
            if name == Name::EMPTY || flags.contains(LocalFlags::MAYBE_UNUSED) {
                continue;
            } else if uses == 0 && own.as_ref().is_some_and(|own| own.contains(&local)) {
                self.warn(Warning::UnusedParameter, span, ("unused parameter {}", name));
            } else if uses == 0 && is_declared[index] {
                self.warn(Warning::UnusedVariable, span, ("unused variable {}", name));
            } else if uses == assignments[index]
                && is_declared[index]
                && !ty.is_volatile()
                && !self.function.has_statement_expressions
            {
                self.warn(Warning::UnusedButSetVariable, span, ("variable {} set but not used", name));
            }
        }
    }

    /// Runs at the end of the translation unit.
    pub fn lint_entities(&mut self) {
        if self.source.context.diagnostics.has_errors() {
            return;
        }
        let aliased: Vec<Name> = self
            .unit
            .aliases
            .iter()
            .filter_map(|&alias| self.unit.details(alias).alias)
            .map(|(_, target)| target)
            .collect();
        for entity in self.unit.entities.keys() {
            let info = &self.unit.entities[entity];
            if !info.has(Traits::INTERNAL | Traits::NO_LINKAGE) || info.name == Name::EMPTY {
                continue;
            }
            let (info, details) = (*info, self.unit.details(entity));
            let is_function = self.types().is(info.ty, Class::FUNCTION);
            let is_needed = details.constructor.or(details.destructor).is_some() || aliased.contains(&info.name);
            if details.alias.is_some() || is_needed {
                continue;
            } else if info.has(Traits::REFERENCED) {
                if is_function && !info.has(Traits::DEFINED) {
                    self.tolerate(Warning::Other, info.span, ("{} used but never defined", info.name));
                }
            } else if info.has(Traits::MAYBE_UNUSED | Traits::INLINE) {
                continue;
            } else if is_function {
                let fault = if info.has(Traits::DEFINED) {
                    "defined but not used"
                } else {
                    "declared 'static' but never defined"
                };
                self.warn(Warning::UnusedFunction, info.span, ("{} {}", info.name, fault));
            } else if !info.ty.is_const() && !info.ty.is_volatile() {
                self.warn(Warning::UnusedVariable, info.span, ("{} defined but not used", info.name));
            }
        }
    }

    pub fn lint_shadow(&mut self, name: Name, span: Span) {
        let Some(&hidden) = self.lookup_in(name, Space::Ordinary) else { return };
        let what = match hidden.meaning {
            Meaning::Local(local) if self.body.locals[local].flags.contains(LocalFlags::PARAMETER) => "a parameter",
            Meaning::Local(_) => "a previous local",
            Meaning::Entity(entity) if self.types().is(self.unit.entities[entity].ty, Class::FUNCTION) => return,
            _ => "a global declaration",
        };
        if !self.source.context.sources.is_system(hidden.span) {
            let message = format!("declaration of '{}' shadows {what}", self.text(name));
            self.report(
                Diagnostic::warning(Warning::Shadow, span, message).note(hidden.span, "shadowed declaration is here"),
            );
        }
    }

    /// Runs before a function definition is declared.
    pub fn lint_missing_prototype(&mut self, &Declarator { name, span, storage, .. }: &Declarator) {
        if !self.warns(Warning::MissingPrototypes)
            || storage.intersects(Storage::STATIC | Storage::INLINE)
            || name == self.known.main
        {
            return;
        }
        let Some(Meaning::Entity(entity)) = self.lookup(name) else {
            return self.warn(Warning::MissingPrototypes, span, ("no previous prototype for {}", name));
        };
        if self.types().signature(self.unit.entities[entity].ty).is_some_and(|signature| !signature.prototyped) {
            self.warn(Warning::MissingPrototypes, span, ("no previous prototype for {}", name));
        }
    }

    /// For a `switch` without a `default`.
    pub fn lint_unhandled_enumerators(&mut self, ty: Type, cases: List<Case>, span: Span) {
        if !matches!(self.types().kind(ty), Kind::Enum(_)) {
            return;
        }
        let (owner, cases) = (self.types().main(ty), &self.body.cases[cases]);
        let is_handled = |value: i128| {
            cases.get(cases.partition_point(|case| case.high < value)).is_some_and(|case| case.low <= value)
        };
        let own = self.unit.enumerators.iter().filter(|enumerator| enumerator.owner == owner);
        let missing: Vec<Name> =
            own.filter(|enumerator| !is_handled(enumerator.value.into())).map(|enumerator| enumerator.name).collect();
        for name in missing {
            self.warn(Warning::Switch, span, ("enumeration value {} not handled in switch", name));
        }
    }
}
