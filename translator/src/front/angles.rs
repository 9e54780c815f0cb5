//! Skips names, types and expressions without resolving a name.
//!
//! All that this takes is to tell which `<` opens a template's arguments. It goes by which words
//! have been declared as templates anywhere, and by whether a `>` then matches.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, MAX_NESTING};
use super::keyword::Keyword;
use super::token::{Pos, Span, Symbol, TokenKind};
use crate::diagnostic::{Diagnostic, Result};

/// A parameter of an enclosing template, which hides whatever else has its name.
pub struct ScopedName {
    pub name: Symbol,
    pub is_template: bool,
}

#[derive(Clone, Copy)]
pub struct Angles<'a> {
    pub templates: &'a FxHashSet<Symbol>,
    /// Innermost last.
    pub scope: &'a [ScopedName],
}

/// What came of looking for the `>` of a `<`.
enum Match {
    Balanced(Pos),
    /// More opened than closed, so some inner `<` was a comparison. It holds the first `>` that
    /// left the fewest open.
    Unbalanced(Pos),
    None,
}

impl Angles<'_> {
    /// The `<` at `cursor` follows what may be the name of a template.
    fn follows_template(self, cursor: Cursor) -> bool {
        let word = &cursor.tokens[cursor.pos.previous()];
        if !word.is_identifier() {
            return word.kind == TokenKind::Word
                && (&*word.text == "template" || word.text.ends_with("_cast"));
        }
        let scoped = match cursor.moved_to(cursor.pos.previous()).previous_text() {
            "template" => return true,
            "::" | "." | "->" => None,
            _ => self.scope.iter().rfind(|scoped| scoped.name == word.text),
        };
        scoped.map_or_else(|| self.templates.contains(&word.text), |scoped| scoped.is_template)
    }

    /// Only a header's own list may hold `=`.
    fn find_closer(self, open: Cursor) -> Match {
        let is_header = open.previous_text() == "template";
        let (mut cursor, mut depth) = (open.ahead(1), 1);
        let (mut best, mut best_depth) = (Match::None, usize::MAX);
        // The template template parameters that a header has declared so far.
        let mut own = Vec::new();
        while depth <= MAX_NESTING {
            match cursor.text().as_bytes() {
                b"" | b";" | b")" | b"]" | b"}" => break,
                b"=" if !is_header => break,
                b"{" if cursor.skipped().kind() == TokenKind::Word => break,
                b"class" | b"typename" if is_header && cursor.previous_text() == ">" => {
                    own.push(cursor.ahead(1 + u32::from(cursor.ahead(1).at("..."))).text());
                }
                b"<" if self.follows_template(cursor) || own.contains(&cursor.previous_text()) => {
                    depth += 1;
                }
                b">" if cursor.touches("=") => cursor.skip(),
                b">" if depth == 1 => return Match::Balanced(cursor.pos),
                b">" => {
                    depth -= 1;
                    if depth < best_depth {
                        (best, best_depth) = (Match::Unbalanced(cursor.pos), depth);
                    }
                }
                b"operator" => {
                    cursor.bump();
                    cursor.operator_name();
                    depth += usize::from(cursor.eat("<"));
                    continue;
                }
                _ => {}
            }
            cursor.skip();
        }
        best
    }

    /// The `>` that matches the `<` at `open`, should that open arguments.
    pub fn closer(self, open: Cursor) -> Option<Pos> {
        match self.find_closer(open) {
            Match::Balanced(closer) => Some(closer),
            Match::Unbalanced(_) | Match::None => None,
        }
    }

    /// Takes `<...>` where `<` can be no comparison, and returns what lies between.
    pub fn list(self, cursor: &mut Cursor) -> Result<Span> {
        match self.find_closer(*cursor) {
            Match::Balanced(end) | Match::Unbalanced(end) => {
                let start = cursor.pos.next();
                cursor.pos = end.next();
                Ok(Span { start, end })
            }
            Match::None => Err(Diagnostic::new(cursor.pos, "this `<` is never closed")),
        }
    }

    /// Skips an expression or a type, up to the end or one of `stops` outside any brackets.
    pub fn skip_to(self, cursor: &mut Cursor, stops: &[&str]) -> Span {
        let start = cursor.pos;
        while !cursor.is_done() && !stops.contains(&cursor.text()) {
            match cursor.text().as_bytes() {
                b"<" if self.follows_template(*cursor) => {
                    // `=` ends the search, so a header's parameters cannot lend their `>`.
                    cursor.pos = self.closer(*cursor).unwrap_or(cursor.pos).next();
                }
                b">" if cursor.touches("=") => *cursor = cursor.ahead(2),
                b"operator" => {
                    cursor.bump();
                    cursor.operator_name();
                }
                _ => cursor.skip(),
            }
        }
        cursor.since(start)
    }

    /// Skips a type where nothing else can stand: after `->`, or as the base of an enum.
    pub fn skip_type(self, cursor: &mut Cursor) -> Result<Span> {
        let start = cursor.pos;
        loop {
            match cursor.text() {
                "<" => _ = self.list(cursor)?,
                "override" | "final" | "requires" | "asm" | "__attribute__" | "try" => break,
                "::" | "*" | "&" | "&&" | "(" | "[" | "->" => cursor.skip(),
                _ if cursor.kind() == TokenKind::Word => cursor.skip(),
                _ => break,
            }
        }
        if cursor.pos == start { Err(cursor.expected("a type")) } else { Ok(cursor.since(start)) }
    }

    /// Skips `::a::b<T>::`, all of a name but its last segment, where `<` can be no comparison.
    pub fn skip_scopes(self, cursor: &mut Cursor) {
        cursor.eat("::");
        loop {
            let mut next = *cursor;
            next.eat("template");
            if next.at("decltype") {
                next = next.ahead(1).skipped();
            } else if !next.at_identifier() {
                return;
            } else {
                next.bump();
                if next.at("<") && self.list(&mut next).is_err() {
                    return;
                }
            }
            if !next.eat("::") {
                return;
            }
            *cursor = next;
        }
    }

    /// The cursor after the `A::*` at `cursor`, if that is there.
    pub fn past_member_pointer(self, mut cursor: Cursor) -> Option<Cursor> {
        let start = cursor.pos;
        self.skip_scopes(&mut cursor);
        (cursor.pos > start && cursor.eat("*")).then_some(cursor)
    }

    /// Skips the type of `operator T`.
    pub fn skip_conversion_type(self, cursor: &mut Cursor) -> Result<()> {
        loop {
            match cursor.text() {
                "<" => _ = self.list(cursor)?,
                "::" | "*" | "&" | "&&" => cursor.skip(),
                _ if cursor.keyword() == Some(Keyword::Attribute)
                    || cursor.at("decltype")
                    || cursor.at_type_trait() =>
                {
                    *cursor = cursor.ahead(1).skipped();
                }
                _ if cursor.kind() == TokenKind::Word => cursor.skip(),
                _ => return Ok(()),
            }
        }
    }
}
