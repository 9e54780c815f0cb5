//! Sema's errors. C++ gives meaning to some failures, so each says what kind it is.

use crate::diagnostic::Diagnostic;
use crate::front::token::Pos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    /// The code is not valid C++. During substitution this only discards a candidate.
    Invalid,
    /// Always reported. A gap in our support must never pass for a substitution failure, or we
    /// would silently pick another overload than nvcc does.
    Fatal,
    /// The answer depends on a template parameter that has no argument yet.
    Dependent,
}

#[derive(Clone, Debug)]
pub(super) struct Error {
    pub failure: Failure,
    pub diagnostic: Box<Diagnostic>,
}

pub(super) type Result<T> = std::result::Result<T, Error>;

/// A long chain of instantiations is cut to this many notes.
const MAX_NOTES: usize = 24;

impl Error {
    pub fn invalid(pos: Pos, message: impl Into<String>) -> Self {
        Self { failure: Failure::Invalid, diagnostic: Box::new(Diagnostic::new(pos, message)) }
    }

    pub fn fatal(mut self) -> Self {
        self.failure = Failure::Fatal;
        self
    }

    /// Adds a note. Past the limit it replaces the last, so that the chain ends at its origin.
    pub fn note(mut self, pos: Pos, message: impl Into<String>) -> Self {
        self.diagnostic.notes.truncate(MAX_NOTES - 1);
        *self.diagnostic = self.diagnostic.note(pos, message);
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        *self.diagnostic = self.diagnostic.help(help);
        self
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { failure: Failure::Fatal, diagnostic: Box::new(diagnostic) }
    }
}

pub(super) fn invalid<T>(pos: Pos, message: impl Into<String>) -> Result<T> {
    Err(Error::invalid(pos, message))
}

pub(super) fn fatal<T>(pos: Pos, message: impl Into<String>) -> Result<T> {
    Err(Error::invalid(pos, message).fatal())
}

pub(super) fn unsupported<T>(pos: Pos, what: impl std::fmt::Display) -> Result<T> {
    fatal(pos, format!("{what} is not supported in device code"))
}

pub(super) fn dependent<T>(pos: Pos) -> Result<T> {
    let error = Error::invalid(pos, "this depends on a template parameter that has no argument");
    Err(Error { failure: Failure::Dependent, ..error })
}

pub(super) trait Recover<T> {
    /// Turns a substitution failure into `None`.
    fn if_valid(self) -> Result<Option<T>>;

    /// Stands `placeholder` in for an answer that depends on a template parameter.
    fn or_if_dependent(self, placeholder: T) -> Result<T>;
}

impl<T> Recover<T> for Result<T> {
    fn if_valid(self) -> Result<Option<T>> {
        match self {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.failure == Failure::Invalid => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn or_if_dependent(self, placeholder: T) -> Result<T> {
        match self {
            Err(error) if error.failure == Failure::Dependent => Ok(placeholder),
            other => other,
        }
    }
}
