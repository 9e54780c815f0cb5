//! Walks over statements and expressions.

use super::{Block, Expr, ExprKind, Function, Stmt, StmtKind};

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
            #[inline]
            pub fn $children<'a>(
                &'a $($mut)? self,
                visit: &mut impl FnMut(Child<&'a $($mut)? Vec<Stmt>, &'a $($mut)? Expr>),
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
            #[inline]
            pub fn $children<'a>(
                &'a $($mut)? self,
                visit: &mut impl FnMut(Child<&'a $($mut)? Vec<Stmt>, &'a $($mut)? Expr>),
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

/// Visits every statement within a block, parents first, those within expressions too.
pub fn each_stmt<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    fn descend<'a>(child: Child<&'a Block, &'a Expr>, visit: &mut dyn FnMut(&'a Stmt)) {
        match child {
            Child::Block(block) => each_stmt(block, visit),
            Child::Expr(expr) => expr.children(&mut |child| descend(child, visit)),
        }
    }
    for statement in block {
        visit(statement);
        statement.children(&mut |child| descend(child, visit));
    }
}

/// Visits every block within a block, those within expressions too, and then the block itself.
pub fn each_block_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    fn descend(child: Child<&mut Block, &mut Expr>, visit: &mut dyn FnMut(&mut Block)) {
        match child {
            Child::Block(block) => each_block_mut(block, visit),
            Child::Expr(expr) => expr.children_mut(&mut |child| descend(child, visit)),
        }
    }
    for statement in block.iter_mut() {
        statement.children_mut(&mut |child| descend(child, visit));
    }
    visit(block);
}

impl Function {
    /// Visits every expression in its body, children before their parents.
    pub fn each_expr(&self, visit: &mut dyn FnMut(&Expr)) {
        self.body.iter().for_each(|statement| statement.each_expr(visit));
    }

    /// Visits every expression in its body, children before their parents.
    pub fn each_expr_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.body.iter_mut().for_each(|statement| statement.each_expr_mut(visit));
    }
}

impl Expr {
    /// Whether it, or any expression within it, passes a test.
    pub fn contains(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        let mut is_found = false;
        self.each_expr(&mut |expr| is_found = is_found || test(expr));
        is_found
    }
}

/// Visits the blocks directly within a statement.
pub fn each_inner_block(statement: &mut Stmt, visit: &mut dyn FnMut(&mut Block)) {
    statement.children_mut(&mut |child| {
        if let Child::Block(block) = child {
            visit(block);
        }
    });
}
