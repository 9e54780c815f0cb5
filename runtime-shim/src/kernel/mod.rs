//! Kernels and their launches. Once a kernel is warm, a plain launch allocates nothing.

mod arguments;
mod builder;
mod cache;
mod facts;
mod limits;
mod tuning;
mod variants;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

pub use arguments::Parameters;
use arguments::Sources;
pub(crate) use builder::Builder;
use facts::{Facts, Reach, Variant, prove_restrict};
pub use limits::{Dim3, Launch, Limits};
use tuning::{Choice, Sample, Tuner};
use variants::{Built, Variants};

use crate::device::{Device, State};
use crate::discovery::DeviceInfo;
use crate::error::{Code, Result};
use crate::lock;
use crate::manifest::{EmbeddedKernel, KernelManifest, Lowering, Source};
use crate::memory::{Address, Loans};
use crate::module::Module;
use crate::records::Speaker;
use crate::settings::Specialize;
use crate::stream::Stream;

/// A kernel on a device. It is built when it is first launched.
pub struct Kernel {
    module: Module,
    manifest: Arc<KernelManifest>,
    variables: Vec<(u32, Address)>,
    /// Set if it leaves records.
    speaker: Option<Speaker>,
    max_dynamic_shared: AtomicUsize,
    /// Held from choosing a variant to enqueueing it, and taken before the device's lock.
    launcher: Mutex<Launcher>,
}

struct Launcher {
    variants: Variants,
    tuner: Tuner,
    /// Kept only for its capacity.
    reaches: Vec<Reach>,
}

impl Kernel {
    pub(crate) fn new(module: &Module, embedded: &EmbeddedKernel) -> Result<Kernel> {
        let device = module.device();
        let lowering = choose_lowering(device.info(), embedded)?;
        let manifest = Arc::new(lowering.manifest.clone());
        let mut variables = Vec::new();
        for argument in &manifest.arguments {
            if let Source::Variable { variable, .. } | Source::VariableAddress { variable } =
                argument.source
            {
                variables.push((variable, module.variable(variable as usize)?.0));
            }
        }
        let speaks = manifest.arguments.iter().any(|it| it.source == Source::Records);
        let speaker = speaks.then(|| device.state_despite_fault().records.enrol(&manifest));
        let variants = Variants::new(lowering.clone());
        Ok(Kernel {
            module: module.clone(),
            variables,
            speaker,
            max_dynamic_shared: limits::usual_dynamic_shared(&manifest).into(),
            launcher: Mutex::new(Launcher { variants, tuner: Tuner::default(), reaches: vec![] }),
            manifest,
        })
    }

    /// What it takes.
    pub fn manifest(&self) -> &KernelManifest {
        &self.manifest
    }

    /// Builds it now, as its first launch otherwise would.
    pub fn build(&self) -> Result<()> {
        lock(&self.launcher).variants.get(self.device().builder(), Variant::General).map(drop)
    }

    /// The bytes of private memory that a thread needs. The kernel is built to find out.
    pub fn private_bytes(&self) -> Result<usize> {
        let (device, mut launcher) = (self.device(), lock(&self.launcher));
        let built = launcher.variants.get(device.builder(), Variant::General)?;
        Ok(built.kernel.private_bytes(device.context())? as usize)
    }

    /// Starts the kernel in a stream. It returns at once, unless the kernel uses host memory on a
    /// device that has to be lent it.
    ///
    /// # Safety
    /// On some devices kernels run in this process. This one must stay within its allocations.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        launch: Launch,
        parameters: &dyn Parameters,
    ) -> Result<()> {
        if stream.device != *self.device() {
            return Err(Code::InvalidResourceHandle.into());
        }
        self.validate(launch)?;
        stream.keep_pace();
        let (manifest, variables) = (&*self.manifest, &self.variables[..]);
        let sources = Sources { manifest, launch, parameters, variables };
        let launcher = &mut *lock(&self.launcher);
        let choice = self.choose(launcher, &sources)?;
        // SAFETY: the caller vouches for the kernel.
        let run = |launcher: &mut Launcher, choice| unsafe {
            self.run(launcher, choice, stream, &sources)
        };
        let outcome = match run(launcher, choice) {
            // Nothing ran. A variant may have gone stale, or need more registers than the general
            // kernel; and that may need more than a large block has, unless it is built for one.
            Err(error) if error.code() == Code::LaunchOutOfResources => {
                let other = if choice.variant == Variant::General {
                    Variant::for_block(launch.block)
                } else {
                    launcher.tuner.abandon(choice.variant);
                    Variant::General
                };
                run(launcher, Choice::untimed(other))
            }
            outcome => outcome,
        };
        // After a kernel has faulted, a driver may refuse anything. That is the error to give.
        outcome.map_err(|error| stream.is_done().err().unwrap_or_else(|| self.explain(error)))
    }

    fn device(&self) -> &Device {
        self.module.device()
    }

    fn choose(&self, launcher: &mut Launcher, sources: &Sources) -> Result<Choice> {
        let Launcher { variants, tuner, reaches } = launcher;
        let builder = self.device().builder();
        if builder.specialize == Specialize::Off {
            return Ok(Choice::untimed(Variant::General));
        }
        let facts = self.find_facts(sources, reaches)?;
        if builder.specialize == Specialize::Always {
            let best = facts.variants().rfind(|&it| variants.offers(builder, it));
            return Ok(Choice::untimed(best.unwrap_or(Variant::General)));
        }
        Ok(tuner.choose(builder, variants, facts, sources.launch.blocks()))
    }

    fn find_facts(&self, sources: &Sources, reaches: &mut Vec<Reach>) -> Result<Facts> {
        let state = self.device().state()?;
        // A kernel that follows stored pointers reaches more than its arguments say.
        if !self.manifest.follows_addresses {
            sources.find_reaches(&state.memory, reaches)?;
        }
        let (restricted, values) = (prove_restrict(reaches), sources.values(&state.memory));
        Ok(Facts { block: sources.launch.block, restricted, values })
    }

    /// An error means that nothing ran. If the kernel itself fails, a later call reports that.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn run(
        &self,
        launcher: &mut Launcher,
        Choice { variant, trial }: Choice,
        stream: &Stream,
        sources: &Sources,
    ) -> Result<()> {
        let device = self.device();
        let built = launcher.variants.get(device.builder(), variant)?;
        let state = &mut *device.state()?;
        if self.manifest.follows_addresses {
            declare_heap(state, built)?;
        }
        // Allocations may have been merged since the choice, which moves pointers' offsets.
        let fixed = variant.values();
        if !fixed.is_empty() && sources.values(&state.memory).of(fixed.arguments) != fixed {
            return Err(Code::LaunchOutOfResources.into());
        }
        let outlet = self.speaker.map(|it| state.open_outlet(stream.lane, it)).transpose()?;
        let (kernel, outlet) = (&mut built.kernel, outlet.as_ref());
        let mut bound = sources.bind(kernel, device.context(), &mut state.memory, outlet)?;
        if !bound.loans.is_empty() {
            state.finish_all()?;
            bound.loans.lend(&state.memory)?;
        }
        let queue = state.lanes.begin(stream.lane)?.queue();
        let wants_event = trial.is_some() || outlet.is_some();
        // SAFETY: the caller vouches for the kernel.
        let event = unsafe { queue.run(kernel, sources.launch.range(), wants_event) }?;
        if let Err(failure) = queue.flush() {
            let _ = state.after_wait::<()>(Err(failure));
        }
        if let Some(event) = event.map(Arc::new) {
            if outlet.is_some() {
                state.records.expect(stream.lane, event.clone());
            }
            if let Some(trial) = trial {
                let blocks = sources.launch.blocks();
                launcher.tuner.add(trial, Sample { variant, event, blocks });
            }
        }
        settle_loans(state, bound.loans);
        Ok(())
    }
}

fn declare_heap(state: &mut State, built: &mut Built) -> Result<()> {
    state.gather_heap()?;
    if let Some(heap) = state.memory.heap()
        && heap.version != built.declared_heap
        && !heap.svm_blocks.is_empty()
    {
        built.kernel.declare_svm(&heap.svm_blocks)?;
        built.declared_heap = heap.version;
    }
    Ok(())
}

/// A failure here is sticky, so a later call reports it.
fn settle_loans(state: &mut State, loans: Loans) {
    if !loans.is_empty() && state.finish_all().is_ok() {
        let returned = loans.take_back(&state.memory);
        let _ = state.after_wait(returned);
    }
}

/// The first lowering that the device can run. Otherwise the error says what the last one lacks.
fn choose_lowering<'a>(info: &DeviceInfo, embedded: &'a EmbeddedKernel) -> Result<&'a Lowering> {
    let lack = |lowering: &Lowering| {
        let bytes = argument_bytes(&lowering.manifest);
        let room = (bytes > info.properties.max_argument_bytes)
            .then(|| format!("room for {bytes} bytes of arguments"));
        lowering.needs.iter().find(|need| !info.meets(need)).map(|it| format!("`{it}`")).or(room)
    };
    embedded.lowerings.iter().find(|it| lack(it).is_none()).ok_or_else(|| {
        let last = embedded.lowerings.last().and_then(|it| Some((&it.manifest, lack(it)?)));
        last.map_or(Code::NoKernelImageForDevice.into(), |(manifest, lack)| {
            Code::NoKernelImageForDevice.because(format!(
                "cannot run `{}`: it needs {lack}, which {} lacks on its {} path",
                manifest.cuda_name, info.name, info.path
            ))
        })
    })
}

fn argument_bytes(manifest: &KernelManifest) -> usize {
    let size = |source: &Source| match *source {
        Source::Bytes { size, .. } => size as usize,
        _ => size_of::<u64>(),
    };
    manifest.arguments.iter().map(|argument| size(&argument.source)).sum()
}
