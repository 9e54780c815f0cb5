//! `auto`, `decltype(auto)`, and class templates whose arguments are left out.

use crate::front::ast::{self, ExprKind, TypeKind as Syntax};
use crate::front::item::auto_name;
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::error::{Result, invalid};
use crate::sema::expr::{Init, Operand};
use crate::sema::names::{Entity, LookupKind, ScopeId};
use crate::sema::templates::{Arg, Deduction, TemplateId};
use crate::sema::types::Ty;

/// The `auto` or `decltype(auto)` that a type is built on.
pub(in crate::sema) fn find_auto(ty: &ast::Type) -> Option<&ast::Type> {
    match &ty.kind {
        Syntax::Auto | Syntax::DecltypeAuto => Some(ty),
        Syntax::Qualified(_, inner)
        | Syntax::Pointer(inner)
        | Syntax::LvalueReference(inner)
        | Syntax::RvalueReference(inner) => find_auto(inner),
        _ => None,
    }
}

impl Sema<'_> {
    /// A type that may take part of itself from its initialiser.
    pub(in crate::sema) fn deduced_type(
        &mut self,
        syntax: &ast::Type,
        init: &Init,
        scope: ScopeId,
    ) -> Result<Ty> {
        match (&syntax.kind, find_auto(syntax), init.only()) {
            (_, Some(_), Some(operand)) => self.deduce_auto(syntax, operand, None, scope),
            (_, Some(auto), None) => {
                invalid(auto.pos, "`auto` needs one value to take its type from")
            }
            (Syntax::Qualified(cv, inner), ..) => {
                self.deduced_type(inner, init, scope).map(|ty| self.qualify(ty, *cv))
            }
            _ => match self.bare_template(syntax, scope)? {
                Some(template) => self.deduce_class(template, init, syntax.pos),
                None => self.concrete_type(syntax, scope),
            },
        }
    }

    /// Whether a declaration's type cannot be known before its initialiser is.
    pub(in crate::sema) fn needs_initializer(
        &mut self,
        syntax: &ast::Type,
        scope: ScopeId,
    ) -> Result<bool> {
        match &syntax.kind {
            _ if find_auto(syntax).is_some() => Ok(true),
            Syntax::Qualified(_, inner) => self.needs_initializer(inner, scope),
            _ => Ok(self.bare_template(syntax, scope)?.is_some()),
        }
    }

    pub(in crate::sema) fn bare_template(
        &mut self,
        syntax: &ast::Type,
        scope: ScopeId,
    ) -> Result<Option<TemplateId>> {
        match &syntax.kind {
            Syntax::Named(name)
                if let Entity::Template(template) =
                    self.resolve_name(name, scope, LookupKind::Anything)?.entity =>
            {
                Ok(Some(template))
            }
            _ => Ok(None),
        }
    }

    /// `source` is the operand's syntax, where parentheses around it would matter.
    pub(super) fn deduce_auto(
        &mut self,
        syntax: &ast::Type,
        operand: &Operand,
        source: Option<&ast::Expr>,
        scope: ScopeId,
    ) -> Result<Ty> {
        let Some(auto) = find_auto(syntax) else { return self.concrete_type(syntax, scope) };
        if let Syntax::DecltypeAuto = auto.kind {
            let value = self.operand_value(operand.clone())?;
            let is_name = source.is_none_or(|expr| {
                matches!(expr.kind, ExprKind::Name(_) | ExprKind::Member { .. })
            });
            return Ok(value
                .declared
                .filter(|_| is_name)
                .unwrap_or_else(|| self.type_with_category(&value)));
        }
        let (pattern, mut deduction) =
            (self.resolve_type(syntax, scope)?, Deduction::of_auto(auto.pos));
        let deduced = match operand {
            Operand::List(..) => Some(self.list_type(operand)?),
            _ if !self.deduce_from_operand(pattern, operand, &mut deduction)? => None,
            _ => match deduction.get(0) {
                Some(Arg::Type(ty)) => Some(*ty),
                _ => None,
            },
        };
        let Some(deduced) = deduced else {
            return invalid(
                operand.pos(),
                format!(
                    "`{}` cannot be deduced from `{}`",
                    self.spell(pattern),
                    self.describe(operand)
                ),
            );
        };
        let inner = self.child_scope(scope);
        self.bind(inner, &auto_name(auto.pos), Entity::Type(deduced));
        self.resolve_type(syntax, inner)
    }

    /// The `std::initializer_list` that a list of values is on its own.
    pub(super) fn list_type(&mut self, list: &Operand) -> Result<Ty> {
        let pos = list.pos();
        let element = match list {
            Operand::List(_, elements) => elements.first().and_then(Operand::ty),
            _ => None,
        };
        let (Some(element), Some(Entity::Template(template))) =
            (element, self.standard_name("initializer_list", pos)?)
        else {
            return invalid(pos, "this list needs a value, and <initializer_list>");
        };
        let element = self.decayed(element);
        let entity = self.specialize(Arg::Template(template), vec![Arg::Type(element)], pos)?;
        self.entity_as_type(entity, pos)
    }

    /// Something in `std` that the language itself refers to.
    pub(in crate::sema) fn standard_name(
        &mut self,
        name: &str,
        pos: Pos,
    ) -> Result<Option<Entity>> {
        match self.lookup_in_namespace(self.global, "std", pos, LookupKind::Container)? {
            Some(Entity::Namespace(std)) => {
                self.lookup_in_namespace(std, name, Pos(u32::MAX), LookupKind::Anything)
            }
            _ => Ok(None),
        }
    }
}
