//! Where work can be started, and streams that C code can use too.

use std::ffi::c_void;
use std::ops::Deref;
use std::sync::Arc;

use super::Capture;
use crate::core::{Device, Stream, StreamKind};
use crate::error::Result;
use crate::state::constants::{cudaStreamDefault, cudaStreamNonBlocking};
use crate::state::handles::Handle;
use crate::state::stream_entry::StreamEntry;
use crate::state::streams;

/// Where a kernel, a copy or a fill can be started: a [`Stream`], a [`Device`] for its default
/// stream, or a [`Capture`].
pub trait Queue {
    /// Calls a function with the stream. What that does is never captured.
    fn with_stream<T>(&self, act: impl FnOnce(&Stream) -> T) -> T;

    /// The capture that takes the work instead, if there is one.
    fn as_capture(&self) -> Option<&Capture> {
        None
    }
}

impl Queue for Stream {
    fn with_stream<T>(&self, act: impl FnOnce(&Stream) -> T) -> T {
        act(self)
    }
}

impl Queue for Device {
    fn with_stream<T>(&self, act: impl FnOnce(&Stream) -> T) -> T {
        act(&self.default_stream())
    }
}

/// A [`Stream`] that also has a `cudaStream_t`.
pub struct SharedStream {
    pub(super) entry: Arc<StreamEntry>,
    handle: Handle,
}

impl Device {
    /// A new stream, which C code and libraries can use too.
    pub fn shared_stream(&self, kind: StreamKind) -> Result<SharedStream> {
        let flags = match kind {
            StreamKind::Blocking => cudaStreamDefault,
            StreamKind::NonBlocking => cudaStreamNonBlocking,
        };
        let entry = StreamEntry::new(self.stream(kind)?, flags, false);
        Ok(SharedStream { handle: streams::adopt(entry.clone()), entry })
    }
}

impl SharedStream {
    /// Its `cudaStream_t`, which C gets an error for once this is dropped.
    pub fn as_raw(&self) -> *mut c_void {
        std::ptr::without_provenance_mut(self.handle.0)
    }
}

impl Deref for SharedStream {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.entry.stream
    }
}

impl Queue for SharedStream {
    fn with_stream<T>(&self, act: impl FnOnce(&Stream) -> T) -> T {
        act(self)
    }
}

impl Drop for SharedStream {
    /// It fails only if C has destroyed the handle already.
    fn drop(&mut self) {
        let _ = streams::destroy(self.handle);
    }
}
