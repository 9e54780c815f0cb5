//! An allocation, and how a kernel's pointer finds one.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::backing::Backing;
use super::shadows::HostRange;
use super::table::{MARGIN, Memory};
use super::zones::{Placement, page_size};
use super::{ALIGNMENT, MemoryKind};
use crate::opencl::{Buffer, PinnedBlock};

/// How far outside its allocation a pointer may lie, where addresses are virtual.
const FARTHEST: usize = 128 << 30;

pub struct Allocation {
    pub span: Range<usize>,
    pub kind: MemoryKind,
    /// A buffer that starts where the allocation does, if one was needed and the backing does not.
    pub(super) own_buffer: Option<Buffer>,
    pub backing: Arc<Backing>,
    /// The block that holds shadowed memory, if most kernels can use that instead of a copy.
    pub(super) in_place: Option<Arc<Backing>>,
    /// Set if its addresses come from the zones.
    pub(super) room: Option<Placement>,
    /// Set if its bytes are the host's, and kernels work on a copy. It is for [`HostRange`].
    pub(super) snapshot: Option<Arc<OnceLock<Buffer>>>,
    /// What keeps shadowed memory pinned, once that has been tried.
    pub(super) pin: OnceLock<Option<PinnedBlock>>,
    /// Whether it is only waiting for a stream to get past its last use.
    pub is_freed: bool,
    /// The program holds its buffer too, so that must never serve another allocation.
    pub(super) is_exposed: bool,
    /// It is host memory that belongs to another device.
    pub(super) is_imported: bool,
    /// It holds a texture's texels or its descriptor.
    pub(super) has_texture: bool,
    /// Set if it is the descriptor.
    pub(super) texture_mode: Option<u32>,
}

/// How a kernel is given a pointer.
pub struct Location<'a> {
    pub backing: &'a Backing,
    pub offset: usize,
    pub allocation: Option<&'a Allocation>,
    /// Whether the kernel works on a copy of the host's bytes.
    pub is_shadowed: bool,
}

impl Allocation {
    pub(super) fn new(span: Range<usize>, kind: MemoryKind, backing: Arc<Backing>) -> Allocation {
        Allocation {
            span,
            kind,
            own_buffer: None,
            backing,
            in_place: None,
            room: None,
            snapshot: None,
            pin: OnceLock::new(),
            is_freed: false,
            is_exposed: false,
            is_imported: false,
            has_texture: false,
            texture_mode: None,
        }
    }

    pub(super) fn shadowed(self) -> Allocation {
        Allocation { snapshot: Some(Arc::default()), ..self }
    }

    pub fn is_shadowed(&self) -> bool {
        self.snapshot.is_some()
    }

    /// Whether no kernel can reach it through a stored pointer but in a shadow copy.
    pub(super) fn is_out_of_reach(&self) -> bool {
        self.is_shadowed() && self.in_place.is_none()
    }

    /// What holds its own bytes, where addresses are real.
    pub(super) fn holder(&self) -> &Arc<Backing> {
        self.in_place.as_ref().unwrap_or(&self.backing)
    }

    pub(super) fn is_pinned(&self) -> bool {
        self.in_place.is_some() || self.pin.get().is_some_and(Option::is_some)
    }

    /// Where it lies among the allocations that share its backing.
    pub(super) fn home(&self) -> Range<usize> {
        let shift = self.room.as_ref().map_or(0, |room| room.shift);
        self.span.start - shift..self.span.end - shift
    }

    /// How far into its backing an address is, which may lie outside it.
    pub fn offset_of(&self, address: usize) -> usize {
        self.backing
            .offset_of(self.home().start)
            .wrapping_add(address.wrapping_sub(self.span.start))
    }

    /// Whether its room follows another's, with nothing between them.
    pub(super) fn follows(&self, other: &Allocation) -> bool {
        let rooms = self.room.as_ref().zip(other.room.as_ref());
        Arc::ptr_eq(&self.backing, &other.backing)
            && rooms.is_some_and(|(own, other)| own.home.start == other.home.end)
    }

    /// All of it, if it is shadowed.
    pub fn host_range(&self) -> Option<HostRange> {
        Some(HostRange {
            span: self.span.clone(),
            backing: self.backing.clone(),
            offset: self.offset_of(self.span.start),
            snapshot: self.snapshot.clone()?,
            is_managed: self.kind == MemoryKind::Managed,
        })
    }

    pub(super) fn distance(&self, address: usize) -> usize {
        self.span.start.saturating_sub(address).max(address.saturating_sub(self.span.end - 1))
    }

    fn pages(&self) -> Range<usize> {
        self.span.start - self.span.start % page_size()..self.span.end.next_multiple_of(page_size())
    }
}

impl Memory {
    /// The allocation that holds this byte.
    pub fn holding(&self, address: usize) -> Option<&Allocation> {
        let (_, allocation) = self.allocations.range(..=address).next_back()?;
        (allocation.span.contains(&address) && !allocation.is_freed).then_some(allocation)
    }

    pub(super) fn nearest(&self, address: usize) -> Option<&Allocation> {
        let before = self.allocations.range(..=address).next_back().map(|(_, it)| it);
        if before.is_some_and(|it| it.span.contains(&address)) {
            return before;
        }
        let after = self.allocations.range(address..).next().map(|(_, it)| it);
        before.into_iter().chain(after).min_by_key(|it| it.distance(address))
    }

    /// The allocation that a kernel would mean by this pointer. An index may bring it back from
    /// far outside. Where addresses are real, that works whichever buffer it is given with.
    pub fn near(&self, address: usize) -> Option<&Allocation> {
        self.nearest(address).filter(|it| {
            let is_real = self.has_real_addresses() && !it.is_out_of_reach();
            it.distance(address) <= if is_real || address < FARTHEST { MARGIN } else { FARTHEST }
        })
    }

    /// Whether an address in no allocation is nonetheless known not to be the program's own.
    pub(super) fn is_forbidden(&self, address: usize) -> bool {
        let is_virtual = self.zones.as_ref().is_some_and(|zones| zones.contains(address));
        let is_margin =
            |it: &Allocation| !it.kind.is_user_owned() && it.distance(address) <= MARGIN;
        address == 0 || is_virtual || self.nearest(address).is_some_and(is_margin)
    }

    /// Where a pointer leads, unless it is null. One into no allocation may be idle, so it is no
    /// error. With `in_place`, it leads past a shadow copy if it can.
    pub fn locate(&self, address: usize, in_place: bool) -> Option<Location<'_>> {
        let allocation = self.near(address).filter(|_| address != 0);
        let through = |backing| Location {
            backing,
            offset: Backing::offset_of(backing, address),
            allocation,
            is_shadowed: false,
        };
        let Some(it) = allocation else { return (address != 0).then(|| through(&*self.nowhere)) };
        let anchor = (in_place && it.is_shadowed()).then(|| self.anchor_for(it)).flatten();
        Some(anchor.map(through).unwrap_or_else(|| Location {
            backing: &it.backing,
            offset: it.offset_of(address),
            allocation,
            is_shadowed: it.is_shadowed(),
        }))
    }

    /// The backing through which a kernel uses shadowed memory in place. NVIDIA's GPUs reach all
    /// pinned memory at the host's addresses, so by an offset from any buffer whose own is known.
    fn anchor_for<'a>(&'a self, allocation: &'a Allocation) -> Option<&'a Backing> {
        if self.has_real_addresses() {
            return allocation.in_place.as_deref();
        }
        let make = || Backing::zero_copy(&self.context, &self.internal_queue, ALIGNMENT).ok();
        let is_pinned = self.has_zero_copy && self.pin(allocation);
        is_pinned.then(|| self.anchor.get_or_init(make).as_deref())?
    }

    /// Pins shadowed memory if it can, so that copies are fast and do not block. Gives whether it
    /// is.
    pub(super) fn pin(&self, allocation: &Allocation) -> bool {
        let try_to_pin = || {
            let pages = allocation.pages();
            let earlier = self.allocations.range(..pages.end).rev().map(|(_, it)| it);
            let mut sharers = earlier.take_while(|it| it.span.end > pages.start);
            let is_taken = sharers.any(Allocation::is_pinned);
            let is_packed = allocation
                .room
                .as_ref()
                .is_some_and(|it| it.home.len() < allocation.span.len() + 2 * page_size());
            if is_taken || is_packed || allocation.is_imported || !self.gains_by_pinning {
                return None;
            }
            // SAFETY: the pin ends with the allocation, and no other has these pages.
            unsafe { PinnedBlock::over(&self.context, &self.internal_queue, pages) }.ok()
        };
        allocation.pin.get_or_init(try_to_pin).is_some()
    }
}
