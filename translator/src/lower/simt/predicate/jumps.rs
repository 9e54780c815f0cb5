//! The jumps of code that is predicated. A thread may not jump past a barrier, so it clears the
//! flags of all that it leaves, and stays for the barrier.
//!
//! ```text
//! for (...) {                     for (...) {
//!     if (bad) return;                if (bad) { active = false; break; }
//! }                               }
//! next();                         if (active) { next(); }
//! ```

use crate::analysis::exits::{Construct, is_breakable};
use crate::analysis::uniformity::Findings;
use crate::analysis::uses::blocks;
use crate::ir::*;
use std::cell::Cell;

/// Each jump puts the rest of its block one level deeper. After more than this, the text would grow
/// with their square, and pass what a compiler lets nest.
const MOST_NESTED_JUMPS: usize = 8;

/// The constructs around some code.
pub struct Regions<'a> {
    findings: &'a Findings,
    function: FunctionId,
    /// Outermost first. One that all threads enter and leave together has no flag.
    stack: Vec<(Construct, Option<Expr>)>,
    /// Where a thread that returns early keeps its value.
    pub result: Option<Expr>,
    /// How many it has made.
    labels: Cell<usize>,
}

/// Which constructs that stay as they are lie between some code and the regions.
#[derive(Clone, Copy, Default)]
struct Within {
    breakable: bool,
    repetition: bool,
}

impl Within {
    fn entering(self, statement: &Stmt) -> Self {
        Self {
            breakable: self.breakable || is_breakable(statement),
            repetition: self.repetition || matches!(statement.kind, StmtKind::Loop(_)),
        }
    }
}

impl<'a> Regions<'a> {
    pub fn new(findings: &'a Findings, function: FunctionId) -> Self {
        Self { findings, function, stack: Vec::new(), result: None, labels: Cell::new(0) }
    }

    pub fn enter(&mut self, construct: Construct, flag: Option<Expr>) {
        self.stack.push((construct, flag));
    }

    pub fn leave(&mut self) {
        self.stack.pop();
    }

    /// What says whether a thread is active here, unless all are.
    pub fn flag(&self) -> Option<Expr> {
        self.stack.iter().rev().find_map(|(_, flag)| flag.clone())
    }

    pub fn varies(&self, statement: &Stmt) -> bool {
        self.findings.varies((self.function, statement.pos))
    }

    /// Whether some threads only may jump out of a statement, to the end of such a construct.
    pub fn escapes_to(&self, statement: &Stmt, construct: Construct) -> bool {
        self.escapes(statement, Within::default(), &|target| target == construct)
    }

    /// Turns the jumps out of a statement without operations into flags. Gives whether it had any.
    pub fn rewrite(&self, statement: Stmt, out: &mut Block) -> bool {
        self.rewrite_within(statement, Within::default(), out)
    }

    fn target(&self, statement: &Stmt, within: Within) -> Option<Construct> {
        match statement.kind {
            StmtKind::Return(_) => Some(Construct::Function),
            StmtKind::Break if !within.breakable => Some(Construct::Breakable),
            StmtKind::Continue if !within.repetition => Some(Construct::Iteration),
            _ => None,
        }
        .filter(|_| self.varies(statement))
    }

    fn escapes(&self, statement: &Stmt, within: Within, test: &dyn Fn(Construct) -> bool) -> bool {
        let mut inner = blocks(statement).into_iter().flatten();
        self.target(statement, within).is_some_and(test)
            || inner.any(|it| self.escapes(it, within.entering(statement), test))
    }

    fn rewrite_within(&self, mut statement: Stmt, within: Within, out: &mut Block) -> bool {
        if let Some(target) = self.target(&statement, within) {
            self.jump(statement, target, within, out);
            return true;
        }
        let escapes = self.escapes(&statement, within, &|_| true);
        if let StmtKind::Loop(parts) = &mut statement.kind
            && parts.init.iter().any(|it| self.escapes(it, within, &|_| true))
        {
            let (pos, mut both) = (statement.pos, std::mem::take(&mut parts.init));
            both.push(statement);
            return self.rewrite_within(Stmt::new(pos, StmtKind::Block(both)), within, out);
        }
        let goes_on_inside = escapes && within.breakable && is_breakable(&statement);
        if escapes {
            let inner = within.entering(&statement);
            statement.children_mut(&mut |child| {
                if let Child::Block(block) = child {
                    *block = self.rewrite_block(std::mem::take(block).into_iter(), inner);
                }
            });
        }
        out.push(statement);
        out.extend(self.flag().filter(|_| goes_on_inside).map(break_unless));
        escapes
    }

    fn rewrite_block(&self, mut statements: std::vec::IntoIter<Stmt>, within: Within) -> Block {
        let jumps = statements.as_slice().iter().filter(|it| self.escapes(it, within, &|_| true));
        if !within.breakable
            && jumps.count() > MOST_NESTED_JUMPS
            && let Some(flag) = self.flag()
        {
            return self.skip_to_end(statements, flag, within);
        }
        let mut out = Block::new();
        while let Some(statement) = statements.next() {
            // Within a loop or a switch, `break` skips the rest.
            if self.rewrite_within(statement, within, &mut out)
                && !within.breakable
                && statements.len() > 0
                && let Some(flag) = self.flag()
            {
                out.push(Stmt::when(flag, self.rewrite_block(statements, within)));
                break;
            }
        }
        out
    }

    /// The same, with a `goto` past the rest of the block after each jump.
    fn skip_to_end(
        &self,
        statements: std::vec::IntoIter<Stmt>,
        flag: Expr,
        within: Within,
    ) -> Block {
        self.labels.set(self.labels.get() + 1);
        // No label of the user's has a space in it.
        let (label, mut out) = (format!("inactive {}", self.labels.get()), Block::new());
        for statement in statements {
            let skip = Stmt::new(statement.pos, StmtKind::Goto(label.clone()));
            if self.rewrite_within(statement, within, &mut out) {
                out.push(Stmt::when(not(flag.clone()), vec![skip]));
            }
        }
        out.push(Stmt::new(flag.pos, StmtKind::Label(label)));
        out
    }

    fn jump(&self, jump: Stmt, target: Construct, within: Within, out: &mut Block) {
        if let StmtKind::Return(Some(value)) = jump.kind {
            out.push(match &self.result {
                Some(result) => assignment(result.clone(), value),
                None => value.statement(),
            });
        }
        let left = self.stack.iter().rposition(|(construct, _)| *construct == target).unwrap_or(0);
        for flag in self.stack[left..].iter().rev().filter_map(|(_, flag)| flag.as_ref()) {
            out.push(assignment(flag.clone(), Expr::int(jump.pos, flag.ty, false)));
        }
        if within.breakable {
            out.push(Stmt::new(jump.pos, StmtKind::Break));
        }
    }
}
