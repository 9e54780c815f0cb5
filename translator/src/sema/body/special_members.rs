//! What constructors and destructors do besides their bodies, and the bodies that the language writes.

use super::Cleanup;
use crate::front::ast::{Initializer, Word};
use crate::front::token::{Pos, Span};
use crate::ir;
use crate::sema::Sema;
use crate::sema::classes::{ClassId, Field, SpecialMember};
use crate::sema::error::{Result, invalid};
use crate::sema::expr::{Category, Init, Operand, Value};
use crate::sema::names::{Entity, LookupKind, ScopeId, ScopeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// A base, or the class itself in a constructor that delegates.
    Class(ClassId),
    Field(ClassId, Pos),
}

/// How a constructor is told to initialise a part.
enum PartInitializer {
    Written(Initializer, ScopeId),
    Built(Value),
    /// From the same part of this object.
    CopyOf(Value),
}

type PartInitializers = Vec<(Part, PartInitializer)>;

impl Sema<'_> {
    pub(super) fn begin_constructor(
        &mut self,
        object: &Value,
        class: ClassId,
        initializers: Option<Span>,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let mut plan = PartInitializers::new();
        let written =
            initializers.map(|span| self.parse_member_initializers(span, scope)).transpose()?;
        for syntax in written.iter().flat_map(|all| all.iter()) {
            let pos = syntax.name.segments[0].pos;
            for inner in syntax
                .pack
                .as_ref()
                .map_or(Ok(vec![scope]), |names| self.expansion_scopes(names, pos, scope))?
            {
                // A parameter does not hide the member that it initialises.
                let member = match &syntax.name.segments[..] {
                    [only] if let Word::Plain(word) = &only.word => {
                        let inside = self.require_definition(class, pos)?.scope;
                        self.lookup_here(inside, word, Pos(u32::MAX), LookupKind::Anything)?
                    }
                    _ => None,
                };
                let part = match member {
                    Some(Entity::Field(owner, field)) => Some(Part::Field(owner, field)),
                    _ => {
                        let entity =
                            self.resolve_name(&syntax.name, inner, LookupKind::Container)?.entity;
                        self.container_class(&entity).map(Part::Class)
                    }
                };
                let Some(part) = part else {
                    return invalid(pos, "expected a field or a base to initialise");
                };
                plan.push((part, PartInitializer::Written(syntax.initializer.clone(), inner)));
            }
        }
        if plan.iter().any(|(part, _)| *part == Part::Class(class)) {
            return self.construct_part(object.clone(), plan.pop().map(|(_, given)| given), out);
        }
        self.construct_parts(object, class, plan, out)
    }

    /// Builds an object whose one base is already decided.
    pub(in crate::sema) fn construct_around_base(
        &mut self,
        object: &Value,
        class: ClassId,
        base: ClassId,
        built: Value,
        out: &mut ir::Block,
    ) -> Result<()> {
        self.construct_parts(
            object,
            class,
            vec![(Part::Class(base), PartInitializer::Built(built))],
            out,
        )
    }

    fn construct_parts(
        &mut self,
        object: &Value,
        class: ClassId,
        mut plan: PartInitializers,
        out: &mut ir::Block,
    ) -> Result<()> {
        let virtual_bases = self.virtual_bases(class)?;
        for (part, slot) in self.own_bases(object, object, class)? {
            let given = take(&mut plan, part);
            // An initialiser may reach a virtual base through `this`.
            if matches!(given, Some(PartInitializer::Written(..))) && !virtual_bases.is_empty() {
                self.set_dynamic_type(object, class, out)?;
            }
            self.construct_part(slot, given, out)?;
        }
        plan.retain(|it| !matches!(it.0, Part::Class(base) if virtual_bases.contains(&base)));
        self.set_dynamic_type(object, class, out)?;
        self.construct_fields(object, class, &mut plan, out)?;
        match plan.is_empty() {
            true => Ok(()),
            false => invalid(
                object.pos(),
                "this constructor initialises something that is not its own field or direct base",
            ),
        }
    }

    /// The bases of `object` that the constructor or the destructor of `this` sees to, in the order
    /// of building. Only those of a complete object see to the virtual bases.
    fn own_bases(
        &mut self,
        object: &Value,
        this: &Value,
        class: ClassId,
    ) -> Result<Vec<(Part, Value)>> {
        let mut parts = Vec::new();
        if !self.is_base_with_virtual_bases(this)? {
            for base in self.virtual_bases(class)? {
                parts.push((Part::Class(base), self.virtual_base(object.clone(), class, base)?));
            }
        }
        for (index, base) in self.bases(class)?.iter().enumerate().filter(|it| !it.1.is_virtual) {
            parts.push((Part::Class(base.class), self.direct_base(object.clone(), class, index)?));
        }
        Ok(parts)
    }

    fn construct_fields(
        &mut self,
        object: &Value,
        class: ClassId,
        plan: &mut PartInitializers,
        out: &mut ir::Block,
    ) -> Result<()> {
        let is_chosen = self.is_union(class) && self.sets_member_of(plan, class);
        for field in self.fields(class)?.iter().filter(|field| !field.is_padding()) {
            let (slot, given) = (
                self.field_storage(object.clone(), class, field.pos)?,
                take(plan, Part::Field(class, field.pos)),
            );
            match (given, self.class_of(field.ty).filter(|_| field.name.is_empty())) {
                (given @ Some(_), _) => self.construct_part(slot, given, out)?,
                (None, Some(anonymous)) if is_chosen && !self.sets_member_of(plan, anonymous) => {}
                (None, Some(anonymous)) => self.construct_fields(object, anonymous, plan, out)?,
                (None, _) if field.initializer.is_some() && !is_chosen => {
                    self.full_expression(out, |sema, out| {
                        let value = sema.default_member(object, class, field)?;
                        sema.store(slot, value, out)
                    })?
                }
                (None, _)
                    if self.is_union(class) || matches!(self.array(field.ty), Some((_, None))) => {}
                (None, _) => self.construct_part(slot, None, out)?,
            }
        }
        Ok(())
    }

    /// Whether a plan names a field of a class, or of an anonymous class within it.
    fn sets_member_of(&self, plan: &PartInitializers, class: ClassId) -> bool {
        let outer = |&inner: &ClassId| self.anonymous_within(inner).map(|it| it.0);
        plan.iter().any(|(part, _)| matches!(*part, Part::Field(owner, _) if std::iter::successors(Some(owner), outer).any(|it| it == class)))
    }

    fn construct_part(
        &mut self,
        slot: Value,
        given: Option<PartInitializer>,
        out: &mut ir::Block,
    ) -> Result<()> {
        self.full_expression(out, |sema, out| {
            let init = match given {
                Some(PartInitializer::Built(value)) => return sema.store(slot, value, out),
                Some(PartInitializer::Written(syntax, scope)) => {
                    sema.init_of(Some(&syntax), scope)?
                }
                Some(PartInitializer::CopyOf(source)) => Init::Direct(vec![source.into()]),
                None => Init::Default,
            };
            if let Some(class) = sema.class_of(slot.ty)
                && sema.is_base_with_virtual_bases(&slot)?
            {
                return sema.construct_base(slot, class, init, out);
            }
            let init = sema.without_elision(&slot, init)?;
            let value = sema.initialize(slot.ty, init, slot.pos())?;
            sema.store(slot, value, out)
        })
    }

    /// nvcc builds a base in place from a prvalue only in braces. A function may fill all of its
    /// result, so we do not even then if a virtual base may lie in the tail padding.
    fn without_elision(&mut self, part: &Value, init: Init) -> Result<Init> {
        if let Some((class, placement)) = self.class_of(part.ty).zip(part.placement)
            && let Some(Operand::Value(value)) = init.only()
            && value.ty.is(part.ty)
            && placement.complete != class
            && self.is_passed_by_address(part.ty)?
            && (matches!(init, Init::Direct(_)) || self.has_virtual_bases(placement.complete)?)
        {
            return Ok(Init::Direct(vec![self.materialize(value.clone())?.into()]));
        }
        Ok(init)
    }

    /// The value of a field's own initialiser, in which `this` is the object being built.
    pub(in crate::sema) fn default_member(
        &mut self,
        object: &Value,
        class: ClassId,
        field: &Field,
    ) -> Result<Value> {
        let outer = self.require_definition(class, field.pos)?.scope;
        let scope = self.scope_of_kind(outer, ScopeKind::Function);
        self.bind_this(object, scope)?;
        let syntax =
            field.initializer.map(|span| self.parse_initializer(span, scope)).transpose()?;
        self.outside_substitution(|sema| {
            sema.nested(field.pos, |sema| {
                let init = sema.init_of(syntax.as_deref(), scope)?;
                sema.initialize(field.ty, init, field.pos)
            })
        })
    }

    /// Each direct base and each field of an object, in order.
    pub(super) fn parts_of(
        &mut self,
        object: &Value,
        class: ClassId,
    ) -> Result<Vec<(Part, Value)>> {
        let mut parts = Vec::new();
        for (index, base) in self.bases(class)?.iter().enumerate() {
            parts.push((Part::Class(base.class), self.direct_base(object.clone(), class, index)?));
        }
        self.with_fields(parts, object, class)
    }

    fn with_fields(
        &mut self,
        mut parts: Vec<(Part, Value)>,
        object: &Value,
        class: ClassId,
    ) -> Result<Vec<(Part, Value)>> {
        for field in self.fields(class)?.iter().filter(|field| !field.is_padding()) {
            parts.push((
                Part::Field(class, field.pos),
                self.field_value(object.clone(), class, field.pos)?,
            ));
        }
        Ok(parts)
    }

    /// The parts are destroyed however the destructor's body is left.
    pub(super) fn begin_destructor(
        &mut self,
        object: &Value,
        class: ClassId,
        out: &mut ir::Block,
    ) -> Result<()> {
        self.set_dynamic_type(object, class, out)?;
        let bases = self.own_bases(object, object, class)?;
        for (_, part) in self.with_fields(bases, object, class)? {
            if !self.is_union(class)
                && part.declared.is_none_or(|declared| self.reference(declared).is_none())
            {
                self.schedule(Cleanup { object: part, flag: None })?;
            }
        }
        Ok(())
    }

    pub(super) fn defaulted_member(
        &mut self,
        special: SpecialMember,
        object: Value,
        class: ClassId,
        source: Option<Value>,
        out: &mut ir::Block,
    ) -> Result<()> {
        let category = if special.is_move() { Category::Xvalue } else { Category::Lvalue };
        let Some(source) = source.map(|source| source.with_category(category)) else {
            return if special == SpecialMember::Destructor {
                Ok(())
            } else {
                self.construct_parts(&object, class, PartInitializers::new(), out)
            };
        };
        let pos = object.pos();
        let is_constructor =
            matches!(special, SpecialMember::CopyConstructor | SpecialMember::MoveConstructor);
        if self.is_union(class) {
            out.push(object.code.clone().assign(source.code).statement());
        } else if is_constructor {
            let bases = self.own_bases(&source, &object, class)?;
            let plan = self
                .with_fields(bases, &source, class)?
                .into_iter()
                .map(|(part, source)| (part, PartInitializer::CopyOf(source)))
                .collect();
            self.construct_parts(&object, class, plan, out)?;
        } else {
            let sources = self.parts_of(&source, class)?;
            for ((_, target), (_, source)) in
                self.parts_of(&object, class)?.into_iter().zip(sources)
            {
                self.full_expression(out, |sema, out| sema.assign_part(target, source, out))?;
            }
        }
        if is_constructor {
            Ok(())
        } else {
            self.return_operand(|_| Ok(Some(object.into())), None, pos, self.global, out)
        }
    }

    fn assign_part(&mut self, target: Value, source: Value, out: &mut ir::Block) -> Result<()> {
        let pos = target.pos();
        if target.declared.is_some_and(|declared| self.reference(declared).is_some()) {
            return invalid(pos, "a class that holds a reference cannot be assigned");
        }
        let Some((_, Some(length))) = self.array(target.ty) else {
            let assigned = match self.methods(&target, "operator=", pos)? {
                Some(set) => self.assign_directly(set, source)?,
                None => self.binary("=", target.into(), source.into(), pos, self.global)?,
            };
            return self.discard(assigned, out);
        };
        self.for_each_index(0..length, pos, out, |sema, index, body| {
            let (target, source) =
                (sema.element_value(target, index.clone())?, sema.element_value(source, index)?);
            sema.assign_part(target, source, body)
        })
    }
}

fn take(plan: &mut PartInitializers, wanted: Part) -> Option<PartInitializer> {
    plan.iter().position(|(part, _)| *part == wanted).map(|index| plan.remove(index).1)
}
