//! Each instruction once. An instruction is four bytes, `OP X Y Z`; sources come first and the destination last.

use asm::Role;

/// The positions of the fields after the opcode.
pub const X: usize = 0;
pub const Y: usize = 1;
pub const Z: usize = 2;

/// Which of a row's opcodes an instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Every operand is a register; an address is the sum of two.
    Registers,
    /// One operand is a number; an address is a register plus that number.
    Number,
    Times2,
    Times4,
    Times8,
}

impl Mode {
    pub const ALL: [Mode; 5] = [Mode::Registers, Mode::Number, Mode::Times2, Mode::Times4, Mode::Times8];

    /// The mode of an address whose index is shifted this far.
    pub fn scaled(shift: u32) -> Mode {
        if shift == 0 { Mode::Registers } else { Mode::ALL[shift as usize + 1] }
    }

    /// How far an index is shifted.
    #[inline]
    pub fn shift(self) -> u32 {
        (self as u32).saturating_sub(1)
    }
}

/// The kinds of number that an instruction can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Unsigned8,
    Signed8,
    Unsigned16,
    Signed16,
    /// In `XYZ`, a count of instructions from this one.
    Distance,
}

/// An operand, with the position of its first field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Register(usize, Role),
    Number(usize, Number),
    /// `number(%base)` or `(%base, %index, scale)` by the mode, in two fields.
    Address(usize),
}

use Number::*;

const fn read(field: usize) -> Slot {
    Slot::Register(field, Role::Use)
}

const fn written(field: usize) -> Slot {
    Slot::Register(field, Role::Def)
}

/// The operands when the mode is not, and when it is, [`Mode::Number`].
type Shape = [&'static [Slot]; 2];

const NOTHING: Shape = [&[], &[]];
const SOURCE: Shape = [&[read(X)], &[Slot::Number(X, Unsigned8)]];
const DESTINATION: Shape = [&[written(X)], &[]];
const PAIR: Shape = [&[read(X), written(Y)], &[]];
const THREE: Shape = [&[read(X), read(Y), written(Z)], &[Slot::Number(X, Unsigned8), read(Y), written(Z)]];
const SIGNED_THREE: Shape = [THREE[0], &[Slot::Number(X, Signed8), read(Y), written(Z)]];
const WORD: Shape = [&[], &[Slot::Number(X, Unsigned16), written(Z)]];
const SIGNED_WORD: Shape = [&[], &[Slot::Number(X, Signed16), written(Z)]];
const FURTHER_WORD: Shape = [&[], &[Slot::Number(X, Unsigned16), Slot::Register(Z, Role::UseDef)]];
const JUMP: Shape = [&[], &[Slot::Number(X, Distance)]];
const LOAD: Shape = [&[Slot::Address(X), written(Z)]; 2];
const STORE: Shape = [&[read(X), Slot::Address(Y)]; 2];

pub struct Row {
    /// The mnemonic that is printed, and then its other spellings.
    pub names: &'static [&'static str],
    shape: Shape,
    /// By [`Mode`]; 0 where there is no such form.
    opcodes: &'static [u8],
    /// What it does, with `{0}`, `{1}` and `{2}` for the operands as they are written.
    pub explanation: &'static str,
}

macro_rules! instructions {
    ($($op:ident $($name:literal)+ $shape:ident $opcodes:tt => $explanation:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($op,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op,)*];
        }

        const ROWS: &[Row] = &[$(Row { names: &[$($name),+], shape: $shape, opcodes: &$opcodes, explanation: $explanation },)*];
    };
}

instructions! {
    Halt "halt" SOURCE [0x01, 0x09] => "Stop the program with exit code {0}";
    Trap "trap" THREE [0x02] => "Call firmware service {0} with the parameter block at {1}; the result goes to {2}";
    Nop "nop" NOTHING [0xff] => "Do nothing";
    Getc "getc" DESTINATION [0x60] => "Read one byte of input into {0}; 255 at the end of the input";
    Putc "putc" SOURCE [0x61, 0x69] => "Write the low byte of {0} to the output";

    Ldzwq "ldzwq" WORD [0, 0x56] => "Set {1} to the 16 bits {0}, filling the rest with zeros";
    Ldswq "ldswq" SIGNED_WORD [0, 0x57] => "Set {1} to the 16 bits {0}, filling the rest with their sign";
    Shldwq "shldwq" FURTHER_WORD [0, 0x5d] => "Shift {1} left by 16 bits and put {0} in the gap";

    Add "addq" THREE [0x30, 0x38] => "Set {2} to {1} plus {0}, and set the flags";
    Sub "subq" THREE [0x31, 0x39] => "Set {2} to {1} minus {0}, and set the flags";
    Adc "adcq" THREE [0x37] => "Set {2} to {1} plus {0} plus the carry flag, and set the flags";
    Mul "mulq" THREE [0x32, 0x3a] => "Multiply {1} by {0}, unsigned; the low half goes to {2}, the high half to the next register";
    Div "divq" THREE [0x33, 0x3b] => "Divide the 128 bits from {1} on by {0}, unsigned; the quotient goes to {2} and the next register, the remainder to the one after";
    SignedMul "imulq" SIGNED_THREE [0x34, 0x3c] => "Set {2} to {1} times {0}";
    SignedDiv "idivq" THREE [0x35, 0x3d] => "Divide {1} by {0}, signed; the quotient goes to {2}, the remainder to the next register";
    Or "orq" THREE [0x50] => "Set {2} to the bitwise or of {1} and {0}, and set the zero flag";
    And "andq" THREE [0x51] => "Set {2} to the bitwise and of {1} and {0}, and set the zero flag";
    Not "notq" PAIR [0x5e] => "Set {1} to {0} with every bit flipped, and set the zero flag";
    Shl "shlq" "salq" THREE [0x52, 0x5a] => "Set {2} to {1} shifted left by {0} bits";
    Shr "shrq" THREE [0x53, 0x5b] => "Set {2} to {1} shifted right by {0} bits, filling with zeros";
    Sar "sarq" THREE [0x54, 0x5c] => "Set {2} to {1} shifted right by {0} bits, keeping its sign";

    JumpAndLink "jmp" PAIR [0x40] => "Jump to the address in {0}, and keep the address of the next instruction in {1}";
    Jump "jmp" JUMP [0, 0x41] => "Jump to {0}";
    IfEqual "je" "jz" JUMP [0, 0x42] => "Jump to {0} if the last result was zero (equal)";
    IfNotEqual "jne" "jnz" JUMP [0, 0x43] => "Jump to {0} if the last result was not zero (not equal)";
    IfLess "jl" "jnge" JUMP [0, 0x44] => "Jump to {0} if less, as signed numbers";
    IfNotLess "jge" "jnl" JUMP [0, 0x45] => "Jump to {0} if greater or equal, as signed numbers";
    IfNotGreater "jle" "jng" JUMP [0, 0x46] => "Jump to {0} if less or equal, as signed numbers";
    IfGreater "jg" "jnle" JUMP [0, 0x47] => "Jump to {0} if greater, as signed numbers";
    IfBelow "jb" "jnae" JUMP [0, 0x48] => "Jump to {0} if less, as unsigned numbers";
    IfNotBelow "jae" "jnb" JUMP [0, 0x49] => "Jump to {0} if greater or equal, as unsigned numbers";
    IfNotAbove "jbe" "jna" JUMP [0, 0x4a] => "Jump to {0} if less or equal, as unsigned numbers";
    IfAbove "ja" "jnbe" JUMP [0, 0x4b] => "Jump to {0} if greater, as unsigned numbers";

    Load8 "movq" LOAD [0x10, 0x18, 0x80, 0xa0, 0xc0] => "Load the 8 bytes at {0} into {1}";
    Load4 "movzlq" LOAD [0x11, 0x19, 0x81, 0xa1, 0xc1] => "Load the 4 bytes at {0} into {1}, filling the rest with zeros";
    Load2 "movzwq" LOAD [0x12, 0x1a, 0x82, 0xa2, 0xc2] => "Load the 2 bytes at {0} into {1}, filling the rest with zeros";
    Load1 "movzbq" LOAD [0x13, 0x1b, 0x83, 0xa3, 0xc3] => "Load the byte at {0} into {1}, filling the rest with zeros";
    LoadSigned4 "movslq" LOAD [0x15, 0x1d, 0x85, 0xa5, 0xc5] => "Load the 4 bytes at {0} into {1}, keeping their sign";
    LoadSigned2 "movswq" LOAD [0x16, 0x1e, 0x86, 0xa6, 0xc6] => "Load the 2 bytes at {0} into {1}, keeping their sign";
    LoadSigned1 "movsbq" LOAD [0x17, 0x1f, 0x87, 0xa7, 0xc7] => "Load the byte at {0} into {1}, keeping its sign";
    Store8 "movq" STORE [0x20, 0x28, 0x90, 0xb0, 0xd0] => "Store all 8 bytes of {0} at {1}";
    Store4 "movl" STORE [0x21, 0x29, 0x91, 0xb1, 0xd1] => "Store the low 4 bytes of {0} at {1}";
    Store2 "movw" STORE [0x22, 0x2a, 0x92, 0xb2, 0xd2] => "Store the low 2 bytes of {0} at {1}";
    Store1 "movb" STORE [0x23, 0x2b, 0x93, 0xb3, 0xd3] => "Store the low byte of {0} at {1}";
}

/// What each opcode means.
pub static BY_OPCODE: [Option<(Op, Mode)>; 256] = {
    let (mut table, mut form) = ([None; 256], 0);
    while form < ROWS.len() * Mode::ALL.len() {
        let (op, mode) = (Op::ALL[form / Mode::ALL.len()], Mode::ALL[form % Mode::ALL.len()]);
        if let Some(opcode) = op.opcode(mode) {
            assert!(table[opcode as usize].replace((op, mode)).is_none(), "two rows share an opcode");
        }
        form += 1;
    }
    table
};

impl Op {
    pub const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The rows that a mnemonic may mean.
    pub fn named(mnemonic: &[u8]) -> impl Iterator<Item = Op> {
        Op::ALL.iter().copied().filter(move |op| op.row().names.iter().any(|name| name.as_bytes() == mnemonic))
    }

    pub const fn opcode(self, mode: Mode) -> Option<u8> {
        let opcodes = self.row().opcodes;
        if (mode as usize) < opcodes.len() && opcodes[mode as usize] != 0 { Some(opcodes[mode as usize]) } else { None }
    }

    pub fn slots(self, mode: Mode) -> &'static [Slot] {
        self.row().shape[usize::from(mode == Mode::Number)]
    }

    /// The position and kind of the number in its [`Mode::Number`] form.
    pub fn number(self) -> Option<(usize, Number)> {
        self.slots(Mode::Number).iter().find_map(|&slot| match slot {
            Slot::Number(field, kind) => Some((field, kind)),
            Slot::Address(field) => Some((field, Signed8)),
            Slot::Register(..) => None,
        })
    }

    pub fn is_load(self) -> bool {
        matches!(self.slots(Mode::Number), [Slot::Address(_), _])
    }

    pub fn is_store(self) -> bool {
        matches!(self.slots(Mode::Number), [_, Slot::Address(_)])
    }

    pub fn is_relative_jump(self) -> bool {
        matches!(self.number(), Some((_, Distance)))
    }

    /// The conditional jump that is taken when this one is not. Opposites have neighbouring opcodes.
    pub fn opposite(self) -> Op {
        let opposite = self.opcode(Mode::Number).and_then(|opcode| BY_OPCODE[usize::from(opcode ^ 1)]);
        opposite.expect("only a conditional jump has an opposite").0
    }
}
