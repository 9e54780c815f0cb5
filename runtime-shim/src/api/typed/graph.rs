//! Graphs: work that is captured once and launched many times.
//!
//! A graph borrows nothing, so that the program can use its buffers between launches. It shares
//! their allocations instead, and each launch claims them.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use super::hazards::{self, Access, Claim};
use super::transfer::{self, Transfer, check_device};
use super::{Queue, SharedStream};
use crate::core::{Address, Completion, Device, Kernel, Launch, Parameters, Stream, StreamKind};
use crate::error::Result;
use crate::lock;
use crate::manifest::Source;
use crate::state::constants::cudaStreamCaptureModeRelaxed;
use crate::state::work::Work;
use crate::state::{capture, graphs, launches};

/// Takes the kernels, copies and fills that are started on it into a [`Graph`].
pub struct Capture {
    stream: SharedStream,
    memory: Mutex<Memory>,
}

/// Kernels, copies and fills, which run in the order of their capture.
///
/// It keeps the buffers that it uses. Dropping it waits for the device.
pub struct Graph {
    device: Device,
    work: Box<Work>,
    memory: Memory,
}

/// What some work uses.
#[derive(Clone, Default)]
struct Memory {
    accesses: Vec<Access>,
    allocations: Vec<Arc<Allocation>>,
    /// The values of `write_async` and `fill_async`.
    values: Vec<Arc<[MaybeUninit<u8>]>>,
}

impl Memory {
    fn add_access(&mut self, access: Access) {
        if !self.accesses.contains(&access) {
            self.accesses.push(access);
        }
    }

    /// Keeps the allocation at an address, if a buffer has it.
    fn keep(&mut self, device: &Device, address: usize, writes: bool) {
        let Some(allocation) = Allocation::at(device, address) else { return };
        self.add_access(Access { span: allocation.span.clone(), writes });
        if !self.allocations.iter().any(|it| Arc::ptr_eq(it, &allocation)) {
            self.allocations.push(allocation);
        }
    }

    fn add(&mut self, device: &Device, work: &Work) -> Result<()> {
        match work {
            Work::Copy { to, from, .. } => {
                self.keep(device, to.address.0, true);
                self.keep(device, from.address.0, false);
            }
            Work::Fill { to, .. } => self.keep(device, to.address.0, true),
            Work::Launch { kernel, parameters, .. } => {
                // A struct may hold a pointer anywhere.
                for word in parameters.iter().flat_map(|it| it.array_windows()) {
                    self.keep(device, usize::from_ne_bytes(*word), true);
                }
                for argument in &kernel.manifest().arguments {
                    if let Source::Variable { variable, .. }
                    | Source::VariableAddress { variable } = argument.source
                    {
                        let (start, size) = kernel.module().variable(variable as usize)?;
                        self.add_access(Access { span: start.0..start.0 + size, writes: true });
                    }
                }
            }
            Work::Sequence(steps) => steps.iter().try_for_each(|it| self.add(device, it))?,
            _ => {}
        }
        Ok(())
    }
}

impl Device {
    /// The graph of the work that `record` starts on its [`Capture`]. None of that runs yet.
    pub fn capture(&self, record: impl FnOnce(&Capture) -> Result<()>) -> Result<Graph> {
        let stream = self.shared_stream(StreamKind::NonBlocking)?;
        capture::begin(&stream.entry, None, &[], cudaStreamCaptureModeRelaxed)?;
        let capture = Capture { stream, memory: Mutex::default() };
        record(&capture)?;
        let (work, mut memory) = (Box::new(capture.end()?), lock(&capture.memory).clone());
        // C may have added work of its own.
        memory.add(self, &work)?;
        // Two launches never overlap, since each writes this.
        let own = std::ptr::from_ref(&*work).addr();
        memory.add_access(Access { span: own..own + 1, writes: true });
        Ok(Graph { device: self.clone(), work, memory })
    }
}

impl Capture {
    /// Its `cudaStream_t`. What C code starts in that stream is captured too.
    pub fn as_raw(&self) -> *mut c_void {
        self.stream.as_raw()
    }

    fn end(&self) -> Result<Work> {
        let graph = capture::end(&self.stream.entry)?;
        let work = graphs::sequence_of(graph);
        graphs::destroy(graph).and(work)
    }

    /// A buffer may be dropped before the capture ends, so it is kept from here on.
    fn add(&self, work: Work) -> Result<()> {
        lock(&self.memory).add(self.stream.device(), &work)?;
        // SAFETY: the graph keeps the memory and claims it, and the caller of each launcher has
        // vouched for its kernel.
        unsafe { self.stream.entry.submit(work, Completion::Async) }
    }

    pub(super) fn add_launch(
        &self,
        kernel: Arc<Kernel>,
        launch: Launch,
        arguments: &dyn Parameters,
    ) -> Result<()> {
        self.add(launches::work_of(Address(0), kernel, launch, arguments)?)
    }

    pub(super) fn add_transfer(
        &self,
        Transfer { first, steps, accesses, .. }: Transfer,
    ) -> Result<()> {
        accesses.into_iter().for_each(|it| lock(&self.memory).add_access(it));
        if let Some((values, to)) = first {
            let values = Arc::<[_]>::from(values);
            lock(&self.memory).values.push(values.clone());
            self.add(transfer::copy(to, Address(values.as_ptr() as usize), values.len()))?;
        }
        steps.into_iter().try_for_each(|step| self.add(step))
    }

    fn add_graph(&self, Graph { work, memory, .. }: &Graph) -> Result<()> {
        memory.accesses.iter().for_each(|it| lock(&self.memory).add_access(it.clone()));
        lock(&self.memory).values.extend_from_slice(&memory.values);
        self.add(Work::clone(work))
    }
}

impl Queue for Capture {
    fn with_stream<T>(&self, act: impl FnOnce(&Stream) -> T) -> T {
        act(&self.stream)
    }

    fn as_capture(&self) -> Option<&Capture> {
        Some(self)
    }
}

impl Drop for Capture {
    /// It has ended already, unless `record` failed or panicked.
    fn drop(&mut self) {
        let _ = self.end();
    }
}

impl Graph {
    /// Starts its work. That fails while the host holds a view that the work would disturb.
    pub fn launch(&self, on: &impl Queue) -> Result<()> {
        on.with_stream(|stream| {
            check_device(stream, &self.device)?;
            if let Some(capture) = on.as_capture() {
                return capture.add_graph(self);
            }
            let claim = Claim::in_stream(stream, self.memory.accesses.clone())?;
            // SAFETY: see `Capture::add`.
            let issued = unsafe { self.work.run(stream, Completion::Async) };
            issued.and(claim.leave_to(stream))
        })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // A device that has failed cannot say when it is done with them.
        if self.device.synchronize().is_err() {
            std::mem::forget(std::mem::take(&mut self.memory.values));
        }
        hazards::drop_finished(&self.device);
    }
}
