//! The buffers of freed allocations, kept for the next of the same size. A driver takes far longer
//! to make a buffer than to clear one.

use std::collections::VecDeque;

use crate::opencl::Buffer;

const MOST_BUFFERS: usize = 32;
/// Other processes cannot have this memory, so it is at most a sixteenth of the device's too.
const MOST_BYTES: usize = 256 << 20;

pub struct Spares {
    /// With their sizes, the oldest first.
    buffers: VecDeque<(usize, Buffer)>,
    most_bytes: usize,
}

impl Spares {
    pub fn new(device_bytes: usize) -> Spares {
        Spares { buffers: VecDeque::new(), most_bytes: MOST_BYTES.min(device_bytes / 16) }
    }

    /// No command may be using the buffer.
    pub fn keep(&mut self, size: usize, buffer: Buffer) {
        self.buffers.push_back((size, buffer));
        while self.buffers.len() > MOST_BUFFERS
            || self.buffers.iter().map(|(size, _)| size).sum::<usize>() > self.most_bytes
        {
            self.buffers.pop_front();
        }
    }

    pub fn take(&mut self, size: usize) -> Option<Buffer> {
        let index = self.buffers.iter().rposition(|(it, _)| *it == size)?;
        self.buffers.remove(index).map(|(_, buffer)| buffer)
    }

    pub fn release(&mut self) {
        self.buffers.clear();
    }
}
