//! Compiles a CUDA file to one object, which holds its device code and registers it.

use std::ffi::OsString;
use std::path::Path;

use culantro_runtime::manifest::{Container, EmbeddedKernel, FORMAT_VERSION, Lowering, Variable};
use rustc_hash::FxHashMap;

use super::compiler::Compiler;
use super::device::{self, DevicePass};
use super::pass::HostPass;
use super::{Options, Result, join, on_big_stack, report};
use crate::diagnostic::Diagnostic;
use crate::front::token::Pos;
use crate::host::image::{self, Entry};
use crate::host::records::Record;
use crate::host::{DefinitionKind, layouts};
use crate::ir::{GlobalId, Module};
use crate::lower;
use crate::sema::Request;
use crate::target::Target;

/// Compiles the CUDA file `file` to `object`, which links with the shim's library.
pub fn compile(file: &Path, options: &Options, object: &Path) -> Result<()> {
    compile_with(&Compiler::new(options)?, file, object, &Extra::default())
}

/// Further arguments of the preprocessor, in each pass.
#[derive(Default)]
pub(super) struct Extra {
    pub host: Vec<OsString>,
    pub device: Vec<OsString>,
}

pub(super) fn compile_with(
    compiler: &Compiler,
    file: &Path,
    object: &Path,
    extra: &Extra,
) -> Result<()> {
    on_big_stack(|| {
        let (host, mut assembly, mut device) = read(compiler, file, extra)?;
        let records = host.records(&assembly)?;
        let requests = requests(&host, &records, &mut device)?;
        let module = device.analyze(&requests)?;
        assembly.extend(image(compiler.options, &host, &records, &device, &module)?.1.bytes());
        compiler.assemble(&assembly, object)
    })
}

/// Both passes, and the host's assembly. The compiler works on one while we read the other.
fn read(
    compiler: &Compiler,
    file: &Path,
    extra: &Extra,
) -> Result<(HostPass, Vec<u8>, DevicePass)> {
    std::thread::scope(|scope| {
        let device_text = scope.spawn(|| compiler.preprocess_device_with(file, &extra.device));
        let mut host = HostPass::new(compiler, file, &extra.host)?;
        let host_text = std::mem::take(&mut host.rewritten.text);
        let assembly = scope.spawn(move || compiler.assembly(&host_text));
        let device = DevicePass::new(join(device_text)?)?;
        Ok((host, join(assembly)?, device))
    })
}

/// What sema must translate for the host's records. The kernels come first, in their order.
pub(super) fn requests(
    host: &HostPass,
    records: &[Record],
    device: &mut DevicePass,
) -> Result<Vec<Request>> {
    let mut requests = device.requests(host, of_kind(records, DefinitionKind::Kernel))?;
    for instance in of_kind(records, DefinitionKind::VariableTemplate) {
        let address = instance.arguments.concat().concat();
        requests.push(Request::Variable(device.append(address.trim_start_matches('&'))?));
    }
    Ok(requests)
}

/// The container of a module's kernels, and the assembly that holds it and registers the records.
pub(super) fn image(
    options: &Options,
    host: &HostPass,
    records: &[Record],
    device: &DevicePass,
    module: &Module,
) -> Result<(Container, String)> {
    let kernels: Vec<_> = of_kind(records, DefinitionKind::Kernel).zip(0..).collect();
    let (names, variables): (Vec<Pos>, Vec<Variable>) =
        device.variables(module)?.into_iter().unzip();
    let shadows = shadows(host, device, module, records);

    let mut warnings = Vec::new();
    let mut errors = layouts::check_fields(&host.unit, &device.unit, module);
    for &(record, index) in &kernels {
        errors.extend(layouts::check_kernel(record, module, &module.kernels[index]));
    }
    for &(record, index) in &shadows {
        errors.extend(layouts::check_variable(record, names[index], &variables[index]));
    }
    let embed = |kernel| {
        embed(options, device, module, kernel, &mut warnings).map_err(|e| errors.extend(e)).ok()
    };
    let embedded = (0..module.kernels.len()).filter_map(embed).collect();
    if !errors.is_empty() {
        return Err(device.report(errors));
    }
    report::warn(&device.unit.tokens, warnings);
    let container = Container { format: FORMAT_VERSION, kernels: embedded, variables };
    let assembly = image::assembly(&container.to_bytes(), &kernels, &shadows);
    Ok((container, assembly))
}

fn of_kind(records: &[Record], kind: DefinitionKind) -> impl Iterator<Item = &Record> {
    records.iter().filter(move |record| record.definition.kind == kind)
}

/// The host's shadow of each variable that both passes have, with its index in the container.
fn shadows<'r>(
    host: &HostPass,
    device: &DevicePass,
    module: &Module,
    records: &'r [Record],
) -> Vec<Entry<'r>> {
    let indices: FxHashMap<GlobalId, usize> = module.host_variables().zip(0..).collect();
    let by_name: FxHashMap<Pos, usize> =
        indices.iter().map(|(&id, &index)| (module.globals[id].pos, index)).collect();
    let twins = device.twins(host, DefinitionKind::Variable, by_name.keys().copied().collect());
    let plain = of_kind(records, DefinitionKind::Variable)
        .filter_map(|record| Some((record, by_name[twins.get(&record.definition.name)?])));
    let instances = of_kind(records, DefinitionKind::VariableTemplate).zip(&module.symbols);
    plain.chain(instances.filter_map(|(record, id)| Some((record, *indices.get(id)?)))).collect()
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
