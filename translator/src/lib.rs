//! Translates unmodified CUDA into readable OpenCL C 1.2.

pub mod arena;
pub mod back;
pub mod diagnostic;
pub mod front;
pub mod helpers;
pub mod host;
pub mod ir;
pub mod lower;
pub mod sema;
pub mod target;
