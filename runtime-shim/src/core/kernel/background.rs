//! A few threads for the work that no launch should wait for. They exist only while there is some.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use crate::lock;

/// They take at most half the cores, and by default at most this many.
const MOST_THREADS: usize = 4;
/// A driver's compiler expects the stack of a main thread.
const STACK_BYTES: usize = 16 << 20;

pub struct Background(Arc<Shared>, usize);

impl Default for Background {
    fn default() -> Self {
        Self::with_threads(MOST_THREADS)
    }
}

#[derive(Default)]
struct Shared {
    jobs: Mutex<Jobs>,
    thread_ended: Condvar,
}

#[derive(Default)]
struct Jobs {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
    is_closed: bool,
}

impl Background {
    pub fn with_threads(most: usize) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Self(Arc::default(), (cores / 2).clamp(1, most))
    }

    /// How many jobs may run at once.
    pub fn most(&self) -> usize {
        self.1
    }

    /// The job may never run, so nothing must depend on it.
    pub fn add(&self, job: impl FnOnce() + Send + 'static) {
        let mut jobs = lock(&self.0.jobs);
        if jobs.is_closed {
            return;
        }
        jobs.waiting.push_back(Box::new(job));
        if jobs.threads < self.1 {
            let (shared, thread) = (self.0.clone(), crate::opencl::own_thread("build"));
            jobs.threads +=
                usize::from(thread.stack_size(STACK_BYTES).spawn(move || shared.work()).is_ok());
        }
    }

    /// Waits for every job.
    pub fn wait(&self) {
        drop(self.0.thread_ended.wait_while(lock(&self.0.jobs), |jobs| jobs.threads > 0));
    }

    /// Waits for the jobs that have begun, and drops all others from now on.
    pub fn close(&self) {
        let mut jobs = lock(&self.0.jobs);
        jobs.is_closed = true;
        jobs.waiting.clear();
        drop(jobs);
        self.wait();
    }
}

impl Shared {
    fn work(&self) {
        loop {
            let mut jobs = lock(&self.jobs);
            let Some(job) = jobs.waiting.pop_front() else {
                jobs.threads -= 1;
                return self.thread_ended.notify_all();
            };
            drop(jobs);
            // A panic would leave whoever waits for this thread waiting for ever.
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
        }
    }
}
