//! A function's storage, and the edits that keep its blocks' linked lists whole.

use std::ops::{Index, IndexMut};

use base::symbol::Globals;
use base::{Span, Symbol, define_id, named_enum};
use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use crate::{Argument, Asm, Case, Incoming, Inst, List, Pass, Reach, Ty};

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
    /// An inline definition, whose symbol another unit defines: it may be inlined, and is never emitted.
    pub only_for_inlining: bool,
    pub align_log2: u8,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: Symbol,
    pub span: Span,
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
    nodes: PrimaryMap<Value, Node>,
    interned: FxHashMap<(i64, u64), Value>,
    wide_constants: Vec<u128>,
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
            pointer: Ty::I64,
            attributes: Attributes::default(),
            params: Vec::new(),
            results: Vec::new(),
            layout: Vec::new(),
            blocks: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            asms: Vec::new(),
            nodes: PrimaryMap::new(),
            interned: FxHashMap::default(),
            wide_constants: Vec::new(),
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
        self.params.clear();
        self.results.clear();
        self.layout.clear();
        self.blocks.clear();
        self.slots.clear();
        self.asms.clear();
        self.nodes.clear();
        self.interned.clear();
        self.wide_constants.clear();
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

    #[inline]
    pub fn span(&self, value: Value) -> Span {
        self.nodes[value].span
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

    /// Removes `old` and leaves a note for its users, which [`Function::resolve_operands`] follows.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, self.resolve(new));
        self.unlink(old);
        self[old] = Inst::Forward(new);
    }

    /// What now stands for a value that may have been replaced.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Inst::Forward(next) = self[value] {
            value = next;
        }
        value
    }

    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        let mut stale = false;
        self.for_each_operand(value, |operand| stale |= matches!(self[operand], Inst::Forward(_)));
        if stale {
            self.map_operands(value, |function, operand| {
                let resolved = function.resolve(operand);
                if resolved != operand {
                    // Later users skip the chain.
                    function[operand] = Inst::Forward(resolved);
                }
                resolved
            });
        }
    }

    /// Points every instruction past the replaced values. A pass that replaces anything ends with this.
    pub fn resolve_all(&mut self) {
        for index in 0..self.layout.len() {
            let mut cursor = self.cursor(self.layout[index]);
            while let Some(value) = cursor.next(self) {
                self.resolve_operands(value);
            }
        }
    }

    #[inline]
    fn intern(&mut self, key: (i64, u64), inst: Inst, ty: Ty) -> Value {
        self.constant_types |= 1 << ty as u16;
        let nodes = &mut self.nodes;
        *self.interned.entry(key).or_insert_with(|| {
            let block_and_type = NO_BLOCK << 4 | ty as u32;
            nodes.push(Node { inst, span: Span::NONE, previous: None.into(), next: None.into(), block_and_type })
        })
    }

    /// An integer constant, wrapped to its type or sign-extended to an `i128`.
    #[inline]
    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        let value = ty.signed(value);
        self.intern((value, ty as u64), Inst::Const(value), ty)
    }

    /// A constant of any type, from its bits.
    pub fn constant(&mut self, ty: Ty, bits: u128) -> Value {
        if ty.bytes() <= 8 || ty == Ty::I128 && i128::from(bits as i64) == bits as i128 {
            return self.int(ty, bits as i64);
        }
        let known = self.wide_constants.iter().rposition(|&other| other == bits);
        let index = known.unwrap_or_else(|| {
            self.wide_constants.push(bits);
            self.wide_constants.len() - 1
        });
        self.intern((index as i64, 1 << 8 | ty as u64), Inst::WideConst(index as u32), ty)
    }

    /// Whether any constant of this type has been made.
    pub fn has_constants_of(&self, ty: Ty) -> bool {
        self.constant_types >> ty as u16 & 1 != 0
    }

    pub fn undefined(&mut self, ty: Ty) -> Value {
        self.intern((0, 2 << 8 | ty as u64), Inst::Undefined, ty)
    }

    #[inline]
    pub fn global(&mut self, symbol: Symbol, reach: Reach, offset: i64) -> Value {
        let key = u64::from(symbol.as_u32()) << 16 | 3 << 8 | reach as u64;
        self.intern((offset, key), Inst::Global { symbol, reach, offset }, self.pointer)
    }

    /// The value of an integer constant at most 64 bits wide, sign-extended.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self[value] {
            Inst::Const(number) if self.ty(value).is_narrow_int() => Some(number),
            _ => None,
        }
    }

    /// The bits of any constant, zero-extended.
    pub fn constant_bits(&self, value: Value) -> Option<u128> {
        match self[value] {
            Inst::Const(number) if self.ty(value) == Ty::I128 => Some(i128::from(number) as u128),
            Inst::Const(number) => Some(self.ty(value).unsigned(number).into()),
            Inst::WideConst(index) => Some(self.wide_constants[index as usize]),
            _ => None,
        }
    }

    /// The symbol that a call goes to, if it is direct.
    pub fn direct_callee(&self, callee: Value) -> Option<Symbol> {
        match self[callee] {
            Inst::Global { symbol, offset: 0, .. } => Some(symbol),
            _ => None,
        }
    }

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
        let spare = Incoming { block: Block::from_u32(NO_BLOCK), value: phi };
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
        self[phi] = Inst::Phi(List::new(list.start as usize, kept));
    }

    /// What a phi is when its block is entered from `from`.
    pub fn incoming_from(&self, list: List<Incoming>, from: Block) -> Value {
        self[list].iter().find(|entry| entry.block == from).expect("a phi covers each predecessor").value
    }

    #[inline]
    pub fn for_each_operand(&self, value: Value, mut visit: impl FnMut(Value)) {
        let mut inst = self[value];
        inst.direct_operands(|operand| visit(*operand));
        match inst {
            Inst::Phi(list) => self[list].iter().for_each(|entry| visit(entry.value)),
            Inst::Call(call) => self[call.arguments].iter().for_each(|argument| visit(argument.value)),
            Inst::Return(list) => self[list].iter().for_each(|result| visit(result.value)),
            Inst::Asm(asm) | Inst::AsmGoto { asm, .. } => {
                self.asms[asm as usize].operands.iter().filter_map(|operand| operand.value).for_each(visit)
            }
            _ => {}
        }
    }

    #[inline]
    pub fn map_operands(&mut self, value: Value, mut map: impl FnMut(&mut Function, Value) -> Value) {
        let mut inst = self[value];
        inst.direct_operands(|operand| *operand = map(self, *operand));
        self[value] = inst;
        let arguments = match inst {
            Inst::Call(call) => call.arguments,
            Inst::Return(list) => list,
            Inst::Phi(list) => {
                for index in list.range() {
                    self.incoming[index].value = map(self, self.incoming[index].value);
                }
                return;
            }
            Inst::Asm(asm) | Inst::AsmGoto { asm, .. } => {
                for index in 0..self.asms[asm as usize].operands.len() {
                    let old = self.asms[asm as usize].operands[index].value;
                    self.asms[asm as usize].operands[index].value = old.map(|operand| map(self, operand));
                }
                return;
            }
            _ => return,
        };
        for index in arguments.range() {
            self.arguments[index].value = map(self, self.arguments[index].value);
        }
    }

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

impl Inst {
    /// Visits the operands that the instruction itself holds, as opposed to those in a list.
    #[inline(always)]
    fn direct_operands(&mut self, mut visit: impl FnMut(&mut Value)) {
        use Inst::*;
        match self {
            Result(a, _) | Unary(_, a) | Intrinsic(_, a) | Load { address: a, .. } | Alloca { size: a, .. } => visit(a),
            Branch { condition: a, .. } | Switch { value: a, .. } | IndirectJump { address: a, .. } => visit(a),
            Binary(_, _, a, b)
            | Compare(_, a, b)
            | Store { address: a, value: b, .. }
            | Atomic { address: a, value: b, .. } => {
                visit(a);
                visit(b);
            }
            Select(a, b, c)
            | Copy { to: a, from: b, size: c, .. }
            | Fill { to: a, byte: b, size: c, .. }
            | CompareSwap { address: a, expected: b, new: c, .. } => {
                visit(a);
                visit(b);
                visit(c);
            }
            Call(call) => {
                let mut callee = call.callee;
                visit(&mut callee);
                call.callee = callee;
            }
            _ => {}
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
