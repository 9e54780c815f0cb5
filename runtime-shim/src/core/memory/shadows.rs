//! Shadow copies: how a kernel uses the host's memory on a device that cannot reach it.
//!
//! The bytes go to a copy on the device before the kernel, and those that it changed come back
//! after it, all in stream order. So the host may meanwhile write the others. Launches that shadow
//! the same memory take turns, unless they only read. Each takes its turn when its stream reaches
//! it, so one that is held up delays no other.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, Weak};
use std::thread;

use super::backing::Backing;
use super::merge::{WORD, merge_changes, read_shared};
use super::residency::{Joiner, Residency};
use super::table::Memory;
use super::vigil::{self, Vigil};
use crate::core::device::StickyError;
use crate::core::stream::StreamQueue;
use crate::error::{Code, Result};
use crate::lock;
use crate::manifest::Usage;
use crate::opencl::{Buffer, Context, Failure, PinnedBlock, Pointer, Queue, Rows, own_thread};

/// Memory comes back in pieces of this size, on up to this many threads.
const PIECE: usize = 2 << 20;
const MOST_THREADS: usize = 8;
/// Fewer bytes than this go to an idle device at once, and wait for no other launch.
const SMALLEST_LINGERING: usize = 1 << 20;
/// How often memory that the host keeps changing is read again.
const MOST_READS: usize = 64;

/// How many [`Shadower`]s there are: one for each open device.
static DEVICES: AtomicUsize = AtomicUsize::new(0);

/// Some of the host's memory, and where its shadow copy lies.
#[derive(Clone)]
pub struct HostRange {
    pub(super) span: Range<usize>,
    pub(super) backing: Arc<Backing>,
    pub(super) offset: usize,
    /// A second copy on the device, of the bytes as a kernel that writes found them.
    pub(super) snapshot: Arc<OnceLock<Buffer>>,
    /// It is one allocation of `cudaMallocManaged`'s, which no other process shares.
    pub(super) is_managed: bool,
}

#[derive(Clone)]
struct Shadow {
    host_range: HostRange,
    usage: Usage,
}

/// What some launches shadow, in order of address.
#[derive(Clone, Default)]
pub struct Shadows(Vec<Shadow>);

/// Shadow copies that have been sent to the device.
pub enum OnDevice {
    /// For one launch.
    Alone(Arc<Shadows>, Arc<Shadower>),
    Shared(Arc<Residency>),
}

/// What a device's shadow copies share.
pub struct Shadower {
    /// The launches whose turn it is.
    active: Mutex<Vec<Arc<Shadows>>>,
    turn_ended: Condvar,
    /// Each holds two pieces.
    staging: Mutex<Vec<PinnedBlock>>,
    /// That of the last round trip to have one.
    vigil: Mutex<Weak<Vigil>>,
    internal_queue: Arc<Queue>,
    pub(super) context: Arc<Context>,
}

/// Whether a kernel may read some memory to learn what another thread has done.
pub fn may_poll(usage: Usage) -> bool {
    usage.reads && !usage.restrictable
}

impl Shadows {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn any(&self, is_used: impl Fn(Usage) -> bool) -> bool {
        self.0.iter().any(|shadow| is_used(shadow.usage))
    }

    /// Whether a flag may come back before what it announces. A lone one comes back last.
    pub fn may_reorder_flags(&self) -> bool {
        let flags = self.0.iter().filter(|it| it.usage.writes && !it.usage.restrictable);
        flags.map(|it| it.host_range.span.len()).sum::<usize>() > WORD
    }

    /// Ranges are either apart, or within one that was added before.
    pub fn add(&mut self, host_range: HostRange, usage: Usage) {
        let usage = Usage { restrictable: usage.is_plain(), has_ordered_stores: false, ..usage };
        let start = host_range.span.start;
        let index = self.0.partition_point(|it| it.host_range.span.end <= start);
        match self.0.get_mut(index).filter(|it| it.host_range.span.contains(&start)) {
            Some(Shadow { usage: known, .. }) => {
                known.reads |= usage.reads;
                known.writes |= usage.writes;
                known.restrictable &= usage.restrictable;
            }
            None => self.0.insert(index, Shadow { host_range, usage }),
        }
    }

    /// The blocks that hold the copies, where addresses are real.
    pub fn blocks(&self, context: &Context) -> Result<Vec<Pointer>, Failure> {
        let block = |it: &Shadow| Ok(it.host_range.backing.buffer(context)?.pointer());
        self.0.iter().filter_map(|it| block(it).transpose()).collect()
    }

    /// How many there are, and for each its start, its end and the address of its copy.
    pub fn table(&self, context: &Context) -> Result<Vec<usize>, Failure> {
        let rows = self.0.iter().map(|it| &it.host_range).zip(self.blocks(context)?);
        let rows =
            rows.flat_map(|(it, block)| [it.span.start, it.span.end, block.address + it.offset]);
        Ok([self.0.len()].into_iter().chain(rows).collect())
    }

    fn overlapping(&self, HostRange { span, .. }: &HostRange) -> impl Iterator<Item = &Shadow> {
        let first = self.0.partition_point(|it| it.host_range.span.end <= span.start);
        self.0[first..].iter().take_while(|it| it.host_range.span.start < span.end)
    }

    fn conflict_with(&self, others: &Shadows) -> bool {
        self.0.iter().any(|Shadow { host_range, usage }| {
            others.overlapping(host_range).any(|other| usage.writes || other.usage.writes)
        })
    }

    /// Whether the two have the very same copies of the bytes that they both hold.
    pub(super) fn agree_with(&self, others: &Shadows) -> bool {
        self.0.iter().map(|it| &it.host_range).all(|own| {
            others.overlapping(own).map(|it| &it.host_range).all(|other| {
                (&own.span, own.offset) == (&other.span, other.offset)
                    && Arc::ptr_eq(&own.backing, &other.backing)
            })
        })
    }

    /// Sends and takes in what these lack of others, with which they agree.
    pub(super) fn send_more(
        &mut self,
        others: &Shadows,
        context: &Context,
        queue: &Queue,
    ) -> Result<(), Failure> {
        others.0.iter().try_for_each(|shadow @ Shadow { host_range, usage }| {
            let known = self.overlapping(host_range).next().map(|it| it.usage);
            // Nothing may come back unless it has a snapshot.
            self.add(host_range.clone(), Usage { writes: false, ..*usage });
            if !known.is_some_and(|it| it.writes) {
                shadow.send(context, queue, known.is_some())?;
            }
            self.add(host_range.clone(), *usage);
            Ok(())
        })
    }

    /// Has a stream queue wait for its turn, and then send the memory. Unless this fails, or there
    /// is nothing to copy, [`OnDevice::copy_back`] must follow. A kernel that talks with the host
    /// is no joiner.
    pub fn copy_in(
        self,
        memory: &Memory,
        stream_queue: &mut StreamQueue,
        fault: &StickyError,
        joiner: Option<Joiner>,
    ) -> Result<Option<OnDevice>> {
        if self.is_empty() {
            return Ok(None);
        }
        let shadower = memory.shadower.clone();
        if let Some(residency) = self.residency(&shadower, stream_queue, fault, joiner)? {
            let outcome = residency.send(&self, stream_queue);
            return OnDevice::Shared(residency).after(outcome, stream_queue, fault);
        }
        let polls = joiner.is_none() && self.any(may_poll);
        let shadows = Arc::new(self);
        if polls || stream_queue.pending()?.is_some() || !shadower.take_turn(&shadows, false) {
            let (shadows, shadower, fault) = (shadows.clone(), shadower.clone(), fault.clone());
            stream_queue.call(&memory.context, move |_| {
                shadower.take_turn(&shadows, true);
                if polls && let Err(error) = shadower.send_polled(&shadows) {
                    let _ = fault.set(error);
                }
            })?;
        }
        let outcome = shadows.0.iter().try_for_each(|it| {
            it.send(&memory.context, stream_queue.queue(), polls && may_poll(it.usage))
        });
        OnDevice::Alone(shadows, shadower).after(outcome.map_err(Into::into), stream_queue, fault)
    }

    /// One that the launch has joined or begun, unless it is to go alone.
    fn residency(
        &self,
        shadower: &Arc<Shadower>,
        stream_queue: &mut StreamQueue,
        fault: &StickyError,
        joiner: Option<Joiner>,
    ) -> Result<Option<Arc<Residency>>> {
        let Some(joiner) = joiner.filter(|_| !stream_queue.runs_on_caller) else { return Ok(None) };
        if let Some(residency) = Residency::join(stream_queue, self, joiner) {
            return Ok(Some(residency));
        }
        let bytes = self.0.iter().map(|it| it.host_range.span.len()).sum();
        let is_worthwhile = bytes >= SMALLEST_LINGERING || stream_queue.pending()?.is_some();
        let is_large = |it: &Shadow| it.host_range.span.len() >= vigil::FEWEST_BYTES;
        let gains =
            self.0.iter().any(|it| it.usage.writes && it.host_range.is_managed && is_large(it));
        let vigil = gains.then(|| shadower.new_vigil());
        let open = || Residency::open(shadower, stream_queue, fault, (joiner, bytes), vigil);
        is_worthwhile.then(open).transpose()
    }
}

impl Shadow {
    fn send(&self, context: &Context, queue: &Queue, is_there: bool) -> Result<(), Failure> {
        let HostRange { span, backing, offset, snapshot, .. } = &self.host_range;
        let (rows, shape) = (|start| Rows::packed(start, span.len()), [span.len(), 1]);
        let shadow = (backing.buffer(context)?, rows(*offset));
        if !is_there {
            // SAFETY: the span lies in allocations, which end only after the work that was before.
            unsafe { queue.write(shadow, rows(span.start), shape) }?;
        }
        if self.usage.writes {
            queue.copy(
                (backing.buffer_in(snapshot, context, span.len())?, rows(0)),
                shadow,
                shape,
            )?;
        }
        Ok(())
    }
}

impl OnDevice {
    fn after(
        self,
        sending: Result<()>,
        stream_queue: &mut StreamQueue,
        fault: &StickyError,
    ) -> Result<Option<OnDevice>> {
        let Err(error) = sending else { return Ok(Some(self)) };
        self.copy_back(stream_queue, false, fault);
        Err(error)
    }

    /// Has the stream queue bring back what the kernel changed, if one ran, and end its turn. A
    /// failure is sticky.
    pub fn copy_back(self, stream_queue: &mut StreamQueue, has_run: bool, fault: &StickyError) {
        let (shadows, shadower) = match self {
            OnDevice::Alone(shadows, shadower) => (shadows, shadower),
            OnDevice::Shared(residency) => return residency.leave_in(stream_queue),
        };
        let job = shadower.bring_back(&shadows, has_run, None, fault);
        if let Err(error) = stream_queue.call(&shadower.context, job) {
            let _ = fault.set(error);
            shadower.end_turn(&shadows);
        }
    }
}

impl Shadower {
    pub fn new(context: &Arc<Context>, internal_queue: &Arc<Queue>) -> Shadower {
        DEVICES.fetch_add(1, Ordering::Relaxed);
        let (active, turn_ended, staging, vigil) = Default::default();
        Shadower {
            active,
            turn_ended,
            staging,
            vigil,
            internal_queue: internal_queue.clone(),
            context: context.clone(),
        }
    }

    pub(super) fn is_of_only_device(&self) -> bool {
        DEVICES.load(Ordering::Relaxed) == 1
    }

    fn new_vigil(&self) -> Arc<Vigil> {
        let vigil = Arc::default();
        *lock(&self.vigil) = Arc::downgrade(&vigil);
        vigil
    }

    pub(super) fn take_vigil(&self) -> Option<Arc<Vigil>> {
        std::mem::take(&mut *lock(&self.vigil)).upgrade()
    }

    /// The host function that ends a turn.
    pub(super) fn bring_back(
        self: &Arc<Self>,
        shadows: &Arc<Shadows>,
        has_run: bool,
        vigil: Option<Arc<Vigil>>,
        fault: &StickyError,
    ) -> impl FnOnce(Result<(), Failure>) + Send + use<> {
        let (shadower, shadows, fault) = (self.clone(), shadows.clone(), fault.clone());
        move |outcome| {
            if has_run
                && outcome.is_ok()
                && let Err(error) = shadower.receive(&shadows, vigil.as_deref())
            {
                let _ = fault.set(error);
            }
            shadower.end_turn(&shadows);
        }
    }

    pub(super) fn take_turn(&self, shadows: &Arc<Shadows>, waits: bool) -> bool {
        let is_taken = |all: &mut Vec<Arc<Shadows>>| all.iter().any(|it| it.conflict_with(shadows));
        let waited = self.turn_ended.wait_while(lock(&self.active), |it| waits && is_taken(it));
        let mut active = waited.unwrap_or_else(|it| it.into_inner());
        let is_free = !is_taken(&mut active);
        active.extend(is_free.then(|| shadows.clone()));
        is_free
    }

    fn end_turn(&self, shadows: &Arc<Shadows>) {
        lock(&self.active).retain(|it| !Arc::ptr_eq(it, shadows));
        self.turn_ended.notify_all();
    }

    /// The host may be storing some data and then a flag, and one pass could find the flag without
    /// the data. So memory that may hold a flag is read until a pass has found it as it was at one
    /// moment, and goes first. The passes before and after it prove that, if only one word differs
    /// among the three.
    fn send_polled(&self, shadows: &Shadows) -> Result<()> {
        let polled = || shadows.0.iter().filter(|it| may_poll(it.usage)).map(|it| &it.host_range);
        // SAFETY: the spans lie in allocations, which end only after this work.
        let read = || Vec::from_iter(polled().map(|it| unsafe { read_shared(it.span.clone()) }));
        let (mut last, mut earlier_changes) = (read(), None);
        let copies = (1..MOST_READS).find_map(|_| {
            let copies = std::mem::replace(&mut last, read());
            let changes = first_changes(&copies, &last);
            let is_settled = changes.is_empty()
                || changes.len() == 1 && earlier_changes.as_ref() == Some(&changes);
            earlier_changes = Some(changes);
            is_settled.then_some(copies)
        });
        let copies = copies.ok_or_else(|| {
            Code::NotSupported.because(
                "the host kept changing memory that a kernel polls, which this device cannot \
                 share with the host, so the kernel may have seen a flag before what it announces",
            )
        })?;
        polled().zip(copies).try_for_each(|(it, bytes)| {
            Ok(self.internal_queue.write_now(
                it.backing.buffer(&self.context)?,
                it.offset,
                &bytes,
            )?)
        })
    }

    /// What is likeliest to hold a flag comes back last, after the results that it announces.
    fn receive(&self, shadows: &Shadows, vigil: Option<&Vigil>) -> Result<()> {
        let mut written = Vec::from_iter(shadows.0.iter().filter(|it| it.usage.writes));
        written.sort_by_key(|it| (it.usage.restrictable, it.host_range.span.len()));
        written.into_iter().rev().try_for_each(|shadow| {
            let vigil = vigil.filter(|_| shadow.host_range.is_managed);
            let copied = vigil.and_then(|it| it.while_kept(|| self.overwrite(&shadow.host_range)));
            copied.unwrap_or_else(|| self.receive_range(shadow))
        })
    }

    fn overwrite(&self, HostRange { span, backing, offset, .. }: &HostRange) -> Result<()> {
        // SAFETY: the span lies in an allocation that ends only after this work, and that nothing
        // else is using.
        let bytes = unsafe { std::slice::from_raw_parts_mut(span.start as *mut u8, span.len()) };
        Ok(self.internal_queue.read_now(backing.buffer(&self.context)?, *offset, bytes)?)
    }

    fn receive_range(&self, shadow: &Shadow) -> Result<()> {
        let size = shadow.host_range.span.len();
        if size <= PIECE / 8 {
            return self.receive_piece(shadow, 0, &mut vec![0; 2 * size]);
        }
        let starts = Mutex::new((0..size).step_by(PIECE));
        let work = || {
            let kept = lock(&self.staging).pop();
            let block = kept.map_or_else(
                || PinnedBlock::new(&self.context, &self.internal_queue, 2 * PIECE),
                Ok,
            )?;
            // SAFETY: the block has that size, and nothing else holds it.
            let room = unsafe { std::slice::from_raw_parts_mut(block.address() as _, 2 * PIECE) };
            let outcome = std::iter::from_fn(|| lock(&starts).next()).try_for_each(|start| {
                self.receive_piece(shadow, start, &mut room[..2 * PIECE.min(size - start)])
            });
            lock(&self.staging).push(block);
            outcome
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            // A thread that cannot start leaves its pieces to the others.
            let spawn = |_| own_thread("copy").spawn_scoped(scope, work).ok();
            let count = cores.min(MOST_THREADS).min(size / PIECE);
            let threads: Vec<_> = (1..count).filter_map(spawn).collect();
            let join = |it: thread::ScopedJoinHandle<_>| it.join().expect("copying does not panic");
            work().and(threads.into_iter().try_for_each(join))
        })
    }

    /// The piece has half the size of the room.
    fn receive_piece(&self, shadow: &Shadow, start: usize, room: &mut [u8]) -> Result<()> {
        let HostRange { span, backing, offset, snapshot, .. } = &shadow.host_range;
        let (old, new) = room.split_at_mut(room.len() / 2);
        self.internal_queue.read_now(
            backing.buffer_in(snapshot, &self.context, span.len())?,
            start,
            old,
        )?;
        self.internal_queue.read_now(backing.buffer(&self.context)?, offset + start, new)?;
        let may_be_atomic = !shadow.usage.restrictable;
        // SAFETY: the span lies in allocations, which end only after this work.
        if unsafe { merge_changes(span.start + start, old, new, may_be_atomic) } {
            return Ok(());
        }
        Err(Code::NotSupported.because(
            "the host and a running kernel both changed the same bytes of managed or mapped \
             memory, which this device cannot share with the host while a kernel runs",
        ))
    }
}

impl Drop for Shadower {
    fn drop(&mut self) {
        DEVICES.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The first two words in which two passes differ, each by its range and its place there.
fn first_changes(old: &[Vec<u8>], new: &[Vec<u8>]) -> Vec<(usize, usize)> {
    let ranges = old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new);
    let changes = ranges.flat_map(|(range, (old, new))| {
        let words = old.chunks(WORD).zip(new.chunks(WORD)).enumerate();
        words.filter(|(_, (old, new))| old != new).map(move |(word, _)| (range, word))
    });
    changes.take(2).collect()
}
