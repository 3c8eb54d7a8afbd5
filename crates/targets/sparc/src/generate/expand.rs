//! The last step from selected instructions to real ones.

use asm::{Anchor, Reg};
use codegen::{Frame, FrameSlot};

use super::{PAIRS, SCRATCH, assign};
use crate::inst::*;
use crate::table::Op;

pub fn is_short(number: i32) -> bool {
    (-4096..4096).contains(&number)
}

/// A branch with a destination register stands for moving its operand there if the condition holds.
pub fn is_conditional_move(inst: &Inst) -> bool {
    matches!(inst.op, Op::Branch | Op::FloatBranch) && inst.rd != ZERO
}

fn first_half(reg: Reg) -> Reg {
    reg.0.checked_sub(PAIRS[0].0).map_or(reg, |pair| float(2 * pair))
}

fn set(to: Reg, anchor: Anchor, number: i32, mut emit: impl FnMut(Inst)) {
    emit(Inst::new(Op::Sethi, ZERO, Operand::Value(Part::High, anchor, number), to));
    if anchor.is_some() || number & 0x3ff != 0 {
        emit(Inst::new(Op::Or, to, Operand::Value(Part::Low, anchor, number), to));
    }
}

pub fn run(mut inst: Inst, frame: &Frame, mut emit: impl FnMut(Inst)) {
    (inst.rd, inst.rs1) = (first_half(inst.rd), first_half(inst.rs1));
    inst.operand = match inst.operand {
        Operand::Reg(reg) => Operand::Reg(first_half(reg)),
        Operand::Value(_, anchor, offset) if let Some(slot) = FrameSlot::of(anchor) => {
            let (base, start) = frame.address(slot);
            inst.rs1 = base;
            Operand::number(start.wrapping_add(offset))
        }
        value => value,
    };
    match (inst.op, inst.operand) {
        _ if is_conditional_move(&inst) => {
            // An annulled branch to the next instruction runs its delay slot only if it is taken.
            emit(Inst { annuls: true, rd: ZERO, operand: Operand::number(8), ..inst });
            emit(Inst { is_delayed: true, ..assign(inst.rd, inst.operand) });
        }
        (Op::Fmovs | Op::Fnegs | Op::Fabss, Operand::Reg(from)) if inst.rs1 != ZERO => {
            emit(Inst { rs1: ZERO, ..inst });
            if inst.rd != from {
                emit(Inst::new(Op::Fmovs, ZERO, Operand::Reg(Reg(from.0 + 1)), Reg(inst.rd.0 + 1)));
            }
        }
        (Op::Call, _) => emit(inst),
        (op, Operand::Value(Part::Whole, anchor, number)) if anchor.is_some() || !is_short(number) => {
            if op == Op::Or && inst.rs1 == ZERO {
                return set(inst.rd, anchor, number, emit);
            }
            set(SCRATCH, anchor, number, &mut emit);
            emit(Inst { operand: Operand::Reg(SCRATCH), ..inst });
        }
        _ => emit(inst),
    }
}
