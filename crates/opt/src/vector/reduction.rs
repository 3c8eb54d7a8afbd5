//! Integers that a loop accumulates in a way for which the order does not matter, so that each lane can keep its own.

use ir::{BinaryOp, Function, Inst, Predicate, Ty, UnaryOp, Value};
use smallvec::{SmallVec, smallvec};

use super::lanes::Lanes;
use crate::loops::induction::Shape;
use BinaryOp::*;

#[derive(Clone, Copy)]
enum Kind {
    Combined(BinaryOp),
    /// Of two values, the first is kept if this holds of them.
    Extreme(Predicate),
}

#[derive(Clone, Copy)]
pub struct Reduction {
    pub phi: Value,
    pub start: Value,
    pub next: Value,
    kind: Kind,
}

impl Reduction {
    pub fn of(function: &Function, shape: &Shape, phi: Value, latch: ir::Block) -> Option<Reduction> {
        let (Inst::Phi(list), true) = (function[phi], function.ty(phi).is_narrow_int()) else { return None };
        let [start, next] = [shape.preheader, latch].map(|from| function.incoming_from(list, from));
        // Whatever in the loop depends on the phi, in order.
        let mut chain: SmallVec<[Value; 8]> = smallvec![phi];
        for value in shape.insts(function).filter(|&value| value != phi) {
            let mut depends = false;
            function.for_each_operand(value, |operand| depends |= chain.contains(&operand));
            chain.extend(depends.then_some(value));
        }
        let feeds_other = function
            .phis(shape.header)
            .any(|(other, list)| other != phi && chain.contains(&function.incoming_from(list, latch)));
        let kind = extreme(function, &chain).or_else(|| combined(function, &chain))?;
        (chain.last() == Some(&next) && !feeds_other).then_some(Reduction { phi, start, next, kind })
    }

    /// What each lane starts with.
    pub fn initial(&self, lanes: &mut Lanes) -> Value {
        let lane = lanes.editor.ty(self.phi);
        match self.kind {
            Kind::Combined(And) | Kind::Extreme(_) => lanes.splat(self.start, lane),
            Kind::Combined(_) => lanes.constant(lane, |_| 0),
        }
    }

    /// The scalar that the lanes come to.
    pub fn result(&self, lanes: &mut Lanes, mut vector: Value) -> Option<Value> {
        let lane = lanes.lane(vector);
        for halving in (0..lanes.count.ilog2()).rev() {
            let upper = lanes.shift(BytesDown, vector, lane.bytes() << halving);
            vector = match self.kind {
                Kind::Combined(op) => lanes.editor.binary(op, vector, upper),
                Kind::Extreme(predicate) => {
                    let keeps_first = lanes.compare(predicate, vector, upper)?;
                    lanes.select(keeps_first, vector, upper)
                }
            };
        }
        let total = lanes.first(vector, lane);
        Some(if let Kind::Combined(op) = self.kind { lanes.editor.binary(op, total, self.start) } else { total })
    }
}

fn extreme(function: &Function, chain: &[Value]) -> Option<Kind> {
    let &[phi, test, choice] = chain else { return None };
    let (Inst::Compare(predicate, left, right), Inst::Select(tested, yes, no)) = (function[test], function[choice])
    else {
        return None;
    };
    let is_order = tested == test && !predicate.is_equality() && (yes == phi) != (no == phi);
    match () {
        _ if is_order && (yes, no) == (left, right) => Some(Kind::Extreme(predicate)),
        _ if is_order && (yes, no) == (right, left) => Some(Kind::Extreme(predicate.swapped())),
        _ => None,
    }
}

/// Each link of the chain must be the phi combined with something else, in at least the phi's own bits.
fn combined(function: &Function, chain: &[Value]) -> Option<Kind> {
    let (mut found, ty): (Option<BinaryOp>, Ty) = (None, function.ty(chain[0]));
    let is_link = |value: Value| chain.contains(&value);
    for &value in &chain[1..] {
        let op = match function[value] {
            Inst::Binary(op @ (Add | And | Or | Xor), _, left, right) if is_link(left) != is_link(right) => op,
            Inst::Binary(Sub, _, _, right) if !is_link(right) => Add,
            Inst::Unary(UnaryOp::Truncate | UnaryOp::ZeroExtend | UnaryOp::SignExtend, _)
                if function.ty(value) >= ty =>
            {
                continue;
            }
            Inst::Select(test, yes, no) if !is_link(test) && is_link(yes) && is_link(no) => continue,
            Inst::Phi(list) if function[list].iter().all(|entry| is_link(entry.value)) => continue,
            _ => return None,
        };
        if *found.get_or_insert(op) != op {
            return None;
        }
    }
    found.map(Kind::Combined)
}
