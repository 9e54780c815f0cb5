//! What a kernel that follows stored pointers is given, so that it can reach every allocation.
//!
//! Where addresses are real that is a list of blocks to declare. Elsewhere the kernel takes a few
//! buffers, and finds an address in the last one whose base is not above it. Allocations have
//! buffers of their own until such a kernel meets too many; then neighbours merge into arenas.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::ALIGNMENT;
use super::allocation::Allocation;
use super::backing::Backing;
use super::shadows::HostRange;
use super::table::Memory;
use crate::core::device::DeviceState;
use crate::error::{Code, Result};
use crate::manifest::{HEAP_BUFFERS, KernelManifest};
use crate::opencl::{Pointer, Rows};

const SMALLEST_ARENA: usize = 1 << 20;
/// Among this many allocations, an arena gets room for more. Otherwise a program that keeps
/// allocating would keep merging.
const MANY_ALLOCATIONS: usize = 64;
const MOST_HEADROOM: usize = 16 << 20;

static VERSIONS: AtomicU64 = AtomicU64::new(1);

/// Allocations whose homes are next to each other, and that share a backing.
pub struct Run {
    pub backing: Arc<Backing>,
    /// From the start of the first to the end of the last. In a heap, this and the members are as
    /// they were when it was gathered.
    pub(super) span: Range<usize>,
    /// Their addresses.
    members: Vec<usize>,
    /// Only what has its home in the zones can move to an arena.
    is_movable: bool,
    has_texture: bool,
}

pub struct Heap {
    /// Differs from that of every other heap.
    pub version: u64,
    /// Where addresses are virtual, the buffers to pass, in order.
    runs: Vec<Run>,
    /// Where they are real, the blocks to declare.
    pub blocks: Vec<Pointer>,
    /// What only a shadow copy lets a kernel reach.
    pub out_of_reach: Vec<HostRange>,
    /// The part of that which textures read.
    pub in_textures: Vec<HostRange>,
    /// The other shadowed memory, which most kernels use in place.
    pub in_reach: Vec<HostRange>,
    /// Whether it has host memory that kernels use in place.
    pub has_host_memory: bool,
    /// `None` if there are no textures.
    pub texture_modes: Option<TextureModes>,
}

/// The bits that any texture's mode has, and those that every one has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureModes {
    pub any: u32,
    pub every: u32,
}

impl TextureModes {
    fn with(self, other: TextureModes) -> TextureModes {
        TextureModes { any: self.any | other.any, every: self.every & other.every }
    }
}

impl Heap {
    /// Whether a kernel would find all of an allocation in its backing.
    fn leads_to(&self, allocation: &Allocation) -> bool {
        let last = self.runs.iter().rfind(|it| it.backing.span.start < allocation.home().end);
        last.is_some_and(|it| Arc::ptr_eq(&it.backing, &allocation.backing))
    }
}

impl DeviceState {
    /// Makes [`Memory::heap`] ready.
    pub fn gather_heap(&mut self) -> Result<()> {
        if self.memory.heap.is_some() {
            return Ok(());
        }
        let mut runs =
            if self.memory.has_real_addresses() { Vec::new() } else { self.memory.runs() };
        if !can_be_passed(&runs) {
            self.merge(runs)?;
            runs = self.memory.runs();
        }
        let version = VERSIONS.fetch_add(1, Ordering::Relaxed);
        let has_host_memory = self
            .memory
            .allocations
            .values()
            .any(|it| !it.kind.is_device_only() && !it.is_shadowed());
        let memory = &mut self.memory;
        let modes = memory.allocations.values().filter_map(|it| it.texture_mode);
        let modes = modes.map(|it| TextureModes { any: it, every: it });
        memory.heap = Some(Heap {
            texture_modes: modes.reduce(TextureModes::with),
            version,
            runs,
            blocks: memory.blocks(),
            out_of_reach: memory.shadowed_ranges(),
            in_textures: memory.host_ranges(|it| it.is_out_of_reach() && it.has_texture),
            in_reach: memory.host_ranges(|it| !it.is_out_of_reach()),
            has_host_memory,
        });
        Ok(())
    }

    /// Merges the runs that can move, the smallest first, until they take half the buffers that the
    /// others leave. That spares large allocations, and leaves room for new ones.
    fn merge(&mut self, runs: Vec<Run>) -> Result<()> {
        let (runs, fixed): (Vec<Run>, Vec<Run>) = runs.into_iter().partition(|it| it.is_movable);
        let room = (HEAP_BUFFERS as usize).saturating_sub(fixed.len());
        let (mut limit, largest) = (SMALLEST_ARENA, self.memory.largest_buffer);
        while groups(&runs, limit).len() > room.div_ceil(2) && limit < largest {
            limit = (2 * limit).min(largest);
        }
        let counts: Vec<usize> = groups(&runs, limit).iter().map(|group| group.len()).collect();
        if counts.len() + fixed.len() > HEAP_BUFFERS as usize {
            return Err(Code::NotSupported.because(format!(
                "a kernel follows stored pointers, but the program's memory, {} blocks of it on \
                 the host, does not fit the {HEAP_BUFFERS} buffers that such a kernel takes",
                fixed.len()
            )));
        }
        self.move_in_groups(runs, counts)?;
        self.move_in_groups(fixed, std::iter::repeat(1))
    }

    /// A run that is alone moves only if its backing's base hides what lies before it.
    fn move_in_groups(
        &mut self,
        runs: Vec<Run>,
        counts: impl IntoIterator<Item = usize>,
    ) -> Result<()> {
        let (mut runs, mut previous_end) = (runs.into_iter(), 0);
        for count in counts {
            let group: Vec<Run> = runs.by_ref().take(count).collect();
            let Some(end) = group.last().map(|run| run.span.end) else { break };
            let backing = &group[0].backing;
            if count > 1 || backing.span.start < previous_end && !backing.is_shared() {
                self.move_to_arena(group)?;
            }
            previous_end = end;
        }
        Ok(())
    }

    fn new_arena(&mut self, span: Range<usize>) -> Result<Arc<Backing>> {
        let make = |memory @ Memory { context, internal_queue, .. }: &Memory| -> Result<_> {
            let arena = match memory.has_real_addresses() {
                true => memory.shadow(span.clone()),
                false => Backing::device(context, span.clone())?,
            };
            internal_queue.commit(arena.buffer(context)?)?;
            Ok(internal_queue.finish().map(|()| arena)?)
        };
        make(&self.memory).or_else(|_| {
            self.finish_all()?;
            self.memory.buffer_cache.release();
            make(&self.memory)
        })
    }

    /// The copies wait for the work so far, but the host does not. So they must leave alone the
    /// holes between allocations, which may be filled before they run.
    pub(super) fn move_to_arena(&mut self, group: Vec<Run>) -> Result<()> {
        // The program's own memory may start anywhere, and must keep its alignment.
        let (start, end) = (group[0].span.start, group[group.len() - 1].span.end);
        let alignment = if group.len() > 1 { ALIGNMENT } else { 1 };
        let headroom = self.memory.headroom(&group, start..end);
        let arena = self.new_arena(start - start % alignment..end + headroom)?;
        let DeviceState { queues, memory, .. } = self;
        let members = || group.iter().flat_map(|run| &run.members);
        let kept = members().filter_map(|address| memory.allocations.get(address));
        let kept: Vec<&Allocation> = kept.filter(|it| !it.is_freed && !it.is_shadowed()).collect();
        queues.interrupt(|queue| {
            kept.chunk_by(|a, b| b.follows(a)).try_for_each(|row| {
                let (old, span) =
                    (&row[0].backing, row[0].home().start..row[row.len() - 1].home().end);
                let rows = |it: &Backing| Rows::packed(it.offset_of(span.start), span.len());
                let to = (arena.buffer(&memory.context)?, rows(&arena));
                queue.copy(to, (old.buffer(&memory.context)?, rows(old)), [span.len(), 1])
            })
        })?;
        for address in members() {
            if let Some(allocation) = memory.allocations.get_mut(address) {
                (allocation.own_buffer, allocation.backing) = (None, arena.clone());
            }
        }
        memory.note_change();
        for Run { backing, .. } in group {
            let size = backing.span.len();
            backing.into_buffer().into_iter().for_each(|it| memory.buffer_cache.discard(size, it));
        }
        memory.arenas.retain(|arena| arena.strong_count() > 0);
        memory.arenas.insert(0, Arc::downgrade(&arena));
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
    /// The heap's buffers that a kernel takes. Each one slows the lookup of an address, so a kernel
    /// that follows only those of textures gets no others.
    pub fn runs_for(&self, kernel: &KernelManifest) -> impl Iterator<Item = &Run> {
        let (runs, takes_all) = (self.heap().map(|it| &it.runs), !kernel.follows_only_textures);
        runs.into_iter().flatten().filter(move |it| takes_all || it.has_texture)
    }

    /// How many those are, if there are any.
    pub fn segments(&self, kernel: &KernelManifest) -> Option<u32> {
        Some(self.runs_for(kernel).count() as u32).filter(|&count| count > 0)
    }

    pub fn texture_modes(&self) -> Option<TextureModes> {
        self.heap()?.texture_modes
    }

    /// The heap that [`DeviceState::gather_heap`] made ready.
    pub fn heap(&self) -> Option<&Heap> {
        self.heap.as_ref()
    }

    /// What a new arena may cover beyond its allocations.
    fn headroom(&self, group: &[Run], span: Range<usize>) -> usize {
        if self.allocations.len() < MANY_ALLOCATIONS || !group[0].is_movable {
            return 0;
        }
        let starts = self.allocations.values().map(|it| it.backing.span.start.min(it.home().start));
        let gap = starts.filter_map(|it| it.checked_sub(span.end)).min().unwrap_or(usize::MAX);
        let allowed = self.largest_buffer.saturating_sub(span.len() + ALIGNMENT);
        (self.allocations.len() * ALIGNMENT)
            .clamp(SMALLEST_ARENA, MOST_HEADROOM)
            .min(gap)
            .min(allowed)
    }

    /// Counts the start of an allocation. The heap lasts if it is simple to bring up to date.
    pub(super) fn note_start(&mut self, allocation: &Allocation) {
        self.changes += 1;
        let block = allocation.backing.block();
        let is_kept = |heap: &mut Heap| match block {
            _ if !allocation.kind.is_device_only() => false,
            Some(block) if heap.blocks.iter().rev().any(|it| *it == block) => true,
            Some(block) => {
                heap.blocks.push(block);
                heap.version = VERSIONS.fetch_add(1, Ordering::Relaxed);
                true
            }
            None => heap.leads_to(allocation),
        };
        self.heap.take_if(|heap| !is_kept(heap));
    }

    /// The same, for one that has left the table. The heap lasts if others share its arena.
    pub(super) fn note_end(&mut self, allocation: &Allocation) {
        self.changes += 1;
        // It and the heap hold the backing too.
        let is_shared = allocation.room.is_some() && Arc::strong_count(&allocation.backing) > 2;
        self.heap.take_if(|_| !(is_shared && allocation.kind.is_device_only()));
    }

    fn blocks(&self) -> Vec<Pointer> {
        let holders = self.allocations.values().map(Allocation::holder);
        let all = holders.chain([&self.nowhere]).chain(&self.nowhere_on_host);
        let mut blocks = Vec::from_iter(all.filter_map(|it| it.block()));
        blocks.dedup();
        blocks
    }

    fn host_ranges(&self, is_wanted: impl Fn(&Allocation) -> bool) -> Vec<HostRange> {
        let wanted = self.allocations.values().filter(|it| !it.is_freed && is_wanted(it));
        wanted.filter_map(Allocation::host_range).collect()
    }

    pub(super) fn runs(&self) -> Vec<Run> {
        let is_passed = |it: &&Allocation| !self.has_real_addresses() || it.is_out_of_reach();
        let mut allocations = Vec::from_iter(self.allocations.values().filter(is_passed));
        allocations.sort_by_key(|it| it.home().start);
        let rows = allocations.chunk_by(|a, b| Arc::ptr_eq(&a.backing, &b.backing));
        rows.map(|row| Run {
            backing: row[0].backing.clone(),
            span: row[0].home().start..row[row.len() - 1].home().end,
            members: row.iter().map(|it| it.span.start).collect(),
            is_movable: row[0].room.is_some(),
            has_texture: row.iter().any(|it| it.has_texture),
        })
        .collect()
    }

    /// All the memory that only a shadow copy lets a kernel reach, with neighbours as one.
    pub(super) fn shadowed_ranges(&self) -> Vec<HostRange> {
        let shadowed = self.allocations.values().filter(|it| it.is_out_of_reach() && !it.is_freed);
        let shadowed: Vec<&Allocation> = shadowed.collect();
        let shift = |it: &Allocation| it.span.start - it.home().start;
        let rows = shadowed.chunk_by(|a, b| {
            b.follows(a) && shift(a) == shift(b) && !a.is_pinned() && !b.is_pinned()
        });
        rows.filter_map(|row| match row {
            [first, .., last] => {
                let span = first.span.start..last.span.end;
                Some(HostRange {
                    span,
                    snapshot: Arc::default(),
                    is_managed: false,
                    ..first.host_range()?
                })
            }
            _ => row[0].host_range(),
        })
        .collect()
    }
}
