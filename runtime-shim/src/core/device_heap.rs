//! The memory behind `malloc` and `new` in kernels. `culantro/heap.h` shares it out.

use crate::core::device::Device;
use crate::core::memory::{Address, MemoryKind};
use crate::error::{Result, require};
use crate::lock;

/// The variable through which a module's kernels find the heap has this in its name.
pub(super) const VARIABLE: &str = "__culantro_device_heap";
/// What one word of each of the two maps describes.
const BYTES_PER_WORD: usize = 1024;
/// Headers and rounding may take as much again as the program asks for. They get up to this much.
const MOST_SLACK: usize = 256 << 20;

pub(super) struct DeviceHeap {
    size: usize,
    /// It is allocated when a kernel first needs it, and lasts as long as the device.
    memory: Option<Address>,
}

impl Default for DeviceHeap {
    fn default() -> Self {
        Self { size: 8 << 20, memory: None }
    }
}

impl Device {
    pub(crate) fn heap_size(&self) -> usize {
        lock(self.heap()).size
    }

    /// As in CUDA, it is too late once a kernel that uses the heap has been launched.
    pub(crate) fn set_heap_size(&self, size: usize) -> Result<()> {
        let mut heap = lock(self.heap());
        require(heap.memory.is_none() || heap.size == size)?;
        heap.size = size;
        Ok(())
    }

    /// The value of [`VARIABLE`]: the heap's address, the words in a map, and the largest request.
    pub(super) fn heap_description(&self) -> Result<Vec<u8>> {
        let mut heap = lock(self.heap());
        let words = heap.size.saturating_add(heap.size.min(MOST_SLACK)) / BYTES_PER_WORD + 1;
        let memory = match heap.memory {
            Some(memory) => memory,
            None => {
                let bytes = words.saturating_mul(BYTES_PER_WORD + 2 * size_of::<u32>());
                let memory = self.allocate(MemoryKind::Variable, bytes)?;
                self.state()?.memory.initialize(memory, &[])?;
                *heap.memory.insert(memory)
            }
        };
        Ok([memory.0, words, heap.size].map(usize::to_ne_bytes).concat())
    }
}
