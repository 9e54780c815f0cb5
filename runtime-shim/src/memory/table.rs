//! The table of a device's allocations, and where each kind gets its addresses and its backing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use super::backing::{Backing, Reservation};
use super::heap::Heap;
use super::ranges::Ranges;
use super::spares::Spares;
use super::{ALIGNMENT, Address, MemoryKind};
use crate::discovery::{DeviceInfo, DevicePath};
use crate::error::{Code, Result};
use crate::opencl::{Buffer, Context, DeviceKind, PinnedBlock, Queue};

/// The bytes on each side of an allocation that belong to no other. A pointer there, such as one
/// past the end or one before the start, still finds its allocation.
const MARGIN: usize = ALIGNMENT;
/// New memory is zero on NVIDIA's runtime, and programs come to rely on it. Above this size it
/// comes straight from the system, and is zero anyway.
const LARGEST_CLEARED: usize = 64 << 20;
/// Drivers search a list of their blocks of shared virtual memory. Once there are this many
/// allocations, those smaller than a slab share blocks.
const CROWD: usize = 1024;
const SMALLEST_SLAB: usize = 1 << 20;
/// After this many slabs, each doubles their total: a kernel can be given only a few.
const EXACT_SLABS: usize = 4;
/// The smallest page of any host.
const PAGE: usize = 4096;

pub struct Allocation {
    pub span: Range<usize>,
    pub kind: MemoryKind,
    pub backing: Arc<Backing>,
    /// Whether it is only waiting for a stream to get past its last use.
    pub is_freed: bool,
    /// A buffer that starts where the allocation does, if one was needed and the backing does not.
    pub(super) own_buffer: Option<Buffer>,
    /// The program holds its buffer too, so that must never serve another allocation.
    is_exposed: bool,
}

/// Memory that allocations share: shared virtual memory if there is any, or pinned host memory.
struct Slab {
    backing: Arc<Backing>,
    free: Ranges,
    tenants: usize,
}

/// Where addresses come from without shared virtual memory.
struct VirtualSpace {
    reservation: Reservation,
    free: Ranges,
}

pub struct Memory {
    pub(super) allocations: BTreeMap<usize, Allocation>,
    /// Buffers into which allocations were merged. New ones that fall within one live there too.
    pub(super) arenas: Vec<Weak<Backing>>,
    /// Up to date, if it is there.
    pub(super) heap: Option<Heap>,
    /// Counts the times that an allocation began, ended or moved.
    pub changes: u64,
    /// Stands in for the backing of a pointer into no allocation.
    pub(super) nowhere: Arc<Backing>,
    slabs: Vec<Slab>,
    pub(super) spares: Spares,
    /// Kept from one relayed copy to the next.
    pub(super) relay: Option<PinnedBlock>,
    space: Option<VirtualSpace>,
    pub(super) context: Arc<Context>,
    pub(super) chores: Arc<Queue>,
    pub(super) largest_buffer: usize,
    pub(super) free_bytes: usize,
    /// Whether kernels can follow any address of the host's.
    shares_host_memory: bool,
    /// Whether the device checks accesses against the ends of buffers, so that few should be shared.
    checks_bounds: bool,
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
    pub fn new(info: &DeviceInfo, context: &Arc<Context>, chores: &Arc<Queue>) -> Result<Memory> {
        let has_svm = info.path == DevicePath::Svm;
        let capacity = info.properties.global_memory;
        let (nowhere, space) = if has_svm {
            (Backing::shared(context, ALIGNMENT)?, None)
        } else {
            // Twice the memory leaves room for holes.
            let reservation =
                Reservation::new((2 * capacity + (1 << 30)).next_multiple_of(1 << 20))?;
            let free = Ranges::new(reservation.0.clone());
            (Backing::device(context, 0..ALIGNMENT)?, Some(VirtualSpace { reservation, free }))
        };
        Ok(Memory {
            allocations: BTreeMap::new(),
            arenas: Vec::new(),
            heap: None,
            changes: 0,
            nowhere,
            slabs: Vec::new(),
            spares: Spares::new(capacity),
            relay: None,
            space,
            context: context.clone(),
            chores: chores.clone(),
            largest_buffer: info.properties.max_buffer,
            free_bytes: capacity,
            shares_host_memory: has_svm && info.kind == DeviceKind::Cpu,
            checks_bounds: info.properties.runs_on_caller,
        })
    }

    pub(super) fn note_change(&mut self) {
        self.heap = None;
        self.changes += 1;
    }

    pub fn has_svm(&self) -> bool {
        self.space.is_none()
    }

    /// The allocation that a kernel would mean by this pointer, which may lie in a margin.
    pub fn near(&self, address: usize) -> Option<&Allocation> {
        let reaches = |it: &&Allocation| match it.kind {
            kind if kind.is_borrowed() => (it.span.start..=it.span.end).contains(&address),
            _ => (it.span.start - MARGIN..it.span.end + MARGIN).contains(&address),
        };
        let before = self.allocations.range(..=address).next_back();
        let found = before.map(|(_, it)| it).filter(reaches);
        found.or_else(|| self.allocations.range(address..).next().map(|(_, it)| it).filter(reaches))
    }

    /// The backing through which a kernel is given this pointer. One into no allocation may be
    /// idle, or be brought back by an index, so it is no error.
    pub fn backing_for(&self, address: usize) -> Option<&Backing> {
        let placeholder = (address != 0).then_some(&*self.nowhere);
        self.near(address).map(|it| &*it.backing).or(placeholder)
    }

    /// How far into that backing it points.
    pub fn offset_for(&self, address: usize) -> usize {
        self.backing_for(address).map_or(0, |backing| backing.offset_of(address))
    }

    /// The allocation that holds this byte.
    pub fn holding(&self, address: usize) -> Option<&Allocation> {
        let (_, allocation) = self.allocations.range(..=address).next_back()?;
        (allocation.span.contains(&address) && !allocation.is_freed).then_some(allocation)
    }

    /// Whether an address in no allocation is nonetheless known not to be the program's own.
    pub(super) fn is_forbidden(&self, address: usize) -> bool {
        let is_virtual = self.space.as_ref().is_some_and(|it| it.reservation.0.contains(&address));
        let is_margin = self.near(address).is_some_and(|it| !it.kind.is_borrowed());
        address == 0 || is_virtual || is_margin
    }

    /// A buffer whose first byte is an allocation's.
    pub fn buffer_starting_at(&mut self, address: Address) -> Result<&Buffer> {
        let allocation = self.allocations.get_mut(&address.0).ok_or(Code::InvalidValue)?;
        let whole = allocation.backing.buffer(&self.context)?;
        let offset = allocation.backing.offset_of(address.0);
        if offset != 0 && allocation.own_buffer.is_none() {
            allocation.own_buffer = Some(whole.part(offset, allocation.span.len())?);
        }
        Ok(allocation.own_buffer.as_ref().unwrap_or(whole))
    }

    pub(super) fn allocate(&mut self, kind: MemoryKind, size: usize) -> Result<Address> {
        let room = if kind == MemoryKind::Pinned { isize::MAX as usize } else { self.free_bytes };
        if size > room {
            return Err(Code::MemoryAllocation.into());
        }
        let is_crowded = self.allocations.len() >= CROWD && size < SMALLEST_SLAB;
        let (span, backing) = if self.has_svm() && !is_crowded {
            let backing = Backing::shared(&self.context, footprint(size) + ALIGNMENT)?;
            (within_margins(backing.span.start, size), backing)
        } else if !self.has_svm() && kind.is_device_only() {
            self.place_on_device(size)?
        } else if !self.has_svm() && self.checks_bounds {
            let (span, _) = self.place_in_slab(size)?;
            (span.clone(), Backing::mirrored(span, None))
        } else {
            self.place_in_slab(size)?
        };
        let address = self.insert(span, kind, backing);
        if self.prepare(&self.allocations[&address.0]).is_err() {
            self.remove(address);
            return Err(Code::MemoryAllocation.into());
        }
        Ok(address)
    }

    fn place_on_device(&mut self, size: usize) -> Result<(Range<usize>, Arc<Backing>)> {
        let free = &mut self.space.as_mut().expect("there is no SVM").free;
        let room = free.take(footprint(size)).ok_or(Code::MemoryAllocation)?;
        let span = within_margins(room.start, size);
        let arena = self.arenas.iter().filter_map(Weak::upgrade).find(|it| it.covers(&span));
        let spare = || Some(Backing::in_buffer(self.spares.take(size)?, span.clone()));
        let backing =
            arena.or_else(spare).map_or_else(|| Backing::device(&self.context, span.clone()), Ok);
        Ok((span, backing.inspect_err(|_| free.give_back(room))?))
    }

    /// Makes an allocation of the program's own buffer, which takes a device without SVM.
    #[cfg(feature = "opencl3")]
    pub fn adopt(&mut self, buffer: Buffer, size: usize) -> Result<Address> {
        let space = self.space.as_mut().filter(|_| size <= self.free_bytes);
        let room = space.and_then(|it| it.free.take(footprint(size)));
        let span = within_margins(room.ok_or(Code::MemoryAllocation)?.start, size);
        let address =
            self.insert(span.clone(), MemoryKind::Device, Backing::in_buffer(buffer, span));
        self.allocations.entry(address.0).and_modify(|it| it.is_exposed = true);
        Ok(address)
    }

    /// The buffer that holds an allocation and nothing else, if it has one, for the program to keep.
    #[cfg(feature = "opencl3")]
    pub fn sole_buffer(&mut self, address: Address) -> Option<&Buffer> {
        let start = self.holding(address.0).filter(|it| it.backing.span == it.span)?.span.start;
        let allocation = self.allocations.get_mut(&start)?;
        allocation.is_exposed = true;
        allocation.backing.buffer(&self.context).ok()
    }

    fn place_in_slab(&mut self, size: usize) -> Result<(Range<usize>, Arc<Backing>)> {
        loop {
            for slab in &mut self.slabs {
                if let Some(room) = slab.free.take(footprint(size)) {
                    slab.tenants += 1;
                    return Ok((within_margins(room.start, size), slab.backing.clone()));
                }
            }
            self.add_slab(footprint(size) + ALIGNMENT)?;
        }
    }

    /// Has each of a slab's tenants use the slab's mirror, in place of any of its own.
    pub(super) fn share_mirrors(&mut self) {
        self.note_change();
        for Slab { backing, .. } in &self.slabs {
            for (_, tenant) in self.allocations.range_mut(backing.span.clone()) {
                tenant.backing = backing.clone();
            }
        }
    }

    fn add_slab(&mut self, least: usize) -> Result<()> {
        let total = self.slabs.iter().map(|slab| slab.backing.span.len()).sum();
        let wanted = if self.slabs.len() < EXACT_SLABS { SMALLEST_SLAB } else { total };
        let make = |size| {
            if self.has_svm() {
                Ok(Backing::shared(&self.context, size)?)
            } else {
                Backing::pinned(&self.context, &self.chores, size)
            }
        };
        let backing =
            if wanted > least { make(wanted).or_else(|_| make(least)) } else { make(least) }?;
        let free = Ranges::new(backing.span.start.next_multiple_of(ALIGNMENT)..backing.span.end);
        self.slabs.push(Slab { backing, free, tenants: 0 });
        Ok(())
    }

    /// Clears new memory, and has the driver say now whether there is room for it.
    fn prepare(&self, Allocation { span, backing, .. }: &Allocation) -> Result<()> {
        let is_cleared = span.len() <= LARGEST_CLEARED;
        if backing.is_mirrored() || backing.is_shared() {
            if is_cleared {
                // SAFETY: the host can write this memory, and nothing else uses it yet.
                unsafe { (span.start as *mut u8).write_bytes(0, span.len()) };
            }
            return Ok(());
        }
        let buffer = backing.buffer(&self.context)?;
        if is_cleared || backing.span != *span {
            self.chores.fill(buffer, backing.offset_of(span.start), span.len(), &[0])?;
        } else {
            self.chores.commit(buffer)?;
        }
        Ok(self.chores.finish()?)
    }

    /// Sets the first bytes of a new allocation on the device, and clears the rest.
    pub fn initialize(&self, address: Address, bytes: &[u8]) -> Result<()> {
        let found = self.holding(address.0).filter(|it| bytes.len() <= it.span.len());
        let Allocation { span, backing, .. } = found.ok_or(Code::InvalidKernelImage)?;
        let (buffer, offset) = (backing.buffer(&self.context)?, backing.offset_of(span.start));
        if span.len() > LARGEST_CLEARED {
            self.chores.fill(buffer, offset, span.len(), &[0])?;
        }
        if !bytes.is_empty() {
            self.chores.write_now(buffer, offset, bytes)?;
        }
        Ok(self.chores.finish()?)
    }

    pub(super) fn register(&mut self, span: Range<usize>) -> Result<()> {
        let last = self.allocations.range(..span.end).next_back().map(|(_, it)| it);
        match last.filter(|it| it.span.end > span.start).map(|it| it.kind) {
            Some(MemoryKind::Registered) => return Err(Code::HostMemoryAlreadyRegistered.into()),
            None if !self.is_forbidden(span.start) => {}
            _ => return Err(Code::InvalidValue.into()),
        }
        let backing = if self.shares_host_memory {
            self.nowhere.clone()
        } else {
            Backing::mirrored(span.clone(), None)
        };
        self.insert(span, MemoryKind::Registered, backing);
        Ok(())
    }

    /// Variables on neighbouring pages share a backing, as a kernel can be given only a few.
    ///
    /// # Safety
    /// As for [`crate::Device::manage`].
    pub(super) unsafe fn manage(&mut self, variables: &[Range<usize>]) -> Result<()> {
        for group in variables.chunk_by(|a, b| b.start.saturating_sub(a.end) < PAGE) {
            let span = group[0].start..group[group.len() - 1].end;
            let backing = if self.shares_host_memory {
                // SAFETY: every page of the span holds part of a variable.
                Backing::in_buffer(unsafe { Buffer::over(&self.context, span.clone()) }?, span)
            } else {
                Backing::mirrored(span, None)
            };
            for variable in group {
                self.insert(variable.clone(), MemoryKind::ManagedVariable, backing.clone());
            }
        }
        Ok(())
    }

    fn insert(&mut self, span: Range<usize>, kind: MemoryKind, backing: Arc<Backing>) -> Address {
        let address = Address(span.start);
        self.note_change();
        self.free_bytes -= if kind.takes_device_memory() { span.len() } else { 0 };
        let allocation = Allocation {
            span,
            kind,
            backing,
            is_freed: false,
            own_buffer: None,
            is_exposed: false,
        };
        self.allocations.insert(address.0, allocation);
        address
    }

    /// Makes an allocation unknown to the host, until [`Memory::remove`] ends it.
    pub(super) fn retire(&mut self, address: Address, kinds: &[MemoryKind]) -> Result<()> {
        let allocation = self.allocations.get_mut(&address.0);
        let allocation = allocation.filter(|it| !it.is_freed && kinds.contains(&it.kind));
        allocation.ok_or(Code::InvalidValue)?.is_freed = true;
        Ok(())
    }

    /// Ends an allocation that no command uses.
    pub fn remove(&mut self, address: Address) {
        let Some(Allocation { span, kind, backing, is_exposed, .. }) =
            self.allocations.remove(&address.0)
        else {
            return;
        };
        self.note_change();
        self.free_bytes += if kind.takes_device_memory() { span.len() } else { 0 };
        if kind.is_borrowed() {
            return;
        }
        if !is_exposed
            && backing.span == span
            && span.len() <= LARGEST_CLEARED
            && let Some(buffer) = backing.into_spare()
        {
            self.spares.keep(span.len(), buffer);
        }
        let room = span.start - MARGIN..span.start - MARGIN + footprint(span.len());
        match self.slabs.iter_mut().find(|slab| slab.backing.covers(&span)) {
            Some(slab) => {
                slab.free.give_back(room);
                slab.tenants -= 1;
                self.slabs.retain(|slab| slab.tenants > 0);
            }
            None => self.space.iter_mut().for_each(|space| space.free.give_back(room.clone())),
        }
    }
}
