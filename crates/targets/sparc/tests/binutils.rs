//! SPARC's table, assembler and linker, judged against GNU binutils, gcc and qemu.

use asm::{Anchor, Reg};
use judge::{CrossCompiler, Judge, Project};
use vitric_sparc::inst::*;
use vitric_sparc::table::{Bank, Op, ROWS, Row, SHOWN_SYNTHETICS, Slot};
use vitric_sparc::{Sparc, decode};

const JUDGE: Judge<Sparc> = Judge { isa: Sparc, assembler: "sparc64-linux-gnu-as -32 -Av8" };
const CROSS: CrossCompiler =
    CrossCompiler { gcc: "sparc64-linux-gnu-gcc -m32 -mcpu=v8 -fno-pie", emulator: "qemu-sparc32plus" };
const BY_HAND: &str = include_str!("inputs/by_hand.s");

fn registers(bank: Bank) -> [Reg; 3] {
    match bank {
        Bank::Integer => [ZERO, output(7), input(7)],
        Bank::Pair => [ZERO, output(2), FP],
        Bank::Single => [0, 9, 31].map(float),
        Bank::Double => [0, 10, 30].map(float),
        Bank::Quad => [0, 12, 28].map(float),
    }
}

/// Every choice for one slot, as a change to an instruction.
fn with_each(inst: Inst, slot: Slot) -> Vec<Inst> {
    let with = |operand| Inst { operand, ..inst };
    let numbers = |numbers: &[i32]| numbers.iter().map(|&number| with(Operand::number(number))).collect::<Vec<_>>();
    let sources = |given: &[i32]| [with_each(inst, Slot::Rs2(Bank::Integer)), numbers(given)].concat();
    match slot {
        Slot::Rs1(bank) => registers(bank).map(|rs1| Inst { rs1, ..inst }).into(),
        Slot::Rs2(bank) => registers(bank).map(|reg| with(Operand::Reg(reg))).into(),
        Slot::Rd(bank, _) => registers(bank).map(|rd| Inst { rd, ..inst }).into(),
        Slot::Count => sources(&[0, 31]),
        Slot::Sum if inst.op == Op::Trap => sources(&[1, 127]),
        Slot::Source => sources(&[-4096, 1, 4095]),
        Slot::Sum | Slot::Memory => {
            sources(&[-4096, 8, 4095]).into_iter().flat_map(|inst| with_each(inst, Slot::Rs1(Bank::Integer))).collect()
        }
        Slot::Constant if inst.op == Op::Sethi => {
            [0, 1024, -1024].map(|number| with(Operand::Value(Part::High, Anchor::NONE, number))).into()
        }
        Slot::Constant => numbers(&[0, 20, 0x3f_ffff]),
        Slot::Target(_) => numbers(&[0, 12, -8, 0x7f_fffc]),
        Slot::Updated | Slot::Text(_) => vec![inst],
    }
}

fn samples_of(row: &Row) -> Vec<Inst> {
    let blank = Inst::new(row.op, ZERO, Operand::Reg(ZERO), ZERO);
    let conditional = (0..32).map(|n| Inst { cond: Cond(n % 16), annuls: n >= 16 && row.op.may_annul(), ..blank });
    let start = if row.op.conditions().is_some() { conditional.collect() } else { vec![blank] };
    row.slots.iter().fold(start, |all, &slot| all.into_iter().flat_map(|inst| with_each(inst, slot)).collect())
}

#[test]
fn every_row_agrees_with_gnu_and_decodes_to_itself() {
    let synthetics = SHOWN_SYNTHETICS.iter().map(|synthetic| synthetic.template);
    let samples: Vec<Inst> = ROWS.iter().flat_map(samples_of).chain(synthetics).collect();
    for (inst, bytes) in samples.iter().zip(JUDGE.agrees_on(&samples)) {
        assert_eq!(decode(u32::from_be_bytes(bytes.try_into().unwrap())), Some(*inst));
    }
}

#[test]
fn what_people_write() {
    JUDGE.agrees(&Project::new(&[("in.s", BY_HAND)]), "in.s");
}

#[test]
fn what_gcc_prints() {
    JUDGE.takes_what_gcc_prints(&CROSS);
}

#[test]
fn a_static_program_runs() {
    let start = ".global _start\n_start: set block + 8192, %g7; call main; sub %sp, 96, %sp; mov 1, %g1; ta 0x10
        .lcomm block, 8192";
    let project = JUDGE.links_statically(&CrossCompiler { emulator: "qemu-sparc", ..CROSS }, start);
    let refusal = project.link(Sparc, "-o library.so -shared other.o").diagnostics;
    assert!(refusal[0].message.contains("only static executables"));
}

#[test]
fn mistakes_are_refused_at_their_line() {
    JUDGE.refuses(&[
        ("mvo %o0, %o1", "unknown instruction 'mvo'"),
        ("mulx %o0, %o1, %o2", "V8+ and V9 code is not supported"),
        ("bne,pt %icc, start", "V8+ and V9 code is not supported"),
        ("add %o0, 4096, %o0", "does not fit in 13 bits"),
        ("add %o0, later, %o0; later = 5000", "does not fit in 13 bits"),
        ("add 1, %o0, %o0", "an integer register"),
        ("add %o8, 1, %o0", "an integer register"),
        ("sll %o0, 32, %o0", "does not fit in 5 bits"),
        ("ldd [%o0], %o1", "multiple of 2"),
        ("faddd %f0, %f1, %f2", "multiple of 2"),
        ("ld [%o0 + %o1 + 4], %o2", "two registers, or one and a number"),
        ("ld [%o0 - %o1], %o2", "a register cannot be used here"),
        ("ld %o0, %o1", "expected '['"),
        ("or %o0, %hi(start), %o0", "this part of a value"),
        ("set 1 << 32, %o0", "does not fit in 32 bits"),
    ]);
}

#[test]
fn a_typing_mistake_is_never_a_crash() {
    JUDGE.survives_typos(BY_HAND, "");
}
