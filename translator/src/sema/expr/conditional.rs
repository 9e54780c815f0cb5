//! The conditional operator.

use super::{Category, Value};
use crate::front::ast::{self, ReferenceKind};
use crate::ir::{self, StmtKind};
use crate::sema::Sema;
use crate::sema::error::{Result, invalid};
use crate::sema::names::ScopeId;
use crate::sema::types::Ty;

impl Sema<'_> {
    pub(super) fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: &ast::Expr,
        scope: ScopeId,
    ) -> Result<Value> {
        let test = self.condition(condition, scope)?;
        let (then, otherwise) = self.conditionally(|sema| {
            let arms = (sema.value(then, scope)?, sema.value(otherwise, scope)?);
            sema.match_arms(arms.0, arms.1)
        })?;
        let (ty, pos) = (then.ty, test.pos());
        if let Some(known) = test.literal() {
            return Ok(Value {
                is_null_literal: false,
                ..if known != 0 { then } else { otherwise }
            });
        }
        let branch = |then, otherwise| {
            ir::Stmt::new(pos, StmtKind::If { condition: test.code.clone(), then, otherwise })
        };
        let (mut first, mut second) = (Vec::new(), Vec::new());
        if ty.is(Ty::VOID) {
            self.emit(then.code, &mut first);
            self.emit(otherwise.code, &mut second);
            return Ok(self.void_value(vec![branch(first, second)], pos));
        }
        if then.built_in.or(otherwise.built_in).is_none() {
            return Ok(Value::new(ty, then.category, test.code.select(then.code, otherwise.code)));
        }
        // Each arm stays an expression, so that its temporaries outlive the choice.
        self.build_in_place(ty, pos, |sema, object, out| {
            sema.store(object.clone(), then, &mut first)?;
            sema.store(object, otherwise, &mut second)?;
            let arms = [first, second].map(|effects| sema.int_code(0, Ty::INT, pos).after(effects));
            let [then, otherwise] = arms;
            out.push(test.code.clone().select(then, otherwise).statement());
            Ok(())
        })
    }

    /// Brings the two arms to one type and one category.
    fn match_arms(&mut self, a: Value, b: Value) -> Result<(Value, Value)> {
        if a.ty.is(Ty::VOID) && b.ty.is(Ty::VOID) {
            return Ok((a, b));
        }
        if a.category == b.category
            && a.category != Category::Prvalue
            && a.bit_field.or(b.bit_field).is_none()
        {
            let kind = if a.category == Category::Lvalue {
                ReferenceKind::Lvalue
            } else {
                ReferenceKind::Rvalue
            };
            for referee in [a.ty, b.ty] {
                if self
                    .direct_binding(&a, referee, kind)?
                    .and(self.direct_binding(&b, referee, kind)?)
                    .is_some()
                {
                    let reference = self.reference_to(referee, kind);
                    return Ok((
                        self.bind_reference(a.into(), reference, false)?,
                        self.bind_reference(b.into(), reference, false)?,
                    ));
                }
            }
        }
        let (a, b) = (self.rvalue(a)?, self.rvalue(b)?);
        match self.common_arm_type(&a, &b)? {
            Some(ty) => Ok((self.convert(a.into(), ty)?, self.convert(b.into(), ty)?)),
            None => invalid(
                a.pos(),
                format!(
                    "a `{}` and a `{}` have no common type",
                    self.spell(a.ty),
                    self.spell(b.ty)
                ),
            ),
        }
    }

    fn common_arm_type(&mut self, a: &Value, b: &Value) -> Result<Option<Ty>> {
        if a.ty.is(b.ty) {
            return Ok(Some(a.ty.unqualified()));
        }
        if self.class_of(a.ty).or(self.class_of(b.ty)).is_some() {
            let to_b = self.implicit_conversion(&a.clone().into(), b.ty, true)?.is_some();
            let to_a = self.implicit_conversion(&b.clone().into(), a.ty, true)?.is_some();
            return Ok(match (to_a, to_b) {
                (true, true) if self.distance_to_base(a.ty, b.ty)?.is_some() => Some(b.ty),
                (true, true) => self.distance_to_base(b.ty, a.ty)?.map(|_| a.ty),
                _ => to_a.then_some(a.ty).or(to_b.then_some(b.ty)),
            });
        }
        match (self.promoted(a.ty), self.promoted(b.ty)) {
            (Some(first), Some(second)) => Ok(Some(first.common(second))),
            _ => self.common_pointer(a, b),
        }
    }
}
