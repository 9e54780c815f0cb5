//! Translates a CUDA file for Rust to launch: every kernel in it, whether or not its host code does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use culantro_runtime::manifest::Container;

use super::compiler::Compiler;
use super::device::DevicePass;
use super::pass::HostPass;
use super::sources::Sources;
use super::{Error, Options, Place, Result, Warnings, object, on_big_stack, report, unoptimised};
use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::item::{FunctionBody, Item, ItemKind};
use crate::front::token::Pos;
use crate::interface::Interface;
use crate::ir::Module;
use crate::sema::{self, Request};

pub struct Translated {
    pub container: Container,
    pub interface: Interface,
    /// The file's host code, if it has any. It registers the same container.
    pub object: Option<PathBuf>,
    /// The file, and the headers that it read.
    pub inputs: BTreeSet<PathBuf>,
    /// Those of the instantiations whose template it defines.
    pub instantiated: Vec<String>,
    /// The user's kernel templates, each with a warning unless the file instantiates it.
    templates: BTreeMap<Place, Option<String>>,
}

/// Translates what [`translate`](super::translate) does, for every kind of device, so that a
/// program can launch kernels by name with no build script. The file's host code is left out.
///
/// ```no_run
/// let container = culantro::compile_kernels("saxpy.cu".as_ref(), &Default::default(), &[])?;
/// let program = culantro_runtime::Program::new(container.to_bytes().leak());
/// assert_eq!(program.find("saxpy"), Some(0));
/// # Ok::<(), culantro::Error>(())
/// ```
pub fn compile_kernels(
    file: &Path,
    options: &Options,
    instantiations: &[String],
) -> Result<Container> {
    let translated = translate(&Compiler::new(options)?, file, instantiations, None)?;
    check_instantiated(instantiations, std::slice::from_ref(&translated), options.warnings)?;
    Ok(translated.container)
}

/// Refuses an instantiation that none of the files answered, and warns of a template that none of
/// them instantiates.
pub fn check_instantiated(
    instantiations: &[String],
    files: &[Translated],
    warnings: Warnings,
) -> Result<()> {
    let is_missing = |kernel: &&String| files.iter().all(|it| !it.instantiated.contains(kernel));
    if let Some(missing) = instantiations.iter().find(is_missing) {
        return Err(Error::message(format!("no file defines a kernel template for `{missing}`")));
    }
    // Files that share a header may reach it by different paths.
    let mut unused = BTreeMap::new();
    for (Place { file, line, column }, warning) in files.iter().flat_map(|it| &it.templates) {
        let key = (Path::new(file).canonicalize().unwrap_or_else(|_| file.into()), line, column);
        let known = unused.entry(key).or_insert(warning.as_ref());
        *known = known.and(warning.as_ref());
    }
    unused.into_values().flatten().for_each(|warning| warnings.show(warning.as_bytes()));
    Ok(())
}

fn own_templates(device: &DevicePass, module: &Module) -> BTreeMap<Place, Option<String>> {
    let (tokens, mut sources) = (&device.unit.tokens, Sources::new(&device.unit.tokens));
    let used: Vec<_> = module.kernels.iter().map(|it| module.functions[it.function].pos).collect();
    let is_template = |pos| device.kernels.iter().any(|it| it.name == pos && it.is_template);
    let describe = |pos: Pos| {
        let name = &tokens[pos].text;
        // An explicit specialisation counts as its instantiation.
        let is_used =
            used.iter().any(|&it| it == pos || tokens[it].text == *name && !is_template(it));
        let warning = (!is_used).then(|| {
            let message = format!(
                "the kernel template `{name}` has no instantiation, so it gets no launcher"
            );
            let help = format!("ask for one with `.instantiate(\"{name}<...>\")`");
            report::warnings(tokens, vec![Diagnostic::new(pos, message).help(help)])
        });
        (report::place(&mut sources, pos), warning)
    };
    let own = device.kernels.iter().filter(|it| it.is_template).map(|it| it.name);
    own.filter(|&pos| !tokens.files[tokens[pos].file as usize].is_system).map(describe).collect()
}

/// The file's host code goes to `object`, if there are both.
pub fn translate(
    compiler: &Compiler,
    file: &Path,
    instantiations: &[String],
    object: Option<&Path>,
) -> Result<Translated> {
    on_big_stack(|| {
        let (host, mut device) = (
            HostPass::new(compiler, file, &[])?,
            DevicePass::new(compiler.preprocess_device(file)?)?,
        );
        let templates: Vec<_> = device
            .kernels
            .iter()
            .filter(|it| it.is_template)
            .map(|it| device.unit.tokens[it.name].text.clone())
            .collect();
        let mut instantiated = instantiations.to_vec();
        instantiated.retain(|kernel| templates.iter().any(|name| **name == *template_name(kernel)));
        let mut further = device.plain_kernels();
        for kernel in &instantiated {
            further.push(Request::Spelled(device.append(kernel)?));
        }

        // A file of kernels alone is often written for no host compiler to see.
        let object = object.filter(|_| defines_host_function(&host.unit, &host.unit.items));
        let needs_host = object.is_some() || !templates.is_empty();
        if needs_host {
            unoptimised::check_host_pass(&host, compiler.options)?;
        }
        let assembly = if needs_host { host.assembly(compiler)? } else { Vec::new() };
        let registrations = host.registrations(&assembly)?;
        let mut requests = object::requests(&host, &registrations, &mut device)?;
        requests.extend(further);
        let (module, interface) = sema::analyze_for_launchers(&device.unit, &requests)
            .map_err(|errors| device.report(errors))?;
        let (container, text) =
            object::image(compiler.options, &host, &registrations, &device, &module)?;
        if let Some(object) = object {
            object::assemble(compiler, file, assembly, &text, object)?;
        }
        let files = [&host.unit, &device.unit]
            .into_iter()
            .flat_map(|unit| &unit.tokens.files)
            .map(|it| it.path.clone());
        let inputs = files
            .filter(|path| path.is_file() && !path.starts_with(&compiler.headers.path))
            .collect();
        Ok(Translated {
            container,
            interface,
            object: object.map(Into::into),
            inputs,
            instantiated,
            templates: own_templates(&device, &module),
        })
    })
}

/// The `k` of `ns::k<float>`.
fn template_name(kernel: &str) -> &str {
    let qualified = kernel.split('<').next().unwrap_or(kernel);
    qualified.rsplit("::").next().unwrap_or(qualified).trim()
}

/// Whether the user's own code defines a function that the host could call.
fn defines_host_function(unit: &Unit, items: &[Rc<Item>]) -> bool {
    items.iter().any(|item| match &item.kind {
        ItemKind::Namespace { items, .. } => defines_host_function(unit, items),
        ItemKind::Function(declared, FunctionBody::Defined { .. }) => {
            let is_for_host =
                declared.flags.host || !(declared.flags.device || declared.flags.global);
            let is_inline = declared.flags.force_inline
                || declared.flags.is_constexpr
                || declared.specifiers.positions().any(|pos| &*unit.tokens[pos].text == "inline");
            is_for_host
                && !is_inline
                && !declared.flags.is_static
                && item.templates.is_empty()
                && !unit.tokens.files[unit.tokens[item.pos].file as usize].is_system
        }
        _ => false,
    })
}
