//! Directives that choose where code and data go.

use link::elf::{self, SectionFlags, SectionType};
use link::model::{Binding, Group, Place, Section};
use rustc_hash::FxHashMap;

use super::parser::show;
use super::scope::Scope;
use super::{Assembler, Outcome, Output, Parser, Stream};
use crate::Isa;
use crate::placement::{Home, Placement};

pub(crate) const SECTION_FLAGS: [(u8, SectionFlags); 9] = [
    (b'a', elf::SHF_ALLOC),
    (b'w', elf::SHF_WRITE),
    (b'x', elf::SHF_EXECINSTR),
    (b'M', elf::SHF_MERGE),
    (b'S', elf::SHF_STRINGS),
    (b'T', elf::SHF_TLS),
    (b'G', elf::SHF_GROUP),
    (b'R', elf::SHF_GNU_RETAIN),
    (b'e', elf::SHF_EXCLUDE),
];

/// Sun's way to write flags, after `#`.
const NAMED_FLAGS: [(&str, SectionFlags); 4] =
    [("alloc", elf::SHF_ALLOC), ("write", elf::SHF_WRITE), ("execinstr", elf::SHF_EXECINSTR), ("tls", elf::SHF_TLS)];

pub(crate) const SECTION_KINDS: [(&str, SectionType); 7] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
    ("unwind", elf::SHT_PROGBITS),
];

/// Which stream is being written.
#[derive(Default)]
pub(super) struct Sections {
    pub current: usize,
    previous: usize,
    stack: Vec<(usize, usize)>,
    /// By section and subsection.
    streams: FxHashMap<(u32, i64), usize>,
    /// By signature.
    groups: FxHashMap<u32, u32>,
}

impl<T: Isa> Assembler<'_, T> {
    pub(super) fn select_text(&mut self) {
        let section = self.scope.builder.home(&Placement::standard(Home::Text));
        self.output.select(section, 0);
    }
}

impl Output {
    pub(super) fn select(&mut self, section: u32, subsection: i64) {
        let stream = *self.sections.streams.entry((section, subsection)).or_insert(self.streams.len());
        if stream == self.streams.len() {
            self.streams.push(Stream { section, subsection, code: Default::default(), spans: Vec::new() });
        }
        self.sections.previous = std::mem::replace(&mut self.sections.current, stream);
    }

    pub(super) fn section<'s>(&self, scope: &'s mut Scope) -> &'s mut Section<'static> {
        &mut scope.builder.object.sections[self.streams[self.sections.current].section as usize]
    }

    /// Runs `write` at the end of another section.
    fn aside(&mut self, section: u32, write: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let saved = (self.sections.current, self.sections.previous);
        // A late subsection keeps this out of whatever the section is in the middle of.
        self.select(section, i64::MAX);
        let outcome = write(self);
        (self.sections.current, self.sections.previous) = saved;
        outcome
    }

    /// Returns whether `name` is one of these directives.
    pub(super) fn section_directive(&mut self, name: &[u8], parser: &mut Parser) -> Outcome<bool> {
        let Sections { current, previous, stack, .. } = &mut self.sections;
        match name {
            b".text" | b".data" | b".bss" => {
                let section = parser.scope.builder.section(Section::named(name.to_vec()), None);
                self.select(section, if parser.peek().is_some() { parser.constant()? } else { 0 });
            }
            b".section" => self.named_section(parser)?,
            b".pushsection" => {
                stack.push((*current, *previous));
                self.named_section(parser)?;
            }
            b".popsection" => {
                (*current, *previous) = stack.pop().ok_or("there is no '.pushsection' to go back from")?
            }
            b".previous" => std::mem::swap(current, previous),
            b".subsection" => self.select(self.streams[self.sections.current].section, parser.constant()?),
            b".comm" | b".common" | b".lcomm" => self.common(parser, name == b".lcomm")?,
            b".ident" => {
                let flags = elf::SHF_MERGE | elf::SHF_STRINGS;
                let comments = Section { entry_size: 1, ..Section::new(&b".comment"[..], elf::SHT_PROGBITS, flags) };
                self.aside(parser.scope.builder.section(comments, None), |output| output.strings(parser, true))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// section = name ("," subsection)? ("," flags ("," kind ("," entry-size)? ("," group ("," "comdat")?)?)?)?
    fn named_section(&mut self, parser: &mut Parser) -> Outcome {
        let name = match parser.peek() {
            Some(b'"') => parser.expect_name()?.into_owned(),
            Some(_) => parser.take_while(|byte| byte != b',' && byte > b' ').to_vec(),
            None => return Err(parser.expected("a section's name")),
        };
        let (mut section, mut subsection, mut group) = (Section::named(name), 0, None);
        let mut more = parser.eat(b',');
        while more && parser.eat(b'#') {
            let flag = NAMED_FLAGS.iter().find(|flag| parser.eat_word(flag.0));
            section.flags |= flag.ok_or_else(|| parser.expected("a section flag"))?.1;
            more = parser.eat(b',');
        }
        if more && parser.peek() != Some(b'"') {
            subsection = parser.constant()?;
            more = parser.eat(b',');
        }
        if more {
            for letter in parser.string()? {
                let flag = SECTION_FLAGS.iter().find(|flag| flag.0 == letter);
                section.flags |=
                    flag.ok_or_else(|| format!("the section flag '{}' is not supported", letter as char))?.1;
            }
            if parser.eat(b',') {
                let word = parser.type_word()?;
                let kind = SECTION_KINDS.iter().find(|kind| kind.0.as_bytes() == word);
                section.kind = kind.ok_or_else(|| format!("unknown section type '{}'", show(&word)))?.1;
            }
            if section.flags.contains(elf::SHF_MERGE) {
                parser.expect(b',')?;
                section.entry_size = parser.constant()? as u64;
            }
            if section.flags.contains(elf::SHF_GROUP) {
                parser.expect(b',')?;
                group = Some(self.group(parser)?);
            }
        }
        self.select(parser.scope.builder.section(section, group), subsection);
        Ok(())
    }

    fn group(&mut self, parser: &mut Parser) -> Outcome<u32> {
        let signature = parser.symbol()?;
        let is_unique = parser.eat(b',') && parser.eat_word("comdat");
        let groups = &mut parser.scope.builder.object.groups;
        Ok(*self.sections.groups.entry(signature).or_insert_with(|| {
            groups.push(Group { signature, is_unique, sections: Vec::new() });
            groups.len() as u32 - 1
        }))
    }

    /// common = name "," size ("," alignment)?
    fn common(&mut self, parser: &mut Parser, is_local: bool) -> Outcome {
        let number = parser.symbol()?;
        parser.expect(b',')?;
        let size = super::data::checked_size(parser.constant()?)?;
        let align = parser.optional_constant()?.unwrap_or(size.next_power_of_two().min(16) as i64);
        let log2 = super::data::checked_alignment(align)?;
        parser.scope.check_undefined(number)?;
        let is_local = is_local || parser.scope.locals.contains(&number);
        let symbol = parser.scope.symbol(number);
        (symbol.kind, symbol.size) = (elf::STT_OBJECT, size);
        if !is_local {
            (symbol.binding, symbol.place, symbol.value) = (Binding::Global, Place::Common, 1 << log2);
            return Ok(());
        }
        self.aside(parser.scope.builder.home(&Placement::standard(Home::Zeros)), |output| {
            output.align(parser.scope, log2, u32::MAX, None);
            output.mark(parser.scope);
            output.fill(parser, super::Value::number(size as i64), &[0])?;
            parser.scope.define_here(number)
        })
    }
}
