//! Removes what C++ leaves behind and a reader of C would not write.
//!
//! ```text
//! y = std_sqrt(*(const float *)&x);                 y = sqrt(x);
//! if (sizeof(T) == 4) { a(); } else { b(); }        a();
//! ```
//!
//! This is also what keeps a dead branch, or a copy of an empty functor, from counting as a use of
//! a pointer.

use super::inline::Inliner;
use crate::analysis::constants::{convert_literal, integer_value};
use crate::analysis::uses::*;
use crate::edit::editor::Editor;
use crate::ir::rewrite::{Rewriter, Role};
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::mem;

pub fn run(module: &mut Module) {
    run_with(module, Inliner::default());
}

pub fn run_with(module: &mut Module, mut inliner: Inliner) {
    for id in module.live_functions() {
        module.rewrite_function(id, |module, function| {
            let addressed = addressed_locals(module, &function.body);
            let mentions = count_mentions(&function.body);
            let editor = Editor::new(module, &mut function.locals);
            Simplifier { editor, inliner: &inliner, addressed, mentions }.block(&mut function.body);
            drop_unused_variables(function);
        });
        inliner.learn(module, id);
    }
}

struct Simplifier<'a> {
    editor: Editor<'a>,
    inliner: &'a Inliner,
    addressed: LocalSet,
    /// How often the function named each variable at the start.
    mentions: FxHashMap<LocalId, usize>,
}

impl Rewriter for Simplifier<'_> {
    fn module(&self) -> &Module {
        self.editor.module
    }

    fn expr(&mut self, expr: &mut Expr, role: Role) {
        self.operands(expr);
        if let Some(inlined) = self.inliner.expand(&mut self.editor, &self.addressed, expr, role) {
            *expr = inlined;
            return self.expr(expr, role);
        }
        if role == Role::Value && self.push_down_read(expr) {
            return self.expr(expr, role);
        }
        if let Some(simpler) = self.simpler(expr, role) {
            *expr = simpler;
        }
    }

    fn block(&mut self, block: &mut Block) {
        self.statements(block);
        for statement in mem::take(block) {
            self.statement(statement, block);
        }
    }
}

impl Simplifier<'_> {
    fn statement(&mut self, mut statement: Stmt, out: &mut Block) {
        match &mut statement.kind {
            StmtKind::Expr(expr) if !has_effects(expr) => return,
            StmtKind::Block(block) => return splice(mem::take(block), out),
            StmtKind::If { condition, then, otherwise } => {
                if let Some(value) = integer_value(self.module(), condition) {
                    let (live, dead) =
                        if value != 0 { (then, otherwise) } else { (otherwise, then) };
                    if !has_label(dead) {
                        return splice(mem::take(live), out);
                    }
                } else if then.is_empty() && otherwise.is_empty() && !has_effects(condition) {
                    return;
                } else if then.is_empty() && !otherwise.is_empty() {
                    *condition = not(condition.take());
                    mem::swap(then, otherwise);
                }
            }
            _ => {}
        }
        out.push(statement);
    }

    /// Turns `*(c ? p : q)` into `c ? *p : *q`, where `p` and `q` need not share a space.
    fn push_down_read(&mut self, expr: &mut Expr) -> bool {
        let ty = expr.ty;
        let ExprKind::Deref(pointer) = &mut expr.kind else { return false };
        self.drop_const(pointer);
        let read = |pointer: &mut Expr| *pointer = pointer.take().deref(ty);
        match &mut pointer.kind {
            ExprKind::Conditional(_, then, otherwise) => {
                read(then);
                read(otherwise);
            }
            ExprKind::Sequence(_, value) => read(value),
            _ => return false,
        }
        *expr = Expr { ty, ..pointer.take() };
        true
    }

    fn simpler(&mut self, expr: &mut Expr, role: Role) -> Option<Expr> {
        let (pos, ty) = (expr.pos, expr.ty);
        let literal = |kind| Expr::new(pos, ty, kind);
        if role == Role::Value && self.module().is_empty_record(ty) && expr.is_place() {
            return (!has_effects(expr)).then(|| literal(ExprKind::Zero));
        }
        match &mut expr.kind {
            ExprKind::Cast { .. } => self.cast(expr),
            ExprKind::Deref(pointer) => self.deref(pointer, ty),
            ExprKind::Index(pointer, index) => {
                self.drop_const(pointer);
                let whole = decayed_array(self.module(), pointer)
                    .cloned()
                    .or_else(|| self.first_element(pointer, ty))?;
                Some(whole.index(ty, index.take()))
            }
            ExprKind::AddressOf(place) => match &mut place.kind {
                ExprKind::Deref(pointer) => Some(pointer.take().cast(ty)),
                ExprKind::Index(pointer, index) if matches!(index.kind, ExprKind::Int(0)) => {
                    self.module().pointer(pointer.ty).map(|_| pointer.take().cast(ty))
                }
                _ => None,
            },
            ExprKind::Unary(UnaryOp::Negate, operand) => match operand.kind {
                ExprKind::Float(value) if !value.is_nan() => Some(literal(ExprKind::Float(-value))),
                ExprKind::Int(_) => self.constant(expr),
                _ => None,
            },
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let decides = (integer_value(self.module(), left)? != 0) == (*op == BinaryOp::Or);
                Some(if decides { left.take() } else { right.take() })
            }
            ExprKind::Conditional(condition, then, otherwise) if role == Role::Value => {
                let holds = integer_value(self.module(), condition)? != 0;
                Some(if holds { then.take() } else { otherwise.take() })
            }
            // An empty base shares its byte with a real field.
            ExprKind::Assign(place, value) if self.module().is_empty_record(ty) => {
                let effects = [value.take(), place.take()].into_iter().filter(has_effects);
                Some(literal(ExprKind::Zero).after(effects.map(Expr::statement).collect()))
            }
            ExprKind::Sequence(statements, value) if role == Role::Value => {
                self.forward_temporary(statements, value)
            }
            _ => None,
        }
    }

    fn constant(&self, expr: &Expr) -> Option<Expr> {
        Some(Expr::int(expr.pos, expr.ty, integer_value(self.module(), expr)?))
    }

    fn cast(&mut self, cast: &mut Expr) -> Option<Expr> {
        let module = self.module();
        let ExprKind::Cast { value, .. } = &mut cast.kind else { return None };
        if module.pointer(value.ty).is_some() {
            if let ExprKind::Cast { value: inner, .. } = &mut value.kind
                && module.pointer(inner.ty).is_some()
            {
                **value = inner.take();
            }
            let pointee = module.pointer(cast.ty).map(|target| target.pointee);
            if matches!(&value.kind, ExprKind::AddressOf(place) if Some(place.ty) == pointee) {
                value.ty = cast.ty;
            }
        }
        if value.ty == cast.ty {
            return Some(value.take());
        }
        let literal = convert_literal(&value.kind, module.types[cast.ty])?;
        Some(Expr { ty: cast.ty, kind: literal, ..value.take() })
    }

    fn deref(&mut self, pointer: &mut Expr, ty: TypeId) -> Option<Expr> {
        self.drop_const(pointer);
        let is_volatile = self.module().pointer(pointer.ty)?.is_volatile;
        match &mut pointer.kind {
            ExprKind::AddressOf(place) if place.ty == ty && !is_volatile => Some(place.take()),
            _ => None,
        }
    }

    /// Removes a cast that only makes the pointer const, just before an access through it.
    fn drop_const(&self, pointer: &mut Expr) {
        if let Some(to) = self.module().pointer(pointer.ty)
            && let ExprKind::Cast { value, .. } = &mut pointer.kind
            && self.module().pointer(value.ty) == Some(PointerType { is_const: false, ..to })
        {
            *pointer = value.take();
        }
    }

    /// Turns `*(T (*)[])p`, an array of no known length, into `(T *)p`.
    fn first_element(&mut self, array: &mut Expr, element: TypeId) -> Option<Expr> {
        let module = &mut *self.editor.module;
        let (Type::Array { length: 0, .. }, ExprKind::Deref(pointer)) =
            (module.types[array.ty], &mut array.kind)
        else {
            return None;
        };
        let ty = Type::Pointer(PointerType { pointee: element, ..module.pointer(pointer.ty)? });
        let mut first = pointer.take().cast(module.types.intern(ty));
        Some(self.cast(&mut first).unwrap_or(first))
    }

    /// Turns `({ T t = v; t; })` into `v`.
    fn forward_temporary(&self, statements: &mut Block, result: &mut Expr) -> Option<Expr> {
        match (&mut statements[..], &result.kind) {
            ([], _) => Some(result.take()),
            ([Stmt { kind: StmtKind::Declare(local, Some(value)), .. }], ExprKind::Local(read))
                if local == read && self.mentions.get(local).is_none_or(|count| *count == 1) =>
            {
                Some(value.take())
            }
            _ => None,
        }
    }
}

/// The array whose first element a pointer is spelled as the address of.
fn decayed_array<'a>(module: &Module, pointer: &'a Expr) -> Option<&'a Expr> {
    let ty = module.pointer(pointer.ty).filter(|it| !it.is_volatile)?;
    let ExprKind::AddressOf(element) = &pointer.kind else { return None };
    let ExprKind::Index(array, index) = &element.kind else { return None };
    let is_decay = matches!(index.kind, ExprKind::Int(0)) && module.pointer(array.ty).is_none();
    (is_decay && element.ty == ty.pointee).then_some(array)
}

/// Appends a block, without its braces if it declares nothing.
fn splice(mut block: Block, out: &mut Block) {
    match block.iter().find(|statement| matches!(statement.kind, StmtKind::Declare(..))) {
        Some(first) => out.push(Stmt::new(first.pos, StmtKind::Block(block))),
        None => out.append(&mut block),
    }
}

fn has_label(block: &Block) -> bool {
    let mut is_found = false;
    each_stmt(block, &mut |statement| is_found |= matches!(statement.kind, StmtKind::Label(_)));
    is_found
}

fn drop_unused_variables(function: &mut Function) {
    let mentions = count_mentions(&function.body);
    each_block_mut(&mut function.body, &mut |block| {
        block.retain(|statement| match &statement.kind {
            StmtKind::Declare(local, value) => {
                mentions.contains_key(local) || value.iter().any(has_effects)
            }
            _ => true,
        });
    });
}
