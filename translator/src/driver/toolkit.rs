//! Finds the headers and the libraries: in the toolkit that this executable belongs to, or else in
//! a cache, to which it unpacks the copies that travel inside it.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Error, Result};

/// A folder of unpacked files.
pub struct Unpacked {
    pub path: PathBuf,
    /// Holds them, where there is no cache to write to.
    temporary: Option<TempDir>,
}

impl Unpacked {
    /// The path, if the files will still be there after this process.
    pub fn lasting(&self) -> Result<&Path> {
        match self.temporary {
            None => Ok(&self.path),
            Some(_) => Err(Error::message("cannot write to the cache")
                .help("name a folder with `CULANTRO_CACHE_DIR`")),
        }
    }
}

/// Of all include folders, only that of NVIDIA's toolkit holds this file.
pub const NVIDIA_HEADER: &str = "crt/host_config.h";
/// What every CUDA file includes. Only our include folders hold it.
pub const OWN_HEADER: &str = "culantro/implicit.h";

/// The name of the shim's static library.
pub const LIBRARY: &str = "libcudart_static.a";
/// Builds name these by habit. What we have of them is in the headers or in the shim.
const EMPTY_LIBRARIES: &[&str] = &[
    "libcuda.a",
    "libcudadevrt.a",
    "libculibos.a",
    "libnvToolsExt.a",
    "libnvidia-ml.a",
    "libnvptxcompiler_static.a",
    "libnvrtc-builtins_static.a",
];

/// The folders of a toolkit.
pub const HEADER_FOLDER: &str = "include";
pub const LIBRARY_FOLDER: &str = "lib64";

/// Whether this executable is a toolkit's `bin/nvcc`.
pub fn is_nvcc() -> bool {
    std::env::current_exe().is_ok_and(|path| path.ends_with("nvcc"))
}

/// The toolkit that this executable belongs to.
pub fn root() -> Option<PathBuf> {
    let root = std::env::current_exe().ok()?.parent()?.parent()?.to_owned();
    (is_nvcc() && root.join(HEADER_FOLDER).join(OWN_HEADER).exists()).then_some(root)
}

pub fn installed(folder: &str) -> Option<Unpacked> {
    root().map(|root| Unpacked { path: root.join(folder), temporary: None })
}

pub fn executable() -> Result<Vec<u8>> {
    std::env::current_exe().and_then(fs::read).map_err(Error::io("read this executable"))
}

/// A path within a folder, and its content.
pub type File<'a> = (&'a str, &'a [u8]);

pub fn header_files() -> Vec<File<'static>> {
    culantro_runtime::internal::support::HEADERS
        .iter()
        .map(|&(name, text)| (name, text.as_bytes()))
        .collect()
}

/// A hash that is the same whichever compiler built Culantro.
pub fn stable_hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u64 {
    parts.into_iter().fold(0, |hash, part| xxh3_64_with_seed(part, hash))
}

pub fn headers() -> Result<Unpacked> {
    if let Some(folder) = installed(HEADER_FOLDER) {
        return Ok(folder);
    }
    let files = header_files();
    let hash = stable_hash(files.iter().flat_map(|&(name, text)| [name.as_bytes(), text]));
    unpack(&format!("include-{hash:016x}"), &files)
}

/// The shim's static library, and a name that depends on its content.
#[cfg(feature = "cli")]
const ARCHIVE: Option<(&[u8], &str)> = Some((
    include_bytes!(env!("CULANTRO_LIBRARY")),
    concat!("lib-", env!("CULANTRO_LIBRARY_HASH")),
));
#[cfg(not(feature = "cli"))]
const ARCHIVE: Option<(&[u8], &str)> = None;

/// The static libraries, and a name that depends on their content.
pub fn library_files() -> Result<(Vec<File<'static>>, &'static str)> {
    let (archive, name) = ARCHIVE.ok_or_else(|| {
        Error::message("linking a program needs the `cli` feature, which holds the shim's library")
    })?;
    let empty = EMPTY_LIBRARIES.iter().map(|&name| (name, &b"!<arch>\n"[..]));
    Ok((empty.chain([(LIBRARY, archive)]).collect(), name))
}

pub fn libraries() -> Result<Unpacked> {
    let unpacked = || library_files().and_then(|(files, name)| unpack(name, &files));
    installed(LIBRARY_FOLDER).map_or_else(unpacked, Ok)
}

pub fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("culantro-").map_err(Error::io("make a temporary folder"))
}

/// `name` depends on the files' content, so versions of Culantro can share a cache.
pub fn unpack(name: &str, files: &[File]) -> Result<Unpacked> {
    if let Some(path) =
        culantro_runtime::internal::cache_directory().map(|cache| cache.join("toolkit").join(name))
        && (is_whole(&path, files) || write(&path, files, PRIVATE).is_ok())
    {
        return Ok(Unpacked { path, temporary: None });
    }
    let folder = scratch()?;
    write(folder.path(), files, PRIVATE).map_err(Error::file("write to", folder.path()))?;
    Ok(Unpacked { path: folder.path().into(), temporary: Some(folder) })
}

fn is_whole(folder: &Path, files: &[File]) -> bool {
    files.iter().all(|(name, bytes)| fs::read(folder.join(name)).is_ok_and(|found| found == *bytes))
}

/// The permissions of what we write, before the umask.
#[derive(Clone, Copy)]
pub struct Modes {
    pub folder: u32,
    pub file: u32,
}

pub const PRIVATE: Modes = Modes { folder: 0o700, file: 0o600 };

/// Each file appears whole or not at all, however many processes race to write it.
pub fn write(folder: &Path, files: &[File], modes: Modes) -> io::Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        fs::DirBuilder::new().recursive(true).mode(modes.folder).create(parent)?;
        let permissions = fs::Permissions::from_mode(modes.file);
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(parent)?;
        file.write_all(bytes)?;
        file.persist(path)?;
    }
    Ok(())
}
