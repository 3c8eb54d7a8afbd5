//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy over the reverse postorder.

use cranelift_entity::EntityRef;

use crate::cfg::refill;
use crate::{Block, Cfg};

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    /// The block's position in the preorder, and how many blocks it dominates.
    position: u32,
    size: u32,
    depth: u32,
}

#[derive(Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    /// Each block, followed by those that it dominates. Siblings keep their reverse postorder.
    pub preorder: Vec<Block>,
    /// By rank: the rank of the immediate dominator, later the next free position below the block.
    scratch: Vec<u32>,
}

impl Dominators {
    pub fn compute(&mut self, cfg: &Cfg, block_count: usize) {
        self.find_parents(cfg);
        let entry = cfg.order[0];
        refill(&mut self.nodes, block_count, Node { parent: entry, position: 0, size: 1, depth: 0 });
        for (rank, &block) in cfg.order.iter().enumerate().skip(1).rev() {
            let parent = cfg.order[self.scratch[rank] as usize];
            self.nodes[block.index()].parent = parent;
            self.nodes[parent.index()].size += self.nodes[block.index()].size;
        }
        refill(&mut self.preorder, cfg.order.len(), entry);
        self.scratch[0] = 1;
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            let Node { parent, size, .. } = self.nodes[block.index()];
            let position = self.scratch[cfg.rank(parent)];
            self.scratch[cfg.rank(parent)] += size;
            self.scratch[rank] = position + 1;
            self.nodes[block.index()] = Node { parent, position, size, depth: self.depth(parent) + 1 };
            self.preorder[position as usize] = block;
        }
    }

    fn find_parents(&mut self, cfg: &Cfg) {
        const UNKNOWN: u32 = u32::MAX;
        let parents = &mut self.scratch;
        refill(parents, cfg.order.len(), UNKNOWN);
        parents[0] = 0;
        let (mut changed, mut loops_back) = (true, true);
        while changed && loops_back {
            (changed, loops_back) = (false, false);
            for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
                let mut common = UNKNOWN;
                // From the last, so that a chain of tests that share an exit is climbed only once.
                for &predecessor in cfg.predecessors(block).iter().rev() {
                    let mut other = cfg.rank(predecessor) as u32;
                    loops_back |= other >= rank as u32;
                    if parents[other as usize] == UNKNOWN {
                        continue;
                    }
                    if common == UNKNOWN {
                        common = other;
                    }
                    while common != other {
                        let deeper = if common > other { &mut common } else { &mut other };
                        *deeper = parents[*deeper as usize];
                    }
                }
                changed |= std::mem::replace(&mut parents[rank], common) != common;
            }
        }
    }

    /// The immediate dominator; for the entry, itself.
    #[inline]
    pub fn parent(&self, block: Block) -> Block {
        self.nodes[block.index()].parent
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// Whether every path to `lower` passes `upper`. Both must be reachable.
    #[inline]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        let (upper, lower) = (self.nodes[upper.index()], self.nodes[lower.index()]);
        lower.position.wrapping_sub(upper.position) < upper.size
    }

    /// Whether `first` is `second` or comes before it in the preorder.
    pub fn precedes(&self, first: Block, second: Block) -> bool {
        self.nodes[first.index()].position <= self.nodes[second.index()].position
    }

    /// `block` and the blocks that it dominates, in preorder.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let node = self.nodes[block.index()];
        &self.preorder[node.position as usize..][..node.size as usize]
    }

    /// The deepest block that dominates both.
    pub fn common(&self, mut upper: Block, lower: Block) -> Block {
        while !self.dominates(upper, lower) {
            upper = self.parent(upper);
        }
        upper
    }
}
