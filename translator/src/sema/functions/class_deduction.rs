//! Class template argument deduction: `Pair p(1, 2.0);`
//!
//! The deduction guides, and one made of each constructor of the primary template, compete as
//! overloads do. A constructor's guide has the class's template parameters before its own.

use std::rc::Rc;

use super::{Call, Candidate, Decl, DeclId, Origin};
use crate::front::ast::ReferenceKind;
use crate::front::item::{CONSTRUCTOR, Flags, Item, ItemKind, TemplateParameter, guide_name};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::error::{Recover, Result, invalid, unsupported};
use crate::sema::expr::{Category, Init, Operand};
use crate::sema::names::{ScopeId, ScopedItem};
use crate::sema::templates::{Arg, Deduction, TemplateId};
use crate::sema::types::{CONST, Ty, TypeKind};

/// Where a guide comes from. Of two that are otherwise as good, the earlier kind wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Written,
    Constructor,
    ConstructorTemplate,
}

struct Guide {
    kind: Kind,
    item: Rc<Item>,
    /// Over placeholders.
    decl: DeclId,
}

/// A guide that takes the arguments.
struct Viable {
    kind: Kind,
    candidate: Candidate,
    result: Ty,
}

/// The template whose arguments are sought.
struct Target {
    template: TemplateId,
    primary: ScopedItem,
}

impl Sema<'_> {
    pub(in crate::sema) fn deduce_class(
        &mut self,
        template: TemplateId,
        init: &Init,
        pos: Pos,
    ) -> Result<Ty> {
        let (arguments, is_list) = match init {
            Init::Default => (&[][..], false),
            Init::Braces(elements) => (&elements[..], true),
            Init::Copy(Operand::List(_, elements)) => (&elements[..], true),
            Init::Copy(operand) => (std::slice::from_ref(operand), false),
            Init::Direct(operands) => (&operands[..], false),
        };
        if let [operand] = arguments
            && let Some(ty) = operand.ty().filter(|&ty| self.is_specialization_of(ty, template))
        {
            return Ok(self.wrapping_guide(template, operand)?.unwrap_or(ty.unqualified()));
        }
        let name = self.templates[template].name.clone();
        let primary = self.primary_declaration(template)?;
        let Some(primary) = primary.filter(|it| matches!(it.item.kind, ItemKind::Class(_))) else {
            return invalid(pos, format!("`{name}` needs template arguments"));
        };
        let target = Target { template, primary };
        let mut guides = self.guides(&target, pos)?;
        let has_constructors = guides.iter().any(|guide| guide.kind != Kind::Written);
        if matches!(init, Init::Copy(_)) && !is_list {
            guides.retain(|guide| !self.decls[guide.decl].flags.is_explicit);
        }
        let mut viable = Vec::new();
        if is_list && !arguments.is_empty() {
            let list = [Operand::List(pos, arguments.into())];
            viable = self.viable_guides(&target, &guides, Call::new(pos, None, &list))?;
            viable.retain(|guide| self.takes_initializer_list(&guide.candidate));
        }
        if viable.is_empty() {
            viable = self.viable_guides(&target, &guides, Call::new(pos, None, arguments))?;
        }
        if viable.is_empty() && arguments.is_empty() && !has_constructors {
            return self.class_with(template, &[], pos);
        }
        let is_aggregate = !has_constructors && self.is_cxx20();
        if viable.is_empty()
            && is_aggregate
            && (is_list || matches!(init, Init::Direct(_)))
            && let Some(ty) = self.deduce_aggregate(&target, arguments, pos)?
        {
            return Ok(ty);
        }
        self.best_guide(&viable)?.map_or_else(
            || {
                let types: Vec<_> = arguments.iter().map(|it| self.describe(it)).collect();
                let types = types.join(", ");
                invalid(pos, format!("the arguments of `{name}` cannot be deduced from ({types})"))
            },
            Ok,
        )
    }

    /// C++20 deduces from an aggregate's fields. This does not, where it has bases, or where the
    /// braces of a field are left out.
    fn deduce_aggregate(
        &mut self,
        target: &Target,
        arguments: &[Operand],
        pos: Pos,
    ) -> Result<Option<Ty>> {
        let parameters = target.primary.parameters();
        let placeholders = parameters.iter().map(|it| self.placeholder_argument(it)).collect();
        let inside = self.stand_in(target.template, &target.primary, placeholders)?;
        let class = inside.and_then(|it| self.class_at(it.scope));
        let (Some(class), ItemKind::Class(head)) = (class, &target.primary.item.kind) else {
            return Ok(None);
        };
        if !head.bases.is_empty() {
            return unsupported(pos, "deducing the arguments of an aggregate with bases");
        }
        let (fields, mut deduction) = (self.fields(class)?, Deduction::new(&parameters));
        let mut fields = fields.iter().filter(|it| !it.is_padding());
        for argument in arguments {
            let (field, argument) = match argument {
                Operand::Designated(name, value) => (fields.find(|it| it.name == *name), &**value),
                _ => (fields.next(), argument),
            };
            let Some(mut pattern) = field.map(|it| it.ty.unqualified()) else { return Ok(None) };
            let is_array = self.array(pattern).is_some();
            if let Operand::Value(value) = argument
                && self.array(value.ty).is_none()
                && (is_array || self.class_of(pattern).is_some())
                && self.implicit_conversion(argument, pattern, true)?.is_none()
            {
                return unsupported(
                    value.pos(),
                    "deducing the arguments of an aggregate from these",
                );
            }
            if is_array {
                pattern = self.reference_to(pattern.plus(CONST), ReferenceKind::Lvalue);
            }
            if !self.deduce_from_operand(pattern, argument, &mut deduction)? {
                return Ok(None);
            }
        }
        let arguments = self.class_arguments(target, &mut deduction, pos)?;
        self.class_with(target.template, &arguments, pos).map(Some)
    }

    /// The result of a written guide that takes another instance of the template, as a copy would.
    fn wrapping_guide(&mut self, template: TemplateId, operand: &Operand) -> Result<Option<Ty>> {
        let (pos, Some(primary)) = (operand.pos(), self.primary_declaration(template)?) else {
            return Ok(None);
        };
        let (target, mut guides) = (Target { template, primary }, Vec::new());
        for guide in self.written_guides(&target, pos) {
            if let [only] = self.parameter_patterns(guide.decl)?[..] {
                let takes_own = match self.kind(self.without_reference(only)) {
                    TypeKind::Specialization(own, _) => **own == Arg::Template(template),
                    _ => self.is_specialization_of(self.without_reference(only), template),
                };
                guides.extend(takes_own.then_some(guide));
            }
        }
        let viable = self.viable_guides(
            &target,
            &guides,
            Call::new(pos, None, std::slice::from_ref(operand)),
        )?;
        self.best_guide(&viable)
    }

    fn is_specialization_of(&self, ty: Ty, template: TemplateId) -> bool {
        let origin = self.class_of(ty).and_then(|class| self.classes[class].template.as_ref());
        origin.is_some_and(|origin| origin.0 == template)
    }

    fn class_with(&mut self, template: TemplateId, arguments: &[Arg], pos: Pos) -> Result<Ty> {
        let entity = self.specialize(Arg::Template(template), Arg::flatten(arguments), pos)?;
        self.entity_as_type(entity, pos)
    }

    fn takes_initializer_list(&self, candidate: &Candidate) -> bool {
        let first = candidate.instance().and_then(|it| self.instances[it].parameters.first());
        first.is_some_and(|it| {
            self.initializer_list_element(self.without_reference(it.ty)).is_some()
        })
    }

    fn written_guides(&mut self, target: &Target, pos: Pos) -> Vec<Guide> {
        let semantic_scope = self.templates[target.template].scope;
        let written = self.items_named(semantic_scope, &guide_name(&target.primary.item.name));
        let guide = |item| Guide {
            kind: Kind::Written,
            decl: self.declare_guide(&item, &[], semantic_scope),
            item,
        };
        written.into_iter().filter(|item| item.pos < pos).map(guide).collect()
    }

    fn guides(&mut self, target: &Target, pos: Pos) -> Result<Vec<Guide>> {
        let (mut guides, parameters) =
            (self.written_guides(target, pos), target.primary.parameters());
        let placeholders = parameters.iter().map(|it| self.placeholder_argument(it)).collect();
        if let Some(class) = self.stand_in(target.template, &target.primary, placeholders)? {
            for item in class.members.iter().filter(|item| &*item.name == CONSTRUCTOR) {
                let is_plain = item.templates.is_empty();
                let kind = if is_plain { Kind::Constructor } else { Kind::ConstructorTemplate };
                let decl = self.declare_guide(item, &parameters, class.scope);
                guides.push(Guide { kind, item: item.clone(), decl });
            }
        }
        Ok(guides)
    }

    fn declare_guide(
        &mut self,
        item: &Rc<Item>,
        outer: &[TemplateParameter],
        scope: ScopeId,
    ) -> DeclId {
        let own = item.templates.last().map_or(&[][..], |header| header);
        let is_explicit = matches!(&item.kind, ItemKind::Function(it, _) if it.flags.is_explicit);
        self.decls.add(Decl {
            name: guide_name(""),
            pos: item.pos,
            scope,
            class: None,
            has_object: false,
            flags: Flags { is_explicit, ..Flags::default() },
            template: outer.iter().chain(own).cloned().collect(),
            origin: Origin::Item(item.clone()),
            syntax: None,
            attributes: Vec::new(),
            patterns: None,
        })
    }

    fn viable_guides(
        &mut self,
        target: &Target,
        guides: &[Guide],
        call: Call,
    ) -> Result<Vec<Viable>> {
        let mut viable = Vec::new();
        for guide in guides {
            viable.extend(self.try_guide(target, guide, call).if_valid()?.flatten());
        }
        Ok(viable)
    }

    fn try_guide(&mut self, target: &Target, guide: &Guide, call: Call) -> Result<Option<Viable>> {
        if !self.takes_count(guide.decl, call.arguments.len())?
            || self.binds_lvalue_to_rvalue_reference(target, guide, call)?
        {
            return Ok(None);
        }
        let Some(mut deduction) = self.deduce_from_call(guide.decl, call)? else { return Ok(None) };
        let (decl, class) = match guide.kind {
            Kind::Written => (guide.decl, None),
            _ => {
                let arguments = self.class_arguments(target, &mut deduction, call.pos)?;
                let class = self.class_with(target.template, &arguments, call.pos)?;
                (self.guide_with(target, guide, arguments)?, Some(class))
            }
        };
        let instance = self.finish_instance(decl, &deduction, call.pos)?;
        // No two guides are declarations of one function.
        self.definitions.insert(instance, Some(instance));
        let result = class.map_or_else(|| self.declared_result(instance), Ok)?;
        let candidate = self.candidate_instance(instance, call)?;
        Ok(candidate.map(|candidate| Viable { kind: guide.kind, candidate, result }))
    }

    /// `T&&` forwards only if `T` is the constructor's own parameter, and not the class's.
    fn binds_lvalue_to_rvalue_reference(
        &mut self,
        target: &Target,
        guide: &Guide,
        call: Call,
    ) -> Result<bool> {
        let (patterns, outer) = (self.parameter_patterns(guide.decl)?, target.primary.parameters());
        let is_rvalue_reference = |pattern: &Ty| match self.reference(self.expanded(*pattern)) {
            Some((referent, ReferenceKind::Rvalue)) => {
                outer.iter().any(|it| *self.kind(referent) == TypeKind::Param(it.pos))
            }
            _ => false,
        };
        Ok(call.arguments.iter().enumerate().any(|(index, argument)| {
            matches!(argument, Operand::Value(value) if value.category == Category::Lvalue)
                && patterns.get(index).or(patterns.last()).is_some_and(is_rvalue_reference)
        }))
    }

    /// The class's part of a deduction, to which it adds the defaults.
    fn class_arguments(
        &mut self,
        target: &Target,
        deduction: &mut Deduction,
        pos: Pos,
    ) -> Result<Vec<Arg>> {
        let count = target.primary.parameters().len();
        let known: Vec<_> = (0..count).map_while(|index| deduction.get(index).cloned()).collect();
        let complete = self.complete_arguments(target.template, &Arg::flatten(&known), pos)?;
        let mut arguments = complete.unwrap_or_default();
        for (index, argument) in arguments.iter_mut().enumerate() {
            match deduction.get(index) {
                Some(deduced) if index >= known.len() => *argument = deduced.clone(),
                _ => deduction.give(index, argument.clone()),
            }
        }
        Ok(arguments)
    }

    /// A constructor's guide again, where the class's members have their real meanings. It keeps
    /// the patterns, by which guides are ordered.
    fn guide_with(
        &mut self,
        target: &Target,
        guide: &Guide,
        arguments: Vec<Arg>,
    ) -> Result<DeclId> {
        let class = self.stand_in(target.template, &target.primary, arguments)?;
        let scope = class.map_or(target.primary.scope, |class| class.scope);
        let decl = self.declare_guide(&guide.item, &target.primary.parameters(), scope);
        self.decls[decl].patterns = Some(self.parameter_patterns(guide.decl)?);
        Ok(decl)
    }

    /// The result of the guide that beats all the others.
    fn best_guide(&mut self, viable: &[Viable]) -> Result<Option<Ty>> {
        'guides: for guide in viable {
            for other in viable.iter().filter(|&other| !std::ptr::eq(other, guide)) {
                let order = self.compare_candidates(&guide.candidate, &other.candidate)?;
                if order.unwrap_or(guide.kind.cmp(&other.kind)).is_ge() {
                    continue 'guides;
                }
            }
            return Ok(Some(guide.result));
        }
        Ok(None)
    }
}
