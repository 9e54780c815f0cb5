//! Prepares what Culantro carries inside itself: the sources of the maths libraries, and for the
//! `culantro` command, the shim as a static library.
//!
//! Stable cargo cannot depend on another package's library file, so this writes a crate that wraps
//! the shim, and builds it with a cargo of its own.

use std::collections::BTreeSet;
use std::error::Error;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROFILES: &str = "
[profile.dev]
debug = false

[profile.release]
lto = true
codegen-units = 1
";

/// The shim's file that defines the library's entry points.
const ENTRIES: &str = "entries.c";
/// How the names of the shim's C functions start.
const PREFIXES: &[&str] = &["cu", "__cu", "nvtx"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let shim = PathBuf::from(env::var("DEP_CULANTRO_RUNTIME_ROOT")?);
    list_sources(&shim.join("libraries"))?;
    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    for input in ["src", "Cargo.toml", ENTRIES] {
        println!("cargo::rerun-if-changed={}", shim.join(input).display());
    }
    let wrapper = Path::new(&env::var("OUT_DIR")?).join("wrapper");
    write_wrapper(&wrapper, &shim)?;
    // `cargo install` without `--locked` may have fetched other versions than our lock file names.
    let built = build(&wrapper).or_else(|_| {
        fs::write(wrapper.join("Cargo.lock"), "")?;
        build(&wrapper)
    })?;
    let library = package(&built, &shim, &wrapper)?;

    println!("cargo::rustc-env=CULANTRO_LIBRARY={}", library.display());
    println!("cargo::rustc-env=CULANTRO_LIBRARY_HASH={:016x}", xxh3_64(&fs::read(&library)?));
    Ok(())
}

fn list_sources(folder: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut rows = String::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            rows += &format!("({:?}, include_bytes!({path:?})),\n", path.strip_prefix(folder)?);
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sources.rs"), format!("&[{rows}]"))?)
}

fn write_wrapper(wrapper: &Path, shim: &Path) -> Result<()> {
    let path = shim.display().to_string().replace('\\', "\\\\").replace('"', "\\\"");
    let manifest = format!(
        "[package]\nname = \"wrapper\"\nedition = \"2024\"\n\n\
         [lib]\npath = \"lib.rs\"\ncrate-type = [\"staticlib\"]\n\n\
         [dependencies]\nculantro-runtime = {{ path = \"{path}\", default-features = false }}\n\n\
         [workspace]\n{PROFILES}"
    );
    fs::create_dir_all(wrapper)?;
    fs::write(wrapper.join("Cargo.toml"), manifest)?;
    fs::write(wrapper.join("lib.rs"), "extern crate culantro_runtime;\n")?;
    // With our lock file, it takes the versions that the outer cargo has already fetched.
    if let Some(lock) =
        shim.ancestors().take(2).map(|f| f.join("Cargo.lock")).find(|lock| lock.exists())
    {
        fs::write(wrapper.join("Cargo.lock"), fs::read(lock)?)?;
    }
    Ok(())
}

/// Returns the library's path.
fn build(wrapper: &Path) -> Result<PathBuf> {
    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    // In the outer target folder, it would wait for the outer cargo's lock.
    let folder = wrapper.join("target");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--offline", "--quiet", "--target", &target]);
    cargo.arg("--manifest-path").arg(wrapper.join("Cargo.toml")).arg("--target-dir").arg(&folder);
    cargo.args((profile == "release").then_some("--release"));
    cargo.env("CULANTRO_HAS_ENTRY_POINTS", "1");
    run(cargo.env("CARGO_BUILD_BUILD_DIR", &folder).env_remove("RUSTC_WORKSPACE_WRAPPER"))?;
    Ok(folder.join(target).join(profile).join("libwrapper.a"))
}

/// Makes an archive of one object, whose only global symbols are those of `entries.c`. So it
/// links beside any Rust program's own standard library.
fn package(built: &Path, shim: &Path, folder: &Path) -> Result<PathBuf> {
    let tool = |name: &str, arguments: &str| {
        let mut command = Command::new(name);
        command.current_dir(folder).args(arguments.split(' '));
        command
    };
    run(tool("objcopy", "--strip-debug -R .llvmbc -R .llvmcmd").arg(built).arg("stripped.a"))?;
    let symbols = run(&mut tool("nm", "--extern-only --defined-only --portability stripped.a"))?;
    let names: BTreeSet<&str> = symbols
        .lines()
        .filter_map(|line| Some(line.split_once(" T ")?.0))
        .filter(|name| PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
        .collect();
    write_lists(&names, folder)?;
    run(&mut tool("objcopy", "--redefine-syms=renames stripped.a renamed.a"))?;
    let compile = "-c -w -O2 -fPIC -include entries.h -o entries.o";
    run(tool("cc", compile).arg(shim.join(ENTRIES)))?;
    let link = "-r --force-group-allocation --gc-sections entries.o renamed.a";
    let roots = names.iter().map(|name| format!("--undefined={name}"));
    run(tool("ld", link).args(roots).args(["-o", "cudart.o"]))?;
    run(&mut tool("objcopy", "--strip-unneeded --keep-global-symbols=exports cudart.o"))?;
    run(&mut tool("ar", "rcsD libcudart_static.a cudart.o"))?;
    Ok(folder.join("libcudart_static.a"))
}

fn write_lists(names: &BTreeSet<&str>, folder: &Path) -> Result<()> {
    let list = |row: fn((usize, &&str)) -> String| -> String {
        names.iter().enumerate().map(row).collect()
    };
    fs::write(
        folder.join("exports"),
        list(|(_, name)| format!("{name}\n")) + "exit\nrand\nsrand\nstrtok\nculantro_copy\n",
    )?;
    fs::write(folder.join("renames"), list(|(_, name)| format!("{name} own_{name}\n")))?;
    let rows = list(|(index, name)| format!(" X({index}, {name})"));
    let header = format!("#define EACH_ENTRY(X){rows}\n");
    Ok(fs::write(folder.join("entries.h"), header)?)
}

/// Returns its standard output.
fn run(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|cause| format!("cannot run {command:?}: {cause}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
