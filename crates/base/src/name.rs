//! Interned spellings.
//!
//! The lexer hashes each identifier or literal once. From then on it is a dense index, and the slot at that index
//! says all that any stage wants to know about it: whether it is a keyword, its macro and its current binding.

use std::ops::{Index, IndexMut};

/// An interned identifier, or the spelling of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

impl Name {
    /// The empty spelling, which stands for "no name".
    pub const EMPTY: Name = Name(0);

    #[inline]
    pub const fn from_u32(index: u32) -> Name {
        Name(index)
    }

    #[inline]
    pub const fn as_u32(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Spellings up to this length are stored in the slot, so that a lookup reads nothing else.
pub const INLINE: usize = 16;

/// What the stages know about a name. Each public field starts as zero and belongs to one stage.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Slot {
    /// A short spelling padded with zeros; for a long one, its hash and its offset in `Names::long`.
    key: [u8; INLINE],
    len: u32,
    /// The preprocessor's number for the macro of this name.
    pub macro_id: u32,
    /// The parser's current meaning of an identifier. It may cache a literal's value here too.
    pub binding: u32,
    /// The lexer's token kind.
    pub keyword: u8,
    /// The preprocessor's flags.
    pub macro_flags: u8,
    /// Free for the parser.
    pub tag: u16,
}

const _: () = assert!(size_of::<Slot>() == 32);

impl Slot {
    const fn new(key: u128, len: u32) -> Slot {
        Slot { key: key.to_le_bytes(), len, macro_id: 0, binding: 0, keyword: 0, macro_flags: 0, tag: 0 }
    }

    #[inline]
    fn key(&self) -> u128 {
        u128::from_le_bytes(self.key)
    }

    fn hash(&self) -> u64 {
        if self.len as usize <= INLINE { hash_short(self.key()) } else { self.key() as u64 }
    }

    fn long_range(&self) -> std::ops::Range<usize> {
        let start = (self.key() >> 64) as usize;
        start..start + self.len as usize
    }
}

/// The interner: an open-addressed table of indices into the slots, at most a quarter full.
pub struct Names {
    table: Vec<u32>,
    slots: Vec<Slot>,
    long: Vec<u8>,
}

impl Default for Names {
    fn default() -> Names {
        let mut slots = Vec::with_capacity(1 << 13);
        slots.push(Slot::new(0, 0));
        Names { table: vec![0; 1 << 15], slots, long: Vec::with_capacity(16 * 1024) }
    }
}

impl Names {
    pub fn intern(&mut self, spelling: impl AsRef<[u8]>) -> Name {
        self.intern_bytes(spelling.as_ref())
    }

    fn intern_bytes(&mut self, spelling: &[u8]) -> Name {
        match spelling.len() {
            0 => Name::EMPTY,
            len @ 1..=INLINE => self.intern_short(pad(spelling), len as u32),
            _ => self.intern_long(spelling),
        }
    }

    /// Interns the first `len` bytes of `window`, where `len` is 1 to [`INLINE`]. Reading past the end of a
    /// spelling saves the lexer a copy of variable length.
    #[inline(always)]
    pub fn intern_prefix(&mut self, window: &[u8; INLINE], len: usize) -> Name {
        const MASKS: [u128; INLINE] = {
            let mut masks = [0; INLINE];
            let mut index = 0;
            while index < INLINE {
                masks[index] = u128::MAX >> (8 * (INLINE - 1 - index));
                index += 1;
            }
            masks
        };
        self.intern_short(u128::from_le_bytes(*window) & MASKS[(len - 1) % INLINE], len as u32)
    }

    #[inline(always)]
    fn intern_short(&mut self, key: u128, len: u32) -> Name {
        match self.probe(hash_short(key), |slot| slot.key() == key && slot.len == len) {
            Ok(name) => name,
            Err(place) => self.insert(place, key, len),
        }
    }

    fn intern_long(&mut self, spelling: &[u8]) -> Name {
        let hash = hash_long(spelling);
        let same = |slot: &Slot| {
            slot.key() as u64 == hash
                && slot.len as usize == spelling.len()
                && self.long[slot.long_range()] == *spelling
        };
        self.probe(hash, same).unwrap_or_else(|place| {
            let key = u128::from(hash) | (self.long.len() as u128) << 64;
            self.long.extend_from_slice(spelling);
            self.insert(place, key, spelling.len() as u32)
        })
    }

    /// Finds the name that `same` accepts, or else the free place in the table where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u64, same: impl Fn(&Slot) -> bool) -> Result<Name, usize> {
        let mask = self.table.len() - 1;
        let mut place = hash as usize & mask;
        loop {
            match self.table[place] {
                0 => return Err(place),
                index if same(&self.slots[index as usize]) => return Ok(Name(index)),
                _ => place = (place + 1) & mask,
            }
        }
    }

    #[inline(never)]
    fn insert(&mut self, place: usize, key: u128, len: u32) -> Name {
        let index = self.slots.len() as u32;
        self.slots.push(Slot::new(key, len));
        self.table[place] = index;
        if self.slots.len() * 4 > self.table.len() {
            self.grow();
        }
        Name(index)
    }

    #[cold]
    fn grow(&mut self) {
        self.table = vec![0; self.table.len() * 4];
        for index in 1..self.slots.len() {
            if let Err(place) = self.probe(self.slots[index].hash(), |_| false) {
                self.table[place] = index as u32;
            }
        }
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        let slot = &self[name];
        slot.key.get(..slot.len as usize).unwrap_or_else(|| &self.long[slot.long_range()])
    }

    /// The spelling of an identifier or a number, which is always UTF-8. Use [`Names::bytes`] for quoted literals.
    pub fn text(&self, name: Name) -> &str {
        str::from_utf8(self.bytes(name)).unwrap_or("\u{fffd}")
    }

    /// One more than the largest index, for sizing side tables.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Name> + use<> {
        (1..self.slots.len() as u32).map(Name)
    }
}

impl Index<Name> for Names {
    type Output = Slot;

    #[inline]
    fn index(&self, name: Name) -> &Slot {
        &self.slots[name.index()]
    }
}

impl IndexMut<Name> for Names {
    #[inline]
    fn index_mut(&mut self, name: Name) -> &mut Slot {
        &mut self.slots[name.index()]
    }
}

fn pad(spelling: &[u8]) -> u128 {
    let mut key = [0; INLINE];
    key[..spelling.len()].copy_from_slice(spelling);
    u128::from_le_bytes(key)
}

/// Folds the product of the two halves, so that every bit of the key reaches the low bits.
#[inline(always)]
fn hash_short(key: u128) -> u64 {
    let product =
        u128::from(key as u64 ^ 0x9e37_79b9_7f4a_7c15) * u128::from((key >> 64) as u64 ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}

fn hash_long(spelling: &[u8]) -> u64 {
    let chunks = spelling.as_chunks::<INLINE>().0.iter().chain(spelling.last_chunk());
    chunks.fold(spelling.len() as u64, |hash, chunk| hash_short(u128::from_le_bytes(*chunk) ^ u128::from(hash)))
}

/// The candidate that `wrong` is most likely a misspelling of, for "did you mean".
pub fn closest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = wrong.len().div_ceil(3).min(wrong.len().saturating_sub(1));
    let wrong_lowercase = wrong.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != wrong && candidate.len().abs_diff(wrong.len()) <= limit)
        .map(|candidate| (strsim::osa_distance(&wrong_lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_survive_growth() {
        let mut names = Names::default();
        let spellings: Vec<String> = (0..20_000).map(|n| format!("{}{n}", "x".repeat(n % 40))).collect();
        let interned: Vec<Name> = spellings.iter().map(|spelling| names.intern(spelling)).collect();
        for (spelling, &name) in spellings.iter().zip(&interned) {
            assert_eq!(names.intern(spelling), name);
            assert_eq!(names.text(name), spelling);
        }
    }

    #[test]
    fn a_prefix_is_the_same_name() {
        let mut names = Names::default();
        assert_eq!(names.intern_prefix(b"count = count+1;", 5), names.intern("count"));
    }

    #[test]
    fn suggests_only_near_misses() {
        assert_eq!(closest("pritnf", ["puts", "printf"]), Some("printf"));
        assert_eq!(closest("x", ["y"]), None);
    }
}
