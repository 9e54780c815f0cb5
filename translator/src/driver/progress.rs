//! Shows on a terminal how far a long build has come.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The kernels of all the files that this process translates, as far as they are known.
static KERNELS: AtomicU64 = AtomicU64::new(0);
static FINISHED: AtomicU64 = AtomicU64::new(0);

pub(super) fn add_kernels(count: usize) {
    KERNELS.fetch_add(count as u64, Relaxed);
}

pub(super) fn finish_kernel() {
    FINISHED.fetch_add(1, Relaxed);
}

/// Does the work. If that takes long, a line on standard error shows its progress until it ends.
#[cfg(feature = "cli")]
pub(super) fn shown<T>(verb: &str, subject: String, work: impl FnOnce() -> T) -> T {
    use indicatif::{ProgressBar, ProgressStyle};
    use std::io::IsTerminal;
    use std::sync::mpsc::{RecvTimeoutError::Timeout, channel};
    use std::time::Duration;

    const PATIENCE: Duration = Duration::from_secs(3);
    const REFRESH: Duration = Duration::from_millis(200);

    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, ended) = channel::<()>();
    let draw = move || {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let line = ProgressBar::new_spinner().with_style(style.expect("the template is ours"));
        let mut wait = PATIENCE;
        while ended.recv_timeout(wait) == Err(Timeout) {
            line.set_message(match (FINISHED.load(Relaxed), KERNELS.load(Relaxed)) {
                (finished, all) if finished == all => format!("compiling {subject}"),
                (finished, all) => format!("{verb} {subject}: {finished} of {all} kernels"),
            });
            line.tick();
            wait = REFRESH;
        }
        if wait == REFRESH {
            line.finish_and_clear();
        }
    };
    std::thread::scope(|scope| {
        // Without the thread there is only no line.
        let (_thread, _working) = (std::thread::Builder::new().spawn_scoped(scope, draw), working);
        work()
    })
}

/// A build script has no terminal.
#[cfg(not(feature = "cli"))]
pub(super) fn shown<T>(_verb: &str, _subject: String, work: impl FnOnce() -> T) -> T {
    work()
}
