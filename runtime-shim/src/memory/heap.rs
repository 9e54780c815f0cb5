//! What a kernel that follows stored pointers is given, so that it can reach every allocation.
//!
//! With shared virtual memory that is a list of blocks to declare. Without, the kernel takes a few
//! buffers, and finds an address in the last one whose base is not above it. Allocations have
//! buffers of their own until such a kernel meets too many; then neighbours merge into arenas.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::backing::Backing;
use super::table::Memory;
use crate::device::State;
use crate::error::{Code, Result};
use crate::manifest::HEAP_BUFFERS;
use crate::opencl::Rows;

const SMALLEST_ARENA: usize = 1 << 20;

/// Allocations that are next to each other and share a backing.
pub struct Run {
    pub backing: Arc<Backing>,
    /// From the start of the first to the end of the last.
    pub span: Range<usize>,
}

pub struct Heap {
    /// Differs from that of every other heap.
    pub version: u64,
    /// Without shared virtual memory, the buffers to pass, in order.
    pub runs: Vec<Run>,
    /// With it, the blocks to declare.
    pub svm_blocks: Vec<usize>,
}

impl State {
    /// Makes [`Memory::heap`] ready.
    pub fn gather_heap(&mut self) -> Result<()> {
        static VERSIONS: AtomicU64 = AtomicU64::new(1);
        if self.memory.heap.is_some() {
            return Ok(());
        }
        let (mut runs, mut svm_blocks) = (self.memory.runs(), Vec::new());
        if self.memory.has_svm() {
            let shared = runs.drain(..).filter(|run| run.backing.is_shared());
            let backings = shared.map(|run| run.backing).chain([self.memory.nowhere.clone()]);
            svm_blocks.extend(backings.map(|backing| backing.span.start));
        } else if !can_be_passed(&runs) {
            drop(runs);
            self.finish_all()?;
            self.memory.merge()?;
            runs = self.memory.runs();
        }
        let version = VERSIONS.fetch_add(1, Ordering::Relaxed);
        self.memory.heap = Some(Heap { version, runs, svm_blocks });
        Ok(())
    }
}

/// An arena outlives the allocations at its start, and its base must not hide what now lies there.
fn can_be_passed(runs: &[Run]) -> bool {
    runs.len() <= HEAP_BUFFERS as usize
        && runs.windows(2).all(|pair| pair[0].span.end <= pair[1].backing.span.start)
}

/// Splits runs into groups that each span at most `limit` bytes, or hold one run.
fn groups(runs: &[Run], limit: usize) -> Vec<&[Run]> {
    let (mut groups, mut rest) = (Vec::new(), runs);
    while let Some(first) = rest.first() {
        let count = rest.partition_point(|run| run.span.end - first.span.start <= limit);
        let (group, after) = rest.split_at(count.max(1));
        groups.push(group);
        rest = after;
    }
    groups
}

impl Memory {
    /// The heap that [`State::gather_heap`] made ready.
    pub fn heap(&self) -> Option<&Heap> {
        self.heap.as_ref()
    }

    fn runs(&self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for allocation in self.allocations.values() {
            let (backing, span) = (allocation.backing.clone(), allocation.span.clone());
            match runs.last_mut().filter(|run| Arc::ptr_eq(&run.backing, &backing)) {
                Some(run) => run.span.end = span.end,
                None => runs.push(Run { backing, span }),
            }
        }
        runs
    }

    /// Merges the device's runs, the smallest first, until they take half the buffers that the
    /// host's leave. That spares large allocations, and leaves room for new ones.
    fn merge(&mut self) -> Result<()> {
        self.share_mirrors();
        let (on_host, runs): (Vec<Run>, Vec<Run>) =
            self.runs().into_iter().partition(|run| run.backing.is_mirrored());
        let room = (HEAP_BUFFERS as usize).saturating_sub(on_host.len());
        let mut limit = SMALLEST_ARENA;
        while groups(&runs, limit).len() > room.div_ceil(2) && limit < self.largest_buffer {
            limit = (2 * limit).min(self.largest_buffer);
        }
        let groups = groups(&runs, limit);
        if groups.len() + on_host.len() > HEAP_BUFFERS as usize {
            return Err(Code::NotSupported.because(format!(
                "a kernel follows stored pointers, but the program's memory, {} blocks of it on \
                 the host, does not fit the {HEAP_BUFFERS} buffers that such a kernel takes",
                on_host.len()
            )));
        }
        let mut previous_end = 0;
        for group in groups {
            let span = group[0].span.start..group[group.len() - 1].span.end;
            if group.len() > 1 || group[0].backing.span.start < previous_end {
                self.move_to_arena(group, span.clone())?;
            }
            previous_end = span.end;
        }
        Ok(())
    }

    fn move_to_arena(&mut self, group: &[Run], span: Range<usize>) -> Result<()> {
        let arena = Backing::device(&self.context, span.clone())?;
        for Run { backing, span } in group {
            let rows = |it: &Backing| Rows::packed(it.offset_of(span.start), span.len());
            let to = (arena.buffer(&self.context)?, rows(&arena));
            self.chores.copy(
                to,
                (backing.buffer(&self.context)?, rows(backing)),
                [span.len(), 1],
            )?;
        }
        self.chores.finish()?;
        for (_, allocation) in self.allocations.range_mut(span) {
            allocation.backing = arena.clone();
            allocation.own_buffer = None;
        }
        self.note_change();
        self.arenas.retain(|arena| arena.strong_count() > 0);
        self.arenas.insert(0, Arc::downgrade(&arena));
        Ok(())
    }
}
