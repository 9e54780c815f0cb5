//! Keeps shadow copies on the device for a run of launches in one stream.
//!
//! The host may write between two launches, and the second must see that. But any kernel may start
//! late, and so see it too. So launches may share one trip to the device if they were all made
//! before its first byte was sent. The stream lingers a little to let more of them join.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use super::shadows::{Shadower, Shadows};
use super::vigil::Vigil;
use crate::core::device::StickyError;
use crate::core::stream::{Caller, StreamQueue};
use crate::error::Result;
use crate::lock;

/// It lingers for about as long as the bytes take to cross a bus once, within these bounds.
const BYTES_A_MICROSECOND: u64 = 20_000;
const LINGERING: [Duration; 2] = [Duration::from_micros(100), Duration::from_millis(10)];

/// What decides whether a launch may join others.
#[derive(Clone, Copy)]
pub struct Joiner {
    /// The same for all launches of one kernel, and for no others.
    pub kernel: usize,
    /// It may store a flag to tell the host that earlier kernels' results are there.
    pub may_signal: bool,
}

/// Shadow copies that are to go to the device once, and come back once.
pub struct Residency {
    state: Mutex<State>,
    changed: Condvar,
    caller: Caller,
    shadower: Arc<Shadower>,
    vigil: Option<Arc<Vigil>>,
    fault: StickyError,
}

struct State {
    shadows: Arc<Shadows>,
    /// Set while all the launches are of one kernel.
    only_kernel: Option<usize>,
    /// A launch has joined, and is yet to be enqueued.
    is_busy: bool,
    is_closed: bool,
}

impl Residency {
    /// Begins one. This and [`Residency::join`] must be followed by [`Residency::leave_in`].
    pub(super) fn open(
        shadower: &Arc<Shadower>,
        stream_queue: &mut StreamQueue,
        fault: &StickyError,
        (joiner, bytes): (Joiner, usize),
        vigil: Option<Arc<Vigil>>,
    ) -> Result<Arc<Residency>> {
        let only_kernel = Some(joiner.kernel);
        let state = State { shadows: Arc::default(), only_kernel, is_busy: true, is_closed: false };
        let residency = Arc::new(Residency {
            state: Mutex::new(state),
            changed: Condvar::new(),
            caller: stream_queue.caller()?,
            shadower: shadower.clone(),
            vigil,
            fault: fault.clone(),
        });
        let [least, most] = LINGERING;
        let time = Duration::from_micros(bytes as u64 / BYTES_A_MICROSECOND).clamp(least, most);
        let gate = residency.clone();
        let gated = residency.caller.call(&shadower.context, Box::new(move |_| gate.start(time)));
        if let Err(failure) = gated {
            residency.leave_in(stream_queue);
            return Err(failure.into());
        }
        Ok(residency)
    }

    /// Takes the stream queue's, if the launch may share it.
    pub(super) fn join(
        stream_queue: &mut StreamQueue,
        shadows: &Shadows,
        joiner: Joiner,
    ) -> Option<Arc<Residency>> {
        stream_queue.residency.take_if(|residency| {
            let mut state = lock(&residency.state);
            state.only_kernel.take_if(|it| *it != joiner.kernel);
            state.is_busy = !state.is_closed
                && (!joiner.may_signal || state.only_kernel.is_some())
                && state.shadows.agree_with(shadows);
            state.is_busy
        })
    }

    /// Enqueues the copies that a launch needs, and that earlier ones have not made.
    pub(super) fn send(&self, shadows: &Shadows, stream_queue: &mut StreamQueue) -> Result<()> {
        let sent = &mut lock(&self.state).shadows;
        Ok(Arc::make_mut(sent).send_more(shadows, &self.shadower.context, stream_queue.queue())?)
    }

    /// Call this once the launch is enqueued, or has failed.
    pub(super) fn leave_in(self: Arc<Self>, stream_queue: &mut StreamQueue) {
        lock(&self.state).is_busy = false;
        self.changed.notify_all();
        stream_queue.residency = Some(self);
    }

    /// Lets no more launches join, and enqueues the return of the bytes.
    pub fn close(&self) {
        drop(self.closed());
    }

    fn closed(&self) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_while(lock(&self.state), |it| it.is_busy);
        let mut state = waited.unwrap_or_else(|it| it.into_inner());
        if !std::mem::replace(&mut state.is_closed, true) {
            let bring_back =
                self.shadower.bring_back(&state.shadows, true, self.vigil.clone(), &self.fault);
            if let Err(failure) = self.caller.call(&self.shadower.context, Box::new(bring_back)) {
                let _ = self.fault.set(failure.into());
                // It could never end a turn.
                state.shadows = Arc::default();
            }
            self.changed.notify_all();
        }
        state
    }

    /// Runs in the stream, before the first copy.
    fn start(&self, lingering: Duration) {
        drop(self.changed.wait_timeout_while(lock(&self.state), lingering, |it| !it.is_closed));
        let shadows = self.closed().shadows.clone();
        // A program may record an event between its last launch and its wait.
        self.vigil.iter().for_each(|it| it.leave(lingering / 10));
        self.shadower.take_turn(&shadows, true);
    }
}
