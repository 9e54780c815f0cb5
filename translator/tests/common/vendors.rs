//! AMD's and Intel's compilers, and Intel's runtime for CPUs. None needs a GPU. `scripts/test`
//! installs them.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{command, succeed};

/// Each kernel that `translate --embedded` prints starts with this.
pub const HEADING: &str = "// Translated from CUDA by Culantro.\n";

fn tools() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tools")
}

/// The machine code of a text that has one kernel, an instruction to a line.
pub fn machine_code(gpu: &str, text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("kernel.cl");
    std::fs::write(&source, text).unwrap();
    let lines = |text: &str, is_instruction: fn(&&str) -> bool| {
        text.lines().filter(is_instruction).flat_map(|it| [it.trim(), "\n"]).collect()
    };
    if gpu.starts_with("gfx") {
        let mut clang = command("clang-19");
        clang.args(["-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa", "-O3", "-S", "-o-"]);
        let libraries = tools().join("amd/lib/amdgcn/bitcode");
        clang.arg(format!("--rocm-device-lib-path={}", libraries.display()));
        let assembly = succeed(clang.arg(format!("-mcpu={gpu}")).arg(source));
        // The helpers are inlined, and a driver drops their own copies.
        let name = assembly.split(".amdhsa_kernel ").nth(1).and_then(|it| it.lines().next());
        let kernel = assembly.split(&format!("\n{}:", name.unwrap())).nth(1).unwrap();
        return lines(kernel.split(".Lfunc_end").next().unwrap(), |it| {
            it.strip_prefix('\t').is_some_and(|it| it.starts_with(char::is_lowercase))
        });
    }
    let mut ocloc = command("ocloc");
    ocloc.current_dir(&folder).env("IGC_ShaderDumpEnable", "1").env("IGC_DumpToCustomDir", "dump");
    ocloc.args(["compile", "-device", gpu, "-options", "-cl-std=CL1.2", "-file"]);
    succeed(ocloc.arg(source));
    let dumps = folder.path().join("dump").read_dir().unwrap().map(|it| it.unwrap().path());
    let dumps = dumps.filter(|it| it.extension().is_some_and(|it| it == "asm"));
    let assembly: String = dumps.map(|it| std::fs::read_to_string(it).unwrap()).collect();
    lines(&assembly, |it| it.starts_with([' ', '(']) && !it.trim().starts_with("//"))
}

/// Starts a program on Intel's runtime for CPUs.
pub fn on_intel_cpu() -> Command {
    let (mut env, folder) = (command("env"), tools().join("intel"));
    env.env("OCL_ICD_VENDORS", folder.join("etc/OpenCL/vendors")).env_remove("CULANTRO_DEVICE");
    env.arg(format!("LD_PRELOAD={}", folder.join("lib/libstdc++.so.6").display()));
    env
}

/// The same with a target's text. That runtime's sub-groups are a GPU's.
pub fn on_sub_groups(target: &str) -> Command {
    let mut env = on_intel_cpu();
    env.envs([("CULANTRO_TARGET", target), ("CULANTRO_THREAD_LOOPS", "0")]);
    // It miscompiles some branches around shuffles, unless it knows the size of the group.
    env.env("CULANTRO_SPECIALIZE", "always");
    env
}

/// That runtime's `native_` functions are looser than a GPU's, and would fail the self-test.
pub const EXACT_NATIVES: (&str, &str) = (
    "CULANTRO_BUILD_OPTIONS",
    "-Dnative_log=log -Dnative_log2=log2 -Dnative_log10=log10 -Dnative_exp2=exp2 \
     -Dnative_sqrt=sqrt -Dnative_rsqrt=rsqrt -Dnative_divide(x,y)=((x)/(y))",
);
