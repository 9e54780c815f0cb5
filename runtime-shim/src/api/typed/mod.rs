//! The interface for Rust programs: typed memory that frees itself, and embedded programs.
//! It shares the process's device with the C interface, so the two can be mixed.

mod allocation;
mod buffer;
mod graph;
mod hazards;
#[cfg(feature = "opencl3")]
mod interop;
mod pinned;
mod pointer;
mod program;
mod queue;
mod symbol;
mod transfer;

pub use buffer::{Buffer, OnDevice, OnHost, Slice, SliceMut};
pub use graph::{Capture, Graph};
pub use pinned::{Pinned, View, ViewMut};
pub use pointer::{Pointee, Ptr, PtrMut};
pub use program::Program;
pub use queue::{Queue, SharedStream};
pub use symbol::{MAX_BY_VALUE, Symbol};

use crate::core::Device;
use crate::error::Result;
use crate::state::contexts;

/// A type whose values can be copied to and from a device as bytes.
///
/// # Safety
/// It must have the layout of its counterpart in CUDA, and be valid when all its bytes are zero.
pub unsafe trait Element: Copy {
    /// The value whose bytes are all zero.
    fn all_zeros() -> Self {
        // SAFETY: see the trait.
        unsafe { std::mem::zeroed() }
    }
}

macro_rules! elements {
    ($($type:ty),*) => {$(
        // SAFETY: it is a number, or a truth value.
        unsafe impl Element for $type {}
    )*};
}

elements!(bool, i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, f32, f64);
#[cfg(feature = "half")]
elements!(half::f16, half::bf16);

// SAFETY: an array holds its elements, and nothing else.
unsafe impl<T: Element, const LENGTH: usize> Element for [T; LENGTH] {}

impl Device {
    /// The process's device, which the environment chooses. It is CUDA's device 0 too, with the
    /// same allocations and the same default stream.
    ///
    /// ```
    /// let device = culantro_runtime::Device::new()?;
    /// let mut numbers = device.upload(&[1.0f32, 2.0, 3.0])?;
    /// numbers.slice_mut(1..).write(&[4.0, 5.0])?;
    /// assert_eq!(numbers.to_vec()?, [1.0, 4.0, 5.0]);
    /// # Ok::<(), culantro_runtime::Error>(())
    /// ```
    pub fn new() -> Result<Device> {
        contexts::first_device()
    }
}
