//! The core, on a real device, with kernels and manifests that are written by hand.

mod building;
mod launching;
mod pointers;
mod profiling;
mod specializing;
mod support;
mod typed;
