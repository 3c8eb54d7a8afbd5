//! ARM's table, assembler and linker, judged against GNU binutils, gcc and qemu.

use asm::{Anchor, Reg};
use judge::{CrossCompiler, Judge, Project};
use vitric_arm::inst::*;
use vitric_arm::table::{Bank, Mode, Op, ROWS, Row, Slot};
use vitric_arm::{Arm, decode};

const JUDGE: Judge<Arm> = Judge { isa: Arm, assembler: "arm-linux-gnueabihf-as" };
const CROSS: CrossCompiler = CrossCompiler { gcc: "arm-linux-gnueabihf-gcc -marm -fno-pie", emulator: "qemu-arm" };
const BY_HAND: &str = include_str!("inputs/by_hand.s");

fn addresses(mode: Mode, op: Op) -> Vec<Operand> {
    let (base, indexed) = (Address::at(SP, 0), Address { index: r(9), ..Address::at(FP, 0) });
    let offsets: &[i32] = [&[4095, -1][..], &[255, -17], &[1020, -4], &[]][mode as usize];
    let mut all: Vec<Address> = offsets.iter().map(|&offset| Address { offset, ..base }).chain([base]).collect();
    if matches!(mode, Mode::Word | Mode::Half) {
        all.extend([indexed, Address { subtracts: true, ..indexed }, Address { subtracts: true, ..base }]);
        if mode == Mode::Word {
            all.extend(Shift::ALL.map(|shift| Address { shift, amount: 31, ..indexed }));
        }
        let indexings = if op == Op::Pld { &[][..] } else { &[Indexing::Before, Indexing::After] };
        all.extend(
            indexings
                .iter()
                .flat_map(|&indexing| all.iter().map(move |&it| Address { indexing, ..it }))
                .collect::<Vec<_>>(),
        );
    }
    all.into_iter().map(Operand::Address).collect()
}

fn operands(slot: Slot, op: Op) -> Vec<Operand> {
    let numbers = |numbers: &[i32]| numbers.iter().map(|&number| Operand::Number(number)).collect::<Vec<_>>();
    match slot {
        Slot::Flexible => {
            let amounts = [
                (Shift::Lsl, 0),
                (Shift::Lsl, 31),
                (Shift::Lsr, 32),
                (Shift::Asr, 1),
                (Shift::Ror, 0),
                (Shift::Ror, 9),
            ];
            let shifted = amounts.map(|(shift, amount)| Operand::Shifted(LR, shift, amount));
            let by_register = Shift::ALL.map(|shift| Operand::ShiftedBy(r(3), shift, IP));
            [&shifted[..], &by_register, &numbers(&[0, 255, 0x3fc, 0xf000_000f_u32 as i32])].concat()
        }
        Slot::Memory(mode) => addresses(mode, op),
        Slot::Target => [0, 8, -4, 0x1ff_fff0].map(|distance| Operand::Symbol(Anchor::NONE, distance)).into(),
        Slot::Nearby => [12, -256].map(|distance| Operand::Symbol(Anchor::NONE, distance)).into(),
        Slot::Half { .. } => numbers(&[0, 0x1234, 0xffff]),
        Slot::List(Bank::Core) => [0x4ff0, 0x8001, 0x10].map(Operand::List).into(),
        Slot::List(Bank::Single) => [0b1110, 1 << 31, u32::MAX].map(Operand::List).into(),
        Slot::List(Bank::Double) => [0xff00, 1].map(Operand::List).into(),
        Slot::Number { mask, least } => numbers(&[least, least + 5, least + (1 << mask.count_ones()) - 1]),
        Slot::Bits { .. } => vec![Operand::Field(0, 32), Operand::Field(31, 1), Operand::Field(5, 9)],
        Slot::Rotation => [vec![Operand::None], numbers(&[8, 24])].concat(),
        Slot::Float => (0..256).map(Operand::Number).collect(),
        Slot::Zero => numbers(&[0]),
        Slot::Fraction => numbers(&[1, 16, 32]),
        Slot::Domain if op == Op::Isb => numbers(&[15]),
        Slot::Domain => numbers(&[15, 11, 2, 1]),
        _ => Vec::new(),
    }
}

/// Two choices of registers that together set every bit of each field.
fn registers(row: &Row, choice: usize) -> Vec<Reg> {
    let mut regs: Vec<Reg> = Vec::new();
    for (index, slot) in row.slots.iter().filter(|slot| slot.role().is_some()).enumerate() {
        let is_pair = row.slots.iter().any(|slot| matches!(slot, Slot::Partner(_)));
        regs.push(match slot {
            Slot::Partner(_) => Reg(regs[index - 1].0 + 1),
            Slot::Reg(Bank::Single, ..) => single([[31, 1, 18], [0, 30, 13]][choice][index]),
            Slot::Reg(Bank::Double, ..) => double([[15, 1, 10], [0, 14, 5]][choice][index]),
            _ if is_pair => r([[2, 6], [6, 0]][choice][index]),
            _ => r([[1, 7, 10, 12], [14, 8, 5, 3]][choice][index]),
        });
    }
    regs
}

fn samples_of(row: &Row) -> Vec<Inst> {
    let mut choices: Vec<Operand> = row.slots.iter().flat_map(|&slot| operands(slot, row.op)).collect();
    choices.extend(choices.is_empty().then_some(Operand::None));
    let has_base = row.slots.contains(&Slot::Base);
    let with_registers = |choice| {
        let (regs, writes_back) = (registers(row, choice), has_base && (choice == 1 || row.bits & 1 << 21 != 0));
        let sets_flags = choice == 1 && row.may_set_flags;
        choices.iter().map(move |&operand| Inst { sets_flags, writes_back, ..Inst::new(row.op, &regs, operand) })
    };
    let mut samples: Vec<Inst> = (0..2).flat_map(with_registers).collect();
    let last = samples[samples.len() - 1];
    samples.extend(Cond::ALL.map(|cond| last.when(cond)).into_iter().filter(|_| row.is_conditional()));
    samples
}

/// The row that is data needs a symbol, so it is left to the hand-written file.
#[test]
fn every_row_agrees_with_gnu_and_decodes_to_itself() {
    let samples: Vec<Inst> = ROWS.iter().filter(|row| row.op != Op::ThreadOffset).flat_map(samples_of).collect();
    // The file names its architecture, which has no division unless that is added afterwards.
    let judge =
        Judge { assembler: "sed -i '/[.]fpu/s/$/; .arch_extension idiv/' in.s && arm-linux-gnueabihf-as", ..JUDGE };
    for (inst, bytes) in samples.iter().zip(judge.agrees_on(&samples)) {
        let decoded = decode(u32::from_le_bytes(bytes.try_into().unwrap())).unwrap_or_else(|| panic!("{inst:?}"));
        match (inst.op, inst.operand) {
            (Op::Adr, _) => assert!(matches!(decoded.op, Op::Add | Op::Sub) && decoded.regs[1] == PC),
            (Op::Push | Op::Pop, Operand::List(0x10)) => assert!(matches!(decoded.op, Op::Str | Op::Ldr)),
            _ => assert_eq!(decoded, *inst),
        }
    }
}

#[test]
fn what_people_write() {
    JUDGE.agrees(&Project::new(&[("in.s", BY_HAND)]), "in.s");
}

#[test]
fn the_older_order_of_suffixes() {
    let text =
        "addeqs r0, r1, r2\nldrneb r0, [r1]\nldmhsfd sp!, {r4, pc}\nstrloh r0, [r1]\nmovs r0, r1, asl #2\nswi 0\n";
    JUDGE.agrees(&Project::new(&[("in.s", text)]), "in.s");
}

#[test]
fn what_gcc_prints() {
    JUDGE.takes_what_gcc_prints(&CROSS);
}

#[test]
fn a_static_program_runs_and_may_call_thumb_code() {
    let start = ".global _start\n_start: ldr r0, =block; ldr r7, =0xf0005; svc 0
        bl main; mov r7, #1; svc 0\n.lcomm block, 8192";
    let project = JUDGE.links_statically(&CROSS, start);
    project.run(&format!("{} -mthumb -O1 -c other.c", CROSS.gcc));
    assert!(project.link(Arm, "-o program start.o other.o main.o").diagnostics.is_empty());
    assert_eq!(project.run("qemu-arm program; echo $?"), "37\n");
}

#[test]
fn mistakes_are_refused_at_their_line() {
    JUDGE.refuses(&[
        ("mvo r0, r1", "unknown instruction 'mvo'"),
        (".thumb", "Thumb code is not supported"),
        ("cbz r0, start", "Thumb code is not supported"),
        ("add r0, r1, #0x101", "eight bits rotated"),
        ("add r0, r1, #later; later = 0x101", "cannot hold the value 257"),
        ("mov r0, #start", "needs a number"),
        ("mov r0, #1 << 32", "does not fit in 32 bits"),
        ("mov r16, #1", "a register from r0 to r15"),
        ("lsl r0, r1, #32", "too long"),
        ("ldr r0, [r1, #4096]", "within 4095"),
        ("ldrh r0, [r1, r2, lsl #1]", "cannot shift"),
        ("ldr r0, r1", "needs brackets"),
        ("ldr r0, elsewhere", "a label in this section"),
        ("ldr r0, =start; .skip 5000", "too far away"),
        ("ldrd r1, r2, [r0]", "even register"),
        ("vldr d0, [r0, #2]", "multiple of 4"),
        ("vadd.f32 d0, d1, d2", "from s0 to s31"),
        ("vmov.f64 d0, #0.1", "not one of the constants"),
        ("vpush {d8, d10}", "consecutive"),
        ("dmbeq", "cannot have a condition"),
        ("ubfx r0, r1, #30, #3", "within 32 bits"),
        ("movt r0, #:upper16:start+40000", "32767"),
    ]);
}

#[test]
fn a_typing_mistake_is_never_a_crash() {
    JUDGE.survives_typos(BY_HAND, "");
}
