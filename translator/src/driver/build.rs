//! Translates CUDA files from a cargo build script.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::cc::{Input, Invocation};
use super::compiler::Compiler;
use super::library::{self, Translated};
use super::{Error, Options, Result, Warnings, flags, in_parallel, translate};
use crate::back::launchers::{self, Source};
use crate::target::Target;

/// Translates CUDA files, and writes typed Rust launchers for their kernels.
///
/// It needs a C++ compiler, and no GPU, OpenCL or CUDA.
///
/// ```no_run
/// culantro::Build::new().file("kernels/saxpy.cu").define("UNROLL", "4").compile("kernels");
/// ```
///
/// The crate then depends on `culantro-runtime`, and includes the launchers:
///
/// ```text
/// mod kernels { include!(concat!(env!("OUT_DIR"), "/kernels.rs")); }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    options: Options,
    /// As nvcc spells them.
    flags: Vec<OsString>,
    instantiations: Vec<String>,
    snapshots: Vec<Target>,
}

impl Build {
    /// A build with no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a CUDA file.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.files([path])
    }

    /// Adds CUDA files.
    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.files.extend(paths.into_iter().map(|path| path.as_ref().into()));
        self
    }

    /// Searches a folder for headers.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.options.includes.push(folder.as_ref().into());
        self
    }

    /// Defines a macro, with a value or with `None`.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.options
            .defines
            .push(value.into().map_or(name.to_string(), |value| format!("{name}={value}")).into());
        self
    }

    /// Adds one of nvcc's flags, such as `--use_fast_math`, or `-lcublas` for the files' host code.
    pub fn flag(&mut self, flag: impl AsRef<OsStr>) -> &mut Self {
        self.flags.push(flag.as_ref().into());
        self
    }

    /// Sets the architecture that `__CUDA_ARCH__` names, such as `sm_90`.
    pub fn arch(&mut self, architecture: &str) -> &mut Self {
        self.flag(format!("-arch={architecture}"))
    }

    /// Adds a launcher for an instantiation, such as `scale<float, 4>`, from each file that
    /// defines the template.
    pub fn instantiate(&mut self, kernel: &str) -> &mut Self {
        self.instantiations.push(kernel.into());
        self
    }

    /// Also writes each file's OpenCL for a target, and its manifest, to `OUT_DIR`. For `saxpy.cu`
    /// they are `<name>/saxpy.portable.cl` and `<name>/saxpy.portable.json`.
    pub fn snapshot(&mut self, target: Target) -> &mut Self {
        self.snapshots.push(target);
        self
    }

    /// Writes `<name>.rs` to `OUT_DIR`, and links the files' host code, if they have any.
    ///
    /// # Panics
    /// Where [`Build::try_compile`] would return errors. It prints them with their source lines, and
    /// then unwinds with no message or backtrace.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            eprintln!("{error}");
            std::panic::resume_unwind(Box::new(error.to_string()));
        }
    }

    /// As [`Build::compile`], but it returns errors.
    pub fn try_compile(&self, name: &str) -> Result<()> {
        let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| {
            Error::message("`Build` runs in a build script: `OUT_DIR` is not set")
        })?);
        if self.files.is_empty() || name.is_empty() || name.contains(['/', '\n']) {
            return Err(Error::message("`Build` needs a file, and a name that is no path"));
        }
        let invocation = flags::parse(self.flags.clone())?;
        // If the script fails, cargo shows all that it was told, above the errors.
        let options = self.options(&invocation, host_build().cargo_metadata(false))?;
        let compiler = Compiler::new(&options)?;
        let jobs: Vec<_> = self
            .files
            .iter()
            .zip(0..)
            .map(|(file, index)| (file, format!("{name}-{index}")))
            .collect();
        let translated = in_parallel(&jobs, |(file, stem)| {
            let object = folder.join(format!("{stem}.o"));
            library::translate(&compiler, file, &self.instantiations, Some(&object))
        })?;
        library::check_instantiated(&self.instantiations, &translated, options.warnings)?;
        self.write_snapshots(&options, &translated, &folder.join(name))?;
        // This tells cargo of the variables that choose the compiler.
        let mut host = host_build();
        host.try_get_compiler().map_err(Error::message)?;
        println!("cargo::rerun-if-env-changed={}", super::cccl::VARIABLE);
        for input in translated.iter().flat_map(|it| &it.inputs) {
            // Cargo reads a line at a time, so a path with a line break would be another command.
            let path = input.to_str().filter(|path| !path.contains(['\n', '\r']));
            println!(
                "cargo::rerun-if-changed={}",
                path.ok_or_else(|| Error::message(format!("cargo cannot watch {input:?}")))?
            );
        }
        let objects: Vec<_> = translated.iter().filter_map(|it| it.object.as_ref()).collect();
        if !objects.is_empty() {
            host.objects(objects).try_compile(name).map_err(Error::message)?;
        }
        link_maths_libraries(&invocation, &folder)?;
        write_launchers(&jobs, &translated, &folder, name)
    }

    fn write_snapshots(
        &self,
        options: &Options,
        files: &[Translated],
        folder: &Path,
    ) -> Result<()> {
        let stems = snapshot_stems(&self.files);
        let jobs =
            self.snapshots.iter().flat_map(|&it| (0..files.len()).map(move |file| (file, it)));
        // A test must not find the text of a file that the build no longer has.
        for old in fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()) {
            let name = old.file_name().unwrap_or_default().to_string_lossy();
            let ends =
                Target::ALL.map(|it| ["cl", "json"].map(|end| format!(".{}.{end}", it.name())));
            if ends.iter().flatten().any(|end| name.ends_with(end)) {
                fs::remove_file(&old).map_err(Error::file("remove", &old))?;
            }
        }
        in_parallel(&Vec::from_iter(jobs), |&(file, target)| {
            let it = translate(&self.files[file], options, target, &files[file].instantiated)?;
            let manifest = serde_json::to_string_pretty(&it.manifest).map_err(Error::message)?;
            fs::create_dir_all(folder).map_err(Error::file("make", folder))?;
            [("cl", it.opencl), ("json", manifest + "\n")].iter().try_for_each(|(end, text)| {
                let path = folder.join(format!("{}.{}.{end}", stems[file], target.name()));
                fs::write(&path, text).map_err(Error::file("write", &path))
            })
        })
        .map(drop)
    }

    /// The compiler and its flags are those that the `cc` crate picks for cargo's target.
    fn options(&self, invocation: &Invocation, host: &cc::Build) -> Result<Options> {
        let target = ["OS", "POINTER_WIDTH", "ENDIAN"]
            .map(|it| env::var(format!("CARGO_CFG_TARGET_{it}")).unwrap_or_default());
        if target != ["linux", "64", "little"] {
            return Err(Error::message("the target must be 64-bit, little-endian Linux"));
        }
        if let Some(Input::File(path)) =
            invocation.inputs.iter().find(|input| matches!(input, Input::File(_)))
        {
            return Err(Error::message(format!("`{}` is not a flag", path.display())));
        }
        let (mut options, tool) =
            (invocation.options.clone(), host.try_get_compiler().map_err(Error::message)?);
        options.compiler.get_or_insert_with(|| tool.path().into());
        // Asked not to add `-Wall`, that crate adds `-w`. As with nvcc, we want neither.
        let mut arguments = tool.args().to_vec();
        if let Some(silence) = arguments.iter().position(|it| it == "-w") {
            arguments.remove(silence);
        }
        options.host_arguments.splice(0..0, arguments);
        options.warnings = Warnings::ToCargo;
        options.includes.splice(0..0, self.options.includes.iter().cloned());
        options.defines.splice(0..0, self.options.defines.iter().cloned());
        Ok(options)
    }
}

fn host_build() -> cc::Build {
    let mut host = cc::Build::new();
    host.cpp(true).warnings(false);
    host
}

/// Each file's name less its extension, after as many of its folders as set it apart: `fwd-run`.
fn snapshot_stems(files: &[PathBuf]) -> Vec<String> {
    let tail = |file: &PathBuf, count: usize| {
        let bare = file.with_extension("");
        let names = bare.iter().filter(|it| *it != "/").map(|it| it.to_string_lossy());
        let names = Vec::from_iter(names);
        names[names.len().saturating_sub(count)..].join("-")
    };
    let stem = |file: &PathBuf| {
        let is_apart = |&count: &usize| {
            files.iter().all(|other| other == file || tail(other, count) != tail(file, count))
        };
        let whole = || file.to_string_lossy().replace('/', "-");
        (1..=file.iter().count()).find(is_apart).map_or_else(whole, |count| tail(file, count))
    };
    files.iter().map(stem).collect()
}

/// Links those that flags such as `-lcublas` name.
fn link_maths_libraries(invocation: &Invocation, folder: &Path) -> Result<()> {
    let Some(archives) = invocation.maths_archives()? else { return Ok(()) };
    println!("cargo::rustc-link-search=native={}", folder.display());
    for library in &invocation.maths_libraries {
        let [from, to] = [&archives.path, folder].map(|it| it.join(library.archive_name()));
        fs::copy(from, &to).map_err(Error::file("write", &to))?;
        println!("cargo::rustc-link-lib=static={}", library.static_name());
    }
    println!("cargo::rustc-link-lib=stdc++");
    Ok(())
}

fn write_launchers(
    jobs: &[(&PathBuf, String)],
    translated: &[Translated],
    folder: &Path,
    name: &str,
) -> Result<()> {
    let write = |name: &str, bytes: &[u8]| {
        fs::write(folder.join(name), bytes).map_err(Error::file("write", &folder.join(name)))
    };
    let paths: Vec<_> = jobs.iter().map(|(_, stem)| format!("{stem}.bin")).collect();
    let mut sources = Vec::new();
    for (((path, _), container_path), Translated { container, interface, .. }) in
        jobs.iter().zip(&paths).zip(translated)
    {
        write(container_path, &container.to_bytes())?;
        sources.push(Source { path, container_path, container, interface });
    }
    let (text, nameless) = launchers::print(&sources).map_err(Error::message)?;
    for kernel in nameless {
        let warning =
            format!("`{kernel}` has no launcher, as no name tells it from another kernel");
        Warnings::ToCargo.show(warning.as_bytes());
    }
    write(&format!("{name}.rs"), text.as_bytes())
}

#[cfg(test)]
mod tests {
    #[test]
    fn snapshots_of_files_with_one_name_stay_apart() {
        let files = ["k/fwd/run.cu", "k/bwd/run.cu", "/k/fill.cu", "a.cu", "a.cuh"].map(Into::into);
        assert_eq!(super::snapshot_stems(&files), ["fwd-run", "bwd-run", "fill", "a.cu", "a.cuh"]);
    }
}
