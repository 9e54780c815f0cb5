//! Arithmetic on constants, with the results that the device would give.

use crate::front::token::Pos;
use crate::ir::{self, BinaryOp, ExprKind, IntType, Module, Type, UnaryOp};
use crate::ir::{Intrinsic, Meaning, OpenCl};

/// A number, a `bool` or a pointer.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Scalar {
    Int(i128),
    /// An `unsigned __int128` that is above every `Int`.
    Huge(u128),
    Float(f64),
}

const WIDEST: IntType = IntType { bits: 128, is_signed: false };
const ADDRESS: IntType = IntType { bits: 64, is_signed: false };

/// Brings an integer into a type's range, as two's complement does.
pub(in crate::sema) fn wrap(value: i128, int: IntType) -> i128 {
    let spare = 128 - u32::from(int.bits);
    if int.is_signed {
        (value << spare) >> spare
    } else {
        (((value << spare) as u128) >> spare) as i128
    }
}

pub(in crate::sema) fn zero(module: &Module, ty: ir::TypeId, pos: Pos) -> ir::Expr {
    let kind = match module.types[ty] {
        Type::Bool | Type::Int(_) => ExprKind::Int(0),
        Type::Float | Type::Double => ExprKind::Float(0.0),
        _ => ExprKind::Zero,
    };
    ir::Expr::new(pos, ty, kind)
}

impl Scalar {
    pub fn of(module: &Module, expr: &ir::Expr) -> Option<Self> {
        match expr.kind {
            ExprKind::Int(value) => Some(Self::from_bits(value, module.types[expr.ty])),
            ExprKind::Float(value) => Some(Self::Float(value)),
            ExprKind::Zero if module.pointer(expr.ty).is_some() => Some(Self::Int(0)),
            _ => None,
        }
    }

    fn from_bits(bits: i128, ty: Type) -> Self {
        match ty {
            Type::Int(WIDEST) if bits < 0 => Self::Huge(bits.cast_unsigned()),
            _ => Self::Int(bits),
        }
    }

    /// An integer, in two's complement.
    pub fn bits(self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(value),
            Self::Huge(value) => Some(value.cast_signed()),
            Self::Float(_) => None,
        }
    }

    pub fn literal(self) -> ExprKind {
        match self {
            Self::Huge(value) => ExprKind::Int(value.cast_signed()),
            Self::Int(value) => ExprKind::Int(value),
            Self::Float(value) => ExprKind::Float(value),
        }
    }

    pub fn is_true(self) -> bool {
        self != Self::Int(0) && self != Self::Float(0.0)
    }

    /// A float that is out of an integer's range saturates, and NaN is zero.
    pub fn convert(self, to: Type) -> Option<Self> {
        Some(match (self, to) {
            (_, Type::Bool) => Self::Int(self.is_true().into()),
            (Self::Huge(value), Type::Float) => Self::Float(f64::from(value as f32)),
            (Self::Huge(value), Type::Double) => Self::Float(value as f64),
            (Self::Huge(value), _) => Self::Int(value.cast_signed()).convert(to)?,
            (Self::Int(value), Type::Int(int)) => Self::from_bits(wrap(value, int), to),
            (Self::Int(value), Type::Pointer(_)) => Self::Int(wrap(value, ADDRESS)),
            (Self::Int(value), Type::Float) => Self::Float(f64::from(value as f32)),
            (Self::Int(value), Type::Double) => Self::Float(value as f64),
            (Self::Float(value), Type::Int(WIDEST)) => Self::Huge(value as u128).convert(to)?,
            (Self::Float(value), Type::Int(IntType { bits: 128, .. })) => Self::Int(value as i128),
            (Self::Float(value), Type::Int(int)) => {
                let bits = int.bits.max(32) - u8::from(int.is_signed);
                Self::Int(wrap(
                    (value as i128)
                        .clamp(if int.is_signed { -(1 << bits) } else { 0 }, (1 << bits) - 1),
                    int,
                ))
            }
            (Self::Float(value), Type::Float) => Self::Float(f64::from(value as f32)),
            (Self::Float(_), Type::Double) => self,
            _ => return None,
        })
    }

    pub fn unary(self, op: UnaryOp, ty: Type) -> Option<Self> {
        match (op, self) {
            (UnaryOp::Not, _) => Self::Int((!self.is_true()).into()),
            (UnaryOp::Negate, Self::Float(value)) => Self::Float(-value),
            (UnaryOp::Negate, _) => Self::Int(self.bits()?.wrapping_neg()),
            (UnaryOp::Complement, _) => Self::Int(!self.bits()?),
        }
        .convert(ty)
    }

    /// The builtins of one operand, of type `ty`, that compilers allow in a constant expression.
    pub fn builtin(self, intrinsic: Intrinsic, ty: Type) -> Option<Self> {
        Some(match (self, ty) {
            (Self::Int(value), Type::Int(int))
                if intrinsic.meaning() == Some(Meaning::AbsoluteValue) =>
            {
                Self::Int(wrap(value.abs(), int))
            }
            (Self::Int(value), Type::Int(int)) => {
                let bits = wrap(value, IntType { is_signed: false, ..int });
                Self::Int(i128::from(match intrinsic.meaning()? {
                    Meaning::CountsOnes => bits.count_ones(),
                    Meaning::CountsLeadingZeros => {
                        bits.leading_zeros() - (128 - u32::from(int.bits))
                    }
                    Meaning::FindsFirstOne if bits == 0 => 0,
                    Meaning::FindsFirstOne => bits.trailing_zeros() + 1,
                    _ => return None,
                }))
            }
            (Self::Float(value), _) => match intrinsic {
                Intrinsic::OpenCl(OpenCl::fabs) => Self::Float(value.abs()),
                Intrinsic::OpenCl(OpenCl::isnan) => Self::Int(value.is_nan().into()),
                Intrinsic::OpenCl(OpenCl::isinf) => Self::Int(value.is_infinite().into()),
                Intrinsic::OpenCl(OpenCl::isfinite) => Self::Int(value.is_finite().into()),
                Intrinsic::OpenCl(OpenCl::signbit) => Self::Int(value.is_sign_negative().into()),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// `None` where C++ leaves the result undefined and hardware differs.
    pub fn binary(self, op: BinaryOp, right: Self, ty: Type) -> Option<Self> {
        use BinaryOp::*;
        let truth = |holds: bool| Self::Int(holds.into());
        let width = if let Type::Int(int) = ty { i128::from(int.bits) } else { 0 };
        match (op, self, right) {
            (Equal, ..) => truth(self == right),
            (NotEqual, ..) => truth(self != right),
            (Less, ..) => truth(self < right),
            (LessEqual, ..) => truth(self <= right),
            (Greater, ..) => truth(self > right),
            (GreaterEqual, ..) => truth(self >= right),
            (And, ..) => truth(self.is_true() && right.is_true()),
            (Or, ..) => truth(self.is_true() || right.is_true()),
            (Divide | Remainder | ShiftRight, ..) if ty == Type::Int(WIDEST) => {
                let (a, b) = (self.bits()?.cast_unsigned(), right.bits()?.cast_unsigned());
                Self::Huge(match op {
                    Divide => a.checked_div(b)?,
                    Remainder => a.checked_rem(b)?,
                    _ => a.checked_shr(b.try_into().ok()?)?,
                })
            }
            _ if let Some((a, b)) = self.bits().zip(right.bits()) => Self::Int(match op {
                Add => a.wrapping_add(b),
                Subtract => a.wrapping_sub(b),
                Multiply => a.wrapping_mul(b),
                Divide => a.checked_div(b)?,
                Remainder => a.checked_rem(b)?,
                ShiftLeft if (0..width).contains(&b) => a << b,
                ShiftRight if (0..width).contains(&b) => a >> b,
                BitAnd => a & b,
                BitOr => a | b,
                BitXor => a ^ b,
                _ => return None,
            }),
            (Add, Self::Float(a), Self::Float(b)) => Self::Float(a + b),
            (Subtract, Self::Float(a), Self::Float(b)) => Self::Float(a - b),
            (Multiply, Self::Float(a), Self::Float(b)) => Self::Float(a * b),
            (Divide, Self::Float(a), Self::Float(b)) => Self::Float(a / b),
            _ => return None,
        }
        .convert(ty)
    }
}

/// The literal that a cast of a literal gives.
pub(in crate::sema) fn fold_cast(
    module: &Module,
    value: &ir::Expr,
    to: ir::TypeId,
) -> Option<ExprKind> {
    let converted = Scalar::of(module, value)?.convert(module.types[to])?;
    match module.pointer(to) {
        Some(_) => (!converted.is_true()).then_some(ExprKind::Zero),
        None => Some(converted.literal()),
    }
}

/// Does an operation on literal integers, or negates a literal. Other float arithmetic reads better
/// as it is written.
pub(in crate::sema) fn fold(module: &Module, code: ir::Expr) -> ir::Expr {
    let (ty, literal) = (module.types[code.ty], |operand| Scalar::of(module, operand));
    let folded = match &code.kind {
        ExprKind::Unary(op, operand) => literal(operand).and_then(|value| value.unary(*op, ty)),
        ExprKind::Binary(op, left, right) if matches!(ty, Type::Int(_) | Type::Bool) => {
            literal(left).zip(literal(right)).and_then(|(left, right)| left.binary(*op, right, ty))
        }
        _ => None,
    };
    let Some(value) = folded else { return code };
    let result = ir::Expr::new(code.pos, code.ty, value.literal());
    ir::Expr { formula: ir::Formula::of_operation(module, &code, &result), ..result }
}
