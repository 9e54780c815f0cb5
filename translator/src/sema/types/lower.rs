//! C++ types as the IR sees them, and their sizes.

use super::{Ty, TypeKind};
use crate::front::ast::Fundamental;
use crate::front::token::Pos;
use crate::ir;
use crate::sema::Sema;
use crate::sema::error::{Result, fatal, invalid, unsupported};

/// No object is larger, so that sums and products of sizes cannot overflow.
const MAX_OBJECT_BYTES: u64 = 1 << 40;

impl Sema<'_> {
    /// A class's record stays empty until something needs its layout. A type that
    /// [`Self::check_supported`] refuses becomes `void`.
    pub(in crate::sema) fn ir_type(&mut self, ty: Ty) -> ir::TypeId {
        let lowered = match *self.kind(ty) {
            TypeKind::Fundamental(Fundamental::Bool) => ir::Type::Bool,
            TypeKind::Fundamental(Fundamental::Float) => ir::Type::Float,
            // nvcc computes `long double` as `double` too.
            TypeKind::Fundamental(Fundamental::Double | Fundamental::LongDouble) => {
                ir::Type::Double
            }
            TypeKind::Fundamental(_) => ty.integer().map_or(ir::Type::Void, ir::Type::Int),
            TypeKind::Enum(id) => {
                let underlying = self.underlying_type(id);
                return self.ir_type(underlying);
            }
            TypeKind::Nullptr => return self.ir_pointer(Ty::VOID),
            TypeKind::Pointer(inner) | TypeKind::Reference(inner, _) => {
                return self.ir_pointer(inner);
            }
            TypeKind::MemberPointer { member, .. } if self.signature_of(member).is_none() => {
                return self.ir_type(Ty::LONG);
            }
            TypeKind::Function(_) | TypeKind::MemberPointer { .. } => {
                return self.ir_type(Ty::SIZE);
            }
            TypeKind::Array(element, length) => {
                ir::Type::Array { element: self.ir_type(element), length: length.unwrap_or(0) }
            }
            TypeKind::Class(class) => ir::Type::Record(self.record_of(class)),
            _ => ir::Type::Void,
        };
        self.module.types.intern(lowered)
    }

    pub(in crate::sema) fn ir_pointer(&mut self, pointee: Ty) -> ir::TypeId {
        if self.signature_of(pointee).is_some() {
            return self.ir_type(pointee);
        }
        let pointer = ir::PointerType {
            pointee: self.ir_type(pointee),
            space: ir::Space::Unknown,
            is_const: pointee.cv.is_const,
            is_volatile: pointee.cv.is_volatile,
        };
        self.module.types.intern(ir::Type::Pointer(pointer))
    }

    /// Refuses a type whose values device code cannot hold.
    pub(in crate::sema) fn check_supported(&self, ty: Ty, pos: Pos) -> Result<()> {
        use Fundamental::{Float128, LongDouble};
        match *self.kind(ty) {
            TypeKind::Fundamental(Float128) | TypeKind::Unsupported(..) => {
                unsupported(pos, format_args!("the type `{}`", self.spell(ty)))
            }
            TypeKind::Pointer(inner) if self.member_pointer(inner).is_some() => {
                self.check_shareable(inner, pos)
            }
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _)
                if inner.is(Ty::of(LongDouble)) =>
            {
                self.check_shareable(inner, pos)
            }
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => {
                self.check_supported(inner, pos)
            }
            _ => Ok(()),
        }
    }

    /// Refuses, where the host might see it, a type that the host holds in another way than we do.
    pub(in crate::sema) fn check_shareable(&self, ty: Ty, pos: Pos) -> Result<()> {
        let element = self.innermost_element(ty);
        if element.is(Ty::of(Fundamental::LongDouble)) || self.member_pointer(element).is_some() {
            return unsupported(
                pos,
                format_args!("a `{}` that the host could see", self.spell(element)),
            );
        }
        self.check_supported(ty, pos)
    }

    /// The size and alignment that the host gives a type. It lays out the classes in it.
    pub(in crate::sema) fn size_and_align(&mut self, ty: Ty, pos: Pos) -> Result<(u64, u64)> {
        match *self.kind(ty) {
            TypeKind::Fundamental(fundamental) if fundamental != Fundamental::Void => {
                let size = super::FUNDAMENTALS[fundamental as usize].1;
                Ok((size, size))
            }
            TypeKind::MemberPointer { member, .. } if self.signature_of(member).is_some() => {
                Ok((16, 8))
            }
            TypeKind::Pointer(_)
            | TypeKind::Reference(..)
            | TypeKind::Nullptr
            | TypeKind::MemberPointer { .. } => Ok((8, 8)),
            TypeKind::Enum(id) => {
                let underlying = self.underlying_type(id);
                self.size_and_align(underlying, pos)
            }
            TypeKind::Array(element, Some(length)) => {
                let (size, align) = self.size_and_align(element, pos)?;
                match size.checked_mul(length).filter(|&size| size <= MAX_OBJECT_BYTES) {
                    Some(size) => Ok((size, align)),
                    None => fatal(pos, "this array is over the limit of 1 TiB"),
                }
            }
            TypeKind::Class(class) => {
                self.layout(class, pos).map(|layout| (layout.size, layout.align))
            }
            TypeKind::Unsupported(..) => {
                unsupported(pos, format_args!("the type `{}`", self.spell(ty)))
            }
            _ => invalid(pos, format!("`{}` has no size", self.spell(ty))),
        }
    }

    /// The IR type of an object that device code holds, which must be complete.
    pub(in crate::sema) fn object_type(&mut self, ty: Ty, pos: Pos) -> Result<ir::TypeId> {
        if !self.body.is_unevaluated {
            self.check_supported(ty, pos)?;
            self.size_and_align(ty, pos)?;
        }
        Ok(self.ir_type(ty))
    }
}
