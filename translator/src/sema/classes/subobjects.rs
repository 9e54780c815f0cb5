//! Reaches the bases and fields of an object.

use super::layout::Slot;
use super::{Base, ClassId, Placement};
use crate::front::token::Pos;
use crate::ir::{self, BinaryOp, ExprKind};
use crate::sema::Sema;
use crate::sema::error::{Result, invalid};
use crate::sema::expr::{Category, Value};
use crate::sema::types::Ty;

impl Sema<'_> {
    /// The object of type `to` that lies `offset` bytes from a place.
    pub(in crate::sema) fn place_at_offset(
        &mut self,
        place: ir::Expr,
        offset: i128,
        to: Ty,
    ) -> ir::Expr {
        let pos = place.pos;
        let mut pointer = self.address_of_place(place, to.cv);
        if offset != 0 {
            let bytes = self.ir_pointer(Ty::CHAR.with(to.cv));
            let (start, offset) =
                (self.ir_cast(pointer, bytes, false), self.int_code(offset, Ty::LONG, pos));
            pointer = ir::Expr::new(
                pos,
                bytes,
                ExprKind::Binary(BinaryOp::Add, start.into(), offset.into()),
            );
        }
        let target = self.ir_pointer(to);
        let pointer = self.ir_cast(pointer, target, false);
        self.dereference(pointer)
    }

    fn slot_place(&mut self, object: ir::Expr, slot: Slot, ty: Ty) -> ir::Expr {
        let (Some(index), ir::Type::Record(record)) = (slot.index, self.module.types[object.ty])
        else {
            return self.place_at_offset(object, slot.offset.into(), ty);
        };
        let object = self.as_place(object);
        ir::Expr::new(
            object.pos,
            self.module.records[record].fields[index].ty,
            ExprKind::Field(object.into(), index),
        )
    }

    /// One direct base of an object.
    pub(in crate::sema) fn direct_base(
        &mut self,
        object: Value,
        class: ClassId,
        index: usize,
    ) -> Result<Value> {
        let Base { class: base, is_virtual, .. } = self.bases(class)?[index];
        if is_virtual {
            return self.virtual_base(object, class, base);
        }
        let (ty, pos) = (self.class_type(base).with(object.ty.cv), object.pos());
        let object = self.materialize(object)?;
        let (code, placement) = if self.body.is_unevaluated {
            (self.placeholder(ty, pos).code, None)
        } else {
            let slot = self.layout(class, pos)?.bases[index];
            let inside = |own: Placement| Placement { offset: own.offset + slot.offset, ..own };
            (self.slot_place(object.code, slot, ty), object.placement.map(inside))
        };
        Ok(Value { placement, ..Value::new(ty, object.category, code).keeping(object.temporaries) })
    }

    /// An object as itself, as one of its bases, or as one of its anonymous members.
    pub(in crate::sema) fn as_class(&mut self, object: Value, wanted: ClassId) -> Result<Value> {
        let own = self.class_of(object.ty);
        if let Some((outer, pos)) = self.anonymous_within(wanted).filter(|_| own != Some(wanted)) {
            return self.field_value(object, outer, pos);
        }
        let path = own.map(|class| self.base_path(class, wanted)).transpose()?.flatten();
        let (Some(mut class), Some(mut path)) = (own, path) else {
            return invalid(
                object.pos(),
                format!("a `{}` is not a `{}`", self.spell(object.ty), self.spell_class(wanted)),
            );
        };
        let mut object = object;
        if let Some((steps, base)) = self.last_virtual_base(class, &path)? {
            (object, class) = (self.virtual_base(object, class, base)?, base);
            path.drain(..steps);
        }
        for index in path {
            object = self.direct_base(object, class, index)?;
            class = self.bases(class)?[index].class;
        }
        Ok(object)
    }

    /// The last virtual base on a path, and how many steps lead to it.
    fn last_virtual_base(
        &mut self,
        mut class: ClassId,
        path: &[usize],
    ) -> Result<Option<(usize, ClassId)>> {
        let mut last = None;
        for (step, &index) in path.iter().enumerate() {
            let base = self.bases(class)?[index];
            class = base.class;
            last = base.is_virtual.then_some((step + 1, class)).or(last);
        }
        Ok(last)
    }

    /// Whether a base may have another address than its object.
    pub(in crate::sema) fn base_moves(
        &mut self,
        derived: ClassId,
        path: &[usize],
        pos: Pos,
    ) -> Result<bool> {
        Ok(!self.body.is_unevaluated
            && (self.last_virtual_base(derived, path)?.is_some()
                || self.base_offset(derived, path, pos)? != 0))
    }

    /// How far into a class one of its bases lies.
    pub(in crate::sema) fn base_offset(
        &mut self,
        derived: ClassId,
        path: &[usize],
        pos: Pos,
    ) -> Result<u64> {
        if self.last_virtual_base(derived, path)?.is_some() {
            return invalid(pos, "this conversion cannot go through a virtual base");
        }
        let (mut class, mut offset) = (derived, 0);
        for &index in path {
            offset += self.layout(class, pos)?.bases[index].offset;
            class = self.bases(class)?[index].class;
        }
        Ok(offset)
    }

    /// The storage of a field: for a reference, the pointer.
    pub(in crate::sema) fn field_storage(
        &mut self,
        object: Value,
        class: ClassId,
        field: Pos,
    ) -> Result<Value> {
        let pos = object.pos();
        let object = self.as_class(object, class)?;
        let object = self.materialize(object)?;
        let declared = self.field_at(class, field)?;
        let mut cv = object.ty.cv;
        cv.is_const &= !declared.is_mutable;
        let ty = self.qualify(declared.ty, cv);
        let mut is_packed = object.is_packed;
        let (code, bit_field) = if self.body.is_unevaluated {
            let bits = declared.bit_width.map(|width| super::BitField { first: 0, width });
            (ir::Expr::new(pos, self.ir_type(ty), ExprKind::Zero), bits)
        } else {
            let index =
                self.fields(class)?.iter().position(|it| it.pos == field).unwrap_or_default();
            let slot = self.layout(class, pos)?.fields[index];
            is_packed |= slot.is_packed;
            (self.slot_place(object.code, slot, ty), slot.bits)
        };
        Ok(Value {
            bit_field,
            is_packed,
            declared: Some(declared.ty),
            ..Value::new(ty, object.category, code).keeping(object.temporaries)
        })
    }

    pub(in crate::sema) fn field_value(
        &mut self,
        object: Value,
        class: ClassId,
        field: Pos,
    ) -> Result<Value> {
        let storage = self.field_storage(object, class, field)?;
        Ok(match self.reference(storage.ty) {
            Some((referent, _)) => Value {
                declared: storage.declared,
                ..self.pointee_value(storage.code, referent, Category::Lvalue)
            },
            None => storage,
        })
    }
}
