//! Deduces template arguments by matching a pattern against a type.
//!
//! What cannot be deduced from matches anything. The caller then resolves the declaration again
//! with the deduced arguments, which checks the rest.

use std::rc::Rc;

use super::Arg;
use crate::front::ast::{Qualifiers, ReferenceKind};
use crate::front::item::TemplateParameter;
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::error::{Result, invalid};
use crate::sema::expr::{Category, Operand};
use crate::sema::functions::OverloadSet;
use crate::sema::names::ScopeId;
use crate::sema::types::{Signature, Ty, TypeKind, includes};

/// The parameters being deduced, and what is known of each. Any other placeholder is a type of
/// its own, which is how one pattern is matched against another in partial ordering.
#[derive(Clone, Debug)]
pub(in crate::sema) struct Deduction {
    slots: Vec<Slot>,
}

#[derive(Clone, Debug)]
struct Slot {
    param: Pos,
    is_pack: bool,
    argument: Option<Arg>,
}

fn same_argument(a: &Arg, b: &Arg) -> bool {
    match (a, b) {
        (Arg::Value(a, _), Arg::Value(b, _)) => a == b,
        (Arg::Pack(a), Arg::Pack(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_argument(a, b))
        }
        _ => a == b,
    }
}

impl Deduction {
    pub fn new(parameters: &[TemplateParameter]) -> Self {
        Self {
            slots: parameters
                .iter()
                .map(|it| Slot { param: it.pos, is_pack: it.is_pack, argument: None })
                .collect(),
        }
    }

    /// For the one `auto` of a declaration.
    pub fn of_auto(param: Pos) -> Self {
        Self { slots: vec![Slot { param, is_pack: false, argument: None }] }
    }

    pub fn get(&self, index: usize) -> Option<&Arg> {
        self.slots[index].argument.as_ref()
    }

    pub fn give(&mut self, index: usize, argument: Arg) {
        self.slots[index].argument = Some(argument);
    }

    fn deduces(&self, param: Pos) -> bool {
        self.slots.iter().any(|slot| slot.param == param)
    }

    fn set(&mut self, param: Pos, argument: Arg) -> bool {
        let Some(slot) = self.slots.iter_mut().find(|slot| slot.param == param) else {
            return false;
        };
        same_argument(slot.argument.get_or_insert_with(|| argument.clone()), &argument)
    }
}

impl Sema<'_> {
    /// Matches `pattern` against each of `count` things, and gathers the packs in it.
    pub(in crate::sema) fn deduce_each(
        &mut self,
        pattern: &Arg,
        count: usize,
        deduction: &mut Deduction,
        mut one: impl FnMut(&mut Self, usize, &mut Deduction) -> Result<bool>,
    ) -> Result<bool> {
        let is_expanded = |&index: &usize| {
            deduction.slots[index].is_pack && self.mentions(pattern, deduction.slots[index].param)
        };
        let packs: Vec<usize> = (0..deduction.slots.len()).filter(is_expanded).collect();
        let earlier: Vec<_> =
            packs.iter().map(|&pack| deduction.slots[pack].argument.take()).collect();
        let mut gathered = vec![Vec::new(); packs.len()];
        for index in 0..count {
            if !one(self, index, deduction)? {
                return Ok(false);
            }
            for (elements, &pack) in gathered.iter_mut().zip(&packs) {
                elements.extend(deduction.slots[pack].argument.take());
            }
        }
        for ((elements, pack), earlier) in gathered.into_iter().zip(packs).zip(earlier) {
            deduction.slots[pack].argument = earlier;
            if elements.len() == count
                && !deduction.set(deduction.slots[pack].param, Arg::Pack(elements.into()))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a pattern holds a parameter outside any expansion of its own.
    fn mentions(&self, pattern: &Arg, param: Pos) -> bool {
        let in_type = |ty: &Ty| self.mentions(&Arg::Type(*ty), param);
        match pattern {
            Arg::ValueParam(pos) | Arg::TemplateParam(pos) => *pos == param,
            Arg::Type(ty) => match self.kind(*ty) {
                TypeKind::Param(pos) => *pos == param,
                TypeKind::Pointer(inner)
                | TypeKind::Reference(inner, _)
                | TypeKind::Array(inner, _) => in_type(inner),
                TypeKind::DependentArray(element, length) => {
                    in_type(element) || self.mentions(length, param)
                }
                TypeKind::MemberPointer { class, member } => in_type(class) || in_type(member),
                TypeKind::Function(signature) => {
                    self.mentions(&signature.noexcept, param)
                        || in_type(&signature.result)
                        || signature.parameters.iter().any(in_type)
                }
                TypeKind::Specialization(template, arguments) => {
                    self.mentions(template, param)
                        || arguments.iter().any(|argument| self.mentions(argument, param))
                }
                _ => false,
            },
            _ => false,
        }
    }

    pub(in crate::sema) fn deduce_list(
        &mut self,
        patterns: &[Arg],
        actuals: &[Arg],
        deduction: &mut Deduction,
    ) -> Result<bool> {
        for (index, pattern) in patterns.iter().enumerate() {
            if let Arg::Expansion(pattern) = pattern {
                if index + 1 < patterns.len() {
                    return Ok(true);
                }
                let rest = &actuals[index..];
                return self.deduce_each(pattern, rest.len(), deduction, |sema, at, deduction| {
                    match &rest[at] {
                        Arg::Expansion(actual) => sema.deduce_argument(pattern, actual, deduction),
                        actual => sema.deduce_argument(pattern, actual, deduction),
                    }
                });
            }
            match actuals.get(index) {
                Some(Arg::Expansion(_)) | None => return Ok(false),
                Some(actual) if !self.deduce_argument(pattern, actual, deduction)? => {
                    return Ok(false);
                }
                Some(_) => {}
            }
        }
        Ok(actuals.len() == patterns.len())
    }

    fn deduce_argument(
        &mut self,
        pattern: &Arg,
        actual: &Arg,
        deduction: &mut Deduction,
    ) -> Result<bool> {
        match (pattern, actual) {
            (Arg::Opaque, _) => Ok(true),
            (Arg::Type(pattern), Arg::Type(actual)) => {
                self.deduce_type(*pattern, *actual, deduction)
            }
            (Arg::ValueParam(param) | Arg::TemplateParam(param), _)
                if deduction.deduces(*param) =>
            {
                Ok(deduction.set(*param, actual.clone()))
            }
            _ => Ok(same_argument(pattern, actual)),
        }
    }

    /// The template and the arguments of a class, or of the pattern of one.
    fn as_specialization(&self, ty: Ty) -> Option<(Arg, Rc<[Arg]>)> {
        match self.kind(ty) {
            TypeKind::Specialization(template, arguments) => {
                Some(((**template).clone(), arguments.clone()))
            }
            TypeKind::Class(class) => self.classes[*class]
                .template
                .clone()
                .map(|(id, arguments)| (Arg::Template(id), arguments)),
            _ => None,
        }
    }

    pub(in crate::sema) fn deduce_type(
        &mut self,
        pattern: Ty,
        actual: Ty,
        deduction: &mut Deduction,
    ) -> Result<bool> {
        use TypeKind::*;
        if !self.is_dependent(pattern) {
            return Ok(pattern == actual);
        }
        match (self.kind(pattern).clone(), self.kind(actual).clone()) {
            (Opaque, _) => Ok(true),
            (Param(param), _) if deduction.deduces(param) => {
                let left = Qualifiers {
                    is_const: actual.cv.is_const && !pattern.cv.is_const,
                    is_volatile: actual.cv.is_volatile && !pattern.cv.is_volatile,
                };
                Ok(includes(actual.cv, pattern.cv)
                    && deduction.set(param, Arg::Type(actual.with(left))))
            }
            (Array(element, length), Array(other, other_length)) => Ok(length == other_length
                && self.deduce_type(element.with(pattern.cv), other.with(actual.cv), deduction)?),
            (DependentArray(element, length), Array(other, Some(count))) => Ok(self
                .deduce_argument(&length, &Arg::Value(count.into(), Ty::SIZE), deduction)?
                && self.deduce_type(element.with(pattern.cv), other.with(actual.cv), deduction)?),
            (DependentArray(element, length), DependentArray(other, count)) => Ok(self
                .deduce_argument(&length, &count, deduction)?
                && self.deduce_type(element.with(pattern.cv), other.with(actual.cv), deduction)?),
            _ if pattern.cv != actual.cv => Ok(false),
            (Pointer(inner), Pointer(other)) => self.deduce_type(inner, other, deduction),
            (Reference(inner, kind), Reference(other, other_kind)) => {
                Ok(kind == other_kind && self.deduce_type(inner, other, deduction)?)
            }
            (
                MemberPointer { class, member },
                MemberPointer { class: other_class, member: other },
            ) => Ok(self.deduce_type(class, other_class, deduction)?
                && self.deduce_type(member, other, deduction)?),
            (Function(signature), Function(other)) => {
                self.deduce_signature(&signature, &other, deduction)
            }
            (Specialization(template, patterns), _) => {
                let Some((other, actuals)) = self.as_specialization(actual) else {
                    return Ok(false);
                };
                Ok(self.deduce_argument(&template, &other, deduction)?
                    && self.deduce_list(&patterns, &actuals, deduction)?)
            }
            _ => Ok(pattern == actual),
        }
    }

    /// Parameter types as a list of arguments, with a pack as an expansion.
    pub(in crate::sema) fn as_arguments(&self, types: &[Ty]) -> Vec<Arg> {
        let argument = |&ty: &Ty| match self.kind(ty) {
            TypeKind::Expansion(pattern) => Arg::Expansion(Rc::new(Arg::Type(*pattern))),
            _ => Arg::Type(ty),
        };
        types.iter().map(argument).collect()
    }

    fn deduce_signature(
        &mut self,
        pattern: &Signature,
        actual: &Signature,
        deduction: &mut Deduction,
    ) -> Result<bool> {
        let (patterns, actuals) =
            (self.as_arguments(&pattern.parameters), self.as_arguments(&actual.parameters));
        Ok((pattern.is_variadic, pattern.qualifiers, pattern.reference)
            == (actual.is_variadic, actual.qualifiers, actual.reference)
            && self.deduce_argument(&pattern.noexcept, &actual.noexcept, deduction)?
            && self.deduce_type(pattern.result, actual.result, deduction)?
            && self.deduce_list(&patterns, &actuals, deduction)?)
    }

    /// Deduces from the argument of a call, which may differ from its parameter in the usual ways.
    pub(in crate::sema) fn deduce_from_operand(
        &mut self,
        pattern: Ty,
        operand: &Operand,
        deduction: &mut Deduction,
    ) -> Result<bool> {
        if !self.is_dependent(pattern) {
            return Ok(true);
        }
        match operand {
            Operand::Value(value) => self.deduce_from_value(
                pattern,
                value.ty,
                value.category == Category::Lvalue,
                deduction,
            ),
            Operand::List(_, elements) => {
                self.deduce_from_list(self.without_reference(pattern), elements, deduction)
            }
            Operand::Functions(set) => {
                self.deduce_from_overloads(pattern, set, deduction).map(|()| true)
            }
            Operand::Designated(..) => Ok(false),
        }
    }

    /// Nothing is deduced unless just one of the functions matches.
    fn deduce_from_overloads(
        &mut self,
        pattern: Ty,
        set: &OverloadSet,
        deduction: &mut Deduction,
    ) -> Result<()> {
        let functions = self.complete_functions(set)?;
        let wants_function = self.callee_signature(self.without_reference(pattern)).is_some();
        let mut matches = Vec::new();
        for &function in functions.iter().filter(|_| wants_function || functions.len() == 1) {
            let (actual, mut attempt) = (self.overload_set_type(function, set)?, deduction.clone());
            if self.deduce_from_value(pattern, actual, !set.is_address, &mut attempt)? {
                matches.push(attempt);
            }
        }
        if let Ok([only]) = <[_; 1]>::try_from(matches) {
            *deduction = only;
        }
        Ok(())
    }

    fn deduce_from_value(
        &mut self,
        pattern: Ty,
        actual: Ty,
        is_lvalue: bool,
        deduction: &mut Deduction,
    ) -> Result<bool> {
        let Some((referent, kind)) = self.reference(pattern) else {
            let actual = self.decayed(actual);
            return self.deduce_loosely(pattern.unqualified(), actual, deduction);
        };
        let is_forwarding = kind == ReferenceKind::Rvalue
            && referent == referent.unqualified()
            && matches!(self.kind(referent), TypeKind::Param(param) if deduction.deduces(*param));
        let actual = if is_forwarding && is_lvalue {
            self.reference_to(actual, ReferenceKind::Lvalue)
        } else {
            actual
        };
        self.deduce_loosely(referent, actual.plus(referent.cv), deduction)
    }

    fn deduce_from_list(
        &mut self,
        pattern: Ty,
        elements: &[Operand],
        deduction: &mut Deduction,
    ) -> Result<bool> {
        let element = match self.kind(pattern).clone() {
            TypeKind::Array(element, _) => element,
            TypeKind::DependentArray(element, length) => {
                if !self.deduce_argument(
                    &length,
                    &Arg::Value(elements.len() as i128, Ty::SIZE),
                    deduction,
                )? {
                    return Ok(false);
                }
                element
            }
            _ => match self.initializer_list_element(pattern) {
                Some(element) => element,
                None => return Ok(true),
            },
        };
        for operand in elements {
            if !self.deduce_from_operand(element, operand, deduction)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The `T` of `std::initializer_list<T>`, which the language itself knows.
    pub(in crate::sema) fn initializer_list_element(&self, ty: Ty) -> Option<Ty> {
        let (Arg::Template(id), arguments) = self.as_specialization(ty)? else { return None };
        let template = &self.templates[id];
        match arguments[..] {
            [Arg::Type(element)]
                if &*template.name == "initializer_list"
                    && self.spell_prefix(template.scope, 0) == "std::" =>
            {
                Some(element)
            }
            _ => None,
        }
    }

    /// Also lets a pointer gain qualifiers, and a class stand for one of its bases.
    fn deduce_loosely(
        &mut self,
        pattern: Ty,
        actual: Ty,
        deduction: &mut Deduction,
    ) -> Result<bool> {
        let (mut pattern, mut actual) = (pattern, actual);
        if self
            .callee_signature(pattern)
            .is_some_and(|it| it.noexcept == Signature::noexcept(false))
        {
            actual = self.without_noexcept(actual);
        }
        while let (Some(inner), Some(other)) = (self.pointee(pattern), self.pointee(actual)) {
            (pattern, actual) = (inner, other.plus(inner.cv));
        }
        let (TypeKind::Specialization(..), Some(class)) =
            (self.kind(pattern), self.class_of(actual))
        else {
            return self.deduce_type(pattern, actual, deduction);
        };
        let mut attempt = deduction.clone();
        if self.deduce_type(pattern.unqualified(), actual.unqualified(), &mut attempt)? {
            *deduction = attempt;
            return Ok(true);
        }
        let mut found: Option<(_, Deduction)> = None;
        for base in self.with_all_bases(class)?.into_iter().skip(1) {
            let (mut attempt, base_type) = (deduction.clone(), self.class_type(base));
            if self.deduce_type(pattern.unqualified(), base_type, &mut attempt)? {
                match &found {
                    None => found = Some((base, attempt)),
                    Some((nearer, _)) if self.base_path(*nearer, base)?.is_some() => {}
                    Some(_) => return Ok(false),
                }
            }
        }
        Ok(found.map(|(_, attempt)| *deduction = attempt).is_some())
    }

    /// Gives every parameter its deduced or default argument, and binds them in `scope`.
    pub(in crate::sema) fn finish_deduction(
        &mut self,
        parameters: &[TemplateParameter],
        deduction: &Deduction,
        scope: ScopeId,
        pos: Pos,
    ) -> Result<Vec<Arg>> {
        self.substituting(scope, |sema| {
            let mut arguments = Vec::new();
            for (index, parameter) in parameters.iter().enumerate() {
                let argument = match (deduction.get(index), parameter.default) {
                    (Some(argument), _) => argument.clone(),
                    (None, _) if parameter.is_pack => Arg::Pack(Rc::new([])),
                    (None, Some(span)) => sema.default_argument(parameter, span, scope)?,
                    (None, None) => {
                        let name = &parameter.name;
                        return invalid(
                            pos,
                            format!("the template parameter `{name}` cannot be deduced"),
                        );
                    }
                };
                let argument = sema.convert_argument(parameter, argument, scope, pos)?;
                sema.bind_argument(scope, parameter, &argument);
                arguments.push(argument);
            }
            sema.check_constraints(parameters, None, scope)?;
            Ok(arguments)
        })
    }
}
