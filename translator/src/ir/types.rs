//! The IR's types, and their layout.

use std::sync::Arc;

use super::{Declarator, Module};
use crate::arena::Handle;

pub type TypeId = Handle<Type>;
pub type RecordId = Handle<Record>;

/// Enums are integers. So are function pointers, which sema calls through a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// One byte, which holds 0 or 1.
    Bool,
    Int(IntType),
    Float,
    Double,
    Pointer(PointerType),
    Array {
        element: TypeId,
        length: u64,
    },
    Record(RecordId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    /// 8, 16, 32 or 64. Within sema, also 128.
    pub bits: u8,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerType {
    pub pointee: TypeId,
    pub space: Space,
    /// These qualify the pointee. A cast may drop `const`, so it proves nothing.
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    /// Not yet inferred: all that sema makes.
    Unknown,
    Private,
    Global,
    Local,
    Constant,
    /// It is held as a number: the host's address, or a tagged one. Only passes make these.
    Address,
}

/// A struct or a union, with the host's layout.
///
/// A base class is a field. An empty base has no field, and its address is a cast of the derived
/// object's. A field of a struct may start inside the tail padding of a base before it; sema
/// never stores such a base whole. Bit-fields are bytes that sema shifts and masks.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub name: String,
    /// `Binary<Add, Leaf<float>, Constant>`
    pub cpp_name: String,
    pub is_union: bool,
    /// It is defined in one of our headers, or in the system's.
    pub is_library: bool,
    /// It is defined in a header, and its first field is a base class.
    pub wraps_base: bool,
    /// In order of offset. A class that is declared and never defined has none, and size 0.
    pub fields: Vec<Field>,
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: TypeId,
    /// In a packed struct it need not be a multiple of the type's alignment.
    pub offset: u64,
    pub is_volatile: bool,
    pub declarator: Option<Arc<Declarator>>,
}

impl Module {
    /// The size that the host gives a type, in bytes.
    pub fn size_of(&self, ty: TypeId) -> u64 {
        match self.types[ty] {
            Type::Void | Type::Bool => 1,
            Type::Int(int) => u64::from(int.bits / 8),
            Type::Float => 4,
            Type::Double | Type::Pointer(_) => 8,
            Type::Array { element, length } => self.size_of(element) * length,
            Type::Record(record) => self.records[record].size,
        }
    }

    pub fn align_of(&self, ty: TypeId) -> u64 {
        match self.types[ty] {
            Type::Array { element, .. } => self.align_of(element),
            Type::Record(record) => self.records[record].align,
            _ => self.size_of(ty),
        }
    }
}
