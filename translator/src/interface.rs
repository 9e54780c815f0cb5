//! The types that cross between the host and some kernels, as the source declares them.
//!
//! The IR has lost what a typed launcher needs: enums, bases, and the layout of a class that a
//! kernel only points to.

use crate::arena::{Arena, Handle};
use crate::ir::IntType;

pub type DefinitionId = Handle<Definition>;

/// The name of a class or an enum that has none.
pub const UNNAMED: &str = "Unnamed";

#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// In the order of the module's kernels.
    pub kernels: Vec<Signature>,
    /// In the order of the manifest's variables.
    pub variables: Vec<Variable>,
    pub definitions: Arena<Definition>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// With a word for each template argument.
    pub name: String,
    /// With its namespace and its template arguments, and without its parameters.
    pub cuda_name: String,
    /// Their types, as C++ spells them.
    pub cuda_parameters: String,
    pub parameters: Vec<Shape>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// With its namespace and its template arguments.
    pub cuda_name: String,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Also a class that is only declared.
    Void,
    Bool,
    Int(IntType),
    /// `size_t`
    Size,
    Float,
    Double,
    /// Also a reference.
    Pointer {
        pointee: Box<Shape>,
        is_const: bool,
    },
    Array(Box<Shape>, u64),
    Defined(DefinitionId),
}

/// A class or an enum.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub cuda_name: String,
    pub size: u64,
    pub align: u64,
    pub body: Body,
    /// It or a base has some.
    pub has_bit_fields: bool,
    /// The first bytes of `T()`, of which the rest are zero, unless they cannot be known.
    pub default: Option<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// With the fields of its bases, in order of offset. Bit-fields and empty fields are left out.
    Struct(Vec<Field>),
    Union(Vec<Field>),
    Enum(IntType, Vec<(String, i128)>),
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for an anonymous union or struct.
    pub name: String,
    /// The class that declares it, which may be a base.
    pub owner: String,
    pub shape: Shape,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
}

impl Definition {
    pub fn fields(&self) -> &[Field] {
        match &self.body {
            Body::Struct(fields) | Body::Union(fields) => fields,
            Body::Enum(..) => &[],
        }
    }
}

impl Shape {
    /// The same, with `size_t` for the integer under any pointers and arrays if `is_size`.
    pub fn sized(self, is_size: bool) -> Shape {
        match self {
            Self::Pointer { pointee, is_const } => {
                Self::Pointer { pointee: pointee.sized(is_size).into(), is_const }
            }
            Self::Array(element, length) => Self::Array(element.sized(is_size).into(), length),
            Self::Int(IntType { bits: 64, is_signed: false }) if is_size => Self::Size,
            other => other,
        }
    }

    /// The class or enum under any pointers and arrays.
    pub fn definition(&self) -> Option<DefinitionId> {
        match self {
            Self::Pointer { pointee: inner, .. } | Self::Array(inner, _) => inner.definition(),
            Self::Defined(id) => Some(*id),
            _ => None,
        }
    }
}

impl Interface {
    /// Whether a shape, or anything that it holds by value, passes a test.
    pub fn holds(&self, shape: &Shape, test: &dyn Fn(&Shape) -> bool) -> bool {
        test(shape)
            || match shape {
                Shape::Array(element, _) => self.holds(element, test),
                Shape::Defined(id) => {
                    self.definitions[*id].fields().iter().any(|it| self.holds(&it.shape, test))
                }
                _ => false,
            }
    }
}
