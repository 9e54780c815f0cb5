//! The values of a module's small variables, for as long as the host can be sure of them.
//!
//! A kernel may then take a `__constant__` variable by value. A value is known from the start, and
//! through each copy from pageable memory that has been waited for. It is forgotten for good once
//! anything else may write the variable.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::lock;
use crate::manifest::{MOST_PASSED_CONSTANT_BYTES, PASSED_CONSTANT_UNIT, Variable};

pub struct KnownValues {
    /// Each is padded to whole units.
    values: Mutex<Vec<Option<Arc<[u8]>>>>,
    changes: AtomicU64,
}

/// The values of some variables at one time.
pub struct Snapshot {
    values: Vec<(u32, Arc<[u8]>)>,
    pub changes: u64,
}

impl KnownValues {
    pub fn new(variables: &[Variable]) -> KnownValues {
        let first_value = |Variable { size, initial, relocations, .. }: &Variable| {
            let length = || size.next_multiple_of(PASSED_CONSTANT_UNIT) as usize;
            let bytes = initial.iter().copied().chain(std::iter::repeat(0));
            let is_known = *size <= MOST_PASSED_CONSTANT_BYTES && relocations.is_empty();
            is_known.then(|| bytes.take(length()).collect())
        };
        let values = Mutex::new(variables.iter().map(first_value).collect());
        let known = KnownValues { values, changes: AtomicU64::new(0) };
        let pointed_to = variables.iter().flat_map(|it| &it.relocations);
        pointed_to.for_each(|it| known.forget(it.variable as usize));
        known
    }

    pub fn forget(&self, index: usize) {
        let values = &mut lock(&self.values);
        if values.get_mut(index).and_then(Option::take).is_some() {
            self.changes.fetch_add(1, Ordering::Release);
        }
    }

    /// Takes in a copy that has ended, and that lay within the variable.
    pub fn write(&self, index: usize, offset: usize, bytes: &[u8]) {
        if let Some(Some(value)) = lock(&self.values).get_mut(index) {
            Arc::make_mut(value)[offset..][..bytes.len()].copy_from_slice(bytes);
            self.changes.fetch_add(1, Ordering::Release);
        }
    }

    /// While this stays the same, so do all the values.
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    /// `None` unless there are some, and all are known.
    pub fn snapshot(&self, indices: &[u32]) -> Option<Snapshot> {
        let known = (!indices.is_empty()).then(|| lock(&self.values))?;
        let values = indices.iter().map(|&it| Some((it, known.get(it as usize)?.clone()?)));
        Some(Snapshot { values: values.collect::<Option<_>>()?, changes: self.changes() })
    }
}

impl Snapshot {
    pub fn of(&self, index: u32) -> Option<&[u8]> {
        self.values.iter().find(|it| it.0 == index).map(|it| &*it.1)
    }
}
