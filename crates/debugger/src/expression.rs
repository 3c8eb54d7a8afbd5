//! The expressions that name something in a stopped program.
//!
//! ```text
//! sum     = product (("+" | "-") product)*
//! product = unary (("*" | "/" | "%") unary)*
//! unary   = ("*" | "&" | "-") unary | primary ("[" sum "]" | "." name | "->" name)*
//! primary = number | name | "$" register | "(" sum ")"
//! ```

use debuginfo::{Encoding, Limits, Type, TypeId, Value, ValueKind};

use crate::Session;

const DEEPEST: usize = 100;

#[derive(Clone, Debug)]
pub enum Evaluated {
    Value(Value),
    Number(i128),
    /// With the type of what is there, if that is known.
    Address(u64, Option<TypeId>),
}

type Result<T = Evaluated> = std::result::Result<T, String>;

impl Evaluated {
    /// As the start of some memory: a pointer's target, a number, or where an array or a record is.
    pub fn address(&self) -> Result<u64> {
        match self {
            Evaluated::Value(value) => {
                value.bits.map(|bits| bits as u64).or(value.address).ok_or_else(|| unavailable(value))
            }
            Evaluated::Number(number) => Ok(*number as u64),
            Evaluated::Address(address, _) => Ok(*address),
        }
    }
}

impl std::fmt::Display for Evaluated {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Evaluated::Value(value) => value.fmt(out),
            Evaluated::Number(number) => number.fmt(out),
            Evaluated::Address(address, _) => write!(out, "{address:#x}"),
        }
    }
}

fn unavailable(value: &Value) -> String {
    format!("the value of '{}' is not available: {}", value.name, value.text)
}

impl Session {
    pub fn evaluate(&self, text: &str, frame: usize) -> Result {
        let mut parser = Parser { session: self, frame, rest: text, depth: 0 };
        let result = parser.sum()?;
        match parser.rest.trim() {
            "" => Ok(result),
            rest => Err(format!("cannot understand '{rest}'")),
        }
    }
}

struct Parser<'a> {
    session: &'a Session,
    frame: usize,
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn close(&mut self, token: &str) -> Result {
        let inner = self.sum()?;
        if self.take(token) { Ok(inner) } else { Err(format!("'{token}' is missing")) }
    }

    fn word(&mut self) -> Result<&'a str> {
        let text = self.rest.trim_start();
        let (word, rest) =
            text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()));
        self.rest = rest;
        if word.is_empty() { Err("a name or a number is missing".into()) } else { Ok(word) }
    }

    fn sum(&mut self) -> Result {
        let mut left = self.product()?;
        while let Some(sign) = [("+", 1), ("-", -1)].into_iter().find(|(token, _)| self.take(token)).map(|it| it.1) {
            let right = self.product()?;
            let right = self.number(&right)?.wrapping_mul(sign);
            left = match self.pointer(&left) {
                Some((address, ty)) => self.advance(address, ty, right),
                None => Evaluated::Number(self.number(&left)?.wrapping_add(right)),
            };
        }
        Ok(left)
    }

    fn product(&mut self) -> Result {
        let mut left = self.unary()?;
        while let Some(operator) = ["*", "/", "%"].into_iter().find(|token| self.take(token)) {
            let right = self.unary()?;
            let (first, second) = (self.number(&left)?, self.number(&right)?);
            left = Evaluated::Number(match operator {
                "*" => first.wrapping_mul(second),
                _ if second == 0 => return Err("division by zero".into()),
                "/" => first.wrapping_div(second),
                _ => first.wrapping_rem(second),
            });
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err("the expression is too long".into());
        }
        match ["*", "&", "-"].into_iter().find(|token| self.take(token)) {
            None => self.postfix(),
            Some(operator) => match (operator, self.unary()?) {
                ("*", operand) => self.element(&operand, 0),
                ("&", Evaluated::Value(Value { address: Some(address), ty, .. })) => {
                    Ok(Evaluated::Address(address, Some(ty)))
                }
                ("&", symbol @ Evaluated::Address(_, None)) => Ok(symbol),
                ("&", _) => Err("that is not in memory, so it has no address".into()),
                (_, operand) => Ok(Evaluated::Number(self.number(&operand)?.wrapping_neg())),
            },
        }
    }

    fn postfix(&mut self) -> Result {
        let mut operand = self.primary()?;
        while let Some(operator) = ["[", "->", "."].into_iter().find(|token| self.take(token)) {
            operand = match operator {
                "[" => self.close("]").and_then(|index| self.element(&operand, self.number(&index)?))?,
                // A variable of a class is a pointer, but is written with a dot.
                _ if self.pointer(&operand).is_some() => self.member(self.element(&operand, 0)?)?,
                _ => self.member(operand)?,
            };
        }
        Ok(operand)
    }

    fn primary(&mut self) -> Result {
        let (session, view) = (self.session, self.session.view(self.frame));
        if self.take("(") {
            return self.close(")");
        }
        if self.take("$") || self.take("%") {
            let (name, registers) = (self.word()?, session.process.registers());
            let index = registers.iter().position(|it| it.name.trim_start_matches(['%', '$']) == name);
            return match index.or_else(|| registers.iter().position(|it| it.is_stack_pointer && name == "sp")) {
                None if name == "pc" => Ok(Evaluated::Address(view.address(), None)),
                None => Err(format!("there is no register '{name}'")),
                Some(index) => Ok(Evaluated::Number(
                    view.register_at(index).ok_or("a call does not preserve that register")? as i128,
                )),
            };
        }
        let word = self.word()?;
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            let number = word.strip_prefix("0x").map_or(word.parse(), |digits| i128::from_str_radix(digits, 16));
            return number.map(Evaluated::Number).map_err(|_| format!("'{word}' is not a number"));
        }
        let variable = session.info.variable(word, view.address());
        let value =
            variable.map(|variable| Evaluated::Value(session.info.value(variable, view.frame(), Limits::default())));
        let symbol = || session.process.image().address_of(word).map(|address| Evaluated::Address(address, None));
        value.or_else(symbol).ok_or_else(|| format!("nothing here is named '{word}'"))
    }

    /// An array counts as a pointer to its first element.
    fn pointer(&self, operand: &Evaluated) -> Option<(u64, Option<TypeId>)> {
        match operand {
            Evaluated::Address(address, ty) => Some((*address, *ty)),
            Evaluated::Value(value) => match *self.session.info.types().bare(value.ty) {
                Type::Pointer(target) => Some((value.bits? as u64, Some(target))),
                Type::Array { element, .. } => Some((value.address?, Some(element))),
                _ => None,
            },
            Evaluated::Number(_) => None,
        }
    }

    fn advance(&self, address: u64, ty: Option<TypeId>, count: i128) -> Evaluated {
        let size = ty.and_then(|ty| self.session.info.size_of(ty, self.session.view(self.frame).frame()));
        let stride = size.map_or(1, |size| size / u64::from(self.session.process.facts().unit));
        Evaluated::Address(address.wrapping_add(stride.wrapping_mul(count as u64)), ty)
    }

    fn element(&self, operand: &Evaluated, index: i128) -> Result {
        match self.pointer(operand).map(|(address, ty)| self.advance(address, ty, index)) {
            Some(Evaluated::Address(address, Some(ty))) => {
                Ok(Evaluated::Value(self.session.value_at("", address, ty, self.frame, Limits::default())))
            }
            _ => Err("that is neither a pointer to a known type nor an array".into()),
        }
    }

    fn member(&mut self, record: Evaluated) -> Result {
        fn find(record: Value, name: &str) -> Option<Value> {
            let holds = |child: Value| {
                if child.name.is_empty() { find(child, name) } else { (child.name == name).then_some(child) }
            };
            record.children.into_iter().find_map(holds)
        }
        let name = self.word()?;
        match record {
            Evaluated::Value(value) if value.kind == ValueKind::Unavailable => Err(unavailable(&value)),
            Evaluated::Value(value) if let Some(member) = find(value.clone(), name) => Ok(Evaluated::Value(member)),
            _ => Err(format!("there is no member '{name}'")),
        }
    }

    fn number(&self, operand: &Evaluated) -> Result<i128> {
        let Evaluated::Value(value) = operand else {
            return if let Evaluated::Number(number) = operand {
                Ok(*number)
            } else {
                operand.address().map(i128::from)
            };
        };
        let spare = 128 - 8 * value.size.clamp(1, 16);
        match (value.bits, self.session.info.types().bare(value.ty)) {
            _ if value.kind == ValueKind::Unavailable => Err(unavailable(value)),
            (None, _) | (_, Type::Base { encoding: Encoding::Float | Encoding::Complex, .. }) => {
                Err(format!("'{}' is not an integer", value.type_name))
            }
            (Some(bits), Type::Base { encoding: Encoding::Signed | Encoding::SignedChar, .. } | Type::Enum { .. }) => {
                Ok((bits << spare) as i128 >> spare)
            }
            (Some(bits), _) => Ok(bits as i128),
        }
    }
}
