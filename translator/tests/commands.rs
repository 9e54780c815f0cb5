//! Uses the `culantro` command as people and Makefiles do.

mod common;
mod toolkit;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{command, culantro, fail, pass, repository, succeed, text};
use tempfile::TempDir;

fn project(name: &str) -> PathBuf {
    repository().join("fixtures/projects").join(name)
}

/// A folder to work in, whose name would trip a careless command line.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::with_prefix("l'été \"2\" $HOME ").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    fn culantro(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = culantro(&words[0]);
        command.current_dir(&self.0).args(&words[1..]);
        command
    }
}

#[test]
fn files_keep_their_own_statics_through_objects_and_archives() {
    let folder = Folder::new();
    let source = |name| project("library").join(name);
    succeed(
        folder
            .culantro("cc -c -O2 -g -std=c++11 -arch=sm_60")
            .args(["tens.cu", "devices.c"].map(source)),
    );
    succeed(&mut folder.culantro("cc -lib -o libparts.a tens.o devices.o"));
    let mut link = folder.culantro("cc -o program");
    succeed(
        link.args(["main.cpp", "hundreds.cu"].map(source))
            .args(["-L.", "-lparts", "-lcudart", "-lcuda"]),
    );
    pass(&mut command(folder.path("program")));
}

#[test]
fn objects_link_with_the_plain_host_compiler() {
    let folder = Folder::new();
    succeed(folder.culantro("cc -c -MMD -o echo.o").arg(project("echo.cu")));
    assert!(fs::read_to_string(folder.path("echo.d")).unwrap().starts_with("echo.o:"));
    let library = succeed(&mut folder.culantro("cc --print-library"));
    succeed(command("c++").current_dir(&folder.0).args([
        "echo.o",
        library.trim_end(),
        "-pthread",
        "-ldl",
    ]));
    assert_eq!(command(folder.path("a.out")).status().unwrap().code(), Some(2));
}

#[test]
fn run_gives_the_programs_output_and_status() {
    let mut run = culantro("run");
    let output = run
        .arg(project("echo.cu"))
        .args(["-D", "BASE=40", "--", "two words", "-I"])
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &*text(&output.stdout)), (Some(43), "[two words][-I]"));
}

#[test]
fn run_reports_a_signal_as_a_shell_does() {
    let folder = Folder::new();
    folder.write("stop.cu", "#include <csignal>\nint main() { std::raise(SIGTERM); }");
    assert_eq!(folder.culantro("run stop.cu").output().unwrap().status.code(), Some(128 + 15));
}

#[test]
fn a_translation_does_not_depend_on_folders_or_line_ends() {
    let expected = succeed(culantro("translate").arg(project("echo.cu")));
    assert!(expected.contains("Adds the base, naïvely."), "{expected}");
    let folder = Folder::new();
    let source = fs::read_to_string(project("echo.cu")).unwrap();
    let copy = folder.write("echo.cu", format!("\u{feff}{}", source.replace('\n', "\r\n")));
    assert_eq!(succeed(culantro("translate").arg(copy)), expected);
    assert_eq!(succeed(&mut folder.culantro("translate echo.cu")), expected);
    succeed(&mut folder.culantro("translate ./echo.cu -o out.cl"));
    assert_eq!(fs::read_to_string(folder.path("out.cl")).unwrap(), expected);
    assert_eq!(
        folder.culantro("run").arg(folder.path("echo.cu")).status().unwrap().code(),
        Some(2)
    );
}

#[test]
fn translate_adds_the_instantiations_that_it_is_asked_for() {
    let folder = Folder::new();
    let line = "translate --instantiate add<float> --instantiate add<int> --manifest out.json";
    succeed(folder.culantro(line).arg(project("echo.cu")));
    let manifest: culantro::Manifest =
        serde_json::from_slice(&fs::read(folder.path("out.json")).unwrap()).unwrap();
    let names: Vec<_> =
        manifest.kernels.iter().filter_map(|k| k.cuda_name.split('(').next()).collect();
    assert_eq!(names, ["add<int>", "measure_path", "add<float>"]);
    let message =
        fail(folder.culantro("translate --instantiate nothing<int>").arg(project("echo.cu")));
    assert!(message.contains("nothing"), "{message}");
}

#[test]
fn a_failed_translation_leaves_no_file() {
    let folder = Folder::new();
    let source = "__global__ void k(int *p) {\r\n\t*p = /* é */ missing;\r\n}\r\n";
    folder.write("bad one.cu", source);
    let message =
        fail(&mut folder.culantro("translate 'bad one.cu' -o out.cl --manifest out.json"));
    assert!(message.contains("bad one.cu:2:15"), "{message}");
    fail(folder.culantro("translate -o absent/out.cl --manifest out.json").arg(project("echo.cu")));
    fail(&mut folder.culantro("translate 'bad one.cu' -o './bad one.cu'"));
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path("bad one.cu")).unwrap(), source);
}

#[test]
fn host_errors_keep_their_lines() {
    let folder = Folder::new();
    folder.write(
        "host.cu",
        "__global__ void k(int) {\n}\nint main() {\n  k<<<1,\n  1>>>(\n missing);\n}\n",
    );
    let message = fail(&mut folder.culantro("cc host.cu"));
    assert!(message.contains("host.cu:6:"), "{message}");
}

#[test]
fn a_device_function_that_a_template_calls_on_the_host_is_named() {
    let folder = Folder::new();
    let source = "__device__ int twice(int x) { return 2 * x; }\n\
                  template <class T> T call(T x) { return twice(x); }\n\
                  int main() { return call(0); }\n";
    folder.write("host.cu", source);
    let message = fail(&mut folder.culantro("run host.cu"));
    assert!(message.contains("`int twice(int)`, a __device__ function (host.cu:1)"), "{message}");
}

/// Prints the architecture of its kernel, and the compute capability.
const VERSIONS: &str = r#"#include <cstdio>
__global__ void k(int *p) { *p = VALUE; }
int main() {
  cudaFuncAttributes it;
  return cudaFuncGetAttributes(&it, k) || !printf("%d %d", it.ptxVersion, it.binaryVersion);
}"#;

#[test]
fn objects_for_different_architectures_agree_or_say_why_they_cannot() {
    let folder = Folder::new();
    folder.write("main.cu", VERSIONS);
    folder.write("later.cu", "");
    succeed(&mut folder.culantro("cc -c -arch=sm_90 later.cu"));
    let run = |flags: &str| folder.culantro(&format!("cc -run main.cu {flags}"));
    let both = "-gencode arch=compute_80 -gencode arch=compute_90";
    assert_eq!(succeed(&mut run("-DVALUE=1 -arch=sm_60")), "60 80");
    assert_eq!(succeed(&mut run(&format!("-DVALUE=1 {both} later.o"))), "90 90");
    let message = fail(&mut run(&format!("-DVALUE=__CUDA_ARCH__ {both} later.o")));
    assert!(message.contains("build all of it with `-arch=sm_90`"), "{message}");
}

#[test]
fn mistaken_command_lines_are_explained() {
    let folder = Folder::new();
    folder.write("empty.cu", "");
    for (line, expected) in [
        ("cc", "no input files"),
        ("cc absent.cu", "cannot read `absent.cu`"),
        ("cc notes.txt", "cannot tell the language of `notes.txt`"),
        ("cc -c empty.cu --fast", "unknown flag `--fast`"),
        ("cc -c empty.cu empty.cu -o both.o", "several sources"),
        ("cc -c empty.cu -ccbin absent++", "apt-get install g++"),
        ("translate empty.cu --arch hopper", "unknown architecture `hopper`"),
    ] {
        let message = fail(&mut folder.culantro(line));
        assert!(message.contains(expected), "{line}: {message}");
    }
}

#[test]
fn a_missing_compiler_says_what_to_install() {
    let folder = Folder::new();
    let mut translate = folder.culantro("translate");
    let message =
        fail(translate.arg(project("echo.cu")).env("PATH", folder.0.path()).env_remove("CXX"));
    assert!(message.contains("apt-get install g++"), "{message}");
}

#[test]
fn nvidias_headers_do_not_hide_ours() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("cuda/crt")).unwrap();
    folder.write("cuda/crt/host_config.h", "");
    folder.write("cuda/cuda_fp16.h", "#error not ours");
    folder.write("half.cu", "#include <cuda_fp16.h>");
    succeed(&mut folder.culantro("translate -Icuda half.cu"));
}

#[test]
fn endless_macros_are_refused() {
    let folder = Folder::new();
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    folder.write("endless.cu", format!("#define M0 {}\n{doubling}M40", "x".repeat(1 << 16)));
    assert!(fail(&mut folder.culantro("translate endless.cu")).contains("longer than 256 MiB"));
}

#[test]
fn kernels_run_from_a_shared_library() {
    let folder = Folder::new();
    succeed(folder.culantro("cc -shared -Xcompiler -fPIC -o libecho.so").arg(project("echo.cu")));
    succeed(command("c++").current_dir(&folder.0).arg("./libecho.so"));
    assert_eq!(command("./a.out").current_dir(&folder.0).status().unwrap().code(), Some(2));
}

#[test]
fn make_may_name_us_as_its_compiler() {
    let folder = Folder::new();
    folder.write("empty.cu", "");
    succeed(
        folder
            .culantro("cc -c empty.cu")
            .env("CXX", format!("{} cc", env!("CARGO_BIN_EXE_culantro"))),
    );
    assert!(folder.path("empty.o").exists());
}

fn without_drivers<'a>(command: &'a mut Command, empty: &Path) -> &'a mut Command {
    command.env("OCL_ICD_VENDORS", empty).env_remove("OCL_ICD_FILENAMES")
}

#[test]
fn a_missing_driver_says_what_to_install() {
    let folder = Folder::new();
    let empty = folder.0.path();
    assert!(fail(without_drivers(&mut culantro("devices"), empty)).contains("pocl-opencl-icd"));
    succeed(without_drivers(culantro("translate").arg(project("echo.cu")), empty));
    let output = without_drivers(culantro("run").arg(project("echo.cu")), empty).output().unwrap();
    assert_eq!(output.status.code(), Some(100));
    assert!(text(&output.stderr).contains("pocl-opencl-icd"));
}

#[test]
fn devices_marks_the_one_in_use() {
    let list = succeed(culantro("devices").env("CULANTRO_PORTABLE", "1"));
    let chosen: Vec<_> = list.lines().filter(|line| line.starts_with('*')).collect();
    assert!(matches!(chosen[..], [line] if line.ends_with("path: portable")), "{list}");
}

#[test]
fn an_unusable_cache_changes_nothing() {
    let folder = Folder::new();
    let file = folder.write("file", "");
    let status =
        culantro("run").arg(project("echo.cu")).env("CULANTRO_CACHE_DIR", file).status().unwrap();
    assert_eq!(status.code(), Some(2));
}

#[test]
fn check_prints_a_diff_when_a_translation_is_stale() {
    let folder = Folder::new();
    folder.write("k.cu", "__global__ void k(int* out) { *out = VALUE; }");
    let saved = succeed(&mut folder.culantro("translate k.cu -D VALUE=1"));
    folder.write("k.cl", saved.replace('\n', "\r\n"));
    assert_eq!(succeed(&mut folder.culantro("translate k.cu -D VALUE=1 --check k.cl")), "");

    let stale = folder.culantro("translate k.cu -D VALUE=2 --check k.cl").output().unwrap();
    let diff = text(&stale.stdout);
    assert_eq!(stale.status.code(), Some(1));
    assert!(diff.contains("-#define VALUE 1\n+#define VALUE 2\n"), "{diff}");
}

#[test]
fn char_has_the_sign_that_the_host_compiler_gives_it() {
    let folder = Folder::new();
    folder.write(
        "k.cu",
        "#include <cstdio>
         __global__ void k(char c) { printf(\"%d %d\\n\", c, '\\xff'); }
         int main() { k<<<1, 1>>>(char(200)); return cudaDeviceSynchronize(); }",
    );
    for (flag, printed) in [("-fsigned-char", "-56 -1\n"), ("-funsigned-char", "200 255\n")] {
        succeed(&mut folder.culantro(&format!("cc k.cu -Xcompiler {flag} -o k")));
        assert_eq!(succeed(&mut command(folder.path("k"))), printed);
    }
}

/// A program with two kernels, of which it launches one.
fn program_with_an_idle_kernel(folder: &Folder) {
    folder.write(
        "two.cu",
        "#include <unistd.h>\n\
         __global__ void used(int* p) { *p = 1; }\n\
         __global__ void idle(int* p) { *p = 2; }\n\
         int main(int count, char** words) {\n\
           int* p;\n\
           cudaMalloc(&p, 4);\n\
           while (count > 1 && access(words[1], F_OK)) usleep(1000);\n\
           used<<<1, 1>>>(p);\n\
           return cudaDeviceSynchronize();\n\
         }\n",
    );
    succeed(&mut folder.culantro("cc two.cu -o two"));
}

fn as_on_a_gpu<'a>(command: &'a mut Command, folder: &Folder) -> &'a mut Command {
    command.env("CULANTRO_CACHE_DIR", folder.path("cache"));
    command
        .env("CULANTRO_SPECIALIZE", "measure")
        .env("CULANTRO_THREAD_LOOPS", "0")
        .env("CULANTRO_LOG", "1")
}

#[test]
fn a_warmed_program_builds_no_general_variant() {
    let folder = Folder::new();
    program_with_an_idle_kernel(&folder);
    let report = succeed(as_on_a_gpu(&mut folder.culantro("warm two"), &folder));
    assert!(report.starts_with("Built 2 of 2 kernels"), "{report}");
    let run = as_on_a_gpu(&mut command(folder.path("two")), &folder).output().unwrap();
    let log = text(&run.stderr);
    assert!(run.status.success() && log.contains("used(int*): loaded general"), "{log}");
    assert!(!log.contains("built general"), "{log}");
    assert!(fail(&mut folder.culantro("warm two.cu")).contains("holds no device code"));
}

#[test]
fn several_processes_warm_a_program_of_many_kernels() {
    let folder = Folder::new();
    let kernels = (0..32).map(|it| format!("__global__ void k{it}(int* p) {{ *p = {it}; }}\n"));
    folder.write("many.cu", &(String::from_iter(kernels) + "int main() {}\n"));
    succeed(&mut folder.culantro("cc many.cu -o many"));
    let mut warm = folder.culantro("warm many");
    as_on_a_gpu(&mut warm, &folder).env("RAYON_NUM_THREADS", "2");
    assert!(succeed(&mut warm).starts_with("Built 32 of 32 kernels"));
    let output = warm.env("CULANTRO_BUILD_OPTIONS", "-D k7=7 -D k8=8").output().unwrap();
    let message = text(&output.stderr);
    assert!(!output.status.success() && text(&output.stdout).starts_with("Built 30 of 32"));
    assert!(message.contains("`k7(int*)`") && message.contains("`k8(int*)`"), "{message}");
}

#[test]
fn a_first_run_that_goes_on_tunes_its_kernel() {
    use std::io::BufRead;
    let folder = Folder::new();
    folder.write(
        "loop.cu",
        "#include <unistd.h>\n\
         __global__ void add(volatile int* p, int n) { for (int i = 0; i < 9999 * n; ++i) ++p[threadIdx.x]; }\n\
         int main() {\n\
           int* p;\n\
           cudaMalloc(&p, 128);\n\
           alarm(300);\n\
           while (access(\"stop\", F_OK)) add<<<1, 32>>>(p, 7), cudaDeviceSynchronize();\n\
           return cudaDeviceSynchronize();\n\
         }\n",
    );
    succeed(&mut folder.culantro("cc loop.cu -o loop"));
    let mut run = command(folder.path("loop"));
    as_on_a_gpu(&mut run, &folder)
        .current_dir(folder.path(""))
        .stderr(std::process::Stdio::piped());
    let mut child = run.spawn().unwrap();
    let mut log = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let choice = log.find(|it| it.contains("chose")).unwrap();
    assert!(choice.contains("general: ") && choice.contains("= 7: "), "{choice}");
    folder.write("stop", "");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_first_run_builds_kernels_before_their_launch() {
    use std::io::BufRead;
    let folder = Folder::new();
    program_with_an_idle_kernel(&folder);
    let mut run = command(folder.path("two"));
    as_on_a_gpu(&mut run, &folder).arg(folder.path("go")).stderr(std::process::Stdio::piped());
    let mut child = run.spawn().unwrap();
    let log = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut builds = log.filter(|it| it.ends_with("built general, in a program of 2"));
    assert_eq!(builds.by_ref().take(2).count(), 2);
    folder.write("go", "");
    assert_eq!(builds.count(), 0);
    assert!(child.wait().unwrap().success());
    let log = text(&run.output().unwrap().stderr);
    assert!(log.contains("used(int*): loaded general") && !log.contains("built general"), "{log}");
}
