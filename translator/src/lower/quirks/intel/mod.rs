//! Faults of Intel's compiler.

pub mod hide_float_classes;
pub mod refresh_loads;
