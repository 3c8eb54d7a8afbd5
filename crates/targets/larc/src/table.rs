//! Each instruction once: the sixteen basic ones with their opcodes, and the extended ones with their expansions.

use asm::Reg;

use crate::inst::{AT0, AT1, RA, SP, ZERO};

/// What may be written as an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Written,
    Read,
    /// A register, or a number that is first put in `$at1`.
    ReadOrNumber,
    /// Any 16 bits, or a label.
    Value,
    /// -128 to 255.
    Byte,
    /// A label, or the number of words to skip.
    Target,
    /// `offset(base)` or a label, which takes two of the instruction's operands.
    Address,
}

/// An operand in an expansion.
#[derive(Clone, Copy)]
pub enum Piece {
    /// That of the extended instruction, by its position.
    Given(usize),
    Fixed(Reg),
    Number(i16),
}

pub enum Meaning {
    Opcode(u16),
    Expansion(&'static [(Op, &'static [Piece])]),
}

pub struct Row {
    /// The mnemonic that is printed, and then its other spellings.
    pub names: &'static [&'static str],
    pub slots: &'static [Slot],
    pub meaning: Meaning,
    /// What it does, with `{0}`, `{1}` and `{2}` for the operands as they are written.
    pub explanation: &'static str,
}

use Piece::*;
use Slot::*;

const THREE: &[Slot] = &[Written, Read, ReadOrNumber];
const REGISTERS: &[Slot] = &[Written, Read, Read];
const TWO: &[Slot] = &[Written, Read];
const TESTED: &[Slot] = &[Read, Target];
const COMPARED: &[Slot] = &[Read, ReadOrNumber, Target];

const FIRST: Piece = Given(0);
const SECOND: Piece = Given(1);
const THIRD: Piece = Given(2);
const R0: Piece = Fixed(ZERO);
const R12: Piece = Fixed(AT0);
const R13: Piece = Fixed(AT1);
const STACK: Piece = Fixed(SP);
const SIGN: Piece = Number(0x80);

macro_rules! instructions {
    (@meaning $opcode:literal) => { Meaning::Opcode($opcode) };
    (@meaning [$($op:ident $pieces:tt),+]) => { Meaning::Expansion(&[$((Op::$op, &$pieces)),+]) };
    ($($op:ident $($name:literal)+ ($slots:expr) = $meaning:tt => $explanation:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($op,)* }

        impl Op {
            /// The basic ones come first, in the order of their opcodes.
            pub const ALL: &[Op] = &[$(Op::$op,)*];
        }

        const ROWS: &[Row] = &[$(Row {
            names: &[$($name),+],
            slots: $slots,
            meaning: instructions!(@meaning $meaning),
            explanation: $explanation,
        },)*];
    };
}

instructions! {
    Add "add" "addi" (THREE) = 0x0 => "Set {0} to {1} plus {2}";
    Sub "sub" "subi" (THREE) = 0x1 => "Set {0} to {1} minus {2}";
    Mul "mul" "muli" (THREE) = 0x2 => "Set {0} to the low 16 bits of {1} times {2}";
    Div "div" "divi" (THREE) = 0x3 => "Set {0} to {1} divided by {2}, rounded towards zero";
    Sll "sll" "slli" (THREE) = 0x4 => "Set {0} to {1} shifted left by {2} bits";
    Srl "srl" "srli" (THREE) = 0x5 => "Set {0} to {1} shifted right by {2} bits, filling with zeros";
    Nor "nor" "nori" (THREE) = 0x6 => "Set {0} to the bits that are in neither {1} nor {2}";
    Slt "slt" "slti" (THREE) = 0x7 => "Set {0} to 1 if {1} is less than {2}, and otherwise to 0";
    Li "li" "lbi" (&[Written, Value]) = 0x8 => "Set {0} to {1}";
    Lui "lui" (&[Written, Byte]) = 0x9 => "Set the upper byte of {0} to {1}, and the lower to 0";
    Beqz "beqz" (TESTED) = 0xa => "Go to {1} if {0} is zero";
    Bnez "bnez" (TESTED) = 0xb => "Go to {1} if {0} is not zero";
    Lw "lw" "lwa" (&[Written, Address]) = 0xc => "Load the word at {1} into {0}";
    Sw "sw" "swa" (&[Read, Address]) = 0xd => "Store {0} in the word at {1}";
    Jalr "jalr" (TWO) = 0xe => "Go to the address in {1}, and keep the address of the next instruction in {0}";
    Syscall "syscall" (&[]) = 0xf
        => "Do the system call whose number is in $v0: 0 halts, 1 and 2 print a string or number, 3 and 4 read one";

    La "la" (&[Written, Value]) = [Li [FIRST, SECOND]] => "Set {0} to the address of {1}";
    Move "move" "mov" (TWO) = [Add [FIRST, SECOND, R0]] => "Copy {1} into {0}";
    Neg "neg" (TWO) = [Sub [FIRST, R0, SECOND]] => "Set {0} to minus {1}";
    Not "not" (TWO) = [Nor [FIRST, SECOND, SECOND]] => "Set {0} to {1} with every bit flipped";
    Nop "nop" (&[]) = [Add [R0, R0, R0]] => "Do nothing";
    Or "or" "ori" (THREE) = [Nor [FIRST, SECOND, THIRD], Not [FIRST, FIRST]] => "Set {0} to the bitwise or of {1} and {2}";
    And "and" "andi" (THREE) = [Not [R12, SECOND], Not [R13, THIRD], Nor [FIRST, R12, R13]]
        => "Set {0} to the bitwise and of {1} and {2}";
    Xor "xor" "xori" (THREE) = [Nor [R12, SECOND, THIRD], Nor [R13, THIRD, R12], Nor [R12, SECOND, R12], Or [FIRST, R12, R13]]
        => "Set {0} to the bits in which {1} and {2} differ";
    Rem "rem" "remi" (THREE) = [Div [R12, SECOND, THIRD], Mul [R12, R12, THIRD], Sub [FIRST, SECOND, R12]]
        => "Set {0} to the remainder of {1} divided by {2}";
    Sra "sra" (REGISTERS)
        = [Lui [R13, SIGN], Add [R12, SECOND, R13], Srl [R12, R12, THIRD], Srl [R13, R13, THIRD], Sub [FIRST, R12, R13]]
        => "Set {0} to {1} shifted right by {2} bits, keeping its sign";
    Sltu "sltu" (REGISTERS) = [Lui [R13, SIGN], Add [R12, SECOND, R13], Add [R13, THIRD, R13], Slt [FIRST, R12, R13]]
        => "Set {0} to 1 if {1} is less than {2} as unsigned numbers, and otherwise to 0";

    B "b" "j" (&[Target]) = [Beqz [R0, FIRST]] => "Go to {0}";
    Beq "beq" "beqi" (COMPARED) = [Sub [R12, FIRST, SECOND], Beqz [R12, THIRD]] => "Go to {2} if {0} equals {1}";
    Bne "bne" "bnei" (COMPARED) = [Sub [R12, FIRST, SECOND], Bnez [R12, THIRD]] => "Go to {2} if {0} differs from {1}";
    Blt "blt" "blti" (COMPARED) = [Slt [R12, FIRST, SECOND], Bnez [R12, THIRD]] => "Go to {2} if {0} is less than {1}";
    Bge "bge" "bgei" (COMPARED) = [Slt [R12, FIRST, SECOND], Beqz [R12, THIRD]] => "Go to {2} if {0} is at least {1}";
    Bgt "bgt" "bgti" (COMPARED) = [Blt [SECOND, FIRST, THIRD]] => "Go to {2} if {0} is greater than {1}";
    Ble "ble" "blei" (COMPARED) = [Bge [SECOND, FIRST, THIRD]] => "Go to {2} if {0} is at most {1}";
    Bltz "bltz" (TESTED) = [Blt [FIRST, R0, SECOND]] => "Go to {1} if {0} is negative";
    Bgez "bgez" (TESTED) = [Bge [FIRST, R0, SECOND]] => "Go to {1} if {0} is not negative";
    Bgtz "bgtz" (TESTED) = [Bgt [FIRST, R0, SECOND]] => "Go to {1} if {0} is positive";
    Blez "blez" (TESTED) = [Ble [FIRST, R0, SECOND]] => "Go to {1} if {0} is not positive";

    Jal "jal" "bl" (&[Value]) = [La [R12, FIRST], Jalr [Fixed(RA), R12]] => "Call {0}, keeping the return address in $ra";
    Jr "jr" (&[Read]) = [Jalr [R0, FIRST]] => "Go to the address in {0}";
    Ret "ret" (&[]) = [Jr [Fixed(RA)]] => "Return to the address in $ra";
    Push "push" (&[Read]) = [Li [R12, Number(1)], Sub [STACK, STACK, R12], Sw [FIRST, Number(0), STACK]]
        => "Put {0} on the stack";
    Pop "pop" (&[Written]) = [Lw [FIRST, Number(0), STACK], Li [R12, Number(1)], Add [STACK, STACK, R12]]
        => "Take the top word off the stack into {0}";
}

impl Op {
    pub const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// By a mnemonic in lower case.
    pub fn named(mnemonic: &[u8]) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.row().names.iter().any(|name| name.as_bytes() == mnemonic))
    }
}
