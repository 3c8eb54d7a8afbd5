//! The table's vocabulary: sizes, kinds of operands, and the sets of forms that many instructions share.

use super::form::{Field, Forms, Immediate, Kind, Sizes, Sizing, Width, class, form, forms};
use crate::inst::Mode;
use crate::inst::Size::{self, Byte, Dword, Qword, Tbyte, Word, Xmmword};

pub const ANY: Sizes = Sizes::of(&Size::ALL, Sizing::Fixed);
pub const B: Sizes = Sizes::of(&[Byte], Sizing::Suffixed);
pub const W: Sizes = Sizes::of(&[Word], Sizing::Suffixed);
pub const Q: Sizes = Sizes::of(&[Qword], Sizing::Suffixed);
pub const WL: Sizes = Sizes::of(&[Word, Dword], Sizing::Suffixed);
pub const LQ: Sizes = Sizes::of(&[Dword, Qword], Sizing::Suffixed);
pub const BWL: Sizes = Sizes::of(&[Byte, Word, Dword], Sizing::Suffixed);
pub const WLQ: Sizes = Sizes::of(&[Word, Dword, Qword], Sizing::Suffixed);
pub const BWLQ: Sizes = Sizes::of(&[Byte, Word, Dword, Qword], Sizing::Suffixed);
pub const STACK: Sizes = Sizes::of(&[Word, Dword, Qword], Sizing::Stack);

pub const fn real(size: Size) -> Sizes {
    Sizes::of(&[size], Sizing::Real)
}

pub const fn integer(size: Size) -> Sizes {
    Sizes::of(&[size], Sizing::Integer)
}

// General registers and memory. Without a number, the width is the instruction's size.
pub const R: Kind = Kind::new(class::GENERAL, Field::Reg, Width::Sized);
pub const R32: Kind = Kind::new(class::GENERAL, Field::Reg, Width::ZeroExtended);
pub const RM: Kind = Kind::new(class::GENERAL | class::ADDRESS, Field::Rm, Width::Sized);
pub const RM8: Kind = Kind::new(RM.classes, Field::Rm, Width::Fixed(Byte));
pub const RM16: Kind = Kind::new(RM.classes, Field::Rm, Width::Fixed(Word));
pub const RM32: Kind = Kind::new(RM.classes, Field::Rm, Width::Fixed(Dword));
pub const R32_M8: Kind = Kind { register: Width::ZeroExtended, ..RM8 };
pub const R32_M16: Kind = Kind { register: Width::ZeroExtended, ..RM16 };
pub const RM_POINTER: Kind = Kind::new(RM.classes, Field::Rm, Width::Pointer);
pub const R_IN_RM: Kind = Kind::new(class::GENERAL, Field::Rm, Width::Sized);
pub const R_IN_VEX: Kind = Kind::new(class::GENERAL, Field::Vex, Width::Sized);
pub const R_IN_OPCODE: Kind = Kind::new(class::GENERAL, Field::Opcode, Width::Sized);
pub const ACCUMULATOR: Kind = Kind::new(class::RAX, Field::Implied, Width::Sized);
pub const AX: Kind = Kind::new(class::RAX, Field::Implied, Width::Fixed(Word));
pub const CL: Kind = Kind::new(class::RCX, Field::Implied, Width::Fixed(Byte));
pub const DX: Kind = Kind::new(class::RDX, Field::Implied, Width::Fixed(Word));
pub const M: Kind = Kind::new(class::ADDRESS, Field::Rm, Width::Sized);
pub const M16: Kind = Kind::new(class::ADDRESS, Field::Rm, Width::Fixed(Word));
pub const M32: Kind = Kind::new(class::ADDRESS, Field::Rm, Width::Fixed(Dword));
pub const M64: Kind = Kind::new(class::ADDRESS, Field::Rm, Width::Fixed(Qword));
pub const M80: Kind = Kind::new(class::ADDRESS, Field::Rm, Width::Fixed(Tbyte));
pub const M128: Kind = Kind::new(class::ADDRESS, Field::Rm, Width::Fixed(Xmmword));
pub const ADDRESS: Kind = Kind::new(class::ADDRESS, Field::Rm, Width::Unspecified);

// SSE and x87 registers. The number is the width of the memory that may stand in.
pub const X: Kind = Kind::new(class::XMM, Field::Reg, Width::Unspecified);
pub const X_IN_RM: Kind = Kind::new(class::XMM, Field::Rm, Width::Unspecified);
pub const XMM0: Kind = Kind::new(class::XMM0, Field::Implied, Width::Unspecified);
pub const XM16: Kind = Kind { classes: class::XMM | class::ADDRESS, ..M16 };
pub const XM32: Kind = Kind { classes: XM16.classes, ..M32 };
pub const XM64: Kind = Kind { classes: XM16.classes, ..M64 };
pub const XM128: Kind = Kind { classes: XM16.classes, ..M128 };
pub const ST0: Kind = Kind::new(class::ST0, Field::Implied, Width::Unspecified);
pub const ST: Kind = Kind::new(class::ST0 | class::OTHER_ST, Field::Opcode, Width::Unspecified);

const fn immediate(classes: u32, immediate: Immediate) -> Kind {
    Kind::new(classes, Field::Immediate(immediate), Width::Unspecified)
}

pub const I: Kind = immediate(class::NUMBER, Immediate::Sized);
pub const I8: Kind = immediate(class::NUMBER, Immediate::Bytes(1));
pub const I16: Kind = immediate(class::NUMBER, Immediate::Bytes(2));
/// The two immediates of `enter`, as one.
pub const I24: Kind = immediate(class::NUMBER, Immediate::Bytes(3));
pub const I64: Kind = immediate(class::NUMBER | class::SIGNED_64, Immediate::Bytes(8));
pub const SIGNED_I8: Kind = immediate(class::ONE | class::SIGNED_8, Immediate::Bytes(1));
pub const TARGET: Kind = immediate(class::NUMBER, Immediate::Relaxed);
pub const TARGET8: Kind = immediate(class::NUMBER, Immediate::Distance(1));
pub const TARGET32: Kind = immediate(class::NUMBER, Immediate::Distance(4));

pub const fn one(sizes: Sizes, operands: &[Kind], encoding: &str) -> Forms {
    forms(&[form(sizes, operands, encoding)])
}

/// An instruction whose size does not matter.
pub const fn fixed(operands: &[Kind], encoding: &str) -> Forms {
    one(ANY, operands, encoding)
}

pub const fn bare(encoding: &str) -> Forms {
    fixed(&[], encoding)
}

pub const fn only(mode: Mode, operands: &[Kind], encoding: &str) -> Forms {
    forms(&[form(ANY, operands, encoding).only(mode)])
}

pub const fn mov() -> Forms {
    const DIRECT: Kind = Kind::new(class::DIRECT, Field::Direct, Width::Sized);
    const SEGMENT: Kind = Kind::new(class::SEGMENT, Field::Reg, Width::Unspecified);
    const CONTROL: Kind = Kind::new(class::CONTROL, Field::Reg, Width::Unspecified);
    const DEBUG: Kind = Kind::new(class::DEBUG, Field::Reg, Width::Unspecified);
    const POINTER: Kind = Kind::new(class::GENERAL, Field::Rm, Width::Pointer);
    forms(&[
        form(BWLQ, &[R, Kind { classes: class::MEMORY, ..M }], "8B"),
        form(BWLQ, &[Kind { classes: class::GENERAL | class::MEMORY, ..RM }, R], "89"),
        form(WL, &[R_IN_OPCODE, I], "B8"),
        form(B, &[R_IN_OPCODE, I], "B0"),
        form(BWLQ, &[RM, I], "C7 /0"),
        form(Q, &[R_IN_OPCODE, I64], "B8"),
        form(BWL, &[ACCUMULATOR, DIRECT], "A1").only(Mode::Bits32),
        form(BWL, &[DIRECT, ACCUMULATOR], "A3").only(Mode::Bits32),
        form(BWL, &[R, M], "8B").only(Mode::Bits32),
        form(BWL, &[M, R], "89").only(Mode::Bits32),
        form(WL, &[R_IN_RM, SEGMENT], "8C"),
        form(ANY, &[M16, SEGMENT], "8C"),
        form(ANY, &[SEGMENT, Kind { register: Width::Unspecified, ..RM16 }], "8E"),
        form(ANY, &[POINTER, CONTROL], "0F 20"),
        form(ANY, &[CONTROL, POINTER], "0F 22"),
        form(ANY, &[POINTER, DEBUG], "0F 21"),
        form(ANY, &[DEBUG, POINTER], "0F 23"),
    ])
}

pub const fn exchange() -> Forms {
    // Opcode 90 with `eax` twice would not clear the top of `rax`.
    const OTHER: Kind = Kind { classes: class::GENERAL & !class::RAX, ..R_IN_OPCODE };
    forms(&[
        form(W, &[ACCUMULATOR, R_IN_OPCODE], "90"),
        form(LQ, &[ACCUMULATOR, OTHER], "90"),
        form(WLQ, &[OTHER, ACCUMULATOR], "90"),
        form(BWLQ, &[RM, R], "87"),
        form(BWLQ, &[R, M], "87"),
    ])
}

pub const fn push() -> Forms {
    forms(&[
        form(STACK, &[R_IN_OPCODE], "50"),
        form(STACK, &[M], "FF /6"),
        form(STACK, &[SIGNED_I8], "6A"),
        form(STACK, &[I], "68"),
    ])
}

pub const fn arithmetic(number: u8) -> Forms {
    forms(&[
        form(BWLQ, &[RM, R], "01").plus(8 * number),
        form(WLQ, &[RM, SIGNED_I8], "83").digit(number),
        form(BWLQ, &[R, M], "03").plus(8 * number),
        form(BWLQ, &[ACCUMULATOR, I], "05").plus(8 * number),
        form(BWLQ, &[RM, I], "81").digit(number),
    ])
}

pub const fn test() -> Forms {
    forms(&[
        form(BWLQ, &[RM, R], "85"),
        form(BWLQ, &[R, M], "85"),
        form(BWLQ, &[ACCUMULATOR, I], "A9"),
        form(BWLQ, &[RM, I], "F7 /0"),
    ])
}

pub const fn step(number: u8) -> Forms {
    forms(&[form(WL, &[R_IN_OPCODE], "40").plus(8 * number).only(Mode::Bits32), form(BWLQ, &[RM], "FF").digit(number)])
}

pub const fn multiply() -> Forms {
    forms(&[
        form(WLQ, &[R, RM], "0F AF"),
        form(WLQ, &[R, RM, SIGNED_I8], "6B"),
        form(WLQ, &[R, RM, I], "69"),
        form(BWLQ, &[RM], "F7 /5"),
    ])
}

pub const fn shift(number: u8) -> Forms {
    const ONE: Kind = Kind::new(class::ONE, Field::Implied, Width::Unspecified);
    forms(&[
        form(BWLQ, &[RM, ONE], "D1").digit(number),
        form(BWLQ, &[RM, I8], "C1").digit(number),
        form(BWLQ, &[RM, CL], "D3").digit(number),
        form(BWLQ, &[RM], "D1").digit(number),
    ])
}

pub const fn double_shift(encoding: &str) -> Forms {
    let by_count = form(WLQ, &[RM, R, CL], encoding).plus(1);
    forms(&[form(WLQ, &[RM, R, I8], encoding), by_count, form(WLQ, &[RM, R], encoding).plus(1)])
}

pub const fn bit_test(number: u8) -> Forms {
    forms(&[form(WLQ, &[RM, R], "0F A3").plus(8 * number), form(WLQ, &[RM, I8], "0F BA").digit(4 + number)])
}

pub const fn vex(operands: &[Kind], encoding: &str) -> Forms {
    one(LQ.quiet(), operands, encoding)
}

pub const fn checksum() -> Forms {
    one(BWLQ, &[Kind { register: Width::AtLeastDword, ..R }, RM], "F2 0F 38 F1")
}

/// An SSE instruction on whole registers.
pub const fn packed(encoding: &str) -> Forms {
    fixed(&[X, XM128], encoding)
}

pub const fn packed_with_byte(encoding: &str) -> Forms {
    fixed(&[X, XM128, I8], encoding)
}

/// An SSE instruction that reads 32 bits.
pub const fn single(encoding: &str) -> Forms {
    fixed(&[X, XM32], encoding)
}

/// An SSE instruction that reads 64 bits.
pub const fn double(encoding: &str) -> Forms {
    fixed(&[X, XM64], encoding)
}

pub const fn load_or_store(other: Kind, load: &str, store: &str) -> Forms {
    forms(&[form(ANY, &[X, other], load), form(ANY, &[Kind { classes: class::ADDRESS, ..other }, X], store)])
}

pub const fn move_integer() -> Forms {
    const QUAD: Sizes = Sizes::of(&[Qword], Sizing::Fixed);
    forms(&[
        form(QUAD, &[X, XM64], "F3 0F 7E"),
        form(QUAD, &[M64, X], "66 0F D6"),
        form(LQ.quiet(), &[X, RM], "66 0F 6E"),
        form(LQ.quiet(), &[RM, X], "66 0F 7E"),
    ])
}

pub const fn packed_shift(by_register: &str, by_number: &str) -> Forms {
    forms(&[form(ANY, &[X, XM128], by_register), form(ANY, &[X_IN_RM, I8], by_number)])
}

/// An instruction that reads `xmm0`, which may be written as a third operand.
pub const fn with_xmm0(encoding: &str) -> Forms {
    forms(&[form(ANY, &[X, XM128, XMM0], encoding), form(ANY, &[X, XM128], encoding)])
}

/// x87 arithmetic. `number` is for `st(0)` as the destination, `reversed` for another register.
pub const fn x87_arithmetic(number: u8, reversed: u8) -> Forms {
    forms(&[
        form(real(Dword), &[M], "D8").digit(number),
        form(real(Qword), &[M], "DC").digit(number),
        form(ANY, &[ST0, ST], "D8 C0").plus(8 * number),
        form(ANY, &[ST], "D8 C0").plus(8 * number),
        form(ANY, &[ST, ST0], "DC C0").plus(8 * reversed),
    ])
}

pub const fn x87_popping(encoding: &str) -> Forms {
    forms(&[form(ANY, &[], encoding).plus(1), form(ANY, &[ST, ST0], encoding), form(ANY, &[ST], encoding)])
}

pub const fn x87_with_integer(number: u8) -> Forms {
    forms(&[form(integer(Word), &[M], "DE").digit(number), form(integer(Dword), &[M], "DA").digit(number)])
}

/// An x87 instruction on `st(0)` and another register, by default `st(1)`.
pub const fn x87_pair(encoding: &str) -> Forms {
    forms(&[form(ANY, &[ST0, ST], encoding), form(ANY, &[ST], encoding), form(ANY, &[], encoding).plus(1)])
}

pub const fn x87_register(encoding: &str) -> Forms {
    forms(&[form(ANY, &[ST], encoding), form(ANY, &[], encoding).plus(1)])
}

pub const fn x87_compare(number: u8) -> Forms {
    forms(&[
        form(real(Dword), &[M], "D8").digit(number),
        form(real(Qword), &[M], "DC").digit(number),
        form(ANY, &[ST], "D8 C0").plus(8 * number),
        form(ANY, &[], "D8 C1").plus(8 * number),
    ])
}

/// A load or store of floating-point numbers, with the form for 80 bits.
pub const fn x87_move(number: u8, extended: &str, register: &str) -> Forms {
    forms(&[
        form(real(Tbyte), &[M], extended),
        form(real(Dword), &[M], "D9").digit(number),
        form(real(Qword), &[M], "DD").digit(number),
        form(ANY, &[ST], register),
    ])
}

/// A load or store of integers, with the form for 64 bits.
pub const fn x87_move_integer(number: u8, quad: &str) -> Forms {
    forms(&[
        form(integer(Word), &[M], "DF").digit(number),
        form(integer(Dword), &[M], "DB").digit(number),
        form(integer(Qword), &[M], quad),
    ])
}
