//! Splits the output of `c++ -E` into tokens, and pairs their brackets.

mod directive;
pub(crate) mod escape;
pub mod macro_uses;
mod macros;
mod scan;
pub mod source;

use rustc_hash::FxHashMap;

use self::directive::Directives;
use super::ast::Unroll;
use super::keyword::{KEYWORDS, Keyword, SPELLINGS};
use super::token::{Pos, SourceFile, Span, Symbol, Token, TokenKind, Tokens};
use crate::diagnostic::{Diagnostic, Result};

/// The most preprocessed text that we read, in bytes.
pub const MAX_BYTES: usize = 1 << 28;

/// The file of text that no line marker has placed.
const UNNAMED_FILE: &str = "<command line>";

/// Why a text has no tokens, and enough of them to say where.
#[derive(Debug)]
pub struct Malformed {
    pub tokens: Tokens,
    pub diagnostic: Diagnostic,
}

pub fn tokenize(text: &[u8]) -> std::result::Result<Tokens, Box<Malformed>> {
    let mut tokens = Tokens::default();
    match tokens.extend(text, NO_FILE, 1) {
        Ok(_) => Ok(tokens),
        Err(diagnostic) => Err(Box::new(Malformed { tokens, diagnostic })),
    }
}

impl Tokens {
    /// Adds the tokens of `text` after the unit's own, where they see all that it declares.
    pub fn append(&mut self, text: &str) -> Result<Span> {
        self.extend(text.as_bytes(), NO_FILE, 1)
    }

    fn extend(&mut self, text: &[u8], file: u32, line: u32) -> Result<Span> {
        let mut lexer = Lexer::new(self, file, line);
        let start = lexer.next_pos();
        let is_too_long = text.len() > MAX_BYTES;
        lexer.run(if is_too_long { &[] } else { text });
        let pragmas = lexer.directives.unrolls;
        let span = Span { start, end: Pos(self.tokens.len() as u32 - 1) };
        if is_too_long {
            let message = format!("the preprocessed text is longer than {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::new(start, message));
        }
        self.pair_brackets(span)?;
        for pragma in pragmas {
            let count = self.extend(&pragma.count, pragma.file, pragma.line)?;
            let count = (!count.is_empty()).then_some(count);
            self.unrolls.insert(pragma.target, Unroll { count });
        }
        Ok(span)
    }

    fn pair_brackets(&mut self, span: Span) -> Result<()> {
        let mut unclosed = Vec::new();
        for pos in span.positions() {
            let text = &self[pos].text;
            match *text.as_bytes() {
                [b'('] => unclosed.push((pos, b')')),
                [b'['] => unclosed.push((pos, b']')),
                [b'{'] => unclosed.push((pos, b'}')),
                [found @ (b')' | b']' | b'}')] => match unclosed.pop() {
                    Some((open, wanted)) if wanted == found => {
                        self.tokens[open.0 as usize].closer = pos;
                    }
                    Some((open, wanted)) => {
                        let message = format!("expected `{}`, found `{text}`", char::from(wanted));
                        let note = format!("to close this `{}`", self[open].text);
                        return Err(Diagnostic::new(pos, message).note(open, note));
                    }
                    None => return Err(Diagnostic::new(pos, format!("unmatched `{text}`"))),
                },
                _ => {}
            }
        }
        unclosed.pop().map_or(Ok(()), |(open, _)| {
            Err(Diagnostic::new(open, format!("this `{}` is never closed", self[open].text)))
        })
    }
}

const NO_FILE: u32 = u32::MAX;

/// What all tokens with the same bytes share.
#[derive(Clone)]
struct Spelling {
    kind: TokenKind,
    text: Symbol,
    keyword: Option<Keyword>,
}

struct Lexer<'a, 't> {
    output: &'t mut Tokens,
    spellings: FxHashMap<&'a [u8], Spelling>,
    directives: Directives<'a>,
    /// The offset of the text's first byte.
    base: u32,
    file: u32,
    line: u32,
}

impl<'a, 't> Lexer<'a, 't> {
    fn new(output: &'t mut Tokens, file: u32, line: u32) -> Self {
        let base = output.tokens.last().map_or(0, |end| end.offset + 1);
        let (spellings, directives) = (reserved_spellings(), Directives::default());
        Self { output, spellings, directives, base, file, line }
    }

    fn next_pos(&self) -> Pos {
        Pos(self.output.tokens.len() as u32)
    }

    fn current_file(&mut self) -> u32 {
        if self.file == NO_FILE {
            self.file = self.output.files.len() as u32;
            self.output.files.push(SourceFile { path: UNNAMED_FILE.into(), is_system: false });
        }
        self.file
    }

    fn run(&mut self, text: &'a [u8]) {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        let mut offset = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut starts_line = true;
        while offset < text.len() {
            match text[offset] {
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0 => offset += 1,
                b'\n' => {
                    self.line = self.line.wrapping_add(1);
                    starts_line = true;
                    offset += 1;
                }
                b'#' if starts_line => {
                    let end = offset + scan::line(&text[offset..]);
                    self.directive(&text[offset + 1..end]);
                    offset = end;
                }
                _ => {
                    offset += self.token(&text[offset..], offset);
                    starts_line = false;
                }
            }
        }
        let end = Spelling { kind: TokenKind::End, text: "".into(), keyword: None };
        self.push(end, text.len(), 0);
    }

    /// Adds the token that `text` starts with, and returns its length.
    fn token(&mut self, text: &'a [u8], offset: usize) -> usize {
        let (kind, mut length) = scan::token(text);
        // `operator<<<T>` names a template, and launches nothing.
        if matches!(text, [b'<', b'<', b'<', ..])
            && self.output.tokens.last().is_some_and(|last| &*last.text == "operator")
        {
            length = 2;
        }
        let bytes = &text[..length];
        let spelling = self.spellings.entry(bytes).or_insert_with(|| Spelling {
            kind,
            text: escape::spelling(kind, bytes).into(),
            keyword: None,
        });
        let spelling = spelling.clone();
        self.push(spelling, offset, length);
        if kind == TokenKind::String {
            let breaks = bytes.iter().filter(|&&byte| byte == b'\n').count();
            self.line = self.line.wrapping_add(breaks as u32);
        }
        length
    }

    fn push(&mut self, Spelling { kind, text, keyword }: Spelling, offset: usize, length: usize) {
        let (offset, length) = (self.base + offset as u32, length as u32);
        let (file, line, closer) = (self.current_file(), self.line, self.next_pos());
        self.output.tokens.push(Token { kind, text, offset, length, file, line, keyword, closer });
    }
}

fn reserved_spellings() -> FxHashMap<&'static [u8], Spelling> {
    let mut spellings = FxHashMap::default();
    for &(keyword, words) in KEYWORDS {
        for word in words.split(' ') {
            let (kind, keyword) = (TokenKind::Word, Some(keyword));
            spellings.insert(word.as_bytes(), Spelling { kind, text: word.into(), keyword });
        }
    }
    for &(usual, others) in SPELLINGS {
        let operator =
            || Spelling { kind: TokenKind::Punctuation, text: usual.into(), keyword: None };
        let spelling = spellings.entry(usual.as_bytes()).or_insert_with(operator).clone();
        spellings.extend(others.split(' ').map(|other| (other.as_bytes(), spelling.clone())));
    }
    spellings
}
