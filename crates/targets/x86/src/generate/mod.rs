//! x86-64 and i386 as the code generator sees them. Floating arithmetic is SSE2's in both.

mod abi;
mod address;
mod asm_rewrite;
mod compare;
mod float;
mod frame;
mod inline_asm;
mod integer;
mod memory;
mod packed;
mod peephole;
mod spill;
mod x87;

use asm::{Anchor, Item, Label, Piece, Reg, Role};
use base::Span;
use codegen::{
    Aggregates, CallKind, Capabilities, Class, Constraint, Convention, FloatsInWords, Frame, FrameNeeds, FrameSlot,
    Header, Node, Options, Registers, Selector, Target, Units,
};
use ir::{Ty, Value};

use crate::inst::*;
use crate::table::Op;
use crate::{Syntax, X86};

/// A bit of [`Options::features`].
pub const POPCNT: u32 = 1;

/// The processor in 64-bit or 32-bit mode, with that mode's System V ABI.
#[derive(Clone, Copy, Debug)]
pub struct SystemV<const LONG: bool>;

pub type X86_64 = SystemV<true>;
pub type I386 = SystemV<false>;

/// Either of the two.
trait Model: Target<Inst = Inst> {}

impl<const LONG: bool> Model for SystemV<LONG> {}

impl<const LONG: bool> SystemV<LONG> {
    const WORD: Size = if LONG { Size::Qword } else { Size::Dword };
}

/// The size of an address.
#[inline]
fn word<M: Model>(_: &Selector<M>) -> Size {
    if M::CONVENTION.word == 8 { Size::Qword } else { Size::Dword }
}

const XMM: [Reg; 16] = codegen::numbered(xmm(0));

const UNITS: [Units; 32] = {
    let (mut all, mut number) = ([0; 32], 0);
    while number < 32 {
        all[number] = if number == RSP.0 as usize { 0 } else { 1 << number };
        number += 1;
    }
    all
};

#[inline]
fn size_of_type(ty: Ty) -> Size {
    match ty {
        Ty::I8 => Size::Byte,
        Ty::I16 => Size::Word,
        Ty::I32 | Ty::F32 => Size::Dword,
        Ty::I64 | Ty::F64 => Size::Qword,
        Ty::F80 => Size::Tbyte,
        _ => Size::Xmmword,
    }
}

/// Narrow arithmetic is done in 32 bits, which needs no prefix and merges with no old contents.
#[inline]
fn working_size(ty: Ty) -> Size {
    if ty == Ty::I64 { Size::Qword } else { Size::Dword }
}

#[inline]
fn is_sse(reg: Reg) -> bool {
    (XMM[0]..=XMM[15]).contains(&reg)
}

const REGISTERS_64: Registers = Registers {
    units: &UNITS,
    banks: [&[RAX, RDX, RCX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13], &XMM],
    bank_units: [0xffff & !(1 << RSP.0), 0xffff_0000],
    callee_saved: 1 << RBX.0 | 1 << RBP.0 | 0xf << R12.0,
    stack_pointer: RSP,
    frame_pointer: RBP,
};

const REGISTERS_32: Registers = Registers {
    banks: [&[RAX, RDX, RCX, RSI, RDI, RBX, RBP], XMM.split_at(8).0],
    bank_units: [0xff & !(1 << RSP.0), 0xff_0000],
    callee_saved: 1 << RBX.0 | 1 << RBP.0 | 1 << RSI.0 | 1 << RDI.0,
    ..REGISTERS_64
};

const CONVENTION_64: Convention = Convention {
    arguments: [&[RDI, RSI, RDX, RCX, R8, R9], XMM.split_at(8).0, XMM.split_at(8).0],
    results: [&[RAX, RDX], XMM.split_at(2).0, XMM.split_at(2).0],
    window_shift: 0,
    word: 8,
    stack_align: 16,
    argument_align: u32::MAX,
    stack_start: 0,
    splits_arguments: false,
    floats_in_words: FloatsInWords::Never,
    aggregates: Aggregates::Copied,
    result_address_at: None,
    returns_result_address: true,
    float_count: Some(RAX),
    has_call_block: false,
    has_variadic_area: true,
    return_address_size: 8,
    red_zone: 128,
};

const CONVENTION_32: Convention = Convention {
    arguments: [&[]; 3],
    results: [&[RAX, RDX], &[], &[]],
    word: 4,
    argument_align: 4,
    float_count: None,
    has_call_block: false,
    has_variadic_area: false,
    return_address_size: 4,
    red_zone: 0,
    ..CONVENTION_64
};

impl<const LONG: bool> Target for SystemV<LONG> {
    type Inst = Inst;

    const REGISTERS: Registers = if LONG { REGISTERS_64 } else { REGISTERS_32 };
    const CONVENTION: Convention = if LONG { CONVENTION_64 } else { CONVENTION_32 };
    const ASM_MODIFIERS: &str = "abchknpPqwxzV";

    fn capabilities(options: &Options) -> Capabilities {
        Capabilities {
            word: if LONG { Ty::I64 } else { Ty::I32 },
            copy_unit: Ty::I8x16,
            alignment: |_| 1,
            ignores_alignment: true,
            narrow_arithmetic: true,
            divides: true,
            remainders: true,
            rotates: true,
            scans_bits: true,
            swaps_bytes: true,
            count_ones: options.features & POPCNT != 0,
            converts_in_memory: !LONG,
            has_guard_in_thread: true,
            selects: |function, value| float::extreme(function, value).is_some(),
            atomic_types: &Ty::ALL[..=if LONG { Ty::I64 } else { Ty::I32 } as usize],
            ..Capabilities::MINIMAL
        }
    }

    #[inline]
    fn class_of(ty: Ty) -> Option<Class> {
        match ty {
            _ if ty <= Ty::I128 => Some(Class::Int),
            Ty::F80 => None,
            _ => Some(Class::Float),
        }
    }

    fn widest_type(class: Class) -> Ty {
        if class == Class::Int { Ty::int(Self::CONVENTION.word) } else { Ty::I8x16 }
    }

    #[inline]
    fn select(selector: &mut Selector<Self>, value: Value) {
        use ir::Inst::*;
        let ty = selector.function.ty(value);
        match selector.function[value] {
            Store { address, offset, value, access } => memory::store(selector, address, offset, value, access),
            Branch { condition, .. } => compare::branch(selector, condition),
            _ if ty == Ty::F80 => x87::compute(selector, value),
            Load { address, offset, .. } => {
                let (from, to) = (address::of(selector, address, offset), selector.result(value));
                selector.emit(memory::load(to, from, ty));
            }
            Binary(op, _, left, right) if ty.is_int() => integer::binary(selector, value, op, left, right),
            Binary(op, _, left, right) if ty.is_vector() => packed::binary(selector, value, op, left, right),
            Binary(op, _, left, right) => float::binary(selector, value, op, left, right),
            Unary(op, operand) if ty.is_int() && selector.function.ty(operand).is_int() => {
                integer::unary(selector, value, op, operand)
            }
            Unary(op, operand) if ty.max(selector.function.ty(operand)).is_vector() => {
                packed::unary(selector, value, op, operand)
            }
            Compare(predicate, left, right) if ty.is_vector() => {
                packed::compare(selector, value, predicate, left, right)
            }
            Unary(op, operand) => float::unary(selector, value, op, operand),
            Compare(..) => compare::materialise(selector, value),
            Select(test, yes, no) if ty.is_int() => compare::select(selector, value, test, yes, no),
            Select(_, yes, no) => float::select(selector, value, yes, no),
            Switch { value: index, .. } => address::jump_through_table(selector, index),
            IndirectJump { address, .. } => {
                let target = selector.reg(address);
                selector.emit(Inst::unary(Op::Jmp, Self::WORD, target));
            }
            ThreadLocal { symbol, reach } => address::thread_local(selector, value, symbol, reach),
            Atomic { op, address, value: operand, .. } => memory::atomic(selector, value, op, address, operand),
            CompareSwap { address, expected, new, .. } => memory::compare_swap(selector, value, address, expected, new),
            Fence(ir::Order::Sequential) => selector.emit(Inst::new(Op::Mfence, Size::Dword)),
            Fence(_) => {}
            Intrinsic(intrinsic, operand) => frame::intrinsic(selector, value, intrinsic, operand),
            other => unreachable!("{other:?} is not the target's to select"),
        }
    }

    #[inline]
    fn is_extended(selector: &Selector<Self>, value: Value) -> bool {
        integer::is_extended(selector.function, value, 3)
    }

    #[inline]
    fn materialise(selector: &mut Selector<Self>, to: Reg, value: Value) {
        let ty = selector.function.ty(value);
        match selector.function[value] {
            ir::Inst::Const(number) if ty.is_int() => selector.emit(integer::constant(to, ty, number)),
            ir::Inst::Global { .. } | ir::Inst::Slot(_) => address::materialise(selector, to, value),
            _ => float::constant(selector, to, value),
        }
    }

    fn is_costly(selector: &Selector<Self>, value: Value) -> bool {
        match selector.function[value] {
            ir::Inst::Const(number) if selector.function.ty(value).is_int() => i32::try_from(number).is_err(),
            ir::Inst::Undefined | ir::Inst::Slot(_) => false,
            ir::Inst::Global { .. } => selector.options.relocation != codegen::Relocation::Fixed,
            _ => true,
        }
    }

    fn store_argument(selector: &mut Selector<Self>, offset: i32, value: Value, copied: Option<u32>) {
        match copied {
            Some(size) => memory::copy_to_stack(selector, offset, value, size),
            None => memory::store_at(selector, Mem::at(RSP, offset), value),
        }
    }

    #[inline]
    fn call(selector: &mut Selector<Self>, callee: Value, kind: CallKind) -> Inst {
        address::call(selector, callee, kind)
    }

    fn give_result(selector: &mut Selector<Self>, value: Value) {
        x87::give(selector, value);
    }

    fn take_result(selector: &mut Selector<Self>, value: Option<Value>) {
        x87::take(selector, value);
    }

    fn save_variadic_arguments(selector: &mut Selector<Self>, area: FrameSlot) {
        abi::save_variadic_arguments(selector, area);
    }

    #[inline(always)]
    fn registers(inst: &mut Inst, visit: impl FnMut(&mut Reg, Role)) {
        spill::registers(inst, visit);
    }

    #[inline(always)]
    fn restrictions(inst: &Inst, restrict: impl FnMut(Reg, Units)) {
        if !LONG {
            spill::byte_registers(inst, restrict);
        }
    }

    fn load_number(to: Reg, number: i32) -> Inst {
        integer::constant(to, Ty::I32, number.into())
    }

    #[inline]
    fn copy(to: Reg, from: Reg, ty: Ty) -> Inst {
        match (is_sse(to), is_sse(from)) {
            (false, false) => Inst::binary(Op::Mov, if ty.bytes() > 4 { Size::Qword } else { Size::Dword }, to, from),
            (true, true) => Inst::binary(Op::Movaps, Size::Xmmword, to, from),
            _ => Inst::binary(Op::Movd, size_of_type(ty).clamp(Size::Dword, Size::Qword), to, from),
        }
    }

    fn load(to: Reg, from: FrameSlot, ty: Ty) -> Inst {
        memory::load(to, address::in_frame(from, 0), spill::type_in(to, ty))
    }

    fn store(to: FrameSlot, from: Reg, ty: Ty) -> Inst {
        memory::store_register(address::in_frame(to, 0), from, spill::type_in(from, ty))
    }

    fn address_of(to: Reg, slot: FrameSlot) -> Inst {
        Inst::binary(Op::Lea, Self::WORD, to, address::in_frame(slot, 0))
    }

    #[inline]
    fn may_fold(inst: &Inst) -> bool {
        spill::may_fold(inst)
    }

    fn fold_spill(inst: &Inst, reg: Reg, slot: FrameSlot, ty: Ty) -> Option<Inst> {
        spill::fold(inst, reg, slot, ty)
    }

    fn peephole(nodes: &mut [Node<Inst>]) {
        peephole::run(nodes);
    }

    fn uses_frame(inst: &Inst) -> bool {
        FrameSlot::of(inst.mem.anchor).is_some() || inst.mem.base == RSP
    }

    #[inline(always)]
    fn finalise(mut inst: Inst, frame: &Frame, mut emit: impl FnMut(Inst)) {
        if let Some(slot) = FrameSlot::of(inst.mem.anchor) {
            let (base, offset) = frame.address(slot);
            (inst.mem.base, inst.mem.disp, inst.mem.anchor) = (base, inst.mem.disp.wrapping_add(offset), Anchor::NONE);
        } else if spill::is_zeroing(&inst) {
            inst.operands[1] = inst.operands[0];
        }
        if !LONG && inst.op == Op::Call && inst.prefix == address::CALLEE_POPS {
            emit(inst.prefixed(Prefix::None));
            inst = Inst::binary(Op::Sub, Size::Dword, RSP, 4);
        }
        emit(inst);
    }

    fn frame_header(needs: &FrameNeeds) -> Header {
        let (word, pushed) = (Self::CONVENTION.word, needs.saved.len() as u32 + u32::from(needs.uses_frame_pointer));
        Header { size: word * (1 + pushed), frame_pointer: 2 * word as i32 }
    }

    fn prologue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
        frame::Writer { frame, word: Self::WORD, out }.prologue(span);
    }

    fn epilogue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
        frame::Writer { frame, word: Self::WORD, out }.epilogue(span);
    }

    fn describe_frame(frame: &Frame, is_whole: bool, out: &mut Vec<Item<Inst>>) {
        frame::Writer { frame, word: Self::WORD, out }.describe(is_whole);
    }

    fn ret(has_result_address: bool) -> Inst {
        if has_result_address && !LONG { Inst::unary(Op::Ret, Self::WORD, 4) } else { Inst::new(Op::Ret, Self::WORD) }
    }

    fn jump(to: Label) -> Inst {
        Inst::unary(Op::Jmp, Self::WORD, Imm::of(Anchor::label(to)))
    }

    #[inline]
    fn branch(template: &Inst, when: bool, to: Label, other: Label, emit: impl FnMut(Inst)) {
        compare::jumps(template, when, to, other, emit);
    }

    fn is_compound(template: &Inst) -> bool {
        compare::Test::of(template).minds_nan
    }

    fn constraint(letter: char) -> Option<Constraint> {
        inline_asm::constraint(letter)
    }

    fn register_named(name: &str) -> Option<Reg> {
        inline_asm::register_named(name)
    }

    fn asm_register(reg: Reg, ty: Ty) -> Inst {
        Inst::unary(Op::Nop, size_of_type(ty), reg)
    }

    fn asm_memory(selector: &mut Selector<Self>, address: Value, ty: Ty) -> Inst {
        Inst::unary(Op::Nop, size_of_type(ty), address::of(selector, address, 0))
    }

    fn asm_constant(anchor: Anchor, number: i64) -> Inst {
        Inst::unary(Op::Nop, Size::Dword, Imm { value: number, ..Imm::of(anchor) })
    }

    fn write_asm_operand(carrier: &Inst, modifier: Option<char>, options: &Options, out: &mut Vec<Piece>) {
        let syntax = if options.alternate_syntax { Syntax::Intel } else { Syntax::Att };
        inline_asm::write_operand(
            carrier,
            modifier,
            X86::new(if LONG { Mode::Bits64 } else { Mode::Bits32 }, syntax),
            out,
        );
    }
}
