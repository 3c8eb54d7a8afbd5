//! Assembly text to instructions and data. Operands are separated by blanks or commas, and hold no arithmetic.

use std::ops::RangeInclusive;

use asm::{Anchor, Code, Parser, Reg};

use crate::inst::*;
use crate::machine::{R_LARC_WORD, WORDS};
use crate::table::{Op, Slot};

type Outcome<T = ()> = Result<T, String>;

pub const ANY_WORD: RangeInclusive<i64> = -0x8000..=0xffff;
pub const ANY_BYTE: RangeInclusive<i64> = -0x80..=0xff;

/// The operands of one statement. Each parenthesis is a token of its own.
pub struct Tokens<'t>(pub &'t [u8]);

impl<'t> Tokens<'t> {
    pub fn peek(&mut self) -> Option<&'t [u8]> {
        let is_separator = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',';
        self.0 = &self.0[self.0.iter().take_while(|byte| is_separator(byte)).count()..];
        let length = match self.0 {
            [] => return None,
            [b'(' | b')', ..] => 1,
            [b'\'', b'\\', _, b'\'', ..] => 4,
            [b'\'', _, b'\'', ..] => 3,
            text => text.iter().take_while(|byte| !is_separator(byte) && !b"()".contains(byte)).count(),
        };
        Some(&self.0[..length])
    }

    pub fn expected(&mut self, what: &str) -> String {
        match self.peek() {
            Some(token) => format!("expected {what}, not '{}'", String::from_utf8_lossy(token)),
            None => format!("expected {what} at the end of the line"),
        }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'t [u8]) -> Option<T>) -> Option<T> {
        let token = self.peek()?;
        read(token).inspect(|_| self.0 = &self.0[token.len()..])
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.take(|token| (token == mark.as_bytes()).then_some(())).is_some()
    }

    pub fn end(&mut self) -> Outcome {
        if self.peek().is_none() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn is_at_register(&mut self) -> bool {
        self.peek().is_some_and(|token| token.starts_with(b"$"))
    }

    pub fn any_register(&mut self) -> Outcome<Reg> {
        self.take(|token| register_named(token.strip_prefix(b"$")?)).ok_or_else(|| self.expected("a register"))
    }

    fn register(&mut self) -> Outcome<Operand> {
        match self.any_register()? {
            Reg(number @ 12..) => {
                Err(format!("${number} is kept for the {}", if number < 14 { "assembler" } else { "operating system" }))
            }
            reg => Ok(Operand::Reg(reg)),
        }
    }

    pub fn number(&mut self, range: RangeInclusive<i64>) -> Outcome<i64> {
        let number = self.take(|token| number(token).filter(|number| range.contains(number)));
        number.ok_or_else(|| self.expected(&format!("a number from {} to {}", range.start(), range.end())))
    }

    /// A label, or a number in this range.
    fn value(&mut self, range: RangeInclusive<i64>, label: &mut dyn FnMut(&[u8]) -> Anchor) -> Outcome<Operand> {
        let is_name = |token: &[u8]| {
            let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte) || !byte.is_ascii();
            !token[0].is_ascii_digit() && token.iter().all(is_in_name)
        };
        match self.take(|token| is_name(token).then(|| label(token))) {
            Some(anchor) => Ok(Operand::Label(anchor)),
            None => self.number(range).map(|number| Operand::Number(number as i16)),
        }
    }

    /// address = value? "(" register ")" | label | register number?
    fn address(&mut self, label: &mut dyn FnMut(&[u8]) -> Anchor) -> Outcome<[Operand; 2]> {
        if self.is_at_register() {
            let base = self.register()?;
            return Ok([Operand::Number(if self.peek().is_some() { self.number(ANY_WORD)? as i16 } else { 0 }), base]);
        }
        let offset = if self.peek() == Some(b"(") { Operand::Number(0) } else { self.value(ANY_WORD, label)? };
        if !self.eat("(") {
            return if let Operand::Label(_) = offset {
                Ok([offset, Operand::Reg(ZERO)])
            } else {
                Err(self.expected("'('"))
            };
        }
        let base = self.register()?;
        if self.eat(")") { Ok([offset, base]) } else { Err(self.expected("')'")) }
    }
}

/// A decimal, hexadecimal or binary number, or a character in quotes. A leading zero does not make it octal.
fn number(token: &[u8]) -> Option<i64> {
    let (digits, radix) = match token {
        [b'-', rest @ ..] if rest.first()?.is_ascii_digit() => return number(rest).map(|number| -number),
        [b'\'', b'\\', letter, b'\''] => {
            return Some(b"ntr0".iter().position(|it| it == letter).map_or(*letter, |at| b"\n\t\r\0"[at]).into());
        }
        [b'\'', character, b'\''] => return Some((*character).into()),
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits => (digits, 10),
    };
    u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok().map(i64::from)
}

pub fn instruction(mnemonic: &[u8], parser: &mut Parser) -> Outcome<Inst> {
    let op = Op::named(mnemonic).ok_or_else(|| format!("unknown instruction '{}'", mnemonic.escape_ascii()))?;
    if !parser.is_in_code() {
        return Err("an instruction cannot stand among the data; put '.text' before it".into());
    }
    let (mut inst, tokens) = (Inst::new(op, []), &mut Tokens(parser.rest()));
    parser.discard_rest();
    let label = &mut |name: &[u8]| parser.label(name);
    for (index, slot) in op.row().slots.iter().enumerate() {
        inst.operands[index] = match slot {
            Slot::ReadOrNumber if !tokens.is_at_register() => Operand::Number(tokens.number(ANY_WORD)? as i16),
            Slot::Written | Slot::Read | Slot::ReadOrNumber => tokens.register()?,
            Slot::Value => tokens.value(ANY_WORD, label)?,
            Slot::Byte => Operand::Number(tokens.number(ANY_BYTE)? as i16),
            Slot::Target => tokens.value(ANY_BYTE, label)?,
            Slot::Address => {
                let [offset, base] = tokens.address(label)?;
                inst.operands[2] = base;
                offset
            }
        };
    }
    tokens.end().map(|()| inst)
}

/// Returns whether `name` is a directive that lays down words.
pub fn data_directive(name: &[u8], parser: &mut Parser, code: &mut Code) -> Outcome<bool> {
    let tokens = &mut Tokens(parser.rest());
    match name {
        b".word" => loop {
            match tokens.value(ANY_WORD, &mut |name| parser.label(name))? {
                Operand::Number(number) => code.push(&number.to_be_bytes()),
                Operand::Label(label) => {
                    code.refer(0, R_LARC_WORD, label, 0);
                    code.push(&[0; 2]);
                }
                Operand::Reg(_) => unreachable!("a value is no register"),
            }
            if tokens.peek().is_none() {
                break;
            }
        },
        b".space" => code.push(&vec![0; 2 * tokens.number(0..=WORDS as i64)? as usize]),
        b".asciiz" | b".asciz" => {
            parser.string()?.into_iter().chain([0]).for_each(|character| code.push(&[0, character]));
            return Ok(true);
        }
        b".byte" | b".ascii" | b".string" | b".zero" | b".skip" | b".fill" | b".org" | b".align" | b".incbin"
            if parser.is_loaded() =>
        {
            return Err("Larc's memory holds words; its directives are '.word', '.space' and '.asciiz'".into());
        }
        _ => return Ok(false),
    }
    parser.discard_rest();
    tokens.end().map(|()| true)
}
