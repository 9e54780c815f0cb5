//! Located errors, as every stage reports them. The driver renders them.

use crate::front::token::Pos;

/// An error at a token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub pos: Pos,
    pub message: String,
    /// Related places; then the calls and instantiations that lead here, innermost first.
    pub notes: Vec<Note>,
    /// What to do about it.
    pub help: Option<String>,
    /// The kernel still runs on NVIDIA's OpenCL, so in an object file this is only a warning.
    pub spares_nvidia: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub pos: Pos,
    pub message: String,
}

impl Diagnostic {
    pub fn new(pos: Pos, message: impl Into<String>) -> Self {
        Self { pos, message: message.into(), notes: Vec::new(), help: None, spares_nvidia: false }
    }

    #[must_use]
    pub fn note(mut self, pos: Pos, message: impl Into<String>) -> Self {
        self.notes.push(Note { pos, message: message.into() });
        self
    }

    #[must_use]
    pub fn sparing_nvidia(self) -> Self {
        Self { spares_nvidia: true, ..self }
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

pub type Result<T> = std::result::Result<T, Diagnostic>;
