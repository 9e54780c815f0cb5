//! The builds of one kernel. Each is made when it is first wanted, and their number is bounded.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use super::ahead::Batch;
use super::binaries::Compiled;
use super::builder::{BuildRequest, Builder};
use super::facts::Variant;
use super::merged_blocks;
use super::tuning_queue::{Account, Compilation};
use crate::core::settings::Specialize;
use crate::error::Result;
use crate::manifest::Lowering;
use crate::opencl;

/// The most special variants that are built for one kernel merely in the hope of speed.
const MOST_VARIANTS: usize = 48;
/// Past this many, no launch waits for another.
const MOST_AWAITED: usize = 12;

/// How long a launch waits for the driver before it says so.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Built {
    pub kernel: opencl::Kernel,
    /// The version of the heap whose shared virtual memory was last declared to it.
    pub declared_heap: u64,
    /// The most work-items in a group of it.
    pub most_items: usize,
}

impl Built {
    fn new(builder: &Builder, kernel: opencl::Kernel) -> Built {
        Built { most_items: builder.most_items(&kernel), kernel, declared_heap: 0 }
    }
}

/// How far a variant has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// It waits in the tuning queue, perhaps for ever.
    Queued,
    Building,
    Ready,
    /// The driver rejects it, or the kernel has too many.
    Unavailable,
}

pub struct Variants {
    pub lowering: Arc<Lowering>,
    pub account: Arc<Account>,
    builds: Vec<Build>,
}

/// A failure is remembered too, so that it costs no second build.
struct Build {
    variant: Variant,
    job: Arc<Job>,
    built: Option<Result<Built>>,
}

/// Whichever thread comes to it first builds it, and any other waits.
pub struct Job {
    pub order: BuildRequest,
    /// The others with which it is first tried, and its place among them.
    pub batch: OnceLock<(Arc<Batch>, usize)>,
    has_begun: AtomicBool,
    program: OnceLock<Result<Compiled>>,
}

impl Job {
    pub fn new(order: BuildRequest) -> Job {
        Job { order, batch: OnceLock::new(), has_begun: false.into(), program: OnceLock::new() }
    }

    pub fn finish(&self, builder: &Builder) -> Result<&Compiled> {
        self.has_begun.store(true, Ordering::Relaxed);
        let joined = || self.batch.get().and_then(|(batch, place)| batch.finish(builder, *place));
        self.program
            .get_or_init(|| joined().map_or_else(|| builder.build(&self.order), Ok))
            .as_ref()
            .map_err(Clone::clone)
    }
}

/// It ends with its kernel.
struct QueuedJob {
    job: Weak<Job>,
    builder: Weak<Builder>,
    account: Arc<Account>,
    is_merged: bool,
}

impl Compilation for QueuedJob {
    fn account(&self) -> &Arc<Account> {
        &self.account
    }

    fn copies(&self) -> u32 {
        if self.is_merged { merged_blocks::COPIES } else { 1 }
    }

    fn has_begun(&self) -> bool {
        self.job.upgrade().is_none_or(|job| job.has_begun.load(Ordering::Relaxed))
    }

    fn run(&self) {
        if let (Some(job), Some(builder)) = (self.job.upgrade(), self.builder.upgrade())
            && let Ok(compiled) = job.finish(&builder)
        {
            self.account.note_price(compiled.price);
        }
    }
}

/// Waits for a build. If that takes long, it tells a user at a terminal why nothing is happening.
fn announced<T>(kernel: &str, wait: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return wait();
    }
    let (waiting, ended) = channel::<()>();
    let announce = move || {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            crate::report(format_args!(
                "the driver is compiling `{kernel}`, for this run and later ones"
            ));
        }
    };
    std::thread::scope(|scope| {
        let (_thread, _waiting) =
            (std::thread::Builder::new().spawn_scoped(scope, announce), waiting);
        wait()
    })
}

impl Variants {
    pub fn new(lowering: Lowering) -> Variants {
        Variants { lowering: Arc::new(lowering), account: Arc::default(), builds: Vec::new() }
    }

    /// Waits for a variant to be built.
    pub fn get(&mut self, builder: &Builder, variant: Variant) -> Result<&mut Built> {
        let index = self.position(variant).unwrap_or_else(|| self.add(builder, variant));
        let Build { job, built, .. } = &mut self.builds[index];
        let make = || {
            let finish = || job.finish(builder).inspect(|it| self.account.note_price(it.price));
            let name = &self.lowering.manifest.cuda_name;
            let compiled = announced(name, || builder.tuning.with_priority(finish))?;
            Ok(Built::new(builder, job.order.kernel_of(compiled)?))
        };
        built.get_or_insert_with(make).as_mut().map_err(|error| error.clone())
    }

    /// Whether a variant may be chosen. A special one is built to find out, if there is room.
    /// Where special variants are demanded, one that does not build is chosen too, and so reported.
    pub fn offers(&mut self, builder: &Builder, variant: Variant) -> bool {
        variant == Variant::General
            || self.has_room(variant, MOST_AWAITED)
                && (builder.specialize == Specialize::Always || self.get(builder, variant).is_ok())
    }

    /// Has a variant loaded in the background, or else compiled when that can be afforded.
    pub fn request(&mut self, builder: &Arc<Builder>, variant: Variant) -> Progress {
        let index = match self.position(variant) {
            Some(index) => index,
            None if !self.has_room(variant, MOST_VARIANTS) => return Progress::Unavailable,
            None => {
                let index = self.add(builder, variant);
                self.start(builder, &self.builds[index].job);
                index
            }
        };
        self.builds[index].progress()
    }

    fn start(&self, builder: &Arc<Builder>, job: &Arc<Job>) {
        if job.program.get().is_some() {
            return;
        }
        let (account, owner) = (self.account.clone(), Arc::downgrade(builder));
        let is_merged = job.order.variant.is_merged();
        let queued = QueuedJob { job: Arc::downgrade(job), builder: owner, account, is_merged };
        if builder.is_cached(&job.order) {
            job.has_begun.store(true, Ordering::Relaxed);
            builder.background.add(move || queued.run());
        } else {
            builder.tuning.add(queued);
        }
    }

    pub fn is_ready(&self, variant: Variant) -> bool {
        self.position(variant).is_some_and(|it| self.builds[it].progress() == Progress::Ready)
    }

    /// A built variant's place, which never changes, and its kernel.
    pub fn find_built(&self, variant: Variant) -> Option<(usize, &opencl::Kernel)> {
        let index = self.position(variant)?;
        Some((index, &self.builds[index].built.as_ref()?.as_ref().ok()?.kernel))
    }

    pub fn kernel_at(&mut self, index: usize) -> Option<&mut opencl::Kernel> {
        Some(&mut self.builds[index].built.as_mut()?.as_mut().ok()?.kernel)
    }

    fn add(&mut self, builder: &Builder, variant: Variant) -> usize {
        let order = builder.order(&self.lowering, variant);
        let early = (variant == Variant::General).then(|| builder.claim(order.key)).flatten();
        let (program, kernel) = builder.take_preloaded(&order).unzip();
        let job = match program {
            Some(compiled) => {
                self.account.note_price(compiled.price);
                Arc::new(Job {
                    has_begun: true.into(),
                    program: Ok(compiled).into(),
                    ..Job::new(order)
                })
            }
            None => early.unwrap_or_else(|| Arc::new(Job::new(order))),
        };
        let built = kernel.map(|it| Ok(Built::new(builder, it)));
        self.builds.push(Build { variant, job, built });
        self.builds.len() - 1
    }

    fn has_room(&self, variant: Variant, most: usize) -> bool {
        let special = self.builds.iter().filter(|it| it.variant != Variant::General);
        variant == Variant::General || self.position(variant).is_some() || special.count() < most
    }

    fn position(&self, variant: Variant) -> Option<usize> {
        self.builds.iter().position(|it| it.variant == variant)
    }
}

impl Build {
    fn progress(&self) -> Progress {
        match self.job.program.get() {
            None if self.job.has_begun.load(Ordering::Relaxed) => Progress::Building,
            None => Progress::Queued,
            Some(Ok(_)) => Progress::Ready,
            Some(Err(_)) => Progress::Unavailable,
        }
    }
}
