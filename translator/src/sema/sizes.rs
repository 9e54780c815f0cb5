//! Tells `size_t` from the integer type that it stands for, which only a declaration's syntax can.

use super::Sema;
use super::classes::ClassId;
use super::functions::InstanceId;
use super::names::ScopeId;
use crate::front::ast::{Type, TypeKind, Word};
use crate::front::item::{Item, ItemKind};
use crate::front::token::Pos;

/// Typedefs are followed this far, since one may name itself.
const MOST_ALIASES: usize = 16;

impl Sema<'_> {
    /// Whether a kernel's parameter is written with `size_t`, under any pointers and arrays.
    pub(super) fn parameter_is_size(&mut self, kernel: InstanceId, name: Pos) -> bool {
        let (decl, scope) = (self.instances[kernel].decl, self.instances[kernel].scope);
        self.function_syntax(decl).is_ok_and(|syntax| {
            syntax.parameters.iter().any(|it| it.pos == name && self.is_size(&it.ty, scope))
        })
    }

    pub(super) fn field_is_size(&mut self, class: ClassId, name: Pos) -> bool {
        let Ok(Some(definition)) = self.definition(class) else { return false };
        let mut named = definition.members.iter().filter(|it| it.pos == name);
        named.any(|item| self.item_is_size(item, definition.scope))
    }

    pub(super) fn variable_is_size(&mut self, name: Pos) -> bool {
        let found = self.device_items.iter().find(|it| it.1.pos == name).cloned();
        found.is_some_and(|(scope, item)| self.item_is_size(&item, scope))
    }

    fn item_is_size(&mut self, item: &Item, scope: ScopeId) -> bool {
        let ItemKind::Variable(declared) = &item.kind else { return false };
        self.parse_declared(item, declared, scope).is_ok_and(|it| self.is_size(&it.ty, scope))
    }

    fn is_size(&self, ty: &Type, scope: ScopeId) -> bool {
        match &ty.kind {
            TypeKind::Qualified(_, inner)
            | TypeKind::Pointer(inner)
            | TypeKind::LvalueReference(inner)
            | TypeKind::Array(inner, _) => self.is_size(inner, scope),
            TypeKind::Named(name) => {
                match (name.segments.last().map(|it| &it.word), name.segments.len()) {
                    (Some(Word::Plain(word)), 1) => {
                        let aliases =
                            std::iter::successors(Some(&**word), |it| self.aliased(it, scope));
                        aliases.take(MOST_ALIASES).any(|it| it == "size_t")
                    }
                    (Some(Word::Plain(word)), _) => &**word == "size_t",
                    _ => false,
                }
            }
            _ => false,
        }
    }

    /// The last name in the type that a typedef or an alias stands for.
    fn aliased(&self, name: &str, scope: ScopeId) -> Option<&str> {
        if self.bound_in_chain(scope, name).is_some() {
            return None;
        }
        let item = self.chain(scope).find_map(|it| self.items_named(it, name).pop())?;
        let span = match &item.kind {
            ItemKind::Typedef(declared) => declared.specifiers,
            ItemKind::Alias { target } => *target,
            _ => return None,
        };
        let tokens = span.positions().map(|pos| &self.unit.tokens[pos]);
        let last = tokens.rev().find(|it| it.is_identifier() || &*it.text == ">")?;
        Some(&last.text)
    }
}
