//! Turns an indexed item into an entity, the first time that a lookup finds it.

use std::rc::Rc;

use super::lookup::merge;
use super::{Entity, LookupKind, ScopeId};
use super::{ScopeKind, is_specialization};
use crate::front::item::{Declared, FunctionBody, Item, ItemKind, TemplateParameter};
use crate::front::token::{Span, Symbol};
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::error::{Result, fatal};
use crate::sema::templates::Arg;
use crate::sema::types::Ty;

/// A declaration, perhaps outside the class or namespace that it belongs to.
#[derive(Clone)]
pub(in crate::sema) struct ScopedItem {
    pub item: Rc<Item>,
    /// Where its names are looked up: inside its owner, with the owner's template arguments.
    pub scope: ScopeId,
    /// Its own template header, if those of its owners leave one.
    pub header: Option<Rc<[TemplateParameter]>>,
}

impl ScopedItem {
    pub fn in_place(item: Rc<Item>, scope: ScopeId) -> Self {
        Self { header: item.templates.last().cloned(), item, scope }
    }

    pub fn parameters(&self) -> Rc<[TemplateParameter]> {
        self.header.clone().unwrap_or_else(|| Rc::new([]))
    }
}

impl Sema<'_> {
    /// `None` while the item itself is being resolved: `using T = T;` means the outer `T`.
    pub(in crate::sema) fn entity_of(
        &mut self,
        scope: ScopeId,
        item: &Rc<Item>,
    ) -> Result<Option<Entity>> {
        let key = (scope, item.pos);
        if let Some(known) = self.entities.get(&key) {
            return Ok(known.clone());
        }
        if !self.hidden.insert(key) {
            return Ok(None);
        }
        let entity = self.instantiating(item.pos, scope, |sema| sema.declare(scope, item));
        self.hidden.remove(&key);
        let entity = entity?;
        self.entities.insert(key, entity.clone());
        Ok(entity)
    }

    fn declare(&mut self, scope: ScopeId, item: &Rc<Item>) -> Result<Option<Entity>> {
        let is_template = item.templates.last().is_some_and(|header| !header.is_empty());
        Ok(Some(match &item.kind {
            ItemKind::Function(declared, body)
                if !self.is_really_a_variable(scope, item, declared, body) =>
            {
                Entity::Functions(Rc::new([
                    self.declare_function(ScopedItem::in_place(item.clone(), scope))
                ]))
            }
            _ if is_template => Entity::Template(self.template_named(scope, item)),
            ItemKind::Class(_) | ItemKind::Enum(_) => Entity::Type(self.declare_tag(scope, item)?),
            ItemKind::Alias { target } => {
                let (ty, align) = self.aliased_type(item, *target, scope)?;
                if &*self.unit.tokens[target.end.previous()].text == "}" {
                    self.name_for_linkage(ty, &item.name);
                }
                align.map_or(Entity::Type(ty), |align| Entity::AlignedType(ty, align))
            }
            ItemKind::Typedef(declared) => {
                let declarator = self.parse_declared(item, declared, scope)?;
                self.typedef(&declarator, scope)?
            }
            ItemKind::Variable(declared) | ItemKind::Function(declared, _) => {
                match self.class_at(scope) {
                    Some(class) if !declared.flags.is_static => Entity::Field(class, item.pos),
                    _ => Entity::Variable(self.variable_named(scope, item)?),
                }
            }
            ItemKind::NamespaceAlias { target }
            | ItemKind::UsingNamespace { target }
            | ItemKind::UsingEnum { target } => {
                let name = self.parse_name(*target, scope)?;
                self.resolve_name(&name, scope, LookupKind::Container)?.entity
            }

            ItemKind::Using { scope: from, .. } => return self.import(scope, item, *from),
            ItemKind::Namespace { .. }
            | ItemKind::StaticAssert(_)
            | ItemKind::FriendClass(_)
            | ItemKind::Concept(_) => {
                return Ok(None);
            }
        }))
    }

    /// The index cannot tell `dim3 block(size);` from a function.
    fn is_really_a_variable(
        &mut self,
        scope: ScopeId,
        item: &Rc<Item>,
        declared: &Declared,
        body: &FunctionBody,
    ) -> bool {
        self.is_namespace(scope)
            && matches!(body, FunctionBody::Absent)
            && item.templates.is_empty()
            && self.items_named(scope, &item.name).len() == 1
            && self
                .parse_declared(item, declared, scope)
                .is_ok_and(|declarator| declarator.initializer.is_some())
    }

    /// `using from::name;`
    fn import(&mut self, scope: ScopeId, item: &Item, from: Span) -> Result<Option<Entity>> {
        let mut found = None;
        for inner in self.using_scopes(item, scope)? {
            let container = self.container_at(from, inner)?;
            found = merge(
                found,
                self.lookup_qualified(container, &item.name, item.pos, LookupKind::Anything)?,
            );
        }
        Ok(found)
    }

    /// The scope of a `using`, or one for each element of the pack in `using Bases::name...;`.
    pub(in crate::sema) fn using_scopes(
        &mut self,
        item: &Item,
        scope: ScopeId,
    ) -> Result<Vec<ScopeId>> {
        let ItemKind::Using { scope: from, is_expansion: true } = item.kind else {
            return Ok(vec![scope]);
        };
        let words: Vec<_> =
            from.positions().map(|pos| self.unit.tokens[pos].text.clone()).collect();
        self.expansion_scopes(&words, item.pos, scope)
    }

    pub(in crate::sema) fn container_at(&mut self, span: Span, scope: ScopeId) -> Result<Entity> {
        if span.start == span.end {
            return Ok(Entity::Namespace(self.global));
        }
        let name = self.parse_name(span, scope)?;
        Ok(self.resolve_name(&name, scope, LookupKind::Container)?.entity)
    }

    /// All declarations of one class or enum stand for the type of its definition.
    fn declare_tag(&mut self, scope: ScopeId, item: &Rc<Item>) -> Result<Ty> {
        let has_body = |item: &Item| match &item.kind {
            ItemKind::Class(head) => Some(head.body.is_some()),
            ItemKind::Enum(head) => Some(head.enumerators.is_some()),
            _ => None,
        };
        let mut declarations = self.declarations_of(scope, &item.name)?;
        declarations.retain(|other| has_body(&other.item).is_some());
        if declarations.iter().any(|other| other.item.is_explicit_specialization()) {
            declarations.retain(|other| other.item.is_explicit_specialization());
        }
        let chosen = declarations
            .iter()
            .find(|other| has_body(&other.item) == Some(true))
            .or(declarations.first());
        let chosen = chosen.cloned().unwrap_or_else(|| ScopedItem::in_place(item.clone(), scope));
        let key = (scope, chosen.item.pos);
        if let Some(Some(Entity::Type(known))) = self.entities.get(&key) {
            return Ok(*known);
        }
        let ty = if let ItemKind::Enum(_) = chosen.item.kind {
            self.declare_enum(&chosen.item, chosen.scope)
        } else {
            let class = self.declare_class(item.name.clone(), chosen.item.pos, scope, Some(chosen));
            self.class_type(class)
        };
        self.entities.insert(key, Some(Entity::Type(ty)));
        Ok(ty)
    }

    /// The class or enum whose definition starts a declaration's specifiers.
    pub(in crate::sema) fn defined_type(&mut self, span: Span, from: ScopeId) -> Result<Ty> {
        let found = self.chain(from).find_map(|scope| {
            let item = self.tables[self.scopes[scope].table?].definitions.get(&span.start)?;
            Some((scope, item.clone()))
        });
        match found {
            Some((scope, item)) => match self.entity_of(scope, &item)? {
                Some(entity) => self.entity_as_type(entity, span.start),
                None => fatal(span.start, "this type is defined in terms of itself"),
            },
            None => fatal(span.start, "a type cannot be defined here"),
        }
    }

    /// Every declaration of `name` that belongs to a namespace or a class, in it or outside it.
    pub(in crate::sema) fn declarations_of(
        &mut self,
        owner: ScopeId,
        name: &Symbol,
    ) -> Result<Vec<ScopedItem>> {
        let mut items = self.items_named(owner, name);
        items.retain(|item| !item.is_friend);
        let mut found: Vec<_> =
            items.into_iter().map(|item| ScopedItem::in_place(item, owner)).collect();
        let owners = self.scopes_declaring(owner, name);
        for &outer in &owners[1..] {
            let specializations = self.items_named(outer, name).into_iter();
            found.extend(specializations.map(|item| ScopedItem::in_place(item, owner)));
        }
        for (scope, item) in self.qualified_items.get(name).cloned().unwrap_or_default() {
            found.extend(self.outside_substitution(|sema| sema.match_owner(scope, item, &owners)));
        }
        Ok(found)
    }

    /// A scope, and the namespaces around it that have its `name` as their own: those that it is
    /// an inline or unnamed part of, and that do no more than specialise that name.
    fn scopes_declaring(&self, owner: ScopeId, name: &str) -> Vec<ScopeId> {
        let outer = |&scope: &ScopeId| match &self.scopes[scope].kind {
            ScopeKind::Namespace { name: own, is_inline } if *is_inline || own.is_empty() => {
                let parent = self.scopes[scope].parent?;
                self.items_named(parent, name)
                    .iter()
                    .all(|it| is_specialization(it))
                    .then_some(parent)
            }
            _ => None,
        };
        std::iter::successors(Some(owner), outer).collect()
    }

    /// Binds the outer template headers of `A<T>::B<U>::name` to the arguments that the owner, which
    /// is the first of `owners`, and the classes around it were instantiated with. Then sees whether
    /// the qualifier names it. One that cannot even be resolved with them belongs to some other class.
    fn match_owner(
        &mut self,
        semantic_scope: ScopeId,
        item: Rc<Item>,
        owners: &[ScopeId],
    ) -> Option<ScopedItem> {
        let (span, owner_class) = (item.qualifier?, self.class_at(owners[0]));
        let spells = |word: &str| span.positions().any(|pos| *self.unit.tokens[pos].text == *word);
        // An explicit specialisation may name its class through an alias.
        let may_name =
            |class: ClassId| item.is_explicit_specialization() || spells(&self.classes[class].name);
        if spells("<") && !owner_class.is_some_and(may_name) {
            return None;
        }
        let (outside, inside) = (self.child_scope(semantic_scope), self.child_scope(owners[0]));
        item.templates.iter().for_each(|header| self.bind_placeholders(outside, header));
        if !span.is_empty() {
            self.parse_name(span, outside).ok()?;
        }
        let mut headers = item.templates.iter();
        for arguments in self.outer_arguments(&item, owner_class)? {
            let header = headers.next()?;
            if !header.is_empty() && header.len() != arguments.len() {
                return None;
            }
            for scope in [outside, inside] {
                self.bind_arguments(scope, header, &arguments);
            }
        }
        let is_owner = match self.container_at(span, outside).ok()? {
            Entity::Namespace(namespace) => owners.contains(&namespace),
            other => owner_class.is_some() && self.container_class(&other) == owner_class,
        };
        let header = headers.next().cloned();
        is_owner.then_some(ScopedItem { item, scope: inside, header })
    }

    /// The arguments for each header that a member of a class needs outside it, outermost first.
    /// `None` if `item` is a member of the template that a specialisation has replaced.
    fn outer_arguments(
        &mut self,
        item: &Item,
        innermost: Option<ClassId>,
    ) -> Option<Vec<Vec<Arg>>> {
        let (mut all, mut next) = (Vec::new(), innermost);
        while let Some(class) = next {
            let definition = self.definition(class).ok()??;
            let headers = definition.headers();
            // The members of an explicit specialisation go without a `template <>`.
            if headers.last().is_some_and(|header| header.is_empty()) {
                break;
            }
            let spell = |it| self.spell_constraints(it, None, self.global);
            if headers
                .iter()
                .zip(&item.templates)
                .any(|(own, its)| !its.is_empty() && (own.is_empty() || spell(own) != spell(its)))
            {
                return None;
            }
            if !definition.arguments.is_empty() {
                all.insert(0, definition.arguments.clone());
            }
            next = self.enclosing_class(self.classes[class].parent);
        }
        Some(all)
    }
}
