//! Objects and programs as text.

use std::collections::BTreeSet;
use std::fmt::Write;

use base::prototypes;
use link::fixup::{Base, Fixup};
use link::model::{Binding, Place, Relocation, Section, Symbol};
use link::{Malformed, Object, bare, elf};

use super::{EXTENSION, FIRST_LINE, SEGMENTS, letter_of};
use crate::machine::*;

/// The most bytes of data on one line.
const DATA_IN_LINE: usize = 8;
const EXTENSION_IN_LINE: usize = 32;

pub fn write_object(object: &Object) -> Result<String, Malformed> {
    Writer::new(object, false).write()
}

pub fn write_program(program: &Object) -> Result<String, Malformed> {
    Writer::new(program, true).write()
}

struct Writer<'a> {
    object: &'a Object<'a>,
    is_program: bool,
    has_debug_data: bool,
    /// The object's sections for the text, the data and the zeros.
    segments: [Option<u32>; 3],
    /// Where each of those starts when the file is loaded as it is.
    starts: [u64; 3],
    out: String,
}

impl<'a> Writer<'a> {
    fn new(object: &'a Object<'a>, is_program: bool) -> Self {
        let find = |name: &str| object.sections.iter().position(|section| *section.name == *name.as_bytes());
        let (segments, mut end) = (bare::SEGMENTS.map(|name| find(name).map(|index| index as u32)), 0_u64);
        let starts = segments.map(|segment| {
            let (align, size) =
                segment.map(|it| &object.sections[it as usize]).map_or((1, 0), |it| (it.align, it.size()));
            let start = end.next_multiple_of(align.max(1));
            end = start + size;
            start
        });
        let has_debug_data = object.sections.iter().any(|section| section.name.starts_with(b".debug"));
        Writer { object, is_program, has_debug_data, segments, starts, out: String::new() }
    }

    fn section(&self, index: u32) -> &'a Section<'a> {
        &self.object.sections[index as usize]
    }

    fn segment_of(&self, section: u32) -> Option<usize> {
        self.segments.iter().position(|&segment| segment == Some(section))
    }

    /// The sections that the course's format has no place for. Unwind tables are of use only with debug data.
    fn further_sections(&self) -> Vec<u32> {
        let is_needed = |&index: &u32| match &*self.section(index).name {
            b".note.GNU-stack" => false,
            name if name == prototypes::SECTION.as_bytes() => false,
            b".eh_frame" => self.has_debug_data,
            _ => self.segment_of(index).is_none(),
        };
        (0..self.object.sections.len() as u32).filter(is_needed).collect()
    }

    fn write(mut self) -> Result<String, Malformed> {
        if self.is_program {
            _ = writeln!(self.out, "{FIRST_LINE}");
        }
        let (segments, further) = (self.segments, self.further_sections());
        for (segment, index) in segments.into_iter().enumerate().filter_map(|(segment, index)| Some((segment, index?)))
        {
            self.segment(segment, index);
        }
        further.iter().try_for_each(|&index| self.further_section(index))?;
        self.symbols()?;
        let relocated = segments.into_iter().flatten().chain(further);
        let relocations = relocated.flat_map(|index| self.section(index).relocations.iter().map(move |it| (index, it)));
        let fixups: Vec<_> =
            relocations.filter_map(|(index, it)| self.fixup_line(index, it).transpose()).collect::<Result<_, _>>()?;
        if !fixups.is_empty() {
            _ = writeln!(self.out, "#FIXUPS\n{}", fixups.join("\n"));
        }
        self.prototypes();
        Ok(self.out)
    }

    fn segment(&mut self, segment: usize, index: u32) {
        let (section, header, start) = (self.section(index), SEGMENTS[segment].0, self.starts[segment]);
        let is_named =
            || self.object.symbols.iter().any(|it| it.place == Place::Section(index) && it.kind != elf::STT_SECTION);
        if segment > 0 && section.size() == 0 && !is_named() {
            return;
        } else if section.kind == elf::SHT_NOBITS {
            _ = writeln!(self.out, "{header} {} {}", section.align, section.size());
            return;
        }
        _ = writeln!(self.out, "{header} {}", section.align);
        let (bytes, mut notes) = (self.filled_in(index, start), self.notes(index).into_iter().peekable());
        let mut offset = 0;
        while offset < bytes.len() {
            while let Some((_, _, note)) = notes.next_if(|note| note.0 <= offset) {
                _ = writeln!(self.out, "{note}");
            }
            let step = if segment == 0 { 4 } else { DATA_IN_LINE };
            let end = (offset + 1)
                .next_multiple_of(step)
                .min(notes.peek().map_or(usize::MAX, |note| note.0))
                .min(bytes.len());
            self.bytes(start + offset as u64, &bytes[offset..end]);
            if let Some(inst) = bytes[offset..end].try_into().ok().filter(|_| segment == 0).and_then(crate::decode) {
                self.out.push_str(" # ");
                crate::print::instruction(&inst, &|_, _| {}, &mut self.out);
            }
            self.out.push('\n');
            offset = end;
        }
    }

    fn bytes(&mut self, address: u64, bytes: &[u8]) {
        _ = write!(self.out, "0x{address:016X}:");
        let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
        self.out.extend(bytes.iter().flat_map(|&byte| [' ', digit(byte >> 4), digit(byte & 15)]));
    }

    /// The comments that say where each file's part and each label starts, by offset.
    fn notes(&self, section: u32) -> BTreeSet<(usize, bool, String)> {
        let note = |symbol: &Symbol| {
            let name = String::from_utf8_lossy(self.object.name(symbol)).replace(char::is_control, "?");
            let is_label = symbol.kind != elf::STT_FILE;
            let text = if is_label { format!("# {name}:") } else { format!("# from: {name}") };
            (!is_label || symbol.binding != Binding::Temporary).then_some((symbol.value as usize, is_label, text))
        };
        self.object.symbols.iter().filter(|symbol| symbol.place == Place::Section(section)).filter_map(note).collect()
    }

    /// A symbol's address when the file is loaded as it is.
    fn address(&self, symbol: &Symbol) -> Option<u64> {
        let Place::Section(section) = symbol.place else { return None };
        Some(self.starts[self.segment_of(section)?].wrapping_add(symbol.value))
    }

    /// A segment's bytes, with the fields that refer to this file filled in, so that it can run without a link.
    fn filled_in(&self, section: u32, start: u64) -> Vec<u8> {
        let mut bytes = self.section(section).contents.flatten().into_owned();
        for Relocation { offset, kind, symbol, addend } in self.section(section).relocations.iter() {
            let Fixup { field, base, .. } = ULM.fixup(kind).expect("the target knows its own relocations");
            if let Some(address) = self.address(&self.object.symbols[symbol as usize]) {
                let value = address.wrapping_add_signed(addend).wrapping_sub(if *base == Base::Place {
                    start + offset
                } else {
                    0
                });
                // A value that does not fit is reported by the link, or by the loader.
                _ = field.patch(&mut bytes[offset as usize..], value as i64, true);
            }
        }
        bytes
    }

    fn prototypes(&mut self) {
        for section in self.object.sections.iter().filter(|section| *section.name == *prototypes::SECTION.as_bytes()) {
            for line in String::from_utf8_lossy(&section.contents.flatten()).split_terminator('\0') {
                _ = writeln!(self.out, "{}{}", prototypes::COMMENT, line.replace(char::is_control, " "));
            }
        }
    }

    fn further_section(&mut self, index: u32) -> Result<(), Malformed> {
        let (section @ Section { kind, flags, align, entry_size, .. }, name) =
            (self.section(index), word(&self.section(index).name)?);
        _ = writeln!(
            self.out,
            "{EXTENSION}#SECTION {name} {} {} {align} {entry_size} {}",
            kind.0,
            flags.0,
            section.size()
        );
        for (start, run) in section.contents.runs() {
            for (offset, bytes) in (start..).step_by(EXTENSION_IN_LINE).zip(run.chunks(EXTENSION_IN_LINE)) {
                self.out.push_str(EXTENSION);
                self.bytes(offset, bytes);
                self.out.push('\n');
            }
        }
        Ok(())
    }

    fn symbols(&mut self) -> Result<(), Malformed> {
        let object = self.object;
        let is_listed = |symbol: &&Symbol| {
            let is_dropped =
                self.is_program && symbol.binding == Binding::Local && object.name(symbol).starts_with(b".");
            symbol.binding != Binding::Temporary && symbol.kind != elf::STT_FILE && !is_dropped
        };
        let mut symbols: Vec<_> = object.symbols.iter().filter(is_listed).collect();
        if self.is_program {
            symbols.sort_by_key(|symbol| (!symbol.is_global(), object.name(symbol)));
        }
        self.out.push_str("#SYMTAB\n");
        symbols.into_iter().try_for_each(|symbol| self.symbol(symbol))
    }

    fn symbol(&mut self, symbol: &Symbol) -> Result<(), Malformed> {
        let mut details = Vec::new();
        let place = match symbol.place {
            Place::Section(section) if let Some(segment) = self.segment_of(section) => Place::Section(segment as u32),
            Place::Section(section) => {
                details.push(format!("in={}", word(&self.section(section).name)?));
                Place::Absolute
            }
            Place::Common => {
                details.push("common".into());
                Place::Absolute
            }
            place => place,
        };
        let lead = if details.is_empty() { "" } else { EXTENSION };
        let value = self.address(symbol).filter(|_| self.is_program && symbol.is_global()).unwrap_or(symbol.value);
        let letter = letter_of(place, symbol.binding).expect("the place is a usual one");
        _ = writeln!(self.out, "{lead}{letter} {:20} 0x{value:016X}", word(self.object.name(symbol))?);
        details.extend((symbol.binding == Binding::Weak).then(|| "weak".into()));
        // Without its kind, a static function would pass for a label of the function before it.
        let is_static_function = symbol.kind == elf::STT_FUNC && !symbol.is_global();
        if symbol.size > 0 && (self.has_debug_data || is_static_function || symbol.place == Place::Common) {
            details.push(format!(
                "{}={}",
                if symbol.kind == elf::STT_FUNC { "function" } else { "object" },
                symbol.size
            ));
        }
        if !details.is_empty() {
            _ = writeln!(self.out, "{EXTENSION}#DETAILS {}", details.join(" "));
        }
        Ok(())
    }

    /// A section as fixups name it.
    fn place_name(&self, section: u32) -> Result<&'a str, Malformed> {
        self.segment_of(section).map_or_else(|| word(&self.section(section).name), |segment| Ok(SEGMENTS[segment].1))
    }

    /// `None` for a jump within one segment.
    fn fixup_line(
        &self,
        section: u32,
        Relocation { offset, kind, symbol, addend }: Relocation,
    ) -> Result<Option<String>, Malformed> {
        let symbol = &self.object.symbols[symbol as usize];
        let is_segment = self.segment_of(section).is_some();
        if kind == R_ULM_JUMP
            && is_segment
            && symbol.place == Place::Section(section)
            && symbol.binding != Binding::Weak
        {
            return Ok(None);
        }
        let target = match symbol.place {
            Place::Section(home) if !symbol.is_global() => {
                format!("[{}]{:+}", self.place_name(home)?, addend.wrapping_add_unsigned(symbol.value))
            }
            _ if addend == 0 => word(self.object.name(symbol))?.into(),
            _ => format!("{}{addend:+}", word(self.object.name(symbol))?),
        };
        let bits = 8 * u64::from(ULM.fixup(kind).expect("the target knows its own relocations").field.size);
        let (item, width, name) = match kind {
            R_ULM_16 | R_ULM_32 | R_ULM_64 => (offset, bits, "absolute".into()),
            R_ULM_DISTANCE32 => (offset, bits, "distance".into()),
            R_ULM_JUMP => (offset, 24, "relative".into()),
            _ => (
                offset & !3,
                bits,
                R_ULM_WORD.iter().position(|&it| it == kind).map_or("absolute".into(), |word| format!("w{word}")),
            ),
        };
        let (lead, skipped) =
            (if is_segment { "" } else { EXTENSION }, if kind == R_ULM_JUMP { 8 } else { 8 * (offset - item) });
        Ok(Some(format!("{lead}{} 0x{item:016X} {skipped:2} {width:2} {name} {target}", self.place_name(section)?)))
    }
}

/// A name as one word of a line.
fn word(name: &[u8]) -> Result<&str, Malformed> {
    let is_word =
        |name: &&str| !name.is_empty() && !name.contains(|it: char| it.is_ascii_whitespace() || "+-[(".contains(it));
    let refusal = || Malformed(format!("the ULM's file format cannot hold the name '{}'", name.escape_ascii()));
    str::from_utf8(name).ok().filter(is_word).ok_or_else(refusal)
}
