//! Links or archives what has been compiled.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use super::cc::Invocation;
use super::compiler::{Compiler, announce, joined, operand, quoted};
use super::install::LIBDEVICE_FOLDER;
use super::maths_libraries::archives;
use super::nvrtc::library::{self, Finds};
use super::toolkit::Unpacked;
use super::{Error, Result, toolkit};

/// What the shim's library needs, as Rust's standard library does.
pub const SYSTEM_LIBRARIES: &[&str] = &["-lrt", "-lpthread", "-ldl", "-lm"];

/// What `-cudart` chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Runtime {
    #[default]
    Static,
    Shared,
    None,
}

/// Prints where things are, as `nvcc -v` does. CMake learns the toolkit's layout from these lines,
/// and takes the command that repeats `LIBRARIES` for the link.
pub fn announce_folders(compiler: &Compiler) -> Result<()> {
    if let Some(root) = toolkit::root() {
        announce(&format!("TOP={}", root.display()));
        announce(&format!("NVVMIR_LIBRARY_DIR={}", root.join(LIBDEVICE_FOLDER).display()));
    }
    announce(&format!("PATH={}", std::env::var_os("PATH").unwrap_or_default().display()));
    announce(&format!("INCLUDES={}", quoted(joined("-I", &compiler.headers.path))));
    announce(&format!("LIBRARIES={}", quoted(joined("-L", &toolkit::libraries()?.path))));
    Ok(())
}

impl Invocation {
    /// Links a program or a shared library. As with nvcc, the libraries' order does not matter.
    pub(super) fn link(
        &self,
        compiler: &Compiler,
        operands: &[OsString],
        output: &Path,
    ) -> Result<()> {
        let libraries = toolkit::libraries()?;
        let mut command = compiler.command();
        // Ours come first, since Makefiles name the folder of NVIDIA's.
        command.args(&self.options.host_arguments).arg(joined("-L", &libraries.path));
        command.arg("-Wl,--start-group").args(operands).arg("-lcudadevrt");
        let maths = self.maths_archives()?;
        if let Some(Unpacked { path, .. }) = &maths {
            command.args(self.maths_libraries.iter().map(|it| path.join(it.archive_name())));
        }
        let scratch = toolkit::scratch()?;
        if self.names_nvrtc {
            let own = std::env::current_exe().map_err(Error::io("find this executable"))?;
            command.arg(library::compile(compiler, Finds::At(&own), scratch.path())?);
        }
        match self.runtime {
            Runtime::None if !self.names_runtime => {}
            Runtime::Shared if toolkit::root().is_some() => {
                command.args(["-lcudart", "-Xlinker", "-rpath", "-Xlinker"]).arg(&libraries.path);
            }
            _ => drop(command.arg("-lcudart_static")),
        }
        // `-ccbin` may name a C compiler, which links no C++ library unless it is told to.
        command.arg("-lstdc++").args(SYSTEM_LIBRARIES).arg("-Wl,--end-group");
        compiler.run(command.arg("-o").arg(operand(output))).map(drop)
    }

    /// Where the maths libraries that it names are, if it names any.
    pub(super) fn maths_archives(&self) -> Result<Option<Unpacked>> {
        let libraries = self.maths_libraries.iter().copied();
        (libraries.len() > 0).then(|| archives(libraries, &self.options)).transpose()
    }

    /// Joins objects into one.
    pub(super) fn link_partly(&self, compiler: &Compiler, operands: &[OsString]) -> Result<()> {
        let mut command = compiler.command();
        command.args(["-r", "-nostdlib"]).args(operands);
        compiler.run(command.arg("-o").arg(operand(&self.output_or("a.out")))).map(drop)
    }

    /// `ar` adds to an archive that exists, so it writes a fresh one.
    pub(super) fn archive(&self, compiler: &Compiler, operands: &[OsString]) -> Result<()> {
        let scratch = toolkit::scratch()?;
        let (fresh, archive) = (scratch.path().join("fresh.a"), self.output_or("a.a"));
        let objects = operands.iter().filter(|operand| !operand.as_bytes().starts_with(b"-"));
        let mut command = Command::new(self.archiver.as_deref().unwrap_or("ar".as_ref()));
        compiler
            .run(command.arg("qcs").args(&self.archiver_arguments).arg(&fresh).args(objects))?;
        if self.options.dry_run {
            return Ok(());
        }
        std::fs::copy(fresh, &archive).map(drop).map_err(Error::file("write", &archive))
    }
}
