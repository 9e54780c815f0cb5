//! A context that holds one device.

use std::ptr::{null, null_mut};

use super::library::{Failure, Raw, create};
use super::platform::DeviceId;

owner!(ContextObject, clReleaseContext);

/// What every other object is made in.
#[derive(Debug)]
pub struct Context {
    object: ContextObject,
    device: DeviceId,
}

impl Context {
    pub fn new(device: DeviceId) -> Result<Context, Failure> {
        // SAFETY: the list holds one device, and there is no callback.
        let raw = unsafe { create!(clCreateContext(null(), 1, &device.raw(), null(), null_mut())) };
        Ok(Context { object: ContextObject(raw?), device })
    }

    /// # Safety
    /// The caller gives up one reference to a context that holds the device.
    #[cfg(feature = "opencl3")]
    pub unsafe fn from_raw(raw: Raw, device: DeviceId) -> Context {
        Context { object: ContextObject(raw), device }
    }

    pub fn raw(&self) -> Raw {
        self.object.0
    }

    pub(super) fn device(&self) -> Raw {
        self.device.raw()
    }
}
