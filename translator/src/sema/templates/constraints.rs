//! Whether constraints are satisfied.

use super::{Arg, TemplateId};
use crate::front::ast::{Expr, ExprKind, FunctionType, Name, Requirement};
use crate::front::item::{ItemKind, TemplateParameter};
use crate::front::token::{Pos, Span};
use crate::sema::Sema;
use crate::sema::classes;
use crate::sema::error::{Recover, Result, dependent, fatal, invalid};
use crate::sema::names::{Entity, LookupKind, ScopeId};

/// One part of what a declaration asks of its arguments.
#[derive(Clone)]
pub(in crate::sema) enum Constraint {
    /// A concept that a parameter's type must meet.
    Type(Span, TemplateParameter),
    Clause(Span),
}

impl Constraint {
    /// Those of a header, in the order in which they are checked, and then a trailing clause.
    pub fn all(parameters: &[TemplateParameter], trailing: Option<Span>) -> Vec<Self> {
        let own = |it: &TemplateParameter| {
            it.concept
                .map(|span| Self::Type(span, it.clone()))
                .into_iter()
                .chain(it.requires.map(Self::Clause))
        };
        parameters.iter().flat_map(own).chain(trailing.map(Self::Clause)).collect()
    }

    pub fn span(&self) -> Span {
        let (Self::Type(span, _) | Self::Clause(span)) = self;
        *span
    }
}

impl Sema<'_> {
    /// Fails, as a substitution does, unless the arguments that `scope` binds satisfy them.
    pub(in crate::sema) fn check_constraints(
        &mut self,
        parameters: &[TemplateParameter],
        trailing: Option<Span>,
        scope: ScopeId,
    ) -> Result<()> {
        for constraint in Constraint::all(parameters, trailing) {
            let holds = match &constraint {
                Constraint::Clause(span) => self.satisfies_clause(*span, scope),
                Constraint::Type(span, parameter) => {
                    let mut subjects = self.constrained_types(parameter, scope).into_iter();
                    subjects
                        .try_fold(true, |all, it| Ok(all && self.meets_concept(it, *span, scope)?))
                }
            };
            if !holds.or_if_dependent(true)? {
                let (span, tokens) = (constraint.span(), &self.unit.tokens);
                return invalid(span.start, format!("`{}` is not satisfied", tokens.spell(span)));
            }
        }
        Ok(())
    }

    /// A parameter's argument, or each of a pack's. For a value it is that value's type.
    pub(super) fn constrained_types(
        &self,
        parameter: &TemplateParameter,
        scope: ScopeId,
    ) -> Vec<Arg> {
        let entities = match self.bound_in_chain(scope, &parameter.name) {
            Some(Entity::Pack(elements, _)) => elements.to_vec(),
            other => Vec::from_iter(other),
        };
        let type_of = |entity| match entity {
            Entity::Type(ty) | Entity::Constant(_, ty) => Arg::Type(ty),
            _ => Arg::Opaque,
        };
        entities.into_iter().map(type_of).collect()
    }

    pub(super) fn satisfies_clause(&mut self, clause: Span, scope: ScopeId) -> Result<bool> {
        let constraint = self.parse_expression(clause, scope)?;
        self.satisfies(&constraint, scope)
    }

    /// Nothing is substituted into an operand of `&&` or `||` that does not decide the answer.
    fn satisfies(&mut self, constraint: &Expr, scope: ScopeId) -> Result<bool> {
        Ok(match &constraint.kind {
            ExprKind::Parenthesized(inner) => self.satisfies(inner, scope)?,
            ExprKind::Binary("&&", a, b) => {
                self.satisfies(a, scope)? && self.satisfies(b, scope)?
            }
            ExprKind::Binary("||", a, b) => {
                self.satisfies(a, scope)? || self.satisfies(b, scope)?
            }
            _ => {
                let truth =
                    self.substituting(scope, |sema| sema.boolean_constant(constraint, scope));
                truth.if_valid()? == Some(true)
            }
        })
    }

    /// `concept` is a name whose arguments leave out the first.
    fn meets_concept(&mut self, subject: Arg, concept: Span, scope: ScopeId) -> Result<bool> {
        let name = self.parse_name(concept, scope)?;
        let Some(template) = self.concept_named(&name, scope)? else {
            return fatal(concept.start, "expected a concept");
        };
        let truth = self.substituting(scope, |sema| {
            let arguments = sema.concept_arguments(Some(subject), &name, scope)?;
            sema.specialize(Arg::Template(template), arguments, concept.start)
        });
        Ok(matches!(truth.if_valid()?, Some(Entity::Constant(1, _))))
    }

    /// The concept that a name has, before its arguments.
    pub(super) fn concept_named(
        &mut self,
        name: &Name,
        scope: ScopeId,
    ) -> Result<Option<TemplateId>> {
        // No class holds one.
        if name.segments.iter().rev().skip(1).any(|it| it.arguments.is_some()) {
            return Ok(None);
        }
        let mut bare = name.clone();
        bare.segments.iter_mut().for_each(|it| it.arguments = None);
        let found = self.resolve_name(&bare, scope, LookupKind::Anything).map(Some);
        Ok(match found.or_if_dependent(None).if_valid()?.flatten().map(|it| it.entity) {
            Some(Entity::Template(id))
                if matches!(self.template_item(id).kind, ItemKind::Concept(_)) =>
            {
                Some(id)
            }
            _ => None,
        })
    }

    pub(super) fn concept_arguments(
        &mut self,
        first: Option<Arg>,
        name: &Name,
        scope: ScopeId,
    ) -> Result<Vec<Arg>> {
        let written = name.segments.last().and_then(|it| it.arguments.as_deref());
        let rest = self.resolve_arguments(written.unwrap_or_default(), scope)?;
        Ok(first.into_iter().chain(rest).collect())
    }

    /// The value of a `requires` expression.
    pub(in crate::sema) fn meets_requirements(
        &mut self,
        signature: &FunctionType,
        requirements: &[Requirement],
        outer: ScopeId,
    ) -> Result<bool> {
        let scope = self.child_scope(outer);
        let all = self.substituting(scope, |sema| {
            let parameters = sema.declare_parameters(signature, scope)?;
            if let Some(open) = parameters.iter().find(|it| sema.is_dependent(it.ty)) {
                return dependent(open.pos);
            }
            requirements.iter().try_fold(true, |all, it| Ok(all && sema.meets(*it, scope)?))
        });
        Ok(all.if_valid()? == Some(true))
    }

    fn meets(&mut self, requirement: Requirement, scope: ScopeId) -> Result<bool> {
        match requirement {
            Requirement::Nested(clause) => self.satisfies_clause(clause, scope),
            Requirement::Type(span) => {
                let syntax = self.parse_type(span, scope)?;
                self.concrete_type(&syntax, scope).map(|_| true)
            }
            Requirement::Expression { value, is_noexcept, concept } => {
                let (value, mut result) = (self.parse_expression(value, scope)?, None);
                let wanted = if is_noexcept {
                    classes::Requirement::Nothrow
                } else {
                    classes::Requirement::Valid
                };
                let is_met = self.calls_meet(wanted, |sema| {
                    let value = sema.value(&value, scope)?;
                    result = Some(Arg::Type(sema.type_with_category(&value)));
                    Ok(())
                })?;
                match result.zip(concept) {
                    Some((ty, concept)) if is_met => self.meets_concept(ty, concept, scope),
                    _ => Ok(is_met),
                }
            }
        }
    }

    /// What a declaration's constraints say, whatever it calls its own parameters and its class's.
    pub(in crate::sema) fn spell_constraints(
        &self,
        parameters: &[TemplateParameter],
        trailing: Option<Span>,
        scope: ScopeId,
    ) -> Vec<String> {
        let own = |name: &str| {
            parameters.iter().position(|it| *it.name == *name).map(|it| format!("#{it}"))
        };
        let word = |pos: Pos| {
            let text = &self.unit.tokens[pos].text;
            own(text).unwrap_or_else(|| match self.bound_in_chain(scope, text) {
                Some(Entity::Type(ty)) => self.spell(ty),
                Some(Entity::Constant(value, _)) => value.to_string(),
                Some(Entity::Pack(..) | Entity::Template(_)) => "#".into(),
                _ => text.to_string(),
            })
        };
        let mut words = Vec::new();
        for constraint in Constraint::all(parameters, trailing) {
            if let Constraint::Type(_, parameter) = &constraint {
                words.extend(own(&parameter.name));
            }
            words.extend(constraint.span().positions().map(word));
        }
        words
    }
}
