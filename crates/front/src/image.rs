//! The initial value of an object, as sparse runs of bytes with addresses among them.

use std::collections::BTreeMap;
use std::ops::Range;

use base::symbol::Run;

use crate::unit::{Entity, StringId};

/// A run grows over a gap rather than leave one within a stretch of this many bytes, so that runs stay few
/// whatever the order of the designators.
const STRETCH: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Entity(Entity),
    String(StringId),
}

/// `size` bytes that hold `target - minus + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub size: u8,
    pub target: Target,
    pub minus: Option<Entity>,
    pub addend: i64,
}

/// Whatever no run or relocation covers is zero.
#[derive(Clone, Debug, Default)]
pub struct Image {
    /// In order of offset, without overlaps.
    pub runs: Vec<Run>,
    /// By offset.
    pub relocations: BTreeMap<u64, Relocation>,
    /// The size of the object, which a flexible array member makes larger than its type.
    pub size: u64,
}

fn end_of(run: &Run) -> u64 {
    run.offset + run.bytes.len() as u64
}

impl Image {
    pub fn is_zero(&self) -> bool {
        self.runs.is_empty() && self.relocations.is_empty()
    }

    /// The offset from which everything is zero.
    pub fn end(&self) -> u64 {
        let relocated = self.relocations.last_key_value().map_or(0, |(offset, last)| offset + u64::from(last.size));
        self.runs.last().map_or(0, end_of).max(relocated)
    }

    /// Writes over a range that holds no relocation.
    #[inline]
    pub(crate) fn write(&mut self, offset: u64, bytes: &[u8]) {
        match self.runs.last_mut() {
            Some(last) if end_of(last) == offset => last.bytes.extend_from_slice(bytes),
            _ => self.write_anywhere(offset, bytes),
        }
    }

    fn write_anywhere(&mut self, mut offset: u64, mut bytes: &[u8]) {
        if offset >= self.runs.last().map_or(0, end_of) && bytes.iter().all(|&byte| byte == 0) {
            return;
        }
        while !bytes.is_empty() {
            let stretch = offset - offset % STRETCH;
            let mut after = self.runs.partition_point(|run| run.offset <= offset);
            if after == 0 || end_of(&self.runs[after - 1]) < stretch {
                self.runs.insert(after, Run { offset: stretch, bytes: Vec::new() });
                after += 1;
            }
            let room = self.runs.get(after).map_or(u64::MAX, |next| next.offset - offset);
            let (now, later) = bytes.split_at(room.min(bytes.len() as u64) as usize);
            let run = &mut self.runs[after - 1];
            let start = (offset - run.offset) as usize;
            run.bytes.resize(run.bytes.len().max(start + now.len()), 0);
            run.bytes[start..start + now.len()].copy_from_slice(now);
            (offset, bytes) = (offset + now.len() as u64, later);
        }
    }

    /// For each run that meets `range`: its index, the part of it that does, and where that is in `range`.
    fn overlaps(&self, range: Range<u64>) -> impl Iterator<Item = (usize, Range<usize>, u64)> {
        let first = self.runs.partition_point(|run| end_of(run) <= range.start);
        let runs = self.runs[first..].iter().take_while(move |run| run.offset < range.end);
        runs.zip(first..).map(move |(run, index)| {
            let (start, end) = (range.start.max(run.offset), range.end.min(end_of(run)));
            (index, (start - run.offset) as usize..(end - run.offset) as usize, start - range.start)
        })
    }

    pub(crate) fn read(&self, offset: u64, bytes: &mut [u8]) {
        bytes.fill(0);
        for (index, part, at) in self.overlaps(offset..offset + bytes.len() as u64) {
            bytes[at as usize..][..part.len()].copy_from_slice(&self.runs[index].bytes[part]);
        }
    }

    pub(crate) fn clear(&mut self, range: Range<u64>) {
        for (index, part, _) in self.overlaps(range.clone()).collect::<Vec<_>>() {
            self.runs[index].bytes[part].fill(0);
        }
        let candidates = range.start.saturating_sub(15)..range.end;
        let is_covered = |&offset: &u64, relocation: &mut Relocation| offset + u64::from(relocation.size) > range.start;
        self.relocations.extract_if(candidates, is_covered).for_each(drop);
    }

    /// Copies `range` of `source` to `offset`, where all is zero.
    pub(crate) fn copy(&mut self, offset: u64, source: &Image, range: Range<u64>) {
        for (index, part, at) in source.overlaps(range.clone()) {
            self.write(offset + at, &source.runs[index].bytes[part]);
        }
        let moved =
            source.relocations.range(range.clone()).map(|(at, &relocation)| (at - range.start + offset, relocation));
        self.relocations.extend(moved);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_dense_array_for_any_order_of_writes() {
        let (mut image, mut dense) = (Image::default(), vec![0; 20_000]);
        for step in 1..300_usize {
            let (offset, bytes) = (step * 7919 % 19_000, vec![step as u8; step * 31 % 400]);
            if step % 5 == 0 {
                image.clear(offset as u64..(offset + bytes.len()) as u64);
                dense[offset..][..bytes.len()].fill(0);
            } else {
                image.write(offset as u64, &bytes);
                dense[offset..][..bytes.len()].copy_from_slice(&bytes);
            }
        }
        let mut read = vec![1; dense.len()];
        image.read(0, &mut read);
        assert_eq!(read, dense);
        assert!(image.runs.windows(2).all(|pair| end_of(&pair[0]) <= pair[1].offset));
    }

    #[test]
    fn a_distant_element_costs_little() {
        let mut image = Image::default();
        image.write(1 << 40, &[1]);
        assert_eq!(image.runs.iter().map(|run| run.bytes.len()).sum::<usize>(), 1);
    }
}
