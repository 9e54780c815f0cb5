//! CUDA's runtime API on any OpenCL device.

pub mod manifest;
