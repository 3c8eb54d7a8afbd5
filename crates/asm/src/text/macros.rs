//! What decides which statements are assembled: conditionals, macros, repetition and included files.
//!
//! A macro's body is text, and its arguments are substituted as text before the result is assembled.

use std::rc::Rc;

use base::Span;
use rustc_hash::FxHashMap;

use super::parser::{Statements, is_name_byte, show, token_length};
use super::{Assembler, Origin, Outcome, Parser};
use crate::Isa;

const DEEPEST_EXPANSION: u32 = 100;
/// The most that macros and repetition may make of one file: text, bytes of sections, and bookkeeping.
const MOST_EXPANDED_BYTES: usize = 1 << 28;
/// What a statement, an open field, a symbol or a pending operation counts for.
const ITEM_BYTES: usize = 32;
const TOO_MUCH: &str = "macros and repetition make too much text and code; the limit is 256 MiB";

struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    takes_rest: bool,
}

struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// No branch has been taken so far.
    Waiting,
    /// One has, or the whole conditional is being skipped.
    Done,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Leaving {
    #[default]
    Nothing,
    Macro,
    Everything,
}

#[derive(Default)]
pub(super) struct Macros {
    defined: FxHashMap<Vec<u8>, Rc<Macro>>,
    conditionals: Vec<(Branch, Span)>,
    leaving: Leaving,
    depth: u32,
    call_count: u32,
    expanded_bytes: usize,
    /// The size of the scope when it was last counted.
    scope_size: usize,
}

impl Macros {
    pub fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|&(branch, _)| branch != Branch::Taken)
    }

    pub fn is_leaving(&self) -> bool {
        self.leaving != Leaving::Nothing
    }

    pub fn leave_everything(&mut self) {
        self.leaving = Leaving::Everything;
    }

    pub fn count_statement(&mut self) {
        self.count_output(0, 1);
    }

    pub fn count_output(&mut self, bytes: usize, items: usize) {
        if self.depth > 0 {
            self.expanded_bytes += bytes + items * ITEM_BYTES;
        }
    }

    pub fn open_conditional(&self) -> Option<Span> {
        self.conditionals.last().map(|&(_, span)| span)
    }
}

impl<T: Isa> Assembler<'_, T> {
    /// Handles the statement if it is one of this module's, or is being skipped. Returns whether it did.
    pub(super) fn control(&mut self, name: &[u8], operands: &[u8], rest: &mut Statements) -> Outcome<bool> {
        if self.conditional(name, operands)? || self.macros.is_skipping() {
            return Ok(true);
        }
        if let Some(called) = self.macros.defined.get(name).cloned() {
            return self.call(&called, operands).map(|()| true);
        }
        let parser = &mut Parser::new(operands, &mut self.scope);
        match name {
            b".macro" => {
                let body = take_body(rest, &[".macro"], ".endm")?.to_vec();
                let name = parser.expect_name()?.to_ascii_lowercase();
                if self.macros.defined.contains_key(&name) {
                    return Err(format!("the macro '{}' is already defined", show(&name)));
                }
                self.macros.defined.insert(name, Rc::new(Macro { parameters: parameters(parser)?, body }));
            }
            b".purgem" => _ = self.macros.defined.remove(&parser.expect_name()?.to_ascii_lowercase()),
            b".exitm" => self.macros.leaving = Leaving::Macro,
            b".end" => self.macros.leaving = Leaving::Everything,
            b".rept" | b".rep" | b".irp" | b".irpc" => {
                let body = take_body(rest, &[".rept", ".rep", ".irp", ".irpc"], ".endr")?;
                self.repeat(name, operands, body)?;
            }
            b".include" => {
                let file = super::data::read_file(parser, self.host)?;
                self.expand(&base::text::plain(&file).map_err(|fault| fault.to_string())?)?;
            }
            b".endm" | b".endr" => return Err(format!("there is nothing for '{}' to end", show(name))),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn conditional(&mut self, name: &[u8], operands: &[u8]) -> Outcome<bool> {
        let (skipping, span) = (self.macros.is_skipping(), self.scope.span);
        let conditionals = &mut self.macros.conditionals;
        let test = match name {
            [b'.', b'i', b'f', test @ ..] => {
                conditionals.push((if skipping { Branch::Done } else { Branch::Waiting }, span));
                Some(test)
            }
            b".elseif" => Some(&b""[..]),
            b".else" => None,
            b".endif" => return conditionals.pop().map(|_| true).ok_or_else(|| "there is no '.if' to end".into()),
            _ => return Ok(false),
        };
        let (branch, _) = conditionals.last_mut().ok_or("there is no '.if' before this")?;
        let parser = &mut Parser::new(operands, &mut self.scope);
        *branch = match *branch {
            Branch::Waiting if test.map_or(Ok(true), |test| holds(test, parser))? => Branch::Taken,
            Branch::Waiting => Branch::Waiting,
            Branch::Taken | Branch::Done => Branch::Done,
        };
        Ok(true)
    }

    pub(super) fn check_expansion(&mut self) -> Outcome {
        let size = self.scope.size();
        let added = size - std::mem::replace(&mut self.macros.scope_size, size);
        self.macros.count_output(0, added);
        if self.macros.expanded_bytes > MOST_EXPANDED_BYTES { Err(self.give_up(TOO_MUCH)) } else { Ok(()) }
    }

    /// Assembles text that the current statement has made.
    fn expand(&mut self, text: &[u8]) -> Outcome {
        if self.macros.is_leaving() {
            return Ok(());
        } else if self.macros.depth >= DEEPEST_EXPANSION {
            return Err(self.give_up(&format!("macros and '.include' are nested more than {DEEPEST_EXPANSION} deep")));
        }
        self.macros.expanded_bytes += text.len() + 16;
        self.check_expansion()?;
        let span = self.scope.span;
        self.macros.depth += 1;
        self.run(text, Origin::Within(span));
        self.macros.depth -= 1;
        self.scope.span = span;
        Ok(())
    }

    fn call(&mut self, called: &Macro, mut text: &[u8]) -> Outcome {
        let mut values = vec![&b""[..]; called.parameters.len()];
        let mut next = 0;
        while !text.trim_ascii().is_empty() {
            let named = called.parameters.iter().enumerate().find_map(|(index, parameter)| {
                let value = text.trim_ascii().strip_prefix(&parameter.name[..])?.trim_ascii().strip_prefix(b"=")?;
                (!value.starts_with(b"=")).then_some((index, value))
            });
            (next, text) = named.unwrap_or((next, text));
            let parameter = called.parameters.get(next).ok_or("the macro does not take so many arguments")?;
            values[next] =
                if parameter.takes_rest { std::mem::take(&mut text).trim_ascii() } else { take_argument(&mut text) };
            next += 1;
        }
        let mut bindings = Vec::new();
        for (parameter, value) in called.parameters.iter().zip(values) {
            if value.is_empty() && parameter.is_required {
                return Err(format!("the macro needs a value for '{}'", show(&parameter.name)));
            }
            bindings.push((&parameter.name[..], if value.is_empty() { &parameter.default } else { value }));
        }
        let text = substitute(&called.body, &bindings, self.macros.call_count);
        self.macros.call_count += 1;
        let open = self.macros.conditionals.len();
        self.expand(&text)?;
        if self.macros.leaving == Leaving::Macro {
            self.macros.leaving = Leaving::Nothing;
            self.macros.conditionals.truncate(open);
        }
        Ok(())
    }

    fn repeat(&mut self, directive: &[u8], operands: &[u8], body: &[u8]) -> Outcome {
        let parser = &mut Parser::new(operands, &mut self.scope);
        if directive.starts_with(b".rep") {
            let count = parser.constant()?;
            if count.saturating_mul(body.len() as i64 + 16) > MOST_EXPANDED_BYTES as i64 {
                return Err(TOO_MUCH.into());
            }
            return (0..count).try_for_each(|_| self.expand(body));
        }
        let name = parser.expect_name()?.into_owned();
        parser.eat(b',');
        let mut text = parser.rest().trim_ascii();
        let mut values = vec![take_argument(&mut text)];
        values.extend(std::iter::from_fn(|| (!text.is_empty()).then(|| take_argument(&mut text))));
        if directive == b".irpc" {
            values = values.iter().flat_map(|value| value.chunks(1)).collect();
        }
        values.iter().try_for_each(|value| {
            if self.macros.is_leaving() {
                return Ok(());
            }
            self.expand(&substitute(body, &[(&name, value)], self.macros.call_count))
        })
    }
}

/// Whether the condition of `.if` followed by `test` holds.
fn holds(test: &[u8], parser: &mut Parser) -> Outcome<bool> {
    let holds = match test {
        b"" | b"ne" => parser.constant()? != 0,
        b"eq" => parser.constant()? == 0,
        b"lt" => parser.constant()? < 0,
        b"le" => parser.constant()? <= 0,
        b"gt" => parser.constant()? > 0,
        b"ge" => parser.constant()? >= 0,
        b"def" | b"ndef" | b"notdef" => {
            let name = parser.expect_name()?;
            parser.scope.find(&name).is_some_and(|symbol| parser.scope.is_defined(symbol)) == (test == b"def")
        }
        b"b" | b"nb" => return Ok(parser.peek().is_none() == (test == b"b")),
        b"c" | b"nc" | b"eqs" | b"nes" => {
            let left = parser.take_while(|byte| byte != b',').trim_ascii();
            parser.expect(b',')?;
            return Ok((left == parser.rest().trim_ascii()) == matches!(test, b"c" | b"eqs"));
        }
        _ => return Err(format!("unknown directive '.if{}'", show(test))),
    };
    parser.end().map(|()| holds)
}

/// parameters = (","? name (":req" | ":vararg")? ("=" default)?)*
fn parameters(parser: &mut Parser) -> Outcome<Vec<Parameter>> {
    let mut parameters = Vec::new();
    while parser.eat(b',') || parser.peek().is_some() {
        let name = parser.expect_name()?.into_owned();
        let is_qualified = parser.eat(b':');
        let is_required = is_qualified && parser.eat_word("req");
        let takes_rest = is_qualified && parser.eat_word("vararg");
        let mut default = Vec::new();
        if parser.eat(b'=') {
            let mut text = parser.rest();
            default = take_argument(&mut text).to_vec();
            let length = parser.rest().len() - text.len();
            parser.skip(length);
        }
        parameters.push(Parameter { name, default, is_required, takes_rest });
    }
    Ok(parameters)
}

/// Takes the text up to the directive `end` that matches, counting nested `starts`.
fn take_body<'t>(statements: &mut Statements<'t>, starts: &[&str], end: &str) -> Outcome<&'t [u8]> {
    let (start, mut depth) = (statements.position, 0);
    while let Some((offset, statement)) = statements.next() {
        let is_word_byte = |byte: &u8| is_name_byte(*byte) || *byte == b':';
        let mut words = statement.split(|byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
        let word = words.find(|word| !word.ends_with(b":")).unwrap_or_default();
        if starts.iter().any(|start| word.eq_ignore_ascii_case(start.as_bytes())) {
            depth += 1;
        } else if word.eq_ignore_ascii_case(end.as_bytes()) {
            if depth == 0 {
                let labels = statement.iter().rposition(|&byte| byte == b':').map_or(0, |colon| colon + 1);
                return Ok(&statements.text[start..offset + labels]);
            }
            depth -= 1;
        }
    }
    Err(format!("there is no '{end}' to end this"))
}

/// Takes one argument and the comma after it. Space also ends an argument, except in brackets or beside an operator.
fn take_argument<'t>(text: &mut &'t [u8]) -> &'t [u8] {
    let whole = text.trim_ascii();
    let is_operator = |byte: Option<&u8>| byte.is_some_and(|byte| b"+-*/<>=&|^".contains(byte));
    let (mut end, mut depth) = (0, 0);
    while let Some(&byte) = whole.get(end) {
        let (before, after) = whole.split_at(end);
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            b',' if depth <= 0 => break,
            b' ' | b'\t' | b'\x0c'
                if depth <= 0
                    && !is_operator(before.trim_ascii().last())
                    && !is_operator(after.trim_ascii().first()) =>
            {
                break;
            }
            _ => {}
        }
        end += token_length(after);
    }
    let (argument, rest) = (&whole[..end], whole[end..].trim_ascii());
    *text = rest.strip_prefix(b",").unwrap_or(rest);
    argument.strip_prefix(b"\"").and_then(|inner| inner.strip_suffix(b"\"")).unwrap_or(argument)
}

/// Replaces `\name` by its value, `\@` by `call_count`, and `\()` by nothing.
fn substitute(mut body: &[u8], bindings: &[(&[u8], &[u8])], call_count: u32) -> Vec<u8> {
    let (mut text, count) = (Vec::with_capacity(body.len()), call_count.to_string());
    // Text past the limit is never assembled.
    while let Some(backslash) = memchr::memchr(b'\\', body).filter(|_| text.len() <= MOST_EXPANDED_BYTES) {
        text.extend_from_slice(&body[..backslash]);
        let rest = &body[backslash + 1..];
        let name = &rest[..rest.iter().take_while(|&&byte| is_name_byte(byte)).count()];
        let (value, length) = match (rest, bindings.iter().find(|binding| binding.0 == name)) {
            (_, Some(&(_, value))) => (value, name.len()),
            ([b'@', ..], _) => (count.as_bytes(), 1),
            ([b'(', b')', ..], _) => (&b""[..], 2),
            _ => (&b"\\"[..], 0),
        };
        text.extend_from_slice(value);
        body = &rest[length..];
    }
    text.extend_from_slice(body);
    text
}
