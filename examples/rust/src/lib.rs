//! The launchers of the files in `kernels/`.
//!
//! ```
//! # use culantro_example::kernels;
//! # use culantro_runtime::{Device, Launch};
//! # let (device, launch) = (Device::new().unwrap(), Launch::new(1, 1));
//! let (x, mut y) = (device.upload(&[1.0f32]).unwrap(), device.upload(&[0.0f32]).unwrap());
//! unsafe { kernels::saxpy(&device, launch, 1, 2.0, &x, &mut y) }.unwrap();
//! assert_eq!(y.to_vec().unwrap(), [2.0]);
//! ```
//!
//! A wrong argument does not compile: a shared buffer where the kernel writes,
//!
//! ```compile_fail,E0277
//! # use culantro_example::kernels;
//! # use culantro_runtime::{Device, Launch};
//! # let (device, launch) = (Device::new().unwrap(), Launch::new(1, 1));
//! let (x, y) = (device.upload(&[1.0f32]).unwrap(), device.upload(&[0.0f32]).unwrap());
//! unsafe { kernels::saxpy(&device, launch, 1, 2.0, &x, &y) }.unwrap();
//! ```
//!
//! a buffer of another type,
//!
//! ```compile_fail,E0277
//! # use culantro_example::kernels;
//! # use culantro_runtime::{Device, Launch};
//! # let (device, launch) = (Device::new().unwrap(), Launch::new(1, 1));
//! let (x, mut y) = (device.upload(&[1.0f64]).unwrap(), device.upload(&[0.0f32]).unwrap());
//! unsafe { kernels::saxpy(&device, launch, 1, 2.0, &x, &mut y) }.unwrap();
//! ```
//!
//! or a struct that outlives a buffer in it.
//!
//! ```compile_fail,E0505
//! # use culantro_example::kernels;
//! # use culantro_runtime::{Device, Launch};
//! # let (device, launch) = (Device::new().unwrap(), Launch::new(1, 1));
//! let mut out = device.upload(&[0.0f32]).unwrap();
//! let evaluator = kernels::Evaluator { out: (&mut out).into(), ..Default::default() };
//! drop(out);
//! unsafe { kernels::evaluate(&device, launch, evaluator) }.unwrap();
//! ```

/// What `build.rs` wrote.
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

unsafe extern "C" {
    /// The host function of `kernels/wrapped.cu`. It returns a `cudaError_t`.
    pub fn weigh_all(values: *mut i32, count: i32) -> i32;
}
