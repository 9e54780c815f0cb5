//! Tells the program's threads from the drivers' and our own.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use crate::lock;

/// How the name of each of our threads begins.
const OURS: &str = "culantro-";
/// A new thread has its parent's name until it first runs.
const TIME_TO_START: Duration = Duration::from_millis(50);

static DRIVERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// For a thread of the runtime's own.
pub fn own_thread(job: &str) -> thread::Builder {
    thread::Builder::new().name(format!("{OURS}{job}"))
}

/// Makes calls in which a driver may start threads.
pub(super) fn while_driver_starts<R>(start: impl FnOnce() -> R) -> R {
    let (before, result) = (all(), start());
    lock(&DRIVERS).extend(all().difference(&before).cloned());
    result
}

/// Whether the caller is known to be the program's only thread.
pub fn is_only_thread() -> bool {
    is_only_thread_now() || {
        thread::sleep(TIME_TO_START);
        is_only_thread_now()
    }
}

/// The same, but it may take a new thread of ours for one of the program's.
pub fn is_only_thread_now() -> bool {
    let is_ours = |it: &&PathBuf| {
        fs::read_to_string(it.join("comm")).ok().is_none_or(|name| name.starts_with(OURS))
    };
    all().difference(&lock(&DRIVERS)).filter(|it| !is_ours(it)).count() == 1
}

fn all() -> BTreeSet<PathBuf> {
    fs::read_dir("/proc/self/task").into_iter().flatten().flatten().map(|it| it.path()).collect()
}
