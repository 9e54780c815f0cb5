//! Chooses between a template's primary definition and its specialisations.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Arg, Constrained, Deduction, TemplateId};
use crate::front::item::{Item, ItemKind};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::access::Substitution;
use crate::sema::error::{Error, Recover, Result, invalid};
use crate::sema::names::{ScopeId, ScopedItem};

pub(super) struct Specialization {
    declaration: ScopedItem,
    /// Its arguments, over placeholders for its own parameters.
    pattern: OnceCell<Rc<[Arg]>>,
}

impl Specialization {
    pub fn new(declaration: ScopedItem) -> Self {
        Self { declaration, pattern: OnceCell::new() }
    }
}

fn is_definition(item: &Item) -> bool {
    match &item.kind {
        ItemKind::Class(head) => head.body.is_some(),
        ItemKind::Variable(declared) => declared.initializer.is_some(),
        _ => false,
    }
}

impl Sema<'_> {
    /// The declaration that defines `template<arguments>`, and the arguments of its own parameters.
    pub(in crate::sema) fn select_definition(
        &mut self,
        template: TemplateId,
        arguments: &[Arg],
        pos: Pos,
    ) -> Result<Option<(ScopedItem, Vec<Arg>)>> {
        let declarations = self.template_declarations(template)?;
        let mut matches = Vec::new();
        for specialization in &declarations.specializations {
            if let Some(own) = self
                .match_specialization(template, specialization, arguments, pos)
                .if_valid()?
                .flatten()
            {
                matches.push((specialization, own));
            }
        }
        // Of two declarations of one specialisation, the definition then comes first.
        matches.sort_by_key(|(specialization, _)| !is_definition(&specialization.declaration.item));
        for (index, (candidate, own)) in matches.iter().enumerate() {
            let mut is_best = true;
            for (other, its) in matches[..index].iter().chain(&matches[index + 1..]) {
                is_best = is_best
                    && self.is_at_least_as_specialized(template, candidate, other)?
                    && (!self.is_at_least_as_specialized(template, other, candidate)?
                        || self
                            .is_at_least_as_constrained([(candidate, own), (other, its)], pos)?);
            }
            if is_best {
                return Ok(Some((candidate.declaration.clone(), own.clone())));
            }
        }
        if !matches.is_empty() {
            let name =
                format!("{}{}", self.templates[template].name, self.spell_arguments(arguments));
            let error =
                Error::invalid(pos, format!("more than one specialisation matches `{name}`"))
                    .fatal();
            return Err(matches.iter().fold(error, |error, (it, _)| {
                error.note(it.declaration.item.pos, "this one matches")
            }));
        }
        let Some(primary) = self.primary_declaration(template)? else { return Ok(None) };
        Ok(self.complete_arguments(template, arguments, pos)?.map(|own| (primary, own)))
    }

    /// The declaration that specialises nothing: the definition, if there is one.
    pub(in crate::sema) fn primary_declaration(
        &mut self,
        template: TemplateId,
    ) -> Result<Option<ScopedItem>> {
        let declarations = self.template_declarations(template)?;
        let primary = &declarations.primary[declarations.replaced..];
        Ok(primary.iter().find(|it| is_definition(&it.item)).or(primary.last()).cloned())
    }

    fn match_specialization(
        &mut self,
        template: TemplateId,
        specialization: &Specialization,
        arguments: &[Arg],
        pos: Pos,
    ) -> Result<Option<Vec<Arg>>> {
        let parameters = specialization.declaration.parameters();
        let pattern = self.specialization_pattern(template, specialization)?;
        let mut deduction = Deduction::new(&parameters);
        if !self.deduce_list(&pattern, arguments, &mut deduction)? {
            return Ok(None);
        }
        let scope = self.child_scope(specialization.declaration.scope);
        let own = self.finish_deduction(&parameters, &deduction, scope, pos)?;
        Ok((self.specialization_arguments(template, specialization, scope)? == arguments)
            .then_some(own))
    }

    fn specialization_pattern(
        &mut self,
        template: TemplateId,
        specialization: &Specialization,
    ) -> Result<Rc<[Arg]>> {
        if let Some(known) = specialization.pattern.get() {
            return Ok(known.clone());
        }
        let declaration = &specialization.declaration;
        let scope = self.child_scope(declaration.scope);
        self.bind_placeholders(scope, &declaration.parameters());
        // Its arguments are valid C++, so a failure here is ours and must not pass for a mismatch.
        let pattern =
            self.specialization_arguments(template, specialization, scope).map_err(Error::fatal)?;
        Ok(specialization.pattern.get_or_init(|| pattern.into()).clone())
    }

    fn specialization_arguments(
        &mut self,
        template: TemplateId,
        specialization: &Specialization,
        scope: ScopeId,
    ) -> Result<Vec<Arg>> {
        let item = &specialization.declaration.item;
        let Some(span) = item.arguments else {
            return invalid(item.pos, "expected template arguments");
        };
        let is_partial = !specialization.declaration.parameters().is_empty();
        let substitution = is_partial.then_some(Substitution { scope, is_for_base: false });
        let written = self.with_substitution(substitution, |sema| {
            sema.arguments_at_for(Some(&Arg::Template(template)), span, scope)
        })?;
        Ok(self
            .complete_arguments(template, &written, item.pos)?
            .map_or(written, |complete| Arg::flatten(&complete)))
    }

    /// Each comes with its own arguments.
    fn is_at_least_as_constrained(
        &mut self,
        pair: [(&Specialization, &Vec<Arg>); 2],
        pos: Pos,
    ) -> Result<bool> {
        let [this, other] =
            pair.map(|(Specialization { declaration, .. }, arguments)| Constrained {
                parameters: declaration.parameters(),
                trailing: None,
                scope: self.scope_with_arguments(declaration, arguments),
            });
        Ok(self.compare_constraints(&this, &other, pos)?.is_some_and(|it| it.is_le()))
    }

    fn is_at_least_as_specialized(
        &mut self,
        template: TemplateId,
        this: &Specialization,
        other: &Specialization,
    ) -> Result<bool> {
        let (own, others) = (this.declaration.parameters(), other.declaration.parameters());
        if own.is_empty() || others.is_empty() {
            return Ok(own.is_empty());
        }
        let (actual, pattern) = (
            self.specialization_pattern(template, this)?,
            self.specialization_pattern(template, other)?,
        );
        self.deduce_list(&pattern, &actual, &mut Deduction::new(&others))
    }
}
