//! One ARM instruction as a typed value: what selection and the parser make, and the encoder and printer read.

use asm::{Anchor, Reg};

use crate::table::Op;

pub const fn r(number: u32) -> Reg {
    Reg(number)
}

pub const FP: Reg = r(11);
pub const IP: Reg = r(12);
pub const SP: Reg = r(13);
pub const LR: Reg = r(14);
pub const PC: Reg = r(15);

/// `s0` to `s31`.
pub const fn single(number: u32) -> Reg {
    Reg(16 + number)
}

/// `d0` to `d15`, each of which is two singles.
pub const fn double(number: u32) -> Reg {
    Reg(48 + number)
}

/// Numbered as it is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Cond { Eq, Ne, Cs, Cc, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Always }

impl Cond {
    pub const ALL: [Cond; 15] = {
        use Cond::*;
        [Eq, Ne, Cs, Cc, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Always]
    };

    /// Not for `Always`.
    pub fn negated(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }
}

/// Numbered as it is encoded. `Ror` by 0 is `rrx`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
}

impl Shift {
    pub const ALL: [Shift; 4] = [Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    /// `[base, offset]`
    Offset,
    /// `[base, offset]!`
    Before,
    /// `[base], offset`
    After,
}

/// `[base, #offset]`, or with an index `[base, ±index, shift #amount]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Reg,
    pub index: Reg,
    pub offset: i32,
    /// With no base: a label within reach of the program counter, or a frame slot that has no place yet.
    pub anchor: Anchor,
    pub subtracts: bool,
    pub shift: Shift,
    pub amount: u8,
    pub indexing: Indexing,
}

impl Address {
    pub const fn at(base: Reg, offset: i32) -> Address {
        let (shift, indexing) = (Shift::Lsl, Indexing::Offset);
        Address { base, index: Reg::NONE, offset, anchor: Anchor::NONE, subtracts: false, shift, amount: 0, indexing }
    }
}

/// An instruction's last operand, unless that is one of [`Inst::regs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    None,
    /// For `vmov.f32` and `vmov.f64`, the eight encoded bits.
    Number(i32),
    /// The second operand of data processing, even if it is a plain register (`Lsl` by 0).
    Shifted(Reg, Shift, u8),
    ShiftedBy(Reg, Shift, Reg),
    Address(Address),
    /// A branch's target; `#:lower16:` of it for `movw` and `#:upper16:` for `movt`. A branch with no anchor goes
    /// that many bytes from itself. An object file has only sixteen signed bits for a half's offset.
    Symbol(Anchor, i32),
    /// Bit `n` stands for `rn`; for `vpush` and `vpop`, for `dn`.
    List(u32),
    /// The lowest bit and the width.
    Field(u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub cond: Cond,
    /// The `s` suffix. Comparisons set the flags without it.
    pub sets_flags: bool,
    /// The `!` after the base of a block transfer.
    pub writes_back: bool,
    /// The plain register operands, in the order in which they are written, then [`Reg::NONE`].
    pub regs: [Reg; 4],
    pub operand: Operand,
}

impl Inst {
    pub fn new(op: Op, given: &[Reg], operand: Operand) -> Inst {
        let regs = std::array::from_fn(|index| given.get(index).copied().unwrap_or(Reg::NONE));
        Inst { op, cond: Cond::Always, sets_flags: false, writes_back: false, regs, operand }
    }

    pub fn when(self, cond: Cond) -> Inst {
        Inst { cond, ..self }
    }
}

/// The twelve bits that encode a data-processing immediate: eight bits rotated right by an even amount.
pub fn modified_immediate(number: u32) -> Option<u32> {
    (0..16).find_map(|half| Some(number.rotate_left(2 * half)).filter(|&bits| bits < 256).map(|bits| half << 8 | bits))
}
