//! Prologues, epilogues and whatever else looks at the stack.

use asm::{Cfi, Item, Reg};
use base::Span;
use codegen::Frame;
use ir::{Intrinsic, Ty, Value};

use super::address::{self, in_frame};
use super::{Selector, abi, memory};
use crate::inst::*;
use crate::table::Op;

fn dwarf_number(reg: Reg) -> u16 {
    const FIRST_EIGHT: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    FIRST_EIGHT.get(reg.0 as usize).copied().unwrap_or(reg.0 as u16)
}

/// The registers pushed, each with the size of the frame once it is.
fn pushed(frame: &Frame) -> impl DoubleEndedIterator<Item = (Reg, i32)> {
    let first = usize::from(!frame.uses_frame_pointer);
    (first..=frame.saved.len()).map(move |index| {
        (index.checked_sub(1).map_or(RBP, |index| frame.saved[index]), 16 + 8 * (index - first) as i32)
    })
}

fn saved_at(reg: Reg, depth: i32) -> Item<Inst> {
    Item::Cfi(Cfi::Offset { reg: dwarf_number(reg), offset: -depth })
}

pub fn prologue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
    for (reg, depth) in pushed(frame) {
        out.push(Item::Inst(Inst::unary(Op::Push, Size::Qword, reg), span));
        let sets_frame_pointer = frame.uses_frame_pointer && reg == RBP;
        if !frame.uses_frame_pointer || sets_frame_pointer {
            out.push(Item::Cfi(Cfi::DefCfaOffset(depth)));
        }
        out.push(saved_at(reg, depth));
        if sets_frame_pointer {
            out.push(Item::Inst(Inst::binary(Op::Mov, Size::Qword, RBP, RSP), span));
            out.push(Item::Cfi(Cfi::DefCfaRegister(dwarf_number(RBP))));
        }
    }
    if frame.allocated > 0 {
        out.push(Item::Inst(Inst::binary(Op::Sub, Size::Qword, RSP, i64::from(frame.allocated)), span));
        if !frame.uses_frame_pointer {
            out.push(Item::Cfi(Cfi::DefCfaOffset(frame.size as i32)));
        }
    }
}

pub fn epilogue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
    let has_moved = frame.allocated > 0 || frame.moves_stack_pointer;
    let leaves = frame.uses_frame_pointer && frame.saved.is_empty() && has_moved;
    if frame.uses_frame_pointer && has_moved && !leaves {
        out.push(Item::Inst(
            Inst::binary(Op::Lea, Size::Qword, RSP, Mem::at(RBP, -8 * frame.saved.len() as i32)),
            span,
        ));
    } else if has_moved && !leaves {
        out.push(Item::Inst(Inst::binary(Op::Add, Size::Qword, RSP, i64::from(frame.allocated)), span));
        out.push(Item::Cfi(Cfi::DefCfaOffset((frame.size - frame.allocated) as i32)));
    }
    for (reg, depth) in pushed(frame).rev() {
        let pop = if leaves { Inst::new(Op::Leave, Size::Qword) } else { Inst::unary(Op::Pop, Size::Qword, reg) };
        out.push(Item::Inst(pop, span));
        if !frame.uses_frame_pointer {
            out.push(Item::Cfi(Cfi::DefCfaOffset(depth - 8)));
        } else if reg == RBP {
            out.push(Item::Cfi(Cfi::DefCfa { reg: dwarf_number(RSP), offset: 8 }));
        }
    }
}

pub fn describe(frame: &Frame, is_whole: bool, out: &mut Vec<Item<Inst>>) {
    let (base, offset) = match (is_whole, frame.uses_frame_pointer) {
        _ if frame.size == 8 => return,
        (false, _) => (RSP, 8),
        (true, true) => (RBP, 16),
        (true, false) => (RSP, frame.size as i32),
    };
    out.push(Item::Cfi(Cfi::DefCfa { reg: dwarf_number(base), offset }));
    let rule = |(reg, depth)| if is_whole { saved_at(reg, depth) } else { Item::Cfi(Cfi::Restore(dwarf_number(reg))) };
    out.extend(pushed(frame).map(rule));
}

pub fn alloca(selector: &mut Selector, value: Value, size: Value, align: i32) {
    let (top, to, rounded) = (selector.dynamic_stack(), selector.result(value), selector.temporary(Ty::I64));
    let slack = (align - 16).max(0);
    selector.move_into(rounded, size);
    selector.emit(Inst::binary(Op::Add, Size::Qword, rounded, i64::from(slack + 15)));
    selector.emit(Inst::binary(Op::And, Size::Qword, rounded, -16));
    selector.emit(Inst::binary(Op::Sub, Size::Qword, RSP, rounded));
    selector.emit(Inst::binary(Op::Lea, Size::Qword, to, in_frame(top, slack)));
    if slack > 0 {
        selector.emit(Inst::binary(Op::And, Size::Qword, to, i64::from(-align)));
    }
}

pub fn intrinsic(selector: &mut Selector, value: Value, intrinsic: Intrinsic, operand: Value) {
    let inst = match intrinsic {
        Intrinsic::VaStart => return abi::va_start(selector, operand),
        Intrinsic::StackSave => Inst::binary(Op::Mov, Size::Qword, selector.result(value), RSP),
        Intrinsic::StackRestore => {
            selector.dynamic_stack();
            Inst::binary(Op::Mov, Size::Qword, RSP, selector.reg(operand))
        }
        Intrinsic::FrameAddress | Intrinsic::ReturnAddress => {
            let (mut frame, to) = (selector.frame_pointer(), selector.result(value));
            for _ in 0..selector.function.as_int(operand).unwrap_or(0) {
                let outer = selector.temporary(Ty::I64);
                selector.emit(memory::load(outer, Mem::at(frame, 0), Ty::I64));
                frame = outer;
            }
            match intrinsic {
                Intrinsic::FrameAddress => Inst::binary(Op::Mov, Size::Qword, to, frame),
                _ => memory::load(to, Mem::at(frame, 8), Ty::I64),
            }
        }
        Intrinsic::Prefetch => Inst::unary(Op::Prefetcht0, Size::Byte, address::of(selector, operand, 0)),
        Intrinsic::Trap => Inst::new(Op::Ud2, Size::Dword),
        Intrinsic::IsConstant => unreachable!("legalising has decided it"),
    };
    selector.emit(inst);
}
