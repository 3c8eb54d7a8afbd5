//! Expressions: their grammar and their arithmetic, both GNU's.

use super::Outcome;
use super::parser::{Parser, integer, is_name_byte, show};
use crate::Anchor;

const DEEPEST_NESTING: u32 = 200;

/// `anchor + offset`, where the anchor is nothing, a symbol or a pending operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub anchor: Anchor,
    pub offset: i64,
    /// An index into [`crate::Facts::modifiers`].
    pub modifier: Option<u8>,
}

impl Value {
    pub const fn number(offset: i64) -> Value {
        Value { anchor: Anchor::NONE, offset, modifier: None }
    }

    pub(super) fn symbol(symbol: u32) -> Value {
        Value { anchor: Anchor::symbol(base::Symbol::from_u32(symbol)), ..Value::number(0) }
    }

    fn with_modifier(self, modifier: u8) -> Outcome<Value> {
        let modified = self.anchor.is_some().then_some(Value { modifier: Some(modifier), ..self });
        modified.ok_or_else(|| "a relocation suffix needs a symbol".into())
    }

    pub fn as_number(self) -> Option<i64> {
        (!self.anchor.is_some()).then_some(self.offset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Multiply,
    Divide,
    Remainder,
    UnsignedDivide,
    UnsignedRemainder,
    ShiftLeft,
    ShiftRight,
    Or,
    OrNot,
    Xor,
    And,
    Add,
    Subtract,
    /// The orderings for which a comparison holds: less, equal, greater.
    Compare([bool; 3]),
    BothTrue,
    EitherTrue,
}

/// Unlike C's, bitwise operators bind more tightly than sums.
const PRODUCT: u8 = 6;
const BITWISE: u8 = 5;
const SUM: u8 = 4;
const COMPARISON: u8 = 3;

impl Operator {
    /// The operator that starts `text`, its length and its precedence.
    #[inline]
    fn starting(text: &[u8]) -> Option<(Operator, usize, u8)> {
        Some(match text {
            [b'<', b'<', ..] => (Operator::ShiftLeft, 2, PRODUCT),
            [b'>', b'>', ..] => (Operator::ShiftRight, 2, PRODUCT),
            [b'=', b'=', ..] => (Operator::Compare([false, true, false]), 2, COMPARISON),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Operator::Compare([true, false, true]), 2, COMPARISON),
            [b'<', b'=', ..] => (Operator::Compare([true, true, false]), 2, COMPARISON),
            [b'>', b'=', ..] => (Operator::Compare([false, true, true]), 2, COMPARISON),
            [b'&', b'&', ..] => (Operator::BothTrue, 2, 2),
            [b'|', b'|', ..] => (Operator::EitherTrue, 2, 1),
            [b'<', ..] => (Operator::Compare([true, false, false]), 1, COMPARISON),
            [b'>', ..] => (Operator::Compare([false, false, true]), 1, COMPARISON),
            [b'*', ..] => (Operator::Multiply, 1, PRODUCT),
            [b'/', ..] => (Operator::Divide, 1, PRODUCT),
            [b'%', ..] => (Operator::Remainder, 1, PRODUCT),
            [b'|', ..] => (Operator::Or, 1, BITWISE),
            [b'!', ..] => (Operator::OrNot, 1, BITWISE),
            [b'^', ..] => (Operator::Xor, 1, BITWISE),
            [b'&', ..] => (Operator::And, 1, BITWISE),
            [b'+', ..] => (Operator::Add, 1, SUM),
            [b'-', ..] => (Operator::Subtract, 1, SUM),
            _ => return None,
        })
    }

    pub fn apply(self, left: i64, right: i64) -> Outcome<i64> {
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self {
            Operator::Divide | Operator::Remainder | Operator::UnsignedDivide | Operator::UnsignedRemainder
                if right == 0 =>
            {
                return Err("division by zero".into());
            }
            Operator::UnsignedDivide => (left as u64 / right as u64) as i64,
            Operator::UnsignedRemainder => (left as u64 % right as u64) as i64,
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide => left.wrapping_div(right),
            Operator::Remainder => left.wrapping_rem(right),
            Operator::ShiftLeft => left.unbounded_shl(count),
            Operator::ShiftRight => (left as u64).unbounded_shr(count) as i64,
            Operator::Or => left | right,
            Operator::OrNot => left | !right,
            Operator::Xor => left ^ right,
            Operator::And => left & right,
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Compare(holds) => -i64::from(holds[(left.cmp(&right) as i8 + 1) as usize]),
            Operator::BothTrue => (left != 0 && right != 0).into(),
            Operator::EitherTrue => (left != 0 || right != 0).into(),
        })
    }
}

impl Parser<'_, '_, '_> {
    pub fn expression(&mut self) -> Outcome<Value> {
        self.binary(0, 0)
    }

    /// One of the things that an expression adds up.
    pub fn summand(&mut self) -> Outcome<Value> {
        self.binary(BITWISE, 0)
    }

    pub fn add(&mut self, left: Value, right: Value, subtract: bool) -> Outcome<Value> {
        self.scope.combine(if subtract { Operator::Subtract } else { Operator::Add }, left, right)
    }

    /// An expression whose value must be known by now.
    pub fn constant(&mut self) -> Outcome<i64> {
        self.expression()?.as_number().ok_or_else(|| "this value must be a number that is known at this point".into())
    }

    /// The same value with its offset moved into the anchor.
    pub fn folded(&mut self, value: Value) -> Value {
        self.scope.folded(value)
    }

    /// The same value with an offset that leaves room in a 32-bit addend, unless it is a plain number.
    pub fn narrowed(&mut self, value: Value) -> Value {
        if value.anchor.is_some() && value.offset.unsigned_abs() >= 1 << 30 { self.folded(value) } else { value }
    }

    /// expression = unary (operator unary)*
    fn binary(&mut self, least: u8, depth: u32) -> Outcome<Value> {
        let mut left = self.unary(depth)?;
        while let Some((operator, length, precedence)) = Operator::starting(self.rest()).filter(|it| it.2 >= least) {
            self.skip(length);
            let right = self.binary(precedence + 1, depth + 1)?;
            let operator = match operator {
                Operator::Divide if self.scope.builder.facts.dialect.is_some() => Operator::UnsignedDivide,
                Operator::Remainder if self.scope.builder.facts.dialect.is_some() => Operator::UnsignedRemainder,
                operator => operator,
            };
            left = self.scope.combine(operator, left, right)?;
        }
        Ok(left)
    }

    /// unary = ("-" | "+" | "~" | "!") unary | primary ("@" modifier)?
    fn unary(&mut self, depth: u32) -> Outcome<Value> {
        if depth > DEEPEST_NESTING {
            return Err(format!("the expression is nested more than {DEEPEST_NESTING} deep"));
        }
        let (operator, left) = match self.peek() {
            Some(b'-' | b'!') => (Operator::Subtract, 0),
            Some(b'+') => (Operator::Add, 0),
            Some(b'~') => (Operator::Xor, -1),
            _ => {
                let value = self.primary(depth)?;
                return if self.eat(b'@') { self.modified(value) } else { Ok(self.bracketed(value)) };
            }
        };
        let is_negation = self.peek() == Some(b'!');
        self.skip(1);
        let mut operand = self.unary(depth + 1)?;
        if is_negation {
            operand = self.scope.combine(Operator::Compare([false, true, false]), operand, Value::number(0))?;
        }
        self.scope.combine(operator, Value::number(left), operand)
    }

    /// Where `@` starts a comment, a modifier stands in parentheses instead.
    #[inline]
    fn bracketed(&mut self, value: Value) -> Value {
        if self.scope.builder.facts.comment != b'@' {
            return value;
        }
        self.attempt(|parser| parser.eat(b'(').then(|| parser.modified(value).ok())?.filter(|_| parser.eat(b')')))
            .unwrap_or(value)
    }

    fn modified(&mut self, value: Value) -> Outcome<Value> {
        value.with_modifier(self.modifier()?)
    }

    fn modifier(&mut self) -> Outcome<u8> {
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let mut modifiers = self.scope.builder.facts.modifiers.split(' ');
        let index = modifiers.position(|modifier| modifier.as_bytes().eq_ignore_ascii_case(word));
        index.map(|index| index as u8).ok_or_else(|| format!("unknown suffix '@{}'", show(word)))
    }

    /// primary = "(" expression ")" | "%" modifier unary | number | character | digits ("b" | "f") | "." | name
    fn primary(&mut self, depth: u32) -> Outcome<Value> {
        match self.peek() {
            Some(b'(') => {
                self.skip(1);
                let value = self.binary(0, depth + 1)?;
                self.expect(b')').map(|()| value)
            }
            Some(b'%') => {
                let read = |parser: &mut Self| parser.eat(b'%').then(|| parser.modifier().ok())?;
                let modifier = self.attempt(read).ok_or_else(|| self.expected("a value"))?;
                self.unary(depth + 1).and_then(|value| value.with_modifier(modifier))
            }
            Some(b'\'') => {
                self.skip(1);
                let byte = self.character().ok_or("expected a character after the quote")?;
                self.eat(b'\'');
                Ok(Value::number(byte.into()))
            }
            Some(b'0'..=b'9') => match self.take_while(is_name_byte) {
                [digits @ .., direction @ (b'b' | b'f')] if digits.iter().all(u8::is_ascii_digit) => {
                    self.scope.numbered_label(digits, *direction == b'f').map(Value::symbol)
                }
                word => match integer(word).map(u64::try_from) {
                    Some(Ok(number)) => Ok(Value::number(number as i64)),
                    Some(Err(_)) => Err(format!("'{}' does not fit in 64 bits", show(word))),
                    None => Err(format!("'{}' is not a number", show(word))),
                },
            },
            _ => match self.name() {
                Some(name) if *name == *b"." => Ok(Value::symbol(self.scope.label_here())),
                Some(name) => Ok(self.scope.value_of(&name)),
                None => Err(self.expected("a value")),
            },
        }
    }
}
