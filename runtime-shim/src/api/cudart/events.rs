//! Events.

use super::streams::ready;
use super::{Out, closing_status, status};
use crate::error::{Code, require};
use crate::state::constants::*;
use crate::state::events::{recorded, timed};
use crate::state::handles::Handle;
use crate::state::{contexts, events};

keep_linked!();

#[unsafe(no_mangle)]
extern "C" fn cudaEventCreate(event: Out<Handle>) -> Code {
    cudaEventCreateWithFlags(event, cudaEventDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventCreateWithFlags(event: Out<Handle>, flags: u32) -> Code {
    status(|| {
        let own = flags & !cudaEventBlockingSync;
        let shared = cudaEventDisableTiming | cudaEventInterprocess;
        require([cudaEventDefault, cudaEventDisableTiming, shared].contains(&own))?;
        let device = contexts::current()?.device.clone();
        event.put_with(|| Ok(events::create(device, flags & cudaEventDisableTiming == 0)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventDestroy(event: Handle) -> Code {
    closing_status(|| events::destroy(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventRecord(event: Handle, stream: Handle) -> Code {
    cudaEventRecordWithFlags(event, stream, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventRecordWithFlags(handle: Handle, stream: Handle, flags: u32) -> Code {
    status(|| events::record(handle, stream, flags))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventSynchronize(event: Handle) -> Code {
    closing_status(|| recorded(event)?.map_or(Ok(()), |event| event.synchronize()))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventQuery(event: Handle) -> Code {
    status(|| ready(recorded(event)?.map_or(Ok(true), |event| event.is_done())?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Code {
    status(|| milliseconds.put_with(|| Ok(timed(end)?.milliseconds_since(&timed(start)?)? as f32)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Code {
    status(|| events::wait(stream, event, flags))
}
