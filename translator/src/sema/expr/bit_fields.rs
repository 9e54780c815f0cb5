//! Reads and writes bit-fields, which OpenCL lacks, by shifting and masking the bytes that hold them.

use super::Operand;
use super::Value;
use crate::front::token::Pos;
use crate::ir::{self, BinaryOp};
use crate::sema::Sema;
use crate::sema::classes::BitField;
use crate::sema::error::{Result, invalid};
use crate::sema::types::Ty;

/// The part of a bit-field that one byte holds.
struct Piece {
    byte: u64,
    /// Where it starts in the byte, and in the field.
    in_byte: u64,
    in_field: u64,
    mask: u64,
}

fn pieces(BitField { first, width }: BitField) -> impl Iterator<Item = Piece> {
    (first / 8..(first + width).div_ceil(8)).map(move |byte| {
        let (start, end) = (first.max(byte * 8), (first + width).min(byte * 8 + 8));
        Piece {
            byte,
            in_byte: start - byte * 8,
            in_field: start - first,
            mask: (1 << (end - start)) - 1,
        }
    })
}

impl Sema<'_> {
    /// The unsigned type in which a field's bits are put together.
    fn work_type(bits: BitField) -> Ty {
        if bits.width > 32 { Ty::SIZE } else { Ty::UNSIGNED }
    }

    fn with_constant(&mut self, left: Value, op: BinaryOp, right: u64) -> Result<Value> {
        if op.is_shift() && right == 0 {
            return Ok(left);
        }
        let (pos, right) = (left.pos(), self.int_value(right.into(), left.ty, left.pos()));
        self.arithmetic(op, left, right, pos)
    }

    fn byte_of(&mut self, bytes: &ir::Expr, piece: &Piece) -> Value {
        let index = self.int_code(piece.byte.into(), Ty::INT, bytes.pos);
        Value::lvalue(Ty::BYTE, bytes.clone().index(self.ir_type(Ty::BYTE), index))
    }

    /// The type to which a value is promoted. That of a bit-field goes by its width.
    pub(super) fn promotion_of(&mut self, value: &Value) -> Option<Ty> {
        match (value.bit_field.map(|bits| bits.width), value.ty.integer()) {
            (Some(..32), Some(_)) => Some(Ty::INT),
            (Some(32), Some(int)) => Some(if int.is_signed { Ty::INT } else { Ty::UNSIGNED }),
            _ => value.promotion.or_else(|| self.promoted(value.ty)),
        }
    }

    pub(super) fn read_bit_field(&mut self, field: Value) -> Result<Value> {
        let (pos, Some(bits)) = (field.pos(), field.bit_field) else { return Ok(field) };
        if self.body.is_unevaluated {
            return Ok(self.placeholder(field.ty, pos));
        }
        let (mut effects, work) = (Vec::new(), Self::work_type(bits));
        let bytes = self.hoist_effects(field.code, &mut effects);
        let bytes = self.stabilize(bytes, &mut effects);
        let mut whole: Option<Value> = None;
        for piece in pieces(bits) {
            let byte = self.byte_of(&bytes, &piece);
            let mut part = self.cast_scalar(byte, work, false);
            for (op, constant) in [
                (BinaryOp::ShiftRight, piece.in_byte),
                (BinaryOp::BitAnd, piece.mask),
                (BinaryOp::ShiftLeft, piece.in_field),
            ] {
                part = self.with_constant(part, op, constant)?;
            }
            whole = Some(whole.map_or(Ok(part.clone()), |whole| {
                self.arithmetic(BinaryOp::BitOr, whole, part, pos)
            })?);
        }
        let Some(mut whole) = whole else { return invalid(pos, "this bit-field has no bits") };
        let lowered = self.ir_type(field.ty);
        if matches!(self.module.types[lowered], ir::Type::Int(int) if int.is_signed) {
            let sign = 1 << (bits.width - 1);
            whole = self.with_constant(whole, BinaryOp::BitXor, sign)?;
            whole = self.with_constant(whole, BinaryOp::Subtract, sign)?;
            if self.module.size_of(lowered) > self.module.size_of(whole.code.ty) {
                whole = self.cast_scalar(whole, Ty::INT, false);
            }
        }
        let value = self.cast_scalar(whole, field.ty, false);
        Ok(self.value_after(effects, value))
    }

    /// Gives the field again.
    pub(super) fn write_bit_field(&mut self, field: Value, value: Value) -> Result<Value> {
        let (pos, Some(bits), false) = (field.pos(), field.bit_field, self.body.is_unevaluated)
        else {
            return Ok(field);
        };
        let (mut effects, work) = (Vec::new(), Self::work_type(bits));
        let value = self.cast_scalar(value, work, false);
        let value = Value::prvalue(work, self.save_in_local("bits", value.code, &mut effects));
        let bytes = self.stabilize(field.code.clone(), &mut effects);
        for piece in pieces(bits) {
            let mut part = value.clone();
            for (op, constant) in [
                (BinaryOp::ShiftRight, piece.in_field),
                (BinaryOp::BitAnd, piece.mask),
                (BinaryOp::ShiftLeft, piece.in_byte),
            ] {
                part = self.with_constant(part, op, constant)?;
            }
            let byte = self.byte_of(&bytes, &piece);
            let old = self.cast_scalar(byte.clone(), work, true);
            let kept =
                self.with_constant(old, BinaryOp::BitAnd, 0xff & !(piece.mask << piece.in_byte))?;
            let merged = self.arithmetic(BinaryOp::BitOr, kept, part, pos)?;
            effects
                .push(byte.code.assign(self.cast_scalar(merged, Ty::BYTE, true).code).statement());
        }
        Ok(self.value_after(effects, Value { code: bytes, ..field }))
    }

    /// `(test ? a : b) op right`, for an assignment of any kind.
    pub(super) fn assign_to_choice(
        &mut self,
        op: &str,
        choice: [Value; 3],
        right: Operand,
        pos: Pos,
    ) -> Result<Value> {
        let (right, mut effects) = (self.operand_value(right)?, Vec::new());
        let right = match self.class_of(right.ty) {
            Some(_) => self.as_scalar(right)?,
            None => self.promote(right)?,
        };
        let right =
            Value::prvalue(right.ty, self.save_in_local("operand", right.code, &mut effects));
        let [test, arms @ ..] = choice;
        let [then, otherwise] =
            arms.map(|arm| self.builtin_binary(op, arm.into(), right.clone().into(), pos));
        let chosen = self.choose(test, then?, otherwise?)?;
        Ok(self.value_after(effects, chosen))
    }

    /// `field op= right`, which gives the new value or the old.
    pub(super) fn update_bit_field(
        &mut self,
        op: BinaryOp,
        field: Value,
        right: Value,
        gives_old: bool,
    ) -> Result<Value> {
        let (mut effects, pos) = (Vec::new(), field.pos());
        let right = self.promote(right)?;
        let right =
            Value::prvalue(right.ty, self.save_in_local("operand", right.code, &mut effects));
        let field = Value { code: self.stabilize(field.code, &mut effects), ..field };
        let old = self.promote(field.clone())?;
        let old = Value::prvalue(old.ty, self.save_in_local("old", old.code, &mut effects));
        let new = self.arithmetic(op, old.clone(), right, pos)?;
        let new = self.cast_scalar(new, field.ty, true);
        let mut result = self.write_bit_field(field, new)?;
        if gives_old {
            self.emit(result.code, &mut effects);
            result = Value { promotion: Some(old.ty), ..self.cast_scalar(old, result.ty, true) };
        }
        Ok(self.value_after(effects, result))
    }
}
