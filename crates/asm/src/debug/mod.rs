//! Writes a unit's debug data as DWARF 5.
//!
//! The same writer serves an object and assembly text. It sees code only as [`Point`]s, and leaves a field wherever
//! it needs an address: the object builder makes relocations of those, and the printer labels.

mod entry;
mod functions;
mod line_table;
mod part;
mod types;

use std::borrow::Cow;
use std::ops::Range;

use base::debug::{Description, Notes, TypeId};
use base::entity::SecondaryMap;
use base::source::{Location, Locator};
use base::symbol::Globals;
use base::{Context, Span, Standard, Symbol};
use gimli::constants::*;
use link::Machine;
use link::model::Place;
use rustc_hash::FxHashMap;

use self::entry::{Attribute, Entries};
pub(crate) use self::line_table::{LineTable, Row, RowSink};
use self::part::VERSION;
pub(crate) use self::part::{Field, Kind, Part, Point, Value, add_parts};
use crate::builder::Builder;

/// What debug data needs of the world.
pub struct Debugging<'a> {
    pub context: &'a Context<'a>,
    /// The main file.
    pub path: &'a str,
    /// Where relative paths start.
    pub folder: String,
    /// `-fdebug-prefix-map`.
    pub prefix_map: &'a [(String, String)],
}

/// A function, or without a symbol a section of hand-written code.
pub(crate) struct Stretch<'a> {
    pub symbol: Option<Symbol>,
    pub start: Point,
    pub size: u32,
    pub notes: Cow<'a, Notes>,
}

impl<'a> Stretch<'a> {
    /// A function that has its place in the object.
    pub fn placed(builder: &Builder, function: Symbol, notes: &'a Notes) -> Option<Stretch<'a>> {
        let symbol = &builder.object.symbols[function.as_u32() as usize];
        let Place::Section(section) = symbol.place else { return None };
        let start = Point { section, offset: symbol.value as u32 };
        Some(Stretch { symbol: Some(function), start, size: symbol.size as u32, notes: Cow::Borrowed(notes) })
    }

    fn end(&self) -> u32 {
        self.start.offset + self.size
    }
}

/// Everything but the line table, and the names that its header needs.
pub(crate) struct Written {
    pub parts: Vec<Part>,
    pub folder: String,
    /// By number. The main file is both 0 and 1, since tools differ on where numbers start.
    pub files: Vec<String>,
}

/// Adds all the debug sections to an object. Assembly source has no `globals`.
pub(crate) fn add_to_object(
    builder: &mut Builder,
    debugging: &Debugging,
    globals: Option<&Globals>,
    code: Vec<Stretch>,
) {
    let mut lines = LineTable::new(builder.machine());
    let Written { parts, folder, files } = write(builder.machine(), debugging, globals, code, &mut lines);
    let files: Vec<&[u8]> = files.iter().map(String::as_bytes).collect();
    add_parts(builder, parts.into_iter().chain([lines.finish(folder.as_bytes(), &files)]));
}

pub(crate) fn write(
    machine: &'static Machine,
    debugging: &Debugging,
    globals: Option<&Globals>,
    mut code: Vec<Stretch>,
    rows: &mut impl RowSink,
) -> Written {
    code.sort_by_key(|stretch| stretch.start);
    let sections = || code.chunk_by(|first, second| first.start.section == second.start.section);
    let extents: Vec<_> = sections().map(|all| (all[0].start, all[all.len() - 1].end())).collect();
    let none = Globals::default();
    let mut writer = Writer::new(machine, debugging, globals.unwrap_or(&none), &code);
    writer.unit_entry(globals.is_some(), &extents);
    writer.types();
    writer.description.globals.iter().for_each(|variable| writer.variable(variable, &[]));
    code.iter()
        .flat_map(|stretch| &stretch.notes.inlining.calls)
        .for_each(|call| writer.abstract_function(call.callee));
    for (stretches, &(start, end)) in sections().zip(&extents) {
        rows.start(start);
        stretches.iter().for_each(|stretch| writer.stretch(stretch, rows));
        rows.end(end);
    }
    writer.entries.end_children();
    let Writer { entries, range_lists, files, .. } = writer;
    let map = |path: &str| base::source::with_prefix_mapped(path, debugging.prefix_map);
    let range_lists = (!range_lists.fields.is_empty()).then(|| range_lists.close());
    Written {
        parts: entries.finish().into_iter().chain([address_ranges(machine, &extents)]).chain(range_lists).collect(),
        folder: map(&debugging.folder),
        files: files.into_iter().map(map).collect(),
    }
}

/// The index from addresses to units (DWARF 5, 6.1.2).
fn address_ranges(machine: &'static Machine, extents: &[(Point, u32)]) -> Part {
    let mut part = Part::with_header(Kind::AddressRanges, machine, 2);
    part.field(4, Value::Offset(Kind::Info, 0));
    part.bytes.extend_from_slice(&[machine.word_size, 0]);
    let pair = 2 * usize::from(machine.word_size);
    part.bytes.resize(part.bytes.len().next_multiple_of(pair), 0);
    for &(start, end) in extents.iter().filter(|(start, end)| start.offset < *end) {
        part.word(Value::Address(start));
        part.word(Value::Distance(start.offset, end));
    }
    part.bytes.resize(part.bytes.len() + pair, 0);
    part.close()
}

/// What is known of a symbol.
#[derive(Clone, Copy, Default)]
struct Known<'a> {
    function: Option<&'a base::debug::Function>,
    notes: Option<&'a Notes>,
    /// The offset of the entry that its inlined copies refer to; 0 for none.
    abstract_entry: u32,
    has_data: bool,
}

struct Writer<'a> {
    debugging: &'a Debugging<'a>,
    globals: &'a Globals,
    description: &'a Description,
    known: SecondaryMap<Symbol, Known<'a>>,
    entries: Entries,
    range_lists: Part,
    locator: Locator<'a>,
    files: Vec<&'a str>,
    file_numbers: FxHashMap<&'a str, u32>,
    recent_file: (&'a str, u32),
    /// The offset of each type's entry; 0 until it is written.
    type_entries: SecondaryMap<TypeId, u32>,
    /// Where types were mentioned before they were written.
    forward_references: Vec<(u32, TypeId)>,
    regions: functions::Regions,
}

impl<'a> Writer<'a> {
    fn new(machine: &'static Machine, debugging: &'a Debugging, globals: &'a Globals, code: &'a [Stretch]) -> Self {
        let mut known = SecondaryMap::<Symbol, Known>::with_capacity(globals.symbols.len());
        globals.description.functions.iter().for_each(|function| known[function.symbol].function = Some(function));
        globals.data.iter().for_each(|data| known[data.symbol].has_data = true);
        for stretch in code {
            stretch.symbol.into_iter().for_each(|symbol| known[symbol].notes = Some(&stretch.notes));
        }
        let mut range_lists = Part::with_header(Kind::RangeLists, machine, VERSION);
        range_lists.bytes.extend_from_slice(&[machine.word_size, 0, 0, 0, 0, 0]);
        Writer {
            debugging,
            globals,
            description: &globals.description,
            known,
            entries: Entries::new(machine),
            range_lists,
            locator: Locator::new(&debugging.context.sources),
            files: vec![debugging.path; 2],
            file_numbers: [(debugging.path, 1)].into_iter().collect(),
            recent_file: (debugging.path, 1),
            type_entries: SecondaryMap::with_capacity(globals.description.types.len()),
            forward_references: Vec::new(),
            regions: Default::default(),
        }
    }

    fn unit_entry(&mut self, is_compiled: bool, extents: &[(Point, u32)]) {
        let Debugging { context, path, folder, prefix_map } = self.debugging;
        let language = match context.language.standard {
            _ if !is_compiled => DW_LANG_Mips_Assembler,
            Standard::C89 => DW_LANG_C89,
            Standard::C99 => DW_LANG_C99,
            _ => DW_LANG_C11,
        };
        let entries = &mut self.entries;
        entries.open(DW_TAG_compile_unit);
        entries.attribute(Attribute::Producer).string(concat!("vitric ", env!("CARGO_PKG_VERSION")).as_bytes());
        entries.number(Attribute::Language, language.0);
        for (attribute, text) in [(Attribute::Name, *path), (Attribute::Folder, folder)] {
            entries.attribute(attribute).string(base::source::with_prefix_mapped(text, prefix_map).as_bytes());
        }
        entries.attribute(Attribute::Lines).field(4, Value::Offset(Kind::Lines, 0));
        if extents.len() > 1 {
            let info = entries.attribute(Attribute::Start);
            info.number(0, info.machine.word_size);
        }
        self.ranges(extents.iter().copied());
        self.entries.close(true);
    }

    /// Says which code the open entry covers.
    fn ranges(&mut self, mut ranges: impl ExactSizeIterator<Item = (Point, u32)>) {
        if ranges.len() <= 1 {
            let Some((start, end)) = ranges.next() else { return };
            self.entries.attribute(Attribute::Start).word(Value::Address(start));
            return self.entries.attribute(Attribute::Length).field(4, Value::Distance(start.offset, end));
        }
        let lists = &mut self.range_lists;
        self.entries.attribute(Attribute::Ranges).field(4, Value::Offset(Kind::RangeLists, lists.size()));
        for (start, end) in ranges {
            lists.bytes.push(DW_RLE_start_end.0);
            lists.word(Value::Address(start));
            lists.word(Value::Address(Point { offset: end, ..start }));
        }
        lists.bytes.push(DW_RLE_end_of_list.0);
    }

    /// The file's number, the line and the column of a call site.
    #[inline]
    fn locate(&mut self, site: Span) -> Option<[u32; 3]> {
        let (Location { path, line }, column) = self.locator.locate(site)?;
        if !std::ptr::eq(path, self.recent_file.0) {
            let number = *self.file_numbers.entry(path).or_insert_with(|| {
                self.files.push(path);
                self.files.len() as u32 - 1
            });
            self.recent_file = (path, number);
        }
        Some([self.recent_file.1, line, column])
    }

    /// Says where the open entry is declared.
    fn position(&mut self, span: Span) {
        let site = self.locator.call_site(span);
        let [file, line, _] = self.locate(site).unwrap_or([1, 0, 0]);
        self.entries.number(Attribute::File, file);
        self.entries.number(Attribute::Line, line);
    }

    #[inline]
    fn name(&mut self, name: base::Name) {
        if name != base::Name::EMPTY {
            self.entries.attribute(Attribute::Name).string(self.debugging.context.names.bytes(name));
        }
    }
}

fn slice<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}
