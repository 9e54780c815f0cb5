//! Finds the calls of a library whose headers are missing, by how its names begin.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Tokens};

pub(super) fn is_users(tokens: &Tokens, pos: Pos) -> bool {
    tokens.files.get(tokens[pos].file as usize).is_some_and(|it| !it.is_system)
}

/// Whether a name follows what may be a type.
pub(super) fn may_be_declared_at(tokens: &Tokens, name: Pos) -> bool {
    let mut before = (0..name.0).rev().map(Pos);
    before.find(|&pos| !matches!(tokens.text(pos), "*" | "&" | "const")).is_some_and(|pos| {
        tokens[pos].is_identifier()
            || tokens[pos].keyword == Some(Keyword::Type)
            || tokens.text(pos) == ">"
    })
}

/// The end of a name, with its scopes and its template arguments.
pub(super) fn name_end(tokens: &Tokens, mut pos: Pos) -> Pos {
    loop {
        pos = pos.next();
        if tokens.text(pos) == "<" {
            pos = tokens.closing_angle(pos).map_or(pos, Pos::next);
        }
        if tokens.text(pos) != "::" || !tokens[pos.next()].is_identifier() {
            return pos;
        }
        pos = pos.next();
    }
}

/// The functions that the user's code calls, and that it never declares. Each is a plain name, or one
/// whose outermost namespace is never declared.
pub fn undeclared_calls(tokens: &Tokens) -> BTreeSet<String> {
    let (mut is_declared, mut calls) = (FxHashMap::default(), BTreeSet::new());
    for pos in tokens.all().positions().filter(|&pos| tokens[pos].is_identifier()) {
        let (before, is_scope) = (tokens.text(pos.previous()), tokens.text(pos.next()) == "::");
        let is_inner = before == "::" && tokens[pos.previous().previous()].is_identifier();
        if is_inner || matches!(before, "." | "->") {
            continue;
        }
        let declares = || {
            !is_users(tokens, pos)
                || before == "namespace"
                || tokens[pos.previous()].keyword == Some(Keyword::Tag)
                || !is_scope && may_be_declared_at(tokens, pos)
        };
        if *is_declared.entry(tokens.text(pos)).or_insert_with(declares) {
            continue;
        }
        if tokens.text(name_end(tokens, pos)) == "(" {
            let scoped = |it: &Pos| (tokens.text(it.next()) == "::").then(|| it.next().next());
            let words = std::iter::successors(Some(pos), scoped).map(|it| tokens.text(it));
            calls.insert(Vec::from_iter(words).join("::"));
        }
    }
    calls
}
