//! The memory behind a buffer. A graph that uses it shares it, so it ends with the last of them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use super::hazards;
use crate::core::{ALIGNMENT, Address, Device, MemoryKind};
use crate::error::{Code, Result};
use crate::lock;

/// By the identity of the device, and the first address.
static LIVE: Mutex<BTreeMap<(usize, usize), Weak<Allocation>>> = Mutex::new(BTreeMap::new());

pub struct Allocation {
    pub device: Device,
    /// It is empty, and starts at null, if it takes no bytes.
    pub span: Range<usize>,
    kind: MemoryKind,
}

/// A number that no other open device has.
pub fn identity(device: &Device) -> usize {
    std::ptr::from_ref(device.context()).addr()
}

impl Allocation {
    /// Room for so many elements.
    pub fn new<T>(device: &Device, kind: MemoryKind, length: usize) -> Result<Arc<Allocation>> {
        if kind == MemoryKind::Pinned && align_of::<T>() > ALIGNMENT {
            let message = format!("pinned memory is aligned to only {ALIGNMENT} bytes");
            return Err(Code::InvalidValue.because(message));
        }
        let size = length.checked_mul(size_of::<T>()).ok_or(Code::MemoryAllocation)?;
        let address = if size == 0 { Address(0) } else { device.allocate(kind, size)? };
        Ok(Allocation::adopt(device, kind, address, size))
    }

    pub fn adopt(device: &Device, kind: MemoryKind, at: Address, size: usize) -> Arc<Allocation> {
        let new = Arc::new(Allocation { device: device.clone(), span: at.0..at.0 + size, kind });
        if size > 0 {
            lock(&LIVE).insert((identity(device), at.0), Arc::downgrade(&new));
        }
        new
    }

    /// The one that an address points into, or just past.
    pub fn at(device: &Device, address: usize) -> Option<Arc<Allocation>> {
        let keys = (identity(device), 0)..=(identity(device), address);
        let nearest = lock(&LIVE).range(keys).next_back()?.1.upgrade()?;
        (address <= nearest.span.end).then_some(nearest)
    }
}

impl Drop for Allocation {
    /// Freeing waits for the device. It fails only once the device has, and then frees nothing.
    fn drop(&mut self) {
        if !self.span.is_empty() {
            lock(&LIVE).remove(&(identity(&self.device), self.span.start));
            hazards::end_views(&self.device, &self.span);
            let _ = self.device.free(Address(self.span.start), &[self.kind]);
            hazards::drop_finished(&self.device);
        }
    }
}
