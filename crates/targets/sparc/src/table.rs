//! The instruction table: SPARC V8 (The SPARC Architecture Manual, appendices A, B and F).
//!
//! A row is a mnemonic, its fixed bits and its operands in written order. Each [`Slot`] knows its own bits and text,
//! so the encoder, decoder, printer and parser are loops over a row's slots. A synthetic instruction is a real one
//! with fewer slots, and the same list serves the printer and the parser.

use asm::Reg;
use asm::Role::{self, Def, Use, UseDef};

use crate::inst::{Inst, Operand, ZERO, input, output};

/// The kinds of register. One that holds two or four words is named by the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Integer,
    Pair,
    Single,
    Double,
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Rs1(Bank),
    /// The operand, which must be a register.
    Rs2(Bank),
    Rd(Bank, Role),
    /// One register that is both `rs1` and `rd`.
    Updated,
    /// The operand: a register or thirteen signed bits.
    Source,
    /// The operand: a register or five bits.
    Count,
    /// `rs1 + operand`
    Sum,
    /// `[rs1 + operand]`
    Memory,
    /// The operand: 22 bits.
    Constant,
    /// The operand: a place, whose distance in words has this many bits.
    Target(u8),
    /// A special register.
    Text(&'static str),
}

#[derive(Debug)]
pub struct Row {
    pub op: Op,
    /// A condition's name follows it, if the row has [`Op::conditions`].
    pub mnemonic: &'static str,
    pub bits: u32,
    pub slots: &'static [Slot],
    pub explanation: &'static str,
}

use Bank::{Double, Integer, Pair, Quad, Single};
use Slot::{Memory, Rd, Rs1, Rs2, Source, Sum, Text, Updated};

const RS1: Slot = Rs1(Integer);
const RD: Slot = Rd(Integer, Def);
const BINARY: [Slot; 3] = [RS1, Source, RD];
const SHIFT: [Slot; 3] = [RS1, Slot::Count, RD];

const fn load(bank: Bank) -> [Slot; 2] {
    [Memory, Rd(bank, Def)]
}

const fn store(bank: Bank) -> [Slot; 2] {
    [Rd(bank, Use), Memory]
}

const fn unary(source: Bank, result: Bank) -> [Slot; 2] {
    [Rs2(source), Rd(result, Def)]
}

const fn binary(source: Bank, result: Bank) -> [Slot; 3] {
    [Rs1(source), Rs2(source), Rd(result, Def)]
}

const fn compare(bank: Bank) -> [Slot; 2] {
    [Rs1(bank), Rs2(bank)]
}

const fn format2(op2: u32) -> u32 {
    op2 << 22
}

const fn alu(op3: u32) -> u32 {
    2 << 30 | op3 << 19
}

const fn memory(op3: u32) -> u32 {
    3 << 30 | op3 << 19
}

const fn fpop1(opf: u32) -> u32 {
    alu(0x34) | opf << 5
}

const fn fpop2(opf: u32) -> u32 {
    alu(0x35) | opf << 5
}

macro_rules! instructions {
    ($($op:ident $mnemonic:literal = $bits:expr, $slots:expr, $explanation:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(#[doc = $explanation] $op),*
        }

        /// In the order of [`Op`].
        pub static ROWS: &[Row] =
            &[$(Row { op: Op::$op, mnemonic: $mnemonic, bits: $bits, slots: &$slots, explanation: $explanation }),*];
    };
}

instructions! {
    Add "add" = alu(0x00), BINARY, "Add";
    Addcc "addcc" = alu(0x10), BINARY, "Add, and set the flags";
    Addx "addx" = alu(0x08), BINARY, "Add with carry";
    Addxcc "addxcc" = alu(0x18), BINARY, "Add with carry, and set the flags";
    Sub "sub" = alu(0x04), BINARY, "Subtract";
    Subcc "subcc" = alu(0x14), BINARY, "Subtract, and set the flags";
    Subx "subx" = alu(0x0c), BINARY, "Subtract with borrow";
    Subxcc "subxcc" = alu(0x1c), BINARY, "Subtract with borrow, and set the flags";
    And "and" = alu(0x01), BINARY, "Bitwise and";
    Andcc "andcc" = alu(0x11), BINARY, "Bitwise and, setting the flags";
    Andn "andn" = alu(0x05), BINARY, "Clear the bits that are set in the second source";
    Andncc "andncc" = alu(0x15), BINARY, "Clear the bits that are set in the second source, and set the flags";
    Or "or" = alu(0x02), BINARY, "Bitwise or";
    Orcc "orcc" = alu(0x12), BINARY, "Bitwise or, setting the flags";
    Orn "orn" = alu(0x06), BINARY, "Bitwise or with the inverted second source";
    Orncc "orncc" = alu(0x16), BINARY, "Bitwise or with the inverted second source, setting the flags";
    Xor "xor" = alu(0x03), BINARY, "Bitwise exclusive or";
    Xorcc "xorcc" = alu(0x13), BINARY, "Bitwise exclusive or, setting the flags";
    Xnor "xnor" = alu(0x07), BINARY, "Inverted exclusive or";
    Xnorcc "xnorcc" = alu(0x17), BINARY, "Inverted exclusive or, setting the flags";
    Sll "sll" = alu(0x25), SHIFT, "Shift left";
    Srl "srl" = alu(0x26), SHIFT, "Shift right, filling with zeros";
    Sra "sra" = alu(0x27), SHIFT, "Shift right, filling with the sign";
    Umul "umul" = alu(0x0a), BINARY, "Multiply unsigned; the high word goes to %y";
    Umulcc "umulcc" = alu(0x1a), BINARY, "Multiply unsigned, and set the flags; the high word goes to %y";
    Smul "smul" = alu(0x0b), BINARY, "Multiply signed; the high word goes to %y";
    Smulcc "smulcc" = alu(0x1b), BINARY, "Multiply signed, and set the flags; the high word goes to %y";
    Udiv "udiv" = alu(0x0e), BINARY, "Divide unsigned; %y is the dividend's high word";
    Udivcc "udivcc" = alu(0x1e), BINARY, "Divide unsigned, and set the flags; %y is the dividend's high word";
    Sdiv "sdiv" = alu(0x0f), BINARY, "Divide signed; %y is the dividend's high word";
    Sdivcc "sdivcc" = alu(0x1f), BINARY, "Divide signed, and set the flags; %y is the dividend's high word";
    Mulscc "mulscc" = alu(0x24), BINARY, "Do one step of a multiplication by %y";
    Taddcc "taddcc" = alu(0x20), BINARY, "Add tagged numbers, and set the flags";
    Tsubcc "tsubcc" = alu(0x21), BINARY, "Subtract tagged numbers, and set the flags";
    Taddcctv "taddcctv" = alu(0x22), BINARY, "Add tagged numbers, and trap on overflow";
    Tsubcctv "tsubcctv" = alu(0x23), BINARY, "Subtract tagged numbers, and trap on overflow";
    Sethi "sethi" = format2(4), [Slot::Constant, RD], "Set the high 22 bits and clear the rest";
    Save "save" = alu(0x3c), BINARY, "Move to a new register window, and add";
    Restore "restore" = alu(0x3d), BINARY, "Go back to the caller's register window, and add";

    Rdy "rd" = alu(0x28), [Text("y"), RD], "Read %y";
    Rdpsr "rd" = alu(0x29), [Text("psr"), RD], "Read the processor's state (privileged)";
    Rdwim "rd" = alu(0x2a), [Text("wim"), RD], "Read the mask of invalid windows (privileged)";
    Rdtbr "rd" = alu(0x2b), [Text("tbr"), RD], "Read the trap table's address (privileged)";
    Wry "wr" = alu(0x30), [RS1, Source, Text("y")], "Write the exclusive or of the sources to %y";
    Wrpsr "wr" = alu(0x31), [RS1, Source, Text("psr")], "Write the processor's state (privileged)";
    Wrwim "wr" = alu(0x32), [RS1, Source, Text("wim")], "Write the mask of invalid windows (privileged)";
    Wrtbr "wr" = alu(0x33), [RS1, Source, Text("tbr")], "Write the trap table's address (privileged)";

    Ld "ld" = memory(0x00), load(Integer), "Load a word";
    Ldub "ldub" = memory(0x01), load(Integer), "Load an unsigned byte";
    Lduh "lduh" = memory(0x02), load(Integer), "Load an unsigned half";
    Ldd "ldd" = memory(0x03), load(Pair), "Load two words";
    Ldsb "ldsb" = memory(0x09), load(Integer), "Load a signed byte";
    Ldsh "ldsh" = memory(0x0a), load(Integer), "Load a signed half";
    St "st" = memory(0x04), store(Integer), "Store a word";
    Stb "stb" = memory(0x05), store(Integer), "Store a byte";
    Sth "sth" = memory(0x06), store(Integer), "Store a half";
    Std "std" = memory(0x07), store(Pair), "Store two words";
    Ldf "ld" = memory(0x20), load(Single), "Load a float";
    Lddf "ldd" = memory(0x23), load(Double), "Load a double";
    Ldfsr "ld" = memory(0x21), [Memory, Text("fsr")], "Load the floating status";
    Stf "st" = memory(0x24), store(Single), "Store a float";
    Stdf "std" = memory(0x27), store(Double), "Store a double";
    Stfsr "st" = memory(0x25), [Text("fsr"), Memory], "Store the floating status";
    Ldstub "ldstub" = memory(0x0d), load(Integer), "Load a byte and store 255 in one step";
    Swap "swap" = memory(0x0f), [Memory, Rd(Integer, UseDef)], "Exchange a register with a word in one step";
    Stbar "stbar" = alu(0x28) | 15 << 14, [], "Keep earlier stores before later ones";
    Flush "flush" = alu(0x3b), [Sum], "Make instruction fetches see stores to an address";

    Branch "b" = format2(2), [Slot::Target(22)], "Branch on the integer flags, after the next instruction";
    FloatBranch "fb" = format2(6), [Slot::Target(22)], "Branch on the floating flags, after the next instruction";
    Call "call" = 1 << 30, [Slot::Target(30)], "Call, after the next instruction; its own address goes to %o7";
    Jmpl "jmpl" = alu(0x38), [Sum, RD], "Jump to a sum, after the next instruction, and keep its own address";
    Rett "rett" = alu(0x39), [Sum], "Return from a trap (privileged)";
    Trap "t" = alu(0x3a), [Sum], "Call the operating system, if the integer flags say so";
    Unimp "unimp" = format2(0), [Slot::Constant], "Trap; after a call, the size of the structure that it returns";

    Fmovs "fmovs" = fpop1(0x01), unary(Single, Single), "Copy a float";
    Fnegs "fnegs" = fpop1(0x05), unary(Single, Single), "Negate a float";
    Fabss "fabss" = fpop1(0x09), unary(Single, Single), "Clear a float's sign";
    Fsqrts "fsqrts" = fpop1(0x29), unary(Single, Single), "Take a float's square root";
    Fsqrtd "fsqrtd" = fpop1(0x2a), unary(Double, Double), "Take a double's square root";
    Fsqrtq "fsqrtq" = fpop1(0x2b), unary(Quad, Quad), "Take a quad's square root";
    Fadds "fadds" = fpop1(0x41), binary(Single, Single), "Add floats";
    Faddd "faddd" = fpop1(0x42), binary(Double, Double), "Add doubles";
    Faddq "faddq" = fpop1(0x43), binary(Quad, Quad), "Add quads";
    Fsubs "fsubs" = fpop1(0x45), binary(Single, Single), "Subtract floats";
    Fsubd "fsubd" = fpop1(0x46), binary(Double, Double), "Subtract doubles";
    Fsubq "fsubq" = fpop1(0x47), binary(Quad, Quad), "Subtract quads";
    Fmuls "fmuls" = fpop1(0x49), binary(Single, Single), "Multiply floats";
    Fmuld "fmuld" = fpop1(0x4a), binary(Double, Double), "Multiply doubles";
    Fmulq "fmulq" = fpop1(0x4b), binary(Quad, Quad), "Multiply quads";
    Fsmuld "fsmuld" = fpop1(0x69), binary(Single, Double), "Multiply floats, giving a double";
    Fdmulq "fdmulq" = fpop1(0x6e), binary(Double, Quad), "Multiply doubles, giving a quad";
    Fdivs "fdivs" = fpop1(0x4d), binary(Single, Single), "Divide floats";
    Fdivd "fdivd" = fpop1(0x4e), binary(Double, Double), "Divide doubles";
    Fdivq "fdivq" = fpop1(0x4f), binary(Quad, Quad), "Divide quads";
    Fitos "fitos" = fpop1(0xc4), unary(Single, Single), "Convert an integer to a float";
    Fitod "fitod" = fpop1(0xc8), unary(Single, Double), "Convert an integer to a double";
    Fitoq "fitoq" = fpop1(0xcc), unary(Single, Quad), "Convert an integer to a quad";
    Fstoi "fstoi" = fpop1(0xd1), unary(Single, Single), "Truncate a float to an integer";
    Fdtoi "fdtoi" = fpop1(0xd2), unary(Double, Single), "Truncate a double to an integer";
    Fqtoi "fqtoi" = fpop1(0xd3), unary(Quad, Single), "Truncate a quad to an integer";
    Fstod "fstod" = fpop1(0xc9), unary(Single, Double), "Convert a float to a double";
    Fstoq "fstoq" = fpop1(0xcd), unary(Single, Quad), "Convert a float to a quad";
    Fdtos "fdtos" = fpop1(0xc6), unary(Double, Single), "Convert a double to a float";
    Fdtoq "fdtoq" = fpop1(0xce), unary(Double, Quad), "Convert a double to a quad";
    Fqtos "fqtos" = fpop1(0xc7), unary(Quad, Single), "Convert a quad to a float";
    Fqtod "fqtod" = fpop1(0xcb), unary(Quad, Double), "Convert a quad to a double";
    Fcmps "fcmps" = fpop2(0x51), compare(Single), "Compare floats";
    Fcmpd "fcmpd" = fpop2(0x52), compare(Double), "Compare doubles";
    Fcmpq "fcmpq" = fpop2(0x53), compare(Quad), "Compare quads";
    Fcmpes "fcmpes" = fpop2(0x55), compare(Single), "Compare floats; a NaN is invalid";
    Fcmped "fcmped" = fpop2(0x56), compare(Double), "Compare doubles; a NaN is invalid";
    Fcmpeq "fcmpeq" = fpop2(0x57), compare(Quad), "Compare quads; a NaN is invalid";
}

/// A shorter way to write `template` with the fields of `slots` changed.
pub struct Synthetic {
    pub mnemonic: &'static str,
    pub slots: &'static [Slot],
    pub template: Inst,
}

const NOTHING: Operand = Operand::Reg(ZERO);

const fn short(mnemonic: &'static str, slots: &'static [Slot], op: Op) -> Synthetic {
    given(mnemonic, slots, op, ZERO, NOTHING, ZERO)
}

const fn given(
    mnemonic: &'static str,
    slots: &'static [Slot],
    op: Op,
    rs1: Reg,
    operand: Operand,
    rd: Reg,
) -> Synthetic {
    Synthetic { mnemonic, slots, template: Inst::new(op, rs1, operand, rd) }
}

/// The printer uses the first that fits.
pub static SHOWN_SYNTHETICS: &[Synthetic] = &[
    Synthetic { mnemonic: "nop", slots: &[], template: Inst::NOP },
    short("mov", &[Source, RD], Op::Or),
    short("cmp", &[RS1, Source], Op::Subcc),
    short("restore", &[], Op::Restore),
    given("ret", &[], Op::Jmpl, input(7), Operand::number(8), ZERO),
    given("retl", &[], Op::Jmpl, output(7), Operand::number(8), ZERO),
    short("jmp", &[Sum], Op::Jmpl),
    given("call", &[Sum], Op::Jmpl, ZERO, NOTHING, output(7)),
];

pub static OTHER_SYNTHETICS: &[Synthetic] = &[
    short("tst", &[RS1], Op::Orcc),
    short("save", &[], Op::Save),
    short("unimp", &[], Op::Unimp),
    short("not", &[RS1, RD], Op::Xnor),
    short("not", &[Updated], Op::Xnor),
    short("neg", &[Rs2(Integer), RD], Op::Sub),
    given("inc", &[Updated], Op::Add, ZERO, Operand::number(1), ZERO),
    given("inccc", &[Updated], Op::Addcc, ZERO, Operand::number(1), ZERO),
    given("dec", &[Updated], Op::Sub, ZERO, Operand::number(1), ZERO),
    given("deccc", &[Updated], Op::Subcc, ZERO, Operand::number(1), ZERO),
    short("inc", &[Source, Updated], Op::Add),
    short("inccc", &[Source, Updated], Op::Addcc),
    short("dec", &[Source, Updated], Op::Sub),
    short("deccc", &[Source, Updated], Op::Subcc),
    short("btst", &[Source, RS1], Op::Andcc),
    short("bset", &[Source, Updated], Op::Or),
    short("bclr", &[Source, Updated], Op::Andn),
    short("btog", &[Source, Updated], Op::Xor),
    short("clr", &[RD], Op::Or),
    short("clr", &[Memory], Op::St),
    short("clrb", &[Memory], Op::Stb),
    short("clrh", &[Memory], Op::Sth),
    short("mov", &[Text("y"), RD], Op::Rdy),
    short("mov", &[Text("psr"), RD], Op::Rdpsr),
    short("mov", &[Source, Text("y")], Op::Wry),
    short("mov", &[Source, Text("psr")], Op::Wrpsr),
    short("wr", &[Source, Text("y")], Op::Wry),
    short("stub", &store(Integer), Op::Stb),
    short("stsb", &store(Integer), Op::Stb),
    short("stuh", &store(Integer), Op::Sth),
    short("stsh", &store(Integer), Op::Sth),
    short("iflush", &[Sum], Op::Flush),
];

/// The names of a row's sixteen conditions, and other names for some of them.
pub struct Conditions {
    pub names: [&'static str; 16],
    pub synonyms: &'static [(&'static str, u8)],
}

static ON_INTEGERS: Conditions = Conditions {
    names: ["n", "e", "le", "l", "leu", "lu", "neg", "vs", "a", "ne", "g", "ge", "gu", "geu", "pos", "vc"],
    synonyms: &[("", 8), ("z", 1), ("eq", 1), ("lt", 3), ("cs", 5), ("nz", 9), ("gt", 10), ("cc", 13)],
};

static ON_FLOATS: Conditions = Conditions {
    names: ["n", "ne", "lg", "ul", "l", "ug", "g", "u", "a", "e", "ue", "ge", "uge", "le", "ule", "o"],
    synonyms: &[("", 8), ("nz", 1), ("z", 9)],
};

impl Op {
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub fn conditions(self) -> Option<&'static Conditions> {
        match self {
            Op::Branch | Op::Trap => Some(&ON_INTEGERS),
            Op::FloatBranch => Some(&ON_FLOATS),
            _ => None,
        }
    }

    pub fn may_annul(self) -> bool {
        matches!(self, Op::Branch | Op::FloatBranch)
    }
}

impl Inst {
    /// What the instruction does with `rd`, which counts as read if it is unused. `rs1` and the operand are only read.
    pub fn role(&self) -> Role {
        let role_of = |slot: &Slot| if let Rd(_, role) = slot { Some(*role) } else { None };
        self.op.row().slots.iter().find_map(role_of).unwrap_or(Use)
    }

    /// The same instruction as its shortest text is assembled: adding zero to an address is adding `%g0`.
    pub(crate) fn plain(&self) -> Inst {
        let has_address = self.op.row().slots.iter().any(|slot| matches!(slot, Memory | Sum)) && self.rs1 != ZERO;
        let is_bare = (self.op, self.rs1, self.rd) == (Op::Restore, ZERO, ZERO);
        if self.operand == Operand::number(0) && (has_address || is_bare) {
            Inst { operand: NOTHING, ..*self }
        } else {
            *self
        }
    }
}
