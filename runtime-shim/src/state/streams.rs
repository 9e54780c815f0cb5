//! Finds the stream that a handle names, which for the default streams depends on the thread.

use std::cell::Cell;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::constants::*;
use super::handles::{Handle, Handles};
use super::stream_entry::StreamEntry;
use super::{capture, contexts};
use crate::core::{Device, StreamKind};
use crate::error::{Code, Result, require};
use crate::lock;
use crate::opencl::process::this_thread;

/// `cudaStreamLegacy` and `cudaStreamPerThread`.
const LEGACY: Handle = Handle(1);
pub const PER_THREAD: Handle = Handle(2);

static STREAMS: Handles<StreamEntry> = Handles::new(Code::InvalidResourceHandle);

thread_local! {
    /// Whether the null stream is the thread's own, in the call that it is making.
    static IS_PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

pub fn end_call() {
    IS_PER_THREAD.set(false);
}

pub fn is_per_thread() -> bool {
    IS_PER_THREAD.get()
}

fn is_legacy(handle: Handle) -> bool {
    handle == LEGACY || handle == Handle::NULL && !IS_PER_THREAD.get()
}

/// A stream that is about to be given work, or waited for.
pub fn for_work(handle: Handle) -> Result<Arc<StreamEntry>> {
    let entry = find(handle)?;
    if entry.is_legacy {
        capture::check_legacy_work(entry.stream.device())?;
    }
    Ok(entry)
}

pub fn find(handle: Handle) -> Result<Arc<StreamEntry>> {
    match handle {
        _ if is_legacy(handle) => Ok(contexts::current()?.legacy_stream.clone()),
        Handle::NULL | PER_THREAD => {
            let context = contexts::current()?;
            // A new thread may get a dead one's name, and so its stream, which bounds their number.
            match lock(&context.thread_streams).entry(this_thread()) {
                Entry::Occupied(entry) => Ok(entry.get().clone()),
                Entry::Vacant(entry) => Ok(entry.insert(create(cudaStreamDefault)?).clone()),
            }
        }
        _ => STREAMS.get(handle),
    }
}

pub fn forget(device: &Device) {
    STREAMS.remove_all(|entry| entry.stream.device() == device);
}

fn create(flags: u32) -> Result<Arc<StreamEntry>> {
    require(flags <= cudaStreamNonBlocking)?;
    let kind =
        if flags == cudaStreamNonBlocking { StreamKind::NonBlocking } else { StreamKind::Blocking };
    Ok(StreamEntry::new(contexts::current()?.device.stream(kind)?, flags, false))
}

/// Has the null stream mean this thread's own, until [`end_call`].
pub fn use_per_thread_stream() {
    IS_PER_THREAD.set(true);
}

pub fn add(flags: u32) -> Result<Handle> {
    Ok(STREAMS.add(create(flags)?))
}

/// Gives a handle to a stream that Rust has made.
pub fn adopt(entry: Arc<StreamEntry>) -> Handle {
    STREAMS.add(entry)
}

pub fn destroy(stream: Handle) -> Result<()> {
    STREAMS.remove(stream).map(drop)
}
