//! The only I/O: compilers, files and nvcc's flags. The command line sits on top of this.

mod architectures;
mod build;
pub mod cc;
mod cccl;
#[cfg(feature = "cli")]
pub mod check;
mod comments;
mod compiler;
mod dependencies;
mod device;
mod device_link;
#[cfg(feature = "cli")]
pub mod devices;
mod environment;
mod error;
pub mod flags;
mod install;
mod library;
mod link;
mod lowerings;
mod maths_libraries;
mod module_text;
pub mod nvrtc;
mod object;
mod options;
mod pass;
mod passages;
mod progress;
mod relocatable;
mod report;
mod sanitize;
pub mod smi;
mod sources;
mod threads;
mod toolkit;
mod translate;
mod unoptimised;
#[cfg(feature = "cli")]
mod warm;
mod wording;

pub use crate::lower::pass_names;
pub use architectures::parse_architecture;
pub use build::Build;
pub use environment::exec;
pub use error::{Error, Place, Result};
pub use install::install_toolkit;
pub use library::compile_kernels;

pub use options::Options;
pub use report::Warnings;
pub use toolkit::is_nvcc;
pub use translate::{Translation, View, inspect, translate};

use threads::{in_parallel, join, on_big_stack};

/// Refuses to write over an input.
pub fn check_distinct(input: &std::path::Path, output: Option<&std::path::Path>) -> Result<()> {
    match (input.canonicalize(), output.map(std::path::Path::canonicalize)) {
        (Ok(real), Some(Ok(output))) if real == output => {
            Err(Error::message(format!("the output would overwrite `{}`", input.display())))
        }
        _ => Ok(()),
    }
}
#[cfg(feature = "cli")]
pub use warm::{warm, warm_share};
