//! Writes a folder that build systems take for a CUDA installation.
//!
//! Its `bin/nvcc` is a copy of this executable, which finds the rest by its own path. So the folder
//! needs nothing outside it, and can be moved.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::compiler::{Compiler, joined};
use super::link::SYSTEM_LIBRARIES;
use super::maths_libraries::{self, MATHS_LIBRARIES, MathsLibrary};
use super::nvrtc::library::{self, Finds};
use super::toolkit::{self, HEADER_FOLDER, LIBRARY_FOLDER, Modes, NVIDIA_HEADER, OWN_HEADER};
use super::{Error, Options, Result, cccl, smi};

const DATA: Modes = Modes { folder: 0o777, file: 0o666 };
const PROGRAM: Modes = Modes { folder: 0o777, file: 0o777 };

pub const NVCC: &str = "bin/nvcc";
/// CMake knows a toolkit by this folder. Ours is empty.
pub const LIBDEVICE_FOLDER: &str = "nvvm/libdevice";

/// Writes a toolkit to `root`, or brings the one there up to date.
pub fn install_toolkit(root: &Path) -> Result<()> {
    check_free(root)?;
    let (executable, libraries) = (toolkit::executable()?, toolkit::library_files()?.0);
    let archives = maths_libraries::archives(MATHS_LIBRARIES, &Options::default())?;
    let folder = root.join(LIBRARY_FOLDER);
    let write = || {
        cccl::remove_from(&root.join(HEADER_FOLDER))?;
        toolkit::write(&root.join(HEADER_FOLDER), &toolkit::header_files(), DATA)?;
        cccl::copy_to(&root.join(HEADER_FOLDER), root)?;
        toolkit::write(&folder, &libraries, DATA)?;
        fs::create_dir_all(root.join(LIBDEVICE_FOLDER))?;
        link(&root.join("bin"), smi::NAME, "nvcc")?;
        // The `cc` crate looks for the libraries here alone.
        let target = root.join(format!("targets/{}-linux", std::env::consts::ARCH));
        link(&target, "include", &format!("../../{HEADER_FOLDER}"))?;
        link(&target, "lib", &format!("../../{LIBRARY_FOLDER}"))
    };
    write().map_err(Error::file("write to", root))?;
    write_shared_library(&folder, ("cudart", 13), &folder.join(toolkit::LIBRARY), &[])?;
    write_driver_library(&folder)?;
    write_nvrtc(root)?;
    for library in MATHS_LIBRARIES {
        write_maths_library(&folder, library, &archives.path)?;
    }
    // It comes last, so that no build finds a toolkit that is half written.
    toolkit::write(root, &[(NVCC, &executable)], PROGRAM).map_err(Error::file("write to", root))
}

fn check_free(root: &Path) -> Result<()> {
    let has_header = |name| root.join(HEADER_FOLDER).join(name).exists();
    if has_header(NVIDIA_HEADER) || (root.join(NVCC).exists() && !has_header(OWN_HEADER)) {
        return Err(Error::message(format!("`{}` holds another CUDA toolkit", root.display()))
            .help("name a new folder"));
    }
    Ok(())
}

/// Writes `lib<name>.so.<version>` of a whole archive, and its name for the linker.
fn write_shared_library(
    folder: &Path,
    (name, version): (&str, u32),
    archive: &Path,
    needs: &[String],
) -> Result<()> {
    let (options, scratch) = (Options::default(), toolkit::scratch()?);
    let (compiler, file) = (Compiler::new(&options)?, format!("lib{name}.so.{version}"));
    let path = scratch.path().join(&file);
    let mut command = compiler.command();
    command.args(["-shared", &format!("-Wl,-soname,{file}"), "-Wl,--whole-archive"]);
    command.arg(archive).args(["-Wl,--no-whole-archive", "-Wl,--as-needed"]);
    command.arg(joined("-L", folder)).args(needs).args(SYSTEM_LIBRARIES);
    compiler.run(command.arg("-o").arg(&path))?;
    let bytes = fs::read(&path).map_err(Error::file("read", &path))?;
    toolkit::write(folder, &[(&file, &bytes)], PROGRAM)
        .and_then(|()| link(folder, &format!("lib{name}.so"), &file))
        .map_err(Error::file("write to", folder))
}

/// It is the runtime again, and shows only the driver's functions, since a process may hold NVIDIA's
/// `libcudart` too.
fn write_driver_library(folder: &Path) -> Result<()> {
    let scratch = toolkit::scratch()?;
    let script = scratch.path().join("exports");
    fs::write(&script, "{ global: cu[A-Z]*; exit; rand; srand; strtok; local: *; };")
        .map_err(Error::file("write", &script))?;
    let arguments = ["-Xlinker".into(), format!("--version-script={}", script.display())];
    write_shared_library(folder, ("cuda", 1), &folder.join(toolkit::LIBRARY), &arguments)?;
    link(&folder.join("stubs"), "libcuda.so", "../libcuda.so.1")
        .map_err(Error::file("write to", folder))
}

fn write_nvrtc(root: &Path) -> Result<()> {
    let (options, scratch, folder) =
        (Options::default(), toolkit::scratch()?, root.join(LIBRARY_FOLDER));
    let (compiler, archive) = (Compiler::new(&options)?, scratch.path().join("nvrtc.a"));
    let object = library::compile(&compiler, Finds::InOwnToolkit, scratch.path())?;
    write_shared_library(&folder, ("nvrtc", 13), &object, &["-Wl,--default-symver".into()])?;
    let nvcc = std::path::absolute(root.join(NVCC)).map_err(Error::file("find", root))?;
    let object = library::compile(&compiler, Finds::At(&nvcc), scratch.path())?;
    compiler.run(Command::new("ar").arg("qcsD").arg(&archive).arg(object))?;
    let bytes = fs::read(&archive).map_err(Error::file("read", &archive))?;
    toolkit::write(&folder, &[("libnvrtc_static.a", &bytes)], DATA)
        .map_err(Error::file("write to", &folder))
}

fn write_maths_library(
    folder: &Path,
    library: &'static MathsLibrary,
    archives: &Path,
) -> Result<()> {
    let (archive, whole) =
        (library.archive_name(), maths_libraries::whole_archive(library, archives)?);
    toolkit::write(folder, &[(&archive, &whole)], DATA).map_err(Error::file("write to", folder))?;
    // It finds the others beside it, though the environment may lead to NVIDIA's.
    let mut needs = vec!["-Wl,--disable-new-dtags,-rpath,$ORIGIN".into(), "-lcudart".into()];
    needs.extend(library.needs.map(|it| format!("-l{}", it.name)));
    write_shared_library(folder, (library.name, library.version), &archives.join(archive), &needs)
}

fn link(folder: &Path, name: &str, target: &str) -> std::io::Result<()> {
    let path = folder.join(name);
    if path.read_link().is_ok_and(|old| old == Path::new(target)) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    std::os::unix::fs::symlink(target, path)
}
