//! Reads the IR, and changes nothing.

pub mod barrier_tails;
pub mod call_chain;
pub mod callees;
pub mod code_size;
pub mod constants;
pub mod exits;
pub mod gotos;
pub mod places;
pub mod private_memory;
pub mod redundant_axes;
pub mod spin_loops;
pub mod strides;
pub mod synchronization;
pub mod uniformity;
pub mod used_fields;
pub mod uses;
