//! The main scalar pass: one walk down the dominator tree that folds constants, applies algebraic identities,
//! decides branches from the conditions that dominate them, numbers values and removes redundant loads.
//!
//! Doing these together lets each feed the others at once. Operands are simplified before their users, so a rule
//! may assume the canonical forms: a constant on the right, and constant offsets outermost.

mod algebra;
pub mod bounds;
mod compare;
mod convert;
pub mod divide;
pub mod facts;
mod library;
mod memory;
#[cfg(test)]
mod tests;

use std::collections::hash_map::Entry;

use cranelift_entity::EntityRef;
use ir::{BinaryOp, Block, CallFlags, Function, Inst, Intrinsic, Predicate, Ty, UnaryOp, Value, Wrap};
use rustc_hash::FxHashMap;

use self::facts::{Condition, Range};
use crate::alias::Aliases;
use crate::graph::keep_only_edge;
use crate::pipeline::{Change, Context};
use crate::{fold, ssa};

/// How many of the conditions on a value are consulted, from the nearest.
const FACTS_CONSULTED: usize = 6;

/// A condition that holds in the blocks that `block` dominates.
#[derive(Clone, Copy)]
struct Fact {
    condition: Condition,
    block: Block,
    /// The previous fact about the same left operand, counted from 1.
    previous: u32,
}

#[derive(Clone, Copy, Default)]
struct Knowledge {
    /// Bits of an integer that are certainly zero.
    zeros: u64,
    /// The latest fact with this value on the left, counted from 1.
    fact: u32,
}

struct Simplifier<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    aliases: Aliases<'a>,
    block: Block,
    /// The instruction being simplified. New ones go before it.
    at: Value,
    /// How deep rules have called each other for it.
    depth: u32,
    knowledge: Vec<Knowledge>,
    facts: Vec<Fact>,
    numbered: FxHashMap<(Inst, Ty), Value>,
    accesses: memory::Accesses,
    /// By block: how many ways in are left, not counting those from blocks that it dominates.
    entries: Vec<u32>,
    change: Change,
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let (cfg, dominators) = (&context.graph.cfg, &context.graph.dominators);
    let mut entries = vec![1; function.blocks.len()];
    for &block in &cfg.order[1..] {
        entries[block.index()] =
            cfg.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from)).count() as u32;
    }
    let (block, size) = (function.entry(), function.value_count());
    let mut simplifier = Simplifier {
        aliases: Aliases::new(function, context),
        at: function.terminator(block),
        accesses: memory::Accesses::new(function),
        function,
        context,
        block,
        depth: 0,
        knowledge: vec![Knowledge::default(); size],
        facts: Vec::new(),
        numbered: FxHashMap::with_capacity_and_hasher(size / 6, Default::default()),
        entries,
        change: Change::None,
    };
    dominators.preorder.iter().for_each(|&block| simplifier.visit(block));
    let change = simplifier.change;
    // Only phis can have been passed before one of their operands was replaced.
    for &block in &cfg.order {
        let mut cursor = function.cursor(block);
        while let Some(phi) = cursor.next(function).filter(|&value| matches!(function[value], Inst::Phi(_))) {
            function.resolve_operands(phi);
        }
    }
    change
}

/// Once nothing more will be inlined, whatever `__builtin_constant_p` has not found constant is not.
pub fn settle_constant_tests(function: &mut Function, _: &mut Context) -> Change {
    settle(function, Intrinsic::IsConstant, 0)
}

/// Gives one answer to each question of a kind that is still open.
fn settle(function: &mut Function, question: Intrinsic, answer: i64) -> Change {
    let is_test = |&value: &Value| matches!(function[value], Inst::Intrinsic(asked, _) if asked == question);
    let tests: Vec<Value> = function.all_insts().filter(is_test).collect();
    if tests.is_empty() {
        return Change::None;
    }
    for test in tests {
        let answer = function.int(function.ty(test), answer);
        function.replace(test, answer);
    }
    function.resolve_all();
    Change::Instructions
}

impl Simplifier<'_> {
    fn visit(&mut self, block: Block) {
        self.block = block;
        let graph = &self.context.graph;
        if self.entries[block.index()] == 0 || self.entries[graph.dominators.parent(block).index()] == 0 {
            return self.abandon(block);
        }
        self.forget_facts();
        if let &[only] = graph.cfg.predecessors(block)
            && let Some(condition) = Condition::on_edge(self.function, only, block)
        {
            self.learn(condition);
        }
        let mut cursor = self.function.cursor(block);
        while let Some(value) = cursor.next(self.function) {
            self.function.resolve_operands(value);
            (self.at, self.depth) = (value, 0);
            if let Some(simpler) = self.instruction(value).filter(|&simpler| simpler != value) {
                self.function.replace(value, simpler);
                self.change = self.change.max(Change::Instructions);
            }
        }
    }

    /// Empties a block that can no longer be reached.
    fn abandon(&mut self, block: Block) {
        self.entries[block.index()] = 0;
        for &successor in self.context.graph.cfg.successors(block) {
            self.function.remove_predecessor(successor, block);
            self.lose_edge(successor);
        }
        let terminator = self.function.terminator(block);
        self.function[terminator] = Inst::Unreachable;
    }

    fn lose_edge(&mut self, to: Block) {
        // A block that has been visited must go on counting as reached.
        if !self.context.graph.dominators.precedes(to, self.block) {
            self.entries[to.index()] -= 1;
        }
    }

    /// Gives the value that stands for `value` from now on, if it computes one.
    #[inline]
    fn instruction(&mut self, value: Value) -> Option<Value> {
        let (inst, ty) = (self.function[value], self.function.ty(value));
        match inst {
            Inst::Unary(..) | Inst::Binary(..) | Inst::Compare(..) | Inst::Select(..) | Inst::ThreadLocal { .. } => {
                Some(self.rewrite(inst, ty).unwrap_or_else(|| self.number(inst, ty, Some(value))))
            }
            Inst::Load { .. } => self.load(value),
            Inst::Store { .. } => self.store(value),
            Inst::Phi(list) => self.phi(value, list),
            Inst::Copy { .. } | Inst::Fill { .. } => self.transfer(value),
            Inst::Call(call) if call.flags.has(CallFlags::BUILTIN) => self.library_call(value, call),
            Inst::Intrinsic(Intrinsic::IsConstant, operand) => {
                self.function.constant_bits(operand).map(|_| self.int(ty, 1))
            }
            Inst::Intrinsic(Intrinsic::ObjectSize, address) => {
                self.room_at(address, 0).map(|room| self.int(ty, room as i64))
            }
            Inst::Branch { .. } | Inst::Switch { .. } => {
                self.terminator(value);
                None
            }
            _ => None,
        }
    }

    /// A simpler way to compute a pure instruction, if a rule has one.
    #[inline]
    fn rewrite(&mut self, inst: Inst, ty: Ty) -> Option<Value> {
        let function = &*self.function;
        if let Some(bits) = fold::instruction(function, inst, ty, |operand| function.constant_bits(operand)) {
            return Some(self.function.constant(ty, bits));
        }
        self.depth += 1;
        match inst {
            _ if self.depth > 24 => None,
            Inst::Unary(op, operand) => self.unary_rules(op, ty, operand),
            Inst::Binary(op, wrap, left, right) if ty.is_narrow_int() => self.binary_rules(op, wrap, left, right),
            Inst::Binary(op, _, left, right) if ty.is_float() => self.float_rules(op, left, right),
            Inst::Compare(predicate, left, right) => self.compare_rules(predicate, ty, left, right),
            Inst::Select(test, yes, no) => self.select_rules(test, yes, no),
            _ => None,
        }
    }

    /// The value of a pure instruction: a simpler one, an equal one that dominates this point, or a new one.
    fn make(&mut self, inst: Inst, ty: Ty) -> Value {
        self.rewrite(inst, ty).unwrap_or_else(|| self.number(inst, ty, None))
    }

    #[inline]
    fn number(&mut self, inst: Inst, ty: Ty, existing: Option<Value>) -> Value {
        let key = match inst {
            Inst::Binary(op, _, left, right) if op.is_commutative() => {
                Inst::Binary(op, Wrap::Around, left.min(right), left.max(right))
            }
            Inst::Binary(op, _, left, right) => Inst::Binary(op, Wrap::Around, left, right),
            _ => inst,
        };
        let (function, entry) = (&mut *self.function, self.numbered.entry((key, ty)));
        if let Entry::Occupied(known) = &entry
            && function
                .block_of(*known.get())
                .is_some_and(|home| self.context.graph.dominators.dominates(home, self.block))
        {
            if let (Inst::Binary(_, wrap, ..), Inst::Binary(_, Wrap::Around, ..)) = (&mut function[*known.get()], inst)
            {
                *wrap = Wrap::Around;
            }
            return *known.get();
        }
        let value = existing.unwrap_or_else(|| function.insert(self.at, inst, ty));
        entry.insert_entry(value);
        if ty.is_narrow_int() {
            let zeros = !self.possible_ones_of(inst, ty);
            self.knowledge_of(value).zeros = zeros;
        }
        value
    }

    fn phi(&mut self, phi: Value, list: ir::List<ir::Incoming>) -> Option<Value> {
        let function = &*self.function;
        let values = function[list].iter().map(|entry| entry.value);
        let defined = values.clone().filter(|&value| function[value] != Inst::Undefined);
        let dominators = &self.context.graph.dominators;
        let is_available = |value: Value| {
            function.block_of(value).is_none_or(|home| home != self.block && dominators.dominates(home, self.block))
        };
        // Where a loop has lost its usual way in, the value may come from a block that is still to be simplified.
        let is_final =
            |value: Value| function.block_of(value).is_none_or(|home| !dominators.precedes(self.block, home));
        let only = ssa::only_value(values.clone(), phi)
            .filter(|&only| is_final(only))
            .or_else(|| ssa::only_value(defined, phi).filter(|&only| is_available(only)));
        if only.is_none() && function.ty(phi).is_narrow_int() {
            let zeros = !values.fold(0, |ones, value| ones | self.possible_ones(value));
            self.knowledge_of(phi).zeros = zeros;
        }
        only.or_else(|| self.equal_phi(phi, list))
    }

    /// An earlier phi of the block with the same entries.
    fn equal_phi(&self, phi: Value, list: ir::List<ir::Incoming>) -> Option<Value> {
        let function = &*self.function;
        let mut earlier = std::iter::successors(function.previous(phi), |&value| function.previous(value)).take(8);
        earlier.find(|&other| matches!(function[other], Inst::Phi(entries) if function[entries] == function[list]))
    }

    fn terminator(&mut self, terminator: Value) {
        if let Inst::Branch { condition, then, otherwise, hint } = self.function[terminator] {
            let (condition, holds) = self.truth(condition);
            let (then, otherwise, hint) =
                if holds { (then, otherwise, hint) } else { (otherwise, then, hint.negated()) };
            self.function[terminator] = Inst::Branch { condition, then, otherwise, hint };
            // The graph's edges are in the order of the targets.
            self.change = self.change.max(Change::Graph.when(!holds));
        }
        let function = &*self.function;
        let bits_of = |value| if function[value] == Inst::Undefined { Some(0) } else { function.constant_bits(value) };
        if let Some(kept) = fold::destination(function, function[terminator], bits_of) {
            keep_only_edge(self.function, self.block, kept);
            let dropped = self.context.graph.cfg.successors(self.block).iter().filter(|&&to| to != kept);
            dropped.for_each(|&to| self.lose_edge(to));
            self.change = Change::Graph;
        }
    }

    #[inline]
    fn knowledge_of(&mut self, value: Value) -> &mut Knowledge {
        if value.index() >= self.knowledge.len() {
            self.knowledge.resize(self.function.value_count() + 16, Knowledge::default());
        }
        &mut self.knowledge[value.index()]
    }

    fn learn(&mut self, condition: Condition) {
        let number = self.facts.len() as u32 + 1;
        let previous = std::mem::replace(&mut self.knowledge_of(condition.left).fact, number);
        self.facts.push(Fact { condition, block: self.block, previous });
    }

    fn forget_facts(&mut self) {
        let dominators = &self.context.graph.dominators;
        while let Some(fact) = self.facts.pop_if(|fact| !dominators.dominates(fact.block, self.block)) {
            self.knowledge[fact.condition.left.index()].fact = fact.previous;
        }
    }

    #[inline]
    fn facts_about(&self, value: Value) -> impl Iterator<Item = &Condition> {
        let numbered = |number: u32| self.facts.get((number as usize).wrapping_sub(1));
        let latest = self.knowledge.get(value.index()).and_then(|knowledge| numbered(knowledge.fact));
        std::iter::successors(latest, move |fact| numbered(fact.previous))
            .take(FACTS_CONSULTED)
            .map(|fact| &fact.condition)
    }

    /// Whether a condition is known to hold here, or known not to.
    fn decide(&self, condition: Condition) -> Option<bool> {
        let function = &*self.function;
        let by_bits = || {
            Range::up_to(self.possible_ones(condition.left), function.ty(condition.left))
                .decides(condition.range(function)?)
        };
        let mut facts = condition.values().flat_map(|value| self.facts_about(value));
        facts
            .find_map(|fact| fact.implies(&condition, function))
            .or_else(by_bits)
            .or_else(|| condition.by_address(function))
    }

    fn is_non_negative(&self, value: Value) -> bool {
        let ty = self.function.ty(value);
        let non_negative = Range::up_to(ty.mask() >> 1, ty);
        self.possible_ones(value) <= non_negative.span
            || self
                .facts_about(value)
                .any(|fact| fact.range(self.function).is_some_and(|range| non_negative.contains(range)))
    }

    /// The bits of a narrow integer that may be set.
    #[inline]
    fn possible_ones(&self, value: Value) -> u64 {
        let ty = self.function.ty(value);
        match self.function[value] {
            Inst::Const(number) => ty.unsigned(number),
            _ => !self.knowledge.get(value.index()).map_or(0, |knowledge| knowledge.zeros) & ty.mask(),
        }
    }

    fn possible_ones_of(&self, inst: Inst, ty: Ty) -> u64 {
        use BinaryOp::*;
        let smeared = |ones: u64| u64::MAX.checked_shr(ones.leading_zeros()).unwrap_or(0);
        let above = |zeros: u32| u64::MAX.checked_shl(zeros).unwrap_or(0);
        let ones = match inst {
            Inst::Compare(..) => 1,
            Inst::Select(_, yes, no) => self.possible_ones(yes) | self.possible_ones(no),
            Inst::Unary(UnaryOp::ZeroExtend | UnaryOp::Truncate, operand) => self.possible_ones(operand),
            Inst::Unary(UnaryOp::CountOnes, _) => 2 * u64::from(ty.bits()) - 1,
            Inst::Binary(op, _, left, right) => {
                let count = self
                    .function
                    .as_int(right)
                    .and_then(|count| u32::try_from(count).ok())
                    .filter(|&count| count < ty.bits());
                let (left, right) = (self.possible_ones(left), self.possible_ones(right));
                let bounded = |most: Option<u64>| most.filter(|&most| most <= ty.mask()).map_or(u64::MAX, smeared);
                match (op, count) {
                    (And, _) => left & right,
                    (Or | Xor, _) => left | right,
                    (Add, _) => bounded(left.checked_add(right)) & above((left | right).trailing_zeros()),
                    (Mul, _) => {
                        bounded(left.checked_mul(right)) & above(left.trailing_zeros() + right.trailing_zeros())
                    }
                    (ShiftLeft, Some(count)) => left << count,
                    (UnsignedShiftRight, Some(count)) => left >> count,
                    (UnsignedShiftRight | UnsignedDiv, _) => smeared(left),
                    (UnsignedRem, _) => smeared(left.min(right)),
                    _ => u64::MAX,
                }
            }
            _ => u64::MAX,
        };
        ones & ty.mask()
    }

    fn int(&mut self, ty: Ty, number: i64) -> Value {
        self.function.int(ty, number)
    }

    fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Value) -> Value {
        self.make(Inst::Unary(op, operand), ty)
    }

    fn binary(&mut self, op: BinaryOp, wrap: Wrap, left: Value, right: Value) -> Value {
        self.make(Inst::Binary(op, wrap, left, right), self.function.ty(left))
    }

    /// A shift's constant count is an `i32`, so that equal shifts look equal.
    fn binary_int(&mut self, op: BinaryOp, wrap: Wrap, left: Value, number: i64) -> Value {
        let right = self.int(if op.is_shift() { Ty::I32 } else { self.function.ty(left) }, number);
        self.binary(op, wrap, left, right)
    }

    fn compare_int(&mut self, predicate: Predicate, ty: Ty, left: Value, number: i64) -> Value {
        let right = self.int(self.function.ty(left), number);
        self.make(Inst::Compare(predicate, left, right), ty)
    }

    fn resize(&mut self, value: Value, ty: Ty, extension: UnaryOp) -> Value {
        match self.function.ty(value).cmp(&ty) {
            std::cmp::Ordering::Less => self.unary(extension, ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.unary(UnaryOp::Truncate, ty, value),
        }
    }

    /// `value` as an operation with a constant on the right.
    #[inline]
    fn with_constant(&self, value: Value) -> Option<(BinaryOp, Wrap, Value, i64)> {
        let Inst::Binary(op, wrap, left, right) = self.function[value] else { return None };
        Some((op, wrap, left, self.function.as_int(right).filter(|_| self.function.ty(value).is_narrow_int())?))
    }
}
