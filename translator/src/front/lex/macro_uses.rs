//! Finds the tokens that macros without parameters became, by expanding their lines once more.
//!
//! This expansion is rough. A use counts only where it agrees with the preprocessor's, from the
//! start of the line or from its end.

use rustc_hash::FxHashMap;

use super::directive::first_word;
use super::macros::Macros;
use super::scan;
use super::source::Source;
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Span, Token, TokenKind, Tokens};

/// The most tokens of later lines that the arguments of a macro may take.
const LOOKAHEAD: usize = 512;

pub struct Use {
    pub name: String,
    /// Where its definition stands in the preprocessed text.
    pub defined: usize,
    /// Its first token and its last, less the brackets and casts around them.
    pub extent: (Pos, Pos),
}

/// Is asked about lines in the order of the preprocessed text.
pub struct Finder<'a> {
    text: &'a [u8],
    tokens: &'a Tokens,
    /// How much of the text the macros are those of.
    read: usize,
    macros: Macros<'a>,
    defined: FxHashMap<&'a [u8], usize>,
    /// The end of the last line that was asked about.
    done: Pos,
}

impl<'a> Finder<'a> {
    pub fn new(text: &'a [u8], tokens: &'a Tokens) -> Self {
        let (macros, defined) = Default::default();
        Self { text, tokens, read: 0, macros, defined, done: Pos(0) }
    }

    /// The uses on a token's line, inner ones first, unless they have been given.
    pub fn uses_around(&mut self, pos: Pos, source: &Source<'a>) -> Vec<Use> {
        let (tokens, token) = (self.tokens, &self.tokens[pos]);
        if pos < self.done || token.offset as usize >= self.text.len() {
            return Vec::new();
        }
        let is_alongside = |it: &&Token| (it.file, it.line) == (token.file, token.line);
        let (before, after) = tokens.tokens.split_at(pos.0 as usize);
        let start = pos.0 - before.iter().rev().take_while(is_alongside).count() as u32;
        self.done = Pos(pos.0 + after.iter().take_while(is_alongside).count() as u32);
        let made = &tokens.tokens[start as usize..self.done.0 as usize];
        self.read_to(token.offset as usize);
        let Some(traced) = self.macros.trace(&written(source, token.line)) else {
            return Vec::new();
        };
        // The lexer keeps `>` and what follows it apart.
        let pieces = traced.pieces.iter().flat_map(|it| {
            let size = if it.text.starts_with(b">") { 1 } else { it.text.len() };
            it.text.chunks(size).map(|text| (text, it.origin))
        });
        let pieces: Vec<_> = pieces.collect();
        let agrees = |((text, _), token): &(&(&[u8], _), &Token)| {
            let is_respelt = token.length as usize != token.text.len();
            token.text.as_bytes() == *text || is_respelt && token.length as usize == text.len()
        };
        let head = pieces.iter().zip(made).take_while(agrees).count();
        let backwards = pieces[head..].iter().rev().zip(made[head..].iter().rev());
        let tail = backwards.take_while(agrees).count();
        let place = |index: usize| match pieces.len() - index {
            _ if index < head => Some(start + index as u32),
            from_end => (from_end <= tail).then(|| self.done.0 - from_end as u32),
        };

        // An argument may be repeated, so an expansion may have several runs of tokens.
        let mut runs = vec![Vec::<(usize, usize)>::new(); traced.origins.len()];
        for (index, (_, origin)) in pieces.iter().enumerate() {
            for origin in std::iter::successors(*origin, |it| traced.origins[*it].within) {
                match runs[origin].last_mut() {
                    Some((_, last)) if *last + 1 == index => *last = index,
                    _ => runs[origin].push((index, index)),
                }
            }
        }
        let runs = traced.origins.iter().zip(runs).rev();
        let runs = runs.flat_map(|(origin, runs)| runs.into_iter().map(|run| (origin.name, run)));
        let uses = runs.filter_map(|(name, (first, last))| {
            let span = Span { start: Pos(place(first)?), end: Pos(place(last)? + 1) };
            let name_text = str::from_utf8(name).ok().filter(|it| !it.starts_with("__"))?;
            let (defined, extent) = (*self.defined.get(name)?, extent(tokens, span)?);
            Some(Use { name: name_text.to_owned(), defined, extent })
        });
        uses.collect()
    }

    fn read_to(&mut self, offset: usize) {
        while self.read < offset {
            let line = &self.text[self.read..];
            let line = &line[..scan::line(line)];
            match line.strip_prefix(b"#").map(first_word) {
                Some((b"define", rest)) => {
                    self.macros.define(rest);
                    self.defined.insert(&rest[..scan::word(rest)], self.read);
                }
                Some((b"undef", rest)) => self.macros.undefine(rest),
                _ => {}
            }
            self.read += line.len() + 1;
        }
    }
}

/// The tokens of a line, and those after it up to the brackets that it leaves open.
fn written<'a>(source: &Source<'a>, line: u32) -> Vec<&'a [u8]> {
    let first = source.tokens.partition_point(|it| it.0 < line);
    let (mut depth, mut later) = (0_usize, 0);
    let tokens = source.tokens[first..].iter().take_while(|(own, text)| {
        later += usize::from(*own != line);
        let is_wanted = *own == line || depth > 0 && later <= LOOKAHEAD;
        depth = (depth + usize::from(*text == b"(")).saturating_sub(usize::from(*text == b")"));
        is_wanted
    });
    tokens.map(|it| it.1).collect()
}

fn extent(tokens: &Tokens, span: Span) -> Option<(Pos, Pos)> {
    let is_cast_to = |pos: Pos| {
        let operand = pos.next().next();
        tokens[pos].is_identifier()
            && operand < span.end
            && &*tokens[pos.next()].text == ")"
            && (tokens[operand].kind != TokenKind::Punctuation || &*tokens[operand].text == "(")
    };
    let counts = |pos: &Pos| {
        let Token { text, keyword, .. } = &tokens[*pos];
        !(matches!(&**text, "(" | ")") || *keyword == Some(Keyword::Type) || is_cast_to(*pos))
    };
    Some((span.positions().find(counts)?, span.positions().rfind(counts)?))
}
