//! Merges two branches on the same value into one test of a range, as in `c >= '0' && c <= '9'`.

use ir::{BinaryOp, Block, Function, Hint, Inst, Predicate, Ty, Value};

use crate::graph::keep_only_edge;
use crate::pipeline::{Change, Context};
use crate::simplify::facts::{Condition, Range};

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let cfg = &context.graph.cfg;
    let mut changed = false;
    // From the last, so that the second test may itself be the result of a merge.
    for &block in cfg.order.iter().rev() {
        if let Inst::Branch { then, otherwise, hint: Hint::None, .. } = function[function.terminator(block)] {
            let mut sides = [(then, otherwise), (otherwise, then)]
                .into_iter()
                .filter(|&(second, _)| cfg.predecessors(second).len() == 1);
            changed |= sides.any(|(second, shared)| merge(function, block, second, shared).is_some());
        }
    }
    Change::Graph.when(changed)
}

/// The value tested on the way from `from` to `to`, and the range that it is then in.
fn tested(function: &Function, from: Block, to: Block) -> Option<(Value, Range)> {
    let condition = Condition::on_edge(function, from, to)?;
    let range = condition.range(function)?;
    match function[condition.left] {
        Inst::Binary(BinaryOp::Add, _, base, step) if let Some(step) = function.as_int(step) => {
            Some((base, Range { start: range.start.wrapping_sub(step as u64) & range.mask, ..range }))
        }
        _ => Some((condition.left, range)),
    }
}

/// `first` goes to `shared` or to `second`, which only tests again. If that too may go to `shared`, `first` decides
/// for both.
fn merge(function: &mut Function, first: Block, second: Block, shared: Block) -> Option<()> {
    let Inst::Branch { then, otherwise, hint: Hint::None, .. } = function[function.terminator(second)] else {
        return None;
    };
    let ((value, one), (same, other)) = (tested(function, first, shared)?, tested(function, second, shared)?);
    let only_tests = function.insts(second).enumerate().all(|(index, inst)| {
        index < 3 && matches!(function[inst], Inst::Compare(..) | Inst::Binary(BinaryOp::Add, ..) | Inst::Branch { .. })
    });
    let agrees = |(_, list)| function.incoming_from(list, first) == function.incoming_from(list, second);
    let joined = one
        .union(other)
        .filter(|_| value == same && only_tests && first != second && function.phis(shared).all(agrees))?;
    // The shorter of the range and its complement has the smaller constants.
    let (range, is_shared) =
        joined.complement().filter(|rest| rest.span < joined.span).map_or((joined, true), |rest| (rest, false));
    let terminator = function.terminator(first);
    let mut editor = function.before(terminator);
    let distance = editor.binary_int(BinaryOp::Add, value, range.start.wrapping_neg() as i64);
    let condition = editor.compare_int(Predicate::UnsignedLe, Ty::I32, distance, range.span as i64);
    let (inside, outside) = if is_shared { (shared, second) } else { (second, shared) };
    function[terminator] = Inst::Branch { condition, then: inside, otherwise: outside, hint: Hint::None };
    keep_only_edge(function, second, if then == shared { otherwise } else { then });
    Some(())
}
