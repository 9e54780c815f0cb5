//! The tokens of one preprocessed translation unit.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ast::Unroll;
use super::keyword::Keyword;

/// The spelling of a token or a name. Equal spellings share their memory.
pub type Symbol = Arc<str>;

/// A token, by its index. Later tokens compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pos(pub u32);

impl Pos {
    #[must_use]
    pub fn next(self) -> Pos {
        Pos(self.0 + 1)
    }

    /// The first token is its own predecessor.
    #[must_use]
    pub fn previous(self) -> Pos {
        Pos(self.0.saturating_sub(1))
    }
}

/// The tokens from `start` up to, and without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Pos,
    pub end: Pos,
}

impl Span {
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn positions(self) -> impl DoubleEndedIterator<Item = Pos> {
        (self.start.0..self.end.0).map(Pos)
    }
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
    /// Its usual spelling: `&&` for `and`, `asm` for `__asm__`, UTF-8 for `\u00e9` in a name, and
    /// an octal escape for a byte of a literal that is not UTF-8.
    pub text: Symbol,
    /// Where it starts in the preprocessed text, in bytes. Appended tokens lie past its end.
    pub offset: u32,
    /// How many bytes it takes there.
    pub length: u32,
    /// An index into [`Tokens::files`].
    pub file: u32,
    pub line: u32,
    pub keyword: Option<Keyword>,
    /// The bracket that closes this one; for any other token, itself.
    pub(super) closer: Pos,
}

impl Token {
    /// It is a word, and no keyword.
    pub fn is_identifier(&self) -> bool {
        self.kind == TokenKind::Word && self.keyword.is_none()
    }

    /// No space lies between it and `next`.
    pub fn touches(&self, next: &Token) -> bool {
        self.offset + self.length == next.offset
    }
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
    /// The folders that the preprocessor was told to take out of `__FILE__`.
    pub stripped_folders: Vec<std::path::PathBuf>,
    /// Whether sema notes how the user wrote things, for a text that people will read.
    pub keeps_wording: bool,
    /// Each `#pragma unroll`, by the token that follows it.
    pub(super) unrolls: FxHashMap<Pos, Unroll>,
    /// In order, the tokens at which `#pragma pack` changes, and its value from there on.
    pub(super) packs: Vec<(Pos, Option<u64>)>,
}

impl Tokens {
    /// What `__FILE__` would be at a token.
    pub fn presumed_path(&self, token: &Token) -> &std::path::Path {
        let path = &self.files[token.file as usize].path;
        self.stripped_folders.iter().rev().find_map(|it| path.strip_prefix(it).ok()).unwrap_or(path)
    }
}

impl std::ops::Index<Pos> for Tokens {
    type Output = Token;

    fn index(&self, pos: Pos) -> &Token {
        &self.tokens[pos.0 as usize]
    }
}

impl Tokens {
    /// The bracket that closes the `(`, `[` or `{` at `open`; for any other token, itself.
    pub fn closer(&self, open: Pos) -> Pos {
        self[open].closer
    }

    /// The text of `span` on one line, with a space wherever the source has a gap.
    pub fn spell(&self, span: Span) -> String {
        let mut text = String::new();
        for pos in span.positions() {
            let (before, token) = (&self[pos.previous()], &self[pos]);
            if pos > span.start && !before.touches(token) {
                text.push(' ');
            }
            text.push_str(&token.text);
        }
        text
    }

    /// Puts another unit's tokens after these, so that one position can name a token of either.
    /// They then serve to say where something is, and no longer to be parsed.
    pub fn join(&mut self, other: Tokens) {
        let files = self.files.len() as u32;
        let moved = other.tokens.into_iter().map(|it| Token { file: it.file + files, ..it });
        self.tokens.extend(moved);
        self.files.extend(other.files);
    }

    /// The `#pragma pack` in force at `pos`.
    pub(super) fn pack_at(&self, pos: Pos) -> Option<u64> {
        let changes = self.packs.partition_point(|&(start, _)| start <= pos);
        self.packs[..changes].last()?.1
    }
}
