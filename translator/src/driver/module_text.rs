//! Compiles a CUDA file's device code alone, to the text that the driver API loads.

use std::ffi::OsString;
use std::path::Path;

use culantro_runtime::internal::{KernelSymbol, ModuleText, Symbols, VariableSymbol};

use super::compiler::Compiler;
use super::device::DevicePass;
use super::pass::HostPass;
use super::{Options, Result, comments, object, on_big_stack};
use crate::host::DefinitionKind;
use crate::sema::{self, Request};

/// What `nvcc -ptx` writes. `extra` are further arguments of the preprocessor.
pub(super) fn compile(compiler: &Compiler, file: &Path, extra: &[OsString]) -> Result<String> {
    on_big_stack(|| {
        let mut device = DevicePass::new(compiler.preprocess_device_with(file, extra)?)?;
        check_readable(compiler, file, &device)?;
        let mut requests = device.plain_kernels();
        if sema::uses_kernel_templates(&device.unit) {
            let host = HostPass::new(compiler, file, &[])?;
            let mut used = host.registrations(&host.assembly(compiler)?)?;
            used.retain(|it| {
                !it.arguments.is_empty() && it.definition.kind != DefinitionKind::Variable
            });
            requests.extend(object::requests(&host, &used, &mut device)?);
        }
        Ok(translate(compiler.options, &device, &requests)?.0)
    })
}

/// The index passes over a declaration that it cannot read. That is the user's mistake, unless the
/// host compiler can read the file.
pub(super) fn check_readable(compiler: &Compiler, file: &Path, device: &DevicePass) -> Result<()> {
    let tokens = &device.unit.tokens;
    let mut errors = device.unit.passed_over.clone();
    errors.retain(|it| !tokens.files[tokens[it.pos].file as usize].is_system);
    let on_the_host = || HostPass::new(compiler, file, &[])?.assembly(compiler);
    if errors.is_empty() || on_the_host().is_ok() { Ok(()) } else { Err(device.report(errors)) }
}

/// The text, and the linker's name for each name expression.
pub(super) fn translate(
    options: &Options,
    device: &DevicePass,
    requests: &[Request],
) -> Result<(String, Vec<String>)> {
    let analyzed = sema::analyze_exported(&device.unit, requests);
    let (mut module, exports) = analyzed.map_err(|errors| device.report(errors))?;
    comments::fill(&mut module, &device.unit.tokens);
    let container = object::container(device, &module, Vec::new(), |_| options.clone())?;
    let variables = exports.variables.into_iter();
    let symbols = Symbols {
        architecture: options.architecture(),
        kernels: exports.kernels.into_iter().map(|name| KernelSymbol { name }).collect(),
        variables: variables
            .map(|(name, is_managed)| VariableSymbol { name, is_managed })
            .collect(),
    };
    Ok((ModuleText { symbols, image: container.to_bytes() }.to_text(), exports.lowered_names))
}
