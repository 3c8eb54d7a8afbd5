//! The bytes of a section, as runs with zeros between them.
//!
//! Runs keep a huge, mostly zero array small, and let finished buffers join a section without being copied.

use std::borrow::Cow;

/// A gap up to this long is filled in, since a run of its own would cost more.
const LONGEST_FILLED_GAP: u64 = 4096;

#[derive(Clone, Debug)]
struct Run<'a> {
    offset: u64,
    bytes: Cow<'a, [u8]>,
}

impl Run<'_> {
    fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}

#[derive(Clone, Debug, Default)]
pub struct Contents<'a> {
    runs: Vec<Run<'a>>,
    size: u64,
    /// The run that was patched last, which is likely to be the next too.
    recent: usize,
}

impl<'a> Contents<'a> {
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        let mut contents = Contents::default();
        contents.attach(bytes);
        contents
    }

    pub fn zeros(size: u64) -> Self {
        Contents { size, ..Contents::default() }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Appends zeros up to `size`.
    pub fn grow_to(&mut self, size: u64) {
        self.size = self.size.max(size);
    }

    /// Appends a buffer without copying it.
    pub fn attach(&mut self, bytes: impl Into<Cow<'a, [u8]>>) {
        let run = Run { offset: self.size, bytes: bytes.into() };
        self.size = run.end();
        if !run.bytes.is_empty() {
            self.runs.push(run);
        }
    }

    /// Appends the runs of `other` without copying them.
    pub fn append(&mut self, other: Contents<'a>) {
        let start = self.size;
        self.runs.extend(other.runs.into_iter().map(|run| Run { offset: start + run.offset, ..run }));
        self.size += other.size;
    }

    /// Appends a copy of `bytes`.
    #[inline]
    pub fn extend(&mut self, bytes: &[u8]) {
        match self.runs.last_mut() {
            Some(Run { offset, bytes: Cow::Owned(last) })
                if self.size - *offset - last.len() as u64 <= LONGEST_FILLED_GAP =>
            {
                last.resize((self.size - *offset) as usize, 0);
                last.extend_from_slice(bytes);
                self.size += bytes.len() as u64;
            }
            _ => self.attach(bytes.to_vec()),
        }
    }

    /// Each run with its offset, in order.
    pub fn runs(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.runs.iter().map(|run| (run.offset, &*run.bytes))
    }

    #[inline]
    fn run_index(&self, offset: u64) -> Option<usize> {
        let index = self.runs.partition_point(|run| run.offset <= offset).checked_sub(1)?;
        (offset < self.runs[index].end()).then_some(index)
    }

    /// The run that holds `offset`, and the position of `offset` in it.
    pub fn around(&self, offset: u64) -> Option<(&[u8], usize)> {
        let run = &self.runs[self.run_index(offset)?];
        Some((&run.bytes, (offset - run.offset) as usize))
    }

    /// The bytes from `offset` to the end of its run; none in a gap.
    pub fn tail_mut(&mut self, offset: u64) -> &mut [u8] {
        if !self.runs.get(self.recent).is_some_and(|run| (run.offset..run.end()).contains(&offset)) {
            let Some(index) = self.run_index(offset) else { return &mut [] };
            self.recent = index;
        }
        let run = &mut self.runs[self.recent];
        &mut run.bytes.to_mut()[(offset - run.offset) as usize..]
    }

    /// Copies the runs into zeroed memory.
    pub fn copy_to(&self, zeroed: &mut [u8]) {
        for (offset, bytes) in self.runs() {
            zeroed[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
    }

    /// All the bytes in one piece.
    pub fn flatten(&self) -> Cow<'_, [u8]> {
        match &self.runs[..] {
            [run] if run.bytes.len() as u64 == self.size => Cow::Borrowed(&run.bytes),
            _ => {
                let mut bytes = vec![0; self.size as usize];
                self.copy_to(&mut bytes);
                Cow::Owned(bytes)
            }
        }
    }
}
