//! Improvements that depend on the registers chosen, or on whether the flags matter.

use asm::Reg;
use codegen::{Node, Operation};

use crate::inst::*;
use crate::table::Op;

/// What later instructions want from the flags.
#[derive(Clone, Copy, PartialEq)]
enum Flags {
    Dead,
    /// Only whether the result is zero or negative, which arithmetic tells as well as `test` does.
    Result,
    All,
}

pub fn run(nodes: &mut [Node<Inst>]) {
    let mut flags = Flags::Dead;
    for index in (0..nodes.len()).rev() {
        let (earlier, rest) = nodes.split_at_mut(index);
        let Operation::Inst(inst) = &mut rest[0].operation else { continue };
        let previous = earlier.last_mut().map(|node| &mut node.operation);
        match inst.op {
            Op::Jcc | Op::Setcc | Op::Cmovcc => {
                let reads_result = matches!(inst.cond, Cond::E | Cond::Ne | Cond::S | Cond::Ns);
                flags = if reads_result && flags != Flags::All { Flags::Result } else { Flags::All };
            }
            Op::Adc | Op::Sbb => flags = Flags::All,
            Op::Test
                if flags == Flags::Result && previous.as_deref().is_some_and(|before| sets_flags_for(before, inst)) =>
            {
                rest[0].operation = Operation::Nothing;
            }
            Op::Mov if flags == Flags::Dead && inst.operands[1] == Operand::IMM && inst.imm == Imm::number(0) => {
                if let Some(reg) = inst.operands[0].reg() {
                    *inst = Inst::binary(Op::Xor, Size::Dword, reg, reg);
                }
            }
            Op::Add | Op::Sub | Op::Shl if flags == Flags::Dead => {
                if let Some(copy) = previous
                    && let Operation::Copy { to, from, .. } = *copy
                    && let Some(sum) = as_address(inst, to, from)
                {
                    (*inst, *copy) = (Inst::binary(Op::Lea, inst.size, to, sum), Operation::Nothing);
                }
            }
            Op::Cmp | Op::Test | Op::Bt | Op::Comiss | Op::Comisd | Op::Ucomiss | Op::Ucomisd | Op::Fucomip => {
                flags = Flags::Dead
            }
            Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Neg => flags = Flags::Dead,
            _ => {}
        }
    }
}

/// Whether `before` computes the register that `test` compares with zero.
fn sets_flags_for(before: &Operation<Inst>, test: &Inst) -> bool {
    let Operation::Inst(before) = before else { return false };
    matches!(before.op, Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Neg)
        && test.operands[0].reg().is_some()
        && (before.size, before.operands[0], before.operands[0]) == (test.size, test.operands[0], test.operands[1])
}

/// What `inst` makes of `to`, which has just been copied from `from`.
fn as_address(inst: &Inst, to: Reg, from: Reg) -> Option<Mem> {
    if inst.operands[0] != Operand(to) || to == from || super::is_sse(from) {
        return None;
    }
    let number = (inst.operands[1] == Operand::IMM).then_some(inst.imm.value);
    match (inst.op, inst.operands[1].reg(), number) {
        (Op::Add, Some(other), _) => Some(Mem { index: if other == to { from } else { other }, ..Mem::at(from, 0) }),
        (Op::Add, _, Some(number)) => Some(Mem::at(from, number.try_into().ok()?)),
        (Op::Sub, _, Some(number)) => Some(Mem::at(from, (-number).try_into().ok()?)),
        (Op::Shl, _, Some(1)) => Some(Mem { index: from, ..Mem::at(from, 0) }),
        _ => None,
    }
}
