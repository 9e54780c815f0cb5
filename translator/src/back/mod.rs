//! Printers of a lowered program. They decide nothing: the passes have.

pub mod launchers;
pub mod manifest;
pub mod opencl;
