//! The `culantro` command.

use culantro::driver::{View, inspect, pass_names};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, ValueHint};
use culantro::driver::cc::{Goal, Input, Invocation, print};
use culantro::driver::{
    check_distinct, devices, exec, flags, install_toolkit, is_nvcc, nvrtc, parse_architecture, smi,
    warm, warm_share,
};
use culantro::{Error, Form, Options, Result, Target, Without};
use culantro_runtime::Feature;
use culantro_runtime::internal::DeviceInfo;

/// The IR is made of small boxes, and the C library's allocator takes a quarter of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What software can supply.
const SUPPLIED: [Feature; 2] = [Feature::Fp64, Feature::RoundedDivision];

const OVERVIEW: &str = "\
Examples:
  culantro check src/                      What will port, and what blocks the rest
  culantro run saxpy.cu -- 1024            Build a program, and run it with an argument
  culantro translate saxpy.cu -o saxpy.cl  The OpenCL, to read or to keep
  make NVCC=\"culantro cc\"                  Build with a Makefile that calls $(NVCC)
  culantro exec cargo run                  Build and run a project that looks for CUDA

Environment:
  CXX                    The C++ compiler
  CULANTRO_DEVICE        The device that programs use: an index, or part of a name
  CULANTRO_PORTABLE=1    Keep to plain OpenCL 1.2
  CULANTRO_PROFILE=FILE  Say where a program's time goes, and write a trace
  CULANTRO_LOG=1         Report each kernel that is built";

/// Translates unmodified CUDA into readable OpenCL C 1.2, and runs it on any OpenCL device.
#[derive(Parser)]
#[command(name = "culantro", version, after_help = OVERVIEW)]
enum Command {
    /// Print the kernels of a CUDA file as OpenCL C 1.2
    Translate(Translate),
    /// Compile and link, with nvcc's arguments; `culantro cc --help` lists them
    #[command(disable_help_flag = true)]
    Cc {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true, value_hint = ValueHint::AnyPath)]
        arguments: Vec<OsString>,
    },
    /// Report which kernels of a codebase translate, and what blocks the rest
    Check(Check),
    /// Write a folder that build systems take for a CUDA installation
    Toolkit {
        /// Where to write it; then put DIR/bin on PATH
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Run a program or a build with a toolkit in its environment, in place of CUDA
    Exec {
        /// The toolkit [default: one in the cache]
        #[arg(long, value_name = "DIR")]
        toolkit: Option<PathBuf>,
        /// The program, and its arguments
        #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
        command: Vec<OsString>,
    },
    /// Build a program, run it, and exit with its status
    Run(Run),
    /// Compile a built program's kernels into the cache, so that its first run need not
    Warm {
        /// A program, or a shared library that holds kernels
        #[arg(value_name = "PROGRAM", required = true)]
        programs: Vec<PathBuf>,
        /// Build only one of so many shares of the kernels, for another `culantro warm`
        #[arg(long, hide = true, num_args = 2)]
        share: Vec<usize>,
    },
    /// List the OpenCL devices, their limits, and the path that each takes; `*` marks the one in use
    Devices {
        /// Check that the one in use gives CUDA's answers, and print a report
        #[arg(long)]
        test: bool,
    },
    /// Print a script that completes this command's arguments
    #[command(after_help = "Example:\n  source <(culantro completions bash)")]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
struct Translate {
    /// The CUDA file
    #[arg(value_name = "FILE.cu")]
    file: PathBuf,
    /// Write here, and not to standard output
    #[arg(short, long, value_name = "OUT.cl")]
    output: Option<PathBuf>,
    /// Write nothing: print a diff and fail if this file is not what would be written
    #[arg(long, value_name = "OUT.cl", conflicts_with_all = ["output", "manifest"])]
    check: Option<PathBuf>,
    #[command(flatten)]
    source: Source,
    /// Translate this instantiation too, as in 'k<float, 4>'
    #[arg(long, value_name = "KERNEL")]
    instantiate: Vec<String>,
    /// The kind of device to write for
    #[arg(long, default_value = Target::default().name(), value_parser = target_parser())]
    target: Target,
    /// How threads and shared memory become work-items and OpenCL's memory
    #[arg(long, default_value = Form::default().name(), value_parser = form_parser())]
    form: Form,
    /// Write for a device that lacks this, and supply it in software
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', value_parser = SUPPLIED.map(Feature::name))]
    without: Vec<String>,
    /// Without fp64, compute exp, sin and their kin in float
    #[arg(long, requires = "without")]
    double_maths_in_float: bool,
    /// Print each kernel as a built program holds it, with the macros that specialise it
    #[arg(long, conflicts_with = "manifest")]
    embedded: bool,
    /// Print the kernels' intermediate form after a pass, and no OpenCL
    #[arg(long, value_name = "PASS", conflicts_with_all = ["manifest", "embedded"])]
    #[arg(hide_possible_values = true, value_parser = PossibleValuesParser::new(pass_names()))]
    dump_after: Option<String>,
    /// Write how a host sets each kernel's arguments
    #[arg(long, value_name = "OUT.json")]
    manifest: Option<PathBuf>,
}

#[derive(Args)]
struct Check {
    /// A folder, a source file, or a compile_commands.json
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Say which kernels a device would slow or stop: the one in use, or that of this index or name
    #[arg(long, value_name = "DEVICE")]
    device: Option<Option<String>>,
    #[command(flatten)]
    source: Source,
}

#[derive(Args)]
struct Run {
    /// The program's source files
    #[arg(value_name = "FILE.cu", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    source: Source,
    /// Run under Oclgrind, and report out-of-bounds accesses and races at their CUDA lines
    #[arg(long)]
    sanitize: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

#[derive(Args)]
struct Source {
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "X=Y")]
    defines: Vec<OsString>,
    /// The architecture that __CUDA_ARCH__ names
    #[arg(long, default_value = "sm_80")]
    arch: String,
    /// How deep device functions may recurse [default: 64]
    #[arg(long, value_name = "N")]
    recursion_depth: Option<u32>,
}

impl Source {
    fn options(self) -> Result<Options> {
        let Source { includes, defines, arch, recursion_depth } = self;
        let architectures = vec![parse_architecture(&arch)?];
        Ok(Options { includes, defines, architectures, recursion_depth, ..Options::default() })
    }
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    let names = PossibleValuesParser::new(Target::ALL.map(Target::name));
    names.try_map(|name| Target::from_name(&name).ok_or("unknown target"))
}

fn form_parser() -> impl TypedValueParser<Value = Form> {
    let names = PossibleValuesParser::new(Form::ALL.map(Form::name));
    names.try_map(|name| Form::from_name(&name).ok_or("unknown form"))
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let status = match () {
        () if arguments == [nvrtc::ARGUMENT] => nvrtc::serve().map(|()| 0),
        () if smi::is_called() => smi::run(&arguments).map(|()| 0),
        () if is_nvcc() => execute(Command::Cc { arguments }),
        () => execute(Command::parse()),
    };
    status.map(ExitCode::from).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

/// Returns the status to exit with.
fn execute(command: Command) -> Result<u8> {
    match command {
        Command::Translate(command) => translate(command).map(|()| 0),
        Command::Cc { arguments } => {
            flags::parse_with_environment(arguments).and_then(|cc| cc.execute())
        }
        Command::Check(command) => check(command).map(|()| 0),
        Command::Toolkit { folder } => install_toolkit(&folder).map(|()| 0),
        Command::Exec { toolkit, mut command } => {
            exec(toolkit.as_deref(), command.remove(0), &command)
        }
        Command::Run(command) => run(command),
        Command::Warm { programs, share } => match share.try_into() {
            Ok(share) => warm_share(&programs, share).map(|()| 0),
            Err(_) => warm(&programs).map(|()| 0),
        },
        Command::Devices { test: false } => devices::list().map(|()| 0),
        Command::Devices { test: true } => devices::test(),
        Command::Completions { shell } => completions(shell).map(|()| 0),
    }
}

fn translate(command: Translate) -> Result<()> {
    let [fp64, rounded_division] = SUPPLIED.map(|it| command.without.contains(&it.name().into()));
    let (without, double_maths_in_float) =
        (Without { fp64, rounded_division }, command.double_maths_in_float);
    let Translate { file, output, check, source, instantiate, target, form, manifest, .. } =
        command;
    check_distinct(&file, output.as_deref())?;
    check_distinct(&file, manifest.as_deref())?;
    if target == Target::Nvidia && matches!(form, Form::Looped | Form::Cpu) {
        return Err(Error::message("NVIDIA's target has no thread loops"));
    }
    if target == Target::Nvidia && without != Without::default() {
        return Err(Error::message("NVIDIA's target has no arithmetic in software"));
    }
    let options = Options { form, without, double_maths_in_float, ..source.options()? };
    let view = command.dump_after.as_deref().map(View::After);
    let text = match view.or(command.embedded.then_some(View::Embedded)) {
        Some(view) => inspect(&file, &options, target, &instantiate, view)?,
        None => {
            let translation = culantro::translate(&file, &options, target, &instantiate)?;
            if let Some(path) = &manifest {
                let json = serde_json::to_string_pretty(&translation.manifest);
                write(path, &(json.map_err(Error::message)? + "\n"))?;
            }
            translation.opencl
        }
    };
    if let Some(path) = &check {
        return compare(path, &text);
    }
    let written = match &output {
        Some(path) => write(path, &text),
        None => print(text.as_bytes()),
    };
    written.inspect_err(|_| manifest.iter().for_each(|path| discard(path)))
}

/// A checkout may have changed the file's line ends, or an editor added a byte-order mark.
fn compare(path: &Path, fresh: &str) -> Result<()> {
    let saved = std::fs::read_to_string(path).map_err(Error::file("read", path))?;
    let saved = saved.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if saved == fresh {
        return Ok(());
    }
    let (diff, name) = (similar::TextDiff::from_lines(&*saved, fresh), path.display().to_string());
    print(diff.unified_diff().header(&name, "translation").to_string().as_bytes())?;
    Err(Error::message(format!("`{name}` is stale")).help("write it again with `-o`"))
}

fn write(path: &Path, text: &str) -> Result<()> {
    let mut file = std::fs::File::create(path).map_err(Error::file("write", path))?;
    let written = std::io::Write::write_all(&mut file, text.as_bytes());
    written.map_err(Error::file("write", path)).inspect_err(|_| discard(path))
}

/// A command that fails leaves no output. A device, such as `/dev/null`, is not ours to remove.
fn discard(path: &Path) {
    if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        let _ = std::fs::remove_file(path);
    }
}

fn check(Check { paths, json, device, source }: Check) -> Result<()> {
    let device = device.map(find_device).transpose().map_err(Error::message)?.flatten();
    let report = culantro::driver::check::check(&paths, &source.options()?, device)?;
    let text = if json {
        serde_json::to_string_pretty(&report).map_err(Error::message)? + "\n"
    } else {
        report.to_string()
    };
    print(text.as_bytes())
}

fn find_device(wanted: Option<String>) -> culantro_runtime::Result<Option<DeviceInfo>> {
    let mut settings = culantro_runtime::Settings::from_env()?;
    settings.device = wanted.or(settings.device);
    Ok(culantro_runtime::internal::devices_with(&settings)?
        .into_iter()
        .find(|device| device.chosen))
}

fn run(command: Run) -> Result<u8> {
    let (host_arguments, sanitize) = (vec!["-O2".into()], command.sanitize);
    let options = Options { host_arguments, sanitize, ..command.source.options()? };
    let inputs = command.files.into_iter().map(Input::File).collect();
    let run_arguments = command.arguments;
    Invocation { goal: Goal::Run, options, inputs, run_arguments, ..Invocation::default() }
        .execute()
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "culantro", &mut script);
    print(&script)
}
