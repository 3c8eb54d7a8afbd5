//! Values that change by a fixed step in each iteration, and how many iterations there are.

use ir::{BinaryOp, Block, Editor, Function, Inst, Loop, Predicate, Ty, UnaryOp, Value, Wrap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::Graph;

/// A phi of the header to which every iteration adds the same amount.
#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: Value,
    pub start: Value,
    /// The addition, and what it adds.
    pub next: Value,
    pub step: Value,
    pub wrap: Wrap,
}

impl Counter {
    /// Builds its value after an unsigned number of steps.
    pub fn after(&self, editor: &mut Editor, steps: Value) -> Value {
        let op = if let Inst::Binary(op, ..) = editor.function[self.next] { op } else { BinaryOp::Add };
        let steps = editor.resize(steps, editor.ty(self.phi), UnaryOp::ZeroExtend);
        let moved = editor.binary(BinaryOp::Mul, steps, self.step);
        editor.binary(op, self.start, moved)
    }
}

/// A natural loop with a preheader.
pub struct Shape<'a> {
    pub graph: &'a Graph,
    pub this: Loop,
    pub header: Block,
    pub preheader: Block,
    pub counters: SmallVec<[Counter; 4]>,
}

/// The test at a loop's only latch: it goes round again while `counter predicate limit`.
#[derive(Clone, Copy)]
pub struct ExitTest {
    pub latch: Block,
    pub exit: Block,
    pub counter: Counter,
    /// It compares the counter after its step.
    is_after_step: bool,
    /// The first step does not wrap around.
    starts_clear: bool,
    predicate: Predicate,
    limit: Value,
    step: i64,
}

impl<'a> Shape<'a> {
    pub fn of(function: &Function, graph: &'a Graph, this: Loop) -> Option<Shape<'a>> {
        let (header, preheader) = (graph.loops.all[this].header, graph.preheader(function, this)?);
        let mut shape = Shape { graph, this, header, preheader, counters: SmallVec::new() };
        shape.counters = function.phis(header).filter_map(|(phi, list)| shape.counter(function, phi, list)).collect();
        Some(shape)
    }

    fn counter(&self, function: &Function, phi: Value, list: ir::List<ir::Incoming>) -> Option<Counter> {
        let mut from_latches =
            function[list].iter().filter(|entry| entry.block != self.preheader).map(|entry| entry.value);
        let next = from_latches
            .next()
            .filter(|&next| function.ty(phi).is_narrow_int() && from_latches.all(|other| other == next))?;
        let (step, wrap) = match function[next] {
            Inst::Binary(BinaryOp::Add | BinaryOp::Offset, wrap, base, step) if base == phi => (step, wrap),
            Inst::Binary(BinaryOp::Add, wrap, step, base) if base == phi => (step, wrap),
            _ => return None,
        };
        self.is_invariant(function, step).then(|| Counter {
            phi,
            start: function.incoming_from(list, self.preheader),
            next,
            step,
            wrap,
        })
    }

    pub fn blocks(&self) -> &'a [Block] {
        self.graph.loops.blocks(self.this)
    }

    pub fn insts(&self, function: &Function) -> impl Iterator<Item = Value> {
        self.blocks().iter().flat_map(|&block| function.insts(block))
    }

    /// How many times the loop itself uses each value.
    pub fn uses_inside(&self, function: &Function) -> FxHashMap<Value, u32> {
        let mut uses = FxHashMap::default();
        self.insts(function).for_each(|value| function.for_each_operand(value, |it| *uses.entry(it).or_default() += 1));
        uses
    }

    /// Whether `value` is defined outside the loop.
    pub fn is_invariant(&self, function: &Function, value: Value) -> bool {
        function.block_of(value).is_none_or(|block| !self.graph.loops.contains(self.this, block))
    }

    pub fn before<'f>(&self, function: &'f mut Function) -> Editor<'f> {
        let end = function.terminator(self.preheader);
        function.before(end)
    }

    /// Makes a new counter, stepped just before `place`, which must come before every latch.
    pub fn add_counter(
        &self,
        function: &mut Function,
        op: (BinaryOp, Wrap),
        start: Value,
        step: Value,
        place: Value,
    ) -> Counter {
        let phi = function.create(Inst::Phi(ir::List::EMPTY), function.ty(start), function.span(place));
        function.place_first(phi, self.header);
        let next = function.insert(place, Inst::Binary(op.0, op.1, phi, step), function.ty(start));
        function.add_incoming(phi, self.preheader, start);
        self.graph.latches(self.this).iter().for_each(|&latch| function.add_incoming(phi, latch, next));
        Counter { phi, start, next, step, wrap: op.1 }
    }

    /// The latch's test, if it is of a counter that cannot step past its limit unnoticed.
    pub fn exit_test(&self, function: &Function) -> Option<ExitTest> {
        use Predicate::*;
        let &[latch] = self.graph.latches(self.this) else { return None };
        let Inst::Branch { condition, then, otherwise, .. } = function[function.terminator(latch)] else { return None };
        let exit = Some(if then == self.header { otherwise } else { then })
            .filter(|&exit| !self.graph.loops.contains(self.this, exit))?;
        let (predicate, tested, limit) = match function[condition] {
            Inst::Compare(predicate, left, right) if self.is_invariant(function, right) => {
                (predicate, left, Some(right))
            }
            Inst::Compare(predicate, left, right) if self.is_invariant(function, left) => {
                (predicate.swapped(), right, Some(left))
            }
            _ => (Ne, condition, None),
        };
        let predicate = if then == self.header { predicate } else { predicate.negated()? };
        let counter = *self.counters.iter().find(|counter| tested == counter.phi || tested == counter.next)?;
        let (step, ty) = (
            function.as_int(counter.step).filter(|step| (1..1 << 30).contains(&step.unsigned_abs()))?,
            function.ty(tested),
        );
        let is_pointer = matches!(function[counter.next], Inst::Binary(BinaryOp::Offset, ..));
        let is_bounded = counter.wrap == Wrap::Never && predicate.is_signed() || is_pointer && predicate.is_unsigned();
        // Far enough from the end of the range for one more step.
        let has_margin = |value: Value| {
            function.as_int(value).is_some_and(|it| {
                let rank = ty.unsigned(if predicate.is_signed() { it.wrapping_sub(ty.signed_min()) } else { it });
                (if step > 0 { ty.mask() - rank } else { rank }) >= step.unsigned_abs()
            })
        };
        let is_countable = match (predicate.unsigned(), step) {
            (Ne | UnsignedLt, 1) | (Ne | UnsignedGt, -1) => true,
            (Ne, _) => is_pointer,
            (UnsignedLt | UnsignedLe, 1..) | (UnsignedGt | UnsignedGe, ..0) => {
                is_bounded || limit.is_some_and(has_margin)
            }
            _ => false,
        };
        let limit = limit.unwrap_or(condition);
        is_countable.then_some(ExitTest {
            latch,
            exit,
            counter,
            is_after_step: tested == counter.next,
            starts_clear: is_bounded || has_margin(counter.start),
            predicate,
            limit,
            step,
        })
    }
}

impl ExitTest {
    /// A branch on the counter itself compares it with zero.
    fn tests_zero(&self) -> bool {
        self.limit == self.counter.phi || self.limit == self.counter.next
    }

    /// Builds the number of times that the latch goes back to the header, unsigned, in the counter's type.
    pub fn repeats(&self, editor: &mut Editor) -> Value {
        let ty = editor.ty(self.counter.phi);
        let limit = if self.tests_zero() { editor.int(ty, 0) } else { self.limit };
        // Counting from the start itself repeats the test that guards most loops, which then folds away.
        let is_from_start = self.is_after_step && self.starts_clear && self.predicate != Predicate::Ne;
        let first_step = if self.is_after_step && !is_from_start { self.step } else { 0 };
        let first = editor.binary_int(BinaryOp::Add, self.counter.start, first_step);
        let (far, near) = if self.step > 0 { (limit, first) } else { (first, limit) };
        let distance = editor.binary(BinaryOp::Sub, far, near);
        if self.predicate == Predicate::Ne {
            return editor.binary_int(BinaryOp::UnsignedDiv, distance, self.step.abs());
        }
        let is_strict = matches!(self.predicate.unsigned(), Predicate::UnsignedLt | Predicate::UnsignedGt);
        let room = editor.binary_int(BinaryOp::Add, distance, -i64::from(is_strict));
        let whole_steps = editor.binary_int(BinaryOp::UnsignedDiv, room, self.step.abs());
        let (repeats, none) =
            (editor.binary_int(BinaryOp::Add, whole_steps, (!is_from_start).into()), editor.int(ty, 0));
        let goes_on = editor.compare(self.predicate, Ty::I32, first, limit);
        editor.select(goes_on, repeats, none)
    }

    /// The same number, if it is constant.
    pub fn constant_repeats(&self, function: &mut Function, shape: &Shape) -> Option<u64> {
        if function.as_int(self.counter.start).is_none() || !self.tests_zero() && function.as_int(self.limit).is_none()
        {
            return None;
        }
        let repeats = self.repeats(&mut shape.before(function));
        evaluate(function, repeats).map(|bits| bits as u64)
    }

    /// [`ExitTest::repeats`] as a `ty`.
    pub fn repeats_as(&self, editor: &mut Editor, ty: Ty) -> Value {
        let repeats = self.repeats(editor);
        editor.resize(repeats, ty, UnaryOp::ZeroExtend)
    }
}

/// The value of an expression that has just been built from constants.
pub fn evaluate(function: &Function, value: Value) -> Option<u128> {
    fn within(function: &Function, value: Value, depth: u32) -> Option<u128> {
        let bits_of = |operand| within(function, operand, depth.checked_sub(1)?);
        function
            .constant_bits(value)
            .or_else(|| crate::fold::instruction(function, function[value], function.ty(value), bits_of))
    }
    within(function, value, 12)
}
