//! The operands of an instruction as they are written, in either syntax.

use asm::{Parser, Reg, Value};

use crate::X86;
use crate::inst::{Mem, Mode, Modifier, RDX, RSP, Segment, Size, segment, st};
use crate::spelling::{MODIFIERS, SIZE_WORDS, Syntax, register_named};
use crate::table::Op;

type Register = (Reg, Option<Size>);

#[derive(Clone, Copy)]
pub(super) enum Written {
    Register(Reg),
    Immediate(Value),
    /// An address, with its displacement apart.
    Memory(Mem, Value),
    /// An expression alone: a branch's target, an address, or in Intel syntax a number.
    Bare(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub written: Written,
    /// What its register's name or a word like `DWORD` says.
    pub width: Option<Size>,
}

/// In Intel's order.
pub(super) struct Operands {
    all: [Operand; 3],
    count: usize,
}

impl Operands {
    pub fn list(&self) -> &[Operand] {
        &self.all[..self.count]
    }
}

pub(super) fn modifier(value: Value) -> Modifier {
    value.modifier.map_or(Modifier::None, |index| MODIFIERS[index as usize])
}

fn segment_of((reg, _): Register) -> Option<Segment> {
    Segment::ALL.get(reg.0.wrapping_sub(segment(0).0) as usize).copied()
}

fn plain(written: Written) -> Operand {
    Operand { written, width: None }
}

/// What the terms of an Intel operand add up to.
struct Sum {
    mem: Mem,
    value: Value,
    width: Option<Size>,
    is_address: bool,
    is_offset: bool,
}

impl X86 {
    pub(super) fn operands(self, op: Op, parser: &mut Parser) -> Result<Operands, String> {
        let mut operands = Operands { all: [plain(Written::Register(Reg::NONE)); 3], count: 0 };
        let mut more = parser.peek().is_some();
        while more {
            let slot = operands.all.get_mut(operands.count).ok_or("there are too many operands")?;
            *slot =
                if self.syntax == Syntax::Att { self.att_operand(op, parser)? } else { self.intel_operand(parser)? };
            operands.count += 1;
            more = parser.eat(b',');
        }
        if op == Op::Enter {
            return joined_for_enter(&operands).ok_or_else(|| "'enter' takes a size and a nesting level".into());
        }
        if self.syntax == Syntax::Att {
            operands.all[..operands.count].reverse();
        }
        Ok(operands)
    }

    /// A register, if one is next. Intel syntax needs no `%`.
    pub(crate) fn register(self, parser: &mut Parser) -> Option<Register> {
        parser.attempt(|parser| {
            if !parser.eat(b'%') && self.syntax == Syntax::Att {
                return None;
            }
            let register = register_named(parser.word()?)?;
            if register.0 != st(0) || !parser.eat(b'(') {
                return Some(register);
            }
            let depth = parser.constant().ok().filter(|depth| (0..8).contains(depth))?;
            parser.eat(b')').then(|| (st(depth as u32), None))
        })
    }

    fn expect_register(self, parser: &mut Parser) -> Result<Register, String> {
        self.register(parser).ok_or_else(|| parser.expected("a general, SSE or x87 register"))
    }

    /// Takes a register for an address, and notes its width there.
    fn address_register(self, (reg, width): Register, mem: &mut Mem) -> Result<Reg, String> {
        let is_narrow = self.mode == Mode::Bits64 && width == Some(Size::Dword);
        if width != Some(self.mode.pointer()) && !is_narrow || mem.has_registers() && mem.is_narrow != is_narrow {
            return Err("an address needs general registers that are as wide as a pointer".into());
        }
        mem.is_narrow = is_narrow;
        Ok(reg)
    }

    pub(super) fn displaced(self, mem: Mem, value: Value, parser: &mut Parser) -> Result<Mem, &'static str> {
        let value = parser.narrowed(value);
        let wraps = (self.mode == Mode::Bits32 || mem.is_narrow) && u32::try_from(value.offset).is_ok();
        if i32::try_from(value.offset).is_err() && !wraps {
            return Err("the displacement does not fit in 32 bits");
        }
        Ok(Mem { disp: value.offset as i32, anchor: value.anchor, modifier: modifier(value), ..mem })
    }

    /// operand = "$" expression | "*"? (register | address)
    /// address = (segment ":")? expression? ("(" base? ("," index ("," scale)?)? ")")?
    fn att_operand(self, op: Op, parser: &mut Parser) -> Result<Operand, String> {
        if parser.eat(b'$') {
            return Ok(plain(Written::Immediate(parser.expression()?)));
        }
        let (is_indirect, mut mem) = (parser.eat(b'*'), Mem::NONE);
        if parser.peek() == Some(b'%') {
            let register = self.expect_register(parser)?;
            match segment_of(register).filter(|_| parser.eat(b':')) {
                Some(segment) => mem.segment = segment,
                None => return Ok(Operand { written: Written::Register(register.0), width: register.1 }),
            }
        }
        let opens_registers = |parser: &mut Parser| {
            parser
                .attempt(|parser| (parser.eat(b'(') && matches!(parser.peek(), Some(b'%' | b','))).then_some(()))
                .is_some()
        };
        let mut value = Value::number(0);
        if !opens_registers(parser) {
            value = parser.expression()?;
            if !opens_registers(parser) {
                let is_bare = !is_indirect && mem.segment == Segment::Default;
                return Ok(plain(if is_bare { Written::Bare(value) } else { Written::Memory(mem, value) }));
            }
        }
        if parser.peek() == Some(b'%') {
            let base = self.expect_register(parser)?;
            if matches!(op, Op::In | Op::Out) && base.0 == RDX && parser.eat(b')') {
                return Ok(Operand { written: Written::Register(RDX), width: base.1 });
            }
            mem.base = self.address_register(base, &mut mem)?;
        }
        if parser.eat(b',') {
            mem.index = self.address_register(self.expect_register(parser)?, &mut mem)?;
            if parser.eat(b',') && parser.peek() != Some(b')') {
                mem.scale = scale(parser.constant()?);
            }
        }
        parser.expect(b')').map(|()| plain(Written::Memory(mem, value)))
    }

    /// operand = register | term (("+" | "-")? term)*
    fn intel_operand(self, parser: &mut Parser) -> Result<Operand, String> {
        let alone =
            parser.attempt(|parser| self.register(parser).filter(|_| matches!(parser.peek(), None | Some(b','))));
        if let Some((reg, width)) = alone {
            return Ok(Operand { written: Written::Register(reg), width });
        }
        let mut sum = Sum { mem: Mem::NONE, value: Value::number(0), width: None, is_address: false, is_offset: false };
        let mut depth = 0;
        loop {
            let is_negative = parser.eat(b'-');
            _ = is_negative || parser.eat(b'+');
            while !is_negative && (self.qualifier(parser, &mut sum)? || parser.peek() == Some(b'[')) {
                if parser.eat(b'[') {
                    (depth, sum.is_address) = (depth + 1, true);
                }
            }
            self.intel_term(parser, &mut sum, is_negative, depth > 0)?;
            while depth > 0 && parser.eat(b']') {
                depth -= 1;
            }
            match parser.peek() {
                Some(b'+' | b'-' | b'[') => {}
                _ if depth > 0 => return Err(parser.expected("']'")),
                _ => break,
            }
        }
        let written = match sum {
            Sum { is_offset: true, is_address: false, value, .. } => Written::Immediate(value),
            Sum { is_address: false, width: None, value, .. } => Written::Bare(value),
            Sum { is_address: false, value, .. } if value.as_number().is_some() => Written::Immediate(value),
            Sum { mem, value, .. } => Written::Memory(mem, value),
        };
        Ok(Operand { written, width: sum.width })
    }

    /// qualifier = size "PTR" | "OFFSET" | "SHORT" | "FLAT" ":" | segment ":"
    fn qualifier(self, parser: &mut Parser, sum: &mut Sum) -> Result<bool, String> {
        let size_word = |parser: &mut Parser| {
            let word = parser.word()?;
            SIZE_WORDS.iter().position(|it| it.as_bytes().eq_ignore_ascii_case(word))
        };
        if let Some(size) = parser.attempt(size_word) {
            if !parser.eat_word("ptr") {
                return Err(parser.expected("'PTR'"));
            }
            sum.width = Some(Size::ALL[size]);
        } else if let Some(segment) =
            parser.attempt(|parser| segment_of(self.register(parser)?).filter(|_| parser.eat(b':')))
        {
            // `ds:` only says that a number is an address.
            (sum.mem.segment, sum.is_address) = (if segment == Segment::Ds { Segment::Default } else { segment }, true);
        } else if parser.eat_word("offset") {
            sum.is_offset = true;
        } else {
            return Ok(parser.eat_word("short") || parser.eat_word("flat") && parser.eat(b':'));
        }
        Ok(true)
    }

    /// term = register ("*" scale)? | scale "*" register | expression
    fn intel_term(
        self,
        parser: &mut Parser,
        sum: &mut Sum,
        is_negative: bool,
        in_brackets: bool,
    ) -> Result<(), String> {
        let scale_first = parser.attempt(|parser| {
            let digit = (b'1'..=b'9').find(|&digit| parser.eat(digit)).filter(|_| parser.eat(b'*'))?;
            Some((self.register(parser)?, Some(digit - b'0')))
        });
        let Some((register, mut factor)) = scale_first.or_else(|| Some((self.register(parser)?, None))) else {
            let term = parser.summand()?;
            return parser.add(sum.value, term, is_negative).map(|value| sum.value = value);
        };
        if factor.is_none() && parser.eat(b'*') {
            factor = Some(scale(parser.summand()?.as_number().unwrap_or(0)));
        }
        let (reg, mem) = (self.address_register(register, &mut sum.mem)?, &mut sum.mem);
        match factor {
            _ if is_negative || !in_brackets => return Err("a register can only be added, and only in brackets".into()),
            None if !mem.base.is_some() => mem.base = reg,
            _ if mem.index.is_some() => return Err("an address takes one base and one index at most".into()),
            None if reg == RSP => (mem.index, mem.base) = (mem.base, reg),
            _ => (mem.index, mem.scale) = (reg, factor.unwrap_or(1)),
        }
        Ok(())
    }
}

/// What is out of range becomes 0, which is refused later with the other bad scales.
fn scale(value: i64) -> u8 {
    value.try_into().unwrap_or(0)
}

/// `enter` has two immediates, in the same order in both syntaxes; an instruction holds them as one.
fn joined_for_enter(operands: &Operands) -> Option<Operands> {
    let number = |operand: &Operand| match operand.written {
        Written::Immediate(value) | Written::Bare(value) => value.as_number(),
        _ => None,
    };
    let [size, level] = operands.list() else { return None };
    let (size, level) = (u16::try_from(number(size)?).ok()?, u8::try_from(number(level)?).ok()?);
    let joined = Value::number(i64::from(size) | i64::from(level) << 16);
    Some(Operands { all: [plain(Written::Immediate(joined)); 3], count: 1 })
}
