//! The bodies of C++20's defaulted comparisons. `==` and `<=>` compare two objects part by part.

use crate::front::token::Pos;
use crate::ir::{self, Stmt};
use crate::sema::Sema;
use crate::sema::error::{Recover, Result, invalid};
use crate::sema::expr::{Init, ORDERINGS, Value};
use crate::sema::functions::InstanceId;
use crate::sema::names::ScopeId;
use crate::sema::types::Ty;

pub(super) const COMPARISONS: [&str; 7] = ["==", "<=>", "!=", "<", ">", "<=", ">="];

#[derive(Clone, Copy)]
struct Comparison {
    /// `bool` for `==`, and an ordering for `<=>`.
    result: Ty,
    pos: Pos,
    scope: ScopeId,
}

impl Sema<'_> {
    pub(super) fn defaulted_comparison(
        &mut self,
        instance: InstanceId,
        op: &'static str,
        [left, right]: [Value; 2],
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let pos = self.decl_of(instance).pos;
        if !matches!(op, "==" | "<=>") {
            let rewritten = |sema: &mut Self| {
                let primary = if op == "!=" { "==" } else { "<=>" };
                let outcome = sema.binary(primary, left.into(), right.into(), pos, scope)?;
                let zero = sema.literal_zero(pos);
                let value = match op {
                    "!=" => sema.builtin_unary("!", outcome, false, pos)?,
                    _ => sema.binary(op, outcome.into(), zero.into(), pos, scope)?,
                };
                Ok(Some(value.into()))
            };
            return self.return_operand(rewritten, None, pos, scope, out);
        }
        let Some(class) = self.class_of(left.ty) else { return invalid(pos, "expected a class") };
        let parts = self.parts_of(&left, class)?.into_iter().zip(self.parts_of(&right, class)?);
        let parts: Vec<_> = parts.map(|(left, right)| [left.1, right.1]).collect();
        let result = match self.declared_result(instance)? {
            deduced if self.is_dependent(deduced) => self.weakest_ordering(&parts, pos, scope)?,
            declared => declared.unqualified(),
        };
        for pair in parts {
            self.return_if_unequal(pair, Comparison { result, pos, scope }, out)?;
        }
        let equal = if result == Ty::BOOL {
            self.int_value(1, result, pos)
        } else {
            self.ordering_value(result, "equivalent", pos)?
        };
        self.return_operand(|_| Ok(Some(equal.into())), None, pos, scope, out)
    }

    fn weakest_ordering(&mut self, parts: &[[Value; 2]], pos: Pos, scope: ScopeId) -> Result<Ty> {
        let mut weakest = 0;
        for [part, _] in parts {
            let own = self.three_way_type(self.innermost_element(part.ty), pos, scope)?;
            let name = self.class_of(own).map(|class| &*self.classes[class].name);
            match ORDERINGS.iter().position(|&it| Some(it) == name) {
                Some(rank) => weakest = weakest.max(rank),
                None => return invalid(pos, format!("a `{}` is no ordering", self.spell(own))),
            }
        }
        self.ordering_type(ORDERINGS[weakest], pos)
    }

    fn three_way_type(&mut self, ty: Ty, pos: Pos, scope: ScopeId) -> Result<Ty> {
        let reference = self.reference_to(ty, crate::front::ast::ReferenceKind::Lvalue);
        let part = self.declval(reference, pos);
        Ok(self.unevaluated(|sema| sema.binary("<=>", part.clone(), part, pos, scope))?.ty)
    }

    fn return_if_unequal(
        &mut self,
        [left, right]: [Value; 2],
        how: Comparison,
        out: &mut ir::Block,
    ) -> Result<()> {
        let Comparison { result, pos, scope } = how;
        if let Some((_, Some(length))) = self.array(left.ty) {
            return self.for_each_index(0..length, pos, out, |sema, index, body| {
                let pair =
                    [sema.element_value(left, index.clone())?, sema.element_value(right, index)?];
                sema.return_if_unequal(pair, how, body)
            });
        }
        if result == Ty::BOOL {
            let unequal = self.int_value(0, Ty::BOOL, pos);
            return self.return_unless_equal([left, right], unequal, how, out);
        }
        if self.three_way_type(left.ty, pos, scope).if_valid()?.is_none() {
            return self.order_by_less([left, right], how, out);
        }
        let order = self.full_expression(out, |sema, out| {
            let order = sema.binary("<=>", left.into(), right.into(), pos, scope)?;
            sema.define_local("order", result, Init::Direct(vec![order.into()]), pos, out)
        })?;
        let zero = self.literal_zero(pos);
        self.return_unless_equal([order.clone(), zero], order, how, out)
    }

    /// A part without `<=>` is ordered by its `==` and `<`.
    fn order_by_less(
        &mut self,
        pair: [Value; 2],
        how: Comparison,
        out: &mut ir::Block,
    ) -> Result<()> {
        let Comparison { result, pos, scope } = how;
        let (mut unequal, mut last) = (Vec::new(), "greater");
        let mut tests = vec![(pair.clone(), "less")];
        if result == self.ordering_type("partial_ordering", pos)? {
            tests.push(([pair[1].clone(), pair[0].clone()], "greater"));
            last = "unordered";
        }
        for (operands, name) in tests {
            let (test, value) =
                (self.test("<", operands, how)?, self.ordering_value(result, name, pos)?);
            let mut then = Vec::new();
            self.return_operand(|_| Ok(Some(value.into())), None, pos, scope, &mut then)?;
            unequal.push(Stmt::when(test.code, then));
        }
        let value = self.ordering_value(result, last, pos)?;
        self.return_operand(|_| Ok(Some(value.into())), None, pos, scope, &mut unequal)?;
        let equal = self.test("==", pair, how)?;
        out.push(Stmt::when(self.builtin_unary("!", equal, false, pos)?.code, unequal));
        Ok(())
    }

    fn test(&mut self, op: &str, [left, right]: [Value; 2], how: Comparison) -> Result<Value> {
        self.full_value(|sema| {
            let outcome = sema.binary(op, left.into(), right.into(), how.pos, how.scope)?;
            sema.truth(outcome.into())
        })
    }

    fn return_unless_equal(
        &mut self,
        pair: [Value; 2],
        value: Value,
        how: Comparison,
        out: &mut ir::Block,
    ) -> Result<()> {
        let (holds, mut then) = (self.test("==", pair, how)?, Vec::new());
        self.return_operand(|_| Ok(Some(value.into())), None, how.pos, how.scope, &mut then)?;
        out.push(Stmt::when(self.builtin_unary("!", holds, false, how.pos)?.code, then));
        Ok(())
    }
}
