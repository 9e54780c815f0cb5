//! Finds the instance of a function template that a call, a conversion or a function type asks for.

use super::{Call, DeclId, InstanceId};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::error::{Recover, Result, invalid};
use crate::sema::expr::Operand;
use crate::sema::names::ScopeId;
use crate::sema::templates::{Arg, Deduction};
use crate::sema::types::{Signature, Ty, TypeKind};

impl Sema<'_> {
    /// Starts a deduction from explicit arguments. The scope binds those, and placeholders.
    pub(super) fn start_deduction(
        &mut self,
        decl: DeclId,
        explicit: &[Arg],
        pos: Pos,
    ) -> Result<(Deduction, ScopeId)> {
        let (template, scope) = (self.decls[decl].template.clone(), self.pattern_scope(decl));
        let mut deduction = Deduction::new(&template);
        let mut rest = explicit;
        for (index, parameter) in template.iter().enumerate() {
            let argument = match rest {
                [] => break,
                _ if parameter.is_pack => Arg::Pack(std::mem::take(&mut rest).into()),
                [first, others @ ..] => {
                    rest = others;
                    first.clone()
                }
            };
            let argument = self.substituting(scope, |sema| {
                sema.convert_argument(parameter, argument, scope, pos)
            })?;
            self.bind_argument(scope, parameter, &argument);
            deduction.give(index, argument);
        }
        if rest.is_empty() {
            Ok((deduction, scope))
        } else {
            invalid(pos, "too many template arguments")
        }
    }

    pub(in crate::sema) fn finish_instance(
        &mut self,
        decl: DeclId,
        deduction: &Deduction,
        pos: Pos,
    ) -> Result<InstanceId> {
        let scope = self.function_scope(decl);
        let arguments =
            self.finish_deduction(&self.decls[decl].template.clone(), deduction, scope, pos)?;
        self.instance(decl, arguments)
    }

    pub(super) fn deduce_call(&mut self, decl: DeclId, call: Call) -> Result<Option<InstanceId>> {
        let deduction = self.deduce_from_call(decl, call)?;
        deduction.map(|deduction| self.finish_instance(decl, &deduction, call.pos)).transpose()
    }

    pub(super) fn deduce_from_call(
        &mut self,
        decl: DeclId,
        call: Call,
    ) -> Result<Option<Deduction>> {
        let (mut deduction, patterns) = match call.explicit {
            Some(explicit @ [_, ..]) => {
                let (deduction, scope) = self.start_deduction(decl, explicit, call.pos)?;
                (deduction, self.patterns_in(decl, scope)?)
            }
            _ => (Deduction::new(&self.decls[decl].template), self.parameter_patterns(decl)?),
        };
        let mut rest = call.arguments;
        for (index, &pattern) in patterns.iter().enumerate() {
            let matches = match (self.kind(pattern), rest) {
                (&TypeKind::Expansion(each), _) if index + 1 == patterns.len() => {
                    let all = std::mem::take(&mut rest);
                    self.deduce_each(
                        &Arg::Type(each),
                        all.len(),
                        &mut deduction,
                        |sema, at, deduction| sema.deduce_from_operand(each, &all[at], deduction),
                    )?
                }
                (TypeKind::Expansion(_), _) | (_, []) => true,
                (_, [argument, others @ ..]) => {
                    rest = others;
                    self.deduce_from_operand(pattern, argument, &mut deduction)?
                }
            };
            if !matches {
                return Ok(None);
            }
        }
        let is_extended =
            rest.is_empty() || self.extend_explicit_pack(decl, rest, &mut deduction)?;
        Ok(is_extended.then_some(deduction))
    }

    /// The arguments that are written for a pack are only its first. `rest` may give it more.
    fn extend_explicit_pack(
        &mut self,
        decl: DeclId,
        rest: &[Operand],
        deduction: &mut Deduction,
    ) -> Result<bool> {
        let template = self.decls[decl].template.clone();
        let (Some(index), Some(&last)) =
            (template.iter().position(|it| it.is_pack), self.parameter_patterns(decl)?.last())
        else {
            return Ok(true);
        };
        let (&TypeKind::Expansion(each), Some(Arg::Pack(written))) =
            (self.kind(last), deduction.get(index).cloned())
        else {
            return Ok(true);
        };
        let mut more = Deduction::new(&template);
        let matches =
            self.deduce_each(&Arg::Type(each), rest.len(), &mut more, |sema, at, more| {
                sema.deduce_from_operand(each, &rest[at], more)
            })?;
        if let Some(Arg::Pack(deduced)) = more.get(index) {
            deduction.give(index, Arg::Pack([&written[..], deduced].concat().into()));
        }
        Ok(matches)
    }

    /// The instance of a conversion function template that gives this type.
    pub(super) fn deduce_conversion(
        &mut self,
        decl: DeclId,
        to: Ty,
        pos: Pos,
    ) -> Result<Option<InstanceId>> {
        let (syntax, scope) = (self.function_syntax(decl)?, self.pattern_scope(decl));
        let result = self.result_type(&syntax, scope)?;
        let (pattern, to) = (
            self.without_reference(result).unqualified(),
            self.without_reference(to).unqualified(),
        );
        let mut deduction = Deduction::new(&self.decls[decl].template);
        if self.is_dependent(pattern) && !self.deduce_type(pattern, to, &mut deduction)? {
            return Ok(None);
        }
        self.finish_instance(decl, &deduction, pos).if_valid()
    }

    /// The instance of a declaration that has this function type.
    pub(in crate::sema) fn instance_of_type(
        &mut self,
        decl: DeclId,
        explicit: &[Arg],
        ty: Ty,
    ) -> Result<Option<InstanceId>> {
        let (pos, Some(wanted)) = (self.decls[decl].pos, self.signature_of(ty)) else {
            return Ok(None);
        };
        let Some((mut deduction, scope)) = self.start_deduction(decl, explicit, pos).if_valid()?
        else {
            return Ok(None);
        };
        if self.decls[decl].is_template() {
            let syntax = self.function_syntax(decl)?;
            let Some(patterns) = self.patterns_in(decl, scope).if_valid()? else { return Ok(None) };
            let (patterns, actuals) =
                (self.as_arguments(&patterns), self.as_arguments(&wanted.parameters));
            if !self.deduce_list(&patterns, &actuals, &mut deduction)? {
                return Ok(None);
            }
            // A result that does not match is caught below.
            if syntax.trailing_result.is_none()
                && let Some(result) = self.result_type(&syntax, scope).if_valid()?
            {
                self.deduce_type(result, wanted.result, &mut deduction)?;
            }
        }
        let Some(instance) = self.finish_instance(decl, &deduction, pos).if_valid()? else {
            return Ok(None);
        };
        let result = self.declared_result(instance)?;
        let result = if self.is_dependent(result) { wanted.result } else { result };
        let is_match =
            Signature { noexcept: wanted.noexcept.clone(), ..self.signature(instance, result) }
                == *wanted;
        Ok((is_match
            && self.is_eligible(decl)?
            && (!wanted.is_noexcept() || self.never_throws(instance)?))
        .then_some(instance))
    }
}
