//! Strength reduction: addresses and products that follow a counter get counters of their own.
//!
//! If the old counter then serves only the exit test, that test is made on a new one instead. Where it has to stay,
//! an address that is just a base plus the scaled counter stays too, since it costs nothing to form.

use cranelift_entity::EntityRef;
use ir::{BinaryOp, Editor, Function, Hint, Inst, Predicate, Ty, Value, Wrap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::induction::{Counter, ExitTest, Shape, evaluate};
use crate::pipeline::{Change, Context};

/// More walking pointers than this cost more steps than one index does.
const MOST_POINTERS: usize = 2;
const MOST_REDUCED: usize = 5;

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let graph = &context.graph;
    let mut uses = None;
    let mut remarks = Vec::new();
    for (this, _) in graph.loops.all.iter().filter(|(_, data)| !data.has_children) {
        let Some(shape) = Shape::of(function, graph, this) else { continue };
        for &counter in &shape.counters {
            if function.ty(counter.phi) == function.pointer
                && matches!(function[counter.next], Inst::Binary(BinaryOp::Add, ..))
            {
                let uses = uses.get_or_insert_with(|| crate::graph::count_uses(function));
                let family = Family::of(function, &shape, counter, uses);
                remarks.extend(family.reduce(function).map(|text| (function.span(counter.next), text)));
            }
        }
    }
    remarks.iter().for_each(|&(span, text)| context.remark(span, || text.into()));
    Change::Instructions.when(!remarks.is_empty())
}

/// The values that are a linear function of one counter.
struct Family<'a> {
    shape: &'a Shape<'a>,
    counter: Counter,
    /// Those that something outside the family uses, other than the exit test.
    exported: SmallVec<[Value; 8]>,
    is_used_after: bool,
    test: Option<ExitTest>,
}

impl<'a> Family<'a> {
    fn of(function: &Function, shape: &'a Shape<'a>, counter: Counter, uses: &[u32]) -> Family<'a> {
        use BinaryOp::*;
        let only_use = |value: Value| uses.get(value.index()) == Some(&1);
        let test = shape.exit_test(function).filter(|test| test.counter.phi == counter.phi);
        let exit_compare = test.and_then(|test| match function[function.terminator(test.latch)] {
            Inst::Branch { condition, .. } if matches!(function[condition], Inst::Compare(..)) => {
                only_use(condition).then_some(condition)
            }
            _ => Some(function.terminator(test.latch)),
        });
        // Each member, with how many of its uses have been seen.
        let mut members = FxHashMap::from_iter([(counter.phi, 0), (counter.next, 1)]);
        let mut exported = SmallVec::new();
        for value in shape.insts(function).filter(|&value| value != counter.phi) {
            let (is_member, is_invariant) =
                (|value| members.contains_key(&value), |value| shape.is_invariant(function, value));
            let joins = match function[value] {
                Inst::Binary(Add | Sub | Mul | Offset, _, left, right) => {
                    is_member(left) && is_invariant(right) || is_invariant(left) && is_member(right)
                }
                Inst::Binary(ShiftLeft, _, left, count) => {
                    is_member(left) && function.as_int(count).is_some_and(|count| (0..32).contains(&count))
                }
                _ => false,
            };
            function.for_each_operand(value, |operand| {
                if let Some(seen) = members.get_mut(&operand) {
                    *seen += 1;
                    if !joins && Some(value) != exit_compare && !exported.contains(&operand) {
                        exported.push(operand);
                    }
                }
            });
            if joins {
                members.entry(value).or_insert(0);
            }
        }
        let is_used_after = members.iter().any(|(member, &seen)| uses.get(member.index()) != Some(&seen));
        Family { shape, counter, exported, is_used_after, test: test.filter(|_| exit_compare.is_some()) }
    }

    fn reduce(&self, function: &mut Function) -> Option<&'static str> {
        let is_address = |&value: &Value| matches!(function[value], Inst::Binary(BinaryOp::Offset, ..));
        let retires = !self.is_used_after
            && (1..=MOST_POINTERS).contains(&self.exported.len())
            && self.exported.iter().all(is_address);
        let walks_only = self.test.filter(|_| retires && self.has_constant_stride(function));
        let mut chosen: SmallVec<[Value; 8]> = self
            .exported
            .iter()
            .copied()
            .filter(|&value| walks_only.is_some() || self.cost(function, value) > 0)
            .collect();
        chosen.truncate(MOST_REDUCED);
        let editor = &mut self.shape.before(function);
        let planned: SmallVec<[_; 8]> =
            chosen.iter().map(|&value| (value, self.initial(editor, value), self.stride(editor, value))).collect();
        let mut first = None;
        for (value, start, step) in planned {
            let op =
                if let Inst::Binary(BinaryOp::Offset, ..) = function[value] { BinaryOp::Offset } else { BinaryOp::Add };
            let place = match self.shape.graph.latches(self.shape.this) {
                &[latch] => function.terminator(latch),
                _ => self.counter.next,
            };
            let reduced = self.shape.add_counter(function, (op, Wrap::Around), start, step, place);
            first = first.or(Some(reduced));
            self.redirect(function, value, reduced.phi);
        }
        if let (Some(test), Some(pointer)) = (walks_only, first) {
            self.replace_test(function, &test, pointer);
            return Some("the loop's counter is replaced by a pointer that walks the array");
        }
        first.map(|_| "a multiplication in the loop is replaced by an addition")
    }

    /// Points the loop's users at the new counter. Those after the loop keep the old value, which can sink to them.
    fn redirect(&self, function: &mut Function, old: Value, new: Value) {
        for value in self.shape.insts(function).collect::<Vec<_>>() {
            function.map_operands(value, |_, operand| if operand == old { new } else { operand });
        }
    }

    /// The first pointer must move by a constant, or reaching its end would not tell the last iteration.
    fn has_constant_stride(&self, function: &mut Function) -> bool {
        let stride = self.stride(&mut self.shape.before(function), self.exported[0]);
        evaluate(function, stride)
            .is_some_and(|bits| (1..1 << 20).contains(&function.pointer.signed(bits as i64).unsigned_abs()))
    }

    /// The operand through which a member depends on the counter, and the other one.
    fn parts(&self, function: &Function, member: Value) -> Option<(BinaryOp, Value, Value, bool)> {
        let Inst::Binary(op, _, left, right) = function[member] else { return None };
        let is_left = !self.shape.is_invariant(function, left);
        Some(if is_left { (op, left, right, true) } else { (op, right, left, false) })
    }

    /// How many instructions a member takes, beyond what an address can do by itself.
    fn cost(&self, function: &Function, member: Value) -> u32 {
        let chain = std::iter::successors(self.parts(function, member), |&(_, inner, ..)| self.parts(function, inner));
        let (mut cost, mut has_base, mut has_scale) = (0, false, false);
        let is_address = matches!(function[member], Inst::Binary(BinaryOp::Offset, ..));
        for (op, _, other, _) in chain {
            cost += match (op, function.as_int(other)) {
                (BinaryOp::Mul, _) => 2,
                _ if !is_address => 0,
                (BinaryOp::Add | BinaryOp::Offset, Some(_)) => 0,
                (BinaryOp::Offset, _) => u32::from(std::mem::replace(&mut has_base, true)),
                (BinaryOp::ShiftLeft, Some(0..=3)) => u32::from(std::mem::replace(&mut has_scale, true)),
                _ => 1,
            };
        }
        cost
    }

    /// Builds a member's value in the first iteration.
    fn initial(&self, editor: &mut Editor, member: Value) -> Value {
        let Some((op, inner, other, is_left)) = self.parts(editor.function, member) else { return self.counter.start };
        let inner = self.initial(editor, inner);
        if is_left { editor.binary(op, inner, other) } else { editor.binary(op, other, inner) }
    }

    /// Builds how much a member changes in each iteration.
    fn stride(&self, editor: &mut Editor, member: Value) -> Value {
        let Some((op, inner, other, is_left)) = self.parts(editor.function, member) else { return self.counter.step };
        let inner = self.stride(editor, inner);
        match op {
            BinaryOp::Mul | BinaryOp::ShiftLeft => editor.binary(op, inner, other),
            BinaryOp::Sub if !is_left => editor.binary_int(BinaryOp::Mul, inner, -1),
            _ => inner,
        }
    }

    fn replace_test(&self, function: &mut Function, test: &ExitTest, pointer: Counter) {
        let editor = &mut self.shape.before(function);
        let repeats = test.repeats(editor);
        let iterations = editor.binary_int(BinaryOp::Add, repeats, 1);
        let length = editor.binary(BinaryOp::Mul, iterations, pointer.step);
        let end = editor.binary(BinaryOp::Offset, pointer.start, length);
        let branch = function.terminator(test.latch);
        let condition = function.before(branch).compare(Predicate::Ne, Ty::I32, pointer.next, end);
        let Inst::Branch { then, otherwise, .. } = function[branch] else { return };
        let condition = if then == self.shape.header {
            condition
        } else {
            function.before(branch).compare_int(Predicate::Eq, Ty::I32, condition, 0)
        };
        function[branch] = Inst::Branch { condition, then, otherwise, hint: Hint::None };
    }
}
