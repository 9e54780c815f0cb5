//! Translates a CUDA file to one readable OpenCL text.

use crate::{back, ir};
use std::path::Path;

use culantro_runtime::manifest::Manifest;

use super::compiler::{self, Compiler};
use super::device::{self, DevicePass};
use super::pass::HostPass;
use super::{Options, Result, on_big_stack, wording};
use crate::host::DefinitionKind;
use crate::lower;
use crate::sema::Request;
use crate::target::Target;

/// Self-contained OpenCL C 1.2, and how a host sets the arguments of its kernels.
#[derive(Clone, Debug, PartialEq)]
pub struct Translation {
    pub opencl: String,
    pub manifest: Manifest,
}

/// Translates the kernels of `file` that are no templates, every instantiation that it launches or
/// names, and `instantiations`, such as `k<float, 4>`.
///
/// It needs a C++ compiler, and no OpenCL device.
pub fn translate(
    file: &Path,
    options: &Options,
    target: Target,
    instantiations: &[String],
) -> Result<Translation> {
    let options = &Options { readable: true, ..options.clone() };
    with_kernels(file, options, instantiations, |device, module, kernels| {
        let program =
            lowered(device, module, kernels, options, device::lowering(options, target), None)?;
        let tokens = &device.unit.tokens;
        let variables = device.variables(module)?.into_iter().map(|(_, it)| it).collect();
        let manifest = Manifest { variables, ..back::manifest::describe(&program, tokens) };
        Ok(Translation { opencl: back::opencl::print(&program, tokens), manifest })
    })
}

/// What else can be printed of the same kernels.
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// The text of each, as a built program holds it.
    Embedded,
    /// Their IR after the pass of this name.
    After(&'a str),
}

pub fn inspect(
    file: &Path,
    options: &Options,
    target: Target,
    instantiations: &[String],
    view: View,
) -> Result<String> {
    let options = &Options { readable: matches!(view, View::After(_)), ..options.clone() };
    let lowering = device::lowering(options, target);
    with_kernels(file, options, instantiations, |device, module, kernels| match view {
        View::After(pass) => {
            let program = lowered(device, module, kernels, options, lowering, Some(pass))?;
            let names: Vec<&str> = program.helpers.iter().map(|it| it.name.as_str()).collect();
            Ok(ir::text::module(&program.module, &names))
        }
        View::Embedded => {
            let hooked = lower::Options { hooks: true, ..lowering };
            let texts = kernels.chunks(1).map(|kernel| {
                let program = lowered(device, module, kernel, options, hooked, None)?;
                Ok(back::opencl::print(&program, &device.unit.tokens))
            });
            Ok(texts.collect::<Result<Vec<_>>>()?.join("\n"))
        }
    })
}

fn with_kernels<T: Send>(
    file: &Path,
    options: &Options,
    instantiations: &[String],
    work: impl FnOnce(&DevicePass, &ir::Module, &[usize]) -> Result<T> + Send,
) -> Result<T> {
    let options = &reproducible(file, options);
    on_big_stack(|| {
        let compiler = Compiler::new(options)?;
        let mut device = DevicePass::new(compiler.preprocess_device(file)?)?;
        device.unit.tokens.stripped_folders =
            folders(file, options).map(compiler::operand).collect();
        device.unit.tokens.keeps_wording = options.readable;
        let mut requests = defined_kernels(&compiler, file, &mut device)?;
        for text in instantiations {
            requests.push(Request::Spelled(device.append(text)?));
        }
        let module = device.analyze(&requests)?;
        let mut seen = rustc_hash::FxHashSet::default();
        let mut kernels: Vec<_> =
            (0..requests.len()).filter(|&k| seen.insert(module.kernels[k].function)).collect();
        wording::order_by_lambdas(&module, &mut kernels);
        work(&device, &module, &kernels)
    })
}

fn lowered(
    device: &DevicePass,
    module: &ir::Module,
    kernels: &[usize],
    &Options { form, without, .. }: &Options,
    lowering: lower::Options,
    last: Option<&str>,
) -> Result<lower::Program> {
    let plan = lower::Plan { form, without, ..lower::Plan::default() };
    lower::lower(module, kernels, &lowering, plan, last).map_err(|errors| device.report(errors))
}

/// Keeps folders out of `__FILE__`, so that the text is the same from anywhere. The host's code is
/// compiled only for its labels.
fn reproducible(file: &Path, options: &Options) -> Options {
    let maps = folders(file, options).map(compiler::prefix_map);
    let mut options = options.clone();
    options.preprocessor_arguments.extend(maps);
    options.host_arguments.extend(["-w", "-O0", "-g0"].map(Into::into));
    options
}

fn folders<'a>(file: &'a Path, options: &'a Options) -> impl Iterator<Item = &'a Path> {
    let folders = options.includes.iter().map(AsRef::as_ref).chain(file.parent());
    folders.filter(|folder| !folder.as_os_str().is_empty())
}

/// The file's kernels and the instantiations that it asks for, in the order of their definitions.
fn defined_kernels(
    compiler: &Compiler,
    file: &Path,
    device: &mut DevicePass,
) -> Result<Vec<Request>> {
    let mut requests = device.plain_kernels();
    if device.kernels.iter().any(|kernel| kernel.is_template) {
        let host = HostPass::new(compiler, file, &[])?;
        let mut registrations = host.registrations(&host.assembly(compiler)?)?;
        registrations
            .retain(|r| r.definition.kind == DefinitionKind::Kernel && !r.arguments.is_empty());
        requests.extend(device.requests(&host, &registrations)?);
    }
    requests.sort_by_key(|request| match *request {
        Request::Defined { name, .. } => Some(name),
        Request::Spelled(_) | Request::Variable(_) => None,
    });
    Ok(requests)
}
