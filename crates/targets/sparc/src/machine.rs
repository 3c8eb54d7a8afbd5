//! SPARC as the linker sees it (System V ABI, SPARC Processor Supplement; ELF Handling for Thread-Local Storage).

use link::elf::*;
use link::fixup::Range::{Either, Signed, Unsigned, Wrapping};
use link::fixup::{Coding, Field, Range, Slot, Target};
use link::machine::{DynamicTypes, Machine, Stubs, ThreadLayout};

const NOP: u32 = 0x0100_0000;

/// The low `count` bits of an instruction.
const fn low_bits(count: u8, shift: u8, range: Range) -> Field {
    Field::scattered(4, (1 << count) - 1, shift, range)
}

const ALL_32: Field = Field::whole(4, Wrapping);
const HIGH: Field = low_bits(22, 10, Wrapping);
const LOW: Field = low_bits(10, 0, Wrapping);
const CALL: Field = low_bits(30, 2, Wrapping);

/// `sethi` of the inverted high bits, then `xor` with the low bits made negative, gives a negative number.
const INVERTED_HIGH: Field = Field::coded(&Coding {
    write: |word, value| Some(word & !0x3f_ffff | !(value as u32) >> 10),
    read: |word| (!(word << 10) as i32).into(),
});
const NEGATIVE_LOW: Field = Field::coded(&Coding {
    write: |word, value| Some(word & !0x3ff | 0x1c00 | value as u32 & 0x3ff),
    read: |word| (word & 0x3ff).into(),
});

pub static SPARC: Machine = Machine {
    name: "SPARC",
    number: EM_SPARC,
    flags: FileFlags(0),
    word_size: 4,
    big_endian: true,
    explicit_addends: true,
    fixups: link::fixups! { 80;
        R_SPARC_NONE = Target::Size, Zero, Field::NONE;
        R_SPARC_8 = Target::Symbol, Zero, Field::whole(1, Either);
        R_SPARC_16 = Target::Symbol, Zero, Field::whole(2, Either);
        R_SPARC_32 = Target::Symbol, Zero, ALL_32;
        R_SPARC_UA16 = Target::Symbol, Zero, Field::whole(2, Either);
        R_SPARC_UA32 = Target::Symbol, Zero, ALL_32;
        R_SPARC_DISP8 = Target::Symbol, Place, Field::whole(1, Signed);
        R_SPARC_DISP16 = Target::Symbol, Place, Field::whole(2, Signed);
        R_SPARC_DISP32 = Target::Symbol, Place, ALL_32;
        R_SPARC_WDISP30 = Target::Callee, Place, CALL;
        R_SPARC_WPLT30 = Target::Callee, Place, CALL;
        R_SPARC_WDISP22 = Target::Symbol, Place, low_bits(22, 2, Signed);
        R_SPARC_HI22 = Target::Symbol, Zero, HIGH;
        R_SPARC_LO10 = Target::Symbol, Zero, LOW;
        R_SPARC_22 = Target::Symbol, Zero, low_bits(22, 0, Either);
        R_SPARC_13 = Target::Symbol, Zero, low_bits(13, 0, Signed);
        R_SPARC_5 = Target::Symbol, Zero, low_bits(5, 0, Unsigned);
        R_SPARC_PC22 = Target::Symbol, Place, HIGH;
        R_SPARC_PC10 = Target::Symbol, Place, LOW;
        R_SPARC_GOT22 = Target::Slot(Slot::Address), Table, HIGH;
        R_SPARC_GOT10 = Target::Slot(Slot::Address), Table, LOW;
        R_SPARC_GOT13 = Target::Slot(Slot::Address), Table, low_bits(13, 0, Signed);
        R_SPARC_TLS_IE_HI22 = Target::Slot(Slot::ThreadOffset), Table, HIGH;
        R_SPARC_TLS_IE_LO10 = Target::Slot(Slot::ThreadOffset), Table, LOW;
        R_SPARC_TLS_IE_LD = Target::Slot(Slot::ThreadOffset), Table, Field::NONE;
        R_SPARC_TLS_LE_HIX22 = Target::Symbol, ThreadPointer, INVERTED_HIGH;
        R_SPARC_TLS_LE_LOX10 = Target::Symbol, ThreadPointer, NEGATIVE_LOW;
        R_SPARC_TLS_DTPOFF32 = Target::Symbol, ThreadBlock, ALL_32;
    },
    page_size: 0x2000,
    image_base: 0x1_0000,
    interpreter: "/lib/ld-linux.so.2",
    fill_code: |gap| link::machine::fill_with_words(gap, NOP.to_be_bytes()),
    thread_layout: ThreadLayout::BelowPointer,
    dynamic: DynamicTypes {
        absolute: R_SPARC_32,
        relative: R_SPARC_RELATIVE,
        indirect: R_SPARC_IRELATIVE,
        copy: R_SPARC_COPY,
        data_slot: R_SPARC_GLOB_DAT,
        jump_slot: R_SPARC_JMP_SLOT,
        module: R_SPARC_TLS_DTPMOD32,
        module_offset: R_SPARC_TLS_DTPOFF32,
        thread_offset: R_SPARC_TLS_TPOFF32,
        descriptor: R_SPARC_NONE,
    },
    stubs: Stubs::NONE,
    relax: |_, _, _, _| None,
    bare: None,
    attributes: None,
};
