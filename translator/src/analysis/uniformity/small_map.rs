//! A map for the analysis's values, which seldom have more than one entry and are made by the million.

use smallvec::SmallVec;

/// Its entries are in the order of their keys. One needs no allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SmallMap<K, V>(SmallVec<[(K, V); 1]>);

impl<K: Copy + Ord, V> SmallMap<K, V> {
    pub const fn new() -> Self {
        Self(SmallVec::new_const())
    }

    pub fn of(key: K, value: V) -> Self {
        Self(SmallVec::from_buf([(key, value)]))
    }

    pub fn entries(&self) -> &[(K, V)] {
        &self.0
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.0.iter_mut().map(|(key, value)| (*key, value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.keys().any(|it| it == key)
    }

    /// Adds an entry, or has the one with its key absorb the value.
    pub fn merge(&mut self, key: K, value: &V, absorb: impl FnOnce(&mut V, &V))
    where
        V: Clone,
    {
        match self.0.binary_search_by_key(&key, |entry| entry.0) {
            Ok(index) => absorb(&mut self.0[index].1, value),
            Err(index) if index == self.0.len() => self.0.push((key, value.clone())),
            Err(index) => self.0.insert(index, (key, value.clone())),
        }
    }
}

impl<K: Copy + Ord, V> Default for SmallMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}
