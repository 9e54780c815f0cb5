//! Makes the variables and statements that hoisting and predication add to a function.

use crate::analysis::uses::has_effects;
use crate::arena::Arena;
use crate::front::token::Pos;
use crate::ir::*;

/// A function that has taken in more statements than this is not worth a driver's time.
pub const MOST_INLINED_STATEMENTS: usize = 50_000;

/// Has a value pass through a new variable. The function must then be hoisted.
pub fn through_copy(locals: &mut Arena<Local>, value: &mut Expr) {
    let (declaration, copy) = locals.declare("copy", value.take());
    *value = copy.after(vec![declaration]);
}

/// What grows while one function's body is rewritten.
pub struct Editor<'a> {
    pub module: &'a mut Module,
    pub basics: Basics,
    pub locals: &'a mut Arena<Local>,
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a mut Module, locals: &'a mut Arena<Local>) -> Self {
        Self { basics: module.basics(), module, locals }
    }

    /// Declares a new variable that holds the value, and gives that variable.
    pub fn keep(&mut self, name: &str, value: Expr, out: &mut Block) -> Expr {
        let (declaration, variable) = self.locals.declare(name, value);
        out.push(declaration);
        variable
    }

    pub fn local(&self, pos: Pos, local: LocalId) -> Expr {
        Expr::local(pos, self.locals[local].ty, local)
    }

    pub fn boolean(&self, pos: Pos, value: bool) -> Expr {
        Expr::int(pos, self.basics.bool, value)
    }

    /// Makes a callee's variables and labels new ones of this function's, so that it can be inlined.
    /// Adds its statements to the count of those that have been, which tells the copies apart.
    pub fn adopt(&mut self, mut callee: Function, statements: &mut usize) -> Function {
        let first = self.locals.next_handle().index();
        let renumber = |local: &mut LocalId| *local = LocalId::from_index(first + local.index());
        callee.locals.iter().for_each(|(_, local)| _ = self.locals.add(local.clone()));
        callee.parameters.iter_mut().for_each(renumber);
        callee.each_expr_mut(&mut |expr| {
            if let ExprKind::Local(local) = &mut expr.kind {
                renumber(local);
            }
        });
        each_stmt(&callee.body, &mut |_| *statements += 1);
        each_block_mut(&mut callee.body, &mut |block| {
            for statement in block {
                match &mut statement.kind {
                    StmtKind::Declare(local, _) => renumber(local),
                    StmtKind::Label(label) | StmtKind::Goto(label) => {
                        *label += &format!(".{statements}");
                    }
                    _ => {}
                }
            }
        });
        callee
    }

    /// Parts a declaration into one that sets zero, which it gives, and assignments of the value.
    pub fn split_declaration(&self, local: LocalId, value: Expr, out: &mut Block) -> Stmt {
        let (pos, variable) = (value.pos, self.local(value.pos, local));
        let declaration = StmtKind::Declare(local, Some(zero(pos, variable.ty)));
        self.fill(variable, value, out);
        Stmt::new(pos, declaration)
    }

    /// Stores a value in a place that holds zero. C assigns an array by its elements.
    fn fill(&self, place: Expr, value: Expr, out: &mut Block) {
        match (self.module.types[place.ty], value.kind) {
            (_, ExprKind::Zero) => {}
            (Type::Array { element, .. }, ExprKind::Aggregate(values)) => {
                for (index, value) in (0..).zip(values) {
                    let index = Expr::int(place.pos, self.basics.int, index);
                    self.fill(place.clone().index(element, index), value, out);
                }
            }
            (_, kind) => out.push(assignment(place, Expr { kind, ..value })),
        }
    }
}

impl Editor<'_> {
    /// Runs whatever in a place has effects, so that the place may then be spelled twice.
    pub fn pin(&mut self, place: &mut Expr, out: &mut Block) {
        match &mut place.kind {
            ExprKind::Field(whole, _) => self.pin(whole, out),
            ExprKind::Deref(pointer) => self.pin_value("target", pointer, out),
            ExprKind::Index(whole, index) => {
                match self.module.pointer(whole.ty) {
                    Some(_) => self.pin_value("target", whole, out),
                    None => self.pin(whole, out),
                }
                self.pin_value("index", index, out);
            }
            _ => {}
        }
    }

    pub fn pin_value(&mut self, name: &str, value: &mut Expr, out: &mut Block) {
        if has_effects(value) {
            *value = self.keep(name, value.take(), out);
        }
    }

    /// Stores in a place what may initialise a variable: an array's elements too.
    pub fn initialize(&mut self, place: Expr, value: Expr) -> Stmt {
        if !matches!(self.module.types[place.ty], Type::Array { .. }) {
            return assignment(place, value);
        }
        let (pos, mut block) = (value.pos, Block::new());
        let start = self.keep("start", value, &mut block);
        block.push(self.copy(place, start));
        Stmt::new(pos, StmtKind::Block(block))
    }

    /// Copies one place to another. C cannot assign an array, so that takes a loop.
    pub fn copy(&mut self, to: Expr, from: Expr) -> Stmt {
        let Type::Array { element, length } = self.module.types[to.ty] else {
            return assignment(to, from);
        };
        let (pos, int) = (to.pos, self.basics.int);
        let mut init = Block::new();
        let index = self.keep("i", Expr::int(pos, int, 0), &mut init);
        let limit = Expr::int(pos, int, length);
        let step = ExprKind::Step {
            place: Box::new(index.clone()),
            is_increment: true,
            is_postfix: false,
        };
        let body = self.copy(to.index(element, index.clone()), from.index(element, index.clone()));
        let parts = Loop {
            init,
            condition: Some(index.compare(self.basics.bool, BinaryOp::Less, limit)),
            step: Some(Expr::new(pos, int, step)),
            body: vec![body],
            tests_last: false,
            unroll: None,
        };
        Stmt::new(pos, StmtKind::Loop(Box::new(parts)))
    }
}
