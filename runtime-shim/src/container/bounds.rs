//! Checks the numbers in a container, so that no size which follows from them overflows.
//!
//! A module may come from any file. Its kernels are trusted as any code is, but loading it must not
//! end the process.

use crate::manifest::{EmbeddedKernel, Source, Variable};

/// The most bytes of JSON that a block unpacks to.
pub const LARGEST_BLOCK: usize = 1 << 30;
/// The most bytes in all the texts of one kernel.
pub const LONGEST_TEXTS: usize = 256 << 20;
/// The largest size or alignment of a parameter. Compilers align nothing more than this.
const LARGEST_PARAMETER: u64 = 1 << 28;
/// The largest of any other size in a manifest.
const LARGEST_SIZE: u64 = 1 << 40;

pub fn fits_kernel(kernel: &EmbeddedKernel) -> bool {
    kernel.lowerings.iter().map(|it| &it.manifest).all(|manifest| {
        let arguments = manifest.arguments.iter().map(|argument| match argument.source {
            Source::Bytes { offset, size, .. } => offset.max(size),
            Source::Buffer { offset, .. } | Source::BufferOffset { offset, .. } => offset,
            Source::Scratch { bytes, bytes_per_thread } => bytes.max(bytes_per_thread),
            Source::SharedStride { bytes, align } => bytes.max(align),
            Source::SavedBlocks { thread_bytes, shared_bytes, align } => {
                thread_bytes.max(shared_bytes).max(align)
            }
            _ => 0,
        });
        let mut sizes = arguments
            .chain([manifest.static_shared_bytes, manifest.private_bytes])
            .chain(manifest.dynamic_shared_room)
            .chain(manifest.thread_loops.map(|it| it.kept_bytes));
        sizes.all(|size| size <= LARGEST_SIZE)
            && manifest.parameters.iter().all(|it| it.size.max(it.align) <= LARGEST_PARAMETER)
    })
}

pub fn fits_variable(variable: &Variable) -> bool {
    let holds_address =
        |offset: u64| variable.size.saturating_sub(offset) >= size_of::<u64>() as u64;
    variable.relocations.iter().all(|it| holds_address(it.offset))
}
