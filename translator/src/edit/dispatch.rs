//! Leads every way back in a function through one jump, which also sends a thread to where it stopped.
//!
//! ```text
//! for (...) {                     dispatch: switch (next) { case 1: goto resume_1; case 2: goto again_2; }
//!     if (...) { resume_1: }      for (...) {
//! }                                   next = 2; goto dispatch; again_2:
//!                                     if (...) { resume_1: }
//!                                 }
//! ```
//!
//! A loop that can also be entered in its middle is *irreducible*. In a kernel with a barrier PoCL
//! follows one until it crashes, and a GPU's compiler has to take it apart in this way.

use super::editor::Editor;
use super::lift_variables;
use crate::analysis::uses::{continues, holds, holds_label};
use crate::ir::*;

use rustc_hash::FxHashSet;
use std::mem;

/// Where a thread goes that has stopped. No label of the user's has a space in it.
pub const YIELD: &str = "yield ";
const DISPATCH: &str = "dispatch ";

/// Starts a body at the label that `start` numbers, from 1, or at its top for 0. Gives the
/// declarations of the variables that must outlive the jumps.
pub fn run(editor: &mut Editor, body: &mut Block, start: Expr, entries: Vec<String>) -> Block {
    let (declaration, next) = editor.locals.declare("next", start);
    let count = entries.len();
    let mut router = Router { next: &next, targets: entries, passed: FxHashSet::default() };
    router.block(body);
    let jump = |label| vec![Stmt::new(next.pos, StmtKind::Goto(label))];
    let top = (router.targets.len() > count).then(|| StmtKind::Label(DISPATCH.to_owned()));
    let cases = (1..).zip(router.targets);
    let cases =
        cases.map(|(it, label)| Case { values: vec![it], body: jump(label), ..<_>::default() });
    let switch = StmtKind::Switch { value: next.clone(), cases: cases.collect() };
    body.splice(..0, top.into_iter().chain([switch]).map(|kind| Stmt::new(next.pos, kind)));
    let declarations = lift_variables::lift(editor, body);
    body.insert(0, declaration);
    declarations
}

struct Router<'a> {
    next: &'a Expr,
    /// The label for each value of `next`, from 1.
    targets: Vec<String>,
    /// The labels so far.
    passed: FxHashSet<String>,
}

impl Router<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut statement in mem::take(block) {
            let is_entered = holds_label(&statement);
            statement.children_mut(&mut |child| {
                if let Child::Block(inner) = child {
                    self.block(inner);
                }
            });
            match &mut statement.kind {
                StmtKind::Label(label) => _ = self.passed.insert(label.clone()),
                StmtKind::Goto(label) if self.passed.contains(label) => {
                    block.extend(self.jump(label.clone()));
                    continue;
                }
                StmtKind::Loop(parts) if is_entered && !always_stops(&parts.body) => {
                    let label = format!("again {}", self.targets.len() + 1);
                    let arrival = Stmt::new(statement.pos, StmtKind::Label(label.clone()));
                    parts.body.splice(..0, self.jump(label).into_iter().chain([arrival]));
                    block.append(&mut parts.init);
                }
                _ => {}
            }
            block.push(statement);
        }
    }

    fn jump(&mut self, label: String) -> [Stmt; 2] {
        let Expr { pos, ty, .. } = *self.next;
        self.targets.push(label);
        let number = Expr::int(pos, ty, self.targets.len() as u64);
        [assignment(self.next.clone(), number), Stmt::new(pos, StmtKind::Goto(DISPATCH.to_owned()))]
    }
}

/// Whether no thread can get through a loop's body without yielding.
fn always_stops(body: &[Stmt]) -> bool {
    let is_goto = |it: &StmtKind| matches!(it, StmtKind::Goto(_));
    for statement in body {
        match &statement.kind {
            StmtKind::Goto(label) => return label == YIELD,
            StmtKind::Block(inner) if always_stops(inner) => return true,
            _ if continues(std::slice::from_ref(statement)) || holds(statement, is_goto) => {
                return false;
            }
            _ => {}
        }
    }
    false
}
