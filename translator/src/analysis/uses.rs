//! What a piece of code does with its variables, read off its text.

use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub type LocalSet = FxHashSet<LocalId>;

/// The local variable that a place lies within, unless it is reached through a pointer.
pub fn root_local(module: &Module, place: &Expr) -> Option<LocalId> {
    match &place.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::Field(whole, _) => root_local(module, whole),
        ExprKind::Index(whole, _) if matches!(module.types[whole.ty], Type::Array { .. }) => {
            root_local(module, whole)
        }
        _ => None,
    }
}

/// The place that an assignment, a `++` or a `--` changes.
pub fn stored_place(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Assign(place, _)
        | ExprKind::Compound(_, place, _)
        | ExprKind::Step { place, .. } => Some(place),
        _ => None,
    }
}

/// The variables whose address the statements take.
pub fn addressed_locals(module: &Module, block: &[Stmt]) -> LocalSet {
    let mut locals = LocalSet::default();
    each_expr(block, &mut |expr| {
        if let ExprKind::AddressOf(place) = &expr.kind {
            locals.extend(root_local(module, place));
        }
    });
    locals
}

/// The variables that the statements change by name.
pub fn assigned_locals(module: &Module, block: &[Stmt]) -> LocalSet {
    let mut locals = LocalSet::default();
    each_expr(block, &mut |expr| {
        locals.extend(stored_place(expr).and_then(|place| root_local(module, place)));
    });
    each_stmt(block, &mut |statement| {
        if let StmtKind::Asm(asm) = &statement.kind {
            locals.extend(asm.outputs.iter().filter_map(|(_, place)| root_local(module, place)));
        }
    });
    locals
}

/// Whether evaluating an expression may do more than give its value.
pub fn has_effects(expr: &Expr) -> bool {
    expr.contains(&mut |part| match &part.kind {
        ExprKind::Call(..) | ExprKind::Sequence(..) => true,
        ExprKind::Builtin(name, _) => !name.is_pure(),
        _ => stored_place(part).is_some(),
    })
}

/// Whether a loop's body holds a `continue` of that loop.
pub fn continues(body: &[Stmt]) -> bool {
    body.iter().any(|statement| match statement.kind {
        StmtKind::Continue => true,
        StmtKind::Loop(_) => false,
        _ => blocks(statement).into_iter().any(|block| continues(block)),
    })
}

/// The blocks directly within a statement.
pub fn blocks(statement: &Stmt) -> SmallVec<[&Block; 2]> {
    let mut blocks = SmallVec::new();
    statement.children(&mut |child| {
        if let Child::Block(block) = child {
            blocks.push(block);
        }
    });
    blocks
}

/// The expressions directly within an expression, in the order of evaluation.
pub fn operands(expr: &Expr) -> SmallVec<[&Expr; 4]> {
    let mut operands = SmallVec::new();
    expr.children(&mut |child| {
        if let Child::Expr(operand) = child {
            operands.push(operand);
        }
    });
    operands
}

pub fn each_expr(block: &[Stmt], visit: &mut dyn FnMut(&Expr)) {
    block.iter().for_each(|statement| statement.each_expr(visit));
}

/// How often the statements name each variable.
pub fn count_mentions(block: &[Stmt]) -> FxHashMap<LocalId, usize> {
    let mut mentions = FxHashMap::default();
    each_expr(block, &mut |expr| {
        if let ExprKind::Local(local) = expr.kind {
            *mentions.entry(local).or_default() += 1;
        }
    });
    mentions
}

/// The variables that some code declares, at any depth.
pub fn declared_locals(block: &[Stmt]) -> Vec<LocalId> {
    let mut declared = Vec::new();
    each_stmt(block, &mut |it| {
        if let StmtKind::Declare(local, _) = it.kind {
            declared.push(local);
        }
    });
    declared
}

/// Whether a statement, or any within it, passes a test.
pub fn holds(statement: &Stmt, test: fn(&StmtKind) -> bool) -> bool {
    let mut is_found = false;
    each_stmt(std::slice::from_ref(statement), &mut |it| is_found |= test(&it.kind));
    is_found
}

pub fn holds_label(statement: &Stmt) -> bool {
    holds(statement, |it| matches!(it, StmtKind::Label(_)))
}

/// Whether two expressions are spelled alike. Those that store or hold statements never are.
pub fn is_same(first: &Expr, second: &Expr) -> bool {
    use ExprKind::*;
    let is_same_node = match (&first.kind, &second.kind) {
        (Int(a), Int(b)) => a == b,
        (Float(a), Float(b)) => a.to_bits() == b.to_bits(),
        (Local(a), Local(b)) => a == b,
        (Global(a), Global(b)) => a == b,
        (Field(_, a), Field(_, b)) => a == b,
        (Unary(a, _), Unary(b, _)) => a == b,
        (Binary(a, ..), Binary(b, ..)) => a == b,
        (Call(a, _), Call(b, _)) => a == b,
        (Builtin(a, _), Builtin(b, _)) => a == b,
        (Cast { .. }, Cast { .. }) => first.ty == second.ty,
        _ => false,
    };
    is_same_node && operands(first).into_iter().zip(operands(second)).all(|(a, b)| is_same(a, b))
}

pub fn locals_in(expr: &Expr) -> LocalSet {
    let mut locals = LocalSet::default();
    expr.each_expr(&mut |part| {
        if let ExprKind::Local(local) = part.kind {
            locals.insert(local);
        }
    });
    locals
}
