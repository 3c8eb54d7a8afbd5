//! Assembly text to instructions. Any operand, a register's number too, may be a name that is defined further on.

use asm::{Code, Parser, Reg, Value};

use crate::inst::{Immediate, Inst, ZERO};
use crate::machine::R_ULM_REGISTER;
use crate::table::{Mode, Op, Slot};

type Outcome<T = ()> = Result<T, String>;

/// An instruction, and the registers' numbers that are not known yet.
struct Parsed {
    inst: Inst,
    open: [Option<Value>; 3],
}

pub fn instruction(mnemonic: &[u8], parser: &mut Parser, code: &mut Code) -> Outcome {
    let forms = Op::named(mnemonic).flat_map(|op| [(op, Mode::Registers), (op, Mode::Number)]);
    let forms: Vec<_> = forms.filter(|&(op, mode)| op.opcode(mode).is_some()).collect();
    if forms.is_empty() {
        return Err(format!("unknown instruction '{}'", mnemonic.escape_ascii()));
    }
    let Parsed { inst, open } = parser.first_of(&forms, |parser, &(op, mode)| operands(parser, op, mode))?;
    for (field, value) in open.into_iter().enumerate().filter_map(|(field, value)| Some((field, value?))) {
        code.refer(1 + field, R_ULM_REGISTER, value.anchor, value.offset as i32);
    }
    crate::coding::encode(&inst, code)
}

fn operands(parser: &mut Parser, op: Op, mode: Mode) -> Outcome<Parsed> {
    let mut parsed = Parsed { inst: Inst { mode, ..Inst::new(op, [ZERO; 3]) }, open: [None; 3] };
    for (index, &slot) in op.slots(mode).iter().enumerate() {
        if index > 0 {
            parser.expect(b',')?;
        }
        match slot {
            Slot::Register(field, _) => parsed.register(parser, field)?,
            Slot::Number(..) => parsed.inst.immediate = immediate(parser)?,
            Slot::Address(field) if mode == Mode::Number => parsed.displaced(parser, field)?,
            Slot::Address(field) => parsed.indexed(parser, field)?,
        }
    }
    Ok(parsed)
}

impl Parsed {
    /// register = "%" sum
    fn register(&mut self, parser: &mut Parser, field: usize) -> Outcome {
        if !parser.eat(b'%') {
            return Err(parser.expected("a register"));
        }
        let value = parser.expression()?;
        match value.as_number() {
            Some(number @ 0..=255) => self.inst.fields[field] = Reg(number as u32),
            Some(number) => return Err(format!("there is no register %{number}; the last is %255")),
            None => self.open[field] = Some(parser.narrowed(value)),
        }
        Ok(())
    }

    /// address = value? "(" register ")"
    fn displaced(&mut self, parser: &mut Parser, field: usize) -> Outcome {
        let rest = parser.rest();
        if !rest.strip_prefix(b"(").is_some_and(|inner| inner.trim_ascii_start().starts_with(b"%")) {
            self.inst.immediate = immediate(parser)?;
        }
        parser.expect(b'(')?;
        self.register(parser, field + 1)?;
        parser.expect(b')')
    }

    /// address = "(" register "," register ("," scale)? ")"
    fn indexed(&mut self, parser: &mut Parser, field: usize) -> Outcome {
        parser.expect(b'(')?;
        self.register(parser, field)?;
        parser.expect(b',')?;
        self.register(parser, field + 1)?;
        if parser.eat(b',') {
            self.inst.mode = match parser.constant()? {
                scale @ (1 | 2 | 4 | 8) => Mode::scaled(scale.ilog2()),
                scale => return Err(format!("a scale is 1, 2, 4 or 8, not {scale}")),
            };
        }
        parser.expect(b')')
    }
}

/// value = "$"? (sum | "@w" digit "(" sum ")")
fn immediate(parser: &mut Parser) -> Outcome<Immediate> {
    parser.eat(b'$');
    let word = match parser.eat(b'@').then(|| parser.word()) {
        Some(Some(&[b'w', digit @ b'0'..=b'3'])) => parser.expect(b'(').map(|()| Some(digit - b'0'))?,
        Some(_) => return Err("expected 'w0', 'w1', 'w2' or 'w3' after '@'".into()),
        None => None,
    };
    let value = parser.expression()?;
    if word.is_some() {
        parser.expect(b')')?;
    }
    let Value { anchor, offset: number, .. } = parser.narrowed(value);
    Ok(Immediate { anchor, number, word })
}
