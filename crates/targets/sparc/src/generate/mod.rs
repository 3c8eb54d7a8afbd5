//! SPARC V8 with the System V ABI, as the code generator sees it.
//!
//! Selection assumes a register window and ignores delay slots; [`schedule`] then deals with both. Floating values
//! of either width are allocated to pairs, which have numbers of their own until the listing is written. `%g1` is
//! never allocated: it is the scratch register for offsets that no instruction can hold.

mod abi;
mod expand;
mod float;
mod integer;
mod memory;
mod schedule;

use asm::{Anchor, Cfi, Item, Label, Listing, Piece, Reg, Role};
use base::{Routine, Span};
use codegen::{
    Aggregates, CallKind, Capabilities, Class, Constraint, Convention, FloatsInWords, Frame, FrameNeeds, FrameSlot,
    Header, Options, Registers, Target, Units, numbered,
};
use ir::{Intrinsic, Ty, Value};

use crate::inst::*;
use crate::table::Op;

#[derive(Clone, Copy, Debug)]
pub struct SystemV;

type Selector<'a> = codegen::Selector<'a, SystemV>;

const SCRATCH: Reg = global(1);
const THREAD_POINTER: Reg = global(7);
/// Where `call` leaves its own address, as the caller and as the callee name it.
const CALL_SITE: [Reg; 2] = [output(7), input(7)];

const OUTPUTS: [Reg; 6] = numbered(output(0));
const SINGLES: [Reg; 2] = numbered(float(0));
const PAIRS: [Reg; 16] = numbered(Reg(64));

#[rustfmt::skip]
const INTEGERS: [Reg; 23] = [
    global(2), global(3), global(4), output(5), output(4), output(3), output(2), output(1), output(0),
    local(0), local(1), local(2), local(3), local(4), local(5), local(6), local(7),
    input(5), input(4), input(3), input(2), input(1), input(0),
];

const INTEGER_UNITS: Units = 0x3fff_3f1c;

const UNITS: [Units; 80] = {
    let (mut all, mut number) = ([0; 80], 0);
    while number < 80 {
        all[number] = match number {
            0..32 => INTEGER_UNITS & 1 << number,
            32..64 => 1 << number,
            _ => 3 << (32 + 2 * (number - 64)),
        };
        number += 1;
    }
    all
};

fn is_float(reg: Reg) -> bool {
    (float(0)..=PAIRS[15]).contains(&reg)
}

/// `mov`. Any number or symbol will do until the listing is written.
fn assign(to: Reg, from: Operand) -> Inst {
    Inst::new(Op::Or, ZERO, from, to)
}

fn helper(routine: Routine) -> Routine {
    use Routine::*;
    match routine {
        QuadAdd => QAdd,
        QuadSub => QSub,
        QuadMul => QMul,
        QuadDiv => QDiv,
        QuadSqrt => QSqrt,
        QuadEq | QuadLt | QuadLe | QuadUnordered => QuadOrder,
        SingleToQuad => QFromSingle,
        DoubleToQuad => QFromDouble,
        QuadToSingle => QToSingle,
        QuadToDouble => QToDouble,
        Signed64ToQuad => QFromSigned64,
        Unsigned64ToQuad => QFromUnsigned64,
        QuadToSigned64 => QToSigned64,
        QuadToUnsigned64 => QToUnsigned64,
        usual => usual,
    }
}

impl Target for SystemV {
    type Inst = Inst;

    const REGISTERS: Registers = Registers {
        units: &UNITS,
        banks: [&INTEGERS, &PAIRS],
        bank_units: [INTEGER_UNITS, 0xffff_ffff << 32],
        callee_saved: 0x3fff << 16,
        stack_pointer: SP,
        frame_pointer: FP,
    };

    const CONVENTION: Convention = Convention {
        arguments: [&OUTPUTS, &[], &[]],
        results: [&OUTPUTS, &SINGLES, &PAIRS],
        window_shift: 16,
        argument_align: 4,
        // The window's save area, the result's address, and six words for the arguments in registers.
        stack_start: 92,
        splits_arguments: true,
        floats_in_words: FloatsInWords::InArguments,
        aggregates: Aggregates::ByReference,
        result_address_at: Some(64),
        returns_result_address: true,
        ..Convention::PLAIN
    };

    const ASM_MODIFIERS: &str = "cr";

    fn capabilities(_: &Options) -> Capabilities {
        Capabilities { big_endian: true, divides: true, routine: helper, ..Capabilities::MINIMAL }
    }

    fn class_of(ty: Ty) -> Option<Class> {
        (ty <= Ty::F64).then_some(if ty.is_float() { Class::Float } else { Class::Int })
    }

    fn widest_type(class: Class) -> Ty {
        if class == Class::Int { Ty::I32 } else { Ty::F64 }
    }

    fn select(selector: &mut Selector, value: Value) {
        use ir::Inst::*;
        let ty = selector.function.ty(value);
        match selector.function[value] {
            Load { .. } | Store { .. } | Fence(_) => memory::access(selector, value),
            Binary(op, _, left, right) if ty.is_int() => integer::binary(selector, value, op, left, right),
            Binary(op, _, left, right) => float::binary(selector, value, op, left, right),
            Unary(op, operand) if ty.is_int() && selector.function.ty(operand).is_int() => {
                integer::unary(selector, value, op, operand)
            }
            Unary(op, operand) => float::unary(selector, value, op, operand),
            Compare(..) => integer::materialise_test(selector, value),
            Select(test, yes, no) => integer::select(selector, value, test, yes, no),
            Branch { condition, .. } => {
                let template = integer::non_zero(selector, condition);
                selector.emit(template);
            }
            Switch { value: index, .. } => memory::jump_through_table(selector, index),
            IndirectJump { address, .. } => {
                let target = selector.reg(address);
                selector.emit(Inst::new(Op::Jmpl, target, Operand::Reg(ZERO), ZERO));
            }
            ThreadLocal { symbol, .. } => memory::thread_local(selector, value, symbol),
            Intrinsic(intrinsic, operand) => select_intrinsic(selector, value, intrinsic, operand),
            other => unreachable!("{other:?} is not the target's to select"),
        }
    }

    fn is_extended(selector: &Selector, value: Value) -> bool {
        matches!(selector.function[value], ir::Inst::Load { .. } | ir::Inst::Compare(..))
    }

    fn materialise(selector: &mut Selector, to: Reg, value: Value) {
        let inst = match selector.function[value] {
            ir::Inst::Slot(slot) => Self::address_of(to, selector.variable(slot)),
            ir::Inst::Global { symbol, offset, .. } => {
                assign(to, Operand::Value(Part::Whole, Anchor::symbol(symbol), offset as i32))
            }
            ir::Inst::Const(number) if selector.function.ty(value).is_int() => Self::load_number(to, number as i32),
            _ => return float::constant(selector, to, value),
        };
        selector.emit(inst);
    }

    fn is_costly(selector: &Selector, value: Value) -> bool {
        selector.function[value] != ir::Inst::Undefined
    }

    fn store_argument(selector: &mut Selector, offset: i32, value: Value, _: Option<u32>) {
        let from = integer::register(selector, value);
        selector.emit(memory::store((SP, Operand::number(offset)), from, Ty::I32));
    }

    fn call(selector: &mut Selector, callee: Value, kind: CallKind) -> Inst {
        let inst = match selector.function.direct_callee(callee) {
            Some(symbol) => Inst::new(Op::Call, ZERO, Operand::Value(Part::Whole, Anchor::symbol(symbol), 0), ZERO),
            None => Inst::new(Op::Jmpl, selector.reg(callee), Operand::Reg(ZERO), CALL_SITE[0]),
        };
        if let CallKind::WithResultAddress(size) = kind {
            // It belongs after the call's delay slot, and waits here so that no spill can come between.
            selector.emit(Inst::new(Op::Unimp, ZERO, Operand::number(size as i32 & 0xfff), ZERO));
        }
        inst
    }

    #[inline]
    fn registers(inst: &mut Inst, mut visit: impl FnMut(&mut Reg, Role)) {
        let role = if expand::is_conditional_move(inst) { Role::UseDef } else { inst.role() };
        visit(&mut inst.rd, role);
        visit(&mut inst.rs1, Role::Use);
        if let Operand::Reg(reg) = &mut inst.operand {
            visit(reg, Role::Use);
        }
    }

    fn load_number(to: Reg, number: i32) -> Inst {
        assign(to, Operand::number(number))
    }

    fn copy(to: Reg, from: Reg, ty: Ty) -> Inst {
        if is_float(to) { float::on_sign(Op::Fmovs, ty, to, from) } else { assign(to, Operand::Reg(from)) }
    }

    fn load(to: Reg, from: FrameSlot, ty: Ty) -> Inst {
        memory::load(to, memory::in_frame(from, 0), ty)
    }

    fn store(to: FrameSlot, from: Reg, ty: Ty) -> Inst {
        memory::store(memory::in_frame(to, 0), from, ty)
    }

    fn address_of(to: Reg, slot: FrameSlot) -> Inst {
        let (base, offset) = memory::in_frame(slot, 0);
        Inst::new(Op::Add, base, offset, to)
    }

    fn uses_frame(inst: &Inst) -> bool {
        [inst.rs1, inst.rd].iter().chain(&schedule::second_source(inst)).any(|reg| [SP, FP].contains(reg))
    }

    fn finalise(inst: Inst, frame: &Frame, emit: impl FnMut(Inst)) {
        expand::run(inst, frame, emit);
    }

    fn finish(listing: &mut Listing<Inst>, options: &Options) {
        schedule::run(listing, options);
    }

    fn frame_header(_: &FrameNeeds) -> Header {
        Header { size: 0, frame_pointer: 0 }
    }

    fn prologue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
        let save = Inst::new(Op::Save, SP, Operand::number(-(frame.size as i32)), SP);
        expand::run(save, frame, |inst| out.push(Item::Inst(inst, span)));
        let [reg, holder] = CALL_SITE.map(|reg| reg.0 as u16);
        out.extend([Cfi::WindowSave, Cfi::Register { reg, holder }, Cfi::DefCfaRegister(FP.0 as u16)].map(Item::Cfi));
    }

    /// The return's delay slot restores the window.
    fn epilogue(_: &Frame, _: &mut Vec<Item<Inst>>, _: Span) {}

    fn describe_frame(_: &Frame, _: bool, _: &mut Vec<Item<Inst>>) {}

    /// Past the call, its delay slot and any `unimp`.
    fn ret(has_result_address: bool) -> Inst {
        Inst::new(Op::Jmpl, CALL_SITE[1], Operand::number(if has_result_address { 12 } else { 8 }), ZERO)
    }

    fn jump(to: Label) -> Inst {
        Inst::new(Op::Branch, ZERO, Operand::Value(Part::Whole, Anchor::label(to), 0), ZERO)
    }

    fn branch(template: &Inst, when: bool, to: Label, _: Label, mut emit: impl FnMut(Inst)) {
        emit(Inst {
            op: template.op,
            cond: if when { template.cond } else { template.cond.negated() },
            ..Self::jump(to)
        });
    }

    fn constraint(letter: char) -> Option<Constraint> {
        Some(match letter {
            'e' | 'f' => Constraint::Class(Class::Float),
            'I' => Constraint::Number(-4096..=4095),
            'J' => Constraint::Number(0..=0),
            _ => return None,
        })
    }

    fn register_named(name: &str) -> Option<Reg> {
        match (name, name.get(..1)?, name[1..].parse().ok()) {
            ("sp", ..) => Some(SP),
            ("fp", ..) => Some(FP),
            ("icc" | "fcc0" | "y", ..) => Some(ZERO),
            (_, "f", Some(number @ 0..32)) => Some(float(number)),
            (_, group, Some(number @ 0..8)) => Some(Reg("goli".find(group)? as u32 * 8 + number)),
            _ => None,
        }
    }

    fn asm_register(reg: Reg, _: Ty) -> Inst {
        Inst::new(Op::Add, ZERO, Operand::number(0), reg)
    }

    fn asm_memory(selector: &mut Selector, address: Value, _: Ty) -> Inst {
        memory::load(ZERO, (selector.reg(address), Operand::number(0)), Ty::I32)
    }

    fn asm_constant(anchor: Anchor, number: i64) -> Inst {
        Inst::new(Op::Call, ZERO, Operand::Value(Part::Whole, anchor, number as i32), ZERO)
    }

    fn write_asm_operand(carrier: &Inst, _: Option<char>, _: &Options, out: &mut Vec<Piece>) {
        let name = |reg: Reg| match reg.0 {
            number @ 32.. => format!("%f{}", number - 32),
            number => format!("%{}{}", ["g", "o", "l", "i"][number as usize / 8], number % 8),
        };
        match (carrier.op, carrier.operand) {
            (Op::Call, Operand::Value(_, anchor, number)) => out.extend(Piece::sum(anchor, number.into())),
            (Op::Ld, _) => out.push(Piece::Text(format!("[{}]", name(carrier.rs1)))),
            _ => out.push(Piece::Text(name(carrier.rd))),
        }
    }
}

fn select_intrinsic(selector: &mut Selector, value: Value, intrinsic: Intrinsic, operand: Value) {
    const ILLEGAL_INSTRUCTION: i32 = 5;
    let source = match intrinsic {
        Intrinsic::Prefetch => return,
        Intrinsic::Trap => return selector.emit(Inst::new(Op::Trap, ZERO, Operand::number(ILLEGAL_INSTRUCTION), ZERO)),
        // The callers' windows may not be in memory.
        _ if selector.function.as_int(operand) != Some(0) => ZERO,
        Intrinsic::FrameAddress => FP,
        _ => CALL_SITE[1],
    };
    let to = selector.result(value);
    selector.emit(assign(to, Operand::Reg(source)));
}
