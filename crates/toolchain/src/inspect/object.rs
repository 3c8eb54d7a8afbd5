//! An object's sections as rows of bytes, with the holes that the linker will fill.

use std::fmt::Write;

use link::elf;
use link::model::{self, Binding, Place};
use serde::Serialize;

/// The most of one section that is shown.
const MOST_BYTES: u64 = 64 << 10;
const DATA_ROW: usize = 8;

#[derive(Debug, Serialize)]
pub struct Object {
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Section {
    pub name: String,
    pub size: u64,
    pub is_code: bool,
    /// None for a section that is all zeros and takes no room in the file.
    pub rows: Vec<Row>,
}

/// An instruction, or a few bytes of data.
#[derive(Debug, Serialize)]
pub struct Row {
    pub offset: u64,
    pub labels: Vec<String>,
    pub bytes: Vec<u8>,
    pub text: String,
    pub relocations: Vec<Relocation>,
}

#[derive(Debug, Serialize)]
pub struct Relocation {
    pub offset: u64,
    pub size: u8,
    pub kind: &'static str,
    pub symbol: String,
    pub addend: i64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub name: String,
    /// `None` if another file must define it.
    pub section: Option<String>,
    pub offset: u64,
    pub size: u64,
    pub is_global: bool,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

pub(super) fn of(object: &model::Object) -> Object {
    let section = |(index, section): (u32, &model::Section)| Section {
        name: text(&section.name),
        size: section.size(),
        is_code: section.flags.contains(elf::SHF_EXECINSTR),
        rows: if section.kind == elf::SHT_NOBITS { Vec::new() } else { rows(object, index, section) },
    };
    let symbol = |symbol: &model::Symbol| Symbol {
        name: text(object.name(symbol)),
        section: match symbol.place {
            Place::Undefined => None,
            Place::Absolute => Some("absolute".into()),
            Place::Common => Some("common".into()),
            Place::Section(index) => Some(text(&object.sections[index as usize].name)),
        },
        offset: symbol.value,
        size: symbol.size,
        is_global: symbol.is_global(),
    };
    let is_listed = |it: &&model::Symbol| is_label(object, it) && it.binding != Binding::Temporary;
    Object {
        sections: (0..).zip(&object.sections).filter(|it| it.1.is_loaded() && it.1.size() > 0).map(section).collect(),
        symbols: object.symbols.iter().filter(is_listed).map(symbol).collect(),
    }
}

/// The functions and variables that an object defines.
pub fn defined_names(object: &model::Object) -> impl Iterator<Item = String> {
    let is_defined =
        |it: &&model::Symbol| it.place != Place::Undefined && it.binding != Binding::Temporary && is_label(object, it);
    object.symbols.iter().filter(is_defined).map(|symbol| text(object.name(symbol)))
}

fn is_label(object: &model::Object, symbol: &model::Symbol) -> bool {
    symbol.kind != elf::STT_FILE && !matches!(object.name(symbol), [] | [b'$', ..])
}

fn relocation(object: &model::Object, relocation: model::Relocation) -> Relocation {
    let (fixup, symbol) = (object.machine.fixup(relocation.kind), &object.symbols[relocation.symbol as usize]);
    let (name, addend) = match (object.name(symbol), symbol.place) {
        ([], Place::Section(index)) => {
            (&*object.sections[index as usize].name, relocation.addend + symbol.value as i64)
        }
        (name, _) => (name, relocation.addend),
    };
    let (size, kind) = fixup.map_or((0, "unknown"), |fixup| (fixup.field.size, fixup.name));
    Relocation { offset: relocation.offset, size, kind, symbol: text(name), addend }
}

fn rows(object: &model::Object, index: u32, section: &model::Section) -> Vec<Row> {
    let mut bytes = vec![0; section.size().min(MOST_BYTES) as usize];
    for (start, run) in section.contents.runs() {
        bytes.iter_mut().skip(start as usize).zip(run).for_each(|(byte, &value)| *byte = value);
    }
    let here = object.symbols.iter().filter(|it| it.place == Place::Section(index) && is_label(object, it));
    let mut labels: Vec<_> = here.map(|symbol| (symbol.value, text(object.name(symbol)))).collect();
    labels.sort();
    let mut relocations: Vec<_> = section.relocations.iter().map(|it| relocation(object, it)).collect();
    relocations.sort_by_key(|relocation| relocation.offset);
    let (mut labels, mut relocations) = (labels.into_iter().peekable(), relocations.into_iter().peekable());
    let is_code = section.flags.contains(elf::SHF_EXECINSTR);
    let disassembler =
        targets::disassemblers().into_iter().find(|it| is_code && it.facts.machine.name == object.machine.name);

    let (mut rows, mut offset) = (Vec::new(), 0);
    while let Some(rest @ [_, ..]) = bytes.get(offset as usize..) {
        let names = std::iter::from_fn(|| labels.next_if(|label| label.0 <= offset)).map(|label| label.1).collect();
        let rest = &rest[..labels.peek().map_or(rest.len(), |next| rest.len().min((next.0 - offset) as usize))];
        let mut text = String::new();
        let name = |address: u64, out: &mut String| _ = write!(out, "{address:#x}");
        let size = disassembler
            .and_then(|it| (it.decode)(rest, offset / object.machine.address_unit(), &name, &mut text))
            .unwrap_or_else(|| {
                let printable = |&byte: &u8| if matches!(byte, b' '..=b'~') { byte as char } else { '·' };
                text = rest.iter().take(DATA_ROW).map(printable).collect();
                rest.len().min(DATA_ROW)
            });
        let end = offset + size as u64;
        let relocations = std::iter::from_fn(|| relocations.next_if(|it| it.offset < end)).collect();
        rows.push(Row { offset, labels: names, bytes: rest[..size].into(), text: text.trim_end().into(), relocations });
        offset = end;
    }
    rows
}
