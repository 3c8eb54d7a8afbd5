//! Prologues and epilogues. The caller's block has room for the return address and the frame pointer, and its start
//! is the canonical frame address.

use asm::{Cfi, Item, Reg};
use base::Span;
use codegen::Frame;
use ir::Ty;

use super::memory::Place;
use super::{copy, expand};
use crate::inst::*;
use crate::table::Op;

pub const SAVED_RETURN_ADDRESS: i32 = 0;
pub const SAVED_FRAME_POINTER: i32 = 8;

/// The registers that the function saves, with their places.
fn saved(frame: &Frame) -> &'static [(Reg, i32)] {
    let all = &[(RET, SAVED_RETURN_ADDRESS), (FP, SAVED_FRAME_POINTER)];
    &all[..if frame.needs.uses_frame_pointer { 2 } else { frame.needs.makes_calls.into() }]
}

fn push(out: &mut Vec<Item<Inst>>, inst: Inst, span: Span) {
    expand::run(inst, &mut |inst| out.push(Item::Inst(inst, span)));
}

pub fn prologue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
    for &(reg, offset) in saved(frame) {
        push(out, Place::displaced(SP, offset).store(reg, Ty::I64), span);
    }
    if frame.needs.uses_frame_pointer {
        push(out, copy(FP, SP), span);
        describe(frame, true, out);
    }
    if frame.size > 0 {
        push(out, Inst::with_number(Op::Add, -i64::from(frame.size), SP, SP), span);
    }
    if !frame.needs.uses_frame_pointer {
        describe(frame, true, out);
    }
}

pub fn epilogue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
    if frame.needs.uses_frame_pointer {
        push(out, copy(SP, FP), span);
    } else if frame.size > 0 {
        push(out, Inst::with_number(Op::Add, frame.size.into(), SP, SP), span);
    }
    out.push(Item::Cfi(Cfi::DefCfa { reg: SP.0 as u16, offset: 0 }));
    for &(reg, offset) in saved(frame).iter().rev() {
        push(out, Place::displaced(SP, offset).load(reg, Ty::I64), span);
    }
}

pub fn describe(frame: &Frame, is_whole: bool, out: &mut Vec<Item<Inst>>) {
    let (base, offset) = match (is_whole, frame.needs.uses_frame_pointer) {
        (true, true) => (FP, 0),
        (true, false) => (SP, frame.size as i32),
        (false, _) => (SP, 0),
    };
    out.push(Item::Cfi(Cfi::DefCfa { reg: base.0 as u16, offset }));
    let rule = |&(Reg(reg), offset): &(Reg, i32)| match is_whole {
        true => Cfi::Offset { reg: reg as u16, offset },
        false => Cfi::Restore(reg as u16),
    };
    out.extend(saved(frame).iter().map(rule).map(Item::Cfi));
}
