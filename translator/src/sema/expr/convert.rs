//! Makes the code of implicit conversions, and binds references.

use super::{Category, Init, Operand, Value};
use crate::front::ast::{self, ReferenceKind};
use crate::ir::{self, BinaryOp};
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::error::{Result, invalid};
use crate::sema::functions::{Conversion, InstanceId};
use crate::sema::names::ScopeId;
use crate::sema::types::{CONST, Ty};

impl Sema<'_> {
    pub(in crate::sema) fn convert(&mut self, operand: Operand, to: Ty) -> Result<Value> {
        let pos = operand.pos();
        self.initialize(to, Init::Copy(operand), pos)
    }

    pub(super) fn cannot_convert<T>(
        &self,
        from: &Operand,
        to: Ty,
        is_ambiguous: bool,
    ) -> Result<T> {
        let (pos, from, to) = (from.pos(), self.describe(from), self.spell(to));
        match is_ambiguous {
            true => {
                invalid(pos, format!("there is more than one way to convert `{from}` to `{to}`"))
            }
            false => invalid(pos, format!("cannot convert `{from}` to `{to}`")),
        }
    }

    pub(super) fn convert_scalar(
        &mut self,
        operand: Operand,
        to: Ty,
        is_direct: bool,
    ) -> Result<Value> {
        let value = match operand {
            Operand::List(pos, _) => return self.initialize(to, Init::Copy(operand), pos),
            Operand::Functions(ref set) => match self.function_for_target(set, to)? {
                Some(function) => self.function_value(function, set)?,
                None => return self.cannot_convert(&operand, to, false),
            },
            other => self.operand_value(other)?,
        };
        if let Some(target) = self.lambda_as_function(value.ty, to)? {
            let address =
                self.function_address(target, self.pointee(to).unwrap_or(to), value.pos())?;
            let (pointer, mut effects) = (self.int_value(address, to, value.pos()), Vec::new());
            // Making a closure that captures nothing has no effect.
            let is_called = &mut |it: &ir::Expr| matches!(it.kind, ir::ExprKind::Call(..));
            if value.built_in.is_none() || value.code.contains(is_called) {
                self.discard(value, &mut effects)?;
            }
            return Ok(self.value_after(effects, pointer));
        }
        if let Some(class) = self.class_of(value.ty) {
            let operand = value.into();
            return match self.user_conversion(&operand, to, is_direct)? {
                Some(Conversion::User(Some(via), _)) => {
                    let converted = self.apply_user_conversion(via, operand, class)?;
                    self.convert_scalar(converted.into(), to, false)
                }
                other => self.cannot_convert(&operand, to, other.is_some()),
            };
        }
        let is_null_test = is_direct && value.ty.is(Ty::NULLPTR) && to.is(Ty::BOOL);
        if !is_null_test && self.standard_conversion(&value, to)?.is_none() {
            return self.cannot_convert(&value.into(), to, false);
        }
        let value = self.rvalue(value)?;
        if let (Some((base, _)), Some((derived, _))) =
            (self.member_pointer(value.ty), self.member_pointer(to))
            && base != derived
        {
            return self.moved_member_pointer(value, base, derived, to);
        }
        let classes =
            |sema: &Self, ty: Ty| sema.pointee(ty).and_then(|pointee| sema.class_of(pointee));
        match (classes(self, value.ty), classes(self, to)) {
            (Some(derived), Some(base)) if derived != base => {
                self.pointer_to_base(value, derived, base, to)
            }
            _ => Ok(self.cast_scalar(value, to, true)),
        }
    }

    fn pointer_to_base(
        &mut self,
        pointer: Value,
        derived: ClassId,
        base: ClassId,
        to: Ty,
    ) -> Result<Value> {
        self.check_base_access(derived, base, pointer.pos())?;
        let path = self.base_path(derived, base)?.unwrap_or_default();
        let moves = self.base_moves(derived, &path, pointer.pos())?;
        self.adjust_pointer(pointer, to, moves, |sema, object| sema.as_class(object, base))
    }

    /// A pointer to a part or the whole of what another points to. A null one stays null.
    pub(super) fn adjust_pointer(
        &mut self,
        pointer: Value,
        to: Ty,
        moves: bool,
        adjust: impl FnOnce(&mut Self, Value) -> Result<Value>,
    ) -> Result<Value> {
        let (pos, pointee) = (pointer.pos(), self.pointee(pointer.ty).unwrap_or(Ty::VOID));
        let may_be_null = moves && !matches!(pointer.code.kind, ir::ExprKind::AddressOf(_));
        let mut effects = Vec::new();
        let source = if may_be_null {
            self.save_in_local("pointer", pointer.code, &mut effects)
        } else {
            pointer.code
        };
        let object = self.pointee_value(source.clone(), pointee, Category::Lvalue);
        let object = adjust(self, object)?;
        let address = self.address_of(object)?;
        let address = self.cast_scalar(address, to, true);
        if !may_be_null {
            return Ok(address);
        }
        let null = self.zero_code(pointer.ty, pos);
        let is_set = source.compare(self.ir_type(Ty::BOOL), BinaryOp::NotEqual, null);
        Ok(Value::prvalue(to, is_set.select(address.code, self.zero_code(to, pos)).after(effects)))
    }

    /// Calls a conversion function, or a constructor of `class`.
    pub(super) fn apply_user_conversion(
        &mut self,
        via: InstanceId,
        operand: Operand,
        class: ClassId,
    ) -> Result<Value> {
        let pos = operand.pos();
        if self.decl_of(via).is_constructor() {
            return self.call_constructor(class, via, vec![operand], pos);
        }
        let object = self.operand_value(operand)?;
        self.call_instance(via, Some(object), Vec::new(), true, pos)
    }

    /// A `const` reference parameter gets a copy of a packed field, as under g++, since the callee
    /// counts on its alignment.
    pub(super) fn aligned_argument(&mut self, argument: Operand, parameter: Ty) -> Result<Operand> {
        match (argument, self.reference(parameter)) {
            (Operand::Value(value), Some((referent, _)))
                if value.is_packed
                    && value.ty.is(referent)
                    && referent.cv == CONST
                    && self.array(referent).is_none()
                    && !self.is_passed_by_address(referent)? =>
            {
                let value = Value { is_packed: false, ..value };
                self.convert(value.into(), referent.unqualified()).map(Operand::from)
            }
            (argument, _) => Ok(argument),
        }
    }

    /// The object that a reference of type `to` refers to.
    pub(in crate::sema) fn bind_reference(
        &mut self,
        operand: Operand,
        to: Ty,
        is_direct: bool,
    ) -> Result<Value> {
        let (referent, kind) = self.reference(to).unwrap_or((to, ReferenceKind::Lvalue));
        let category =
            if kind == ReferenceKind::Lvalue { Category::Lvalue } else { Category::Xvalue };
        let conversion = match &operand {
            Operand::Value(value)
                if is_direct
                    && self.class_of(value.ty).is_some()
                    && self.distance_to_base(value.ty, referent)?.is_none() =>
            {
                self.user_conversion(&operand, to, true)?
            }
            _ => self.implicit_conversion(&operand, to, true)?,
        };
        let object = match (operand, conversion) {
            (operand, None) => return self.cannot_convert(&operand, to, false),
            (Operand::Value(value), _)
                if self.direct_binding(&value, referent, kind)?.is_some() =>
            {
                match self.class_of(referent) {
                    Some(class) => {
                        if let Some(derived) = self.class_of(value.ty) {
                            self.check_base_access(derived, class, value.pos())?;
                        }
                        self.as_class(value, class)?
                    }
                    None => value,
                }
            }
            (Operand::Functions(set), _)
                if let Some(function) = self.function_of_type(&set, referent)? =>
            {
                self.function_value(function, &set)?
            }
            (operand @ Operand::Value(_), Some(Conversion::User(Some(via), _)))
                if !self.decl_of(via).is_constructor() =>
            {
                let (pos, object) = (operand.pos(), self.operand_value(operand)?);
                let converted = self.call_instance(via, Some(object), Vec::new(), true, pos)?;
                return self.bind_reference(converted.into(), to, false);
            }
            (operand, _) => self.convert(operand, referent.unqualified())?,
        };
        let object = self.materialize(object)?;
        Ok(Value::new(referent, category, object.code).keeping(object.temporaries))
    }

    /// A condition: explicit conversions to `bool` count.
    pub(in crate::sema) fn truth(&mut self, operand: Operand) -> Result<Value> {
        self.convert_scalar(operand, Ty::BOOL, true)
    }

    pub(in crate::sema) fn condition(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<Value> {
        let operand = self.operand(expr, scope)?;
        self.truth(operand)
    }

    /// The scalar types that a value is, or that its conversion functions give.
    pub(in crate::sema) fn scalar_types(&mut self, value: &Value) -> Result<Vec<Ty>> {
        let Some(class) = self.class_of(value.ty) else { return Ok(vec![self.decayed(value.ty)]) };
        let mut types = Vec::from_iter(self.lambda_pointer_type(class)?);
        for decl in self.conversion_functions(class)? {
            if !self.decls[decl].is_template() && !self.decls[decl].flags.is_explicit {
                let instance = self.plain_instance(decl)?;
                if !self.is_eligible(decl)? || self.is_explicit(instance)? {
                    continue;
                }
                let result = self.result_of(instance, value.pos())?;
                let ty = self.decayed(self.without_reference(result));
                types.extend((self.is_scalar(ty) && !types.contains(&ty)).then_some(ty));
            }
        }
        Ok(types)
    }

    /// Reads a value as a scalar. A class must convert to exactly one kind.
    pub(in crate::sema) fn as_scalar(&mut self, value: Value) -> Result<Value> {
        match self.scalar_types(&value)?[..] {
            [only] if self.is_scalar(only) => self.convert_scalar(value.into(), only, false),
            _ => invalid(
                value.pos(),
                format!("expected a number, found a `{}`", self.spell(value.ty)),
            ),
        }
    }
}
