//! Refuses loops that wait for another thread of the block. OpenCL may run a group's work-items
//! one after another between barriers, so the other thread would never get its turn.
//!
//! A loop *waits* if its way out depends on polling shared memory, and if going round changes
//! neither memory nor any variable that the way out depends on. A wait on global memory is taken
//! for a wait on another block, which is legal.

use super::survey::{BLOCK_BARRIER, BLOCK_VOTE_COUNT, constant, leaves};
use super::uniformity::Findings;
use crate::diagnostic::Diagnostic;
use crate::front::token::Pos;
use crate::helpers;
use crate::ir::*;
use crate::lower::editor::break_unless;
use crate::lower::uses::*;
use rustc_hash::FxHashMap;

pub fn check(module: &Module, findings: &Findings) -> Result<(), Vec<Diagnostic>> {
    let mut callees = FxHashMap::default();
    let mut errors = Vec::new();
    for function in module.live_functions() {
        let judge = Judge { module, findings, function, callees: &callees };
        let body = &module.functions[function].body;
        each_stmt(body, &mut |statement| {
            if let StmtKind::Loop(parts) = &statement.kind
                && let Some(poll) = judge.wait(parts)
            {
                errors.push(refusal(statement.pos, poll));
            }
        });
        let conduct = judge.conduct(body);
        callees.insert(function, conduct);
    }
    super::unless_any(errors)
}

fn refusal(wait: Pos, poll: Pos) -> Diagnostic {
    Diagnostic::new(
        wait,
        "this loop waits for another thread of its block, which OpenCL may never run",
    )
    .note(poll, "it polls shared memory here")
    .help("hand over with `__syncthreads()`, or use an atomic that needs no lock")
}

/// What some code does to memory.
#[derive(Clone, Copy, Default)]
struct Conduct {
    poll: Option<Pos>,
    /// It changes memory, or lets the rest of the block run.
    advances: bool,
}

struct Judge<'a> {
    module: &'a Module,
    findings: &'a Findings,
    function: FunctionId,
    callees: &'a FxHashMap<FunctionId, Conduct>,
}

impl Judge<'_> {
    /// Where a loop polls, if it waits.
    fn wait(&self, parts: &Loop) -> Option<Pos> {
        let head = parts.condition.iter().cloned().map(break_unless);
        let step = parts.step.iter().cloned().map(Expr::statement);
        let round: Block = head.chain(parts.body.iter().cloned()).chain(step).collect();
        let conduct = self.conduct(&round);
        if conduct.poll.is_none() || conduct.advances {
            return None;
        }
        let sources = self.sources(&round);
        let mut deciders = LocalSet::default();
        loop {
            let mut inputs = self.conditions(&round, &deciders);
            inputs.extend(deciders.iter().filter_map(|it| sources.get(it)).flatten().cloned());
            let named: LocalSet = inputs.iter().flat_map(locals_in).collect();
            if named.is_subset(&deciders) {
                let inputs: Block = inputs.into_iter().map(|it| Stmt::when(it, vec![])).collect();
                let counts = deciders.iter().any(|local| feeds_itself(*local, &sources));
                return self.conduct(&inputs).poll.filter(|_| !counts);
            }
            deciders.extend(named);
        }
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

    /// The expressions from which a round works out each variable.
    fn sources(&self, round: &[Stmt]) -> FxHashMap<LocalId, Vec<Expr>> {
        let mut sources = FxHashMap::<LocalId, Vec<Expr>>::default();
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
        });
        sources
    }

    fn conduct(&self, block: &[Stmt]) -> Conduct {
        let mut conduct = Conduct::default();
        each_expr(block, &mut |expr| {
            let own = self.conduct_of(expr);
            conduct.poll = conduct.poll.or(own.poll);
            conduct.advances |= own.advances;
        });
        // An atomic whose result is dropped, as one that frees a lock, is there for what it stores.
        each_stmt(block, &mut |statement| {
            conduct.advances |= matches!(&statement.kind, StmtKind::Expr(it) if self.is_atomic(it));
        });
        conduct
    }

    fn conduct_of(&self, expr: &Expr) -> Conduct {
        let polls = Conduct { poll: Some(expr.pos), advances: false };
        let advances = match &expr.kind {
            ExprKind::Call(callee, _) => {
                return self.callees.get(callee).copied().unwrap_or_default();
            }
            ExprKind::Builtin(name, arguments) if self.is_atomic(expr) => {
                let operand = arguments.get(1).and_then(constant);
                let counts = ["add", "sub", "inc", "dec"].iter().any(|word| name.contains(word));
                if operand.is_some_and(|operand| operand == 0 || !counts) {
                    return polls;
                }
                true
            }
            ExprKind::Builtin(name, _) => {
                [BLOCK_BARRIER, BLOCK_VOTE_COUNT].contains(&name.as_str())
                    || helpers::effects(name).is_none_or(|effects| effects.writes)
            }
            _ if expr.is_place()
                && self.findings.loads_volatile_shared((self.function, expr.pos)) =>
            {
                return polls;
            }
            _ => stored_place(expr).is_some_and(|it| root_local(self.module, it).is_none()),
        };
        Conduct { poll: None, advances }
    }

    fn is_atomic(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Builtin(..))
            && self.findings.is_shared_atomic((self.function, expr.pos))
    }
}

fn locals_in(expr: &Expr) -> LocalSet {
    let mut locals = LocalSet::default();
    expr.each_expr(&mut |part| {
        if let ExprKind::Local(local) = part.kind {
            locals.insert(local);
        }
    });
    locals
}

/// Whether a variable's value in one round depends on its value in the last.
fn feeds_itself(local: LocalId, sources: &FxHashMap<LocalId, Vec<Expr>>) -> bool {
    let (mut seen, mut pending) = (LocalSet::default(), vec![local]);
    while let Some(next) = pending.pop() {
        let named = sources.get(&next).into_iter().flatten().flat_map(locals_in);
        pending.extend(named.filter(|it| seen.insert(*it)));
    }
    seen.contains(&local)
}
