//! Refuses a program in which a call and a definition were compiled from prototypes that cannot work together.
//!
//! The compiler leaves a record of both in each object; `docs/linker.md` gives the format. Nearly always the two
//! shapes are the same. Only when they are not is the host asked where the arguments go.

use base::prototypes::{CALL, DEFINITION, HEADER, SECTION};
use base::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::globals::Definition;
use super::{Host, Linker, show};
use crate::model::Binding;

/// entry = ("defines" | "uses") " " name " " shape " " declaration
#[derive(Clone, Copy)]
struct Entry<'r> {
    file: usize,
    is_definition: bool,
    name: &'r [u8],
    shape: &'r [u8],
    declaration: &'r [u8],
}

/// Partial links join records end to end. One of a later version is passed over.
fn entries(file: usize, record: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    let (mut start, mut is_understood) = (0, false);
    memchr::memchr_iter(0, record).filter_map(move |end| {
        let line = &record[std::mem::replace(&mut start, end + 1)..end];
        let mut words = line.splitn(4, |&byte| byte == b' ');
        let kind = words.next()?;
        if kind == b"version" {
            is_understood = line == HEADER.as_bytes();
        }
        let is_definition = kind == DEFINITION.as_bytes();
        (is_understood && (is_definition || kind == CALL.as_bytes())).then_some(())?;
        Some(Entry { file, is_definition, name: words.next()?, shape: words.next()?, declaration: words.next()? })
    })
}

/// Apart from what is marked as unused.
fn have_one_shape(first: &Entry, second: &Entry) -> bool {
    let [first, second] = [first, second].map(|entry| entry.shape.iter().filter(|&&byte| byte != b'_'));
    first.eq(second)
}

impl Linker<'_> {
    pub(super) fn check_prototypes(&mut self, host: &dyn Host) {
        let sections = self.files.iter().enumerate().flat_map(|(file, input)| {
            let records = input
                .object
                .sections
                .iter()
                .filter(|section| *section.name == *SECTION.as_bytes() && section.holds(0, 0));
            records.map(move |section| (file, section.contents.flatten()))
        });
        let records: Vec<_> = sections.collect();
        let all = records.iter().flat_map(|(file, record)| entries(*file, record));
        let (definitions, calls): (Vec<_>, Vec<_>) = all.partition(|entry| entry.is_definition);
        let definitions: FxHashMap<_, _> = definitions.into_iter().map(|entry| (entry.name, entry)).collect();
        let mut faults = Vec::new();
        for call in calls {
            if let Some(definition) = definitions.get(call.name).filter(|definition| !have_one_shape(definition, &call))
                && self.is_linked_with(definition)
                && let Some(fault) = host.disagreement(&show(definition.shape), &show(call.shape))
            {
                faults.push(self.describe_disagreement(definition, &call, fault));
            }
        }
        faults.into_iter().for_each(|fault| self.report(fault));
    }

    /// Whether this is the definition that calls will reach, and is strong.
    fn is_linked_with(&self, entry: &Entry) -> bool {
        let is_wrapped = self.options.wrapped.iter().any(|name| name.as_bytes() == entry.name);
        let definition = self.globals.find(entry.name).filter(|_| !is_wrapped).map(|id| self.globals[id].definition);
        matches!(definition, Some(Definition::Object(symbol))
            if symbol.file as usize == entry.file && self.symbol(symbol).binding == Binding::Global)
    }

    fn describe_disagreement(&self, definition: &Entry, call: &Entry, fault: String) -> Diagnostic {
        let side =
            |verb, entry: &Entry| format!("{} {verb} it as: {}", self.files[entry.file].name, show(entry.declaration));
        Diagnostic::error(Span::NONE, format!("'{}' is called with the wrong prototype: {fault}", show(call.name)))
            .note(Span::NONE, side("declares", call))
            .note(Span::NONE, side("defines", definition))
            .help("declare it once, in a header that both files include; -fno-check-prototypes links it anyway")
    }
}
