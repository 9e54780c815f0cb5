//! Passes that keep the meaning of threads, warp operations and barriers where a device has no warps.
//!
//! There, lanes talk through local memory and barriers, and every work-item of a group must reach
//! every barrier. So control flow around them that may differ between threads becomes flags:
//!
//! ```text
//! if (warp == 0) {                    bool taken = warp == 0;
//!     sum += shuffle(sum);            float result = emulated_shuffle(taken, sum);
//! }                                   if (taken) { sum += result; }
//! ```
//!
//! Where that would not have threads meet as CUDA does, the kernel first becomes `resumable`.
//! On NVIDIA's OpenCL each operation is a helper in PTX, and the hardware does the rest.

pub mod divergence;
pub mod emulate;
pub mod interchange;
pub mod limit_waits;
pub mod lockstep;
pub mod offer_merging;
pub mod pass_down_indices;
pub mod predicate;
pub mod resumable;
pub mod schedule;
mod spill_instructions;
pub mod spill_shared;
pub mod sub_groups;
pub mod take_turns;
pub mod thread_loops;
