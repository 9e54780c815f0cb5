//! The texts for AMD's and Intel's GPUs: the machine code that each vendor's compiler makes of them,
//! and the self-test that a device must pass to get one.

#[expect(dead_code, reason = "no command here should fail")]
mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use common::vendors::{EXACT_NATIVES, HEADING, machine_code, on_intel_cpu, on_sub_groups};
use common::{command, culantro, repository, succeed, text};
use tempfile::TempDir;

const GPUS: [(&str, &str); 3] = [("amd", "gfx1100"), ("amd", "gfx90a"), ("intel", "acm-g10")];

static SUMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sums");
    succeed(culantro("cc").arg(fixture("sums.cu")).arg("-o").arg(&program));
    program
});

fn fixture(name: &str) -> PathBuf {
    repository().join("fixtures/projects/gpus").join(name)
}

fn embedded(file: &Path, target: &str) -> String {
    succeed(culantro("translate").arg(file).args(["--embedded", "--target", target]))
}

fn kernel<'a>(texts: &'a str, name: &str) -> &'a str {
    texts.split(HEADING).find(|it| it.contains(&format!("kernel void {name}("))).unwrap()
}

/// What a program that passes says on standard error, with a cache of its own.
fn log_of(mut launcher: Command, cache: &TempDir, memory: &str) -> String {
    launcher.arg(&*SUMS).arg(memory).env("CULANTRO_CACHE_DIR", cache.path());
    let output = launcher.output().unwrap();
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    assert!(output.status.success() && stdout == "PASS\n", "{stdout}{stderr}");
    stderr
}

#[test]
fn an_operation_takes_little_more_than_one_written_for_the_device() {
    let written = std::fs::read_to_string(fixture("operations.cl")).unwrap();
    let (macros, kernels) = written.split_once("//: ").unwrap();
    for (target, gpu) in GPUS {
        let texts = embedded(&fixture("operations.cu"), target);
        for (name, theirs) in kernels.split("//: ").map(|it| it.split_once('\n').unwrap()) {
            let code =
                [kernel(&texts, name), &[macros, theirs].concat()].map(|it| machine_code(gpu, it));
            let [ours, theirs] = code.each_ref().map(|it| it.lines().count());
            println!("{gpu} {name}: {ours} / {theirs}");
            // Nothing bounds the error of Intel's instruction, so ours sums a series.
            let tenths = if (target, name) == ("intel", "sine") { 20 } else { 13 };
            assert!(10 * ours <= tenths * theirs, "{gpu} {name}: {ours} / {theirs}");
            assert!(!code[0].contains("s_barrier") && !code[0].contains("sync.bar"), "{}", code[0]);
        }
    }
}

#[test]
fn fences_and_volatile_loads_reach_the_whole_device() {
    let cases = [
        ("gfx1100", "fence", "buffer_gl1_inv"),
        ("gfx90a", "fence", "buffer_wbinvl1"),
        ("gfx1100", "poll", "glc dlc"),
        ("gfx90a", "uncached", "glc"),
        ("acm-g10", "fence", "0x0210251F"),
        ("acm-g10", "poll", "atomic_or"),
        ("acm-g10", "uncached", "atomic_or"),
    ];
    for target in ["portable", "amd", "intel"] {
        let texts = embedded(&fixture("operations.cu"), target);
        let suits = |gpu| target == "portable" || GPUS.contains(&(target, gpu));
        for (gpu, name, instruction) in cases.into_iter().filter(|it| suits(it.0)) {
            let code = machine_code(gpu, kernel(&texts, name));
            assert!(code.contains(instruction), "{target} on {gpu}, {name}:\n{code}");
        }
    }
}

#[test]
fn the_faults_of_intels_cpu_runtime_are_worked_round() {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("intel_cpu");
    succeed(culantro("cc").arg(fixture("intel_cpu.cu")).arg("-o").arg(&program));
    for portable in ["0", "1"] {
        let mut run = on_intel_cpu();
        run.envs([("CULANTRO_PORTABLE", portable), ("CULANTRO_CACHE_DIR", "/dev/null")]);
        assert_eq!(succeed(run.arg(&program)), "PASS\n");
    }
}

#[test]
fn the_self_test_is_what_the_translator_writes_and_has_no_emulated_warps() {
    let folder = repository().join("runtime-shim/src/core/self_test");
    for target in ["amd", "intel", "subgroups"] {
        let (saved, fresh) = (format!("{target}.cl"), embedded(&folder.join("checks.cu"), target));
        let advice =
            format!("culantro translate checks.cu --embedded --target {target} -o {saved}");
        assert!(std::fs::read_to_string(folder.join(saved)).unwrap() == fresh, "run `{advice}`");
        assert!(!fresh.contains("scratch"));
    }
}

#[test]
fn amds_matrix_instructions_are_used_once_the_self_test_allows() {
    let folder = repository().join("runtime-shim/src/core/self_test");
    let fresh = embedded(&folder.join("matrices.cu"), "amd");
    let advice = "culantro translate matrices.cu --embedded --target amd -o amd_matrices.cl";
    let saved = std::fs::read_to_string(folder.join("amd_matrices.cl")).unwrap();
    assert!(saved == fresh, "run `{advice}`");
    for factor in ["f16", "bf16"] {
        let text = kernel(&fresh, &format!("check_{factor}"));
        let allowed = format!("#define CULANTRO_MULTIPLIES_{factor}\n{text}");
        for (gpu, name) in [("gfx1100", "v_wmma"), ("gfx1200", "v_wmma"), ("gfx942", "v_mfma")] {
            let code = machine_code(gpu, &allowed);
            assert!(code.contains(name) && !code.contains("s_barrier"), "{gpu}:\n{code}");
        }
        assert!(!machine_code("gfx1100", text).contains("v_wmma"));
    }
}

/// What the self-test says of a GPU that these macros describe.
fn verdict_as_amd(lanes: u32, macros: &str) -> String {
    let mut test = as_amd(lanes, macros);
    test.arg(env!("CARGO_BIN_EXE_culantro")).args(["devices", "--test"]);
    // The wider test, which comes after, then fails to build.
    text(&test.env("CXX", "false").output().unwrap().stdout)
}

#[test]
fn a_matrix_instruction_with_another_layout_goes_unused() {
    let transposed = "-D__GFX11__ -D__builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a,b,c)=\
        multiply(from_half,16,b,a,8,2*v+lane_/16)";
    let report = verdict_as_amd(32, transposed);
    assert!(report.contains("so did matrices of bf16") && !report.contains("of f16"), "{report}");
}

#[test]
#[ignore = "Intel's runtime takes minutes to build these"]
fn every_matrix_instruction_passes_with_the_layout_that_amd_documents() {
    for gpu in ["-D__GFX11__", "-D__GFX12__"] {
        let report = verdict_as_amd(32, gpu);
        assert!(report.contains("matrices of f16; so did matrices of bf16"), "{gpu}: {report}");
    }
    // With 64 lanes, it takes far longer still over halves.
    let report = verdict_as_amd(64, "-D__gfx942__ -Dcheck_f16=7");
    assert!(report.contains("so did matrices of bf16"), "{report}");
}

#[test]
fn a_target_that_does_not_build_or_is_wrong_falls_back_and_says_so() {
    let cache = TempDir::new().unwrap();
    let mut on_pocl = command("env");
    on_pocl.env("CULANTRO_TARGET", "amd");
    let log = log_of(on_pocl, &cache, "device");
    assert!(log.contains("self-test for the `amd` target") && log.contains("not build"), "{log}");

    // The second run has the verdict from the cache.
    for _ in 0..2 {
        let mut wrong = on_sub_groups("subgroups");
        wrong.env("CULANTRO_BUILD_OPTIONS", "-Dsub_group_shuffle=sub_group_shuffle_xor");
        let log = log_of(wrong, &cache, "device");
        assert!(log.contains("`check_lanes` is wrong in blocks of 128x1x1"), "{log}");
    }
}

#[test]
fn a_kernel_whose_text_does_not_build_falls_back_and_says_so() {
    let mut run = on_sub_groups("subgroups");
    run.env("CULANTRO_BUILD_OPTIONS", "-Dsub_group_warp_shuffle_down_float=7");
    let log = log_of(run, &TempDir::new().unwrap(), "device");
    assert!(
        log.contains("its `subgroups` text does not build") && !log.contains("self-test"),
        "{log}"
    );
}

/// AMD's text on Intel's runtime, with its builtins as macros.
fn as_amd(lanes: u32, options: &str) -> Command {
    let builtins = std::fs::read_to_string(fixture("amd_builtins.h")).unwrap();
    let macros = builtins.lines().filter_map(|it| it.strip_prefix("#define ")?.split_once(' '));
    let macros: String =
        macros.map(|(name, it)| format!(" -D{name}={}", it.replace(' ', "/**/"))).collect();
    let mut run = on_sub_groups("amd");
    run.env(
        "CULANTRO_BUILD_OPTIONS",
        format!("{} -DLANES={lanes}{macros} {options}", EXACT_NATIVES.1),
    );
    run
}

#[test]
fn amds_text_runs_with_either_size_of_wavefront_but_adds_no_floats_in_host_memory() {
    for (lanes, memory, texts) in [(32, "managed", 2), (64, "device", 1)] {
        // The checks of matrices take long to build, unless they fail at once.
        let mut run = as_amd(lanes, "-Dcheck_f16=7 -Dcheck_bf16=7");
        run.envs([("CULANTRO_LOG", "1"), ("CULANTRO_SPECIALIZE", "0")]);
        let log = log_of(run, &TempDir::new().unwrap(), memory);
        assert_eq!(log, "culantro: sum(float*): built general\n".repeat(texts));
    }
}

#[test]
fn the_wider_test_reports_on_both_paths() {
    let report = succeed(culantro("devices").arg("--test"));
    assert_eq!(report.matches("  ok      shuffles under divergence\n").count(), 2, "{report}");
    assert!(report.contains("driver") && !report.contains("FAILED"), "{report}");
}
