//! Marks the loops of a kernel that a CPU should run for all threads at once, a round at a time.
//!
//! ```text
//! for (k = 0; k < n; ++k) {           for (int k = 0; k < n; ++k) {
//!     sum += b[k * n + x];                loop_lockstep();
//! }                                       sum += b[k * n + x];
//!                                     }
//! ```
//!
//! The mark counts as an operation, so the loop over threads ends up inside this one. Where
//! neighbouring threads touch neighbouring elements, as CUDA asks of them, that loop reads memory
//! in order and becomes vector code. Each thread still does its own work in its own order.
//!
//! A brief loop of that kind is unrolled instead, which keeps its sums in registers.

mod guards;
pub mod offsets;

use crate::analysis::exits::leaves;
use crate::analysis::strides::{Stride, Strides};
use crate::analysis::synchronization::{Synchronization, is_brief};
use crate::analysis::uses::*;
use crate::edit::editor::Editor;
use crate::ir::rewrite::{Rewriter, Role};
use crate::ir::*;

/// The most expressions in the body of a loop over threads that is to become vector code.
const MOST_UNROLLED: u64 = 1500;

/// Whether a kernel's form for CPUs may differ from its looped one.
pub fn may_apply(module: &Module) -> bool {
    let mut bodies = module.kernels.iter().flat_map(|it| &module.functions[it.function].body);
    if !bodies.any(|statement| holds(statement, |it| matches!(it, StmtKind::Loop(_)))) {
        return false;
    }
    let mut changed = module.clone();
    run(&mut changed);
    module.kernels.iter().any(|kernel| {
        let text = |module: &Module| text::function(module, &module.functions[kernel.function]);
        text(module) != text(&changed)
    })
}

pub fn run(module: &mut Module) {
    let sync = Synchronization::new(module);
    for kernel in module.kernels.clone() {
        if may_take_lock(module, kernel.function) {
            continue;
        }
        module.rewrite_function(kernel.function, |module, function| {
            let mut has_label = false;
            each_stmt(&function.body, &mut |it| has_label |= matches!(it.kind, StmtKind::Label(_)));
            if has_label {
                return;
            }
            let mut editor = Editor::new(module, &mut function.locals);
            give_loops_their_counters(&mut editor, &mut function.body);
            let void = editor.basics.void;
            if !sync.synchronizes(kernel.function) {
                guards::nest_early_returns(&mut function.body);
            }
            let strides = Strides::new(module, &function.body);
            Marker { module, sync: &sync, strides, void }.block(&mut function.body);
            guards::pass_whole_blocks(module, &sync, &mut function.body);
            offsets::run(&mut Editor::new(module, &mut function.locals), &sync, &mut function.body);
        });
    }
}

/// A thread must not stop for the others while it holds a lock that they wait for.
fn may_take_lock(module: &Module, kernel: FunctionId) -> bool {
    let mut waits = false;
    for id in module.callees_first([kernel]) {
        module.functions[id].each_expr(&mut |expr| {
            waits |= matches!(&expr.kind, ExprKind::Builtin(name, _) if *name == Intrinsic::HasStalled);
        });
    }
    waits
}

/// Turns `int k; for (k = 0; ...)` into `for (int k = 0; ...)`, where `k` has no other use.
fn give_loops_their_counters(editor: &mut Editor, body: &mut Block) {
    let (mut outside, addressed) = (count_mentions(body), addressed_locals(editor.module, body));
    each_stmt(body, &mut |statement| {
        if let Some(counter) = borrowed_counter(statement) {
            let inside = count_mentions(std::slice::from_ref(statement))[&counter];
            // A loop within another on the same counter takes this below zero.
            outside.entry(counter).and_modify(|count| *count = count.wrapping_sub(inside));
        }
    });
    each_block_mut(body, &mut |block| {
        for statement in block {
            let counter = borrowed_counter(statement).filter(|it| outside.get(it) == Some(&0));
            let Some(counter) = counter.filter(|it| !addressed.contains(it)) else { continue };
            let own = editor.locals.add(editor.locals[counter].clone());
            statement.each_expr_mut(&mut |expr| {
                if matches!(expr.kind, ExprKind::Local(it) if it == counter) {
                    expr.kind = ExprKind::Local(own);
                }
            });
            if let StmtKind::Loop(parts) = &mut statement.kind
                && let StmtKind::Expr(Expr { kind: ExprKind::Assign(_, start), .. }) =
                    &mut parts.init[0].kind
            {
                parts.init[0].kind = StmtKind::Declare(own, Some(start.take()));
            }
        }
    });
}

/// The variable that a loop starts by setting, without reading it.
fn borrowed_counter(statement: &Stmt) -> Option<LocalId> {
    let StmtKind::Loop(parts) = &statement.kind else { return None };
    let [Stmt { kind: StmtKind::Expr(Expr { kind: ExprKind::Assign(place, _), .. }), .. }] =
        &parts.init[..]
    else {
        return None;
    };
    let ExprKind::Local(counter) = place.kind else { return None };
    (count_mentions(&parts.init)[&counter] == 1).then_some(counter)
}

struct Marker<'a> {
    module: &'a Module,
    sync: &'a Synchronization,
    strides: Strides<'a>,
    void: TypeId,
}

impl Marker<'_> {
    /// Code that only a few threads run is left alone: all would have to go through its rounds.
    fn block(&self, block: &mut Block) {
        for statement in block {
            match &mut statement.kind {
                StmtKind::If { condition, .. } | StmtKind::Switch { value: condition, .. }
                    if self.picks_few(condition) =>
                {
                    if leaves(std::slice::from_ref(statement), true) {
                        return;
                    }
                }
                StmtKind::Loop(parts) if self.has_ragged_end(parts) => {}
                StmtKind::Loop(parts) if self.gains(parts) => {
                    let mark =
                        Expr::builtin(statement.pos, self.void, Barrier::ThreadLoop, Vec::new());
                    parts.body.iter_mut().for_each(unroll);
                    parts.body.insert(0, mark.statement());
                }
                StmtKind::Loop(parts) if self.fits_unrolled(parts) => unroll(statement),
                _ => each_inner_block(statement, &mut |inner| self.block(inner)),
            }
        }
    }

    /// Any test of the thread may, but for one against a bound.
    fn picks_few(&self, condition: &Expr) -> bool {
        use BinaryOp::*;
        match &condition.kind {
            ExprKind::Binary(And | Or, left, right) => {
                self.picks_few(left) || self.picks_few(right)
            }
            ExprKind::Unary(UnaryOp::Not, opposite) => self.picks_few(opposite),
            ExprKind::Binary(Less | LessEqual | Greater | GreaterEqual, left, right) => {
                self.strides.of(left).max(self.strides.of(right)) == Stride::Other
            }
            _ => self.strides.of(condition) != Stride::None,
        }
    }

    fn has_ragged_end(&self, parts: &Loop) -> bool {
        parts.condition.as_ref().is_none_or(|it| self.picks_few(it)) || leaves(&parts.body, true)
    }

    /// Only an innermost loop becomes vector code, so those within this one must unroll.
    fn gains(&self, parts: &Loop) -> bool {
        unrolled_size(&parts.body) <= MOST_UNROLLED
            && !self.fits_unrolled(parts)
            && self.reads_in_order(parts)
    }

    fn fits_unrolled(&self, parts: &Loop) -> bool {
        unrolled_loop_size(parts) <= MOST_UNROLLED && self.reads_in_order(parts)
    }

    fn reads_in_order(&self, parts: &Loop) -> bool {
        let mut accesses = Accesses { marker: self, widest: Stride::None };
        accesses.block(&mut parts.body.clone());
        accesses.widest == Stride::Unit
    }
}

/// About how many expressions some code has once its loops are unrolled.
fn unrolled_size(block: &[Stmt]) -> u64 {
    let mut size = 0u64;
    for statement in block {
        match &statement.kind {
            StmtKind::Loop(parts) => size = size.saturating_add(unrolled_loop_size(parts)),
            _ => statement.children(&mut |child| match child {
                Child::Block(inner) => size = size.saturating_add(unrolled_size(inner)),
                Child::Expr(expr) => expr.each_expr(&mut |_| size = size.saturating_add(1)),
            }),
        }
    }
    size
}

/// A brief loop is taken to count, by ones, across the constants that it starts at and tests.
fn unrolled_loop_size(parts: &Loop) -> u64 {
    if !is_brief(parts) || parts.step.is_none() || matches!(parts.unroll, Some(Unroll::By(_))) {
        return u64::MAX;
    }
    let mut rounds = 0;
    let mut add = |expr: &Expr| {
        if let ExprKind::Int(value) = expr.kind {
            rounds += value.unsigned_abs() as u64;
        }
    };
    each_expr(&parts.init, &mut add);
    parts.condition.iter().for_each(|condition| condition.each_expr(&mut add));
    unrolled_size(&parts.body).saturating_mul(rounds.max(1))
}

fn unroll(statement: &mut Stmt) {
    if let StmtKind::Loop(parts) = &mut statement.kind {
        parts.unroll = Some(Unroll::Full);
    }
    each_inner_block(statement, &mut |inner| inner.iter_mut().for_each(unroll));
}

/// Finds the widest stride among some accesses to memory. What no vector can do counts as `Other`.
struct Accesses<'a> {
    marker: &'a Marker<'a>,
    widest: Stride,
}

impl Rewriter for Accesses<'_> {
    fn module(&self) -> &Module {
        self.marker.module
    }

    fn expr(&mut self, expr: &mut Expr, role: Role) {
        let Marker { module, sync, strides, .. } = self.marker;
        let place = stored_place(expr).or((role == Role::Value && expr.is_place()).then_some(expr));
        self.widest = self.widest.max(match (&expr.kind, place) {
            (ExprKind::Builtin(name, _), _) if !name.is_pure() => Stride::Other,
            (ExprKind::Call(..), _) if sync.is_operation(expr) => Stride::Other,
            (_, Some(place)) if root_local(module, place).is_none() => strides.of_address(place),
            _ => Stride::None,
        });
        self.operands(expr);
    }
}
