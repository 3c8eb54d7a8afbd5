//! One x86 instruction as a typed value: what selection and the parser make, and the encoder and printers read.
//!
//! Operands are in Intel's order, destination first. An instruction has at most one memory operand and one
//! immediate, so those are fields, and [`Operand::MEM`] and [`Operand::IMM`] mark their places.

use asm::{Anchor, Reg};

use crate::table::Op;

pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R8: Reg = Reg(8);
pub const R9: Reg = Reg(9);
pub const R10: Reg = Reg(10);
pub const R11: Reg = Reg(11);
pub const R12: Reg = Reg(12);
pub const R13: Reg = Reg(13);
pub const R14: Reg = Reg(14);
pub const R15: Reg = Reg(15);
/// Only as the base of an address.
pub const RIP: Reg = Reg(44);

pub const fn xmm(number: u32) -> Reg {
    Reg(16 + number)
}

pub const fn st(depth: u32) -> Reg {
    Reg(32 + depth)
}

/// `ah`, `ch`, `dh` or `bh`.
pub const fn high_byte(of: Reg) -> Reg {
    Reg(40 + of.0)
}

/// `es`, `cs`, `ss`, `ds`, `fs` or `gs`.
pub const fn segment(number: u32) -> Reg {
    Reg(48 + number)
}

pub const fn control(number: u32) -> Reg {
    Reg(64 + number)
}

pub const fn debug(number: u32) -> Reg {
    Reg(80 + number)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Bits32,
    Bits64,
}

impl Mode {
    pub fn pointer(self) -> Size {
        if self == Mode::Bits64 { Size::Qword } else { Size::Dword }
    }
}

/// The operand size: the AT&T suffix, and the width of the general registers.
///
/// Where widths differ it is the destination's (`Movzb`, `Movsw`, `Movsl` name the source's). For SSE conversions
/// and `Movd` it is the integer's, for x87 the memory operand's; other SSE instructions ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
    Tbyte,
    Xmmword,
}

impl Size {
    pub const ALL: [Size; 6] = [Size::Byte, Size::Word, Size::Dword, Size::Qword, Size::Tbyte, Size::Xmmword];

    pub fn bytes(self) -> u8 {
        [1, 2, 4, 8, 10, 16][self as usize]
    }
}

/// The condition of `Jcc`, `Setcc` and `Cmovcc`, numbered as it is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    O,
    No,
    B,
    Ae,
    E,
    Ne,
    Be,
    A,
    S,
    Ns,
    P,
    Np,
    L,
    Ge,
    Le,
    G,
}

impl Cond {
    pub const ALL: [Cond; 16] = {
        use Cond::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G]
    };

    pub fn negated(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    None,
    Lock,
    Rep,
    Repne,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Default,
    Es,
    Cs,
    Ss,
    Ds,
    Fs,
    Gs,
}

impl Segment {
    /// In the order of their registers' numbers.
    pub const ALL: [Segment; 6] = [Segment::Es, Segment::Cs, Segment::Ss, Segment::Ds, Segment::Fs, Segment::Gs];
}

/// The `@` suffix of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modifier {
    None,
    Plt,
    GotPcRel,
    TpOff,
    GotTpOff,
    /// On a `lea`, starts the general dynamic sequence: the `Call` of `__tls_get_addr` that follows has it too, and
    /// both carry the padding prefixes that the linker expects.
    TlsGd,
    /// `@tlsgd` as the parser finds it: text spells the padding out.
    BareTlsGd,
    TlsLd,
    DtpOff,
    TlsDesc,
    TlsCall,
    Got,
    GotOff,
    NtpOff,
    Size,
}

/// `segment:anchor+disp(base,index,scale)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    pub base: Reg,
    pub index: Reg,
    pub disp: i32,
    pub anchor: Anchor,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub segment: Segment,
    pub modifier: Modifier,
    /// In 64-bit mode, the address is worked out from 32-bit registers.
    pub is_narrow: bool,
}

impl Mem {
    pub const NONE: Mem = Mem::at(Reg::NONE, 0);

    pub const fn at(base: Reg, disp: i32) -> Mem {
        let (segment, modifier) = (Segment::Default, Modifier::None);
        Mem { base, index: Reg::NONE, disp, anchor: Anchor::NONE, scale: 1, segment, modifier, is_narrow: false }
    }

    pub fn has_registers(&self) -> bool {
        self.base.is_some() || self.index.is_some()
    }
}

/// An immediate, or the target of a direct jump or call: `anchor + value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Imm {
    /// The selector sign-extends it from the operand size.
    pub value: i64,
    pub anchor: Anchor,
    pub modifier: Modifier,
}

impl Imm {
    pub const fn number(value: i64) -> Imm {
        Imm { value, anchor: Anchor::NONE, modifier: Modifier::None }
    }

    pub const fn of(anchor: Anchor) -> Imm {
        Imm { value: 0, anchor, modifier: Modifier::None }
    }
}

/// A register, or the place of the instruction's memory operand or immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(pub Reg);

impl Operand {
    pub const NONE: Operand = Operand(Reg::NONE);
    pub const MEM: Operand = Operand(Reg(u32::MAX - 1));
    pub const IMM: Operand = Operand(Reg(u32::MAX - 2));

    pub fn reg(self) -> Option<Reg> {
        (self.0 < Operand::IMM.0).then_some(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub size: Size,
    pub cond: Cond,
    pub prefix: Prefix,
    /// Those that are written in assembly: a shift by `cl` has `RCX` here, a `div` only its divisor.
    pub operands: [Operand; 3],
    pub mem: Mem,
    pub imm: Imm,
}

const _: () = assert!(size_of::<Inst>() <= 56);

/// Something that can stand as an operand.
pub trait IntoOperand: Copy {
    fn place_in(self, inst: &mut Inst) -> Operand;
}

impl IntoOperand for Reg {
    fn place_in(self, _: &mut Inst) -> Operand {
        Operand(self)
    }
}

impl IntoOperand for Mem {
    fn place_in(self, inst: &mut Inst) -> Operand {
        inst.mem = self;
        Operand::MEM
    }
}

impl IntoOperand for Imm {
    fn place_in(self, inst: &mut Inst) -> Operand {
        inst.imm = self;
        Operand::IMM
    }
}

impl IntoOperand for i64 {
    fn place_in(self, inst: &mut Inst) -> Operand {
        Imm::number(self).place_in(inst)
    }
}

impl Inst {
    pub const fn new(op: Op, size: Size) -> Inst {
        let operands = [Operand::NONE; 3];
        Inst { op, size, cond: Cond::O, prefix: Prefix::None, operands, mem: Mem::NONE, imm: Imm::number(0) }
    }

    pub fn unary(op: Op, size: Size, operand: impl IntoOperand) -> Inst {
        Inst::new(op, size).with(0, operand)
    }

    pub fn binary(op: Op, size: Size, dst: impl IntoOperand, src: impl IntoOperand) -> Inst {
        Inst::new(op, size).with(0, dst).with(1, src)
    }

    pub fn with(mut self, position: usize, operand: impl IntoOperand) -> Inst {
        self.operands[position] = operand.place_in(&mut self);
        self
    }

    pub fn when(self, cond: Cond) -> Inst {
        Inst { cond, ..self }
    }

    pub fn prefixed(self, prefix: Prefix) -> Inst {
        Inst { prefix, ..self }
    }
}
