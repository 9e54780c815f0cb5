//! Builds the shim as a static library, which the `culantro` command carries inside itself.
//!
//! Stable cargo cannot depend on another package's library file, so this writes a crate that wraps
//! the shim, and builds it with a cargo of its own.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROFILES: &str = "
[profile.dev]
debug = false

[profile.release]
lto = true
codegen-units = 1
";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    let shim = PathBuf::from(env::var("DEP_CULANTRO_RUNTIME_ROOT")?);
    for input in ["src", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", shim.join(input).display());
    }
    let wrapper = Path::new(&env::var("OUT_DIR")?).join("wrapper");
    write_wrapper(&wrapper, &shim)?;
    let library = wrapper.join("libculantro.a");
    let sections = ["--strip-debug", "--remove-section=.llvmbc", "--remove-section=.llvmcmd"];
    run(Command::new("objcopy").args(sections).arg(build(&wrapper)?).arg(&library))?;

    let mut hasher = DefaultHasher::new();
    fs::read(&library)?.hash(&mut hasher);
    println!("cargo::rustc-env=CULANTRO_LIBRARY={}", library.display());
    println!("cargo::rustc-env=CULANTRO_LIBRARY_HASH={:016x}", hasher.finish());
    Ok(())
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
    run(cargo.env("CARGO_BUILD_BUILD_DIR", &folder).env_remove("RUSTC_WORKSPACE_WRAPPER"))?;
    Ok(folder.join(target).join(profile).join("libwrapper.a"))
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|cause| format!("cannot run {command:?}: {cause}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
