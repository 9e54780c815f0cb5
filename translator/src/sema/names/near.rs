//! Suggests the name that a misspelt one may mean.

use super::{Entity, Entry, ScopeId};
use crate::diagnostic::SUGGESTION;
use crate::front::item::ItemKind;
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::error::Error;

/// A name may differ by one edit for each so many of its letters.
const LETTERS_PER_EDIT: usize = 4;
const SHORTEST_GUESSED: usize = 3;

/// How far apart two names are, if they are near. Case counts only between names that are as near.
fn distance(word: &str, name: &str) -> Option<(usize, usize)> {
    let most =
        if word.len() < SHORTEST_GUESSED { 0 } else { (word.len() / LETTERS_PER_EDIT).max(1) };
    if word == name || word.len().abs_diff(name.len()) > most {
        return None;
    }
    let edits = strsim::osa_distance(&word.to_lowercase(), &name.to_lowercase());
    (edits <= most).then(|| (edits, strsim::osa_distance(word, name)))
}

impl Sema<'_> {
    /// For a word that nothing in `scope` or around it declares.
    pub(in crate::sema) fn suggest_around(
        &mut self,
        error: Error,
        word: &str,
        scope: ScopeId,
    ) -> Error {
        let scopes = self.chain(scope).collect();
        self.suggest(error, word, scopes)
    }

    /// For a word that is no member of a namespace or a class.
    pub(super) fn suggest_within(&mut self, error: Error, word: &str, container: &Entity) -> Error {
        let scope = match (container, self.container_class(container)) {
            (&Entity::Namespace(namespace), _) => Some(namespace),
            (_, Some(class)) => self.definition(class).ok().flatten().map(|it| it.scope),
            _ => None,
        };
        self.suggest(error, word, Vec::from_iter(scope))
    }

    fn suggest(&mut self, error: Error, word: &str, mut scopes: Vec<ScopeId>) -> Error {
        // Nobody will read it.
        if self.substitution.is_some() {
            return error;
        }
        for class in Vec::from_iter(scopes.iter().filter_map(|&it| self.class_at(it))) {
            for base in self.with_all_bases(class).unwrap_or_default() {
                scopes.extend(self.definition(base).ok().flatten().map(|it| it.scope));
            }
        }
        let pos = error.diagnostic.pos;
        let near = scopes.iter().enumerate().flat_map(|(depth, &scope)| {
            let names = self.names_in(scope, pos).into_iter();
            names.filter_map(move |name| Some((distance(word, name)?, depth, name)))
        });
        match near.min() {
            Some((_, _, name)) => error.help(format!("{SUGGESTION} `{name}`?")),
            None => error,
        }
    }

    /// Those that code at `pos` can see, less functions unless it is a call. It resolves none.
    fn names_in(&self, scope: ScopeId, pos: Pos) -> Vec<&str> {
        let bound = self.scopes[scope].bound.iter().filter(|it| it.1.0 <= pos);
        let mut names: Vec<&str> = bound.map(|it| &**it.0).collect();
        let Some(table) = self.scopes[scope].table.map(|it| &self.tables[it]) else { return names };
        let next = self.unit.tokens.tokens.get(pos.next().0 as usize);
        let is_called = next.is_some_and(|it| matches!(&*it.text, "(" | "<" | "<<<"));
        let is_visible =
            |(Entry::Item(item) | Entry::Enumerator(item, _) | Entry::Within(item)): &Entry| {
                let fits = is_called || !matches!(item.kind, ItemKind::Function(..));
                fits && (item.pos < pos || self.class_at(scope).is_some())
            };
        names.extend(
            table.entries.iter().filter(|it| it.1.iter().any(is_visible)).map(|it| &**it.0),
        );
        names.extend(table.transparent.iter().flat_map(|&inner| self.names_in(inner, pos)));
        names
    }
}
