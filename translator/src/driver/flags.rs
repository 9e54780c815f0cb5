//! Reads nvcc's command line. Each of its flags stands in [`FLAGS`].

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::cc::{Goal, Input, Invocation};
use super::compiler::{Language, joined};
use super::{Error, Result, parse_architecture};

use Effect::*;
use Takes::{List, Nothing, Value};

/// How many files of options one command may read: they can name each other.
const MAX_OPTION_FILES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Value,
    /// Values with commas between them.
    List,
}

#[derive(Clone, Copy)]
enum Effect {
    Reach(Goal),
    /// Defines a macro.
    Announce(&'static str),
    /// An argument of the host compiler, of its preprocessor, of the host pass alone, or of the link.
    /// The value, if there is one, is joined to it.
    Host(&'static str),
    Preprocessor(&'static str),
    Dependencies(&'static str),
    Linker(&'static str),
    /// It tunes or describes NVIDIA's code generator, or allows what we always allow.
    Ignore,
    Refuse,
    Output,
    OutputFolder,
    Include,
    Library,
    Compiler,
    CompilerOptions,
    LinkerOptions,
    Standard,
    SourceLanguage,
    Machine,
    Architecture,
    GenerateCode,
    FastMath,
    Fuse,
    DefaultStream,
    RecursionDepth,
    ForwardUnknown,
    OptionsFile,
    RunArguments,
    Verbose,
}

/// A flag's names after `--` and after `-`, what follows it, and what it does.
type Flag = (&'static str, &'static str, Takes, Effect);

const FLAGS: &[Flag] = &[
    ("compile", "c", Nothing, Reach(Goal::Objects)),
    ("device-c", "dc", Nothing, Reach(Goal::Objects)),
    ("device-w", "dw", Nothing, Reach(Goal::Objects)),
    ("device-link", "dlink", Nothing, Reach(Goal::DeviceLink)),
    ("preprocess", "E", Nothing, Reach(Goal::Text("-E"))),
    ("generate-dependencies", "M", Nothing, Reach(Goal::Text("-M"))),
    ("generate-nonsystem-dependencies", "MM", Nothing, Reach(Goal::Text("-MM"))),
    ("link", "link", Nothing, Reach(Goal::Program)),
    ("lib", "lib", Nothing, Reach(Goal::Archive)),
    ("run", "run", Nothing, Reach(Goal::Run)),
    ("help", "h", Nothing, Reach(Goal::Help)),
    ("version", "V", Nothing, Reach(Goal::Version)),
    ("print-library", "print-library", Nothing, Reach(Goal::PrintLibrary)),
    ("print-headers", "print-headers", Nothing, Reach(Goal::PrintHeaders)),
    ("output-file", "o", Value, Output),
    ("output-directory", "odir", Value, OutputFolder),
    ("include-path", "I", List, Include),
    ("system-include", "isystem", List, Preprocessor("-isystem")),
    ("pre-include", "include", List, Preprocessor("-include")),
    ("define-macro", "D", List, Preprocessor("-D")),
    ("undefine-macro", "U", List, Preprocessor("-U")),
    ("generate-dependencies-with-compile", "MD", Nothing, Dependencies("-MD")),
    ("generate-nonsystem-dependencies-with-compile", "MMD", Nothing, Dependencies("-MMD")),
    ("generate-dependency-targets", "MP", Nothing, Dependencies("-MP")),
    ("dependency-output", "MF", Value, Dependencies("-MF")),
    ("dependency-target-name", "MT", Value, Dependencies("-MT")),
    ("library", "l", List, Library),
    ("library-path", "L", List, Linker("-L")),
    ("shared", "shared", Nothing, Linker("-shared")),
    ("linker-options", "Xlinker", List, LinkerOptions),
    ("compiler-bindir", "ccbin", Value, Compiler),
    ("compiler-options", "Xcompiler", Value, CompilerOptions),
    ("optimize", "O", Value, Host("-O")),
    ("debug", "g", Nothing, Host("-g")),
    ("profile", "pg", Nothing, Host("-pg")),
    ("disable-warnings", "w", Nothing, Host("-w")),
    ("Wreorder", "Wreorder", Nothing, Host("-Wreorder")),
    (
        "Wno-deprecated-declarations",
        "Wno-deprecated-declarations",
        Nothing,
        Host("-Wno-deprecated-declarations"),
    ),
    ("no-exceptions", "noeh", Nothing, Host("-fno-exceptions")),
    ("ftemplate-depth", "ftemplate-depth", Value, Host("-ftemplate-depth=")),
    (
        "ftemplate-backtrace-limit",
        "ftemplate-backtrace-limit",
        Value,
        Host("-ftemplate-backtrace-limit="),
    ),
    ("frandom-seed", "frandom-seed", Value, Host("-frandom-seed=")),
    ("std", "std", Value, Standard),
    ("x", "x", Value, SourceLanguage),
    ("machine", "m", Value, Machine),
    ("gpu-architecture", "arch", Value, Architecture),
    ("generate-code", "gencode", Value, GenerateCode),
    ("use_fast_math", "use_fast_math", Nothing, FastMath),
    ("fmad", "fmad", Value, Fuse),
    ("default-stream", "default-stream", Value, DefaultStream),
    ("recursion-depth", "recursion-depth", Value, RecursionDepth),
    ("extended-lambda", "extended-lambda", Nothing, Announce("__CUDACC_EXTENDED_LAMBDA__")),
    (
        "expt-extended-lambda",
        "expt-extended-lambda",
        Nothing,
        Announce("__CUDACC_EXTENDED_LAMBDA__"),
    ),
    (
        "expt-relaxed-constexpr",
        "expt-relaxed-constexpr",
        Nothing,
        Announce("__CUDACC_RELAXED_CONSTEXPR__"),
    ),
    (
        "forward-unknown-to-host-compiler",
        "forward-unknown-to-host-compiler",
        Nothing,
        ForwardUnknown,
    ),
    ("forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing, ForwardUnknown),
    ("forward-unknown-opts", "forward-unknown-opts", Nothing, ForwardUnknown),
    ("options-file", "optf", List, OptionsFile),
    ("run-args", "run-args", List, RunArguments),
    ("verbose", "v", Nothing, Verbose),
    ("ptx", "ptx", Nothing, Refuse),
    ("cubin", "cubin", Nothing, Refuse),
    ("fatbin", "fatbin", Nothing, Refuse),
    ("cuda", "cuda", Nothing, Refuse),
    ("optix-ir", "optix-ir", Nothing, Refuse),
    ("ltoir", "ltoir", Nothing, Refuse),
    ("dryrun", "dryrun", Nothing, Refuse),
    ("m64", "m64", Nothing, Ignore),
    ("gpu-code", "code", Value, Ignore),
    ("relocatable-device-code", "rdc", Value, Ignore),
    ("no-device-link", "nodlink", Nothing, Ignore),
    ("cudart", "cudart", Value, Ignore),
    ("cudadevrt", "cudadevrt", Value, Ignore),
    ("device-debug", "G", Nothing, Ignore),
    ("generate-line-info", "lineinfo", Nothing, Ignore),
    ("source-in-ptx", "src-in-ptx", Nothing, Ignore),
    ("optimization-info", "opt-info", Value, Ignore),
    ("resource-usage", "res-usage", Nothing, Ignore),
    ("dopt", "dopt", Value, Ignore),
    ("Ofast-compile", "Ofc", Value, Ignore),
    ("dlink-time-opt", "dlto", Nothing, Ignore),
    ("lto", "lto", Nothing, Ignore),
    ("ptxas-options", "Xptxas", Value, Ignore),
    ("nvlink-options", "Xnvlink", Value, Ignore),
    ("fatbin-options", "Xfatbin", Value, Ignore),
    ("cudafe-options", "Xcudafe", Value, Ignore),
    ("maxrregcount", "maxrregcount", Value, Ignore),
    ("ftz", "ftz", Value, Ignore),
    ("prec-div", "prec-div", Value, Ignore),
    ("prec-sqrt", "prec-sqrt", Value, Ignore),
    ("restrict", "restrict", Nothing, Ignore),
    ("extra-device-vectorization", "extra-device-vectorization", Nothing, Ignore),
    ("jump-table-density", "jtd", Value, Ignore),
    ("keep-device-functions", "keep-device-functions", Nothing, Ignore),
    ("static-global-template-stub", "static-global-template-stub", Value, Ignore),
    ("device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", Value, Ignore),
    ("no-compress", "no-compress", Nothing, Ignore),
    ("compress-mode", "compress-mode", Value, Ignore),
    ("threads", "t", Value, Ignore),
    ("split-compile", "split-compile", Value, Ignore),
    ("split-compile-extended", "split-compile-extended", Value, Ignore),
    ("keep", "keep", Nothing, Ignore),
    ("keep-dir", "keep-dir", Value, Ignore),
    ("save-temps", "save-temps", Nothing, Ignore),
    ("objdir-as-tempdir", "objtemp", Nothing, Ignore),
    ("allow-unsupported-compiler", "allow-unsupported-compiler", Nothing, Ignore),
    ("Werror", "Werror", Value, Ignore),
    ("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Nothing, Ignore),
    ("Wdefault-stream-launch", "Wdefault-stream-launch", Nothing, Ignore),
    ("Wmissing-launch-bounds", "Wmissing-launch-bounds", Nothing, Ignore),
    ("Wext-lambda-captures-this", "Wext-lambda-captures-this", Nothing, Ignore),
    ("display-error-number", "err-no", Nothing, Ignore),
    ("no-display-error-number", "no-err-no", Nothing, Ignore),
    ("diag-suppress", "diag-suppress", Value, Ignore),
    ("diag-warn", "diag-warn", Value, Ignore),
    ("diag-error", "diag-error", Value, Ignore),
    ("brief-diagnostics", "brief-diag", Value, Ignore),
];

/// The libraries of CUDA whose part the shim plays.
const OWN_LIBRARIES: &[&str] = &["cudart", "cudart_static", "cudadevrt", "cuda"];

/// Each flag that has an effect, by its short name.
pub fn summary() -> String {
    let honoured = FLAGS.iter().filter(|flag| !matches!(flag.3, Ignore | Refuse));
    let line = |&(long, short, takes, _): &Flag| {
        let value = match takes {
            Nothing => "",
            Value => " VALUE",
            List => " VALUE,...",
        };
        if long == short {
            format!("  -{short}{value}\n")
        } else {
            format!("  -{short}, --{long}{value}\n")
        }
    };
    honoured.map(line).collect()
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
    parser.invocation.options.host_arguments.extend(parser.unknown);
    Ok(parser.invocation)
}

#[derive(Default)]
struct Parser {
    arguments: VecDeque<OsString>,
    invocation: Invocation,
    unknown: Vec<OsString>,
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
            (Reach(goal), _) => invocation.goal = goal,
            (Announce(name), _) => options.defines.push(name.into()),
            (Host(flag), _) => options.host_arguments.push(joined(flag, value)),
            (Preprocessor(flag), _) => options.preprocessor_arguments.push(joined(flag, value)),
            (Dependencies(flag), _) => invocation.dependency_arguments.push(joined(flag, value)),
            (Linker(flag), _) => invocation.inputs.push(Input::Argument(joined(flag, value))),
            (Output, _) => invocation.output = Some(value.into()),
            (OutputFolder, _) => invocation.output_folder = value.into(),
            (Include, _) => options.includes.push(value.into()),
            (Library, name) if OWN_LIBRARIES.contains(&name) => {}
            (Library, _) => invocation.inputs.push(Input::Argument(joined("-l", value))),
            (Compiler, _) => options.compiler = Some(value.into()),
            (CompilerOptions, _) => {
                options.host_arguments.extend(host_words(&text).ok_or_else(invalid)?)
            }
            (LinkerOptions, _) => {
                let words = shlex::split(&text).ok_or_else(invalid)?.into_iter();
                invocation.inputs.extend(words.map(|word| Input::Argument(joined("-Wl,", word))));
            }
            (Standard, "c++11" | "c++14" | "c++17" | "c++20") => {
                options.standard = Some(text.clone())
            }
            (SourceLanguage, "c") => invocation.language = Some(Language::C),
            (SourceLanguage, "c++") => invocation.language = Some(Language::Cpp),
            (SourceLanguage, "cu") => invocation.language = Some(Language::Cuda),
            (Architecture, name) => options.architectures.push(parse_architecture(name)?),
            (GenerateCode, _) => {
                let name =
                    text.split(',').find_map(|part| part.trim_matches('"').strip_prefix("arch="));
                options.architectures.push(parse_architecture(name.ok_or_else(invalid)?)?);
            }
            (FastMath, _) => options.fast_math = true,
            (Fuse, "true" | "false") => options.never_fuse = text == "false",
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
            (Ignore, _) | (Machine, "64") | (DefaultStream, "legacy" | "null") => {}
            (Refuse, _) => {
                return Err(Error::message(format!("`-{name}` is not supported")).help(
                    "Culantro writes objects and programs; `culantro translate` prints the OpenCL",
                ));
            }
            (Standard | SourceLanguage | Machine | Fuse | DefaultStream, _) => {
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
    let joins =
        |flag: &&Flag| !is_long && ["I", "D", "U", "L", "l", "O", "o", "isystem"].contains(&flag.1);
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
    fn takes_the_highest_architecture() {
        let line = "-arch=sm_60 -gencode arch=compute_90a,code=[sm_90a,compute_90a] -lineinfo";
        assert_eq!(parse(line).unwrap().options.architecture(), 900);
    }

    #[test]
    fn refuses_unknown_flags_unless_asked_to_forward_them() {
        for line in
            ["-march=native", "--optimise", "-c=1", "-std=c++98", "-arch=gfx90a", "-o", "-ptx"]
        {
            assert!(parse(line).is_err(), "{line}");
        }
        let options = parse("-march=native -forward-unknown-to-host-compiler").unwrap().options;
        assert_eq!(options.host_arguments, ["-march=native"]);
    }
}
