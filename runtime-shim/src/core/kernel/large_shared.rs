//! Dynamic shared memory past what a driver takes as an argument.
//!
//! NVIDIA's builds a kernel that declares all the shared memory which the GPU has. So a lowering
//! may declare an array for it, which is built in a few lengths.

use crate::core::discovery::DeviceInfo;
use crate::manifest::Lowering;

/// The hardware gives out shared memory in multiples of this, and the array is aligned to it.
const GRANULE: u64 = 128;
/// What the system and the driver take of a multiprocessor's shared memory, for each block.
const RESERVED: u64 = (1 << 10) + GRANULE;

/// The shared memory of a multiprocessor, for a compute capability such as 86.
fn unit_bytes(capability: u32) -> u64 {
    match capability {
        70 | 72 => 96 << 10,
        75 => 64 << 10,
        80 | 87 => 164 << 10,
        86 | 89 | 120.. => 100 << 10,
        90..120 => 228 << 10,
        _ => 0,
    }
}

/// What a block may take in all, in rising order. Each past `usual` is the most with which a
/// multiprocessor holds some number of blocks, so rounding up to it costs no occupancy.
fn sizes(usual: u64, capability: u32) -> impl Iterator<Item = u64> {
    let share = |blocks: u64| (unit_bytes(capability) / blocks).saturating_sub(RESERVED);
    let shares = [4, 3, 2, 1].map(|blocks| share(blocks) / GRANULE * GRANULE);
    [usual].into_iter().chain(shares.into_iter().filter(move |&it| it > usual))
}

impl DeviceInfo {
    fn shared_sizes(&self) -> impl Iterator<Item = u64> {
        let usual = self.properties.local_memory;
        // `CULANTRO_LIMITS` may have lowered it.
        let is_own = usual >= self.limits().usual_shared && self.tuned().is_some();
        sizes(usual as u64, self.properties.capability.filter(|_| is_own).unwrap_or(0))
    }

    /// The most local memory that a kernel may declare.
    pub(super) fn most_declared_local(&self) -> usize {
        self.shared_sizes().last().unwrap_or(0) as usize
    }

    /// The lowering itself or, if it declares such an array, one for each length.
    pub(super) fn in_each_length(&self, lowering: &Lowering) -> Vec<Lowering> {
        if lowering.manifest.dynamic_shared_room.is_none() {
            return vec![lowering.clone()];
        }
        let others = lowering.manifest.static_shared_bytes.next_multiple_of(GRANULE);
        let sized = self.shared_sizes().filter(|&it| it > others).map(|all| {
            let mut sized = lowering.clone();
            sized.manifest.static_shared_bytes = all;
            sized.manifest.dynamic_shared_room = Some(all - others);
            sized
        });
        sized.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_leaves_room_for_one_block_fewer() {
        let in_kib = |capability| Vec::from_iter(sizes(48 << 10, capability).map(|it| it >> 10));
        assert_eq!(in_kib(90), [48, 55, 74, 112, 226]);
        assert_eq!(in_kib(86), [48, 48, 98]);
        assert_eq!(in_kib(61), [48]);
    }
}
