//! ARM as the linker sees it (ELF for the Arm Architecture, and its addenda on build attributes).

use link::elf::*;
use link::fixup::Range::{Either, Signed, Wrapping};
use link::fixup::{Coding, Field, Slot, Target};
use link::machine::{Attributes, DynamicTypes, Machine, ThreadLayout};

use crate::decode::immediate_in;
use crate::encode::{ADDS, HALF_MASK, IMMEDIATE};
use crate::inst::modified_immediate;
use crate::interworking;
use crate::table::{Mode, Op};

/// Fields that the assembler fills in once every label is known. They have the numbers kept for private use.
pub(crate) const LATE_NUMBER: RelocationType = RelocationType(112);
pub(crate) const NEARBY: RelocationType = RelocationType(113);
/// By [`Mode`]: the distance to a label, and an offset from a base.
pub(crate) const LITERALS: [RelocationType; 3] = [RelocationType(114), RelocationType(115), RelocationType(116)];
pub(crate) const LATE_OFFSETS: [RelocationType; 3] = [RelocationType(117), RelocationType(118), RelocationType(119)];

const OPCODE: u32 = 0x01e0_0000;
const DISTANCE: u32 = 0x00ff_ffff;
const CALL_THUMB: u32 = 0xfa00_0000;
const NOP: u32 = 0xe320_f000;

/// The instruction that does the same with another number, and that number.
pub(crate) fn opposite(op: Op, number: i32) -> Option<(Op, i32)> {
    let negated = [(Op::Add, Op::Sub), (Op::Cmp, Op::Cmn)].map(|pair| (pair, number.wrapping_neg()));
    let inverted = [(Op::Mov, Op::Mvn), (Op::And, Op::Bic), (Op::Adc, Op::Sbc)].map(|pair| (pair, !number));
    let ((first, second), number) =
        negated.into_iter().chain(inverted).find(|(pair, _)| pair.0 == op || pair.1 == op)?;
    Some((if op == first { second } else { first }, number))
}

/// Puts a number in a data-processing instruction, which becomes its opposite or a `movw` if that makes it fit.
fn with_immediate(word: u32, value: i64) -> Option<u32> {
    let number = Field::whole(4, Either).fits(value).then_some(value as i32)?;
    // The table starts with the sixteen opcodes in order.
    let op = crate::table::ROWS[(word & OPCODE) as usize >> 21].op;
    let with = |(op, number): (Op, i32)| {
        Some(word & !(OPCODE | 0xfff) | op.row().bits | IMMEDIATE | modified_immediate(number as u32)?)
    };
    let is_wide_move = op == Op::Mov && word & crate::encode::SETS_FLAGS == 0 && (0..0x1_0000).contains(&number);
    let wide = || word & 0xf000_f000 | Op::Movw.row().bits | link::fixup::deposit(number as u32, HALF_MASK);
    with((op, number)).or_else(|| with(opposite(op, number)?)).or_else(|| is_wide_move.then(wide))
}

fn with_distance(word: u32, distance: i64) -> Option<u32> {
    (distance % 4 == 0 && (-1 << 25..1 << 25).contains(&distance))
        .then_some(word & !DISTANCE | (distance >> 2) as u32 & DISTANCE)
}

/// The address of a Thumb function is odd, and `bl` becomes `blx` to enter it.
fn with_callee(word: u32, distance: i64) -> Option<u32> {
    match distance & 1 {
        0 if word >> 25 == CALL_THUMB >> 25 => with_distance(0xe000_0000 | Op::Bl.row().bits, distance),
        0 => with_distance(word, distance),
        _ => with_distance(CALL_THUMB | (distance as u32 & 2) << 23, distance & !3),
    }
}

fn distance_in(word: u32) -> i64 {
    ((word << 8) as i32 >> 6).into()
}

const fn offset<const MODE: usize>() -> Coding {
    const MODES: [(Mode, u32); 3] = [(Mode::Word, 0xfff), (Mode::Half, 0xf0f), (Mode::Float, 0xff)];
    Coding {
        write: |word, value| Some(word & !(ADDS | MODES[MODE].1) | MODES[MODE].0.offset(value)?),
        read: |word| MODES[MODE].0.offset_in(word).into(),
    }
}

const NUMBER: Field = Field::coded(&Coding { write: with_immediate, read: |word| immediate_in(word).into() });
const JUMP: Field = Field::coded(&Coding { write: with_distance, read: distance_in });
const CALL: Field = Field::coded(&Coding { write: with_callee, read: distance_in });
const OFFSETS: [Field; 3] = [
    Field::coded(&const { offset::<0>() }),
    Field::coded(&const { offset::<1>() }),
    Field::coded(&const { offset::<2>() }),
];
const ALL_32: Field = Field::whole(4, Wrapping);
const LOWER: Field = Field::scattered(4, HALF_MASK as u64, 0, Wrapping);
const UPPER: Field = Field::scattered(4, HALF_MASK as u64, 16, Wrapping);

/// The format's version; the length and name of the vendor's part; the tag and length of what concerns the file; then
/// pairs of a tag and a value.
#[rustfmt::skip]
const ATTRIBUTES: &[u8] = &[
    b'A', 35, 0, 0, 0, b'a', b'e', b'a', b'b', b'i', 0, 1, 25, 0, 0, 0,
    6, 10, 7, b'A', 8, 1, // ARMv7, the application profile, ARM state
    10, 4, 18, 4, 23, 3, // VFPv3-D16, four bytes in a wchar_t, IEEE 754 numbers
    24, 1, 25, 1, // eight-byte alignment is needed and kept
    26, 2, 28, 1, // enums are ints; floating arguments go in VFP registers
];

pub static ARM: Machine = Machine {
    name: "ARM",
    number: EM_ARM,
    // Version 5 of the EABI, with floating arguments in registers.
    flags: FileFlags(0x0500_0400),
    word_size: 4,
    big_endian: false,
    explicit_addends: false,
    fixups: link::fixups! { 120;
        R_ARM_NONE = Target::Size, Zero, Field::NONE;
        R_ARM_V4BX = Target::Size, Zero, Field::NONE;
        R_ARM_ABS8 = Target::Symbol, Zero, Field::whole(1, Either);
        R_ARM_ABS16 = Target::Symbol, Zero, Field::whole(2, Either);
        R_ARM_ABS32 = Target::Symbol, Zero, ALL_32;
        R_ARM_TARGET1 = Target::Symbol, Zero, ALL_32;
        R_ARM_REL32 = Target::Symbol, Place, ALL_32;
        R_ARM_PREL31 = Target::Symbol, Place, Field::scattered(4, 0x7fff_ffff, 0, Signed);
        R_ARM_CALL = Target::Callee, Place, CALL;
        R_ARM_JUMP24 = Target::Callee, Place, JUMP;
        R_ARM_MOVW_ABS_NC = Target::Symbol, Zero, LOWER;
        R_ARM_MOVT_ABS = Target::Symbol, Zero, UPPER;
        R_ARM_MOVW_PREL_NC = Target::Symbol, Place, LOWER;
        R_ARM_MOVT_PREL = Target::Symbol, Place, UPPER;
        R_ARM_THM_PC22 = Target::Callee, Place, interworking::CALL;
        R_ARM_THM_JUMP24 = Target::Callee, Place, interworking::JUMP;
        R_ARM_THM_JUMP19 = Target::Callee, Place, interworking::BRANCH;
        R_ARM_THM_MOVW_ABS_NC = Target::Symbol, Zero, interworking::LOWER;
        R_ARM_THM_MOVT_ABS = Target::Symbol, Zero, interworking::UPPER;
        R_ARM_THM_MOVW_PREL_NC = Target::Symbol, Place, interworking::LOWER;
        R_ARM_THM_MOVT_PREL = Target::Symbol, Place, interworking::UPPER;
        R_ARM_TLS_GD32 = Target::Slot(Slot::ModuleAndOffset), Place, ALL_32;
        R_ARM_TLS_LDM32 = Target::Slot(Slot::Module), Place, ALL_32;
        R_ARM_GOTOFF = Target::Symbol, Table, ALL_32;
        R_ARM_GOTPC = Target::Table, Place, ALL_32;
        R_ARM_GOT32 = Target::Slot(Slot::Address), Table, ALL_32;
        R_ARM_GOT_PREL = Target::Slot(Slot::Address), Place, ALL_32;
        R_ARM_TLS_LDO32 = Target::Symbol, ThreadBlock, ALL_32;
        R_ARM_TLS_IE32 = Target::Slot(Slot::ThreadOffset), Place, ALL_32;
        R_ARM_TLS_LE32 = Target::Symbol, ThreadPointer, ALL_32;
        LATE_NUMBER = Target::Settled, Zero, NUMBER;
        NEARBY = Target::Settled, Place, NUMBER;
        LITERALS[0] = Target::Settled, Place, OFFSETS[0];
        LITERALS[1] = Target::Settled, Place, OFFSETS[1];
        LITERALS[2] = Target::Settled, Place, OFFSETS[2];
        LATE_OFFSETS[0] = Target::Settled, Zero, OFFSETS[0];
        LATE_OFFSETS[1] = Target::Settled, Zero, OFFSETS[1];
        LATE_OFFSETS[2] = Target::Settled, Zero, OFFSETS[2];
    },
    page_size: 0x1000,
    image_base: 0x1_0000,
    interpreter: "/lib/ld-linux-armhf.so.3",
    fill_code: |gap| link::machine::fill_with_words(gap, NOP.to_le_bytes()),
    thread_layout: ThreadLayout::AbovePointer { control_block: 8 },
    dynamic: DynamicTypes {
        absolute: R_ARM_ABS32,
        relative: R_ARM_RELATIVE,
        indirect: R_ARM_IRELATIVE,
        copy: R_ARM_COPY,
        data_slot: R_ARM_GLOB_DAT,
        jump_slot: R_ARM_JUMP_SLOT,
        module: R_ARM_TLS_DTPMOD32,
        module_offset: R_ARM_TLS_DTPOFF32,
        thread_offset: R_ARM_TLS_TPOFF32,
        descriptor: R_ARM_TLS_DESC,
    },
    stubs: interworking::STUBS,
    relax: |_, _, _, _| None,
    bare: None,
    attributes: Some(Attributes { name: ".ARM.attributes", kind: SHT_ARM_ATTRIBUTES, bytes: ATTRIBUTES }),
};
