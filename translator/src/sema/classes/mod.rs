//! Classes. Each part of one (definition, bases, a field, its layout) is worked out on first need.

mod defaulted;
mod layout;
mod special_members;
mod subobjects;
mod virtual_bases;
mod virtuals;

use std::rc::Rc;

pub(super) use defaulted::Requirement;
pub(super) use layout::{BitField, Layout};
pub(super) use special_members::SpecialMember;
pub(super) use virtual_bases::{Located, Placement};

use super::Sema;
use super::error::{Result, fatal, invalid};
use super::functions::DeclId;
use super::names::{Entity, ScopeId, ScopeKind, ScopedItem, Table, TableId};
use super::templates::{Arg, TemplateId};
use super::types::Ty;
use crate::arena::Handle;
use crate::front::item::{Access, ClassHead, Item, ItemKind};
use crate::front::token::{Pos, Span, Symbol};
use crate::ir;

pub(super) type ClassId = Handle<Class>;

pub(super) struct Class {
    pub name: Symbol,
    pub pos: Pos,
    /// The scope that declares it.
    pub parent: ScopeId,
    /// Its template, and the arguments with packs flattened.
    pub template: Option<(TemplateId, Rc<[Arg]>)>,
    /// The call operator, if it is a lambda's closure.
    pub call_operator: Option<DeclId>,
    /// What its own name means, if it only lends its members to deduction guides.
    pub stands_for: Option<Ty>,
    declaration: Option<ScopedItem>,
    known: Known,
}

/// What has been worked out so far.
#[derive(Default)]
struct Known {
    definition: Option<Option<Rc<Definition>>>,
    bases: Option<Rc<[Base]>>,
    fields: Option<Rc<[Field]>>,
    record: Option<ir::RecordId>,
    layout: Option<Rc<Layout>>,
    is_being_laid_out: bool,
    is_polymorphic: Option<bool>,
    specials: special_members::KnownSpecials,
    defaulted: rustc_hash::FxHashMap<(SpecialMember, Requirement), bool>,
}

pub(super) struct Definition {
    /// A closure has none.
    item: Option<Rc<Item>>,
    pub scope: ScopeId,
    pub members: Rc<[Rc<Item>]>,
    /// Those of the chosen definition's own parameters.
    pub arguments: Vec<Arg>,
}

impl Definition {
    /// The `template <...>` headers of the chosen definition.
    pub fn headers(&self) -> &[Rc<[crate::front::item::TemplateParameter]>] {
        self.item.as_ref().map_or(&[], |item| &item.templates)
    }
    fn head(&self) -> Option<&ClassHead> {
        head_of(self.item.as_ref()?)
    }
}

fn head_of(item: &Item) -> Option<&ClassHead> {
    match &item.kind {
        ItemKind::Class(head) => Some(head),
        _ => None,
    }
}

/// The members of one class body, which all its instantiations share.
#[derive(Clone)]
pub(super) struct Members {
    items: Rc<[Rc<Item>]>,
    table: TableId,
}

#[derive(Clone, Copy)]
pub(super) struct Base {
    pub class: ClassId,
    /// It is written in terms of a template parameter, so unqualified names do not look in it.
    pub is_dependent: bool,
    pub is_virtual: bool,
    /// It is virtual, or has a virtual base.
    brings_virtual: bool,
    pub access: Access,
}

#[derive(Clone)]
pub(super) struct Field {
    /// Empty for an anonymous union or struct, and for a bit-field that only pads.
    pub name: Symbol,
    pub pos: Pos,
    pub ty: Ty,
    pub initializer: Option<Span>,
    pub is_mutable: bool,
    pub bit_width: Option<u64>,
    align: Option<u64>,
    /// What a typedef raises the alignment of its type to.
    type_align: Option<u64>,
    is_packed: bool,
    /// `[[no_unique_address]]`
    may_overlap: bool,
    access: Access,
    declarator: Option<std::sync::Arc<crate::ir::Declarator>>,
}

impl Field {
    pub fn new(name: Symbol, pos: Pos, ty: Ty) -> Self {
        Self {
            name,
            pos,
            ty,
            initializer: None,
            is_mutable: false,
            bit_width: None,
            align: None,
            type_align: None,
            is_packed: false,
            may_overlap: false,
            declarator: None,
            access: Access::Public,
        }
    }

    pub fn is_padding(&self) -> bool {
        self.name.is_empty() && self.bit_width.is_some()
    }
}

impl Sema<'_> {
    pub(super) fn declare_class(
        &mut self,
        name: Symbol,
        pos: Pos,
        parent: ScopeId,
        declaration: Option<ScopedItem>,
    ) -> ClassId {
        self.classes.add(Class {
            name,
            pos,
            parent,
            template: None,
            call_operator: None,
            stands_for: None,
            declaration,
            known: Known::default(),
        })
    }

    /// Defines a class that has these fields and no members but those bound in its scope.
    pub(super) fn define_closure(&mut self, class: ClassId, fields: Vec<Field>) -> ScopeId {
        let scope = self.scope_of_kind(self.classes[class].parent, ScopeKind::Class(class));
        let definition =
            Definition { item: None, scope, members: Rc::new([]), arguments: Vec::new() };
        let known = &mut self.classes[class].known;
        known.definition = Some(Some(Rc::new(definition)));
        known.fields = Some(fields.into());
        scope
    }

    /// The inside of a template's primary definition with these arguments, which may be
    /// placeholders. It instantiates no class, and looks in no base.
    pub(super) fn stand_in(
        &mut self,
        template: TemplateId,
        primary: &ScopedItem,
        arguments: Vec<Arg>,
    ) -> Result<Option<Rc<Definition>>> {
        let (Item { name, pos, .. }, flat) = (&*primary.item, Arg::flatten(&arguments));
        let own = self.specialize(Arg::Template(template), flat.clone(), *pos)?;
        let class = self.declare_class(name.clone(), *pos, self.templates[template].scope, None);
        self.classes[class].stands_for = Some(self.entity_as_type(own, *pos)?);
        self.classes[class].template = Some((template, flat.into()));
        self.classes[class].known.bases = Some(Rc::new([]));
        self.define_class(class, Some((primary.clone(), arguments)))
    }

    /// `typedef struct {} Name;` names the struct, and likewise an enum.
    pub(super) fn name_for_linkage(&mut self, ty: Ty, name: &Symbol) {
        let own = match (self.class_of(ty), self.enum_of(ty)) {
            (Some(class), _) => &mut self.classes[class].name,
            (_, Some(id)) => &mut self.enums[id].name,
            _ => return,
        };
        if own.is_empty() {
            *own = name.clone();
        }
    }

    /// `None` for a class that is only declared.
    pub(super) fn definition(&mut self, class: ClassId) -> Result<Option<Rc<Definition>>> {
        if let Some(known) = &self.classes[class].known.definition {
            return Ok(known.clone());
        }
        let Class { pos, parent, .. } = self.classes[class];
        let chosen = match self.classes[class].template.clone() {
            Some((template, arguments)) => self.instantiating(pos, parent, |sema| {
                sema.select_definition(template, &arguments, pos)
            })?,
            None => {
                self.classes[class].declaration.clone().map(|declaration| (declaration, Vec::new()))
            }
        };
        // Choosing a specialisation may have asked for this very class.
        if let Some(known) = &self.classes[class].known.definition {
            return Ok(known.clone());
        }
        self.define_class(class, chosen)
    }

    fn define_class(
        &mut self,
        class: ClassId,
        chosen: Option<(ScopedItem, Vec<Arg>)>,
    ) -> Result<Option<Rc<Definition>>> {
        let mut definition = None;
        if let Some((declaration, arguments)) = chosen
            && let Some(members) = self.members_of(&declaration.item)?
        {
            let outer = self.scope_with_arguments(&declaration, &arguments);
            let scope = self.scope_of_kind(outer, ScopeKind::Class(class));
            self.scopes[scope].table = Some(members.table);
            self.classes[class].pos = declaration.item.pos;
            definition = Some(Rc::new(Definition {
                item: Some(declaration.item),
                scope,
                members: members.items,
                arguments,
            }));
        }
        self.classes[class].known.definition = Some(definition.clone());
        Ok(definition)
    }

    pub(super) fn require_definition(
        &mut self,
        class: ClassId,
        pos: Pos,
    ) -> Result<Rc<Definition>> {
        match self.definition(class)? {
            Some(definition) => Ok(definition),
            None => {
                invalid(pos, format!("`{}` is declared but not defined", self.spell_class(class)))
            }
        }
    }

    fn members_of(&mut self, item: &Item) -> Result<Option<Members>> {
        let Some(head) = head_of(item).filter(|head| head.body.is_some()) else { return Ok(None) };
        if let Some(known) = self.class_bodies.get(&head.keyword) {
            return Ok(Some(known.clone()));
        }
        let members = Members {
            items: self.unit.members(head)?.into(),
            table: self.tables.add(Table::default()),
        };
        for item in members.items.iter() {
            self.enter_item(members.table, item);
        }
        self.class_bodies.insert(head.keyword, members.clone());
        Ok(Some(members))
    }

    fn declared_head(&self, class: ClassId) -> Option<&ClassHead> {
        let class = &self.classes[class];
        match &class.template {
            Some((template, _)) => head_of(self.template_item(*template)),
            None => head_of(&class.declaration.as_ref()?.item),
        }
    }

    pub(super) fn is_union(&self, class: ClassId) -> bool {
        self.declared_head(class)
            .is_some_and(|head| &*self.unit.tokens[head.keyword].text == "union")
    }

    /// The class of which this one is an anonymous member, and the position of that member.
    pub(super) fn anonymous_within(&self, class: ClassId) -> Option<(ClassId, Pos)> {
        self.declared_head(class).filter(|head| head.is_anonymous_member)?;
        Some((self.class_at(self.classes[class].parent)?, self.classes[class].pos))
    }

    pub(super) fn is_final(&mut self, class: ClassId) -> Result<bool> {
        Ok(self.definition(class)?.is_some_and(|it| it.head().is_some_and(|head| head.is_final)))
    }

    pub(super) fn bases(&mut self, class: ClassId) -> Result<Rc<[Base]>> {
        if let Some(known) = &self.classes[class].known.bases {
            return Ok(known.clone());
        }
        let Some(definition) = self.definition(class)? else { return Ok(Rc::new([])) };
        // While its bases are being resolved, a class has none.
        self.classes[class].known.bases = Some(Rc::new([]));
        let bases = self.instantiating(self.classes[class].pos, definition.scope, |sema| {
            sema.resolve_bases(class, &definition)
        });
        self.classes[class].known.bases = bases.as_ref().ok().cloned();
        bases
    }

    fn resolve_bases(&mut self, class: ClassId, definition: &Definition) -> Result<Rc<[Base]>> {
        let outside = self.scopes[definition.scope].parent.unwrap_or(self.global);
        let mut bases = Vec::new();
        for specifier in definition.head().iter().flat_map(|head| &head.bases) {
            let is_dependent = self.mentions_template_parameter(specifier.name, outside);
            for argument in self.arguments_at(specifier.name, outside)? {
                let base = match argument {
                    Arg::Type(ty) => self.class_of(ty),
                    _ => None,
                };
                let Some(base) = base else {
                    return fatal(specifier.name.start, "a base must be a class");
                };
                // Resolving the whole hierarchy now puts a limit on its depth, and finds cycles.
                if self.with_all_bases(base)?.contains(&class) {
                    return fatal(specifier.name.start, "a class cannot derive from itself");
                }

                bases.push(Base {
                    class: base,
                    is_dependent,
                    is_virtual: specifier.is_virtual,
                    brings_virtual: specifier.is_virtual || self.has_virtual_bases(base)?,
                    access: specifier.access,
                });
            }
        }
        Ok(bases.into())
    }

    /// Whether a span names a template's parameter, or a member of a class template around it.
    fn mentions_template_parameter(&self, span: Span, scope: ScopeId) -> bool {
        let declares = |scope: ScopeId, word: &str| {
            !self.is_namespace(scope)
                && (self.bound_here(scope, word).is_some()
                    || !self.items_named(scope, word).is_empty())
        };
        self.is_templated(scope)
            && span.positions().any(|pos| {
                self.chain(scope).any(|scope| declares(scope, &self.unit.tokens[pos].text))
            })
    }

    /// A class, then its direct and indirect bases, nearest first.
    pub(super) fn with_all_bases(&mut self, class: ClassId) -> Result<Vec<ClassId>> {
        let mut all = vec![class];
        let mut next = 0;
        while let Some(&class) = all.get(next) {
            for base in self.bases(class)?.iter() {
                if !all.contains(&base.class) {
                    all.push(base.class);
                }
            }
            next += 1;
        }
        Ok(all)
    }

    /// The index of each direct base on the way from a class to itself or to one of its bases.
    pub(in crate::sema) fn base_path(
        &mut self,
        derived: ClassId,
        base: ClassId,
    ) -> Result<Option<Vec<usize>>> {
        if derived == base {
            return Ok(Some(Vec::new()));
        }
        let bases = self.bases(derived)?;
        if let Some(direct) = bases.iter().position(|it| it.class == base) {
            return Ok(Some(vec![direct]));
        }
        for (index, direct) in bases.iter().enumerate() {
            if let Some(mut path) = self.base_path(direct.class, base)? {
                path.insert(0, index);
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Each `base` within a `derived`, as the classes on the way to it from the whole, or from the
    /// last virtual base.
    pub(super) fn base_subobjects(
        &mut self,
        derived: ClassId,
        base: ClassId,
    ) -> Result<Vec<Vec<ClassId>>> {
        let (mut found, mut pending) = (Vec::new(), vec![vec![derived]]);
        while let Some(path) = pending.pop() {
            let class = path[path.len() - 1];
            if class == base && !found.contains(&path) {
                found.push(path.clone());
            }
            for next in self.bases(class)?.iter() {
                let before = if next.is_virtual { &[] } else { &path[..] };
                pending.push([before, &[next.class]].concat());
            }
        }
        Ok(found)
    }

    pub(super) fn fields(&mut self, class: ClassId) -> Result<Rc<[Field]>> {
        if let Some(known) = &self.classes[class].known.fields {
            return Ok(known.clone());
        }
        let definition = self.require_definition(class, self.classes[class].pos)?;
        let mut fields = Vec::new();
        for item in definition.members.iter() {
            fields.extend(self.resolve_field(item, definition.scope)?);
        }
        Ok(self.classes[class].known.fields.insert(fields.into()).clone())
    }

    /// One field alone, which a later member's declaration may ask for.
    pub(super) fn field_at(&mut self, class: ClassId, pos: Pos) -> Result<Field> {
        let known = self.classes[class].known.fields.as_ref();
        if let Some(field) = known.and_then(|fields| fields.iter().find(|field| field.pos == pos)) {
            return Ok(field.clone());
        }
        let definition = self.require_definition(class, pos)?;
        for item in definition.members.iter().filter(|item| item.pos == pos) {
            if let Some(field) = self.resolve_field(item, definition.scope)? {
                return Ok(field);
            }
        }
        fatal(pos, "expected a data member")
    }

    fn resolve_field(&mut self, item: &Rc<Item>, scope: ScopeId) -> Result<Option<Field>> {
        let access = item.access;
        match &item.kind {
            ItemKind::Class(head) if head.is_anonymous_member => {
                Ok(match self.entity_of(scope, item)? {
                    Some(Entity::Type(ty)) => {
                        Some(Field { access, ..Field::new(item.name.clone(), item.pos, ty) })
                    }
                    _ => None,
                })
            }
            ItemKind::Variable(declared) if !declared.flags.is_static && !item.is_friend => self
                .instantiating(item.pos, scope, |sema| {
                    let declarator = sema.parse_declared(item, declared, scope)?;
                    let has = |name: &str| {
                        declarator.attributes.iter().any(|attribute| &*attribute.name == name)
                    };
                    let bit_width =
                        declared.bit_width.map(|span| sema.count_at(span, scope)).transpose()?;
                    let ty = sema.declared_type(&declarator, scope)?;
                    Ok(Some(Field {
                        initializer: declared.initializer,
                        is_mutable: declared.flags.is_mutable,
                        bit_width,
                        align: sema.requested_alignment(&declarator.attributes, scope)?,
                        type_align: sema.typedef_alignment(&declarator.ty, scope)?,
                        is_packed: has("packed"),
                        may_overlap: has("no_unique_address"),
                        access,
                        declarator: sema.written_declarator(&declarator, ty, scope),
                        ..Field::new(item.name.clone(), item.pos, ty)
                    }))
                }),
            _ => Ok(None),
        }
    }

    pub(super) fn has_mutable_part(&mut self, ty: Ty) -> Result<bool> {
        if let Some((element, _)) = self.array(ty) {
            return self.has_mutable_part(element);
        }
        let Some(class) = self.class_of(ty) else { return Ok(false) };
        for class in self.with_all_bases(class)? {
            for field in self.fields(class)?.iter() {
                if field.is_mutable || self.has_mutable_part(field.ty)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    pub(super) fn is_empty_class(&mut self, class: ClassId) -> Result<bool> {
        if self.is_union(class) || self.is_polymorphic(class)? {
            return Ok(false);
        }
        for field in self.fields(class)?.iter().filter(|field| field.bit_width != Some(0)) {
            let overlapping = self.class_of(field.ty).filter(|_| field.may_overlap);
            if !overlapping.map_or(Ok(false), |inner| self.is_empty_class(inner))? {
                return Ok(false);
            }
        }
        for base in self.bases(class)?.iter() {
            if base.is_virtual || !self.is_empty_class(base.class)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn is_aggregate(&mut self, class: ClassId) -> Result<bool> {
        Ok(self.is_aggregate_in_cxx17(class)?
            && (!self.is_cxx20()
                || self.own_functions(class, crate::front::item::CONSTRUCTOR)?.is_empty()))
    }

    fn is_aggregate_in_cxx17(&mut self, class: ClassId) -> Result<bool> {
        Ok(self.classes[class].call_operator.is_none()
            && !self.provides_constructors(class)?
            && !self.is_dynamic(class)?
            && self.bases(class)?.iter().all(|base| base.access == Access::Public)
            && self.fields(class)?.iter().all(|field| field.access == Access::Public))
    }

    pub(super) fn is_standard_layout(&mut self, ty: Ty) -> Result<bool> {
        let ty = self.innermost_element(ty);
        let Some(class) = self.class_of(ty) else { return Ok(self.is_scalar(ty)) };
        let (hierarchy, mut owners_of_fields) = (self.with_all_bases(class)?, 0);
        for &class in &hierarchy {
            let fields = self.fields(class)?;
            let first = fields.first().and_then(|it| self.class_of(self.innermost_element(it.ty)));
            if first.is_some_and(|it| hierarchy.contains(&it)) {
                return Ok(false);
            }
            owners_of_fields += usize::from(!fields.is_empty());
            for field in fields.iter() {
                if field.access != fields[0].access || !self.is_standard_layout(field.ty)? {
                    return Ok(false);
                }
            }
        }
        Ok(owners_of_fields <= 1 && !self.is_dynamic(class)?)
    }
}
