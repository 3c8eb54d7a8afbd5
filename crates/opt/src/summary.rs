//! What callers need to know about a function without looking inside.

use ir::{CallFlags, Function, Inst, Intrinsic, UnaryOp, Value};

use crate::alias::{Location, Object};
use crate::pipeline::Context;

#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// Roughly how many instructions it takes.
    pub size: u32,
    pub frame_size: u64,
    pub calls: u32,
    /// Of memory that the caller can see.
    pub reads: bool,
    pub writes: bool,
    /// It has no loop, recursion or way to end the program.
    pub always_returns: bool,
    pub never_returns: bool,
    /// For each of the first parameters, the size that would go if it were constant.
    pub savings: [u8; 8],
    pub obstacle: Option<&'static str>,
}

/// Roughly how many instructions an IR instruction becomes.
pub fn size_of(function: &Function, value: Value) -> u32 {
    match function[value] {
        Inst::Param(_) | Inst::Phi(_) | Inst::Result(..) | Inst::Jump(_) | Inst::Return(_) | Inst::Unreachable => 0,
        Inst::Unary(UnaryOp::Truncate | UnaryOp::ZeroExtend | UnaryOp::Bitcast, _) | Inst::Compare(..) => 0,
        Inst::Branch { .. } | Inst::Select(..) => 2,
        Inst::Call(call) => 1 + { call.arguments }.len() as u32,
        Inst::Switch { cases, .. } => 2 + cases.len() as u32,
        Inst::Copy { .. } | Inst::Fill { .. } => 4,
        _ => 1,
    }
}

impl Summary {
    pub fn of(function: &Function, context: &Context) -> Summary {
        let cfg = &context.graph.cfg;
        let loops =
            cfg.order.iter().any(|&block| cfg.successors(block).iter().any(|&to| cfg.rank(to) <= cfg.rank(block)));
        let mut summary = Summary { always_returns: !loops, never_returns: true, ..Summary::default() };
        let mut is_used = vec![false; function.slots.len()];
        for value in function.all_insts() {
            summary.size += size_of(function, value);
            summary.note_effects(function, context, value);
            function.for_each_operand(value, |operand| match function[operand] {
                Inst::Slot(slot) if !std::mem::replace(&mut is_used[slot.as_u32() as usize], true) => {
                    summary.frame_size += function.slots[slot].size
                }
                Inst::Param(index @ ..8) => {
                    let saving = &mut summary.savings[index as usize];
                    *saving = saving.saturating_add(saving_from_constant(function, value, operand));
                }
                _ => {}
            });
        }
        if function.blocks.values().any(|block| block.symbol.is_some()) {
            summary.obstacle = Some("it takes the address of a label");
        }
        summary
    }

    fn note_effects(&mut self, function: &Function, context: &Context, value: Value) {
        let is_outside = |address| !matches!(Location::at(function, address, 0, 1).object, Object::Slot(_));
        let (reads, writes) = match function[value] {
            Inst::Load { address, access, .. } if access.is_plain() => (is_outside(address), false),
            Inst::Store { address, access, .. } if access.is_plain() => (false, is_outside(address)),
            Inst::Copy { to, from, how, .. } if !how.volatile => (is_outside(from), is_outside(to)),
            Inst::Fill { to, how, .. } if !how.volatile => (false, is_outside(to)),
            Inst::Call(call) => {
                self.calls += 1;
                self.always_returns &= call.flags.has(CallFlags::NO_WRITES);
                self.obstacle = self.obstacle.or(call.flags.has(CallFlags::RETURNS_TWICE).then_some("it calls setjmp"));
                (!call.flags.has(CallFlags::NO_READS), context.call_writes(function, call))
            }
            Inst::Return(_) => return self.never_returns = false,
            Inst::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize, _) => return,
            Inst::Alloca { .. }
            | Inst::Intrinsic(Intrinsic::VaStart | Intrinsic::FrameAddress | Intrinsic::ReturnAddress, _) => {
                self.obstacle = Some("it depends on having a frame of its own");
                (true, true)
            }
            Inst::IndirectJump { .. } => return self.obstacle = Some("it has a computed goto"),
            inst if matches!(inst, Inst::AsmGoto { .. }) || inst.has_effect() && !inst.is_terminator() => (true, true),
            _ => return,
        };
        self.reads |= reads;
        self.writes |= writes;
    }
}

fn saving_from_constant(function: &Function, user: Value, param: Value) -> u8 {
    match function[user] {
        Inst::Branch { .. } => 6,
        Inst::Compare(_, _, right) if function[right].is_floating() => 6,
        Inst::Switch { cases, .. } => (4 * cases.len()).min(100) as u8,
        Inst::Call(call) if { call.callee } == param => 20,
        Inst::Binary(op, ..) if op.is_division() => 10,
        Inst::Copy { size, .. } | Inst::Fill { size, .. } if size == param => 6,
        Inst::Binary(..) | Inst::Unary(..) => 1,
        _ => 0,
    }
}
