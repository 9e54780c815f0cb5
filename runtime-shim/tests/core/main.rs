//! The core, on a real device, with kernels and manifests that are written by hand.

mod building;
mod format_1;
mod in_flight;
mod launching;
mod pointers;
mod profiling;
mod specializing;
mod support;
mod typed;
