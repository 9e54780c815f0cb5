//! About how many expressions a driver's compiler has in hand, once it has inlined every call and
//! obeyed every `#pragma unroll`.

use super::constants::integer_value;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// What a builtin with arguments stands for.
const BUILTIN_SIZE: u64 = 8;
/// The rounds of a loop whose head does not tell.
const USUAL_ROUNDS: u64 = 4;

#[derive(Default)]
pub struct Sizes(FxHashMap<FunctionId, u64>);

impl Sizes {
    /// Of all that a kernel reaches.
    pub fn new(module: &Module, kernel: FunctionId) -> Self {
        let mut sizes = Self::default();
        for id in module.callees_first([kernel]) {
            let body = &module.functions[id].body;
            sizes.0.insert(id, sizes.within(module, body).block(body));
        }
        sizes
    }

    pub fn of(&self, function: FunctionId) -> u64 {
        self.0[&function]
    }

    /// Measures the parts of one function's body.
    pub fn within<'a>(&'a self, module: &'a Module, body: &[Stmt]) -> Ruler<'a> {
        let mut ruler = Ruler { module, sizes: self, starts: FxHashMap::default() };
        each_stmt(body, &mut |statement| {
            if let StmtKind::Declare(local, Some(value)) = &statement.kind
                && let Some(value) = ruler.value(value)
            {
                ruler.starts.insert(*local, value);
            }
        });
        ruler
    }
}

pub struct Ruler<'a> {
    module: &'a Module,
    sizes: &'a Sizes,
    /// The variables that start as a known integer.
    starts: FxHashMap<LocalId, i128>,
}

impl Ruler<'_> {
    pub fn block(&self, block: &[Stmt]) -> u64 {
        block.iter().map(|it| self.statement(it)).fold(0, u64::saturating_add)
    }

    pub fn statement(&self, statement: &Stmt) -> u64 {
        let mut size = 0u64;
        statement.children(&mut |child| {
            size = size.saturating_add(match child {
                Child::Block(block) => self.block(block),
                Child::Expr(expr) => self.expr(expr),
            });
        });
        let StmtKind::Loop(parts) = &statement.kind else { return size };
        size.saturating_mul(match parts.unroll {
            Some(Unroll::Full) => self.rounds(parts).unwrap_or(USUAL_ROUNDS),
            Some(Unroll::By(count)) => count.into(),
            Some(Unroll::Costly | Unroll::UnlessFolded) | None => 1,
        })
    }

    pub fn expr(&self, expr: &Expr) -> u64 {
        let mut size = 0u64;
        expr.each_expr(&mut |part| {
            size = size.saturating_add(match &part.kind {
                ExprKind::Call(callee, _) => self.sizes.of(*callee),
                ExprKind::Builtin(_, arguments) if !arguments.is_empty() => BUILTIN_SIZE,
                _ => 1,
            });
        });
        size
    }

    /// Those of a loop that counts by a known step between known ends.
    pub fn rounds(&self, parts: &Loop) -> Option<u64> {
        let ExprKind::Binary(_, counter, end) = &parts.condition.as_ref()?.kind else {
            return None;
        };
        let step = match &parts.step.as_ref()?.kind {
            ExprKind::Step { .. } => 1,
            ExprKind::Compound(BinaryOp::Add | BinaryOp::Subtract, _, step) => self.value(step)?,
            _ => return None,
        };
        let rounds = (self.value(end)? - self.value(counter)?).checked_div(step)?;
        u64::try_from(rounds.abs().max(1)).ok()
    }

    /// With each variable as it starts.
    fn value(&self, expr: &Expr) -> Option<i128> {
        let is_open = &mut |part: &Expr| match part.kind {
            ExprKind::Local(local) => !self.starts.contains_key(&local),
            ExprKind::Int(_) | ExprKind::Cast { .. } | ExprKind::Binary(..) => false,
            _ => true,
        };
        if expr.contains(is_open) {
            return None;
        }
        let mut known = expr.clone();
        known.each_expr_mut(&mut |part| {
            if let ExprKind::Local(local) = part.kind {
                part.kind = ExprKind::Int(self.starts[&local]);
            }
        });
        integer_value(self.module, &known)
    }
}
