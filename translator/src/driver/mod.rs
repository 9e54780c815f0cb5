//! The only I/O: compilers, files and nvcc's flags. The command line sits on top of this.

#[cfg(feature = "cli")]
pub mod cc;
mod comments;
mod compiler;
mod device;
mod error;
#[cfg(feature = "cli")]
pub mod flags;
mod object;
mod options;
mod pass;
mod report;
mod sources;
mod toolkit;
mod translate;

pub use error::{Error, Result};
pub use object::compile;
pub use options::{Options, parse_architecture};
pub use translate::{Translation, translate};

/// Sema recurses as deep as templates nest. Only the pages that it touches cost memory.
const STACK_BYTES: usize = 1 << 30;

fn on_big_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        join(builder.spawn_scoped(scope, work).map_err(Error::io("start a thread"))?)
    })
}

fn join<T>(thread: std::thread::ScopedJoinHandle<Result<T>>) -> Result<T> {
    thread
        .join()
        .unwrap_or_else(|_| Err(Error::message("internal error: this is a fault in Culantro")))
}

/// Refuses to write over an input.
#[cfg(feature = "cli")]
pub fn check_distinct(input: &std::path::Path, output: Option<&std::path::Path>) -> Result<()> {
    match (input.canonicalize(), output.map(std::path::Path::canonicalize)) {
        (Ok(real), Some(Ok(output))) if real == output => {
            Err(Error::message(format!("the output would overwrite `{}`", input.display())))
        }
        _ => Ok(()),
    }
}
