//! Puts a barrier where a path that has skipped an operation meets one that has not.
//!
//! ```text
//! if (rows == 1) {                    if (rows == 1) {
//!     if (picked) first();                if (picked) first();
//! } else {                            } else {
//!     barrier();                          barrier();
//! }                                   }
//! if (picked) second();               closing_barrier();
//!                                     if (picked) second();
//! ```
//!
//! Without it the optimiser leads `first()` straight to `second()`. The paths then meet in the arms
//! of a branch, and PoCL 3.1 sends every work-item the way that the first one goes. No optimiser
//! copies a barrier. This runs after predication, so all threads take these paths alike.
//!
//! It would likewise lead a branch before such an `if` to one that opens an arm, through a copy of
//! the test. PoCL then treats only one of the copies. So a barrier parts those two as well.

use super::close_arms::{closing_barrier, is_straight};
use crate::analysis::exits::leaves;
use crate::analysis::synchronization::{Synchronization, is_barrier, is_brief};
use crate::ir::*;
use crate::lower::Program;
use std::mem;

pub fn run(Program { module, notes, .. }: &mut Program) {
    notes.sync.synchronizers().for_each(|id| seal(module, &notes.sync, id));
}

pub fn seal(module: &mut Module, sync: &Synchronization, id: FunctionId) {
    let is_kernel = module.kernels.iter().any(|kernel| kernel.function == id);
    let sealer = Sealer { sync, void: module.basics().void };
    let body = &mut module.functions[id].body;
    sealer.block(body, Branches { before: !is_kernel, after: !is_kernel });
    if !is_kernel {
        sealer.early_returns(body);
    }
    super::open_arms::open(module, sync, id);
}

/// Whether there may be a branch between some code and the nearest barrier on each side.
#[derive(Clone, Copy)]
struct Branches {
    before: bool,
    after: bool,
}

/// `None` if the statements neither branch nor wait.
fn branch_comes_first<'a>(mut statements: impl Iterator<Item = &'a Stmt>) -> Option<bool> {
    statements.find(|it| !is_straight(it)).map(|it| !is_barrier(it))
}

struct Sealer<'a> {
    sync: &'a Synchronization,
    void: TypeId,
}

impl Sealer<'_> {
    fn block(&self, block: &mut Block, outer: Branches) {
        let mut rest = mem::take(block).into_iter();
        while let Some(mut statement) = rest.next() {
            let mut seal = None;
            if self.sync.holds_operation(&statement) {
                let mut around = Branches {
                    before: branch_comes_first(block.iter().rev()).unwrap_or(outer.before),
                    after: branch_comes_first(rest.as_slice().iter()).unwrap_or(outer.after),
                };
                if around.before && self.opens_with_branch(&statement) {
                    block.push(closing_barrier(statement.pos, self.void));
                    around.before = false;
                }
                self.inner_blocks(&mut statement, around);
                seal = (around.after && self.may_skip_past_branch(&statement, around.before))
                    .then(|| closing_barrier(statement.pos, self.void));
            }
            block.push(statement);
            block.extend(seal);
        }
    }

    /// Whether an arm of a choice may branch before its first barrier.
    fn opens_with_branch(&self, statement: &Stmt) -> bool {
        let opens = |arm: &Block| branch_comes_first(arm.iter()) == Some(true);
        match &statement.kind {
            StmtKind::If { condition, then, otherwise } => {
                !self.sync.is_operation(condition) && (opens(then) || opens(otherwise))
            }
            StmtKind::Switch { cases, .. } => cases.iter().any(|case| opens(&case.body)),
            _ => false,
        }
    }

    /// An arm ends with a barrier already, and the test of a loop is the same in all threads.
    fn inner_blocks(&self, statement: &mut Stmt, around: Branches) {
        let within = match statement.kind {
            StmtKind::Block(_) => around,
            StmtKind::If { .. } => Branches { after: false, ..around },
            _ => Branches { before: true, after: false },
        };
        statement.children_mut(&mut |child| {
            if let Child::Block(block) = child {
                self.block(block, within);
            }
        });
    }

    /// Whether a path may reach the end of a statement with a branch since its last barrier.
    fn may_skip_past_branch(&self, statement: &Stmt, has_branch_before: bool) -> bool {
        match &statement.kind {
            StmtKind::If { condition, then, otherwise } => {
                let before = has_branch_before && !self.sync.is_operation(condition);
                [then, otherwise]
                    .iter()
                    .any(|arm| branch_comes_first(arm.iter().rev()).unwrap_or(before))
            }
            StmtKind::Loop(parts) => {
                let always_runs = parts.tests_last || is_brief(parts);
                leaves(&parts.body, true) || has_branch_before && !always_runs
            }
            kind => matches!(kind, StmtKind::Switch { .. }),
        }
    }

    /// These paths meet in the caller. A barrier at the end of each does as well as one there.
    fn early_returns(&self, body: &mut Block) {
        let tail = body.split_off(self.sync.synchronizing_length(body));
        each_block_mut(body, &mut |block| {
            if let Some(index) = block.iter().position(|it| matches!(it.kind, StmtKind::Return(_)))
                && branch_comes_first(block[..index].iter().rev()) != Some(false)
                && !self.sync.holds_operation(&block[index])
            {
                block.insert(index, closing_barrier(block[index].pos, self.void));
            }
        });
        body.extend(tail);
    }
}
