//! One ULM instruction as a typed value: what selection and the decoder make, and the encoder and printer read.

use asm::{Anchor, Reg, Role};

use crate::table::{Mode, Op, Slot};

pub const ZERO: Reg = Reg(0);
pub const FP: Reg = Reg(1);
pub const SP: Reg = Reg(2);
pub const RET: Reg = Reg(3);

/// `anchor + number`, or one of its four 16-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Immediate {
    pub anchor: Anchor,
    pub number: i64,
    /// The `N` of `@wN`.
    pub word: Option<u8>,
}

impl Immediate {
    pub const fn at(anchor: Anchor, number: i64) -> Immediate {
        Immediate { anchor, number, word: None }
    }

    pub const fn number(number: i64) -> Immediate {
        Immediate::at(Anchor::NONE, number)
    }
}

/// A subtraction or an `and` that only sets the flags, and the jump that would be taken if the test holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub op: Op,
    pub left: Reg,
    /// [`Reg::NONE`] if it is `number`.
    pub right: Reg,
    pub number: u8,
    pub jump: Op,
}

/// What a selected instruction stands for beyond itself, until the listing is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    None,
    /// It runs only if the test holds. No spill or copy can so come between the flags and their use.
    If(Test),
    /// The address that it loads may need 32 bits.
    Far,
    /// A scaled load that stands for copying `immediate` items from `X` to `Z`.
    Copies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub mode: Mode,
    /// `X`, `Y` and `Z`; [`ZERO`] where the field is unused or holds the immediate.
    pub fields: [Reg; 3],
    pub immediate: Immediate,
    pub extra: Extra,
}

impl Inst {
    pub const fn new(op: Op, fields: [Reg; 3]) -> Inst {
        Inst { op, mode: Mode::Registers, fields, immediate: Immediate::number(0), extra: Extra::None }
    }

    /// `op immediate, %y, %z`, or any other form with a number in `X`.
    pub const fn with(op: Op, immediate: Immediate, y: Reg, z: Reg) -> Inst {
        Inst { mode: Mode::Number, immediate, ..Inst::new(op, [ZERO, y, z]) }
    }

    pub const fn with_number(op: Op, number: i64, y: Reg, z: Reg) -> Inst {
        Inst::with(op, Immediate::number(number), y, z)
    }

    /// The fields that hold registers, in the order in which they are written.
    pub fn register_fields(&self) -> impl Iterator<Item = (usize, Role)> + use<> {
        let is_indexed = self.mode != Mode::Number;
        let of_slot = move |&slot| match slot {
            Slot::Register(field, role) => [Some((field, role)), None],
            Slot::Address(field) => [is_indexed.then_some((field, Role::Use)), Some((field + 1, Role::Use))],
            Slot::Number(..) => [None; 2],
        };
        self.op.slots(self.mode).iter().flat_map(of_slot).flatten()
    }
}
