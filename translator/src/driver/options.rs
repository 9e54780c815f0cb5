//! How a CUDA file is compiled.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{Error, Result};
use crate::lower::Without;
use crate::target::Form;

/// The architecture that the shim reports, as `__CUDA_ARCH__` writes it.
const DEFAULT_ARCHITECTURE: u32 = 800;

/// Those that nvcc 13.0 lists. We take any other too.
pub(super) const ARCHITECTURES: &[u32] = &[75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121];

/// What nvcc's flags say about one file. The default is nvcc's.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The host's C++ compiler. Without one it is `$CXX`, or else `c++`.
    pub compiler: Option<PathBuf>,
    /// `-I`
    pub includes: Vec<PathBuf>,
    /// `-D`, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<OsString>,
    /// More of the preprocessor's arguments, as the host compiler spells them.
    pub preprocessor_arguments: Vec<OsString>,
    /// Arguments of every run of the host compiler.
    pub host_arguments: Vec<OsString>,
    /// `c++17` and its kin.
    pub standard: Option<String>,
    /// The value of `__CUDA_ARCH__` for each architecture. The highest counts.
    pub architectures: Vec<u32>,
    /// `--use_fast_math`
    pub fast_math: bool,
    /// `-prec-div=true` or `-prec-sqrt=true`, which outweigh fast maths.
    pub precise: bool,
    /// `-rdc=true`: the device code waits for a device link.
    pub relocatable: bool,
    /// `-fmad=false`
    pub never_fuse: bool,
    /// How deep device functions may recurse.
    pub recursion_depth: Option<u32>,
    /// The form that `translate` gives. An object holds all that it may need.
    pub form: Form,
    /// What the text that `translate` gives must do without.
    pub without: Without,
    /// Whether that text, without fp64, may compute `exp` and its kin in float.
    pub double_maths_in_float: bool,
    /// The program is to run under the checks of a simulator.
    pub sanitize: bool,
    /// Print each command before it runs.
    pub verbose: bool,
    /// Run no command.
    pub dry_run: bool,
}

impl Options {
    pub(super) fn architecture(&self) -> u32 {
        self.architectures.iter().copied().max().unwrap_or(DEFAULT_ARCHITECTURE)
    }
}

/// The value of `__CUDA_ARCH__` for `sm_80`, `compute_90a`, `native` and their kin.
pub fn parse_architecture(name: &str) -> Result<u32> {
    if matches!(name, "native" | "all" | "all-major") {
        return Ok(DEFAULT_ARCHITECTURE);
    }
    let version = ["sm_", "compute_", "lto_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    version
        .and_then(|version| version.trim_end_matches(['a', 'f']).parse::<u32>().ok())
        .filter(|version| (10..1000).contains(version))
        .map(|version| version * 10)
        .ok_or_else(|| {
            Error::message(format!("unknown architecture `{name}`")).help("write it as `sm_80`")
        })
}
