//! Checks one file as `culantro cc` would build it, but carries on wherever it can.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::headers::Reader;
use super::kernels::{self, Launched};
use super::tree::Tree;
use super::{Blocker, File, Source, host};
use crate::driver::compiler::{Compiler, Language};
use crate::driver::device::DevicePass;
use crate::driver::pass::HostPass;
use crate::driver::{Error, Result};
use crate::front::lex;
use crate::host::repair::{self, Repair};

/// Each costs a run of the host compiler.
const MOST_REPAIRS: usize = 20;

pub struct Checked<'s> {
    pub source: &'s Source,
    pub file: File,
    /// The user's files that it includes.
    pub includes: BTreeSet<PathBuf>,
    pub uses_cuda: bool,
}

impl<'s> Checked<'s> {
    pub fn failed(source: &'s Source, error: &Error) -> Self {
        let mut file = File::new(&source.path);
        file.block(Blocker::all_of(error, &source.path));
        file.conclude();
        Self { source, file, includes: BTreeSet::new(), uses_cuda: true }
    }
}

pub fn check<'s>(source: &'s Source, tree: &Tree) -> Checked<'s> {
    // The preprocessor would wait for ever on a pipe.
    let reader = match std::fs::metadata(&source.path) {
        Ok(metadata) if metadata.is_file() => Reader::new(source, tree),
        Ok(_) => Err(Error::message("this is no file that can be read")),
        Err(cause) => Err(Error::io("read the file")(cause)),
    };
    let mut reader = match reader {
        Ok(reader) => reader,
        Err(error) => return Checked::failed(source, &error),
    };
    let is_cuda = source.language == Language::Cuda;
    let outcome =
        if is_cuda { cuda_file(source, tree, &mut reader) } else { host_file(source, &mut reader) };
    let Reader { mut file, includes, uses_cuda, .. } = reader;
    for error in outcome.err().iter().chain(&source.refusal) {
        file.block(host::errors(error, &source.path));
    }
    file.conclude();
    Checked { source, file, includes, uses_cuda: is_cuda || uses_cuda }
}

fn host_file(source: &Source, reader: &mut Reader) -> Result<()> {
    let run = |compiler: &Compiler, arguments: &[&str]| {
        let mut command = compiler.reading(&source.path, source.language)?;
        compiler.run_within(command.args(arguments), lex::MAX_BYTES)
    };
    let text = reader.read(|compiler| run(compiler, &["-E"]))?;
    if !reader.uses_cuda {
        return Ok(());
    }
    let assembly = run(&Compiler::new(&reader.options)?, &["-S", "-o", "-"]);
    let tokens = lex::tokenize(&text).unwrap_or_else(|malformed| malformed.tokens);
    reader.note_calls(&tokens);
    reader.file.block(host::missing_calls(&tokens, assembly.as_deref().ok(), &source.path));
    if reader.file.partial { Ok(()) } else { assembly.map(drop) }
}

fn cuda_file(source: &Source, tree: &Tree, reader: &mut Reader) -> Result<()> {
    let host_text = reader.read(|compiler| compiler.preprocess_host(&source.path, &[]));
    let device_text = reader.read(|compiler| compiler.preprocess_device(&source.path))?;
    let is_partial = reader.file.partial;
    let tidied = |text| if is_partial { repair::without_kernel_macros(text) } else { text };
    let (host_text, device_text) = (host_text.map(tidied), tidied(device_text));
    let options = reader.options.clone();
    let compiler = Compiler::new(&options)?;
    let launched = host_text.and_then(|text| host_code(source, &compiler, text, reader));
    let launched = launched.unwrap_or_else(|error| {
        reader.file.block(host::errors(&error, &source.path));
        None
    });
    let device = DevicePass::new(device_text)?;
    reader.note_calls(&device.unit.tokens);
    kernels::check(source, tree.device.as_ref(), device, launched, &mut reader.file);
    Ok(())
}

/// What the host code launches, if it compiles or can be made to.
fn host_code(
    source: &Source,
    compiler: &Compiler,
    text: Vec<u8>,
    reader: &mut Reader,
) -> Result<Option<Launched>> {
    let host = HostPass::from_text(compiler, text)?;
    reader.note_calls(&host.unit.tokens);
    let (file, tokens) = (&mut reader.file, &host.unit.tokens);
    // Where a header is missing, errors follow from that.
    if !file.partial {
        match host.assembly(compiler) {
            Ok(assembly) => {
                file.block(host::missing_calls(tokens, Some(&assembly), &source.path));
                let registrations = host.registrations(&assembly)?;
                return Ok(Some(Launched { host, registrations, is_exact: true, is_whole: true }));
            }
            Err(error) => file.block(host::errors(&error, &source.path)),
        }
    }
    let repaired = repaired(compiler, &host);
    if repaired.as_ref().is_none_or(|it| it.0.has_cut) {
        file.block(host::missing_calls(tokens, None, &source.path));
    }
    let Some((repair, assembly)) = repaired else { return Ok(None) };
    file.block(host::missing_calls(tokens, Some(&assembly), &source.path));
    file.block(host::missing_names(tokens, repair.names()));
    let mut registrations = host.registrations(&assembly)?;
    let count = registrations.len();
    registrations.retain(|it| !repair.is_guess(&it.arguments.spell().unwrap_or_default()));
    let is_whole = !repair.has_cut && registrations.len() == count;
    let is_exact = is_whole && repair.names().next().is_none();
    Ok(Some(Launched { host, registrations, is_exact, is_whole }))
}

/// The host code, edited until it compiles, and its assembly.
fn repaired(compiler: &Compiler, host: &HostPass) -> Option<(Repair, Vec<u8>)> {
    let mut repair = Repair::new(&host.rewritten.text)?;
    for _ in 0..MOST_REPAIRS {
        match compiler.assembly_with(&repair.text(), &["-fpermissive", "-fdiagnostics-color=never"])
        {
            Ok(assembly) => return Some((repair, assembly)),
            Err(error) => repair.mend(&error.to_string()).then_some(())?,
        }
    }
    None
}
