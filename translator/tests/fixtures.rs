//! Makes tests of every `fixtures/<topic>/<name>.cu`. `docs/internals/testing.md` describes a fixture.

mod common;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use common::vendors::{EXACT_NATIVES, HEADING, machine_code, on_sub_groups};
use common::{command, culantro, fail, pass, repository, succeed};
use culantro::Target;
use libtest_mimic::{Arguments, Trial};

/// Its files must be refused.
const ERRORS: &str = "errors";
/// Its files belong to the tests of the command line.
const PROJECTS: &str = "projects";

/// Its files test libraries, whose kernels are not their own. A simulator takes long over them.
const LIBRARIES: [&str; 2] = ["libraries", CCCL];
/// Only its files can include Thrust, CUB and libcu++.
const CCCL: &str = "cccl";

/// With this, a CPU runs a thread as a work-item wherever the block fits.
const NO_THREAD_LOOPS: (&str, &str) = ("CULANTRO_THREAD_LOOPS", "0");

/// So many programs are on the disk at a time. All of them would take gigabytes.
const AT_ONCE: usize = 32;

type Test = fn(&Fixture);

const MODES: &[(&str, Test)] = &[
    ("snapshot", Fixture::matches_snapshots),
    ("default", Fixture::passes),
    ("portable", Fixture::passes_on_the_portable_path),
    ("oclgrind", Fixture::passes_under_oclgrind),
];

/// These take every kernel through a fallback, or to a GPU's machine code. Each is ignored unless a fixture asks for it, or
/// is of one of its topics.
const FALLBACK_MODES: &[(&str, Test, &[&str])] = &[
    ("one_item", Fixture::passes_with_one_item_a_block, &[]),
    ("specialised", Fixture::passes_when_specialised, &[]),
    ("small_groups", Fixture::passes_in_small_groups, &[]),
    ("spilled", Fixture::passes_without_local_memory, &["devices"]),
    ("software", Fixture::passes_with_arithmetic_in_software, &["doubles"]),
    #[cfg(feature = "verify-passes")]
    ("readable", Fixture::passes_as_translate_prints_it, &[]),
    ("ptx", Fixture::compiles_to_ptx, &["builtins", "core", "lowering", "pointers", "warps"]),
    ("amd", Fixture::compiles_for_amd, &[]),
    ("intel", Fixture::compiles_for_intel, &[]),
    ("sub_groups", Fixture::passes_on_sub_groups, &[]),
];

struct Fixture {
    topic: String,
    name: String,
    /// The comments that open the file, less their slashes.
    directives: Vec<String>,
    program: OnceLock<PathBuf>,
}

impl Drop for Fixture {
    fn drop(&mut self) {
        self.program.get().iter().for_each(|program| _ = std::fs::remove_file(program));
    }
}

fn main() {
    let (errors, programs): (Vec<_>, Vec<_>) = fixtures().partition(|f| f.topic == ERRORS);
    let mut trials: Vec<_> =
        errors.iter().map(|f| trial(f, "message", Fixture::is_refused)).collect();
    trials.extend(programs.chunks(AT_ONCE).flat_map(trials_of));
    // A fixture now ends with its last trial.
    drop(programs);
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// Mode by mode, so that no thread waits for a program that another is building.
fn trials_of(programs: &[Arc<Fixture>]) -> Vec<Trial> {
    let mut trials = Vec::new();
    for &(mode, test) in MODES {
        let fixtures = programs.iter().filter(|f| f.words(&format!("skip {mode}")).is_empty());
        let fixtures = fixtures.filter(|f| !f.tests_library() || mode != "snapshot");
        trials.extend(fixtures.map(|f| {
            trial(f, mode, test).with_ignored_flag(f.tests_library() && mode == "oclgrind")
        }));
    }
    for &(mode, test, topics) in FALLBACK_MODES {
        let like = match mode {
            "spilled" => "oclgrind",
            "amd" | "intel" => "snapshot",
            "readable" => "portable",
            _ => "default",
        };
        let is_run = |f: &&Arc<Fixture>| {
            [mode, like].iter().all(|it| f.words(&format!("skip {it}")).is_empty())
        };
        trials.extend(programs.iter().filter(is_run).map(|f| {
            let is_wanted = topics.contains(&&*f.topic) || f.words("also").contains(&mode);
            trial(f, mode, test).with_ignored_flag(!is_wanted)
        }));
    }
    trials
}

fn trial(fixture: &Arc<Fixture>, mode: &str, test: Test) -> Trial {
    let fixture = fixture.clone();
    Trial::test(format!("{}/{}::{mode}", fixture.topic, fixture.name), move || {
        test(&fixture);
        Ok(())
    })
}

fn fixtures() -> impl Iterator<Item = Arc<Fixture>> {
    let topics =
        entries(&repository().join("fixtures")).filter(|t| t.is_dir() && !t.ends_with(PROJECTS));
    let files = topics.flat_map(|topic| entries(&topic));
    files
        .filter(|file| file.extension().is_some_and(|e| e == "cu"))
        .map(|file| Fixture::read(&file).into())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter()
}

impl Fixture {
    fn read(file: &Path) -> Self {
        let stem = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_string();
        let source = common::text(&std::fs::read(file).unwrap());
        let directives = source.lines().map_while(|line| line.strip_prefix("//"));
        let directives = directives.map(|line| line.trim().into()).collect();
        Self {
            topic: stem(file.parent().unwrap()),
            name: stem(file),
            directives,
            program: OnceLock::new(),
        }
    }

    fn tests_library(&self) -> bool {
        LIBRARIES.contains(&&*self.topic)
    }

    /// What follows `// key:`.
    fn words(&self, key: &str) -> Vec<&str> {
        let values =
            self.directives.iter().filter_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        values.flat_map(str::split_whitespace).collect()
    }

    fn path(&self, extension: &str) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fixtures").join(&self.topic);
        std::fs::create_dir_all(&folder).unwrap();
        folder.join(&self.name).with_extension(extension)
    }

    /// The same, with no file left there.
    fn output(&self, extension: &str) -> PathBuf {
        let path = self.path(extension);
        let _ = std::fs::remove_file(&path);
        path
    }

    fn compiler(&self, subcommand: &str) -> std::process::Command {
        let mut compiler = culantro(subcommand);
        if self.topic == CCCL {
            common::with_cccl(&mut compiler);
        }
        compiler.current_dir(repository().join("fixtures").join(&self.topic));
        compiler.arg(format!("{}.cu", self.name));
        compiler
    }

    fn translator(&self) -> std::process::Command {
        let mut translator = self.compiler("translate");
        for flag in self.words("flags") {
            if ["-I", "-D", "--recursion-depth="].iter().any(|start| flag.starts_with(start)) {
                translator.arg(flag);
            } else if flag.starts_with("-arch=") {
                translator.arg(format!("-{flag}"));
            }
        }
        translator
    }

    fn assert_snapshot(&self, extension: &str, text: &str) {
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(repository().join("snapshots").join(&self.topic));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(format!("{}.{extension}", self.name), text));
    }

    fn is_refused(&self) {
        let object = self.output("o");
        let message =
            fail(self.compiler("cc").args(self.words("flags")).args(["-c", "-o"]).arg(&object));
        assert!(!object.exists());
        self.assert_snapshot("txt", &message);
    }

    fn matches_snapshots(&self) {
        let manifest = self.output("json");
        self.assert_snapshot("cl", &succeed(self.translator().arg("--manifest").arg(&manifest)));
        for extra in self.words("snapshot") {
            match extra {
                "manifest" => {
                    self.assert_snapshot("json", &std::fs::read_to_string(&manifest).unwrap())
                }
                _ if Target::from_name(extra).is_some() => self.assert_snapshot(
                    &format!("{extra}.cl"),
                    &succeed(self.translator().args(["--target", extra])),
                ),
                "embedded" => [Target::Portable, Target::Nvidia].into_iter().for_each(|target| {
                    let arguments = ["--embedded", "--target", target.name()];
                    let extension = format!("embedded-{}.cl", target.name());
                    self.assert_snapshot(&extension, &succeed(self.translator().args(arguments)));
                }),
                "looped" | "cpu" | "spilled" => self.assert_snapshot(
                    &format!("{extra}.cl"),
                    &succeed(self.translator().args(["--form", extra])),
                ),
                "software" => self.assert_snapshot(
                    "software.cl",
                    &succeed(self.translator().arg("--without=fp64,rounded-division")),
                ),
                _ => panic!("unknown snapshot `{extra}`"),
            }
        }
    }

    /// Clang's back end for NVIDIA's GPUs stands in for their driver, and needs no device.
    fn compiles_to_ptx(&self) {
        let texts = succeed(self.translator().args(["--embedded", "--target=nvidia"]));
        for text in texts.split(HEADING).skip(1) {
            std::fs::write(self.output("nvidia.cl"), text).unwrap();
            let mut clang = command("clang");
            clang.args([
                "-cl-std=CL1.2",
                "--target=nvptx64-nvidia-nvcl",
                "-march=sm_80",
                "-fasm",
                "-DCULANTRO_DYNAMIC_SHARED=49152",
                "-O1",
                "-S",
                "-o-",
            ]);
            clang.args([
                "-Xclang",
                "-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics",
            ]);
            assert!(succeed(clang.arg(self.path("nvidia.cl"))).contains(".entry"));
        }
    }

    fn compiles_for_amd(&self) {
        self.compiles_for("amd", ["gfx1100", "gfx90a"], &[]);
    }

    /// Neither GPU has doubles.
    fn compiles_for_intel(&self) {
        self.compiles_for(
            "intel",
            ["acm-g10", "tgllp"],
            &["--without=fp64", "--double-maths-in-float"],
        );
    }

    /// In the vendor's own text, and in the one that it falls back to.
    fn compiles_for(&self, vendor: &str, gpus: [&str; 2], arguments: &[&str]) {
        for target in [vendor, "portable"] {
            let texts =
                succeed(self.translator().args(["--embedded", "--target", target]).args(arguments));
            for (text, gpu) in texts.split(HEADING).skip(1).flat_map(|it| gpus.map(|gpu| (it, gpu)))
            {
                assert!(!machine_code(gpu, text).is_empty(), "{text}");
            }
        }
    }

    fn passes_on_sub_groups(&self) {
        for target in ["intel", "subgroups"] {
            let mut runner = self.runner(Some(on_sub_groups(target)));
            // The self-test's verdict is kept there.
            runner.env("CULANTRO_CACHE_DIR", self.path("").with_file_name("../cache"));
            let output = runner.envs([EXACT_NATIVES]).output().unwrap();
            let [stdout, stderr] = [output.stdout, output.stderr].map(|it| common::text(&it));
            let is_native = !stderr.contains("back to plain");
            let has_passed = output.status.success() && stdout.ends_with("PASS\n");
            assert!(has_passed && is_native, "{target}: {}\n{stdout}{stderr}", output.status);
        }
    }

    /// Runs the program, which is built on first use, through `launcher` if there is one.
    fn runner(&self, launcher: Option<std::process::Command>) -> std::process::Command {
        let program = self.program.get_or_init(|| {
            let program = self.output("");
            succeed(self.compiler("cc").args(self.words("flags")).arg("-o").arg(&program));
            program
        });
        let mut runner = launcher.unwrap_or_else(|| command("env"));
        // No run may depend on what another has left.
        runner.arg(program).args(self.words("arguments")).env("CULANTRO_CACHE_DIR", "/dev/null");
        runner
    }

    fn passes(&self) {
        pass(&mut self.runner(None));
    }

    /// Every other mode runs the text that programs embed, which keeps none of the source's wording.
    #[cfg(feature = "verify-passes")]
    fn passes_as_translate_prints_it(&self) {
        let program = self.output("readable");
        let mut compiler = self.compiler("cc");
        compiler.env("CULANTRO_EMBED_READABLE", "1").args(self.words("flags"));
        succeed(compiler.arg("-o").arg(&program));
        let mut runner = command("env");
        runner.arg(&program).args(self.words("arguments")).env("CULANTRO_CACHE_DIR", "/dev/null");
        pass(runner.envs([("CULANTRO_PORTABLE", "1"), NO_THREAD_LOOPS]));
        std::fs::remove_file(program).unwrap();
    }

    fn passes_on_the_portable_path(&self) {
        pass(self.runner(None).env("CULANTRO_PORTABLE", "1"));
    }

    fn passes_with_one_item_a_block(&self) {
        let forced = ["CULANTRO_THREAD_LOOPS", "CULANTRO_SPECIALIZE"].map(|name| (name, "always"));
        pass(self.runner(None).envs(forced));
    }

    fn passes_when_specialised(&self) {
        pass(self.runner(None).envs([("CULANTRO_SPECIALIZE", "always"), NO_THREAD_LOOPS]));
    }

    fn passes_in_small_groups(&self) {
        pass(self.runner(None).envs([("POCL_MAX_WORK_GROUP_SIZE", "64"), NO_THREAD_LOOPS]));
    }

    fn passes_with_arithmetic_in_software(&self) {
        let mut runner = self.runner(None);
        runner.env("CULANTRO_DOUBLE_MATHS", self.words("double maths").concat());
        pass(runner.env("CULANTRO_LIMITS", "no-fp64,no-rounded-division"));
    }

    /// Groups of 24 divide few blocks, and no warp.
    fn passes_without_local_memory(&self) {
        self.simulate("spilled.log", "work-group=24,local-memory=0");
    }

    fn passes_under_oclgrind(&self) {
        self.simulate("log", "");
    }

    fn simulate(&self, log: &str, limits: &str) {
        let log = self.output(log);
        let mut oclgrind = command("oclgrind");
        oclgrind.env("CULANTRO_LIMITS", limits).args(["--local-mem-size", "32768"]);
        oclgrind
            .env_remove("CULANTRO_DEVICE")
            .args(["--data-races", "--max-errors", "5", "--log"])
            .arg(&log);
        pass(&mut self.runner(Some(oclgrind)));
        // Oclgrind makes its log when it makes a context, so a log shows that it was the device.
        let report = std::fs::read_to_string(log).expect("the program ran on Oclgrind's device");
        assert!(report.is_empty(), "{report}");
    }
}
