//! Does what an nvcc command line asks: compiles each source, then archives, links or runs.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::architectures::ARCHITECTURES;
use super::compiler::{Compiler, Language, announce, joined, operand, quoted};
use super::dependencies::Dependencies;
use super::link::{self, Runtime};
use super::maths_libraries::MathsLibrary;
use super::{
    Error, Options, Result, device_link, flags, in_parallel, module_text, progress, sanitize,
    toolkit,
};

const SOURCES: &[(Language, &[&str])] = &[
    (Language::Cuda, &["cu"]),
    (Language::C, &["c"]),
    (Language::Cpp, &["cpp", "cc", "cxx", "c++", "C"]),
];
const BINARIES: &[&str] = &["o", "obj", "a", "so"];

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
    pub dependencies: Dependencies,
    pub runtime: Runtime,
    /// `-lcudart` or `-lcuda` asks for the runtime, even with `-cudart none`.
    pub names_runtime: bool,
    pub names_nvrtc: bool,
    /// Those that `-l` names, and those that they need.
    pub maths_libraries: Vec<&'static MathsLibrary>,
    pub skips_device_link: bool,
    pub archiver: Option<PathBuf>,
    pub archiver_arguments: Vec<OsString>,
    pub run_arguments: Vec<OsString>,
}

/// Of two goals on one command line, the later one here is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    #[default]
    Program,
    /// Runs the program, and keeps it only if `-o` names it.
    Run,
    /// One object, made of several.
    PartialLink,
    Archive,
    /// The object that holds the device code of relocatable ones.
    DeviceLink,
    Objects,
    /// The device code of each source as text, in a file with this extension.
    Modules(&'static str),
    Preprocessed,
    /// What the preprocessor prints, given this flag: `-M` or `-MM`.
    Dependencies(&'static str),
    /// Lists them, each with this prefix.
    Architectures(&'static str),
    PrintLibrary,
    PrintHeaders,
    Version,
    Help,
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

pub(super) fn language_by_extension(file: &Path) -> Option<Language> {
    let extension = file.extension()?.to_str()?;
    SOURCES.iter().find(|(_, extensions)| extensions.contains(&extension)).map(|row| row.0)
}

/// Builds ask the host compiler these through nvcc, with a source that does not exist.
fn is_question(argument: &OsString) -> bool {
    ["--version", "-dumpversion", "-dumpfullversion", "-dumpmachine"]
        .iter()
        .any(|it| argument == it)
}

impl Invocation {
    /// Returns the status to exit with: that of the program if one ran, or else 0.
    pub fn execute(&self) -> Result<u8> {
        let compiler = Compiler::new(&self.options)?;
        if let Some(answer) = self.answer(&compiler)? {
            return print(&answer).map(|()| 0);
        }
        if self.options.verbose {
            link::announce_folders(&compiler)?;
        }
        if !self.inputs.iter().any(|input| matches!(input, Input::File(_))) {
            return Err(Error::message("no input files"));
        }
        let scratch = toolkit::scratch()?;
        let (jobs, operands) = self.plan(scratch.path())?;
        match self.goal {
            Goal::Preprocessed | Goal::Dependencies(_) => self.preprocess(&compiler, &jobs)?,
            Goal::Objects | Goal::Modules(_) if jobs.is_empty() => {
                return Err(Error::message("no source to compile"));
            }
            Goal::Modules(_) => self.each_job(&jobs, |job| self.write_module(&compiler, job))?,
            _ => {
                self.each_job(&jobs, |job| self.compile(&compiler, job))?;
                return self.combine(&compiler, operands, scratch.path());
            }
        }
        Ok(0)
    }

    fn each_job(&self, jobs: &[Job], work: impl Fn(&Job) -> Result<()> + Sync) -> Result<()> {
        let subject = match jobs {
            [only] => only.source.file_name().unwrap_or_default().display().to_string(),
            _ => format!("{} files", jobs.len()),
        };
        progress::shown("translating", subject, || in_parallel(jobs, work).map(drop))
    }

    /// The text for a goal that needs no file.
    fn answer(&self, compiler: &Compiler) -> Result<Option<Vec<u8>>> {
        let line = |path: &Path| [path.as_os_str().as_bytes(), b"\n"].concat();
        Ok(Some(match self.goal {
            Goal::Help => format!("{USAGE}{}", flags::summary()).into(),
            Goal::Version => VERSION.into(),
            Goal::Architectures(prefix) => ARCHITECTURES
                .iter()
                .flat_map(|it| format!("{prefix}_{it}\n").into_bytes())
                .collect(),
            Goal::PrintLibrary => line(&toolkit::libraries()?.lasting()?.join(toolkit::LIBRARY)),
            Goal::PrintHeaders => line(compiler.headers.lasting()?),
            _ if self.options.host_arguments.iter().any(is_question) => {
                compiler.run(compiler.command().args(&self.options.host_arguments))?
            }
            _ => return Ok(None),
        }))
    }

    /// Makes the output of the objects.
    fn combine(
        &self,
        compiler: &Compiler,
        mut operands: Vec<OsString>,
        scratch: &Path,
    ) -> Result<u8> {
        let link = |files, object: &Path| {
            progress::shown("translating", "the device link".into(), || {
                device_link::link(compiler, files, object)
            })
        };
        if self.goal <= Goal::PartialLink && !self.skips_device_link {
            let (files, object) =
                (device_link::gather(compiler, &operands)?, scratch.join("dlink.o"));
            if !files.is_empty() {
                link(files, &object)?;
                operands.insert(0, object.into());
            }
        }
        match self.goal {
            Goal::DeviceLink => {
                let files = device_link::gather(compiler, &operands)?;
                link(files, &self.output_or("a_dlink.o"))?;
            }
            Goal::Archive => self.archive(compiler, &operands)?,
            Goal::PartialLink => self.link_partly(compiler, &operands)?,
            Goal::Program => self.link(compiler, &operands, &self.output_or("a.out"))?,
            Goal::Run => {
                let program = self.output.clone().unwrap_or_else(|| scratch.join("a.out"));
                self.link(compiler, &operands, &program)?;
                if !self.options.dry_run {
                    let program = Path::new(".").join(program);
                    return match self.options.sanitize {
                        true => sanitize::run(&program, &self.run_arguments),
                        false => run(Command::new(program).args(&self.run_arguments)),
                    };
                }
            }
            _ => {}
        }
        Ok(0)
    }

    pub(super) fn output_or(&self, name: impl AsRef<Path>) -> PathBuf {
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
                        Goal::Modules(extension) => self.output_or(name.with_extension(extension)),
                        Goal::Preprocessed | Goal::Dependencies(_) => self.output_folder.join(name),
                        _ => scratch.join(joined(&format!("{}-", jobs.len()), name)),
                    };
                    operands.push(object.clone().into());
                    jobs.push(Job { source, language, object });
                }
            }
        }
        if jobs.len() > 1
            && self.output.is_some()
            && matches!(self.goal, Goal::Objects | Goal::Modules(_))
        {
            return Err(Error::message("`-o` names one output, and there are several sources"));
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
        self.language.or(language_by_extension(file)).map(Some).ok_or_else(|| {
            Error::message(format!("cannot tell the language of `{}`", file.display()))
                .help("name it `.cu`, `.cpp` or `.c`, or pass `-x cu`")
        })
    }

    fn compile(&self, compiler: &Compiler, job: &Job) -> Result<()> {
        if job.language != Language::Cuda {
            super::unoptimised::check_file(job.source, job.language, &self.options)?;
            let mut command = compiler.reading(job.source, job.language)?;
            command.args(self.dependencies.arguments(&job.object));
            return compiler.run(command.args(["-c", "-o"]).arg(operand(&job.object))).map(drop);
        }
        if self.options.verbose {
            // CMake reads the default architecture here.
            let (source, object) = (quoted(job.source), quoted(&job.object));
            let version = self.options.architecture() / 10;
            announce(&format!("culantro cc -arch compute_{version} -c {source} -o {object}"));
        }
        if self.options.dry_run {
            return Ok(());
        }
        self.dependencies.compile_cuda(compiler, job.source, &job.object)
    }

    fn write_module(&self, compiler: &Compiler, job: &Job) -> Result<()> {
        if job.language != Language::Cuda {
            return Err(Error::message(format!("`{}` has no device code", job.source.display()))
                .help("name it `.cu`, or pass `-x cu`"));
        }
        if self.options.dry_run {
            return Ok(());
        }
        let extra = self.dependencies.arguments(&job.object);
        let text = module_text::compile(compiler, job.source, &extra)?;
        match job.object.as_os_str() == "-" {
            true => print(text.as_bytes()),
            false => std::fs::write(&job.object, text).map_err(Error::file("write", &job.object)),
        }
    }

    fn preprocess(&self, compiler: &Compiler, jobs: &[Job]) -> Result<()> {
        let text = in_parallel(jobs, |job| self.preprocessed(compiler, job))?.concat();
        let list = self.dependencies.file.as_ref().filter(|_| self.goal != Goal::Preprocessed);
        match list.or(self.output.as_ref()).filter(|_| !self.options.dry_run) {
            Some(path) => std::fs::write(path, text).map_err(Error::file("write", path)),
            None => print(&text),
        }
    }

    /// As with nvcc, a CUDA file's text is the device's.
    fn preprocessed(&self, compiler: &Compiler, job: &Job) -> Result<Vec<u8>> {
        if let Goal::Dependencies(flag) = self.goal {
            return self.dependencies.list(compiler, flag, (job.source, job.language), &job.object);
        }
        let mut command = compiler.reading(job.source, job.language)?;
        command.args((job.language == Language::Cuda).then(|| compiler.architecture_macro()));
        compiler.run(command.arg("-E").args(self.dependencies.arguments(&job.object)))
    }
}

/// Build systems look for nvcc's own words, for the first version, and at the fourth line.
const VERSION: &str = concat!(
    "nvcc: NVIDIA (R) Cuda compiler driver\n",
    "This is not NVIDIA's: Culantro (",
    env!("CARGO_PKG_VERSION"),
    ") stands in for it.\n",
    "It compiles to OpenCL.\n",
    "Cuda compilation tools, release 13.0, V13.0.88\n",
);

const USAGE: &str = "Usage: culantro cc [FLAGS] FILE...\n\n\
    Compiles and links .cu, .cpp, .c, .o and .a files. These flags mean what they do to nvcc, and\n\
    those that only tune NVIDIA's code generator are accepted too:\n\n";

/// A program that a signal ends has the status that a shell would give it.
pub(super) fn run(command: &mut Command) -> Result<u8> {
    let status = command.status().map_err(Error::file("run", command.get_program().as_ref()))?;
    if let Some(signal) = status.signal() {
        eprintln!("error: the program was ended by a {status}");
        return Ok(128 + signal as u8);
    }
    Ok(status.code().map_or(1, |code| code as u8))
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut output = std::io::stdout();
    output
        .write_all(bytes)
        .and_then(|()| output.flush())
        .map_err(Error::io("write to standard output"))
}
