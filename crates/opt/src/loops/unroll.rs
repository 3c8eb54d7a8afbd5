//! Writes out every iteration of a short loop whose number of iterations is constant.

use ir::{Block, Function, Inst};
use smallvec::SmallVec;

use super::induction::{ExitTest, Shape};
use crate::duplicate::{self, Duplicator, add_edge_like};
use crate::graph::keep_only_edge;
use crate::pipeline::{Change, Context};

const MOST_ITERATIONS: u64 = 16;

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let budget = match context.options.level {
        _ if context.options.for_size => return Change::None,
        2 => 200,
        _ => 400,
    };
    let graph = &context.graph;
    let mut duplicator = Duplicator::default();
    let mut unrolled = Vec::new();
    for (this, _) in graph.loops.all.iter().filter(|(_, data)| !data.has_children) {
        let Some(shape) = Shape::of(function, graph, this) else { continue };
        let Some(test) = shape.exit_test(function) else { continue };
        let Some(size) =
            shape.blocks().iter().map(|&block| duplicate::cost(function, block, budget)).sum::<Option<u32>>()
        else {
            continue;
        };
        // The step and the test fold away; calls gain nothing from being repeated.
        let calls = shape.insts(function).filter(|&value| matches!(function[value], Inst::Call(_))).count() as u64;
        let size = u64::from(size.saturating_sub(3)) + 12 * calls + 4 * (shape.blocks().len() as u64 - 1);
        let repeats = test
            .constant_repeats(function, &shape)
            .filter(|&repeats| repeats < MOST_ITERATIONS && repeats * size <= budget.into());
        if let Some(repeats) = repeats {
            unrolled.push((function.span(function.terminator(test.latch)), repeats + 1));
            let last_entry =
                (0..repeats).fold(shape.preheader, |entry, _| peel(function, &mut duplicator, &shape, &test, entry));
            debug_assert!(function.successors(last_entry).eq([shape.header]));
            keep_only_edge(function, test.latch, test.exit);
        }
    }
    if !duplicator.is_empty() {
        duplicator.repair(function, &mut context.graph);
    }
    for &(span, count) in &unrolled {
        context.remark(span, || format!("loop unrolled completely: {count} iterations"));
    }
    Change::Graph.when(!unrolled.is_empty())
}

/// Puts a copy of one iteration between `entry` and the loop, and gives the block that now enters the loop.
fn peel(function: &mut Function, duplicator: &mut Duplicator, shape: &Shape, test: &ExitTest, entry: Block) -> Block {
    let copies: SmallVec<[(Block, Block); 8]> =
        shape.blocks().iter().map(|&block| (block, duplicator.copy(function, block))).collect();
    let copy_of = |block: Block| copies.iter().find(|&&(original, _)| original == block).map(|&(_, copy)| copy);
    let (first, last) = (copies[0].1, copy_of(test.latch).expect("the latch is in the loop"));
    function.remove_predecessor(first, test.latch);
    function.remove_predecessor(shape.header, entry);
    function.map_successors(entry, |_| first);
    for &(original, copy) in &copies {
        if copy == last {
            let end = function.terminator(copy);
            function[end] = Inst::Jump(shape.header);
            add_edge_like(function, shape.header, original, copy);
            continue;
        }
        function.map_successors(copy, |to| copy_of(to).unwrap_or(to));
        for &to in shape.graph.cfg.successors(original) {
            match copy_of(to) {
                Some(inner) => function.rename_predecessor(inner, original, copy),
                None => add_edge_like(function, to, original, copy),
            }
        }
    }
    last
}
