//! Has the preprocessor tell Make and Ninja which files a source reads.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::compiler::{Compiler, Language, joined};
use super::object::{self, Extra};
use super::{Error, Result, toolkit};

/// What `-MD` and its kin ask for.
#[derive(Debug, Default)]
pub struct Dependencies {
    /// `-MD` or `-MMD`
    pub flag: Option<&'static str>,
    pub file: Option<PathBuf>,
    pub target: Option<OsString>,
    pub adds_phony_targets: bool,
}

impl Dependencies {
    /// The preprocessor never learns the object's name, from which it would make its defaults.
    fn rule(&self, object: &Path) -> impl Iterator<Item = OsString> {
        let target = self.target.as_ref().map_or(joined("-MQ", object), |it| joined("-MT", it));
        [target].into_iter().chain(self.adds_phony_targets.then(|| "-MP".into()))
    }

    fn file_for(&self, object: &Path) -> PathBuf {
        self.file.clone().unwrap_or_else(|| object.with_extension("d"))
    }

    fn writing(&self, file: &Path, object: &Path) -> Vec<OsString> {
        let Some(flag) = self.flag else { return Vec::new() };
        self.rule(object).chain([flag.into(), joined("-MF", file)]).collect()
    }

    /// The arguments for a source that is preprocessed once.
    pub fn arguments(&self, object: &Path) -> Vec<OsString> {
        self.writing(&self.file_for(object), object)
    }

    /// Compiles a CUDA file, whose two passes may read different headers.
    pub fn compile_cuda(&self, compiler: &Compiler, source: &Path, object: &Path) -> Result<()> {
        let scratch = toolkit::scratch()?;
        let [host, device] = ["host.d", "device.d"].map(|name| scratch.path().join(name));
        let extra =
            Extra { host: self.writing(&host, object), device: self.writing(&device, object) };
        object::compile_with(compiler, source, object, &extra)?;
        if self.flag.is_none() {
            return Ok(());
        }
        let read = |path: &Path| fs::read(path).map_err(Error::file("read", path));
        let file = self.file_for(object);
        let written = fs::write(&file, merge(read(&host)?, &read(&device)?));
        written.map_err(Error::file("write", &file)).inspect_err(|_| _ = fs::remove_file(object))
    }

    /// What `flag`, which is `-M` or `-MM`, prints.
    pub fn list(
        &self,
        compiler: &Compiler,
        flag: &str,
        (source, language): (&Path, Language),
        object: &Path,
    ) -> Result<Vec<u8>> {
        let list = |architecture: Option<String>| {
            let mut command = compiler.reading(source, language)?;
            compiler.run(command.arg(flag).args(self.rule(object)).args(architecture))
        };
        match language {
            Language::Cuda => Ok(merge(list(None)?, &list(Some(compiler.architecture_macro()))?)),
            _ => list(None),
        }
    }
}

/// The host's rules, and after them the device's if they name anything else.
fn merge(mut host: Vec<u8>, device: &[u8]) -> Vec<u8> {
    let words: rustc_hash::FxHashSet<_> = host.split(u8::is_ascii_whitespace).collect();
    if !device.split(u8::is_ascii_whitespace).all(|word| words.contains(word)) {
        host.extend(device);
    }
    host
}
