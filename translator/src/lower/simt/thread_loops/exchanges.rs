//! Parts each exchange into what a thread stores and what it then reads, with barriers between.
//!
//! ```text
//! float x = shuffle(taken, v, lane);      publish_float(scratch, slot, taken, v);
//!                                         group_barrier();
//!                                         float x = looped_shuffle(scratch, slot, lane);
//!                                         group_barrier();
//! ```
//!
//! `helpers/looped_warps.cl` lays out the scratch memory.

use crate::analysis::synchronization::*;
use crate::analysis::uses::LocalSet;
use crate::front::token::Pos;
use crate::helpers::{self, Family};
use crate::ir::*;
use crate::lower::signature::Prologue;
use culantro_runtime::manifest::Source;
use std::mem;

/// A word for each thread, and a warp's worth on each side of those.
const SCRATCH: Source = Source::Scratch { bytes: 4 * 2 * 32, bytes_per_thread: 4 };

/// Gives the variables in which a work-item counts the votes of its threads.
pub fn run(prologue: Prologue) -> LocalSet {
    let mut body = mem::take(&mut prologue.function.body);
    let pos = prologue.function.pos;
    let mut parter = Parter { prologue, pos, scratch: None, counts: LocalSet::default() };
    each_block_mut(&mut body, &mut |block| {
        mem::take(block).into_iter().for_each(|statement| parter.statement(statement, block));
    });
    parter.prologue.function.body = body;
    parter.counts
}

struct Parter<'a> {
    prologue: Prologue<'a>,
    /// That of the operation in hand.
    pos: Pos,
    scratch: Option<Expr>,
    counts: LocalSet,
}

impl Parter<'_> {
    fn statement(&mut self, statement: Stmt, out: &mut Block) {
        let Some(Expr { kind: ExprKind::Builtin(name, arguments), ty, pos, .. }) =
            operation(&Synchronization::default(), &statement)
                .filter(|_| called_builtin(&statement) != Some(Barrier::ThreadLoop.into()))
        else {
            return out.push(statement);
        };
        self.pos = *pos;
        let keep = |value: Expr| match statement.kind {
            StmtKind::Declare(local, _) => Stmt::new(*pos, StmtKind::Declare(local, Some(value))),
            _ => value.statement(),
        };
        let looped =
            || helpers::substitute(*name, Family::Looped).expect("each exchange has a looped part");
        let yes = Expr::int(*pos, self.prologue.basics.int, 1);
        let Intrinsic::Exchange(exchange) = *name else { return out.push(self.barrier()) };
        match (exchange, &arguments[..]) {
            (Exchange::CountVotes, [active, vote]) => {
                let count = self.count(active, vote, out);
                out.push(keep(count));
            }
            (Exchange::AnyVote, [active, vote @ ..]) => {
                let count = self.count(active, vote.first().unwrap_or(&yes), out);
                out.push(keep(count.cast(*ty)));
            }
            (Exchange::Ballot, [active, mask, vote]) => {
                self.ballot(active, vote, out);
                out.push(keep(self.step(*ty, looped(), [mask])));
            }
            (Exchange::ActiveMask, [active]) => {
                self.ballot(active, &yes, out);
                out.push(keep(self.step(*ty, looped(), [])));
            }
            (_, [active, mask, value, rest @ ..]) => {
                if exchange == Exchange::Match {
                    self.ballot(active, &yes, out);
                }
                self.publish(active, value, out);
                let read = self.step(*ty, looped(), [mask].into_iter().chain(rest));
                out.extend([keep(read), self.barrier()]);
            }
            _ => out.push(self.barrier()),
        }
    }

    fn publish(&mut self, active: &Expr, value: &Expr, out: &mut Block) {
        let name = format!("publish_lane_{}", self.prologue.module.short_name(value.ty));
        let store = self.step(self.prologue.basics.void, helpers::function(&name), [active, value]);
        out.extend([store.statement(), self.barrier()]);
    }

    fn ballot(&mut self, active: &Expr, vote: &Expr, out: &mut Block) {
        self.publish(active, vote, out);
        let arguments = vec![self.scratch()];
        let gather =
            Expr::builtin(self.pos, self.prologue.basics.void, Exchange::GatherBallots, arguments);
        out.extend([gather.statement(), self.barrier()]);
    }

    fn count(&mut self, active: &Expr, vote: &Expr, out: &mut Block) -> Expr {
        let (pos, int) = (self.pos, self.prologue.basics.int);
        let count = self.prologue.function.locals.add(Local::new("votes", int));
        self.counts.insert(count);
        let votes = Expr::local(pos, int, count);
        let own = Expr::builtin(
            pos,
            int,
            helpers::function("own_vote"),
            vec![active.clone(), vote.clone()],
        );
        let addition = ExprKind::Compound(BinaryOp::Add, votes.clone().into(), own.into());
        let total =
            Expr::builtin(pos, int, Exchange::SumVotes, vec![self.scratch(), votes.clone()]);
        out.extend([
            Stmt::new(pos, StmtKind::Declare(count, Some(Expr::int(pos, int, 0)))),
            Expr::new(pos, int, addition).statement(),
            assignment(votes.clone(), total),
        ]);
        votes
    }

    /// One thread's part in an exchange.
    fn step<'e>(
        &mut self,
        ty: TypeId,
        name: Intrinsic,
        rest: impl IntoIterator<Item = &'e Expr>,
    ) -> Expr {
        let slot =
            Expr::builtin(self.pos, self.prologue.basics.uint, Intrinsic::ThreadSlot, Vec::new());
        let arguments = [self.scratch(), slot].into_iter().chain(rest.into_iter().cloned());
        Expr::builtin(self.pos, ty, name, arguments.collect())
    }

    fn scratch(&mut self) -> Expr {
        let prologue = &mut self.prologue;
        let ty = prologue.module.pointer_to(prologue.basics.uint, Space::Local);
        self.scratch.get_or_insert_with(|| prologue.argument("scratch", ty, SCRATCH)).clone()
    }

    fn barrier(&self) -> Stmt {
        Expr::builtin(self.pos, self.prologue.basics.void, Barrier::Group, Vec::new()).statement()
    }
}
