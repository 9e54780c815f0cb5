//! Explicit casts.

use super::{Category, Init, Operand, Value};
use crate::front::ast::{CastKind, ReferenceKind};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::error::{Recover, Result, invalid, unsupported};
use crate::sema::types::{Ty, includes};

impl Sema<'_> {
    pub(in crate::sema) fn explicit_cast(
        &mut self,
        kind: CastKind,
        to: Ty,
        operand: Operand,
        pos: Pos,
    ) -> Result<Value> {
        if kind == CastKind::Dynamic {
            return unsupported(pos, "`dynamic_cast`");
        }
        if to.is(Ty::VOID) {
            let (value, mut effects) = (self.operand_value(operand)?, Vec::new());
            self.discard(value, &mut effects)?;
            return Ok(self.void_value(effects, pos));
        }
        if self.class_of(to).is_some() {
            return Ok(Value { ty: to, ..self.initialize(to, Init::Direct(vec![operand]), pos)? });
        }
        let value = match operand {
            Operand::Functions(ref set)
                if let Some(function) = self.function_for_target(set, to)? =>
            {
                let own = self.overload_set_type(function, set)?;
                if self.member_pointer(own).is_none() {
                    return self.convert(operand, to);
                }
                self.convert(operand, own)?
            }
            other => self.operand_value(other)?,
        };
        let from = value.ty;
        let cast = match self.reference(to) {
            Some((referent, reference)) => {
                self.cast_to_reference(kind, to, referent, reference, value)?
            }
            None => self.cast_to_scalar(kind, to.unqualified(), value)?,
        };
        cast.map_or_else(
            || invalid(pos, format!("cannot cast `{}` to `{}`", self.spell(from), self.spell(to))),
            Ok,
        )
    }

    fn cast_to_reference(
        &mut self,
        kind: CastKind,
        to: Ty,
        referent: Ty,
        reference: ReferenceKind,
        value: Value,
    ) -> Result<Option<Value>> {
        let category =
            if reference == ReferenceKind::Lvalue { Category::Lvalue } else { Category::Xvalue };
        let value = if value.constant_place.is_some() { self.materialize(value)? } else { value };
        let is_object = value.category != Category::Prvalue && value.bit_field.is_none();
        let may_convert = matches!(kind, CastKind::Static | CastKind::CStyle);
        if is_object
            && may_convert
            && (kind == CastKind::CStyle || includes(referent.cv, value.ty.cv))
            && let Some(related) = self.within_hierarchy(value.clone(), referent)?
        {
            self.check_hierarchy_cast(kind, value.ty, referent, value.pos())?;
            return Ok(Some(related.with_category(category).keeping(value.temporaries)));
        }
        if may_convert
            && let Some(bound) = self.bind_reference(value.clone().into(), to, true).if_valid()?
        {
            return Ok(Some(bound));
        }
        if kind == CastKind::Static || (!is_object && self.class_of(value.ty).is_none()) {
            return Ok(None);
        }
        let object = self.materialize(value)?;
        let code = self.place_at_offset(object.code, 0, referent);
        Ok(Some(Value::new(referent, category, code).keeping(object.temporaries)))
    }

    /// An object as itself, as a base, or as the derived object of which it is a base.
    fn within_hierarchy(&mut self, object: Value, to: Ty) -> Result<Option<Value>> {
        let (pos, category) = (object.pos(), object.category);
        let code = match (self.class_of(object.ty), self.class_of(to)) {
            _ if object.ty.is(to) && object.ty.cv.is_volatile == to.cv.is_volatile => object.code,
            _ if object.ty.is(to) => self.place_at_offset(object.code, 0, to),
            (Some(from), Some(target)) if self.base_path(from, target)?.is_some() => {
                self.as_class(object, target)?.code
            }
            (Some(from), Some(target)) if let Some(path) = self.base_path(target, from)? => {
                let offset = if self.body.is_unevaluated {
                    0
                } else {
                    self.base_offset(target, &path, pos)?
                };
                self.place_at_offset(object.code, -i128::from(offset), to)
            }
            _ => return Ok(None),
        };
        Ok(Some(Value::new(to, category, code)))
    }

    fn cast_to_scalar(&mut self, kind: CastKind, to: Ty, value: Value) -> Result<Option<Value>> {
        let may_convert = matches!(kind, CastKind::Static | CastKind::CStyle);
        if self.class_of(value.ty).is_some() {
            return may_convert.then(|| self.convert_scalar(value.into(), to, true)).transpose();
        }
        let value = self.rvalue(value)?;
        if may_convert
            && let Some(((from, own), (target, wanted))) =
                self.member_pointer(value.ty).zip(self.member_pointer(to))
        {
            if from != target
                && self.without_noexcept(own) == self.without_noexcept(wanted)
                && self.base_path(from, target)?.is_some()
            {
                return self.moved_member_pointer(value, from, target, to).map(Some);
            }
            return self.convert_scalar(value.into(), to, true).map(Some);
        }
        if self.unevaluated_substitution().is_some() && self.is_forbidden_cast(kind, value.ty, to) {
            return Ok(None);
        }
        let is_number = |ty: Ty| ty.is_arithmetic() || self.enum_of(ty).is_some();
        let is_pointer = |ty: Ty| self.pointee(ty).is_some() || ty.is(Ty::NULLPTR);
        let is_whole = |ty: Ty| is_number(ty) && !ty.is_floating();
        let is_valid = match (self.pointee(value.ty), self.pointee(to)) {
            (Some(from), Some(target)) => {
                if may_convert
                    && let Some(moves) = self.hierarchy_moves(from, target, value.pos())?
                {
                    self.check_hierarchy_cast(kind, from, target, value.pos())?;
                    let adjust = |sema: &mut Self, object: Value| {
                        Ok(sema.within_hierarchy(object.clone(), target)?.unwrap_or(object))
                    };
                    return self.adjust_pointer(value, to, moves, adjust).map(Some);
                }
                kind != CastKind::Static
                    || from.is(Ty::VOID)
                    || self.standard_conversion(&value, to)?.is_some()
            }
            _ if value.ty.is(to) => true,
            _ if is_number(value.ty) && is_number(to) => may_convert,
            _ if kind != CastKind::Static
                && (is_pointer(value.ty) && is_whole(to)
                    || is_whole(value.ty) && is_pointer(to)) =>
            {
                true
            }
            _ => {
                may_convert
                    && (self.standard_conversion(&value, to)?.is_some()
                        || value.ty.is(Ty::NULLPTR) && to.is(Ty::BOOL))
            }
        };
        Ok(is_valid.then(|| self.cast_scalar(value, to, false)))
    }

    /// What C++ forbids, though we could translate it.
    fn is_forbidden_cast(&self, kind: CastKind, from: Ty, to: Ty) -> bool {
        let bottom =
            |ty: Ty| std::iter::successors(Some(ty), |&it| self.pointee(it)).last().unwrap_or(ty);
        match (kind, self.pointee(from), self.pointee(to)) {
            (CastKind::Const, Some(_), Some(_)) => !bottom(from).is(bottom(to)),
            (CastKind::Const, ..) => true,
            (CastKind::Static | CastKind::Reinterpret, Some(own), Some(wanted)) => {
                !includes(wanted.cv, own.cv)
            }
            (_, Some(_), None) => {
                to.integer().is_some_and(|int| int.bits < 64)
                    && (kind == CastKind::Reinterpret || !to.is(Ty::BOOL))
            }
            _ => false,
        }
    }

    /// Whether two classes may lie apart, if one is a base of the other.
    fn hierarchy_moves(&mut self, a: Ty, b: Ty, pos: Pos) -> Result<Option<bool>> {
        let (Some(a), Some(b)) = (self.class_of(a), self.class_of(b)) else { return Ok(None) };
        for (derived, base) in [(a, b), (b, a)] {
            if let Some(path) = self.base_path(derived, base)?.filter(|path| !path.is_empty()) {
                return self.base_moves(derived, &path, pos).map(Some);
            }
        }
        Ok(None)
    }

    /// Only C's cast may go through a private base, and none may go down from a virtual one.
    fn check_hierarchy_cast(&mut self, kind: CastKind, from: Ty, to: Ty, pos: Pos) -> Result<()> {
        let (Some(from), Some(to), Some(_)) =
            (self.class_of(from), self.class_of(to), self.unevaluated_substitution())
        else {
            return Ok(());
        };
        let is_upward = self.base_path(from, to)?.is_some();
        let (derived, base) = if is_upward { (from, to) } else { (to, from) };
        if !is_upward && self.base_subobjects(derived, base)?.iter().any(|path| path[0] != derived)
        {
            return invalid(pos, "a cast cannot go down from a virtual base");
        }
        if kind == CastKind::Static { self.check_base_access(derived, base, pos) } else { Ok(()) }
    }
}
