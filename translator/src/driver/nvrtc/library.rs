//! Builds `libnvrtc`, which is one C file that knows where to find the compiler.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::driver::architectures::ARCHITECTURES;
use crate::driver::compiler::{Compiler, joined};
use crate::driver::maths_libraries::SOURCES;
use crate::driver::{Error, Result, toolkit};

const SOURCE: &str = "nvrtc/nvrtc.c";

/// Where the library looks first for the compiler.
#[derive(Clone, Copy)]
pub enum Finds<'a> {
    /// In the toolkit that holds the shared library, wherever that is moved.
    InOwnToolkit,
    At(&'a Path),
}

/// Writes its object into `folder`.
pub fn compile(compiler: &Compiler, finds: Finds, folder: &Path) -> Result<PathBuf> {
    let files = Vec::from_iter(SOURCES.iter().copied().filter(|it| it.0 == SOURCE));
    toolkit::write(folder, &files, toolkit::PRIVATE).map_err(Error::file("write to", folder))?;
    let (mut command, object) = (compiler.command(), folder.join("nvrtc.o"));
    let architectures = Vec::from_iter(ARCHITECTURES.iter().map(u32::to_string)).join(",");
    command.arg(format!("-DARCHITECTURES={architectures}"));
    if let Finds::At(path) = finds {
        let escaped = path.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}"));
        command.arg(format!("-DCOMPILER=\"{}\"", String::from_iter(escaped)));
    }
    command.args(["-O1", "-fPIC", "-c"]).arg(joined("-I", &compiler.headers.path));
    compiler.run(command.args(["-x", "c"]).arg(folder.join(SOURCE)).arg("-o").arg(&object))?;
    Ok(object)
}
