//! Refuses an argument whose text could name two things.
//!
//! No text can name an anonymous namespace. So where one declares a name that the namespace around
//! it declares too, sema would take the outer one, whichever the host meant.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::records::Record;
use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::item::{Item, ItemKind};

/// Qualified names, as an argument spells them: of what an anonymous namespace holds, and the rest.
#[derive(Default)]
struct Names {
    hidden: FxHashSet<String>,
    open: FxHashSet<String>,
}

pub fn check(unit: &Unit, records: &[Record]) -> Vec<Diagnostic> {
    let mut names = Names::default();
    names.add(&unit.items, "", false);
    let mut errors = Vec::new();
    for name in names.hidden.intersection(&names.open) {
        let message = format!(
            "this is instantiated with `{name}`, which an anonymous namespace declares too"
        );
        let users = records
            .iter()
            .filter(|r| r.arguments.iter().flatten().any(|text| mentions(text, name)));
        errors.extend(
            users.map(|r| {
                Diagnostic::new(r.definition.name, &message).help("rename one of the two")
            }),
        );
    }
    errors
}

impl Names {
    fn add(&mut self, items: &[Rc<Item>], scope: &str, is_hidden: bool) {
        for item in items {
            let name = format!("{scope}::{}", item.name);
            match &item.kind {
                ItemKind::Namespace { items, .. } if item.name.is_empty() => {
                    self.add(items, scope, true)
                }
                ItemKind::Namespace { items, .. } => self.add(items, &name, is_hidden),
                _ if item.name.is_empty()
                    || item.qualifier.is_some()
                    || item.arguments.is_some() => {}
                _ => drop(if is_hidden { &mut self.hidden } else { &mut self.open }.insert(name)),
            }
        }
    }
}

/// Whether `text` holds `name`, or a member of it.
fn mentions(text: &str, name: &str) -> bool {
    let mut paths = text.split(|letter: char| !(letter.is_alphanumeric() || "_:".contains(letter)));
    paths.any(|path| {
        path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    })
}
