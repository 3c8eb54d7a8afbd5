//! Copies a loop's test in front of it, so that the loop itself tests at the bottom and runs at least once.

use cranelift_entity::EntityRef;
use ir::{Block, Function, Inst};
use smallvec::SmallVec;

use crate::duplicate::{self, Duplicator};
use crate::pipeline::{Change, Context};

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let most = if context.options.for_size { 3 } else { 16 };
    let graph = &context.graph;
    let mut duplicator = Duplicator::default();
    // Headers that have gained a way in which the graph does not know.
    let mut is_stale = vec![false; function.blocks.len()];
    let mut rotated = false;
    // Inner and later loops come first, so a test is copied only after the loops that it leads to are done.
    for (this, data) in graph.loops.all.iter().filter(|(_, data)| data.is_natural) {
        let leaves = |block: Block| graph.cfg.successors(block).iter().any(|&to| !graph.loops.contains(this, to));
        let is_test = matches!(function[function.terminator(data.header)], Inst::Branch { .. }) && leaves(data.header);
        let tests_at_bottom = graph.latches(this).iter().all(|&latch| leaves(latch));
        if is_test
            && !tests_at_bottom
            && !is_stale[data.header.index()]
            && duplicate::cost(function, data.header, most).is_some()
        {
            let entries: SmallVec<[Block; 2]> = graph.entries(this).collect();
            duplicator.copy_for(function, data.header, &entries);
            graph.cfg.successors(data.header).iter().for_each(|to| is_stale[to.index()] = true);
            rotated = true;
        }
    }
    if rotated {
        duplicator.repair(function, &mut context.graph);
    }
    Change::Graph.when(rotated)
}
