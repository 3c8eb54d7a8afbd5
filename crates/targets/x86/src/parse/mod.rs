//! Text to instructions.
//!
//! A mnemonic can have several readings: `movsb` is a string move or a sign extension, `movq` a plain move or one with
//! an SSE register. Each reading is tried at each size, and the first whose form fits the operands' widths is taken.

mod operands;

use asm::{Anchor, Code, Parser, Value};
use link::elf;

use self::operands::{Operands, Written};
use crate::X86;
use crate::check::check;
use crate::encode::{SEGMENT_PREFIXES, encode};
use crate::inst::{Cond, Imm, Inst, Mode, Modifier, Operand, Prefix, Size};
use crate::spelling::{IRREGULAR, PREDICATES, Syntax, att_twin, register_named, suffix, synonym};
use crate::table::Op;
use crate::table::form::{Field, Form, Immediate, Sizing, Width};

#[derive(Clone, Copy)]
enum SizeHint {
    Unstated,
    Stated(Size),
    Suffix(u8),
}

/// One way to understand a mnemonic.
#[derive(Clone, Copy)]
struct Reading {
    op: Op,
    size: SizeHint,
    cond: Cond,
    /// The immediate that a name like `cmpltsd` stands for.
    predicate: Option<u8>,
}

impl Reading {
    fn new(op: Op, size: SizeHint) -> Reading {
        Reading { op, size, cond: Cond::O, predicate: None }
    }

    /// Reads a mnemonic without its suffix.
    fn of_stem(name: &[u8], size: SizeHint) -> Option<Reading> {
        let is_named = |op: &Op| !op.forms()[0].shape.is_conditional && !matches!(op, Op::Cbw | Op::Cwd);
        if let Some(op) = Op::named(name).filter(is_named).or_else(|| synonym(name)) {
            return Some(Reading::new(op, size));
        }
        let conditional = |op, cond| Some(Reading { cond: Cond::named(cond)?, ..Reading::new(op, size) });
        match name {
            [b'j', cond @ ..] => conditional(Op::Jcc, cond),
            [b's', b'e', b't', cond @ ..] => conditional(Op::Setcc, cond),
            [b'c', b'm', b'o', b'v', cond @ ..] => conditional(Op::Cmovcc, cond),
            &[b'c', b'm', b'p', ref predicate @ .., count, width] => {
                let predicate = Some(PREDICATES.iter().position(|it| it.as_bytes() == predicate)? as u8);
                Some(Reading { predicate, ..Reading::new(Op::named(&[b'c', b'm', b'p', count, width])?, size) })
            }
            _ => None,
        }
    }

    fn with_suffix(name: &[u8]) -> Option<Reading> {
        match name {
            [stem @ .., b'l', b'l'] if matches!(stem, b"fild" | b"fistp" | b"fisttp") => {
                Reading::of_stem(stem, SizeHint::Suffix(b'q'))
            }
            [stem @ .., letter @ (b'b' | b'w' | b'l' | b'q' | b's' | b't')] => {
                Reading::of_stem(stem, SizeHint::Suffix(*letter))
            }
            _ => None,
        }
    }
}

/// Every reading of a mnemonic. They are worked out as they are asked for, since the first usually fits.
fn readings(name: &[u8]) -> impl Iterator<Item = Reading> {
    (0..2 + IRREGULAR.len()).filter_map(move |index| match index {
        0 => Reading::of_stem(name, SizeHint::Unstated),
        1 => Reading::with_suffix(name),
        _ => Some(&IRREGULAR[index - 2])
            .filter(|it| it.att.as_bytes() == name || it.intel.as_bytes() == name)
            .map(|it| Reading::new(it.op, it.size.map_or(SizeHint::Unstated, SizeHint::Stated))),
    })
}

/// The instructions that a mnemonic may stand for, each with its condition and the size that the mnemonic states.
pub(crate) fn meanings(name: &[u8]) -> impl Iterator<Item = (Op, Cond, Option<Size>)> {
    readings(name).map(|reading| {
        let sizing = reading.op.forms()[0].sizing;
        let size = match reading.size {
            SizeHint::Unstated => None,
            SizeHint::Stated(size) => Some(size),
            SizeHint::Suffix(letter) => Size::ALL.into_iter().find(|&size| suffix(sizing, size) == Some(letter)),
        };
        (reading.op, reading.cond, size)
    })
}

/// The byte of a prefix that is written as a word of its own.
fn prefix_byte(name: &[u8], mode: Mode) -> Option<u8> {
    Some(match name {
        b"lock" => 0xf0,
        b"repne" | b"repnz" | b"bnd" | b"xacquire" => 0xf2,
        b"rep" | b"repe" | b"repz" | b"xrelease" => 0xf3,
        b"data16" => 0x66,
        b"addr32" if mode == Mode::Bits64 => 0x67,
        b"rex64" if mode == Mode::Bits64 => 0x48,
        b"notrack" => 0x3e,
        [_, b's'] => {
            *SEGMENT_PREFIXES.get(register_named(name)?.0.0.wrapping_sub(crate::inst::segment(0).0) as usize)?
        }
        _ => return None,
    })
}

impl X86 {
    /// instruction = prefix* mnemonic operands
    pub(crate) fn assemble_instruction(
        self,
        mnemonic: &[u8],
        parser: &mut Parser,
        code: &mut Code,
    ) -> Result<(), String> {
        let (mut name, mut prefix, mut next) = (mnemonic, Prefix::None, Vec::new());
        while let Some(byte) = prefix_byte(name, self.mode) {
            let word = parser.word();
            match (byte, prefix) {
                (0xf0, Prefix::None) if word.is_some() => prefix = Prefix::Lock,
                (0xf2, Prefix::None) if word.is_some() => prefix = Prefix::Repne,
                (0xf3, Prefix::None) if word.is_some() => prefix = Prefix::Rep,
                _ => code.push(&[byte]),
            }
            let Some(word) = word else { return Ok(()) };
            next.clear();
            next.extend(word.to_ascii_lowercase());
            name = &next;
        }
        let mut readings = readings(name).peekable();
        let Some(first) = readings.peek() else { return Err(unknown(name)) };
        let operands = self.operands(first.op, parser)?;
        let mut complaint = None;
        for reading in readings {
            match self.choose(reading, &operands, prefix, parser) {
                Ok(Some((inst, form))) => {
                    self.emit(inst, form, code);
                    return Ok(());
                }
                Ok(None) => {}
                Err(message) => complaint = complaint.or(Some(message)),
            }
        }
        Err(complaint.map_or_else(|| format!("'{}' does not take such operands", name.escape_ascii()), String::from))
    }

    fn emit(self, mut inst: Inst, form: &Form, code: &mut Code) {
        // This suffix only marks the call, for the linker.
        if inst.mem.modifier == Modifier::TlsCall {
            code.refer(0, elf::R_X86_64_TLSDESC_CALL, inst.mem.anchor, 0);
            inst.mem.anchor = Anchor::NONE;
        }
        encode(&inst, form, self.mode, code);
    }

    /// The instruction that a reading makes of the operands, if any.
    fn choose(
        self,
        reading: Reading,
        operands: &Operands,
        prefix: Prefix,
        parser: &mut Parser,
    ) -> Result<Option<(Inst, &'static Form)>, &'static str> {
        let Some(template) = self.template(reading, operands, parser)? else { return Ok(None) };
        let sizes = [Size::Dword, Size::Qword, Size::Byte, Size::Word, Size::Tbyte];
        let mut fitting =
            sizes.into_iter().filter_map(|size| self.fit(template.prefixed(prefix), size, reading.size, operands));
        let Some((mut inst, mut form)) = fitting.next() else { return Ok(None) };
        let is_open = matches!(reading.size, SizeHint::Unstated) && operands.list().iter().all(|it| it.width.is_none());
        if is_open
            && matches!(form.sizing, Sizing::Suffixed | Sizing::Real | Sizing::Integer)
            && fitting.clone().next().is_some()
        {
            if self.syntax == Syntax::Intel && inst.op != Op::Iret {
                return Err("the size is not clear: write 'DWORD PTR' or the like before the address");
            }
            if form.sizing == Sizing::Integer {
                (inst, form) = fitting.next_back().expect("there is a form for 16 bits");
            }
            parser.warn("no suffix or register gives the size, so the default is used".into());
        }
        check(&inst, form, self.mode).map(|()| Some((inst, form)))
    }

    /// The instruction without its size.
    fn template(
        self,
        reading: Reading,
        operands: &Operands,
        parser: &mut Parser,
    ) -> Result<Option<Inst>, &'static str> {
        let mut inst = Inst::new(reading.op, Size::Dword).when(reading.cond);
        let is_branch = matches!(reading.op.forms()[0].immediate, Some(Immediate::Relaxed | Immediate::Distance(_)));
        for (position, operand) in operands.list().iter().enumerate() {
            let placed = match operand.written {
                Written::Register(reg) => inst.with(position, reg),
                Written::Bare(value) if is_branch => inst.with(position, immediate(parser.folded(value))),
                Written::Immediate(_) if is_branch => return Ok(None),
                Written::Bare(value) if self.syntax == Syntax::Intel && value.as_number().is_some() => {
                    inst.with(position, immediate(value))
                }
                Written::Immediate(value) => inst.with(position, immediate(parser.narrowed(value))),
                Written::Bare(value) => inst.with(position, self.displaced(crate::inst::Mem::NONE, value, parser)?),
                Written::Memory(mem, value) => inst.with(position, self.displaced(mem, value, parser)?),
            };
            if placed.operands[position].reg().is_none() && inst.operands.contains(&placed.operands[position]) {
                return Ok(None);
            }
            inst = placed;
        }
        match (inst.op, inst.operands, reading.predicate) {
            (_, [.., Operand::NONE], Some(predicate)) => inst = inst.with(2, i64::from(predicate)),
            (_, _, Some(_)) => return Ok(None),
            (Op::Imul, [first, Operand::IMM, Operand::NONE], _) => inst.operands = [first, first, Operand::IMM],
            (Op::Int, ..) if inst.imm == Imm::number(3) => inst = Inst::new(Op::Int3, Size::Dword),
            _ => {}
        }
        if self.syntax == Syntax::Att {
            inst.op = att_twin(&inst);
        }
        Ok(Some(inst))
    }

    /// The instruction at one size, if a form takes that and the operands have the widths that the form gives them.
    fn fit(self, mut inst: Inst, size: Size, hint: SizeHint, operands: &Operands) -> Option<(Inst, &'static Form)> {
        let is_hinted = |sizing| match hint {
            SizeHint::Unstated => true,
            SizeHint::Stated(stated) => stated == size,
            SizeHint::Suffix(letter) => suffix(sizing, size) == Some(letter),
        };
        if !is_hinted(inst.op.forms()[0].sizing) {
            return None;
        }
        inst.size = size;
        let written = inst.imm.value;
        // A number that fills the operation's width is the same as the negative one with those bits.
        if !inst.imm.anchor.is_some()
            && matches!(size, Size::Word | Size::Dword)
            && written >> (8 * size.bytes() - 1) == 1
        {
            inst.imm.value -= 1 << (8 * size.bytes());
        }
        let form = inst.form(self.mode).filter(|form| form.takes(size, self.mode))?;
        if form.sizing == Sizing::Fixed {
            inst.imm.value = written;
            let takes_suffix = matches!(inst.op, Op::Mov | Op::Setcc | Op::Pusha | Op::Popa | Op::Xlat)
                || size == self.mode.pointer() && is_control(inst.op);
            if matches!(hint, SizeHint::Suffix(_)) && !takes_suffix {
                return None;
            }
        }
        let widths_agree =
            operands.list().iter().zip(inst.operands).zip(&form.kinds).all(|((operand, placed), kind)| {
                let width = if placed == Operand::MEM { kind.memory } else { kind.register };
                let is_whole_register = width == Width::ZeroExtended && operand.width == Some(Size::Qword);
                let is_free = matches!(kind.field, Field::Immediate(_)) || is_whole_register;
                is_free
                    || operand.width.zip(width.size(size, self.mode)).is_none_or(|(written, wanted)| written == wanted)
            });
        widths_agree.then_some((inst, form))
    }
}

/// Whether the instruction may carry the suffix of a pointer, as in `callq`.
fn is_control(op: Op) -> bool {
    matches!(op, Op::Call | Op::Jmp | Op::Ret | Op::Enter | Op::Leave | Op::Lgdt | Op::Lidt | Op::Sgdt | Op::Sidt)
}

fn immediate(value: Value) -> Imm {
    Imm { value: value.offset, anchor: value.anchor, modifier: operands::modifier(value) }
}

fn unknown(name: &[u8]) -> String {
    let is_avx =
        name.strip_prefix(b"v").is_some_and(|rest| readings(rest).next().is_some() || rest.starts_with(b"zero"));
    let name = String::from_utf8_lossy(name);
    if is_avx {
        format!("'{name}' is an AVX instruction; AVX is not supported")
    } else {
        format!("unknown instruction '{name}'")
    }
}
