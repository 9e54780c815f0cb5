//! Does what an nvcc command line asks: compiles each source, then archives, links or runs.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::compiler::{Compiler, Language, joined, operand};
use super::{Error, Options, Result, flags, in_parallel, object, toolkit};

const SOURCES: &[(Language, &[&str])] = &[
    (Language::Cuda, &["cu"]),
    (Language::C, &["c"]),
    (Language::Cpp, &["cpp", "cc", "cxx", "c++", "C"]),
];
const BINARIES: &[&str] = &["o", "obj", "a", "so"];

/// What the shim's library needs, as Rust's standard library does.
const SYSTEM_LIBRARIES: &[&str] = &["-lpthread", "-ldl", "-lm"];

#[derive(Debug, Default)]
pub struct Invocation {
    pub goal: Goal,
    pub options: Options,
    /// In the order in which the linker must see them.
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    /// Where an output goes that `-o` does not name.
    pub output_folder: PathBuf,
    /// What `-x` says that every source is.
    pub language: Option<Language>,
    /// `-MD` and its kin.
    pub dependency_arguments: Vec<OsString>,
    pub run_arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    #[default]
    Program,
    /// Runs the program, and keeps it only if `-o` names it.
    Run,
    Objects,
    Archive,
    /// Each object holds its own device code, so this object is empty.
    DeviceLink,
    /// What the preprocessor prints, given this flag.
    Text(&'static str),
    Help,
    Version,
    PrintLibrary,
    PrintHeaders,
}

#[derive(Debug)]
pub enum Input {
    File(PathBuf),
    /// An argument of the link.
    Argument(OsString),
}

/// A source, and the object that it becomes.
struct Job<'a> {
    source: &'a Path,
    language: Language,
    object: PathBuf,
}

impl Invocation {
    /// Returns the status to exit with: that of the program if one ran, or else 0.
    pub fn execute(&self) -> Result<u8> {
        let compiler = Compiler::new(&self.options)?;
        let scratch = toolkit::scratch()?;
        let (jobs, operands) = self.plan(scratch.path())?;
        match self.goal {
            Goal::Help => print(format!("{USAGE}{}", flags::summary()).as_bytes())?,
            Goal::Version => print(
                concat!("Culantro ", env!("CARGO_PKG_VERSION"), ", in the role of nvcc V13.0.88\n")
                    .as_bytes(),
            )?,
            Goal::PrintLibrary => {
                print_path(&toolkit::library()?.lasting()?.join(toolkit::LIBRARY))?
            }
            Goal::PrintHeaders => print_path(compiler.headers.lasting()?)?,
            _ if !self.inputs.iter().any(|input| matches!(input, Input::File(_))) => {
                return Err(Error::message("no input files"));
            }
            Goal::Text(flag) => self.preprocess(&compiler, &jobs, flag)?,
            Goal::Objects if jobs.is_empty() => return Err(Error::message("no source to compile")),
            Goal::Objects => self.compile(&compiler, &jobs)?,
            Goal::DeviceLink => compiler.assemble(EMPTY_OBJECT, &self.output_or("a_dlink.o"))?,
            Goal::Archive => {
                self.compile(&compiler, &jobs)?;
                self.archive(&compiler, &operands, scratch.path())?;
            }
            Goal::Program => {
                self.compile(&compiler, &jobs)?;
                link(&compiler, &operands, &self.output_or("a.out"))?;
            }
            Goal::Run => {
                let program = self.output.clone().unwrap_or_else(|| scratch.path().join("a.out"));
                self.compile(&compiler, &jobs)?;
                link(&compiler, &operands, &program)?;
                return run(&program, &self.run_arguments);
            }
        }
        Ok(0)
    }

    fn output_or(&self, name: impl AsRef<Path>) -> PathBuf {
        self.output.clone().unwrap_or_else(|| self.output_folder.join(name))
    }

    /// What to compile, and the linker's operands.
    fn plan(&self, scratch: &Path) -> Result<(Vec<Job<'_>>, Vec<OsString>)> {
        let (mut jobs, mut operands) = (Vec::new(), Vec::new());
        for input in &self.inputs {
            match input {
                Input::Argument(argument) => operands.push(argument.clone()),
                Input::File(source) => {
                    super::check_distinct(source, self.output.as_deref())?;
                    let Some(language) = self.language_of(source)? else {
                        operands.push(operand(source).into());
                        continue;
                    };
                    let name =
                        Path::new(source.file_name().unwrap_or_default()).with_extension("o");
                    let object = match self.goal {
                        Goal::Objects => self.output_or(name),
                        _ => scratch.join(joined(&format!("{}-", jobs.len()), name)),
                    };
                    operands.push(object.clone().into());
                    jobs.push(Job { source, language, object });
                }
            }
        }
        if jobs.len() > 1 && self.output.is_some() && self.goal == Goal::Objects {
            return Err(Error::message(
                "`-o` with `-c` names one object, and there are several sources",
            ));
        }
        Ok((jobs, operands))
    }

    /// A file that is already compiled has none.
    fn language_of(&self, file: &Path) -> Result<Option<Language>> {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let is_versioned_library =
            file.file_name().is_some_and(|name| name.to_string_lossy().contains(".so."));
        if BINARIES.contains(&&*extension) || is_versioned_library {
            return Ok(None);
        }
        let known = SOURCES.iter().find(|(_, extensions)| extensions.contains(&&*extension));
        self.language.or(known.map(|&(language, _)| language)).map(Some).ok_or_else(|| {
            Error::message(format!("cannot tell the language of `{}`", file.display()))
                .help("name it `.cu`, `.cpp` or `.c`, or pass `-x cu`")
        })
    }

    fn compile(&self, compiler: &Compiler, jobs: &[Job]) -> Result<()> {
        in_parallel(jobs, |job| self.compile_one(compiler, job)).map(drop)
    }

    fn compile_one(&self, compiler: &Compiler, job: &Job) -> Result<()> {
        let dependencies = self.dependencies(job);
        if job.language == Language::Cuda {
            return object::compile_with(compiler, job.source, &job.object, &dependencies);
        }
        let mut command = compiler.reading(job.source, job.language)?;
        compiler
            .run(command.args(dependencies).args(["-c", "-o"]).arg(operand(&job.object)))
            .map(drop)
    }

    /// The preprocessor never learns the object's name, from which it would make its defaults.
    fn dependencies(&self, job: &Job) -> Vec<OsString> {
        let mut arguments = self.dependency_arguments.clone();
        let has = |flag: &str| {
            self.dependency_arguments.iter().any(|a| a.as_bytes().starts_with(flag.as_bytes()))
        };
        if has("-MD") || has("-MMD") {
            arguments.extend((!has("-MF")).then(|| joined("-MF", job.object.with_extension("d"))));
            arguments.extend((!has("-MT")).then(|| joined("-MQ", &job.object)));
        }
        arguments
    }

    /// As with nvcc, a CUDA file's text is the device's.
    fn preprocess(&self, compiler: &Compiler, jobs: &[Job], flag: &str) -> Result<()> {
        let mut text = Vec::new();
        for job in jobs {
            let mut command = compiler.reading(job.source, job.language)?;
            command.args((job.language == Language::Cuda).then(|| compiler.architecture_macro()));
            text.extend(compiler.run(command.arg(flag).args(&self.dependency_arguments))?);
        }
        match &self.output {
            Some(path) => std::fs::write(path, text).map_err(Error::file("write", path)),
            None => print(&text),
        }
    }

    /// `ar` adds to an archive that exists, so it writes a fresh one.
    fn archive(&self, compiler: &Compiler, operands: &[OsString], scratch: &Path) -> Result<()> {
        let (fresh, archive) = (scratch.join("fresh.a"), self.output_or("a.a"));
        let objects = operands.iter().filter(|operand| !operand.as_bytes().starts_with(b"-"));
        compiler.run(Command::new("ar").arg("qcs").arg(&fresh).args(objects))?;
        std::fs::copy(fresh, &archive).map(drop).map_err(Error::file("write", &archive))
    }
}

const USAGE: &str = "Usage: culantro cc [FLAGS] FILE...\n\n\
    Compiles and links .cu, .cpp, .c, .o and .a files. These flags mean what they do to nvcc, and\n\
    those that only tune NVIDIA's code generator are accepted too:\n\n";

/// Without this note, the linker makes the program's stack executable.
const EMPTY_OBJECT: &[u8] = b".section .note.GNU-stack,\"\",%progbits\n";

fn link(compiler: &Compiler, operands: &[OsString], program: &Path) -> Result<()> {
    let library = toolkit::library()?;
    let mut command = compiler.command();
    command.args(&compiler.options.host_arguments).args(operands);
    command.arg(library.path.join(toolkit::LIBRARY)).args(SYSTEM_LIBRARIES);
    compiler.run(command.arg("-o").arg(operand(program))).map(drop)
}

/// A program that a signal ends has the status that a shell would give it.
fn run(program: &Path, arguments: &[OsString]) -> Result<u8> {
    let status = Command::new(Path::new(".").join(program)).args(arguments).status();
    let status = status.map_err(Error::file("run", program))?;
    if let Some(signal) = status.signal() {
        eprintln!("error: the program was ended by a {status}");
        return Ok(128 + signal as u8);
    }
    Ok(status.code().map_or(1, |code| code as u8))
}

fn print_path(path: &Path) -> Result<()> {
    print(&[path.as_os_str().as_bytes(), b"\n"].concat())
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut output = std::io::stdout();
    output
        .write_all(bytes)
        .and_then(|()| output.flush())
        .map_err(Error::io("write to standard output"))
}
