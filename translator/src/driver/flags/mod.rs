//! Reads nvcc's command line. Each of its flags stands in the table.

pub(super) mod table;

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::architectures::parse_architectures;
use super::cc::{Goal, Input, Invocation};
use super::compiler::{Language, joined};
use super::link;
use super::maths_libraries::MathsLibrary;
use super::{Error, Result, parse_architecture};

use table::Effect::{self, *};
use table::Takes::{List, Nothing};
pub use table::summary;
use table::{FLAGS, Flag};

/// How many files of options one command may read: they can name each other.
const MAX_OPTION_FILES: usize = 256;

/// The libraries of CUDA whose part the shim plays.
const OWN_LIBRARIES: &[&str] = &["cuda", "cudart", "cudart_static"];

/// As [`parse`], with the flags that nvcc takes from the environment.
pub fn parse_with_environment(arguments: Vec<OsString>) -> Result<Invocation> {
    let words = |name: &str| {
        let words = shlex::split(&std::env::var(name).unwrap_or_default());
        let words =
            words.ok_or_else(|| Error::message(format!("a quote in {name} is never closed")));
        words.map(|words| words.into_iter().map(OsString::from).collect())
    };
    let compiler = std::env::var_os("NVCC_CCBIN").filter(|name| !name.is_empty());
    let compiler = compiler.map(|name| joined("-ccbin=", name)).into_iter().collect();
    parse([compiler, words("NVCC_PREPEND_FLAGS")?, arguments, words("NVCC_APPEND_FLAGS")?].concat())
}

pub fn parse(arguments: Vec<OsString>) -> Result<Invocation> {
    let mut parser = Parser { arguments: arguments.into(), ..Parser::default() };
    while let Some(argument) = parser.arguments.pop_front() {
        parser.argument(argument)?;
    }
    if let Some(flag) = parser.unknown.first().filter(|_| !parser.forwards_unknown) {
        return Err(Error::message(format!("unknown flag `{}`", flag.display()))
            .help("pass a flag of the host compiler with `-Xcompiler`"));
    }
    let for_compiler = parser.unknown.into_iter().filter(|flag| !is_for_linker(flag));
    parser.invocation.options.host_arguments.extend(for_compiler);
    parser.invocation.options.architectures.extend(parser.last_architectures);
    // Our tests run the text that `translate` prints in this way.
    parser.invocation.options.readable =
        cfg!(feature = "verify-passes") && std::env::var_os("CULANTRO_EMBED_READABLE").is_some();
    Ok(parser.invocation)
}

#[derive(Default)]
struct Parser {
    arguments: VecDeque<OsString>,
    invocation: Invocation,
    unknown: Vec<OsString>,
    /// Each `-arch` replaces the one before, while each `-gencode` adds to the list.
    last_architectures: Vec<u32>,
    forwards_unknown: bool,
    option_files: usize,
}

impl Parser {
    fn argument(&mut self, argument: OsString) -> Result<()> {
        if !argument.as_bytes().starts_with(b"-") {
            self.invocation.inputs.push(Input::File(argument.into()));
            return Ok(());
        }
        let Some((&(_, name, takes, effect), attached)) = find(argument.as_bytes()) else {
            // The linker minds where these stand among the files.
            if is_for_linker(&argument) {
                self.invocation.inputs.push(Input::Argument(argument.clone()));
            }
            self.unknown.push(argument);
            return Ok(());
        };
        let value = match (takes, attached) {
            (Nothing, _) => OsString::new(),
            (_, Some(value)) => OsStr::from_bytes(value).into(),
            (_, None) => self
                .arguments
                .pop_front()
                .ok_or_else(|| Error::message(format!("`-{name}` needs a value")))?,
        };
        let values = if takes == List { split_list(&value) } else { vec![value] };
        values.into_iter().try_for_each(|value| self.apply(name, effect, value))
    }

    fn apply(&mut self, name: &str, effect: Effect, value: OsString) -> Result<()> {
        let invocation = &mut self.invocation;
        let options = &mut invocation.options;
        let text = value.to_string_lossy().into_owned();
        let invalid = || Error::message(format!("`-{name}` cannot be `{text}`"));
        match (effect, &*text) {
            (Reach(goal), _) => invocation.goal = invocation.goal.max(goal),
            (CompileRelocatable(is_relocatable), _) => {
                invocation.goal = invocation.goal.max(Goal::Objects);
                options.relocatable = is_relocatable;
            }
            (Relocatable, "true" | "false") => options.relocatable = text == "true",
            (NoDeviceLink, _) => invocation.skips_device_link = true,
            (Runtime, "static") => invocation.runtime = link::Runtime::Static,
            (Runtime, "shared") => invocation.runtime = link::Runtime::Shared,
            (Runtime, "none") => invocation.runtime = link::Runtime::None,
            (Archiver, _) => invocation.archiver = Some(value.into()),
            (ArchiverOptions, _) => invocation.archiver_arguments.push(value),
            (Announce(name), _) => options.defines.push(name.into()),
            (Host(flag), _) => options.host_arguments.push(joined(flag, value)),
            (Preprocessor(flag), _) => options.preprocessor_arguments.push(joined(flag, value)),
            (Dependencies(flag), _) => invocation.dependencies.flag = Some(flag),
            (DependencyFile, _) => invocation.dependencies.file = Some(value.into()),
            (DependencyTarget, _) => invocation.dependencies.target = Some(value),
            (PhonyDependencies, _) => invocation.dependencies.adds_phony_targets = true,
            (Linker(flag), _) => invocation.inputs.push(Input::Argument(joined(flag, value))),
            (Output, _) => invocation.output = Some(value.into()),
            (OutputFolder, _) => invocation.output_folder = value.into(),
            (Include, _) => options.includes.push(value.into()),
            (Library, name) if OWN_LIBRARIES.contains(&name) => invocation.names_runtime = true,
            (Library, "nvrtc" | "nvrtc_static") => invocation.names_nvrtc = true,
            (Library, name) if let Some(library) = MathsLibrary::named(name) => {
                invocation.maths_libraries.extend(library.with_needs())
            }
            (Library, _) => invocation.inputs.push(Input::Argument(joined("-l", value))),
            (Compiler, _) => options.compiler = Some(value.into()),
            (CompilerOptions, _) => {
                options.host_arguments.extend(host_words(&text).ok_or_else(invalid)?)
            }
            (LinkerOptions, _) => {
                let words = shlex::split(&text).ok_or_else(invalid)?.into_iter();
                invocation.inputs.extend(words.map(|word| Input::Argument(joined("-Wl,", word))));
            }
            (Standard, "c++03" | "c++11" | "c++14" | "c++17" | "c++20") => {
                options.standard = Some(text.clone())
            }
            (SourceLanguage, "c") => invocation.language = Some(Language::C),
            (SourceLanguage, "c++") => invocation.language = Some(Language::Cpp),
            (SourceLanguage, "cu") => invocation.language = Some(Language::Cuda),
            (Architecture, name) => self.last_architectures = parse_architectures(name)?,
            (GenerateCode, _) => {
                let name =
                    text.split(',').find_map(|part| part.trim_matches('"').strip_prefix("arch="));
                options.architectures.push(parse_architecture(name.ok_or_else(invalid)?)?);
            }
            (FastMath, _) => options.fast_math = true,
            (Flush, "true" | "false") => options.ftz = Some(text == "true"),
            (Fuse, "true" | "false") => options.never_fuse = text == "false",
            (Precision, "true" | "false") => options.precise |= text == "true",
            (DefaultStream, "per-thread") => {
                options.defines.push("CUDA_API_PER_THREAD_DEFAULT_STREAM=1".into())
            }
            (RecursionDepth, _) => {
                options.recursion_depth = Some(text.parse().map_err(|_| invalid())?)
            }
            (ForwardUnknown, _) => self.forwards_unknown = true,
            (OptionsFile, _) => self.read_options(value.into())?,
            (RunArguments, _) => invocation.run_arguments.push(value),
            (Verbose, _) => options.verbose = true,
            (DryRun, _) => (options.verbose, options.dry_run) = (true, true),
            (Ignore, _) | (Machine, "64") | (DefaultStream, "legacy" | "null") => {}
            (Refuse, _) => {
                return Err(Error::message(format!("`-{name}` is not supported")).help(
                    "Culantro writes modules, objects and programs; `culantro translate` prints the OpenCL",
                ));
            }
            (Standard | SourceLanguage | Machine | Flush | Fuse | DefaultStream, _)
            | (Relocatable | Runtime | Precision, _) => {
                return Err(invalid());
            }
        }
        Ok(())
    }

    fn read_options(&mut self, path: PathBuf) -> Result<()> {
        self.option_files += 1;
        if self.option_files > MAX_OPTION_FILES {
            return Err(Error::message(format!("more than {MAX_OPTION_FILES} files of options")));
        }
        let text = std::fs::read_to_string(&path).map_err(Error::file("read", &path))?;
        let words = shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', " "))
            .ok_or_else(|| {
                Error::message(format!("a quote in `{}` is never closed", path.display()))
            })?;
        words.into_iter().rev().for_each(|word| self.arguments.push_front(word.into()));
        Ok(())
    }
}

fn is_for_linker(flag: &OsStr) -> bool {
    flag.as_bytes().starts_with(b"-Wl,")
}

/// The flag that `argument` spells, and the value attached to it: `-arch=sm_80`, `-O3`, `-Idir`.
fn find(argument: &[u8]) -> Option<(&'static Flag, Option<&[u8]>)> {
    let is_long = argument.starts_with(b"--");
    let body = &argument[1 + usize::from(is_long)..];
    let after = |flag: &Flag| body.strip_prefix(if is_long { flag.0 } else { flag.1 }.as_bytes());
    let whole = FLAGS.iter().find_map(|flag| match after(flag)? {
        [] => Some((flag, None)),
        [b'=', value @ ..] if flag.2 != Nothing => Some((flag, Some(value))),
        _ => None,
    });
    // `-march=native` and `-traditional` are the host compiler's, and not `-m` and `-t`.
    let is_number = body.iter().skip(1).all(u8::is_ascii_digit);
    let joins = |flag: &&Flag| match flag.1 {
        "I" | "D" | "U" | "L" | "l" | "O" | "o" | "isystem" => !is_long,
        "t" => !is_long && is_number,
        _ => false,
    };
    whole.or_else(|| FLAGS.iter().filter(joins).find_map(|flag| Some((flag, Some(after(flag)?)))))
}

/// Splits at each comma that no backslash, quotes or parentheses protect.
fn split_list(list: &OsStr) -> Vec<OsString> {
    let (mut values, mut value) = (Vec::new(), Vec::new());
    let (mut depth, mut is_quoted) = (0, false);
    for &byte in list.as_bytes() {
        match byte {
            b',' if value.last() == Some(&b'\\') => drop(value.pop()),
            b',' if depth == 0 && !is_quoted => {
                values.push(std::mem::take(&mut value));
                continue;
            }
            b'"' => is_quoted = !is_quoted,
            b'(' if !is_quoted => depth += 1,
            b')' if !is_quoted => depth -= 1,
            _ => {}
        }
        value.push(byte);
    }
    values.push(value);
    values
        .iter()
        .filter(|value| !value.is_empty())
        .map(|value| OsStr::from_bytes(value).into())
        .collect()
}

/// nvcc hands `-Xcompiler`'s value to a shell, so both spaces and commas part its words.
fn host_words(value: &str) -> Option<Vec<OsString>> {
    let has_own_commas =
        |word: &str| ["-Wl,", "-Wa,", "-Wp,"].iter().any(|flag| word.starts_with(flag));
    let split = |word: String| {
        if has_own_commas(&word) { vec![word.into()] } else { split_list(word.as_ref()) }
    };
    Some(shlex::split(&value.replace("\\,", "\\\\,"))?.into_iter().flat_map(split).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Invocation> {
        super::parse(shlex::split(line).unwrap().into_iter().map(Into::into).collect())
    }

    #[test]
    fn takes_each_spelling_of_a_value() {
        let options = parse("-Ia -I b -I=c --include-path d,e --include-path=f").unwrap().options;
        assert_eq!(options.includes, ["a", "b", "c", "d", "e", "f"].map(PathBuf::from));
    }

    #[test]
    fn splits_lists_as_nvcc_does() {
        let line = r#"-DA=1,B '-DF(x,y)=x' '-DS="a,b"' '-DC=1\,2' -Xcompiler '-Wall -g,-fPIC' -Xcompiler=-Wl,-z,now"#;
        let options = parse(line).unwrap().options;
        assert_eq!(
            options.preprocessor_arguments,
            ["-DA=1", "-DB", "-DF(x,y)=x", "-DS=\"a,b\"", "-DC=1,2"]
        );
        assert_eq!(options.host_arguments, ["-Wall", "-g", "-fPIC", "-Wl,-z,now"]);
    }

    #[test]
    fn lists_architectures_as_nvcc_does_and_builds_for_one_near_the_baseline() {
        for (line, list, built) in [
            ("", &[800][..], 800),
            ("-arch=sm_60 -gencode arch=compute_90a,code=[sm_90a,compute_90a]", &[600, 900], 900),
            ("-arch=sm_90 -arch=sm_75 -gencode arch=compute_70,code=sm_70", &[700, 750], 750),
            ("-arch=all-major -gencode arch=compute_90", &[750, 800, 900, 1000, 1100, 1200], 800),
        ] {
            let options = parse(line).unwrap().options;
            assert_eq!((&*options.architecture_list(), options.architecture()), (list, built));
        }
    }

    #[test]
    fn refuses_unknown_flags_unless_asked_to_forward_them() {
        for line in
            ["-march=native", "--optimise", "-c=1", "-std=c++98", "-arch=gfx90a", "-o", "-ltoir"]
        {
            assert!(parse(line).is_err(), "{line}");
        }
        let options = parse("-march=native -forward-unknown-to-host-compiler").unwrap().options;
        assert_eq!(options.host_arguments, ["-march=native"]);
    }
}
