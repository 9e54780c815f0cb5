//! Unpacks the headers and the shim's library, which travel inside the executable, to a cache.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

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

pub fn headers() -> Result<Unpacked> {
    let mut hasher = DefaultHasher::new();
    culantro_runtime::HEADERS.hash(&mut hasher);
    let files = culantro_runtime::HEADERS.iter().map(|&(name, text)| (name, text.as_bytes()));
    unpack(&format!("include-{:016x}", hasher.finish()), &files.collect::<Vec<_>>())
}

/// The name of the shim's static library.
pub const LIBRARY: &str = "libculantro.a";

#[cfg(feature = "cli")]
pub fn library() -> Result<Unpacked> {
    let archive = include_bytes!(env!("CULANTRO_LIBRARY"));
    unpack(concat!("lib-", env!("CULANTRO_LIBRARY_HASH")), &[(LIBRARY, archive)])
}

#[cfg(not(feature = "cli"))]
pub fn library() -> Result<Unpacked> {
    Err(Error::message("linking a program needs the `cli` feature, which holds the shim's library"))
}

pub fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("culantro-").map_err(Error::io("make a temporary folder"))
}

/// `name` depends on the files' content, so versions of Culantro can share a cache.
fn unpack(name: &str, files: &[(&str, &[u8])]) -> Result<Unpacked> {
    if let Some(path) =
        culantro_runtime::cache_directory().map(|cache| cache.join("toolkit").join(name))
        && (is_whole(&path, files) || write(&path, files).is_ok())
    {
        return Ok(Unpacked { path, temporary: None });
    }
    let folder = scratch()?;
    write(folder.path(), files).map_err(Error::file("write to", folder.path()))?;
    Ok(Unpacked { path: folder.path().into(), temporary: Some(folder) })
}

fn is_whole(folder: &Path, files: &[(&str, &[u8])]) -> bool {
    let size = |name| fs::metadata(folder.join(name)).map(|metadata| metadata.len()).ok();
    files.iter().all(|(name, bytes)| size(name) == Some(bytes.len() as u64))
}

/// Each file appears whole or not at all, however many processes race to write it.
fn write(folder: &Path, files: &[(&str, &[u8])]) -> io::Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path.parent().unwrap_or(folder))?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path)?;
    }
    Ok(())
}
