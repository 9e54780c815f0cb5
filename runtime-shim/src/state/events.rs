//! Events. A `cudaEvent_t` stands for wherever it was last recorded.

use std::sync::Mutex;

use super::constants::*;
use super::handles::{Handle, Handles};
use super::stream_entry::Position;
use super::work::Work;
use super::{capture, streams};
use crate::core::{Device, Event, Stream};
use crate::error::{Code, Result, require};
use crate::lock;

static EVENTS: Handles<EventEntry> = Handles::new(Code::InvalidResourceHandle);

struct EventEntry {
    device: Device,
    is_timed: bool,
    last: Mutex<Recorded>,
}

#[derive(Clone)]
enum Recorded {
    Never,
    InStream(Event),
    InCapture(Position),
}

pub fn forget(device: &Device) {
    EVENTS.remove_all(|entry| entry.device == *device);
}

pub fn exists(handle: Handle) -> bool {
    EVENTS.get(handle).is_ok()
}

/// Records an event, as a graph's node does.
pub fn record_in(stream: &Stream, event: Handle) -> Result<()> {
    let entry = EVENTS.get(event)?;
    let recorded = if entry.is_timed { stream.record() } else { stream.record_untimed() }?;
    *lock(&entry.last) = Recorded::InStream(recorded);
    Ok(())
}

/// Waits for an event, as a graph's node does.
pub fn wait_in(stream: &Stream, event: Handle) -> Result<()> {
    recorded(event)?.map_or(Ok(()), |event| stream.wait_for(&event))
}

/// Where it was last recorded, for the host to look at.
pub fn recorded(handle: Handle) -> Result<Option<Event>> {
    match lock(&EVENTS.get(handle)?.last).clone() {
        Recorded::Never => Ok(None),
        Recorded::InStream(event) => Ok(Some(event)),
        Recorded::InCapture(_) => Err(Code::CapturedEvent.into()),
    }
}

pub fn timed(handle: Handle) -> Result<Event> {
    let is_timed = EVENTS.get(handle)?.is_timed;
    Ok(recorded(handle)?.filter(|_| is_timed).ok_or(Code::InvalidResourceHandle)?)
}

pub fn create(device: Device, is_timed: bool) -> Handle {
    EVENTS.add(EventEntry { device, is_timed, last: Mutex::new(Recorded::Never) })
}

pub fn destroy(event: Handle) -> Result<()> {
    EVENTS.remove(event).map(drop)
}

/// Records an event in a stream, or in its capture.
pub fn record(handle: Handle, stream: Handle, flags: u32) -> Result<()> {
    require(flags <= cudaEventRecordExternal)?;
    let (event, entry) = (EVENTS.get(handle)?, streams::for_work(stream)?);
    if event.device != *entry.stream.device() {
        return Err(Code::InvalidResourceHandle.into());
    }
    match (&mut *lock(&entry.capturing), flags == cudaEventRecordExternal) {
        (Some(position), true) => return position.append(Work::Record(handle)),
        (Some(position), false) => *lock(&event.last) = Recorded::InCapture(position.clone()),
        (None, true) => return Err(Code::IllegalState.into()),
        (None, false) => return record_in(&entry.stream, handle),
    }
    Ok(())
}

/// Has a stream wait for an event, and so perhaps join a capture.
pub fn wait(stream: Handle, event: Handle, flags: u32) -> Result<()> {
    require(flags <= cudaEventWaitExternal)?;
    let (entry, record) = (streams::for_work(stream)?, lock(&EVENTS.get(event)?.last).clone());
    if flags == cudaEventWaitExternal {
        let capturing = &mut *lock(&entry.capturing);
        return capturing.as_mut().ok_or(Code::IllegalState)?.append(Work::Wait(event));
    }
    match record {
        Recorded::Never => Ok(()),
        Recorded::InCapture(position) => capture::join(&entry, &position),
        Recorded::InStream(event) => {
            if let Some(position) = &*lock(&entry.capturing) {
                return Err(position.invalidate(Code::StreamCaptureIsolation.into()));
            }
            entry.stream.wait_for(&event)
        }
    }
}
