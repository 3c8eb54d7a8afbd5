//! One SPARC V8 instruction as a typed value: what selection and the parser make, and the encoder and printer read.

use asm::{Anchor, Reg};

use crate::table::Op;

pub const fn global(number: u32) -> Reg {
    Reg(number)
}

pub const fn output(number: u32) -> Reg {
    Reg(8 + number)
}

pub const fn local(number: u32) -> Reg {
    Reg(16 + number)
}

pub const fn input(number: u32) -> Reg {
    Reg(24 + number)
}

/// `%f0` to `%f31`. A double is named by its even half.
pub const fn float(number: u32) -> Reg {
    Reg(32 + number)
}

pub const ZERO: Reg = global(0);
pub const SP: Reg = output(6);
pub const FP: Reg = input(6);

/// The four bits that choose a branch's condition, on the integer flags or the floating ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond(pub u8);

impl Cond {
    pub const ALWAYS: Cond = Cond(8);

    pub fn negated(self) -> Cond {
        Cond(self.0 ^ 8)
    }
}

/// Which part of a symbol's value an operand takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    /// `%hi`
    High,
    /// `%lo`
    Low,
    /// `%tle_hix22`
    ThreadHigh,
    /// `%tle_lox10`
    ThreadLow,
    /// `%tie_hi22`: of the place in the global offset table that holds a thread-local offset.
    SlotHigh,
    /// `%tie_lo10`
    SlotLow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// `part(anchor + number)`. `sethi` takes a high part; a branch with no anchor goes that many bytes from itself.
    Value(Part, Anchor, i32),
}

impl Operand {
    pub const fn number(number: i32) -> Operand {
        Operand::Value(Part::Whole, Anchor::NONE, number)
    }
}

/// Fields as in the manual: `op rs1, operand, rd`, and `[rs1 + operand]` for memory, where a store's `rd` is read.
/// A floating operation with one source has it in `operand`. An unused field is [`ZERO`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub cond: Cond,
    pub annuls: bool,
    /// It stands in a delay slot, which is shown by indenting it.
    pub is_delayed: bool,
    pub rd: Reg,
    pub rs1: Reg,
    pub operand: Operand,
}

impl Inst {
    pub const fn new(op: Op, rs1: Reg, operand: Operand, rd: Reg) -> Inst {
        Inst { op, cond: Cond::ALWAYS, annuls: false, is_delayed: false, rd, rs1, operand }
    }

    pub const NOP: Inst = Inst::new(Op::Sethi, ZERO, Operand::Value(Part::High, Anchor::NONE, 0), ZERO);
}
