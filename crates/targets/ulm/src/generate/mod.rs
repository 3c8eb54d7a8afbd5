//! The ULM with the course's calling convention, as the code generator sees it.
//!
//! Everything is passed in memory and no register survives a call, but for those of [`helpers`]. `%4` to `%63` are
//! allocated. The last eight are scratch: for offsets that no instruction can hold, and for the rows of registers that `mulq` and `divq` work on.

mod abi;
mod conditions;
mod expand;
mod extension;
mod fields;
mod frame;
mod helpers;
mod integer;
mod memory;

use asm::{Anchor, Item, Label, Listing, Piece, Reg, Role};
use base::Span;
use codegen::{
    CallKind, Capabilities, Class, Constraint, Convention, Frame, FrameNeeds, FrameSlot, Header, Options, Registers,
    Target, Units, numbered,
};
use ir::{Intrinsic, Ty, Value};

use self::memory::Place;
use crate::inst::*;
use crate::table::{Op, X, Y};

#[derive(Clone, Copy, Debug)]
pub struct Course;

type Selector<'a> = codegen::Selector<'a, Course>;

const ALLOCATED: [Reg; 60] = numbered(Reg(4));
const ALLOCATED_UNITS: Units = !0xf;
const UNITS: [Units; 64] = {
    let (mut all, mut number) = ([0; 64], 0);
    while number < all.len() {
        all[number] = ALLOCATED_UNITS & 1 << number;
        number += 1;
    }
    all
};

/// The results of a multiplication or division, and the two halves of a dividend.
const RESULTS: [Reg; 3] = numbered(Reg(248));
const DIVIDEND: [Reg; 2] = numbered(Reg(252));
const SCRATCH: [Reg; 2] = numbered(Reg(254));

/// Any number or address will do until the listing is written.
fn assign(to: Reg, value: Immediate) -> Inst {
    Inst::with(Op::Ldzwq, value, ZERO, to)
}

fn copy(to: Reg, from: Reg) -> Inst {
    Inst::with_number(Op::Add, 0, from, to)
}

/// Loads the address of a symbol or label.
fn assign_address(selector: &mut Selector, to: Reg, anchor: Anchor, offset: i64) {
    let extra = if selector.options.small_model { Extra::None } else { Extra::Far };
    // An offset that leads outside the program may give an address that `ldzwq` cannot load.
    let folded =
        if (0..if selector.options.small_model { 1 << 8 } else { 1 << 16 }).contains(&offset) { offset } else { 0 };
    selector.emit(Inst { extra, ..assign(to, Immediate::at(anchor, folded)) });
    if folded != offset {
        selector.emit(Inst::with_number(Op::Add, offset, to, to));
    }
}

impl Target for Course {
    type Inst = Inst;

    const REGISTERS: Registers = Registers {
        units: &UNITS,
        banks: [&ALLOCATED; 2],
        bank_units: [ALLOCATED_UNITS; 2],
        callee_saved: 0,
        stack_pointer: SP,
        frame_pointer: FP,
    };

    const CONVENTION: Convention = Convention {
        word: 8,
        // The callee saves the return address and the frame pointer there.
        stack_start: 16,
        has_call_block: true,
        ..Convention::PLAIN
    };

    const ALIGNS_CODE: bool = false;
    const NARROWEST_SPILL: Ty = Ty::I64;
    const FRAME_REACH: Option<u32> = Some(128);
    const ASM_MODIFIERS: &str = "c";

    fn capabilities(_: &Options) -> Capabilities {
        Capabilities {
            word: Ty::I64,
            big_endian: true,
            copy_unit: Ty::I64,
            alignment: |ty| ty.bytes().min(8),
            divides: true,
            remainders: true,
            floating_point: false,
            is_never_interrupted: true,
            routine: helpers::quick_form,
            ..Capabilities::MINIMAL
        }
    }

    fn class_of(_: Ty) -> Option<Class> {
        Some(Class::Int)
    }

    fn widest_type(_: Class) -> Ty {
        Ty::I64
    }

    fn select(selector: &mut Selector, value: Value) {
        use ir::Inst::*;
        match selector.function[value] {
            Load { .. } | Store { .. } => memory::access(selector, value),
            Fence(_) => {}
            Binary(..) | Unary(..) if selector.options.optimise && fields::select(selector, value) => {}
            Binary(op, _, left, right) => integer::binary(selector, value, op, left, right),
            Unary(op, operand) => integer::unary(selector, value, op, operand),
            Compare(..) => conditions::materialise(selector, value),
            Select(test, yes, no) => conditions::select(selector, value, test, yes, no),
            Branch { condition, .. } => {
                let extra = Extra::If(conditions::non_zero(selector, condition));
                selector.emit(Inst { extra, ..Inst::with_number(Op::Jump, 0, ZERO, ZERO) });
            }
            Switch { value: index, .. } => memory::jump_through_table(selector, index),
            IndirectJump { address, .. } => {
                let target = selector.reg(address);
                selector.emit(Inst::new(Op::JumpAndLink, [target, ZERO, ZERO]));
            }
            Intrinsic(intrinsic, operand) => select_intrinsic(selector, value, intrinsic, operand),
            other => unreachable!("{other:?} is not the target's to select"),
        }
    }

    fn is_extended(selector: &Selector, value: Value) -> bool {
        extension::has_zeros_above(selector, value)
    }

    fn materialise(selector: &mut Selector, to: Reg, value: Value) {
        match selector.function[value] {
            ir::Inst::Slot(slot) => {
                let slot = selector.variable(slot);
                selector.emit(Self::address_of(to, slot));
            }
            ir::Inst::Global { symbol, offset, .. } => assign_address(selector, to, Anchor::symbol(symbol), offset),
            ir::Inst::Const(number) => selector.emit(assign(to, Immediate::number(number))),
            other => unreachable!("{other:?} is not a constant of one word"),
        }
    }

    fn is_costly(selector: &Selector, value: Value) -> bool {
        selector.function[value] != ir::Inst::Undefined
    }

    fn store_argument(selector: &mut Selector, offset: i32, value: Value, copied: Option<u32>) {
        if let Some(size) = copied {
            return memory::copy_with_stack(selector, value, offset, size, true);
        }
        let from = integer::register(selector, value);
        selector.emit(Place::displaced(SP, offset).store(from, selector.function.ty(value)));
    }

    fn fetch_result(selector: &mut Selector, offset: i32, value: Value, copied: Option<u32>) {
        if let Some(size) = copied {
            return memory::copy_with_stack(selector, value, offset, size, false);
        }
        let to = selector.result(value);
        selector.emit(Place::displaced(SP, offset).load(to, selector.function.ty(value)));
    }

    fn call_helper(selector: &mut Selector, value: Value, call: ir::Call) -> bool {
        helpers::call(selector, value, call)
    }

    fn move_stack_pointer(selector: &mut Selector, bytes: i32) {
        selector.emit(Inst::with_number(Op::Add, bytes.into(), SP, SP));
    }

    fn call(selector: &mut Selector, callee: Value, kind: CallKind) -> Inst {
        // No register survives the call, so keeping a function's address in one would gain nothing.
        let target = match selector.function.direct_callee(callee) {
            Some(symbol) => {
                let target = selector.temporary(Ty::I64);
                assign_address(selector, target, Anchor::symbol(symbol), 0);
                target
            }
            None => selector.reg(callee),
        };
        Inst::new(Op::JumpAndLink, [target, if kind == CallKind::Tail { ZERO } else { RET }, ZERO])
    }

    #[inline]
    fn registers(inst: &mut Inst, mut visit: impl FnMut(&mut Reg, Role)) {
        for (field, role) in inst.register_fields() {
            let role = match (inst.extra, role) {
                (Extra::If(_), Role::Def) => Role::UseDef,
                (Extra::Copies, _) => Role::Use,
                _ => role,
            };
            visit(&mut inst.fields[field], role);
        }
        if let Extra::If(Test { left, right, .. }) = &mut inst.extra {
            [left, right].into_iter().filter(|reg| reg.is_some()).for_each(|reg| visit(reg, Role::Use));
        }
    }

    fn load_number(to: Reg, number: i32) -> Inst {
        Self::load_word(to, number.into())
    }

    fn load_word(to: Reg, number: i64) -> Inst {
        assign(to, Immediate::number(number))
    }

    fn copy(to: Reg, from: Reg, _: Ty) -> Inst {
        copy(to, from)
    }

    fn load(to: Reg, from: FrameSlot, ty: Ty) -> Inst {
        Place::in_frame(from, 0).load(to, ty)
    }

    fn store(to: FrameSlot, from: Reg, ty: Ty) -> Inst {
        Place::in_frame(to, 0).store(from, ty)
    }

    fn address_of(to: Reg, slot: FrameSlot) -> Inst {
        Inst::with(Op::Add, Immediate::at(slot.anchor(), 0), FP, to)
    }

    fn uses_frame(inst: &Inst) -> bool {
        inst.fields.iter().any(|reg| [SP, FP].contains(reg))
    }

    fn slot_of(inst: &Inst) -> Option<FrameSlot> {
        FrameSlot::of(inst.immediate.anchor)
    }

    fn finalise(inst: Inst, frame: &Frame, mut emit: impl FnMut(Inst)) {
        expand::run(expand::placed(inst, frame), &mut emit);
    }

    fn finish(listing: &mut Listing<Inst>, options: &Options) {
        if options.optimise {
            conditions::drop_needless_tests(&mut listing.items);
        }
    }

    fn frame_header(_: &FrameNeeds) -> Header {
        Header { size: 0, frame_pointer: 0 }
    }

    fn prologue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
        frame::prologue(frame, out, span);
    }

    fn epilogue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
        frame::epilogue(frame, out, span);
    }

    fn describe_frame(frame: &Frame, is_whole: bool, out: &mut Vec<Item<Inst>>) {
        frame::describe(frame, is_whole, out);
    }

    fn ret(_: bool) -> Inst {
        Inst::new(Op::JumpAndLink, [RET, ZERO, ZERO])
    }

    fn jump(to: Label) -> Inst {
        Inst::with(Op::Jump, Immediate::at(Anchor::label(to), 0), ZERO, ZERO)
    }

    fn branch(template: &Inst, when: bool, to: Label, _: Label, mut emit: impl FnMut(Inst)) {
        let Extra::If(test) = template.extra else { unreachable!("a branch has a test") };
        emit(expand::comparison(test));
        emit(Inst { op: if when { test.jump } else { test.jump.opposite() }, ..Self::jump(to) });
    }

    fn constraint(letter: char) -> Option<Constraint> {
        match letter {
            'I' => Some(Constraint::Number(0..=0xff)),
            'J' => Some(Constraint::Number(0..=0xffff)),
            _ => None,
        }
    }

    fn register_named(name: &str) -> Option<Reg> {
        name.parse::<u8>().ok().map(|number| Reg(number.into()))
    }

    fn asm_register(reg: Reg, _: Ty) -> Inst {
        Inst::new(Op::Putc, [reg, ZERO, ZERO])
    }

    fn asm_memory(selector: &mut Selector, address: Value, _: Ty) -> Inst {
        Place::displaced(selector.reg(address), 0).load(ZERO, Ty::I64)
    }

    fn asm_constant(anchor: Anchor, number: i64) -> Inst {
        Inst::with(Op::Halt, Immediate::at(anchor, number), ZERO, ZERO)
    }

    fn write_asm_operand(carrier: &Inst, _: Option<char>, _: &Options, out: &mut Vec<Piece>) {
        match carrier.op {
            Op::Halt => out.extend(Piece::sum(carrier.immediate.anchor, carrier.immediate.number)),
            Op::Putc => out.push(Piece::Text(format!("%{}", carrier.fields[X].0))),
            _ => out.push(Piece::Text(format!("(%{})", carrier.fields[Y].0))),
        }
    }
}

fn select_intrinsic(selector: &mut Selector, value: Value, intrinsic: Intrinsic, operand: Value) {
    match intrinsic {
        Intrinsic::Prefetch => {}
        // The firmware has no such service, so the machine stops with a fault.
        Intrinsic::Trap => {
            selector.emit(assign(SCRATCH[0], Immediate::number(-1)));
            selector.emit(Inst::new(Op::Trap, [SCRATCH[0], ZERO, ZERO]));
        }
        _ => {
            let (to, frame) = (selector.result(value), selector.frame_pointer());
            selector.emit(copy(to, frame));
            for _ in 0..selector.function.as_int(operand).unwrap_or(0) {
                selector.emit(Place::displaced(to, frame::SAVED_FRAME_POINTER).load(to, Ty::I64));
            }
            if intrinsic == Intrinsic::ReturnAddress {
                selector.emit(Place::displaced(to, frame::SAVED_RETURN_ADDRESS).load(to, Ty::I64));
            }
        }
    }
}
