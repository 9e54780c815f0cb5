//! Puts an instruction before a branch that opens code which holds an operation and may be skipped.
//!
//! ```text
//! if (rows == 1) {                    if (rows == 1) {
//!                                         opening_fence();
//!     if (picked) first();                if (picked) first();
//!     barrier();                          barrier();
//!     barrier();                          barrier();
//! }                                   }
//! ```
//!
//! For the first barrier, PoCL 3.1 adds one of its own where the arm starts. If the arm starts with
//! nothing but a branch, that makes the lone barrier which `double_barriers` is there to prevent,
//! and for the second it adds one beside `first()`.

use super::close_arms::is_straight;
use crate::analysis::exits::leaves;
use crate::analysis::synchronization::Synchronization;
use crate::analysis::uses::continues;
use crate::helpers;
use crate::ir::*;
use std::slice;

pub fn open(module: &mut Module, sync: &Synchronization, id: FunctionId) {
    let void = module.basics().void;
    let open_at = |block: &mut Block, start: usize| {
        let rest = &block[start..];
        let first = rest.iter().find(|it| !is_straight(it)).filter(|it| may_branch(it));
        if let Some(first) = first.filter(|_| rest.iter().any(|it| sync.holds_operation(it))) {
            let fence = Expr::builtin(first.pos, void, helpers::function("opening_fence"), vec![]);
            block.insert(start, fence.statement());
        }
    };
    each_block_mut(&mut module.functions[id].body, &mut |block| {
        for index in (0..block.len()).rev() {
            let statement = slice::from_ref(&block[index]);
            if leaves(statement, true) || continues(statement) {
                open_at(block, index + 1);
            }
            match &mut block[index].kind {
                StmtKind::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|arm| open_at(arm, 0));
                }
                StmtKind::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| open_at(&mut case.body, 0));
                }
                StmtKind::Loop(parts) => open_at(&mut parts.body, 0),
                _ => {}
            }
        }
    });
}

/// A builtin that is not pure is an instruction itself.
fn may_branch(statement: &Stmt) -> bool {
    let mut may_branch = !matches!(statement.kind, StmtKind::Expr(_) | StmtKind::Declare(..));
    statement.each_expr(&mut |expr| {
        may_branch |= matches!(
            expr.kind,
            ExprKind::Call(..)
                | ExprKind::Conditional(..)
                | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)
        );
    });
    may_branch
}
