//! Constant expressions. They are analysed like any other, and their IR is then run.

mod interpreter;
mod memory;
mod scalars;

pub(super) use interpreter::Callees;
pub(super) use scalars::{fold, fold_cast, wrap, zero};

use super::Sema;
use super::error::{Result, invalid};
use super::names::ScopeId;
use super::types::Ty;
use crate::front::ast;
use crate::front::token::Span;
use crate::ir::{self, ExprKind};

/// Makes `IsConstantEvaluated` false, once no constant expression is left to evaluate.
pub(super) fn fold_is_constant_evaluated(module: &mut ir::Module) {
    for id in module.functions.handles() {
        module.functions[id].each_expr_mut(&mut |expr| {
            if matches!(expr.kind, ExprKind::Builtin(ir::Intrinsic::IsConstantEvaluated, _)) {
                expr.kind = ExprKind::Int(0);
            }
        });
    }
}

impl Sema<'_> {
    /// The literal, aggregate or address that some code of the current body comes to.
    pub(super) fn evaluate(&mut self, code: &ir::Expr) -> Result<ir::Expr> {
        match code.kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Zero => Ok(code.clone()),
            _ => interpreter::run(self, code, false),
        }
    }

    /// The integer that some code would always give on the device, where it would have no effect.
    /// The code need not be a constant expression, so a failure is no error.
    pub(super) fn folded(&mut self, code: &ir::Expr) -> Option<i128> {
        let kind = match code.kind {
            ExprKind::Int(value) => return Some(value),
            _ if self.body.is_unevaluated => return None,
            _ => interpreter::run(self, code, true).ok()?.kind,
        };
        if let ExprKind::Int(value) = kind { Some(value) } else { None }
    }

    /// The value and the type of an integer, an enumerator, a null pointer or a function's address.
    pub(super) fn integer_constant(
        &mut self,
        expr: &ast::Expr,
        scope: ScopeId,
    ) -> Result<(i128, Ty)> {
        self.in_constant_expression(|sema| {
            let value = sema.value(expr, scope)?;
            let value = sema.as_scalar(value)?;
            match sema.evaluate(&value.code)?.kind {
                ExprKind::Int(number) => Ok((number, value.ty)),
                ExprKind::Zero => Ok((0, value.ty)),
                _ => invalid(expr.pos, "expected an integer"),
            }
        })
    }

    pub(super) fn boolean_constant(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<bool> {
        self.in_constant_expression(|sema| {
            let truth = sema.condition(expr, scope)?;
            Ok(!matches!(sema.evaluate(&truth.code)?.kind, ExprKind::Int(0)))
        })
    }

    /// A constant that is not negative.
    pub(super) fn count_at(&mut self, span: Span, scope: ScopeId) -> Result<u64> {
        let expr = self.parse_expression(span, scope)?;
        u64::try_from(self.integer_constant(&expr, scope)?.0)
            .or_else(|_| invalid(span.start, "this cannot be negative"))
    }
}
