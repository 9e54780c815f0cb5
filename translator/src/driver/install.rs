//! Writes a folder that build systems take for a CUDA installation.
//!
//! Its `bin/nvcc` is a copy of this executable, which finds the rest by its own path. So the folder
//! needs nothing outside it, and can be moved.

use std::fs;
use std::path::Path;

use super::compiler::Compiler;
use super::link::SYSTEM_LIBRARIES;
use super::toolkit::{self, HEADER_FOLDER, LIBRARY_FOLDER, Modes, NVIDIA_HEADER, OWN_HEADER};
use super::{Error, Options, Result};

const DATA: Modes = Modes { folder: 0o777, file: 0o666 };
const PROGRAM: Modes = Modes { folder: 0o777, file: 0o777 };

const NVCC: &str = "bin/nvcc";
const SHARED_LIBRARY: &str = "libcudart.so.13";
/// CMake knows a toolkit by this folder. Ours is empty.
pub const LIBDEVICE_FOLDER: &str = "nvvm/libdevice";

/// Writes a toolkit to `root`, or brings the one there up to date.
pub fn install_toolkit(root: &Path) -> Result<()> {
    check_free(root)?;
    let executable = std::env::current_exe().and_then(fs::read);
    let executable = executable.map_err(Error::io("read this executable"))?;
    let (libraries, shared) = (toolkit::library_files()?.0, shared_library()?);
    let write = || {
        toolkit::write(&root.join(HEADER_FOLDER), &toolkit::header_files(), DATA)?;
        toolkit::write(&root.join(LIBRARY_FOLDER), &libraries, DATA)?;
        toolkit::write(&root.join(LIBRARY_FOLDER), &[(SHARED_LIBRARY, &shared)], PROGRAM)?;
        fs::create_dir_all(root.join(LIBDEVICE_FOLDER))?;
        link(&root.join(LIBRARY_FOLDER), "libcudart.so", SHARED_LIBRARY)?;
        // The `cc` crate looks for the libraries here alone.
        let target = root.join(format!("targets/{}-linux", std::env::consts::ARCH));
        link(&target, "include", &format!("../../{HEADER_FOLDER}"))?;
        link(&target, "lib", &format!("../../{LIBRARY_FOLDER}"))?;
        // It comes last, so that no build finds a toolkit that is half written.
        toolkit::write(root, &[(NVCC, &executable)], PROGRAM)
    };
    write().map_err(Error::file("write to", root))
}

fn check_free(root: &Path) -> Result<()> {
    let has_header = |name| root.join(HEADER_FOLDER).join(name).exists();
    if has_header(NVIDIA_HEADER) || (root.join(NVCC).exists() && !has_header(OWN_HEADER)) {
        return Err(Error::message(format!("`{}` holds another CUDA toolkit", root.display()))
            .help("name a new folder"));
    }
    Ok(())
}

fn shared_library() -> Result<Vec<u8>> {
    let (options, libraries) = (Options::default(), toolkit::libraries()?);
    let (compiler, scratch) = (Compiler::new(&options)?, toolkit::scratch()?);
    let path = scratch.path().join(SHARED_LIBRARY);
    let mut command = compiler.command();
    command.args(["-shared", &format!("-Wl,-soname,{SHARED_LIBRARY}"), "-Wl,--whole-archive"]);
    command.arg(libraries.path.join(toolkit::LIBRARY));
    command.args(["-Wl,--no-whole-archive", "-Wl,--as-needed"]).args(SYSTEM_LIBRARIES);
    compiler.run(command.arg("-o").arg(&path))?;
    fs::read(&path).map_err(Error::file("read", &path))
}

fn link(folder: &Path, name: &str, target: &str) -> std::io::Result<()> {
    let path = folder.join(name);
    if path.read_link().is_ok_and(|old| old == Path::new(target)) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    std::os::unix::fs::symlink(target, path)
}
