//! ARMv7-A in ARM state, with the hard-float AAPCS, as the code generator sees it.
//!
//! Floating values of both widths are allocated to `d` registers; an `f32` is in the lower half. `lr` is never
//! allocated: it is the scratch register for frame offsets that no instruction can hold.

mod abi;
mod float;
mod frame;
mod integer;
mod memory;

use asm::{Anchor, Item, Label, Listing, Piece, Reg, Role};
use base::{Routine, Span};
use codegen::{
    Aggregates, CallKind, Capabilities, Class, Constraint, Convention, FloatsInWords, Frame, FrameNeeds, FrameSlot,
    Header, Options, Registers, Target, Units, numbered,
};
use ir::{Ty, Value};

use crate::inst::*;
use crate::table::Op;

#[derive(Clone, Copy, Debug)]
pub struct Aapcs;

type Selector<'a> = codegen::Selector<'a, Aapcs>;

const CORE: [Reg; 13] = [r(0), r(1), r(2), r(3), IP, r(4), r(5), r(6), r(7), r(8), r(9), r(10), FP];
const SINGLES: [Reg; 16] = numbered(single(0));
const DOUBLES: [Reg; 16] = numbered(double(0));

const UNITS: [Units; 64] = {
    let (mut all, mut number) = ([0; 64], 0);
    while number < 64 {
        all[number] = match number {
            13..16 => 0,
            48.. => 3 << (16 + 2 * (number - 48)),
            _ => 1 << number,
        };
        number += 1;
    }
    all
};

fn plain(reg: Reg) -> Operand {
    Operand::Shifted(reg, Shift::Lsl, 0)
}

fn is_float(reg: Reg) -> bool {
    (single(0)..=double(15)).contains(&reg)
}

fn helper(routine: Routine) -> Routine {
    use Routine::*;
    match routine {
        SignedDiv32 => EabiSignedDiv32,
        UnsignedDiv32 => EabiUnsignedDiv32,
        SignedDiv64 => EabiSignedDiv64,
        UnsignedDiv64 => EabiUnsignedDiv64,
        SingleToSigned64 => EabiSingleToSigned64,
        DoubleToSigned64 => EabiDoubleToSigned64,
        SingleToUnsigned64 => EabiSingleToUnsigned64,
        DoubleToUnsigned64 => EabiDoubleToUnsigned64,
        Signed64ToSingle => EabiSigned64ToSingle,
        Signed64ToDouble => EabiSigned64ToDouble,
        Unsigned64ToSingle => EabiUnsigned64ToSingle,
        Unsigned64ToDouble => EabiUnsigned64ToDouble,
        usual => usual,
    }
}

impl Target for Aapcs {
    type Inst = Inst;

    const REGISTERS: Registers = Registers {
        units: &UNITS,
        banks: [&CORE, &DOUBLES],
        bank_units: [0x1fff, 0xffff_ffff << 16],
        callee_saved: 0xff << 4 | 0xffff << 32,
        stack_pointer: SP,
        frame_pointer: FP,
    };

    const CONVENTION: Convention = Convention {
        arguments: [CORE.split_at(4).0, &SINGLES, DOUBLES.split_at(8).0],
        results: [CORE.split_at(4).0, &SINGLES, DOUBLES.split_at(8).0],
        splits_arguments: true,
        floats_in_words: FloatsInWords::WhenVariadic,
        aggregates: Aggregates::Split,
        ..Convention::PLAIN
    };

    const ASM_MODIFIERS: &str = "cP";

    fn capabilities(_: &Options) -> Capabilities {
        Capabilities {
            alignment: |ty| if ty.is_float() { 4 } else { 1 },
            rotates: true,
            scans_bits: true,
            swaps_bytes: true,
            converts_unsigned: true,
            selects: |_, _| true,
            routine: helper,
            ..Capabilities::MINIMAL
        }
    }

    fn class_of(ty: Ty) -> Option<Class> {
        Some(if ty <= Ty::I128 { Class::Int } else { Class::Float })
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
                let cond = integer::non_zero(selector, condition);
                selector.emit(Inst::new(Op::B, &[], Operand::None).when(cond));
            }
            Switch { value: index, .. } => memory::jump_through_table(selector, index),
            IndirectJump { address, .. } => {
                let target = selector.reg(address);
                selector.emit(Inst::new(Op::Bx, &[target], Operand::None));
            }
            ThreadLocal { symbol, .. } => memory::thread_local(selector, value, symbol),
            Intrinsic(intrinsic, operand) => frame::intrinsic(selector, value, intrinsic, operand),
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
                return memory::symbol_address(selector, to, Anchor::symbol(symbol), offset as i32);
            }
            ir::Inst::Const(number) if selector.function.ty(value).is_int() => Self::load_number(to, number as i32),
            _ => return float::constant(selector, to, value),
        };
        selector.emit(inst);
    }

    fn is_costly(selector: &Selector, value: Value) -> bool {
        selector.function[value] != ir::Inst::Undefined
    }

    fn store_argument(selector: &mut Selector, offset: i32, value: Value, copied: Option<u32>) {
        memory::store_argument(selector, offset, value, copied);
    }

    fn call(selector: &mut Selector, callee: Value, kind: CallKind) -> Inst {
        match (selector.function.direct_callee(callee), kind) {
            (Some(symbol), _) => Inst::new(
                if kind == CallKind::Tail { Op::B } else { Op::Bl },
                &[],
                Operand::Symbol(Anchor::symbol(symbol), 0),
            ),
            (None, CallKind::Tail) => {
                selector.move_into(IP, callee);
                Inst::new(Op::Bx, &[IP], Operand::None)
            }
            (None, _) => Inst::new(Op::Blx, &[selector.reg(callee)], Operand::None),
        }
    }

    #[inline]
    fn registers(inst: &mut Inst, mut visit: impl FnMut(&mut Reg, Role)) {
        let (roles, is_conditional) = (inst.roles(), inst.cond != Cond::Always);
        let roles = if inst.op == Op::ThreadOffset { [Role::Def; 4] } else { roles };
        for (reg, role) in inst.regs.iter_mut().zip(roles).filter(|(reg, _)| reg.is_some()) {
            visit(reg, if role == Role::Def && is_conditional { Role::UseDef } else { role });
        }
        let read = match &mut inst.operand {
            Operand::Shifted(reg, ..) => [Some(reg), None],
            Operand::ShiftedBy(reg, _, count) => [Some(reg), Some(count)],
            Operand::Address(Address { base, index, .. }) => [Some(base), Some(index)],
            _ => return,
        };
        read.into_iter().flatten().filter(|reg| reg.is_some()).for_each(|reg| visit(reg, Role::Use));
    }

    fn load_number(to: Reg, number: i32) -> Inst {
        Inst::new(Op::Mov, &[to], Operand::Number(number))
    }

    fn copy(to: Reg, from: Reg, ty: Ty) -> Inst {
        let op = match (is_float(to), is_float(from)) {
            (false, false) => return Inst::new(Op::Mov, &[to], plain(from)),
            (false, true) => Op::VmovToCore,
            (true, false) => Op::VmovFromCore,
            (true, true) => float::by_precision(ty, Op::VmovS, Op::VmovD),
        };
        Inst::new(op, &[to, from], Operand::None)
    }

    fn load(to: Reg, from: FrameSlot, ty: Ty) -> Inst {
        memory::load(to, memory::in_frame(from, 0), ty)
    }

    fn store(to: FrameSlot, from: Reg, ty: Ty) -> Inst {
        memory::store(memory::in_frame(to, 0), from, ty)
    }

    /// An `Add` of an address stands for computing it.
    fn address_of(to: Reg, slot: FrameSlot) -> Inst {
        Inst::new(Op::Add, &[to], Operand::Address(memory::in_frame(slot, 0)))
    }

    fn uses_frame(inst: &Inst) -> bool {
        matches!(inst.operand, Operand::Address(address) if address.anchor.is_some() || address.base == SP)
    }

    fn finalise(inst: Inst, frame: &Frame, emit: impl FnMut(Inst)) {
        frame::finalise(inst, frame, emit);
    }

    fn finish(listing: &mut Listing<Inst>, _: &Options) {
        frame::return_by_popping(&mut listing.items);
    }

    fn frame_header(needs: &FrameNeeds) -> Header {
        frame::Saved::of(needs).header()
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
        Inst::new(Op::Bx, &[LR], Operand::None)
    }

    fn jump(to: Label) -> Inst {
        Inst::new(Op::B, &[], Operand::Symbol(Anchor::label(to), 0))
    }

    fn branch(template: &Inst, when: bool, to: Label, _: Label, mut emit: impl FnMut(Inst)) {
        emit(Self::jump(to).when(if when { template.cond } else { template.cond.negated() }));
    }

    fn constraint(letter: char) -> Option<Constraint> {
        Some(match letter {
            'l' => Constraint::Class(Class::Int),
            't' | 'w' => Constraint::Class(Class::Float),
            'I' => Constraint::Number(0..=255),
            'J' => Constraint::Number(-4095..=4095),
            'M' => Constraint::Number(0..=32),
            _ => return None,
        })
    }

    fn register_named(name: &str) -> Option<Reg> {
        let alias = ["sl", "fp", "ip", "sp", "lr", "pc"].iter().position(|&alias| alias == name);
        alias.map(|index| r(10 + index as u32)).or_else(|| match (name.get(..1)?, name[1..].parse().ok()?) {
            ("r", number @ 0..16) => Some(r(number)),
            ("s", number @ 0..32) => Some(single(number)),
            ("d", number @ 0..16) => Some(double(number)),
            _ => None,
        })
    }

    fn asm_register(reg: Reg, ty: Ty) -> Inst {
        Inst::new(float::by_precision(ty, Op::VmovS, Op::VmovD), &[reg], Operand::None)
    }

    fn asm_memory(selector: &mut Selector, address: Value, _: Ty) -> Inst {
        Inst::new(Op::Pld, &[], Operand::Address(Address::at(selector.reg(address), 0)))
    }

    fn asm_constant(anchor: Anchor, number: i64) -> Inst {
        Inst::new(Op::Nop, &[], Operand::Symbol(anchor, number as i32))
    }

    fn write_asm_operand(carrier: &Inst, modifier: Option<char>, _: &Options, out: &mut Vec<Piece>) {
        let name = |reg: Reg| match reg.0 {
            number @ 48.. => format!("d{}", number - 48),
            number @ 16.. => format!("s{}", number - 16),
            number => format!("r{number}"),
        };
        match carrier.operand {
            Operand::Address(address) => out.push(Piece::Text(format!("[{}]", name(address.base)))),
            Operand::Symbol(anchor, number) => {
                out.extend((modifier != Some('c')).then(|| Piece::Text("#".into())));
                out.extend(Piece::sum(anchor, number.into()));
            }
            _ => out.push(Piece::Text(name(carrier.regs[0]))),
        }
    }
}
