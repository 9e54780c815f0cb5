//! Keeps PoCL from putting a barrier where only some work-items go.
//!
//! ```text
//! if (blockIdx_x() >= n) return;
//! barrier(...);                          barrier(...); barrier(...);
//! if (picked) first();
//! barrier(...);                          barrier(...); barrier(...);
//! ```
//!
//! From a barrier that may be skipped, PoCL 3.1 walks back to the branch that skips it, and adds
//! another just after that. It stops early at a basic block that holds nothing but one barrier, even
//! if that ends in a branch on which work-items part. With two, there is no such block.

use crate::lower::Program;

pub fn run(program: &mut Program) {
    if program.has_barriers() {
        program.preludes.push(include_str!("doubled_barrier.cl"));
    }
}
