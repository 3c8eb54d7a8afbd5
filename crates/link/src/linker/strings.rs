//! Keeps one copy of each string in the sections that allow it.

use std::borrow::Cow;

use object::elf;
use rustc_hash::FxHashMap;

use super::layout::output_name;
use super::{Linker, SectionId};
use crate::Contents;
use crate::model::Section;

/// Where the strings of one input section went.
#[derive(Clone, Debug)]
pub(super) struct Merged {
    pub pool: SectionId,
    /// Each string's old offset and its offset in the pool.
    moves: Vec<(u32, u32)>,
}

impl Merged {
    pub fn translate(&self, offset: u64) -> u64 {
        let index = self.moves.partition_point(|&(old, _)| u64::from(old) <= offset).saturating_sub(1);
        let (old, new) = self.moves[index];
        (offset - u64::from(old)).wrapping_add(new.into())
    }
}

fn is_mergeable(section: &Section) -> bool {
    section.flags.contains(elf::SHF_MERGE | elf::SHF_STRINGS)
        && !section.flags.intersects(elf::SHF_WRITE | elf::SHF_EXECINSTR)
        && (section.entry_size, section.align) == (1, 1)
        && section.relocations.is_empty()
        && section.kind == elf::SHT_PROGBITS
        && section.size() > 0
}

/// Returns the pool's bytes, and each input's moves.
fn pool(inputs: &[Cow<[u8]>]) -> (Vec<u8>, Vec<Vec<(u32, u32)>>) {
    let count = inputs.iter().map(|bytes| memchr::memchr_iter(0, bytes).count()).max().unwrap_or(0);
    let mut offsets = FxHashMap::with_capacity_and_hasher(count, Default::default());
    let mut pool = Vec::with_capacity(inputs.iter().map(|bytes| bytes.len()).sum());
    let moves = inputs.iter().map(|bytes| {
        let (ends, mut start) = (memchr::memchr_iter(0, bytes).map(|zero| zero + 1), 0);
        let strings = ends.chain((bytes.last() != Some(&0)).then_some(bytes.len())).map(|end| {
            let new = *offsets.entry(&bytes[start..end]).or_insert_with_key(|string| {
                pool.extend_from_slice(string);
                (pool.len() - string.len()) as u32
            });
            (std::mem::replace(&mut start, end) as u32, new)
        });
        strings.collect()
    });
    let moves = moves.collect();
    (pool, moves)
}

impl Linker<'_> {
    pub(super) fn merge_strings(&mut self) {
        let mut kinds: Vec<(Section, Vec<SectionId>)> = Vec::new();
        for (id, section) in self.live_sections().filter(|(_, section)| is_mergeable(section)) {
            let (name, flags) = (output_name(&section.name), section.flags.without(elf::SHF_GROUP));
            match kinds.iter_mut().find(|(kind, _)| *kind.name == *name && kind.flags == flags) {
                Some((_, members)) => members.push(id),
                None => kinds
                    .push((Section { entry_size: 1, ..Section::new(name.to_vec(), section.kind, flags) }, vec![id])),
            }
        }
        for (kind, members) in kinds {
            if members.iter().map(|&id| self.section(id).size()).sum::<u64>() > u32::MAX.into() {
                continue;
            }
            let (bytes, moves) =
                pool(&members.iter().map(|&id| self.section(id).contents.flatten()).collect::<Vec<_>>());
            let pool = self.add_own_section(Section { contents: Contents::new(bytes), ..kind });
            for (id, moves) in members.into_iter().zip(moves) {
                let fate = self.fate_mut(id);
                (fate.is_live, fate.merged) = (false, Some(Box::new(Merged { pool, moves })));
            }
        }
    }
}
