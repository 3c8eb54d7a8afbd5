//! Addresses that move by a constant stride in each iteration, and any value's worth in a given iteration.

use base::Symbol;
use ir::{BinaryOp, Editor, Function, Inst, UnaryOp, Value};
use smallvec::SmallVec;

use crate::loops::induction::Shape;

const DEEPEST: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    /// As it is in the first iteration.
    Value(Value),
    Symbol(Symbol),
}

/// A sum of multiples of terms, a constant, and `stride` for each iteration so far.
#[derive(Clone, Default)]
pub struct Linear {
    terms: SmallVec<[(Term, i64); 4]>,
    constant: i64,
    pub stride: i64,
    /// Extensions of narrow values, with their strides. The sum is right only if none of these wraps around.
    pub extensions: SmallVec<[(Value, i64); 1]>,
}

/// Whether it is a load that gives the same in each iteration, unless the loop stores there.
pub fn is_fixed_load(function: &Function, shape: &Shape, value: Value) -> bool {
    matches!(function[value], Inst::Load { address, .. } if shape.is_invariant(function, address))
}

impl Linear {
    pub fn of(function: &Function, shape: &Shape, address: Value, offset: i32) -> Option<Linear> {
        let mut sum = Linear { constant: offset.into(), ..Linear::default() };
        sum.add(function, shape, address, 1, 0)?;
        sum.terms.retain(|(_, factor)| *factor != 0);
        sum.terms.sort_unstable();
        sum.stride = function.pointer.signed(sum.stride);
        Some(sum)
    }

    /// How far `other` is after this in every iteration, if that is constant.
    pub fn distance_to(&self, other: &Linear) -> Option<i64> {
        (self.terms == other.terms).then(|| other.constant.wrapping_sub(self.constant))
    }

    fn add(&mut self, function: &Function, shape: &Shape, value: Value, factor: i64, depth: u32) -> Option<()> {
        use BinaryOp::*;
        let mut add = |value, times: i64| self.add(function, shape, value, factor.wrapping_mul(times), depth + 1);
        let (term, constant, stride) = match function[value] {
            Inst::Const(number) => (None, number, 0),
            Inst::Global { symbol, offset, .. } => (Some(Term::Symbol(symbol)), offset, 0),
            _ if depth > DEEPEST => (shape.is_invariant(function, value).then_some(Term::Value(value))?.into(), 0, 0),
            Inst::Binary(op @ (Add | Offset | Sub), _, left, right) => {
                return add(left, 1).and(add(right, if op == Sub { -1 } else { 1 }));
            }
            Inst::Binary(Mul, _, left, right) if let Some(times) = function.as_int(right) => return add(left, times),
            Inst::Binary(ShiftLeft, _, left, right) if let Some(count @ 0..32) = function.as_int(right) => {
                return add(left, 1 << count);
            }
            _ => (Some(Term::Value(value)), 0, self.stride_of_term(function, shape, value, depth)?),
        };
        self.constant = self.constant.wrapping_add(factor.wrapping_mul(constant));
        self.stride = self.stride.wrapping_add(factor.wrapping_mul(stride));
        match self.terms.iter_mut().find(|(known, _)| Some(*known) == term) {
            Some((_, total)) => *total = total.wrapping_add(factor),
            None => self.terms.extend(term.map(|term| (term, factor))),
        }
        Some(())
    }

    fn stride_of_term(&mut self, function: &Function, shape: &Shape, value: Value, depth: u32) -> Option<i64> {
        match function[value] {
            _ if shape.is_invariant(function, value) || is_fixed_load(function, shape, value) => Some(0),
            Inst::Unary(op @ (UnaryOp::Truncate | UnaryOp::ZeroExtend | UnaryOp::SignExtend), operand) => {
                let mut inner = Linear::default();
                inner.add(function, shape, operand, 1, depth + 1)?;
                let stride = function.ty(operand).signed(inner.stride);
                self.extensions.extend(inner.extensions);
                self.extensions.extend((op != UnaryOp::Truncate && stride != 0).then_some((value, stride)));
                Some(stride)
            }
            _ => function.as_int(shape.counters.iter().find(|counter| counter.phi == value)?.step),
        }
    }
}

/// Builds what `value` is in the iteration with this number, if it follows from counters and invariants alone.
pub fn in_iteration(editor: &mut Editor, shape: &Shape, value: Value, iteration: Value) -> Option<Value> {
    fn build(editor: &mut Editor, shape: &Shape, value: Value, iteration: Value, depth: u32) -> Option<Value> {
        let function = &*editor.function;
        if shape.is_invariant(function, value) {
            return Some(value);
        }
        if let Some(counter) = shape.counters.iter().find(|counter| counter.phi == value) {
            return Some(counter.after(editor, iteration));
        }
        let is_pure = matches!(function[value], Inst::Unary(..) | Inst::Binary(..) | Inst::Compare(..));
        if !is_pure && !is_fixed_load(function, shape, value) || depth > DEEPEST + 1 {
            return None;
        }
        let (copy, before, mut is_whole) = (editor.function.duplicate(value), editor.before, true);
        editor.function.map_operands(copy, |function, operand| {
            let built = build(&mut function.before(before), shape, operand, iteration, depth + 1);
            is_whole &= built.is_some();
            built.unwrap_or(operand)
        });
        editor.function.place_before(copy, before);
        is_whole.then_some(copy)
    }
    build(editor, shape, value, iteration, 0)
}
