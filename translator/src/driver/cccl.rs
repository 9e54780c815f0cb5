//! Finds CCCL, NVIDIA's headers for Thrust, CUB and libcu++, which the user installs once.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Names the place where CCCL is installed, in place of [`DEFAULT_PLACE`].
pub const VARIABLE: &str = "CULANTRO_CCCL_DIR";
/// Within the home folder.
const DEFAULT_PLACE: &str = ".local/share/culantro/cccl";

/// Within our headers, those that must be found before any copy of CCCL.
pub const OVERLAY: &str = "culantro/overlay";

/// Within a toolkit's headers, as in CUDA 13.
const TOOLKIT_FOLDER: &str = "cccl";
/// CMake's packages. On Debian it does not look in `lib64`.
const PACKAGES: &str = "lib/cmake";
const FOLDERS: [&str; 4] = ["cub", "cuda", "nv", "thrust"];

fn place() -> Option<PathBuf> {
    let named = env::var_os(VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(env::home_dir()?.join(DEFAULT_PLACE)))
}

/// The folder that holds `thrust/`, if CCCL is installed.
pub fn headers() -> Option<PathBuf> {
    let place = std::path::absolute(place()?).ok()?;
    let folders = [place.join("include/cccl"), place.join("include"), place];
    folders.into_iter().find(|it| it.join("thrust/version.h").is_file())
}

/// Whether a header of CCCL's that is not found is one that no installation would bring.
pub fn is_installed(own_headers: &Path) -> bool {
    own_headers.join(TOOLKIT_FOLDER).is_dir() || headers().is_some()
}

/// Removes what [`copy_to`] made, so that nothing is written through its links.
pub fn remove_from(include: &Path) -> io::Result<()> {
    let links = FOLDERS.iter().map(|name| include.join(name));
    links.filter(|it| it.is_symlink()).try_for_each(fs::remove_file)
}

/// Gives a toolkit its own copy, if CCCL is installed or the toolkit has one already. Any compiler
/// then finds it in `include`, and CMake finds its packages under `root`.
pub fn copy_to(include: &Path, root: &Path) -> io::Result<()> {
    let copy = include.join(TOOLKIT_FOLDER);
    if let Some(source) = headers().filter(|it| it.canonicalize().ok() != copy.canonicalize().ok())
    {
        for name in FOLDERS {
            replace_folder(&source.join(name), &copy.join(name))?;
        }
        let mut packages = source.ancestors().take(3).map(|it| it.join(PACKAGES));
        if let Some(packages) = packages.find(|it| it.join("cccl").is_dir()) {
            for name in ["cccl", "cub", "libcudacxx", "thrust"] {
                replace_folder(&packages.join(name), &root.join(PACKAGES).join(name))?;
            }
        }
    }
    for name in FOLDERS.iter().filter(|name| copy.join(name).is_dir()) {
        remove_folder(&include.join(name))?;
        std::os::unix::fs::symlink(Path::new(TOOLKIT_FOLDER).join(name), include.join(name))?;
    }
    Ok(())
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

fn replace_folder(from: &Path, to: &Path) -> io::Result<()> {
    remove_folder(to)?;
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { replace_folder(&from, &to) } else { fs::copy(from, to).map(drop) }?;
    }
    Ok(())
}
