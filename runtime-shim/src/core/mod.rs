//! CUDA's meaning, given to OpenCL's objects: devices, memory, streams, modules and kernels.
//!
//! Everything here belongs to one [`Device`]. Which devices the process has open, and what its
//! handles name, is known only to `state`.

mod device;
mod device_heap;
mod device_log;
mod discovery;
mod features;
mod kernel;
mod known_values;
mod memory;
mod module;
mod profile;
pub mod self_test;
mod settings;
mod stream;

pub use device::Device;
pub use discovery::{DeviceInfo, DevicePath, devices, devices_with};
pub use features::{Feature, Features};
pub use kernel::{Dim3, Kernel, Launch, Parameters};
pub use memory::{ALIGNMENT, Address, Completion, Extent, MemoryKind, Strided};
pub(crate) use memory::{ArrayLayout, Filter};
pub use module::Module;
pub use settings::{Imposed, Settings, Specialize, ThreadLoops, cache_directory};
pub(crate) use stream::StreamId;
pub use stream::{Event, Stream, StreamKind};
