//! Located errors, as every stage reports them. The driver renders them.

use crate::front::token::Pos;

/// How a help begins that names what the user may have meant.
pub const SUGGESTION: &str = "did you mean";

/// An error at a token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub pos: Pos,
    pub message: String,
    /// Related places; then the calls and instantiations that lead here, innermost first.
    pub notes: Vec<Note>,
    /// What to do about it.
    pub help: Option<String>,
    pub stops: Stops,
}

/// Which of a kernel's lowerings an error rules out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stops {
    All,
    /// The kernel still runs on NVIDIA's OpenCL, so in an object file this is only a warning.
    Portable,
    /// The form or the substitute arithmetic that was asked for does not apply to this kernel. An
    /// object goes without it, and a launch that needs it fails.
    Fallback,
}

/// Whether some errors rule out no more than this.
pub fn only_stop(errors: &[Diagnostic], stops: Stops) -> bool {
    errors.iter().all(|error| error.stops == stops)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub pos: Pos,
    pub message: String,
}

impl Diagnostic {
    pub fn new(pos: Pos, message: impl Into<String>) -> Self {
        Self { pos, message: message.into(), notes: Vec::new(), help: None, stops: Stops::All }
    }

    #[must_use]
    pub fn note(mut self, pos: Pos, message: impl Into<String>) -> Self {
        self.notes.push(Note { pos, message: message.into() });
        self
    }

    #[must_use]
    pub fn stopping(self, stops: Stops) -> Self {
        Self { stops, ..self }
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

pub type Result<T> = std::result::Result<T, Diagnostic>;
