//! Builds one variant of one kernel, from the cache if it is there.

use std::ffi::CString;
use std::fmt;
use std::sync::Arc;

use super::cache::{Cache, Key};
use super::facts::Variant;
use crate::discovery::{DeviceInfo, DevicePath};
use crate::error::{Code, Result};
use crate::manifest::Lowering;
use crate::opencl::{self, Context, Failure, Program};
use crate::settings::{Settings, Specialize};

pub struct Builder {
    context: Arc<Context>,
    pub(super) cache: Option<Cache>,
    pub(super) specialize: Specialize,
    /// Stands for this runtime, the device and its driver.
    key: Key,
    rounds_divide_and_sqrt: bool,
    is_simulated: bool,
    logs: bool,
}

impl Builder {
    pub fn new(info: &DeviceInfo, context: &Arc<Context>, settings: &Settings) -> Builder {
        let parts =
            [env!("CARGO_PKG_VERSION"), &info.platform, &info.name, &info.properties.version];
        let usual =
            if info.path == DevicePath::Nvidia { Specialize::Measure } else { Specialize::Off };
        Builder {
            context: context.clone(),
            cache: settings.cache.as_deref().and_then(Cache::open),
            specialize: settings.specialize.unwrap_or(usual),
            key: parts.into_iter().fold(Key::default(), Key::and),
            rounds_divide_and_sqrt: info.properties.rounds_divide_and_sqrt,
            is_simulated: info.properties.runs_on_caller,
            logs: settings.log,
        }
    }

    pub(super) fn log(&self, lowering: &Lowering, what: fmt::Arguments) {
        if self.logs {
            crate::report(format_args!("{}: {what}", lowering.manifest.cuda_name));
        }
    }

    /// Stands for everything that goes into a build.
    pub(super) fn key(&self, lowering: &Lowering, variant: Variant) -> Key {
        self.key.and(&lowering.text).and(self.options(lowering, variant).as_bytes())
    }

    fn options(&self, lowering: &Lowering, variant: Variant) -> CString {
        // Warnings about generated code are of no use to a program's user.
        let mut options = String::from("-w");
        if self.rounds_divide_and_sqrt && !lowering.manifest.fast_math {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        if self.is_simulated {
            // Oclgrind's optimiser makes instructions that its simulator cannot run.
            options += " -cl-opt-disable";
        }
        options.extend(variant.hooks().iter().map(|hook| format!(" -D {hook}")));
        CString::new(options).expect("options are made of names and numbers")
    }

    pub(super) fn build(&self, lowering: &Lowering, variant: Variant) -> Result<opencl::Kernel> {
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
