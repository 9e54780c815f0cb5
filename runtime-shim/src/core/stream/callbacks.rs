//! Runs host functions in stream order, on a thread that each stream gets when it first needs one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use crate::error::{Code, Result};
use crate::opencl::{Context, Event, Failure, Queue};

/// A host function. It is told whether the driver ran the commands before it.
pub type Callback = Box<dyn FnOnce(Result<(), Failure>) + Send>;

struct Job {
    after: Arc<Event>,
    callback: Callback,
    /// What the stream's later work waits for.
    user_event: Arc<Event>,
}

/// The thread ends when every copy of this is dropped and its jobs are done.
#[derive(Clone)]
pub struct Worker(Sender<Job>);

impl Worker {
    pub fn start() -> Result<Worker> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let thread = crate::opencl::own_thread("stream").stack_size(8 << 20);
        match thread.spawn(move || jobs.into_iter().for_each(Job::run)) {
            Ok(_) => Ok(Worker(sender)),
            Err(error) => {
                Err(Code::OperatingSystem.because(format!("cannot start a thread: {error}")))
            }
        }
    }
}

/// A way to add a host function to a queue, which needs no lock.
pub struct Caller {
    pub(super) queue: Arc<Queue>,
    pub(super) worker: Worker,
}

impl Caller {
    /// Gives the events before the function and after it. If this fails, it may yet run.
    pub fn call(&self, context: &Context, callback: Callback) -> Result<[Arc<Event>; 2], Failure> {
        let (end, after) = (Arc::new(Event::user_event(context)?), Arc::new(self.queue.mark()?));
        // The barrier goes in before the user event can open: some drivers miss an opening
        // meanwhile.
        let outcome = self.queue.wait_for(&end);
        let job = Job { after: after.clone(), callback, user_event: end.clone() };
        self.worker.0.send(job).expect("the thread outlives its sender");
        outcome.map(|()| [after, end])
    }
}

impl Job {
    fn run(self) {
        let status = self.after.wait();
        // A panic has been reported by now, and must not leave the stream waiting for ever.
        let _ = catch_unwind(AssertUnwindSafe(|| (self.callback)(status)));
        let _ = self.user_event.complete();
    }
}
