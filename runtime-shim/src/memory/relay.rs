//! Uploads much pageable memory by way of pinned memory, on several threads.
//!
//! A driver does the same on one thread, which cannot copy as fast as the bus carries.

use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::thread;

use super::Address;
use crate::device::State;
use crate::error::{Code, Result};
use crate::lock;
use crate::opencl::{Event, PinnedBlock, Rows};
use crate::stream::Stream;

/// Below this size, starting the threads costs about what they save.
pub const SMALLEST_RELAYED: usize = 16 << 20;
const MOST_THREADS: usize = 4;
const PIECE: usize = 1 << 20;
/// A thread fills one slot while the device reads its other.
const SLOTS: usize = 2;
const PINNED_BYTES: usize = MOST_THREADS * SLOTS * PIECE;

impl Stream {
    /// Copies bytes to device memory, and waits. `None` if there is no pinned memory to be had.
    pub(super) fn relay(&self, to: Address, bytes: &[u8]) -> Option<Result<()>> {
        let block = {
            let memory = &mut self.device.state_despite_fault().memory;
            let new = || PinnedBlock::new(&memory.context, &memory.chores, PINNED_BYTES).ok();
            memory.relay.take().or_else(new)?
        };
        // SAFETY: the block has that size, and nothing else holds it.
        let pinned =
            unsafe { std::slice::from_raw_parts_mut(block.address() as *mut u8, PINNED_BYTES) };
        let outcome = self.send_all(to, bytes, pinned);
        // Even after a failure, the device may still be reading the block.
        let waited = self.synchronize();
        self.device.state_despite_fault().memory.relay = Some(block);
        Some(waited.and(outcome))
    }

    fn send_all(&self, to: Address, bytes: &[u8], pinned: &mut [u8]) -> Result<()> {
        let start = self.start_timing(self.device.state()?.lanes.begin(self.lane)?);
        let pieces = Mutex::new((to.0..).step_by(PIECE).zip(bytes.chunks(PIECE)));
        let work = |slots| self.send_some(slots, || lock(&pieces).next());
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let (own, others) = pinned.split_at_mut(SLOTS * PIECE);
        thread::scope(|scope| {
            // A thread that cannot start leaves its pieces to the others.
            let spawn = |slots| thread::Builder::new().spawn_scoped(scope, || work(slots)).ok();
            let shares = others.chunks_mut(SLOTS * PIECE).take(cores - 1);
            let threads: Vec<_> = shares.filter_map(spawn).collect();
            let join = |it: thread::ScopedJoinHandle<_>| it.join().expect("sending does not panic");
            work(own).and(threads.into_iter().try_for_each(join))
        })?;
        let mut state = self.device.state()?;
        let lane = state.lanes.begin(self.lane)?;
        self.end_transfer(lane, start, ["copy", "host to device"], bytes.len());
        Ok(())
    }

    fn send_some<'a>(
        &self,
        slots: &mut [u8],
        next_piece: impl Fn() -> Option<(usize, &'a [u8])>,
    ) -> Result<()> {
        let mut sent = [const { None::<Arc<Event>> }; SLOTS];
        for (slot, (to, piece)) in (0..SLOTS).cycle().zip(std::iter::from_fn(next_piece)) {
            if let Some(last_use) = &sent[slot] {
                self.device.after_wait(last_use.wait())?;
            }
            let copy = &mut slots[slot * PIECE..][..piece.len()];
            copy.copy_from_slice(piece);
            // SAFETY: the slot is left alone until its event, and the block until the stream is done.
            sent[slot] = Some(unsafe { self.send(to, copy) }?);
        }
        Ok(())
    }

    /// The buffer is looked up for each piece, as another thread's launch may move the allocation.
    ///
    /// # Safety
    /// The bytes must be left alone until the event is complete.
    unsafe fn send(&self, to: usize, bytes: &[u8]) -> Result<Arc<Event>> {
        let State { lanes, memory, .. } = &mut *self.device.state()?;
        let backing = &memory.holding(to).ok_or(Code::InvalidValue)?.backing;
        let [target, source] = [backing.offset_of(to), bytes.as_ptr() as usize]
            .map(|start| Rows::packed(start, bytes.len()));
        let (buffer, lane) = (backing.buffer(&memory.context)?, lanes.begin(self.lane)?);
        // SAFETY: the caller vouches for the bytes.
        unsafe { lane.queue().write((buffer, target), source, [bytes.len(), 1]) }?;
        Ok(lane.mark()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, MemoryKind, Settings};

    /// A CPU's copies are not relayed, so this asks for it.
    #[test]
    fn every_byte_arrives_and_no_other_changes() {
        for portable in [false, true] {
            let settings = Settings { portable, cache: None, ..Settings::from_env().unwrap() };
            let device = Device::with_settings(&settings).unwrap();
            let (stream, size) = (device.default_stream(), 3 * PINNED_BYTES + 77);
            let (start, mut seen) =
                (device.allocate(MemoryKind::Device, size + 2).unwrap(), vec![9; size + 2]);
            stream.write(start, &seen).unwrap();
            for period in [251, 241] {
                let bytes = Vec::from_iter(10..=period).repeat(size / 200);
                stream.relay(Address(start.0 + 1), &bytes[..size]).unwrap().unwrap();
                stream.read(&mut seen, start).unwrap();
                assert!(seen == [&[9], &bytes[..size], &[9]].concat());
            }
        }
    }
}
