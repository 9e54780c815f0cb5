//! Why a command failed, in words that are ready to print.

use std::fmt;
use std::path::Path;

/// One or more errors, rendered with their source lines where they have any.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    text: String,
    located: Vec<(String, Place)>,
    /// What each of those may have meant, if a name is near.
    pub(super) suggestions: Vec<Option<String>>,
}

/// A place in a source file. Lines and columns count from 1, and are 0 where they are unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error that has no place in a source file.
    pub fn message(message: impl fmt::Display) -> Self {
        Self { text: format!("error: {message}"), located: Vec::new(), suggestions: Vec::new() }
    }

    /// Adds what to do about it.
    #[must_use]
    pub fn help(self, help: impl fmt::Display) -> Self {
        Self { text: format!("{}\n  = help: {help}", self.text), ..self }
    }

    pub(super) fn rendered(text: &str) -> Self {
        Self::located_at(text, Vec::new())
    }

    pub(super) fn located_at(text: &str, located: Vec<(String, Place)>) -> Self {
        Self { text: text.trim_end().into(), located, suggestions: Vec::new() }
    }

    /// The message and the place of each of the translator's own errors in one file.
    pub fn located(&self) -> &[(String, Place)] {
        &self.located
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
        formatter.write_str(&self.text)
    }
}

/// The same as [`fmt::Display`], so that `unwrap` in a build script shows the source lines.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.file)?;
        let mut known = [self.line, self.column].into_iter().take_while(|&number| number > 0);
        known.try_for_each(|number| write!(formatter, ":{number}"))
    }
}
