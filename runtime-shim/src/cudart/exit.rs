//! Ends the process safely, whatever is still in flight.
//!
//! A driver tears itself down in exit handlers, and some of those are registered only as it
//! compiles. So the work is finished in the main thread's destructors, which run before any
//! handler. A handler of our own then finishes what is left, and turns later calls away.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{sessions, status};

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

struct MainThread;

impl Drop for MainThread {
    fn drop(&mut self) {
        finish_work();
    }
}

thread_local! {
    static MAIN_THREAD: MainThread = const { MainThread };
}

pub fn has_begun() -> bool {
    HAS_BEGUN.load(Ordering::Relaxed)
}

/// Call this once a device is open, so that our handler runs before the driver's.
pub fn prepare() {
    static REGISTERED: Once = Once::new();
    // SAFETY: the handler is a plain function that does not unwind.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(at_exit) });
    watch_main_thread();
}

/// Call this from a static constructor too, as the main thread may never use a device.
pub fn watch_main_thread() {
    // SAFETY: the calls have no preconditions.
    if unsafe { libc::gettid() == libc::getpid() } {
        let _ = MAIN_THREAD.try_with(|_| ());
    }
}

extern "C" fn at_exit() {
    finish_work();
    HAS_BEGUN.store(true, Ordering::Relaxed);
}

fn finish_work() {
    // A child of `fork` has the parent's queues, but not the threads that run them.
    for session in sessions::all_open().filter(|it| it.process == std::process::id()) {
        status(|| session.device.synchronize());
        session.device.wind_down();
    }
}
