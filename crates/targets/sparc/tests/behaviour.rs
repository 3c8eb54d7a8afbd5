//! Random instances of every row, on random states, against qemu.

use asm::{Isa, Reg};
use judge::{Case, Judge, Random, Rig};
use vitric_sparc::inst::*;
use vitric_sparc::table::{Bank, Op, ROWS, Row, Slot};
use vitric_sparc::{Sparc, decode};

/// A record has the integer registers, the floating ones, two words whose sum sets the flags, %y, %fsr, and memory.
/// %g7 points at it.
const FLOATS: usize = 128;
const STATUS: usize = 256;
const MEMORY: usize = 272;
const RIG: Rig = Rig {
    frame: ".macro call_finish; call finish; nop; .endm
        .macro transfer number, file
            mov \\file, %o0; set records, %o1; set records_size, %o2; mov \\number, %g1; ta 0x10
        .endm
        finish: transfer 4, 1; mov 0, %o0; mov 1, %g1; ta 0x10
        next:
        .irp n, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
            st %r\\n, [%g7 + 4 * \\n]
        .endr
        .irp n, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
            std %f\\n, [%g7 + 128 + 4 * \\n]
        .endr
            mov 0, %g1
        .irp flag, neg, e, vs, cs
            b\\flag,a 1f; inc %g1; 1: sll %g1, 4, %g1
        .endr
            st %g1, [%g7 + 256]; rd %y, %g1; st %g1, [%g7 + 264]; st %fsr, [%g7 + 268]
            add %g7, 320, %g7
        first: ldd [%g7 + 256], %g2; addcc %g2, %g3, %g0; ld [%g7 + 264], %g1; wr %g1, %y; ld [%g7 + 268], %fsr
        .irp n, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
            ldd [%g7 + 128 + 4 * \\n], %f\\n
        .endr
        .irp n, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
            ld [%g7 + 4 * \\n], %r\\n
        .endr
            retl; nop
        .global _start
        _start: save; restore; transfer 3, 0; set records, %g7; call first; nop",
    around: ["ld [%g7 + 60], %o7", "st %o7, [%g7 + 60]; call next; nop"],
    record_size: 320,
    runner: "qemu-sparc",
    simulator: vitric_sparc::simulate::START,
};

/// These only stop the program.
const LEFT_OUT: [Op; 9] =
    [Op::Rdpsr, Op::Rdwim, Op::Rdtbr, Op::Wrpsr, Op::Wrwim, Op::Wrtbr, Op::Rett, Op::Unimp, Op::Trap];

fn second_register(inst: &Inst) -> Option<Reg> {
    if let Operand::Reg(reg) = inst.operand { Some(reg) } else { None }
}

fn is_usable(inst: &Inst) -> bool {
    let (slots, second) = (inst.op.row().slots, second_register(inst));
    let takes_g7 = [inst.rd, inst.rs1].contains(&global(7))
        || second == Some(global(7))
        || (inst.op, inst.rd) == (Op::Ldd, global(6));
    let has_base = inst.rs1 != ZERO && second != Some(inst.rs1);
    match inst.op {
        _ if takes_g7 => false,
        Op::Udiv | Op::Udivcc | Op::Sdiv | Op::Sdivcc => second != Some(ZERO) && inst.operand != Operand::number(0),
        Op::Taddcctv | Op::Tsubcctv => second.is_some(),
        Op::Jmpl => has_base && second.is_none(),
        _ => has_base || !slots.contains(&Slot::Memory),
    }
}

fn case(row: &Row, random: &mut Random) -> Case<Inst> {
    let mut word =
        random.word_near(row.bits, |word| decode(word).is_some_and(|inst| inst.op == row.op && is_usable(&inst)));
    if let [Slot::Target(width)] = row.slots {
        word = word >> width << width | 3;
    }
    let (inst, mut name) = (decode(word).unwrap(), String::new());
    Sparc.print(&inst, &|_, _| {}, &mut name);
    let (before, after) = match (inst.op, inst.operand) {
        (Op::Jmpl, Operand::Value(_, _, offset)) => (format!("set 2f - {offset}, %r{}", inst.rs1.0), ""),
        (Op::Save, _) => (String::new(), "add %l0, %o1, %i1; restore"),
        (Op::Restore, _) => ("save".into(), ""),
        _ => (String::new(), ""),
    };
    // A branch skips the second of the last two instructions, and may annul the first.
    let text = format!("!{}\n{before}\n.word {word:#x}\n{after}\nxor %g1, 1, %g1; xor %g1, 2, %g1; 2:", name.trim());
    Case { text, subject: inst }
}

fn fill(inst: &Inst, address: u64, record: &mut [u8], random: &mut Random) {
    let slots = inst.op.row().slots;
    let mut words: Vec<u32> = (0..record.len() / 4).map(|_| random.integer() as u32).collect();
    let (exponent, fraction, count) = match slots.first() {
        Some(Slot::Rs1(Bank::Quad) | Slot::Rs2(Bank::Quad)) => (15, 112, 4),
        Some(Slot::Rs1(Bank::Double) | Slot::Rs2(Bank::Double)) => (11, 52, 2),
        _ => (8, 23, 1),
    };
    // qemu chooses between two NaNs by another machine's rule, and gives the wrong flags for any NaN in four rows.
    let plain = random.pick(&[Some(inst.rs1), second_register(inst)]).filter(|_| slots.len() == 3);
    let takes_no_nan = matches!(inst.op, Op::Fstod | Op::Fstoq | Op::Fdtoq | Op::Fcmpq);
    for (index, number) in words[FLOATS / 4..STATUS / 4].chunks_mut(count).enumerate() {
        let mut bits = random.float(exponent, fraction);
        while (takes_no_nan || Some(float((index * count) as u32)) == plain)
            && (!bits >> fraction) & ((1 << exponent) - 1) == 0
        {
            bits = random.float(exponent, fraction);
        }
        number.iter_mut().rev().enumerate().for_each(|(index, word)| *word = (bits >> (32 * index)) as u32);
    }
    words[0] = 0;
    words[STATUS / 4 + 3] = random.bits() as u32 & 0xc000_0fe0;
    let second = second_register(inst).map(|reg| reg.0 as usize);
    match inst.op {
        Op::Udiv | Op::Udivcc | Op::Sdiv | Op::Sdivcc => {
            second.into_iter().for_each(|reg| words[reg] = words[reg].max(1))
        }
        Op::Taddcctv | Op::Tsubcctv => words[..32].iter_mut().for_each(|word| *word = (*word as i32 >> 4 << 2) as u32),
        Op::Ldfsr => words[MEMORY / 4 + 2] &= 0xc000_0fe0,
        _ => {}
    }
    if slots.contains(&Slot::Memory) {
        let distance =
            if let Operand::Value(_, _, offset) = inst.operand { offset as u32 } else { words[second.unwrap()] };
        words[inst.rs1.0 as usize] = (address as u32 + MEMORY as u32 + 8).wrapping_sub(distance);
    }
    record.copy_from_slice(&words.into_iter().flat_map(u32::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn every_row_behaves_as_under_qemu() {
    let (mut random, mut cases) = (Random(1), Vec::new());
    for row in ROWS.iter().filter(|row| !LEFT_OUT.contains(&row.op)) {
        cases.extend((0..200).map(|_| case(row, &mut random)));
    }
    let judge = Judge { isa: Sparc, assembler: "" };
    judge.behaves_alike(&RIG, &cases, |inst, address, record| fill(inst, address, record, &mut random), |_, _| {});
}
