//! Vectors indexed by typed handles.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Names one item of an [`Arena`].
pub struct Handle<T>(u32, PhantomData<fn() -> T>);

impl<T> Handle<T> {
    pub const fn from_index(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

// Written out, because `derive` would ask each trait of `T` too.
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// A vector that only grows, so that its handles stay valid.
#[derive(Clone, Debug)]
pub struct Arena<T>(Vec<T>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Arena<T> {
    pub fn add(&mut self, item: T) -> Handle<T> {
        let handle = self.next_handle();
        self.0.push(item);
        handle
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The handle that the next item will get.
    pub fn next_handle(&self) -> Handle<T> {
        Handle::from_index(self.0.len())
    }

    pub fn handles(&self) -> impl DoubleEndedIterator<Item = Handle<T>> + use<T> {
        (0..self.0.len()).map(Handle::from_index)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        self.handles().zip(&self.0)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Handle<T>, &mut T)> {
        self.handles().zip(&mut self.0)
    }
}

impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    fn index(&self, handle: Handle<T>) -> &T {
        &self.0[handle.index()]
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        &mut self.0[handle.index()]
    }
}

/// An arena that holds each value once, so that equal values have equal handles.
#[derive(Clone, Debug)]
pub struct Interner<T> {
    items: Arena<T>,
    handles: rustc_hash::FxHashMap<T, Handle<T>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Arena::default(), handles: Default::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn handles(&self) -> impl Iterator<Item = Handle<T>> + use<T> {
        self.items.handles()
    }

    pub fn intern(&mut self, item: T) -> Handle<T> {
        *self.handles.entry(item).or_insert_with_key(|item| self.items.add(item.clone()))
    }
}

impl<T> Index<Handle<T>> for Interner<T> {
    type Output = T;

    fn index(&self, handle: Handle<T>) -> &T {
        &self.items[handle]
    }
}
