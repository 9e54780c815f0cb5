//! The opaque handles that C holds. A handle is a number that is never used again, so a stale one
//! is an error, and never some other object.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::error::{Code, Result};
use crate::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Handle = Handle(0);

    pub fn fresh() -> Handle {
        // The lowest numbers name the default streams.
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        Handle(NEXT.fetch_add(16, Ordering::Relaxed))
    }
}

pub struct Handles<T> {
    objects: Mutex<BTreeMap<Handle, Arc<T>>>,
    /// What a handle that is not here gives.
    unknown: Code,
}

impl<T> Handles<T> {
    pub const fn new(unknown: Code) -> Handles<T> {
        Handles { objects: Mutex::new(BTreeMap::new()), unknown }
    }

    pub fn add(&self, object: impl Into<Arc<T>>) -> Handle {
        self.insert(Handle::fresh(), object)
    }

    /// For an object whose handle is its address, which a later object may have again.
    pub fn insert(&self, handle: Handle, object: impl Into<Arc<T>>) -> Handle {
        lock(&self.objects).insert(handle, object.into());
        handle
    }

    pub fn get(&self, handle: Handle) -> Result<Arc<T>> {
        Ok(lock(&self.objects).get(&handle).ok_or(self.unknown)?.clone())
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        lock(&self.objects).values().cloned().collect()
    }

    pub fn handles_of(&self, is_wanted: impl Fn(&T) -> bool) -> Vec<Handle> {
        lock(&self.objects).iter().filter(|it| is_wanted(it.1)).map(|it| *it.0).collect()
    }

    pub fn remove(&self, handle: Handle) -> Result<Arc<T>> {
        Ok(lock(&self.objects).remove(&handle).ok_or(self.unknown)?)
    }

    pub fn remove_all(&self, is_removed: impl Fn(&T) -> bool) {
        lock(&self.objects).retain(|_, object| !is_removed(object));
    }
}
