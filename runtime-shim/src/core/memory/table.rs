//! The table of a device's allocations, and where each kind gets its addresses and its backing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use super::allocation::Allocation;
use super::backing::Backing;
use super::buffer_cache::BufferCache;
use super::heap::Heap;
use super::images::Images;
use super::ranges::Ranges;
use super::shadows::Shadower;
use super::sharing::Sharing;
use super::zones::{self, Side, Zones, page_size};
use super::{ALIGNMENT, Address, MemoryKind};
use crate::core::discovery::{DeviceInfo, DevicePath};
use crate::error::{Code, Error, Result};
use crate::opencl::{BlockKind, Buffer, Context, DeviceKind, PinnedBlock, Queue, Reach};

/// The bytes on each side of an allocation that belong to no other. A pointer there, such as one
/// past the end or one before the start, still finds its allocation.
pub(super) const MARGIN: usize = ALIGNMENT;
/// New memory is zero on NVIDIA's runtime, and programs come to rely on it. Above this size it
/// comes straight from the system, and is zero anyway.
const LARGEST_CLEARED: usize = 64 << 20;
/// Drivers search a list of their blocks of shared virtual memory. Once there are this many
/// allocations, those smaller than a slab share blocks.
const MANY_ALLOCATIONS: usize = 1024;
const SMALLEST_SLAB: usize = 1 << 20;
/// After this many slabs, each doubles their total: a kernel can be given only a few.
const EXACT_SLABS: usize = 4;
/// The smallest page of any host.
const PAGE: usize = 4096;

/// Memory at real addresses, which allocations share.
struct Slab {
    backing: Arc<Backing>,
    free: Ranges,
    allocations: usize,
}

impl Slab {
    fn is_of(&self, block_kind: Option<BlockKind>) -> bool {
        self.backing.block().map(|it| it.kind) == block_kind
    }
}

pub struct Memory {
    pub(super) allocations: BTreeMap<usize, Allocation>,
    /// Buffers into which allocations were merged. New ones that fall within one live there too.
    pub(super) arenas: Vec<Weak<Backing>>,
    /// Up to date, if it is there.
    pub(super) heap: Option<Heap>,
    pub images: Images,
    /// Counts the times that an allocation or an image began, ended or moved.
    pub changes: u64,
    /// Stands in for the backing of a pointer into no allocation.
    pub(super) nowhere: Arc<Backing>,
    /// Keeps a kernel's list of the host's blocks from being empty.
    pub(super) nowhere_on_host: Option<Arc<Backing>>,
    /// What has just ended, and may have been declared to a kernel that is still queued.
    pub ended: Vec<Arc<Backing>>,
    /// See [`Memory::anchor_for`].
    pub(super) anchor: OnceLock<Option<Arc<Backing>>>,
    slabs: Vec<Slab>,
    pub buffer_cache: BufferCache,
    /// Kept from one staged copy to the next.
    pub(super) staging_block: Option<PinnedBlock>,
    pub(super) shadower: Arc<Shadower>,
    /// Set if addresses are real.
    sharing: Option<Sharing>,
    /// Where they come from if not. It outlives the allocations.
    pub(super) zones: Option<Zones>,
    pub(super) context: Arc<Context>,
    pub(super) internal_queue: Arc<Queue>,
    pub(super) largest_buffer: usize,
    pub(super) free_bytes: usize,
    /// Whether kernels can follow the addresses of pinned memory, though the others are virtual.
    pub(super) has_zero_copy: bool,
    pub(super) gains_by_pinning: bool,
}

/// The addresses that an allocation of this size takes up, its margins included.
fn footprint(size: usize) -> usize {
    size.next_multiple_of(ALIGNMENT) + 2 * MARGIN
}

fn within_margins(room: usize, size: usize) -> Range<usize> {
    let start = room.next_multiple_of(ALIGNMENT) + MARGIN;
    start..start + size
}

impl Memory {
    pub fn new(
        info: &DeviceInfo,
        context: &Arc<Context>,
        internal_queue: &Arc<Queue>,
    ) -> Result<Memory> {
        let sharing = Sharing::of(&info.properties).filter(|_| info.path == DevicePath::Svm);
        let zero_copy = info.tuned().and_then(|it| it.zero_copy_extension);
        let capacity = info.properties.global_memory;
        let (nowhere, zones) = match sharing {
            Some(it) => (Backing::real(context, it.device, ALIGNMENT)?, None),
            None => (Backing::device(context, 0..ALIGNMENT)?, Some(Zones::new(capacity)?)),
        };
        let unified = sharing.map(|it| it.host).filter(|&it| it == BlockKind::Unified);
        Ok(Memory {
            allocations: BTreeMap::new(),
            arenas: Vec::new(),
            heap: None,
            images: Images::default(),
            changes: 0,
            nowhere,
            nowhere_on_host: unified.map(|it| Backing::real(context, it, ALIGNMENT)).transpose()?,
            ended: Vec::new(),
            anchor: OnceLock::new(),
            slabs: Vec::new(),
            buffer_cache: BufferCache::new(capacity),
            staging_block: None,
            shadower: Arc::new(Shadower::new(context, internal_queue)),
            sharing,
            zones,
            context: context.clone(),
            internal_queue: internal_queue.clone(),
            largest_buffer: match info.driver().large_allocation_flag {
                0 => info.properties.max_buffer,
                _ => capacity,
            },
            free_bytes: capacity,
            has_zero_copy: zero_copy.is_some_and(|it| info.properties.has_extension(it)),
            gains_by_pinning: info.kind != DeviceKind::Cpu,
        })
    }

    pub(super) fn note_change(&mut self) {
        self.heap = None;
        self.changes += 1;
    }

    pub fn has_real_addresses(&self) -> bool {
        self.sharing.is_some()
    }

    /// Whether kernels can follow any address of the host's.
    pub fn shares_host_memory(&self) -> bool {
        self.sharing.is_some_and(|it| it.reaches_all)
    }

    /// Whether a kernel that asks this much of host memory must not use its real addresses.
    pub fn falls_short_of(&self, reach: Reach) -> bool {
        self.sharing.is_some_and(|it| it.reach < reach)
    }

    /// The backing of a shadow copy.
    pub(super) fn shadow(&self, span: Range<usize>) -> Arc<Backing> {
        Backing::shadow(span, self.sharing.map(|_| self.context.clone()))
    }

    /// What holds memory of this kind, if addresses are real.
    fn block_kind(&self, kind: MemoryKind) -> Option<BlockKind> {
        self.sharing.map(|it| if kind.is_device_only() { it.device } else { it.host })
    }

    pub(super) fn note_texture(&mut self, address: Address, mode: Option<u32>) {
        let start = self.holding(address.0).filter(|it| !it.has_texture).map(|it| it.span.start);
        if let Some(allocation) = start.and_then(|it| self.allocations.get_mut(&it)) {
            (allocation.has_texture, allocation.texture_mode) = (true, mode);
            self.note_change();
        }
    }

    /// The macros for a kernel that follows stored pointers.
    pub fn heap_hooks(&self) -> Vec<String> {
        self.zones.as_ref().map_or_else(|| vec!["CULANTRO_REAL_ADDRESSES".into()], Zones::hooks)
    }

    /// A buffer whose first byte is an allocation's.
    pub fn buffer_starting_at(&mut self, address: Address) -> Result<&Buffer> {
        let allocation = self.allocations.get_mut(&address.0).ok_or(Code::InvalidValue)?;
        let offset = allocation.offset_of(address.0);
        let whole = allocation.backing.buffer(&self.context)?;
        if offset != 0 && allocation.own_buffer.is_none() {
            allocation.own_buffer = Some(whole.part(offset, allocation.span.len())?);
        }
        Ok(allocation.own_buffer.as_ref().unwrap_or(whole))
    }

    pub(super) fn allocate(&mut self, kind: MemoryKind, size: usize) -> Result<Address> {
        let room = if kind == MemoryKind::Pinned { usize::MAX >> 8 } else { self.free_bytes };
        if size > room {
            return Err(Code::MemoryAllocation.into());
        }
        let is_crowded = self.allocations.len() >= MANY_ALLOCATIONS && size < SMALLEST_SLAB;
        let block_kind = self.block_kind(kind);
        let mut allocation = if let Some(block_kind) = block_kind.filter(|_| !is_crowded) {
            let backing = Backing::real(&self.context, block_kind, footprint(size) + ALIGNMENT)?;
            Allocation::new(within_margins(backing.span.start, size), kind, backing)
        } else if block_kind.is_some() || kind == MemoryKind::Pinned && self.has_zero_copy {
            self.place_in_slab(kind, size)?
        } else {
            self.place_in_zone(kind, size, None)?
        };
        if !kind.is_device_only() && self.falls_short_of(Reach::Coherent) {
            let shadow = self.shadow(allocation.span.clone());
            allocation.in_place = Some(std::mem::replace(&mut allocation.backing, shadow));
            allocation = allocation.shadowed();
        }
        let address = self.insert(allocation);
        if self.prepare(&self.allocations[&address.0]).is_err() {
            self.remove(address);
            return Err(Code::MemoryAllocation.into());
        }
        Ok(address)
    }

    /// Says why an allocation failed, where NVIDIA's runtime might have made it.
    pub(super) fn refusal(&self, kind: MemoryKind, size: usize, device: &str) -> Error {
        let reason = match kind {
            _ if kind.takes_device_memory() && size > self.free_bytes => match kind {
                MemoryKind::Managed => "holds no more managed memory than it has free".into(),
                _ => return Code::MemoryAllocation.into(),
            },
            _ if size > self.largest_buffer => {
                format!("promises no allocation of over {} bytes", self.largest_buffer)
            }
            _ => "has no room for it, as its driver or other processes hold memory too".into(),
        };
        Code::MemoryAllocation.because(format!("cannot allocate {size} bytes: {device} {reason}"))
    }

    /// `adopted` is a buffer of the program's own that is to hold it.
    fn place_in_zone(
        &mut self,
        kind: MemoryKind,
        size: usize,
        adopted: Option<Buffer>,
    ) -> Result<Allocation> {
        let zones = self.zones.as_mut().ok_or(Code::MemoryAllocation)?;
        let side = if kind.is_device_only() { Side::Device } else { Side::Host };
        // Many small ones are shadowed as one. Any other has its pages to itself, to be pinned.
        let is_packed = side == Side::Host && size < SMALLEST_SLAB && zones.is_crowded(side);
        let padding = if side == Side::Host && !is_packed { page_size() } else { 0 };
        let room = zones.take(side, footprint(size) + 2 * padding, is_packed);
        let room = room.ok_or(Code::MemoryAllocation)?;
        let home = within_margins(room.home.start + padding, size);
        let arena = || self.arenas.iter().filter_map(Weak::upgrade).find(|it| it.covers(&home));
        let backing = match adopted.map(|it| Backing::in_buffer(it, home.clone())).or_else(arena) {
            Some(backing) => backing,
            None if side == Side::Host => Backing::shadow(home.clone(), None),
            None => {
                let buffer = self
                    .buffer_cache
                    .take(size)
                    .map_or_else(|| Buffer::new(&self.context, size), Ok);
                Backing::in_buffer(
                    buffer.inspect_err(|_| zones.give_back(room.clone()))?,
                    home.clone(),
                )
            }
        };
        let span = home.start + room.shift..home.end + room.shift;
        let allocation = Allocation { room: Some(room), ..Allocation::new(span, kind, backing) };
        Ok(if side == Side::Host { allocation.shadowed() } else { allocation })
    }

    /// Makes an allocation of the program's own buffer, which takes virtual addresses.
    #[cfg(feature = "opencl3")]
    pub fn adopt(&mut self, buffer: Buffer, size: usize) -> Result<Address> {
        if size > self.free_bytes {
            return Err(Code::MemoryAllocation.into());
        }
        let allocation = self.place_in_zone(MemoryKind::Device, size, Some(buffer))?;
        Ok(self.insert(Allocation { is_exposed: true, ..allocation }))
    }

    /// The buffer that holds an allocation and nothing else, if it has one, for the program to
    /// keep.
    #[cfg(feature = "opencl3")]
    pub fn sole_buffer(&mut self, address: Address) -> Option<&Buffer> {
        let start = self.holding(address.0).filter(|it| it.backing.span == it.home())?.span.start;
        let allocation = self.allocations.get_mut(&start)?;
        allocation.is_exposed = true;
        allocation.backing.buffer(&self.context).ok()
    }

    fn place_in_slab(&mut self, kind: MemoryKind, size: usize) -> Result<Allocation> {
        let block_kind = self.block_kind(kind);
        loop {
            for slab in self.slabs.iter_mut().filter(|it| it.is_of(block_kind)) {
                if let Some(room) = slab.free.take(footprint(size)) {
                    slab.allocations += 1;
                    let span = within_margins(room.start, size);
                    return Ok(Allocation::new(span, kind, slab.backing.clone()));
                }
            }
            self.add_slab(block_kind, footprint(size) + ALIGNMENT)?;
        }
    }

    fn add_slab(&mut self, block_kind: Option<BlockKind>, least: usize) -> Result<()> {
        let alike = || self.slabs.iter().filter(|it| it.is_of(block_kind));
        let total = alike().map(|slab| slab.backing.span.len()).sum();
        let wanted = if alike().count() < EXACT_SLABS { SMALLEST_SLAB } else { total };
        let make = |size| match block_kind {
            Some(it) => Backing::real(&self.context, it, size),
            None => Backing::zero_copy(&self.context, &self.internal_queue, size),
        };
        let backing =
            if wanted > least { make(wanted).or_else(|_| make(least)) } else { make(least) };
        let backing = backing.map_err(|_| Code::MemoryAllocation)?;
        let free = Ranges::new(backing.span.start.next_multiple_of(ALIGNMENT)..backing.span.end);
        self.slabs.push(Slab { backing, free, allocations: 0 });
        Ok(())
    }

    /// Clears new memory, and has the driver say now whether there is room for it.
    fn prepare(&self, allocation: &Allocation) -> Result<()> {
        let Allocation { span, backing, kind, .. } = allocation;
        let is_cleared = span.len() <= LARGEST_CLEARED;
        if allocation.is_out_of_reach() {
            // SAFETY: the room is new.
            unsafe { zones::clear(span.clone()) };
            if kind.is_managed() {
                backing.buffer(&self.context)?;
            }
            self.pin(allocation);
            return Ok(());
        }
        if allocation.holder().is_shared() {
            // A GPU's driver may hand out what it has kept.
            if is_cleared || self.has_real_addresses() && !self.shares_host_memory() {
                // SAFETY: the host can write this memory, and nothing else uses it yet.
                unsafe { (span.start as *mut u8).write_bytes(0, span.len()) };
            }
            return Ok(());
        }
        let buffer = backing.buffer(&self.context)?;
        if is_cleared || backing.span != allocation.home() {
            self.internal_queue.fill(buffer, allocation.offset_of(span.start), span.len(), &[0])?;
        } else {
            self.internal_queue.commit(buffer)?;
        }
        Ok(self.internal_queue.finish()?)
    }

    /// Sets the first bytes of a new allocation on the device, and clears the rest.
    pub fn initialize(&self, address: Address, bytes: &[u8]) -> Result<()> {
        let found = self.holding(address.0).filter(|it| bytes.len() <= it.span.len());
        let allocation @ Allocation { span, backing, .. } =
            found.ok_or(Code::InvalidKernelImage)?;
        let (buffer, offset) = (backing.buffer(&self.context)?, allocation.offset_of(span.start));
        if span.len() > LARGEST_CLEARED {
            self.internal_queue.fill(buffer, offset, span.len(), &[0])?;
        }
        if !bytes.is_empty() {
            self.internal_queue.write_now(buffer, offset, bytes)?;
        }
        Ok(self.internal_queue.finish()?)
    }

    pub(super) fn register(&mut self, span: Range<usize>, is_imported: bool) -> Result<()> {
        let last = self.allocations.range(..span.end).next_back().map(|(_, it)| it);
        match last.filter(|it| it.span.end > span.start).map(|it| it.kind) {
            Some(MemoryKind::Registered) => return Err(Code::HostMemoryAlreadyRegistered.into()),
            None if !self.is_forbidden(span.start) => {}
            _ => return Err(Code::InvalidValue.into()),
        }
        let allocation = if self.shares_host_memory() {
            Allocation::new(span, MemoryKind::Registered, self.nowhere.clone())
        } else {
            Allocation::new(span.clone(), MemoryKind::Registered, self.shadow(span)).shadowed()
        };
        self.insert(Allocation { is_imported, ..allocation });
        Ok(())
    }

    /// Variables on neighbouring pages share a backing, as a kernel can be given only a few.
    ///
    /// # Safety
    /// As for [`crate::core::Device::manage`].
    pub(super) unsafe fn manage(&mut self, variables: &[Range<usize>]) -> Result<()> {
        for group in variables.chunk_by(|a, b| b.start.saturating_sub(a.end) < PAGE) {
            let span = group[0].start..group[group.len() - 1].end;
            let backing = if self.shares_host_memory() {
                // SAFETY: every page of the span holds part of a variable.
                Backing::in_buffer(unsafe { Buffer::over(&self.context, span.clone()) }?, span)
            } else {
                self.shadow(span)
            };
            for variable in group {
                let kind = MemoryKind::ManagedVariable;
                let allocation = Allocation::new(variable.clone(), kind, backing.clone());
                // A kernel that names a variable takes no offset, so pinning would not help it.
                let allocation = Allocation { pin: None.into(), ..allocation };
                self.insert(if self.shares_host_memory() {
                    allocation
                } else {
                    allocation.shadowed()
                });
            }
        }
        Ok(())
    }

    fn insert(&mut self, allocation: Allocation) -> Address {
        let Allocation { ref span, kind, .. } = allocation;
        let address = Address(span.start);
        self.note_start(&allocation);
        self.free_bytes -= if kind.takes_device_memory() { span.len() } else { 0 };
        self.allocations.insert(address.0, allocation);
        address
    }

    /// Makes an allocation unknown to the host, until [`Memory::remove`] ends it. Gives its size.
    pub(super) fn retire(&mut self, address: Address, kinds: &[MemoryKind]) -> Result<usize> {
        let allocation = self.allocations.get_mut(&address.0);
        let allocation = allocation.filter(|it| !it.is_freed && kinds.contains(&it.kind));
        let allocation = allocation.ok_or(Code::InvalidValue)?;
        allocation.is_freed = true;
        let size = allocation.span.len();
        if allocation.is_shadowed() {
            self.note_change();
        }
        Ok(size)
    }

    /// Undoes [`Memory::retire`], if the allocation is on the device and large enough.
    pub(super) fn revive(&mut self, address: Address, size: usize) -> bool {
        let found = self.allocations.get_mut(&address.0);
        let found = found.filter(|it| it.kind == MemoryKind::Device && it.span.len() >= size);
        found.map(|it| it.is_freed = false).is_some()
    }

    /// Ends an allocation that no command uses.
    pub fn remove(&mut self, address: Address) {
        let Some(allocation) = self.allocations.remove(&address.0) else { return };
        self.note_end(&allocation);
        let (is_shadowed, home) = (allocation.is_shadowed(), allocation.home());
        if self.has_real_addresses() && !self.shares_host_memory() {
            self.ended.extend([&allocation.backing, allocation.holder()].map(Arc::clone));
        }
        let Allocation { span, kind, own_buffer, backing, room, pin, is_exposed, .. } = allocation;
        drop((own_buffer, pin));
        self.free_bytes += if kind.takes_device_memory() { span.len() } else { 0 };
        if let Some(room) = room {
            if is_shadowed {
                // SAFETY: nothing uses the room, and it is no longer pinned.
                unsafe { zones::clear(span.clone()) };
            }
            let (size, is_sole) = (backing.span.len(), backing.span == home && !is_exposed);
            match backing.into_buffer() {
                Some(it) if is_sole && size <= LARGEST_CLEARED => self.buffer_cache.keep(size, it),
                Some(buffer) => self.buffer_cache.discard(size, buffer),
                None => {}
            }
            self.zones.iter_mut().for_each(|zones| zones.give_back(room.clone()));
        } else if let Some(slab) =
            self.slabs.iter_mut().find(|it| it.backing.covers(&span) && !kind.is_user_owned())
        {
            slab.free.give_back(span.start - MARGIN..span.start - MARGIN + footprint(span.len()));
            slab.allocations -= 1;
            self.slabs.retain(|slab| slab.allocations > 0);
        }
    }
}
