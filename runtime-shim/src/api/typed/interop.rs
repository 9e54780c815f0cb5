//! Converts buffers to and from those of the `opencl3` crate.
//!
//! Within one context a `cl_mem` changes hands. Between two, the elements go through the host.

use opencl3::command_queue::CommandQueue;
use opencl3::context::{Context, context::retain_context};
use opencl3::error_codes::ClError;
use opencl3::memory::{self, ClMem};
use opencl3::types::CL_BLOCKING;

use super::allocation::Allocation;
use super::{Buffer, Element};
use crate::core::{Address, Device, DevicePath, MemoryKind, Settings, devices_with};
use crate::error::{Code, Error, Result};
use crate::opencl;

/// A buffer with one of these flags cannot stand for CUDA's memory.
const RESTRICTIONS: u64 = memory::CL_MEM_READ_ONLY
    | memory::CL_MEM_WRITE_ONLY
    | memory::CL_MEM_HOST_READ_ONLY
    | memory::CL_MEM_HOST_WRITE_ONLY
    | memory::CL_MEM_HOST_NO_ACCESS;

fn explain(error: impl Into<ClError>) -> Error {
    Code::Unknown.because(format!("OpenCL failed with {}", error.into()))
}

impl Device {
    /// Opens the first device of the program's own context, so that buffers convert with no copy.
    /// C code does not see this device.
    pub fn from_opencl(context: &Context) -> Result<Device> {
        let (settings, wanted) = (Settings::from_env()?, context.devices().first());
        let found = devices_with(&settings)?.into_iter().find(|it| Some(&it.id.raw()) == wanted);
        let mut info = found.ok_or(Code::InvalidDevice)?;
        // The program's buffers lie outside shared virtual memory.
        if info.path == DevicePath::Svm {
            info.path = DevicePath::Portable;
        }
        // SAFETY: the context is alive and holds the device, and the new reference is handed over.
        let context = unsafe {
            retain_context(context.get()).map_err(explain)?;
            opencl::Context::from_raw(context.get(), info.id, info.driver())
        };
        Device::open_in(context, info, &settings)
    }
}

impl<T: Element> Buffer<T> {
    /// A copy in an OpenCL context. OpenCL has no empty buffers, so an empty one is an error.
    pub fn to_opencl(&self, context: &Context) -> Result<memory::Buffer<T>> {
        let mut values = self.to_vec()?;
        let flags = memory::CL_MEM_READ_WRITE | memory::CL_MEM_COPY_HOST_PTR;
        // SAFETY: there are that many values, and OpenCL copies them before it returns.
        unsafe { memory::Buffer::create(context, flags, values.len(), values.as_mut_ptr().cast()) }
            .map_err(explain)
    }

    /// Waits for the device, and hands the buffer to OpenCL code. In the device's own context that
    /// takes no copy, unless a graph uses it, or a kernel that follows stored pointers had it merged
    /// with others.
    pub fn into_opencl(self, context: &Context) -> Result<memory::Buffer<T>> {
        let (device, address) = (self.device(), Address(self.as_ptr() as usize));
        device.synchronize()?;
        if device.context().raw() == context.get()
            && std::sync::Arc::strong_count(&self.allocation) == 1
            && let Some(buffer) = device.state()?.memory.sole_buffer(address)
        {
            // SAFETY: the buffer is alive while the device's state is held.
            unsafe { memory::retain_mem_object(buffer.raw()) }.map_err(explain)?;
            return Ok(memory::Buffer::new(buffer.raw()));
        }
        self.to_opencl(context)
    }

    /// Waits for the work so far in a queue, and takes a buffer over from OpenCL code. In the
    /// device's own context that takes no copy, unless the buffer's flags restrict its use.
    ///
    /// # Safety
    /// The buffer must hold valid values, as one of numbers always does. No other queue may be
    /// using it.
    pub unsafe fn from_opencl(
        device: &Device,
        queue: &CommandQueue,
        buffer: memory::Buffer<T>,
    ) -> Result<Buffer<T>> {
        queue.finish().map_err(explain)?;
        let size = buffer.size().map_err(explain)?;
        let length = size.checked_div(size_of::<T>()).unwrap_or(0);
        if buffer.context().map_err(explain)? == device.context().raw()
            && buffer.flags().map_err(explain)? & RESTRICTIONS == 0
        {
            // SAFETY: its owner is never dropped, so the reference is ours.
            let ours =
                unsafe { opencl::Buffer::from_raw(std::mem::ManuallyDrop::new(buffer).get()) };
            let address = device.state()?.memory.adopt(ours, size)?;
            let allocation = Allocation::adopt(device, MemoryKind::Device, address, size);
            return Ok(Buffer::of(allocation, length));
        }
        // SAFETY: zero is a valid element, the read blocks, and the caller vouches for the rest.
        let values = unsafe {
            // One element may be too large for the stack.
            let mut values = Box::<[T]>::new_zeroed_slice(length).assume_init();
            queue
                .enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut values, &[])
                .map_err(explain)?;
            values
        };
        device.upload(&values)
    }
}
