//! How a CUDA file is compiled.

use std::ffi::OsString;
use std::path::PathBuf;

use super::Warnings;
use crate::lower::Without;
use crate::target::Form;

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
    /// The value of `__CUDA_ARCH__` for each architecture. The first from 800 on counts, or else
    /// the highest.
    pub architectures: Vec<u32>,
    /// `--use_fast_math`
    pub fast_math: bool,
    /// `-ftz`, which outweighs fast maths.
    pub ftz: Option<bool>,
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
    /// The OpenCL is for people to read, as that of `translate` always is.
    pub readable: bool,
    /// Where warnings go.
    pub warnings: Warnings,
    /// Print each command before it runs.
    pub verbose: bool,
    /// Run no command.
    pub dry_run: bool,
}
