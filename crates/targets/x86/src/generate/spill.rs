//! The allocator's view of an instruction: its registers, and where memory may stand for one.

use asm::{Reg, Role};
use codegen::{FrameSlot, Units};
use ir::Ty;

use super::{address, is_sse, size_of_type};
use crate::inst::*;
use crate::table::Op;

#[inline]
pub fn is_zeroing(inst: &Inst) -> bool {
    inst.op == Op::Pxor && inst.operands[1] == Operand::NONE
}

#[inline(always)]
pub fn registers(inst: &mut Inst, mut visit: impl FnMut(&mut Reg, Role)) {
    let mut roles = inst.roles();
    match inst.op {
        Op::Pxor if is_zeroing(inst) => roles[0] = Role::Def,
        Op::Cvtsi2ss | Op::Cvtsi2sd => roles[0] = Role::UseDef,
        _ => {}
    }
    for (operand, role) in inst.operands.iter_mut().zip(roles) {
        if operand.reg().is_some() {
            visit(&mut operand.0, role);
        }
    }
    if inst.mem.base.is_some() {
        visit(&mut inst.mem.base, Role::Use);
    }
    if inst.mem.index.is_some() {
        visit(&mut inst.mem.index, Role::Use);
    }
}

/// In 32-bit mode only the first four registers have a low byte.
#[inline]
pub fn byte_registers(inst: &Inst, mut restrict: impl FnMut(Reg, Units)) {
    let operands = match inst.op {
        Op::Movzb | Op::Movsb => &inst.operands[1..],
        _ if inst.size == Size::Byte => &inst.operands[..],
        _ => return,
    };
    operands.iter().filter_map(|operand| operand.reg()).for_each(|reg| restrict(reg, 0xf));
}

/// `ty`, or the type of its size in the other bank if that is where a physical register is.
pub fn type_in(reg: Reg, ty: Ty) -> Ty {
    match ty {
        Ty::I32 if is_sse(reg) => Ty::F32,
        Ty::I64 if is_sse(reg) => Ty::F64,
        Ty::F32 | Ty::F64 if reg.is_physical() && !is_sse(reg) => Ty::int(ty.bytes()),
        _ => ty,
    }
}

/// For the first two operands: how many bytes the instruction touches if memory takes that one's place.
#[inline]
fn memory_forms(inst: &Inst) -> [Option<Size>; 2] {
    use Op::*;
    let size = Some(inst.size);
    match inst.op {
        _ if inst.operands.contains(&Operand::MEM) => [None; 2],
        Add | Sub | And | Or | Xor | Cmp => [size; 2],
        Mov if inst.operands[1] == Operand::IMM => [size.filter(|_| i32::try_from(inst.imm.value).is_ok()), None],
        Imul | Mul if inst.operands[1] == Operand::NONE => [size, None],
        Test | Neg | Not | Shl | Shr | Sar | Rol | Ror | Div | Idiv | Call => [size, None],
        Mov | Imul | Cmovcc | Cvtsi2ss | Cvtsi2sd => [None, size],
        Movzb | Movsb => [None, Some(Size::Byte)],
        Movzw | Movsw => [None, Some(Size::Word)],
        Movsl | Addss | Subss | Mulss | Divss | Minss | Maxss | Comiss | Ucomiss | Cvttss2si => {
            [None, Some(Size::Dword)]
        }
        Addsd | Subsd | Mulsd | Divsd | Minsd | Maxsd | Comisd | Ucomisd | Cvttsd2si => [None, Some(Size::Qword)],
        _ => [None; 2],
    }
}

#[inline]
pub fn may_fold(inst: &Inst) -> bool {
    // A store to a slot replaces a definition only if it fills the slot, so none is counted on.
    matches!(memory_forms(inst), [_, Some(_)] if inst.operands[1].reg().is_some())
}

pub fn fold(inst: &Inst, reg: Reg, slot: FrameSlot, ty: Ty) -> Option<Inst> {
    let place = address::in_frame(slot, 0);
    let position = match inst.operands.map(|operand| operand == Operand(reg)) {
        [true, true, false] if inst.op == Op::Test => return Some(Inst::binary(Op::Cmp, inst.size, place, 0)),
        [true, false, false] => 0,
        [false, true, false] => 1,
        _ => return None,
    };
    let touched = memory_forms(inst)[position]?;
    let fits =
        if inst.roles()[position] == Role::Use { touched <= size_of_type(ty) } else { touched == size_of_type(ty) };
    fits.then(|| inst.with(position, place))
}
