//! The course's text format, which serves for objects and for programs. `docs/ulm.md` describes it.
//!
//! What the format has no words for (weak symbols, constructors, debug data) goes on lines that start with `#+`. The
//! course's tools take those for comments; here they are read like the other lines.

mod read;
mod write;

use link::Object;
use link::bare::lines;
use link::model::{Binding, Place, Symbol};

pub use read::{read_object, read_program};
pub use write::{write_object, write_program};

const FIRST_LINE: &str = "#!/usr/bin/env ulm";
const EXTENSION: &str = "#+ ";

/// For each of [`link::bare::SEGMENTS`]: its header, its name in fixups, and the letter of its global symbols.
const SEGMENTS: [(&str, &str, u8); 3] = [("#TEXT", "text", b'T'), ("#DATA", "data", b'D'), ("#BSS", "bss", b'B')];

/// Text that starts with a header, or with bytes after any comments.
pub fn recognises(bytes: &[u8]) -> bool {
    let is_header = |text: &[u8]| {
        [FIRST_LINE, "#TEXT", "#DATA", "#BSS", "#SYMTAB"].iter().any(|header| text.starts_with(header.as_bytes()))
    };
    let mut texts = lines(bytes).map(|line| line.text.trim_ascii_start());
    let first = texts.find(|text| is_header(text) || !text.is_empty() && !text.starts_with(b"#"));
    first.is_some_and(|text| {
        is_header(text) || text.len() >= 2 && (text.starts_with(b"0x") || text[..2].iter().all(u8::is_ascii_hexdigit))
    })
}

/// The letter of a symbol's line, if it has a usual one.
fn letter_of(place: Place, binding: Binding) -> Option<char> {
    let letter = match place {
        Place::Undefined => return Some('U'),
        Place::Absolute => b'A',
        Place::Section(segment) => SEGMENTS.get(segment as usize)?.2,
        Place::Common => return None,
    };
    Some(if binding == Binding::Local { letter.to_ascii_lowercase() } else { letter }.into())
}

/// A line for each global that an archive's member defines.
pub fn index(member: &str, object: &Object) -> String {
    let line = |symbol: &Symbol| {
        let letter = letter_of(symbol.place, symbol.binding).unwrap_or('D');
        format!("{letter} {:27} {member}\n", String::from_utf8_lossy(object.name(symbol)))
    };
    object.symbols.iter().filter(|symbol| symbol.is_global() && symbol.place != Place::Undefined).map(line).collect()
}
