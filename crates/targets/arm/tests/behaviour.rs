//! Random instances of every row, on random states, against qemu.

use asm::{Isa, Reg};
use judge::{Case, Judge, Random, Rig};
use vitric_arm::inst::*;
use vitric_arm::table::{Bank, Op, ROWS, Row, Slot};
use vitric_arm::{Arm, decode};

/// A record has the core registers but `fp`, which points at it, then APSR and FPSCR, the doubles, and memory.
const DOUBLES: usize = 64;
const MEMORY: usize = 192;
const RIG: Rig = Rig {
    frame: ".macro call_finish; b finish; .endm
        .macro transfer number, file
            mov r0, #\\file; ldr r1, =records; ldr r2, =records_size; mov r7, #\\number; svc 0
        .endm
        finish: transfer 4, 1; mov r0, #0; mov r7, #1; svc 0
        next: mrs r0, APSR; vmrs r1, fpscr; strd r0, r1, [fp, #56]; add r0, fp, #64; vstm r0, {d0-d15}; add fp, fp, #512
        first: ldrd r0, r1, [fp, #56]; msr APSR_nzcvq, r0; vmsr fpscr, r1; add r0, fp, #64; vldm r0, {d0-d15}; clrex; bx lr
        .global _start
        _start: transfer 3, 0; ldr fp, =records; bl first; b 1f; .ltorg; 1:",
    around: ["ldm fp, {r0-r10, ip, sp, lr}", "stm fp, {r0-r10, ip, sp, lr}; bl next"],
    record_size: 512,
    runner: "qemu-arm",
    simulator: vitric_arm::simulate::START,
};

/// These stop the program, wait, or are never decoded.
const LEFT_OUT: [Op; 6] = [Op::Svc, Op::Bkpt, Op::Udf, Op::Wfi, Op::Adr, Op::ThreadOffset];

/// The registers of the last operand, and the one that is written back.
fn operand_registers(inst: &Inst) -> (Vec<Reg>, Option<Reg>) {
    match inst.operand {
        Operand::Shifted(reg, ..) => (vec![reg], None),
        Operand::ShiftedBy(reg, _, by) => (vec![reg, by], None),
        Operand::Address(it) => (vec![it.base, it.index], (it.indexing != Indexing::Offset).then_some(it.base)),
        Operand::List(list) if inst.op.row().slots.contains(&Slot::List(Bank::Core)) => {
            let base = if inst.regs[0] == Reg::NONE { Some(SP) } else { inst.writes_back.then_some(inst.regs[0]) };
            ((0..16).filter(|bit| list >> bit & 1 == 1).map(r).collect(), base)
        }
        _ => (Vec::new(), None),
    }
}

/// Leaves out what the manual calls unpredictable, and the registers that the rig needs.
fn is_usable(inst: &Inst) -> bool {
    let (others, updated) = operand_registers(inst);
    let all: Vec<Reg> = inst.regs.into_iter().chain(others).filter(|&reg| reg != Reg::NONE).collect();
    let is_repeated = |reg: Reg| all.iter().filter(|&&other| other == reg).count() > 1;
    let (name, is_stack) = (inst.op.row().mnemonic, matches!(inst.op, Op::Push | Op::Pop));
    let needs_distinct =
        ["ldr", "str", "umull", "smull", "umlal", "smlal", "umaal"].iter().any(|start| name.starts_with(start))
            || inst.op == Op::VmovToPair;
    let clashes = (needs_distinct && all.iter().any(|&reg| is_repeated(reg)))
        || updated.is_some_and(is_repeated)
        || (is_stack && all.contains(&SP));
    !all.contains(&PC) && !all.contains(&FP) && !clashes && (inst.op != Op::Pld || updated.is_none())
}

fn case(row: &Row, random: &mut Random) -> Case<Inst> {
    let accepts = |word| decode(word).is_some_and(|inst| inst.op == row.op && is_usable(&inst));
    let mut word = random.word_near(row.bits, accepts);
    if row.is_conditional() && random.below(4) > 0 {
        word = word & 0x0fff_ffff | 0xe000_0000;
    }
    if row.slots == [Slot::Target] {
        word &= 0xff00_0000;
    }
    let (inst, mut name) = (decode(word).unwrap(), String::new());
    Arm.print(&inst, &|_, _| {}, &mut name);
    let before = match (inst.op, inst.operand) {
        (Op::Bx | Op::Blx, _) => format!("add r{}, pc, #4", inst.regs[0].0),
        (_, Operand::Address(address))
            if row.mnemonic.starts_with("strex") && random.below(2) == 0 && address.base.0 > 1 =>
        {
            format!(
                "{} r0, {}[r{}]",
                row.mnemonic.replace("st", "ld"),
                if inst.op == Op::Strexd { "r1, " } else { "" },
                address.base.0
            )
        }
        _ => String::new(),
    };
    // A branch skips the last instruction.
    Case { text: format!("@{}\n{before}\n.word {word:#x}\neor r0, r0, #1", name.trim()), subject: inst }
}

fn fill(inst: &Inst, address: u64, record: &mut [u8], random: &mut Random) {
    let mut regs: [u32; 15] = std::array::from_fn(|_| random.integer() as u32);
    let place = (address as usize + MEMORY + 160) as u32;
    match inst.operand {
        Operand::Address(it) => {
            let (index, amount) = (regs.get(it.index.0 as usize).copied().unwrap_or(0), u32::from(it.amount));
            let shifted = match it.shift {
                Shift::Lsl => index << amount,
                Shift::Lsr => index.unbounded_shr(amount),
                Shift::Asr => (index as i32).unbounded_shr(amount) as u32,
                Shift::Ror => index.rotate_right(amount.max(1)),
            };
            let distance = if it.subtracts { shifted.wrapping_neg() } else { shifted }.wrapping_add_signed(it.offset);
            regs[it.base.0 as usize] =
                if it.indexing == Indexing::After { place } else { place.wrapping_sub(distance) };
        }
        Operand::List(_) => regs[if inst.regs[0] == Reg::NONE { SP } else { inst.regs[0] }.0 as usize] = place,
        _ => {}
    }
    // For `rrx` in an address, the carry must be the bit that leaves.
    let mut flags = random.bits() as u32 & 0xf800_0000;
    if let Operand::Address(Address { index, shift: Shift::Ror, amount: 0, .. }) = inst.operand {
        flags = flags & !(1 << 29) | (regs[index.0 as usize] & 1) << 29;
    }
    let mut status = || random.bits() as u32 & 0xf0c0_0000 | (random.below(2) as u32) << 4;
    if inst.op == Op::Vmsr {
        regs[inst.regs[0].0 as usize] = status() | 0x0b;
    }
    let words = regs[..11].iter().chain(&regs[12..]).copied().chain([flags, status()]);
    record[..DOUBLES].copy_from_slice(&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    let reads_singles = inst
        .op
        .row()
        .slots
        .iter()
        .rev()
        .find_map(|slot| if let Slot::Reg(bank, ..) = slot { Some(*bank == Bank::Single) } else { None });
    for (index, bytes) in record[DOUBLES..].chunks_mut(8).enumerate() {
        let bits = match reads_singles {
            _ if index >= 16 || random.below(8) == 0 => random.integer(),
            Some(true) => (random.float(8, 23) << 32 | random.float(8, 23)) as u64,
            _ => random.float(11, 52) as u64,
        };
        bytes.copy_from_slice(&bits.to_le_bytes());
    }
}

#[test]
fn every_row_behaves_as_under_qemu() {
    let (mut random, mut cases) = (Random(1), Vec::new());
    for row in ROWS.iter().filter(|row| !LEFT_OUT.contains(&row.op)) {
        cases.extend((0..150).map(|_| case(row, &mut random)));
    }
    let judge = Judge { isa: Arm, assembler: "" };
    judge.behaves_alike(&RIG, &cases, |inst, address, record| fill(inst, address, record, &mut random), |_, _| {});
}
