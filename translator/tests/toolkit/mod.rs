//! Builds projects with their own build systems, which know only that `nvcc` is on `PATH`.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::common::{command, culantro, fail, pass, repository, succeed, with_cccl};
use crate::{Folder, project};

/// It is written in one place and used in another, since a toolkit can be moved.
static TOOLKIT: LazyLock<PathBuf> = LazyLock::new(|| {
    let [first, last] =
        ["toolkit", "le toolkit é"].map(|name| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    let _ = fs::remove_dir_all(&last);
    // The second time it keeps the copy of CCCL that it has.
    succeed(with_cccl(culantro("toolkit").arg(&first)));
    succeed(culantro("toolkit").arg(&first));
    fs::rename(first, &last).unwrap();
    last
});

/// A copy of a project, beside the checks that it includes.
struct Project(TempDir);

impl Project {
    fn new(name: &str) -> Self {
        let folder = TempDir::with_prefix("culantro-project-").unwrap();
        let sources = [project(name).join("."), repository().join("fixtures/check.h")];
        succeed(command("cp").arg("-R").args(sources).arg(folder.path()));
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let (words, path) = (shlex::split(line).unwrap(), env::var_os("PATH").unwrap());
        let folders = [TOOLKIT.join("bin")].into_iter().chain(env::split_paths(&path));
        let mut command = command(&words[0]);
        command
            .args(&words[1..])
            .current_dir(&self.0)
            .env("PATH", env::join_paths(folders).unwrap());
        command
    }

    fn exec(&self, line: &str) -> Command {
        let mut exec = culantro("exec");
        exec.arg("--toolkit").arg(&*TOOLKIT).args(line.split(' ')).current_dir(&self.0);
        exec
    }
}

#[test]
fn make_links_device_code_across_objects_and_archives() {
    let project = Project::new("make");
    succeed(&mut project.command("make -j4"));
    pass(&mut project.command("./by_nvcc"));
    pass(&mut project.command("./by_host"));
    succeed(&mut project.command("make --question"));
    let stale = succeed(&mut project.command("make --dry-run --what-if=device_only.cuh"));
    assert!(stale.contains("numbers.cpp") && !stale.contains("main.cu"), "{stale}");
}

#[test]
fn cmake_builds_libraries_that_share_one_runtime() {
    let project = Project::new("cmake");
    succeed(&mut project.command("cmake -G Ninja -B build"));
    succeed(&mut project.command("cmake --build build"));
    pass(&mut project.command("env --chdir=build ./program"));
}

#[test]
fn host_compilers_and_cmake_find_cccl() {
    let project = Project::new("cccl");
    succeed(&mut project.command("cmake -G Ninja -B build"));
    succeed(&mut project.command("cmake --build build"));
    pass(&mut project.command("build/program"));
}

#[test]
fn the_maths_libraries_link_shared_and_static_and_only_what_is_called() {
    let project = Project::new("maths");
    succeed(&mut project.command("cmake -G Ninja -B build"));
    succeed(&mut project.command("cmake --build build"));
    succeed(&mut project.command(
        "nvcc main.c -lcublas -lcublasLt -lcurand -lcufft -lcusparse -lnvidia-ml -o build/by_nvcc",
    ));
    for program in ["shared", "static", "lt_alone", "by_nvcc"] {
        pass(&mut project.command(&format!("build/{program}")));
    }
    let symbols = succeed(&mut project.command("nm build/by_nvcc"));
    assert!(symbols.contains("cublasSgemm") && !symbols.contains("cublasSgemv"));
}

#[test]
fn exec_builds_and_runs_a_program_that_loads_modules() {
    let project = Project::new("modules");
    succeed(&mut project.exec("make -j2"));
    pass(&mut project.exec("./load"));
}

#[test]
fn cudarc_finds_the_driver_nvrtc_and_cublas() {
    pass(&mut Project::new("cudarc").exec("cargo run --quiet --target-dir target"));
}

#[test]
fn the_toolkit_answers_the_probes_of_build_scripts() {
    let project = Project::new("modules");
    let ask = |line: &str| succeed(&mut project.command(line));
    assert!(ask("nvcc --version").lines().nth(3).unwrap().contains(", release 13.0, "));
    assert!(ask("nvcc --list-gpu-code").contains("\nsm_80\n"));
    assert_eq!(ask("nvidia-smi --query-gpu=compute_cap --format=csv -i 0"), "compute_cap\n8.0\n");
    let versions = "-dumpfullversion -dumpversion";
    assert_eq!(ask(&format!("nvcc .c -Xcompiler '{versions}'")), ask(&format!("c++ {versions}")));
}

#[test]
fn the_cc_crate_builds_cuda() {
    let project = Project::new("crate");
    let mut cargo = project.command("cargo run --offline --quiet");
    pass(cargo.env("CARGO_TARGET_DIR", project.0.path().join("target")));
}

#[test]
fn two_mpi_ranks_each_use_a_device() {
    let project = Project::new("mpi");
    succeed(&mut project.command("nvcc -ccbin mpicxx exchange.cu -o exchange"));
    let on_this_machine = "--oversubscribe --mca pml ob1 --mca btl self,vader";
    pass(
        &mut project
            .command(&format!("mpirun --allow-run-as-root {on_this_machine} -n 2 ./exchange")),
    );
}

/// With fused multiply-adds the difference is the product's rounding error, and without it is zero.
const SHOWS_FLAGS: &str = r#"#include <cstdio>
__global__ void square(float x, float rounded) { printf("%d\n", x * x - rounded != 0); }
int main() {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  volatile float x = 1.1f, rounded = x * x;
  square<<<1, 1>>>(x, rounded);
#endif
  return cudaDeviceSynchronize();
}"#;

#[test]
fn flags_reach_the_preprocessor_the_kernel_and_the_linker() {
    let project = Project::new("manual");
    fs::write(project.0.path().join("k.cu"), SHOWS_FLAGS).unwrap();
    let flags = "--default-stream per-thread -fmad=false -cudart shared -Xlinker -Map=k.map";
    succeed(&mut project.command(&format!("nvcc {flags} k.cu -o k")));
    let mut program = project.command("./k");
    assert_eq!(succeed(program.env("LD_LIBRARY_PATH", TOOLKIT.join("lib64"))), "0\n");
    assert!(fs::read_to_string(project.0.path().join("k.map")).unwrap().contains("libcudart.so"));
    let text = succeed(&mut project.command("nvcc -E k.cu"));
    assert!(text.contains("square(float x") && !text.contains("1.1f"));
}

#[test]
fn a_failed_device_link_says_where() {
    let folder = Folder::new();
    let uses = "extern __device__ int n;\n__device__ int f(int);\n\
                __global__ void k(int *p) {\n  *p = f(1);\n  *p += n;\n}";
    folder.write("uses.cu", uses);
    folder.write("one.cu", "__device__ int n;\n__device__ int f(int) { return 1; }");
    folder.write("two.cu", "__device__ float n;\n__device__ float f(int) { return 2; }");
    succeed(&mut folder.culantro("cc -dc uses.cu one.cu two.cu"));
    for (line, expected) in [
        ("cc -c uses.cu", ["`f(int)` is not defined in this file", "uses.cu:4:8", "-rdc=true"]),
        ("cc -dlink uses.o", ["`f(int)` is not defined in any", "uses.cu:4:8", "uses.cu:5:9"]),
        ("cc -dlink one.o two.o", ["defined in two files", "two.cu:1:18", "one.cu:2:16"]),
        ("cc -dlink uses.o two.o", ["disagree on the type", "uses.cu:1:23", "two.cu:2:18"]),
    ] {
        let message = fail(&mut folder.culantro(line));
        assert!(expected.iter().all(|part| message.contains(part)), "{line}: {message}");
    }
    assert!(!folder.path("a_dlink.o").exists());
}

#[test]
fn another_toolkit_is_not_overwritten() {
    let folder = Folder::new();
    fs::create_dir(folder.path("bin")).unwrap();
    let nvcc = folder.write("bin/nvcc", "theirs");
    assert!(fail(&mut folder.culantro("toolkit .")).contains("holds another CUDA toolkit"));
    assert_eq!(fs::read_to_string(nvcc).unwrap(), "theirs");
}
