//! Replaces a loop that only counts by the values that its counters end with.

use cranelift_entity::EntityRef;
use ir::{BinaryOp, Function, Inst, Value};
use smallvec::SmallVec;

use super::induction::{Shape, evaluate};
use crate::clean::is_needed_for_effect;
use crate::graph::keep_only_edge;
use crate::pipeline::{Change, Context};

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let graph = &context.graph;
    let mut remarks = Vec::new();
    let mut uses = None;
    for (this, _) in graph.loops.all.iter().filter(|(_, data)| !data.has_children) {
        let Some(shape) = Shape::of(function, graph, this) else { continue };
        let is_quiet = |value: Value| {
            matches!(function[value], Inst::Jump(_) | Inst::Branch { .. }) || !is_needed_for_effect(function, value)
        };
        let Some(test) =
            shape.exit_test(function).filter(|_| shape.insts(function).all(is_quiet) && graph.exits(this).count() == 1)
        else {
            continue;
        };
        let uses = uses.get_or_insert_with(|| crate::graph::count_uses(function));
        let results = carried_results(function, &shape, uses);
        if results.iter().any(|phi| !shape.counters.iter().any(|counter| counter.phi == *phi)) {
            continue;
        }
        // The body runs once, as its last iteration: each counter starts where it would have got to.
        let mut last_values = Vec::new();
        for counter in shape.counters.iter().filter(|counter| results.contains(&counter.phi)) {
            let editor = &mut shape.before(function);
            let repeats = test.repeats(editor);
            let last = counter.after(editor, repeats);
            let after = editor.binary(BinaryOp::Add, last, counter.step);
            last_values.extend(evaluate(function, after).map(|bits| function.ty(after).signed(bits as i64)));
            function.retain_incoming(counter.phi, |entry| entry.block != shape.preheader);
            function.add_incoming(counter.phi, shape.preheader, last);
        }
        let text = match (&results[..], &last_values[..]) {
            ([], _) => "loop removed: it has no effect".into(),
            ([_], [result]) => format!("loop replaced by its result, {result}"),
            _ => "loop replaced by a formula for its result".into(),
        };
        remarks.push((function.span(function.terminator(test.latch)), text));
        keep_only_edge(function, test.latch, test.exit);
    }
    let change = Change::Graph.when(!remarks.is_empty());
    remarks.into_iter().for_each(|(span, text)| context.remark(span, || text));
    change
}

/// The header's phis that the code after the loop depends on.
fn carried_results(function: &Function, shape: &Shape, uses: &[u32]) -> SmallVec<[Value; 4]> {
    let inside = shape.uses_inside(function);
    let is_used_outside =
        |value: &Value| uses.get(value.index()).is_none_or(|&all| all > inside.get(value).copied().unwrap_or(0));
    // The body's own branches must go in the last iteration as they would have.
    let latch = shape.graph.latches(shape.this)[0];
    let is_inner_branch = |value: &Value| function[*value].is_terminator() && function.block_of(*value) != Some(latch);
    let mut needed: Vec<Value> =
        shape.insts(function).filter(|value| is_used_outside(value) || is_inner_branch(value)).collect();
    let mut seen: rustc_hash::FxHashSet<Value> = needed.iter().copied().collect();
    let mut results = SmallVec::new();
    while let Some(value) = needed.pop() {
        if matches!(function[value], Inst::Phi(_)) && function.block_of(value) == Some(shape.header) {
            results.push(value);
        } else {
            function.for_each_operand(value, |operand| {
                needed.extend((!shape.is_invariant(function, operand) && seen.insert(operand)).then_some(operand))
            });
        }
    }
    results
}
