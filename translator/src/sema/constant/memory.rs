//! The memory of a constant expression: objects as bytes, so that casts need no special care.

use super::scalars::{Scalar, zero};
use crate::front::token::Pos;
use crate::ir::{self, BinaryOp, ExprKind, Module, Type};

/// An address holds its object's number above this many bits of offset. Object 0 is null.
const OFFSET_BITS: u32 = 32;

pub(super) type Address = i128;

#[derive(Clone, Debug)]
pub(super) enum Datum {
    Scalar(Scalar),
    Bytes(Vec<u8>),
}

struct Object {
    /// `None` for a variable whose value is not known until the program runs.
    bytes: Option<Vec<u8>>,
    /// The place that it is, if it outlives the evaluation.
    place: Option<ir::Expr>,
}

#[derive(Default)]
pub(super) struct Memory {
    objects: Vec<Object>,
}

pub(super) fn encode(module: &Module, datum: Datum, ty: ir::TypeId) -> Vec<u8> {
    match (datum, module.types[ty]) {
        (Datum::Bytes(bytes), _) => bytes,
        (Datum::Scalar(Scalar::Int(value)), _) => {
            value.to_le_bytes()[..module.size_of(ty) as usize].to_vec()
        }
        (Datum::Scalar(Scalar::Huge(value)), _) => value.to_le_bytes().to_vec(),
        (Datum::Scalar(Scalar::Float(value)), Type::Float) => (value as f32).to_le_bytes().to_vec(),
        (Datum::Scalar(Scalar::Float(value)), _) => value.to_le_bytes().to_vec(),
    }
}

pub(super) fn decode(module: &Module, bytes: &[u8], ty: ir::TypeId) -> Datum {
    let bits = || bytes.iter().rev().fold(0i128, |bits, &byte| bits << 8 | i128::from(byte));
    match module.types[ty] {
        Type::Float => Datum::Scalar(Scalar::Float(f32::from_bits(bits() as u32).into())),
        Type::Double => Datum::Scalar(Scalar::Float(f64::from_bits(bits() as u64))),
        Type::Record(_) | Type::Array { .. } | Type::Void => Datum::Bytes(bytes.to_vec()),
        other => Datum::Scalar(Scalar::Int(bits()).convert(other).unwrap_or(Scalar::Int(0))),
    }
}

impl Memory {
    pub fn allocate(&mut self, bytes: Option<Vec<u8>>, place: Option<ir::Expr>) -> Address {
        self.objects.push(Object { bytes, place });
        (self.objects.len() as Address) << OFFSET_BITS
    }

    /// The index of an address's object, and the offset into it.
    fn split(address: Address) -> Option<(usize, usize)> {
        Some((
            usize::try_from(address >> OFFSET_BITS).ok()?.checked_sub(1)?,
            (address & ((1 << OFFSET_BITS) - 1)) as usize,
        ))
    }

    pub fn read(&self, address: Address, size: u64) -> Option<&[u8]> {
        let (index, offset) = Self::split(address)?;
        self.objects.get(index)?.bytes.as_ref()?.get(offset..offset + size as usize)
    }

    pub fn write(&mut self, address: Address, bytes: &[u8]) -> Option<()> {
        let (index, offset) = Self::split(address)?;
        let object = self.objects.get_mut(index).filter(|object| object.place.is_none())?;
        object.bytes.as_mut()?.get_mut(offset..offset + bytes.len())?.copy_from_slice(bytes);
        Some(())
    }

    /// The constant that some bytes hold. `None` if they point to what dies with the evaluation,
    /// or hold a union that its first field cannot spell.
    pub fn constant(
        &self,
        module: &mut Module,
        bytes: &[u8],
        ty: ir::TypeId,
        pos: Pos,
    ) -> Option<ir::Expr> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Some(zero(module, ty, pos));
        }
        let parts: Vec<(ir::TypeId, u64)> = match (module.types[ty], decode(module, bytes, ty)) {
            (Type::Pointer(_), Datum::Scalar(Scalar::Int(address))) => {
                return self.address_constant(module, address, ty, pos);
            }
            (_, Datum::Scalar(scalar)) => return Some(ir::Expr::new(pos, ty, scalar.literal())),
            (Type::Array { element, length }, _) => {
                (0..length).map(|index| (element, index * module.size_of(element))).collect()
            }
            (Type::Record(record), _) => {
                let record = &module.records[record];
                let fields = &record.fields[..if record.is_union {
                    record.fields.len().min(1)
                } else {
                    record.fields.len()
                }];
                let spelled = fields.first().map_or(0, |first| module.size_of(first.ty)) as usize;
                if record.is_union && bytes[spelled..].iter().any(|&byte| byte != 0) {
                    return None;
                }
                fields.iter().map(|field| (field.ty, field.offset)).collect()
            }
            _ => Vec::new(),
        };
        let part = |(ty, offset): (ir::TypeId, u64)| {
            let bytes = bytes.get(offset as usize..(offset + module.size_of(ty)) as usize)?;
            self.constant(module, bytes, ty, pos)
        };
        Some(ir::Expr::new(
            pos,
            ty,
            ExprKind::Aggregate(parts.into_iter().map(part).collect::<Option<_>>()?),
        ))
    }

    fn address_constant(
        &self,
        module: &mut Module,
        address: Address,
        ty: ir::TypeId,
        pos: Pos,
    ) -> Option<ir::Expr> {
        let (index, offset) = Self::split(address)?;
        let (mut place, pointer) = (self.objects.get(index)?.place.clone()?, module.pointer(ty)?);
        let long = module.types.intern(Type::Int(ir::IntType { bits: 64, is_signed: true }));
        let mut offset = offset as u64;
        while let Type::Array { element, .. } = module.types[place.ty]
            && place.ty != pointer.pointee
        {
            let size = module.size_of(element).max(1);
            place = place.index(element, ir::Expr::int(pos, long, offset / size));
            offset %= size;
        }
        let own =
            module.types.intern(Type::Pointer(ir::PointerType { pointee: place.ty, ..pointer }));
        let mut address = place.address(own);
        if offset != 0 {
            let byte = module.types.intern(Type::Int(ir::IntType { bits: 8, is_signed: true }));
            let bytes =
                module.types.intern(Type::Pointer(ir::PointerType { pointee: byte, ..pointer }));
            address = address.cast(bytes).binary(BinaryOp::Add, ir::Expr::int(pos, long, offset));
        }
        Some(address.cast(ty))
    }
}
