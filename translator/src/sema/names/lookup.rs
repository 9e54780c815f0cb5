//! Finds what a name means: in a scope and those around it, in a namespace, or in a class.
//!
//! Every declaration is indexed before any is resolved, so lookups carry the position of the use
//! and pass over what is declared after it.

use std::rc::Rc;

use super::{Entity, Entry, ScopeId, ScopeKind};
use crate::front::item::{Item, ItemKind};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::error::{Result, invalid};
use crate::sema::functions::DeclId;
use crate::sema::templates::Arg;
use crate::sema::types::{Ty, TypeKind};

const ANYWHERE: Pos = Pos(u32::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::sema) enum LookupKind {
    Anything,
    /// Before `::`: a namespace, a type or a template.
    Container,
    /// After `struct` or `enum`.
    Tag,
}

impl LookupKind {
    fn admits_item(self, item: &Item) -> bool {
        match item.kind {
            ItemKind::Class(_) | ItemKind::Enum(_) | ItemKind::Using { .. } => true,
            ItemKind::Function(..) | ItemKind::Variable(_) | ItemKind::Concept(_) => {
                self == Self::Anything
            }
            _ => self != Self::Tag,
        }
    }

    fn admits(self, entity: &Entity) -> bool {
        self == Self::Anything || !is_value(&entity.clone().element())
    }
}

fn is_value(entity: &Entity) -> bool {
    use Entity::*;
    matches!(
        entity,
        Functions(_)
            | Variable(_)
            | Field(..)
            | Enumerator(..)
            | Constant(..)
            | Local(_)
            | ValueParam(_)
    )
}

/// Joins two meanings of one name: functions overload, and a value hides a type.
pub(super) fn merge(known: Option<Entity>, found: Option<Entity>) -> Option<Entity> {
    match (known, found) {
        (Some(Entity::Functions(first)), Some(Entity::Functions(second))) => {
            let new = second.iter().filter(|decl| !first.contains(decl));
            Some(Entity::Functions(first.iter().chain(new).copied().collect()))
        }
        (Some(known), Some(found)) if is_value(&found) && !is_value(&known) => Some(found),
        (known, found) => known.or(found),
    }
}

/// Whether an item only specialises a template that another item declares.
pub(in crate::sema) fn is_specialization(item: &Item) -> bool {
    item.arguments.is_some() || item.templates.last().is_some_and(|header| header.is_empty())
}

/// The namespaces and classes in which the arguments of a call make us look.
#[derive(Default)]
struct Associated {
    namespaces: Vec<ScopeId>,
    classes: Vec<ClassId>,
    seen: rustc_hash::FxHashSet<(Ty, bool)>,
}

impl Sema<'_> {
    pub(in crate::sema) fn lookup_unqualified(
        &mut self,
        from: ScopeId,
        name: &str,
        pos: Pos,
        wanted: LookupKind,
    ) -> Result<Option<Entity>> {
        let mut sees_whole_class = false;
        let mut nominated = Vec::new();
        let mut next = Some(from);
        while let Some(scope) = next {
            next = self.scopes[scope].parent;
            let mut found = match self.scopes[scope].kind {
                ScopeKind::Class(class) => {
                    let before = if sees_whole_class { ANYWHERE } else { pos };
                    self.lookup_in_class(class, name, before, wanted, false)?
                }
                ScopeKind::Function => {
                    sees_whole_class = true;
                    self.lookup_here(scope, name, pos, wanted)?
                }
                _ => self.lookup_here(scope, name, pos, wanted)?,
            };
            self.nominate(scope, pos, &mut nominated)?;
            // What a directive nominates appears in the nearest namespace that holds both.
            if self.is_namespace(scope) {
                for &namespace in &nominated {
                    if self.chain(namespace).any(|outer| outer == scope) {
                        found = merge(found, self.lookup_here(namespace, name, pos, wanted)?);
                    }
                }
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Adds the namespaces that a scope makes visible, and those that they do.
    fn nominate(&mut self, scope: ScopeId, pos: Pos, nominated: &mut Vec<ScopeId>) -> Result<()> {
        let Some(table) = self.scopes[scope].table else { return Ok(()) };
        let mut found = self.tables[table].transparent.clone();
        for directive in self.tables[table].directives.clone() {
            if directive.pos < pos
                && let Some(Entity::Namespace(namespace)) = self.entity_of(scope, &directive)?
            {
                found.push(namespace);
            }
        }
        for namespace in found {
            if !nominated.contains(&namespace) {
                nominated.push(namespace);
                self.nominate(namespace, pos, nominated)?;
            }
        }
        Ok(())
    }

    pub(in crate::sema) fn lookup_in_namespace(
        &mut self,
        namespace: ScopeId,
        name: &str,
        pos: Pos,
        wanted: LookupKind,
    ) -> Result<Option<Entity>> {
        let mut found = None;
        for scope in self.with_inline_namespaces(namespace) {
            found = merge(found, self.lookup_here(scope, name, pos, wanted)?);
        }
        if found.is_none() {
            let mut nominated = Vec::new();
            self.nominate(namespace, pos, &mut nominated)?;
            for scope in nominated {
                found = merge(found, self.lookup_here(scope, name, pos, wanted)?);
            }
        }
        Ok(found)
    }

    fn with_inline_namespaces(&self, namespace: ScopeId) -> Vec<ScopeId> {
        let children =
            self.scopes[namespace].table.iter().flat_map(|&table| &self.tables[table].transparent);
        let inline = children.filter(|&&child| {
            matches!(self.scopes[child].kind, ScopeKind::Namespace { is_inline: true, .. })
        });
        [namespace]
            .into_iter()
            .chain(inline.flat_map(|&child| self.with_inline_namespaces(child)))
            .collect()
    }

    pub(in crate::sema) fn lookup_member(
        &mut self,
        class: ClassId,
        name: &str,
        wanted: LookupKind,
    ) -> Result<Option<Entity>> {
        self.lookup_in_class(class, name, ANYWHERE, wanted, true)
    }

    fn lookup_in_class(
        &mut self,
        class: ClassId,
        name: &str,
        before: Pos,
        wanted: LookupKind,
        in_dependent_bases: bool,
    ) -> Result<Option<Entity>> {
        let Some(definition) = self.definition(class)? else { return Ok(None) };
        if name == "operator=" {
            return Ok(Some(Entity::Functions(self.assignment_operators(class)?)));
        }
        if let Some(found) = self.lookup_here(definition.scope, name, before, wanted)? {
            return Ok(Some(found));
        }
        if *self.classes[class].name == *name {
            return Ok(Some(Entity::InjectedClass(class)));
        }
        if self.has_virtual_bases(class)? {
            return self.lookup_dominant(class, name, wanted, in_dependent_bases);
        }
        let mut found = None;
        for base in
            self.bases(class)?.iter().filter(|base| in_dependent_bases || !base.is_dependent)
        {
            match (&found, self.lookup_member(base.class, name, wanted)?) {
                (None, inherited) => found = inherited,
                // All bases lend their conversions.
                (Some(first), Some(second))
                    if !name.starts_with('<') && !self.is_same_member(first, &second) =>
                {
                    return invalid(
                        self.classes[class].pos,
                        format!("more than one base has a member `{name}`"),
                    );
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// A class hides what its virtual base declares, also where another path leads to that base.
    fn lookup_dominant(
        &mut self,
        class: ClassId,
        name: &str,
        wanted: LookupKind,
        in_dependent_bases: bool,
    ) -> Result<Option<Entity>> {
        let mut bases = Vec::new();
        for base in self.bases(class)?.iter().filter(|it| in_dependent_bases || !it.is_dependent) {
            bases.extend(self.with_all_bases(base.class)?);
        }
        for base in self.derived_first(bases, |&it| it)? {
            let Some(definition) = self.definition(base)? else { continue };
            if let Some(found) = self.lookup_here(definition.scope, name, Pos(u32::MAX), wanted)? {
                return Ok(Some(found));
            }
            if *self.classes[base].name == *name {
                return Ok(Some(Entity::InjectedClass(base)));
            }
        }
        Ok(None)
    }

    /// The names of two instances of one template pass for one, as the name of that template.
    fn is_same_member(&self, a: &Entity, b: &Entity) -> bool {
        match (a, b) {
            (Entity::Type(a), Entity::Type(b)) => a == b,
            (Entity::InjectedClass(_), Entity::InjectedClass(_)) => true,
            (Entity::Type(ty), Entity::InjectedClass(class))
            | (Entity::InjectedClass(class), Entity::Type(ty)) => {
                self.class_of(*ty) == Some(*class)
            }
            (Entity::Template(a), Entity::Template(b)) => a == b,
            (Entity::Functions(a), Entity::Functions(b)) => a == b,
            (Entity::Variable(a), Entity::Variable(b)) => a == b,
            (Entity::Field(a, _), Entity::Field(b, _)) => a == b,
            (Entity::Enumerator(a, _), Entity::Enumerator(b, _)) => a == b,
            _ => false,
        }
    }

    /// Looks in one scope alone.
    pub(in crate::sema) fn lookup_here(
        &mut self,
        scope: ScopeId,
        name: &str,
        before: Pos,
        wanted: LookupKind,
    ) -> Result<Option<Entity>> {
        if let Some((from, entity)) = self.scopes[scope].bound.get(name)
            && *from <= before
            && wanted.admits(entity)
        {
            return Ok(Some(entity.clone()));
        }
        let Some(table) = self.scopes[scope].table.map(|it| &self.tables[it]) else {
            return Ok(None);
        };
        let (entries, enums) =
            (table.entries.get(name).cloned().unwrap_or_default(), table.enums.clone());
        let mut found = None;
        for using in enums.iter().filter(|it| it.pos < before && wanted == LookupKind::Anything) {
            if let Some(Entity::Type(ty)) = self.entity_of(scope, using)?
                && let Some(id) = self.enum_of(ty)
            {
                found = merge(found, self.enumerator_named(id, name)?);
            }
        }
        for entry in entries {
            let entity = match &entry {
                Entry::Item(item) => {
                    let is_settled = matches!(found, Some(Entity::Type(_) | Entity::Template(_)))
                        && !matches!(item.kind, ItemKind::Function(..) | ItemKind::Variable(_));
                    if is_settled
                        || item.pos > before
                        || item.is_friend
                        || is_specialization(item)
                        || !wanted.admits_item(item)
                    {
                        continue;
                    }
                    self.entity_of(scope, item)?
                }
                _ if wanted != LookupKind::Anything => continue,
                Entry::Enumerator(item, index) => {
                    self.visible_enumerator(scope, item, *index, before)?
                }
                Entry::Within(item) => match self.entity_of(scope, item)? {
                    Some(Entity::Type(ty)) => match self.class_of(ty) {
                        Some(class) => self.lookup_member(class, name, wanted)?,
                        None => None,
                    },
                    _ => None,
                },
            };
            found = merge(found, entity.filter(|entity| wanted.admits(entity)));
        }
        Ok(found)
    }

    fn visible_enumerator(
        &mut self,
        scope: ScopeId,
        item: &Rc<Item>,
        index: usize,
        before: Pos,
    ) -> Result<Option<Entity>> {
        let ItemKind::Enum(head) = &item.kind else { return Ok(None) };
        let pos = head.enumerators.as_deref().unwrap_or_default()[index].pos;
        if pos > before || self.hidden.contains(&(scope, pos)) {
            return Ok(None);
        }
        Ok(match self.entity_of(scope, item)? {
            Some(Entity::Type(ty)) => self.enum_of(ty).map(|id| Entity::Enumerator(id, index)),
            _ => None,
        })
    }

    /// Argument-dependent lookup. A template's body sees all of the unit, as it does from its
    /// point of instantiation.
    pub(in crate::sema) fn lookup_by_arguments(
        &mut self,
        name: &str,
        types: &[Ty],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Vec<DeclId>> {
        let before = if self.is_templated(scope) { ANYWHERE } else { pos };
        let mut associated = Associated::default();
        for &ty in types {
            self.associate(ty, true, &mut associated)?;
        }
        let mut found = Vec::new();
        for namespace in associated.namespaces {
            for scope in self.with_inline_namespaces(namespace) {
                if let Some(Entity::Functions(decls)) =
                    self.lookup_here(scope, name, before, LookupKind::Anything)?
                {
                    found.extend(decls.iter());
                }
            }
        }
        for class in associated.classes {
            let Some(definition) = self.definition(class)? else { continue };
            for item in self.items_named(definition.scope, name) {
                if item.is_friend
                    && item.qualifier.is_none()
                    && !is_specialization(&item)
                    && let Some(Entity::Functions(decls)) =
                        self.entity_of(definition.scope, &item)?
                {
                    found.extend(decls.iter());
                }
            }
        }
        Ok(found)
    }

    fn associate(&mut self, ty: Ty, with_bases: bool, associated: &mut Associated) -> Result<()> {
        if !associated.seen.insert((ty.unqualified(), with_bases)) {
            return Ok(());
        }
        match *self.kind(ty) {
            TypeKind::Pointer(inner)
            | TypeKind::Reference(inner, _)
            | TypeKind::Array(inner, _) => {
                self.associate(inner, with_bases, associated)?;
            }
            TypeKind::Function(ref signature) => {
                for ty in [&signature.parameters[..], &[signature.result]].concat() {
                    self.associate(ty, with_bases, associated)?;
                }
            }
            TypeKind::MemberPointer { class, member } => {
                self.associate(class, with_bases, associated)?;
                self.associate(member, with_bases, associated)?;
            }
            TypeKind::Enum(id) => self.associate_scope(self.enums[id].scope, associated),
            TypeKind::Class(class) => {
                self.associate_scope(self.classes[class].parent, associated);
                if with_bases {
                    for class in self.with_all_bases(class)? {
                        self.associate_scope(self.classes[class].parent, associated);
                        associated.classes.push(class);
                    }
                }
                for argument in self.classes[class]
                    .template
                    .clone()
                    .iter()
                    .flat_map(|(_, arguments)| arguments.iter())
                {
                    match *argument {
                        Arg::Type(ty) => self.associate(ty, false, associated)?,
                        Arg::Template(id) => {
                            self.associate_scope(self.templates[id].scope, associated)
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn associate_scope(&self, scope: ScopeId, associated: &mut Associated) {
        associated.classes.extend(self.enclosing_class(scope));
        let is_outermost = |&scope: &ScopeId| {
            matches!(self.scopes[scope].kind, ScopeKind::Namespace { is_inline: false, .. })
        };
        let namespace = self.chain(scope).find(is_outermost).unwrap_or(self.global);
        if !associated.namespaces.contains(&namespace) {
            associated.namespaces.push(namespace);
        }
    }
}
