//! Tests of the runtime that a fixture cannot make: what must not build, what the environment
//! changes, and what happens under stress.

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{command, culantro, fail, pass, repository, succeed};
use tempfile::TempDir;

/// A command that compiles this text, as a file with this name.
fn compiling(folder: &TempDir, name: &str, text: &str) -> Command {
    fs::write(folder.path().join(name), text).unwrap();
    let mut command = culantro("cc");
    command.current_dir(folder).args(["-c", name]);
    command
}

#[test]
fn what_is_missing_fails_to_build_and_is_named() {
    let folder = TempDir::new().unwrap();
    let cases = [
        ("a.cu", "int f() { return cudaGraphicsMapResources(0, 0, 0); }", "graphics interop"),
        ("a.cu", "#include <cuda.h>\nint f() { return cuIpcCloseMemHandle(0); }", "inter-process"),
        ("a.cpp", "#include <cuda_runtime.h>\nint it = cudaGraphCondTypeIf;", "conditional graph"),
        ("a.cpp", "#include <cusolverDn.h>", "cuSOLVER"),
    ];
    for (name, text, feature) in cases {
        let message = fail(&mut compiling(&folder, name, text));
        assert!(message.contains(&format!("does not support {feature}")), "{message}");
    }
}

#[test]
fn cccl_is_the_projects_own_or_else_the_installed_one_or_else_asked_for() {
    let folder = TempDir::new().unwrap();
    let text = "#include <thrust/version.h>\nstatic_assert(THRUST_VERSION == WANTED);";
    let compiling = |wanted: &str| {
        let mut command = compiling(&folder, "a.cpp", text);
        command.arg(format!("-DWANTED={wanted}"));
        command
    };
    assert!(fail(&mut compiling("1")).contains("micromamba create"));
    let (installed, own) = (folder.path().join("installed"), folder.path().join("own"));
    for (headers, version) in [(installed.join("include/cccl/thrust"), 1), (own.join("thrust"), 2)]
    {
        std::fs::create_dir_all(&headers).unwrap();
        std::fs::write(headers.join("version.h"), format!("#define THRUST_VERSION {version}\n"))
            .unwrap();
    }
    succeed(compiling("1").env("CULANTRO_CCCL_DIR", &installed));
    for flag in ["-I", "-isystem"] {
        succeed(compiling("2").env("CULANTRO_CCCL_DIR", &installed).arg(flag).arg(&own));
    }
}

#[test]
fn only_cuda_files_are_told_of_device_lambdas() {
    let (folder, text) = (TempDir::new().unwrap(), "int is_told = __CUDACC_EXTENDED_LAMBDA__;");
    succeed(compiling(&folder, "a.cu", text).arg("--extended-lambda"));
    fail(compiling(&folder, "a.cpp", text).arg("--extended-lambda"));
}

#[test]
fn what_is_missing_may_be_named_in_code_that_is_never_called() {
    let text = "#include <cuda.h>
        #include <cuda_gl_interop.h>
        cudaGraphicsResource_t resource;
        inline void share(void *memory) {
          cudaIpcMemHandle_t handle;
          cudaIpcGetMemHandle(&handle, memory);
          cudaGraphicsGLRegisterBuffer(&resource, 1, cudaGraphicsMapFlagsNone);
          if (cuIpcCloseMemHandle(0) != CUDA_SUCCESS) abort();
        }";
    succeed(&mut compiling(&TempDir::new().unwrap(), "a.cu", text));
}

fn source(name: &str) -> PathBuf {
    repository().join("fixtures/projects/runtime").join(name).with_extension("cu")
}

/// Gives the program.
fn built(folder: &TempDir, name: &str) -> PathBuf {
    let program = folder.path().join(name);
    succeed(culantro("cc").arg(source(name)).arg("-o").arg(&program));
    program
}

#[test]
fn what_cuda_12_removed_still_runs() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "before_cuda_12");
    pass(&mut command(&program));
    pass(command(&program).env("CULANTRO_PORTABLE", "1"));
}

#[test]
fn a_loaded_libcuda_joins_the_runtime_and_leaves_nvidias_opencl_its_own_driver() {
    let folder = TempDir::new().unwrap();
    let (sources, nvidia) =
        (repository().join("fixtures/projects/driver"), folder.path().join("nv"));
    let (opencl, client) = (nvidia.join("libnvidia-opencl.so.1"), folder.path().join("client"));
    fs::create_dir(&nvidia).unwrap();
    for (source, file) in
        [("nvidia_cuda.c", &nvidia.join("libcuda.so.1")), ("nvidia_opencl.c", &opencl)]
    {
        let mut compile = Command::new("cc");
        succeed(compile.args(["-shared", "-fPIC"]).arg(sources.join(source)).arg("-o").arg(file));
    }
    fs::write(folder.path().join("empty.c"), "").unwrap();
    let own = ["-shared", "empty.c", "-Xlinker", "--undefined=cuInit", "-o", "libcuda.so.1"];
    succeed(culantro("cc").current_dir(&folder).args(own));
    succeed(culantro("cc").arg(sources.join("client.c")).args(["-lcuda", "-o"]).arg(&client));
    pass(command(client).arg(opencl).env("LD_LIBRARY_PATH", folder.path()));
}

#[test]
fn a_drivers_compiler_leaves_the_programs_random_numbers_alone() {
    let folder = TempDir::new().unwrap();
    let compiler = folder.path().join("libLLVM-stand-in.so");
    let text = source("careless_compiler").with_extension("c");
    succeed(command("cc").args(["-shared", "-fPIC"]).arg(text).arg("-o").arg(&compiler));
    let mut program = command(built(&folder, "seeded"));
    let output = succeed(program.env("LD_PRELOAD", compiler));
    assert!(output.starts_with("the compiler drew 1 and read own\n"), "{output}");
    assert!(output.ends_with("PASS\n"), "{output}");
}

#[test]
fn build_options_reach_the_driver_though_the_kernel_is_cached() {
    let folder = TempDir::new().unwrap();
    let mut program = command(built(&folder, "before_cuda_12"));
    program.env("CULANTRO_SPECIALIZE", "always");
    pass(program.env("CULANTRO_CACHE_DIR", folder.path().join("cache")));
    pass(program.env("CULANTRO_BUILD_OPTIONS", "-cl-opt-disable"));
    let output = program.env("CULANTRO_BUILD_OPTIONS", "-D kernel=no_such_word").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains("no_such_word"), "{message}");
}

#[test]
fn the_environment_chooses_the_visible_devices() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "list_devices");
    let count = |visible| {
        let mut list = command(&program);
        list.env("POCL_DEVICES", "pthread pthread").env("CUDA_VISIBLE_DEVICES", visible);
        succeed(&mut list)
    };
    assert_eq!(count("0"), "1 cudaSuccess\n");
    assert_eq!(count("0,99,1"), "1 cudaSuccess\n");
    assert_eq!(count(""), "0 cudaErrorNoDevice\n");
}

/// Runs a program that must end with an error, and gives what the runtime says.
fn complaint(program: &mut Command) -> String {
    let output = program.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_driver_that_gives_wrong_answers_is_refused_by_name() {
    let folder = TempDir::new().unwrap();
    let mut program = command(built(&folder, "one_kernel"));
    pass(program.env("RUSTICL_ENABLE", "llvmpipe"));
    let alone = complaint(program.env("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/rusticl.icd"));
    let named = complaint(program.env_remove("OCL_ICD_VENDORS").env("CULANTRO_DEVICE", "rusticl"));
    for message in [alone, named] {
        assert!(message.contains("rusticl 22.3") && message.contains("wrong answers"), "{message}");
    }
}

#[test]
fn what_a_device_cannot_do_is_an_error_that_says_why() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "refusals");
    let cases = [
        ("wait", "refusals.cu:9: this loop waits"),
        ("block", "refusals.cu:27: this loop waits"),
        ("vote", "refusals.cu:35: this loop waits"),
        ("clash", "both changed the same bytes"),
        ("announcement", "`announce(volatile int*)` has a system fence"),
        ("fork", "was forked"),
        ("recursion", "--recursion-depth"),
        ("anisotropy", "does not support anisotropic filtering"),
        ("allocation", "promises no allocation of over"),
    ];
    for (case, reason) in cases {
        let mut run = command(&program);
        run.envs([("CULANTRO_PORTABLE", "1"), ("POCL_MEMORY_LIMIT", "2")]);
        let message = complaint(run.arg(case));
        assert!(message.contains(reason), "{case}: {message}");
    }
    pass(command(&program).env("CULANTRO_PORTABLE", "1").arg("lone announcement"));
}

#[test]
fn any_thread_may_exit_while_the_driver_compiles() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "exits");
    for case in ["launcher", "bystander", "during-build", "callback", "held"] {
        let mut run = command(&program);
        pass(run.envs([("CULANTRO_CACHE_DIR", "/dev/null"), ("POCL_KERNEL_CACHE", "0")]).arg(case));
    }
}

#[test]
fn dlclose_frees_a_librarys_device_code() {
    let folder = TempDir::new().unwrap();
    let mut program = command(built(&folder, "unloads"));
    for step in 1..=3 {
        let library = folder.path().join(format!("libplugin{step}.so"));
        let flags = ["-shared", "-Xcompiler", "-fPIC", &format!("-DSTEP={step}"), "-o"];
        succeed(culantro("cc").args(flags).arg(&library).arg(source("plugin")));
        program.arg(library);
    }
    pass(&mut program);
    pass(program.env("CULANTRO_PORTABLE", "1"));
}

#[test]
fn copies_of_the_runtime_join_though_their_functions_differ() {
    let folder = TempDir::new().unwrap();
    let link = |entries: &str, arguments: &str| {
        let mut cc = command("cc");
        cc.current_dir(&folder).arg(format!("-DEACH_ENTRY(X)={entries}"));
        cc.arg(repository().join("runtime-shim/entries.c"))
            .arg(source("copies").with_extension("c"));
        succeed(cc.args(arguments.split(' ')));
    };
    link("X(0, cudaEarlier) X(1, cudaShared)", "-DCOPY=1 -o first");
    link(
        "X(0, cudaAdded) X(1, cudaAddedToo) X(2, cudaShared)",
        "-DCOPY=2 -shared -fPIC -o second.so",
    );
    let output =
        command(folder.path().join("first")).arg(folder.path().join("second.so")).output().unwrap();
    assert_eq!(common::text(&output.stdout), "1 36\n");
    assert!(common::text(&output.stderr).contains("has no cudaAdded; rebuild"), "{output:?}");
}

#[test]
fn a_stream_reuses_what_it_is_about_to_free() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "pool_reuse");
    for portable in ["0", "1"] {
        pass(command(&program).envs([("CULANTRO_PORTABLE", portable), ("POCL_MEMORY_LIMIT", "1")]));
    }
}

fn stress(launches: &str, allocations: &str) {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "stress");
    for portable in ["0", "1"] {
        let mut stress = command(&program);
        // PoCL would otherwise offer most of the machine's memory to run out of.
        stress.env("POCL_MEMORY_LIMIT", "1").env("CULANTRO_PORTABLE", portable);
        pass(stress.args([launches, allocations]));
    }
}

#[test]
fn threads_launch_and_allocate_without_growth() {
    stress("20000", "4000");
}

#[test]
#[ignore = "takes minutes"]
fn a_million_launches_cause_no_growth() {
    stress("1000000", "100000");
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let found: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!found.is_empty(), "{folder:?} is empty");
    found
}

#[test]
fn what_the_last_run_used_is_ready_before_the_first_launch() {
    let folder = TempDir::new().unwrap();
    let mut program = command(built(&folder, "one_kernel"));
    program.env("CULANTRO_CACHE_DIR", folder.path().join("cache"));
    program.env("CULANTRO_SPECIALIZE", "measure").env("CULANTRO_PROFILE", folder.path().join("t"));
    pass(&mut program);
    let output = program.output().unwrap();
    assert!(output.status.success() && output.stdout.ends_with(b"PASS\n"), "{output:?}");
    let table = String::from_utf8(output.stderr).unwrap();
    let loads: Vec<_> = table.lines().filter(|it| it.starts_with("load")).collect();
    assert!(matches!(loads[..], [only] if only.contains("what the last run used")), "{table}");
}

#[test]
fn a_variant_gives_the_bits_of_the_general_kernel() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "float_bits");
    let [general, special] = ["0", "always"].map(|mode| {
        let mut run = command(&program);
        run.envs([("CULANTRO_THREAD_LOOPS", "0"), ("CULANTRO_LOG", "1")]);
        let output = run.env("CULANTRO_SPECIALIZE", mode).output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{log}");
        assert_eq!(log.contains("restrict") && log.contains("= 24"), mode == "always", "{log}");
        assert_eq!(log.contains("merged"), mode == "always", "{log}");
        String::from_utf8(output.stdout).unwrap()
    });
    assert_eq!(general.lines().count(), 128);
    assert_eq!(general, special);
}

#[test]
fn no_state_of_the_cache_changes_a_result() {
    let folder = TempDir::new().unwrap();
    let (program, cache) = (built(&folder, "one_kernel"), folder.path().join("cache"));
    let programs = cache.join("programs");
    let keeps_binaries = [("CULANTRO_SPECIALIZE", "always")];
    let run = || pass(command(&program).envs(keeps_binaries).env("CULANTRO_CACHE_DIR", &cache));
    // The driver's own cache is filled first, which spares sixteen compilations.
    run();
    fs::remove_dir_all(&cache).unwrap();
    std::thread::scope(|scope| (0..16).for_each(|_| _ = scope.spawn(run)));

    let damages: [fn(&mut Vec<u8>); 2] =
        [|it| it.truncate(it.len() / 2), |it| it.iter_mut().skip(64).for_each(|byte| *byte ^= 1)];
    for damage in damages {
        for entry in entries(&programs) {
            let mut bytes = fs::read(&entry).unwrap();
            damage(&mut bytes);
            fs::write(entry, bytes).unwrap();
        }
        run();
    }

    // Every write fails, as on a full disk. Oclgrind, unlike PoCL, needs no files of its own.
    let (before, mut full) = (entries(&programs), command("sh"));
    full.args(["-c", "trap '' XFSZ; ulimit -f 0; exec oclgrind \"$0\""]).arg(&program);
    pass(full.env("CULANTRO_CACHE_DIR", &cache).env_remove("CULANTRO_DEVICE"));
    assert_eq!(entries(&programs), before);

    before.into_iter().for_each(|entry| fs::remove_file(entry).unwrap());
    fs::set_permissions(&programs, fs::Permissions::from_mode(0o500)).unwrap();
    run();
    // Not even root can make a folder where a file stands.
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "").unwrap();
    run();
}

#[test]
fn a_damaged_header_in_the_cache_is_replaced() {
    let folder = TempDir::new().unwrap();
    let text = "#include <cuda.h>\n#if CUDA_VERSION != 13000\n#error\n#endif";
    let mut compile = compiling(&folder, "a.c", text);
    succeed(compile.env("CULANTRO_CACHE_DIR", folder.path()));
    let header = entries(&folder.path().join("toolkit"))[0].join("cuda.h");
    fs::write(&header, fs::read_to_string(&header).unwrap().replace("13000", "12000")).unwrap();
    succeed(&mut compile);
}

#[test]
fn the_sanitizer_reports_faults_at_their_cuda_lines() {
    let mut sanitize = culantro("run");
    sanitize.current_dir(source("faulty").parent().unwrap()).args(["--sanitize", "faulty.cu"]);
    succeed(&mut sanitize);
    let report = fail(sanitize.args(["--", "faults"]));
    let lines = report.lines().filter(|line| line.starts_with("error") || line.contains("-->"));
    let expected = [
        "error: invalid write of size 4 in global memory",
        "--> faulty.cu:4:5",
        "error: invalid read of size 4 in global memory",
        "--> faulty.cu:8:3",
        "error: invalid write of size 4 in global memory",
        "--> faulty.cu:8:3",
        "error: read-write data race in shared memory",
        "--> faulty.cu:15:3",
        "--> faulty.cu:13:3",
    ];
    assert_eq!(lines.map(str::trim).collect::<Vec<_>>(), expected, "{report}");
}
