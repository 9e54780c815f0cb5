//! Copies and fills, of one to three dimensions, between any two kinds of memory.

use std::ptr::slice_from_raw_parts_mut;
use std::sync::MutexGuard;

use super::Address;
use super::allocation::Allocation;
use super::staging::{Host, SMALLEST_STAGED};
use super::table::Memory;
use crate::core::device::DeviceState;

use crate::core::stream::{Retained, Stream, StreamQueue};
use crate::error::{Code, Result};
use crate::opencl::{Buffer, Context, Failure, Queue, Rows};

/// Up to this size, an asynchronous copy from pageable memory takes a copy and returns at once.
const LARGEST_BUFFERED: usize = 4 << 20;

/// A box of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Extent {
    /// The bytes in a row.
    pub width: usize,
    /// The rows in a slice.
    pub height: usize,
    /// The slices.
    pub depth: usize,
}

/// Where a box of bytes lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strided {
    /// Its first byte.
    pub address: Address,
    /// The bytes from one row to the next.
    pub pitch: usize,
    /// The bytes from one slice to the next.
    pub slice_pitch: usize,
}

/// When a copy to or from the host returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// When it is done.
    Wait,
    /// When pageable memory is no longer needed, which for pinned memory is at once.
    Async,
}

impl Extent {
    /// One row.
    pub fn linear(size: usize) -> Extent {
        Extent { width: size, height: 1, depth: 1 }
    }

    /// Whether it holds no bytes.
    pub fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }

    fn shape(self) -> [usize; 2] {
        [self.width, self.height]
    }

    fn bytes(self) -> usize {
        self.width * self.height * self.depth
    }
}

impl Strided {
    /// A box with nothing between its rows.
    pub fn packed(address: Address, extent: Extent) -> Strided {
        let slice_pitch = extent.width.saturating_mul(extent.height);
        Strided { address, pitch: extent.width, slice_pitch }
    }

    /// The address after its last byte, unless its rows overlap or run out of addresses.
    fn end(self, Extent { width, height, depth }: Extent) -> Option<usize> {
        let slice = self.pitch.checked_mul(height - 1)?.checked_add(width)?;
        let length = self.slice_pitch.checked_mul(depth - 1)?.checked_add(slice)?;
        let is_apart = self.pitch >= width && (depth == 1 || self.slice_pitch >= slice);
        self.address.0.checked_add(length).filter(|_| is_apart)
    }

    fn slice(self, index: usize) -> Rows {
        Rows { start: self.address.0 + index * self.slice_pitch, pitch: self.pitch }
    }

    fn rows(self, extent: Extent) -> impl Iterator<Item = *mut u8> {
        let slices = (0..extent.depth).map(move |index| self.slice(index));
        slices.flat_map(move |rows| {
            (0..extent.height).map(move |index| (rows.start + index * rows.pitch) as *mut u8)
        })
    }

    /// # Safety
    /// The host must be able to read the box.
    unsafe fn pack(self, extent: Extent) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(extent.bytes());
        for row in self.rows(extent) {
            // SAFETY: the caller vouches for each row.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(row, extent.width) });
        }
        bytes
    }
}

/// One end of a transfer. On the device, the box's address is an offset into the buffer.
#[derive(Clone, Copy)]
enum End<'a> {
    Device(&'a Buffer, Strided),
    Managed,
    Pinned,
    Pageable,
}

impl Memory {
    /// NVIDIA's driver reads memory that is not pinned when it submits a command, though earlier
    /// ones may be yet to write it. It submits none that waits for a job on the host.
    fn is_read_at_submit(&self, address: Address) -> bool {
        let is_pinned = |it: &Allocation| !it.is_shadowed() || it.is_pinned();
        self.gains_by_pinning && !self.holding(address.0).is_some_and(is_pinned)
    }

    fn end(&self, place: Strided, extent: Extent) -> Result<End<'_>> {
        let (start, end) = (place.address.0, place.end(extent).ok_or(Code::InvalidValue)?);
        match self.holding(start) {
            None if !self.is_forbidden(start) => Ok(End::Pageable),
            Some(it) if end <= it.span.end && it.kind.is_managed() => Ok(End::Managed),
            Some(it) if end <= it.span.end && !it.kind.is_device_only() => Ok(End::Pinned),
            Some(it) if end <= it.span.end => {
                let address = Address(it.offset_of(start));
                Ok(End::Device(it.backing.buffer(&self.context)?, Strided { address, ..place }))
            }
            _ => Err(Code::InvalidValue.into()),
        }
    }
}

impl Stream {
    /// Copies a box, as `memmove` would if the two overlap. A copy within the device never waits.
    ///
    /// # Safety
    /// An address in no allocation of this device must be the host's, and hold the whole box.
    /// Pinned memory must be left alone until the copy is done.
    #[doc(hidden)]
    pub unsafe fn copy(
        &self,
        to: Strided,
        from: Strided,
        extent: Extent,
        completion: Completion,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the host's memory.
        unsafe {
            let staged = self.try_copy_staged(to, from, extent);
            staged.unwrap_or_else(|| self.transfer([to, from], extent, Some(completion)))?;
        }
        self.repeat_in_image([to, from], extent, completion)
    }

    /// As [`Stream::copy`], but it never waits, and uses even pageable memory only in its turn.
    ///
    /// # Safety
    /// As for that, and all the host's memory must be left alone until the copy is done.
    pub(crate) unsafe fn copy_later(&self, ends: [Strided; 2], extent: Extent) -> Result<()> {
        // SAFETY: the caller vouches for the host's memory.
        unsafe { self.transfer(ends, extent, None) }?;
        self.repeat_in_image(ends, extent, Completion::Async)
    }

    /// # Safety
    /// As for [`Stream::copy`] or, with no completion, [`Stream::copy_later`].
    unsafe fn transfer(
        &self,
        [to, from]: [Strided; 2],
        extent: Extent,
        completion: Option<Completion>,
    ) -> Result<()> {
        if extent.is_empty() {
            return Ok(());
        }
        let mut guard = self.device.state()?;
        let DeviceState { queues, memory, .. } = &mut *guard;
        let end = |place| match memory.end(place, extent) {
            Ok(End::Pageable) if completion.is_none() => Ok(End::Pinned),
            other => other,
        };
        let ends = (end(to)?, end(from)?);
        let is_async = completion != Some(Completion::Wait);
        if let (End::Pageable, End::Device(..)) = ends
            && extent == Extent::linear(extent.width)
            && self.device.profiler().is_none()
        {
            // SAFETY: the caller vouches for the host's memory.
            let bytes =
                unsafe { std::slice::from_raw_parts_mut(to.address.0 as *mut u8, extent.width) };
            return self.read_now(guard, from.address, bytes);
        }
        let stream_queue = queues.begin(self.id)?;
        let late_end = match ends {
            (End::Device(..), End::Managed | End::Pinned) => Some(from),
            (End::Managed | End::Pinned, End::Device(..)) => Some(to),
            _ => None,
        };
        if late_end.is_some_and(|it| memory.is_read_at_submit(it.address))
            && stream_queue.pending()?.is_some()
        {
            stream_queue.call(&memory.context, drop)?;
        }
        let start = self.start_timing(stream_queue);
        let name = match ends {
            (End::Device(..), End::Device(..)) => ["copy", "device to device"],
            (End::Device(..), _) => ["copy", "host to device"],
            _ => ["copy", "device to host"],
        };
        // SAFETY: the caller vouches for the host's memory, and it outlives each command: pinned
        // memory by that promise, staged memory in the stream queue, and the rest because this
        // waits.
        let must_wait = unsafe {
            match ends {
                (End::Device(target, to), End::Device(source, from)) => {
                    let queue = stream_queue.queue();
                    copy_on_device(&memory.context, queue, (target, to), (source, from), extent)?;
                    false
                }
                (End::Device(target, to), End::Pageable)
                    if is_async && extent.bytes() <= LARGEST_BUFFERED =>
                {
                    let staging = from.pack(extent);
                    let from = Strided::packed(Address(staging.as_ptr() as usize), extent);
                    let outcome = write(stream_queue.queue(), (target, to), from, extent);
                    self.end_transfer(stream_queue, start, name, extent.bytes());
                    stream_queue.keep(Retained::Memory(Box::new(staging))).and(outcome)?;
                    guard.reclaim();
                    return Ok(());
                }
                (End::Device(target, to), host) => {
                    write(stream_queue.queue(), (target, to), from, extent)?;
                    !is_async || matches!(host, End::Pageable)
                }
                (host, End::Device(source, from)) => {
                    read(stream_queue.queue(), to, (source, from), extent)?;
                    !is_async || matches!(host, End::Pageable)
                }
                (End::Managed, End::Pageable) if is_async && extent.bytes() <= LARGEST_BUFFERED => {
                    let staging = from.pack(extent);
                    return self.on_host(stream_queue, move || {
                        let from = Strided::packed(Address(staging.as_ptr() as usize), extent);
                        copy_on_host(to, from, extent);
                    });
                }
                (End::Managed, End::Managed | End::Pinned) | (End::Pinned, End::Managed)
                    if is_async =>
                {
                    return self.on_host(stream_queue, move || copy_on_host(to, from, extent));
                }
                _ if completion.is_none() => {
                    return self.on_host(stream_queue, move || copy_on_host(to, from, extent));
                }
                // As in CUDA, a copy from the host to the host waits.
                _ => {
                    drop(guard);
                    return self.synchronize().map(|()| copy_on_host(to, from, extent));
                }
            }
        };
        self.end_transfer(stream_queue, start, name, extent.bytes());
        if !must_wait {
            return Ok(stream_queue.queue().flush()?);
        }
        drop(guard);
        self.synchronize()
    }

    /// Has the host do some of a stream queue's work: now if it is idle, and otherwise in its turn.
    fn on_host(
        &self,
        stream_queue: &mut StreamQueue,
        work: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        if stream_queue.pending()?.is_none() {
            work();
            return Ok(());
        }
        stream_queue.call(self.device.context(), |outcome| _ = outcome.map(|()| work())).map(drop)
    }

    /// `None` unless the copy is one that staging speeds up.
    ///
    /// # Safety
    /// As for [`Stream::copy`].
    unsafe fn try_copy_staged(
        &self,
        to: Strided,
        from: Strided,
        extent: Extent,
    ) -> Option<Result<()>> {
        let is_large_row = extent == Extent::linear(extent.width.max(SMALLEST_STAGED));
        if !is_large_row || !self.device.info().tuned().is_some_and(|it| it.gains_by_staging) {
            return None;
        }
        let state = self.device.state().ok()?;
        let ends = (state.memory.end(to, extent).ok()?, state.memory.end(from, extent).ok()?);
        let (on_device, on_host, is_upload) = match ends {
            (End::Device(..), End::Pageable) => (to.address, from.address, true),
            (End::Pageable, End::Device(..)) => (from.address, to.address, false),
            _ => return None,
        };
        drop(state);
        let bytes = slice_from_raw_parts_mut(on_host.0 as *mut u8, extent.width);
        // SAFETY: the caller vouches for the host's memory.
        self.copy_staged(on_device, || unsafe {
            if is_upload { Host::Source(&*bytes) } else { Host::Target(&mut *bytes) }
        })
    }

    /// On NVIDIA's driver, a read that blocks takes half the time of one that is then waited for.
    /// Other threads may use the device meanwhile.
    fn read_now(
        &self,
        mut state: MutexGuard<DeviceState>,
        from: Address,
        bytes: &mut [u8],
    ) -> Result<()> {
        let allocation = state.memory.holding(from.0).ok_or(Code::InvalidValue)?;
        let (backing, offset) = (allocation.backing.clone(), allocation.offset_of(from.0));
        let buffer = backing.buffer(self.device.context())?;
        state.queues.begin(self.id)?.queue();
        let backlog = state.queues.backlog(self.id)?.expect("the queue has just had a command");
        drop(state);
        let outcome = backlog.queue.read_now(buffer, offset, bytes);
        let mut state = self.device.state_despite_fault();
        state.queues.note_finished(&backlog);
        state.after_wait(outcome)
    }

    /// Fills a box in an allocation with a pattern of 1, 2 or 4 bytes. It waits if the host can
    /// read the box.
    #[doc(hidden)]
    pub fn fill(&self, to: Strided, extent: Extent, pattern: &[u8]) -> Result<()> {
        self.fill_with(to, extent, pattern, Completion::Wait)
    }

    pub(crate) fn fill_with(
        &self,
        to: Strided,
        extent: Extent,
        pattern: &[u8],
        completion: Completion,
    ) -> Result<()> {
        if extent.is_empty() {
            return Ok(());
        }
        let sizes = [to.address.0, to.pitch, to.slice_pitch, extent.width];
        if ![1, 2, 4].contains(&pattern.len()) || sizes.iter().any(|it| it % pattern.len() != 0) {
            return Err(Code::InvalidValue.into());
        }
        let mut guard = self.device.state()?;
        let DeviceState { queues, memory, .. } = &mut *guard;
        match memory.end(to, extent)? {
            End::Device(buffer, to) => {
                let stream_queue = queues.begin(self.id)?;
                let start = self.start_timing(stream_queue);
                fill_on_device(
                    &memory.context,
                    stream_queue.queue(),
                    (buffer, to),
                    extent,
                    pattern,
                )?;
                self.end_transfer(stream_queue, start, ["fill", "device memory"], extent.bytes());
                Ok(stream_queue.queue().flush()?)
            }
            End::Managed | End::Pinned if completion == Completion::Async => {
                let pattern = pattern.to_vec();
                // SAFETY: the box is in an allocation, which ends only after this work.
                let fill = move || unsafe { fill_on_host(to, extent, &pattern) };
                self.on_host(queues.begin(self.id)?, fill)
            }
            End::Managed | End::Pinned => {
                drop(guard);
                self.catch_up()?;
                // SAFETY: the box is in an allocation that the host can write.
                unsafe { fill_on_host(to, extent, pattern) };
                Ok(())
            }
            End::Pageable => Err(Code::InvalidValue.into()),
        }
    }

    /// Copies bytes to an allocation, and waits.
    #[doc(hidden)]
    pub fn write(&self, to: Address, bytes: &[u8]) -> Result<()> {
        let (host, extent) = (Address(bytes.as_ptr() as usize), Extent::linear(bytes.len()));
        let [to, from] = [self.allocated(to)?, host].map(|it| Strided::packed(it, extent));
        // SAFETY: one end is an allocation, and the other the bytes; the call waits.
        unsafe { self.copy(to, from, extent, Completion::Wait) }
    }

    /// Copies bytes from an allocation, and waits.
    #[doc(hidden)]
    pub fn read(&self, bytes: &mut [u8], from: Address) -> Result<()> {
        let (host, extent) = (Address(bytes.as_mut_ptr() as usize), Extent::linear(bytes.len()));
        let [to, from] = [host, self.allocated(from)?].map(|it| Strided::packed(it, extent));
        // SAFETY: one end is an allocation, and the other the bytes; the call waits.
        unsafe { self.copy(to, from, extent, Completion::Wait) }
    }

    fn allocated(&self, address: Address) -> Result<Address> {
        Ok(self.device.kind_of(address).map(|_| address).ok_or(Code::InvalidValue)?)
    }
}

type OnDevice<'a> = (&'a Buffer, Strided);
type Outcome = Result<(), Failure>;

/// # Safety
/// As for [`Queue::write`].
unsafe fn write(queue: &Queue, to: OnDevice, from: Strided, extent: Extent) -> Outcome {
    (0..extent.depth).try_for_each(|index| {
        // SAFETY: the caller vouches for each slice.
        unsafe { queue.write((to.0, to.1.slice(index)), from.slice(index), extent.shape()) }
    })
}

/// # Safety
/// As for [`Queue::read`].
unsafe fn read(queue: &Queue, to: Strided, from: OnDevice, extent: Extent) -> Outcome {
    (0..extent.depth).try_for_each(|index| {
        // SAFETY: the caller vouches for each slice.
        unsafe { queue.read(to.slice(index), (from.0, from.1.slice(index)), extent.shape()) }
    })
}

/// Within one buffer, OpenCL refuses a copy that overlaps or changes the pitch.
fn copy_on_device(
    context: &Context,
    queue: &Queue,
    to: OnDevice,
    from: OnDevice,
    extent: Extent,
) -> Outcome {
    let copy = |to: OnDevice, from: OnDevice| {
        (0..extent.depth).try_for_each(|index| {
            queue.copy((to.0, to.1.slice(index)), (from.0, from.1.slice(index)), extent.shape())
        })
    };
    let is_one_row = extent == Extent::linear(extent.width);
    let is_apart = is_one_row && to.1.address.0.abs_diff(from.1.address.0) >= extent.width;
    if to.0.id() != from.0.id() || is_apart {
        return copy(to, from);
    }
    let between = (&Buffer::new(context, extent.bytes())?, Strided::packed(Address(0), extent));
    copy(between, from).and_then(|()| copy(to, between))
}

/// Gives `take` a buffer and an offset at which a box of device memory lies with nothing between rows.
pub(super) fn pack_on_device(
    memory: &Memory,
    queue: &Queue,
    place: Strided,
    extent: Extent,
    take: impl FnOnce((&Buffer, usize)) -> Outcome,
) -> Result<()> {
    let End::Device(buffer, from) = memory.end(place, extent)? else {
        return Err(Code::InvalidValue.into());
    };
    if from.end(extent) == Some(from.address.0 + extent.bytes()) {
        return Ok(take((buffer, from.address.0))?);
    }
    let packed = Buffer::new(&memory.context, extent.bytes())?;
    let to = (&packed, Strided::packed(Address(0), extent));
    copy_on_device(&memory.context, queue, to, (buffer, from), extent)?;
    Ok(take((&packed, 0))?)
}

/// OpenCL fills only contiguous bytes, so rows with gaps are copied from a buffer that it filled.
fn fill_on_device(
    context: &Context,
    queue: &Queue,
    (buffer, to): OnDevice,
    extent: Extent,
    pattern: &[u8],
) -> Outcome {
    if to.end(extent) == Some(to.address.0 + extent.bytes()) {
        return queue.fill(buffer, to.address.0, extent.bytes(), pattern);
    }
    let slice_bytes = extent.width * extent.height;
    let filled = Buffer::new(context, slice_bytes)?;
    queue.fill(&filled, 0, slice_bytes, pattern)?;
    let every_slice = Strided { address: Address(0), pitch: extent.width, slice_pitch: 0 };
    copy_on_device(context, queue, (buffer, to), (&filled, every_slice), extent)
}

/// # Safety
/// The host must be able to read one box and write the other.
unsafe fn copy_on_host(to: Strided, from: Strided, extent: Extent) {
    // SAFETY: the caller vouches for each row. Several rows go by way of a copy, since one may
    // overlap another that is yet to be read.
    unsafe {
        if extent == Extent::linear(extent.width) {
            return (to.address.0 as *mut u8).copy_from(from.address.0 as *const u8, extent.width);
        }
        for (row, bytes) in to.rows(extent).zip(from.pack(extent).chunks(extent.width)) {
            row.copy_from(bytes.as_ptr(), extent.width);
        }
    }
}

/// # Safety
/// The host must be able to write the box.
unsafe fn fill_on_host(to: Strided, extent: Extent, pattern: &[u8]) {
    for row in to.rows(extent) {
        // SAFETY: the caller vouches for each row.
        let row = unsafe { std::slice::from_raw_parts_mut(row, extent.width) };
        match pattern {
            [byte] => row.fill(*byte),
            _ => row.chunks_mut(pattern.len()).for_each(|it| it.copy_from_slice(pattern)),
        }
    }
}
