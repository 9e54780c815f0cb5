//! Steps over brackets in tokens whose names are unknown.

use crate::front::token::{Pos, Span, Tokens};

impl Tokens {
    pub(super) fn text(&self, pos: Pos) -> &str {
        self.tokens.get(pos.0 as usize).map_or("", |token| &token.text)
    }

    pub(crate) fn all(&self) -> Span {
        Span { start: Pos(0), end: Pos(self.tokens.len() as u32 - 1) }
    }

    /// What follows the token at `pos`, or the brackets that it opens.
    pub(super) fn skip(&self, pos: Pos) -> Pos {
        self.closer(pos).next()
    }

    /// The tokens from `start` on that lie in no further brackets, up to the closing one.
    pub(super) fn level(&self, start: Pos) -> impl Iterator<Item = Pos> {
        std::iter::successors(Some(start), |&pos| (!self.ends_level(pos)).then(|| self.skip(pos)))
            .take_while(|&pos| !self.ends_level(pos))
    }

    fn ends_level(&self, pos: Pos) -> bool {
        matches!(self.text(pos), ")" | "]" | "}" | "")
    }

    /// The first of [`Self::level`] that is one of `texts`.
    pub(super) fn find(&self, start: Pos, texts: &[&str]) -> Option<Pos> {
        self.level(start).find(|&pos| texts.contains(&self.text(pos)))
    }

    /// As [`Self::skip`], and over template arguments too.
    pub(super) fn skip_with_angles(&self, pos: Pos) -> Pos {
        let close = if self.text(pos) == "<" { self.closing_angle(pos) } else { None };
        self.skip(close.unwrap_or(pos))
    }

    /// The first `text` outside all brackets and template arguments, or else the end of `span`.
    pub(super) fn separator(&self, span: Span, text: &str) -> Pos {
        let mut pos = span.start;
        while pos < span.end && self.text(pos) != text {
            pos = self.skip_with_angles(pos);
        }
        pos.min(span.end)
    }

    /// What lies between the commas of a list.
    pub(super) fn split(&self, list: Span) -> impl Iterator<Item = Span> {
        let element = move |start| {
            (start < list.end)
                .then(|| Span { start, end: self.separator(Span { start, end: list.end }, ",") })
        };
        std::iter::successors(element(list.start), move |last| element(last.end.next()))
    }

    /// What lies between the bracket at `open` and its closer.
    pub(super) fn inside(&self, open: Pos) -> Span {
        Span { start: open.next(), end: self.closer(open) }
    }

    /// The bracket that the one at `close` closes.
    pub(super) fn opener(&self, close: Pos) -> Pos {
        (0..close.0).rev().map(Pos).find(|&pos| self.closer(pos) == close).unwrap_or(close)
    }

    /// The `>` of the template arguments at `open`. There is none if `<` is an operator.
    pub(super) fn closing_angle(&self, open: Pos) -> Option<Pos> {
        let mut depth = 0;
        for pos in self.level(open) {
            match self.text(pos) {
                "<" if self.may_open_arguments(pos) => depth += 1,
                ">" if self.may_close_arguments(pos) => depth -= 1,
                "=" if !self.starts_comparison(pos.previous()) => return None,
                ";" => return None,
                _ => {}
            }
            if depth == 0 {
                return (pos != open).then_some(pos);
            }
        }
        None
    }

    /// The `<` of the template arguments that end at `close`.
    pub(super) fn opening_angle(&self, close: Pos) -> Option<Pos> {
        let (mut pos, mut depth) = (close, 0);
        while pos.0 > 0 {
            match self.text(pos) {
                ">" if self.may_close_arguments(pos) => depth += 1,
                "<" if self.may_open_arguments(pos) => depth -= 1,
                ")" | "]" | "}" => pos = self.opener(pos),
                "(" | "[" | "{" | ";" => return None,
                _ => {}
            }
            if depth == 0 {
                return (pos != close).then_some(pos);
            }
            pos = pos.previous();
        }
        None
    }

    fn may_open_arguments(&self, pos: Pos) -> bool {
        let before = &self[pos.previous()];
        before.is_identifier() || before.text.ends_with("_cast") || &*before.text == "template"
    }

    fn may_close_arguments(&self, pos: Pos) -> bool {
        !self.starts_comparison(pos)
    }

    /// Whether `>=` starts here, which is two tokens.
    fn starts_comparison(&self, pos: Pos) -> bool {
        self.text(pos) == ">"
            && self.text(pos.next()) == "="
            && self[pos].touches(&self[pos.next()])
    }
}
