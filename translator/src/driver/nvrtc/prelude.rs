//! Preprocesses the implicit headers once, and keeps them in the cache. They take far longer than
//! a small program does.
//!
//! The program is then preprocessed with only their macros. So neither its own macros nor its
//! headers, one of which may be called `math.h`, can disturb them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use culantro_runtime::internal::cache_directory;

use crate::driver::compiler::{Compiler, Language};
use crate::driver::{Options, Result, toolkit};

/// `__NVCC__` stays defined: CCCL sees the host compiler's macros, and needs it beside them. The last
/// argument leaves out C++17's special functions, which are a fifth of the text.
const ARGUMENTS: [&str; 4] =
    ["-D__CUDACC_RTC__", "-include", "culantro/nvrtc_prelude.h", "-D_GLIBCXX_BITS_SPECFUN_H"];
const EMPTY_SOURCE: &str = "/dev/null";

pub struct Prelude {
    pub text: Vec<u8>,
}

impl Prelude {
    pub fn new(options: &Options) -> Result<Self> {
        let preprocessor_arguments = ARGUMENTS.map(Into::into).into();
        let options = Options { includes: Vec::new(), preprocessor_arguments, ..options.clone() };
        let compiler = Compiler::new(&options)?;
        let (name, folder) =
            (cache_name(&compiler)?, cache_directory().map(|it| it.join("toolkit")));
        if let Some(known) = folder.as_ref().and_then(|it| Self::read(&it.join(&name))) {
            return Ok(known);
        }
        let prelude = Self { text: compiler.preprocess_device(EMPTY_SOURCE.as_ref())? };
        if let Some(folder) = folder {
            let bytes = [&prelude.text[..], &prelude.stamp()].concat();
            // Without a cache, it is only slower.
            let _ = toolkit::write(&folder, &[(&name, &bytes)], toolkit::PRIVATE);
        }
        Ok(prelude)
    }

    /// A header that defines what it does.
    pub fn macros(&self) -> Vec<u8> {
        let is_macro = |it: &&[u8]| it.starts_with(b"#define ") || it.starts_with(b"#undef ");
        Vec::from_iter(self.lines().filter(is_macro)).concat()
    }

    fn read(path: &Path) -> Option<Self> {
        let mut text = fs::read(path).ok()?;
        let stamp = text.split_off(text.len().checked_sub(size_of::<u64>())?);
        Some(Self { text }).filter(|it| it.stamp() == *stamp)
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.text.split_inclusive(|&it| it == b'\n')
    }

    /// It changes if the text is damaged, or if a header that it came from is replaced.
    fn stamp(&self) -> [u8; 8] {
        let entered = self.lines().filter_map(|it| it.strip_prefix(b"# 1 \"/"));
        let names = entered.filter_map(|it| it.split(|&it| it == b'"').next());
        let times = Vec::from_iter(
            names.flat_map(|it| changed(&Path::new("/").join(OsStr::from_bytes(it)))),
        );
        toolkit::stable_hash([&*self.text, &times]).to_le_bytes()
    }
}

/// When a file was last written.
fn changed(path: &Path) -> [u8; 8] {
    let file = fs::metadata(path).ok().filter(|it| it.is_file());
    file.map_or(0, |it| it.mtime().wrapping_mul(1_000_000_000).wrapping_add(it.mtime_nsec()))
        .to_le_bytes()
}

fn cache_name(compiler: &Compiler) -> Result<String> {
    let command = compiler.reading(EMPTY_SOURCE.as_ref(), Language::Cuda)?;
    let path = env::var_os("PATH").unwrap_or_default();
    let program =
        env::split_paths(&path).map(|it| it.join(command.get_program())).find(|it| it.exists());
    let program: PathBuf = program.unwrap_or_default();
    let settings = format!("{program:?} {command:?} {}", compiler.options.fast_math);
    Ok(format!("nvrtc-{:016x}", toolkit::stable_hash([settings.as_bytes(), &changed(&program)])))
}
