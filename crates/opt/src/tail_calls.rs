//! Gives each way out of a function its own return, and marks the calls whose results are returned as they are.
//!
//! Separate returns also let the code generator leave the prologue off the quick ways out.

use ir::{Block, CallFlags, Function, Inst, Intrinsic, Pass, Value};
use smallvec::SmallVec;

use crate::duplicate::{self, Duplicator};
use crate::pipeline::{Change, Context};

const MOST_RETURNS: usize = 24;

pub fn split_returns(function: &mut Function, context: &mut Context) -> Change {
    if !function.all_insts().any(|value| matches!(function[value], Inst::Call(_))) {
        return Change::None;
    }
    let cfg = &context.graph.cfg;
    let mut duplicator = Duplicator::default();
    let blocks = function.layout.len();
    for &block in &cfg.order {
        let is_return = matches!(function[function.terminator(block)], Inst::Return(_));
        if is_return && cfg.predecessors(block).len() <= MOST_RETURNS && duplicate::cost(function, block, 1).is_some() {
            cfg.predecessors(block).iter().skip(1).for_each(|&from| _ = duplicator.copy_for(function, block, &[from]));
        }
    }
    let copied = function.layout.len() > blocks;
    if copied {
        duplicator.repair(function, &mut context.graph);
    }
    Change::Graph.when(copied)
}

pub fn mark(function: &mut Function, _: &mut Context) -> Change {
    let tails: SmallVec<[Value; 4]> = function.layout.iter().filter_map(|&block| tail_call(function, block)).collect();
    if tails.is_empty() || !frame_is_private(function) {
        return Change::None;
    }
    for &value in &tails {
        if let Inst::Call(call) = &mut function[value] {
            call.flags = call.flags | CallFlags::TAIL;
        }
    }
    Change::Instructions
}

/// Whether no callee can have been told an address in the frame.
fn frame_is_private(function: &Function) -> bool {
    let mut is_private = function.params.iter().all(|param| !matches!(param.pass, Pass::Copy { .. }));
    for value in function.all_insts() {
        match function[value] {
            Inst::Load { .. } => {}
            Inst::Store { value, .. } => is_private &= !matches!(function[value], Inst::Slot(_)),
            Inst::Alloca { .. } | Inst::Intrinsic(Intrinsic::VaStart | Intrinsic::FrameAddress, _) => return false,
            Inst::Call(call) if call.flags.has(CallFlags::RETURNS_TWICE) => return false,
            _ => function.for_each_operand(value, |operand| is_private &= !matches!(function[operand], Inst::Slot(_))),
        }
    }
    is_private
}

fn tail_call(function: &Function, block: Block) -> Option<Value> {
    let terminator = function.terminator(block);
    let (Inst::Return(results), value) = (function[terminator], function.previous(terminator)?) else { return None };
    let Inst::Call(call) = function[value] else { return None };
    let passes_on = match function[results] {
        [] => true,
        [only] => only.value == value,
        _ => false,
    };
    (passes_on && call.further_results == 0).then_some(value)
}
