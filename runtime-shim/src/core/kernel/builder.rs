//! Builds one variant of one kernel, from the cache if it is there.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::autotuner::Search;
use super::background::Background;
use super::binaries::{self, Binaries, Compiled};
use super::cache::{Cache, Key};
use super::facts::{Facts, Variant};
use super::fitting::OneItem;
use super::image_slots;
use super::options::Options;
use super::preload::{KernelSpec, PreloadCache};
use super::tuning_queue::{TuningQueue, priced};
use super::variants::Job;
use super::{ahead, joined_text, merged_blocks, split_grid};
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
#[derive(Clone)]
pub struct BuildRequest {
    lowering: Arc<Lowering>,
    pub variant: Variant,
    options: CString,
    pub key: Key,
}

pub struct Builder {
    context: Arc<Context>,
    cache: Option<Arc<Cache>>,
    binaries: Option<Arc<Binaries>>,
    preloaded: Mutex<PreloadCache>,
    /// Loads variants from the cache, and saves timings.
    pub(super) background: Background,
    pub(super) tuning: TuningQueue,
    /// Builds what no launch has asked for yet.
    pub(super) ahead: Background,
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
            _ => driver.miscompiles_barriers.then_some(OneItem::WhereNeeded),
        };
        let key = parts.into_iter().fold(Key::default().and(binaries::FORMAT), Key::and);
        let specialize = settings.specialize.unwrap_or(usual);
        let cache = settings.cache.as_deref().and_then(Cache::open).map(Arc::new);

        let specialize = match specialize {
            Specialize::Measure if !driver.is_thread_safe => Specialize::Off,
            other => other,
        };
        // A second compilation pays only where there are many variants to load.
        let stores_binaries = !driver.rebuilds_for_binary || specialize != Specialize::Off;
        let binaries = cache.clone().filter(|_| stores_binaries);
        let binaries = binaries.map(|cache| Arc::new(Binaries::new(cache, context.clone())));
        let (start, preloading) =
            (Instant::now(), binaries.as_ref().filter(|_| driver.is_thread_safe));
        let preloaded = preloading.map(|binaries| PreloadCache::load(binaries, key));
        if let (Some(profiler), Some(_)) = (&profiler, &preloaded) {
            profiler.add_host_work(Activity::new("load", "what the last run used", "cache"), start);
        }
        Builder {
            is_plain: settings.specialize == Some(Specialize::Off),
            thread_loops,
            driver,
            context: context.clone(),
            cache,
            binaries,
            // With no cache, every run would count as the first.
            tuning: TuningQueue::new(preloaded.as_ref().is_some_and(PreloadCache::is_empty)),
            preloaded: Mutex::new(preloaded.unwrap_or_default()),
            background: Background::default(),
            ahead: Background::with_threads(ahead::THREADS),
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

    /// Keeps jobs for launches, and drops those that one has asked for already. No launch can claim
    /// them until they have been prepared.
    pub(super) fn reserve(&self, jobs: &mut Vec<Arc<Job>>, prepare: impl FnOnce(&[Arc<Job>])) {
        let mut early = lock(&self.early);
        jobs.retain(|job| !early.contains_key(&job.order.key));
        prepare(jobs);
        early.extend(jobs.iter().map(|job| (job.order.key, Some(job.clone()))));
    }

    pub(super) fn claim(&self, key: Key) -> Option<Arc<Job>> {
        lock(&self.early).insert(key, None).flatten()
    }

    pub(super) fn is_cached(&self, order: &BuildRequest) -> bool {
        self.binaries.as_ref().is_some_and(|it| it.holds(order.key))
    }

    pub(super) fn build(&self, order: &BuildRequest) -> Result<Compiled> {
        let (start, BuildRequest { lowering, variant, options, key }) = (Instant::now(), order);
        let loaded = self.binaries.as_ref().and_then(|it| it.load(*key, options));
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

    /// Builds kernels that have the same options as one program, which spares the driver's fixed
    /// costs. `None` if it refuses that.
    pub(super) fn build_joined(&self, orders: &[BuildRequest]) -> Option<Compiled> {
        let (start, first) = (Instant::now(), orders.first()?);
        let texts = orders.iter().map(|it| self.text_of(it));
        let text = joined_text::join(texts, first.options.to_str().ok()?);
        let compiled = self.compile_text(&text, first);
        if let Some(profiler) = &self.profiler {
            let name = format!("{} small kernels", orders.len());
            profiler.add_host_work(Activity::new("build", &name, first.variant), start);
        }
        let refused =
            |it: &Error| self.log(&first.lowering, format_args!("cannot join others: {it}"));
        let compiled = compiled.inspect_err(refused).ok()?;
        for BuildRequest { lowering, variant, .. } in orders {
            self.log(lowering, format_args!("built {variant}, in a program of {}", orders.len()));
        }
        let parts = Vec::from_iter(orders.iter().map(|it| it.key));
        let key = first.key.and(text);
        self.binaries.iter().for_each(|it| it.store(key, &compiled, parts.clone()));
        Some(compiled)
    }

    fn text_of(&self, order: &BuildRequest) -> String {
        let Lowering { text, needs, .. } = &*order.lowering;
        let is_at_risk =
            || needs.iter().any(|it| it == Feature::Fp64.name()) && text.contains("fmod(");
        let correction = self.driver.fmod_correction.filter(|_| is_at_risk()).unwrap_or_default();
        let prelude = if order.variant.is_split() { split_grid::PRELUDE } else { "" };
        let images = order.variant.images().map(image_slots::prelude).unwrap_or_default();
        [correction, prelude, &images, text].concat()
    }

    fn compile(&self, order: &BuildRequest) -> Result<Compiled> {
        let mut text = self.text_of(order);
        if order.variant.is_merged() {
            let merged = merged_blocks::rewrite(&text, &order.lowering.manifest);
            text = merged.ok_or(Code::InvalidKernelImage)?;
        }
        let compiled = self.compile_text(&text, order)?;
        self.binaries.iter().for_each(|it| it.store(order.key, &compiled, Vec::new()));
        Ok(compiled)
    }

    fn compile_text(&self, text: &str, order: &BuildRequest) -> Result<Compiled> {
        let program = Program::from_text(&self.context, text)?;
        let (outcome, price) = priced(|| program.build(&order.options));
        outcome.map_err(|failure| {
            order.rejection(
                failure,
                &format!(" Its log:\n{}", program.log(&self.context).unwrap_or_default()),
            )
        })?;
        Ok(Compiled { program: program.into(), price, place: None })
    }

    pub(super) fn wait_until_stored(&self) {
        self.binaries.iter().for_each(|it| it.wait_until_stored());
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
        self.wait_until_stored();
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

    /// Only kernels that agree on this can be in one program.
    pub fn compatibility(&self) -> Key {
        let pragmas = joined_text::lasting_pragmas(&self.lowering.text);
        pragmas.into_iter().fold(Key::default().and(self.options.as_bytes()), Key::and)
    }

    fn spec(&self) -> Result<KernelSpec> {
        let manifest = &self.lowering.manifest;
        let name = CString::new(&*manifest.name).map_err(|_| Code::InvalidKernelImage)?;
        Ok(KernelSpec { options: self.options.clone(), name, arguments: manifest.arguments.len() })
    }

    pub fn kernel_of(&self, compiled: &Compiled) -> Result<opencl::Kernel> {
        let KernelSpec { name, arguments, .. } = self.spec()?;
        compiled.kernel(&name, arguments).map_err(|it| self.rejection(it, ""))
    }

    fn rejection(&self, Failure { call, status }: Failure, detail: &str) -> Error {
        let name = &self.lowering.manifest.cuda_name;
        let message =
            format!("the OpenCL driver rejected `{name}` ({call} gave {status}).{detail}");
        Code::InvalidKernelImage.because(message)
    }
}
