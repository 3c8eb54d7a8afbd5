//! Lines to statements.

use base::Spacing;
use base::{Context, Diagnostic, Span};
use ir::{BinaryOp, UnaryOp};

/// The words with which a line of full C is likely to start.
const KEYWORDS: &str = "int char void long short unsigned signed float double struct union enum typedef static extern \
    const return if else while for do switch goto";

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t [u8],
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Operand<'t> {
    Variable(Token<'t>),
    Number(i16),
}

pub enum Formula<'t> {
    Operand(Operand<'t>),
    Unary(UnaryOp, Operand<'t>),
    Binary(BinaryOp, Operand<'t>, Operand<'t>),
    /// The line has an error, which has been reported.
    Faulty,
}

pub struct Statement<'t> {
    pub variable: Token<'t>,
    /// `None` prints the variable.
    pub assigned: Option<Formula<'t>>,
}

type Outcome<T> = Result<T, Diagnostic>;

pub fn statements<'t>(text: &'t [u8], start: Span, context: &mut Context) -> Vec<Statement<'t>> {
    let (mut statements, mut offset) = (Vec::new(), 0);
    for line in text.split(|&byte| byte == b'\n') {
        let start = Span(start.0 + offset as u32);
        offset += line.len() + 1;
        let mut line =
            Line { text: line.trim_ascii_end(), position: 0, start, spacing: context.language.simple, variable: None };
        match line.statement() {
            Ok(statement) => statements.extend(statement),
            // One such message is enough, as nearly every line would get it.
            Err(fault) if line.is_full_c() => {
                let message = "this is full C, but Larc takes only simple C";
                let help = "each line is 'x = y op z ;', 'x = op y ;', 'x = y ;' or 'x ;', with no declarations, \
                    functions, comments or '#' lines; the other targets take full C";
                context.report(Diagnostic::fatal(fault.span, message).help(help));
                return Vec::new();
            }
            Err(fault) => {
                context.report(fault);
                statements
                    .extend(line.variable.map(|variable| Statement { variable, assigned: Some(Formula::Faulty) }));
            }
        }
    }
    statements
}

struct Line<'t> {
    text: &'t [u8],
    position: usize,
    start: Span,
    spacing: Option<Spacing>,
    /// The one being assigned.
    variable: Option<Token<'t>>,
}

/// The length of the letters, digits and underscores that start `text`.
fn word_length(text: &[u8]) -> usize {
    let valid = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    valid.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(valid.len())
}

impl<'t> Line<'t> {
    fn is_full_c(&self) -> bool {
        let text = self.text.trim_ascii_start();
        let first = &text[..word_length(text)];
        let is_call = text[first.len()..].trim_ascii_start().starts_with(b"(");
        let starts_like_c = [&b"#"[..], b"//", b"/*", b"{"].iter().any(|start| text.starts_with(start));
        starts_like_c
            || is_call
            || self.variable.is_none() && KEYWORDS.split_ascii_whitespace().any(|word| word.as_bytes() == first)
    }

    /// The next token, which is empty at the end. With `is_signed`, a minus belongs to the digits just after it.
    fn peek(&self, is_signed: bool) -> Token<'t> {
        let rest = self.text[self.position..].trim_ascii_start();
        let word = |skipped: usize| skipped + word_length(&rest[skipped..]);
        let length = match rest {
            [] => 0,
            [b'-', b'0'..=b'9', ..] if is_signed => word(1),
            _ if let length @ 1.. = word(0) => length,
            [_, further @ ..] => 1 + further.iter().take_while(|&byte| byte & 0xc0 == 0x80).count(),
        };
        Token { text: &rest[..length], span: Span(self.start.0 + (self.text.len() - rest.len()) as u32) }
    }

    fn take(&mut self, token: Token<'t>) -> Outcome<Token<'t>> {
        let offset = (token.span.0 - self.start.0) as usize;
        if self.spacing == Some(Spacing::Required) && offset == self.position && offset > 0 {
            return Err(Diagnostic::error(token.span, format!("expected a space before '{}'", token.spelling())));
        }
        self.position = offset + token.text.len();
        Ok(token)
    }

    fn expected<T>(&self, what: &str) -> Outcome<T> {
        let token = self.peek(false);
        Err(Diagnostic::error(
            token.span,
            match token.text {
                [] => format!("expected {what} at the end of the line"),
                _ => format!("expected {what} before '{}'", token.spelling()),
            },
        ))
    }

    fn eat(&mut self, mark: &str) -> Outcome<bool> {
        let token = self.peek(false);
        if token.text == mark.as_bytes() { self.take(token).map(|_| true) } else { Ok(false) }
    }

    /// `None` for an empty line.
    fn statement(&mut self) -> Outcome<Option<Statement<'t>>> {
        let variable = match self.peek(false) {
            Token { text: [], .. } => return Ok(None),
            token if token.is_name() => self.take(token)?,
            _ => return self.expected("a variable"),
        };
        self.variable = (self.peek(false).text == b"=").then_some(variable);
        let assigned = if self.eat("=")? { Some(self.formula()?) } else { None };
        if !self.eat(";")? {
            return self.expected(match assigned {
                None => "'=' or ';'",
                Some(Formula::Operand(_)) => "one of + - * / % & | or ';'",
                Some(_) => "';' (a statement has at most one operator)",
            });
        }
        if self.position < self.text.len() {
            return self.expected("the end of the line (simple C has one statement on each, and no comments)");
        }
        Ok(Some(Statement { variable, assigned }))
    }

    fn formula(&mut self) -> Outcome<Formula<'t>> {
        let first = self.peek(true);
        if let [sign @ (b'-' | b'~')] = first.text {
            self.take(first)?;
            return Ok(Formula::Unary(if *sign == b'-' { UnaryOp::Neg } else { UnaryOp::Not }, self.operand()?));
        }
        let (left, operator) = (self.operand()?, self.peek(false));
        let op = match operator.text {
            b"+" => BinaryOp::Add,
            b"-" => BinaryOp::Sub,
            b"*" => BinaryOp::Mul,
            b"/" => BinaryOp::SignedDiv,
            b"%" => BinaryOp::SignedRem,
            b"&" => BinaryOp::And,
            b"|" => BinaryOp::Or,
            _ => return Ok(Formula::Operand(left)),
        };
        self.take(operator)?;
        Ok(Formula::Binary(op, left, self.operand()?))
    }

    fn operand(&mut self) -> Outcome<Operand<'t>> {
        let token = self.peek(true);
        let digits = token.text.strip_prefix(b"-").unwrap_or(token.text);
        if token.is_name() {
            return self.take(token).map(Operand::Variable);
        } else if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return self.expected("a variable or a decimal integer");
        }
        match self.take(token)?.spelling().parse::<i32>() {
            Ok(number @ -0x8000..=0xffff) => Ok(Operand::Number(number as i16)),
            _ => {
                Err(Diagnostic::error(token.span, format!("the constant {} does not fit in 16 bits", token.spelling())))
            }
        }
    }
}

impl<'t> Token<'t> {
    fn is_name(&self) -> bool {
        word_length(self.text) > 0 && !self.text[0].is_ascii_digit()
    }

    pub fn spelling(&self) -> std::borrow::Cow<'t, str> {
        String::from_utf8_lossy(self.text)
    }
}
