//! Converts buffers to and from those of the `opencl3` crate. The program's OpenCL code has a
//! context of its own, perhaps on another device, so the elements are copied through the host.

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::memory::{self, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;

use super::{Buffer, Element};
use crate::{Code, Device, Error, Result};

fn explain(error: ClError) -> Error {
    Code::Unknown.because(format!("OpenCL failed with {error}"))
}

impl<T: Element> Buffer<T> {
    /// A copy in an OpenCL context. OpenCL has no empty buffers, so an empty one is an error.
    pub fn to_opencl(&self, context: &Context) -> Result<memory::Buffer<T>> {
        let (mut values, flags) = (self.to_vec()?, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR);
        // SAFETY: there are that many values, and OpenCL copies them before it returns.
        unsafe { memory::Buffer::create(context, flags, values.len(), values.as_mut_ptr().cast()) }
            .map_err(explain)
    }

    /// A copy of an OpenCL buffer, taken after the work so far in a queue.
    ///
    /// # Safety
    /// The buffer must hold valid values, as one of numbers always does.
    pub unsafe fn from_opencl(
        device: &Device,
        queue: &CommandQueue,
        buffer: &memory::Buffer<T>,
    ) -> Result<Buffer<T>> {
        let length = buffer.size().map_err(explain)?.checked_div(size_of::<T>()).unwrap_or(0);
        // SAFETY: zero is a valid element, the read blocks, and the caller vouches for the rest.
        let values = unsafe {
            let mut values = vec![std::mem::zeroed(); length];
            queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[]).map_err(explain)?;
            values
        };
        device.upload(&values)
    }
}
