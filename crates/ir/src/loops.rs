//! The loop nest.
//!
//! A block heads a loop if the depth-first walk comes back to it. The body is whatever the walk found below the
//! header and leads back to it. That also covers a loop which a `goto` or `switch` enters from the side.

use base::define_id;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};

use crate::{Block, Cfg, refill};

define_id!(
    /// A loop's number is lower than that of any loop around it.
    Loop,
    "loop"
);

#[derive(Clone, Copy, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub has_children: bool,
    /// Entered only at the header, which so dominates the body.
    pub is_natural: bool,
    start: u32,
    size: u32,
}

impl LoopData {
    /// Work on each loop of a nest takes time in proportion to its depth, so the middle of a very deep one is left out.
    pub fn is_too_deep(&self) -> bool {
        self.has_children && self.depth > 16
    }
}

#[derive(Default)]
pub struct Loops {
    pub all: PrimaryMap<Loop, LoopData>,
    innermost: Vec<PackedOption<Loop>>,
    /// Blocks, arranged so that each loop's are together; and each block's position there.
    members: Vec<Block>,
    position: Vec<u32>,
    outermost: Vec<Loop>,
    work: Vec<Block>,
}

impl Loops {
    pub fn compute(&mut self, cfg: &Cfg, block_count: usize) {
        self.all.clear();
        self.outermost.clear();
        refill(&mut self.innermost, block_count, None.into());
        for &header in cfg.order.iter().rev() {
            let latches = cfg.predecessors(header).iter().rev();
            self.work.extend(latches.take_while(|&&latch| cfg.rank(latch) >= cfg.rank(header)));
            if !self.work.is_empty() {
                self.collect_body(cfg, header);
            }
        }
        self.arrange(cfg, block_count);
    }

    fn collect_body(&mut self, cfg: &Cfg, header: Block) {
        let data =
            LoopData { header, parent: None, depth: 1, has_children: false, is_natural: true, start: 0, size: 1 };
        let this = self.all.push(data);
        self.outermost.push(this);
        self.innermost[header.index()] = this.into();
        while let Some(block) = self.work.pop() {
            if !cfg.descends_from(block, header) {
                self.all[this].is_natural = false;
                continue;
            }
            let Some(inner) = self.of(block) else {
                self.innermost[block.index()] = this.into();
                self.all[this].size += 1;
                self.work.extend(cfg.predecessors(block));
                continue;
            };
            let child = self.find_outermost(inner);
            if child != this {
                self.outermost[child.index()] = this;
                self.all[child].parent = Some(this);
                let LoopData { header: entry, is_natural, size, .. } = self.all[child];
                let data = &mut self.all[this];
                (data.has_children, data.is_natural, data.size) =
                    (true, data.is_natural && is_natural, data.size + size);
                self.work.extend(cfg.predecessors(entry));
            }
        }
    }

    fn find_outermost(&mut self, mut inner: Loop) -> Loop {
        while self.outermost[inner.index()] != inner {
            let skip = self.outermost[self.outermost[inner.index()].index()];
            self.outermost[inner.index()] = skip;
            inner = skip;
        }
        inner
    }

    fn arrange(&mut self, cfg: &Cfg, block_count: usize) {
        refill(&mut self.position, block_count, u32::MAX);
        refill(&mut self.members, cfg.order.len(), cfg.order[0]);
        // The next free position in each loop, and outside all.
        let mut next = vec![0; self.all.len()];
        let mut next_outside = 0;
        for &block in &cfg.order {
            let Some(this) = self.of(block) else {
                self.place(block, &mut next_outside);
                continue;
            };
            let LoopData { header, parent, size, .. } = self.all[this];
            if header == block {
                let free = parent.map_or(&mut next_outside, |parent| &mut next[parent.index()]);
                self.all[this].start = std::mem::replace(free, *free + size);
                self.all[this].depth = parent.map_or(1, |parent| self.all[parent].depth + 1);
                next[this.index()] = self.all[this].start;
            }
            self.place(block, &mut next[this.index()]);
        }
    }

    fn place(&mut self, block: Block, next: &mut u32) {
        self.position[block.index()] = *next;
        self.members[*next as usize] = block;
        *next += 1;
    }

    /// The reachable blocks in reverse postorder, but with each loop's together.
    pub fn nest_order(&self) -> &[Block] {
        &self.members
    }

    /// The block's place in [`Loops::nest_order`].
    pub fn position(&self, block: Block) -> u32 {
        self.position[block.index()]
    }

    /// The innermost loop around `block`. Blocks made since the analysis are in none.
    #[inline]
    pub fn of(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block.index())?.expand()
    }

    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.of(block).filter(|&this| self.all[this].header == block)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.of(block).map_or(0, |this| self.all[this].depth)
    }

    #[inline]
    pub fn contains(&self, this: Loop, block: Block) -> bool {
        let LoopData { start, size, .. } = self.all[this];
        self.position.get(block.index()).is_some_and(|position| position.wrapping_sub(start) < size)
    }

    /// From the header on. In a natural loop each block comes after those that lead to it in the same iteration.
    pub fn blocks(&self, this: Loop) -> &[Block] {
        let LoopData { start, size, .. } = self.all[this];
        &self.members[start as usize..][..size as usize]
    }

    /// `this` and the loops around it, from the inside.
    pub fn outwards(&self, this: Option<Loop>) -> impl Iterator<Item = Loop> {
        std::iter::successors(this, |&inner| self.all[inner].parent)
    }
}
