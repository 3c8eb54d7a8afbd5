//! Leads the ways into a very wide join through a tree of narrower ones.
//!
//! Much work on an edge searches the entries of its target's phis, which would take quadratic time at the end of a
//! huge `switch` or chain of tests.

use ir::{Block, Function, Inst};

use crate::graph::{Graph, Needs, gather_edges};

/// Enough for an interpreter's loop, which should not pay for another jump.
pub const MOST_WAYS_IN: usize = 600;
const GROUP: usize = 100;

/// Comes before all passes, none of which makes a join much wider.
pub fn narrow_joins(function: &mut Function, graph: &mut Graph) {
    if function.layout.len() <= MOST_WAYS_IN {
        return;
    }
    graph.forget();
    graph.provide(function, Needs::Cfg);
    let cfg = &graph.cfg;
    for &join in cfg.order.iter().filter(|&&join| cfg.predecessors(join).len() > MOST_WAYS_IN) {
        let is_direct = |from: &Block| !matches!(function[function.terminator(*from)], Inst::IndirectJump { .. });
        // A group of both kinds would give a loop a second way in.
        let (entries, latches): (Vec<Block>, Vec<Block>) =
            cfg.predecessors(join).iter().copied().filter(is_direct).partition(|&from| cfg.rank(from) < cfg.rank(join));
        for mut sources in [entries, latches] {
            while sources.len() > GROUP {
                sources = gather_edges(function, &sources, GROUP, join);
            }
        }
    }
}
