//! Overload resolution: which candidates are viable, and which of them is best.

use std::cmp::Ordering;

use super::conversions::{Conversion, Standard};
use super::{DeclId, InstanceId, Origin};
use crate::front::item::FunctionBody;
use crate::front::token::{Pos, Symbol};
use crate::sema::Sema;
use crate::sema::classes::Requirement;
use crate::sema::error::{Error, Recover, Result};
use crate::sema::expr::{Operand, Value};
use crate::sema::templates::Arg;
use crate::sema::types::Ty;

/// An error lists no more candidates than this.
const MAX_LISTED: usize = 8;

/// The functions that a name may mean.
#[derive(Clone)]
pub(in crate::sema) struct OverloadSet {
    pub pos: Pos,
    pub name: Symbol,
    pub decls: Vec<DeclId>,
    pub explicit: Option<Vec<Arg>>,
    pub object: Option<Value>,
    /// The class in which the name was looked up.
    pub naming_class: Option<crate::sema::classes::ClassId>,
    /// The name has a qualifier, so a call is not virtual.
    pub is_qualified: bool,
    /// It is the operand of `&`.
    pub is_address: bool,
}

impl OverloadSet {
    /// A name that no lookup has found anything for yet.
    pub fn named(name: &str, pos: Pos) -> Self {
        Self {
            pos,
            name: name.into(),
            decls: Vec::new(),
            explicit: None,
            naming_class: None,
            object: None,
            is_qualified: false,
            is_address: false,
        }
    }
}

/// What candidates are tried against.
#[derive(Clone, Copy)]
pub(in crate::sema) struct Call<'a> {
    pub pos: Pos,
    pub explicit: Option<&'a [Arg]>,
    pub object: Option<&'a Value>,
    pub arguments: &'a [Operand],
    pub allows_user_conversions: bool,
    /// Whether a function that is `explicit` is a candidate.
    pub allows_explicit: bool,
}

impl<'a> Call<'a> {
    pub fn new(pos: Pos, object: Option<&'a Value>, arguments: &'a [Operand]) -> Self {
        Self {
            pos,
            explicit: None,
            object,
            arguments,
            allows_user_conversions: true,
            allows_explicit: true,
        }
    }
}

#[derive(Clone)]
pub(in crate::sema) enum Choice {
    Function(InstanceId),
    /// One of the language's own operators, on operands of these types.
    Builtin(Vec<Ty>),
}

/// How C++20 makes a comparison from another operator. Of two that are otherwise as good, the
/// earlier kind wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::sema) enum Rewriting {
    None,
    InOrder,
    Reversed,
}

#[derive(Clone)]
pub(in crate::sema) struct Candidate {
    pub choice: Choice,
    pub rewriting: Rewriting,
    /// The object's first, if the call has one. A static member has no conversion for it.
    pub conversions: Vec<Option<Conversion>>,
    /// From the result of a conversion function to the type that is wanted.
    pub after: Option<Standard>,
}

impl Candidate {
    pub fn instance(&self) -> Option<InstanceId> {
        match self.choice {
            Choice::Function(instance) => Some(instance),
            Choice::Builtin(_) => None,
        }
    }
}

impl Sema<'_> {
    /// The best of these functions for a call, or an error that says why there is none.
    pub(in crate::sema) fn resolve_overload(
        &mut self,
        name: &str,
        decls: &[DeclId],
        call: Call,
    ) -> Result<InstanceId> {
        let candidates = self.viable_candidates(decls, call)?;
        match self.best_candidate(&candidates)?.and_then(Candidate::instance) {
            Some(instance) => Ok(instance),
            None => Err(self.overload_error(name, decls, &candidates, call)),
        }
    }

    pub(in crate::sema) fn overload_error(
        &mut self,
        name: &str,
        decls: &[DeclId],
        viable: &[Candidate],
        call: Call,
    ) -> Error {
        let types: Vec<_> = call.arguments.iter().map(|argument| self.describe(argument)).collect();
        let types = types.join(", ");
        if !viable.is_empty() {
            let error = Error::invalid(
                call.pos,
                format!("more than one `{name}` matches the arguments ({types})"),
            );
            let instances = viable.iter().filter_map(Candidate::instance).take(MAX_LISTED);
            return instances.fold(error, |error, instance| {
                error.note(self.decl_of(instance).pos, "this one matches")
            });
        }
        let mut error =
            Error::invalid(call.pos, format!("no `{name}` matches the arguments ({types})"));
        // A failure in an unevaluated operand is nearly always a substitution that nobody sees.
        for &decl in
            decls.iter().filter(|_| !self.body.is_unevaluated).take(MAX_LISTED).collect::<Vec<_>>()
        {
            if !matches!(self.decls[decl].origin, Origin::Implicit(_)) {
                let reason = self
                    .candidate(decl, call)
                    .err()
                    .map(|error| format!(": {}", error.diagnostic.message));
                error = error.note(
                    self.decls[decl].pos,
                    format!("this one does not match{}", reason.unwrap_or_default()),
                );
            }
        }
        error
    }

    pub(in crate::sema) fn viable_candidates(
        &mut self,
        decls: &[DeclId],
        call: Call,
    ) -> Result<Vec<Candidate>> {
        let mut viable = Vec::new();
        for (index, &decl) in decls.iter().enumerate() {
            if !decls[..index].contains(&decl) {
                viable.extend(self.candidate(decl, call).if_valid()?.flatten());
            }
        }
        Ok(viable)
    }

    fn candidate(&mut self, decl: DeclId, call: Call) -> Result<Option<Candidate>> {
        if !self.takes_count(decl, call.arguments.len())? {
            return Ok(None);
        }
        let decl = self.adjust_implicit_copy(decl, call.arguments)?;
        let instance = match (self.decls[decl].is_template(), call.explicit) {
            (true, _) => self.deduce_call(decl, call)?,
            (false, None) => Some(self.plain_instance(decl)?),
            (false, Some(_)) => None,
        };
        let candidate =
            instance.map_or(Ok(None), |instance| self.candidate_instance(instance, call))?;
        Ok(if candidate.is_some() && self.is_deleted_move(decl)? { None } else { candidate })
    }

    /// A move that the language would write, and cannot, makes way for the copy.
    fn is_deleted_move(&mut self, decl: DeclId) -> Result<bool> {
        let (FunctionBody::Defaulted, Some(class)) =
            (self.decls[decl].body(), self.decls[decl].class)
        else {
            return Ok(false);
        };
        let Some(special) = self.special_kind(decl)?.filter(|it| it.is_move()) else {
            return Ok(false);
        };
        let ty = self.class_type(class);
        let copies_bytes = !self.body.is_unevaluated && self.is_trivial(ty, special)?;
        Ok(!copies_bytes
            && !self.nested(self.decls[decl].pos, |sema| {
                sema.can_be_defaulted(class, special, Requirement::Valid)
            })?)
    }

    /// Rules a function out before any of its types is resolved.
    pub(super) fn takes_count(&mut self, decl: DeclId, count: usize) -> Result<bool> {
        if let Origin::Implicit(_) = self.decls[decl].origin {
            return Ok(true);
        }
        let syntax = self.function_syntax(decl)?;
        let required =
            syntax.parameters.iter().filter(|it| it.default.is_none() && it.pack.is_none()).count();
        let is_open = syntax.is_variadic
            || syntax.parameters.iter().any(|parameter| parameter.pack.is_some());
        Ok(count >= required && (is_open || count <= syntax.parameters.len()))
    }

    pub(super) fn candidate_instance(
        &mut self,
        instance: InstanceId,
        call: Call,
    ) -> Result<Option<Candidate>> {
        let (parameters, count) =
            (self.instances[instance].parameters.clone(), call.arguments.len());
        let decl = self.instances[instance].decl;
        let is_visible = |default| self.is_default_visible(decl, default, call.pos);
        if (count > parameters.len() && !self.instances[instance].is_variadic)
            || parameters
                .iter()
                .skip(count)
                .any(|parameter| !parameter.default.is_some_and(is_visible))
            || self.is_unusable_special(instance, count)?
            || !self.is_eligible(decl)?
            || (!call.allows_explicit && self.is_explicit(instance)?)
        {
            return Ok(None);
        }
        let mut conversions = Vec::new();
        if let Some(object) = call.object {
            let takes_object = self.decl_of(instance).has_object;
            let conversion =
                if takes_object { self.object_conversion(object, instance) } else { None };
            if takes_object && conversion.is_none() {
                return Ok(None);
            }
            conversions.push(conversion);
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            let conversion = match parameters.get(index) {
                Some(parameter) => {
                    self.implicit_conversion(argument, parameter.ty, call.allows_user_conversions)?
                }
                None => Some(Conversion::Ellipsis),
            };
            if conversion.is_none() {
                return Ok(None);
            }
            conversions.push(conversion);
        }
        Ok(Some(Candidate {
            choice: Choice::Function(instance),
            conversions,
            after: None,
            rewriting: Rewriting::None,
        }))
    }

    /// A template never makes a constructor that takes its own class by value.
    fn is_unusable_special(&mut self, instance: InstanceId, count: usize) -> Result<bool> {
        let (decl, parameters) = (self.decl_of(instance), &self.instances[instance].parameters);
        Ok(decl.is_constructor()
            && count == 1
            && parameters.first().is_some_and(|it| self.class_of(it.ty) == decl.class))
    }

    /// The instances that a set names with no help from a call or a target type.
    pub(in crate::sema) fn complete_functions(
        &mut self,
        set: &OverloadSet,
    ) -> Result<Vec<InstanceId>> {
        let mut found = Vec::new();
        for &decl in &set.decls {
            let instance = match (&set.explicit, self.decls[decl].is_template()) {
                _ if !self.is_eligible(decl)? => continue,
                (None, false) => self.plain_instance(decl),
                (Some(explicit), true) => self
                    .start_deduction(decl, explicit, set.pos)
                    .and_then(|(deduction, _)| self.finish_instance(decl, &deduction, set.pos)),
                _ => continue,
            };
            let Some(instance) = instance.if_valid()? else { continue };
            let mut is_new = true;
            for &earlier in &found {
                is_new &= !self.is_same_function(earlier, instance)?;
            }
            found.extend(is_new.then_some(instance));
        }
        Ok(found)
    }

    pub(in crate::sema) fn only_function(
        &mut self,
        set: &OverloadSet,
    ) -> Result<Option<InstanceId>> {
        let found = self.complete_functions(set)?;
        Ok((found.len() == 1).then(|| found[0]))
    }

    /// The function of a set that has this type.
    pub(in crate::sema) fn function_of_type(
        &mut self,
        set: &OverloadSet,
        ty: Ty,
    ) -> Result<Option<InstanceId>> {
        let mut candidates = Vec::new();
        for &decl in &set.decls {
            let instance =
                self.instance_of_type(decl, set.explicit.as_deref().unwrap_or_default(), ty)?;
            candidates.extend(instance.map(|it| Candidate {
                choice: Choice::Function(it),
                conversions: Vec::new(),
                after: None,
                rewriting: Rewriting::None,
            }));
        }
        Ok(self.best_candidate(&candidates)?.and_then(Candidate::instance))
    }

    fn is_same_function(&mut self, a: InstanceId, b: InstanceId) -> Result<bool> {
        if self.decl_of(a).class != self.decl_of(b).class || !self.has_same_parameters(a, b)? {
            return Ok(false);
        }
        Ok(self.definition_of(a)? == self.definition_of(b)?)
    }

    /// `None` if there is no candidate, or if none is better than all the others.
    pub(in crate::sema) fn best_candidate<'c>(
        &mut self,
        candidates: &'c [Candidate],
    ) -> Result<Option<&'c Candidate>> {
        let Some(mut best) = candidates.first() else { return Ok(None) };
        for candidate in &candidates[1..] {
            if self.compare_candidates(candidate, best)? == Some(Ordering::Less) {
                best = candidate;
            }
        }
        for other in candidates.iter().filter(|&other| !std::ptr::eq(other, best)) {
            if self.compare_candidates(best, other)?.is_none_or(Ordering::is_gt) {
                return Ok(None);
            }
        }
        Ok(Some(best))
    }

    /// `Less` is better. `Equal` is two declarations of one function, and `None` an ambiguity.
    pub(super) fn compare_candidates(
        &mut self,
        a: &Candidate,
        b: &Candidate,
    ) -> Result<Option<Ordering>> {
        let mut order = Ordering::Equal;
        for pair in a.conversions.iter().zip(&b.conversions) {
            let (Some(first), Some(second)) = pair else { continue };
            match self.compare_conversions(first, second) {
                this if this != Ordering::Equal && this == order.reverse() => return Ok(None),
                this => order = order.then(this),
            }
        }
        if let (Some(first), Some(second)) = (&a.after, &b.after) {
            order = order.then_with(|| self.compare_standard(first, second));
        }
        match (a.instance(), b.instance()) {
            _ if order != Ordering::Equal => Ok(Some(order)),
            (Some(first), Some(second)) if a.rewriting == b.rewriting => {
                self.break_tie(first, second, a.conversions.len())
            }
            (Some(first), Some(second)) => {
                let order = self.break_tie(first, second, a.conversions.len())?;
                Ok(Some(order.unwrap_or(Ordering::Equal).then(a.rewriting.cmp(&b.rewriting))))
            }
            (Some(user), None) => {
                Ok(Some(if self.decl_of(user).is_template() || a.rewriting != Rewriting::None {
                    Ordering::Greater
                } else {
                    Ordering::Less
                }))
            }
            (None, Some(_)) => Ok(self.compare_candidates(b, a)?.map(Ordering::reverse)),
            (None, None) => Ok(None),
        }
    }

    fn break_tie(
        &mut self,
        a: InstanceId,
        b: InstanceId,
        operands: usize,
    ) -> Result<Option<Ordering>> {
        let (first, second) = (self.instances[a].decl, self.instances[b].decl);
        // What a `using` brings in from a base is hidden by a member of the same signature.
        if let (Some(this), Some(other)) = (self.decls[first].class, self.decls[second].class)
            && this != other
            && self.decls[first].template.len() == self.decls[second].template.len()
            && self.has_same_parameters(a, b)?
        {
            match (self.base_path(this, other)?, self.base_path(other, this)?) {
                (Some(_), _) => return Ok(Some(Ordering::Less)),
                (_, Some(_)) => return Ok(Some(Ordering::Greater)),
                _ => {}
            }
        }
        let order = match (self.decls[first].is_template(), self.decls[second].is_template()) {
            (true, true) => self.compare_templates(first, second, operands)?,
            (this, other) => this.cmp(&other),
        };
        let order = if order.is_eq() { self.compare_by_constraints(a, b)? } else { order };
        if order != Ordering::Equal {
            return Ok(Some(order));
        }
        // A function for the device is preferred to its overload for the host.
        let is_host_only = |sema: &Self, decl: DeclId| !sema.decls[decl].flags.device;
        let order = is_host_only(self, first).cmp(&is_host_only(self, second));
        let differ_only_in_space = order != Ordering::Equal && self.has_same_parameters(a, b)?;
        Ok((differ_only_in_space || self.is_same_function(a, b)?).then_some(order))
    }

    /// Refuses a function that overload resolution chose and that is deleted.
    pub(in crate::sema) fn check_not_deleted(
        &mut self,
        instance: InstanceId,
        pos: Pos,
    ) -> Result<()> {
        let decl = self.instances[instance].decl;
        let is_deleted = match (self.decls[decl].body(), self.decls[decl].class) {
            _ if self.is_written_as_deleted(instance)? => true,
            (FunctionBody::Defaulted, Some(class)) if self.body.is_unevaluated => {
                match self.special_kind(decl)? {
                    Some(special) => !self.nested(pos, |sema| {
                        sema.can_be_defaulted(class, special, Requirement::Valid)
                    })?,
                    None => false,
                }
            }
            _ => false,
        };
        if !is_deleted {
            return Ok(());
        }
        let error = Error::invalid(pos, format!("`{}` is deleted", self.spell_instance(instance)));
        Err(error.note(self.decls[decl].pos, "it is declared here"))
    }
}
