//! Linking with Thumb code, which is what Debian's C library is, and with shared libraries.
//!
//! A 32-bit Thumb instruction is two halves, and a relocation reads them as one word with the first half low. The
//! address of a Thumb function is odd.

use link::elf::{self, RelocationType};
use link::fixup::{Coding, Field, deposit, extract};
use link::machine::{Interworking, Stub, Stubs, UnwindIndex};

/// In the second half of `bl`; without it the instruction is `blx`, which enters ARM code.
const STAYS_IN_THUMB: u32 = 1 << 28;

/// Puts each run of a value's bits, given by its lowest bit and its length, at a place in the word.
fn scatter(word: u32, value: u32, runs: &[(u32, u32, u32)]) -> u32 {
    runs.iter().fold(word, |word, &(from, length, to)| {
        let mask = ((1 << length) - 1) << to;
        word & !mask | deposit(value >> from, mask)
    })
}

fn gather(word: u32, runs: &[(u32, u32, u32)], bits: u32) -> i64 {
    let value: u32 = runs.iter().map(|&(from, length, to)| extract(word, ((1 << length) - 1) << to) << from).sum();
    ((value << (32 - bits)) as i32 >> (32 - bits)).into()
}

const FAR_RUNS: [(u32, u32, u32); 5] = [(1, 11, 16), (12, 10, 0), (22, 1, 27), (23, 1, 29), (24, 1, 10)];
const NEAR_RUNS: [(u32, u32, u32); 5] = [(1, 11, 16), (12, 6, 0), (18, 1, 29), (19, 1, 27), (20, 1, 10)];
const HALF_RUNS: [(u32, u32, u32); 4] = [(0, 8, 16), (8, 3, 28), (11, 1, 10), (12, 4, 0)];

/// Bits 22 and 23 of a far distance are stored inverted unless it is negative. This is its own inverse.
fn flipped(distance: i64) -> i64 {
    if distance < 0 { distance } else { distance ^ 3 << 22 }
}

fn with_far(word: u32, distance: i64) -> Option<u32> {
    (-1 << 24..1 << 24).contains(&distance).then(|| scatter(word, flipped(distance) as u32, &FAR_RUNS))
}

fn far_in(word: u32) -> i64 {
    flipped(gather(word, &FAR_RUNS, 25))
}

/// `blx` counts from its own address rounded down to a word.
fn with_callee(word: u32, distance: i64) -> Option<u32> {
    if distance & 1 == 1 {
        with_far(word | STAYS_IN_THUMB, distance)
    } else {
        with_far(word & !STAYS_IN_THUMB, (distance + 2) & !3)
    }
}

pub const CALL: Field = Field::coded(&Coding { write: with_callee, read: far_in });
pub const JUMP: Field = Field::coded(&Coding { write: with_far, read: far_in });
pub const BRANCH: Field = Field::coded(&Coding {
    write: |word, distance| (-1 << 20..1 << 20).contains(&distance).then(|| scatter(word, distance as u32, &NEAR_RUNS)),
    read: |word| gather(word, &NEAR_RUNS, 21),
});
pub const LOWER: Field = Field::coded(&Coding {
    write: |word, value| Some(scatter(word, value as u32, &HALF_RUNS)),
    read: |word| gather(word, &HALF_RUNS, 16),
});
pub const UPPER: Field = Field::coded(&Coding {
    write: |word, value| Some(scatter(word, value as u32 >> 16, &HALF_RUNS)),
    read: |word| gather(word, &HALF_RUNS, 16),
});

fn write_words(code: &mut [u8], words: [u32; 5]) {
    code.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
}

/// `push {lr}; ldr lr, offset; add lr, pc, lr; ldr pc, [lr, #8]!`
fn write_header(code: &mut [u8], stub: &Stub) {
    write_words(
        code,
        [0xe52d_e004, 0xe59f_e004, 0xe08f_e00e, 0xe5be_f008, stub.table.wrapping_sub(stub.header + 16) as u32],
    );
}

/// `bx pc; nop` for Thumb code, then `ldr ip, offset; add ip, ip, pc`, and `ldr pc, [ip]` or `bx ip`.
fn write_entry(code: &mut [u8], stub: &Stub) -> u64 {
    let (jump, place) = stub.destination.map_or((0xe59c_f000, stub.slot), |function| (0xe12f_ff1c, function));
    write_words(code, [0x46c0_4778, 0xe59f_c004, 0xe08c_c00f, jump, place.wrapping_sub(stub.entry + 16) as u32]);
    stub.header
}

fn kept_state(kind: RelocationType) -> Option<bool> {
    match kind {
        elf::R_ARM_JUMP24 => Some(false),
        elf::R_ARM_THM_JUMP24 | elf::R_ARM_THM_JUMP19 => Some(true),
        _ => None,
    }
}

/// An entry is two words, each a distance from itself unless its top bit is set or, for the second, it is 1.
fn sort_index(index: &mut [u8]) {
    let moved =
        |word: u32, by: u32| if word >> 31 == 1 || word == 1 { word } else { word.wrapping_add(by) & 0x7fff_ffff };
    let words = index.as_chunks_mut::<4>().0.as_chunks_mut::<2>().0;
    let mut entries: Vec<(u32, [u32; 2])> =
        (0..).step_by(8).zip(words.iter().map(|entry| entry.map(u32::from_le_bytes))).collect();
    entries.sort_by_key(|&(offset, [function, _])| ((function << 1) as i32 >> 1).wrapping_add_unsigned(offset));
    for ((new, place), (old, entry)) in (0..).step_by(8).zip(words).zip(entries) {
        *place = entry.map(|word| moved(word, old.wrapping_sub(new)).to_le_bytes());
    }
}

pub const STUBS: Stubs = Stubs {
    header_size: 20,
    entry_size: 20,
    write_header,
    write_entry,
    interworking: Some(Interworking { kept_state, prefix_size: 4 }),
    unwind_index: Some(UnwindIndex { section: ".ARM.exidx", segment: elf::PT_ARM_EXIDX, sort: sort_index }),
};
