//! Faults of PoCL's compiler.

pub mod align_arguments;
pub mod close_arms;
pub mod close_thread_loops;
pub mod copy_changed_arguments;
pub mod double_barriers;
pub mod export_functions;
pub mod guard_rint;
pub mod hide_counters;
pub mod hide_wraps;
pub mod limit_unrolling;
mod open_arms;
pub mod reduce_loops;
pub mod seal_joins;
