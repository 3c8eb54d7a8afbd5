//! Inlines the methods of objects whose class is known.
//!
//! `new` stores an object's table finally, so simplifying folds each later call through it to a direct one. Inlining
//! that call lets the calls that the method makes on `this` be folded in turn.

use base::Symbol;
use ir::{AliasClass, Function, Inst, Value};

use crate::graph::Needs;
use crate::pipeline::{Change, Context, Run};
use crate::{clean, inline, promote, simplify};

/// How deep a chain of methods that call each other is followed.
const MOST_ROUNDS: usize = 6;

/// The table that an instruction gives to a new object.
pub fn stored_table(function: &Function, value: Value) -> Option<Symbol> {
    let Inst::Store { value: table, access, .. } = function[value] else { return None };
    let Inst::Global { symbol, .. } = function[table] else { return None };
    (access.class() == AliasClass::FINAL).then_some(symbol)
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    if !context.options.has_classes || !function.all_insts().any(|value| stored_table(function, value).is_some()) {
        return Change::None;
    }
    let steps: [(Run, Needs); 4] = [
        (inline::run, Needs::Cfg),
        (promote::run, Needs::Cfg),
        (simplify::run, Needs::Dominators),
        (clean::run, Needs::Cfg),
    ];
    let mut change = Change::None;
    for _ in 0..MOST_ROUNDS {
        for (index, (step, needs)) in steps.into_iter().enumerate() {
            context.graph.provide(function, needs);
            let own = step(function, context);
            change = change.max(own);
            match own {
                Change::Graph => context.graph.forget(),
                _ if index == 0 => return change,
                _ => {}
            }
        }
    }
    change
}
