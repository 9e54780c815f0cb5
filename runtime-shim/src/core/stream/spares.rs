//! What a stream has freed in its own order. Its later work may have that memory again at once,
//! with no call of the driver.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::core::memory::Address;

const MOST_SPARES: usize = 256;
/// A program that has not wanted a block for this long loses little by allocating it again.
const LONGEST_UNUSED: Duration = Duration::from_secs(1);

struct Spare {
    address: Address,
    size: usize,
    freed: Instant,
}

/// The oldest comes first.
#[derive(Default)]
pub struct Spares {
    list: VecDeque<Spare>,
    bytes: usize,
}

impl Spares {
    pub fn add(&mut self, address: Address, size: usize) {
        self.list.push_back(Spare { address, size, freed: Instant::now() });
        self.bytes += size;
    }

    /// The newest of this size, which is the likeliest to be in the device's cache.
    pub fn take(&mut self, size: usize) -> Option<Address> {
        let index = self.list.iter().rposition(|it| it.size == size)?;
        self.bytes -= size;
        self.list.remove(index).map(|it| it.address)
    }

    /// The oldest, if there are too many or they hold more than this.
    pub fn take_surplus(&mut self, most_bytes: usize) -> Option<Address> {
        let is_full = self.list.len() > MOST_SPARES || self.bytes > most_bytes;
        let spare = self.list.pop_front_if(|_| is_full)?;
        self.bytes -= spare.size;
        Some(spare.address)
    }

    /// The bytes of those that were freed lately.
    pub fn recent_bytes(&self) -> usize {
        let stale = self.list.iter().take_while(|it| it.freed.elapsed() > LONGEST_UNUSED);
        self.bytes - stale.map(|it| it.size).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stale_spares_are_surplus_at_a_wait() {
        let mut spares = Spares::default();
        (1..=3).for_each(|it| spares.add(Address(it), 100));
        spares.list[0].freed -= 2 * LONGEST_UNUSED;
        spares.list.range_mut(1..).for_each(|it| it.freed += 1000 * LONGEST_UNUSED);
        let recent = spares.recent_bytes();
        assert_eq!([(); 2].map(|()| spares.take_surplus(recent)), [Some(Address(1)), None]);
        assert_eq!([99, 100].map(|size| spares.take(size)), [None, Some(Address(3))]);
    }
}
