//! Builds one variant of one kernel, from the cache if it is there.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ffi::{CStr, CString};
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::autotuner::Search;
use super::background::Background;
use super::cache::{Binary, Cache, Key};
use super::facts::{Facts, Variant};
use super::fitting::OneItem;
use super::options::Options;
use super::preload::{KernelSpec, PreloadCache};
use super::tuning_queue::{TuningQueue, priced};
use super::variants::Job;
use super::{ahead, split_grid};
use crate::core::discovery::DeviceInfo;
use crate::core::features::Feature;
use crate::core::profile::{Activity, Profiler};
use crate::core::settings::{Settings, Specialize, ThreadLoops};
use crate::error::{Code, Error, Result};
use crate::lock;
use crate::manifest::Lowering;
use crate::opencl::drivers::Driver;
use crate::opencl::{self, Context, DeviceKind, Failure, Program};

/// Everything that goes into one build.
pub struct BuildRequest {
    lowering: Arc<Lowering>,
    variant: Variant,
    options: CString,
    pub key: Key,
}

pub struct Compiled {
    pub program: Program,
    /// How long the driver took, in this run or the one that cached it.
    pub price: Duration,
}

impl Compiled {
    pub fn load(context: &Context, entry: &[u8], options: &CStr) -> Option<Compiled> {
        let Binary { price, bytes } = Binary::of(entry)?;
        Some(Compiled { program: Program::load(context, bytes, options).ok()?, price })
    }
}

pub struct Builder {
    context: Arc<Context>,
    cache: Option<Arc<Cache>>,
    stores_binaries: bool,
    preloaded: Mutex<PreloadCache>,
    /// Loads variants from the cache, and saves timings.
    pub(super) background: Background,
    pub(super) tuning: TuningQueue,
    /// Builds what no launch has asked for yet.
    pub(super) ahead: Background,
    /// Writes binaries to the cache. Unlike a build in the background, none of that is dropped.
    storing: Background,
    /// The general variants that were begun before a launch wanted them. `None` once one has.
    early: Mutex<BTreeMap<Key, Option<Arc<Job>>>>,
    /// Each is saved at the end, when its last launches have run.
    searches: Mutex<Vec<Arc<Mutex<Search>>>>,
    profiler: Option<Arc<Profiler>>,
    pub(super) specialize: Specialize,
    /// Whether the user has turned specialisation off.
    is_plain: bool,
    /// When one work-item runs a block. `None` for never.
    pub(super) thread_loops: Option<OneItem>,
    driver: &'static Driver,
    /// Stands for this runtime, the device and its driver.
    key: Key,
    options: Options,
    logs: bool,
}

impl Builder {
    pub fn new(
        info: &DeviceInfo,
        context: &Arc<Context>,
        settings: &Settings,
        profiler: Option<Arc<Profiler>>,
        heap_hooks: Vec<String>,
    ) -> Builder {
        let parts =
            [env!("CARGO_PKG_VERSION"), &info.platform, &info.name, &info.properties.version];
        let usual =
            if info.kind == DeviceKind::Gpu { Specialize::Measure } else { Specialize::Off };
        let driver = info.driver();
        let is_cpu = info.kind == DeviceKind::Cpu && driver.gains_by_thread_loops;
        let thread_loops = match settings.thread_loops {
            ThreadLoops::Always => Some(OneItem::Always),
            ThreadLoops::WhereFaster if is_cpu && !settings.portable => Some(OneItem::WhereFaster),
            ThreadLoops::WhereFaster if is_cpu => Some(OneItem::WhereBuiltSooner),
            _ => None,
        };
        let key = parts.into_iter().fold(Key::default().and(Binary::FORMAT), Key::and);
        let specialize = settings.specialize.unwrap_or(usual);
        let cache = settings.cache.as_deref().and_then(Cache::open).map(Arc::new);

        let specialize = match specialize {
            Specialize::Measure if !driver.is_thread_safe => Specialize::Off,
            other => other,
        };
        // A second compilation pays only where there are many variants to load.
        let stores_binaries = !driver.rebuilds_for_binary || specialize != Specialize::Off;
        let (start, preloading) =
            (Instant::now(), cache.as_ref().filter(|_| stores_binaries && driver.is_thread_safe));
        let preloaded = preloading.map(|cache| PreloadCache::load(cache, key, context));
        if let (Some(profiler), Some(_)) = (&profiler, &preloaded) {
            profiler.add_host_work(Activity::new("load", "what the last run used", "cache"), start);
        }
        Builder {
            is_plain: settings.specialize == Some(Specialize::Off),
            thread_loops,
            driver,
            context: context.clone(),
            cache,
            stores_binaries,
            // With no cache, every run would count as the first.
            tuning: TuningQueue::new(preloaded.as_ref().is_some_and(PreloadCache::is_empty)),
            preloaded: Mutex::new(preloaded.unwrap_or_default()),
            background: Background::default(),
            ahead: Background::with_threads(ahead::THREADS),
            storing: Background::default(),
            early: Mutex::default(),
            searches: Mutex::default(),
            profiler,
            specialize,
            key,
            options: Options::new(info, settings, heap_hooks),
            logs: settings.log,
        }
    }

    pub(super) fn log(&self, lowering: &Lowering, what: fmt::Arguments) {
        if self.logs {
            crate::report(format_args!("{}: {what}", lowering.manifest.cuda_name));
        }
    }

    /// The variants of a lowering with thread loops that a launch may use, best first. It must be
    /// built for its block anyway, so `restrict` costs no further build.
    pub(super) fn looped_variants(&self, facts: Facts) -> impl Iterator<Item = Variant> {
        let is_allowed = move |variant: &Variant| match *variant {
            Variant::General => false,
            _ if self.is_plain => *variant == facts.of_shape(),
            _ => self.specialize == Specialize::Always || variant.values().is_empty(),
        };
        facts.variants().rev().filter(is_allowed)
    }

    /// The most work-items that a group of a built kernel may have.
    pub(super) fn most_items(&self, kernel: &opencl::Kernel) -> usize {
        let known =
            kernel.most_items(&self.context).ok().filter(|_| self.driver.reports_kernel_limits);
        known.unwrap_or(usize::MAX)
    }

    pub(super) fn order(&self, lowering: &Arc<Lowering>, variant: Variant) -> BuildRequest {
        let options = self.options.of(lowering, variant);
        let key = self.key.and(&lowering.text).and(options.as_bytes());
        BuildRequest { lowering: lowering.clone(), variant, options, key }
    }

    pub(super) fn take_preloaded(
        &self,
        order: &BuildRequest,
    ) -> Option<(Compiled, opencl::Kernel)> {
        let program = lock(&self.preloaded).take_program(order.key, order.spec().ok()?)?;
        self.log(&order.lowering, format_args!("loaded {}", order.variant));
        Some(program)
    }

    /// Whether this executable has launched kernels before, which are then preloaded.
    pub(super) fn has_run_before(&self) -> bool {
        !lock(&self.preloaded).is_empty()
    }

    /// Builds it and keeps it for a launch, unless one has asked for it already.
    pub(super) fn build_early(&self, order: BuildRequest) {
        let job = match lock(&self.early).entry(order.key) {
            Entry::Vacant(entry) => entry.insert(Some(Arc::new(Job::new(order)))).clone(),
            Entry::Occupied(_) => None,
        };
        job.iter().for_each(|job| _ = self.tuning.with_priority(|| job.finish(self)));
    }

    pub(super) fn claim(&self, key: Key) -> Option<Arc<Job>> {
        lock(&self.early).insert(key, None).flatten()
    }

    pub(super) fn is_cached(&self, order: &BuildRequest) -> bool {
        self.cache.as_ref().is_some_and(|cache| cache.holds(order.key))
    }

    pub(super) fn build(&self, order: &BuildRequest) -> Result<Compiled> {
        let (start, BuildRequest { lowering, variant, options, key }) = (Instant::now(), order);
        let entry = self.cache.as_ref().and_then(|cache| cache.load(*key));
        let loaded = entry.and_then(|it| Compiled::load(&self.context, &it, options));
        let (kind, done) = if loaded.is_some() { ("load", "loaded") } else { ("build", "built") };
        let outcome = loaded.map_or_else(|| self.compile(order), Ok);
        match &outcome {
            Ok(_) => self.log(lowering, format_args!("{done} {variant}")),
            Err(error) => self.log(lowering, format_args!("cannot build {variant}: {error}")),
        }
        if let Some(profiler) = &self.profiler {
            profiler
                .add_host_work(Activity::new(kind, &lowering.manifest.cuda_name, variant), start);
        }
        outcome
    }

    fn compile(&self, order: &BuildRequest) -> Result<Compiled> {
        let Lowering { text, needs, .. } = &*order.lowering;
        let is_at_risk =
            || needs.iter().any(|it| it == Feature::Fp64.name()) && text.contains("fmod(");
        let correction = self.driver.fmod_correction.filter(|_| is_at_risk()).unwrap_or_default();
        let prelude = if order.variant.is_split() { split_grid::PRELUDE } else { "" };
        let program = Program::from_text(&self.context, &[correction, prelude, text].concat())?;
        let (outcome, price) = priced(|| program.build(&order.options));
        outcome.map_err(|failure| {
            order.rejection(
                failure,
                &format!(" Its log:\n{}", program.log(&self.context).unwrap_or_default()),
            )
        })?;
        if self.stores_binaries
            && let Some(cache) = self.cache.clone()
            && let Ok(bytes) = program.binary()
        {
            let key = order.key;
            self.storing.add(move || cache.store(key, &Binary { price, bytes: &bytes }.entry()));
        }
        Ok(Compiled { program, price })
    }

    /// Begins a search, or goes on with that of earlier runs.
    pub(super) fn open_search(&self, key: Key, facts: Facts) -> Arc<Mutex<Search>> {
        let stored =
            lock(&self.preloaded).take_json(key).or_else(|| self.cache.as_ref()?.load(key));
        let timings = stored.and_then(|it| serde_json::from_slice(&it).ok());
        let search = Arc::new(Mutex::new(Search::new(facts, key, timings.unwrap_or_default())));
        let mut searches = lock(&self.searches);
        // Only this list is left holding the searches of a kernel that was dropped.
        for ended in searches.extract_if(.., |it| Arc::strong_count(it) == 1) {
            self.save_soon(&ended);
        }
        searches.push(search.clone());
        search
    }

    pub(super) fn save_soon(&self, search: &Arc<Mutex<Search>>) {
        if let Some(cache) = self.cache.clone() {
            let search = search.clone();
            self.background.add(move || lock(&search).save(&cache));
        }
    }

    /// Ends the work in the background, and leaves the next run what this one has learnt.
    pub fn finish(&self) {
        self.ahead.close();
        self.background.close();
        self.tuning.close();
        self.storing.wait();
        if let Some(cache) = &self.cache {
            let searches = lock(&self.searches).clone();
            searches.iter().for_each(|search| lock(search).save(cache));
            lock(&self.preloaded).save(cache);
        }
    }
}

impl BuildRequest {
    pub fn text_bytes(&self) -> usize {
        self.lowering.text.len()
    }

    fn spec(&self) -> Result<KernelSpec> {
        let manifest = &self.lowering.manifest;
        let name = CString::new(&*manifest.name).map_err(|_| Code::InvalidKernelImage)?;
        Ok(KernelSpec { options: self.options.clone(), name, arguments: manifest.arguments.len() })
    }

    pub fn kernel_of(&self, program: &Program) -> Result<opencl::Kernel> {
        let KernelSpec { name, arguments, .. } = self.spec()?;
        program.kernel(&name, arguments).map_err(|it| self.rejection(it, ""))
    }

    fn rejection(&self, Failure { call, status }: Failure, detail: &str) -> Error {
        let name = &self.lowering.manifest.cuda_name;
        let message =
            format!("the OpenCL driver rejected `{name}` ({call} gave {status}).{detail}");
        Code::InvalidKernelImage.because(message)
    }
}
