//! Removes the casts and suffixes that C would supply itself, and spells conversions to `bool`.
//!
//! ```text
//! if ((bool)n) x[(long)i] = (float)n * y + (float)(i < 5L);       if (n) x[i] = n * y + (i < 5);
//! ```
//!
//! Afterwards an operand's type may differ from what its operator takes, so this comes after the
//! verifier. The arguments of OpenCL's own functions keep their exact types, by which it overloads.

use crate::helpers::Helper;
use crate::ir::*;
use crate::lower::Program;
use std::sync::Arc;

pub fn run(Program { module, helpers, wording, .. }: &mut Program) {
    let basics = module.basics();
    module.rewrite_functions(|module, function| {
        Elider { module, basics, helpers }.block(&mut function.body)
    });
    for id in module.globals.handles() {
        let mut value = module.globals[id].initializer.take();
        let elider = Elider { module, basics, helpers };
        match (&mut value, module.globals[id].storage) {
            // A macro has no type but its expression's.
            (Some(value), Storage::Macro) => elider.expr(value),
            (Some(value), _) => elider.assigned(value),
            (None, _) => {}
        }
        module.globals[id].initializer = value;
    }
    wording
        .integers
        .values_mut()
        .for_each(|it| Elider { module, basics, helpers }.counted_alone(it));
}

struct Elider<'a> {
    module: &'a Module,
    basics: Basics,
    helpers: &'a [Arc<Helper>],
}

impl Elider<'_> {
    fn block(&self, block: &mut Block) {
        for statement in block {
            match &mut statement.kind {
                StmtKind::If { condition, .. } => self.tested(condition),
                StmtKind::Loop(parts) => parts.condition.iter_mut().for_each(|it| self.tested(it)),
                StmtKind::Switch { value, .. } => self.promoted(value),
                StmtKind::Declare(_, Some(value)) | StmtKind::Return(Some(value)) => {
                    self.assigned(value);
                    continue;
                }
                _ => {}
            }
            statement.children_mut(&mut |child| self.child(child));
        }
    }

    fn child(&self, child: Child<&mut Block, &mut Expr>) {
        match child {
            Child::Block(block) => self.block(block),
            Child::Expr(expr) => self.expr(expr),
        }
    }

    fn assigned(&self, value: &mut Expr) {
        self.strip(value);
        self.expr(value);
    }

    fn counted_alone(&self, count: &mut Expr) {
        self.counted(count);
        self.expr(count);
    }

    fn expr(&self, expr: &mut Expr) {
        let ty = expr.ty;
        match &mut expr.kind {
            ExprKind::Cast { value, .. } if value.ty == ty => {
                *expr = value.take();
                return self.expr(expr);
            }
            ExprKind::Cast { value, .. } if ty == self.basics.bool => {
                let zero = Expr::int(value.pos, self.basics.int, 0);
                *expr = value.take().compare(ty, BinaryOp::NotEqual, zero);
            }
            ExprKind::Assign(_, value) => self.strip(value),
            ExprKind::Aggregate(values) | ExprKind::Call(_, values) => {
                values.iter_mut().for_each(|value| self.strip(value));
            }
            ExprKind::Builtin(name, arguments) if !matches!(*name, Intrinsic::Resolved(it) if !self.helpers[it].is_defined()) =>
            {
                arguments.iter_mut().for_each(|argument| self.strip(argument));
            }
            ExprKind::Builtin(_, arguments) => arguments.iter_mut().for_each(|it| self.exact(it)),
            ExprKind::Index(_, index) => self.counted(index),
            ExprKind::Unary(UnaryOp::Not, operand) => self.tested(operand),
            ExprKind::Unary(_, operand) => self.promoted(operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Compound(op, place, value) => {
                if op.is_shift() || self.module.pointer(place.ty).is_some() {
                    self.counted(value);
                } else if self.common(place.ty, self.bare_type(value))
                    == Some(self.module.types[value.ty])
                {
                    self.strip(value);
                }
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.tested(condition);
                self.balanced(then, otherwise);
            }
            _ => {}
        }
        expr.children_mut(&mut |child| self.child(child));
    }

    fn binary(&self, op: BinaryOp, left: &mut Expr, right: &mut Expr) {
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            self.tested(left);
            self.tested(right);
        } else if op.is_shift() {
            self.promoted(left);
            self.counted(right);
        } else if self.module.pointer(left.ty).is_some() && self.module.pointer(right.ty).is_none()
        {
            self.counted(right);
        } else {
            self.balanced(left, right);
        }
    }

    /// The type that an operand has without its implicit cast, or a literal without its suffix.
    fn bare_type(&self, operand: &Expr) -> TypeId {
        let is_pointer = self.module.pointer(operand.ty).is_some();
        match &operand.kind {
            _ if operand.ty == self.basics.bool => operand.ty,
            ExprKind::Int(value) if i32::try_from(*value).is_ok() => self.basics.int,
            ExprKind::Zero if is_pointer => self.basics.int,
            ExprKind::Cast { value, is_implicit } => {
                match (self.module.pointer(value.ty), self.module.pointer(operand.ty)) {
                    (None, None) if *is_implicit => value.ty,
                    (Some(from), Some(to)) if self.converts(from, to) => value.ty,
                    _ => operand.ty,
                }
            }
            _ => operand.ty,
        }
    }

    fn converts(&self, from: PointerType, to: PointerType) -> bool {
        let keeps_qualifiers = from.is_const <= to.is_const && from.is_volatile <= to.is_volatile;
        keeps_qualifiers && (from.pointee == to.pointee || to.pointee == self.basics.void)
    }

    /// Leaves an operand's conversion to C, which makes any that an assignment needs.
    fn strip(&self, operand: &mut Expr) {
        let bare = self.bare_type(operand);
        match &mut operand.kind {
            _ if bare == operand.ty => {}
            ExprKind::Cast { value, .. } => *operand = value.take(),
            ExprKind::Zero => *operand = Expr::int(operand.pos, bare, 0),
            _ => operand.ty = bare,
        }
    }

    /// Where C asks whether a value is zero. OpenCL does not ask that of a float in a `?:`.
    fn tested(&self, condition: &mut Expr) {
        if let ExprKind::Cast { value, .. } = &mut condition.kind
            && !matches!(self.module.types[value.ty], Type::Float | Type::Double)
        {
            *condition = value.take();
        }
    }

    /// Where C promotes a narrow integer.
    fn promoted(&self, operand: &mut Expr) {
        let bare = self.bare_type(operand);
        if self.common(bare, bare) == Some(self.module.types[operand.ty]) {
            self.strip(operand);
        }
    }

    /// Where any integer will do, so that widening one changes nothing.
    fn counted(&self, count: &mut Expr) {
        let bare = self.bare_type(count);
        let is_integer = matches!(self.module.types[bare], Type::Bool | Type::Int(_));
        if is_integer
            && (self.module.size_of(count.ty) == 8 || matches!(count.kind, ExprKind::Int(_)))
        {
            self.strip(count);
        } else {
            self.promoted(count);
        }
    }

    /// Where C brings two operands to one type.
    fn balanced(&self, left: &mut Expr, right: &mut Expr) {
        if self.module.pointer(left.ty).is_some() {
            let is_null = |it: &Expr| matches!(it.kind, ExprKind::Zero);
            return match (is_null(left), is_null(right)) {
                (_, true) => self.strip(right),
                (true, false) => self.strip(left),
                (false, false) => {}
            };
        }
        let wanted = Some(self.module.types[left.ty]);
        if self.common(left.ty, self.bare_type(right)) == wanted {
            self.strip(right);
        }
        if self.common(self.bare_type(left), right.ty) == wanted {
            self.strip(left);
        }
    }

    /// The type in which C computes with two numbers.
    fn common(&self, first: TypeId, second: TypeId) -> Option<Type> {
        let rank = |ty: TypeId| match self.module.types[ty] {
            Type::Bool | Type::Int(IntType { bits: ..32, .. }) => {
                Some((64, Type::Int(IntType::INT)))
            }
            Type::Int(int) => {
                Some((u32::from(int.bits) * 2 + u32::from(!int.is_signed), Type::Int(int)))
            }
            Type::Float => Some((256, Type::Float)),
            Type::Double => Some((512, Type::Double)),
            _ => None,
        };
        Some(std::cmp::max_by_key(rank(first)?, rank(second)?, |it| it.0).1)
    }

    /// C widens a narrow `?:`, which would pick another overload.
    fn exact(&self, argument: &mut Expr) {
        let is_narrow =
            matches!(self.module.types[argument.ty], Type::Int(IntType { bits: ..32, .. }));
        if is_narrow && matches!(argument.kind, ExprKind::Conditional(..)) {
            *argument = Expr { ty: self.basics.int, ..argument.take() }.cast(argument.ty);
        } else if let ExprKind::Cast { value, .. } = &argument.kind
            && self.module.pointer(value.ty).is_some()
        {
            self.strip(argument);
        }
    }
}
