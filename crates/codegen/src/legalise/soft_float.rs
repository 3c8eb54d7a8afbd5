//! For a target without floating-point hardware: each operation becomes a call, and each value the integer with the
//! same bits. The routines have libgcc's names, unless the target has others.

use base::Routine::{self, *};
use ir::{BinaryOp, Editor, Function, Inst, Predicate, Ty, UnaryOp, Value};

use super::conversions::routine_for;
use crate::Capabilities;

fn as_bits(ty: Ty) -> Ty {
    if ty.is_float() { Ty::int(ty.bytes()) } else { ty }
}

pub fn run(function: &mut Function, can: &Capabilities) {
    let values: Vec<Value> = function.all_insts().collect();
    for value in values {
        if let Some(replacement) = expand(&mut function.before(value), value, can) {
            function.replace(value, replacement);
        }
    }
    for value in (0..function.value_count() as u32).map(Value::from_u32) {
        function.set_ty(value, as_bits(function.ty(value)));
        if let Inst::Call(call) = &mut function[value] {
            call.further_type = as_bits(call.further_type);
        }
    }
    function.params.iter_mut().for_each(|param| param.ty = as_bits(param.ty));
    function.results.iter_mut().for_each(|result| *result = as_bits(*result));
    function.asms.iter_mut().flat_map(|asm| &mut asm.operands).for_each(|operand| operand.ty = as_bits(operand.ty));
    function.resolve_all();
}

fn by_format(ty: Ty, [single, double]: [Routine; 2]) -> Routine {
    if ty == Ty::F32 { single } else { double }
}

fn expand(editor: &mut Editor, value: Value, can: &Capabilities) -> Option<Value> {
    let ty = editor.ty(value);
    match editor.function[value] {
        Inst::Unary(op, operand) if ty.is_float() || editor.ty(operand).is_float() => {
            Some(unary(editor, op, ty, operand, can))
        }
        Inst::Binary(op, _, left, right) => {
            let routines = match op {
                BinaryOp::FloatAdd => [SingleAdd, DoubleAdd],
                BinaryOp::FloatSub => [SingleSub, DoubleSub],
                BinaryOp::FloatMul => [SingleMul, DoubleMul],
                BinaryOp::FloatDiv => [SingleDiv, DoubleDiv],
                _ => return None,
            };
            Some(editor.call_routine((can.routine)(by_format(ty, routines)), &[left, right], ty))
        }
        Inst::Compare(predicate, left, right) => {
            let (routines, test) = match predicate {
                Predicate::FloatEq => ([SingleEq, DoubleEq], Predicate::Eq),
                Predicate::FloatNe => ([SingleEq, DoubleEq], Predicate::Ne),
                Predicate::FloatLt => ([SingleLt, DoubleLt], Predicate::SignedLt),
                Predicate::FloatLe => ([SingleLe, DoubleLe], Predicate::SignedLe),
                Predicate::Unordered => ([SingleUnordered, DoubleUnordered], Predicate::Ne),
                Predicate::Ordered => ([SingleUnordered, DoubleUnordered], Predicate::Eq),
                _ => return None,
            };
            let routine = (can.routine)(by_format(editor.ty(left), routines));
            let order = editor.call_routine(routine, &[left, right], Ty::I32);
            Some(editor.compare_int(test, ty, order, 0))
        }
        _ => None,
    }
}

/// Operands keep their floating types until every instruction has been looked at, so results here have theirs too.
fn unary(editor: &mut Editor, op: UnaryOp, to: Ty, operand: Value, can: &Capabilities) -> Value {
    let from = editor.ty(operand);
    let mut with_sign = |op: BinaryOp, mask: i64| {
        let mask = editor.int(as_bits(to), mask);
        editor.binary(op, operand, mask)
    };
    match op {
        UnaryOp::FloatNeg => with_sign(BinaryOp::Xor, to.signed_min()),
        UnaryOp::FloatAbs => with_sign(BinaryOp::And, !to.signed_min()),
        UnaryOp::Sqrt => editor.call_routine(by_format(to, [SingleRoot, DoubleRoot]), &[operand], to),
        UnaryOp::FloatConvert if from != to => {
            editor.call_routine(by_format(to, [DoubleToSingle, SingleToDouble]), &[operand], to)
        }
        UnaryOp::FloatToSigned | UnaryOp::FloatToUnsigned => {
            let whole = editor.call_routine((can.routine)(routine_for(op, from, to)), &[operand], to.max(Ty::I64));
            editor.resize(whole, to, UnaryOp::ZeroExtend)
        }
        UnaryOp::SignedToFloat | UnaryOp::UnsignedToFloat => {
            let extension = if op == UnaryOp::SignedToFloat { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend };
            let whole = editor.resize(operand, from.max(Ty::I64), extension);
            editor.call_routine((can.routine)(routine_for(op, from, to)), &[whole], to)
        }
        _ => operand,
    }
}
