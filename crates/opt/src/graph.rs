//! The analyses of a function's control flow, computed when a pass needs them and kept until the graph changes.

use ir::{Block, Cfg, Dominators, Frequencies, Function, Incoming, Inst, Loop, Loops, Ty};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    /// And the function has no unreachable blocks.
    Cfg,
    Dominators,
    Loops,
    /// Each natural loop is entered from one block, which goes nowhere else.
    Preheaders,
}

#[derive(Default)]
pub struct Graph {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    frequencies: Frequencies,
    known: Option<Needs>,
}

impl Graph {
    pub fn forget(&mut self) {
        self.known = None;
    }

    pub fn provide(&mut self, function: &mut Function, needs: Needs) {
        if self.known.is_none() {
            self.cfg.compute(function);
            self.drop_unreachable(function);
        }
        if needs >= Needs::Dominators && self.known < Some(Needs::Dominators) {
            self.dominators.compute(&self.cfg, function.blocks.len());
        }
        if needs >= Needs::Loops && self.known < Some(Needs::Loops) {
            self.loops.compute(&self.cfg, function.blocks.len());
        }
        if needs == Needs::Preheaders && self.known < Some(needs) && self.add_preheaders(function) {
            self.forget();
            self.provide(function, Needs::Loops);
        }
        self.known = self.known.max(Some(needs));
    }

    pub fn estimate_frequencies(&mut self, function: &mut Function) {
        self.provide(function, Needs::Loops);
        self.frequencies.estimate(function, &self.cfg, &self.loops);
    }

    fn drop_unreachable(&mut self, function: &mut Function) {
        if function.layout.len() == self.cfg.order.len() {
            return;
        }
        function.layout.retain(|&block| self.cfg.is_reachable(block));
        for &block in &self.cfg.order {
            let mut cursor = function.cursor(block);
            while let Some(phi) = cursor.next(function).filter(|&value| matches!(function[value], Inst::Phi(_))) {
                function.retain_incoming(phi, |entry| self.cfg.is_reachable(entry.block));
            }
        }
    }

    fn add_preheaders(&mut self, function: &mut Function) -> bool {
        let before = function.layout.len();
        for (this, data) in self.loops.all.iter().filter(|(_, data)| data.is_natural) {
            if self.preheader(function, this).is_none() && function.blocks[data.header].symbol.is_none() {
                let entries: SmallVec<[Block; 4]> = self.entries(this).collect();
                gather_edges(function, &entries, entries.len(), data.header);
            }
        }
        function.layout.len() > before
    }

    pub fn entries(&self, this: Loop) -> impl Iterator<Item = Block> {
        let predecessors = self.cfg.predecessors(self.loops.all[this].header).iter().copied();
        predecessors.take_while(move |&block| !self.loops.contains(this, block))
    }

    pub fn latches(&self, this: Loop) -> &[Block] {
        &self.cfg.predecessors(self.loops.all[this].header)[self.entries(this).count()..]
    }

    pub fn preheader(&self, function: &Function, this: Loop) -> Option<Block> {
        let mut entries = self.entries(this);
        let only = entries.next().filter(|_| self.loops.all[this].is_natural && entries.next().is_none())?;
        matches!(function[function.terminator(only)], Inst::Jump(_)).then_some(only)
    }

    /// The edges that leave a loop.
    pub fn exits(&self, this: Loop) -> impl Iterator<Item = (Block, Block)> {
        let edges = self
            .loops
            .blocks(this)
            .iter()
            .flat_map(|&from| self.cfg.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.loops.contains(this, to))
    }
}

/// Leads the edges from each `group` of `sources` to `target` through a new block, with phis where they bring
/// different values. Gives the new blocks.
pub fn gather_edges(function: &mut Function, sources: &[Block], group: usize, target: Block) -> Vec<Block> {
    let middles: Vec<Block> = sources.chunks(group).map(|_| function.new_block()).collect();
    let group_of: FxHashMap<Block, usize> = (0..).zip(sources).map(|(index, &from)| (from, index / group)).collect();
    let mut cursor = function.cursor(target);
    while let Some((phi, Inst::Phi(list))) = cursor.next(function).map(|value| (value, function[value])) {
        let mut moved: Vec<Incoming> =
            function[list].iter().copied().filter(|it| group_of.contains_key(&it.block)).collect();
        moved.sort_by_key(|entry| group_of[&entry.block]);
        function.retain_incoming(phi, |entry| !group_of.contains_key(&entry.block));
        for (entries, &middle) in moved.chunks(group).zip(&middles) {
            let mut value = entries[0].value;
            if entries.iter().any(|entry| entry.value != value) {
                let list = function.list(entries.iter().copied());
                value = function.push(middle, Inst::Phi(list), function.ty(phi), function.span(phi));
            }
            function.add_incoming(phi, middle, value);
        }
    }
    for (sources, &middle) in sources.chunks(group).zip(&middles) {
        function.push(middle, Inst::Jump(target), Ty::Void, function.span(function.terminator(sources[0])));
        sources.iter().for_each(|&source| function.map_successors(source, |to| if to == target { middle } else { to }));
    }
    function.layout.extend(&middles);
    middles
}

/// Makes `block` go to `kept` alone, which must be one of its successors.
pub fn keep_only_edge(function: &mut Function, block: Block, kept: Block) {
    let mut dropped: SmallVec<[Block; 4]> = function.successors(block).filter(|&to| to != kept).collect();
    dropped.sort_unstable();
    dropped.dedup();
    dropped.into_iter().for_each(|to| function.remove_predecessor(to, block));
    let terminator = function.terminator(block);
    function[terminator] = Inst::Jump(kept);
}

/// How many times each value is an operand.
pub fn count_uses(function: &Function) -> Vec<u32> {
    let mut uses = vec![0; function.value_count()];
    function
        .all_insts()
        .for_each(|value| function.for_each_operand(value, |operand| uses[operand.as_u32() as usize] += 1));
    uses
}
