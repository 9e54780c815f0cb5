//! Ends with a barrier each piece of code that holds an operation and may be skipped.
//!
//! ```text
//! if (row < rows) {                   if (row < rows) {
//!     sum = shuffle(sum);                 sum = shuffle(sum);
//!     if (lane == 0) store(sum);          if (lane == 0) store(sum);
//! }                                       closing_barrier();
//!                                     }
//! ```
//!
//! Without it the inner branch ends where the path that skips the barrier comes in, and PoCL 3.1
//! sends every work-item the way that the first one goes. Where several arms hold operations, a
//! barrier of the program's own will not do, as the optimiser moves those to where the arms meet.

use crate::analysis::synchronization::{Synchronization, called_builtin, is_barrier};
use crate::analysis::uses::continues;
use crate::front::token::Pos;
use crate::ir::*;
use crate::lower::Program;

/// A function that gains one keeps its operations isolated.
pub fn run(Program { module, notes, .. }: &mut Program) {
    notes.originals.retain(|(id, _)| !close(module, &notes.sync, *id));
}

/// Gives whether it added any.
pub fn close(module: &mut Module, sync: &Synchronization, id: FunctionId) -> bool {
    let is_kernel = module.kernels.iter().any(|kernel| kernel.function == id);
    let mut closer = Closer { sync, void: module.basics().void, has_added: false };
    let body = &mut module.functions[id].body;
    each_block_mut(body, &mut |block| block.iter_mut().for_each(|it| closer.statement(it)));
    // Nothing follows a kernel, so its paths need not meet again.
    if !is_kernel && !sync.early_returns(body).is_empty() {
        closer.close(body, false);
    }
    closer.has_added
}

pub fn closing_barrier(pos: Pos, void: TypeId) -> Stmt {
    Expr::builtin(pos, void, Barrier::Closing, Vec::new()).statement()
}

/// Removes them from an arm that all threads will run.
pub fn reopen(arm: &mut Block) {
    arm.retain(|statement| called_builtin(statement) != Some(Barrier::Closing.into()));
    for statement in arm {
        if let StmtKind::Block(inner) = &mut statement.kind {
            reopen(inner);
        }
    }
}

/// Whether a statement neither branches nor calls what might.
pub fn is_straight(statement: &Stmt) -> bool {
    let mut is_straight = matches!(statement.kind, StmtKind::Expr(_) | StmtKind::Declare(..));
    statement.each_expr(&mut |expr| {
        is_straight &= match &expr.kind {
            ExprKind::Builtin(name, _) => name.is_pure(),
            ExprKind::Binary(op, ..) => !matches!(op, BinaryOp::And | BinaryOp::Or),
            kind => !matches!(kind, ExprKind::Call(..) | ExprKind::Conditional(..)),
        };
    });
    is_straight
}

struct Closer<'a> {
    sync: &'a Synchronization,
    void: TypeId,
    has_added: bool,
}

impl Closer<'_> {
    fn statement(&mut self, statement: &mut Stmt) {
        match &mut statement.kind {
            StmtKind::If { then, otherwise, .. } => {
                self.close_all(vec![then, otherwise]);
            }
            StmtKind::Switch { cases, .. } => {
                self.close_all(cases.iter_mut().map(|case| &mut case.body).collect());
            }
            // With no step after it, a last branch would end at the top of the loop.
            StmtKind::Loop(parts) if continues(&parts.body) || parts.step.is_none() => {
                self.close(&mut parts.body, false)
            }
            _ => {}
        }
    }

    fn close_all(&mut self, arms: Vec<&mut Block>) {
        let waiting = arms.iter().filter(|arm| arm.iter().any(|it| self.sync.holds_operation(it)));
        let may_merge = waiting.count() > 1;
        arms.into_iter().for_each(|arm| self.close(arm, may_merge));
    }

    fn close(&mut self, block: &mut Block, may_merge: bool) {
        let is_jump = |it: &Stmt| {
            matches!(it.kind, StmtKind::Break | StmtKind::Continue | StmtKind::Return(_))
        };
        let end = block.iter().position(is_jump).unwrap_or(block.len());
        if !block[..end].iter().any(|it| self.sync.holds_operation(it)) {
            return;
        }
        let last_to_matter = block[..end].iter().rfind(|it| !is_straight(it));
        let is_closing = |it| called_builtin(it) == Some(Barrier::Closing.into());
        if last_to_matter.is_some_and(|it| if may_merge { is_closing(it) } else { is_barrier(it) })
        {
            return;
        }
        let last = &mut block[end - 1];
        let barrier = closing_barrier(last.pos, self.void);
        match (self.sync.holds_operation(last), &mut last.kind) {
            (true, StmtKind::Block(inner)) => self.close(inner, may_merge),
            _ => {
                block.insert(end, barrier);
                self.has_added = true;
            }
        }
    }
}
