//! The expression of an `#if` (C17 6.10.1), evaluated in 64 bits as it is read.

use base::{Diagnostic, Warning};

use crate::literal::{self, Encoding};
use crate::{Preprocessor, Token, TokenKind, limits, stray};

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
pub struct Value {
    pub bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn signed(value: impl Into<i64>) -> Value {
        Value { bits: value.into() as u64, is_unsigned: false }
    }

    pub fn is_negative(self) -> bool {
        !self.is_unsigned && (self.bits as i64) < 0
    }

    fn exact(self, is_unsigned: bool) -> i128 {
        if is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

/// 0 for a token that is no binary operator.
fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Comma => COMMA,
        Question => CONDITIONAL,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqualEqual | BangEqual => 8,
        Less | Greater | LessEqual | GreaterEqual => 9,
        ShiftLeft | ShiftRight => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => 0,
    }
}

struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    /// The next token, which is not yet part of any value.
    token: Token,
    depth: u32,
}

impl Preprocessor<'_> {
    /// Reads the rest of an `#if`. A faulty condition is false.
    pub(crate) fn condition(&mut self) -> bool {
        self.evaluate_until(TokenKind::Newline).is_some_and(|value| value.bits != 0)
    }

    pub(crate) fn evaluate_until(&mut self, end: TokenKind) -> Option<Value> {
        let mut evaluator = Evaluator { token: self.next_expanded(), preprocessor: self, depth: 0 };
        let value = evaluator.binary(COMMA, true)?;
        let token = evaluator.token;
        if token.kind == end {
            Some(value)
        } else {
            evaluator.fail(token, format!("missing binary operator before {}", evaluator.found()))
        }
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next_expanded())
    }

    fn found(&self) -> String {
        self.preprocessor.quoted(self.token)
    }

    #[cold]
    fn fail<T>(&mut self, token: Token, message: impl Into<String>) -> Option<T> {
        self.preprocessor.context.error(token.span, message);
        None
    }

    fn expect(&mut self, kind: TokenKind) -> Option<Token> {
        if self.token.kind == kind {
            return Some(self.advance());
        }
        self.fail(self.token, format!("expected '{}' in preprocessor expression, found {}", kind.text(), self.found()))
    }

    /// Reads operators of at least this precedence. Operands that are not `live` are only checked for syntax.
    fn binary(&mut self, least: u8, live: bool) -> Option<Value> {
        self.depth += 1;
        if self.depth > limits::CONDITION_NESTING {
            return self
                .fail(self.token, format!("#if expression nested more than {} deep", limits::CONDITION_NESTING));
        }
        let mut left = self.unary(live)?;
        while let own = precedence(self.token.kind)
            && own >= least
        {
            let (operator, holds) = (self.advance(), left.bits != 0);
            left = match operator.kind {
                TokenKind::AmpAmp => Value::signed(self.binary(own + 1, live && holds)?.bits != 0 && holds),
                TokenKind::PipePipe => Value::signed(self.binary(own + 1, live && !holds)?.bits != 0 || holds),
                TokenKind::Question => {
                    let then = self.binary(COMMA, live && holds)?;
                    self.expect(TokenKind::Colon)?;
                    let otherwise = self.binary(CONDITIONAL, live && !holds)?;
                    let is_unsigned = then.is_unsigned || otherwise.is_unsigned;
                    Value { bits: if holds { then.bits } else { otherwise.bits }, is_unsigned }
                }
                _ => {
                    let right = self.binary(own + 1, live)?;
                    self.apply(operator, left, right, live)?
                }
            };
        }
        self.depth -= 1;
        Some(left)
    }

    fn apply(&mut self, operator: Token, left: Value, right: Value, live: bool) -> Option<Value> {
        use TokenKind::*;
        let is_shift = matches!(operator.kind, ShiftLeft | ShiftRight);
        let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
        let (a, b) = (left.exact(is_unsigned), right.exact(if is_shift { right.is_unsigned } else { is_unsigned }));
        let exact = match operator.kind {
            EqualEqual => return Some(Value::signed(a == b)),
            BangEqual => return Some(Value::signed(a != b)),
            Less => return Some(Value::signed(a < b)),
            Greater => return Some(Value::signed(a > b)),
            LessEqual => return Some(Value::signed(a <= b)),
            GreaterEqual => return Some(Value::signed(a >= b)),
            Comma => {
                if live {
                    self.preprocessor.extension(operator.span, "comma operator in operand of #if");
                }
                return Some(right);
            }
            Slash | Percent if b == 0 && live => return self.fail(operator, "division by zero in #if"),
            Slash => a.checked_div(b).unwrap_or(0),
            Percent => a.checked_rem(b).unwrap_or(0),
            Star => a.wrapping_mul(b),
            Plus => a + b,
            Minus => a - b,
            Amp => a & b,
            Caret => a ^ b,
            Pipe => a | b,
            // As in gcc, a negative count shifts the other way.
            _ if (operator.kind == ShiftLeft) == (b >= 0) => a << b.abs().min(64),
            _ => a >> b.abs().min(64),
        };
        if live && !is_unsigned && i64::try_from(exact).is_err() {
            self.preprocessor.pedantic(operator.span, "integer overflow in preprocessor expression");
        }
        Some(Value { bits: exact as u64, is_unsigned })
    }

    fn unary(&mut self, live: bool) -> Option<Value> {
        use TokenKind::*;
        let token = self.token;
        let value = match token.kind {
            LeftParen => {
                self.advance();
                let value = self.binary(COMMA, live)?;
                return self.expect(RightParen).map(|_| value);
            }
            Plus | Minus | Tilde | Bang => {
                self.advance();
                let operand = self.binary(UNARY, live)?;
                return match token.kind {
                    Tilde => Some(Value { bits: !operand.bits, ..operand }),
                    Bang => Some(Value::signed(operand.bits == 0)),
                    _ => self.apply(token, Value::signed(0), operand, live),
                };
            }
            SmallInt => Value::signed(token.value),
            Number => self.number(token)?,
            CharLiteral => self.character(token)?,
            True => Value::signed(1),
            Identifier if token.name() == self.preprocessor.words.defined => self.defined()?,
            kind if kind.is_word() => self.undefined_name(token, live),
            Stray => {
                let context = &mut self.preprocessor.context;
                context.report(stray::diagnose(context.names.bytes(token.name()), token.span));
                return None;
            }
            _ => {
                return self
                    .fail(token, format!("expected a value in preprocessor expression, found {}", self.found()));
            }
        };
        self.advance();
        Some(value)
    }

    fn undefined_name(&mut self, token: Token, live: bool) -> Value {
        if live && token.kind != TokenKind::False && self.preprocessor.context.warns(Warning::Undef) {
            let message = format!("{} is not defined, evaluates to 0", self.found());
            self.preprocessor.context.report(Diagnostic::warning(Warning::Undef, token.span, message));
        }
        Value::signed(0)
    }

    /// "defined" (name | "(" name ")")
    fn defined(&mut self) -> Option<Value> {
        let first = self.preprocessor.next_written();
        let name = if first.kind == TokenKind::LeftParen { self.preprocessor.next_written() } else { first };
        if !name.kind.is_word() {
            return self.fail(name, "operator 'defined' requires an identifier");
        }
        if first.kind == TokenKind::LeftParen && self.preprocessor.next_written().kind != TokenKind::RightParen {
            return self.fail(name, "missing ')' after 'defined'");
        }
        Some(Value::signed(self.preprocessor.is_defined(name.name())))
    }

    fn number(&mut self, token: Token) -> Option<Value> {
        let spelling = self.preprocessor.context.names.bytes(token.name());
        if literal::is_floating(spelling) {
            return self.fail(token, "floating constant in preprocessor expression");
        }
        let integer = match literal::integer(spelling) {
            Ok(integer) if integer.is_imaginary => {
                return self.fail(token, "imaginary number in preprocessor expression");
            }
            Ok(integer) => integer,
            Err(message) => return self.fail(token, message),
        };
        let is_large = i64::try_from(integer.value).is_err();
        if u64::try_from(integer.value).is_err() {
            self.preprocessor.pedantic(token.span, "integer constant is too large for its type");
        } else if is_large && integer.is_decimal && !integer.is_unsigned {
            self.preprocessor.pedantic(token.span, "integer constant is so large that it is unsigned");
        }
        Some(Value { bits: integer.value as u64, is_unsigned: integer.is_unsigned || is_large })
    }

    fn character(&mut self, token: Token) -> Option<Value> {
        let (encoding, value) = literal::character(&mut self.preprocessor.context, token)?;
        let layout = &self.preprocessor.context.layout;
        let is_signed = encoding == Encoding::Plain || (encoding == Encoding::Wide && layout.wchar_is_signed);
        Some(Value { bits: value as u64, is_unsigned: !is_signed })
    }
}
