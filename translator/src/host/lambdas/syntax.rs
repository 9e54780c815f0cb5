//! Recognises a lambda among tokens whose names are unknown.

use crate::front::token::{Pos, Span, TokenKind, Tokens};

/// The parts of a lambda, each by its opening bracket.
#[derive(Clone, Copy)]
pub struct Lambda {
    pub introducer: Pos,
    pub parameters: Option<Pos>,
    pub body: Pos,
    /// It says `__device__`.
    pub is_for_device: bool,
}

/// One entry of `[=, *this, n = 2 * m]`.
pub enum Capture {
    /// `&` or `&name`, at its `&`.
    Reference(Pos),
    /// `*this`
    Object,
    Initialized {
        name: Pos,
        value: Span,
    },
    /// `=`, `this` or a name: what the body uses says as much.
    Copy,
}

impl Lambda {
    pub fn at(tokens: &Tokens, introducer: Pos) -> Option<Self> {
        if tokens.text(introducer) != "[" || !starts_operand(tokens, introducer) {
            return None;
        }
        let after = tokens.skip(introducer);
        let first = tokens
            .level(after)
            .find(|&pos| !matches!(tokens.text(pos), "__host__" | "__device__"))?;
        if !matches!(tokens.text(first), "(" | "{" | "mutable") {
            return None;
        }
        let body = tokens.find(first, &["{", ";", "="]).filter(|&pos| tokens.text(pos) == "{")?;
        let is_for_device = tokens.find(after, &["__device__", "{"]) != Some(body);
        Some(Self {
            introducer,
            parameters: (tokens.text(first) == "(").then_some(first),
            body,
            is_for_device,
        })
    }

    pub fn span(&self, tokens: &Tokens) -> Span {
        Span { start: self.introducer, end: tokens.skip(self.body) }
    }

    pub fn block(&self, tokens: &Tokens) -> Span {
        Span { start: self.body, end: tokens.skip(self.body) }
    }

    /// All between the captures and the body.
    pub fn signature(&self, tokens: &Tokens) -> Span {
        Span { start: tokens.skip(self.introducer), end: self.body }
    }

    pub fn captures(&self, tokens: &Tokens) -> Vec<Capture> {
        let capture = |Span { start, end }| match (tokens.text(start), tokens.text(start.next())) {
            ("&", _) => Capture::Reference(start),
            ("*", "this") => Capture::Object,
            (_, "=") => Capture::Initialized {
                name: start,
                value: Span { start: start.next().next(), end },
            },
            (_, "(" | "{") => {
                Capture::Initialized { name: start, value: tokens.inside(start.next()) }
            }
            _ => Capture::Copy,
        };
        tokens.split(tokens.inside(self.introducer)).map(capture).collect()
    }
}

/// Whether a `[` here is no subscript, bound or attribute.
fn starts_operand(tokens: &Tokens, open: Pos) -> bool {
    let before = &tokens[open.previous()];
    let follows_operand = match before.kind {
        TokenKind::Word => !matches!(&*before.text, "return" | "else" | "do"),
        TokenKind::Punctuation => matches!(&*before.text, "]" | "[" | ">" | "*"),
        _ => true,
    };
    // After `)` it may be either: `if (c) [] { ... }();` or `f()[i]`. The rest of it tells.
    !follows_operand && tokens.text(open.next()) != "["
}
