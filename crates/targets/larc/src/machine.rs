//! Larc as the linker sees it.

use link::Machine;
use link::bare::{Bare, TextFormat};
use link::elf::{self, RelocationType};
use link::fixup::Range::{Signed, Wrapping};
use link::fixup::{Coding, Field, Target};

use crate::format;

pub const WORDS: usize = 1 << 16;

pub const R_LARC_WORD: RelocationType = RelocationType(1);
pub const R_LARC_WIDE: RelocationType = RelocationType(2);
/// In debug data.
const R_LARC_32: RelocationType = RelocationType(3);
const R_LARC_DISTANCE32: RelocationType = RelocationType(4);

/// The bytes for `lui` and for `li` whose sum is `value`. The second will have its sign extended.
pub fn halves(value: u16) -> [u8; 2] {
    [(value.wrapping_add(0x80) >> 8) as u8, value as u8]
}

/// A `lui` and the `li` after it.
const WIDE: Field = Field::coded(&Coding {
    write: |words, address| {
        let ([lui, _, li, _], [high, low]) = (words.to_be_bytes(), halves((address >> 1) as u16));
        Some(u32::from_be_bytes([lui, high, li, low]))
    },
    read: |words| 2 * i64::from(((words >> 8 & 0xff00) as u16).wrapping_add_signed((words as i8).into())),
});

pub static LARC: Machine = Machine {
    name: "Larc",
    // Nobody assigns numbers to teaching machines; this one spells "LA".
    number: elf::Machine(0x4c41),
    fixups: link::fixups! { 5;
        R_LARC_WORD = Target::Symbol, Zero, Field::scattered(2, 0xffff, 1, Wrapping);
        R_LARC_WIDE = Target::Symbol, Zero, WIDE;
        R_LARC_32 = Target::Symbol, Zero, Field::whole(4, Wrapping);
        R_LARC_DISTANCE32 = Target::Symbol, Place, Field::whole(4, Signed);
    },
    bare: Some(&Bare {
        start: None,
        padding: 0,
        address_unit: 2,
        largest_program: 2 * WORDS as u64,
        reach_advice: "",
        recognises: format::recognises,
        objects: None,
        index: None,
        programs: TextFormat { read: format::read, write: format::write },
    }),
    ..Machine::BARE
};
