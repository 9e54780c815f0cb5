//! Finds the loops that wait for another thread. OpenCL may run a group's work-items one after
//! another between barriers, so a kernel whose threads may wait for each other must be resumable.
//!
//! A loop *waits* if its way out depends on polling memory, and on no variable that counts.

use crate::analysis::constants::constant;
use crate::analysis::exits::leaves;
use crate::analysis::places::{is_shared, is_volatile};
use crate::analysis::synchronization::Operation;
use crate::analysis::uniformity::{Findings, Site};
use crate::analysis::uses::*;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The loops in which a thread must let the others run.
pub fn polling_loops(module: &Module) -> FxHashSet<Site> {
    let mut sites = FxHashSet::default();
    each_loop(module, None, &mut |judge, site, parts| {
        let polls =
            judge.retries(parts) || judge.may_wait(parts) || judge.wait(site, parts).is_some();
        sites.extend(polls.then_some(site));
    });
    sites
}

/// Whether a thread of the kernel that has been followed may wait for another of its block.
pub fn any_within_block(module: &Module, findings: &Findings) -> bool {
    let mut is_found = false;
    each_loop(module, Some(findings), &mut |judge, _, parts| is_found |= judge.may_wait(parts));
    is_found
}

pub struct Wait {
    pub site: Site,
    pub exchanges: bool,
}

/// The waits, and the other loops that poll.
pub fn find(module: &Module) -> (Vec<Wait>, Vec<Site>) {
    let (mut waits, mut others) = (Vec::new(), Vec::new());
    each_loop(module, None, &mut |judge, site, parts| match judge.wait(site, parts) {
        Some(wait) => waits.push(wait),
        None if judge.waits_as_block(parts) => waits.push(Wait { site, exchanges: true }),
        None if judge.retries(parts) => others.push(site),
        None => {}
    });
    waits.dedup_by_key(|wait| wait.site);
    others.dedup();
    (waits, others)
}

fn each_loop(
    module: &Module,
    contention: Option<&Findings>,
    visit: &mut dyn FnMut(&Judge, Site, &Loop),
) {
    let mut callees = FxHashMap::default();
    for function in module.live_functions() {
        let body = &module.functions[function].body;
        let judge_of = |statements: &[Stmt]| {
            let mut changing = assigned_locals(module, statements);
            changing.extend(declared_locals(statements));
            changing.extend(addressed_locals(module, statements));
            let (is_idle, taken_back) = (false, Vec::new());
            let callees = &callees;
            Judge { module, contention, function, callees, changing, is_idle, taken_back }
        };
        let accesses = judge_of(body).accesses(body);
        let mut may_poll = accesses.polls || accesses.pauses;
        // What stores in the whole function may poll in one of its loops.
        each_expr(if accesses.stores { body } else { &[] }, &mut |it| may_poll |= is_atomic(it));
        each_stmt(if may_poll { body } else { &[] }, &mut |statement| {
            if let StmtKind::Loop(parts) = &statement.kind {
                let whole = std::slice::from_ref(statement);
                let mut judge = judge_of(whole);
                judge.taken_back = taken_back(whole);
                if judge.accesses(whole).pauses {
                    judge.is_idle = true;
                    let round = judge.round(parts);
                    judge.is_idle = round.is_some_and(|it| !it.accesses.stores && !it.moves_on());
                }
                visit(&judge, (function, statement.pos), parts);
            }
        });
        callees.insert(function, accesses);
    }
}

/// The counters that some code moves both ways, as one does who finds a semaphore taken.
fn taken_back(block: &[Stmt]) -> Vec<Expr> {
    let (mut raised, mut lowered) = (Vec::new(), Vec::new());
    each_expr(block, &mut |expr| {
        if let ExprKind::Builtin(name, arguments) = &expr.kind
            && let [counter, step] = &arguments[..]
            && counts(*name)
        {
            let lowers = name.meaning() == Some(Meaning::Subtracts);
            let is_negative = constant(step).is_some_and(|it| (it as i32) < 0)
                || matches!(step.kind, ExprKind::Unary(UnaryOp::Negate, _));
            if lowers == is_negative { &mut raised } else { &mut lowered }.push(counter.clone());
        }
    });
    raised.retain(|it| lowered.iter().any(|other| is_same(it, other)));
    raised
}

/// What some code does to memory.
#[derive(Clone, Copy, Default)]
struct Accesses {
    polls: bool,
    stores: bool,
    exchanges: bool,
    /// It has a fence, a sleep or a `__syncwarp`, after which nvcc loads plain memory again.
    pauses: bool,
    /// It lets the rest of the block run.
    yields: bool,
}

struct Judge<'a> {
    module: &'a Module,
    /// If it is there, only the polls that it finds contended count.
    contention: Option<&'a Findings>,
    function: FunctionId,
    callees: &'a FxHashMap<FunctionId, Accesses>,
    /// The variables that the loop in hand may change.
    changing: LocalSet,
    /// That loop pauses, stores nothing and does not move on, so each of its loads polls.
    is_idle: bool,
    /// See [`taken_back`].
    taken_back: Vec<Expr>,
}

/// One round of a loop that polls, and what its way out depends on.
struct Round {
    statements: Block,
    step_start: usize,
    accesses: Accesses,
    sources: Sources,
    deciders: LocalSet,
    /// The polls among that.
    polls: Vec<Expr>,
}

impl Round {
    /// Whether its way out depends on what earlier rounds did.
    fn moves_on(&self) -> bool {
        self.deciders.iter().any(|local| feeds_itself(*local, &self.sources))
    }
}

/// The expressions from which a round works out each variable.
type Sources = FxHashMap<LocalId, Vec<Expr>>;

impl Judge<'_> {
    fn wait(&self, site: Site, parts: &Loop) -> Option<Wait> {
        let round = self.round(parts)?;
        let counts = match self.polls_one_place(&round) {
            true => round.deciders.iter().any(|local| self.always_counts(&round, *local)),
            false => round.moves_on(),
        };
        (!counts).then_some(Wait { site, exchanges: round.accesses.exchanges })
    }

    /// A loop that gives up after some rounds is waiting all the same, unless it has work to do.
    fn may_wait(&self, parts: &Loop) -> bool {
        self.round(parts).is_some_and(|round| {
            let gives_up = round.deciders.iter().any(|local| self.always_counts(&round, *local));
            self.polls_one_place(&round) && !(gives_up && round.accesses.stores)
        })
    }

    /// Whether the whole block goes round between barriers, until it reads something outside it.
    fn waits_as_block(&self, parts: &Loop) -> bool {
        self.trace(parts, true).is_some_and(|mut round| {
            round.polls.retain(|it| self.looks_outside(it));
            self.polls_one_place(&round)
                && !round.deciders.iter().any(|local| self.always_counts(&round, *local))
        })
    }

    /// Whether a poll only reads, and not from a shared variable.
    fn looks_outside(&self, poll: &Expr) -> bool {
        match &poll.kind {
            _ if !self.shared_in(poll).is_empty() => false,
            ExprKind::Call(callee, _) => matches!(
                &self.module.functions[*callee].body[..],
                [Stmt { kind: StmtKind::Return(Some(value)), .. }] if value.contains(&mut |it| {
                    self.accesses_of(it).polls && self.looks_outside(it)
                })
            ),
            ExprKind::Builtin(_, arguments) => match &arguments[..] {
                [_, operand] => constant(operand) == Some(0),
                [_, expected, desired] => is_same(expected, desired),
                _ => true,
            },
            _ => true,
        }
    }

    fn shared_in(&self, expr: &Expr) -> FxHashSet<GlobalId> {
        let mut found = FxHashSet::default();
        expr.each_expr(&mut |part| {
            if let ExprKind::Global(global) = part.kind {
                found.extend(is_shared(self.module.globals[global].storage).then_some(global));
            }
        });
        found
    }

    /// The stores to these shared variables, and the conditions that they stand under.
    fn stores_to(&self, round: &[Stmt], variables: &FxHashSet<GlobalId>) -> Vec<Expr> {
        let is_store = |it: &Expr| {
            stored_place(it).is_some_and(|place| !self.shared_in(place).is_disjoint(variables))
        };
        let mut found = Vec::new();
        each_expr(round, &mut |expr| found.extend(is_store(expr).then(|| expr.clone())));
        each_stmt(round, &mut |statement| {
            if let StmtKind::If { condition, .. } = &statement.kind {
                let mut stores = false;
                each_expr(std::slice::from_ref(statement), &mut |it| stores |= is_store(it));
                found.extend(stores.then(|| condition.clone()));
            }
        });
        found
    }

    /// Whether two rounds in a row may make the same poll.
    fn polls_one_place(&self, round: &Round) -> bool {
        round.polls.iter().any(|poll| {
            let named = locals_in(poll).into_iter();
            let mut inputs =
                named.flat_map(|it| ancestors(it, &round.sources).into_iter().chain([it]));
            !inputs.any(|local| self.always_counts(round, local))
        })
    }

    fn always_counts(&self, round: &Round, local: LocalId) -> bool {
        let (body, step) = round.statements.split_at(round.step_start);
        feeds_itself(local, &round.sources)
            && (self.always_stores(step, local) || self.always_stores(body, local))
    }

    /// Whether a loop polls, and has no step to bring it to an end.
    fn retries(&self, parts: &Loop) -> bool {
        let head: Block = parts.condition.iter().cloned().map(break_unless).collect();
        let polls = |block| self.accesses(block).polls;
        parts.step.is_none() && (polls(&head) || polls(&parts.body))
    }

    /// `None` unless the way out depends on a poll, and nothing lets the rest of the block run.
    fn round(&self, parts: &Loop) -> Option<Round> {
        self.trace(parts, false)
    }

    /// Where a round yields, its way out is followed through shared variables too.
    fn trace(&self, parts: &Loop, yields: bool) -> Option<Round> {
        let head = parts.condition.iter().cloned().map(break_unless);
        let body = parts.body.iter().filter(|it| !is_limit(it)).cloned();
        let step = parts.step.iter().cloned().map(Expr::statement);
        let statements: Block = head.chain(body).chain(step).collect();
        let accesses = self.accesses(&statements);
        if !accesses.polls || accesses.yields != yields {
            return None;
        }
        let (sources, mut deciders) = (self.sources(&statements), LocalSet::default());
        let mut shared = FxHashSet::default();
        let inputs = loop {
            let mut inputs = self.conditions(&statements, &deciders);
            inputs.extend(deciders.iter().filter_map(|it| sources.get(it)).flatten().cloned());
            if !shared.is_empty() {
                inputs.extend(self.stores_to(&statements, &shared));
            }
            let (named, known): (LocalSet, _) =
                (inputs.iter().flat_map(locals_in).collect(), shared.len());
            shared.extend(inputs.iter().filter(|_| yields).flat_map(|it| self.shared_in(it)));
            if named.is_subset(&deciders) && shared.len() == known {
                break inputs;
            }
            deciders.extend(named);
        };
        let mut polls = Vec::new();
        for input in inputs {
            input.each_expr(&mut |it| polls.extend(self.accesses_of(it).polls.then(|| it.clone())));
        }
        let step_start = statements.len() - usize::from(parts.step.is_some());
        (!polls.is_empty()).then_some(Round {
            statements,
            step_start,
            accesses,
            sources,
            deciders,
            polls,
        })
    }

    /// Whether every path through some statements assigns a variable, or leaves the loop.
    fn always_stores(&self, block: &[Stmt], local: LocalId) -> bool {
        let stores = |expr: &Expr| {
            let changed = |it: &Expr| stored_place(it).and_then(|it| root_local(self.module, it));
            expr.contains(&mut |part| changed(part) == Some(local))
        };
        let is_sure = |statement: &Stmt| match &statement.kind {
            StmtKind::Break | StmtKind::Return(_) => true,
            StmtKind::Declare(it, Some(value)) => *it == local || stores(value),
            StmtKind::Expr(expr) => stores(expr),
            StmtKind::Block(inner) => self.always_stores(inner, local),
            StmtKind::If { condition, then, otherwise } => {
                stores(condition)
                    || [then, otherwise].iter().all(|it| self.always_stores(it, local))
            }
            _ => false,
        };
        block.iter().position(is_sure).is_some_and(|first| !continues(&block[..first]))
    }

    /// The conditions that decide whether a round leaves the loop or assigns these variables.
    fn conditions(&self, round: &[Stmt], variables: &LocalSet) -> Vec<Expr> {
        let mut conditions = Vec::new();
        each_stmt(round, &mut |statement| {
            let whole = std::slice::from_ref(statement);
            if let StmtKind::If { condition, .. } | StmtKind::Switch { value: condition, .. } =
                &statement.kind
                && (leaves(whole, true)
                    || continues(whole)
                    || !assigned_locals(self.module, whole).is_disjoint(variables))
            {
                conditions.push(condition.clone());
            }
        });
        conditions
    }

    fn sources(&self, round: &[Stmt]) -> Sources {
        let mut sources = Sources::default();
        each_stmt(round, &mut |statement| {
            if let StmtKind::Declare(local, Some(value)) = &statement.kind {
                sources.entry(*local).or_default().push(value.clone());
            }
        });
        each_expr(round, &mut |expr| {
            if let Some(local) = stored_place(expr).and_then(|it| root_local(self.module, it)) {
                let source = if let ExprKind::Assign(_, value) = &expr.kind { value } else { expr };
                sources.entry(local).or_default().push(source.clone());
            }
            // A poll may give its result through a pointer.
            if matches!(expr.kind, ExprKind::Builtin(..) | ExprKind::Call(..))
                && self.accesses_of(expr).polls
            {
                for argument in operands(expr) {
                    if let ExprKind::AddressOf(place) = &argument.kind
                        && let Some(local) = root_local(self.module, place)
                    {
                        let mut poll = expr.clone();
                        poll.each_expr_mut(&mut |it| {
                            if is_same(it, argument) {
                                it.kind = ExprKind::Zero;
                            }
                        });
                        sources.entry(local).or_default().push(poll);
                    }
                }
            }
        });
        sources
    }

    fn accesses(&self, block: &[Stmt]) -> Accesses {
        let mut accesses = Accesses::default();
        each_expr(block, &mut |expr| {
            let own = self.accesses_of(expr);
            accesses.polls |= own.polls;
            accesses.stores |= own.stores;
            accesses.exchanges |= own.exchanges;
            accesses.pauses |= own.pauses;
            accesses.yields |= own.yields;
        });
        // An atomic whose result is dropped, as one that frees a lock, is there for what it stores.
        each_stmt(block, &mut |statement| {
            accesses.stores |= matches!(&statement.kind, StmtKind::Expr(it) if is_atomic(it));
        });
        accesses
    }

    fn accesses_of(&self, expr: &Expr) -> Accesses {
        let polls = Accesses { polls: true, ..Accesses::default() };
        let stores = match &expr.kind {
            ExprKind::Call(callee, _) => {
                return self.callees.get(callee).copied().unwrap_or_default();
            }
            ExprKind::Builtin(name, _) if Operation::of(*name) == Some(Operation::BlockBarrier) => {
                return Accesses { yields: true, ..Accesses::default() };
            }
            ExprKind::Builtin(name, arguments) if is_atomic(expr) => {
                let operand = arguments.get(1).filter(|it| self.module.pointer(it.ty).is_none());
                let operand = operand.map_or(Some(0), constant);
                let is_fixed = arguments.get(1).is_some_and(|it| self.is_fixed(it));
                let asks_again = operand == Some(0) || is_fixed && !counts(*name);
                let tries_again = self.taken_back.iter().any(|it| is_same(it, &arguments[0]));
                if (asks_again || tries_again) && self.is_contended(expr) {
                    return polls;
                }
                true
            }
            ExprKind::Builtin(
                Intrinsic::Fence(_) | Intrinsic::Sleep | Intrinsic::Barrier(Barrier::Warp),
                _,
            ) => {
                return Accesses { pauses: true, ..Accesses::default() };
            }
            ExprKind::Builtin(name, _) => name.effects().writes,
            _ if is_volatile(self.module, expr) && self.is_contended(expr) => return polls,
            _ if self.is_idle && expr.is_place() && root_local(self.module, expr).is_none() => {
                return polls;
            }
            _ => stored_place(expr).is_some_and(|it| root_local(self.module, it).is_none()),
        };
        let exchanges = matches!(&expr.kind, ExprKind::Builtin(name, _) if name.is_exchange());
        Accesses { stores, exchanges, ..Accesses::default() }
    }

    fn is_contended(&self, poll: &Expr) -> bool {
        self.contention.is_none_or(|it| it.is_contended((self.function, poll.pos)))
    }

    /// Whether a value is the same in every round.
    fn is_fixed(&self, value: &Expr) -> bool {
        !has_effects(value)
            && locals_in(value).is_disjoint(&self.changing)
            && !value.contains(&mut |it| it.is_place() && root_local(self.module, it).is_none())
    }
}

/// Whether it is the test that `limit_waits` adds.
pub fn is_limit(statement: &Stmt) -> bool {
    let StmtKind::If { condition, .. } = &statement.kind else { return false };
    matches!(&condition.kind, ExprKind::Builtin(name, _) if *name == Intrinsic::HasStalled)
}

/// Whether a variable's value in one round depends on its value in the last.
fn feeds_itself(local: LocalId, sources: &Sources) -> bool {
    ancestors(local, sources).contains(&local)
}

/// The variables from which a round works one out, however indirectly.
fn ancestors(local: LocalId, sources: &Sources) -> LocalSet {
    let (mut seen, mut pending) = (LocalSet::default(), vec![local]);
    while let Some(next) = pending.pop() {
        let sources = sources.get(&next).into_iter().flatten();
        let named = sources.filter(|it| !passes_on(it, next)).flat_map(locals_in);
        pending.extend(named.filter(|it| seen.insert(*it)));
    }
    seen
}

/// Whether a value is only some lane's copy of a variable, as when one lane polls for its warp.
fn passes_on(value: &Expr, local: LocalId) -> bool {
    match &value.kind {
        ExprKind::Local(it) => *it == local,
        ExprKind::Cast { value, .. } => passes_on(value, local),
        ExprKind::Builtin(name, arguments) if name.is_exchange() => {
            arguments.get(1).is_some_and(|it| passes_on(it, local))
        }
        _ => false,
    }
}

fn is_atomic(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Builtin(intrinsic, _) if intrinsic.is_atomic())
}

fn counts(atomic: Intrinsic) -> bool {
    matches!(atomic.meaning(), Some(Meaning::Adds | Meaning::Subtracts))
}
