//! CUDA's runtime API on any OpenCL device.
//!
//! Rust programs start at [`Device::new`], keep their data in a [`Buffer`], and launch the kernels
//! of a [`Program`].
//!
//! The crate has four layers, and each uses only those before it. `opencl` loads the library and
//! owns its objects. `core` gives them CUDA's meaning, on one device. `state` is what a process
//! holds: contexts, modules and handles. `api` is CUDA's C interface over those, and Rust's.

mod api;
mod container;
mod core;
mod error;
pub mod manifest;
mod opencl;
mod state;
mod support;

use std::fmt;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "half")]
pub use half;

pub use self::api::typed::{
    Buffer, Capture, Element, Graph, OnDevice, OnHost, Pinned, Pointee, Program, Ptr, PtrMut,
    Queue, SharedStream, Slice, SliceMut, Symbol, View, ViewMut,
};
pub use self::core::{
    Device, Dim3, Event, Feature, Features, Imposed, Kernel, Launch, Settings, Specialize, Stream,
    StreamKind, ThreadLoops,
};
pub use self::error::{Code, Error, Result};

/// What the translator and the tests need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::api::typed::MAX_BY_VALUE;
    pub use crate::container::{
        Image, KernelSymbol, ModuleText, OBJECT_VERSION, Symbols, VariableSymbol,
    };
    pub use crate::core::self_test::{CHECKS, DEVICE_ATOMICS, SUB_GROUPS, Verdict, retest};
    pub use crate::core::{
        Address, DeviceInfo, MemoryKind, Module, cache_directory, devices, devices_with,
    };
    pub use crate::state::visibility::visible_devices;

    /// Which of CUDA's headers, functions and libraries a program can use.
    pub mod support {
        pub use crate::support::*;
    }
}

/// Locks a mutex. One call's panic, which the C border catches, must not fail every later call.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells the program's user something, in our own name.
fn report(message: fmt::Arguments) {
    write_to_stderr(format_args!("culantro: {message}"));
}

/// Writes a line in one piece. Unlike `eprintln!`, it does not panic if the stream is closed.
fn write_to_stderr(line: fmt::Arguments) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}
