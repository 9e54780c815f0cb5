//! The tokens of one preprocessed translation unit.

use std::rc::Rc;

/// The spelling of a token or a name. Equal spellings share their memory.
pub type Symbol = Rc<str>;

/// A token, by its index. Later tokens compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pos(pub u32);

/// The tokens from `start` up to, and without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Pos,
    pub end: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    Number,
    Character,
    String,
    Punctuation,
    /// Closes the unit, so that every [`Span::end`] is a token.
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Symbol,
    /// Where it starts in the preprocessed text, in bytes.
    pub offset: u32,
    /// An index into [`Tokens::files`].
    pub file: u32,
    pub line: u32,
}

/// A file that a line marker names.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: std::path::PathBuf,
    /// It is a system header, or one of ours.
    pub is_system: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Tokens {
    pub tokens: Vec<Token>,
    pub files: Vec<SourceFile>,
}

impl std::ops::Index<Pos> for Tokens {
    type Output = Token;

    fn index(&self, pos: Pos) -> &Token {
        &self.tokens[pos.0 as usize]
    }
}

/// Identifies a declaration in both the host pass and the device pass, by the token of its name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub name: String,
    pub file: std::path::PathBuf,
    pub line: u32,
    /// How many earlier tokens have the same spelling, file and line: a macro may declare several
    /// overloads on one line, and a file may be included twice.
    pub occurrence: u32,
}

impl Tokens {
    pub fn place(&self, name: Pos) -> Place {
        let token = &self[name];
        let twins = self.tokens[..name.0 as usize].iter().filter(|other| {
            other.line == token.line && other.file == token.file && other.text == token.text
        });
        Place {
            name: token.text.to_string(),
            file: self.files[token.file as usize].path.clone(),
            line: token.line,
            occurrence: twins.count() as u32,
        }
    }
}
