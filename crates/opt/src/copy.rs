//! Copies one function's body into another, folding what constant arguments decide as it goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use ir::{Block, Cfg, Function, Incoming, Inst, List, Value};
use smallvec::SmallVec;

use crate::fold;

pub struct Copier<'a> {
    source: &'a Function,
    target: &'a mut Function,
    values: Vec<Option<Value>>,
    /// For each block that is reached: its copy.
    blocks: Vec<Option<Block>>,
    /// For a block whose branch a constant has decided: where it goes.
    decided: Vec<Option<Block>>,
    ranks: Vec<u32>,
    /// Reached, and not yet copied. Whatever the order, a block's dominators are copied before it.
    waiting: BinaryHeap<Reverse<(u32, Block)>>,
}

/// The same function without the values and blocks that passes have left behind, in reverse postorder.
pub fn compacted(function: &Function, cfg: &Cfg) -> Function {
    let mut compact = Function::default();
    compact.reset(function.symbol, function.span, function.pointer);
    (compact.attributes, compact.params, compact.results) =
        (function.attributes, function.params.clone(), function.results.clone());
    compact.inlining.clone_from(&function.inlining);
    compact.reserve(function.value_count() / 2);
    let copies = Copier::copy(function, &cfg.order, &mut compact, &[]);
    for (block, data) in function.blocks.iter().filter(|(_, data)| data.symbol.is_some()) {
        let copy = copies[block.index()].unwrap_or_else(|| compact.new_block());
        compact.blocks[copy].symbol = data.symbol;
    }
    compact
}

impl Copier<'_> {
    /// Appends the source's blocks, which `order` gives in reverse postorder, to the target's layout, and gives
    /// each one's copy. Parameters become `arguments`, as far as those go.
    pub fn copy(source: &Function, order: &[Block], target: &mut Function, arguments: &[Value]) -> Vec<Option<Block>> {
        let (values, blocks) = (vec![None; source.value_count()], vec![None; source.blocks.len()]);
        let mut ranks = vec![0; source.blocks.len()];
        (0..).zip(order).for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut copier =
            Copier { source, target, values, decided: blocks.clone(), blocks, ranks, waiting: BinaryHeap::new() };
        copier.reach(order[0]);
        let mut phis = Vec::new();
        while let Some(Reverse((_, block))) = copier.waiting.pop() {
            let copy = copier.reach(block);
            copier.target.layout.push(copy);
            for value in source.insts(block) {
                copier.values[value.index()] = Some(match source[value] {
                    Inst::Param(index) if let Some(&argument) = arguments.get(index as usize) => argument,
                    Inst::Phi(list) => {
                        let phi =
                            copier.target.push(copy, Inst::Phi(List::EMPTY), source.ty(value), source.span(value));
                        phis.push((phi, list, block));
                        phi
                    }
                    _ => copier.instruction(value, block, copy),
                });
            }
        }
        phis.into_iter().for_each(|(phi, list, block)| copier.complete(phi, list, block));
        copier.blocks
    }

    fn reach(&mut self, block: Block) -> Block {
        *self.blocks[block.index()].get_or_insert_with(|| {
            self.waiting.push(Reverse((self.ranks[block.index()], block)));
            self.target.new_block()
        })
    }

    fn instruction(&mut self, value: Value, block: Block, into: Block) -> Value {
        let (source, ty) = (self.source, self.source.ty(value));
        let bits_of = |operand: Value| match self.values[operand.index()] {
            Some(copy) => self.target.constant_bits(copy),
            None => source.constant_bits(operand),
        };
        if let Some(bits) = fold::instruction(source, source[value], ty, bits_of) {
            return self.target.constant(ty, bits);
        }
        if let Some(only) = fold::destination(source, source[value], bits_of) {
            self.decided[block.index()] = Some(only);
            let jump = Inst::Jump(self.reach(only));
            return self.target.push(into, jump, ty, source.span(value));
        }
        let copy = self.target.import(source, value);
        self.target.place_last(copy, into);
        let values = &mut self.values;
        self.target.map_operands(copy, |target, operand| translate(source, target, values, operand));
        if source[value].is_terminator() {
            source.successors(block).for_each(|successor| _ = self.reach(successor));
            let blocks = &self.blocks;
            self.target.map_successors(into, |successor| blocks[successor.index()].expect("it has just been reached"));
        }
        copy
    }

    fn complete(&mut self, phi: Value, list: List<Incoming>, block: Block) {
        let mut entries: SmallVec<[Incoming; 4]> = SmallVec::new();
        for entry in &self.source[list] {
            if let (Some(from), true) =
                (self.blocks[entry.block.index()], self.decided[entry.block.index()].is_none_or(|to| to == block))
            {
                entries.push(Incoming {
                    block: from,
                    value: translate(self.source, self.target, &mut self.values, entry.value),
                });
            }
        }
        self.target[phi] = Inst::Phi(self.target.list(entries));
    }
}

#[inline]
fn translate(source: &Function, target: &mut Function, values: &mut [Option<Value>], value: Value) -> Value {
    *values[value.index()].get_or_insert_with(|| match (source[value], source.constant_bits(value)) {
        (_, Some(bits)) => target.constant(source.ty(value), bits),
        (Inst::Global { symbol, reach, offset }, _) => target.global(symbol, reach, offset),
        (Inst::Slot(slot), _) => {
            let ir::SlotData { size, align, span, .. } = source.slots[slot];
            let slot = target.new_slot(size, align, span);
            target.slots[slot].address
        }
        _ => target.undefined(source.ty(value)),
    })
}
