//! A function's storage, and the edits that keep its blocks' linked lists whole.

mod constants;
mod edges;
mod lists;
mod operands;

use std::ops::{Index, IndexMut};

use base::symbol::Globals;
use base::{Span, Symbol, define_id, named_enum};
use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use crate::{Argument, Asm, Case, Incoming, Inst, List, Pass, Ty};

define_id!(
    /// An instruction, and what it computes.
    Value,
    "v"
);
define_id!(Block, "b");
define_id!(
    /// A local variable's place in the frame.
    Slot,
    "slot"
);

/// A whole translation unit, for the optimiser.
#[derive(Default)]
pub struct Module {
    pub functions: Vec<Function>,
    pub globals: Globals,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    inst: Inst,
    span: Span,
    previous: PackedOption<Value>,
    next: PackedOption<Value>,
    /// The block's number above the type's, which keeps a node to 32 bytes.
    block_and_type: u32,
}

const _: () = assert!(size_of::<Node>() == 32);
const NO_BLOCK: u32 = u32::MAX >> 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    first: PackedOption<Value>,
    last: PackedOption<Value>,
    /// How often the block is expected to run for each call; 0 until estimated.
    pub frequency: f32,
    /// The name by which its address is taken.
    pub symbol: PackedOption<Symbol>,
}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub size: u64,
    pub align: u32,
    pub address: Value,
    /// Where the variable is declared.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub ty: Ty,
    pub pass: Pass,
    pub is_restrict: bool,
}

named_enum! {
    #[derive(Default)]
    pub enum Inlining {
        #[default]
        Default = "",
        Suggested = "inline", Always = "always_inline", Never = "noinline",
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub inlining: Inlining,
    pub is_variadic: bool,
    pub is_cold: bool,
    /// `no_stack_protector`.
    pub is_unprotected: bool,
    /// An inline definition, whose symbol another unit defines: it may be inlined, and is never emitted.
    pub only_for_inlining: bool,
    pub align_log2: u8,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: Symbol,
    pub span: Span,
    /// The closing brace, until the function is optimised.
    pub end: Span,
    /// The integer type of addresses.
    pub pointer: Ty,
    pub attributes: Attributes,
    pub params: Vec<Param>,
    pub results: Vec<Ty>,
    /// The blocks in use, in the order of the source, from the entry.
    pub layout: Vec<Block>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub asms: Vec<Asm>,
    /// Kept only for debug data.
    pub inlining: base::debug::Inlining,
    nodes: PrimaryMap<Value, Node>,
    interned: FxHashMap<(i64, u64), Value>,
    wide_constants: Vec<u128>,
    wide_indices: FxHashMap<u128, u32>,
    constant_types: u16,
    incoming: Vec<Incoming>,
    arguments: Vec<Argument>,
    cases: Vec<Case>,
}

impl Default for Function {
    fn default() -> Function {
        Function {
            symbol: Symbol::from_u32(0),
            span: Span::NONE,
            end: Span::NONE,
            pointer: Ty::I64,
            attributes: Attributes::default(),
            params: Vec::new(),
            results: Vec::new(),
            layout: Vec::new(),
            blocks: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            asms: Vec::new(),
            inlining: Default::default(),
            nodes: PrimaryMap::new(),
            interned: FxHashMap::default(),
            wide_constants: Vec::new(),
            wide_indices: FxHashMap::default(),
            constant_types: 0,
            incoming: Vec::new(),
            arguments: Vec::new(),
            cases: Vec::new(),
        }
    }
}

/// Walks a block while it is being edited: the instruction just returned may be removed or moved.
pub struct Cursor(Option<Value>);

impl Cursor {
    #[inline]
    pub fn next(&mut self, function: &Function) -> Option<Value> {
        let value = self.0?;
        self.0 = function.next(value);
        Some(value)
    }
}

impl Function {
    /// Empties the function to be built anew, keeping its buffers.
    pub fn reset(&mut self, symbol: Symbol, span: Span, pointer: Ty) {
        (self.symbol, self.span, self.pointer, self.attributes) = (symbol, span, pointer, Attributes::default());
        self.end = Span::NONE;
        self.params.clear();
        self.results.clear();
        self.layout.clear();
        self.blocks.clear();
        self.slots.clear();
        self.asms.clear();
        self.inlining.clear();
        self.nodes.clear();
        self.interned.clear();
        self.wide_constants.clear();
        self.wide_indices.clear();
        self.constant_types = 0;
        self.incoming.clear();
        self.arguments.clear();
        self.cases.clear();
    }

    /// How many values have been made, dead ones included: the size of a table indexed by value.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Ty {
        Ty::ALL[self.nodes[value].block_and_type as usize & 15]
    }

    pub fn set_ty(&mut self, value: Value, ty: Ty) {
        let node = &mut self.nodes[value];
        node.block_and_type = node.block_and_type & !15 | ty as u32;
    }

    /// In a function with [`Function::inlining`], this need not be a place in the source.
    #[inline]
    pub fn span(&self, value: Value) -> Span {
        self.nodes[value].span
    }

    pub fn source_span(&self, value: Value) -> Span {
        self.inlining.origin(self.span(value)).0
    }

    pub fn set_span(&mut self, value: Value, span: Span) {
        self.nodes[value].span = span;
    }

    /// `None` for a floating or removed instruction.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        let number = self.nodes[value].block_and_type >> 4;
        (number != NO_BLOCK).then(|| Block::from_u32(number))
    }

    #[inline]
    pub fn next(&self, value: Value) -> Option<Value> {
        self.nodes[value].next.expand()
    }

    #[inline]
    pub fn previous(&self, value: Value) -> Option<Value> {
        self.nodes[value].previous.expand()
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Value> {
        self.blocks[block].first.expand()
    }

    #[inline]
    pub fn last(&self, block: Block) -> Option<Value> {
        self.blocks[block].last.expand()
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        self.last(block).expect("a finished block has a terminator")
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Value> {
        std::iter::successors(self.first(block), |&value| self.next(value))
    }

    /// Every instruction, in the order of the layout.
    pub fn all_insts(&self) -> impl Iterator<Item = Value> {
        self.layout.iter().flat_map(|&block| self.insts(block))
    }

    #[inline]
    pub fn cursor(&self, block: Block) -> Cursor {
        Cursor(self.first(block))
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = (Value, List<Incoming>)> {
        self.insts(block).map_while(|value| match self[value] {
            Inst::Phi(list) => Some((value, list)),
            _ => None,
        })
    }

    pub fn has_phis(&self, block: Block) -> bool {
        self.phis(block).next().is_some()
    }

    /// The first instruction that is neither a phi nor a parameter.
    pub fn body_start(&self, block: Block) -> Value {
        let mut insts = self.insts(block);
        insts.find(|&value| !matches!(self[value], Inst::Phi(_) | Inst::Param(_))).expect("a block has a terminator")
    }

    /// A block that is not yet in the layout.
    #[inline]
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn new_slot(&mut self, size: u64, align: u32, span: Span) -> Slot {
        let address = self.create(Inst::Slot(self.slots.next_key()), self.pointer, span);
        self.slots.push(SlotData { size, align, address, span })
    }

    /// An instruction that is not yet in a block.
    #[inline]
    pub fn create(&mut self, inst: Inst, ty: Ty, span: Span) -> Value {
        let block_and_type = NO_BLOCK << 4 | ty as u32;
        self.nodes.push(Node { inst, span, previous: None.into(), next: None.into(), block_and_type })
    }

    /// Makes an instruction at the end of `block`.
    #[inline]
    pub fn push(&mut self, block: Block, inst: Inst, ty: Ty, span: Span) -> Value {
        let data = &mut self.blocks[block];
        let block_and_type = block.as_u32() << 4 | ty as u32;
        let value = self.nodes.push(Node { inst, span, previous: data.last, next: None.into(), block_and_type });
        match std::mem::replace(&mut data.last, value.into()).expand() {
            Some(last) => self.nodes[last].next = value.into(),
            None => data.first = value.into(),
        }
        value
    }

    /// Makes an instruction just before `before`, with that one's span.
    pub fn insert(&mut self, before: Value, inst: Inst, ty: Ty) -> Value {
        let value = self.create(inst, ty, self.span(before));
        self.place_before(value, before);
        value
    }

    /// Puts `value`, taking it from where it is, just before `before`.
    pub fn place_before(&mut self, value: Value, before: Value) {
        self.unlink(value);
        let block = self.block_of(before).expect("a place is in a block");
        self.link(value, block, self.previous(before), Some(before));
    }

    /// Puts `value`, taking it from where it is, at the end of `block`.
    pub fn place_last(&mut self, value: Value, block: Block) {
        self.unlink(value);
        self.link(value, block, self.last(block), None);
    }

    /// Puts `value`, taking it from where it is, at the start of `block`.
    pub fn place_first(&mut self, value: Value, block: Block) {
        self.unlink(value);
        self.link(value, block, None, self.first(block));
    }

    fn link(&mut self, value: Value, block: Block, previous: Option<Value>, next: Option<Value>) {
        let node = &mut self.nodes[value];
        (node.previous, node.next) = (previous.into(), next.into());
        node.block_and_type = block.as_u32() << 4 | node.block_and_type & 15;
        self.join(block, previous, Some(value));
        self.join(block, Some(value), next);
    }

    fn join(&mut self, block: Block, left: Option<Value>, right: Option<Value>) {
        match left {
            Some(left) => self.nodes[left].next = right.into(),
            None => self.blocks[block].first = right.into(),
        }
        match right {
            Some(right) => self.nodes[right].previous = left.into(),
            None => self.blocks[block].last = left.into(),
        }
    }

    /// Takes an instruction out of its block, if it is in one.
    #[inline]
    pub fn unlink(&mut self, value: Value) {
        if let Some(block) = self.block_of(value) {
            self.join(block, self.previous(value), self.next(value));
            self.nodes[value].block_and_type |= NO_BLOCK << 4;
        }
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.nodes[value].inst
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.nodes[value].inst
    }
}
