//! What a function's declaration makes depend on template arguments: its constraints, and whether it
//! is `explicit`.

use std::cmp::Ordering;

use super::{Decl, DeclId, InstanceId, Origin};
use crate::front::token::Span;
use crate::sema::Sema;
use crate::sema::error::{Recover, Result};
use crate::sema::templates::Constrained;

impl Decl {
    pub fn trailing_requires(&self) -> Option<Span> {
        match &self.origin {
            Origin::Item(item) => item.trailing_requires(),
            Origin::Lambda(closure) => closure.syntax.requires,
            Origin::Implicit(_) => None,
        }
    }
}

impl Sema<'_> {
    /// Whether a function that is no template satisfies its constraints. A template that does not has
    /// no instance.
    pub(in crate::sema) fn is_eligible(&mut self, decl: DeclId) -> Result<bool> {
        let clause = self.decls[decl].trailing_requires();
        if clause.is_none() || self.decls[decl].is_template() {
            return Ok(true);
        }
        let instance = self.plain_instance(decl)?;
        let scope = self.instances[instance].parameter_scope;
        let checked =
            self.nested(self.decls[decl].pos, |sema| sema.check_constraints(&[], clause, scope));
        Ok(checked.if_valid()?.is_some())
    }

    pub(super) fn has_same_constraints(&self, a: DeclId, b: DeclId) -> bool {
        let spell =
            |it: &Decl| self.spell_constraints(&it.template, it.trailing_requires(), it.scope);
        spell(&self.decls[a]) == spell(&self.decls[b])
    }

    /// The more constrained is `Less`. Only functions with the same parameters have an order.
    pub(in crate::sema) fn compare_by_constraints(
        &mut self,
        a: InstanceId,
        b: InstanceId,
    ) -> Result<Ordering> {
        let [first, second] = [a, b].map(|it| Constrained {
            parameters: self.decl_of(it).template.clone(),
            trailing: self.decl_of(it).trailing_requires(),
            scope: self.instances[it].parameter_scope,
        });
        if first.parameters.len() != second.parameters.len() || !self.has_same_parameters(a, b)? {
            return Ok(Ordering::Equal);
        }
        Ok(self
            .compare_constraints(&first, &second, self.decl_of(a).pos)?
            .unwrap_or(Ordering::Equal))
    }

    pub(in crate::sema) fn is_explicit(&mut self, instance: InstanceId) -> Result<bool> {
        let (flags, scope) = (self.decl_of(instance).flags, self.instances[instance].scope);
        let Some(condition) = flags.explicit_if else { return Ok(flags.is_explicit) };
        let condition = self.parse_expression(condition, scope)?;
        self.boolean_constant(&condition, scope)
    }
}
