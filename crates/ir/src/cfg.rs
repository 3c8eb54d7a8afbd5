//! The control-flow graph of a function's reachable blocks.

use cranelift_entity::EntityRef;

use crate::{Block, Function};

const UNREACHED: u32 = u32::MAX;

#[derive(Default)]
pub struct Cfg {
    /// The reachable blocks in reverse postorder: each comes after its predecessors, but for those that loop back.
    pub order: Vec<Block>,
    rank: Vec<u32>,
    /// How many blocks the depth-first walk found from each, itself included. They follow it in `order`.
    descendants: Vec<u32>,
    /// Each block's range of `edges`: its distinct successors, and its distinct predecessors.
    successors: Vec<(u32, u32)>,
    predecessors: Vec<(u32, u32)>,
    edges: Vec<Block>,
    stack: Vec<(Block, u32)>,
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        let mut cfg = Cfg::default();
        cfg.compute(function);
        cfg
    }

    pub fn compute(&mut self, function: &Function) {
        let count = function.blocks.len();
        self.order.clear();
        self.edges.clear();
        refill(&mut self.rank, count, UNREACHED);
        refill(&mut self.descendants, count, 0);
        refill(&mut self.successors, count, (0, 0));
        // Until the walk ends: the last block seen to go here, and how many do.
        refill(&mut self.predecessors, count, (UNREACHED, 0));
        self.discover(function, function.entry());
        while let Some((block, remaining)) = self.stack.last_mut() {
            if *remaining == self.successors[block.index()].0 {
                self.order.push(*block);
                self.descendants[block.index()] = self.order.len() as u32 - self.descendants[block.index()];
                self.stack.pop();
                continue;
            }
            // Taking the last successor first leaves the order close to the source's.
            *remaining -= 1;
            let next = self.edges[*remaining as usize];
            if self.rank[next.index()] == UNREACHED {
                self.discover(function, next);
            }
        }
        self.order.reverse();
        self.collect_predecessors();
    }

    fn discover(&mut self, function: &Function, block: Block) {
        let start = self.edges.len() as u32;
        function.successors(block).for_each(|successor| {
            let (seen_from, count) = &mut self.predecessors[successor.index()];
            if std::mem::replace(seen_from, block.as_u32()) != block.as_u32() {
                *count += 1;
                self.edges.push(successor);
            }
        });
        self.rank[block.index()] = 0;
        self.descendants[block.index()] = self.order.len() as u32;
        self.successors[block.index()] = (start, self.edges.len() as u32);
        self.stack.push((block, self.edges.len() as u32));
    }

    fn collect_predecessors(&mut self) {
        let mut end = self.edges.len() as u32;
        for range in &mut self.predecessors {
            let count = range.1;
            *range = (end, end);
            end += count;
        }
        self.edges.resize(end as usize, Block::from_u32(0));
        for (rank, &block) in self.order.iter().enumerate() {
            self.rank[block.index()] = rank as u32;
            let (start, end) = self.successors[block.index()];
            for edge in start..end {
                let range = &mut self.predecessors[self.edges[edge as usize].index()];
                self.edges[range.1 as usize] = block;
                range.1 += 1;
            }
        }
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank.get(block.index()).is_some_and(|&rank| rank != UNREACHED)
    }

    /// The block's position in [`Cfg::order`].
    #[inline]
    pub fn rank(&self, block: Block) -> usize {
        self.rank[block.index()] as usize
    }

    /// Whether the depth-first walk reached `lower` through `upper`.
    #[inline]
    pub fn descends_from(&self, lower: Block, upper: Block) -> bool {
        self.rank[lower.index()].wrapping_sub(self.rank[upper.index()]) < self.descendants[upper.index()]
    }

    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.edges[self.edges_from(block)]
    }

    /// The numbers of the edges to [`Cfg::successors`], for indexing a table of [`Cfg::edge_count`] entries.
    #[inline]
    pub fn edges_from(&self, block: Block) -> std::ops::Range<usize> {
        let (start, end) = self.successors[block.index()];
        start as usize..end as usize
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len() / 2
    }

    /// In the order of [`Cfg::order`].
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.predecessors[block.index()];
        &self.edges[start as usize..end as usize]
    }
}

/// Makes a reused side table `len` copies of `value`.
#[inline]
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}
