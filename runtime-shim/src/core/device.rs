//! An open device: its context, the state behind its one lock, and what follows every wait.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::core::device_heap::DeviceHeap;
use crate::core::device_log::DeviceLog;
use crate::core::discovery::{DeviceInfo, devices_with};
use crate::core::kernel::Builder;
use crate::core::memory::Memory;
use crate::core::profile::Profiler;
use crate::core::self_test;
use crate::core::settings::Settings;
use crate::core::stream::{Retained, StreamQueues};
use crate::error::{Code, Error, Result};
use crate::lock;
use crate::opencl::process;
use crate::opencl::{Context, Failure, Queue};

/// At exit, work that has waited this long for the program is taken to wait for ever.
const LONGEST_WAIT_AT_EXIT: Duration = Duration::from_secs(3);

/// The sticky error: once a kernel has failed, so does every later call.
pub(crate) type StickyError = Arc<OnceLock<Error>>;

/// An open device. Clones share it, and it closes when the last of them goes.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    info: DeviceInfo,
    context: Arc<Context>,
    builder: Arc<Builder>,
    profiler: Option<Arc<Profiler>>,
    state: Mutex<DeviceState>,
    heap: Mutex<DeviceHeap>,
}

/// What commands are issued against. The lock is not held while a program is built or the host
/// waits, except where memory moves under the feet of other threads.
pub(crate) struct DeviceState {
    pub queues: StreamQueues,
    pub memory: Memory,
    pub log: DeviceLog,
    pub fault: StickyError,
}

impl Device {
    /// Opens the device that these settings choose, apart from the one that C code sees.
    pub fn with_settings(settings: &Settings) -> Result<Device> {
        let chosen = devices_with(settings)?.into_iter().find(|device| device.chosen);
        Device::open(chosen.ok_or(Code::NoDevice)?, settings)
    }

    /// Opens a device from the list.
    pub(crate) fn open(info: DeviceInfo, settings: &Settings) -> Result<Device> {
        process::check_not_forked()?;
        let context =
            Context::new(info.id, info.driver()).map_err(|Failure { status, .. }| {
                let message = format!("cannot open {}: OpenCL's status is {status}", info.name);
                Code::DevicesUnavailable.because(message)
            })?;
        Device::open_in(context, info, settings)
    }

    pub(crate) fn open_in(
        context: Context,
        mut info: DeviceInfo,
        settings: &Settings,
    ) -> Result<Device> {
        info.check_driver()?;
        info.check_build_options(settings)?;
        info.native = self_test::choose_text(&info, settings);
        let context = Arc::new(context);
        // The runtime's own commands go here, so that they never wait for the program's.
        let internal_queue = Arc::new(Queue::new(&context)?);
        let memory = Memory::new(&info, &context, &internal_queue)?;
        let heap_hooks = memory.heap_hooks();
        let state = DeviceState {
            queues: StreamQueues::new(&context, info.driver().runs_on_caller)?,
            memory,
            log: DeviceLog::new(&info, &context, &internal_queue),
            fault: StickyError::default(),
        };
        let profiler = settings.profile.as_ref().map(|path| Profiler::open(path, info.index));
        let profiler = profiler.transpose()?.map(Arc::new);
        let builder =
            Arc::new(Builder::new(&info, &context, settings, profiler.clone(), heap_hooks));
        let (state, heap) = (Mutex::new(state), Mutex::default());
        Ok(Device(Arc::new(Shared { info, context, builder, profiler, state, heap })))
    }

    /// What the device is.
    #[doc(hidden)]
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Waits for all the work in every stream.
    pub fn synchronize(&self) -> Result<()> {
        let mut state = self.state()?;
        let (keeper, backlogs) = (state.keep_vigil(), state.queues.backlogs());
        drop(state);
        let outcome = backlogs.iter().try_for_each(|backlog| backlog.finish());
        drop(keeper);
        let mut state = self.state_despite_fault();
        backlogs.iter().for_each(|backlog| state.queues.note_finished(backlog));
        state.after_wait(outcome)
    }

    /// The bytes that one stream's kernels can print between two waits.
    #[doc(hidden)]
    pub fn printf_capacity(&self) -> usize {
        self.state_despite_fault().log.capacity
    }

    /// Changes [`Device::printf_capacity`], once the device is idle.
    #[doc(hidden)]
    pub fn set_printf_capacity(&self, bytes: usize) -> Result<()> {
        let mut state = self.state()?;
        state.finish_all()?;
        state.log.resize(bytes)
    }

    pub(super) fn heap(&self) -> &Mutex<DeviceHeap> {
        &self.0.heap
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

    /// Waits for the work so far, even after a fault, except what waits for the exiting program.
    pub(crate) fn finish_at_exit(&self) -> Result<()> {
        static HAS_GIVEN_UP: AtomicBool = AtomicBool::new(false);
        let mut events = self.state_despite_fault().queues.all_pending();
        let mut last_free = Instant::now();
        while let Some(event) = events.last() {
            if event.is_complete().unwrap_or(true) {
                events.pop();
                continue;
            }
            if !self.state_despite_fault().queues.is_waiting_for_program() {
                last_free = Instant::now();
            } else if last_free.elapsed() > LONGEST_WAIT_AT_EXIT
                || HAS_GIVEN_UP.load(Ordering::Relaxed)
            {
                HAS_GIVEN_UP.store(true, Ordering::Relaxed);
                break;
            }
            thread::sleep(process::POLL);
        }
        self.after_wait(Ok(()))
    }

    /// Does what is due when the device closes, for one that is idle and never will.
    pub(crate) fn wind_down(&self) {
        self.0.wind_down();
    }

    pub(crate) fn state(&self) -> Result<MutexGuard<'_, DeviceState>> {
        process::check_not_forked()?;
        let state = self.state_despite_fault();
        state.check().map(|()| state)
    }

    pub(crate) fn state_despite_fault(&self) -> MutexGuard<'_, DeviceState> {
        lock(&self.0.state)
    }

    /// See [`DeviceState::after_wait`].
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
        if process::check_not_forked().is_ok() {
            let _ = lock(&self.state).finish_all();
            self.wind_down();
        }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl DeviceState {
    fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Waits for every stream, and lets no other thread add work meanwhile. Their spares end.
    pub fn finish_all(&mut self) -> Result<()> {
        self.queues.release_spares();
        let outcome = self.queues.backlogs().iter().try_for_each(|backlog| {
            self.queues.note_finished(backlog);
            backlog.finish()
        });
        self.after_wait(outcome)
    }

    /// Does what is due whenever the host learns that work is done: shows what kernels printed,
    /// frees what they no longer use, and reports their failure.
    pub fn after_wait<T>(&mut self, outcome: Result<T, Failure>) -> Result<T> {
        let outcome = outcome.and_then(|value| Ok((value, self.log.drain()?)));
        match &outcome {
            Ok((_, None)) => {}
            Ok((_, Some(fault))) => _ = self.fault.set(fault.clone()),
            // OpenCL does not say why it aborted a command. This is the usual reason.
            Err(_) => _ = self.fault.set(Code::IllegalAddress.into()),
        }
        self.check()?;
        self.reclaim();
        Ok(outcome?.0)
    }

    /// Lets go of what finished commands were using.
    pub fn reclaim(&mut self) {
        self.queues.reclaim(|retained| match retained {
            Retained::Memory(memory) => drop(memory),
            Retained::Allocation(address) => {
                Arc::into_inner(address).into_iter().for_each(|it| self.memory.remove(it));
            }
        });
        if !self.memory.ended.is_empty() {
            let ended = Arc::new(std::mem::take(&mut self.memory.ended));
            // That fails only once the device has, and then no command runs.
            let _ = self.queues.keep_in_all(|| Retained::Memory(Box::new(ended.clone())));
        }
        self.memory.buffer_cache.release_surplus(|| self.queues.all_pending().is_empty());
        self.log.forget_streams(|stream_id| !self.queues.contains(stream_id));
    }
}
