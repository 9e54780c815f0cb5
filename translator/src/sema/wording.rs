//! Notes how the user wrote constants and declarations, if the text is for people to read.

use std::sync::Arc;

use super::Sema;
use super::expr::Value;
use super::names::{Entity, ScopeId};
use super::types::Ty;
use crate::front::ast::{self, Word};
use crate::front::keyword::Keyword;
use crate::front::token::Pos;
use crate::ir::{self, ConstantName, ExprKind, Formula, FormulaKind};

impl Sema<'_> {
    fn keeps_wording_at(&self, pos: Pos) -> bool {
        self.unit.tokens.keeps_wording && !self.is_library(pos)
    }

    /// The value of a token that is a number.
    pub(super) fn written_literal(&self, mut value: Value) -> Value {
        if self.keeps_wording_at(value.pos()) {
            value.code.formula = Formula::new(&self.module, &value.code, FormulaKind::Literal);
        }
        value
    }

    /// What to call an entity, should it turn out to be a constant.
    pub(super) fn constant_name(&self, entity: &Entity, name: &ast::Name) -> Option<ConstantName> {
        let used = name.segments.last()?.pos;
        if !self.keeps_wording_at(used) {
            return None;
        }
        let (declared, is_local) = match entity {
            Entity::Local(local) => (local.value.as_ref().map_or(used, Value::pos), true),
            Entity::Constant(..) => (Pos::default(), true),
            Entity::Variable(id) => {
                (self.variables[*id].pos(), self.is_templated(self.variables[*id].scope))
            }
            Entity::Enumerator(id, _) => {
                (self.enums[*id].item.pos, self.is_templated(self.enums[*id].scope))
            }
            _ => return None,
        };
        if self.is_library(declared) && !matches!(entity, Entity::Constant(..)) {
            return None;
        }
        let words = name.segments.iter().filter_map(|it| match &it.word {
            Word::Plain(word) => Some(&**word),
            _ => None,
        });
        let words: Vec<&str> = words.collect();
        let name = words[words.len().saturating_sub(2)..].join("_");
        let is_enumerator = matches!(entity, Entity::Enumerator(..));
        Some(ConstantName { name, declared, is_enumerator, is_local })
    }

    pub(super) fn written_name(&self, mut value: Value, name: Option<ConstantName>) -> Value {
        if let Some(name) = name {
            let kind = FormulaKind::Name(name, Formula::of(&self.module, &value.code));
            value.code.formula = Formula::new(&self.module, &value.code, kind);
        }
        value
    }

    /// That of a parameter, or of anything else whose name stands at `pos`.
    pub(super) fn written_name_at(&self, pos: Pos, ty: Ty) -> Option<Arc<ir::Declarator>> {
        if !self.keeps_wording_at(pos) {
            return None;
        }
        let tokens = &self.unit.tokens;
        let before = (0..pos.0).rev().map(|index| &tokens[Pos(index)]);
        let mut qualifiers = before.take_while(|it| it.keyword == Some(Keyword::Qualifier));
        // In `T *__restrict__ rows[]` it qualifies the elements.
        let is_restrict = qualifiers.any(|it| &*it.text == "__restrict__")
            && !matches!(&*tokens[pos.next()].text, "[" | "(");
        let (lengths, is_const) = (Vec::new(), ty.cv.is_const);
        Some(Arc::new(ir::Declarator { pos, lengths, is_const, is_restrict }))
    }

    /// The declarator's type has been resolved, so its lengths are known to be sound.
    pub(super) fn written_declarator(
        &mut self,
        declarator: &ast::Declarator,
        ty: Ty,
        scope: ScopeId,
    ) -> Option<Arc<ir::Declarator>> {
        let mut written = self.written_name_at(declarator.pos, ty)?;
        let mut syntax = &declarator.ty;
        while let ast::TypeKind::Array(element, length) = &syntax.kind {
            let formula = length.as_deref().and_then(|it| self.written_integer(it, scope));
            Arc::make_mut(&mut written).lengths.extend(formula);
            syntax = element;
        }
        Some(written)
    }

    pub(super) fn written_label(
        &mut self,
        label: &ast::Statement,
        scope: ScopeId,
    ) -> Option<Arc<Formula>> {
        match label.kind {
            ast::StatementKind::Case(span) if self.keeps_wording_at(label.pos) => {
                let expr = self.parse_expression(span, scope).ok()?;
                self.written_integer(&expr, scope)
            }
            _ => None,
        }
    }

    /// The formula of a constant expression that has been evaluated before.
    fn written_integer(&mut self, expr: &ast::Expr, scope: ScopeId) -> Option<Arc<Formula>> {
        if !self.keeps_wording_at(expr.pos) {
            return None;
        }
        let code = self.in_constant_expression(|sema| sema.value(expr, scope)).ok()?.code;
        Formula::of(&self.module, &code).filter(|it| matches!(it.value, ExprKind::Int(_)))
    }
}
