//! CUDA's runtime API on any OpenCL device.

mod container;
mod discovery;
mod error;
pub mod manifest;
#[allow(dead_code, unused_imports, unused_macros)]
mod opencl;
mod settings;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use discovery::{DeviceInfo, DevicePath, devices, devices_with};
pub use error::{Code, Error, Result};
pub use opencl::DeviceKind;
pub use settings::{Settings, Specialize, cache_directory};

/// Every header, as its path under the include folder and its text.
pub const HEADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// Locks a mutex. One call's panic, which the C border catches, must not fail every later call.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
