//! Directives that put bytes in a section: numbers, strings, padding and files.

use base::Span;
use link::elf;
use link::fixup::{Base, Field, Range, store};

use super::parser::{integer, is_name_byte, show};
use super::scope::Scope;
use super::{Host, MOST_BYTES, Outcome, Output, Parser, TOO_MANY_BYTES, Value};
use crate::Isa;
use crate::code::Position;
use crate::leb::push_padded;

const LARGEST_ALIGNMENT_LOG2: u8 = 24;
pub(super) const LARGEST_SPACE: u64 = 1 << 46;
pub(super) const NO_ROOM: &str = "the sections do not fit in the address space";
/// More zeros than this are counted rather than stored.
const MOST_STORED_ZEROS: u64 = 4096;

/// Bytes whose number depends on `value`, which may have to wait for the layout.
pub(super) struct Space {
    pub stream: u32,
    pub position: Position,
    pub value: Value,
    pub kind: SpaceKind,
    pub span: Span,
}

pub(super) enum SpaceKind {
    /// The value is how often the pattern is repeated.
    Fill(Vec<u8>),
    /// The value is the address to pad to, with this byte.
    Origin(u8),
    /// The value itself, in as many bytes as it takes.
    Leb { signed: bool },
}

impl SpaceKind {
    /// What is repeated, if anything is.
    pub fn pattern(&self) -> Option<&[u8]> {
        match self {
            SpaceKind::Fill(pattern) => Some(pattern),
            SpaceKind::Origin(byte) => Some(std::slice::from_ref(byte)),
            SpaceKind::Leb { .. } => None,
        }
    }
}

pub(super) fn checked_size(size: i64) -> Outcome<u64> {
    u64::try_from(size)
        .ok()
        .filter(|&size| size <= LARGEST_SPACE)
        .ok_or_else(|| format!("{size} is not a possible size"))
}

/// The size of `count` copies of `pattern`.
pub(super) fn fill_size(count: i64, pattern: &[u8]) -> Outcome<u64> {
    let size = checked_size(count.saturating_mul(pattern.len() as i64))?;
    if size > MOST_BYTES.into() && !is_zero(pattern) { Err(TOO_MANY_BYTES.into()) } else { Ok(size) }
}

pub(super) fn is_zero(pattern: &[u8]) -> bool {
    pattern.iter().all(|&byte| byte == 0)
}

/// The exponent of an alignment in bytes.
pub(super) fn checked_alignment(bytes: i64) -> Outcome<u8> {
    match bytes {
        0 => Ok(0),
        1.. if bytes.count_ones() == 1 && bytes <= 1 << LARGEST_ALIGNMENT_LOG2 => Ok(bytes.ilog2() as u8),
        _ => Err(format!("an alignment must be a power of two, up to 2 to the {LARGEST_ALIGNMENT_LOG2}")),
    }
}

impl Output {
    /// Returns whether `name` is one of these directives.
    pub(super) fn data_directive(
        &mut self,
        name: &[u8],
        parser: &mut Parser,
        isa: &impl Isa,
        host: &mut dyn Host,
    ) -> Outcome<bool> {
        let facts = isa.facts();
        match name {
            b".byte" => self.integers(parser, 1, isa),
            b".short" | b".value" | b".hword" | b".half" | b".2byte" | b".uahalf" => self.integers(parser, 2, isa),
            b".long" | b".int" | b".4byte" | b".uaword" | b".inst" => self.integers(parser, 4, isa),
            b".quad" | b".xword" | b".8byte" | b".uaxword" => self.integers(parser, 8, isa),
            b".word" => self.integers(parser, facts.word_size, isa),
            b".dc.a" => self.integers(parser, facts.machine.word_size, isa),
            b".octa" => self.literals(parser, 16, |word| integer(word.as_bytes())),
            b".float" | b".single" => self.literals(parser, 4, |word| Some(word.parse::<f32>().ok()?.to_bits().into())),
            b".double" => self.literals(parser, 8, |word| Some(word.parse::<f64>().ok()?.to_bits().into())),
            b".uleb128" | b".sleb128" => parser.list(|parser| self.leb(parser, name == b".sleb128")),
            b".ascii" => self.strings(parser, false),
            b".asciz" | b".string" | b".string8" => self.strings(parser, true),
            b".zero" | b".space" | b".skip" => {
                let count = parser.expression()?;
                let byte = parser.optional_constant()?.unwrap_or(0);
                self.fill(parser, count, &[byte as u8])
            }
            b".fill" => {
                let count = parser.expression()?;
                let mut pattern = vec![0; parser.optional_constant()?.unwrap_or(1).clamp(0, 8) as usize];
                store(&mut pattern, (parser.optional_constant()?.unwrap_or(0) as u32).into(), facts.machine.big_endian);
                self.fill(parser, count, &pattern)
            }
            b".org" => {
                let address = parser.expression()?;
                let byte = parser.optional_constant()?.unwrap_or(0);
                self.origin(parser, address, byte as u8)
            }
            b".p2align" => self.alignment(parser, true),
            b".balign" => self.alignment(parser, false),
            b".align" => self.alignment(parser, facts.aligns_by_exponent),
            b".ltorg" | b".pool" => {
                self.place_literals(parser.scope);
                Ok(())
            }
            b".incbin" => self.binary_file(parser, host),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn integers(&mut self, parser: &mut Parser, size: u8, isa: &impl Isa) -> Outcome {
        let (field, big_endian) = (Field::whole(size, Range::Either), isa.facts().machine.big_endian);
        parser.list(|parser| {
            self.mark(parser.scope);
            let value = parser.expression()?;
            let (value, code) = (parser.narrowed(value), self.code());
            if let Some(number) = value.as_number() {
                if let Err(error) = field.patch(code.window(), number, big_endian) {
                    if isa.facts().dialect.is_some() {
                        return Err(error.to_string());
                    }
                    parser.warn(format!("{error}, so only its low bits are kept"));
                    store(&mut code.window()[..size as usize], number as u64, big_endian);
                }
            } else {
                let kind = match value.modifier {
                    Some(modifier) => isa.modified_data(size, modifier),
                    None => parser.scope.builder.data_kind(size, Base::Zero),
                };
                let kind = kind.ok_or_else(|| format!("this value cannot be stored in {size} bytes"))?;
                code.refer(0, kind, value.anchor, value.offset as i32);
                code.window().fill(0);
            }
            code.advance(size.into());
            Ok(())
        })
    }

    /// Numbers that are not expressions: they are too wide, or not integers.
    fn literals(&mut self, parser: &mut Parser, size: u8, read: impl Fn(&str) -> Option<u128>) -> Outcome {
        parser.list(|parser| {
            let word = show(parser.take_while(|byte| is_name_byte(byte) || matches!(byte, b'+' | b'-')));
            let digits = ["0f", "0d", "0r"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(&word);
            let bits = read(digits).ok_or_else(|| format!("'{word}' is not a number"))?;
            let bytes = crate::placement::constant_bytes(bits, size, parser.scope.builder.machine().big_endian);
            self.code().push(&bytes[..size as usize]);
            Ok(())
        })
    }

    pub(super) fn strings(&mut self, parser: &mut Parser, ends_with_zero: bool) -> Outcome {
        parser.list(|parser| {
            self.code().push(&parser.string()?);
            while parser.peek() == Some(b'"') {
                self.code().push(&parser.string()?);
            }
            self.code().push(if ends_with_zero { &[0] } else { &[] });
            Ok(())
        })
    }

    fn add_space(&mut self, scope: &Scope, value: Value, kind: SpaceKind, size: u64) {
        let (stream, position, tag) = (self.sections.current as u32, self.code().position(), self.spaces.len() as u32);
        self.code().space(size, tag);
        self.spaces.push(Space { stream, position, value, kind, span: scope.span });
    }

    fn leb(&mut self, parser: &mut Parser, signed: bool) -> Outcome {
        self.mark(parser.scope);
        let value = parser.expression()?;
        match value.as_number() {
            Some(number) => {
                let mut bytes = Vec::new();
                push_padded(&mut bytes, number, signed, 0);
                self.code().push(&bytes);
            }
            None => self.add_space(parser.scope, value, SpaceKind::Leb { signed }, 1),
        }
        Ok(())
    }

    pub(super) fn fill(&mut self, parser: &mut Parser, count: Value, pattern: &[u8]) -> Outcome {
        match count.as_number().map(|count| fill_size(count, pattern)).transpose()? {
            Some(size) if size <= MOST_STORED_ZEROS => {
                self.code().push(&pattern.repeat(size as usize / pattern.len().max(1)))
            }
            size => {
                let size = size.unwrap_or(0);
                self.known_space = self.known_space.saturating_add(size);
                if self.known_space > LARGEST_SPACE {
                    return Err(NO_ROOM.into());
                }
                self.add_space(parser.scope, count, SpaceKind::Fill(pattern.to_vec()), size);
            }
        }
        Ok(())
    }

    pub(super) fn origin(&mut self, parser: &mut Parser, address: Value, byte: u8) -> Outcome {
        self.add_space(parser.scope, address, SpaceKind::Origin(byte), 0);
        Ok(())
    }

    /// alignment = amount ("," fill? ("," most)?)?
    fn alignment(&mut self, parser: &mut Parser, by_exponent: bool) -> Outcome {
        let amount = parser.constant()?;
        let log2 = checked_alignment(if by_exponent { 1 << amount.clamp(0, 62) } else { amount })?;
        let fill = parser.optional_constant()?.map(|fill| fill as u8);
        let most = parser.optional_constant()?.and_then(|most| u32::try_from(most).ok()).filter(|&most| most > 0);
        self.align(parser.scope, log2, most.unwrap_or(u32::MAX), fill);
        Ok(())
    }

    pub(super) fn align(&mut self, scope: &mut Scope, log2: u8, max_skip: u32, fill: Option<u8>) {
        let section = self.section(scope);
        section.align = section.align.max(1 << log2);
        let fill = if section.flags.contains(elf::SHF_EXECINSTR) { fill } else { fill.or(Some(0)) };
        if log2 > 0 {
            self.code().align(log2, max_skip, fill);
        }
    }

    /// file = path ("," skip ("," count)?)?
    fn binary_file(&mut self, parser: &mut Parser, host: &mut dyn Host) -> Outcome {
        let bytes = read_file(parser, host)?;
        let rest = bytes.get(parser.optional_constant()?.unwrap_or(0) as usize..);
        let count = parser.optional_constant()?;
        let part = rest.and_then(|rest| rest.get(..count.map_or(rest.len(), |count| count as usize)));
        self.code().push(part.ok_or("the file is not that long")?);
        Ok(())
    }
}

/// Reads the file whose quoted path is next.
pub(super) fn read_file(parser: &mut Parser, host: &mut dyn Host) -> Outcome<Vec<u8>> {
    let path = show(&parser.string()?).into_owned();
    let bytes = host.read(&path).map_err(|error| format!("cannot read '{path}': {error}"))?;
    if bytes.len() > MOST_BYTES as usize { Err(format!("'{path}' is larger than 1 GiB")) } else { Ok(bytes) }
}
