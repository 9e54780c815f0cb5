//! Faults of NVIDIA's compiler.

pub mod align_buffers;
pub mod buffer_leading_copies;
pub mod copy_aliased_arguments;
pub mod even_unrolling;
pub mod guard_bool_to_float;
pub mod hide_byte_factors;
pub mod keep_integers_unknown;
pub mod offer_constants;
pub mod widen_copies;
