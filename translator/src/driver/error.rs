//! Why a command failed, in words that are ready to print.

use std::fmt;
use std::path::Path;

/// One or more errors, rendered with their source lines where they have any.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error that has no place in a source file.
    pub fn message(message: impl fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }

    /// Adds what to do about it.
    #[must_use]
    pub fn help(self, help: impl fmt::Display) -> Self {
        Self(format!("{}\n  = help: {help}", self.0))
    }

    pub(super) fn rendered(text: &str) -> Self {
        Self(text.trim_end().into())
    }

    /// For `map_err`: says what could not be done.
    pub fn io(action: impl fmt::Display) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::message(format!("cannot {action}: {cause}"))
    }

    /// For `map_err`: says what could not be done to a file.
    pub fn file(verb: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        Self::io(format!("{verb} `{}`", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The same as [`fmt::Display`], so that `unwrap` in a build script shows the source lines.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
