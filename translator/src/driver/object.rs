//! Compiles a CUDA file to one object, which holds its device code and registers it.

use rayon::prelude::*;
use std::ffi::OsString;
use std::path::Path;

use culantro_runtime::manifest::{Container, FORMAT_VERSION};
use rustc_hash::FxHashMap;

use super::architectures::Coverage;
use super::compiler::Compiler;
use super::device::DevicePass;
use super::lowerings::embed;
use super::pass::HostPass;
use super::relocatable::{self, Source};
use super::{Options, Result, join, on_big_stack, progress, report, unoptimised};
use crate::diagnostic::Diagnostic;
use crate::front::token::Pos;
use crate::host::image::{self, Entry};
use crate::host::registrations::Registration;
use crate::host::{DefinitionKind, layouts};
use crate::ir::{GlobalId, Module};
use crate::sema::Request;

/// Further arguments of the preprocessor, in each pass.
#[derive(Default)]
pub(super) struct Extra {
    pub host: Vec<OsString>,
    pub device: Vec<OsString>,
}

/// The object links with the shim's library.
pub(super) fn compile_with(
    compiler: &Compiler,
    file: &Path,
    object: &Path,
    extra: &Extra,
) -> Result<()> {
    on_big_stack(|| {
        let (host, assembly, mut device, text) = read(compiler, file, extra)?;
        let registrations = host.registrations(&assembly)?;
        let requests = requests(&host, &registrations, &mut device)?;
        let image = match text {
            Some(text) => {
                let name = object.file_name().unwrap_or_default();
                let source = Source { options: compiler.options, name, text };
                relocatable::image(source, &host, &registrations, &device, &requests)?
            }
            None => {
                let module = device.analyze(&requests)?;
                image(compiler.options, &host, &registrations, &device, &module)?.1
            }
        };
        assemble(compiler, file, assembly, &image, object)
    })
}

/// Makes the object of a file from its host's assembly and that of its image.
pub(super) fn assemble(
    compiler: &Compiler,
    file: &Path,
    mut assembly: Vec<u8>,
    image: &str,
    object: &Path,
) -> Result<()> {
    let Coverage { served, unserved } = Coverage::of(compiler, file)?;
    assembly.extend(image.bytes().chain(image::architectures(&served, unserved).bytes()));
    compiler.assemble(&assembly, object)
}

/// Both passes, the host's assembly, and the device's text if a device link will need it.
type Passes = (HostPass, Vec<u8>, DevicePass, Option<Vec<u8>>);

/// The compiler works on one pass while we read the other.
fn read(compiler: &Compiler, file: &Path, extra: &Extra) -> Result<Passes> {
    std::thread::scope(|scope| {
        let device_text = scope.spawn(|| compiler.preprocess_device_with(file, &extra.device));
        let host = HostPass::new(compiler, file, &extra.host)?;
        let host_text = host.rewritten.text.clone();
        let assembly = scope.spawn(move || compiler.assembly(&host_text));
        let text = join(device_text)?;
        let kept = compiler.options.relocatable.then(|| text.clone());
        unoptimised::check_host_pass(&host, compiler.options)?;
        let mut device = DevicePass::new(text)?;
        device.unit.tokens.keeps_wording = compiler.options.readable;
        let assembly = join(assembly).or_else(|error| host.reconsider(compiler, &error))?;
        Ok((host, assembly, device, kept))
    })
}

/// What sema must translate for the host's registrations. The kernels come first, in their order.
pub(super) fn requests(
    host: &HostPass,
    registrations: &[Registration],
    device: &mut DevicePass,
) -> Result<Vec<Request>> {
    let mut requests = device.requests(host, of_kind(registrations, DefinitionKind::Kernel))?;
    for instance in of_kind(registrations, DefinitionKind::VariableTemplate) {
        requests.push(Request::Variable(instance.arguments.clone()));
    }
    Ok(requests)
}

/// The container of a module's kernels, and the assembly that holds it and lists the registrations.
pub(super) fn image(
    options: &Options,
    host: &HostPass,
    registrations: &[Registration],
    device: &DevicePass,
    module: &Module,
) -> Result<(Container, String)> {
    let (entries, errors) = Entries::checked(host, registrations, device, module);
    let container = container(device, module, errors, |_| options.clone())?;
    let assembly = image::assembly(&container.to_bytes(), &entries.kernels, &entries.variables);
    Ok((container, assembly))
}

/// What the host's registrations stand for in a module.
pub(super) struct Entries<'r> {
    pub kernels: Vec<Entry<'r>>,
    pub variables: Vec<Entry<'r>>,
}

impl<'r> Entries<'r> {
    /// With an error for each that the host lays out in another way.
    pub fn checked(
        host: &HostPass,
        registrations: &'r [Registration],
        device: &DevicePass,
        module: &Module,
    ) -> (Self, Vec<Diagnostic>) {
        let kernels: Vec<_> = of_kind(registrations, DefinitionKind::Kernel).zip(0..).collect();
        let variables = shadows(host, device, module, registrations);
        let globals: Vec<_> = module.host_variables().map(|id| &module.globals[id]).collect();
        let mut errors = layouts::check_fields(&host.unit, &device.unit, module);
        for &(registration, index) in &kernels {
            errors.extend(layouts::check_kernel(registration, module, &module.kernels[index]));
        }
        for &(registration, index) in &variables {
            errors.extend(layouts::check_variable(registration, module, globals[index]));
        }
        (Self { kernels, variables }, errors)
    }
}

/// Lowers each kernel with its own options. `errors` are reported together with theirs.
pub(super) fn container(
    device: &DevicePass,
    module: &Module,
    mut errors: Vec<Diagnostic>,
    options: impl Fn(usize) -> Options,
) -> Result<Container> {
    let (tokens, mut kernels, mut warnings) = (&device.unit.tokens, Vec::new(), Vec::new());
    let jobs: Vec<Options> = (0..module.kernels.len()).map(&options).collect();
    progress::add_kernels(jobs.len());
    let outcomes =
        jobs.par_iter().enumerate().map(|(kernel, it)| embed(it, tokens, module, kernel));
    for outcome in outcomes.inspect(|_| progress::finish_kernel()).collect::<Vec<_>>() {
        match outcome {
            Ok((kernel, more)) => {
                kernels.push(kernel);
                warnings.extend(more);
            }
            Err(more) => errors.extend(more),
        }
    }
    if !errors.is_empty() {
        return Err(device.report(errors));
    }
    if !warnings.is_empty() {
        report::warn(&device.unit.tokens, warnings, options(0).warnings);
    }
    let variables = device.variables(module)?.into_iter().map(|(_, variable)| variable).collect();
    Ok(Container { format: FORMAT_VERSION, kernels, variables })
}

fn of_kind(
    registrations: &[Registration],
    kind: DefinitionKind,
) -> impl Iterator<Item = &Registration> {
    registrations.iter().filter(move |registration| registration.definition.kind == kind)
}

/// The host's shadow of each variable that both passes have, with its index in the container.
fn shadows<'r>(
    host: &HostPass,
    device: &DevicePass,
    module: &Module,
    registrations: &'r [Registration],
) -> Vec<Entry<'r>> {
    let indices: FxHashMap<GlobalId, usize> = module.host_variables().zip(0..).collect();
    let by_name: FxHashMap<Pos, usize> =
        indices.iter().map(|(&id, &index)| (module.globals[id].pos, index)).collect();
    let counterparts =
        device.counterparts(host, DefinitionKind::Variable, by_name.keys().copied().collect());
    let plain = of_kind(registrations, DefinitionKind::Variable).filter_map(|registration| {
        Some((registration, by_name[counterparts.get(&registration.definition.name)?]))
    });
    let instances = of_kind(registrations, DefinitionKind::VariableTemplate).zip(&module.symbols);
    plain
        .chain(instances.filter_map(|(registration, id)| Some((registration, *indices.get(id)?))))
        .collect()
}
