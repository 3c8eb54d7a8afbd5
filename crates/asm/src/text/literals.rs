//! Literal pools: words that instructions load from nearby. They are placed at `.ltorg`, after a function with inline
//! assembly, and at the end of their section.

use link::fixup::{Base, store};

use super::scope::Scope;
use super::{Output, Parser, Value};
use crate::Anchor;

/// No instruction reaches over a larger pool, so the search for an equal word can stop here.
const LARGEST_POOL: usize = 1024;

pub(super) struct Literal {
    label: u32,
    value: (Anchor, i32),
}

impl Parser<'_, '_, '_> {
    /// The label of a word in the next pool that holds `anchor + number`.
    pub fn literal(&mut self, anchor: Anchor, number: i32) -> Anchor {
        let (scope, value) = (&mut *self.scope, (anchor, number));
        let waiting = scope.literals.get(&scope.here.0).into_iter().flatten().take(LARGEST_POOL);
        let known = waiting.into_iter().find(|literal| literal.value == value).map(|literal| literal.label);
        let label = known.unwrap_or_else(|| {
            let label = scope.add_temporary();
            scope.literals.entry(scope.here.0).or_default().push(Literal { label, value });
            label
        });
        Value::symbol(label).anchor
    }
}

impl Output {
    pub(super) fn place_literals(&mut self, scope: &mut Scope) {
        let Some(pool) = scope.literals.remove(&(self.sections.current as u32)) else { return };
        let kind = scope.builder.data_kind(4, Base::Zero).expect("every target has this");
        self.align(scope, 2, u32::MAX, Some(0));
        for Literal { label, value: (anchor, number) } in pool {
            self.mark(scope);
            scope.define_here(label).expect("the label has no name to be defined by");
            let code = self.code();
            if anchor.is_some() {
                code.refer(0, kind, anchor, number);
            }
            store(&mut code.window()[..4], number as u64, scope.builder.machine().big_endian);
            code.advance(4);
        }
    }

    pub(super) fn place_all_literals(&mut self, scope: &mut Scope) {
        while let Some((&stream, _)) = scope.literals.first_key_value() {
            self.sections.current = stream as usize;
            self.place_literals(scope);
        }
    }
}
