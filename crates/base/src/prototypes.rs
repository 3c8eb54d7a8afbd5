//! The record of the functions that an object defines and calls. `docs/linker.md` gives its format.

use crate::Symbol;

/// Each of its lines ends in a zero.
pub const SECTION: &str = ".vitric.prototypes";
/// The first line of each unit's record.
pub const HEADER: &str = "version 1";
/// Starts each line in a text format that has no such sections, and whose other tools take it for a comment.
pub const COMMENT: &str = "#+ prototype ";
pub const DEFINITION: &str = "defines";
pub const CALL: &str = "uses";

#[derive(Default)]
pub struct Record {
    pub text: String,
    /// Where each line ends in `text`, and for a call its callee.
    pub ends: Vec<(usize, Option<Symbol>)>,
}

impl Record {
    /// The lines, less the calls that were optimised away.
    pub fn lines(&self, is_called: impl Fn(Symbol) -> bool) -> impl Iterator<Item = &str> {
        let mut start = 0;
        let lines = self.ends.iter().filter_map(move |&(end, callee)| {
            Some(&self.text[std::mem::replace(&mut start, end)..end]).filter(|_| callee.is_none_or(&is_called))
        });
        let mut lines = lines.peekable();
        lines.peek().map(|_| HEADER).into_iter().chain(lines)
    }
}
