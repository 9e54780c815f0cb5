//! A walk that tells a pass how each expression is used, and the edits that several passes make.

use super::editor::{Editor, assignment};
use super::uses::has_effects;
use crate::ir::*;

/// What the code around an expression wants of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// It is assigned, or has its address, a field or an element taken. It is not read whole.
    Place,
}

/// A pass overrides `expr` or `block`, and descends with `operands` and `statements`.
pub trait Rewriter {
    fn module(&self) -> &Module;

    fn expr(&mut self, expr: &mut Expr, role: Role);

    fn block(&mut self, block: &mut Block) {
        self.statements(block);
    }

    fn operands(&mut self, expr: &mut Expr) {
        let place = match &expr.kind {
            ExprKind::Field(..) | ExprKind::AddressOf(_) | ExprKind::Step { .. } => Some(0),
            ExprKind::Index(whole, _) if self.module().pointer(whole.ty).is_none() => Some(0),
            ExprKind::Assign(..) | ExprKind::Compound(..) => Some(1),
            _ => None,
        };
        let mut index = 0;
        expr.children_mut(&mut |child| {
            self.child(child, place == Some(index));
            index += 1;
        });
    }

    fn statements(&mut self, block: &mut Block) {
        for statement in block {
            let outputs =
                if let StmtKind::Asm(asm) = &statement.kind { asm.outputs.len() } else { 0 };
            let mut index = 0;
            statement.children_mut(&mut |child| {
                self.child(child, index < outputs);
                index += 1;
            });
        }
    }

    fn child(&mut self, child: Child<&mut Block, &mut Expr>, is_place: bool) {
        match child {
            Child::Block(block) => self.block(block),
            Child::Expr(expr) => self.expr(expr, if is_place { Role::Place } else { Role::Value }),
        }
    }
}

/// The record or array that a place is a direct part of.
pub fn whole_of<'a>(module: &Module, place: &'a Expr) -> Option<&'a Expr> {
    match &place.kind {
        ExprKind::Field(whole, _) => Some(whole),
        ExprKind::Index(whole, _) if module.pointer(whole.ty).is_none() => Some(whole),
        _ => None,
    }
}

/// Every record and array that a place is part of, the nearest first.
pub fn wholes_of<'a>(module: &Module, place: &'a Expr) -> impl Iterator<Item = &'a Expr> {
    std::iter::successors(whole_of(module, place), |whole| whole_of(module, whole))
}

/// Where a place starts: a variable, a string, an access through a pointer, or a mere value.
pub fn root_of<'a>(module: &Module, place: &'a Expr) -> &'a Expr {
    whole_of(module, place).map_or(place, |whole| root_of(module, whole))
}

pub fn root_of_mut<'a>(module: &Module, place: &'a mut Expr) -> &'a mut Expr {
    if whole_of(module, place).is_none() {
        return place;
    }
    match &mut place.kind {
        ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => root_of_mut(module, whole),
        _ => unreachable!("only fields and elements lie within a whole"),
    }
}

/// The type of the pointer through which a place is reached.
pub fn pointer_under(module: &Module, place: &Expr) -> Option<PointerType> {
    match &root_of(module, place).kind {
        ExprKind::Deref(pointer) | ExprKind::Index(pointer, _) => module.pointer(pointer.ty),
        _ => None,
    }
}

/// Gives every variable, field, result and expression the type that `map` gives for its own.
/// The map sees the parts of a pointer or an array already mapped.
pub fn map_types(module: &mut Module, map: &dyn Fn(Type) -> Type) {
    let mut mapped: Vec<TypeId> = Vec::new();
    // A type is interned after its parts.
    for old in module.types.handles() {
        let ty = match module.types[old] {
            Type::Pointer(it) => {
                Type::Pointer(PointerType { pointee: mapped[it.pointee.index()], ..it })
            }
            Type::Array { element, length } => {
                Type::Array { element: mapped[element.index()], length }
            }
            other => other,
        };
        mapped.push(module.types.intern(map(ty)));
    }
    let update = |ty: &mut TypeId| *ty = mapped[ty.index()];
    for (_, record) in module.records.iter_mut() {
        record.fields.iter_mut().for_each(|field| update(&mut field.ty));
    }
    for (_, global) in module.globals.iter_mut() {
        update(&mut global.ty);
        global.initializer.iter_mut().for_each(|it| it.each_expr_mut(&mut |it| update(&mut it.ty)));
    }
    for (_, function) in module.functions.iter_mut() {
        update(&mut function.result);
        function.locals.iter_mut().for_each(|(_, local)| update(&mut local.ty));
        function.each_expr_mut(&mut |expr| update(&mut expr.ty));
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

/// The space that a place lies in, once the only globals left are shared variables and tables.
pub fn space_of(module: &Module, place: &Expr) -> Space {
    match (pointer_under(module, place), root_of(module, place).as_global()) {
        (Some(pointer), _) => pointer.space,
        (_, Some(global)) if module.globals[global].storage == Storage::Shared => Space::Local,
        (_, Some(_)) => Space::Constant,
        (None, None) => Space::Private,
    }
}
