//! Runs a program or a build in an environment that leads to a toolkit.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::install::{NVCC, install_toolkit};
use super::maths_libraries::{LOCK, lock};
use super::toolkit::{self, HEADER_FOLDER, LIBRARY_FOLDER, OWN_HEADER};
use super::{Error, Result};

/// The variables in which build systems look for the toolkit, and for its compiler.
const ROOT_VARIABLES: &[&str] =
    &["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_TOOLKIT_ROOT_DIR", "CUDAToolkit_ROOT"];
const COMPILER_VARIABLES: &[&str] = &["CUDACXX", "NVCC"];
/// The search paths, and the toolkit's folder that goes at the front of each.
const SEARCH_PATHS: &[(&str, &str)] =
    &[("PATH", "bin"), ("LD_LIBRARY_PATH", LIBRARY_FOLDER), ("LIBRARY_PATH", LIBRARY_FOLDER)];

/// Replaces this process with the command. Without a `root`, it takes a toolkit in the cache.
pub fn exec(root: Option<&Path>, program: OsString, arguments: &[OsString]) -> Result<u8> {
    let root = root.map_or_else(cached_toolkit, checked_toolkit)?;
    let mut command = Command::new(&program);
    command.envs(ROOT_VARIABLES.iter().map(|name| (name, &root)));
    command.envs(COMPILER_VARIABLES.iter().map(|name| (name, root.join(NVCC))));
    for (name, folder) in SEARCH_PATHS {
        // An empty entry would stand for the current folder.
        let old = env::var_os(name).filter(|it| !it.is_empty());
        let folders = [root.join(folder)].into_iter().chain(old.iter().flat_map(env::split_paths));
        let unfit = |_| Error::message(format!("`{}` cannot stand in {name}", root.display()));
        command.env(name, env::join_paths(folders).map_err(unfit)?);
    }
    Err(Error::file("run", program.as_ref())(command.args(arguments).exec()))
}

fn checked_toolkit(root: &Path) -> Result<PathBuf> {
    if !root.join(HEADER_FOLDER).join(OWN_HEADER).exists() {
        return Err(Error::message(format!("`{}` holds no toolkit of Culantro's", root.display()))
            .help("write one with `culantro toolkit`"));
    }
    std::path::absolute(root).map_err(Error::file("find", root))
}

fn cached_toolkit() -> Result<PathBuf> {
    let name = format!("cuda-{:016x}", toolkit::stable_hash([&*toolkit::executable()?]));
    let folder = toolkit::unpack(&name, &[(LOCK, b"")])?;
    let root = folder.lasting()?;
    let _lock = lock(root.join(LOCK))?;
    if !root.join(NVCC).exists() {
        install_toolkit(root)?;
    }
    checked_toolkit(root)
}
