//! Where objects are built, how they get to their final places, and when they are destroyed.
//!
//! An object that a constructor makes is *built in place*: its code declares a temporary and fills
//! it. To initialise something else with it, that place is substituted for the temporary, so no
//! copy is ever made and the constructor sees the final address.

use super::{Category, Value, has_effects};
use crate::front::token::Pos;
use crate::ir::{self, BinaryOp, ExprKind, Stmt, StmtKind};
use crate::sema::Sema;
use crate::sema::classes::SpecialMember;
use crate::sema::error::Result;
use crate::sema::types::Ty;

impl Sema<'_> {
    /// A variable of the current function, as a place. The caller declares it.
    pub(in crate::sema) fn new_local(&mut self, name: &str, ty: Ty, pos: Pos) -> Result<ir::Expr> {
        let lowered = self.object_type(ty, pos)?;
        let local = ir::Local { is_volatile: ty.cv.is_volatile, ..ir::Local::new(name, lowered) };
        Ok(ir::Expr::local(pos, lowered, self.body.locals.add(local)))
    }

    /// An object that `build` fills in.
    pub(in crate::sema) fn build_in_place(
        &mut self,
        ty: Ty,
        pos: Pos,
        build: impl FnOnce(&mut Self, Value, &mut ir::Block) -> Result<()>,
    ) -> Result<Value> {
        let object = self.new_local("temporary", ty.unqualified(), pos)?;
        let local = local_of(&object);
        let mut statements = vec![Stmt::new(pos, StmtKind::Declare(local, None))];
        build(self, Value::lvalue(ty.unqualified(), object.clone()), &mut statements)?;
        Ok(Value { built_in: Some(local), ..Value::prvalue(ty, object.after(statements)) })
    }

    /// A value, after some statements have run.
    pub(in crate::sema) fn value_after(&self, mut effects: ir::Block, mut value: Value) -> Value {
        value.constant_place =
            value.constant_place.map(|constant_place| constant_place.after(effects.clone()).into());
        if let Some([test, ..]) = value.choice.as_deref_mut() {
            test.code = test.code.take().after(effects.clone());
        }
        match (&mut value.code.kind, value.built_in) {
            (ExprKind::Sequence(statements, _), Some(_)) => {
                drop(statements.splice(1..1, effects.drain(..)))
            }
            _ => value.code = value.code.after(effects),
        }
        value
    }

    /// Builds a prvalue in a place that holds nothing yet, and whose code has no effects.
    pub(in crate::sema) fn store(
        &mut self,
        place: Value,
        value: Value,
        out: &mut ir::Block,
    ) -> Result<()> {
        let pos = value.pos();
        if let Some(temporary) = value.built_in {
            let mut statements = Vec::new();
            self.hoist_effects(value.code, &mut statements);
            for mut statement in statements.into_iter().skip(1) {
                let is_base = place.placement.is_some()
                    && matches!(&statement.kind, StmtKind::Expr(ir::Expr { kind: ExprKind::Assign(to, _), .. })
                        if matches!(to.kind, ExprKind::Local(local) if local == temporary));
                statement.each_expr_mut(&mut |expr| {
                    if matches!(expr.kind, ExprKind::Local(local) if local == temporary) {
                        *expr = place.code.clone();
                    }
                });
                match statement.kind {
                    // What was the whole of the temporary is a base, whose tail padding is not its own.
                    StmtKind::Expr(ir::Expr { kind: ExprKind::Assign(_, source), .. })
                        if is_base =>
                    {
                        let code = self.assign_object(place.clone(), *source)?;
                        self.emit(code, out);
                    }
                    _ => out.push(statement),
                }
            }
            return Ok(());
        }
        let Some((element, Some(length))) = self.array(place.ty) else {
            let code = match place.bit_field {
                Some(_) => self.write_bit_field(place, value)?.code,
                None => self.assign_object(place, value.code)?,
            };
            self.emit(code, out);
            return Ok(());
        };
        let parts = match self.hoist_effects(value.code, out).kind {
            ExprKind::Aggregate(parts) => parts,
            _ => Vec::new(),
        };
        let given = parts.len() as u64;
        for (index, part) in parts.into_iter().enumerate() {
            let index = self.int_code(index as i128, Ty::INT, pos);
            let slot = self.element_value(place.clone(), index)?;
            self.store(slot, Value::prvalue(element, part), out)?;
        }
        self.for_each_index(given..length, pos, out, |sema, index, body| {
            let (slot, zero) = (sema.element_value(place, index)?, sema.zero_code(element, pos));
            sema.store(slot, Value::prvalue(element, zero), body)
        })
    }

    /// Declares a new local that starts as a prvalue.
    pub(in crate::sema) fn declare_with(
        &mut self,
        place: &ir::Expr,
        value: Value,
        out: &mut ir::Block,
    ) -> Result<()> {
        if value.built_in.is_none() {
            let code = self.hoist_effects(value.code, out);
            out.push(Stmt::new(place.pos, StmtKind::Declare(local_of(place), Some(code))));
            return Ok(());
        }
        out.push(Stmt::new(place.pos, StmtKind::Declare(local_of(place), None)));
        self.store(Value::lvalue(value.ty, place.clone()), value, out)
    }

    /// Copies a value's bytes into an object. The object may be a base, with a field of the
    /// derived class in its tail padding, or an empty one, which lies on top of something else.
    pub(in crate::sema) fn assign_object(
        &mut self,
        object: Value,
        value: ir::Expr,
    ) -> Result<ir::Expr> {
        let pos = object.pos();
        let place = self.as_place(object.code);
        let layout = match self.class_of(object.ty) {
            Some(class) if !self.body.is_unevaluated => self.layout(class, pos)?,
            _ => return Ok(place.assign(value)),
        };
        let is_whole =
            matches!(&place.kind, ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Index(..));
        let mut effects = Vec::new();
        if layout.is_empty {
            self.emit(value, &mut effects);
            return Ok(place.after(effects));
        }
        if is_whole || layout.data_size == layout.size {
            return Ok(place.assign(value));
        }
        let source = self.save_in_local("source", value, &mut effects);
        let place = self.stabilize(place, &mut effects);
        self.copy_fields(&place, &source, layout.data_size, &mut effects)?;
        Ok(place.after(effects))
    }

    /// Copies what lies in the first `size` bytes of a record, a field at a time.
    fn copy_fields(
        &mut self,
        to: &ir::Expr,
        from: &ir::Expr,
        size: u64,
        out: &mut ir::Block,
    ) -> Result<()> {
        match self.module.types[to.ty] {
            ir::Type::Array { element, length } => {
                self.for_each_index(0..length, to.pos, out, |sema, index, body| {
                    let size = sema.module.size_of(element);
                    sema.copy_fields(
                        &to.clone().index(element, index.clone()),
                        &from.clone().index(element, index),
                        size,
                        body,
                    )
                })
            }
            ir::Type::Record(record) if size < self.module.size_of(to.ty) => {
                for (index, field) in
                    self.module.records[record].fields.clone().into_iter().enumerate()
                {
                    // Virtual bases lie past the end.
                    if field.offset >= size {
                        break;
                    }
                    self.copy_fields(
                        &to.clone().field(field.ty, index),
                        &from.clone().field(field.ty, index),
                        size - field.offset,
                        out,
                    )?;
                }
                Ok(())
            }
            _ => {
                out.push(to.clone().assign(from.clone()).statement());
                Ok(())
            }
        }
    }

    /// A loop over a range of indices. It is left out if it would do nothing.
    pub(in crate::sema) fn for_each_index(
        &mut self,
        range: std::ops::Range<u64>,
        pos: Pos,
        out: &mut ir::Block,
        each: impl FnOnce(&mut Self, ir::Expr, &mut ir::Block) -> Result<()>,
    ) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        let ty = if i32::try_from(range.end).is_ok() { Ty::INT } else { Ty::LONG };
        let (start, end) =
            (self.int_code(range.start.into(), ty, pos), self.int_code(range.end.into(), ty, pos));
        let (declaration, index) = self.body.locals.declare("i", start);
        let mut body = Vec::new();
        self.full_expression(&mut body, |sema, body| each(sema, index.clone(), body))?;
        if !body.is_empty() {
            let condition =
                Some(index.clone().compare(self.ir_type(Ty::BOOL), BinaryOp::Less, end));
            let step = Some(ir::Expr::new(
                pos,
                index.ty,
                ExprKind::Step { place: index.into(), is_increment: true, is_postfix: false },
            ));
            let parts = ir::Loop {
                init: vec![declaration],
                condition,
                step,
                body,
                tests_last: false,
                unroll: None,
            };
            out.push(Stmt::new(pos, StmtKind::Loop(parts.into())));
        }
        Ok(())
    }

    /// Gives a prvalue a temporary to live in until the end of the full expression.
    pub(in crate::sema) fn materialize(&mut self, value: Value) -> Result<Value> {
        if let Some(constant_place) = value.constant_place {
            return Ok(Value { code: *constant_place, constant_place: None, ..value });
        }
        if value.category != Category::Prvalue {
            return Ok(value);
        }
        let (ty, pos) = (value.ty, value.pos());
        if self.body.is_unevaluated {
            return Ok(Value::new(ty, Category::Xvalue, value.code));
        }
        let (mut statements, object) =
            (Vec::new(), self.new_local("temporary", ty.unqualified(), pos)?);
        let temporaries = [&value.temporaries[..], &[local_of(&object)]].concat();
        self.declare_with(&object, value, &mut statements)?;
        if !self.is_trivial(ty, SpecialMember::Destructor)? {
            self.schedule_temporary(
                Value::lvalue(ty.unqualified(), object.clone()),
                &mut statements,
            );
        }
        Ok(Value::new(ty, Category::Xvalue, object.after(statements)).keeping(temporaries))
    }

    /// Runs the destructor of an object whose code has no effects.
    pub(in crate::sema) fn destroy(&mut self, object: Value, out: &mut ir::Block) -> Result<()> {
        debug_assert!(!has_effects(&object.code));
        let pos = object.pos();
        if self.is_trivial(object.ty, SpecialMember::Destructor)? {
            return Ok(());
        }
        if let Some((_, Some(length))) = self.array(object.ty) {
            return self.for_each_index(0..length, pos, out, |sema, index, body| {
                let last = ir::Expr::int(pos, index.ty, length - 1);
                let element = sema.element_value(object, last.binary(BinaryOp::Subtract, index))?;
                sema.destroy(element, body)
            });
        }
        if let Some(class) = self.class_of(object.ty) {
            let decl = self.destructor(class)?;
            let destructor = self.plain_instance(decl)?;
            if self.is_base_with_virtual_bases(&object)? {
                return self.call_on_base(destructor, object, Vec::new(), out);
            }
            let call = self.call_instance(destructor, Some(object), Vec::new(), false, pos)?;
            self.emit(call.code, out);
        }
        Ok(())
    }
}

pub(in crate::sema) fn local_of(place: &ir::Expr) -> ir::LocalId {
    match place.kind {
        ExprKind::Local(local) => local,
        _ => unreachable!("`new_local` makes locals"),
    }
}
