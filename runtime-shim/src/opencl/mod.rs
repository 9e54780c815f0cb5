//! The border with OpenCL: the library, loaded at run time, and owners for its objects.

/// Defines an owner of one reference to an OpenCL object.
macro_rules! owner {
    ($(#[$doc:meta])* $name:ident, $release:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name(pub(super) $crate::opencl::library::Raw);

        // SAFETY: OpenCL's objects may be used from any thread. The one call that is not
        // thread-safe, which sets a kernel's argument, is only made through `&mut`.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this is our reference, and it is not used again. Commands in flight
                // hold their own.
                let _ = unsafe { $crate::opencl::library::call!($release(self.0)) };
            }
        }
    };
}

mod block_copies;
mod blocks;
mod context;
pub mod drivers;
mod environment;
mod images;
mod library;
mod memory;
mod platform;
pub mod process;
mod program;
mod queue;
mod stacks;
mod threads;

pub use blocks::{Block, BlockKind, Pointer};
pub use context::Context;
pub use images::{Addressing, Channel, Image, Sampler};
pub use library::Failure;
pub use memory::{Buffer, PinnedBlock};
pub use platform::{DeviceId, DeviceKind, Properties, Reach, all_devices};
pub use program::{Argument, Kernel, Program, padded_word};
pub use queue::{Event, Queue, Rows};
pub use stacks::stack_bytes;
pub use threads::{is_only_thread, is_only_thread_now, own_thread};
