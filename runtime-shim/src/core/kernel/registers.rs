//! The second argument of `__launch_bounds__`: the blocks that must fit a multiprocessor together.
//! As with nvcc, it limits the registers of each thread.

use super::cooperation::has_grid_counter;
use super::limits::BLOCK_THREADS;
use crate::manifest::KernelManifest;

const WARP_SIZE: u64 = 32;
/// A multiprocessor's 65,536 registers are divided among its schedulers, and each warp has one.
const SCHEDULERS: u64 = 4;
const SCHEDULER_REGISTERS: u64 = 16384;
/// A thread is given registers this many at a time.
const GRANULE: u64 = 8;
const MOST_REGISTERS: u64 = 255;

/// The most threads and blocks that a multiprocessor holds, for a compute capability such as 86.
fn capacity(capability: u32) -> (u64, u64) {
    match capability {
        75 => (1024, 16),
        86..=88 => (1536, 16),
        89 | 110.. => (1536, 24),
        _ => (2048, 32),
    }
}

/// `None` if the bounds limit nothing. As in nvcc, those that no limit could meet are ignored.
fn limit(threads: u32, blocks: u32, capability: u32) -> Option<u64> {
    let (most_threads, most_blocks) = capacity(capability);
    let warps = u64::from(threads).div_ceil(WARP_SIZE) * u64::from(blocks);
    let is_possible = u64::from(blocks) <= most_blocks && warps * WARP_SIZE <= most_threads;
    let registers = SCHEDULER_REGISTERS.checked_div(warps.div_ceil(SCHEDULERS) * WARP_SIZE)?;
    (is_possible && registers < MOST_REGISTERS).then_some(registers / GRANULE * GRANULE)
}

/// The build options that keep a kernel to its bounds. `option` is the driver's, up to the number.
pub fn options(manifest: &KernelManifest, option: &str, capability: u32) -> Option<String> {
    let asked = || limit(manifest.max_block_threads?, manifest.min_blocks?, capability);
    // Blocks that wait for one another count on there being room for the largest block's threads.
    let largest = manifest.max_block_threads.unwrap_or(BLOCK_THREADS).min(BLOCK_THREADS);
    let needed = limit(largest, 1, capability).filter(|_| has_grid_counter(manifest));
    let registers = asked().or(needed)?;
    // NVIDIA's assembler ignores the option for a kernel that requires a size of its groups.
    Some(format!("{option}{registers} -D reqd_work_group_size=work_group_size_hint"))
}

#[cfg(test)]
mod tests {
    use super::limit;

    /// The numbers are what ptxas 13.0 gives a kernel that could use far more, for `sm_90`.
    #[test]
    fn the_limit_is_nvccs() {
        let cases = [
            (256, 2, 128),
            (256, 3, 80),
            (96, 3, 168),
            (100, 5, 96),
            (32, 20, 96),
            (160, 7, 56),
            (1024, 1, 64),
            (1024, 2, 32),
        ];
        for (threads, blocks, registers) in cases {
            assert_eq!(limit(threads, blocks, 90), Some(registers), "{threads}, {blocks}");
        }
        for (threads, blocks) in [(128, 1), (256, 0), (1024, 3), (32, 33), (u32::MAX, u32::MAX)] {
            assert_eq!(limit(threads, blocks, 90), None, "{threads}, {blocks}");
        }
        assert_eq!(limit(1024, 2, 86), None);
    }
}
