//! What one file of a device link leaves to the others, and what it offers them.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::names::{Head, Name, NameId};
use crate::arena::Interner;
use crate::front::ast::Declarator;
use crate::front::item::{Declared, FunctionBody, Item, ItemKind};
use crate::front::token::Pos;
use crate::ir::{self, Storage};
use crate::sema::Sema;
use crate::sema::error::Result;
use crate::sema::functions::{InstanceId, Origin, Switch};
use crate::sema::names::{Entity, ScopeId, ScopedItem, is_specialization};
use crate::sema::templates::{Arg, TemplateId};
use crate::sema::types::Ty;

/// A file's part in a device link.
#[derive(Default)]
pub(in crate::sema) struct Linkage {
    /// Without this, the file stands alone, and the rest is unused.
    pub is_relocatable: bool,
    pub(super) file: usize,
    /// Shared by all the files.
    pub(super) names: Rc<RefCell<Interner<Name>>>,
    pub(super) type_names: FxHashMap<Ty, NameId>,
    pub(super) entities: FxHashMap<NameId, Option<Entity>>,
    pub(super) variables: Vec<LinkedVariable>,
    /// By the scope that binds the arguments of a variable template.
    instances: FxHashMap<ScopeId, NameId>,
}

#[derive(Clone, Copy)]
pub(super) struct LinkedVariable {
    pub name: NameId,
    pub global: ir::GlobalId,
    pub strength: Strength,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    Declared,
    /// Several files may define it: it is inline, or an instance of a template.
    Weak,
    Strong,
}

impl Sema<'_> {
    /// Whether another file may supply the body that this one lacks.
    pub(in crate::sema) fn may_be_imported(&mut self, instance: InstanceId) -> bool {
        self.linkage.is_relocatable
            && self.decl_of(instance).flags.device
            && !self.is_static_function(instance)
    }

    pub(in crate::sema) fn is_imported(&mut self, instance: InstanceId) -> bool {
        self.linkage.is_relocatable && matches!(self.definition_of(instance), Ok(None))
    }

    /// In a link, the number that stands for a function or a dynamic type in every file.
    pub(in crate::sema) fn shared_tag(
        &mut self,
        name: impl FnOnce(&mut Self) -> NameId,
    ) -> Option<i128> {
        self.linkage.is_relocatable.then(|| name(self).index() as i128 + 1)
    }

    pub(in crate::sema) fn note_variable_instance(
        &mut self,
        scope: ScopeId,
        template: TemplateId,
        arguments: &[Arg],
    ) {
        if self.linkage.is_relocatable && !is_static(self.template_item(template)) {
            let name = self.instance_name(template, arguments);
            self.linkage.instances.insert(scope, name);
        }
    }

    /// Lists a new variable, if other files may know it.
    pub(in crate::sema) fn note_variable(
        &mut self,
        global: ir::GlobalId,
        declarator: &Declarator,
        is_const: bool,
        scope: ScopeId,
    ) -> Result<()> {
        let storage = self.module.globals[global].storage;
        if !self.linkage.is_relocatable
            || !matches!(storage, Storage::Device | Storage::Constant | Storage::Shared)
        {
            return Ok(());
        }
        let namespace = self.enclosing_namespace(scope);
        let owner = self.scope_name(namespace);
        let name = self.member_name(owner, &declarator.name);
        let is_at_namespace = self.scope_name(scope) == owner;
        let linked = if declarator.flags.is_extern && declarator.initializer.is_none() {
            Some((name, Strength::Declared))
        } else if !is_at_namespace {
            self.static_local_name(declarator).map(|name| (name, Strength::Weak))
        } else if storage == Storage::Shared {
            None
        } else if self.is_templated(scope) || self.linkage.instances.contains_key(&scope) {
            self.linkage.instances.get(&scope).map(|&name| (name, Strength::Weak))
        } else {
            let declarations = self.declarations_of(namespace, &declarator.name)?;
            self.variable_strength(&declarations, is_const).map(|strength| (name, strength))
        };
        let linked = linked.map(|(name, strength)| LinkedVariable { name, global, strength });
        self.linkage.variables.extend(linked);
        Ok(())
    }

    fn static_local_name(&mut self, declarator: &Declarator) -> Option<NameId> {
        let function = self.link_name(self.body.instance()?);
        let member = self.member_name(function, &declarator.name);
        (0..).find_map(|rank| {
            let name = self.name(Head::Numbered(rank), vec![member]);
            self.linkage.variables.iter().all(|known| known.name != name).then_some(name)
        })
    }

    /// It has none if it is the file's own.
    fn variable_strength(&self, declarations: &[ScopedItem], is_const: bool) -> Option<Strength> {
        let any = |test: &dyn Fn(&Item) -> bool| declarations.iter().any(|it| test(&it.item));
        let is_extern = any(&|item| declared(item).is_some_and(|it| it.flags.is_extern));
        match any(&|item| self.says_inline(item)) {
            _ if any(&is_static) => None,
            true => Some(Strength::Weak),
            false => (is_extern || !is_const).then_some(Strength::Strong),
        }
    }

    fn says_inline(&self, item: &Item) -> bool {
        declared(item).is_some_and(|it| {
            it.flags.force_inline
                || it.specifiers.positions().any(|pos| &*self.unit.tokens[pos].text == "inline")
        })
    }

    /// The device functions that no other file may define too.
    pub(super) fn strong_functions(&mut self) -> Vec<(NameId, InstanceId)> {
        let mut found = Vec::new();
        let mut pending = vec![(self.global, self.unit.items.clone())];
        while let Some((scope, items)) = pending.pop() {
            for item in &items {
                if let ItemKind::Namespace { items, .. } = &item.kind
                    && let Some(&Entity::Namespace(inner)) = self.bound_here(scope, &item.name)
                {
                    pending.push((inner, items.clone()));
                } else if let Some(instance) = self.strong_function(scope, item) {
                    found.push((self.link_name(instance), instance));
                }
            }
        }
        found
    }

    /// A signature that we cannot read is an error only once a kernel reaches it.
    fn strong_function(&mut self, scope: ScopeId, item: &Rc<Item>) -> Option<InstanceId> {
        let ItemKind::Function(Declared { flags, .. }, FunctionBody::Defined { .. }) = item.kind
        else {
            return None;
        };
        let is_weak = flags.is_constexpr || !item.templates.is_empty() || self.says_inline(item);
        if is_weak || !(flags.device || flags.global) || self.is_library(item.pos) {
            return None;
        }
        let semantic_scope = match item.qualifier.map(|it| self.container_at(it, scope)) {
            None => scope,
            Some(Ok(Entity::Namespace(namespace))) => namespace,
            Some(Ok(Entity::Type(ty))) => self.definition(self.class_of(ty)?).ok()??.scope,
            Some(_) => return None,
        };
        let mut all = self.declarations_of(semantic_scope, &item.name).ok()?;
        // An earlier declaration may be the one that says `inline`.
        all.iter().all(|it| !self.says_inline(&it.item)).then_some(())?;
        let own = all.swap_remove(all.iter().position(|it| it.item.pos == item.pos)?);
        let decl = self.declare_function(own);
        self.plain_instance(decl).ok()
    }

    /// This file's definition of a function that another calls.
    pub(super) fn offer(&mut self, name: NameId) -> Option<(Strength, InstanceId)> {
        let declared = self.find_function(name)?;
        let defined = self.definition_of(declared).ok()??;
        let is_weak = match &self.decl_of(defined).origin {
            Origin::Item(item) if is_specialization(item) => self.says_inline(item),
            Origin::Item(item) => !item.templates.iter().all(|header| header.is_empty()),
            _ => true,
        };
        let strength = if is_weak { Strength::Weak } else { Strength::Strong };
        self.merged_flags(declared, defined).device.then_some((strength, declared))
    }

    pub(super) fn switch_name(&mut self, switch: Switch) -> NameId {
        match switch {
            Switch::Pointer(ty) => self.type_name(ty),
            Switch::Virtual(method) => self.link_name(method),
            Switch::VirtualBase(class, base) => {
                let parts = [class, base].map(|it| self.class_name(it));
                self.name(Head::VirtualBase, parts.into())
            }
        }
    }

    /// This file's dispatcher for another's, if it has any target to add.
    pub(super) fn offer_targets(&mut self, name: NameId, pos: Pos) -> Option<ir::FunctionId> {
        let Name { head, parts } = self.linkage.names.borrow()[name].clone();
        if head == Head::VirtualBase {
            let [class, base] =
                [0, 1].map(|at| self.find_type(parts[at]).and_then(|ty| self.class_of(ty)));
            let (class, base) = class.zip(base).filter(|it| self.dispatch.has_objects_of(it.0))?;
            return Some(self.offset_dispatcher(class, base));
        }
        match self.find_function(name) {
            Some(method) => {
                let has_objects = self.dispatch.has_objects_of(self.decl_of(method).class?);
                has_objects.then(|| self.virtual_dispatcher(method))
            }
            None => {
                let ty = self.find_type(name).filter(|&ty| self.dispatch.has_functions_of(ty))?;
                Some(self.pointer_dispatcher(ty, pos))
            }
        }
    }
}

fn declared(item: &Item) -> Option<&Declared> {
    match &item.kind {
        ItemKind::Variable(declared) | ItemKind::Function(declared, _) => Some(declared),
        _ => None,
    }
}

fn is_static(item: &Item) -> bool {
    declared(item).is_some_and(|it| it.flags.is_static)
}
