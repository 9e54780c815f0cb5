//! Runs the host's C++ compiler: to preprocess, to compile, to assemble and to link.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use culantro_runtime::internal::support;

use super::toolkit::{self, NVIDIA_HEADER, OWN_HEADER, Unpacked};
use super::{Error, Options, Result, cccl};
use crate::front::lex;
use crate::host::QUALIFIERS;

/// What nvcc 13.0 defines in every file.
const NVCC_MACROS: &[&str] = &[
    "__NVCC__",
    "__CUDACC_VER_MAJOR__=13",
    "__CUDACC_VER_MINOR__=0",
    "__CUDACC_VER_BUILD__=88",
    "__CUDA_API_VER_MAJOR__=13",
    "__CUDA_API_VER_MINOR__=0",
    "__NVCC_DIAG_PRAGMA_SUPPORT__=1",
    "__CUDACC_DEVICE_ATOMIC_BUILTINS__=1",
    "__CULANTRO__",
];

/// A macro that names itself arrives as a token, and `#ifndef __host__` still sees it.
const CUDA_MACROS: &[&str] =
    &["__CUDACC__", "__launch_bounds__(...)=__launch_bounds__(__VA_ARGS__)"];

/// Flags define these, which nvcc keeps from C and C++ files.
const FLAG_MACROS: &[&str] =
    &["__CUDACC_DEBUG__", "__CUDACC_EXTENDED_LAMBDA__", "__CUDACC_RELAXED_CONSTEXPR__"];

const DEVICE_ARGUMENTS: &[&str] = &[
    // The host pass has given the warnings.
    "-w",
    "-DCUDA_DOUBLE_MATH_FUNCTIONS",
    // When it optimises, the C library swaps functions for checked ones that only the host has.
    "-O0",
    "-U_FORTIFY_SOURCE",
    // So does the C++ library for its assertions, which from version 15 on it makes by default.
    "-U_GLIBCXX_ASSERTIONS",
    "-D_GLIBCXX_NO_ASSERTIONS",
    // The C++ library can do without these, which sema lacks.
    "-D_GLIBCXX_DO_NOT_USE_BUILTIN_TRAITS",
    "-U__cpp_char8_t",
    "-U__cpp_consteval",
    "-U__cpp_constexpr_dynamic_alloc",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    Cuda,
}

pub struct Compiler<'a> {
    pub options: &'a Options,
    pub headers: Unpacked,
    /// The program, and the arguments that `$CXX` gives it.
    words: Vec<OsString>,
}

impl<'a> Compiler<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        let words = match &options.compiler {
            Some(folder) if folder.is_dir() => vec![folder.join("g++").into()],
            Some(program) => vec![program.into()],
            None => from_environment().unwrap_or_else(|| vec!["c++".into()]),
        };
        Ok(Self { options, headers: toolkit::headers()?, words })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        // We read its messages and its line markers, which other languages translate.
        command.args(&self.words[1..]).env("LANGUAGE", "C");
        command
    }

    fn compiling(&self, language: Language) -> Command {
        let mut command = self.command();
        // It comes before every folder of the user's, any of which may hold CCCL.
        command.arg(joined("-I", self.headers.path.join(cccl::OVERLAY)));
        if language != Language::C {
            let standard = match self.options.standard.as_deref() {
                // Our stubs need C++11.
                Some("c++03") if language == Language::Cuda => "c++11",
                standard => standard.unwrap_or("gnu++17"),
            };
            command.arg(format!("-std={standard}"));
        }
        command.args(&self.options.host_arguments);
        command
    }

    /// A command that reads `file`, as the host sees it.
    pub fn reading(&self, file: &Path, language: Language) -> Result<Command> {
        let options = self.options;
        std::fs::metadata(file).map_err(Error::file("read", file))?;
        let mut command = self.compiling(language);
        for folder in &options.includes {
            // Makefiles name a toolkit's folder, whose headers must not hide this compiler's.
            let is_toolkits = [NVIDIA_HEADER, OWN_HEADER].iter().any(|it| folder.join(it).exists());
            command.arg(if is_toolkits { "-idirafter" } else { "-I" }).arg(operand(folder));
        }
        command.arg("-isystem").arg(&self.headers.path);
        command.args(NVCC_MACROS.iter().map(|definition| format!("-D{definition}")));
        let list: Vec<_> = options.architecture_list().iter().map(u32::to_string).collect();
        command.arg(format!("-D__CUDA_ARCH_LIST__={}", list.join(",")));
        if language == Language::Cuda {
            command.args(options.relocatable.then_some("-D__CUDACC_RDC__"));
            command.args(CUDA_MACROS.iter().map(|definition| format!("-D{definition}")));
            command.args(QUALIFIERS.iter().map(|(word, _)| format!("-D{word}={word}")));
            command.args(["-include", OWN_HEADER]);
        }
        let is_seen = |definition: &&OsString| {
            language == Language::Cuda || !FLAG_MACROS.iter().any(|name| *definition == name)
        };
        command.args(options.defines.iter().filter(is_seen).map(|it| joined("-D", it)));
        command.args(&options.preprocessor_arguments);
        command.args(cccl::headers().map(|folder| joined("-isystem", folder)));
        command.args(["-x", if language == Language::C { "c" } else { "c++" }]).arg(operand(file));
        Ok(command)
    }

    /// The text of a CUDA file for the host. `extra` are further arguments.
    pub fn preprocess_host(&self, file: &Path, extra: &[OsString]) -> Result<Vec<u8>> {
        self.run_within(self.reading(file, Language::Cuda)?.arg("-E").args(extra), lex::MAX_BYTES)
    }

    /// The text of a CUDA file for the device.
    pub fn preprocess_device(&self, file: &Path) -> Result<Vec<u8>> {
        self.preprocess_device_with(file, &[])
    }

    /// `extra` are further arguments.
    pub fn preprocess_device_with(&self, file: &Path, extra: &[OsString]) -> Result<Vec<u8>> {
        let mut command = self.preprocessing_device(file, self.options.architecture())?;
        // `-dD` lists the macros that `#pragma unroll` may name.
        self.run_within(command.arg("-dD").args(extra), lex::MAX_BYTES)
    }

    /// The bare text of a CUDA file for any architecture, to compare with that for another.
    pub fn device_code_for(&self, file: &Path, architecture: u32) -> Result<Vec<u8>> {
        self.run_within(self.preprocessing_device(file, architecture)?.arg("-P"), lex::MAX_BYTES)
    }

    fn preprocessing_device(&self, file: &Path, architecture: u32) -> Result<Command> {
        let mut command = self.reading(file, Language::Cuda)?;
        command.arg("-E").args(DEVICE_ARGUMENTS).arg(format!("-D__CUDA_ARCH__={architecture}"));
        command.args(self.options.fast_math.then_some("-D__CULANTRO_FAST_MATH__"));
        command.arg(prefix_map(&self.headers.path));
        Ok(command)
    }

    pub fn architecture_macro(&self) -> String {
        format!("-D__CUDA_ARCH__={}", self.options.architecture())
    }

    /// The assembly for a preprocessed text. Link-time optimisation would hide its labels.
    pub fn assembly(&self, text: &[u8]) -> Result<Vec<u8>> {
        self.assembly_with(text, &[])
    }

    /// `extra` are further arguments.
    pub fn assembly_with(&self, text: &[u8], extra: &[&str]) -> Result<Vec<u8>> {
        let mut command = self.compiling(Language::Cuda);
        command.args(["-S", "-fno-lto", "-Wno-psabi", "-o", "-"]).args(extra);
        self.run_on(command, "host.ii", text)
    }

    pub fn assemble(&self, assembly: &[u8], object: &Path) -> Result<()> {
        // Given `-g`, the assembler would describe the assembly itself.
        let arguments =
            self.options.host_arguments.iter().filter(|a| !a.as_encoded_bytes().starts_with(b"-g"));
        let mut command = self.command();
        command.args(arguments).args(["-w", "-Wa,--no-warn", "-c", "-o"]).arg(operand(object));
        self.run_on(command, "host.s", assembly).map(drop)
    }

    fn run_on(&self, mut command: Command, name: &str, input: &[u8]) -> Result<Vec<u8>> {
        let folder = toolkit::scratch()?;
        let path = folder.path().join(name);
        std::fs::write(&path, input).map_err(Error::file("write", &path))?;
        self.run(command.arg(path))
    }

    /// Returns what `command` writes to standard output. Its warnings are passed on.
    pub fn run(&self, command: &mut Command) -> Result<Vec<u8>> {
        self.run_within(command, usize::MAX)
    }

    /// A few macros can expand to more than memory holds, so it may write only `limit` bytes.
    pub fn run_within(&self, command: &mut Command, limit: usize) -> Result<Vec<u8>> {
        if self.options.verbose {
            let words = [command.get_program()].into_iter().chain(command.get_args());
            announce(&words.map(quoted).collect::<Vec<_>>().join(" "));
        }
        if self.options.dry_run {
            return Ok(Vec::new());
        }
        let program = PathBuf::from(command.get_program());
        let output = capture(command, limit).map_err(|cause| {
            let is_missing = cause.kind() == ErrorKind::NotFound && *program == self.words[0];
            if is_missing { no_compiler(&program) } else { Error::file("run", &program)(cause) }
        })?;
        if output.stdout.len() > limit {
            Err(Error::message(format!("the preprocessed text is longer than {} MiB", limit >> 20)))
        } else if output.status.success() {
            self.options.warnings.show(&output.stderr);
            Ok(output.stdout)
        } else if output.stderr.is_empty() {
            Err(Error::message(format!("`{}` failed ({})", program.display(), output.status)))
        } else {
            let errors = String::from_utf8_lossy(&output.stderr);
            let is_needed = |help: &String| {
                *help != support::CCCL.message() || !cccl::is_installed(&self.headers.path)
            };
            let missing = support::explain(&errors).into_iter().filter(is_needed);
            Err(missing.fold(Error::rendered(&errors), Error::help))
        }
    }
}

/// Prints a line of `-v`, in the form that CMake reads.
pub fn announce(line: &str) {
    let _ = io::stderr().write_all(format!("#$ {line}\n").as_bytes());
}

/// A word for a shell. Where it needs quotes they are double ones, which is all that CMake knows.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let is_plain = |letter: char| letter.is_alphanumeric() || "+,-./:=@_".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    let escape = |letter| if "\"$\\`".contains(letter) { "\\" } else { "" };
    format!("\"{}\"", word.chars().map(|it| format!("{}{it}", escape(it))).collect::<String>())
}

/// Past `limit`, the closed pipe ends the command.
fn capture(command: &mut Command, limit: usize) -> io::Result<Output> {
    let (mut stdout, mut stderr, mut log) = (Vec::new(), Vec::new(), tempfile::tempfile()?);
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?).spawn()?;
    if let Some(pipe) = child.stdout.take() {
        pipe.take((limit as u64).saturating_add(1)).read_to_end(&mut stdout)?;
    }
    let status = child.wait()?;
    log.rewind()?;
    log.read_to_end(&mut stderr)?;
    Ok(Output { status, stdout, stderr })
}

fn no_compiler(program: &Path) -> Error {
    Error::message(format!("cannot find the C++ compiler `{}`", program.display()))
        .help("install one (`apt-get install g++`), or name yours with `CXX` or `-ccbin`")
}

/// `make CXX="culantro cc"` exports that value, which must not make us run ourselves.
fn from_environment() -> Option<Vec<OsString>> {
    let value = std::env::var("CXX").ok()?;
    let words = if Path::new(&value).is_file() { vec![value] } else { shlex::split(&value)? };
    let is_cuda =
        |word: &String| ["culantro", "nvcc"].iter().any(|name| Path::new(word).ends_with(name));
    (!words.is_empty() && !words.iter().any(is_cuda))
        .then(|| words.into_iter().map(Into::into).collect())
}

/// The argument that takes `folder` out of `__FILE__`.
pub fn prefix_map(folder: &Path) -> OsString {
    let mut argument = joined("-fmacro-prefix-map=", operand(folder).join(""));
    argument.push("=");
    argument
}

pub fn joined(flag: &str, value: impl AsRef<OsStr>) -> OsString {
    [flag.as_ref(), value.as_ref()].into_iter().collect()
}

/// A path that no compiler takes for a flag or for a file of flags.
pub fn operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path),
        _ => path.into(),
    }
}
