//! A position in a span of tokens, and the small rules that every reader of tokens shares.

use super::item::Attribute;
use super::item::Flags;
use super::keyword::Keyword;
use super::token::{Pos, Span, Symbol, Token, TokenKind, Tokens};
use crate::diagnostic::{Diagnostic, Result};

/// The deepest that any construct may nest.
pub const MAX_NESTING: usize = 1000;

pub fn too_deep(pos: Pos) -> Diagnostic {
    Diagnostic::new(pos, format!("this is nested more than {MAX_NESTING} levels deep"))
}

/// To look ahead, copy it.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub tokens: &'a Tokens,
    pub pos: Pos,
    pub end: Pos,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a Tokens, span: Span) -> Self {
        Self { tokens, pos: span.start, end: span.end }
    }

    pub fn is_done(&self) -> bool {
        self.pos >= self.end
    }

    pub fn token(&self) -> Option<&'a Token> {
        (self.pos.0 < self.end.0).then(|| &self.tokens[self.pos])
    }

    /// The cursor `count` tokens on.
    pub fn ahead(&self, count: u32) -> Self {
        self.moved_to(Pos(self.end.0.min(self.pos.0 + count)))
    }

    pub fn moved_to(&self, pos: Pos) -> Self {
        Self { pos, ..*self }
    }

    /// The cursor after the next token, or after the group that it opens.
    pub fn skipped(&self) -> Self {
        self.moved_to(self.tokens.closer(self.pos)).ahead(1)
    }

    /// The next token's text; empty at the end.
    pub fn text(&self) -> &'a str {
        self.token().map_or("", |token| &token.text)
    }

    pub fn previous_text(&self) -> &'a str {
        &self.tokens[self.pos.previous()].text
    }

    pub fn kind(&self) -> TokenKind {
        self.token().map_or(TokenKind::End, |token| token.kind)
    }

    pub fn keyword(&self) -> Option<Keyword> {
        self.token()?.keyword
    }

    pub fn at(&self, text: &str) -> bool {
        self.text() == text
    }

    pub fn at_identifier(&self) -> bool {
        self.token().is_some_and(Token::is_identifier)
    }

    /// The next token is followed, with no space between, by `text`.
    pub fn touches(&self, text: &str) -> bool {
        let next = self.ahead(1);
        next.at(text) && self.tokens[self.pos].touches(&self.tokens[next.pos])
    }

    /// The next token is a `>` that may close a template's arguments: it starts no `>=`.
    pub fn at_closing_angle(&self) -> bool {
        self.at(">") && !self.touches("=")
    }

    pub fn since(&self, start: Pos) -> Span {
        Span { start, end: self.pos }
    }

    pub fn rest(&self) -> Span {
        Span { start: self.pos, end: self.end }
    }

    /// Takes one token, and returns its text.
    pub fn bump(&mut self) -> &'a Symbol {
        let text = &self.tokens[self.pos].text;
        *self = self.ahead(1);
        text
    }

    /// Takes one token, or one group.
    pub fn skip(&mut self) {
        *self = self.skipped();
    }

    /// Skips up to the first `text` outside brackets, or to the end.
    pub fn skip_to(&mut self, text: &str) -> Span {
        let start = self.pos;
        while !self.is_done() && !self.at(text) {
            self.skip();
        }
        self.since(start)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.at(text);
        self.pos.0 += u32::from(is_there);
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    pub fn identifier(&mut self) -> Result<Symbol> {
        if self.at_identifier() { Ok(self.bump().clone()) } else { Err(self.expected("a name")) }
    }

    /// Takes the group that the bracket `open` starts, and returns a cursor over its inside.
    pub fn group(&mut self, open: &str) -> Result<Self> {
        if !self.at(open) {
            return Err(self.missing(open));
        }
        let inside = Self { pos: self.pos.next(), end: self.tokens.closer(self.pos), ..*self };
        self.skip();
        Ok(inside)
    }

    /// Takes `{...}`, and returns its span with the braces.
    pub fn braces(&mut self) -> Result<Span> {
        let start = self.pos;
        self.group("{")?;
        Ok(self.since(start))
    }

    /// Fails if tokens are left, and then asks for the one that follows the span.
    pub fn finish(&self) -> Result<()> {
        match &self.tokens[self.end] {
            _ if self.is_done() => Ok(()),
            after if after.kind == TokenKind::End => Err(self.expected("nothing more")),
            after => Err(self.missing(&after.text)),
        }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let token = &self.tokens[self.pos];
        match token.kind {
            TokenKind::End => {
                Diagnostic::new(self.pos.previous(), format!("expected {what} after this"))
            }
            _ => Diagnostic::new(self.pos, format!("expected {what}, found `{}`", token.text)),
        }
    }

    /// A `;` is missing from the line that it would end, wherever the next token is.
    pub fn missing(&self, text: &str) -> Diagnostic {
        let before = self.pos.previous();
        if text == ";" && self.tokens[before].line != self.tokens[self.pos].line {
            return Diagnostic::new(
                before,
                format!("expected `;` after `{}`", self.previous_text()),
            );
        }
        self.expected(&format!("`{text}`"))
    }

    /// `[[` opens nothing else.
    pub fn at_attribute(&self) -> bool {
        self.keyword() == Some(Keyword::Attribute) || self.at("[") && self.ahead(1).at("[")
    }

    /// attributes: (`__attribute__((` list `))` | `[[` list `]]` | `alignas(...)` | ...)*
    pub fn attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.at_attribute() {
            let is_standard = self.at("[");
            let mut list = if is_standard {
                self.group("[")?.group("[")?
            } else if self.eat("__attribute__") {
                self.group("(")?.group("(")?
            } else {
                attributes.push(self.attribute()?);
                continue;
            };
            let mut common = if is_standard { "" } else { "gnu" };
            if list.eat("using") {
                common = list.bump();
                list.expect(":")?;
            }
            while !list.is_done() {
                if list.eat(",") {
                    continue;
                }
                let mut namespace = common;
                if list.ahead(1).at("::") {
                    (namespace, list) = (list.text(), list.ahead(2));
                }
                // Of the standard's own, one changes a program. nvcc ignores those of other compilers.
                let attribute = list.attribute()?;
                match namespace.trim_matches('_') {
                    "gnu" => attributes.push(attribute),
                    "" if &*attribute.name == "no_unique_address" => attributes.push(attribute),
                    _ => {}
                }
            }
        }
        Ok(attributes)
    }

    /// `auto` or `decltype(auto)`
    pub fn at_placeholder(&self) -> bool {
        self.at("auto") || self.at("decltype") && self.ahead(2).at("auto") && self.ahead(3).at(")")
    }

    /// Takes a [`Keyword::Specifier`], with the string of `extern` or the condition of `explicit`.
    pub fn specifier(&mut self, flags: &mut Flags) {
        let word = self.bump();
        match self.kind() {
            _ if &**word == "explicit" && self.at("(") => {
                flags.explicit_if = self.group("(").ok().map(|inside| inside.rest());
            }
            kind => {
                flags.set(word);
                *self = self.ahead((kind == TokenKind::String).into());
            }
        }
    }

    /// Takes attributes, and notes the specifiers among them, which is how CUDA spells its own.
    pub fn decorations(&mut self, flags: &mut Flags) -> Result<Vec<Attribute>> {
        let mut attributes = self.attributes()?;
        while self.keyword() == Some(Keyword::Specifier) {
            flags.set(self.bump());
            attributes.extend(self.attributes()?);
        }
        Ok(attributes)
    }

    /// attribute: word [`(` arguments `)`]
    fn attribute(&mut self) -> Result<Attribute> {
        if self.kind() != TokenKind::Word {
            return Err(self.expected("an attribute"));
        }
        let pos = self.pos;
        let name = match self.bump().trim_matches('_') {
            "alignas" => "aligned",
            name => name,
        };
        let arguments = if self.at("(") { Some(self.group("(")?.rest()) } else { None };
        Ok(Attribute { name: name.into(), pos, arguments })
    }

    /// After the keyword `operator`: takes its symbol, and returns the function's name as the index
    /// spells it. A conversion has no symbol.
    pub fn operator_name(&mut self) -> Option<Symbol> {
        let start = self.pos;
        match (self.text(), self.kind()) {
            ("new" | "delete", _) => {
                self.bump();
                if self.at("[") && self.ahead(1).at("]") {
                    self.skip();
                }
            }
            ("(" | "[", _) => self.skip(),
            (">", _) => {
                self.pos.0 += u32::from(self.touches(">"));
                self.pos.0 += 1 + u32::from(self.touches("="));
            }
            ("\"\"", _) => *self = self.ahead(2),
            ("::", _) => return None,
            (_, TokenKind::Punctuation | TokenKind::String) => self.skip(),
            _ => return None,
        }
        let symbol = self.since(start).positions().map(|pos| &*self.tokens[pos].text);
        Some(std::iter::once("operator").chain(symbol).collect::<String>().into())
    }

    /// Skips `noexcept`, `noexcept(...)` or `throw(...)`, if one is next.
    pub fn eat_exception_specification(&mut self) -> bool {
        let is_there = self.eat("noexcept") || self.eat("throw");
        if is_there && self.at("(") {
            self.skip();
        }
        is_there
    }
}
