//! Passes that only make the text faster, or easier to read.

pub mod combine_atomics;
pub mod convert_ifs;
pub mod drop_empty_parameters;
pub mod guard_unrolling;
pub mod inline;
pub mod merge_copies;
pub mod simplify;
