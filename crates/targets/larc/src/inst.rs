//! One instruction, basic or extended, as a typed value.

use asm::{Anchor, Reg};

use crate::table::Op;

pub const REGISTER_NAMES: [&str; 16] =
    ["zero", "v0", "a0", "a1", "t0", "t1", "t2", "s0", "s1", "s2", "sp", "ra", "at0", "at1", "k0", "k1"];

pub const ZERO: Reg = Reg(0);
/// A system call's number and result, and its two arguments.
pub const V0: Reg = Reg(1);
pub const A0: Reg = Reg(2);
pub const A1: Reg = Reg(3);
pub const SP: Reg = Reg(10);
pub const RA: Reg = Reg(11);
/// The assembler's own, for its expansions.
pub const AT0: Reg = Reg(12);
pub const AT1: Reg = Reg(13);

/// A register by its number or its name in either case, without the `$`.
pub fn register_named(name: &[u8]) -> Option<Reg> {
    let named = || REGISTER_NAMES.iter().position(|known| known.as_bytes().eq_ignore_ascii_case(name));
    asm::register_number(name).filter(|&number| number < 16).or_else(|| Some(named()? as u32)).map(Reg)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Number(i16),
    Label(Anchor),
}

/// In the order in which they are written. An address is two: an offset or a label, and a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub operands: [Operand; 3],
}

impl Inst {
    /// The operands that are left out are register 0.
    pub fn new<const COUNT: usize>(op: Op, given: [Operand; COUNT]) -> Inst {
        Inst { op, operands: std::array::from_fn(|index| given.get(index).copied().unwrap_or(Operand::Reg(ZERO))) }
    }
}
