//! How large PoCL makes a kernel whose barriers may be skipped.
//!
//! It gives each path through the barriers a copy of all that follows, its *tail*. So ten branches
//! in a row that each hold a barrier make a thousand copies of the kernel's end.

use super::code_size::{Ruler, Sizes};
use super::synchronization::{Synchronization, is_brief, operation};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// What PoCL adds at each barrier, in expressions: a loop over the work-items, and what they keep.
const BARRIER_SIZE: u64 = 100;

/// In the units of [`Sizes`]. The kernel's operations must be isolated.
pub fn copied_size(module: &Module, sync: &Synchronization, kernel: FunctionId) -> u64 {
    let (sizes, mut growths) = (Sizes::new(module, kernel), FxHashMap::default());
    for id in module.callees_first([kernel]).into_iter().filter(|it| sync.synchronizes(*it)) {
        let body = &module.functions[id].body;
        let growth =
            Copier { sync, ruler: sizes.within(module, body), growths: &growths }.block(body);
        growths.insert(id, growth);
    }
    growths.get(&kernel).map_or(0, |it| it.size)
}

/// What becomes of some code, and how many copies it makes of its tail.
#[derive(Clone, Copy)]
struct Growth {
    size: u64,
    tails: u64,
}

impl Growth {
    fn straight(size: u64) -> Self {
        Self { size, tails: 1 }
    }

    fn then(self, next: Self) -> Self {
        let size = self.size.saturating_add(self.tails.saturating_mul(next.size));
        Self { size, tails: self.tails.saturating_mul(next.tails) }
    }

    fn or(self, other: Self) -> Self {
        let size = self.size.saturating_add(other.size);
        Self { size, tails: self.tails.saturating_add(other.tails) }
    }
}

struct Copier<'a> {
    sync: &'a Synchronization,
    ruler: Ruler<'a>,
    /// Those of the callees that synchronise.
    growths: &'a FxHashMap<FunctionId, Growth>,
}

impl Copier<'_> {
    fn block(&self, block: &[Stmt]) -> Growth {
        block.iter().map(|it| self.statement(it)).fold(Growth::straight(0), Growth::then)
    }

    fn statement(&self, statement: &Stmt) -> Growth {
        if !self.sync.holds_operation(statement) {
            return Growth::straight(self.ruler.statement(statement));
        }
        let skip = Growth::straight(0);
        match (&statement.kind, operation(self.sync, statement).map(|call| &call.kind)) {
            (_, Some(ExprKind::Call(callee, _))) => self.growths[callee],
            (StmtKind::Block(block), _) => self.block(block),
            (StmtKind::If { then, otherwise, .. }, _) => {
                let [then, otherwise] = [then, otherwise].map(|arm| (self.block(arm), arm.last()));
                match (then, otherwise) {
                    // An arm that returns has no tail.
                    ((arm, Some(Stmt { kind: StmtKind::Return(_), .. })), (other, _)) => {
                        Growth { tails: 0, ..arm }.or(other)
                    }
                    _ => then.0.or(otherwise.0),
                }
            }
            (StmtKind::Switch { cases, .. }, _) => {
                cases.iter().map(|case| self.block(&case.body)).fold(skip, Growth::or)
            }
            (StmtKind::Loop(parts), _) => {
                let round = self.block(&parts.body);
                let is_entered =
                    parts.tests_last || is_brief(parts) || self.ruler.rounds(parts).is_some();
                if is_entered { round } else { round.or(skip) }
            }
            _ => Growth::straight(BARRIER_SIZE),
        }
    }
}
