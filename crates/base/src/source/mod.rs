//! What a [`Span`] means.
//!
//! Each inclusion of a file takes a range in the lower half of the address space, and each macro expansion takes
//! one in the upper half that mirrors the macro's body. Lines and columns are worked out only when asked for.

mod locator;

use std::cell::OnceCell;

pub use self::locator::Locator;
use crate::{Name, Span};

const FIRST_EXPANSION: u32 = 1 << 31;

/// One inclusion of a file.
pub struct SourceFile<'a> {
    pub path: &'a str,
    pub text: &'a [u8],
    pub start: Span,
    /// The `#include` that brought it in; [`Span::NONE`] for the main file.
    pub included_from: Span,
    pub is_system: bool,
    markers: Vec<LineMarker>,
    /// The number of lines before each block of the text.
    block_lines: OnceCell<Vec<u32>>,
}

/// The effect of `#line`, from the line that starts at `offset`.
struct LineMarker {
    offset: u32,
    line: u32,
    path: Option<std::rc::Rc<str>>,
    is_system: bool,
}

impl SourceFile<'_> {
    fn marker(&self, offset: u32) -> Option<&LineMarker> {
        self.markers[..self.markers.partition_point(|marker| marker.offset <= offset)].last()
    }

    /// The zero-based physical line that holds `offset`.
    fn line(&self, offset: u32) -> u32 {
        const BLOCK: usize = 2048;
        let breaks = |text| memchr::memchr_iter(b'\n', text).count() as u32;
        let block_lines = self.block_lines.get_or_init(|| {
            let totals = self.text.chunks(BLOCK).scan(0, |total, block| {
                *total += breaks(block);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        let block = offset as usize / BLOCK;
        block_lines[block] + breaks(&self.text[block * BLOCK..offset as usize])
    }

    fn line_start(&self, offset: u32) -> usize {
        memchr::memrchr(b'\n', &self.text[..offset as usize]).map_or(0, |at| at + 1)
    }
}

/// One use of a macro.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    start: u32,
    /// The start of the macro's body.
    body: Span,
    /// The macro's name where it was used.
    pub call: Span,
    pub name: Name,
}

/// A line as the user knows it, with `#line` applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'s> {
    pub path: &'s str,
    /// Counted from 1.
    pub line: u32,
}

#[derive(Default)]
pub struct Sources<'a> {
    files: Vec<SourceFile<'a>>,
    expansions: Vec<Expansion>,
    expansion_bytes: u32,
}

impl Span {
    /// Whether the token came from a macro's body. A macro's arguments keep the spans where they were written.
    pub fn is_from_macro(self) -> bool {
        self.0 >= FIRST_EXPANSION
    }
}

impl<'a> Sources<'a> {
    /// Gives a file its range and returns the start, or `None` when the 2 GiB for files are used up.
    pub fn add_file(&mut self, path: &'a str, text: &'a [u8], included_from: Span, is_system: bool) -> Option<Span> {
        // The end of a file is a position too, and 0 is `Span::NONE`.
        let start = self.files.last().map_or(1, |last| last.start.0 + last.text.len() as u32 + 1);
        if text.len() >= (FIRST_EXPANSION - start) as usize {
            return None;
        }
        let (start, markers, block_lines) = (Span(start), Vec::new(), OnceCell::new());
        self.files.push(SourceFile { path, text, start, included_from, is_system, markers, block_lines });
        Some(start)
    }

    /// Gives a range to an expansion of the `len` bytes at `body` and returns the start, or `None` when too many
    /// are remembered already.
    #[inline]
    pub fn add_expansion(&mut self, name: Name, call: Span, body: Span, len: u32) -> Option<Span> {
        const MOST_REMEMBERED: usize = 1 << 22;
        let start = FIRST_EXPANSION + self.expansion_bytes;
        if len >= Span::FIRST_INLINED - start || self.expansions.len() == MOST_REMEMBERED {
            return None;
        }
        self.expansion_bytes += len;
        self.expansions.push(Expansion { start, body, call, name });
        Some(Span(start))
    }

    /// Records that the line starting at `next_line` has this number, and perhaps a new path or status.
    pub fn add_line_marker(&mut self, next_line: Span, line: u32, path: Option<&str>, is_system: Option<bool>) {
        let Some(index) = self.file_index(next_line) else { return };
        let file = &mut self.files[index];
        let last = file.markers.last();
        let path = path.map(Into::into).or_else(|| last.and_then(|marker| marker.path.clone()));
        let is_system = is_system.unwrap_or(last.map_or(file.is_system, |marker| marker.is_system));
        file.markers.push(LineMarker { offset: next_line.0 - file.start.0, line, path, is_system });
    }

    pub fn files(&self) -> &[SourceFile<'a>] {
        &self.files
    }

    fn file_index(&self, span: Span) -> Option<usize> {
        self.files.partition_point(|file| file.start <= span).checked_sub(1)
    }

    /// The file in which the token at `span` is spelled, and its offset there.
    pub fn file(&self, span: Span) -> Option<(&SourceFile<'a>, u32)> {
        let span = self.spelling(span);
        let file = &self.files[self.file_index(span)?];
        Some((file, span.0 - file.start.0))
    }

    /// The innermost expansion that produced the token at `span`.
    pub fn expansion(&self, span: Span) -> Option<&Expansion> {
        if !span.is_from_macro() {
            return None;
        }
        self.expansions[..self.expansions.partition_point(|expansion| expansion.start <= span.0)].last()
    }

    /// Where the token is written: for one from a macro, in the macro's body.
    pub fn spelling(&self, span: Span) -> Span {
        self.expansion(span).map_or(span, |expansion| Span(expansion.body.0 + (span.0 - expansion.start)))
    }

    /// Where the token appears in a file: for one from a macro, the outermost use.
    pub fn call_site(&self, mut span: Span) -> Span {
        while let Some(expansion) = self.expansion(span) {
            span = expansion.call;
        }
        span
    }

    /// Whether the token is written in a system header, perhaps in the body of a macro that the user's code uses.
    pub fn is_system(&self, span: Span) -> bool {
        self.file(span).is_some_and(|(file, offset)| file.marker(offset).map_or(file.is_system, |at| at.is_system))
    }

    /// The location of the token's [call site](Self::call_site); `None` for [`Span::NONE`].
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let (file, offset) = self.file(self.call_site(span))?;
        let (index, marker) = (file.line(offset), file.marker(offset));
        let line = marker.map_or(index + 1, |marker| marker.line.wrapping_add(index - file.line(marker.offset)));
        let path = marker.and_then(|marker| marker.path.as_deref()).unwrap_or(file.path);
        Some(Location { path, line })
    }

    /// The line of source that holds the token's [call site](Self::call_site), without its line ending, and the
    /// token's offset in it.
    pub fn line_text(&self, span: Span) -> (&'a [u8], usize) {
        let Some((file, offset)) = self.file(self.call_site(span)) else { return (&[], 0) };
        let start = file.line_start(offset);
        let line = &file.text[start..];
        let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        (line, line.len().min(offset as usize - start))
    }
}

/// Replaces the start of a path by the last pair of old and new prefixes that matches.
pub fn with_prefix_mapped(path: &str, map: &[(String, String)]) -> String {
    let mapped = |(old, new): &(String, String)| Some(format!("{new}{}", path.strip_prefix(old.as_str())?));
    map.iter().rev().find_map(mapped).unwrap_or_else(|| path.into())
}
