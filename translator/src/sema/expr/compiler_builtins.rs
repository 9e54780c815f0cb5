//! The host compiler's own builtins, which the standard headers use and no header can define.

use super::{Category, Value};
use crate::front::ast::{self, Argument, CastKind, ExprKind};
use crate::front::token::Pos;
use crate::ir;
use crate::sema::Sema;

use crate::sema::error::{Result, invalid, unsupported};
use crate::sema::names::{Entity, LookupKind, ScopeId};
use crate::sema::types::Ty;

impl Sema<'_> {
    /// `None` for any other name, which then means the library function of that name.
    pub(super) fn compiler_builtin(
        &mut self,
        name: &str,
        arguments: &[ast::Expr],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Option<Value>> {
        let caller = &self.unit.tokens[self.body.defaulted_call.unwrap_or(pos)];
        let long_double = Ty::of(ast::Fundamental::LongDouble);
        Ok(Some(match (name, arguments) {
            ("expect" | "expect_with_probability", [value, hints @ ..]) => {
                let operand = self.operand(value, scope)?;
                let value = if operand.ty().is_some_and(|ty| ty.is(Ty::BOOL)) {
                    self.truth(operand)?
                } else {
                    self.convert(operand, Ty::LONG)?
                };
                self.after_hints(hints, value, scope)?
            }
            ("assume_aligned", [pointer, hints @ ..]) => {
                let (operand, untyped) = (self.operand(pointer, scope)?, self.pointer_to(Ty::VOID));
                let value = self.explicit_cast(CastKind::CStyle, untyped, operand, pos)?;
                self.after_hints(hints, value, scope)?
            }
            ("launder", [pointer]) => {
                self.value(pointer, scope).and_then(|value| self.rvalue(value))?
            }
            ("addressof", [object]) => {
                self.value(object, scope).and_then(|value| self.address_of(value))?
            }
            ("LINE", []) => self.int_value(caller.line.into(), Ty::INT, pos),
            ("FILE", []) => {
                let path = self.unit.tokens.presumed_path(caller);
                let name = self.string_value(path.as_os_str().as_encoded_bytes(), pos);
                self.rvalue(name)?
            }
            // These are hints.
            ("assume" | "unreachable", _) => self.void_value(Vec::new(), pos),
            ("prefetch", [address, ..]) => {
                let address = self.operand(address, scope)?;
                self.explicit_cast(CastKind::Static, Ty::VOID, address, pos)?
            }
            ("constant_p", [operand]) => {
                let known = self.in_constant_expression(|sema| {
                    let value = sema.value(operand, scope)?;
                    sema.evaluate(&value.code)
                });
                self.int_value(known.is_ok().into(), Ty::INT, pos)
            }
            ("is_constant_evaluated", []) => {
                let truth = self.ir_type(Ty::BOOL);
                Value::prvalue(
                    Ty::BOOL,
                    ir::Expr::builtin(pos, truth, ir::Intrinsic::IsConstantEvaluated, Vec::new()),
                )
            }
            ("inf" | "huge_val", _) => self.float_value(f64::INFINITY, Ty::DOUBLE, pos),
            ("infl" | "huge_vall", _) => self.float_value(f64::INFINITY, long_double, pos),
            ("inff" | "huge_valf", _) => self.float_value(f64::INFINITY, Ty::FLOAT, pos),
            ("nan" | "nans", [payload]) => self.nan(Ty::DOUBLE, name == "nans", payload)?,
            ("nanl" | "nansl", [payload]) => self.nan(long_double, name == "nansl", payload)?,
            ("nanf" | "nansf", [payload]) => self.nan(Ty::FLOAT, name == "nansf", payload)?,
            _ => return Ok(None),
        }))
    }

    /// Arguments that are only hints still have their effects.
    fn after_hints(&mut self, hints: &[ast::Expr], value: Value, scope: ScopeId) -> Result<Value> {
        let mut effects = Vec::new();
        for hint in hints {
            self.value(hint, scope).and_then(|it| self.discard(it, &mut effects))?;
        }
        Ok(self.value_after(effects, value))
    }

    /// A literal of the IR is the plain quiet NaN, so any other is made from its bits. nvcc's
    /// signalling one is the quiet one with a payload of 1.
    fn nan(&mut self, ty: Ty, is_signalling: bool, payload: &ast::Expr) -> Result<Value> {
        let pos = payload.pos;
        if !matches!(&payload.kind, ExprKind::String(text) if matches!(&text[..], b"" | b"0")) {
            return unsupported(pos, "a NaN with a payload");
        }
        if !is_signalling {
            return Ok(self.float_value(f64::NAN, ty, pos));
        }
        let bits = match ty.is(Ty::FLOAT) {
            true => self.int_value(0x7fc0_0001, Ty::UNSIGNED, pos),
            false => self.int_value(0x7ff8_0000_0000_0001, Ty::SIZE, pos),
        };
        let bits = self.materialize(bits)?;
        Ok(Value::prvalue(ty, self.place_at_offset(bits.code, 0, ty)))
    }

    pub(super) fn trait_value(
        &mut self,
        name: &str,
        arguments: &[Argument],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Value> {
        let ("__builtin_bit_cast", [ty, Argument::Expr(source)]) = (name, arguments) else {
            let holds = self.boolean_trait(name, arguments, pos, scope)?;
            return Ok(self.int_value(holds.into(), Ty::BOOL, pos));
        };
        let (to, source) = (self.type_of_argument(ty, scope)?, self.value(source, scope)?);
        if self.size_and_align(to, pos)?.0 != self.size_and_align(source.ty, pos)?.0 {
            return invalid(pos, "a bit cast needs two types of one size");
        }
        let source = self.materialize(source)?;
        Ok(Value::new(to, Category::Prvalue, self.place_at_offset(source.code, 0, to)))
    }

    /// `__real__ z` is the field `__real_part` of the class that stands for `_Complex`.
    pub(super) fn complex_part(&mut self, op: &str, number: Value) -> Result<Value> {
        let name = format!("{}_part", op.trim_end_matches('_'));
        match self
            .class_of(number.ty)
            .map(|class| self.lookup_member(class, &name, LookupKind::Anything))
            .transpose()?
            .flatten()
        {
            Some(Entity::Field(class, field)) => self.field_value(number, class, field),
            _ => invalid(number.pos(), format!("`{op}` needs a complex number")),
        }
    }

    /// GNU's `__alignof__` of a variable or a field goes by its declaration.
    pub(super) fn declared_alignment(
        &mut self,
        object: &ast::Expr,
        scope: ScopeId,
    ) -> Result<Option<u64>> {
        let entity = match &object.kind {
            ExprKind::Parenthesized(inner) => return self.declared_alignment(inner, scope),
            ExprKind::Name(name) => self.resolve_name(name, scope, LookupKind::Anything)?.entity,
            ExprKind::Member { object, is_arrow, name } => {
                let whole =
                    self.unevaluated(|sema| sema.member_object(object, *is_arrow, scope))?;
                let Some(class) = self.class_of(whole.ty) else { return Ok(None) };
                self.resolve_member_name(class, name, scope)?.entity
            }
            _ => return Ok(None),
        };
        Ok(match entity {
            Entity::Local(local) => local.align,
            Entity::Variable(variable) => self.variable_alignment(variable)?,
            Entity::Field(class, field) => {
                let (fields, layout) = (self.fields(class)?, self.layout(class, object.pos)?);
                fields.iter().position(|it| it.pos == field).map(|index| layout.fields[index].align)
            }
            _ => None,
        })
    }

    pub(super) fn offset_of(
        &mut self,
        ty: &ast::Type,
        member: &ast::Expr,
        scope: ScopeId,
    ) -> Result<Value> {
        let ty = self.concrete_type(ty, scope)?;
        let offset = self.in_constant_expression(|sema| {
            let null = ir::Expr::new(member.pos, sema.ir_pointer(ty), ir::ExprKind::Zero);
            let whole = sema.pointee_value(null, ty, Category::Lvalue);
            let part = sema.designated(whole, member, scope)?;
            let address = sema.address_of(part)?;
            let offset = sema.cast_scalar(address, Ty::SIZE, false);
            sema.evaluate(&offset.code)
        })?;
        Ok(Value::prvalue(Ty::SIZE, offset))
    }

    /// The part of an object that `a.b[1]` means.
    fn designated(&mut self, whole: Value, member: &ast::Expr, scope: ScopeId) -> Result<Value> {
        let (object, name) = match &member.kind {
            ExprKind::Subscript(array, index) => {
                let (array, index) =
                    (self.designated(whole, array, scope)?, self.operand(index, scope)?);
                return self.builtin_binary("[]", array.into(), index, member.pos);
            }
            ExprKind::Member { object, name, is_arrow: false } => {
                (self.designated(whole, object, scope)?, name)
            }
            ExprKind::Name(name) => (whole, name),
            _ => return invalid(member.pos, "expected a field"),
        };
        let found = match (self.class_of(object.ty), &name.segments[0].word) {
            (Some(class), ast::Word::Plain(word)) => {
                self.lookup_member(class, word, LookupKind::Anything)?
            }
            _ => None,
        };
        match found {
            Some(Entity::Field(class, field)) => self.field_storage(object, class, field),
            _ => invalid(member.pos, "expected a field"),
        }
    }
}
