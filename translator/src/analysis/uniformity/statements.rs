//! The uniformity analysis of control flow.

use super::facts::{Contents, Facts};
use super::{Control, Run};
use crate::analysis::synchronization::dropped_addition;
use crate::analysis::uses::holds_label;
use crate::front::token::Pos;
use crate::ir::*;
use std::ptr;

impl Run<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        if !self.frame.has_label || !block.iter().any(holds_label) {
            return block.iter().for_each(|statement| self.statement(statement));
        }
        // No `goto` leaves its stretch, but within one the statements may run in any order.
        for stretch in self.sync.stretches(block) {
            if self.sync.holds_operation(&stretch[0]) || !stretch.iter().any(holds_label) {
                stretch.iter().for_each(|statement| self.statement(statement));
            } else {
                self.repeatedly(|run| {
                    stretch.iter().for_each(|it| run.maybe(true, |run| run.statement(it)));
                });
            }
        }
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        let pos = statement.pos;
        match &statement.kind {
            StmtKind::Declare(local, Some(value)) => {
                let value = self.value_in_all_threads(value);
                self.replace(*local, value);
            }
            StmtKind::Declare(_, None) | StmtKind::Label(_) | StmtKind::Goto(_) => {}
            StmtKind::Expr(expr) => match dropped_addition(statement) {
                Some([address, value]) => self.sum(pos, address, value),
                _ => drop(self.dropping(expr, |run| run.value(expr))),
            },
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => {
                let varies = self.condition(pos, condition);
                self.maybe(varies, |run| run.under(condition, |run| run.block(then)));
                self.maybe(varies, |run| run.block(otherwise));
            }
            StmtKind::Loop(parts) => self.repeat(pos, parts),
            StmtKind::Switch { value, cases } => self.switch(pos, value, cases),
            StmtKind::Break => self.control.some_broke |= self.judge(pos, self.control.varies()),
            StmtKind::Continue => {
                self.control.some_continued |= self.judge(pos, self.control.varies());
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value)).unwrap_or_default();
                let varies = self.judge(pos, self.control.varies());
                self.frame.result.absorb(&value.varying_if(varies));
                self.control.some_returned |= varies;
            }
            StmtKind::Asm(asm) => self.asm(asm),
        }
    }

    /// What all threads, active or not, get from an initialiser or a condition.
    fn value_in_all_threads(&mut self, expr: &Expr) -> Contents {
        if self.control.varies() && self.sync.is_speculatable(self.module, expr) {
            self.in_all_threads(|run| run.value(expr))
        } else {
            self.value(expr).varying_if(self.control.varies())
        }
    }

    fn condition(&mut self, pos: Pos, condition: &Expr) -> bool {
        let varies = self.value_in_all_threads(condition).summary().varies;
        self.judge(pos, varies)
    }

    fn switch(&mut self, pos: Pos, value: &Expr, cases: &[Case]) {
        let varies = self.condition(pos, value);
        let outer = self.control;
        self.control.is_under_branch |= outer.some_broke;
        self.control.some_broke = false;
        cases.iter().for_each(|case| self.maybe(varies, |run| run.block(&case.body)));
        if self.control.some_broke {
            self.judge(pos, true);
        }
        self.control.is_under_branch = outer.is_under_branch;
        self.control.some_broke = outer.some_broke;
    }

    fn repeat(&mut self, pos: Pos, parts: &Loop) {
        self.block(&parts.init);
        let outer = self.control;
        let is_counted = outer.varies() && {
            let known = self.counted_loops.entry(ptr::from_ref(parts));
            *known.or_insert_with(|| self.sync.is_counted(self.module, parts))
        };
        let mut varies = self.judge(pos, outer.varies() && !is_counted);
        self.control = Control { is_under_branch: outer.varies() || varies, ..Control::default() };
        self.repeatedly(|run| {
            let is_free = is_counted && !varies;
            varies |= run.iteration(parts, is_free);
            varies |= run.control.some_broke || run.control.some_returned;
            run.control.is_under_branch |= varies;
            // A free head is run again, now as one that only some threads run.
            run.control.some_broke |= varies;
        });
        if self.judge(pos, varies) {
            self.findings.uneven_loops.insert(self.site(pos));
        }
        let some_returned = outer.some_returned || self.control.some_returned;
        self.control = Control { some_returned, ..outer };
    }

    /// Gives whether the condition varies. A free head is run by inactive threads too.
    fn iteration(&mut self, parts: &Loop, is_free: bool) -> bool {
        let head = |run: &mut Self, expr: &Option<Expr>| {
            let evaluate = |run: &mut Self| expr.as_ref().is_some_and(|it| run.facts(it).varies);
            run.maybe(
                false,
                |run| if is_free { run.in_all_threads(evaluate) } else { evaluate(run) },
            )
        };
        let mut varies = !parts.tests_last && head(self, &parts.condition);
        self.maybe(varies, |run| run.block(&parts.body));
        self.control.some_continued = false;
        head(self, &parts.step);
        varies |= parts.tests_last && head(self, &parts.condition);
        varies
    }

    fn asm(&mut self, asm: &Asm) {
        let mut result = Facts::number(true);
        for (_, operand) in asm.inputs.iter().chain(&asm.outputs) {
            result.absorb(&self.facts(operand).blurred());
        }
        if result.points_to_private() {
            self.steps_left = 0;
        }
        for (_, place) in &asm.outputs {
            self.store(place, Contents::all(&result));
        }
    }
}
