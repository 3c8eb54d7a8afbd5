//! Finding the rows of an instruction table by mnemonic, and registers by number.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The one or two digits that end a register's name.
#[inline]
pub fn register_number(digits: &[u8]) -> Option<u32> {
    match *digits {
        [units @ b'0'..=b'9'] => Some((units - b'0').into()),
        [tens @ b'1'..=b'9', units @ b'0'..=b'9'] => Some((10 * (tens - b'0') + (units - b'0')).into()),
        _ => None,
    }
}

/// The values that share each name, in the order in which they were given. A name has at most sixteen bytes.
pub struct NameIndex<T>(FxHashMap<u128, (&'static str, SmallVec<[T; 2]>)>);

/// The name that the pieces spell, as a number.
#[inline]
fn key<const COUNT: usize>(pieces: [&[u8]; COUNT]) -> Option<u128> {
    let append = |key: u128, piece: &&[u8]| piece.iter().fold(key, |key, &byte| key << 8 | u128::from(byte));
    (pieces.iter().map(|piece| piece.len()).sum::<usize>() <= 16).then(|| pieces.iter().fold(0, append))
}

impl<T> NameIndex<T> {
    /// Looks up the name that the pieces spell together.
    pub fn find<const COUNT: usize>(&self, pieces: [&[u8]; COUNT]) -> Option<(&'static str, &[T])> {
        self.0.get(&key(pieces)?).map(|(name, values)| (*name, &values[..]))
    }
}

impl<T> FromIterator<(&'static str, T)> for NameIndex<T> {
    fn from_iter<I: IntoIterator<Item = (&'static str, T)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter();
        let mut names = FxHashMap::with_capacity_and_hasher(pairs.size_hint().0, Default::default());
        for (name, value) in pairs {
            names.entry(key([name.as_bytes()]).expect("a short name")).or_insert((name, SmallVec::new())).1.push(value);
        }
        NameIndex(names)
    }
}
