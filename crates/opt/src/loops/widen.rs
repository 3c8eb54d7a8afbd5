//! Makes a signed counter as wide as an address, where the loop would otherwise extend it in every iteration.
//!
//! Since signed arithmetic does not overflow, an extension can be moved through it: `(long)(i + n)` is
//! `(long)i + (long)n`.

use ir::{BinaryOp, Function, Inst, Predicate, UnaryOp, Value, Wrap};
use rustc_hash::FxHashMap;

use super::induction::Shape;
use crate::pipeline::{Change, Context};

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let graph = &context.graph;
    let mut changed = false;
    for this in graph.loops.all.keys() {
        let Some(shape) = Shape::of(function, graph, this) else { continue };
        let mut widener = Widener { function, shape: &shape, wide: FxHashMap::default() };
        changed |= widener.run();
    }
    if changed {
        function.resolve_all();
    }
    Change::Instructions.when(changed)
}

struct Widener<'a> {
    function: &'a mut Function,
    shape: &'a Shape<'a>,
    wide: FxHashMap<Value, Value>,
}

impl Widener<'_> {
    fn run(&mut self) -> bool {
        let (function, shape) = (&*self.function, self.shape);
        if !shape
            .counters
            .iter()
            .any(|counter| counter.wrap == Wrap::Never && function.ty(counter.phi) < function.pointer)
        {
            return false;
        }
        let extended = |value: Value| match function[value] {
            Inst::Unary(UnaryOp::SignExtend, narrow)
                if function.ty(value) == function.pointer && self.is_linear(narrow, 4) =>
            {
                Some((value, narrow))
            }
            _ => None,
        };
        let extensions: Vec<(Value, Value)> = shape.insts(function).filter_map(extended).collect();
        for &(extension, narrow) in &extensions {
            let wide = self.widened(narrow);
            self.function.replace(extension, wide);
        }
        if !extensions.is_empty() {
            self.retire_narrow_counters();
        }
        !extensions.is_empty()
    }

    /// Whether `value` is a counter, combined without overflow with things that do not change.
    fn is_linear(&self, value: Value, depth: u32) -> bool {
        let is_invariant = |value| self.shape.is_invariant(self.function, value);
        match self.function[value] {
            _ if is_invariant(value) || depth == 0 => false,
            Inst::Binary(BinaryOp::ShiftLeft, Wrap::Never, left, count) => {
                self.function.as_int(count).is_some() && self.is_linear(left, depth - 1)
            }
            Inst::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, Wrap::Never, left, right) => {
                is_invariant(right) && self.is_linear(left, depth - 1)
                    || is_invariant(left) && self.is_linear(right, depth - 1)
            }
            _ => self.shape.counters.iter().any(|counter| counter.phi == value && counter.wrap == Wrap::Never),
        }
    }

    fn widened(&mut self, value: Value) -> Value {
        if let Some(&known) = self.wide.get(&value) {
            return known;
        }
        let pointer = self.function.pointer;
        let counter = self
            .shape
            .counters
            .iter()
            .find(|counter| value == counter.phi || value == counter.next && counter.wrap == Wrap::Never);
        let wide = match (counter, self.function[value]) {
            (Some(counter), _) => {
                let (start, step) = (self.widened(counter.start), self.widened(counter.step));
                let wide =
                    self.shape.add_counter(self.function, (BinaryOp::Add, Wrap::Never), start, step, counter.next);
                self.wide.extend([(counter.phi, wide.phi), (counter.next, wide.next)]);
                return self.wide[&value];
            }
            (_, Inst::Const(number)) => self.function.int(pointer, number),
            (_, Inst::Binary(op, wrap, left, right)) if !self.shape.is_invariant(self.function, value) => {
                let inst = Inst::Binary(op, wrap, self.widened(left), self.widened(right));
                self.function.insert(value, inst, pointer)
            }
            _ => self.shape.before(self.function).unary(UnaryOp::SignExtend, pointer, value),
        };
        self.wide.insert(value, wide);
        wide
    }

    /// The loop's tests use the wide counters, and any other use takes their low half.
    fn retire_narrow_counters(&mut self) {
        let shape = self.shape;
        let is_retired = |this: &Self, value: Value| {
            this.wide.contains_key(&value) && shape.counters.iter().any(|it| value == it.phi || value == it.next)
        };
        for value in shape.insts(self.function).collect::<Vec<_>>() {
            if let Inst::Compare(predicate, left, right) = self.function[value]
                && (predicate.is_signed() || matches!(predicate, Predicate::Eq | Predicate::Ne))
                && (is_retired(self, left) && shape.is_invariant(self.function, right)
                    || is_retired(self, right) && shape.is_invariant(self.function, left))
            {
                self.function[value] = Inst::Compare(predicate, self.widened(left), self.widened(right));
            }
        }
        for counter in shape.counters.iter().filter(|counter| self.wide.contains_key(&counter.phi)) {
            self.function[counter.next] = Inst::Unary(UnaryOp::Truncate, self.wide[&counter.next]);
            self.function.unlink(counter.phi);
            self.function[counter.phi] = Inst::Unary(UnaryOp::Truncate, self.wide[&counter.phi]);
            self.function.place_before(counter.phi, self.function.body_start(shape.header));
        }
    }
}
