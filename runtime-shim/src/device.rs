//! An open device: its context, the state behind its one lock, and what follows every wait.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::discovery::{DeviceInfo, devices_with};
use crate::error::{Code, Error, Result};
use crate::kernel::Builder;
use crate::lock;
use crate::memory::Memory;
use crate::opencl::{Context, Failure, Queue};
use crate::profile::Profiler;
use crate::records::Records;
use crate::settings::Settings;
use crate::stream::{Lanes, Leftover};

/// An open device. Clones share it, and it closes when the last of them goes.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    info: DeviceInfo,
    context: Arc<Context>,
    builder: Arc<Builder>,
    profiler: Option<Arc<Profiler>>,
    state: Mutex<State>,
}

/// What commands are issued against. The lock is not held while a program is built or the host
/// waits, except where memory moves under the feet of other threads.
pub(crate) struct State {
    pub lanes: Lanes,
    pub memory: Memory,
    pub records: Records,
    /// The sticky error: once a kernel has failed, so does every later call.
    fault: Option<Error>,
}

impl Device {
    /// Opens the device that these settings choose, apart from the one that C code sees.
    pub fn with_settings(settings: &Settings) -> Result<Device> {
        let chosen = devices_with(settings)?.into_iter().find(|device| device.chosen);
        Device::open(chosen.ok_or(Code::NoDevice)?, settings)
    }

    /// Opens a device from the list.
    pub fn open(info: DeviceInfo, settings: &Settings) -> Result<Device> {
        let context = Context::new(info.id).map_err(|Failure { status, .. }| {
            let message = format!("cannot open {}: OpenCL's status is {status}", info.name);
            Code::DevicesUnavailable.because(message)
        })?;
        Device::open_in(context, info, settings)
    }

    pub(crate) fn open_in(
        context: Context,
        info: DeviceInfo,
        settings: &Settings,
    ) -> Result<Device> {
        let context = Arc::new(context);
        // The runtime's own commands go here, so that they never wait for the program's.
        let chores = Arc::new(Queue::new(&context)?);
        let state = State {
            lanes: Lanes::new(&context)?,
            memory: Memory::new(&info, &context, &chores)?,
            records: Records::new(&info, &context, &chores),
            fault: None,
        };
        let profiler = settings.profile.as_ref().map(|path| Profiler::open(path, info.index));
        let profiler = profiler.transpose()?.map(Arc::new);
        let builder = Arc::new(Builder::new(&info, &context, settings, profiler.clone()));
        Ok(Device(Arc::new(Shared { info, context, builder, profiler, state: Mutex::new(state) })))
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Waits for all the work in every stream.
    pub fn synchronize(&self) -> Result<()> {
        let backlogs = self.state()?.lanes.backlogs();
        let outcome = backlogs.iter().try_for_each(|backlog| backlog.finish());
        let mut state = self.state_despite_fault();
        backlogs.iter().for_each(|backlog| state.lanes.note_finished(backlog));
        state.after_wait(outcome)
    }

    /// The bytes that one stream's kernels can print between two waits.
    pub fn printf_capacity(&self) -> usize {
        self.state_despite_fault().records.capacity
    }

    /// Changes [`Device::printf_capacity`], once the device is idle.
    pub fn set_printf_capacity(&self, bytes: usize) -> Result<()> {
        let mut state = self.state()?;
        state.finish_all()?;
        state.records.resize(bytes)
    }

    pub(crate) fn context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn builder(&self) -> &Arc<Builder> {
        &self.0.builder
    }

    pub(crate) fn profiler(&self) -> Option<&Profiler> {
        self.0.profiler.as_deref()
    }

    /// Does what is due when the device closes, for one that is idle and never will.
    pub(crate) fn wind_down(&self) {
        self.0.wind_down();
    }

    pub(crate) fn state(&self) -> Result<MutexGuard<'_, State>> {
        let state = self.state_despite_fault();
        state.check().map(|()| state)
    }

    pub(crate) fn state_despite_fault(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }

    /// See [`State::after_wait`].
    pub(crate) fn after_wait<T>(&self, outcome: Result<T, Failure>) -> Result<T> {
        self.state_despite_fault().after_wait(outcome)
    }
}

impl Shared {
    fn wind_down(&self) {
        self.builder.finish();
        self.profiler.iter().for_each(|profiler| profiler.finish());
    }
}

impl Drop for Shared {
    /// Freeing shared virtual memory does not wait for the commands that use it.
    fn drop(&mut self) {
        let _ = lock(&self.state).finish_all();
        self.wind_down();
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl State {
    fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Waits for every stream, and lets no other thread add work meanwhile.
    pub fn finish_all(&mut self) -> Result<()> {
        let outcome = self.lanes.backlogs().iter().try_for_each(|backlog| {
            self.lanes.note_finished(backlog);
            backlog.finish()
        });
        self.after_wait(outcome)
    }

    /// Does what is due whenever the host learns that work is done: shows what kernels printed,
    /// frees what they no longer use, and reports their failure.
    pub fn after_wait<T>(&mut self, outcome: Result<T, Failure>) -> Result<T> {
        let outcome = outcome.and_then(|value| Ok((value, self.records.drain()?)));
        match &outcome {
            Ok((_, None)) => {}
            Ok((_, Some(fault))) => _ = self.fault.get_or_insert_with(|| fault.clone()),
            // OpenCL does not say why it aborted a command. This is the usual reason.
            Err(_) => _ = self.fault.get_or_insert_with(|| Code::IllegalAddress.into()),
        }
        self.check()?;
        self.sweep();
        Ok(outcome?.0)
    }

    /// Lets go of what finished commands were using.
    pub fn sweep(&mut self) {
        self.lanes.sweep(|leftover| match leftover {
            Leftover::Staging(bytes) => drop(bytes),
            Leftover::Allocation(address) => self.memory.remove(address),
        });
        self.records.forget_streams(|lane| !self.lanes.contains(lane));
    }
}
