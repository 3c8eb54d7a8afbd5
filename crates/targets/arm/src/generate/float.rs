//! `float` and `double`, in VFP registers.

use asm::{Anchor, Reg};
use ir::{BinaryOp, Predicate, Ty, UnaryOp, Value};

use super::{Selector, integer, memory};
use crate::inst::*;
use crate::table::Op;

pub fn by_precision(ty: Ty, single: Op, double: Op) -> Op {
    if ty == Ty::F64 { double } else { single }
}

/// Names the lower half of each `d` register where the instruction works on singles.
pub fn name_singles(inst: &mut Inst) {
    use Op::*;
    let doubles = match inst.op {
        VldrD | VstrD | VmovD | VaddD | VsubD | VmulD | VdivD | VnegD | VabsD | VsqrtD | VcmpD | VcmpeD => 0..3,
        VcvtF64F32 | VcvtF64S32 | VcvtF64U32 => 0..1,
        VcvtF32F64 | VcvtS32F64 | VcvtU32F64 => 1..2,
        _ => 0..0,
    };
    for (position, reg) in inst.regs.iter_mut().enumerate() {
        if (double(0)..=double(15)).contains(reg) && !doubles.contains(&position) {
            *reg = single(2 * (reg.0 - double(0).0));
        }
    }
}

/// The eight bits of `vmov`'s immediate: a sign, three of exponent and four of fraction.
fn short_form(number: f64) -> Option<i32> {
    let bits = number.to_bits();
    (bits << 16 == 0 && matches!(bits >> 54 & 0x1ff, 0x100 | 0xff))
        .then_some((bits >> 56 & 0x80 | bits >> 48 & 0x7f) as i32)
}

pub fn constant(selector: &mut Selector, to: Reg, value: Value) {
    let (ty, bits) = (selector.function.ty(value), selector.function.constant_bits(value).unwrap_or(0));
    let number = if ty == Ty::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
    if let Some(short) = short_form(number) {
        return selector.emit(Inst::new(by_precision(ty, Op::VmovS, Op::VmovD), &[to], Operand::Number(short)));
    }
    let (label, base) = (selector.pooled(ty.bytes() as u8, bits), selector.temporary(Ty::I32));
    memory::symbol_address(selector, base, Anchor::label(label), 0);
    selector.emit(memory::load(to, Address::at(base, 0), ty));
}

pub fn binary(selector: &mut Selector, value: Value, op: BinaryOp, left: Value, right: Value) {
    let (single, double) = match op {
        BinaryOp::FloatAdd => (Op::VaddS, Op::VaddD),
        BinaryOp::FloatSub => (Op::VsubS, Op::VsubD),
        BinaryOp::FloatMul => (Op::VmulS, Op::VmulD),
        _ => (Op::VdivS, Op::VdivD),
    };
    let regs = [selector.result(value), selector.reg(left), selector.reg(right)];
    selector.emit(Inst::new(by_precision(selector.function.ty(value), single, double), &regs, Operand::None));
}

pub fn unary(selector: &mut Selector, value: Value, op: UnaryOp, operand: Value) {
    use UnaryOp::*;
    let (ty, from_ty) = (selector.function.ty(value), selector.function.ty(operand));
    let (to, from, format) = (selector.result(value), selector.reg(operand), ty.max(from_ty));
    let op = match op {
        FloatNeg => by_precision(ty, Op::VnegS, Op::VnegD),
        FloatAbs => by_precision(ty, Op::VabsS, Op::VabsD),
        Sqrt => by_precision(ty, Op::VsqrtS, Op::VsqrtD),
        FloatConvert => by_precision(ty, Op::VcvtF32F64, Op::VcvtF64F32),
        FloatToSigned => by_precision(format, Op::VcvtS32F32, Op::VcvtS32F64),
        FloatToUnsigned => by_precision(format, Op::VcvtU32F32, Op::VcvtU32F64),
        SignedToFloat => by_precision(format, Op::VcvtF32S32, Op::VcvtF64S32),
        UnsignedToFloat => by_precision(format, Op::VcvtF32U32, Op::VcvtF64U32),
        _ if ty == from_ty => return selector.copy(to, from, ty),
        _ => {
            return selector.emit(Inst::new(
                if ty.is_int() { Op::VmovToCore } else { Op::VmovFromCore },
                &[to, from],
                Operand::None,
            ));
        }
    };
    let emit = |selector: &mut Selector, op, to, from| selector.emit(Inst::new(op, &[to, from], Operand::None));
    if ty.is_float() && from_ty.is_float() {
        return emit(selector, op, to, from);
    }
    // A conversion's integer is in a floating register too.
    let middle = selector.temporary(Ty::F32);
    let (first, second) = if ty.is_int() { (op, Op::VmovToCore) } else { (Op::VmovFromCore, op) };
    emit(selector, first, middle, from);
    emit(selector, second, to, middle);
}

pub fn compare(selector: &mut Selector, predicate: Predicate, left: Value, right: Value) -> Cond {
    let (ty, is_order) = (selector.function.ty(left), predicate >= Predicate::FloatLt);
    let op = if is_order { by_precision(ty, Op::VcmpeS, Op::VcmpeD) } else { by_precision(ty, Op::VcmpS, Op::VcmpD) };
    let inst = match selector.function.constant_bits(right) {
        Some(0) => Inst::new(op, &[selector.reg(left)], Operand::Number(0)),
        _ => Inst::new(op, &[selector.reg(left), selector.reg(right)], Operand::None),
    };
    selector.emit(inst);
    selector.emit(Inst::new(Op::Vmrs, &[], Operand::None));
    integer::cond_of(predicate)
}
