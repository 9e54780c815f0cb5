//! The runtime's calls on AMD's and Intel's GPUs, with no such GPU. PoCL stands in for each driver,
//! and runs the kernels. Intel's own runtime simulates a device: it checks calls, and runs nothing.

#[expect(dead_code, reason = "no command here should fail")]
mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use common::{command, culantro, repository, succeed, text};

/// The sizes in `memory.cu`.
const DEVICE: usize = 3_000_000;
const PINNED: usize = 5_000_000;
const MANAGED: usize = 7_000_000;

static LIBRARY: LazyLock<PathBuf> =
    LazyLock::new(|| build(command("cc").args(["-shared", "-fPIC"]), "projects/gpus/stand_in.c"));
static MEMORY: LazyLock<PathBuf> =
    LazyLock::new(|| build(&mut culantro("cc"), "projects/gpus/memory.cu"));

fn build(compiler: &mut Command, fixture: &str) -> PathBuf {
    let source = repository().join("fixtures").join(fixture);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gpu_drivers");
    std::fs::create_dir_all(&folder).unwrap();
    let output = folder.join(source.file_stem().unwrap());
    succeed(compiler.arg(source).arg("-o").arg(&output));
    output
}

/// A program whose calls are listed, on the driver that this file names.
fn watched(program: &Path, driver: &str) -> Command {
    let mut run = command("env");
    run.arg(format!("LD_PRELOAD={}", LIBRARY.display())).arg(program);
    run.env("OCL_ICD_VENDORS", Path::new("/etc/OpenCL/vendors").join(driver));
    run.env_remove("CULANTRO_DEVICE").env_remove("CULANTRO_SPECIALIZE");
    run
}

fn on_stand_in(driver: &str, case: &str) -> Command {
    let mut run = watched(&MEMORY, "pocl.icd");
    run.env("STAND_IN", driver).arg(case);
    run
}

/// PoCL builds NVIDIA's text of a kernel that has no PTX.
fn specialised_for_nvidia(program: &Path) -> Command {
    let mut run = watched(program, "pocl.icd");
    run.envs([("STAND_IN", "nvidia"), ("CULANTRO_THREAD_LOOPS", "0"), ("CULANTRO_LOG", "1")]);
    run.envs([("CULANTRO_SPECIALIZE", "always"), ("CULANTRO_CACHE_DIR", "/dev/null")]);
    run
}

fn on_intels_runtime(gpu: &str, case: &str) -> Command {
    let mut run = watched(&MEMORY, "intel.icd");
    run.envs([("NEOReadDebugKeys", "1"), ("SetCommandStreamReceiver", "1")]);
    run.envs([("ProductFamilyOverride", gpu), ("AUBDumpCaptureFileName", "/dev/null")]);
    // The simulated card's memory comes from `malloc`, and must not lie beside the program's data.
    run.env("MALLOC_MMAP_THRESHOLD_", "131072").args([case, "unchecked"]);
    run
}

/// What a program that passed printed, and the calls that it made.
#[derive(Debug)]
struct Run {
    output: String,
    log: String,
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let done = command.output().unwrap();
        let (output, log) = (text(&done.stdout), text(&done.stderr));
        assert!(done.status.success() && output.ends_with("PASS\n"), "{command:?}\n{output}{log}");
        Run { output, log }
    }

    /// The number that ends each such call.
    fn numbers(&self, call: &str) -> Vec<usize> {
        let start = format!("call: {call} ");
        self.log.lines().filter_map(|it| it.strip_prefix(&start)?.parse().ok()).collect()
    }

    /// The kinds of the allocations that have this size, and perhaps margins.
    fn kinds(&self, size: usize) -> Vec<&str> {
        let has_size = |it: &usize| (size..size + 4096).contains(it);
        let kinds = ["buffer", "coarse", "fine", "unified"].into_iter();
        kinds.filter(|it| self.numbers(&format!("allocate {it}")).iter().any(has_size)).collect()
    }

    fn copies(&self, size: usize) -> bool {
        self.numbers("copy").iter().any(|&it| it >= size)
    }

    #[track_caller]
    fn assert_in_place(&self, host: &str) {
        let kinds = [DEVICE, PINNED, MANAGED].map(|size| self.kinds(size));
        assert_eq!(kinds, [["coarse"], [host], [host]], "{self:?}");
        assert!(!self.copies(PINNED), "{self:?}");
    }

    #[track_caller]
    fn assert_declares_all(&self, kernel: &str) {
        let declared = self.numbers(&format!("declare {kernel}"));
        assert!(declared.last() > Some(&(DEVICE + PINNED + MANAGED)), "{self:?}");
    }
}

#[test]
fn device_memory_is_the_cards_and_host_memory_is_used_in_place() {
    for (driver, host) in [("rocm", "fine"), ("arc", "unified")] {
        for case in ["in_place", "registered"] {
            let run = Run::of(&mut on_stand_in(driver, case));
            run.assert_in_place(host);
            run.assert_declares_all("follow");
            assert!(run.log.contains("-D CULANTRO_REAL_ADDRESSES"), "{run:?}");
        }
    }
}

#[test]
fn a_pointer_outside_every_allocation_declares_them_all() {
    let run = Run::of(&mut on_stand_in("rocm", "in_place"));
    assert_eq!(run.numbers("declare store")[0], 0, "{run:?}");
    assert!(run.numbers("declare store")[1] > DEVICE, "{run:?}");
}

#[test]
fn atomics_use_a_copy_where_host_memory_has_none() {
    Run::of(&mut on_stand_in("rocm", "atomics")).assert_in_place("fine");
    let run = Run::of(&mut on_stand_in("arc", "atomics"));
    let before_second = run.log.split("call: launch count ").next().unwrap();
    assert!(before_second.contains(&format!("copy {MANAGED}")), "{run:?}");
    assert!(!before_second.contains(&format!("copy {PINNED}")), "{run:?}");
}

#[test]
fn a_run_of_launches_sends_managed_memory_once() {
    let run = Run::of(on_stand_in("arc", "run_of_launches").env("CULANTRO_SPECIALIZE", "0"));
    let (before_last_launch, _) = run.log.rsplit_once("call: launch").unwrap();
    // To the device, and there to a snapshot.
    assert_eq!(
        before_last_launch.matches(&format!("call: copy {MANAGED}\n")).count(),
        2,
        "{run:?}"
    );
}

#[test]
fn a_texture_kernel_copies_only_what_textures_read() {
    let run = Run::of(on_stand_in("rocm", "textures").env("CULANTRO_PORTABLE", "1"));
    assert_eq!(run.kinds(DEVICE), ["buffer"]);
    assert!(!run.copies(PINNED), "{run:?}");
    Run::of(&mut on_stand_in("arc", "textures")).assert_in_place("unified");
}

#[test]
fn rocm_runs_large_blocks_as_they_are_and_long_grids_in_parts() {
    for mode in ["0", "measure"] {
        let run = Run::of(on_stand_in("rocm", "large_blocks").env("CULANTRO_SPECIALIZE", mode));
        assert_eq!(run.numbers("launch reverse"), [1024; 21], "{run:?}");
        assert!(!run.log.contains("CULANTRO_GROUP"), "{run:?}");
    }
    let run = Run::of(&mut on_stand_in("rocm", "long_grid"));
    assert_eq!(run.numbers("launch mark_blocks"), [256; 2], "{run:?}");
}

#[test]
fn a_driver_that_miscompiles_barriers_runs_a_block_as_one_work_item() {
    for setting in [("CULANTRO_PORTABLE", "1"), ("CULANTRO_THREAD_LOOPS", "0")] {
        for (driver, items) in [("none", 1024), ("pocl7", 1), ("intel_cpu", 1)] {
            let run = Run::of(on_stand_in(driver, "large_blocks").envs([setting]));
            assert_eq!(run.numbers("launch reverse"), [items; 21], "{run:?}");
        }
    }
    let twins = build(&mut culantro("cc"), "devices/twin_threads.cu");
    Run::of(watched(&twins, "pocl.icd").envs([("STAND_IN", "pocl7"), ("CULANTRO_PORTABLE", "1")]));
}

#[test]
fn an_option_with_which_the_driver_gives_wrong_answers_is_refused() {
    let options = [("CULANTRO_BUILD_OPTIONS", "-w -cl-opt-disable")];
    let done = on_stand_in("pocl7", "large_blocks").envs(options).output().unwrap();
    let message = text(&done.stderr);
    assert!(!done.status.success() && message.contains("has -cl-opt-disable, with"), "{message}");
}

#[test]
fn constants_pass_by_value_only_while_the_host_knows_them() {
    let program = build(&mut culantro("cc"), "runtime/changing_constants.cu");
    let run = Run::of(&mut specialised_for_nvidia(&program));
    for writer in 0..5 {
        let builds = run.log.lines().filter(|it| it.contains(&format!("add_prefix<{writer}>")));
        let by_value = Vec::from_iter(builds.map(|it| it.contains("constants by value")));
        assert_eq!(by_value, if writer == 0 { &[true][..] } else { &[true, false] }, "{run:?}");
    }
}

#[test]
fn filtered_textures_are_images_that_follow_their_arrays() {
    let program = build(&mut culantro("cc"), "runtime/filtered_textures.cu");
    let mut run = specialised_for_nvidia(&program);
    // Without its PTX, the software sampler is wrong.
    let run = Run::of(run.arg("images").env("CULANTRO_BUILD_OPTIONS", "-Dasm(...)="));
    let builds = Vec::from_iter(run.log.lines().filter(|it| it.contains(": built ")));
    assert!(builds.iter().all(|it| it.contains(", images: ")), "{run:?}");
    assert!(builds.last().is_some_and(|it| it.contains(", images: 2")), "{run:?}");
}

#[test]
fn a_gpu_specialises_even_on_the_portable_path() {
    let mut run = on_stand_in("arc", "large_blocks");
    run.env("CULANTRO_PORTABLE", "1").env("CULANTRO_CACHE_DIR", "/dev/null");
    // A slow build puts tuning off, but the second finds PoCL's own cache.
    let runs = [Run::of(&mut run), Run::of(&mut run)];
    assert!(runs.iter().any(|it| it.log.contains("-D CULANTRO_BLOCK_X=1024")), "{runs:?}");
}

#[test]
fn a_long_build_is_announced_on_a_terminal_and_not_repeated_for_tuning() {
    let mut run = watched(Path::new("script"), "pocl.icd");
    run.args(["-qec", r#""$PROGRAM" large_blocks"#, "/dev/null"]).env("PROGRAM", &*MEMORY);
    run.envs([("SLOW_BUILD", "void reverse"), ("CULANTRO_CACHE_DIR", "/dev/null")]);
    let shown =
        succeed(run.envs([("CULANTRO_SPECIALIZE", "measure"), ("CULANTRO_THREAD_LOOPS", "0")]));
    assert!(shown.contains("the driver is compiling `reverse(int*)`"), "{shown}");
    assert!(shown.contains("PASS") && !shown.contains("CULANTRO_BLOCK_X"), "{shown}");
}

#[test]
fn occupancy_fills_a_compute_unit_unless_blocks_wait() {
    let said = |driver| Run::of(&mut on_stand_in(driver, "occupancy")).output;
    assert_eq!(said("rocm"), "48 units, 8 blocks, 1 that wait\nPASS\n");
    assert_eq!(said("arc"), "32 units, 8 blocks, 1 that wait\nPASS\n");
}

#[test]
fn fixtures_pass_in_memory_that_the_host_cannot_reach() {
    for name in ["copies_and_fills", "host_memory_in_kernels", "managed_variables"] {
        let program = build(&mut culantro("cc"), &format!("runtime/{name}.cu"));
        for driver in ["rocm", "arc"] {
            Run::of(watched(&program, "pocl.icd").env("STAND_IN", driver));
        }
    }
}

#[test]
fn intels_runtime_accepts_every_call() {
    // An integrated GPU and a discrete one.
    for gpu in ["tgllp", "dg1"] {
        let run = Run::of(&mut on_intels_runtime(gpu, "in_place"));
        run.assert_in_place("unified");
        run.assert_declares_all("follow");
        Run::of(&mut on_intels_runtime(gpu, "registered")).assert_in_place("unified");
    }
}

#[test]
fn intels_runtime_gives_most_of_its_memory_as_one_allocation() {
    for portable in ["0", "1"] {
        let mut run = on_intels_runtime("tgllp", "large_allocation");
        // It would otherwise write out every byte. This also makes every command block.
        Run::of(run.env("AUBDumpSubCaptureMode", "2").env("CULANTRO_PORTABLE", portable));
    }
}
