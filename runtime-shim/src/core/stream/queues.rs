//! The queue behind each stream, and the legacy default stream's ordering.
//!
//! OpenCL's queues are unordered among themselves. In CUDA, work in the legacy stream waits for
//! all earlier work in the blocking streams, and theirs waits for its. Each such edge is a marker
//! in one queue and a barrier in the other, and is added only when there is new work to wait for.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use super::callbacks::{Caller, Worker};
use super::spares::Spares;
use crate::core::kernel::SharedBuffer;
use crate::core::memory::{Address, Residency};
use crate::error::Result;
use crate::opencl::{Context, Event, Failure, Queue};

type Outcome<T = ()> = Result<T, Failure>;

/// The host may run between one and two times this many commands ahead of the device. Some drivers
/// would let a queue grow until memory ran out.
const MOST_IN_FLIGHT: u64 = 4096;

/// A busy stream queue leaves its timed queue after this many launches that needed no times.
const UNTIMED_LAUNCHES: u32 = 32;

/// Whether the next commands need the device's times.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Unneeded,
    Once,
    /// The program is timing its work, which a change of queue would disturb.
    FromNowOn,
}

/// Names a stream queue. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId(u64);

impl fmt::Display for StreamId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            StreamQueues::LEGACY => out.write_str("default stream"),
            StreamId(number) => write!(out, "stream {number}"),
        }
    }
}

/// What must be kept until the commands before it have run.
pub enum Retained {
    /// Memory that a command may use late, and that is then dropped.
    Memory(Box<dyn Send>),
    /// An allocation that was freed in stream order. It ends when the last stream queue lets go of
    /// it.
    Allocation(Arc<Address>),
}

/// Work that may wait for the program: a host function, or a kernel that polls the host's memory.
/// The runtime must not wait for it unasked.
pub struct HostWait {
    /// What comes before it, if that may not be done.
    pub after: Option<Arc<Event>>,
    pub end: Arc<Event>,
}

fn is_over(event: &Event) -> bool {
    event.is_complete().unwrap_or(true)
}

/// What is known of the last command in a queue.
enum Tail {
    Finished,
    /// All its work is done once this event is, which may be another queue's.
    Marked(Arc<Event>),
    Unmarked,
}

/// It has a plain queue and a timed one, and moves between them, since times slow every command.
pub struct StreamQueue {
    queue: Arc<Queue>,
    other_queue: Option<Arc<Queue>>,
    /// `Unneeded` while `queue` is the plain one.
    timing: Timing,
    untimed_launches: u32,
    is_blocking: bool,
    is_closed: bool,
    tail: Tail,
    /// How many commands it has had, and how many of those were not edges.
    commands: u64,
    work: u64,
    /// How much of its work the legacy stream has waited for, and it of the legacy stream's.
    seen_by_legacy: u64,
    seen_of_legacy: u64,
    /// The last point that the host will wait for, and the work before it.
    milestone: (Option<Arc<Event>>, u64),
    /// Each with the event that ends its use, unless that has ended already.
    retained: VecDeque<(Option<Arc<Event>>, Retained)>,
    pub spares: Spares,
    /// Set if the driver would spin on a user event, and let no other thread in to open it.
    pub runs_on_caller: bool,
    worker: Option<Worker>,
    /// The shadow copies that the last launches used. Any other command must follow their return.
    pub residency: Option<Arc<Residency>>,
    pub shared_buffer: SharedBuffer,
}

/// The commands that a queue had at some moment, which can be waited for without the lock.
pub struct Backlog {
    id: StreamId,
    pub queue: Arc<Queue>,
    commands: u64,
}

impl Backlog {
    pub fn finish(&self) -> Outcome {
        self.queue.finish()
    }
}

impl StreamQueue {
    fn new(context: &Context, is_blocking: bool, runs_on_caller: bool) -> Outcome<StreamQueue> {
        Ok(StreamQueue {
            queue: Arc::new(Queue::new(context)?),
            other_queue: None,
            timing: Timing::Unneeded,
            untimed_launches: 0,
            is_blocking,
            is_closed: false,
            tail: Tail::Finished,
            commands: 0,
            work: 0,
            seen_by_legacy: 0,
            seen_of_legacy: 0,
            milestone: (None, 0),
            retained: VecDeque::new(),
            spares: Spares::default(),
            runs_on_caller,
            worker: None,
            residency: None,
            shared_buffer: SharedBuffer::default(),
        })
    }

    /// The queue, for one or more commands.
    pub fn queue(&mut self) -> &Queue {
        self.residency.take().iter().for_each(|residency| residency.close());
        self.commands += 1;
        self.tail = Tail::Unmarked;
        &self.queue
    }

    /// Moves to the queue that suits the next commands.
    pub fn set_timing(&mut self, context: &Context, wanted: Timing) -> Outcome {
        match (self.timing, wanted) {
            (Timing::FromNowOn, _) | (Timing::Unneeded, Timing::Unneeded) => return Ok(()),
            (Timing::Unneeded, _) => self.change_queue(context)?,
            (Timing::Once, Timing::Unneeded) => {
                self.untimed_launches += 1;
                if !matches!(self.tail, Tail::Finished) && self.untimed_launches < UNTIMED_LAUNCHES
                {
                    return Ok(());
                }
                self.change_queue(context)?;
            }
            (Timing::Once, _) => {}
        }
        (self.timing, self.untimed_launches) = (wanted, 0);
        Ok(())
    }

    fn change_queue(&mut self, context: &Context) -> Outcome {
        let next =
            self.other_queue.clone().map_or_else(|| Queue::timed(context).map(Arc::new), Ok)?;
        if let Some(event) = self.pending()? {
            next.wait_for(&event)?;
            self.queue();
        }
        self.other_queue = Some(std::mem::replace(&mut self.queue, next));
        Ok(())
    }

    /// A new event that completes after everything so far.
    pub fn mark(&mut self) -> Outcome<Arc<Event>> {
        let event = Arc::new(self.queue().mark()?);
        self.tail = Tail::Marked(event.clone());
        Ok(event)
    }

    /// The same, with a time.
    pub fn timed_mark(&mut self, context: &Context) -> Outcome<Arc<Event>> {
        self.set_timing(context, Timing::FromNowOn).and_then(|()| self.mark())
    }

    /// An event that completes after everything so far, and that may be an earlier one.
    pub fn last_mark(&mut self) -> Outcome<Arc<Event>> {
        match &self.tail {
            Tail::Marked(event) => Ok(event.clone()),
            Tail::Finished | Tail::Unmarked => self.mark(),
        }
    }

    /// An event to wait for, unless everything so far is known to be done.
    pub fn pending(&mut self) -> Outcome<Option<Arc<Event>>> {
        if matches!(self.tail, Tail::Finished) {
            return Ok(None);
        }
        let event = self.last_mark()?;
        Ok((!event.is_complete()?).then_some(event))
    }

    /// Makes later commands wait for another stream queue's mark. It adds as few commands as it
    /// can: on NVIDIA's driver, a wait for a new marker of an idle queue lasts until other queues'
    /// running kernels end.
    pub fn wait_for(&mut self, event: &Arc<Event>) -> Outcome {
        let is_done = |event: &Event| event.is_complete().unwrap_or(false);
        if is_done(event) {
            return Ok(());
        }
        let was_idle = match &self.tail {
            Tail::Finished => true,
            Tail::Marked(last) => is_done(last),
            Tail::Unmarked => false,
        };
        self.queue().wait_for(event)?;
        if was_idle {
            self.tail = Tail::Marked(event.clone());
        }
        Ok(())
    }

    /// Now and then, an event to wait for before adding more work.
    pub fn throttle(&mut self) -> Option<Arc<Event>> {
        let is_due = self.work - self.milestone.1 >= MOST_IN_FLIGHT;
        let next = (Some(is_due.then(|| self.mark())?.ok()?), self.work);
        std::mem::replace(&mut self.milestone, next).0
    }

    /// Takes charge of something until everything so far has run.
    pub fn keep(&mut self, retained: Retained) -> Outcome {
        match self.mark() {
            Ok(event) => self.retained.push_back((Some(event), retained)),
            Err(failure) => return self.queue.finish().and(Err(failure)),
        }
        Ok(())
    }

    /// Has the oldest spares end once everything so far has run, until the rest fit in this.
    pub fn trim_spares(&mut self, most_bytes: usize) -> Outcome {
        let mut end = None;
        while let Some(address) = self.spares.take_surplus(most_bytes) {
            let event = end.take().map_or_else(|| self.pending(), Ok)?;
            let allocation = Retained::Allocation(Arc::new(address));
            self.retained.push_back((end.insert(event).clone(), allocation));
        }
        Ok(())
    }

    fn trim_stale_spares(&mut self) -> Outcome {
        self.trim_spares(self.spares.recent_bytes())
    }

    /// Gives up the first allocation that only this stream queue keeps, and that the caller takes.
    pub fn reuse(&mut self, mut takes: impl FnMut(Address) -> bool) -> Option<Address> {
        let (index, address) =
            self.retained.iter().enumerate().find_map(|(index, (_, kept))| {
                let Retained::Allocation(address) = kept else { return None };
                (Arc::strong_count(address) == 1 && takes(**address)).then_some((index, **address))
            })?;
        self.retained.remove(index).map(|_| address)
    }

    /// Runs a job on the host after everything so far, and before any later command. The job must
    /// not take the device's lock. Gives its place in the stream queue, unless it has run already.
    pub fn call(
        &mut self,
        context: &Context,
        job: impl FnOnce(Outcome) + Send + 'static,
    ) -> Result<Option<HostWait>> {
        if self.runs_on_caller {
            job(self.queue.finish());
            return Ok(None);
        }
        let [after, end] = self.caller()?.call(context, Box::new(job))?;
        Ok(Some(HostWait { after: Some(after), end }))
    }

    /// It serves until the stream queue next gets a command in any other way.
    pub fn caller(&mut self) -> Result<Caller> {
        let worker = self.worker.take().map_or_else(Worker::start, Ok)?;
        let worker = self.worker.insert(worker).clone();
        self.queue();
        Ok(Caller { queue: self.queue.clone(), worker })
    }

    fn follow(&mut self, leader: &mut StreamQueue) -> Outcome {
        leader.pending()?.map_or(Ok(()), |event| self.wait_for(&event))
    }

    fn backlog(&self, id: StreamId) -> Option<Backlog> {
        self.residency.iter().for_each(|residency| residency.close());
        let is_finished = matches!(self.tail, Tail::Finished);
        (!is_finished).then(|| Backlog { id, queue: self.queue.clone(), commands: self.commands })
    }

    fn reclaim(&mut self, release: &mut impl FnMut(Retained)) {
        let is_done = |end: &Arc<Event>| end.is_complete().unwrap_or(false);
        while let Some((_, retained)) = self.retained.pop_front_if(|it| it.0.iter().all(is_done)) {
            release(retained);
        }
    }

    fn is_spent(&mut self) -> bool {
        self.is_closed && self.retained.is_empty() && matches!(self.pending(), Ok(None))
    }
}

/// A device's stream queues. One outlives its stream until its work is done.
pub struct StreamQueues {
    legacy: StreamQueue,
    others: BTreeMap<StreamId, StreamQueue>,
    opened: u64,
    host_waits: VecDeque<HostWait>,
    /// What all later work waits for, in stream queues that are yet to be opened too.
    barrier: Option<Arc<Event>>,
}

impl StreamQueues {
    pub const LEGACY: StreamId = StreamId(0);

    pub fn new(context: &Context, runs_on_caller: bool) -> Outcome<StreamQueues> {
        // A first launch is often timed, and should not wait for a queue to be made.
        let other_queue = Some(Arc::new(Queue::timed(context)?));
        Ok(StreamQueues {
            legacy: StreamQueue { other_queue, ..StreamQueue::new(context, true, runs_on_caller)? },
            others: BTreeMap::new(),
            opened: 0,
            host_waits: VecDeque::new(),
            barrier: None,
        })
    }

    pub fn open(&mut self, context: &Context, is_blocking: bool) -> Outcome<StreamId> {
        let mut stream_queue = StreamQueue::new(context, is_blocking, self.legacy.runs_on_caller)?;
        self.barrier.take_if(|it| is_over(it));
        self.barrier.iter().try_for_each(|event| stream_queue.queue().wait_for(event))?;
        self.opened += 1;
        self.others.insert(StreamId(self.opened), stream_queue);
        Ok(StreamId(self.opened))
    }

    pub fn close(&mut self, id: StreamId) {
        if let Some(stream_queue) = self.others.get_mut(&id) {
            stream_queue.is_closed = true;
            // That fails only once the device has.
            let _ = stream_queue.trim_spares(0);
        }
    }

    pub fn contains(&self, id: StreamId) -> bool {
        id == StreamQueues::LEGACY || self.others.contains_key(&id)
    }

    /// A stream queue that is ready for new work: it waits for whatever that work must follow.
    pub fn begin(&mut self, id: StreamId) -> Outcome<&mut StreamQueue> {
        if let Some(stream_queue) = self.others.get_mut(&id)
            && stream_queue.is_blocking
            && stream_queue.seen_of_legacy != self.legacy.work
        {
            stream_queue.follow(&mut self.legacy)?;
            stream_queue.seen_of_legacy = self.legacy.work;
        }
        let stream_queue = self.observe(id)?;
        stream_queue.work += 1;
        Ok(stream_queue)
    }

    /// A stream queue that is ready to be waited for. The legacy stream is done only when the
    /// blocking streams are.
    pub fn observe(&mut self, id: StreamId) -> Outcome<&mut StreamQueue> {
        if id != StreamQueues::LEGACY {
            return Ok(self.others.get_mut(&id).expect("a queue lasts as long as its stream"));
        }
        for stream_queue in self.others.values_mut() {
            if stream_queue.is_blocking && stream_queue.seen_by_legacy != stream_queue.work {
                self.legacy.follow(stream_queue)?;
                stream_queue.seen_by_legacy = stream_queue.work;
            }
        }
        Ok(&mut self.legacy)
    }

    fn all(&mut self) -> impl Iterator<Item = &mut StreamQueue> {
        self.others.values_mut().chain([&mut self.legacy])
    }

    /// An event for each stream queue that is not known to be done.
    pub fn all_pending(&mut self) -> Vec<Arc<Event>> {
        self.all().filter_map(|stream_queue| stream_queue.pending().ok()?).collect()
    }

    /// Enqueues commands after all the work so far, and before all later work.
    pub fn interrupt(&mut self, enqueue: impl FnOnce(&Queue) -> Outcome) -> Outcome {
        let pending = self.all_pending();
        pending.iter().try_for_each(|event| self.legacy.queue().wait_for(event))?;
        enqueue(self.legacy.queue())?;
        let end = self.barrier.insert(self.legacy.mark()?);
        self.others.values_mut().try_for_each(|stream_queue| stream_queue.queue().wait_for(end))
    }

    /// Has each busy stream queue keep something until its work so far has run.
    pub fn keep_in_all(&mut self, retained: impl Fn() -> Retained) -> Outcome {
        self.all().try_for_each(|stream_queue| {
            stream_queue.pending()?.map_or(Ok(()), |_| stream_queue.keep(retained()))
        })
    }

    pub fn add_host_wait(&mut self, host_wait: HostWait) {
        while self.host_waits.pop_front_if(|it| is_over(&it.end)).is_some() {}
        self.host_waits.push_back(host_wait);
    }

    /// Whether any work may yet wait for the program.
    pub fn may_wait_for_host(&mut self) -> bool {
        self.host_waits.retain(|it| !is_over(&it.end));
        !self.host_waits.is_empty()
    }

    /// Whether any may be doing so now.
    pub fn is_waiting_for_program(&mut self) -> bool {
        self.may_wait_for_host()
            && self.host_waits.iter().any(|it| it.after.as_deref().is_none_or(is_over))
    }

    pub fn release_spares(&mut self) {
        // That fails only once the device has.
        self.all().for_each(|stream_queue| _ = stream_queue.trim_spares(0));
    }

    /// What the host is about to wait for. That gives back the spares which have lain unused.
    pub fn backlog(&mut self, id: StreamId) -> Outcome<Option<Backlog>> {
        let stream_queue = self.observe(id)?;
        stream_queue.trim_stale_spares()?;
        Ok(stream_queue.backlog(id))
    }

    pub fn backlogs(&mut self) -> Vec<Backlog> {
        // That fails only once the device has.
        self.all().for_each(|stream_queue| _ = stream_queue.trim_stale_spares());
        let others = self.others.iter().filter_map(|(&id, stream_queue)| stream_queue.backlog(id));
        others.chain(self.legacy.backlog(StreamQueues::LEGACY)).collect()
    }

    pub fn note_finished(&mut self, backlog: &Backlog) {
        let stream_queue = match backlog.id {
            StreamQueues::LEGACY => Some(&mut self.legacy),
            id => self.others.get_mut(&id),
        };
        if let Some(stream_queue) =
            stream_queue.filter(|stream_queue| stream_queue.commands == backlog.commands)
        {
            stream_queue.tail = Tail::Finished;
        }
    }

    /// Hands over the retained objects that nothing needs now, and drops the closed stream queues
    /// that are done.
    pub fn reclaim(&mut self, mut release: impl FnMut(Retained)) {
        self.legacy.reclaim(&mut release);
        self.others.retain(|_, stream_queue| {
            stream_queue.reclaim(&mut release);
            !stream_queue.is_spent()
        });
    }
}
