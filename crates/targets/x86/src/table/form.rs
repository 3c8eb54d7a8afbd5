//! A form: one way to encode an instruction, for the operands and sizes that it accepts.
//!
//! A form is written as the processor manuals write it, and digested at compile time into the fields that the encoder
//! reads. Choosing one costs a single AND: each operand of an instruction falls in exactly one [`class`], the
//! instruction's *signature* has one bit for each of these, its size and the mode, and a form lists the bits
//! that it rejects.

use crate::inst::{Mode, Size};

/// The classes of operands, as bits.
pub mod class {
    pub const ABSENT: u32 = 1 << 0;
    pub const MEMORY: u32 = 1 << 1;
    /// In 32-bit mode, an address without registers.
    pub const DIRECT: u32 = 1 << 2;
    pub const RAX: u32 = 1 << 3;
    pub const RCX: u32 = 1 << 4;
    pub const RDX: u32 = 1 << 5;
    pub const OTHER_GENERAL: u32 = 1 << 6;
    pub const XMM0: u32 = 1 << 7;
    pub const OTHER_XMM: u32 = 1 << 8;
    pub const ST0: u32 = 1 << 9;
    pub const OTHER_ST: u32 = 1 << 10;
    pub const SEGMENT: u32 = 1 << 11;
    pub const CONTROL: u32 = 1 << 12;
    pub const DEBUG: u32 = 1 << 13;
    pub const ONE: u32 = 1 << 14;
    pub const SIGNED_8: u32 = 1 << 15;
    /// Also any value that depends on a symbol.
    pub const SIGNED_32: u32 = 1 << 16;
    pub const SIGNED_64: u32 = 1 << 17;
    pub const COUNT: u32 = 18;

    pub const ADDRESS: u32 = MEMORY | DIRECT;
    pub const GENERAL: u32 = RAX | RCX | RDX | OTHER_GENERAL;
    pub const XMM: u32 = XMM0 | OTHER_XMM;
    pub const NUMBER: u32 = ONE | SIGNED_8 | SIGNED_32;
}

/// A class in all three operands' places.
pub const fn anywhere(class: u32) -> u64 {
    signature([class; 3], 0, 0)
}

const SIZE_SHIFT: u32 = 3 * class::COUNT;
const MODE_SHIFT: u32 = SIZE_SHIFT + 6;

#[inline]
pub const fn signature(classes: [u32; 3], sizes: u8, modes: u8) -> u64 {
    let operands = classes[0] as u64 | (classes[1] as u64) << class::COUNT | (classes[2] as u64) << (2 * class::COUNT);
    operands | (sizes as u64) << SIZE_SHIFT | (modes as u64) << MODE_SHIFT
}

/// Where an operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Implied,
    Reg,
    Rm,
    /// Added to the opcode.
    Opcode,
    /// The VEX prefix's extra register.
    Vex,
    /// A bare address after the opcode.
    Direct,
    Immediate(Immediate),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    /// So many bytes.
    Bytes(u8),
    /// As wide as the operation, but 32 bits at most.
    Sized,
    /// A distance from the end of the instruction, of so many bytes.
    Distance(u8),
    /// A distance of 8 bits if that reaches, or else 32.
    Relaxed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// The instruction's size.
    Sized,
    Fixed(Size),
    Pointer,
    /// 32 bits, or 64 if the instruction's size is.
    AtLeastDword,
    /// Written as 32 bits, though the whole register is also taken.
    ZeroExtended,
    Unspecified,
}

/// What a form accepts as one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub classes: u32,
    pub field: Field,
    /// The width of a general register here.
    pub register: Width,
    pub memory: Width,
}

impl Kind {
    pub const ABSENT: Kind = Kind::new(class::ABSENT, Field::Implied, Width::Unspecified);

    pub const fn new(classes: u32, field: Field, width: Width) -> Kind {
        Kind { classes, field, register: width, memory: width }
    }
}

impl Width {
    pub fn size(self, size: Size, mode: Mode) -> Option<Size> {
        match self {
            Width::Sized => Some(size),
            Width::Fixed(fixed) => Some(fixed),
            Width::Pointer => Some(mode.pointer()),
            Width::AtLeastDword => Some(size.max(Size::Dword)),
            Width::ZeroExtended => Some(Size::Dword),
            Width::Unspecified => None,
        }
    }
}

/// What the instruction's size does to a form, beyond choosing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    /// Nothing.
    Fixed,
    /// It is encoded in prefixes, and is the AT&T suffix. The opcode for bytes is one less than for the other sizes.
    Suffixed,
    /// The same, but the suffix is customarily left out.
    Quiet,
    /// Like `Suffixed`, but the size of a pointer needs no prefix.
    Stack,
    /// It gives the suffix of an x87 instruction on floating-point memory.
    Real,
    /// It gives the suffix of an x87 instruction on integer memory.
    Integer,
}

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    mask: u8,
    sizing: Sizing,
}

impl Sizes {
    pub const fn of(sizes: &[Size], sizing: Sizing) -> Sizes {
        let (mut mask, mut index) = (0, 0);
        while index < sizes.len() {
            mask |= 1 << sizes[index] as u8;
            index += 1;
        }
        Sizes { mask, sizing }
    }

    pub const fn quiet(self) -> Sizes {
        Sizes { sizing: Sizing::Quiet, ..self }
    }
}

/// Stands for an operand's position where a form has no such operand.
pub const NOWHERE: u8 = 3;
pub const WAIT: u8 = 0x9b;

/// Which parts an encoding has.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The positions of the operands that go to each field.
    pub reg_at: u8,
    pub rm_at: u8,
    pub opcode_at: u8,
    pub vex_at: u8,
    pub has_immediate: bool,
    pub is_conditional: bool,
    pub is_vex: bool,
    pub is_direct: bool,
    /// An x87 `wait` comes first.
    pub waits: bool,
}

impl Shape {
    const BARE: Shape = Shape {
        reg_at: NOWHERE,
        rm_at: NOWHERE,
        opcode_at: NOWHERE,
        vex_at: NOWHERE,
        has_immediate: false,
        is_conditional: false,
        is_vex: false,
        is_direct: false,
        waits: false,
    };

    /// Nearly all compiled code has one of these, so the encoder has a copy of itself for each.
    pub const COMMON: [Shape; 7] = [
        Shape { rm_at: 0, reg_at: 1, ..Shape::BARE },
        Shape { reg_at: 0, rm_at: 1, ..Shape::BARE },
        Shape { rm_at: 0, has_immediate: true, ..Shape::BARE },
        Shape { opcode_at: 0, has_immediate: true, ..Shape::BARE },
        Shape { opcode_at: 0, ..Shape::BARE },
        Shape { has_immediate: true, ..Shape::BARE },
        Shape::BARE,
    ];

    /// Tells shapes apart at compile time.
    const fn key(&self) -> u64 {
        let flags = [self.has_immediate, self.is_conditional, self.is_direct, self.is_vex || self.waits];
        let [first, second, third, fourth] = [flags[0] as u8, flags[1] as u8, flags[2] as u8, flags[3] as u8];
        u64::from_le_bytes([self.reg_at, self.rm_at, self.opcode_at, self.vex_at, first, second, third, fourth])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub rejects: u64,
    pub kinds: [Kind; 3],
    pub sizing: Sizing,
    /// 0x66, 0xf2 or 0xf3; 0 for none.
    pub prefix: u8,
    /// With its escape bytes, first byte lowest.
    pub opcode: u32,
    pub opcode_size: u8,
    /// The ModRM reg field, if no operand is there.
    pub digit: u8,
    /// Multiplies what is added to the opcode's last byte.
    pub opcode_unit: u32,
    pub shape: Shape,
    /// The index of its shape in [`Shape::COMMON`], or that list's length.
    pub common_shape: u8,
    pub immediate: Option<Immediate>,
    /// Sets of sizes: those that take the 0x66 prefix, REX.W, and the opcode before.
    pub word_sizes: u8,
    pub wide_sizes: u8,
    pub byte_sizes: u8,
    /// The sizes at which some register is a byte.
    pub byte_register_sizes: u8,
}

const BYTE: u8 = 1 << Size::Byte as u8;
const WORD: u8 = 1 << Size::Word as u8;
const QWORD: u8 = 1 << Size::Qword as u8;

const fn hex_digit(digit: u8) -> u8 {
    (digit as char).to_digit(16).expect("a hexadecimal digit") as u8
}

/// `encoding` holds bytes in hexadecimal, `/digit` for an opcode extension, `+` where the condition is added to the
/// opcode, `v` for a VEX prefix and `w` for a REX.W that does not depend on the size.
pub const fn form(sizes: Sizes, operands: &[Kind], encoding: &str) -> Form {
    let by_prefix = matches!(sizes.sizing, Sizing::Suffixed | Sizing::Quiet);
    let mut form = Form {
        rejects: 0,
        kinds: [Kind::ABSENT; 3],
        sizing: sizes.sizing,
        prefix: 0,
        opcode: 0,
        opcode_size: 0,
        digit: 0,
        opcode_unit: 0,
        shape: Shape::BARE,
        common_shape: 0,
        immediate: None,
        word_sizes: if by_prefix || matches!(sizes.sizing, Sizing::Stack) { WORD } else { 0 },
        wide_sizes: if by_prefix { QWORD } else { 0 },
        byte_sizes: if by_prefix && sizes.mask != BYTE { BYTE } else { 0 },
        byte_register_sizes: 0,
    };
    let mut position = 0;
    while position < operands.len() {
        form.add_operand(position as u8, operands[position]);
        position += 1;
    }
    form.rejects = !signature([form.kinds[0].classes, form.kinds[1].classes, form.kinds[2].classes], sizes.mask, 0b11);
    form.read_encoding(encoding.as_bytes());
    form.opcode_unit = 1 << (8 * (form.opcode_size - 1));
    while (form.common_shape as usize) < Shape::COMMON.len()
        && Shape::COMMON[form.common_shape as usize].key() != form.shape.key()
    {
        form.common_shape += 1;
    }
    form
}

impl Form {
    const fn add_operand(&mut self, position: u8, kind: Kind) {
        self.kinds[position as usize] = kind;
        match kind.field {
            Field::Implied => {}
            Field::Reg => self.shape.reg_at = position,
            Field::Rm => self.shape.rm_at = position,
            Field::Opcode => self.shape.opcode_at = position,
            Field::Vex => self.shape.vex_at = position,
            Field::Direct => self.shape.is_direct = true,
            Field::Immediate(immediate) => (self.immediate, self.shape.has_immediate) = (Some(immediate), true),
        }
        match kind.register {
            Width::Sized => self.byte_register_sizes |= BYTE,
            Width::Fixed(Size::Byte) => self.byte_register_sizes = u8::MAX,
            _ => {}
        }
    }

    const fn read_encoding(&mut self, mut text: &[u8]) {
        while let [first, rest @ ..] = text {
            text = rest;
            match *first {
                b' ' => {}
                b'+' => self.shape.is_conditional = true,
                b'v' => self.shape.is_vex = true,
                b'w' => self.wide_sizes = u8::MAX,
                _ => {
                    let [second, rest @ ..] = text else { panic!("half a byte") };
                    text = rest;
                    if *first == b'/' {
                        self.digit = hex_digit(*second);
                        continue;
                    }
                    let byte = hex_digit(*first) << 4 | hex_digit(*second);
                    let is_leading = self.opcode_size == 0 && !text.is_empty();
                    if is_leading && byte == WAIT {
                        self.shape.waits = true;
                    } else if is_leading && matches!(byte, 0x66 | 0xf2 | 0xf3) {
                        self.prefix = byte;
                    } else {
                        self.opcode |= (byte as u32) << (8 * self.opcode_size);
                        self.opcode_size += 1;
                    }
                }
            }
        }
    }

    /// Adds to the last byte of the opcode.
    pub const fn plus(mut self, amount: u8) -> Form {
        self.opcode += amount as u32 * self.opcode_unit;
        self
    }

    pub const fn digit(self, digit: u8) -> Form {
        Form { digit, ..self }
    }

    pub const fn only(mut self, mode: Mode) -> Form {
        self.rejects |= signature([0; 3], 0, 0b11 ^ 1 << mode as u8);
        self
    }

    pub fn takes(&self, size: Size, mode: Mode) -> bool {
        let exists = match self.sizing {
            Sizing::Suffixed | Sizing::Quiet => size <= mode.pointer(),
            Sizing::Stack => size == Size::Word || size == mode.pointer(),
            _ => true,
        };
        exists && self.rejects & signature([0; 3], 1 << size as u8, 1 << mode as u8) == 0
    }
}

/// The forms of one instruction, in order of preference.
#[derive(Clone, Copy)]
pub struct Forms {
    pub list: [Form; Forms::MOST],
    pub count: usize,
}

impl Forms {
    const MOST: usize = 17;
}

pub const fn forms(list: &[Form]) -> Forms {
    let mut forms = Forms { list: [list[0]; Forms::MOST], count: list.len() };
    forms.list.split_at_mut(list.len()).0.copy_from_slice(list);
    forms
}
