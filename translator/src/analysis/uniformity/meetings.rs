//! Finds whether threads may meet in different places, by following what they owe through the
//! functions that synchronise, in the order in which predication runs them.
//!
//! Here a value is uniform if it is so among the threads that are active together. What they store
//! while others wait at a *join*, the end of a branch, a loop or a function, varies from there on.

use super::debts::{Debt, Debts, Mask};
use super::facts::Contents;
use super::masks::Ballot;
use super::{Control, Run, Scope};
use crate::analysis::constants::integer_value;
use crate::analysis::exits::{Construct, breaks, leaves, returns};
use crate::analysis::synchronization::{Operation, operation, pairing_key};
use crate::analysis::uses::{continues, holds_label, operands};
use crate::front::token::Pos;
use crate::helpers;
use crate::ir::*;
use std::mem;
use std::rc::Rc;

#[derive(Default)]
pub struct Meetings {
    /// Those of the active threads.
    debts: Debts,
    /// Outermost first.
    pub joins: Vec<Join>,
    pub last_ballot: Option<Ballot>,
    /// The active threads have surely skipped a barrier, in the other arm of an `if`.
    pub is_beside_barrier: bool,
}

impl Meetings {
    pub fn owes_barrier(&self) -> bool {
        self.debts.has_barrier()
    }
}

pub struct Join {
    construct: Construct,
    pub pos: Pos,
    /// That of a ballot on the condition of this branch.
    pub ballot: Option<Pos>,
    /// Those of the threads that come here by another way.
    debts: Debts,
    /// What the variables held when the threads parted, if they have.
    parted_at: Option<Vec<Rc<Contents>>>,
    /// Some threads are here already, and so miss what the active ones do.
    pub is_awaited: bool,
}

impl Run<'_> {
    pub(super) fn meet_in_function(&mut self, function: &Function) {
        self.open(Construct::Function, function.pos, false);
        self.meet_in_block(&function.body);
        let varies = self.join();
        self.frame.result = mem::take(&mut self.frame.result).varying_if(varies);
    }

    fn meet_in_block(&mut self, block: &[Stmt]) {
        for stretch in self.sync.stretches(block) {
            if self.sync.holds_operation(&stretch[0]) {
                stretch.iter().for_each(|it| self.meet_in_statement(it));
            } else if self.frame.has_label && stretch.iter().any(holds_label) {
                self.pass_through(stretch);
            } else {
                stretch.chunks(1).for_each(|it| self.pass_through(it));
            }
        }
    }

    /// Runs statements without operations, which may jump out.
    fn pass_through(&mut self, statements: &[Stmt]) {
        self.block(statements);
        let Control { some_broke, some_continued, some_returned, .. } =
            mem::take(&mut self.control);
        for (target, jumps, varies) in [
            (Construct::Iteration, continues(statements), some_continued),
            (Construct::Breakable, breaks(statements), some_broke),
            (Construct::Function, returns(statements), some_returned),
        ] {
            if jumps {
                self.jump(target, varies);
            }
        }
        if ends_in_jump(statements) {
            self.meetings.debts = Debts::default();
        }
    }

    fn meet_in_statement(&mut self, statement: &Stmt) {
        let pos = statement.pos;
        match &statement.kind {
            _ if self.steps_left == 0 => {}
            StmtKind::Block(block) => self.meet_in_block(block),
            StmtKind::If { condition, then, otherwise } => {
                self.meet_in_arms(pos, condition, [then, otherwise]);
            }
            StmtKind::Switch { value, cases } => self.meet_in_cases(pos, value, cases),
            StmtKind::Loop(parts) => self.meet_in_loop(pos, parts),
            _ => {
                if let Some(ExprKind::Builtin(name, arguments)) =
                    operation(self.sync, statement).map(|call| &call.kind)
                {
                    self.meet_at(*name, arguments.first());
                }
                self.statement(statement);
            }
        }
    }

    fn meet_at(&mut self, name: Intrinsic, mask: Option<&Expr>) {
        let Some(operation) = Operation::of(name) else { return };
        let (mask, excused) = match (operation, self.scope) {
            (Operation::BlockBarrier, Scope::Warp(_)) => {
                return self.meetings.debts = Debts::default();
            }
            (Operation::BlockBarrier, _) => (Mask::ALL, 0),
            (Operation::TileBarrier, Scope::Block(_)) => (Mask::Unknown, 0),
            (Operation::TileBarrier | Operation::LaneQuery, _) | (_, Scope::Block(_)) => return,
            // Its lanes are bound to reach this very call together.
            _ if mask.is_some_and(is_whole_warp) => return self.meetings.debts = Debts::default(),
            _ => mask.map_or((Mask::Unknown, 0), |mask| self.mask(mask)),
        };
        let debt: Debt = (operation, mask);
        let Meetings { debts, joins, .. } = &mut self.meetings;
        self.findings.may_meet_elsewhere |= debts.may_be_paid_by(debt);
        // This waits for all threads. Were any waiting elsewhere, CUDA would hang.
        if mask == Mask::ALL {
            *debts = Debts::default();
        }
        joins[excused..].iter_mut().filter(|it| it.is_awaited).for_each(|it| it.debts.add(debt));
    }

    fn meet_in_arms(&mut self, pos: Pos, condition: &Expr, mut arms: [&[Stmt]; 2]) {
        let varies = self.facts(condition).varies;
        self.open(Construct::Branch, pos, varies);
        self.recall_ballot(condition);
        if varies && let Some(heads) = self.paired_heads(arms) {
            self.meet_in_pairs(heads);
            arms = [0, 1].map(|arm| &arms[arm][heads[arm].len()..]);
        }
        self.wait_at_join(varies);
        self.maybe(false, |run| run.under(condition, |run| run.meet_in_block(arms[0])));
        let was_beside_barrier = self.meetings.is_beside_barrier;
        let Meetings { debts, joins, is_beside_barrier, .. } = &mut self.meetings;
        if let Some(join) = joins.last_mut() {
            mem::swap(debts, &mut join.debts);
            join.is_awaited &= !ends_in_jump(arms[0]);
            *is_beside_barrier |= varies && debts.has_barrier();
        }
        self.maybe(false, |run| run.meet_in_block(arms[1]));
        self.meetings.is_beside_barrier = was_beside_barrier;
        self.join();
    }

    /// Each arm up to its last operation, if predication makes one of every operation and its like
    /// in the other arm.
    fn paired_heads<'s>(&self, arms: [&'s [Stmt]; 2]) -> Option<[&'s [Stmt]; 2]> {
        let heads = arms.map(|arm| &arm[..self.sync.synchronizing_length(arm)]);
        let [then, otherwise] = heads.map(|head| {
            let statements = head.iter().filter(|it| self.sync.holds_operation(it));
            let kinds = statements.map(|statement| {
                let call = operation(self.sync, statement)?;
                let mask = operands(call).first().and_then(|it| integer_value(self.module, it));
                let mask = mask.filter(|_| matches!(call.kind, ExprKind::Builtin(..)));
                Some((pairing_key(self.module, self.sync, call)?, mask))
            });
            kinds.collect::<Option<Vec<_>>>().filter(|_| !leaves(head, true) && !continues(head))
        });
        (then? == otherwise?).then_some(heads)
    }

    /// The threads of both arms run each operation together, with the arguments of either.
    fn meet_in_pairs(&mut self, heads: [&[Stmt]; 2]) {
        let before = self.meetings.debts.clone();
        for head in heads {
            self.meetings.debts = before.clone();
            self.maybe(false, |run| {
                for stretch in run.sync.stretches(head) {
                    match run.sync.holds_operation(&stretch[0]) {
                        true => stretch.iter().for_each(|it| run.meet_in_pair(it)),
                        false => run.meet_in_block(stretch),
                    }
                }
            });
        }
    }

    fn meet_in_pair(&mut self, statement: &Stmt) {
        let Some(ExprKind::Call(callee, arguments)) =
            operation(self.sync, statement).map(|call| &call.kind)
        else {
            return self.meet_in_statement(statement);
        };
        let arguments = arguments.iter().map(|it| self.value(it).varying_if(true)).collect();
        let result = self.call(*callee, arguments);
        if let StmtKind::Declare(local, _) = statement.kind {
            self.replace(local, result);
        }
    }

    fn meet_in_cases(&mut self, pos: Pos, value: &Expr, cases: &[Case]) {
        let varies = self.facts(value).varies;
        self.open(Construct::Breakable, pos, false);
        self.open(Construct::Branch, pos, varies);
        self.wait_at_join(varies);
        for case in cases {
            let Meetings { debts, joins, .. } = &mut self.meetings;
            joins.last().inspect(|entering| debts.absorb(&entering.debts));
            self.maybe(false, |run| run.meet_in_block(&case.body));
        }
        self.join();
        self.join();
    }

    fn meet_in_loop(&mut self, pos: Pos, parts: &Loop) {
        self.meet_in_block(&parts.init);
        self.open(Construct::Breakable, pos, false);
        let state = |run: &Self| {
            let joins = run.meetings.joins.iter().map(|it| (it.debts.clone(), it.is_awaited));
            (run.stack.clone(), run.meetings.debts.clone(), joins.collect::<Vec<_>>())
        };
        loop {
            let before = state(self);
            self.maybe(false, |run| run.meet_in_round(pos, parts));
            self.meetings.debts.absorb(&before.1);
            if self.steps_left == 0 || state(self) == before {
                break;
            }
        }
        self.meetings.debts = Debts::default();
        self.join();
    }

    fn meet_in_round(&mut self, pos: Pos, parts: &Loop) {
        let test = |run: &mut Self, is_due: bool| {
            if let Some(condition) = parts.condition.as_ref().filter(|_| is_due) {
                let varies = run.facts(condition).varies;
                run.jump(Construct::Breakable, varies);
            }
        };
        test(self, !parts.tests_last);
        self.open(Construct::Iteration, pos, false);
        self.maybe(false, |run| run.meet_in_block(&parts.body));
        self.join();
        parts.step.iter().for_each(|step| drop(self.value(step)));
        test(self, parts.tests_last);
    }

    fn open(&mut self, construct: Construct, pos: Pos, parts: bool) {
        let (debts, parted_at) = (Debts::default(), parts.then(|| self.stack.clone()));
        self.meetings.joins.push(Join {
            construct,
            pos,
            ballot: None,
            debts,
            parted_at,
            is_awaited: false,
        });
    }

    /// Sends the threads that skip an arm to the innermost join.
    fn wait_at_join(&mut self, varies: bool) {
        let Meetings { debts, joins, .. } = &mut self.meetings;
        if let Some(join) = joins.last_mut() {
            join.debts.absorb(debts);
            join.is_awaited = varies;
        }
    }

    /// Sends some or all of the active threads to the end of a construct.
    fn jump(&mut self, target: Construct, varies: bool) {
        let Meetings { debts, joins, .. } = &mut self.meetings;
        let Some(index) = joins.iter().rposition(|it| it.construct == target) else { return };
        let parts = varies || joins[index + 1..].iter().any(|it| it.parted_at.is_some());
        let join = &mut joins[index];
        join.debts.absorb(debts);
        if parts {
            join.is_awaited = true;
            join.parted_at.get_or_insert_with(|| self.stack.clone());
        }
    }

    /// Ends the innermost construct. Gives whether threads had parted in it.
    fn join(&mut self) -> bool {
        let Some(join) = self.meetings.joins.pop() else { return false };
        self.meetings.debts.absorb(&join.debts);
        let Some(before) = join.parted_at else { return false };
        for (variable, before) in self.stack.iter_mut().zip(&before) {
            if !Rc::ptr_eq(variable, before) {
                *variable = Rc::new(Contents::clone(variable).varying_if(true));
            }
        }
        true
    }
}

fn is_whole_warp(mask: &Expr) -> bool {
    matches!(mask.kind, ExprKind::Builtin(name, _) if name == helpers::function("whole_warp"))
}

fn ends_in_jump(block: &[Stmt]) -> bool {
    block.last().is_some_and(|last| match &last.kind {
        StmtKind::Block(inner) => ends_in_jump(inner),
        kind => matches!(kind, StmtKind::Break | StmtKind::Continue | StmtKind::Return(_)),
    })
}
