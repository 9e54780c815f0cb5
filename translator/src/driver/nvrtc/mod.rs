//! The compiler behind `libnvrtc`, which runs this executable once for each program.
//!
//! Standard input and standard output each carry a list of strings, every one ended by a NUL.
//! `runtime-shim/libraries/nvrtc/nvrtc.c` is the other end.
//!
//! ```text
//! request: name, source, count, (header's name, header)…, count, name expression…, option…
//! reply:   nvrtcResult, log, text, 1 if it stands for a cubin too, lowered name…
//! ```

mod files;
pub(super) mod library;
mod options;
mod own_names;
mod prelude;

use std::io::{self, Read};

use self::files::Files;
use self::options::Settings;
use self::prelude::Prelude;
use super::cc::print;
use super::compiler::Compiler;
use super::device::DevicePass;
use super::pass::Indexed;
use super::{Error, Result, Warnings, module_text, on_big_stack};

/// The one argument with which the library runs this executable.
pub const ARGUMENT: &str = "--serve-nvrtc";

/// The values of `nvrtcResult`.
const SUCCESS: &str = "0";
const INVALID_OPTION: &str = "5";
const COMPILATION_ERROR: &str = "6";

struct Program<'a> {
    name: &'a [u8],
    source: &'a [u8],
    /// Names and texts.
    headers: &'a [[&'a [u8]; 2]],
    name_expressions: &'a [&'a [u8]],
    options: &'a [&'a [u8]],
}

impl<'a> Program<'a> {
    fn read(strings: &'a [&'a [u8]]) -> Option<Self> {
        let counted = |strings: &'a [&'a [u8]], each: usize| {
            let (count, rest) = strings.split_first()?;
            rest.split_at_checked(each.checked_mul(str::from_utf8(count).ok()?.parse().ok()?)?)
        };
        let ([name, source], rest) = strings.split_first_chunk()?;
        let (headers, rest) = counted(rest, 2)?;
        let (name_expressions, options) = counted(rest, 1)?;
        Some(Self { name, source, headers: headers.as_chunks().0, name_expressions, options })
    }
}

/// Reads a request and its options, and compiles nothing. It is for `fuzz/`.
pub fn read_request(request: &[u8]) -> Result<()> {
    let strings = strings_of(request);
    options::parse(program_of(&strings)?.options).map(drop)
}

fn strings_of(request: &[u8]) -> Vec<&[u8]> {
    let mut strings = Vec::from_iter(request.split(|&it| it == 0));
    strings.pop();
    strings
}

fn program_of<'a>(strings: &'a [&'a [u8]]) -> Result<Program<'a>> {
    Program::read(strings).ok_or_else(|| Error::message("the request is not libnvrtc's"))
}

/// Answers one request.
pub fn serve() -> Result<()> {
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request).map_err(Error::io("read standard input"))?;
    let strings = strings_of(&request);
    let program = program_of(&strings)?;
    let reply = match options::parse(program.options) {
        Ok(settings) => answer(&program, settings)?,
        Err(error) => vec![INVALID_OPTION.into(), format!("{error}\n")],
    };
    print(String::from_iter(reply.iter().map(|it| it.replace('\0', " ") + "\0")).as_bytes())
}

fn answer(program: &Program, mut settings: Settings) -> Result<Vec<String>> {
    let prelude = Prelude::new(&settings.options)?;
    let files = Files::write(program, &prelude, &mut settings)?;
    let outcome = compile(prelude, &files, &settings, program.name_expressions.len());
    let warnings = if settings.is_quiet { String::new() } else { Warnings::take_log() };
    Ok(match outcome {
        Ok((text, names)) => {
            let has_cubin = u8::from(settings.names_real_architecture).to_string();
            [vec![SUCCESS.into(), files.with_own_names(&warnings), text, has_cubin], names].concat()
        }
        Err(error) => {
            vec![COMPILATION_ERROR.into(), files.with_own_names(&format!("{warnings}{error}\n"))]
        }
    })
}

fn compile(
    prelude: Prelude,
    files: &Files,
    settings: &Settings,
    names: usize,
) -> Result<(String, Vec<String>)> {
    let compiler = Compiler::new(&settings.options)?;
    let compiled = on_big_stack(|| {
        let own = compiler.preprocess_device_with(&files.source, &files.after_prelude())?;
        let indexed = Indexed::new([prelude.text, own].concat())?;
        let respelt = own_names::respell(&indexed.text, &indexed.unit, &compiler.headers.path);
        let mut device = DevicePass::of(respelt.map_or(Ok(indexed), Indexed::new)?);
        device.unit.tokens.stripped_folders = files.folders();
        module_text::check_readable(&compiler, &files.source, &device)?;
        module_text::translate(&settings.options, &device, &device.plain_kernels())
    })?;
    match compiled.1.len() == names {
        true => Ok(compiled),
        false => Err(Error::message("a name expression is not one expression")),
    }
}
