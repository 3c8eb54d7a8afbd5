//! The instruction table, from which the encoder, both printers and both parsers work.
//!
//! It is all built at compile time and holds no pointers, so that it costs nothing at start-up.

mod families;
pub(crate) mod form;
mod instructions;
#[cfg(test)]
pub(crate) mod tests;

use asm::Role;

use self::form::{Form, Forms, anywhere, class, signature};
pub use self::instructions::Op;
use self::instructions::{ENTRIES, EXPLANATIONS};
use crate::inst::{Inst, Mode, Operand, Size};

/// What an instruction does to its first operands. It only reads the others.
#[derive(Clone, Copy)]
enum Access {
    Reads,
    Writes,
    WritesTwo,
    Updates,
    Swaps,
}

struct Entry {
    name: &'static str,
    access: Access,
    forms: Forms,
}

macro_rules! define_instructions {
    ($($op:ident $name:literal $access:ident $explanation:literal = $forms:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(#[doc = $explanation] $op,)*
        }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),*];
        }

        pub(super) const ENTRIES: &[Entry] = &[$(Entry { name: $name, access: Access::$access, forms: $forms }),*];
        pub(super) const EXPLANATIONS: &str = concat!($($explanation, "\n"),*);
    };
}
use define_instructions;

/// Builds an array at compile time from an expression of its index.
macro_rules! tabulate {
    ($length:expr, |$index:ident| $element:expr) => {{
        let mut array = [{
            let $index: usize = 0;
            $element
        }; $length];
        let mut $index = 1;
        while $index < $length {
            array[$index] = $element;
            $index += 1;
        }
        array
    }};
}
pub(crate) use tabulate;

const OP_COUNT: usize = ENTRIES.len();
const LONGEST_NAME: usize = 16;

/// Where each instruction's forms start in [`FORMS`].
static FIRST_FORMS: [u16; OP_COUNT + 1] = {
    let (mut firsts, mut op) = ([0; OP_COUNT + 1], 0);
    while op < OP_COUNT {
        firsts[op + 1] = firsts[op] + ENTRIES[op].forms.count as u16;
        op += 1;
    }
    firsts
};

static FORMS: [Form; FIRST_FORMS[OP_COUNT] as usize] = {
    let mut op = 0;
    tabulate!(FIRST_FORMS[OP_COUNT] as usize, |index| {
        if index == FIRST_FORMS[op + 1] as usize {
            op += 1;
        }
        ENTRIES[op].forms.list[index - FIRST_FORMS[op] as usize]
    })
};

static ACCESS: [Access; OP_COUNT] = tabulate!(OP_COUNT, |op| ENTRIES[op].access);
static NAMES: [[u8; LONGEST_NAME]; OP_COUNT] = tabulate!(OP_COUNT, |op| padded(ENTRIES[op].name.as_bytes()));

/// A hash table of instructions by name, with linear probing.
static BY_NAME: [Option<Op>; 2048] = {
    let (mut table, mut op) = ([None; 2048], 0);
    while op < OP_COUNT {
        let mut slot = hash(NAMES[op]);
        while table[slot].is_some() {
            slot = (slot + 1) % table.len();
        }
        table[slot] = Some(Op::ALL[op]);
        op += 1;
    }
    table
};

const fn padded(name: &[u8]) -> [u8; LONGEST_NAME] {
    let mut padded = [0; LONGEST_NAME];
    padded.split_at_mut(name.len()).0.copy_from_slice(name);
    padded
}

const fn hash(name: [u8; LONGEST_NAME]) -> usize {
    let name = u128::from_le_bytes(name);
    ((name as u64 ^ (name >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 53) as usize
}

/// The class of each operand, by the low byte of its register number.
static CLASSES: [u32; 256] = tabulate!(256, |number| match number {
    0 => class::RAX,
    1 => class::RCX,
    2 => class::RDX,
    3..16 | 40..44 => class::OTHER_GENERAL,
    16 => class::XMM0,
    17..32 => class::OTHER_XMM,
    32 => class::ST0,
    33..40 => class::OTHER_ST,
    48..54 => class::SEGMENT,
    64..80 => class::CONTROL,
    80..96 => class::DEBUG,
    _ if number == Operand::MEM.0.0 as u8 as usize => class::MEMORY,
    _ if number == Operand::IMM.0.0 as u8 as usize => class::ONE,
    _ => class::ABSENT,
});

impl Op {
    pub fn name(self) -> &'static str {
        str::from_utf8(&NAMES[self as usize]).expect("names are ASCII").trim_end_matches('\0')
    }

    pub(crate) fn named(name: &[u8]) -> Option<Op> {
        let name = (name.len() <= LONGEST_NAME).then(|| padded(name))?;
        let probes = (hash(name)..).map_while(|slot| BY_NAME[slot % BY_NAME.len()]);
        probes.into_iter().find(|&op| NAMES[op as usize] == name)
    }

    /// What the instruction does, as a phrase that follows its name.
    pub fn explanation(self) -> &'static str {
        EXPLANATIONS.lines().nth(self as usize).expect("a line for each instruction")
    }

    #[inline]
    pub(crate) fn forms(self) -> &'static [Form] {
        &FORMS[FIRST_FORMS[self as usize] as usize..FIRST_FORMS[self as usize + 1] as usize]
    }
}

/// The form that 64-bit mode chooses for two operands of these classes at 32 and at 64 bits, as a constant.
pub(crate) const fn form_for(op: Op, first: u32, second: u32) -> Form {
    let sizes = 1 << Size::Dword as u8 | 1 << Size::Qword as u8;
    let signature = signature([first, second, class::ABSENT], sizes, 1 << Mode::Bits64 as u8);
    let (forms, mut index) = (&ENTRIES[op as usize].forms.list, 0);
    while forms[index].rejects & signature != 0 {
        index += 1;
    }
    forms[index]
}

impl Inst {
    /// What the instruction does with each of its written operands.
    ///
    /// A scalar SSE result counts as a definition, though the register's other lanes survive.
    #[inline]
    pub fn roles(&self) -> [Role; 3] {
        let access = match self.op {
            Op::Imul if self.operands[1] == Operand::NONE => Access::Reads,
            Op::Imul if self.operands[2] != Operand::NONE => Access::Writes,
            op => ACCESS[op as usize],
        };
        match access {
            Access::Reads => [Role::Use, Role::Use, Role::Use],
            Access::Writes => [Role::Def, Role::Use, Role::Use],
            Access::WritesTwo => [Role::Def, Role::Def, Role::Use],
            Access::Updates => [Role::UseDef, Role::Use, Role::Use],
            Access::Swaps => [Role::UseDef, Role::UseDef, Role::Use],
        }
    }

    /// How many places past [`class::ONE`] the immediate's class is.
    #[inline(always)]
    fn immediate_rank(&self) -> u32 {
        let value = if self.size == Size::Qword { self.imm.value } else { i64::from(self.imm.value as i32) };
        let class = match value {
            _ if self.imm.anchor.is_some() => class::SIGNED_32,
            1 => class::ONE,
            -0x80..0x80 => class::SIGNED_8,
            -0x8000_0000..0x8000_0000 => class::SIGNED_32,
            _ => class::SIGNED_64,
        };
        class.ilog2() - class::ONE.ilog2()
    }

    /// The best form for these operands, which must be physical.
    #[inline(always)]
    pub(crate) fn form(&self, mode: Mode) -> Option<&'static Form> {
        let class_of = |position: usize| CLASSES[self.operands[position].0.0 as u8 as usize];
        let mut signature = signature([class_of(0), class_of(1), class_of(2)], 1 << self.size as u8, 1 << mode as u8);
        // The table gives every immediate the first of its classes, and every address too.
        let (immediate, address) = (signature & anywhere(class::ONE), signature & anywhere(class::MEMORY));
        if immediate != 0 {
            signature = signature ^ immediate | immediate << self.immediate_rank();
        }
        if mode == Mode::Bits32 && !self.mem.has_registers() {
            signature = signature ^ address | address << (class::DIRECT.ilog2() - class::MEMORY.ilog2());
        }
        self.op.forms().iter().find(|form| form.rejects & signature == 0)
    }

    /// Whether 64-bit mode has an encoding for these operands, which must be physical.
    pub fn is_encodable(&self) -> bool {
        let physical = self.operands.iter().filter_map(|operand| operand.reg()).all(|reg| reg.is_physical());
        physical && self.form(Mode::Bits64).is_some_and(|form| crate::check::check(self, form, Mode::Bits64).is_ok())
    }
}
