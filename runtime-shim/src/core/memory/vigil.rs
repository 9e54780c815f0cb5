//! Finds the round trips of managed memory during which nothing but kernels can change it.
//!
//! If the program's only thread waits in the runtime from before the first byte leaves until the
//! last is back, no store of the host's can be lost. The bytes then come back in one plain copy,
//! which takes a quarter as long as picking out those that the kernels changed.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use crate::core::device::DeviceState;
use crate::lock;
use crate::opencl::is_only_thread_now;

/// Fewer bytes than this come back sooner than the program's threads can be counted.
pub const FEWEST_BYTES: usize = 4 << 20;

/// Whether the program waits through one round trip.
#[derive(Default)]
pub struct Vigil {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    has_left: bool,
    is_kept: bool,
}

/// The thread that holds it must do nothing but wait for the device.
pub struct Keeper(Arc<Vigil>);

impl Vigil {
    /// Call this before the first byte is sent. It gives the program some time to begin its wait.
    pub(super) fn leave(&self, patience: Duration) {
        let waited = self.changed.wait_timeout_while(lock(&self.state), patience, |it| !it.is_kept);
        waited.unwrap_or_else(|it| it.into_inner()).0.has_left = true;
    }

    /// Does a job if the program has been waiting all along, and keeps it waiting meanwhile.
    pub(super) fn while_kept<T>(&self, job: impl FnOnce() -> T) -> Option<T> {
        let state = lock(&self.state);
        state.is_kept.then(job)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        lock(&self.0.state).is_kept = false;
    }
}

impl DeviceState {
    /// Call this before a wait for the device. Other streams and devices could write the memory, as
    /// other threads could.
    pub fn keep_vigil(&mut self) -> Option<Keeper> {
        let vigil = self.memory.shadower.take_vigil()?;
        let is_alone = !lock(&vigil.state).has_left
            && self.memory.shadower.is_of_only_device()
            && is_only_thread_now()
            && self.queues.all_pending().len() == 1;
        let mut state = lock(&vigil.state);
        state.is_kept = is_alone && !state.has_left;
        vigil.changed.notify_all();
        state.is_kept.then(|| Keeper(vigil.clone()))
    }
}
