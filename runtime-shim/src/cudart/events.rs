//! Events. A `cudaEvent_t` stands for wherever it was last recorded.

use std::sync::Mutex;

use super::capture::{self, Position};
use super::constants::{cudaEventBlockingSync, cudaEventDefault, cudaEventDisableTiming};
use super::handles::{Handle, Handles};
use super::streams::{self, ready};
use super::{Out, closing_status, require, sessions, status};
use crate::error::{Code, Result};
use crate::{Device, Event, lock};

static EVENTS: Handles<EventEntry> = Handles::new(Code::InvalidResourceHandle);

struct EventEntry {
    device: Device,
    is_timed: bool,
    last: Mutex<Record>,
}

#[derive(Clone)]
enum Record {
    Never,
    InStream(Event),
    InCapture(Position),
}

pub fn forget(device: &Device) {
    EVENTS.remove_all(|entry| entry.device == *device);
}

/// Where it was last recorded, for the host to look at.
fn recorded(handle: Handle) -> Result<Option<Event>> {
    match lock(&EVENTS.get(handle)?.last).clone() {
        Record::Never => Ok(None),
        Record::InStream(event) => Ok(Some(event)),
        Record::InCapture(_) => Err(Code::CapturedEvent.into()),
    }
}

fn timed(handle: Handle) -> Result<Event> {
    let is_timed = EVENTS.get(handle)?.is_timed;
    Ok(recorded(handle)?.filter(|_| is_timed).ok_or(Code::InvalidResourceHandle)?)
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventCreate(event: Out<Handle>) -> Code {
    cudaEventCreateWithFlags(event, cudaEventDefault)
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventCreateWithFlags(event: Out<Handle>, flags: u32) -> Code {
    status(|| {
        require(flags & !(cudaEventBlockingSync | cudaEventDisableTiming) == 0)?;
        let device = sessions::current()?.device.clone();
        let (is_timed, last) = (flags & cudaEventDisableTiming == 0, Mutex::new(Record::Never));
        event.put_with(|| Ok(EVENTS.add(EventEntry { device, is_timed, last })))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventDestroy(event: Handle) -> Code {
    closing_status(|| EVENTS.remove(event).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventRecord(event: Handle, stream: Handle) -> Code {
    cudaEventRecordWithFlags(event, stream, 0)
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventRecordWithFlags(event: Handle, stream: Handle, flags: u32) -> Code {
    status(|| {
        require(flags == 0)?;
        let (event, entry) = (EVENTS.get(event)?, streams::find(stream)?);
        if event.device != *entry.stream.device() {
            return Err(Code::InvalidResourceHandle.into());
        }
        let position = lock(&entry.capturing).clone();
        let record = match position {
            Some(position) => Record::InCapture(position),
            None => Record::InStream(entry.stream.record()?),
        };
        *lock(&event.last) = record;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventSynchronize(event: Handle) -> Code {
    closing_status(|| recorded(event)?.map_or(Ok(()), |event| event.synchronize()))
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventQuery(event: Handle) -> Code {
    status(|| ready(recorded(event)?.map_or(Ok(true), |event| event.is_done())?))
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Code {
    status(|| milliseconds.put_with(|| Ok(timed(end)?.milliseconds_since(&timed(start)?)? as f32)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Code {
    status(|| {
        require(flags == 0)?;
        let (entry, record) = (streams::find(stream)?, lock(&EVENTS.get(event)?.last).clone());
        match record {
            Record::Never => Ok(()),
            Record::InCapture(position) => capture::join(stream, &position),
            Record::InStream(event) => {
                if let Some(position) = &*lock(&entry.capturing) {
                    return Err(position.spoil(Code::StreamCaptureIsolation.into()));
                }
                entry.stream.wait_for(&event)
            }
        }
    })
}
