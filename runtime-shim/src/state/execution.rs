//! Does [`Work`] in a stream, even where its memory is another device's.

use std::ffi::c_void;

use super::stream_entry::StreamEntry;
use super::work::Work;
use super::{contexts, events, graph_memory, graphs};
use crate::core::{Address, Completion, Device, Extent, MemoryKind, Stream, StreamKind, Strided};
use crate::error::{Code, Result};
use crate::lock;

impl StreamEntry {
    /// Starts the work, or captures it.
    ///
    /// # Safety
    /// As for [`Work::run`], whenever it runs.
    pub unsafe fn submit(&self, work: Work, completion: Completion) -> Result<()> {
        if let Some(position) = &mut *lock(&self.capturing) {
            if completion == Completion::Wait && matches!(work, Work::Copy { .. }) {
                return Err(position.invalidate(Code::StreamCaptureUnsupported.into()));
            }
            return position.append(work);
        }
        // SAFETY: the caller vouches for the work.
        unsafe { work.run(&self.stream, completion) }
    }
}

impl Work {
    /// # Safety
    /// As for [`Kernel::launch`] and [`Stream::copy`].
    pub unsafe fn run(&self, stream: &Stream, completion: Completion) -> Result<()> {
        // SAFETY: the caller vouches for the kernels and the addresses.
        unsafe {
            match *self {
                Work::Launch { ref kernel, launch, ref parameters, .. } => {
                    kernel.launch(stream, launch, parameters)
                }
                Work::Copy { to, from, extent, .. } => copy(stream, [to, from], extent, completion),
                Work::Fill { to, extent, value, size } => {
                    let pattern = value.to_le_bytes();
                    let pattern = pattern.get(..size).ok_or(Code::InvalidValue)?;
                    let fill = |it: &Stream| it.fill_with(to, extent, pattern, completion);
                    match completion {
                        Completion::Wait => on_owner(stream, to.address, fill),
                        Completion::Async => in_stream_order(stream, to.address, fill),
                    }
                }
                Work::Host { function, data } => stream.call_on_host(move |status| {
                    if status == Code::Success {
                        function(data as *mut c_void);
                    }
                }),
                Work::Record(event) => events::record_in(stream, event),
                Work::Wait(event) => events::wait_in(stream, event),
                Work::Allocate(ref memory) => {
                    graph_memory::allocate(memory);
                    Ok(())
                }
                Work::Free(ref memory) => {
                    graph_memory::free(memory.address());
                    Ok(())
                }
                Work::Child(graph) => graphs::sequence_of(graph)?.run(stream, completion),
                // In a graph, even pageable memory is used only once the nodes before have run.
                Work::Sequence(ref steps) => steps.iter().try_for_each(|step| match *step {
                    Work::Copy { to, from, extent, .. } if is_local(stream, [to, from]) => {
                        stream.copy_later([to, from], extent)
                    }
                    _ => step.run(stream, completion),
                }),
                Work::Hold(ref object) => {
                    let object = object.clone();
                    stream.call_on_host(move |_| drop(object))
                }
                Work::Nothing => Ok(()),
            }
        }
    }
}

/// The device in whose own memory this address lies, if it is not the stream's.
fn peer_owning(stream: &Stream, address: Address) -> Option<Device> {
    let mut others = contexts::all_open().filter(|context| context.device != *stream.device());
    let owner =
        others.find(|it| it.device.kind_of(address).is_some_and(MemoryKind::is_device_only));
    owner.map(|it| it.device.clone())
}

fn is_local(stream: &Stream, ends: [Strided; 2]) -> bool {
    ends.iter().all(|end| peer_owning(stream, end.address).is_none())
}

/// Acts in the stream or, for another device's memory, on that device while both are idle.
fn on_owner(stream: &Stream, at: Address, act: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
    let Some(device) = peer_owning(stream, at) else { return act(stream) };
    stream.catch_up()?;
    act(&device.default_stream())?;
    device.default_stream().synchronize()
}

fn is_all_allocated(ends: [Strided; 2]) -> bool {
    ends.iter().all(|end| contexts::owner(end.address).is_some())
}

/// Acts in the stream's order, on the device that owns the memory, and does not wait.
pub fn in_stream_order(
    stream: &Stream,
    at: Address,
    act: impl FnOnce(&Stream) -> Result<()>,
) -> Result<()> {
    let Some(device) = peer_owning(stream, at) else { return act(stream) };
    let there = device.stream(StreamKind::NonBlocking)?;
    there.wait_for(&stream.record_untimed()?)?;
    let outcome = act(&there);
    stream.wait_for(&there.record_untimed()?).and(outcome)
}

/// Copies by way of the host, and does not wait.
///
/// # Safety
/// As for [`Stream::copy_later`].
unsafe fn copy_across(stream: &Stream, [to, from]: [Strided; 2], extent: Extent) -> Result<()> {
    let mut bytes = room_for(extent)?;
    let between = Strided::packed(Address(bytes.as_mut_ptr() as usize), extent);
    // SAFETY: the caller vouches for the two ends, and the stream keeps the bytes between them.
    let outcome = unsafe {
        in_stream_order(stream, from.address, |it| it.copy_later([between, from], extent)).and_then(
            |()| in_stream_order(stream, to.address, |it| it.copy_later([to, between], extent)),
        )
    };
    stream.keep(bytes).and(outcome)
}

fn room_for(extent: Extent) -> Result<Vec<u8>> {
    let size = extent.width.saturating_mul(extent.height).saturating_mul(extent.depth);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|_| Code::InvalidValue)?;
    Ok(bytes)
}

/// # Safety
/// As for [`Stream::copy`].
unsafe fn copy(
    stream: &Stream,
    [to, from]: [Strided; 2],
    extent: Extent,
    completion: Completion,
) -> Result<()> {
    // SAFETY: the caller vouches for the two ends. The bytes between them outlive both copies.
    unsafe {
        if is_local(stream, [to, from]) {
            return stream.copy(to, from, extent, completion);
        }
        if completion == Completion::Async && is_all_allocated([to, from]) {
            return copy_across(stream, [to, from], extent);
        }
        let mut bytes = room_for(extent)?;
        stream.catch_up()?;
        let between = Strided::packed(Address(bytes.as_mut_ptr() as usize), extent);
        on_owner(stream, from.address, |it| it.copy(between, from, extent, Completion::Wait))?;
        on_owner(stream, to.address, |it| it.copy(to, between, extent, Completion::Wait))
    }
}
