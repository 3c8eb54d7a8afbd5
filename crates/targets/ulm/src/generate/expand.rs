//! The last step from selected instructions to real ones.

use asm::Reg;
use codegen::{Frame, FrameSlot};

use super::memory::Place;
use super::{SCRATCH, assign};
use crate::inst::*;
use crate::table::{Mode, Op, Slot, X, Y, Z};

type Emit<'a> = &'a mut dyn FnMut(Inst);

/// Turns a reference to a frame slot into a register and an offset.
pub fn placed(mut inst: Inst, frame: &Frame) -> Inst {
    if let (Some(slot), Some((field, _))) = (FrameSlot::of(inst.immediate.anchor), inst.op.number()) {
        let (base, offset) = frame.address(slot);
        (inst.fields[field + 1], inst.immediate) = (base, Immediate::number(inst.immediate.number + i64::from(offset)));
    }
    inst
}

/// The instruction that sets the flags for a test.
pub fn comparison(Test { op, left, right, number, .. }: Test) -> Inst {
    if right.is_some() { Inst::new(op, [right, left, ZERO]) } else { Inst::with_number(op, number.into(), left, ZERO) }
}

pub fn run(inst: Inst, emit: Emit) {
    let (Immediate { anchor, number, .. }, plain) = (inst.immediate, Inst { extra: Extra::None, ..inst });
    let address = inst
        .op
        .slots(inst.mode)
        .iter()
        .find_map(|slot| if let Slot::Address(field) = *slot { Some(field) } else { None });
    match (inst.extra, inst.op, address) {
        (Extra::If(test), ..) => {
            let mut body = Vec::new();
            run(plain, &mut |inst| body.push(inst));
            emit(comparison(test));
            emit(Inst::with_number(test.jump.opposite(), 4 + 4 * body.len() as i64, ZERO, ZERO));
            body.into_iter().for_each(emit);
        }
        (Extra::Far, ..) => {
            emit(Inst { immediate: Immediate { word: Some(1), ..inst.immediate }, ..plain });
            emit(Inst { op: Op::Shldwq, immediate: Immediate { word: Some(0), ..inst.immediate }, ..plain });
        }
        (Extra::Copies, ..) => copy_items(inst, emit),
        _ if inst.mode != Mode::Number || anchor.is_some() => emit(inst),
        (_, Op::Ldzwq, _) => set(inst.fields[Z], number, emit),
        (_, Op::Add, _) if (-255..0).contains(&number) => {
            emit(Inst::with_number(Op::Sub, -number, inst.fields[Y], inst.fields[Z]))
        }
        (_, Op::Add, _) if u8::try_from(number).is_err() => {
            set(SCRATCH[1], number, emit);
            emit(Inst::new(Op::Add, [SCRATCH[1], inst.fields[Y], inst.fields[Z]]));
        }
        (_, _, Some(field)) if i8::try_from(number).is_err() => {
            set(SCRATCH[1], number, emit);
            let mut fields = inst.fields;
            (fields[field], fields[field + 1]) = (fields[field + 1], SCRATCH[1]);
            emit(Inst::new(inst.op, fields));
        }
        _ => emit(inst),
    }
}

/// The first word comes with zeros or with its sign, and each further one is shifted in. Many low zeros are one shift.
fn set(to: Reg, number: i64, emit: Emit) {
    if u16::try_from(number).is_ok() {
        emit(assign(to, Immediate::number(number)));
    } else if i16::try_from(number).is_ok() {
        emit(Inst::with_number(Op::Ldswq, number, ZERO, to));
    } else if number.trailing_zeros() > 16 {
        set(to, number >> number.trailing_zeros(), emit);
        emit(Inst::with_number(Op::Shl, number.trailing_zeros().into(), to, to));
    } else {
        set(to, number >> 16, emit);
        emit(Inst::with_number(Op::Shldwq, number & 0xffff, ZERO, to));
    }
}

/// A loop that counts down; loads and stores leave the flags alone.
fn copy_items(inst: Inst, emit: Emit) {
    let ([count, item], ty) = (SCRATCH, ir::Ty::int(1 << inst.mode.shift()));
    set(count, inst.immediate.number, emit);
    emit(Inst::with_number(Op::Sub, 1, count, count));
    emit(Place::indexed(inst.fields[X], count, inst.mode).load(item, ty));
    emit(Place::indexed(inst.fields[Z], count, inst.mode).store(item, ty));
    emit(Inst::with_number(Op::IfNotEqual, -12, ZERO, ZERO));
}
