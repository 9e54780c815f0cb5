//! C++ types, interned so that equal types compare equal, and the questions asked of them.

mod enums;
mod functions;
mod lower;
mod resolve;
mod spell;
mod traits;

use std::rc::Rc;

pub(super) use enums::{Enum, EnumId};

use super::Sema;
use super::classes::ClassId;
use super::templates::Arg;
use crate::arena::{Handle, Interner};
use crate::front::ast::{Fundamental, Qualifiers, ReferenceKind};
use crate::front::token::Pos;
use crate::ir::IntType;

/// A type with its qualifiers. Those of an array's elements are held by the array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ty {
    id: Handle<TypeKind>,
    pub cv: Qualifiers,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum TypeKind {
    Fundamental(Fundamental),
    Nullptr,
    Pointer(Ty),
    Reference(Ty, ReferenceKind),
    Array(Ty, Option<u64>),
    Function(Rc<Signature>),
    MemberPointer {
        class: Ty,
        member: Ty,
    },
    Class(ClassId),
    Enum(EnumId),
    /// An extension that declarations may mention and device code may not use.
    Unsupported(&'static str, Ty),

    // The rest occur only in patterns: types resolved while template parameters have no arguments.
    /// A template parameter or an `auto`, by the token that declares it.
    Param(Pos),
    /// A template, or a template parameter, with arguments.
    Specialization(Rc<Arg>, Rc<[Arg]>),
    DependentArray(Ty, Rc<Arg>),
    /// A parameter pack in a function type.
    Expansion(Ty),
    /// A dependent type from which nothing can be deduced.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    pub result: Ty,
    pub parameters: Vec<Ty>,
    pub is_variadic: bool,
    pub qualifiers: Qualifiers,
    pub reference: Option<ReferenceKind>,
    /// A `bool`, or in a pattern what stands for one.
    pub noexcept: Arg,
}

/// A fundamental type, its size, and whether it is a signed integer.
type FundamentalRow = (Fundamental, u64, Option<bool>);

/// In the order of the enum.
const FUNDAMENTALS: [FundamentalRow; 24] = [
    (Fundamental::Void, 1, None),
    (Fundamental::Bool, 1, Some(false)),
    (Fundamental::Char, 1, Some(true)),
    (Fundamental::CharWithoutSign, 1, Some(false)),
    (Fundamental::SignedChar, 1, Some(true)),
    (Fundamental::UnsignedChar, 1, Some(false)),
    (Fundamental::WideChar, 4, Some(true)),
    (Fundamental::WideCharWithoutSign, 4, Some(false)),
    (Fundamental::Char16, 2, Some(false)),
    (Fundamental::Char32, 4, Some(false)),
    (Fundamental::Short, 2, Some(true)),
    (Fundamental::UnsignedShort, 2, Some(false)),
    (Fundamental::Int, 4, Some(true)),
    (Fundamental::UnsignedInt, 4, Some(false)),
    (Fundamental::Long, 8, Some(true)),
    (Fundamental::UnsignedLong, 8, Some(false)),
    (Fundamental::LongLong, 8, Some(true)),
    (Fundamental::UnsignedLongLong, 8, Some(false)),
    (Fundamental::Int128, 16, Some(true)),
    (Fundamental::UnsignedInt128, 16, Some(false)),
    (Fundamental::Float, 4, None),
    (Fundamental::Double, 8, None),
    (Fundamental::LongDouble, 16, None),
    (Fundamental::Float128, 16, None),
];

const UNQUALIFIED: Qualifiers = Qualifiers { is_const: false, is_volatile: false };
pub(super) const CONST: Qualifiers = Qualifiers { is_const: true, is_volatile: false };

/// Whether `outer` has every qualifier of `inner`.
pub(super) fn includes(outer: Qualifiers, inner: Qualifiers) -> bool {
    outer.is_const >= inner.is_const && outer.is_volatile >= inner.is_volatile
}

/// An interner that holds the types for which [`Ty`] has constants.
pub(super) fn initial_types() -> Interner<TypeKind> {
    let mut types = Interner::default();
    let fundamentals = FUNDAMENTALS.iter().map(|row| TypeKind::Fundamental(row.0));
    for kind in fundamentals.chain([TypeKind::Nullptr, TypeKind::Opaque]) {
        types.intern(kind);
    }
    types
}

impl Ty {
    pub const VOID: Self = Self::of(Fundamental::Void);
    pub const BOOL: Self = Self::of(Fundamental::Bool);
    pub const CHAR: Self = Self::of(Fundamental::Char);
    pub const BYTE: Self = Self::of(Fundamental::UnsignedChar);
    pub const INT: Self = Self::of(Fundamental::Int);
    pub const UNSIGNED: Self = Self::of(Fundamental::UnsignedInt);
    pub const LONG: Self = Self::of(Fundamental::Long);
    pub const SIZE: Self = Self::of(Fundamental::UnsignedLong);
    pub const FLOAT: Self = Self::of(Fundamental::Float);
    pub const DOUBLE: Self = Self::of(Fundamental::Double);
    pub const NULLPTR: Self = Self::initial(FUNDAMENTALS.len());
    pub const OPAQUE: Self = Self::initial(FUNDAMENTALS.len() + 1);

    const fn initial(index: usize) -> Self {
        Self { id: Handle::from_index(index), cv: UNQUALIFIED }
    }

    pub const fn of(fundamental: Fundamental) -> Self {
        Self::initial(fundamental as usize)
    }

    pub fn unqualified(self) -> Self {
        self.with(UNQUALIFIED)
    }

    /// The same type with exactly these qualifiers.
    pub fn with(self, cv: Qualifiers) -> Self {
        Self { id: self.id, cv }
    }

    /// The same type with these qualifiers too.
    pub fn plus(self, cv: Qualifiers) -> Self {
        self.with(Qualifiers {
            is_const: self.cv.is_const || cv.is_const,
            is_volatile: self.cv.is_volatile || cv.is_volatile,
        })
    }

    /// Whether the two differ at most in their own qualifiers.
    pub fn is(self, other: Self) -> bool {
        self.id == other.id
    }

    fn row(self) -> Option<&'static FundamentalRow> {
        FUNDAMENTALS.get(self.id.index())
    }

    /// The width and sign of an integer type, `bool` and the character types among them.
    pub fn integer(self) -> Option<IntType> {
        let &(_, size, sign) = self.row()?;
        Some(IntType { bits: size as u8 * 8, is_signed: sign? })
    }

    pub fn is_integer(self) -> bool {
        self.integer().is_some()
    }

    pub fn is_floating(self) -> bool {
        self.is_arithmetic() && !self.is_integer()
    }

    pub fn is_arithmetic(self) -> bool {
        self.row().is_some() && !self.is(Self::VOID)
    }

    /// The type in which two promoted arithmetic types are combined.
    pub fn common(self, other: Self) -> Self {
        let (low, high) = if self.id < other.id { (self, other) } else { (other, self) };
        match (low.integer(), high.integer()) {
            // The table has each unsigned type straight after its signed one.
            (Some(narrow), Some(wide))
                if wide.is_signed && !narrow.is_signed && narrow.bits == wide.bits =>
            {
                Self::initial(high.id.index() + 1)
            }
            _ => high.unqualified(),
        }
    }
}

impl Sema<'_> {
    pub(super) fn intern(&mut self, kind: TypeKind) -> Ty {
        Ty { id: self.types.intern(kind), cv: UNQUALIFIED }
    }

    /// Our headers declare a marker for each way in which the host's ABI differs from x86-64's.
    pub(super) fn abi_has(&self, marker: &str) -> bool {
        !self.items_named(self.global, marker).is_empty()
    }

    pub(super) fn is_cxx20(&self) -> bool {
        self.abi_has("__culantro_is_cxx20")
    }

    pub(super) fn fundamental(&self, fundamental: Fundamental) -> Ty {
        Ty::of(match fundamental {
            Fundamental::Char if self.abi_has("__culantro_char_is_unsigned") => {
                Fundamental::CharWithoutSign
            }
            Fundamental::WideChar if self.abi_has("__culantro_wchar_is_unsigned") => {
                Fundamental::WideCharWithoutSign
            }
            other => other,
        })
    }

    pub(super) fn kind(&self, ty: Ty) -> &TypeKind {
        &self.types[ty.id]
    }

    /// Adds qualifiers as a typedef does: references and functions ignore them.
    pub(super) fn qualify(&self, ty: Ty, cv: Qualifiers) -> Ty {
        match self.kind(ty) {
            TypeKind::Reference(..) | TypeKind::Function(_) => ty,
            _ => ty.plus(cv),
        }
    }

    pub(super) fn pointer_to(&mut self, pointee: Ty) -> Ty {
        self.intern(TypeKind::Pointer(pointee))
    }

    /// A reference to a reference collapses.
    pub(super) fn reference_to(&mut self, referent: Ty, kind: ReferenceKind) -> Ty {
        match self.reference(referent) {
            Some((_, ReferenceKind::Lvalue)) => referent,
            Some((inner, ReferenceKind::Rvalue)) => self.intern(TypeKind::Reference(inner, kind)),
            None => self.intern(TypeKind::Reference(referent, kind)),
        }
    }

    pub(super) fn array_of(&mut self, element: Ty, length: Option<u64>) -> Ty {
        self.intern(TypeKind::Array(element.unqualified(), length)).with(element.cv)
    }

    pub(super) fn class_type(&mut self, class: ClassId) -> Ty {
        self.intern(TypeKind::Class(class))
    }

    pub(super) fn pointee(&self, ty: Ty) -> Option<Ty> {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => Some(*pointee),
            _ => None,
        }
    }

    pub(super) fn reference(&self, ty: Ty) -> Option<(Ty, ReferenceKind)> {
        match self.kind(ty) {
            TypeKind::Reference(referent, kind) => Some((*referent, *kind)),
            _ => None,
        }
    }

    pub(super) fn without_reference(&self, ty: Ty) -> Ty {
        self.reference(ty).map_or(ty, |(referent, _)| referent)
    }

    /// An array's element type, with the array's qualifiers, and its length.
    pub(super) fn array(&self, ty: Ty) -> Option<(Ty, Option<u64>)> {
        match self.kind(ty) {
            TypeKind::Array(element, length) => Some((element.with(ty.cv), *length)),
            _ => None,
        }
    }

    /// What is left of a type without any of its array dimensions.
    pub(super) fn innermost_element(&self, ty: Ty) -> Ty {
        self.array(ty).map_or(ty, |(element, _)| self.innermost_element(element))
    }

    pub(super) fn class_of(&self, ty: Ty) -> Option<ClassId> {
        match self.kind(ty) {
            TypeKind::Class(class) => Some(*class),
            _ => None,
        }
    }

    pub(super) fn enum_of(&self, ty: Ty) -> Option<EnumId> {
        match self.kind(ty) {
            TypeKind::Enum(id) => Some(*id),
            _ => None,
        }
    }

    pub(super) fn signature_of(&self, ty: Ty) -> Option<Rc<Signature>> {
        match self.kind(ty) {
            TypeKind::Function(signature) => Some(signature.clone()),
            _ => None,
        }
    }

    pub(super) fn is_scalar(&self, ty: Ty) -> bool {
        ty.is_arithmetic() || self.enum_of(ty).is_some() || self.is_any_pointer(ty)
    }

    pub(super) fn is_any_pointer(&self, ty: Ty) -> bool {
        matches!(
            self.kind(ty),
            TypeKind::Pointer(_) | TypeKind::Nullptr | TypeKind::MemberPointer { .. }
        )
    }

    /// The type of a by-value copy: arrays and functions become pointers, and qualifiers go.
    pub(super) fn decayed(&mut self, ty: Ty) -> Ty {
        match *self.kind(ty) {
            TypeKind::Array(element, _) | TypeKind::DependentArray(element, _) => {
                self.pointer_to(element.with(ty.cv))
            }
            TypeKind::Function(_) => self.pointer_to(ty),
            _ => ty.unqualified(),
        }
    }

    /// The arithmetic type that an operand is widened to. Other types have none.
    pub(super) fn promoted(&mut self, ty: Ty) -> Option<Ty> {
        if let Some(id) = self.enum_of(ty) {
            return self.enum_promotion(id);
        }
        match ty.integer() {
            Some(int) if int.bits < 32 => Some(Ty::INT),
            Some(int) if int.bits == 32 => Some(if int.is_signed { Ty::INT } else { Ty::UNSIGNED }),
            _ => ty.is_arithmetic().then(|| ty.unqualified()),
        }
    }

    pub(super) fn is_dependent(&self, ty: Ty) -> bool {
        use TypeKind::*;
        match self.kind(ty) {
            Fundamental(_) | Nullptr | Class(_) | Enum(_) => false,
            Param(_) | Specialization(..) | DependentArray(..) | Expansion(_) | Opaque => true,
            Pointer(inner) | Reference(inner, _) | Array(inner, _) | Unsupported(_, inner) => {
                self.is_dependent(*inner)
            }
            MemberPointer { class, member } => {
                self.is_dependent(*class) || self.is_dependent(*member)
            }
            Function(signature) => {
                self.is_dependent(signature.result)
                    || self.is_dependent_argument(&signature.noexcept)
                    || signature.parameters.iter().any(|&ty| self.is_dependent(ty))
            }
        }
    }
}
