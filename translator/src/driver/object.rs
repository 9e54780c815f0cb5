//! Compiles a CUDA file to one object, which holds its device code and registers it.

use std::ffi::OsString;
use std::path::Path;

use culantro_runtime::manifest::{Container, EmbeddedKernel, FORMAT_VERSION, Lowering, Variable};

use super::compiler::Compiler;
use super::device::{self, DevicePass};
use super::pass::HostPass;
use super::{Options, Result, join, on_big_stack, report};
use crate::diagnostic::Diagnostic;
use crate::front::token::Pos;
use crate::host::records::Record;
use crate::host::{DefinitionKind, image, layouts};
use crate::ir::Module;
use crate::lower;
use crate::target::Target;

/// Compiles the CUDA file `file` to `object`, which links with the shim's library.
pub fn compile(file: &Path, options: &Options, object: &Path) -> Result<()> {
    compile_with(&Compiler::new(options)?, file, object, &[])
}

/// `extra` are further arguments of the host's preprocessor.
pub(super) fn compile_with(
    compiler: &Compiler,
    file: &Path,
    object: &Path,
    extra: &[OsString],
) -> Result<()> {
    on_big_stack(|| {
        let (host, mut assembly, mut device) = read(compiler, file, extra)?;
        assembly.extend(image(compiler.options, &host, &assembly, &mut device)?.bytes());
        compiler.assemble(&assembly, object)
    })
}

/// Both passes, and the host's assembly. The compiler works on one while we read the other.
fn read(
    compiler: &Compiler,
    file: &Path,
    extra: &[OsString],
) -> Result<(HostPass, Vec<u8>, DevicePass)> {
    std::thread::scope(|scope| {
        let device_text = scope.spawn(|| compiler.preprocess_device(file));
        let mut host = HostPass::new(compiler, file, extra)?;
        let host_text = std::mem::take(&mut host.rewritten.text);
        let assembly = scope.spawn(move || compiler.assembly(&host_text));
        let device = DevicePass::new(join(device_text)?)?;
        Ok((host, join(assembly)?, device))
    })
}

/// The assembly that holds the device code of all that `assembly` records.
fn image(
    options: &Options,
    host: &HostPass,
    assembly: &[u8],
    device: &mut DevicePass,
) -> Result<String> {
    let is_kernel = |record: &Record| record.definition.kind == DefinitionKind::Kernel;
    let (kernels, shadows): (Vec<_>, Vec<_>) =
        host.records(assembly)?.into_iter().partition(is_kernel);
    let requests = device.requests(host, &kernels)?;
    let module = device.analyze(&requests)?;
    let (names, variables): (Vec<Pos>, Vec<Variable>) =
        device.variables(&module)?.into_iter().unzip();

    let twins = device.twins(host, DefinitionKind::Variable, names.clone());
    let index = |record: &Record| {
        names.iter().position(|name| Some(name) == twins.get(&record.definition.name))
    };
    let shadows: Vec<_> =
        shadows.iter().filter_map(|record| Some((record, index(record)?))).collect();
    let kernels: Vec<_> = kernels.iter().zip(0..).collect();

    let mut warnings = Vec::new();
    let mut errors = layouts::check_fields(&host.unit, &device.unit, &module);
    errors.extend(
        kernels
            .iter()
            .filter_map(|&(record, i)| layouts::check_kernel(record, &module, &module.kernels[i])),
    );
    errors.extend(
        shadows
            .iter()
            .filter_map(|&(record, i)| layouts::check_variable(record, names[i], &variables[i])),
    );
    let embed = |kernel| {
        embed(options, device, &module, kernel, &mut warnings).map_err(|e| errors.extend(e)).ok()
    };
    let embedded = (0..kernels.len()).filter_map(embed).collect();
    if !errors.is_empty() {
        return Err(device.report(errors));
    }
    report::warn(&device.unit.tokens, warnings);
    let container = Container { format: FORMAT_VERSION, kernels: embedded, variables };
    Ok(image::assembly(&container.to_bytes(), &kernels, &shadows))
}

/// A kernel's distinct lowerings, best first.
fn embed(
    options: &Options,
    device: &DevicePass,
    module: &Module,
    kernel: usize,
    warnings: &mut Vec<Diagnostic>,
) -> std::result::Result<EmbeddedKernel, Vec<Diagnostic>> {
    let lower = |target| {
        let options = lower::Options { hooks: true, ..device::lowering(options, target) };
        device.print(module, &[kernel], &options).map(|mut printed| Lowering {
            needs: printed.needs,
            manifest: printed.manifest.kernels.remove(0),
            text: printed.text,
        })
    };
    let nvidia = lower(Target::Nvidia)?;
    let portable = match lower(Target::Portable) {
        Err(refusals) if refusals.iter().all(|refusal| refusal.spares_nvidia) => {
            warnings.extend(refusals);
            return Ok(EmbeddedKernel { lowerings: vec![nvidia] });
        }
        portable => portable?,
    };
    let is_same = (&nvidia.text, &nvidia.manifest) == (&portable.text, &portable.manifest);
    Ok(EmbeddedKernel { lowerings: if is_same { vec![portable] } else { vec![nvidia, portable] } })
}
