//! Calls a thread's rank in its block by name, where a header's function for it has been inlined.
//!
//! ```text
//! threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z())     rank_in_block()
//! ```
//!
//! The analyses need to see the sum, so this comes after them.

use crate::helpers;
use crate::ir::*;

pub fn run(module: &mut Module) {
    let rank = helpers::function("rank_in_block");
    module.rewrite_functions(|_, function| {
        let is_library = function.is_library;
        function.each_expr_mut(&mut |expr| {
            // All of what is inlined stands at the call. A sum that the user wrote stays.
            let is_inlined = |it: &Expr| is_library || !it.contains(&mut |part| part.pos != it.pos);
            if is_rank_along(expr, &Axis::ALL) && is_inlined(expr) {
                expr.kind = ExprKind::Builtin(rank, Vec::new());
            }
        });
    });
}

fn is_rank_along(expr: &Expr, axes: &[Axis]) -> bool {
    let reads = |expr: &Expr, register, axis| matches!(expr.kind, ExprKind::Builtin(it, _) if it == Intrinsic::Register(register, axis));
    match (axes, &expr.kind) {
        ([last], _) => reads(expr, Register::ThreadIdx, *last),
        ([first, rest @ ..], ExprKind::Binary(BinaryOp::Add, index, product)) => {
            let ExprKind::Binary(BinaryOp::Multiply, size, outer) = &product.kind else {
                return false;
            };
            reads(index, Register::ThreadIdx, *first)
                && reads(size, Register::BlockDim, *first)
                && is_rank_along(outer, rest)
        }
        _ => false,
    }
}
