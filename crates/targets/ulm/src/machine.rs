//! The ULM as the linker sees it.

use link::bare::{Bare, TextFormat, empty_program};
use link::elf::{self, RelocationType};
use link::fixup::Range::{Either, Signed, Unsigned, Wrapping};
use link::fixup::{Coding, Field, Target};
use link::model::{Binding, Relocation, Symbol};
use link::{Contents, Machine, Object};

use crate::format;
use crate::table::{Mode, Number, Op};

pub const R_ULM_16: RelocationType = RelocationType(1);
pub const R_ULM_32: RelocationType = RelocationType(2);
pub const R_ULM_64: RelocationType = RelocationType(3);
pub const R_ULM_DISTANCE32: RelocationType = RelocationType(4);
pub const R_ULM_JUMP: RelocationType = RelocationType(5);
pub const R_ULM_UNSIGNED8: RelocationType = RelocationType(6);
pub const R_ULM_SIGNED8: RelocationType = RelocationType(7);
pub const R_ULM_UNSIGNED16: RelocationType = RelocationType(8);
pub const R_ULM_SIGNED16: RelocationType = RelocationType(9);
pub const R_ULM_REGISTER: RelocationType = RelocationType(10);
pub const R_ULM_WORD: [RelocationType; 4] =
    [RelocationType(11), RelocationType(12), RelocationType(13), RelocationType(14)];

pub fn relocation_for(number: Number) -> RelocationType {
    match number {
        Number::Unsigned8 => R_ULM_UNSIGNED8,
        Number::Signed8 => R_ULM_SIGNED8,
        Number::Unsigned16 => R_ULM_UNSIGNED16,
        Number::Signed16 => R_ULM_SIGNED16,
        Number::Distance => R_ULM_JUMP,
    }
}

const JUMP: Field = Field::coded(&Coding {
    write: |word, distance| {
        let fits = distance % 4 == 0 && (-1 << 25..1 << 25).contains(&distance);
        fits.then_some(word & 0xff00_0000 | (distance >> 2) as u32 & 0x00ff_ffff)
    },
    read: |word| ((word << 8) as i32 >> 6).into(),
});

const fn word(index: u8) -> Field {
    Field::scattered(2, 0xffff, 16 * index, Wrapping)
}

pub static ULM: Machine = Machine {
    name: "ULM",
    // Nobody assigns numbers to teaching machines; this one spells "UL".
    number: elf::Machine(0x554c),
    word_size: 8,
    fixups: link::fixups! { 15;
        R_ULM_16 = Target::Symbol, Zero, Field::whole(2, Either);
        R_ULM_32 = Target::Symbol, Zero, Field::whole(4, Either);
        R_ULM_64 = Target::Symbol, Zero, Field::whole(8, Wrapping);
        R_ULM_DISTANCE32 = Target::Symbol, Place, Field::whole(4, Signed);
        R_ULM_JUMP = Target::Symbol, Place, JUMP;
        R_ULM_UNSIGNED8 = Target::Symbol, Zero, Field::whole(1, Unsigned);
        R_ULM_SIGNED8 = Target::Symbol, Zero, Field::whole(1, Signed);
        R_ULM_UNSIGNED16 = Target::Symbol, Zero, Field::whole(2, Unsigned);
        R_ULM_SIGNED16 = Target::Symbol, Zero, Field::whole(2, Signed);
        R_ULM_REGISTER = Target::Settled, Zero, Field::whole(1, Unsigned);
        R_ULM_WORD[0] = Target::Symbol, Zero, word(0);
        R_ULM_WORD[1] = Target::Symbol, Zero, word(1);
        R_ULM_WORD[2] = Target::Symbol, Zero, word(2);
        R_ULM_WORD[3] = Target::Symbol, Zero, word(3);
    },
    bare: Some(&Bare {
        start: Some(start),
        padding: 0xfd,
        address_unit: 1,
        // Compiled code loads at most 32 bits of an address.
        largest_program: 1 << 32,
        reach_advice: "; one 'ldzwq' reaches only 64 KiB, so compile a larger program with -mcmodel=large",
        recognises: format::recognises,
        objects: Some(TextFormat { read: format::read_object, write: format::write_object }),
        programs: TextFormat { read: format::read_program, write: format::write_program },
        index: Some(format::index),
    }),
    ..Machine::BARE
};

/// Loads the address of `_start` into `%1`, word by word, and jumps there.
fn start() -> Object<'static> {
    let mut object = empty_program(&ULM);
    let name = object.add_name(b"_start");
    let symbol = object.add_symbol(Symbol { name, binding: Binding::Global, ..Symbol::default() });
    let opcode = |op: Op, mode| op.opcode(mode).expect("the table has this form");
    let loads = [Op::Ldzwq, Op::Shldwq, Op::Shldwq, Op::Shldwq].map(|op| [opcode(op, Mode::Number), 0, 0, 1]);
    let text = &mut object.sections[0];
    text.contents =
        Contents::new([loads.as_flattened(), &[opcode(Op::JumpAndLink, Mode::Registers), 1, 2, 0]].concat());
    text.align = 4;
    let words = (1..).step_by(4).zip(R_ULM_WORD.into_iter().rev());
    text.relocations.to_mut().extend(words.map(|(offset, kind)| Relocation { offset, kind, symbol, addend: 0 }));
    object
}
