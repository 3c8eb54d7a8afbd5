//! The contents of one debug section, with the fields that wait for addresses.

use base::Symbol;
use link::Machine;
use link::fixup::{Base, Target, store};
use link::model::{Relocation, Section};

use crate::builder::Builder;
use crate::leb::push_fixed;

pub(crate) const VERSION: u64 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Info,
    Abbreviations,
    AddressRanges,
    RangeLists,
    Lines,
}

impl Kind {
    pub const COUNT: usize = Kind::Lines as usize + 1;

    pub fn name(self) -> &'static str {
        [".debug_info", ".debug_abbrev", ".debug_aranges", ".debug_rnglists", ".debug_line"][self as usize]
    }
}

/// A place in the code. In an object it is an offset in a section; in text, the number of a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point {
    pub section: u32,
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Value {
    Address(Point),
    /// From the first offset of a point to the second.
    Distance(u32, u32),
    Symbol(Symbol),
    ThreadOffset(Symbol),
    /// An offset in this unit's share of a section.
    Offset(Kind, u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub offset: u32,
    pub size: u8,
    pub value: Value,
}

pub(crate) struct Part {
    pub kind: Kind,
    pub machine: &'static Machine,
    pub bytes: Vec<u8>,
    pub fields: Vec<Field>,
}

impl Part {
    pub fn new(kind: Kind, machine: &'static Machine) -> Part {
        Part { kind, machine, bytes: Vec::new(), fields: Vec::new() }
    }

    /// Starts with room for the length that [`Part::close`] fills in, and a version.
    pub fn with_header(kind: Kind, machine: &'static Machine, version: u64) -> Part {
        let mut part = Part::new(kind, machine);
        part.number(0, 4);
        part.number(version, 2);
        part
    }

    pub fn close(mut self) -> Part {
        self.patch(0, self.size() - 4);
        self
    }

    #[inline]
    pub fn size(&self) -> u32 {
        self.bytes.len() as u32
    }

    #[inline]
    pub fn number(&mut self, value: u64, size: u8) {
        push_fixed(&mut self.bytes, value, size.into(), self.machine.big_endian);
    }

    pub fn patch(&mut self, offset: u32, value: u32) {
        store(&mut self.bytes[offset as usize..][..4], value.into(), self.machine.big_endian);
    }

    #[inline]
    pub fn string(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.bytes.push(0);
    }

    pub fn field(&mut self, size: u8, value: Value) {
        self.fields.push(Field { offset: self.size(), size, value });
        self.number(0, size);
    }

    pub fn word(&mut self, value: Value) {
        self.field(self.machine.word_size, value);
    }
}

/// Appends each part to its section, and turns its fields into relocations.
pub(crate) fn add_parts(builder: &mut Builder, parts: impl IntoIterator<Item = Part>) {
    let mut starts = [(0, 0); Kind::COUNT];
    let place = |part: Part| {
        let section = builder.section(Section::named(part.kind.name().as_bytes()), None);
        starts[part.kind as usize] = (section, builder.open(section, 1).1);
        part
    };
    let parts: Vec<Part> = parts.into_iter().map(place).collect();
    let machine = builder.machine();
    let kind_of = |size, base| machine.data_fixup(size, Target::Symbol, base).map(|fixup| fixup.kind);
    let (word, offset_kind) = (kind_of(machine.word_size, Base::Zero), kind_of(4, Base::Zero));
    for Part { kind, mut bytes, fields, .. } in parts {
        let (section, start) = starts[kind as usize];
        for Field { offset, size, value } in fields {
            let (kind, symbol, addend) = match value {
                Value::Distance(from, to) => {
                    let distance = u64::from(to - from) / machine.address_unit();
                    store(&mut bytes[offset as usize..][..size.into()], distance, machine.big_endian);
                    continue;
                }
                Value::Address(point) => (word, builder.start_of(point.section), point.offset.into()),
                Value::Symbol(symbol) => (word, symbol.as_u32(), 0),
                Value::ThreadOffset(symbol) => (kind_of(size, Base::ThreadBlock).or(word), symbol.as_u32(), 0),
                Value::Offset(kind, offset) => {
                    let (section, start) = starts[kind as usize];
                    (offset_kind, builder.start_of(section), start as i64 + i64::from(offset))
                }
            };
            let kind = kind.expect("every target has these");
            builder.relocate_later(section, Relocation { offset: start + u64::from(offset), kind, symbol, addend });
        }
        builder.object.sections[section as usize].contents.attach(bytes);
    }
}
