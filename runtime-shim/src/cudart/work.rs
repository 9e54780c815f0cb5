//! Work for a stream, as a value: it is either done now, or kept in a graph to be done later.

use std::ffi::c_void;
use std::sync::Arc;

use super::sessions;
use crate::error::{Code, Result};
use crate::{Address, Completion, Device, Extent, Kernel, Launch, Stream, Strided};

/// `cudaHostFn_t`.
pub type HostFunction = extern "C" fn(*mut c_void);

#[derive(Clone)]
pub enum Work {
    Launch {
        kernel: Arc<Kernel>,
        launch: Launch,
        parameters: Vec<Vec<u8>>,
    },
    Copy {
        to: Strided,
        from: Strided,
        extent: Extent,
    },
    /// The pattern is the first `size` of the value's bytes.
    Fill {
        to: Strided,
        extent: Extent,
        value: u32,
        size: usize,
    },
    Host {
        function: HostFunction,
        data: usize,
    },
    /// A graph's nodes, in an order that they can run in.
    Sequence(Vec<Work>),
    Nothing,
}

impl Work {
    /// # Safety
    /// As for [`Kernel::launch`] and [`Stream::copy`].
    pub unsafe fn run(&self, stream: &Stream, completion: Completion) -> Result<()> {
        // SAFETY: the caller vouches for the kernels and the addresses.
        unsafe {
            match *self {
                Work::Launch { ref kernel, launch, ref parameters } => {
                    kernel.launch(stream, launch, parameters)
                }
                Work::Copy { to, from, extent } => copy(stream, [to, from], extent, completion),
                Work::Fill { to, extent, value, size } => {
                    let pattern = value.to_le_bytes();
                    let pattern = pattern.get(..size).ok_or(Code::InvalidValue)?;
                    on_owner(stream, to.address, |stream| stream.fill(to, extent, pattern))
                }
                Work::Host { function, data } => stream.call_on_host(move |status| {
                    if status == Code::Success {
                        function(data as *mut c_void);
                    }
                }),
                Work::Sequence(ref steps) => {
                    steps.iter().try_for_each(|step| step.run(stream, step.completion_in_graph()))
                }
                Work::Nothing => Ok(()),
            }
        }
    }

    /// In a graph, even pageable memory is read only once the nodes before have run.
    fn completion_in_graph(&self) -> Completion {
        match self {
            Work::Copy { from, .. } if sessions::owner(from.address).is_none() => Completion::Wait,
            _ => Completion::Async,
        }
    }
}

/// The device that owns this address, if it is not the stream's.
fn stranger(stream: &Stream, address: Address) -> Option<Device> {
    let mut others = sessions::all_open().filter(|session| session.device != *stream.device());
    others.find(|it| it.device.kind_of(address).is_some()).map(|it| it.device.clone())
}

/// Acts in the stream or, for another device's memory, on that device while both are idle.
fn on_owner(stream: &Stream, at: Address, act: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
    let Some(device) = stranger(stream, at) else { return act(stream) };
    stream.catch_up()?;
    act(&device.default_stream())?;
    device.default_stream().synchronize()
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
        if [to, from].iter().all(|end| stranger(stream, end.address).is_none()) {
            return stream.copy(to, from, extent, completion);
        }
        let size = extent.width.saturating_mul(extent.height).saturating_mul(extent.depth);
        let mut bytes = Vec::<u8>::new();
        bytes.try_reserve_exact(size).map_err(|_| Code::InvalidValue)?;
        let between = Strided::packed(Address(bytes.as_mut_ptr() as usize), extent);
        on_owner(stream, from.address, |it| it.copy(between, from, extent, Completion::Wait))?;
        on_owner(stream, to.address, |it| it.copy(to, between, extent, Completion::Wait))
    }
}
