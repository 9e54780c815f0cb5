//! Streams and events.

mod callbacks;
mod queues;
mod spares;

use std::sync::Arc;
use std::time::Instant;

pub(crate) use callbacks::Caller;
pub(crate) use queues::{HostWait, Retained, StreamId, StreamQueue, StreamQueues, Timing};

use crate::core::device::{Device, DeviceState};
use crate::error::{Code, Error, Result};
use crate::opencl;

/// A sequence of work on a device. Dropping it does not wait, and its work still runs.
pub struct Stream {
    pub(crate) device: Device,
    pub(crate) id: StreamId,
}

/// How a stream's work is ordered with the default stream's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamKind {
    /// Each waits for the other's earlier work.
    Blocking,
    /// Neither waits.
    NonBlocking,
}

/// A point in a stream.
#[derive(Clone)]
pub struct Event {
    device: Device,
    stream: StreamId,
    mark: Arc<opencl::Event>,
    /// When it was reached, on a device that has no timer.
    host_time: Option<Instant>,
}

impl Device {
    /// CUDA's legacy default stream.
    pub fn default_stream(&self) -> Stream {
        Stream { device: self.clone(), id: StreamQueues::LEGACY }
    }

    /// A new stream.
    pub fn stream(&self, kind: StreamKind) -> Result<Stream> {
        let mut state = self.state()?;
        state.reclaim();
        let id = state.queues.open(self.context(), kind == StreamKind::Blocking)?;
        Ok(Stream { device: self.clone(), id })
    }
}

impl Stream {
    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for the work so far.
    pub fn synchronize(&self) -> Result<()> {
        let mut state = self.device.state()?;
        let (keeper, backlog) = (state.keep_vigil(), state.queues.backlog(self.id)?);
        drop(state);
        let outcome = backlog.iter().try_for_each(|backlog| backlog.finish());
        drop(keeper);
        let mut state = self.device.state_despite_fault();
        backlog.iter().for_each(|backlog| state.queues.note_finished(backlog));
        state.after_wait(outcome)
    }

    /// Whether the work so far is done.
    pub fn is_done(&self) -> Result<bool> {
        let mut state = self.device.state()?;
        let pending = state.queues.observe(self.id).and_then(StreamQueue::pending);
        Ok(state.after_wait(pending)?.is_none())
    }

    /// An event that is reached when the work so far is done.
    pub fn record(&self) -> Result<Event> {
        let mark = self.device.state()?.queues.begin(self.id)?.timed_mark(self.device.context())?;
        let mut event =
            Event { device: self.device.clone(), stream: self.id, mark, host_time: None };
        if !self.device.info().properties.has_timer {
            event.synchronize()?;
            event.host_time = Some(Instant::now());
        }
        Ok(event)
    }

    /// The same, for an event whose time nobody will ask. Times slow every later command.
    pub(crate) fn record_untimed(&self) -> Result<Event> {
        let mark = self.device.state()?.queues.begin(self.id)?.last_mark()?;
        Ok(Event { device: self.device.clone(), stream: self.id, mark, host_time: None })
    }

    /// Makes later work wait for an event.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        if event.device != self.device {
            let mark = event.mark.clone();
            return self.call_on_host(move |_| _ = mark.wait());
        }
        let mut state = self.device.state()?;
        let stream_queue = state.queues.begin(self.id)?;
        if event.stream != self.id {
            stream_queue.wait_for(&event.mark)?;
        }
        Ok(())
    }

    /// Calls a function on the host after the work so far, and before any later work. It is told
    /// whether that work succeeded, and must not use the device.
    pub fn call_on_host(&self, callback: impl FnOnce(Code) + Send + 'static) -> Result<()> {
        let mut state = self.device.state()?;
        if self.device.info().driver().runs_on_caller {
            drop(state);
            callback(self.catch_up().map_or_else(|error| error.code(), |()| Code::Success));
            return Ok(());
        }
        let DeviceState { queues, log, fault, .. } = &mut *state;
        let (stream_queue, fault) = (queues.begin(self.id)?, fault.clone());
        let faults = log.read_faults_in(stream_queue)?;
        let host_wait = stream_queue.call(self.device.context(), move |outcome| {
            let found = outcome.map_or(Some(Code::IllegalAddress), |()| faults.first());
            callback(fault.get().map(Error::code).or(found).unwrap_or(Code::Success));
        })?;
        host_wait.into_iter().for_each(|host_wait| queues.add_host_wait(host_wait));
        Ok(())
    }

    /// Keeps bytes that the work so far uses, until it is done.
    pub(crate) fn keep(&self, bytes: Vec<u8>) -> Result<()> {
        let mut state = self.device.state_despite_fault();
        state.reclaim();
        Ok(state.queues.observe(self.id)?.keep(Retained::Memory(Box::new(bytes)))?)
    }

    /// Waits if the host has run far ahead of the device. A failure is for a later call to report.
    pub(crate) fn throttle(&self) {
        let due = self
            .device
            .state_despite_fault()
            .queues
            .observe(self.id)
            .ok()
            .and_then(StreamQueue::throttle);
        if let Some(milestone) = due {
            let _ = self.device.after_wait(milestone.wait());
        }
    }

    /// Waits for everything that new work in this stream would wait for.
    pub(crate) fn catch_up(&self) -> Result<()> {
        self.device.state()?.queues.begin(self.id)?;
        self.synchronize()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.device.state_despite_fault().queues.close(self.id);
    }
}

impl Event {
    /// Waits until it is reached.
    pub fn synchronize(&self) -> Result<()> {
        let keeper = self.device.state_despite_fault().keep_vigil();
        let outcome = self.mark.wait();
        drop(keeper);
        self.device.after_wait(outcome)
    }

    /// Whether it has been reached.
    pub fn is_done(&self) -> Result<bool> {
        self.device.after_wait(self.mark.is_complete())
    }

    /// The milliseconds from another event on the same device. Both must have been reached.
    pub fn milliseconds_since(&self, start: &Event) -> Result<f64> {
        if self.device != start.device {
            return Err(Code::InvalidResourceHandle.into());
        }
        if !(start.is_done()? && self.is_done()?) {
            return Err(Code::NotReady.into());
        }
        let nanoseconds = match (start.host_time, self.host_time) {
            (Some(start), Some(end)) => {
                (end - start).as_nanos() as i64 - (start - end).as_nanos() as i64
            }
            _ => self.mark.times()?.1.wrapping_sub(start.mark.times()?.1) as i64,
        };
        Ok(nanoseconds as f64 / 1e6)
    }
}
