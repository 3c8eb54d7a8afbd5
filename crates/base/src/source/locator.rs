//! Finds the lines of many spans, quickly if each is near the one before.

use std::ops::Range;

use super::{FIRST_EXPANSION, Location, SourceFile, Sources};
use crate::Span;

/// Up to this many bytes, counting lines from the last one is quicker than starting afresh.
const NEARBY: u32 = 2048;

pub struct Locator<'s> {
    sources: &'s Sources<'s>,
    /// The expansion that was looked at last.
    expansion: usize,
    file: Option<&'s SourceFile<'s>>,
    /// The spans of the current line, and of the lines around it that no `#line` parts from it.
    line: Range<u32>,
    stretch: Range<u32>,
    location: Location<'s>,
}

impl<'s> Locator<'s> {
    pub fn new(sources: &'s Sources<'s>) -> Self {
        Locator {
            sources,
            expansion: 0,
            file: None,
            line: 0..0,
            stretch: 0..0,
            location: Location { path: "", line: 0 },
        }
    }

    /// As [`Sources::call_site`].
    #[inline]
    pub fn call_site(&mut self, mut span: Span) -> Span {
        while span.0 >= FIRST_EXPANSION {
            span = self.call_of(span);
        }
        span
    }

    /// Searches outwards from the last expansion, in steps that double.
    fn call_of(&mut self, span: Span) -> Span {
        let all = &self.sources.expansions;
        let (mut low, mut high, mut step) = (self.expansion, self.expansion + 1, 2);
        while all[low].start > span.0 {
            (low, high, step) = (low.saturating_sub(step), low, 2 * step);
        }
        while all.get(high).is_some_and(|expansion| expansion.start <= span.0) {
            (low, high, step) = (high, all.len().min(high + step), 2 * step);
        }
        self.expansion = low + all[low + 1..high].partition_point(|expansion| expansion.start <= span.0);
        all[self.expansion].call
    }

    /// Whether a call site is on the line that was located last.
    #[inline]
    pub fn is_on_line(&self, site: Span) -> bool {
        self.line.contains(&site.0)
    }

    /// The location of a call site, and its column in bytes from 1.
    #[inline]
    pub fn locate(&mut self, site: Span) -> Option<(Location<'s>, u32)> {
        if !self.is_on_line(site) {
            self.seek(site)?;
        }
        Some((self.location, site.0 - self.line.start + 1))
    }

    fn seek(&mut self, site: Span) -> Option<()> {
        let is_nearby = self.stretch.contains(&site.0) && site.0.abs_diff(self.line.start) < NEARBY;
        let file = match self.file.filter(|_| is_nearby) {
            Some(file) => file,
            None => return self.start_afresh(site),
        };
        let (offset, old) = (site.0 - file.start.0, self.line.start - file.start.0..self.line.end - file.start.0);
        let start = file.line_start(offset);
        let breaks = |range: Range<usize>| memchr::memchr_iter(b'\n', &file.text[range]).count() as u32;
        self.location.line = match start as u32 {
            next if next == old.end => self.location.line.wrapping_add(1),
            later if later > old.end => self.location.line.wrapping_add(1 + breaks(old.end as usize..start)),
            _ => self.location.line.wrapping_sub(breaks(start..old.start as usize)),
        };
        self.enter_line(file, start, offset);
        Some(())
    }

    fn start_afresh(&mut self, site: Span) -> Option<()> {
        let (file, offset) = self.sources.file(site)?;
        let next = file.markers.partition_point(|marker| marker.offset <= offset);
        let start = file.markers[..next].last().map_or(0, |marker| marker.offset);
        let end = file.markers.get(next).map_or(file.text.len() as u32, |marker| marker.offset);
        (self.file, self.stretch) = (Some(file), file.start.0 + start..file.start.0 + end);
        self.location = self.sources.locate(site)?;
        self.enter_line(file, file.line_start(offset), offset);
        Some(())
    }

    fn enter_line(&mut self, file: &SourceFile, start: usize, offset: u32) {
        let rest = &file.text[offset as usize..];
        let end = offset + memchr::memchr(b'\n', rest).unwrap_or(rest.len()) as u32 + 1;
        self.line = file.start.0 + start as u32..file.start.0 + end;
    }
}
