//! Text to objects and programs. It reads what the course's tools of 2020 and of later years write.

use link::bare::{Line, empty_program, lines};
use link::elf::{self, RelocationType, SectionFlags, SectionType};
use link::fixup::Base;
use link::model::{Binding, Place, Relocation, Section, Symbol};
use link::{Malformed, Object};
use rustc_hash::FxHashMap;

use super::{EXTENSION, FIRST_LINE, SEGMENTS};
use crate::coding::offset_of;
use crate::machine::*;
use crate::table::{BY_OPCODE, Mode};

type Outcome<T = ()> = Result<T, Malformed>;

/// No address, size or alignment in a file may exceed this.
const LARGEST: u64 = 1 << 32;
const ZEROS: usize = 2;

pub fn read_object(text: &[u8]) -> Outcome<Object<'static>> {
    let mut texts = lines(text).map(|line| line.text.trim_ascii_end()).filter(|text| !text.is_empty());
    match texts.next() {
        Some(first) if first == FIRST_LINE.as_bytes() => Err(Malformed("this is a program, not an object".into())),
        Some([b'#', ..]) => Reader::read(text, false).map(|reader| reader.object),
        _ => Err(Malformed("this is not a ULM object; 'ulmas' makes one from assembly".into())),
    }
}

/// Also reads an object that needs nothing from another.
pub fn read_program(text: &[u8]) -> Outcome<Object<'static>> {
    let reader = Reader::read(text, true)?;
    if reader.object.sections[0].size() == 0 {
        return Err(Malformed("there are no instructions in this file".into()));
    }
    reader.check_defined()?;
    Ok(reader.object)
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Contents,
    Symbols,
    Fixups,
}

struct Reader<'t> {
    object: Object<'static>,
    is_program: bool,
    /// The linker wrote the file, so its globals have addresses rather than offsets.
    is_linked: bool,
    part: Part,
    /// The section that bytes go to, and the size that a further one must reach.
    section: usize,
    sizes: Vec<u64>,
    /// The address of each segment's first byte, once that is known.
    starts: [Option<u64>; 3],
    globals: FxHashMap<&'t [u8], u32>,
    /// The symbols for the sections' starts.
    origins: FxHashMap<u32, u32>,
}

/// The words of one line.
struct Words<'t> {
    line: Line<'t>,
    rest: &'t [u8],
}

impl<'t> Words<'t> {
    fn next(&mut self, what: &str) -> Outcome<&'t [u8]> {
        let text = self.rest.trim_ascii_start();
        let word;
        (word, self.rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
        if word.is_empty() { Err(self.line.fault(word, format!("expected {what}"))) } else { Ok(word) }
    }

    fn number(&mut self, what: &str, most: u64) -> Outcome<u64> {
        let word = self.next(what)?;
        number(word)
            .filter(|&number| number <= most)
            .ok_or_else(|| self.line.fault(word, format!("expected {what} of at most {most}")))
    }

    fn alignment(&mut self) -> Outcome<u64> {
        let (rest, align) = (self.rest.trim_ascii_start(), self.number("an alignment", 1 << 24)?.max(1));
        if align.is_power_of_two() {
            Ok(align)
        } else {
            Err(self.line.fault(rest, "an alignment must be a power of two"))
        }
    }
}

fn number(word: &[u8]) -> Option<u64> {
    let word = str::from_utf8(word).ok()?;
    word.strip_prefix("0x").map_or_else(|| word.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

impl<'t> Reader<'t> {
    fn read(text: &'t [u8], is_program: bool) -> Outcome<Self> {
        let (object, globals, origins) = (empty_program(&ULM), FxHashMap::default(), FxHashMap::default());
        let (is_linked, part, sizes, starts) =
            (false, Part::Contents, vec![0; 3], [is_program.then_some(0), None, None]);
        let mut reader = Reader { object, is_program, is_linked, part, section: 0, sizes, starts, globals, origins };
        lines(text).try_for_each(|line| reader.line(line))?;
        reader
            .object
            .sections
            .iter_mut()
            .zip(&reader.sizes)
            .for_each(|(section, &size)| section.contents.grow_to(size));
        let record: Vec<u8> =
            lines(text).filter_map(|line| line.prototype()).flat_map(|line| [line, &[0]].concat()).collect();
        if !record.is_empty() {
            let section = Section::named(base::prototypes::SECTION.as_bytes());
            reader.object.add_section(Section { contents: link::Contents::new(record), ..section });
        }
        Ok(reader)
    }

    fn line(&mut self, line: Line<'t>) -> Outcome {
        let text = line.text.trim_ascii_start();
        let text = text.strip_prefix(EXTENSION.as_bytes()).unwrap_or(text);
        let words = &mut Words { line, rest: text };
        match (text, self.part) {
            ([], _) => Ok(()),
            _ if line.prototype().is_some() => Ok(()),
            ([b'#', ..], _) => self.header(words),
            (_, Part::Contents) => self.contents(line, text),
            (_, Part::Symbols) => self.symbol(words),
            (_, Part::Fixups) => self.fixup(words),
        }
    }

    /// A header or a comment.
    fn header(&mut self, words: &mut Words<'t>) -> Outcome {
        match words.next("a header")? {
            b"#!/usr/bin/env" => self.is_linked = true,
            b"#SYMTAB" => self.part = Part::Symbols,
            b"#FIXUPS" => self.part = Part::Fixups,
            b"#SECTION" => self.further_section(words)?,
            b"#DETAILS" => self.details(words)?,
            word if let Some(segment) = SEGMENTS.iter().position(|it| it.0.as_bytes() == word) => {
                if segment < self.section || self.part != Part::Contents {
                    return Err(words.line.fault(word, "the order is #TEXT, #DATA, #BSS, #SYMTAB, #FIXUPS"));
                }
                (self.section, self.object.sections[segment].align) = (segment, words.alignment()?);
                if self.is_program {
                    self.starts[segment] =
                        Some(self.end_before(segment).next_multiple_of(self.object.sections[segment].align));
                }
                if segment == ZEROS {
                    self.sizes[segment] = words.number("a size", LARGEST)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Where the segments before this one end.
    fn end_before(&self, segment: usize) -> u64 {
        let end = |earlier: usize| Some(self.starts[earlier]? + self.object.sections[earlier].size());
        (0..segment).rev().find_map(end).unwrap_or(0)
    }

    /// section = name kind flags alignment entry-size size
    fn further_section(&mut self, words: &mut Words) -> Outcome {
        let name = words.next("a name")?.to_vec();
        let kind = SectionType(words.number("a kind", u32::MAX.into())? as u32);
        let section = Section::new(name, kind, SectionFlags(words.number("flags", u64::MAX)?));
        let section = Section { align: words.alignment()?, entry_size: words.number("a size", LARGEST)?, ..section };
        self.section = self.object.add_section(section) as usize;
        self.sizes.push(words.number("a size", LARGEST)?);
        Ok(())
    }

    /// contents = (address ":")? hex-digit* ("#" note)?
    fn contents(&mut self, line: Line, text: &[u8]) -> Outcome {
        let mut text = text.split(|&byte| byte == b'#').next().unwrap_or_default();
        if self.section == ZEROS {
            return Err(line.fault(text, "nothing may follow #BSS but #SYMTAB"));
        }
        if let Some(colon) = text.iter().position(|&byte| byte == b':') {
            let address = number(text[..colon].trim_ascii()).filter(|&address| address < LARGEST);
            let address = address.ok_or_else(|| line.fault(text, "expected an address below 4 GiB, such as 0x1C"))?;
            let start = self.starts.get_mut(self.section).map_or(0, |start| *start.get_or_insert(address));
            let contents = &mut self.object.sections[self.section].contents;
            let offset = address.checked_sub(start).filter(|&offset| offset >= contents.size());
            contents.grow_to(offset.ok_or_else(|| line.fault(text, "this address lies before the bytes above it"))?);
            text = &text[colon + 1..];
        } else if let Some(start) = self.starts.get_mut(self.section) {
            start.get_or_insert(0);
        }
        let mut digits = (0..text.len()).filter(|&at| !text[at].is_ascii_whitespace());
        let value = |at: usize| {
            let digit = text.get(at).and_then(|&digit| char::from(digit).to_digit(16));
            digit.ok_or_else(|| line.fault(&text[at..], "expected a hexadecimal digit; a byte has two"))
        };
        while let Some(high) = digits.next() {
            let byte = value(high)? << 4 | value(digits.next().unwrap_or(text.len()))?;
            self.object.sections[self.section].contents.extend(&[byte as u8]);
        }
        Ok(())
    }

    /// symbol = letter name value
    fn symbol(&mut self, words: &mut Words<'t>) -> Outcome {
        let letter = words.next("a letter")?;
        let place = match letter.to_ascii_uppercase()[..] {
            [b'U'] => Place::Undefined,
            [b'A'] => Place::Absolute,
            [upper] if let Some(segment) = SEGMENTS.iter().position(|it| it.2 == upper) => {
                Place::Section(segment as u32)
            }
            _ => return Err(words.line.fault(letter, "expected one of the letters T, D, B, A and U, in either case")),
        };
        let (name, mut value) = (words.next("a name")?, words.number("a value", u64::MAX)?);
        let is_global = letter[0].is_ascii_uppercase() || place == Place::Undefined;
        if let (Place::Section(segment), true) = (place, self.is_linked && is_global) {
            value = value.wrapping_sub(self.starts[segment as usize].unwrap_or(0));
        }
        let binding = if is_global { Binding::Global } else { Binding::Local };
        let symbol = Symbol { name: self.object.add_name(name), binding, place, value, ..Symbol::default() };
        let symbol = self.object.add_symbol(symbol);
        self.globals.entry(name).and_modify(|known| *known = if is_global { symbol } else { *known }).or_insert(symbol);
        Ok(())
    }

    /// What else there is to say of the symbol on the line before.
    fn details(&mut self, words: &mut Words) -> Outcome {
        while let Ok(word) = words.next("") {
            let (key, value) =
                word.split_at(word.iter().position(|&byte| byte == b'=').map_or(word.len(), |at| at + 1));
            let (section, last) = (self.find_section(value), self.object.symbols.last_mut());
            match (key, last, number(value), section) {
                (b"weak", Some(symbol), ..) => symbol.binding = Binding::Weak,
                (b"common", Some(symbol), ..) if symbol.value <= LARGEST => symbol.place = Place::Common,
                (b"in=", Some(symbol), _, Some(section)) => symbol.place = Place::Section(section),
                (b"function=", Some(symbol), Some(size), _) => (symbol.kind, symbol.size) = (elf::STT_FUNC, size),
                (b"object=", Some(symbol), Some(size), _) => (symbol.kind, symbol.size) = (elf::STT_OBJECT, size),
                _ => return Err(words.line.fault(word, "this says nothing about a symbol")),
            }
        }
        Ok(())
    }

    fn find_section(&self, name: &[u8]) -> Option<u32> {
        let segment = SEGMENTS.iter().position(|segment| segment.1.as_bytes() == name);
        segment.or_else(|| self.object.sections.iter().position(|section| *section.name == *name)).map(|it| it as u32)
    }

    /// fixup = segment address offset width kind target
    fn fixup(&mut self, words: &mut Words<'t>) -> Outcome {
        let (line, name) = (words.line, words.next("a segment")?);
        let section = self.find_section(name).ok_or_else(|| line.fault(name, "expected 'text' or 'data'"))? as usize;
        let (item, field) = (words.number("an address", LARGEST)?, words.rest.trim_ascii_start());
        let (offset, width) = match (words.number("an offset", 24)?, words.number("a width", 64)?) {
            // The tools of 2020 counted in bytes.
            (offset, width @ 1..=4) | (offset @ 0, width @ 8) => (8 * offset, 8 * width),
            in_bits => in_bits,
        };
        let (mut kind, mut target) = (words.next("a kind")?, words.rest.trim_ascii());
        if let [b'@', b'w', _, b'(', inner @ .., b')'] = target {
            (kind, target) = (&target[1..3], inner);
        }
        let opcode = self.object.sections[section].contents.around(item).map(|(run, at)| run[at]);
        let (kind, skipped) = relocation(kind, offset, width, opcode)
            .ok_or_else(|| line.fault(field, "no instruction or datum here has a field of this kind"))?;
        let end = item + skipped + ULM.fixup(kind).map_or(0, |fixup| u64::from(fixup.field.size));
        if section == ZEROS || end > self.object.sections[section].size().max(self.sizes[section]) {
            return Err(line.fault(name, "this field lies outside the bytes of its segment"));
        }
        let (symbol, addend) =
            self.target(target).ok_or_else(|| line.fault(target, "expected a name or a segment, and an offset"))?;
        self.object.sections[section].relocations.to_mut().push(Relocation {
            offset: item + skipped,
            kind,
            symbol,
            addend,
        });
        Ok(())
    }

    /// target = (name | "[" segment "]") (("+" | "-") decimal)?
    fn target(&mut self, text: &'t [u8]) -> Option<(u32, i64)> {
        let (name, addend) = text.split_at(text.iter().position(|byte| b"+-".contains(byte)).unwrap_or(text.len()));
        let addend = if addend.is_empty() { 0 } else { str::from_utf8(addend).ok()?.replace(' ', "").parse().ok()? };
        let symbol = match name.trim_ascii() {
            [] => return None,
            [b'[', segment @ .., b']'] => {
                let section = self.find_section(segment)?;
                *self.origins.entry(section).or_insert_with(|| self.object.add_symbol(Symbol::for_section(section)))
            }
            name => *self.globals.entry(name).or_insert_with(|| {
                let name = self.object.add_name(name);
                self.object.add_symbol(Symbol { name, binding: Binding::Global, ..Symbol::default() })
            }),
        };
        Some((symbol, addend))
    }

    /// An object that runs as it is must have nothing undefined. Its fixups stay, so that a field too small for its
    /// address is noticed.
    fn check_defined(&self) -> Outcome {
        let is_missing = |symbol: &&Symbol| symbol.place == Place::Undefined && symbol.binding != Binding::Weak;
        let Some(missing) = self.object.symbols.iter().find(is_missing) else { return Ok(()) };
        let name = self.object.name(missing).escape_ascii();
        Err(Malformed(format!("'{name}' is undefined, so this object cannot run before 'ulmld' has linked it")))
    }
}

/// The relocation for a field, given in bits, and how many bytes into the item it applies.
fn relocation(kind: &[u8], offset: u64, width: u64, opcode: Option<u8>) -> Option<(RelocationType, u64)> {
    let in_data = |base| ULM.data_fixup((width / 8) as u8, link::fixup::Target::Symbol, base).map(|it| (it.kind, 0));
    match (kind, offset, width) {
        (b"relative", 8, 24) => Some((R_ULM_JUMP, 0)),
        (b"absolute", 0, 16 | 32 | 64) => in_data(Base::Zero),
        (b"distance", 0, 32) => in_data(Base::Place),
        (&[b'w', word @ b'0'..=b'3'], 0 | 8, 16) => Some((R_ULM_WORD[usize::from(word - b'0')], offset / 8)),
        (b"absolute", ..) => {
            let (op, _) = BY_OPCODE[usize::from(opcode?)].filter(|form| form.1 == Mode::Number)?;
            let (field, number) = op.number()?;
            let (kind, skipped) = (relocation_for(number), offset_of(field, number) as u64);
            ((offset, width) == (8 * skipped, 8 * u64::from(ULM.fixup(kind)?.field.size))).then_some((kind, skipped))
        }
        _ => None,
    }
}
