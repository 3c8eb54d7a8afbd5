//! Guesses how often each block runs, after Wu and Larus: heuristics give each edge a probability, and a loop
//! multiplies what enters it by the expected number of times that control comes round again.

use cranelift_entity::EntityRef;

use crate::{Block, CallFlags, Cfg, Function, Hint, Inst, Loops, Predicate, Value, refill};

const COLD: f32 = 0.002;
const UNEXPECTED: f32 = 0.03;
const LOOP_EXIT: f32 = 0.07;
const MOST_ITERATIONS: f32 = 40.0;
/// Keeps deep nests and long chains within the range and precision of the costs built on frequencies.
const RANGE: std::ops::RangeInclusive<f32> = 1e-5..=1e7;

#[derive(Clone, Copy, Default)]
struct Traits {
    /// Every path from here ends the program or calls a cold function.
    is_cold: bool,
    calls: bool,
}

#[derive(Default)]
pub struct Frequencies {
    /// By edge of the graph.
    probability: Vec<f32>,
    traits: Vec<Traits>,
    iterations: Vec<f32>,
    flow: Vec<f32>,
}

impl Frequencies {
    /// Sets the frequency of each reachable block.
    pub fn estimate(&mut self, function: &mut Function, cfg: &Cfg, loops: &Loops) {
        self.find_traits(function, cfg);
        refill(&mut self.probability, cfg.edge_count(), 1.0);
        for &block in cfg.order.iter().filter(|&&block| cfg.successors(block).len() > 1) {
            self.weigh_edges(function, cfg, loops, block);
        }
        refill(&mut self.iterations, function.blocks.len(), 1.0);
        refill(&mut self.flow, function.blocks.len(), 0.0);
        for (this, data) in loops.all.iter().filter(|(_, data)| !data.is_too_deep()) {
            let returning = self.propagate(cfg, loops.blocks(this));
            self.iterations[data.header.index()] = 1.0 / (1.0 - returning).max(1.0 / MOST_ITERATIONS);
        }
        self.propagate(cfg, &cfg.order);
        for &block in &cfg.order {
            function.blocks[block].frequency = self.flow[block.index()].clamp(*RANGE.start(), *RANGE.end());
        }
    }

    /// The chance of each of [`Cfg::successors`].
    pub fn probabilities(&self, cfg: &Cfg, block: Block) -> &[f32] {
        &self.probability[cfg.edges_from(block)]
    }

    fn find_traits(&mut self, function: &Function, cfg: &Cfg) {
        refill(&mut self.traits, function.blocks.len(), Traits::default());
        for &block in cfg.order.iter().rev() {
            let mut traits = Traits::default();
            for value in function.insts(block) {
                if let Inst::Call(call) = function[value] {
                    traits.calls = true;
                    traits.is_cold |= call.flags.has(CallFlags::COLD);
                }
            }
            traits.is_cold |= !matches!(function[function.terminator(block)], Inst::Return(_))
                && cfg.successors(block).iter().all(|successor| self.traits[successor.index()].is_cold);
            self.traits[block.index()] = traits;
        }
    }

    /// Sends one unit of flow into the first of `blocks`, and gives how much comes back to it.
    fn propagate(&mut self, cfg: &Cfg, blocks: &[Block]) -> f32 {
        let mut returning = 0.0;
        blocks.iter().for_each(|block| self.flow[block.index()] = 0.0);
        self.flow[blocks[0].index()] = 1.0;
        for &block in blocks {
            let flow = (self.flow[block.index()] * self.iterations[block.index()]).min(*RANGE.end());
            self.flow[block.index()] = flow;
            for (&successor, probability) in cfg.successors(block).iter().zip(&self.probability[cfg.edges_from(block)])
            {
                if successor == blocks[0] {
                    returning += flow * probability;
                } else if cfg.rank(successor) > cfg.rank(block) {
                    self.flow[successor.index()] += flow * probability;
                }
            }
        }
        returning
    }

    fn weigh_edges(&mut self, function: &Function, cfg: &Cfg, loops: &Loops, block: Block) {
        let edges = cfg.edges_from(block);
        let leaves = |to: Block| loops.of(block).is_some_and(|this| !loops.contains(this, to));
        let enters = |to: Block| {
            let next = if let [only] = cfg.successors(to) { *only } else { to };
            loops.headed_by(next).is_some_and(|this| !loops.contains(this, block))
        };
        let expected = match function[function.terminator(block)] {
            Inst::Branch { hint: Hint::Likely, .. } => [1.0, UNEXPECTED],
            Inst::Branch { hint: Hint::Unlikely, .. } => [UNEXPECTED, 1.0],
            Inst::Branch { condition, .. } => [odds_of(function, condition), 1.0],
            _ => [1.0; 2],
        };
        let is_hinted = expected.contains(&UNEXPECTED);
        let is_branch = edges.len() == 2;
        for (index, &to) in cfg.successors(block).iter().enumerate() {
            let (odds, traits) = (expected[index.min(1)], self.traits[to.index()]);
            let is_only_way_in = cfg.predecessors(to).len() == 1;
            self.probability[edges.start + index] = match () {
                _ if is_hinted => odds,
                _ if traits.is_cold => COLD,
                _ if leaves(to) => LOOP_EXIT * odds.sqrt(),
                _ if is_branch && enters(to) => odds.sqrt() * 2.0,
                _ if traits.calls && is_only_way_in => odds * 0.55,
                _ => odds,
            };
        }
        let total: f32 = self.probability[edges.clone()].iter().sum();
        self.probability[edges].iter_mut().for_each(|probability| *probability /= total);
    }
}

/// How many times more often a condition holds than not: things are seldom equal, or negative.
fn odds_of(function: &Function, condition: Value) -> f32 {
    let Inst::Compare(predicate, _, right) = function[condition] else {
        // A pointer is seldom null.
        return if function.ty(condition) == function.pointer { 2.0 } else { 1.0 };
    };
    let is_flag_test = function.as_int(right) == Some(0) && function.ty(right) != function.pointer;
    match (predicate, function.as_int(right)) {
        (Predicate::Eq | Predicate::Ne, _) if is_flag_test => 1.0,
        (Predicate::Eq | Predicate::FloatEq, _) => 0.5,
        (Predicate::Ne | Predicate::FloatNe, _) => 2.0,
        (Predicate::SignedLt, Some(0 | 1)) | (Predicate::SignedLe, Some(0 | -1)) => 0.45,
        (Predicate::SignedGe, Some(0 | 1)) | (Predicate::SignedGt, Some(0 | -1)) => 2.2,
        (Predicate::Unordered, _) => 0.02,
        (Predicate::Ordered, _) => 50.0,
        _ => 1.0,
    }
}
