//! Keeps Intel's CPU runtime from reasoning about the class of a converted integer or a divisor.
//!
//! ```text
//! y = z / x * (float)n;          y = z / unclassified_float(x) * unclassified_float((float)n);
//! ```
//!
//! Version 2026.2 takes `0 / x` for zero if it knows that `x` is not a NaN, though `x` may be zero.
//! And it loses the bits of `fabs` of a converted integer that it knows to be negative.

use crate::helpers;
use crate::ir::*;

pub fn run(module: &mut Module) {
    module.rewrite_functions(|module, function| {
        function.each_expr_mut(&mut |expr| {
            if is_converted_integer(module, expr) {
                return hide(module, expr);
            }
            if let ExprKind::Binary(BinaryOp::Divide, dividend, divisor)
            | ExprKind::Compound(BinaryOp::Divide, dividend, divisor) = &mut expr.kind
                && may_be_zero(dividend)
                && may_be_zero(divisor)
                && !is_hidden(divisor)
            {
                hide(module, divisor);
            }
        });
    });
}

fn is_converted_integer(module: &Module, expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Cast { value, .. }
        if matches!(module.types[value.ty], Type::Int(_)) && !matches!(value.kind, ExprKind::Int(_)))
}

fn may_be_zero(number: &Expr) -> bool {
    !matches!(number.kind, ExprKind::Float(value) if value != 0.0)
}

fn is_hidden(number: &Expr) -> bool {
    matches!(number.kind, ExprKind::Builtin(name, _)
        if helpers::name(name).starts_with("unclassified_"))
}

fn hide(module: &Module, number: &mut Expr) {
    if matches!(module.types[number.ty], Type::Float | Type::Double) {
        let helper = helpers::function(&format!("unclassified_{}", module.short_name(number.ty)));
        *number = Expr::builtin(number.pos, number.ty, helper, vec![number.take()]);
    }
}
