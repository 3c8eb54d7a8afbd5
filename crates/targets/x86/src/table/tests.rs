//! Every form of every instruction, with awkward operands, against GNU as.
//!
//! Each sample is encoded directly, and is printed in both syntaxes. GNU as and our own assembler must make the same
//! bytes of that text.

use asm::Reg;
use judge::Judge;

use super::form::{Field, Form, Immediate, Kind, Sizing, class};
use super::{CLASSES, Op};
use crate::check::check;
use crate::inst::*;
use crate::{Syntax, X86};

fn addresses(mode: Mode) -> Vec<Mem> {
    let indexed = |base, index, scale, disp| Mem { index, scale, ..Mem::at(base, disp) };
    let mut all = vec![
        Mem::at(RAX, 0),
        Mem::at(RBP, 0),
        Mem::at(RSP, -128),
        Mem::at(RSI, 128),
        Mem::at(Reg::NONE, 0x1234),
        indexed(RBP, RCX, 1, 0),
        indexed(Reg::NONE, RDX, 8, -4),
        Mem { segment: Segment::Fs, ..Mem::at(Reg::NONE, 40) },
    ];
    if mode == Mode::Bits64 {
        let narrow = Mem { is_narrow: true, ..indexed(RDI, R8, 2, 1) };
        all.extend([Mem::at(R12, 0), Mem::at(R13, 0), Mem::at(RIP, 16), indexed(RSP, R12, 4, 127), narrow]);
    }
    all
}

/// Every choice for one operand, as a change to an instruction.
fn with_each(inst: Inst, position: usize, kind: Kind, mode: Mode) -> Vec<Inst> {
    let general = [RAX, RCX, RDX, RSP, RDI, R8, R13, high_byte(RBX)];
    let others = [xmm(0), xmm(7), xmm(9), st(0), st(3), segment(3), control(3), debug(7)];
    let is_byte = kind.register.size(inst.size, mode) == Some(Size::Byte);
    let registers = general.into_iter().filter(|&reg| is_byte || reg < xmm(0)).chain(others);
    let mut all: Vec<Inst> = registers
        .filter(|reg| CLASSES[reg.0 as usize] & kind.classes != 0)
        .map(|reg| inst.with(position, reg))
        .collect();
    if kind.classes & class::ADDRESS != 0 {
        let is_usable = |mem: &Mem| inst.op != Op::Lea || mem.segment == Segment::Default;
        all.extend(addresses(mode).into_iter().filter(is_usable).map(|mem| inst.with(position, mem)));
    }
    if kind.classes & class::ONE != 0 {
        let numbers: &[i64] = match kind.field {
            Field::Immediate(Immediate::Bytes(1)) if kind.classes == class::NUMBER => &[1, 5, 127],
            Field::Immediate(Immediate::Bytes(2 | 3)) => &[8, 0x1234],
            _ => &[1, -128, 127, 128, -0x7fff, 0x1234_5678, -0x1122_3344_5566],
        };
        let fits = |number: &&i64| inst.size == Size::Qword || i32::try_from(**number).is_ok();
        all.extend(numbers.iter().filter(fits).map(|&number| inst.with(position, number)));
    }
    if kind == Kind::ABSENT { vec![inst] } else { all }
}

pub(crate) fn samples_of(op: Op, form: &Form, mode: Mode) -> Vec<Inst> {
    let sizes = Size::ALL.into_iter().filter(|&size| form.takes(size, mode));
    let sizes = sizes.rev().take(if form.sizing == Sizing::Fixed { 1 } else { 6 });
    let conditions = &Cond::ALL[..if form.shape.is_conditional { 16 } else { 1 }];
    let mut samples: Vec<Inst> =
        sizes.flat_map(|size| conditions.iter().map(move |&it| Inst::new(op, size).when(it))).collect();
    for (position, &kind) in form.kinds.iter().enumerate() {
        samples = samples.into_iter().flat_map(|inst| with_each(inst, position, kind, mode)).collect();
    }
    // GNU as turns this one into `nop`.
    let is_idle_exchange =
        |inst: &Inst| op == Op::Xchg && inst.operands[..2] == [Operand(RAX); 2] && inst.size != Size::Byte;
    let is_this_form = |inst: &Inst| inst.form(mode).is_some_and(|chosen| std::ptr::eq(chosen, form));
    samples.retain(|inst| is_this_form(inst) && check(inst, form, mode).is_ok() && !is_idle_exchange(inst));
    samples
}

/// Branches are left to the tests of whole files, since they need labels.
fn samples(mode: Mode) -> Vec<Inst> {
    let forms = Op::ALL.iter().flat_map(|&op| op.forms().iter().map(move |form| (op, form)));
    let forms = forms.filter(|(_, form)| !matches!(form.immediate, Some(Immediate::Relaxed | Immediate::Distance(_))));
    let exists = |(_, form): &(Op, &Form)| Size::ALL.iter().any(|&size| form.takes(size, mode));
    let sample = |(op, form)| {
        let samples = samples_of(op, form, mode);
        assert!(!samples.is_empty(), "{op:?} has a form that is never chosen: {form:?}");
        samples
    };
    forms.filter(exists).flat_map(sample).collect()
}

fn agrees_with_gnu(mode: Mode, syntax: Syntax) {
    let assembler = if mode == Mode::Bits64 { "as --64" } else { "as --32" };
    Judge { isa: X86::new(mode, syntax), assembler }.agrees_on(&samples(mode));
}

#[test]
fn att_64() {
    agrees_with_gnu(Mode::Bits64, Syntax::Att);
}

#[test]
fn intel_64() {
    agrees_with_gnu(Mode::Bits64, Syntax::Intel);
}

#[test]
fn att_32() {
    agrees_with_gnu(Mode::Bits32, Syntax::Att);
}

#[test]
fn intel_32() {
    agrees_with_gnu(Mode::Bits32, Syntax::Intel);
}

#[test]
fn every_instruction_is_found_by_name_and_explained() {
    for &op in Op::ALL {
        assert_eq!(Op::named(op.name().as_bytes()), Some(op));
        assert!(!op.explanation().is_empty());
    }
    assert_eq!(Op::Lea.explanation(), "computes an address without reading memory");
}
