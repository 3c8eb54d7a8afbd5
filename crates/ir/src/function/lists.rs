//! The pools that hold phis' entries, arguments and cases, and the copying of instructions that use them.

use std::ops::{Index, IndexMut};

use super::NO_BLOCK;
use crate::{Argument, Block, Case, Function, Incoming, Inst, List, Value};

impl Function {
    pub fn list<T: Pooled>(&mut self, entries: impl IntoIterator<Item = T>) -> List<T> {
        let pool = T::pool_mut(self);
        let start = pool.len();
        pool.extend(entries);
        List::new(start, pool.len() - start)
    }

    /// A copy of an instruction with lists of its own, in no block. Operands and targets are unchanged.
    pub fn duplicate(&mut self, value: Value) -> Value {
        self.adopt(None, value)
    }

    /// Like [`Function::duplicate`], from another function: the caller must map the operands and targets.
    pub fn import(&mut self, source: &Function, value: Value) -> Value {
        self.adopt(Some(source), value)
    }

    #[inline]
    fn adopt(&mut self, source: Option<&Function>, value: Value) -> Value {
        let from = source.unwrap_or(self);
        let (mut inst, ty, span) = (from[value], from.ty(value), from.span(value));
        match &mut inst {
            Inst::Phi(list) => *list = self.adopt_list(source, *list),
            Inst::Call(call) => call.arguments = self.adopt_list(source, call.arguments),
            Inst::Return(list) => *list = self.adopt_list(source, *list),
            Inst::Switch { cases: list, .. }
            | Inst::IndirectJump { targets: list, .. }
            | Inst::AsmGoto { targets: list, .. } => *list = self.adopt_list(source, *list),
            _ => {}
        }
        if let Inst::Asm(asm) | Inst::AsmGoto { asm, .. } = &mut inst {
            self.asms.push(source.unwrap_or(self).asms[*asm as usize].clone());
            *asm = self.asms.len() as u32 - 1;
        }
        self.create(inst, ty, span)
    }

    fn adopt_list<T: Pooled + Copy>(&mut self, source: Option<&Function>, list: List<T>) -> List<T> {
        let pool = T::pool_mut(self);
        match source {
            Some(source) => pool.extend_from_slice(&source[list]),
            None => pool.extend_from_within(list.range()),
        }
        List::new(pool.len() - list.len(), list.len())
    }

    /// Makes room for this many more values.
    pub fn reserve(&mut self, values: usize) {
        self.nodes.reserve(values);
    }

    /// Gives a phi one more entry.
    pub fn add_incoming(&mut self, phi: Value, block: Block, value: Value) {
        let Inst::Phi(mut list) = self[phi] else { unreachable!("only a phi has incoming values") };
        let entry = Incoming { block, value };
        let spare = spare_entry(phi);
        if self.incoming.get(list.range().end) != Some(&spare) {
            // Moving to twice the room keeps the cost of growth linear.
            let start = self.incoming.len();
            self.incoming.extend_from_within(list.range());
            self.incoming.extend(std::iter::repeat_n(spare, list.len() + 1));
            list.start = start as u32;
        }
        self.incoming[list.range().end] = entry;
        list.len += 1;
        self[phi] = Inst::Phi(list);
    }

    /// Keeps those entries of a phi that `keep` accepts.
    pub fn retain_incoming(&mut self, phi: Value, mut keep: impl FnMut(&Incoming) -> bool) {
        let Inst::Phi(list) = self[phi] else { unreachable!("only a phi has incoming values") };
        let mut kept = 0;
        for index in 0..list.len() {
            if keep(&self[list][index]) {
                self[list][kept] = self[list][index];
                kept += 1;
            }
        }
        self[list][kept..].fill(spare_entry(phi));
        self[phi] = Inst::Phi(List::new(list.start as usize, kept));
    }

    /// What a phi is when its block is entered from `from`.
    pub fn incoming_from(&self, list: List<Incoming>, from: Block) -> Value {
        self[list].iter().find(|entry| entry.block == from).expect("a phi covers each predecessor").value
    }
}

/// Marks room that a phi's list may grow into.
fn spare_entry(phi: Value) -> Incoming {
    Incoming { block: Block::from_u32(NO_BLOCK), value: phi }
}

/// An entry type that a function keeps lists of.
pub trait Pooled: Sized {
    fn pool(function: &Function) -> &Vec<Self>;
    fn pool_mut(function: &mut Function) -> &mut Vec<Self>;
}

macro_rules! pooled {
    ($($entry:ty => $field:ident),*) => {$(
        impl Pooled for $entry {
            #[inline]
            fn pool(function: &Function) -> &Vec<Self> {
                &function.$field
            }

            #[inline]
            fn pool_mut(function: &mut Function) -> &mut Vec<Self> {
                &mut function.$field
            }
        }
    )*};
}

pooled!(Incoming => incoming, Argument => arguments, Case => cases);

impl<T: Pooled> Index<List<T>> for Function {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &T::pool(self)[list.range()]
    }
}

impl<T: Pooled> IndexMut<List<T>> for Function {
    #[inline]
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut T::pool_mut(self)[list.range()]
    }
}
