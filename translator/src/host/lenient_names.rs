//! Respells the names that nvcc takes and GCC refuses.
//!
//! ```text
//! struct Tile { using Layout = Layout<4>; };        struct Tile { using Layout = ::a::Layout<4>; };
//! template <> struct ::a::Rank<float> {};           template <> struct a::Rank<float> {};
//! ```

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::edits::Edits;
use crate::front::Unit;
use crate::front::item::{ClassHead, Item, ItemKind};
use crate::front::token::Symbol;

pub fn rewrite(unit: &Unit, edits: &mut Edits) {
    let mut walk = Walk { unit, edits, namespaces: vec!["::".into()], types: FxHashSet::default() };
    walk.namespace(&unit.items, 1);
}

/// Whether GCC's only errors are that a member takes a name which its class has used for something
/// else. [`rewrite`] prevents just the common form of that, which saves a second compilation.
pub fn only_changes_meaning(messages: &str) -> bool {
    let mut errors = messages.lines().filter(|line| line.contains("error: ")).peekable();
    errors.peek().is_some() && errors.all(|line| line.contains(" changes meaning of "))
}

struct Walk<'a, 't> {
    unit: &'a Unit,
    edits: &'a mut Edits<'t>,
    /// The qualifier of each namespace that we are in, outermost first.
    namespaces: Vec<Symbol>,
    /// The types that have been declared so far, each with its namespace's qualifier.
    types: FxHashSet<(Symbol, Symbol)>,
}

impl Walk<'_, '_> {
    /// The items are also members of the `owners - 1` namespaces around an inline one.
    fn namespace(&mut self, items: &[Rc<Item>], owners: usize) {
        for item in items {
            match &item.kind {
                ItemKind::Namespace { items, is_inline } => {
                    let outer = self.namespaces.last().cloned().unwrap_or_default();
                    let is_named = !item.name.is_empty();
                    let own = format!("{outer}{}{}", item.name, if is_named { "::" } else { "" });
                    self.namespaces.push(own.into());
                    self.namespace(items, if *is_inline || !is_named { owners + 1 } else { 1 });
                    self.namespaces.pop();
                }
                ItemKind::Function(..) | ItemKind::Variable(_) => {}
                _ if item.qualifier.is_some() => {}
                _ => {
                    let owners = self.namespaces.iter().rev().take(owners);
                    self.types.extend(owners.map(|it| (it.clone(), item.name.clone())));
                }
            }
            if let ItemKind::Class(head) = &item.kind {
                self.class(item, head, &[]);
            }
        }
    }

    /// `outer` are the members of the classes around it.
    fn class(&mut self, item: &Item, head: &ClassHead, outer: &[Rc<Item>]) {
        if let Some(qualifier) = item.qualifier {
            if head.body.is_some() && self.unit.tokens.text(qualifier.start) == "::" {
                self.edits.replace(qualifier.start, "");
            }
            return;
        }
        // A base may be what gives a name its meaning.
        if !head.bases.is_empty() {
            return;
        }
        let members = self.unit.members(head).unwrap_or_default();
        for member in &members {
            match &member.kind {
                ItemKind::Class(head) => self.class(member, head, &[outer, &members].concat()),
                _ if outer.iter().any(|it| it.name == member.name) => {}
                _ => self.member(member, &members),
            }
        }
    }

    fn member(&mut self, member: &Item, all: &[Rc<Item>]) {
        let (tokens, name) = (&self.unit.tokens, &member.name);
        let ty = match member.kind {
            ItemKind::Alias { target } => target,
            ItemKind::Typedef(declared)
            | ItemKind::Variable(declared)
            | ItemKind::Function(declared, _)
                if !member.is_friend =>
            {
                declared.specifiers
            }
            _ => return,
        };
        for pos in ty.positions().filter(|&pos| tokens[pos].text == *name) {
            let is_bare = !matches!(tokens.text(pos.previous()), "::" | "." | "->" | "template");
            let is_first = all.iter().all(|it| it.name != *name || it.pos >= member.pos);
            let is_defined = ty.positions().any(|pos| tokens.text(pos) == "{");
            let declares = |it: &&Symbol| self.types.contains(&((*it).clone(), name.clone()));
            let namespace = self.namespaces.iter().rev().find(declares);
            if let Some(namespace) = namespace.filter(|_| is_bare && is_first && !is_defined) {
                self.edits.prepend(pos, namespace);
            }
        }
    }
}
