//! Moves statements out of expressions, where OpenCL C has no place for them.
//!
//! ```text
//! x = f() + ({ T t; make(&t); g(&t); });      int value = f();
//!                                             T t;
//!                                             make(&t);
//!                                             x = value + g(&t);
//! ```
//!
//! Operands keep their order. A `&&`, a `||`, a `?:` or the head of a loop becomes statements only
//! if a part of it that runs conditionally holds some.

use super::editor::*;
use crate::analysis::uses::*;
use crate::arena::Arena;
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::mem;

pub fn hoist(module: &mut Module, function: &mut Function) {
    let mut hoister = Hoister {
        addressed: addressed_locals(module, &function.body),
        mentions: count_mentions(&function.body),
        editor: Editor::new(module, &mut function.locals),
    };
    hoister.block(&mut function.body);
}

/// Rewrites each expression of a function, and hoists the variables that this declares within them.
pub fn rewrite_and_hoist(
    module: &mut Module,
    function: &mut Function,
    mut rewrite: impl FnMut(&Module, &mut Arena<Local>, &mut Expr),
) {
    let Function { body, locals, .. } = function;
    let next = locals.next_handle();
    for statement in body {
        statement.each_expr_mut(&mut |expr| rewrite(module, locals, expr));
    }
    if locals.next_handle() != next {
        hoist(module, function);
    }
}

struct Hoister<'a> {
    editor: Editor<'a>,
    addressed: LocalSet,
    /// How often the whole function names each variable.
    mentions: FxHashMap<LocalId, usize>,
}

/// Each method that takes `out` appends to it the statements that must run first.
impl Hoister<'_> {
    fn block(&mut self, block: &mut Block) {
        for statement in mem::take(block) {
            self.statement(statement, block);
        }
    }

    fn statement(&mut self, mut statement: Stmt, out: &mut Block) {
        match &mut statement.kind {
            StmtKind::Expr(expr) => return self.discard(expr.take(), out),
            StmtKind::Declare(local, Some(value)) => {
                let mut first = Block::new();
                self.expr(value, &mut first);
                // A variable is in scope in its own initialiser.
                if count_mentions(&first).contains_key(local) {
                    out.push(self.editor.split_declaration(*local, value.take(), &mut first));
                    return out.append(&mut first);
                }
                out.append(&mut first);
            }
            StmtKind::Loop(parts) => self.repeat(parts, out),
            StmtKind::Asm(asm) => {
                let places = asm.outputs.len();
                let operands = asm.outputs.iter_mut().chain(&mut asm.inputs);
                self.in_order(operands.map(|(_, operand)| operand).collect(), places, out);
            }
            _ => statement.children_mut(&mut |child| match child {
                Child::Expr(expr) => self.expr(expr, out),
                Child::Block(block) => self.block(block),
            }),
        }
        out.push(statement);
    }

    fn repeat(&mut self, parts: &mut Loop, out: &mut Block) {
        self.block(&mut parts.init);
        self.block(&mut parts.body);
        let mut test = Block::new();
        if let Some(condition) = &mut parts.condition {
            self.expr(condition, &mut test);
        }
        if !test.is_empty() {
            test.extend(parts.condition.take().map(break_unless));
        }
        let tail = if parts.tests_last {
            parts.tests_last = test.is_empty();
            mem::take(&mut test)
        } else {
            self.step(parts)
        };
        if tail.is_empty() || !continues(&parts.body) {
            parts.body = [test, mem::take(&mut parts.body), tail].into_iter().flatten().collect();
            return;
        }
        // A `continue` would skip a tail at the end, so it opens every iteration but the first.
        let test = self.lift_declarations(test, out);
        let pos = tail[0].pos;
        let no = self.editor.boolean(pos, false);
        let repeats = self.editor.keep("repeats", no, out);
        parts.step = Some(repeats.clone().assign(self.editor.boolean(pos, true)));
        let mut head = vec![Stmt::when(repeats, tail)];
        head.extend(test);
        head.extend(parts.condition.take().map(break_unless));
        parts.body.splice(..0, head);
    }

    /// Leaves a step that is only expressions in the loop's head. Gives any other as statements.
    fn step(&mut self, parts: &mut Loop) -> Block {
        let mut statements = Block::new();
        if let Some(step) = parts.step.take() {
            self.discard(step, &mut statements);
        }
        let exprs = statements.iter().map(|statement| match &statement.kind {
            StmtKind::Expr(expr) => Some(expr.clone()),
            _ => None,
        });
        let Some(mut exprs) = exprs.collect::<Option<Vec<Expr>>>() else { return statements };
        parts.step = match &exprs[..] {
            [] | [_] => exprs.pop(),
            [first, ..] => {
                Some(Expr::new(first.pos, self.editor.basics.void, ExprKind::Comma(exprs)))
            }
        };
        Block::new()
    }

    /// Appends an expression whose value nobody wants.
    fn discard(&mut self, mut expr: Expr, out: &mut Block) {
        let has_statements =
            |it: &Expr| it.contains(&mut |it| matches!(it.kind, ExprKind::Sequence(..)));
        match expr.kind {
            ExprKind::Sequence(statements, value) => {
                statements.into_iter().for_each(|statement| self.statement(statement, out));
                self.discard(*value, out);
            }
            ExprKind::Comma(exprs) => exprs.into_iter().for_each(|expr| self.discard(expr, out)),
            ExprKind::Cast { value, .. } | ExprKind::Deref(value) => self.discard(*value, out),
            ExprKind::Conditional(condition, then, otherwise)
                if has_statements(&then) || has_statements(&otherwise) =>
            {
                self.discard_either(*condition, [Some(*then), Some(*otherwise)], out);
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if has_statements(&right) =>
            {
                self.discard_either(reaches_right(op, *left), [Some(*right), None], out);
            }
            _ => {
                self.expr(&mut expr, out);
                if has_effects(&expr) {
                    out.push(expr.statement());
                }
            }
        }
    }

    fn discard_either(&mut self, mut condition: Expr, arms: [Option<Expr>; 2], out: &mut Block) {
        self.expr(&mut condition, out);
        let arms = arms.map(|arm| {
            let mut statements = Block::new();
            arm.into_iter().for_each(|arm| self.discard(arm, &mut statements));
            statements
        });
        self.choose(condition, arms, out);
    }

    fn expr(&mut self, expr: &mut Expr, out: &mut Block) {
        match &mut expr.kind {
            ExprKind::Sequence(statements, value) => {
                statements.drain(..).for_each(|statement| self.statement(statement, out));
                self.expr(value, out);
                *expr = value.take();
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                self.expr(left, out);
                let mut rest = Block::new();
                self.expr(right, &mut rest);
                if !rest.is_empty() {
                    let holds = self.editor.keep("holds", left.take(), out);
                    rest.push(assignment(holds.clone(), right.take()));
                    self.choose(reaches_right(*op, holds.clone()), [rest, Block::new()], out);
                    *expr = holds;
                }
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.expr(condition, out);
                if let Some(chosen) = self.conditional(condition, [then, otherwise], out) {
                    *expr = chosen;
                }
            }
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Local(_) | ExprKind::Global(_) => {}
            _ => {
                let mut operands = Vec::new();
                expr.children_mut(&mut |child| {
                    if let Child::Expr(operand) = child {
                        operands.push(operand);
                    }
                });
                self.in_order(operands, 0, out);
                self.cancel_indirection(expr);
            }
        }
    }

    /// Gives what replaces the whole, if the arms hold statements.
    fn conditional(
        &mut self,
        condition: &mut Expr,
        mut values: [&mut Expr; 2],
        out: &mut Block,
    ) -> Option<Expr> {
        let mut arms = [Block::new(), Block::new()];
        values.iter_mut().zip(&mut arms).for_each(|(value, arm)| self.expr(value, arm));
        if arms.iter().all(Block::is_empty) {
            return None;
        }
        let (pos, ty) = (condition.pos, values[0].ty);
        let is_void = self.editor.module.types[ty] == Type::Void;
        let chosen = (!is_void).then(|| self.editor.locals.add(Local::new("chosen", ty)));
        out.extend(chosen.map(|local| Stmt { pos, kind: StmtKind::Declare(local, None) }));
        for (value, arm) in values.into_iter().zip(&mut arms) {
            match chosen {
                Some(local) => arm.push(assignment(self.editor.local(pos, local), value.take())),
                None => self.discard(value.take(), arm),
            }
        }
        self.choose(condition.take(), arms, out);
        Some(chosen.map_or(zero(pos, ty), |local| self.editor.local(pos, local)))
    }

    fn choose(&mut self, condition: Expr, arms: [Block; 2], out: &mut Block) {
        let [then, otherwise] = arms.map(|arm| self.lift_declarations(arm, out));
        out.push(Stmt::new(condition.pos, StmtKind::If { condition, then, otherwise }));
    }

    /// Declares in `out` those variables of a block that code outside it may name or point to.
    fn lift_declarations(&mut self, block: Block, out: &mut Block) -> Block {
        let inside = count_mentions(&block);
        let mut rest = Block::new();
        for statement in block {
            match statement.kind {
                StmtKind::Declare(local, value)
                    if self.addressed.contains(&local)
                        || self.mentions.get(&local) > inside.get(&local) =>
                {
                    out.push(match value {
                        Some(value) => self.editor.split_declaration(local, value, &mut rest),
                        None => Stmt { kind: StmtKind::Declare(local, None), ..statement },
                    });
                }
                _ => rest.push(statement),
            }
        }
        rest
    }

    /// Hoists from operands that run one after another. The first `places` of them are places.
    fn in_order(&mut self, mut operands: Vec<&mut Expr>, places: usize, out: &mut Block) {
        let mut pinned_up_to = 0;
        let mut hoisted = vec![Block::new(); operands.len()];
        let mut changed = LocalSet::default();
        for (index, (operand, statements)) in operands.iter_mut().zip(&mut hoisted).enumerate() {
            self.expr(operand, statements);
            if !statements.is_empty() {
                pinned_up_to = index;
                changed.extend(assigned_locals(self.editor.module, statements));
            }
        }
        for (index, (operand, statements)) in operands.into_iter().zip(hoisted).enumerate() {
            out.extend(statements);
            if index < pinned_up_to && index < places {
                self.pin_place(operand, &changed, out);
            } else if index < pinned_up_to {
                self.pin(operand, &changed, out);
            }
        }
    }

    /// Evaluates an operand now, unless statements that assign `changed` cannot tell.
    fn pin(&mut self, operand: &mut Expr, changed: &LocalSet, out: &mut Block) {
        let is_array = matches!(self.editor.module.types[operand.ty], Type::Array { .. });
        if !is_array && self.is_stable(operand, changed) {
            return;
        }
        match &mut operand.kind {
            ExprKind::Aggregate(parts) => {
                parts.iter_mut().for_each(|part| self.pin(part, changed, out));
            }
            ExprKind::AddressOf(place) => self.pin_place(place, changed, out),
            _ if is_array => self.pin_place(operand, changed, out),
            _ => *operand = self.editor.keep("value", operand.take(), out),
        }
    }

    /// Fixes which place is meant, without reading it.
    fn pin_place(&mut self, place: &mut Expr, changed: &LocalSet, out: &mut Block) {
        match &mut place.kind {
            ExprKind::Field(whole, _) if whole.is_place() => self.pin_place(whole, changed, out),
            ExprKind::Field(value, _) | ExprKind::Deref(value) => self.pin(value, changed, out),
            ExprKind::Index(whole, index) => {
                self.pin(whole, changed, out);
                self.pin(index, changed, out);
            }
            _ => {}
        }
    }

    fn is_stable(&self, value: &Expr, changed: &LocalSet) -> bool {
        !has_effects(value)
            && !value.contains(&mut |part| match &part.kind {
                ExprKind::Local(local) => self.addressed.contains(local) || changed.contains(local),
                ExprKind::Global(_) | ExprKind::Deref(_) | ExprKind::Index(..) => true,
                _ => false,
            })
    }

    /// Turns `*&t`, which a temporary leaves behind, into `t`.
    fn cancel_indirection(&self, expr: &mut Expr) {
        if let ExprKind::Deref(pointer) = &mut expr.kind
            && matches!(self.editor.module.types[pointer.ty], Type::Pointer(it) if !it.is_volatile)
            && let ExprKind::AddressOf(place) = &mut pointer.kind
            && place.ty == expr.ty
        {
            *expr = place.take();
        }
    }
}

/// When the right operand of a `&&` or a `||` runs.
fn reaches_right(op: BinaryOp, left: Expr) -> Expr {
    if op == BinaryOp::And { left } else { not(left) }
}
