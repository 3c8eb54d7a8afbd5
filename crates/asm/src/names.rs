//! Finding the rows of an instruction table by mnemonic.

/// The values that share each name, in the order in which they were given. A name has at most sixteen bytes.
pub struct NameIndex<T> {
    /// Sorted: each name as a number, itself, and where its values end.
    names: Vec<(u128, &'static str, usize)>,
    values: Vec<T>,
}

fn key(pieces: &[&[u8]]) -> Option<u128> {
    let append = |key: u128, &byte: &u8| (key >> 120 == 0).then_some(key << 8 | u128::from(byte));
    pieces.iter().copied().flatten().try_fold(0, append)
}

impl<T> NameIndex<T> {
    /// Looks up the name that the pieces spell together.
    pub fn find(&self, pieces: &[&[u8]]) -> Option<(&'static str, &[T])> {
        let index = self.names.binary_search_by_key(&key(pieces)?, |entry| entry.0).ok()?;
        let (start, (_, name, end)) = (index.checked_sub(1).map_or(0, |last| self.names[last].2), self.names[index]);
        Some((name, &self.values[start..end]))
    }
}

impl<T> FromIterator<(&'static str, T)> for NameIndex<T> {
    fn from_iter<I: IntoIterator<Item = (&'static str, T)>>(pairs: I) -> Self {
        let keyed =
            pairs.into_iter().map(|(name, value)| (key(&[name.as_bytes()]).expect("a short name"), name, value));
        let (mut entries, mut index) = (keyed.collect::<Vec<_>>(), NameIndex { names: Vec::new(), values: Vec::new() });
        entries.sort_by_key(|entry| entry.0);
        for (key, name, value) in entries {
            index.values.push(value);
            index.names.pop_if(|last| last.0 == key);
            index.names.push((key, name, index.values.len()));
        }
        index
    }
}
