//! Calls of the routines in `runtime/targets/ulm/helpers/quick.S`, which do the usual operations on a `double`. They
//! take their operands in registers, and spare all the others that are allocated.

use asm::Reg;
use base::Routine::{self, *};
use ir::{Call, Value};

use super::Selector;
use crate::inst::*;
use crate::table::Op;

const OPERANDS: [Reg; 2] = [Reg(62), Reg(63)];
const RESULT: Reg = Reg(61);

pub fn quick_form(routine: Routine) -> Routine {
    match routine {
        DoubleAdd => QuickAdd,
        DoubleSub => QuickSub,
        DoubleMul => QuickMul,
        DoubleDiv => QuickDiv,
        DoubleEq => QuickEq,
        DoubleLt | DoubleLe => QuickOrder,
        DoubleToSigned64 => QuickToSigned64,
        Signed64ToDouble => QuickFromSigned64,
        other => other,
    }
}

pub fn call(selector: &mut Selector, value: Value, call: Call) -> bool {
    let function = selector.function;
    let routine = function.direct_callee(call.callee).and_then(Routine::of);
    if routine.is_none_or(|routine| !(QuickAdd..=QuickFromSigned64).contains(&routine)) {
        return false;
    }
    let arguments = &function[call.arguments];
    arguments.iter().zip(OPERANDS).for_each(|(argument, reg)| selector.move_into(reg, argument.value));
    let jump = Inst::new(Op::JumpAndLink, [selector.reg(call.callee), RET, ZERO]);
    selector.emit_with(jump, &OPERANDS[..arguments.len().min(2)], &[RESULT, OPERANDS[0], OPERANDS[1]]);
    if selector.is_wanted(value) {
        let to = selector.result(value);
        selector.copy(to, RESULT, ir::Ty::I64);
    }
    true
}
