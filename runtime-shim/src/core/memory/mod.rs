//! Allocation. An allocation is a range of addresses, and a backing that holds its bytes.

mod allocation;
mod backing;
mod buffer_cache;
mod heap;
mod images;
mod merge;
mod out_of_bounds;
mod ranges;
mod residency;
mod shadows;
mod sharing;
mod staging;
mod table;
mod transfer;
mod vigil;
mod zones;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use allocation::Location;
pub(crate) use heap::TextureModes;
pub(crate) use images::{ArrayLayout, Filter, ImageSlots};
pub(crate) use residency::{Joiner, Residency};
pub(crate) use shadows::{HostRange, Shadows, may_poll};
pub(crate) use sharing::Sharing;
pub(crate) use table::Memory;
pub use transfer::{Completion, Extent, Strided};

use crate::core::device::{Device, DeviceState};
use crate::core::stream::{Retained, Stream};
use crate::error::{Code, Result};

/// What every allocation's address is a multiple of. CUDA promises 256; a buffer that is part of
/// another needs 512 on NVIDIA's driver.
pub const ALIGNMENT: usize = 512;

/// A stream's spares take at most one part in this many of the device's memory.
const SPARE_SHARE: usize = 8;

/// An address in the one space that the host and the devices share. It supports arithmetic, but
/// the host cannot follow one into device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub usize);

/// Who can use an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// Kernels and copies.
    Device,
    /// The same, but it holds a `__device__` or `__constant__` variable.
    Variable,
    /// The host too, in the bytes that no kernel is using.
    Managed,
    /// The host too, at any time. Copies to and from it are asynchronous.
    Pinned,
    /// As for pinned memory, but it is the program's own.
    Registered,
    /// As for managed memory, but it is a `__managed__` variable of the program's.
    ManagedVariable,
}

impl MemoryKind {
    /// Whether the host cannot follow its addresses.
    pub fn is_device_only(self) -> bool {
        matches!(self, MemoryKind::Device | MemoryKind::Variable)
    }

    /// Whether it is managed memory, to the program.
    pub fn is_managed(self) -> bool {
        matches!(self, MemoryKind::Managed | MemoryKind::ManagedVariable)
    }

    /// Whether the program owns the bytes. They then have no margins.
    fn is_user_owned(self) -> bool {
        matches!(self, MemoryKind::Registered | MemoryKind::ManagedVariable)
    }

    fn takes_device_memory(self) -> bool {
        self.is_device_only() || self == MemoryKind::Managed
    }
}

impl Device {
    /// Allocates one byte or more. Memory is registered with [`Device::register`] instead.
    #[doc(hidden)]
    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Address> {
        if size == 0 || kind.is_user_owned() {
            return Err(Code::InvalidValue.into());
        }
        let mut state = self.state()?;
        state.reclaim();
        match state.memory.allocate(kind, size) {
            Err(error) if error.code() == Code::MemoryAllocation => state.queues.release_spares(),
            outcome => return outcome,
        }
        drop(state);
        // The cached buffers and what was freed in stream order may be enough.
        self.synchronize()?;
        let memory = &mut self.state()?.memory;
        memory.buffer_cache.release();
        memory.allocate(kind, size).map_err(|_| memory.refusal(kind, size, &self.info().name))
    }

    /// Lets kernels use the program's own memory.
    ///
    /// # Safety
    /// The memory must stay readable and writable until it is given to [`Device::free`].
    #[doc(hidden)]
    pub unsafe fn register(&self, address: Address, size: usize) -> Result<()> {
        let end = address.0.checked_add(size).filter(|_| size > 0).ok_or(Code::InvalidValue)?;
        self.state()?.memory.register(address.0..end, false)
    }

    /// Lets kernels use host memory that belongs to another device.
    ///
    /// # Safety
    /// As for [`Device::register`].
    pub(crate) unsafe fn import(&self, span: Range<usize>) -> Result<()> {
        self.state()?.memory.register(span, true)
    }

    /// Lets kernels use the program's `__managed__` variables, given in order of address.
    ///
    /// # Safety
    /// Each must start a page, and stay readable and writable until the device closes.
    pub(crate) unsafe fn manage(&self, variables: &[Range<usize>]) -> Result<()> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.state()?.memory.manage(variables) }
    }

    /// Waits for the device, then ends the allocation that starts here, if it is of these kinds.
    #[doc(hidden)]
    pub fn free(&self, address: Address, kinds: &[MemoryKind]) -> Result<()> {
        self.state()?.memory.retire(address, kinds)?;
        self.synchronize()?;
        let mut state = self.state()?;
        state.memory.remove(address);
        state.reclaim();
        Ok(())
    }

    /// Ends an allocation once the work so far in every stream is done, and does not wait for that.
    pub(crate) fn free_later(&self, address: Address, kind: MemoryKind) -> Result<()> {
        let (mut state, address) = (self.state()?, Arc::new(address));
        state.memory.retire(*address, &[kind])?;
        state.queues.keep_in_all(|| Retained::Allocation(address.clone()))?;
        Arc::into_inner(address).into_iter().for_each(|it| state.memory.remove(it));
        Ok(())
    }

    /// The kind of the allocation that holds this byte, if one does.
    #[doc(hidden)]
    pub fn kind_of(&self, address: Address) -> Option<MemoryKind> {
        let state = self.state_despite_fault();
        state.memory.holding(address.0).filter(|it| !it.is_imported).map(|it| it.kind)
    }

    /// The addresses of the allocation that holds this byte.
    pub(crate) fn span_of(&self, address: Address) -> Option<Range<usize>> {
        Some(self.state_despite_fault().memory.holding(address.0)?.span.clone())
    }

    /// How many bytes of its allocation lie at this address and after it.
    pub(crate) fn bytes_from(&self, address: Address) -> Option<usize> {
        Some(self.span_of(address)?.end - address.0)
    }

    /// Says that fetches from a texture read the allocation that holds this byte. A descriptor
    /// comes with the texture's mode.
    pub(crate) fn note_texture(&self, address: Address, mode: Option<u32>) {
        self.state_despite_fault().memory.note_texture(address, mode);
    }

    /// Gives back what was freed in stream order, as far as the streams have got.
    pub(crate) fn trim(&self) -> Result<()> {
        let mut state = self.state()?;
        state.queues.release_spares();
        state.reclaim();
        Ok(())
    }

    /// The bytes of device memory that this process has not allocated.
    #[doc(hidden)]
    pub fn free_bytes(&self) -> Result<usize> {
        self.trim()?;
        Ok(self.state()?.memory.free_bytes)
    }
}

impl Stream {
    /// Allocates on the device, for the stream's later work. A spare of that size comes as it was
    /// left. If there is no room, it takes over what the stream is about to free, rather than wait.
    pub(crate) fn allocate(&self, size: usize) -> Result<Address> {
        let mut state = self.device.state()?;
        if let Some(address) = state.queues.observe(self.id)?.spares.take(size)
            && state.memory.revive(address, size)
        {
            return Ok(address);
        }
        state.reclaim();
        if let Ok(address) = state.memory.allocate(MemoryKind::Device, size) {
            return Ok(address);
        }
        let DeviceState { queues, memory, .. } = &mut *state;
        queues.release_spares();
        let taken = queues.observe(self.id)?.reuse(|it| memory.revive(it, size));
        drop(state);
        let Some(address) = taken else { return self.device.allocate(MemoryKind::Device, size) };
        let extent = Extent::linear(size);
        self.fill(Strided::packed(address, extent), extent, &[0]).map(|()| address)
    }

    /// Ends an allocation on the device once the work so far is done, and does not wait for that.
    #[doc(hidden)]
    pub fn free(&self, address: Address) -> Result<()> {
        let mut state = self.device.state()?;
        let size = state.memory.retire(address, &[MemoryKind::Device])?;
        let stream_queue = state.queues.begin(self.id)?;
        stream_queue.spares.add(address, size);
        Ok(stream_queue.trim_spares(self.device.info().properties.global_memory / SPARE_SHARE)?)
    }
}
