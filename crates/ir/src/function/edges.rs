//! The edges between blocks, and the edits that keep phis in step with them.

use super::Cursor;
use crate::{Block, Case, Function, Inst, List, Ty, Value};

impl Function {
    /// The blocks that `block` may go to. One may appear more than once.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        let (direct, list) = match self[self.terminator(block)] {
            Inst::Jump(to) => ([Some(to), None], List::EMPTY),
            Inst::Branch { then, otherwise, .. } => ([Some(then), Some(otherwise)], List::EMPTY),
            Inst::Switch { cases: list, .. }
            | Inst::IndirectJump { targets: list, .. }
            | Inst::AsmGoto { targets: list, .. } => ([None; 2], list),
            _ => ([None; 2], List::<Case>::EMPTY),
        };
        direct.into_iter().flatten().chain(self[list].iter().map(|case| case.block))
    }

    /// Changes where `block` goes. Phis are the caller's to mend.
    pub fn map_successors(&mut self, block: Block, mut map: impl FnMut(Block) -> Block) {
        let terminator = self.terminator(block);
        match &mut self.nodes[terminator].inst {
            Inst::Jump(to) => *to = map(*to),
            Inst::Branch { then, otherwise, .. } => (*then, *otherwise) = (map(*then), map(*otherwise)),
            Inst::Switch { cases: list, .. }
            | Inst::IndirectJump { targets: list, .. }
            | Inst::AsmGoto { targets: list, .. } => {
                self.cases[list.range()].iter_mut().for_each(|case| case.block = map(case.block))
            }
            _ => {}
        }
    }

    /// Tells the phis of `block` that the edge from `old` now comes from `new`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let mut cursor = self.cursor(block);
        while let Some(Inst::Phi(list)) = cursor.next(self).map(|value| self[value]) {
            if let Some(entry) = self[list].iter_mut().find(|entry| entry.block == old) {
                entry.block = new;
            }
        }
    }

    /// Tells the phis of `block` that `old` goes there no more.
    pub fn remove_predecessor(&mut self, block: Block, old: Block) {
        let mut cursor = self.cursor(block);
        while let Some(phi) = cursor.next(self).filter(|&value| matches!(self[value], Inst::Phi(_))) {
            self.retain_incoming(phi, |entry| entry.block != old);
        }
    }

    /// Puts a new block on the edges from `from` to `to`. The caller adds it to the layout.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.new_block();
        let terminator = self.terminator(from);
        self.push(middle, Inst::Jump(to), Ty::Void, self.span(terminator));
        self.map_successors(from, |target| if target == to { middle } else { target });
        self.rename_predecessor(to, from, middle);
        if let Inst::IndirectJump { .. } = self[terminator] {
            self.blocks[middle].symbol = self.blocks[to].symbol.take().into();
        }
        self.blocks[middle].frequency = self.blocks[from].frequency.min(self.blocks[to].frequency);
        middle
    }

    /// Moves `first` and all after it to a new block. The caller ends the old block and adds the new to the layout.
    pub fn split_block(&mut self, first: Value) -> Block {
        let (old, new) = (self.block_of(first).expect("a place is in a block"), self.new_block());
        let mut cursor = Cursor(Some(first));
        while let Some(value) = cursor.next(self) {
            self.place_last(value, new);
        }
        self.blocks[new].frequency = self.blocks[old].frequency;
        let successors: smallvec::SmallVec<[Block; 4]> = self.successors(new).collect();
        successors.into_iter().for_each(|successor| self.rename_predecessor(successor, old, new));
        new
    }
}
