//! Prologues, epilogues and whatever else looks at the stack.

use asm::{Anchor, Cfi, Item, Label, Reg};
use base::Span;
use codegen::{Frame, PROBE_INTERVAL};
use ir::{Intrinsic, Ty, Value};

use super::address;
use super::{Model, Selector, abi, memory, x87};
use crate::inst::*;
use crate::table::Op;

/// Writes what sets up, takes down and describes one frame.
pub struct Writer<'a> {
    pub frame: &'a Frame<'a>,
    pub word: Size,
    pub out: &'a mut Vec<Item<Inst>>,
}

impl<'a> Writer<'a> {
    fn bytes(&self) -> i32 {
        i32::from(self.word.bytes())
    }

    fn dwarf_number(&self, reg: Reg) -> u16 {
        let renumbered: &[u16] = if self.word == Size::Qword { &[0, 2, 1, 3, 7, 6, 4, 5] } else { &[] };
        renumbered.get(reg.0 as usize).copied().unwrap_or(reg.0 as u16)
    }

    /// The registers pushed, each with the size of the frame once it is.
    fn pushed(&self) -> impl DoubleEndedIterator<Item = (Reg, i32)> + use<'a> {
        let (needs, bytes) = (&self.frame.needs, self.bytes());
        let first = usize::from(!needs.uses_frame_pointer);
        (first..=needs.saved.len()).map(move |index| {
            (index.checked_sub(1).map_or(RBP, |index| needs.saved[index]), bytes * (2 + index - first) as i32)
        })
    }

    fn note(&mut self, cfi: Cfi) {
        self.out.push(Item::Cfi(cfi));
    }

    pub fn prologue(&mut self, span: Span) {
        let (frame, has_pointer) = (self.frame, self.frame.needs.uses_frame_pointer);
        for (reg, depth) in self.pushed() {
            self.out.push(Item::Inst(Inst::unary(Op::Push, self.word, reg), span));
            if !has_pointer || reg == RBP {
                self.note(Cfi::DefCfaOffset(depth));
            }
            self.note(Cfi::Offset { reg: self.dwarf_number(reg), offset: -depth });
            if has_pointer && reg == RBP {
                self.out.push(Item::Inst(Inst::binary(Op::Mov, self.word, RBP, RSP), span));
                self.note(Cfi::DefCfaRegister(self.dwarf_number(RBP)));
            }
        }
        let probed = frame.probe_loop.map_or(0, |label| self.probe(label, span));
        if frame.allocated > 0 {
            self.out.push(Item::Inst(Inst::binary(Op::Sub, self.word, RSP, i64::from(frame.allocated - probed)), span));
            if !has_pointer {
                self.note(Cfi::DefCfaOffset(frame.size as i32));
            }
        }
    }

    /// Takes the frame's whole pages one by one, and gives their size. The register that marks the end is saved
    /// around the loop, since a prologue that comes late may find every one in use.
    fn probe(&mut self, label: Label, span: Span) -> u32 {
        let (frame, word, bytes) = (self.frame, self.word, self.bytes());
        let probed = (frame.allocated - bytes as u32) / PROBE_INTERVAL * PROBE_INTERVAL + bytes as u32;
        let depth = (frame.size - frame.allocated + probed) as i32;
        let described = |reg| {
            (!frame.needs.uses_frame_pointer)
                .then_some(Item::Cfi(Cfi::DefCfa { reg: self.dwarf_number(reg), offset: depth }))
        };
        let (in_loop, after) = (described(RAX), described(RSP));
        let insts = |insts: &[Inst]| insts.iter().map(|&inst| Item::Inst(inst, span)).collect::<Vec<_>>();
        self.out.extend(insts(&[
            Inst::unary(Op::Push, word, RAX),
            Inst::binary(Op::Lea, word, RAX, Mem::at(RSP, bytes - probed as i32)),
        ]));
        self.out.extend(in_loop.into_iter().chain([Item::Label(label)]));
        self.out.extend(insts(&[
            Inst::binary(Op::Sub, word, RSP, i64::from(PROBE_INTERVAL)),
            Inst::binary(Op::Or, Size::Byte, Mem::at(RSP, 0), 0),
            Inst::binary(Op::Cmp, word, RSP, RAX),
            Inst::unary(Op::Jcc, word, Imm::of(Anchor::label(label))).when(Cond::Ne),
        ]));
        self.out.extend(after);
        self.out.extend(insts(&[Inst::binary(Op::Mov, word, RAX, Mem::at(RSP, probed as i32 - bytes))]));
        probed
    }

    pub fn epilogue(&mut self, span: Span) {
        let (frame, needs) = (self.frame, &self.frame.needs);
        let has_moved = frame.allocated > 0 || needs.moves_stack_pointer;
        let leaves = needs.uses_frame_pointer && needs.saved.is_empty() && has_moved;
        if needs.uses_frame_pointer && has_moved && !leaves {
            let last_saved = Mem::at(RBP, -self.bytes() * needs.saved.len() as i32);
            self.out.push(Item::Inst(Inst::binary(Op::Lea, self.word, RSP, last_saved), span));
        } else if has_moved && !leaves {
            self.out.push(Item::Inst(Inst::binary(Op::Add, self.word, RSP, i64::from(frame.allocated)), span));
            self.note(Cfi::DefCfaOffset((frame.size - frame.allocated) as i32));
        }
        for (reg, depth) in self.pushed().rev() {
            let pop = if leaves { Inst::new(Op::Leave, self.word) } else { Inst::unary(Op::Pop, self.word, reg) };
            self.out.push(Item::Inst(pop, span));
            if !needs.uses_frame_pointer {
                self.note(Cfi::DefCfaOffset(depth - self.bytes()));
            } else if reg == RBP {
                self.note(Cfi::DefCfa { reg: self.dwarf_number(RSP), offset: self.bytes() });
            }
        }
    }

    pub fn describe(&mut self, is_whole: bool) {
        let (base, offset) = match (is_whole, self.frame.needs.uses_frame_pointer) {
            _ if self.frame.size as i32 == self.bytes() => return,
            (false, _) => (RSP, self.bytes()),
            (true, true) => (RBP, 2 * self.bytes()),
            (true, false) => (RSP, self.frame.size as i32),
        };
        self.note(Cfi::DefCfa { reg: self.dwarf_number(base), offset });
        for (reg, depth) in self.pushed() {
            let reg = self.dwarf_number(reg);
            self.note(if is_whole { Cfi::Offset { reg, offset: -depth } } else { Cfi::Restore(reg) });
        }
    }
}

pub fn intrinsic(selector: &mut Selector<impl Model>, value: Value, intrinsic: Intrinsic, operand: Value) {
    let (word, pointer) = (super::word(selector), selector.function.pointer);
    let inst = match intrinsic {
        Intrinsic::VaStart => return abi::va_start(selector, operand),
        Intrinsic::StoreAsInteger => {
            x87::push(selector, operand);
            Inst::binary(Op::Lea, word, selector.result(value), x87::pop_to_scratch(selector, Ty::I64))
        }
        Intrinsic::FrameAddress | Intrinsic::ReturnAddress => {
            let (mut frame, to) = (selector.frame_pointer(), selector.result(value));
            for _ in 0..selector.function.as_int(operand).unwrap_or(0) {
                let outer = selector.temporary(pointer);
                selector.emit(memory::load(outer, Mem::at(frame, 0), pointer));
                frame = outer;
            }
            match intrinsic {
                Intrinsic::FrameAddress => Inst::binary(Op::Mov, word, to, frame),
                _ => memory::load(to, Mem::at(frame, pointer.bytes() as i32), pointer),
            }
        }
        Intrinsic::Prefetch => Inst::unary(Op::Prefetcht0, Size::Byte, address::of(selector, operand, 0)),
        // Where glibc keeps it, in the thread's control block.
        Intrinsic::StackGuard => {
            let (segment, offset) = if word == Size::Qword { (Segment::Fs, 0x28) } else { (Segment::Gs, 0x14) };
            Inst::binary(Op::Mov, word, selector.result(value), Mem { segment, ..Mem::at(Reg::NONE, offset) })
        }
        Intrinsic::Trap => Inst::new(Op::Ud2, Size::Dword),
        _ => unreachable!("{intrinsic:?} is not the target's to select"),
    };
    selector.emit(inst);
}
