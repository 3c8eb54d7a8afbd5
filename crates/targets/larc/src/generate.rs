//! Larc as the code generator sees it. Its one source language is simple C, whose programs are a single block of
//! arithmetic on static words and of system calls; so there are no branches, calls or aggregates to select.

use asm::{Anchor, Item, Label, Piece, Reg, Role};
use base::Span;
use codegen::{
    CallKind, Capabilities, Class, Constraint, Convention, Frame, FrameNeeds, FrameSlot, Header, Options, Registers,
    Target, Units,
};
use ir::abi::{Abi, Passing, Shape};
use ir::{BinaryOp, Builder, Ty, UnaryOp, Value};

use crate::inst::*;
use crate::table::{Op, Slot};

#[derive(Clone, Copy, Debug)]
pub struct Course;

type Selector<'a> = codegen::Selector<'a, Course>;

/// Temporaries first, and last those that system calls need.
const ALLOCATED: [Reg; 9] = [Reg(4), Reg(5), Reg(6), Reg(7), Reg(8), Reg(9), A1, A0, V0];
const ALLOCATED_UNITS: Units = 0x3fe;

fn beyond_simple_c() -> ! {
    unreachable!("simple C has no such construct")
}

fn on_registers(op: Op, to: Reg, from: Reg) -> Inst {
    Inst::new(op, [Operand::Reg(to), Operand::Reg(from)])
}

fn label_of(selector: &Selector, address: Value) -> Operand {
    let ir::Inst::Global { symbol, offset: 0, .. } = selector.function[address] else { beyond_simple_c() };
    Operand::Label(Anchor::symbol(symbol))
}

impl Target for Course {
    type Inst = Inst;

    const REGISTERS: Registers = Registers {
        units: &[0, 1 << 1, 1 << 2, 1 << 3, 1 << 4, 1 << 5, 1 << 6, 1 << 7, 1 << 8, 1 << 9],
        banks: [&ALLOCATED; 2],
        bank_units: [ALLOCATED_UNITS; 2],
        // The program has no caller to keep `$s0` to `$s2` for.
        callee_saved: 0,
        stack_pointer: SP,
        frame_pointer: SP,
    };

    const CONVENTION: Convention = Convention {
        arguments: [&[A0, A1], &[], &[]],
        results: [&[V0], &[], &[]],
        word: 2,
        stack_align: 2,
        argument_align: 2,
        ..Convention::PLAIN
    };

    const ALIGNS_CODE: bool = false;
    const NARROWEST_SPILL: Ty = Ty::I16;
    const ASM_MODIFIERS: &str = "";

    fn capabilities(_: &Options) -> Capabilities {
        Capabilities { word: Ty::I16, big_endian: true, divides: true, remainders: true, ..Capabilities::MINIMAL }
    }

    fn class_of(_: Ty) -> Option<Class> {
        Some(Class::Int)
    }

    fn widest_type(_: Class) -> Ty {
        Ty::I16
    }

    fn select(selector: &mut Selector, value: Value) {
        let inst = match selector.function[value] {
            ir::Inst::Load { address, .. } => {
                Inst::new(Op::Lw, [Operand::Reg(selector.result(value)), label_of(selector, address)])
            }
            ir::Inst::Store { address, value, .. } => {
                Inst::new(Op::Sw, [Operand::Reg(selector.reg(value)), label_of(selector, address)])
            }
            ir::Inst::Unary(UnaryOp::Neg, operand) => {
                on_registers(Op::Neg, selector.result(value), selector.reg(operand))
            }
            ir::Inst::Unary(UnaryOp::Not, operand) => {
                on_registers(Op::Not, selector.result(value), selector.reg(operand))
            }
            ir::Inst::Binary(op, _, left, right) => {
                let op = match op {
                    BinaryOp::Add => Op::Add,
                    BinaryOp::Sub => Op::Sub,
                    BinaryOp::Mul => Op::Mul,
                    BinaryOp::SignedDiv => Op::Div,
                    BinaryOp::SignedRem => Op::Rem,
                    BinaryOp::And => Op::And,
                    BinaryOp::Or => Op::Or,
                    _ => beyond_simple_c(),
                };
                Inst::new(op, [selector.result(value), selector.reg(left), selector.reg(right)].map(Operand::Reg))
            }
            _ => beyond_simple_c(),
        };
        selector.emit(inst);
    }

    fn is_extended(_: &Selector, _: Value) -> bool {
        false
    }

    fn materialise(selector: &mut Selector, to: Reg, value: Value) {
        selector.emit(match selector.function.as_int(value) {
            Some(number) => Self::load_number(to, number as i32),
            None => Inst::new(Op::La, [Operand::Reg(to), label_of(selector, value)]),
        });
    }

    fn is_costly(_: &Selector, _: Value) -> bool {
        false
    }

    fn registers(inst: &mut Inst, mut visit: impl FnMut(&mut Reg, Role)) {
        for (index, operand) in inst.operands.iter_mut().enumerate() {
            if let Operand::Reg(reg) = operand {
                visit(reg, if inst.op.row().slots.get(index) == Some(&Slot::Written) { Role::Def } else { Role::Use });
            }
        }
    }

    fn load_number(to: Reg, number: i32) -> Inst {
        Inst::new(Op::Li, [Operand::Reg(to), Operand::Number(number as i16)])
    }

    fn copy(to: Reg, from: Reg, _: Ty) -> Inst {
        on_registers(Op::Move, to, from)
    }

    fn register_named(name: &str) -> Option<Reg> {
        register_named(name.strip_prefix('$')?.as_bytes())
    }

    fn asm_register(reg: Reg, _: Ty) -> Inst {
        Inst::new(Op::Jr, [Operand::Reg(reg)])
    }

    fn constraint(_: char) -> Option<Constraint> {
        None
    }

    fn finalise(inst: Inst, _: &Frame, mut emit: impl FnMut(Inst)) {
        emit(inst);
    }

    // No statement has more than three values at once, so nothing is spilled and there is no frame.

    fn uses_frame(_: &Inst) -> bool {
        false
    }

    fn frame_header(_: &FrameNeeds) -> Header {
        Header { size: 0, frame_pointer: 0 }
    }

    fn prologue(_: &Frame, _: &mut Vec<Item<Inst>>, _: Span) {}

    fn epilogue(_: &Frame, _: &mut Vec<Item<Inst>>, _: Span) {}

    fn describe_frame(_: &Frame, _: bool, _: &mut Vec<Item<Inst>>) {}

    fn load(_: Reg, _: FrameSlot, _: Ty) -> Inst {
        beyond_simple_c()
    }

    fn store(_: FrameSlot, _: Reg, _: Ty) -> Inst {
        beyond_simple_c()
    }

    fn address_of(_: Reg, _: FrameSlot) -> Inst {
        beyond_simple_c()
    }

    fn store_argument(_: &mut Selector, _: i32, _: Value, _: Option<u32>) {
        beyond_simple_c()
    }

    fn call(_: &mut Selector, _: Value, _: CallKind) -> Inst {
        beyond_simple_c()
    }

    fn ret(_: bool) -> Inst {
        beyond_simple_c()
    }

    fn jump(_: Label) -> Inst {
        beyond_simple_c()
    }

    fn branch(_: &Inst, _: bool, _: Label, _: Label, _: impl FnMut(Inst)) {
        beyond_simple_c()
    }

    fn asm_memory(_: &mut Selector, _: Value, _: Ty) -> Inst {
        beyond_simple_c()
    }

    fn asm_constant(_: Anchor, _: i64) -> Inst {
        beyond_simple_c()
    }

    fn write_asm_operand(_: &Inst, _: Option<char>, _: &Options, _: &mut Vec<Piece>) {
        beyond_simple_c()
    }
}

impl Abi for Course {
    fn argument(&self, _: &Shape) -> Passing {
        beyond_simple_c()
    }

    fn result(&self, _: &Shape) -> Passing {
        beyond_simple_c()
    }

    fn va_arg(&self, _: &mut Builder, _: Value, _: &Shape) -> Value {
        beyond_simple_c()
    }

    fn prepare_asm(&self, _: &mut ir::Asm, _: usize) -> Result<(), String> {
        beyond_simple_c()
    }

    fn asm_needs_memory(&self, _: &str) -> bool {
        beyond_simple_c()
    }
}
