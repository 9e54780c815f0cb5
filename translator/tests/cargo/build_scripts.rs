//! `Build`, in the build scripts of crates of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::common::{self, fail, repository, succeed};
use crate::write;

const SAXPY: &str = r#"#include "factor.h"
__global__ void saxpy(int n, float a, const float* x, float* y) {
#pragma unroll UNROLL
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] += FACTOR * a * x[i];
}
"#;

struct Project {
    folder: TempDir,
}

impl Project {
    fn new(name: &str, script: &str, main: &str) -> Self {
        let project = Self { folder: TempDir::with_prefix("a crate é ").unwrap() };
        let [shim, translator] = ["runtime-shim", "translator"].map(|it| repository().join(it));
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n\n\
             [dependencies]\nculantro-runtime = {{ path = {shim:?} }}\n\n\
             [build-dependencies]\nculantro = {{ path = {translator:?}, default-features = false }}\n"
        );
        project.write("Cargo.toml", &manifest);
        project.write("Cargo.lock", &fs::read_to_string(repository().join("Cargo.lock")).unwrap());
        project.write("build.rs", script);
        project.write("src/main.rs", main);
        project
    }

    fn write(&self, name: &str, text: &str) {
        write(&self.folder.path().join(name), text);
    }

    /// It shares the tests' own target folder, where most of its dependencies are already built.
    fn cargo(&self, subcommand: &str) -> Command {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let mut cargo = crate::cargo(subcommand, target);
        cargo.arg("--offline").arg("--manifest-path").arg(self.folder.path().join("Cargo.toml"));
        cargo
    }

    /// Builds it, and returns the last of cargo's messages that passes a test.
    fn build(&self, test: impl Fn(&serde_json::Value) -> bool) -> serde_json::Value {
        let messages = succeed(self.cargo("build").arg("--message-format=json-render-diagnostics"));
        messages.lines().map(|it| serde_json::from_str(it).unwrap()).rfind(test).unwrap()
    }

    fn launchers(&self) -> PathBuf {
        let message = self.build(|it| it["reason"] == "build-script-executed");
        Path::new(message["out_dir"].as_str().unwrap()).join("kernels.rs")
    }
}

fn pieces_of_rust(page: &str) -> Vec<String> {
    let page = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    page.split("```rust\n").skip(1).map(|it| it.split("```").next().unwrap().into()).collect()
}

/// The manual's whole examples: a build script, its program, and those for the runtime.
fn from_the_manual() -> Project {
    let (pieces, more) = (pieces_of_rust("rust.md"), pieces_of_rust("rust-runtime.md"));
    let whole = more.iter().filter(|it| !it.contains("opencl"));
    let (script, body) =
        (&pieces[0], String::from_iter([&pieces[1]].into_iter().chain(whole).cloned()));
    let main =
        format!("fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{body}Ok(())\n}}\n");
    let project = Project::new("from-the-manual", script, &main);
    project.write("kernels/saxpy.cu", SAXPY);
    project.write("kernels/factor.h", "#define FACTOR 1\n");
    project
}

#[test]
fn the_manuals_crate_runs_and_is_translated_only_when_a_file_changes() {
    let project = from_the_manual();
    succeed(&mut project.cargo("run"));
    let written = || project.launchers().metadata().unwrap().modified().unwrap();
    let first = written();
    project.write("notes.txt", "No file reads this.");
    assert_eq!(written(), first);

    project.write("kernels/factor.h", "#define FACTOR 10\n");
    let output = project.cargo("run").output().unwrap();
    assert!(common::text(&output.stderr).contains("left: [20.0, 40.0, 60.0]"), "{output:?}");

    project.write("kernels/factor.h", "#define FACTOR unknown\n");
    let output = project.cargo("build").env("RUST_BACKTRACE", "1").output().unwrap();
    let errors = common::text(&output.stderr);
    assert!(errors.contains("--> kernels/saxpy.cu:4:"), "{errors}");
    assert!(
        ["panicked", "backtrace:", "--- stdout"].iter().all(|it| !errors.contains(it)),
        "{errors}"
    );
}

/// Each call, and the compiler's code for what is wrong with it.
const MISUSES: &[(&str, &str)] = &[
    ("saxpy(&device, launch, 3, 2.0, &floats, &floats)", "E0277"),
    ("saxpy(&device, launch, 3, 2.0, &floats, floats.slice(..))", "E0277"),
    ("saxpy(&device, launch, 3, 2.0, &doubles, &mut floats)", "E0277"),
    ("saxpy(&device, launch, 3, 2.0, &vec![1.0f32], &mut floats)", "E0277"),
    ("saxpy(&device, launch, 3usize, 2.0, Ptr::null(), &mut floats)", "E0308"),
    ("saxpy(&device, launch, 3, 2.0f64, Ptr::null(), &mut floats)", "E0308"),
    ("saxpy(&device, launch, 3, 2.0, &floats)", "E0061"),
    ("saxpy(&device, launch, 3, 2.0, &floats, &mut floats)", "E0502"),
];

#[test]
fn each_wrong_argument_is_a_compile_error() {
    let script = r#"fn main() { culantro::Build::new().file("saxpy.cu").compile("kernels"); }"#;
    let parameters =
        "device: Device, launch: Launch, mut floats: Buffer<f32>, doubles: Buffer<f64>";
    let functions = MISUSES.iter().enumerate().map(|(index, (call, _))| {
        format!("fn call_{index}({parameters}) {{ _ = unsafe {{ {call} }}; }}\n")
    });
    let rest = r#"use culantro_runtime::*; include!(concat!(env!("OUT_DIR"), "/kernels.rs")); fn main() {}"#;
    let project = Project::new("misuse", script, &(functions.collect::<String>() + rest));
    project.write("saxpy.cu", SAXPY);
    project.write("factor.h", "#define FACTOR 1\n#define UNROLL 2\n");
    let errors = project.cargo("build").arg("--message-format=short").output().unwrap().stderr;
    let errors = common::text(&errors);
    for (line, (call, code)) in (1..).zip(MISUSES) {
        let is_it = |it: &str| it.starts_with(&format!("src/main.rs:{line}:")) && it.contains(code);
        assert!(errors.lines().any(is_it), "{call}\n{errors}");
    }
}

const REPORTING_SCRIPT: &str = r#"fn main() {
    if let Err(error) = culantro::Build::new().files(["a.cu", "b.cu"]).try_compile("kernels") {
        eprintln!("{error}");
        std::process::exit(1);
    }
}"#;

/// AArch64's `char` and `wchar_t` have no sign, and its unnamed bit-fields align their struct.
const FOR_AARCH64: &str = r#"
struct Odd { char first; int : 3; char last; };
static_assert(sizeof(Odd) == 4 && alignof(Odd) == 4, "the cross compiler agrees");
__global__ void take(char letter, wchar_t wide, Odd odd, int* out) { *out = letter + wide + odd.last; }
extern "C" void launch(int* out) { take<<<1, 1>>>(1, 2, Odd{}, out); }
"#;

/// Rust's own library for that target is seldom installed, so this does cargo's part.
fn run_for_aarch64(project: &Project, script: &str) -> Command {
    let (mut command, folder) = (common::command(script), project.folder.path());
    command.current_dir(folder).env("OUT_DIR", folder).env_remove("CXX").envs([
        ("TARGET", "aarch64-unknown-linux-gnu"),
        ("HOST", "x86_64-unknown-linux-gnu"),
        ("OPT_LEVEL", "0"),
        ("CARGO_CFG_TARGET_OS", "linux"),
        ("CARGO_CFG_TARGET_POINTER_WIDTH", "64"),
        ("CARGO_CFG_TARGET_ENDIAN", "little"),
    ]);
    command
}

#[test]
fn it_follows_the_target_and_returns_errors_with_their_lines() {
    let project = Project::new("reporting", REPORTING_SCRIPT, "fn main() {}");
    project.write("a.cu", "__global__ void take(char letter, wchar_t wide) {}");
    project.write("b.cu", "");
    let script = project.build(|it| {
        it["target"]["kind"][0] == "custom-build"
            && it["package_id"].as_str().unwrap().contains("reporting")
    });
    let mut script = run_for_aarch64(&project, script["filenames"][0].as_str().unwrap());

    project.write("a.cu", FOR_AARCH64);
    assert!(succeed(&mut script).contains("rustc-link-lib=static=kernels"));
    let read = |name: &str| fs::read(project.folder.path().join(name)).unwrap();
    let launchers = common::text(&read("kernels.rs"));
    for wanted in ["letter: u8", "wide: u32", "#[repr(C, align(4))]\npub struct Odd"] {
        assert!(launchers.contains(wanted), "{wanted}\n{launchers}");
    }
    const ELF_MACHINE: usize = 18;
    const AARCH64: u8 = 183;
    assert_eq!(read("kernels-0.o")[ELF_MACHINE], AARCH64);

    project.write(
        "a.cu",
        "#include <cuda/std/bit>\n__global__ void k(int* n) { *n = cuda::std::popcount(3u); }",
    );
    assert!(common::text(&script.output().unwrap().stderr).contains("CCCL"));
    succeed(common::with_cccl(&mut script));

    project.write("a.cu", "__global__ void first(int* out) {\n  *out = missing;\n}\n");
    project.write("b.cu", "__global__ void second() { throw 1; }\n");
    let output = script.output().unwrap();
    let errors = common::text(&output.stderr);
    for wanted in ["--> a.cu:2:10", "2 |   *out = missing;", "1 | __global__ void second() { throw"]
    {
        assert!(errors.contains(wanted) && output.status.code() == Some(1), "{wanted}\n{errors}");
    }
    let errors = fail(script.env("CARGO_CFG_TARGET_POINTER_WIDTH", "32"));
    assert_eq!(errors, "error: the target must be 64-bit, little-endian Linux\n");
}

#[test]
fn launchers_follow_the_source_and_warnings_reach_the_user() {
    let script = r#"fn main() { culantro::Build::new().files(["a.cu", "b.cu"]).instantiate("asked<int>").compile("kernels"); }"#;
    let read =
        |name| fs::read_to_string(repository().join("fixtures/projects/launchers").join(name));
    let project = Project::new("launchers", script, &read("main.rs").unwrap());
    for name in ["a.cu", "b.cu"] {
        project.write(name, &read(name).unwrap());
    }
    let output = project.cargo("run").output().unwrap();
    let messages = common::text(&output.stderr);
    assert!(output.status.success(), "{messages}");
    for wanted in ["#warning this file has a warning", "%smid", "`forgotten` has no instantiation"]
    {
        let shows = |line: &str| line.starts_with("warning: launchers@") && line.contains(wanted);
        assert!(messages.lines().any(shows), "{wanted}\n{messages}");
    }
    assert!(!messages.contains("`asked`"), "{messages}");
    let launchers = fs::read_to_string(project.launchers()).unwrap();
    for unwanted in ["fn run(", "fn fill(", "fn mine(", "struct Step ", "Default for Seeded"] {
        assert!(!launchers.contains(unwanted), "{unwanted}\n{launchers}");
    }
}

const LINKING_SCRIPT: &str = r#"fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    for library in include_str!("libraries").split(' ') {
        println!("cargo::rustc-link-lib={library}");
    }
}"#;

#[test]
fn a_program_shares_its_runtime_with_the_libraries_that_hold_their_own() {
    let sources = repository().join("fixtures/projects/one_runtime");
    let main = fs::read_to_string(sources.join("main.rs")).unwrap();
    let project = Project::new("one-runtime", LINKING_SCRIPT, &main);
    let (folder, mut log) = (project.folder.path(), String::new());
    for flags in [
        "-DNAME=archived -lib -o libarchived.a",
        "-DNAME=loaded -shared -Xlinker --exclude-libs=ALL -o libloaded.so",
        "-DNAME=linked -shared -v -o liblinked.so",
    ] {
        let mut cc = common::culantro("cc");
        cc.current_dir(folder).args(["-Xcompiler", "-fPIC"]).args(flags.split(' '));
        let output = cc.arg(sources.join("library.cu")).output().unwrap();
        log = common::text(&output.stderr);
        assert!(output.status.success(), "{log}");
    }
    let libraries = log.lines().find_map(|it| it.strip_prefix("#$ LIBRARIES=")).unwrap();
    let archive = Path::new(&libraries.trim_matches('"')["-L".len()..]).join("libcudart_static.a");
    fs::copy(archive, folder.join("libcudart_static.a")).unwrap();

    let symbols = succeed(common::command("nm").arg("-D").arg(folder.join("liblinked.so")));
    let functions = symbols.lines().filter(|it| it.contains(" W cu") || it.contains(" W __cu"));
    let count = functions.count().to_string();
    // Whichever comes first offers the linker every function of the crate's.
    for libraries in ["linked static=archived", "static=archived static=cudart_static linked"] {
        project.write("libraries", libraries);
        assert_eq!(succeed(project.cargo("run").env("LD_LIBRARY_PATH", folder)), count);
    }
}

#[test]
#[ignore = "an unoptimised build script takes minutes to build a maths library"]
fn host_code_calls_a_maths_library() {
    let script =
        r#"fn main() { culantro::Build::new().file("draw.cu").flag("-lcurand").compile("draw"); }"#;
    let main = "extern crate culantro_runtime;\n\
        unsafe extern \"C\" { safe fn draw() -> f32; }\n\
        fn main() { print!(\"{}\", draw() > 0.0 && draw() <= 1.0); }";
    let project = Project::new("draws", script, main);
    project.write(
        "draw.cu",
        r#"#include <curand.h>
        extern "C" float draw() {
          float* number;
          curandGenerator_t generator;
          cudaMallocManaged(&number, sizeof *number);
          curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
          return curandGenerateUniform(generator, number, 1) || cudaDeviceSynchronize() ? -1 : *number;
        }"#,
    );
    assert_eq!(succeed(&mut project.cargo("run")), "true");
}
