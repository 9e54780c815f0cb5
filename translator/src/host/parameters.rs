//! Finds the parameters of a function and their names, without knowing which names are types.

use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Span, Tokens};

pub struct Parameter {
    /// Its name; if it has none, the token before which a name would stand.
    pub name: Pos,
    pub is_named: bool,
    pub is_pack: bool,
    /// The `=`, `,` or `)` after its declarator.
    pub end: Pos,
}

/// The `(` of the parameters of the function whose name starts at `name`.
pub fn list_after(tokens: &Tokens, name: Pos) -> Option<Pos> {
    let mut pos = name.next();
    if tokens.text(name) == "operator" {
        pos = tokens.skip(pos);
    } else if tokens.text(pos) == "<" {
        pos = tokens.closing_angle(pos)?.next();
    }
    // The name may stand in parentheses, to keep a macro from expanding.
    while tokens.text(pos) == ")" {
        pos = pos.next();
    }
    tokens.find(pos, &["("])
}

/// The parameters between the parentheses at `open`, less C's `...`.
pub fn split(tokens: &Tokens, open: Pos) -> Vec<Parameter> {
    let is_parameter = |span: &Span| {
        span.start.next() != span.end || !matches!(tokens.text(span.start), "void" | "...")
    };
    let declaration = |span: Span| Span { start: span.start, end: tokens.separator(span, "=") };
    tokens
        .split(tokens.inside(open))
        .filter(is_parameter)
        .map(|span| read(tokens, declaration(span)))
        .collect()
}

/// Reads one declaration without its default. The first name is its type, and the second its own.
pub fn read(tokens: &Tokens, span: Span) -> Parameter {
    let (mut pos, mut has_type, mut is_pack) = (span.start, false, false);
    while pos < span.end {
        let (token, next) = (&tokens[pos], tokens.text(pos.next()));
        pos = match (token.keyword, &*token.text) {
            (Some(Keyword::Attribute), _) => tokens.skip(pos.next()),
            (_, "[") if next == "[" => tokens.skip(pos),
            (_, "decltype" | "__typeof__") => {
                has_type = true;
                tokens.skip(pos.next())
            }
            (Some(keyword), _) => {
                has_type |= keyword == Keyword::Type;
                pos.next()
            }
            (_, "(") if opens_declarator(tokens, pos) => pos.next(),
            (_, "*" | "&" | "&&" | "::") => pos.next(),
            (_, "<") => tokens.skip_with_angles(pos),
            (_, "...") => {
                is_pack = true;
                pos.next()
            }
            _ if token.is_identifier() && (!has_type || continues_type(tokens, pos)) => {
                has_type = true;
                pos.next()
            }
            _ => break,
        };
    }
    let is_named = pos < span.end && tokens[pos].is_identifier();
    Parameter { name: pos, is_named, is_pack, end: span.end }
}

/// Whether it is the first parenthesis of `(*f)(int)` or `(C::*m)`, and not a list of parameters.
fn opens_declarator(tokens: &Tokens, open: Pos) -> bool {
    matches!(tokens.text(open.next()), "*" | "&")
        || tokens.level(open.next()).any(|p| tokens.text(p) == "::" && tokens.text(p.next()) == "*")
}

fn continues_type(tokens: &Tokens, name: Pos) -> bool {
    matches!(tokens.text(name.previous()), "::" | "template")
        || matches!(tokens.text(name.next()), "::" | "<")
}
