//! Builds one variant of one kernel, from the cache if it is there.

use std::ffi::CString;
use std::fmt;
use std::sync::{Arc, Once};

use super::cache::{Cache, Key};
use super::facts::{Facts, Variant};
use crate::discovery::{DeviceInfo, DevicePath};
use crate::error::{Code, Result};
use crate::features::Feature;
use crate::manifest::Lowering;
use crate::opencl::{self, Context, DeviceKind, Failure, Program};
use crate::settings::{Settings, Specialize, ThreadLoops};

pub struct Builder {
    context: Arc<Context>,
    pub(super) cache: Option<Cache>,
    pub(super) specialize: Specialize,
    /// Whether the user has turned specialisation off.
    is_plain: bool,
    /// When one work-item runs a block. `None` for never.
    pub(super) thread_loops: Option<ThreadLoops>,
    /// NVIDIA's driver says of every kernel that it allows 256 work-items.
    knows_kernel_limits: bool,
    /// Stands for this runtime, the device and its driver.
    key: Key,
    rounds_divide_and_sqrt: bool,
    /// The device's name, if it flushes denormal floats.
    flusher: Option<String>,
    is_simulated: bool,
    logs: bool,
}

impl Builder {
    pub fn new(info: &DeviceInfo, context: &Arc<Context>, settings: &Settings) -> Builder {
        let parts =
            [env!("CARGO_PKG_VERSION"), &info.platform, &info.name, &info.properties.version];
        let usual =
            if info.path == DevicePath::Nvidia { Specialize::Measure } else { Specialize::Off };
        // Oclgrind can find races only between work-items.
        let is_cpu = info.kind == DeviceKind::Cpu && !info.properties.runs_on_caller;
        let thread_loops = match settings.thread_loops {
            ThreadLoops::Always => Some(ThreadLoops::Always),
            ThreadLoops::WhereFaster if is_cpu && !settings.portable => {
                Some(ThreadLoops::WhereFaster)
            }
            _ => None,
        };
        Builder {
            is_plain: settings.specialize == Some(Specialize::Off),
            thread_loops,
            knows_kernel_limits: info.properties.capability.is_none(),
            context: context.clone(),
            cache: settings.cache.as_deref().and_then(Cache::open),
            specialize: settings.specialize.unwrap_or(usual),
            key: parts.into_iter().fold(Key::default(), Key::and),
            rounds_divide_and_sqrt: info.has(Feature::RoundedDivision),
            flusher: (!info.has(Feature::Denormals)).then(|| info.name.clone()),
            is_simulated: info.properties.runs_on_caller,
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
        let known = kernel.most_items(&self.context).ok().filter(|_| self.knows_kernel_limits);
        known.unwrap_or(usize::MAX)
    }

    /// Stands for everything that goes into a build.
    pub(super) fn key(&self, lowering: &Lowering, variant: Variant) -> Key {
        self.key.and(&lowering.text).and(self.options(lowering, variant).as_bytes())
    }

    fn options(&self, lowering: &Lowering, variant: Variant) -> CString {
        // Warnings about generated code are of no use to a program's user.
        let mut options = String::from("-w");
        let divides = lowering.needs.iter().any(|it| it == Feature::RoundedDivision.name());
        if self.rounds_divide_and_sqrt && (divides || !lowering.manifest.fast_math) {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        if self.flusher.is_some() {
            options += " -cl-denorms-are-zero";
        }
        if self.is_simulated {
            // Oclgrind's optimiser makes instructions that its simulator cannot run.
            options += " -cl-opt-disable";
        }
        options.extend(variant.hooks().iter().map(|hook| format!(" -D {hook}")));
        CString::new(options).expect("options are made of names and numbers")
    }

    fn warn_of_denormals(&self, lowering: &Lowering) {
        static WARNING: Once = Once::new();
        if let Some(device) = self.flusher.as_ref().filter(|_| lowering.numerics.keeps_denormals) {
            WARNING.call_once(|| {
                crate::report(format_args!(
                    "warning: {device} flushes denormal floats (below 1.2e-38) to zero, \
                     where CUDA keeps them; `--use_fast_math` accepts that"
                ));
            });
        }
    }

    pub(super) fn build(&self, lowering: &Lowering, variant: Variant) -> Result<opencl::Kernel> {
        self.warn_of_denormals(lowering);
        let (key, options) = (self.key(lowering, variant), self.options(lowering, variant));
        let name = CString::new(&*lowering.manifest.name).map_err(|_| Code::InvalidKernelImage)?;
        let finish = |program: &Program| {
            program.build(&options)?;
            program.kernel(&name, lowering.manifest.arguments.len())
        };
        if let Some(binary) = self.cache.as_ref().and_then(|cache| cache.load(key))
            && let Ok(program) = Program::from_binary(&self.context, &binary)
            && let Ok(kernel) = finish(&program)
        {
            self.log(lowering, format_args!("loaded {variant}"));
            return Ok(kernel);
        }
        let program = Program::from_text(&self.context, &lowering.text)?;
        let kernel = finish(&program).map_err(|Failure { call, status }| {
            Code::InvalidKernelImage.because(format!(
                "the OpenCL driver rejected `{}` ({call} gave {status}). Its log:\n{}",
                lowering.manifest.cuda_name,
                program.log(&self.context).unwrap_or_default()
            ))
        })?;
        if let Some(cache) = &self.cache
            && let Ok(binary) = program.binary()
        {
            cache.store(key, &binary);
        }
        self.log(lowering, format_args!("built {variant}"));
        Ok(kernel)
    }
}
