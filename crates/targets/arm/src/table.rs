//! The instruction table: ARMv7-A in ARM state with VFPv3-D16 (ARM Architecture Reference Manual, A5 and A7).
//!
//! A row is a mnemonic, its fixed bits and its operands in written order. Each [`Slot`] knows its own bits and text,
//! so the encoder, decoder, printer and parser are loops over a row's slots.
//!
//! Shifts are `Mov` with a shifted operand. A VFP name ends in `S` or `D` for singles or doubles. Conversions are named
//! to-then-from, and round towards zero to integers.

use asm::Role::{self, Def, Use, UseDef};

use crate::inst::{Inst, Operand};

/// The kinds of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Core,
    Single,
    Double,
}

/// The kinds of address, by what their offset may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Twelve bits, or a shifted register.
    Word,
    /// Eight bits, or a plain register.
    Half,
    /// Eight bits that count words.
    Float,
    /// No offset.
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A register whose four-bit field starts at this bit.
    Reg(Bank, u8, Role),
    /// The register after the one before it, which is even. It has no bits.
    Partner(Role),
    /// The first register again. It has no bits.
    Again,
    /// The base of a block transfer, with `!` if it is written back.
    Base,
    /// A word that is always the same.
    Text(&'static str),
    /// The second operand of data processing.
    Flexible,
    Memory(Mode),
    /// A branch's target.
    Target,
    /// A place that `adr` can reach.
    Nearby,
    /// Sixteen bits: a number, or a half of an address.
    Half {
        is_upper: bool,
    },
    List(Bank),
    /// A number from `least` up, whose distance from that fills the bits of `mask`.
    Number {
        mask: u32,
        least: i32,
    },
    /// A lowest bit and a width. The encoding has the highest bit, or else the width.
    Bits {
        has_highest: bool,
    },
    /// An optional `ror` by 8, 16 or 24.
    Rotation,
    /// A floating constant in eight bits.
    Float,
    Zero,
    /// How many bits of a 32-bit fixed-point number are its fraction.
    Fraction,
    /// Whom a barrier concerns.
    Domain,
    /// A whole word of data: a thread-local variable's distance from the thread pointer.
    ThreadOffset,
}

#[derive(Debug)]
pub struct Row {
    pub op: Op,
    pub mnemonic: &'static str,
    /// With a condition of zero, unless the instruction takes none.
    pub bits: u32,
    /// Whether it takes the `s` suffix.
    pub may_set_flags: bool,
    pub slots: &'static [Slot],
    pub explanation: &'static str,
}

impl Row {
    pub fn is_conditional(&self) -> bool {
        self.bits >> 28 == 0 && self.op != Op::ThreadOffset
    }
}

const fn write(bit: u8) -> Slot {
    Slot::Reg(Bank::Core, bit, Def)
}

const fn read(bit: u8) -> Slot {
    Slot::Reg(Bank::Core, bit, Use)
}

const fn update(bit: u8) -> Slot {
    Slot::Reg(Bank::Core, bit, UseDef)
}

const fn single(bit: u8, role: Role) -> Slot {
    Slot::Reg(Bank::Single, bit, role)
}

const fn double(bit: u8, role: Role) -> Slot {
    Slot::Reg(Bank::Double, bit, role)
}

const fn number(mask: u32, least: i32) -> Slot {
    Slot::Number { mask, least }
}

use Slot::{Again, Base, Domain, Flexible, Float, Fraction, Partner, Rotation, Text, Zero};

const WORD: Slot = Slot::Memory(Mode::Word);
const HALF: Slot = Slot::Memory(Mode::Half);
const FLOAT: Slot = Slot::Memory(Mode::Float);
const BARE: Slot = Slot::Memory(Mode::Bare);
const CORES: Slot = Slot::List(Bank::Core);
const SINGLES: Slot = Slot::List(Bank::Single);
const DOUBLES: Slot = Slot::List(Bank::Double);

const BINARY: [Slot; 3] = [write(12), read(16), Flexible];
const COMPARE: [Slot; 2] = [read(16), Flexible];
const UNARY: [Slot; 2] = [write(12), read(0)];
const EXTEND: [Slot; 3] = [write(12), read(0), Rotation];
const EXTEND_ADD: [Slot; 4] = [write(12), read(16), read(0), Rotation];
const EXTRACT: [Slot; 3] = [write(12), read(0), Slot::Bits { has_highest: false }];
const PRODUCT: [Slot; 3] = [write(16), read(0), read(8)];
const PRODUCT_ADD: [Slot; 4] = [write(16), read(0), read(8), read(12)];
const LONG: [Slot; 4] = [write(12), write(16), read(0), read(8)];
const LONG_ADD: [Slot; 4] = [update(12), update(16), read(0), read(8)];
const S_S: [Slot; 2] = [single(12, Def), single(0, Use)];
const D_D: [Slot; 2] = [double(12, Def), double(0, Use)];
const S_D: [Slot; 2] = [single(12, Def), double(0, Use)];
const D_S: [Slot; 2] = [double(12, Def), single(0, Use)];
const S_S_S: [Slot; 3] = [single(12, Def), single(16, Use), single(0, Use)];
const D_D_D: [Slot; 3] = [double(12, Def), double(16, Use), double(0, Use)];
const S_ADD: [Slot; 3] = [single(12, UseDef), single(16, Use), single(0, Use)];
const D_ADD: [Slot; 3] = [double(12, UseDef), double(16, Use), double(0, Use)];
const S_COMPARE: [Slot; 2] = [single(12, Use), single(0, Use)];
const D_COMPARE: [Slot; 2] = [double(12, Use), double(0, Use)];
const S_FIXED: [Slot; 3] = [single(12, UseDef), Again, Fraction];
const D_FIXED: [Slot; 3] = [double(12, UseDef), Again, Fraction];

/// `+ s` marks a row that may set the flags.
macro_rules! instructions {
    ($($op:ident $mnemonic:literal $(+ $s:ident)? = $bits:literal, $slots:expr, $explanation:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(#[doc = $explanation] $op),*
        }

        /// In the order of [`Op`]. Where the bits of two rows overlap, the more particular comes first.
        pub static ROWS: &[Row] = &[$(Row {
            op: Op::$op,
            mnemonic: $mnemonic,
            bits: $bits,
            may_set_flags: !stringify!($($s)?).is_empty(),
            slots: &$slots,
            explanation: $explanation,
        }),*];
    };
}

instructions! {
    And "and" + s = 0x0000_0000, BINARY, "Bitwise and";
    Eor "eor" + s = 0x0020_0000, BINARY, "Bitwise exclusive or";
    Sub "sub" + s = 0x0040_0000, BINARY, "Subtract";
    Rsb "rsb" + s = 0x0060_0000, BINARY, "Subtract the first source from the second";
    Add "add" + s = 0x0080_0000, BINARY, "Add";
    Adc "adc" + s = 0x00a0_0000, BINARY, "Add with carry";
    Sbc "sbc" + s = 0x00c0_0000, BINARY, "Subtract with borrow";
    Rsc "rsc" + s = 0x00e0_0000, BINARY, "Subtract the first source from the second, with borrow";
    Tst "tst" = 0x0110_0000, COMPARE, "Set the flags by a bitwise and";
    Teq "teq" = 0x0130_0000, COMPARE, "Set the flags by a bitwise exclusive or";
    Cmp "cmp" = 0x0150_0000, COMPARE, "Set the flags by a subtraction";
    Cmn "cmn" = 0x0170_0000, COMPARE, "Set the flags by an addition";
    Orr "orr" + s = 0x0180_0000, BINARY, "Bitwise or";
    Mov "mov" + s = 0x01a0_0000, [write(12), Flexible], "Copy a number, or a register that may be shifted";
    Bic "bic" + s = 0x01c0_0000, BINARY, "Clear the bits that are set in the second source";
    Mvn "mvn" + s = 0x01e0_0000, [write(12), Flexible], "Copy with every bit inverted";
    Movw "movw" = 0x0300_0000, [write(12), Slot::Half { is_upper: false }], "Set the low half and clear the high half";
    Movt "movt" = 0x0340_0000, [update(12), Slot::Half { is_upper: true }], "Set the high half and keep the low half";
    Adr "adr" = 0x028f_0000, [write(12), Slot::Nearby], "Work out the address of a nearby label";

    Mul "mul" + s = 0x0000_0090, PRODUCT, "Multiply";
    Mla "mla" + s = 0x0020_0090, PRODUCT_ADD, "Multiply, and add the last register";
    Mls "mls" = 0x0060_0090, PRODUCT_ADD, "Multiply, and subtract from the last register";
    Umull "umull" + s = 0x0080_0090, LONG, "Multiply unsigned, giving 64 bits";
    Smull "smull" + s = 0x00c0_0090, LONG, "Multiply signed, giving 64 bits";
    Umlal "umlal" + s = 0x00a0_0090, LONG_ADD, "Multiply unsigned, and add to 64 bits";
    Smlal "smlal" + s = 0x00e0_0090, LONG_ADD, "Multiply signed, and add to 64 bits";
    Umaal "umaal" = 0x0040_0090, LONG_ADD, "Multiply unsigned, and add both of the result's registers";
    Smmul "smmul" = 0x0750_f010, PRODUCT, "Multiply signed, keeping the high 32 bits";
    Smulbb "smulbb" = 0x0160_0080, PRODUCT, "Multiply the signed low halves";
    Smultb "smultb" = 0x0160_00a0, PRODUCT, "Multiply a signed high half by a low half";
    Smulbt "smulbt" = 0x0160_00c0, PRODUCT, "Multiply a signed low half by a high half";
    Smultt "smultt" = 0x0160_00e0, PRODUCT, "Multiply the signed high halves";
    Smlabb "smlabb" = 0x0100_0080, PRODUCT_ADD, "Multiply the signed low halves, and add";
    Smlatb "smlatb" = 0x0100_00a0, PRODUCT_ADD, "Multiply a signed high half by a low half, and add";
    Smlabt "smlabt" = 0x0100_00c0, PRODUCT_ADD, "Multiply a signed low half by a high half, and add";
    Smlatt "smlatt" = 0x0100_00e0, PRODUCT_ADD, "Multiply the signed high halves, and add";
    Smlalbb "smlalbb" = 0x0140_0080, LONG_ADD, "Multiply the signed low halves, and add to 64 bits";
    Sdiv "sdiv" = 0x0710_f010, PRODUCT, "Divide signed (not on every ARMv7-A)";
    Udiv "udiv" = 0x0730_f010, PRODUCT, "Divide unsigned (not on every ARMv7-A)";

    Clz "clz" = 0x016f_0f10, UNARY, "Count the leading zeros";
    Rbit "rbit" = 0x06ff_0f30, UNARY, "Reverse the bits";
    Rev "rev" = 0x06bf_0f30, UNARY, "Reverse the bytes";
    Rev16 "rev16" = 0x06bf_0fb0, UNARY, "Swap the bytes of each half";
    Revsh "revsh" = 0x06ff_0fb0, UNARY, "Swap the two low bytes, and extend the sign";
    Sxtb "sxtb" = 0x06af_0070, EXTEND, "Extend a byte with its sign";
    Sxth "sxth" = 0x06bf_0070, EXTEND, "Extend a half with its sign";
    Uxtb "uxtb" = 0x06ef_0070, EXTEND, "Extend a byte with zeros";
    Uxth "uxth" = 0x06ff_0070, EXTEND, "Extend a half with zeros";
    Sxtab "sxtab" = 0x06a0_0070, EXTEND_ADD, "Add a signed byte";
    Sxtah "sxtah" = 0x06b0_0070, EXTEND_ADD, "Add a signed half";
    Uxtab "uxtab" = 0x06e0_0070, EXTEND_ADD, "Add an unsigned byte";
    Uxtah "uxtah" = 0x06f0_0070, EXTEND_ADD, "Add an unsigned half";
    Ubfx "ubfx" = 0x07e0_0050, EXTRACT, "Extract an unsigned bit field";
    Sbfx "sbfx" = 0x07a0_0050, EXTRACT, "Extract a signed bit field";
    Bfc "bfc" = 0x07c0_001f, [update(12), Slot::Bits { has_highest: true }], "Clear a bit field";
    Bfi "bfi" = 0x07c0_0010, [update(12), read(0), Slot::Bits { has_highest: true }], "Insert a bit field";
    Ssat "ssat" = 0x06a0_0010, [write(12), number(0x001f_0000, 1), read(0)], "Clamp to so many signed bits";
    Usat "usat" = 0x06e0_0010, [write(12), number(0x001f_0000, 0), read(0)], "Clamp to so many unsigned bits";

    Ldr "ldr" = 0x0410_0000, [write(12), WORD], "Load a word";
    Ldrb "ldrb" = 0x0450_0000, [write(12), WORD], "Load an unsigned byte";
    Ldrh "ldrh" = 0x0010_00b0, [write(12), HALF], "Load an unsigned half";
    Ldrsb "ldrsb" = 0x0010_00d0, [write(12), HALF], "Load a signed byte";
    Ldrsh "ldrsh" = 0x0010_00f0, [write(12), HALF], "Load a signed half";
    Ldrd "ldrd" = 0x0000_00d0, [write(12), Partner(Def), HALF], "Load two words";
    Str "str" = 0x0400_0000, [read(12), WORD], "Store a word";
    Strb "strb" = 0x0440_0000, [read(12), WORD], "Store a byte";
    Strh "strh" = 0x0000_00b0, [read(12), HALF], "Store a half";
    Strd "strd" = 0x0000_00f0, [read(12), Partner(Use), HALF], "Store two words";
    Ldrex "ldrex" = 0x0190_0f9f, [write(12), BARE], "Load a word, and watch its address";
    Ldrexb "ldrexb" = 0x01d0_0f9f, [write(12), BARE], "Load a byte, and watch its address";
    Ldrexh "ldrexh" = 0x01f0_0f9f, [write(12), BARE], "Load a half, and watch its address";
    Ldrexd "ldrexd" = 0x01b0_0f9f, [write(12), Partner(Def), BARE], "Load two words, and watch their address";
    Strex "strex" = 0x0180_0f90, [STATUS, read(0), BARE], "Store a word if no one else has; 0 means success";
    Strexb "strexb" = 0x01c0_0f90, [STATUS, read(0), BARE], "Store a byte if no one else has; 0 means success";
    Strexh "strexh" = 0x01e0_0f90, [STATUS, read(0), BARE], "Store a half if no one else has; 0 means success";
    Strexd "strexd" = 0x01a0_0f90, [STATUS, read(0), Partner(Use), BARE], "Store two words if no one else has";
    Clrex "clrex" = 0xf57f_f01f, [], "Stop watching an address";
    Push "push" = 0x092d_0000, [CORES], "Push registers on the stack";
    Pop "pop" = 0x08bd_0000, [CORES], "Pop registers from the stack";
    Ldm "ldm" = 0x0890_0000, [Base, CORES], "Load registers from the base upwards";
    Ldmib "ldmib" = 0x0990_0000, [Base, CORES], "Load registers from just above the base";
    Ldmda "ldmda" = 0x0810_0000, [Base, CORES], "Load registers from the base downwards";
    Ldmdb "ldmdb" = 0x0910_0000, [Base, CORES], "Load registers from just below the base";
    Stm "stm" = 0x0880_0000, [Base, CORES], "Store registers from the base upwards";
    Stmib "stmib" = 0x0980_0000, [Base, CORES], "Store registers just above the base";
    Stmda "stmda" = 0x0800_0000, [Base, CORES], "Store registers from the base downwards";
    Stmdb "stmdb" = 0x0900_0000, [Base, CORES], "Store registers just below the base";

    B "b" = 0x0a00_0000, [Slot::Target], "Branch";
    Bl "bl" = 0x0b00_0000, [Slot::Target], "Call, leaving the return address in lr";
    Bx "bx" = 0x012f_ff10, [read(0)], "Branch to the address in a register";
    Blx "blx" = 0x012f_ff30, [read(0)], "Call the address in a register";
    Svc "svc" = 0x0f00_0000, [number(0x00ff_ffff, 0)], "Call the operating system";
    Bkpt "bkpt" = 0xe120_0070, [number(0x000f_ff0f, 0)], "Stop in the debugger";
    Udf "udf" = 0xe7f0_00f0, [number(0x000f_ff0f, 0)], "Trap as an undefined instruction";
    Nop "nop" = 0x0320_f000, [], "Do nothing";
    Yield "yield" = 0x0320_f001, [], "Hint that another thread could run";
    Wfe "wfe" = 0x0320_f002, [], "Wait for an event";
    Wfi "wfi" = 0x0320_f003, [], "Wait for an interrupt";
    Sev "sev" = 0x0320_f004, [], "Send an event";
    Dsb "dsb" = 0xf57f_f040, [Domain], "Wait for earlier memory accesses to finish";
    Dmb "dmb" = 0xf57f_f050, [Domain], "Keep earlier memory accesses before later ones";
    Isb "isb" = 0xf57f_f060, [Domain], "Fetch the following instructions afresh";
    Pld "pld" = 0xf450_f000, [WORD], "Hint that an address will soon be read";
    Mrs "mrs" = 0x010f_0000, [write(12), Text("APSR")], "Read the flags";
    Msr "msr" = 0x0128_f000, [Text("APSR_nzcvq"), read(0)], "Write the flags";
    ReadThreadPointer "mrc" = 0x0e1d_0f70, [Text("p15"), Text("0"), write(12), Text("c13"), Text("c0"), Text("3")],
        "Read the thread pointer";

    VldrS "vldr" = 0x0d10_0a00, [single(12, Def), FLOAT], "Load a float";
    VldrD "vldr" = 0x0d10_0b00, [double(12, Def), FLOAT], "Load a double";
    VstrS "vstr" = 0x0d00_0a00, [single(12, Use), FLOAT], "Store a float";
    VstrD "vstr" = 0x0d00_0b00, [double(12, Use), FLOAT], "Store a double";
    Vpush "vpush" = 0x0d2d_0b00, [DOUBLES], "Push doubles on the stack";
    Vpop "vpop" = 0x0cbd_0b00, [DOUBLES], "Pop doubles from the stack";
    VpushS "vpush" = 0x0d2d_0a00, [SINGLES], "Push floats on the stack";
    VpopS "vpop" = 0x0cbd_0a00, [SINGLES], "Pop floats from the stack";
    VldmS "vldm" = 0x0c90_0a00, [Base, SINGLES], "Load floats from the base upwards";
    VldmD "vldm" = 0x0c90_0b00, [Base, DOUBLES], "Load doubles from the base upwards";
    VstmS "vstm" = 0x0c80_0a00, [Base, SINGLES], "Store floats from the base upwards";
    VstmD "vstm" = 0x0c80_0b00, [Base, DOUBLES], "Store doubles from the base upwards";
    VldmdbS "vldmdb" = 0x0d30_0a00, [Base, SINGLES], "Load floats from just below the base";
    VldmdbD "vldmdb" = 0x0d30_0b00, [Base, DOUBLES], "Load doubles from just below the base";
    VstmdbS "vstmdb" = 0x0d20_0a00, [Base, SINGLES], "Store floats just below the base";
    VstmdbD "vstmdb" = 0x0d20_0b00, [Base, DOUBLES], "Store doubles just below the base";
    VmovS "vmov.f32" = 0x0eb0_0a40, S_S, "Copy a float";
    VmovD "vmov.f64" = 0x0eb0_0b40, D_D, "Copy a double";
    VmovNumberS "vmov.f32" = 0x0eb0_0a00, [single(12, Def), Float], "Set a float to a constant";
    VmovNumberD "vmov.f64" = 0x0eb0_0b00, [double(12, Def), Float], "Set a double to a constant";
    VmovToCore "vmov" = 0x0e10_0a10, [write(12), single(16, Use)], "Copy a float's bits to a core register";
    VmovFromCore "vmov" = 0x0e00_0a10, [single(16, Def), read(12)], "Copy a core register's bits to a float";
    VmovToPair "vmov" = 0x0c50_0b10, [write(12), write(16), double(0, Use)], "Copy a double's bits to two registers";
    VmovFromPair "vmov" = 0x0c40_0b10, [double(0, Def), read(12), read(16)], "Copy two registers' bits to a double";
    Vmrs "vmrs" = 0x0ef1_fa10, [Text("APSR_nzcv"), Text("fpscr")], "Copy the floating flags to the integer flags";
    VmrsToCore "vmrs" = 0x0ef1_0a10, [write(12), Text("fpscr")], "Read the floating status";
    Vmsr "vmsr" = 0x0ee1_0a10, [Text("fpscr"), read(12)], "Write the floating status";

    VaddS "vadd.f32" = 0x0e30_0a00, S_S_S, "Add floats";
    VaddD "vadd.f64" = 0x0e30_0b00, D_D_D, "Add doubles";
    VsubS "vsub.f32" = 0x0e30_0a40, S_S_S, "Subtract floats";
    VsubD "vsub.f64" = 0x0e30_0b40, D_D_D, "Subtract doubles";
    VmulS "vmul.f32" = 0x0e20_0a00, S_S_S, "Multiply floats";
    VmulD "vmul.f64" = 0x0e20_0b00, D_D_D, "Multiply doubles";
    VnmulS "vnmul.f32" = 0x0e20_0a40, S_S_S, "Multiply floats, and negate";
    VnmulD "vnmul.f64" = 0x0e20_0b40, D_D_D, "Multiply doubles, and negate";
    VdivS "vdiv.f32" = 0x0e80_0a00, S_S_S, "Divide floats";
    VdivD "vdiv.f64" = 0x0e80_0b00, D_D_D, "Divide doubles";
    VmlaS "vmla.f32" = 0x0e00_0a00, S_ADD, "Add a product of floats";
    VmlaD "vmla.f64" = 0x0e00_0b00, D_ADD, "Add a product of doubles";
    VmlsS "vmls.f32" = 0x0e00_0a40, S_ADD, "Subtract a product of floats";
    VmlsD "vmls.f64" = 0x0e00_0b40, D_ADD, "Subtract a product of doubles";
    VnmlaS "vnmla.f32" = 0x0e10_0a40, S_ADD, "Negate, then subtract a product of floats";
    VnmlaD "vnmla.f64" = 0x0e10_0b40, D_ADD, "Negate, then subtract a product of doubles";
    VnmlsS "vnmls.f32" = 0x0e10_0a00, S_ADD, "Negate, then add a product of floats";
    VnmlsD "vnmls.f64" = 0x0e10_0b00, D_ADD, "Negate, then add a product of doubles";
    VnegS "vneg.f32" = 0x0eb1_0a40, S_S, "Negate a float";
    VnegD "vneg.f64" = 0x0eb1_0b40, D_D, "Negate a double";
    VabsS "vabs.f32" = 0x0eb0_0ac0, S_S, "Clear a float's sign";
    VabsD "vabs.f64" = 0x0eb0_0bc0, D_D, "Clear a double's sign";
    VsqrtS "vsqrt.f32" = 0x0eb1_0ac0, S_S, "Take a float's square root";
    VsqrtD "vsqrt.f64" = 0x0eb1_0bc0, D_D, "Take a double's square root";
    VcmpS "vcmp.f32" = 0x0eb4_0a40, S_COMPARE, "Compare floats";
    VcmpD "vcmp.f64" = 0x0eb4_0b40, D_COMPARE, "Compare doubles";
    VcmpeS "vcmpe.f32" = 0x0eb4_0ac0, S_COMPARE, "Compare floats; a NaN is invalid";
    VcmpeD "vcmpe.f64" = 0x0eb4_0bc0, D_COMPARE, "Compare doubles; a NaN is invalid";
    VcmpZeroS "vcmp.f32" = 0x0eb5_0a40, [single(12, Use), Zero], "Compare a float with zero";
    VcmpZeroD "vcmp.f64" = 0x0eb5_0b40, [double(12, Use), Zero], "Compare a double with zero";
    VcmpeZeroS "vcmpe.f32" = 0x0eb5_0ac0, [single(12, Use), Zero], "Compare a float with zero; a NaN is invalid";
    VcmpeZeroD "vcmpe.f64" = 0x0eb5_0bc0, [double(12, Use), Zero], "Compare a double with zero; a NaN is invalid";

    VcvtF64F32 "vcvt.f64.f32" = 0x0eb7_0ac0, D_S, "Convert a float to a double";
    VcvtF32F64 "vcvt.f32.f64" = 0x0eb7_0bc0, S_D, "Convert a double to a float";
    VcvtF32S32 "vcvt.f32.s32" = 0x0eb8_0ac0, S_S, "Convert a signed integer to a float";
    VcvtF32U32 "vcvt.f32.u32" = 0x0eb8_0a40, S_S, "Convert an unsigned integer to a float";
    VcvtF64S32 "vcvt.f64.s32" = 0x0eb8_0bc0, D_S, "Convert a signed integer to a double";
    VcvtF64U32 "vcvt.f64.u32" = 0x0eb8_0b40, D_S, "Convert an unsigned integer to a double";
    VcvtS32F32 "vcvt.s32.f32" = 0x0ebd_0ac0, S_S, "Truncate a float to a signed integer";
    VcvtU32F32 "vcvt.u32.f32" = 0x0ebc_0ac0, S_S, "Truncate a float to an unsigned integer";
    VcvtS32F64 "vcvt.s32.f64" = 0x0ebd_0bc0, S_D, "Truncate a double to a signed integer";
    VcvtU32F64 "vcvt.u32.f64" = 0x0ebc_0bc0, S_D, "Truncate a double to an unsigned integer";
    VcvtrS32F32 "vcvtr.s32.f32" = 0x0ebd_0a40, S_S, "Round a float to a signed integer";
    VcvtrU32F32 "vcvtr.u32.f32" = 0x0ebc_0a40, S_S, "Round a float to an unsigned integer";
    VcvtrS32F64 "vcvtr.s32.f64" = 0x0ebd_0b40, S_D, "Round a double to a signed integer";
    VcvtrU32F64 "vcvtr.u32.f64" = 0x0ebc_0b40, S_D, "Round a double to an unsigned integer";
    VcvtF32SFixed "vcvt.f32.s32" = 0x0eba_0ac0, S_FIXED, "Convert signed fixed point to a float";
    VcvtF32UFixed "vcvt.f32.u32" = 0x0ebb_0ac0, S_FIXED, "Convert unsigned fixed point to a float";
    VcvtF64SFixed "vcvt.f64.s32" = 0x0eba_0bc0, D_FIXED, "Convert signed fixed point to a double";
    VcvtF64UFixed "vcvt.f64.u32" = 0x0ebb_0bc0, D_FIXED, "Convert unsigned fixed point to a double";
    VcvtSFixedF32 "vcvt.s32.f32" = 0x0ebe_0ac0, S_FIXED, "Convert a float to signed fixed point";
    VcvtUFixedF32 "vcvt.u32.f32" = 0x0ebf_0ac0, S_FIXED, "Convert a float to unsigned fixed point";
    VcvtSFixedF64 "vcvt.s32.f64" = 0x0ebe_0bc0, D_FIXED, "Convert a double to signed fixed point";
    VcvtUFixedF64 "vcvt.u32.f64" = 0x0ebf_0bc0, D_FIXED, "Convert a double to unsigned fixed point";

    ThreadOffset ".word" = 0x0000_0000, [Slot::ThreadOffset], "A variable's distance from the thread pointer";
}

/// The result of an exclusive store, which may share a register with neither of its sources.
const STATUS: Slot = Slot::Reg(Bank::Core, 12, Role::EarlyDef);

impl Op {
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

impl Slot {
    /// What the instruction does with the slot's register, if the slot is one of [`Inst::regs`].
    pub fn role(self) -> Option<Role> {
        match self {
            Slot::Reg(_, _, role) | Partner(role) => Some(role),
            Base => Some(Use),
            _ => None,
        }
    }
}

impl Inst {
    /// A floating copy or comparison may name its register form and still have a number for its operand.
    pub fn row(&self) -> &'static Row {
        match (self.op, self.operand) {
            (Op::VmovS, Operand::Number(_)) => Op::VmovNumberS,
            (Op::VmovD, Operand::Number(_)) => Op::VmovNumberD,
            (Op::VcmpS, Operand::Number(_)) => Op::VcmpZeroS,
            (Op::VcmpD, Operand::Number(_)) => Op::VcmpZeroD,
            (Op::VcmpeS, Operand::Number(_)) => Op::VcmpeZeroS,
            (Op::VcmpeD, Operand::Number(_)) => Op::VcmpeZeroD,
            (op, _) => op,
        }
        .row()
    }

    /// What the instruction does with each of its `regs` when it runs. Those in its operand are only read, but for a
    /// base that is written back and a list that is loaded.
    pub fn roles(&self) -> [Role; 4] {
        let mut roles = [Use; 4];
        let given = self.op.row().slots.iter().filter_map(|slot| slot.role());
        roles.iter_mut().zip(given).for_each(|(role, given)| *role = given);
        if self.writes_back {
            roles[0] = UseDef;
        }
        roles
    }
}
