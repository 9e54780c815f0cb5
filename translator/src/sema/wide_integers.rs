//! OpenCL has no `__int128`. Once no constant is left to evaluate, it becomes a struct of two words,
//! and its operators become calls of the functions in `culantro/wide_integers.h`.
//!
//! ```text
//! long high = (__int128)a * b >> 64;
//! long high = int128_shift_right_signed(int128_multiply(int128_from_long(a), ...), 64).low;
//! ```

use super::Sema;
use super::body::Body;
use super::error::{Result, fatal, unsupported};
use super::names::{Entity, LookupKind};
use crate::front::token::Pos;
use crate::ir::rewrite::map_types;
use crate::ir::*;

/// The struct's name, which also starts those of the functions.
const NAME: &str = "__culantro_int128";

fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::Int(IntType { bits: 128, .. }))
}

struct Splitter<'s, 'u> {
    sema: &'s mut Sema<'u>,
    basics: Basics,
    called: Vec<FunctionId>,
}

impl Sema<'_> {
    pub(super) fn split_wide_integers(&mut self) {
        if self.module.types.handles().any(|it| is_wide(self.module.types[it]))
            && self.diagnostics.is_empty()
            && let Err(error) = self.split_all()
        {
            self.report(error);
        }
    }

    pub(super) fn header_entity(&mut self, name: &str) -> Result<Option<Entity>> {
        self.lookup_in_namespace(self.global, name, Pos(u32::MAX), LookupKind::Anything)
    }

    fn split_all(&mut self) -> Result<()> {
        let Some(Entity::Type(words)) = self.header_entity(NAME)? else { return Ok(()) };
        let words = self.in_constant_expression(|sema| sema.object_type(words, Pos(0)))?;
        let basics = self.module.basics();
        let mut splitter = Splitter { sema: self, basics, called: Vec::new() };
        for id in splitter.sema.module.functions.handles() {
            splitter.function(id)?;
        }
        for id in splitter.sema.module.globals.handles() {
            let mut value = splitter.sema.module.globals[id].initializer.take();
            value.iter_mut().for_each(|it| it.each_expr_mut(&mut |it| splitter.literal(it)));
            splitter.sema.module.globals[id].initializer = value;
        }
        let called = splitter.called;
        self.build_reached_functions(&called);
        let words = self.module.types[words];
        map_types(&mut self.module, &|ty| if is_wide(ty) { words } else { ty });
        Ok(())
    }
}

impl Splitter<'_, '_> {
    /// `None` for any other type than the two of 128 bits.
    fn sign_of(&self, ty: TypeId) -> Option<&'static str> {
        match self.sema.module.types[ty] {
            Type::Int(IntType { bits: 128, is_signed }) => {
                Some(if is_signed { "signed" } else { "unsigned" })
            }
            _ => None,
        }
    }

    fn is_wide(&self, value: &Expr) -> bool {
        self.sign_of(value.ty).is_some()
    }

    fn function(&mut self, id: FunctionId) -> Result<()> {
        let function = &mut self.sema.module.functions[id];
        let (mut code, mut body) = (std::mem::take(&mut function.body), Body::default());
        body.locals = std::mem::take(&mut function.locals);
        let outer = std::mem::replace(&mut self.sema.body, body);
        let mut outcome = Ok(());
        each_stmt(&code, &mut |it| outcome = outcome.clone().and(self.check(it)));
        for statement in &mut code {
            statement.each_expr_mut(&mut |expr| match self.expr(expr.take()) {
                Ok(split) => *expr = split,
                Err(error) => outcome = Err(error),
            });
        }
        let locals = std::mem::replace(&mut self.sema.body, outer).locals;
        let function = &mut self.sema.module.functions[id];
        (function.body, function.locals) = (code, locals);
        outcome
    }

    fn check(&self, statement: &Stmt) -> Result<()> {
        match &statement.kind {
            StmtKind::Switch { value, .. } if self.is_wide(value) => {
                unsupported(value.pos, "a `switch` on a 128-bit integer")
            }
            StmtKind::Asm(asm)
                if asm.inputs.iter().chain(&asm.outputs).any(|it| self.is_wide(&it.1)) =>
            {
                unsupported(statement.pos, "a 128-bit operand of `asm`")
            }
            _ => Ok(()),
        }
    }

    fn literal(&self, expr: &mut Expr) {
        if let (&ExprKind::Int(value), true) = (&expr.kind, self.is_wide(expr)) {
            let word = |bits: i128| Expr::int(expr.pos, self.basics.ulong, bits as u64);
            expr.kind = ExprKind::Aggregate(vec![word(value), word(value >> 64)]);
        }
    }

    /// Its operands have been split, and keep their types until all code has.
    fn expr(&mut self, mut expr: Expr) -> Result<Expr> {
        self.literal(&mut expr);
        let Expr { pos, ty, kind, formula } = expr;
        let is_wide = self.sign_of(ty).is_some();
        match kind {
            ExprKind::Unary(op, operand) if is_wide => {
                let name = if op == UnaryOp::Negate { "negate" } else { "complement" };
                self.call(name, ty, vec![*operand])
            }
            ExprKind::Binary(op, left, right) if self.is_wide(&left) || self.is_wide(&right) => {
                self.binary(op, *left, *right)
            }
            ExprKind::Index(array, index) if self.is_wide(&index) => {
                Ok(array.index(ty, self.convert(*index, self.basics.long)?))
            }
            ExprKind::Cast { value, .. } if is_wide || self.is_wide(&value) => {
                self.convert(*value, ty)
            }
            ExprKind::Compound(op, place, value) if is_wide || self.is_wide(&value) => {
                self.update(op, *place, *value, false)
            }
            ExprKind::Step { place, is_increment, is_postfix } if is_wide => {
                let op = if is_increment { BinaryOp::Add } else { BinaryOp::Subtract };
                let one = self.expr(Expr::int(pos, ty, 1))?;
                self.update(op, *place, one, is_postfix)
            }
            ExprKind::Builtin(_, arguments) if arguments.iter().any(|it| self.is_wide(it)) => {
                unsupported(pos, "a 128-bit argument of this function")
            }
            kind => Ok(Expr { pos, ty, kind, formula }),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Result<Expr> {
        use BinaryOp::*;
        let (ty, Basics { bool, int, uint, long, .. }) = (left.ty, self.basics);
        // Only a shift's count or a pointer's offset is wider than the left operand.
        let Some(sign) = self.sign_of(ty) else {
            return Ok(left.binary(op, self.convert(right, long)?));
        };
        let name = match op {
            Add => "add".into(),
            Subtract => "subtract".into(),
            Multiply => "multiply".into(),
            BitAnd => "and".into(),
            BitOr => "or".into(),
            BitXor => "xor".into(),
            ShiftLeft => "shift_left".into(),
            ShiftRight => format!("shift_right_{sign}"),
            Divide => format!("divide_{sign}"),
            Remainder => format!("remainder_{sign}"),
            _ => {
                let order = self.call(&format!("compare_{sign}"), int, vec![left, right])?;
                let zero = Expr::int(order.pos, int, 0);
                return Ok(order.compare(bool, op, zero));
            }
        };
        let right = if op.is_shift() { self.convert(right, uint)? } else { right };
        self.call(&name, ty, vec![left, right])
    }

    /// `place op= value`
    fn update(&mut self, op: BinaryOp, place: Expr, value: Expr, gives_old: bool) -> Result<Expr> {
        if !self.is_wide(&place) && (op.is_shift() || self.sema.module.pointer(place.ty).is_some())
        {
            let value = self.convert(value, self.basics.long)?;
            let (pos, ty) = (place.pos, place.ty);
            return Ok(Expr::new(pos, ty, ExprKind::Compound(op, place.into(), value.into())));
        }
        let mut effects = Vec::new();
        let value = self.sema.save_in_local("operand", value, &mut effects);
        let place = self.sema.stabilize(place, &mut effects);
        let old = self.sema.save_in_local("old", place.clone(), &mut effects);
        let left = self.convert(old.clone(), if op.is_shift() { old.ty } else { value.ty })?;
        let new = self.binary(op, left, value)?;
        let assignment = place.assign(self.convert(new, old.ty)?);
        if !gives_old {
            return Ok(assignment.after(effects));
        }
        effects.push(assignment.statement());
        Ok(old.after(effects))
    }

    fn convert(&mut self, value: Expr, to: TypeId) -> Result<Expr> {
        let (Basics { long, ulong, .. }, types) = (self.basics, &self.sema.module.types);
        let (source, target, pos) = (types[value.ty], types[to], value.pos);
        let floating = |ty| if ty == Type::Float { "float" } else { "double" };
        match (self.sign_of(value.ty), self.sign_of(to)) {
            (None, None) => Ok(value.cast(to)),
            (Some(_), Some(_)) => Ok(Expr { ty: to, ..value }),
            (Some(sign), None) => match target {
                Type::Void => Ok(value.cast(to)),
                Type::Bool => self.call("to_bool", to, vec![value]),
                Type::Float | Type::Double => {
                    self.call(&format!("to_{}_{sign}", floating(target)), to, vec![value])
                }
                _ => Ok(self.call("low", ulong, vec![value])?.cast(to)),
            },
            (None, Some(sign)) => match source {
                Type::Float | Type::Double => {
                    self.call(&format!("from_{}_{sign}", floating(source)), to, vec![value])
                }
                Type::Int(IntType { is_signed: true, .. }) => {
                    self.call("from_long", to, vec![value.cast(long)])
                }
                _ => {
                    let words = vec![value.cast(ulong), Expr::int(pos, ulong, 0)];
                    Ok(Expr::new(pos, to, ExprKind::Aggregate(words)))
                }
            },
        }
    }

    fn call(&mut self, operation: &str, result: TypeId, arguments: Vec<Expr>) -> Result<Expr> {
        let (name, pos) = (format!("{NAME}_{operation}"), arguments[0].pos);
        let Some(Entity::Functions(decls)) = self.sema.header_entity(&name)? else {
            return fatal(pos, format!("`{name}` is not declared"));
        };
        let instance = self.sema.plain_instance(decls[0])?;
        let function = self.sema.function_for(instance, pos)?;
        self.called.push(function);
        Ok(Expr::new(pos, result, ExprKind::Call(function, arguments)))
    }
}
