//! Jump threading: where the way into a small block decides its branch, that way gets a copy without the branch.

use cranelift_entity::EntityRef;
use ir::{Block, Cfg, Function, Inst, Value};
use smallvec::SmallVec;

use crate::duplicate::{self, Duplicator};
use crate::fold;
use crate::graph::keep_only_edge;
use crate::pipeline::{Change, Context};
use crate::simplify::facts::Condition;

/// How many blocks back the branches that led here are consulted.
const LOOK_BACK: usize = 3;

/// What becomes of a block's branch when it is entered from one predecessor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Goes(Block),
    /// It tests a comparison made just before, which need not be turned into a number first.
    Tests(Block),
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let most = if context.options.for_size {
        3
    } else if context.options.level == 1 {
        4
    } else {
        9
    };
    let mut change = Change::None;
    for _ in 0..context.options.level.min(2) {
        let cfg = &context.graph.cfg;
        let mut duplicator = Duplicator::default();
        // Blocks whose predecessors are no longer those of the graph.
        let mut is_stale = vec![false; function.blocks.len()];
        let mut threaded = false;
        for &block in &cfg.order {
            let predecessors = cfg.predecessors(block);
            // Copying a loop's header would give the loop a second way in.
            let is_join = predecessors.len() > 1 && cfg.rank(predecessors[predecessors.len() - 1]) < cfg.rank(block);
            if !is_join || is_stale[block.index()] || cfg.successors(block).len() < 2 || predecessors.len() > 64 {
                continue;
            }
            let budget = most + crate::summary::size_of(function, function.terminator(block)) - 2;
            if duplicate::cost(function, block, budget).is_none() {
                continue;
            }
            let way_in =
                |&from: &Block| Some((Way { function, cfg, is_stale: &is_stale, from, block }.outcome()?, from));
            let mut outcomes: SmallVec<[(Outcome, Block); 4]> = predecessors.iter().filter_map(way_in).collect();
            outcomes.sort_unstable();
            for group in outcomes.chunk_by(|a, b| a.0 == b.0) {
                let sources: SmallVec<[Block; 4]> = group.iter().map(|&(_, from)| from).collect();
                let copy = duplicator.copy_for(function, block, &sources);
                if let Outcome::Goes(target) = group[0].0 {
                    keep_only_edge(function, copy, target);
                }
                cfg.successors(block).iter().chain([&block]).for_each(|changed| is_stale[changed.index()] = true);
                threaded = true;
            }
        }
        if !threaded {
            break;
        }
        duplicator.repair(function, &mut context.graph);
        change = Change::Graph;
    }
    change
}

/// One edge into a block.
struct Way<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    is_stale: &'a [bool],
    from: Block,
    block: Block,
}

impl Way<'_> {
    fn outcome(&self) -> Option<Outcome> {
        let function = self.function;
        let terminator = function[function.terminator(self.block)];
        if matches!(function[function.terminator(self.from)], Inst::IndirectJump { .. }) {
            return None;
        }
        if let Some(target) = fold::destination(function, terminator, |value| self.bits_of(value, 3)) {
            return Some(Outcome::Goes(target));
        }
        let Inst::Branch { condition, then, otherwise, .. } = terminator else { return None };
        if let Some(holds) = self.decide(Condition::of(function, condition)) {
            return Some(Outcome::Goes(if holds { then } else { otherwise }));
        }
        let tested = self
            .translate(condition)
            .filter(|&tested| tested != condition && function.block_of(tested) == Some(self.from))?;
        let is_direct = matches!(function[tested], Inst::Compare(..)) && self.cfg.successors(self.from).len() == 1;
        is_direct.then_some(Outcome::Tests(self.from))
    }

    /// What a value of the block is called before the edge, if it exists there.
    fn translate(&self, value: Value) -> Option<Value> {
        match self.function[value] {
            _ if self.function.block_of(value) != Some(self.block) => Some(value),
            Inst::Phi(list) => Some(self.function.incoming_from(list, self.from)),
            _ => None,
        }
    }

    fn bits_of(&self, value: Value, depth: u32) -> Option<u128> {
        let function = self.function;
        match self.translate(value) {
            Some(before) => function.constant_bits(before),
            None if depth == 0 => None,
            None => fold::instruction(function, function[value], function.ty(value), |operand| {
                self.bits_of(operand, depth - 1)
            }),
        }
    }

    /// Whether the branches that lead to the edge settle a condition.
    fn decide(&self, condition: Condition) -> Option<bool> {
        let function = self.function;
        let mut condition = condition.map(|value| self.translate(value))?;
        if let Some(tested) = condition.as_truth(function) {
            condition = Condition::of(function, tested);
        }
        if let Some(holds) = condition.by_address(function) {
            return Some(holds);
        }
        let (mut from, mut to) = (self.from, self.block);
        for _ in 0..LOOK_BACK {
            if let Some(holds) =
                Condition::on_edge(function, from, to).and_then(|known| known.implies(&condition, function))
            {
                return Some(holds);
            }
            // Further back, a value defined here would be that of an earlier iteration.
            let &[only] = self.cfg.predecessors(from) else { break };
            if self.is_stale[from.index()] || condition.values().any(|value| function.block_of(value) == Some(from)) {
                break;
            }
            (from, to) = (only, from);
        }
        None
    }
}
