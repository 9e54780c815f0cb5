//! Kernels and their launches. Once a kernel is warm, a plain launch allocates nothing.

mod ahead;
mod arguments;
mod autotuner;
mod background;
mod binaries;
mod builder;
mod cache;
mod children;
mod choice;
mod cooperation;
mod facts;
mod fitting;
mod host_memory;
mod image_slots;
mod joined_text;
mod large_shared;
mod launch_cache;
mod limits;
mod merged_blocks;
mod native;
mod needs;
mod options;
mod preload;
mod real_addresses;
mod registers;
mod spilling;
mod split_grid;
mod tuning_queue;
mod variants;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

pub use arguments::Parameters;
use arguments::Sources;
use autotuner::{Autotuner, Choice, Sample};
pub(crate) use builder::Builder;
pub(crate) use cache::{Cache, Key};
use children::Children;
use facts::{BufferUse, Variant};
use fitting::{Fit, GroupLimits, OneItem};
use host_memory::{NO_LIMIT, has_waits};
use launch_cache::{LaunchCache, LaunchPlan};
pub use limits::{Dim3, Launch};
use native::NativeForm;
use needs::sized_lowerings;
use real_addresses::Demands;
pub(crate) use spilling::SharedBuffer;
use spilling::{Batches, Refusal};
use variants::{Built, Variants};

use crate::core::device::Device;
use crate::core::device_log::LoggerId;
use crate::core::discovery::DevicePath;
use crate::core::memory::Address;
use crate::core::module::Module;
use crate::core::profile::Activity;
use crate::core::stream::{HostWait, Stream, Timing};
use crate::error::{Code, Result};
use crate::lock;
use crate::manifest::{EmbeddedKernel, KernelManifest, Lowering, Source};
use crate::opencl::process::Compiling;
use crate::opencl::{DeviceKind, Failure, Queue};

/// A kernel on a device. It is built when it is first launched.
pub struct Kernel {
    module: Module,
    /// That of the best lowering.
    manifest: Arc<KernelManifest>,
    max_dynamic_shared: AtomicUsize,
    /// Held from choosing a variant to enqueueing it, and taken before the device's lock.
    launcher: Mutex<Launcher>,
    children: Option<Children>,
}

struct Launcher {
    /// One for each lowering that the device can run, best first.
    forms: Vec<Form>,
    room: GroupLimits,
    cache: LaunchCache,
}

/// One lowering of a kernel. Its description and its builds are borrowed apart.
struct Form {
    manifest: Arc<KernelManifest>,
    variables: Vec<(u32, Address)>,
    demands: Demands,
    builds: Builds,
}

struct Builds {
    variants: Variants,
    native: Option<NativeForm>,
    autotuner: Autotuner,
    /// Set if it writes to the device log.
    logger: Option<LoggerId>,
    /// Kept only for its capacity.
    buffer_uses: Vec<BufferUse>,
}

impl Form {
    fn new(module: &Module, lowering: Lowering) -> Result<Form> {
        let manifest = Arc::new(lowering.manifest.clone());
        let mut variables = Vec::new();
        for argument in &manifest.arguments {
            let (variable, (address, _)) = match argument.source {
                Source::Variable { variable, usage } if !usage.writes => {
                    (variable, module.watched_variable(variable as usize)?)
                }
                Source::Variable { variable, .. } | Source::VariableAddress { variable } => {
                    (variable, module.variable(variable as usize)?)
                }
                _ => continue,
            };
            variables.push((variable, address));
        }
        let logs = manifest.arguments.iter().any(|it| it.source == Source::Records);
        let logger = logs.then(|| module.device().state_despite_fault().log.register(&manifest));
        let (native, demands) =
            (NativeForm::of(module.device(), &lowering.needs), Demands::of(&lowering));
        let (variants, autotuner) = (Variants::new(lowering), Autotuner::default());
        let builds = Builds { variants, native, autotuner, logger, buffer_uses: Vec::new() };
        Ok(Form { manifest, variables, demands, builds })
    }
}

impl Launcher {
    fn manifests(&self) -> impl Iterator<Item = &KernelManifest> {
        self.forms.iter().map(|form| &*form.manifest)
    }

    /// The best lowering that can run a launch.
    fn fit(&mut self, device: &Device, launch: Launch, may_be_native: bool) -> Option<Fit> {
        let best = self.room.fit(self.manifests(), launch)?;
        let Builds { native, variants, .. } = &mut self.forms[best.lowering].builds;
        if native.as_mut().is_none_or(|it| may_be_native && it.can_run(device, variants, launch)) {
            return Some(best);
        }
        let next = self.room.fit(self.manifests().skip(1), launch)?;
        Some(Fit { lowering: next.lowering + 1, ..next })
    }

    /// The general variant of the best lowering, unless that has too little room to be built.
    fn general(&mut self, device: &Device) -> Result<Option<&mut Built>> {
        let _compiling = Compiling::begin();
        let fit = self.fit(device, Launch::new(1, 1), true).filter(|it| it.group.is_none());
        let builder = device.builder();
        fit.map(|it| self.forms[it.lowering].builds.variants.get(builder, Variant::General))
            .transpose()
    }
}

impl Kernel {
    pub(crate) fn new(module: &Module, embedded: &EmbeddedKernel) -> Result<Kernel> {
        let info = module.device().info();
        let forms = sized_lowerings(info, embedded)?.into_iter().map(|it| Form::new(module, it));
        let forms: Vec<Form> = forms.collect::<Result<_>>()?;
        let manifest = forms[0].manifest.clone();
        let is_queue =
            |it: &&(u32, Address)| module.name_of(it.0 as usize).contains(children::VARIABLE);
        Ok(Kernel {
            children: forms[0].variables.iter().find(is_queue).map(|it| Children::new(it.1)),
            module: module.clone(),
            max_dynamic_shared: limits::usual_dynamic_shared(&manifest).into(),
            launcher: Mutex::new(Launcher {
                forms,
                room: GroupLimits::of(info),
                cache: LaunchCache::default(),
            }),
            manifest,
        })
    }

    /// What it takes.
    pub fn manifest(&self) -> &KernelManifest {
        &self.manifest
    }

    /// Builds it now, as its first launch otherwise would.
    pub fn build(&self) -> Result<()> {
        lock(&self.launcher).general(self.device()).map(drop)
    }

    /// The bytes of private memory that a thread needs. The kernel is built to find out.
    pub fn private_bytes(&self) -> Result<usize> {
        let (device, mut launcher) = (self.device(), lock(&self.launcher));
        let Some(built) = launcher.general(device)? else { return Ok(0) };
        Ok(built.kernel.private_bytes(device.context())? as usize)
    }

    /// Starts the kernel in a stream. It returns at once, unless the kernel launches others, or has
    /// a system fence or system atomics and writes memory that has to be shadowed.
    ///
    /// # Safety
    /// On some devices kernels run in this process. This one must stay within its allocations.
    #[doc(hidden)]
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        launch: Launch,
        parameters: &dyn Parameters,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the kernel.
        unsafe {
            match &self.children {
                Some(children) => children.run(self, stream, launch, parameters),
                None => self.launch_grid(stream, launch, parameters),
            }
        }
    }

    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn launch_grid(
        &self,
        stream: &Stream,
        launch: Launch,
        parameters: &dyn Parameters,
    ) -> Result<()> {
        if stream.device != *self.device() {
            return Err(Code::InvalidResourceHandle.into());
        }
        self.validate(launch)?;
        stream.throttle();
        let launcher = &mut *lock(&self.launcher);
        // SAFETY: the caller vouches for the kernel.
        if unsafe { self.launch_cached(launcher, stream, launch, parameters) }.is_some() {
            return Ok(());
        }
        let _compiling = Compiling::begin();
        let (asked, mut thread_loops) = (launch, self.device().builder().thread_loops);
        let mut may_be_native = true;
        loop {
            let one_item = thread_loops
                .and_then(|it| launcher.room.fit_one_item(launcher.manifests(), launch, it));
            if one_item.is_none() && thread_loops == Some(OneItem::Always) {
                return Err(self.lack_of_thread_loops());
            }
            let fit = one_item.or_else(|| launcher.fit(self.device(), launch, may_be_native));
            let fit = fit.ok_or_else(|| self.lack_of_room())?;
            let Form { manifest, variables, demands, builds } = &mut launcher.forms[fit.lowering];
            let launch = if fit.group == Some(1) {
                launch.without_redundant_threads(manifest)
            } else {
                launch
            };
            let mut sources = Sources {
                manifest,
                launch: launch.without_blocks_in_turn(manifest),
                cooperative_grid: if launch.is_cooperative { launch.grid } else { [0; 3] },
                parameters,
                variables,
                avoids_host_memory: false,
                may_merge: manifest.can_merge_blocks && self.may_gain_by_merging(launch),
                constants: self.module.known_values().snapshot(&manifest.passable_constants),
            };
            if self.may_shadow_real_addresses() {
                let state = &mut *self.device().state()?;
                sources.avoids_host_memory =
                    sources.must_avoid_host_memory(&state.memory, *demands)?;
                if sources.needs_shadow_table(state)? && builds.add_shadow_table() {
                    launcher.cache = LaunchCache::default();
                }
            }
            if builds.native.as_ref().is_some_and(|it| it.needs_device_memory) {
                let state = &mut *self.device().state()?;
                let ambiguous = sources.gather_ambiguous(state)?;
                if manifest.follows_addresses {
                    state.gather_heap()?;
                }
                if sources.find_host_memory(&state.memory, &ambiguous)?.may_poll_shared {
                    may_be_native = false;
                    continue;
                }
            }
            let is_optional = one_item.is_some()
                && thread_loops != Some(OneItem::Always)
                && !launcher.room.needs_one_item(manifest);
            let Some(choice) = self.choose(builds, &sources, fit, is_optional)? else {
                thread_loops = None;
                continue;
            };
            // SAFETY: the caller vouches for the kernel.
            let error = match unsafe { self.run_any_variant(builds, choice, stream, &sources) } {
                Ok(None) => return Ok(()),
                Ok(Some(plan)) => {
                    launcher.cache.remember(
                        asked,
                        (fit.lowering, &builds.variants),
                        plan,
                        &sources,
                    );
                    return Ok(());
                }
                Err(error) => error,
            };
            // After a kernel has faulted, a driver may refuse anything. That is the error to give.
            stream.is_done()?;
            if matches!(error.code(), Code::LaunchOutOfResources | Code::InvalidKernelImage)
                && launcher.room.refuse_declared(manifest)
            {
                continue;
            }
            if error.code() != Code::LaunchOutOfResources {
                return Err(error);
            }
            if !launcher.room.narrow(manifest, fit, launch) {
                return Err(self.lack_of_room());
            }
        }
    }

    pub(crate) fn module(&self) -> &Module {
        &self.module
    }

    fn device(&self) -> &Device {
        self.module.device()
    }

    fn may_shadow_real_addresses(&self) -> bool {
        let info = self.device().info();
        info.path == DevicePath::Svm && info.kind != DeviceKind::Cpu
    }

    fn submit(&self, queue: &Queue) -> Result<(), Failure> {
        if self.device().info().driver().needs_flush { queue.flush() } else { Ok(()) }
    }

    /// Whether the grid has more work-items along x than the driver takes at once.
    fn is_too_long(&self, sources: &Sources, group: Option<u32>) -> bool {
        sources.launch.range(group)[0][0] > self.device().info().driver().max_global_size
            && self.batches(sources).is_none()
    }

    fn batches(&self, sources: &Sources) -> Option<Batches> {
        Batches::of(sources.manifest, sources.launch, self.device().info().properties.compute_units)
    }

    /// A variant may have gone stale, or need more registers than the plainest; and the general
    /// kernel may need more than a large block has, unless it is built for one.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn run_any_variant(
        &self,
        builds: &mut Builds,
        choice: Choice,
        stream: &Stream,
        sources: &Sources,
    ) -> Result<Option<LaunchPlan>> {
        // SAFETY: the caller vouches for the kernel.
        let run =
            |builds: &mut Builds, choice| unsafe { self.run(builds, choice, stream, sources) };
        match run(builds, choice) {
            Err(error) if error.code() == Code::LaunchOutOfResources => {
                builds.autotuner.abandon(choice.variant);
                let other = match choice.variant {
                    Variant::General => Variant::for_block(sources.launch.block),
                    Variant::Special(facts) if facts.group.is_some() => facts.of_shape(),
                    Variant::Special(_) => Variant::General,
                };
                run(builds, Choice::for_now(other))
            }
            outcome => outcome,
        }
    }

    /// An error means that nothing ran, or is sticky. If the kernel itself fails, a later call
    /// reports that.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn run(
        &self,
        builds: &mut Builds,
        Choice { variant, is_timed, rests_on }: Choice,
        stream: &Stream,
        sources: &Sources,
    ) -> Result<Option<LaunchPlan>> {
        let (device, &Sources { manifest, launch, .. }) = (self.device(), sources);
        let has_table = builds.has_shadow_table();
        let built = builds.variants.get(device.builder(), variant)?;
        let range = variant.range(launch);
        let mut guard = device.state()?;
        let state = &mut *guard;
        let ambiguous = sources.gather_ambiguous(state)?;
        if manifest.follows_addresses {
            state.gather_heap()?;
        }
        // Allocations may have been merged since the choice, which moves pointers' offsets.
        let fixed = variant.values();
        let is_stale = !fixed.is_empty() && !fixed.follow_from(&sources.values(&state.memory))
            || variant.segments().is_some_and(|most| Some(most) < state.memory.segments(manifest))
            || variant.textures().is_some_and(|it| Some(it) != state.memory.texture_modes())
            || variant.images().is_some_and(|it| Some(it) != state.memory.images.slots());
        let is_whole = !variant.is_split() && self.is_too_long(sources, variant.group());
        let native = builds.native.as_ref();
        let splits_warps = native.is_some_and(|it| !it.holds_warps(device, built, range[1]));
        if is_stale
            || is_whole
            || splits_warps
            || range[1].iter().product::<usize>() > built.most_items
        {
            return Err(Code::LaunchOutOfResources.into());
        }
        let host_memory = sources.find_host_memory(&state.memory, &ambiguous)?;
        let (context, shadows) = (device.context(), &host_memory.shadows);
        sources.declare_blocks(state, built, shadows, context)?;
        let table =
            has_table.then(|| real_addresses::shadow_table(shadows, context)).transpose()?;
        let may_wait_for_host = host_memory.may_poll_shared && has_waits(manifest);
        let may_clash = host_memory.may_clash(manifest);
        let can_wait = (manifest.has_system_fence || may_clash)
            && !may_wait_for_host
            && !state.queues.may_wait_for_host();
        let must_wait = host_memory.guard_flags(manifest, can_wait)? || may_clash && can_wait;
        let limit = host_memory.wait_limit(device.info());
        let is_silent = manifest.needs_records_only_for_limit && limit == NO_LIMIT;
        let logger = builds.logger.filter(|_| !is_silent);
        let log_arguments =
            logger.map(|it| state.log_arguments(stream.id, it, limit)).transpose()?;
        let (kernel, log_arguments) = (&mut built.kernel, log_arguments.as_ref());
        let bound =
            sources.bind((kernel, variant), context, &mut state.memory, log_arguments, table)?;
        let (stream_queue, batches) = (state.queues.begin(stream.id)?, self.batches(sources));
        if let Some(batches) = batches {
            batches.bind(manifest, kernel, device.context(), &mut stream_queue.shared_buffer)?;
        }
        let first_batch = batches.and_then(|_| stream.start_timing(stream_queue));
        let timing = match device.profiler() {
            Some(_) => Timing::FromNowOn,
            None if is_timed => Timing::Once,
            None => Timing::Unneeded,
        };
        stream_queue.set_timing(device.context(), timing)?;
        let after = if may_wait_for_host { stream_queue.pending()? } else { None };
        let wants_event =
            timing != Timing::Unneeded || log_arguments.is_some() || may_wait_for_host;
        let joiner = host_memory.joiner(manifest, launch);
        let on_device =
            host_memory.shadows.copy_in(&state.memory, stream_queue, &state.fault, joiner)?;
        let can_repeat = !wants_event && batches.is_none() && on_device.is_none();
        let queue = stream_queue.queue();
        let most_items = device.info().driver().max_global_size;
        // SAFETY, for each: the caller vouches for the kernel.
        let ran = match batches {
            None if variant.is_split() => unsafe {
                split_grid::run(kernel, queue, range, most_items, wants_event)
            },
            None => unsafe { queue.run(kernel, range, wants_event) }.map_err(Refusal::First),
            Some(it) => unsafe { it.run(manifest, kernel, queue, range[1], wants_event) },
        };
        let submitted = self.submit(queue);
        on_device.into_iter().for_each(|it| it.copy_back(stream_queue, ran.is_ok(), &state.fault));
        let event = match ran {
            Ok(event) => event,
            Err(Refusal::First(failure)) => return Err(failure.into()),
            Err(Refusal::Later(failure)) => return state.after_wait(Err(failure)),
        };
        if let Err(failure) = submitted {
            let _ = state.after_wait::<()>(Err(failure));
        }
        if let Some(event) = event.map(Arc::new) {
            if log_arguments.is_some() {
                state.log.expect(stream.id, event.clone());
            }
            if may_wait_for_host {
                state.queues.add_host_wait(HostWait { after, end: event.clone() });
            }
            if let Some(profiler) = device.profiler() {
                let activity = Activity::new("kernel", &manifest.cuda_name, variant);
                profiler.add(activity, stream.id, first_batch, event.clone());
            }
            if is_timed {
                builds.autotuner.add(Sample { variant, event, blocks: launch.blocks() });
            }
        }
        let memory_changes = state.memory.changes;
        if must_wait {
            drop(guard);
            let _ = stream.synchronize();
        }
        let plan = |integers| LaunchPlan { variant, integers, memory_changes };
        Ok(rests_on.filter(|_| can_repeat && bound.can_last()).map(plan))
    }
}
