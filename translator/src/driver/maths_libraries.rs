//! Builds cuBLAS and its kin, which are CUDA code of our own. Their sources travel inside Culantro.
//! The first link that names one compiles it, and the cache keeps its archive.

use std::ffi::OsStr;
use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::compiler::{Compiler, prefix_map};
use super::object::{self, Extra};
use super::toolkit::{self, File, LIBRARY_FOLDER, PRIVATE, Unpacked};
use super::{Error, Options, Result, in_parallel};

/// Each file under `runtime-shim/libraries`.
pub(super) const SOURCES: &[File] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

#[derive(Debug, PartialEq, Eq)]
pub struct MathsLibrary {
    /// As `-l` names it.
    pub name: &'static str,
    /// The major version in the name of CUDA 13's shared library.
    pub version: u32,
    /// Where its sources are.
    folder: &'static str,
    /// The one that it calls.
    pub needs: Option<&'static MathsLibrary>,
}

const BLAS: MathsLibrary =
    MathsLibrary { name: "cublas", version: 13, folder: "blas", needs: None };

/// Each comes after the one that it needs.
pub const MATHS_LIBRARIES: &[MathsLibrary] = &[
    BLAS,
    MathsLibrary { name: "cublasLt", version: 13, folder: "blas_lt", needs: Some(&BLAS) },
    MathsLibrary { name: "curand", version: 10, folder: "rand", needs: None },
    MathsLibrary { name: "cufft", version: 12, folder: "fft", needs: None },
    MathsLibrary { name: "cusparse", version: 12, folder: "sparse", needs: None },
];

impl MathsLibrary {
    /// The one that `-l` means by this name, with `_static` or without.
    pub fn named(name: &str) -> Option<&'static MathsLibrary> {
        let name = name.strip_suffix("_static").unwrap_or(name);
        MATHS_LIBRARIES.iter().find(|it| it.name == name)
    }

    /// It, and then those that it needs.
    pub fn with_needs(&'static self) -> impl Iterator<Item = &'static MathsLibrary> {
        std::iter::successors(Some(self), |it| it.needs)
    }

    /// As `-l` names its archive.
    pub fn static_name(&self) -> String {
        format!("{}_static", self.name)
    }

    pub fn archive_name(&self) -> String {
        format!("lib{}.a", self.static_name())
    }

    fn build(&self, host: &Options, archive: &Path) -> Result<()> {
        if std::io::stderr().is_terminal() {
            eprintln!("Building lib{}, once for this version of Culantro", self.name);
        }
        let scratch = toolkit::scratch()?;
        let root = scratch.path();
        toolkit::write(root, SOURCES, PRIVATE).map_err(Error::file("write to", root))?;
        let options = Options {
            compiler: host.compiler.clone(),
            host_arguments: vec!["-O2".into(), "-fPIC".into(), prefix_map(root)],
            ..Options::default()
        };
        let compiler = Compiler::new(&options)?;
        let is_own =
            |it: &&Path| it.starts_with(self.folder) && it.extension() == Some(OsStr::new("cu"));
        let units = Vec::from_iter(SOURCES.iter().map(|it| Path::new(it.0)).filter(is_own));
        let objects = in_parallel(&units, |unit| {
            // The members of an archive have no folders.
            let object = root.join(unit.to_string_lossy().replace('/', "-")).with_extension("o");
            object::compile_with(&compiler, &root.join(unit), &object, &Extra::default())?;
            Ok(object)
        })?;
        // No other process may find half an archive.
        let fresh = archive.with_extension("partial");
        let _ = fs::remove_file(&fresh);
        compiler.run(Command::new("ar").arg("qcsD").arg(&fresh).args(objects))?;
        fs::rename(&fresh, archive).map_err(Error::file("write", archive))
    }
}

/// A folder that holds the archives of these libraries. `host` names the host's compiler.
pub fn archives<'a>(
    libraries: impl IntoIterator<Item = &'a MathsLibrary>,
    host: &Options,
) -> Result<Unpacked> {
    if let Some(folder) = toolkit::installed(LIBRARY_FOLDER) {
        return Ok(folder);
    }
    let folder = toolkit::unpack(&cache_name(host)?, &[(LOCK, b"")])?;
    for library in libraries {
        let archive = folder.path.join(library.archive_name());
        if archive.exists() || host.dry_run {
            continue;
        }
        // Parallel jobs of a build wait for the first, which uses every core.
        let _lock = lock(folder.path.join(LOCK))?;
        if !archive.exists() {
            library.build(host, &archive)?;
        }
    }
    Ok(folder)
}

/// An archive that also holds what the library needs, since NVIDIA's links without that.
pub fn whole_archive(library: &'static MathsLibrary, archives: &Path) -> Result<Vec<u8>> {
    let (options, scratch) = (Options::default(), toolkit::scratch()?);
    let compiler = Compiler::new(&options)?;
    let ar = |arguments: &[&OsStr]| {
        compiler.run(Command::new("ar").current_dir(&scratch).args(arguments))
    };
    for part in library.with_needs() {
        let archive = std::path::absolute(archives.join(part.archive_name()));
        let archive = archive.map_err(Error::file("find", archives))?;
        let members = ar(&["t".as_ref(), archive.as_ref()])?;
        let members = String::from_utf8_lossy(&members);
        ar(&["x".as_ref(), archive.as_ref()])?;
        ar(&Vec::from_iter(
            ["qcsD", "whole.a"].into_iter().chain(members.lines()).map(OsStr::new),
        ))?;
    }
    let whole = scratch.path().join("whole.a");
    fs::read(&whole).map_err(Error::file("read", &whole))
}

pub(super) const LOCK: &str = "lock";

pub(super) fn lock(path: PathBuf) -> Result<fs::File> {
    let file = fs::File::open(&path).and_then(|file| file.lock().map(|()| file));
    file.map_err(Error::file("lock", &path))
}

/// This executable holds the sources, the headers and the translator.
fn cache_name(host: &Options) -> Result<String> {
    let (executable, compiler) = (toolkit::executable()?, Compiler::new(host)?.command());
    let parts = [&executable, compiler.get_program().as_encoded_bytes()];
    Ok(format!("maths-{:016x}", toolkit::stable_hash(parts)))
}
