//! Every form of every row, on random states, against the processor that runs the test.

use asm::Isa;
use iced_x86::{Decoder, DecoderOptions, RflagsBits};
use judge::{Case, Judge, Project, Random, Rig};

use super::control::refusal;
use crate::inst::*;
use crate::table::Op;
use crate::table::form::{Field, Immediate, class};
use crate::table::tests::samples_of;
use crate::{Syntax, X86};

/// A record has the image that `fxsave` makes, the general registers, the flags, a return address, and memory.
const STACK: usize = 32;
const VECTORS: usize = 160;
const GENERAL: usize = 512;
const MEMORY: usize = 704;
const PLACE: usize = MEMORY + 64;
const RECORD: usize = PLACE + 512;

/// Their results depend on the processor or the system, or they call it.
const LEFT_OUT: [Op; 12] = [
    Op::Cpuid,
    Op::Rdtsc,
    Op::Rdtscp,
    Op::Rdrand,
    Op::Rdseed,
    Op::Int,
    Op::Wrfsbase,
    Op::Wrgsbase,
    Op::Rdfsbase,
    Op::Rdgsbase,
    Op::Clwb,
    Op::Clflushopt,
];
const APPROXIMATE: [Op; 12] = [
    Op::Rcpss,
    Op::Rcpps,
    Op::Rsqrtss,
    Op::Rsqrtps,
    Op::F2xm1,
    Op::Fyl2x,
    Op::Fyl2xp1,
    Op::Fptan,
    Op::Fpatan,
    Op::Fsin,
    Op::Fcos,
    Op::Fsincos,
];

fn frame(mode: Mode) -> String {
    let (r, word, newer, transfer, exit) = match mode {
        Mode::Bits64 => (
            "r",
            8,
            &["r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"][..],
            "mov $\\file, %edi; mov $records, %esi; mov $\\file, %eax; syscall",
            "mov $60, %eax; xor %edi, %edi; syscall",
        ),
        Mode::Bits32 => (
            "e",
            4,
            &[][..],
            "mov $\\file, %ebx; mov $records, %ecx; mov $3 + \\file, %eax; int $0x80",
            "mov $1, %eax; xor %ebx, %ebx; int $0x80",
        ),
    };
    let older = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"]
        .map(|name| if name == "sp" { "saved".into() } else { format!("%{r}{name}") });
    let places: Vec<String> = older.into_iter().chain(newer.iter().map(|name| format!("%{name}"))).collect();
    let pushes: String = places.iter().rev().map(|place| format!("push {place}\n")).collect();
    let pops: String = places.iter().map(|place| format!("pop {place}\n")).collect();
    let top = GENERAL + word * (places.len() + 1);
    format!(
        ".macro call_finish; jmp finish; .endm
        .macro transfer file; mov $records_size, %edx; {transfer}; .endm
        .macro leave_case; mov %{r}sp, saved; mov cursor, %{r}sp; call next; .endm
        .macro enter_case; mov %{r}sp, cursor; mov saved, %{r}sp; .endm
        .comm saved, 8; .comm cursor, 8
        finish: transfer 1; {exit}
        next: pushf; {pushes} fxsave -{GENERAL}(%{r}sp); mov {top} - {GENERAL}(%{r}sp), %{r}ax; add ${RECORD}, %{r}sp
        first: mov %{r}ax, {top} - {GENERAL}(%{r}sp); fxrstor -{GENERAL}(%{r}sp); {pops} popf; ret
        .global _start
        _start: transfer 0; mov $records + {GENERAL}, %{r}sp; mov $1f, %eax; jmp first; 1:"
    )
}

/// The text of a case. A jump skips an addition, and a restored image is one that was saved.
fn text_of(inst: &Inst, isa: X86) -> String {
    let mut text = String::new();
    isa.print(inst, &|_, _| {}, &mut text);
    let (name, operand) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    match inst.op {
        Op::Call if inst.operands[0] == Operand::IMM => "call 1f; not %eax; 1:".into(),
        Op::Jmp | Op::Jcc | Op::Loop | Op::Loope | Op::Loopne | Op::Jrcxz | Op::Jecxz
            if inst.operands[0] == Operand::IMM =>
        {
            format!("{name} 1f; not %eax; 1:")
        }
        Op::Jmp | Op::Call => {
            format!("{name} *target{0}; .data; target{0}: .long 1f, 0; .text; not %eax; 1:", inst.imm.value)
        }
        Op::Ret => format!("push $1f; {name} {operand}; not %eax; 1:"),
        Op::Fldenv | Op::Frstor | Op::Fxrstor => {
            let save = [(Op::Fldenv, "fnstenv"), (Op::Frstor, "fnsave"), (Op::Fxrstor, "fxsave")]
                .iter()
                .find(|it| it.0 == inst.op)
                .unwrap()
                .1;
            format!("/*{name}*/ {save} {operand}; fninit; {text}")
        }
        _ => text.trim().into(),
    }
}

/// Each form's instructions, with our own address and with random constants.
fn instructions(mode: Mode, random: &mut Random) -> Vec<Inst> {
    let mut all = Vec::new();
    let has_behaviour =
        |op: &Op| (refusal(*op).is_none() || matches!(op, Op::Push | Op::Pop)) && !LEFT_OUT.contains(op);
    for (op, form) in
        Op::ALL.iter().copied().filter(has_behaviour).flat_map(|op| op.forms().iter().map(move |form| (op, form)))
    {
        let mut samples = samples_of(op, form, mode);
        let is_special = form.kinds.iter().any(|kind| {
            kind.classes & (class::SEGMENT | class::CONTROL | class::DEBUG) != 0 || kind.field == Field::Direct
        });
        samples.retain(|inst| {
            !is_special
                && (inst.size != Size::Word || !matches!(op, Op::Bswap))
                && !inst.operands.contains(&Operand(RSP))
        });
        for _ in 0..if samples.is_empty() { 0 } else { 30 + 20 * op.name().matches(['f', 's']).count() } {
            let mut inst = random.pick(&samples);
            inst.mem =
                Mem { index: RSI, scale: random.pick(&[1, 2, 4, 8]), ..Mem::at(RBX, random.pick(&[0, -8, 0x1234])) };
            inst.imm.value = match (op, form.immediate) {
                (Op::Jmp | Op::Call, _) => all.len() as i64,
                (Op::Enter | Op::Ret, _) => 8 * random.below(4) as i64,
                (Op::Shld | Op::Shrd, _) if inst.size == Size::Word => random.below(16) as i64,
                (_, Some(Immediate::Bytes(1))) if inst.imm.value > 1 => 2 + random.below(126) as i64,
                _ => inst.imm.value,
            };
            if matches!(op, Op::Movs | Op::Cmps | Op::Stos | Op::Lods | Op::Scas) {
                inst.prefix = random.pick(&[
                    Prefix::None,
                    Prefix::Rep,
                    if matches!(op, Op::Cmps | Op::Scas) { Prefix::Repne } else { Prefix::Rep },
                ]);
            }
            all.push(inst);
        }
    }
    all
}

fn extended(random: &mut Random, op: Op) -> u128 {
    let mut bits = random.float(15, 63);
    if APPROXIMATE.contains(&op) || matches!(op, Op::Fprem | Op::Fprem1) {
        // Within the range that each is defined for, and that a remainder takes one step for.
        let highest = if matches!(op, Op::F2xm1 | Op::Fyl2xp1) { 0x3ffc } else { 0x4005 };
        bits = bits & !(0x7fff << 63) | u128::from(highest - random.below(10)) << 63;
    }
    let exponent = bits >> 63;
    exponent << 64 | u128::from(exponent & 0x7fff != 0) << 63 | bits & (u64::MAX >> 1) as u128
}

fn vector(random: &mut Random, op: Op) -> u128 {
    let name = op.name();
    let source = name.split_once('2').map_or(name, |(source, _)| source);
    let (count, kind) = match source.as_bytes() {
        [b'p', ..] => (random.pick(&[2, 4, 8, 16]), 0),
        [.., b's' | b'p', b's'] => (4, 1),
        [.., b's' | b'p', b'd'] => (2, 2),
        _ => (random.pick(&[2, 4]), random.below(3)),
    };
    let mut lane = || match (kind, count) {
        _ if name.contains("str") => u128::from(random.pick(&[0u8, 1, 1, 1, 2, 2, 2, 3, 3, 200, 200, 201])),
        (1, 4) => random.float(8, 23),
        (2, 2) => random.float(11, 52),
        _ => random.integer().into(),
    };
    let bits = if name.contains("str") { 8 } else { 128 / count };
    super::packed::lanes(bits, |_| lane())
}

fn fill(inst: &Inst, mode: Mode, address: u64, record: &mut [u8], random: &mut Random) {
    let (op, word, place) = (inst.op, usize::from(mode.pointer().bytes()), address + PLACE as u64);
    record[VECTORS..].chunks_mut(16).for_each(|bytes| bytes.copy_from_slice(&vector(random, op).to_le_bytes()));
    record[STACK..VECTORS].chunks_mut(16).for_each(|bytes| bytes.copy_from_slice(&extended(random, op).to_le_bytes()));
    let (top, rounding) = (random.below(8) as u16, random.pick(&[0, 0, 0, 1, 2, 3]));
    let status = top << 11 | random.bits() as u16 & 0x4520;
    record[..6].copy_from_slice(
        [0x37f | rounding << 10, status, 0x3fu8.rotate_left(top.into()).into()].map(u16::to_le_bytes).as_flattened(),
    );
    let mxcsr = 0x1f80 | u32::from(rounding) << 13 | random.bits() as u32 & 0x20;
    record[24..28].copy_from_slice(&mxcsr.to_le_bytes());
    let mut r: [u64; 16] = std::array::from_fn(|_| random.integer());
    let (first, is_memory) = (inst.operands[0].0.0 as usize, inst.operands.contains(&Operand::MEM));
    let mut put = |value: u128, size: usize| record[PLACE..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    let flags = random.bits() & 0xcd5;
    match op {
        Op::Ldmxcsr => put((mxcsr ^ 0x2015).into(), 4),
        Op::Fldcw => put((0x37f | random.below(4) << 10).into(), 2),
        Op::Popf => put((random.bits() & 0xcd5).into(), 8),
        Op::Fbld => put(0x80_0987_6543_2109_8765 * u128::from(random.below(2)), 10),
        _ if op.name().starts_with('f') && inst.size == Size::Tbyte => put(extended(random, op), 10),
        Op::Leave => r[5] = place,
        Op::Xlat => r[3] = place,
        Op::Maskmovdqu => r[7] = place,
        Op::Shld | Op::Shrd if inst.size == Size::Word => r[1] &= !0x10,
        Op::Bt | Op::Bts | Op::Btr | Op::Btc if is_memory => r.iter_mut().for_each(|it| *it = *it as i8 as u64),
        Op::Pcmpestri | Op::Pcmpestrm => (r[0], r[2]) = (random.below(40).wrapping_sub(20), random.below(20)),
        Op::Cmpxchg | Op::Cmpxchg8b | Op::Cmpxchg16b if random.below(2) == 0 => {
            put(0, 16);
            (r[0], r[2]) = (0, 0);
        }
        Op::Movs | Op::Cmps | Op::Stos | Op::Lods | Op::Scas => {
            (r[1], r[6], r[7]) = (random.below(5), place, place + random.below(3) * 8)
        }
        // The dividend's high half is small and the divisor is not.
        Op::Div | Op::Idiv => {
            let (bits, high) = (
                8 * u32::from(inst.size.bytes()),
                if op == Op::Div { random.below(4) } else { random.below(8).wrapping_sub(4) },
            );
            let divisor = ((random.bits() >> 2 | 1 << 61) as i64 * random.pick(&[1, -1])) >> (64 - bits);
            (r[0], r[2]) = (if bits == 8 { high << 8 | r[0] & 0xff } else { r[0] }, high);
            put(divisor as u128, 8);
            r.get_mut(first).into_iter().for_each(|it| *it = divisor as u64);
        }
        _ => {}
    }
    r[4] = place;
    if is_memory && op != Op::Lea {
        r[3] =
            place.wrapping_sub(r[6].wrapping_mul(inst.mem.scale.into())).wrapping_add_signed(-i64::from(inst.mem.disp));
    }
    let words = r[..2 * word].iter().chain([&flags]).flat_map(|value| value.to_le_bytes().into_iter().take(word));
    record[GENERAL..].iter_mut().zip(words).for_each(|(byte, value)| *byte = value);
}

/// Clears what the manuals leave open, and what the simulator is documented not to keep.
fn settle(inst: &Inst, undefined: u32, mode: Mode, [ours, theirs]: [&mut [u8]; 2]) {
    let word = usize::from(mode.pointer().bytes());
    let among =
        |flags: &[(u32, u16)]| flags.iter().filter(|flag| undefined & flag.0 != 0).map(|flag| flag.1).sum::<u16>();
    let flags = among(&[
        (RflagsBits::CF, 1),
        (RflagsBits::PF, 4),
        (RflagsBits::AF, 0x10),
        (RflagsBits::ZF, 0x40),
        (RflagsBits::SF, 0x80),
        (RflagsBits::OF, 0x800),
    ]);
    let mut codes = among(&[(RflagsBits::C0, 0x100), (RflagsBits::C2, 0x400), (RflagsBits::C3, 0x4000)]);
    // C1 otherwise says which way a result was rounded.
    codes |= if matches!(inst.op, Op::Fxam | Op::Fprem | Op::Fprem1) { 0 } else { 0x200 };
    if APPROXIMATE.contains(&inst.op) {
        let (size, slack, area) =
            if inst.op.name().starts_with('f') { (16, 2, STACK..VECTORS) } else { (4, 1 << 13, VECTORS..GENERAL) };
        let number = |bytes: &[u8]| bytes.iter().rfold(0u128, |number, &byte| number << 8 | u128::from(byte));
        let packed = |bits: u128| if size == 16 { bits >> 64 << 63 | bits & (u64::MAX >> 1) as u128 } else { bits };
        for (ours, theirs) in ours[area.clone()].chunks_mut(size).zip(theirs[area].chunks(size)) {
            let [own, other] = [&*ours, theirs].map(|bytes| packed(number(bytes)));
            // An estimate near the least normal number may be flushed to zero.
            if own.abs_diff(other) <= slack
                || (size == 4 && own.abs_diff(other).abs_diff(1 << 23) <= slack && own.min(other) << 97 == 0)
            {
                ours.copy_from_slice(theirs);
            }
        }
        codes |= 0x20;
    }
    for record in [ours, theirs] {
        for (at, mask) in [(2, codes), (GENERAL + 2 * word * word, flags)] {
            record[at..][..2].iter_mut().zip(mask.to_le_bytes()).for_each(|(byte, mask)| *byte &= !mask);
        }
        let (top, full) = (u32::from(record[3] >> 3 & 7), record[4]);
        for depth in (0..8).filter(|depth| full.rotate_right(top) >> depth & 1 == 0) {
            record[STACK + 16 * depth..][..16].fill(0);
        }
        // The last instruction's addresses and the mask of MXCSR, in the rig's image and in any that the case made.
        let image: &[_] = match inst.op {
            Op::Fxsave | Op::Fxrstor => &[PLACE + 6..PLACE + 24, PLACE + 28..PLACE + 32],
            Op::Fnstenv | Op::Fstenv | Op::Fldenv | Op::Fnsave | Op::Frstor => {
                &[PLACE + 12..PLACE + 20, PLACE + 20..PLACE + 28]
            }
            _ => &[],
        };
        [6..24, 28..32, VECTORS + 32 * word..GENERAL]
            .iter()
            .chain(image)
            .for_each(|range| record[range.clone()].fill(0));
    }
}

fn behaves_as_the_processor(mode: Mode, simulator: sim::Start) {
    let (isa, mut random) = (X86::new(mode, Syntax::Att), Random(1));
    let mut insts = instructions(mode, &mut random);
    insts.retain(|inst| {
        !matches!(inst.op, Op::Div | Op::Idiv)
            || [Operand::MEM, Operand(RCX), Operand(RDI), Operand(R8)].contains(&inst.operands[0])
    });
    let judge = Judge { isa, assembler: "" };
    let case = |(inst, bytes): (&Inst, Vec<u8>)| {
        let decoded = Decoder::new(8 * u32::from(mode.pointer().bytes()), &bytes, DecoderOptions::NONE).iter().last();
        Case { text: text_of(inst, isa), subject: (*inst, decoded.unwrap().rflags_undefined()) }
    };
    let cases: Vec<_> = insts.iter().zip(judge.encoded(&Project::new(&[]), &insts)).map(case).collect();
    let rig =
        Rig { frame: &frame(mode), around: ["enter_case", "leave_case"], record_size: RECORD, runner: "", simulator };
    judge.behaves_alike(
        &rig,
        &cases,
        |(inst, _), address, record| fill(inst, mode, address, record, &mut random),
        |(inst, undefined), records| settle(inst, *undefined, mode, records),
    );
}

#[test]
fn rows_64() {
    behaves_as_the_processor(Mode::Bits64, super::START_64);
}

#[test]
fn rows_32() {
    behaves_as_the_processor(Mode::Bits32, super::START_32);
}
