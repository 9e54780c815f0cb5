//! Keeps `#pragma unroll` from a variant in which a fixed integer could set the loop's rounds.
//!
//! ```text
//! #pragma unroll                          #ifndef CULANTRO_FOLDED
//! for (int i = 0; i < length; ++i)        #pragma unroll
//!                                         #endif
//!                                         for (int i = 0; i < length; ++i)
//! ```
//!
//! nvcc cannot unroll such a loop in full. A driver that is told its 65,536 rounds does, for minutes.

use crate::analysis::uses::{LocalSet, addressed_locals, assigned_locals};
use crate::ir::*;

pub fn run(module: &mut Module) {
    module.rewrite_functions(|module, function| {
        let body = &mut function.body;
        let changed = &assigned_locals(module, body) | &addressed_locals(module, body);
        guard(body, &changed, &mut LocalSet::default());
    });
}

/// `settled` holds the variables that no argument of the kernel bears on.
fn guard(block: &mut Block, changed: &LocalSet, settled: &mut LocalSet) {
    for statement in block {
        let mut counters = Vec::new();
        match &mut statement.kind {
            StmtKind::Declare(local, Some(value)) if !changed.contains(local) => {
                settled.extend(is_settled(value, settled).then_some(*local));
            }
            StmtKind::Loop(parts) => {
                let starts = parts.init.iter().filter_map(start);
                counters.extend(starts.filter(|it| is_settled(it.1, settled)).map(|it| it.0));
                settled.extend(&counters);
                if !parts.condition.iter().chain(&parts.step).all(|it| is_settled(it, settled)) {
                    settled.retain(|it| !counters.contains(it));
                    if parts.unroll == Some(Unroll::Full) {
                        parts.unroll = Some(Unroll::UnlessFolded);
                    }
                }
            }
            _ => {}
        }
        each_inner_block(statement, &mut |block| guard(block, changed, settled));
        counters.iter().for_each(|it| _ = settled.remove(it));
    }
}

/// The variable that a statement sets, and its value.
fn start(statement: &Stmt) -> Option<(LocalId, &Expr)> {
    match &statement.kind {
        StmtKind::Declare(local, Some(value)) => Some((*local, value)),
        StmtKind::Expr(Expr { kind: ExprKind::Assign(place, value), .. }) => match place.kind {
            ExprKind::Local(local) => Some((local, value)),
            _ => None,
        },
        _ => None,
    }
}

fn is_settled(expr: &Expr, settled: &LocalSet) -> bool {
    !expr.contains(&mut |part| match &part.kind {
        ExprKind::Local(local) => !settled.contains(local),
        ExprKind::Builtin(Intrinsic::Register(Register::GridDim, _), _) => true,
        ExprKind::Call(_, arguments) => arguments.is_empty(),
        _ => false,
    })
}
