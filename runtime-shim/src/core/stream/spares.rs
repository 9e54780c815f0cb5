//! What a stream has freed in its own order since the host last waited for it. Its later work may
//! have that memory again at once, with no call of the driver.

use std::collections::VecDeque;

use crate::core::memory::Address;

const MOST_SPARES: usize = 256;

/// Allocations and their sizes, the oldest first.
#[derive(Default)]
pub struct Spares {
    list: VecDeque<(Address, usize)>,
    bytes: usize,
}

impl Spares {
    pub fn add(&mut self, address: Address, size: usize) {
        self.list.push_back((address, size));
        self.bytes += size;
    }

    /// The newest of this size, which is the likeliest to be in the device's cache.
    pub fn take(&mut self, size: usize) -> Option<Address> {
        let index = self.list.iter().rposition(|&(_, it)| it == size)?;
        self.bytes -= size;
        self.list.remove(index).map(|(address, _)| address)
    }

    /// The oldest, if there are too many or they hold more than this.
    pub fn take_surplus(&mut self, most_bytes: usize) -> Option<Address> {
        let is_full = self.list.len() > MOST_SPARES || self.bytes > most_bytes;
        let (address, size) = self.list.pop_front_if(|_| is_full)?;
        self.bytes -= size;
        Some(address)
    }
}
