//! The border with OpenCL: the library, loaded at run time, and owners for its objects.

mod library;
mod platform;

pub use platform::{DeviceId, DeviceKind, Properties, all_devices};
