//! Walks over statements and expressions.

use super::{Expr, ExprKind, Stmt, StmtKind};

/// A direct child of a statement or an expression.
pub enum Child<S, E> {
    Block(S),
    Expr(E),
}

/// Writes the shared and the mutable walk from one list of children.
macro_rules! walks {
    ($children:ident, $each_expr:ident $(, $mut:tt)?) => {
        impl Expr {
            /// Visits its direct children, in the order of evaluation.
            pub fn $children<'a>(
                &'a $($mut)? self,
                visit: &mut dyn FnMut(Child<&'a $($mut)? Vec<Stmt>, &'a $($mut)? Expr>),
            ) {
                use ExprKind::*;
                match &$($mut)? self.kind {
                    Int(_) | Float(_) | Zero | String(_) | Local(_) | Global(_) => {}
                    Field(operand, _) | Deref(operand) | AddressOf(operand) | Unary(_, operand)
                    | Step { place: operand, .. } | Cast { value: operand, .. } => visit(Child::Expr(operand)),
                    Index(first, second) | Binary(_, first, second)
                    | Assign(second, first) | Compound(_, second, first) => {
                        visit(Child::Expr(first));
                        visit(Child::Expr(second));
                    }
                    Conditional(condition, then, otherwise) => {
                        visit(Child::Expr(condition));
                        visit(Child::Expr(then));
                        visit(Child::Expr(otherwise));
                    }
                    Aggregate(operands) | Call(_, operands) | Builtin(_, operands) | Comma(operands) => {
                        for operand in operands {
                            visit(Child::Expr(operand));
                        }
                    }
                    Sequence(block, value) => {
                        visit(Child::Block(block));
                        visit(Child::Expr(value));
                    }
                }
            }

            /// Visits every expression within it, children first and itself last.
            pub fn $each_expr(&$($mut)? self, visit: &mut dyn FnMut(&$($mut)? Expr)) {
                self.$children(&mut |child| match child {
                    Child::Expr(expr) => expr.$each_expr(visit),
                    Child::Block(block) => {
                        for statement in block {
                            statement.$each_expr(visit);
                        }
                    }
                });
                visit(self);
            }
        }

        impl Stmt {
            /// Visits its direct children, in the order of the source.
            pub fn $children<'a>(
                &'a $($mut)? self,
                visit: &mut dyn FnMut(Child<&'a $($mut)? Vec<Stmt>, &'a $($mut)? Expr>),
            ) {
                use StmtKind::*;
                match &$($mut)? self.kind {
                    Declare(_, None) | Return(None) | Break | Continue | Label(_) | Goto(_) => {}
                    Declare(_, Some(value)) | Return(Some(value)) | Expr(value) => visit(Child::Expr(value)),
                    Block(block) => visit(Child::Block(block)),
                    If { condition, then, otherwise } => {
                        visit(Child::Expr(condition));
                        visit(Child::Block(then));
                        visit(Child::Block(otherwise));
                    }
                    Loop(parts) => {
                        visit(Child::Block(&$($mut)? parts.init));
                        for expr in [&$($mut)? parts.condition, &$($mut)? parts.step].into_iter().flatten() {
                            visit(Child::Expr(expr));
                        }
                        visit(Child::Block(&$($mut)? parts.body));
                    }
                    Switch { value, cases } => {
                        visit(Child::Expr(value));
                        for case in cases {
                            visit(Child::Block(&$($mut)? case.body));
                        }
                    }
                    Asm(asm) => {
                        for (_, operand) in (&$($mut)? asm.outputs).into_iter().chain(&$($mut)? asm.inputs) {
                            visit(Child::Expr(operand));
                        }
                    }
                }
            }

            /// Visits every expression within it, children before their parents.
            pub fn $each_expr(&$($mut)? self, visit: &mut dyn FnMut(&$($mut)? Expr)) {
                self.$children(&mut |child| match child {
                    Child::Expr(expr) => expr.$each_expr(visit),
                    Child::Block(block) => {
                        for statement in block {
                            statement.$each_expr(visit);
                        }
                    }
                });
            }
        }
    };
}

walks!(children, each_expr);
walks!(children_mut, each_expr_mut, mut);
