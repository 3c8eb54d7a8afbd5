//! What a register holds above a narrow value. All arithmetic is 64 bits wide, and widening takes two shifts unless
//! the bits are right already.

use ir::{BinaryOp, Inst, Ty, UnaryOp, Value, Wrap};
use rustc_hash::FxHashSet;

use super::Selector;

/// How many values one question may look at.
const MOST_VISITED: usize = 500;
const MOST_INCOMING: usize = 8;

/// Whether the value was loaded by `Place::load`.
fn is_loaded(selector: &Selector, value: Value) -> bool {
    match selector.function[value] {
        Inst::Result(source, _) => matches!(selector.function[source], Inst::Call(_)),
        inst => matches!(inst, Inst::Load { .. } | Inst::Param(_) | Inst::Call(_)),
    }
}

/// Whether neither the sign bit nor any bit above the type is set.
fn is_small(selector: &Selector, value: Value) -> bool {
    let function = selector.function;
    match function[value] {
        Inst::Compare(..) | Inst::Unary(UnaryOp::ZeroExtend, _) => true,
        Inst::Const(number) => number >= 0,
        Inst::Binary(BinaryOp::And, _, _, mask) => function.as_int(mask).is_some_and(|mask| mask >= 0),
        Inst::Unary(UnaryOp::Truncate, wide) => match function[wide] {
            Inst::Binary(BinaryOp::UnsignedShiftRight, _, bits, count) => {
                let width = if let Inst::Unary(UnaryOp::ZeroExtend, narrow) = function[bits] { narrow } else { bits };
                let excess = i64::from(function.ty(width).bits()) - i64::from(function.ty(value).bits());
                function.as_int(count).is_some_and(|count| (excess.max(0) + 1..64).contains(&count))
            }
            _ => false,
        },
        _ => false,
    }
}

pub fn has_zeros_above(selector: &Selector, value: Value) -> bool {
    let function = selector.function;
    let is_clean = |value| is_small(selector, value) || function.ty(value) < Ty::I32 && is_loaded(selector, value);
    match function[value] {
        Inst::Phi(incoming) => {
            incoming.len() <= MOST_INCOMING && function[incoming].iter().all(|it| is_clean(it.value))
        }
        _ => is_clean(value),
    }
}

pub fn is_not_negative(selector: &Selector, value: Value) -> bool {
    selector.function.ty(value) == Ty::I64 && is_small(selector, value)
}

pub fn has_sign_above(selector: &Selector, value: Value) -> bool {
    has_sign(selector, value, &mut FxHashSet::default())
}

/// A value that is met again is taken on trust: around a loop, it is right if all that enters is.
fn has_sign(selector: &Selector, value: Value, visited: &mut FxHashSet<Value>) -> bool {
    use BinaryOp::*;
    let (function, ty) = (selector.function, selector.function.ty(value));
    if visited.contains(&value) || is_small(selector, value) || ty == Ty::I32 && is_loaded(selector, value) {
        return true;
    } else if visited.len() == MOST_VISITED {
        return false;
    }
    visited.insert(value);
    let mut all = |values: &[Value]| values.iter().all(|&value| has_sign(selector, value, visited));
    let is_widened =
        |wide: Value| matches!(function[wide], Inst::Unary(UnaryOp::SignExtend, narrow) if function.ty(narrow) <= ty);
    match function[value] {
        Inst::Const(_) | Inst::Unary(UnaryOp::SignExtend, _) => true,
        Inst::Unary(UnaryOp::Not, operand) => all(&[operand]),
        Inst::Binary(And | Or | Xor, _, left, right) | Inst::Select(_, left, right) => all(&[left, right]),
        // Unoptimised code wraps around even where C leaves overflow undefined.
        Inst::Binary(Add | Sub | Mul, Wrap::Never, left, right) => selector.options.optimise && all(&[left, right]),
        Inst::Phi(incoming) => function[incoming].iter().all(|incoming| all(&[incoming.value])),
        Inst::Unary(UnaryOp::Truncate, wide) => {
            matches!(function[wide], Inst::Binary(SignedShiftRight | SignedRem, _, left, _) if is_widened(left))
        }
        _ => false,
    }
}
