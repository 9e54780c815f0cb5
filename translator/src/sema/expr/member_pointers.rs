//! Pointers to members. One to a field holds its offset plus one, so that null is zero; one to a
//! method holds the method's address, and above that the offset of the method's class. The host holds them differently, so they may not lie in a
//! class, behind a pointer or among a kernel's parameters.

use super::{Category, Operand, Value};
use crate::front::token::Pos;
use crate::ir::BinaryOp;
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::error::{Result, invalid};
use crate::sema::functions::InstanceId;
use crate::sema::types::{Signature, Ty, TypeKind};

/// The bits that a function's address takes.
const TAG_BITS: i128 = 32;

impl Sema<'_> {
    /// The class that a pointer to a member looks into, and the member's type.
    pub(in crate::sema) fn member_pointer(&self, ty: Ty) -> Option<(ClassId, Ty)> {
        match *self.kind(ty) {
            TypeKind::MemberPointer { class, member } => Some((self.class_of(class)?, member)),
            _ => None,
        }
    }

    /// `&C::field`
    pub(in crate::sema) fn field_pointer(
        &mut self,
        class: ClassId,
        field: Pos,
        pos: Pos,
    ) -> Result<Value> {
        let (member, owner) = (self.field_at(class, field)?.ty, self.class_type(class));
        let ty = self.intern(TypeKind::MemberPointer { class: owner, member });
        if self.body.is_unevaluated {
            return Ok(self.placeholder(ty, pos));
        }
        let index = self.fields(class)?.iter().position(|it| it.pos == field).unwrap_or_default();
        let slot = self.layout(class, pos)?.fields[index];
        if slot.bits.is_some() || self.reference(member).is_some() {
            return invalid(pos, "a bit-field or a reference has no pointer to it");
        }
        Ok(self.int_value(i128::from(slot.offset) + 1, ty, pos))
    }

    /// A pointer to a member of `from`, as one of type `to` that looks into `target`. One of the
    /// two classes is a base of the other.
    pub(super) fn moved_member_pointer(
        &mut self,
        pointer: Value,
        from: ClassId,
        target: ClassId,
        to: Ty,
    ) -> Result<Value> {
        let (pos, is_method) = (pointer.pos(), self.callee_signature(to).is_some());
        let (base, derived, sign) = match self.base_path(target, from)? {
            Some(_) => (from, target, 1),
            None => (target, from, -1),
        };
        self.check_base_access(derived, base, pos)?;
        if self.body.is_unevaluated {
            return Ok(self.placeholder(to, pos));
        }
        let path = self.base_path(derived, base)?.unwrap_or_default();
        let offset = sign * i128::from(self.base_offset(derived, &path, pos)?);
        let step =
            self.int_code(if is_method { offset << TAG_BITS } else { offset }, Ty::LONG, pos);
        let (own, mut effects) = (self.cast_scalar(pointer, Ty::LONG, true), Vec::new());
        let own = Value::prvalue(Ty::LONG, self.save_in_local("member", own.code, &mut effects));
        let moved = own.code.clone().binary(BinaryOp::Add, step);
        let code = self.truth(own.clone().into())?.code.select(moved, own.code);
        Ok(self.cast_scalar(Value::prvalue(Ty::LONG, code.after(effects)), to, true))
    }

    /// `&C::method`, of type `ty`.
    pub(super) fn method_pointer(&mut self, method: InstanceId, ty: Ty, pos: Pos) -> Result<Value> {
        let function = self.with_object_parameter(ty, pos)?;
        let address = self.function_address(method, function, pos)?;
        Ok(self.int_value(address, ty, pos))
    }

    /// The function type of a pointer to a method, with `this` as its first parameter. That is
    /// untyped, as the method may be of another class than the pointer's.
    fn with_object_parameter(&mut self, ty: Ty, pos: Pos) -> Result<Ty> {
        let method = self.member_pointer(ty).and_then(|(_, member)| self.signature_of(member));
        let Some(signature) = method else {
            return invalid(pos, "expected a pointer to a method");
        };
        let object = self.pointer_to(Ty::VOID.with(signature.qualifiers));
        let parameters = [vec![object], signature.parameters.clone()].concat();
        Ok(self.intern(TypeKind::Function(Signature { parameters, ..(*signature).clone() }.into())))
    }

    /// The object on the left of `.*` or `->*`, as the class that the pointer looks into.
    fn object_under(&mut self, op: &str, left: Value, pointer: &Value) -> Result<(Value, Ty)> {
        let pos = pointer.pos();
        let Some((class, member)) = self.member_pointer(pointer.ty) else {
            return invalid(
                pos,
                format!("`{op}` needs a pointer to a member, not a `{}`", self.spell(pointer.ty)),
            );
        };
        let object = if op == "->*" { self.builtin_unary("*", left, false, pos)? } else { left };
        if let Some(own) = self.class_of(object.ty) {
            self.check_base_access(own, class, pos)?;
        }
        let object = self.as_class(object, class)?;
        Ok((self.materialize(object)?, member))
    }

    /// `object.*pointer`, where that is a field.
    pub(super) fn through_field_pointer(
        &mut self,
        op: &str,
        left: Value,
        pointer: Value,
    ) -> Result<Value> {
        let pos = pointer.pos();
        let (object, member) = self.object_under(op, left, &pointer)?;
        if self.signature_of(member).is_some() {
            return invalid(pos, "a method must be called");
        }
        let (ty, category) = (member.plus(object.ty.cv), object.category);
        let one = self.int_value(1, Ty::LONG, pos);
        let offset =
            self.arithmetic(BinaryOp::Subtract, Value::prvalue(Ty::LONG, pointer.code), one, pos)?;
        let first = self.place_at_offset(object.code, 0, Ty::CHAR.with(ty.cv));
        let start = self.address_of_place(first, ty.cv).binary(BinaryOp::Add, offset.code);
        let byte = self.pointee_value(start, Ty::CHAR, Category::Lvalue);
        Ok(Value::new(ty, category, self.place_at_offset(byte.code, 0, ty)))
    }

    /// `(object.*pointer)(arguments)`
    pub(super) fn call_member_pointer(
        &mut self,
        op: &str,
        left: Value,
        pointer: Value,
        mut arguments: Vec<Operand>,
    ) -> Result<Value> {
        let pos = pointer.pos();
        let (object, member) = self.object_under(op, left.clone(), &pointer)?;
        if self.signature_of(member).is_none() {
            let field = self.through_field_pointer(op, left, pointer)?;
            return self.call_operand(field.into(), arguments, pos);
        }
        let function = self.with_object_parameter(pointer.ty, pos)?;
        let (mut effects, bytes) = (Vec::new(), self.pointer_to(Ty::CHAR.with(object.ty.cv)));
        let address = self.address_of(object).map(|it| self.cast_scalar(it, bytes, false))?;
        let (mut address, mut whole) =
            (address.code, self.cast_scalar(pointer, Ty::LONG, true).code);
        if !self.body.is_unevaluated {
            address = self.save_in_local("object", address, &mut effects);
            whole = self.save_in_local("method", whole, &mut effects);
        }
        let [bits, mask] =
            [TAG_BITS, (1 << TAG_BITS) - 1].map(|it| self.int_code(it, Ty::LONG, pos));
        let address =
            address.binary(BinaryOp::Add, whole.clone().binary(BinaryOp::ShiftRight, bits));
        arguments.insert(0, Value::prvalue(bytes, address).into());
        let tag = Value::prvalue(Ty::LONG, whole.binary(BinaryOp::BitAnd, mask));
        let callee = Value::lvalue(function, self.cast_scalar(tag, Ty::SIZE, true).code);
        let result = self.call_operand(callee.into(), arguments, pos)?;
        Ok(self.value_after(effects, result))
    }
}
