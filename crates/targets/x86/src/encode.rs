//! Instructions to bytes: prefixes, REX or VEX, the opcode, ModRM and SIB, a displacement and an immediate.

use asm::{Code, Reg};
use link::elf;

use crate::inst::{Inst, Mem, Mode, Modifier, Operand, Prefix, RIP, Segment, Size, xmm};
use crate::machine::{FieldUse, relocation};
use crate::table::form::{Form, Immediate, NOWHERE, Shape, WAIT, class};
use crate::table::{Op, form_for, tabulate};

pub(crate) const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];
const OPERAND_SIZE_PREFIX: u8 = 0x66;
const ADDRESS_SIZE_PREFIX: u8 = 0x67;
const REX: u8 = 0x40;
const REX_W: u8 = 8;
/// In ModRM's r/m field, "a SIB byte follows"; as a SIB index, "none".
const ESCAPE: u8 = 4;
/// As a base without a displacement, "no base".
const NO_BASE: u8 = 5;
/// The number of `jmp` in the table of branches; the conditions come first.
pub(crate) const UNCONDITIONAL: u8 = 16;

/// The four bits that encode each register, by the low byte of its number; 0 for what is not a register.
static NUMBERS: [u8; 256] = tabulate!(256, |reg| match reg {
    40..44 => reg as u8 - 40 + 4,
    44 | 96.. => 0,
    _ => reg as u8 % 16,
});

#[inline(always)]
fn number(reg: Reg) -> u8 {
    NUMBERS[reg.0 as u8 as usize]
}

/// One instruction being written into the code's window.
struct Bytes<'a> {
    window: &'a mut [u8; Code::WINDOW],
    length: usize,
}

impl Bytes<'_> {
    /// Keeps the low `size` bytes of `value`. Writing them all and counting fewer avoids a branch.
    #[inline(always)]
    fn push_low<const MOST: usize>(&mut self, value: [u8; MOST], size: u8) {
        self.window[self.length % 16..][..MOST].copy_from_slice(&value);
        self.length += size as usize;
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.push_low([byte], 1);
    }

    #[inline(always)]
    fn push_if(&mut self, wanted: bool, byte: u8) {
        self.push_low([byte], wanted.into());
    }

    /// ModRM, SIB and displacement. A displacement with an anchor is the last four bytes, and is left zero.
    #[inline(always)]
    fn address(&mut self, reg: u8, mem: &Mem, mode: Mode) {
        // The commonest by far: a local variable, or a member of a structure.
        if mem.base < xmm(0)
            && !mem.index.is_some()
            && !mem.anchor.is_some()
            && mem.base.0 as u8 & 7 != ESCAPE
            && let Ok(disp @ (..=-1 | 1..)) = i8::try_from(mem.disp)
        {
            return self.push_low([0x40 | reg << 3 | mem.base.0 as u8 & 7, disp as u8], 2);
        }
        let (base, has_base) = (number(mem.base) & 7, mem.base.is_some() && mem.base != RIP);
        let (form, size) = match mem.disp {
            _ if !has_base => (0x00, 4),
            _ if mem.anchor.is_some() => (0x80, 4),
            0 if base != NO_BASE => (0x00, 0),
            -0x80..0x80 => (0x40, 1),
            _ => (0x80, 4),
        };
        let base = if has_base { base } else { NO_BASE };
        if mem.index.is_some() || base == ESCAPE || !mem.base.is_some() && mode == Mode::Bits64 {
            let index = if mem.index.is_some() {
                (mem.scale.trailing_zeros() as u8) << 3 | number(mem.index) & 7
            } else {
                ESCAPE
            };
            self.push_low([form | reg << 3 | ESCAPE, index << 3 | base], 2);
        } else {
            self.push(form | reg << 3 | base);
        }
        self.push_low(if mem.anchor.is_some() { 0 } else { mem.disp }.to_le_bytes(), size);
    }

    /// The three-byte VEX prefix, which holds the REX bits, the escape bytes and the mandatory prefix; then the opcode.
    #[inline(always)]
    fn vex(&mut self, form: &Form, rex: u8, extra: u8) {
        let [_, escape, opcode, _] = form.opcode.to_le_bytes();
        let prefix =
            [0, 0x66, 0xf3, 0xf2].iter().position(|&prefix| prefix == form.prefix).expect("an SSE prefix") as u8;
        let map = if escape == 0x38 { 2 } else { 3 };
        self.push_low([0xc4, !rex << 5 | map, (rex & REX_W) << 4 | (!extra & 15) << 3 | prefix, opcode], 4);
    }

    /// The prefixes that few instructions have, around the one for 16 bits, in the order that GNU as gives them.
    #[inline(always)]
    fn rare_prefixes(&mut self, inst: &Inst, form: &Form, is_word: bool) {
        self.push_if(form.shape.waits, WAIT);
        if inst.mem.segment != Segment::Default {
            self.push(SEGMENT_PREFIXES[inst.mem.segment as usize - 1]);
        }
        self.push_if(inst.mem.is_narrow, ADDRESS_SIZE_PREFIX);
        self.push_if(is_word || inst.mem.modifier == Modifier::TlsGd, OPERAND_SIZE_PREFIX);
        match inst.prefix {
            Prefix::None => {}
            Prefix::Lock => self.push(0xf0),
            Prefix::Rep => self.push(0xf3),
            Prefix::Repne => self.push(0xf2),
        }
        if inst.imm.modifier == Modifier::TlsGd {
            self.push_low([OPERAND_SIZE_PREFIX, OPERAND_SIZE_PREFIX, REX | REX_W], 3);
        }
    }
}

#[inline(always)]
fn operand_at(inst: &Inst, position: u8) -> Operand {
    inst.operands.get(position as usize).copied().unwrap_or(Operand::NONE)
}

#[inline(always)]
fn number_at(inst: &Inst, position: u8) -> u8 {
    inst.operands.get(position as usize).map_or(0, |operand| number(operand.0))
}

/// The REX prefix, or 0 if there is none.
#[inline(always)]
pub(crate) fn rex(inst: &Inst, form: &Form, shape: Shape) -> u8 {
    let (size, rm) = (1 << inst.size as u8, shape.rm_at.min(shape.opcode_at));
    let mut bits = if form.wide_sizes & size != 0 { REX_W } else { 0 } | number_at(inst, shape.reg_at) >> 3 << 2;
    if operand_at(inst, shape.rm_at) == Operand::MEM {
        bits |= number(inst.mem.index) >> 3 << 1 | number(inst.mem.base) >> 3;
    } else {
        bits |= number_at(inst, rm) >> 3;
    }
    if bits != 0 || form.byte_register_sizes & size != 0 && names_low_byte(inst, form) { REX | bits } else { 0 }
}

/// Whether an operand is `spl`, `bpl`, `sil` or `dil`, whose numbers mean `ah` and so on unless there is a REX prefix.
fn names_low_byte(inst: &Inst, form: &Form) -> bool {
    let is_byte = |position: usize| form.kinds[position].register.size(inst.size, Mode::Bits64) == Some(Size::Byte);
    (0..2).any(|position| (4..8).contains(&inst.operands[position].0.0) && is_byte(position))
}

#[inline(always)]
pub(crate) fn immediate_size(immediate: Immediate, size: Size) -> u8 {
    match immediate {
        Immediate::Bytes(bytes) | Immediate::Distance(bytes) => bytes,
        Immediate::Sized => size.bytes().min(4),
        Immediate::Relaxed => 4,
    }
}

/// How the instruction uses its immediate.
#[inline]
pub(crate) fn immediate_use(inst: &Inst, immediate: Immediate) -> FieldUse {
    let size = immediate_size(immediate, inst.size);
    match immediate {
        Immediate::Relaxed | Immediate::Distance(_) => FieldUse::Branch(size),
        Immediate::Sized if inst.size == Size::Qword => FieldUse::Extended,
        _ => FieldUse::Data(size),
    }
}

/// How the instruction uses its displacement.
#[inline]
pub(crate) fn displacement_use(inst: &Inst, mode: Mode) -> FieldUse {
    match inst.mem.base {
        RIP => FieldUse::FromNext,
        _ if mode == Mode::Bits32 || inst.mem.is_narrow || inst.op == Op::Lea && inst.size < Size::Qword => {
            FieldUse::Data(4)
        }
        _ => FieldUse::Extended,
    }
}

/// Whether the instruction is sure to have none of the prefixes that [`Bytes::rare_prefixes`] is for.
#[inline(always)]
fn is_plain(Inst { prefix, mem, imm, .. }: &Inst, shape: Shape) -> bool {
    let of_address = if shape.rm_at != NOWHERE || shape.is_direct {
        mem.segment as u8 | mem.modifier as u8 | u8::from(mem.is_narrow)
    } else {
        0
    };
    *prefix as u8 | of_address == 0 && !(shape.has_immediate && imm.modifier == Modifier::TlsGd) && !shape.waits
}

/// Adds a jump as a branch that can be relaxed. Returns whether the instruction was one.
#[inline(always)]
pub(crate) fn encode_branch(inst: &Inst, code: &mut Code) -> bool {
    let is_direct = matches!(inst.op, Op::Jmp | Op::Jcc) && inst.operands[0] == Operand::IMM;
    let is_relaxed = is_direct && inst.imm.modifier == Modifier::None && inst.imm.value == 0;
    if is_relaxed {
        code.branch(if inst.op == Op::Jcc { inst.cond as u8 } else { UNCONDITIONAL }, inst.imm.anchor);
    }
    is_relaxed
}

/// Moves of a general register are half of all compiled code, so they skip the search of the table: with the form as a
/// constant, little of the general routine is left. Returns whether the instruction was one.
#[inline(always)]
pub(crate) fn encode_move(inst: &Inst, code: &mut Code) -> bool {
    const LOAD: Form = form_for(Op::Mov, class::GENERAL, class::MEMORY);
    const STORE: Form = form_for(Op::Mov, class::GENERAL | class::MEMORY, class::GENERAL);
    if inst.op != Op::Mov || !matches!(inst.size, Size::Dword | Size::Qword) || !is_plain(inst, LOAD.shape) {
        return false;
    }
    match inst.operands {
        [Operand(Reg(0..16)), Operand::MEM, _] => encode_shape(inst, &LOAD, LOAD.shape, true, Mode::Bits64, code),
        [Operand::MEM, Operand(Reg(0..16)), _] => encode_shape(inst, &STORE, STORE.shape, true, Mode::Bits64, code),
        [Operand(Reg(0..16)), Operand(Reg(0..16)), _] => {
            encode_shape(inst, &STORE, STORE.shape, true, Mode::Bits64, code)
        }
        _ => return false,
    }
    true
}

/// [`encode`] for 64-bit mode, with a copy of the routine for each common shape.
#[inline(always)]
pub(crate) fn encode_by_shape(inst: &Inst, form: &Form, code: &mut Code) {
    macro_rules! by_shape {
        ($($index:literal)*) => {
            match form.common_shape {
                $($index if is_plain(inst, Shape::COMMON[$index]) => {
                    encode_shape(inst, form, Shape::COMMON[$index], true, Mode::Bits64, code)
                })*
                _ => encode(inst, form, Mode::Bits64, code),
            }
        };
    }
    by_shape!(0 1 2 3 4 5 6);
}

#[inline(never)]
pub(crate) fn encode(inst: &Inst, form: &Form, mode: Mode, code: &mut Code) {
    if !encode_branch(inst, code) {
        encode_shape(inst, form, form.shape, is_plain(inst, form.shape), mode, code);
    }
}

#[inline(always)]
fn encode_shape(inst: &Inst, form: &Form, shape: Shape, is_plain: bool, mode: Mode, code: &mut Code) {
    let (imm, mem, size, rex) = (&inst.imm, &inst.mem, 1 << inst.size as u8, rex(inst, form, shape));
    let mut bytes = Bytes { window: code.window(), length: 0 };
    if !is_plain {
        bytes.rare_prefixes(inst, form, form.word_sizes & size != 0);
    } else if form.word_sizes & size != 0 {
        bytes.push(OPERAND_SIZE_PREFIX);
    }
    if shape.is_vex {
        bytes.vex(form, rex, number_at(inst, shape.vex_at));
    } else {
        bytes.push_if(form.prefix != 0, form.prefix);
        bytes.push_if(rex != 0, rex);
        let added = if shape.is_conditional { inst.cond as u8 } else { number_at(inst, shape.opcode_at) & 7 };
        let taken = if form.byte_sizes & size != 0 { form.opcode_unit } else { 0 };
        bytes.push_low((form.opcode + u32::from(added) * form.opcode_unit - taken).to_le_bytes(), form.opcode_size);
    }
    let reg = if shape.reg_at == NOWHERE { form.digit } else { number_at(inst, shape.reg_at) & 7 };
    let has_address = operand_at(inst, shape.rm_at) == Operand::MEM;
    if has_address {
        bytes.address(reg, mem, mode);
    } else if shape.is_direct {
        bytes.push_low(if mem.anchor.is_some() { 0 } else { mem.disp }.to_le_bytes(), 4);
    } else if shape.rm_at != NOWHERE {
        bytes.push(0xc0 | reg << 3 | number_at(inst, shape.rm_at) & 7);
    }
    let (immediate_start, immediate) = (bytes.length, form.immediate.filter(|_| shape.has_immediate));
    if let Some(immediate) = immediate {
        bytes.push_low(
            if imm.anchor.is_some() { 0 } else { imm.value }.to_le_bytes(),
            immediate_size(immediate, inst.size),
        );
    }
    let length = bytes.length;
    if (has_address || shape.is_direct) && mem.anchor.is_some() {
        refer_to_address(inst, mode, rex, immediate_start - 4, length, code);
    }
    if let Some(immediate) = immediate.filter(|_| imm.anchor.is_some()) {
        refer_to_immediate(inst, immediate_use(inst, immediate), mode, immediate_start, code);
    }
    code.advance(length);
}

fn refer_to_address(inst: &Inst, mode: Mode, rex: u8, field: usize, length: usize, code: &mut Code) {
    let (mem, usage) = (&inst.mem, displacement_use(inst, mode));
    let mut kind = relocation(mode, mem.modifier, usage).expect("the selector and the parser check suffixes");
    // These kinds tell the linker that it may rewrite the instruction.
    if mem.modifier == Modifier::GotPcRel && mem.disp == 0 && usage == FieldUse::FromNext {
        let is_load = inst.op == Op::Mov && inst.operands[1] == Operand::MEM && inst.size >= Size::Dword;
        if is_load || matches!(inst.op, Op::Call | Op::Jmp) {
            kind = if rex == 0 { elf::R_X86_64_GOTPCRELX } else { elf::R_X86_64_REX_GOTPCRELX };
        }
    }
    let to_next = if usage == FieldUse::FromNext { (length - field) as i32 } else { 0 };
    code.refer(field, kind, mem.anchor, mem.disp.wrapping_sub(to_next));
}

fn refer_to_immediate(inst: &Inst, usage: FieldUse, mode: Mode, field: usize, code: &mut Code) {
    let modifier = if inst.imm.modifier == Modifier::TlsGd { Modifier::Plt } else { inst.imm.modifier };
    let kind = relocation(mode, modifier, usage).expect("the selector and the parser check suffixes");
    let to_next = if let FieldUse::Branch(size) = usage { size.into() } else { 0 };
    let addend = i32::try_from(inst.imm.value - to_next).expect("an offset from a symbol fits in 32 bits");
    code.refer(field, kind, inst.imm.anchor, addend);
}
