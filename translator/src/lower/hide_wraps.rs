//! Keeps PoCL's vectoriser from assuming that a narrowed number never wraps round.
//!
//! ```text
//! words[6 * t % 256]          words[(6 * t + unknown_zero()) % 256]
//! ```
//!
//! LLVM vectorises such a loop behind a test that the number stays in range. If it starts at zero,
//! LLVM leaves that test out, though the step be large; the loop then reads past the wrap. So the
//! start is hidden wherever a number is cut to its low bits. Other drivers see a plain zero.

use super::Options;
use super::constants::integer_value;
use super::rewrite::{Rewriter, Role, space_of};
use crate::ir::*;
use crate::target::Target;

pub fn run(module: &mut Module, options: &Options) {
    if options.target == Target::Portable && options.hooks {
        let int = module.basics().int;
        module
            .rewrite_functions(|module, function| Hider { module, int }.block(&mut function.body));
    }
}

struct Hider<'a> {
    module: &'a Module,
    int: TypeId,
}

impl Rewriter for Hider<'_> {
    fn module(&self) -> &Module {
        self.module
    }

    fn expr(&mut self, expr: &mut Expr, _: Role) {
        use BinaryOp::{BitAnd, Remainder};
        self.operands(expr);
        let ty = expr.ty;
        match &mut expr.kind {
            ExprKind::Binary(op @ (BitAnd | Remainder), left, right) => {
                let is_mirrored = *op == BitAnd && integer_value(self.module, left).is_some();
                let (number, bound) = if is_mirrored { (right, left) } else { (left, right) };
                // Either operand of `&` may turn out to be the mask.
                let is_open = *op == BitAnd && integer_value(self.module, bound).is_none();
                if self.may_cut(*op, bound)
                    && (self.may_stride(number) || is_open && self.may_stride(bound))
                {
                    self.hide(number);
                }
            }
            ExprKind::Compound(op @ (BitAnd | Remainder), _, bound) if self.may_cut(*op, bound) => {
                self.hide(bound);
            }
            ExprKind::Index(_, number) if self.is_narrow(number) => self.hide(number),
            ExprKind::Cast { value, .. }
                if self.is_narrow(value) && self.is_wider(ty, value.ty) =>
            {
                self.hide(value);
            }
            _ => {}
        }
    }
}

impl Hider<'_> {
    /// Whether the operation may keep a run of two or more bits, and no others.
    fn may_cut(&self, op: BinaryOp, bound: &Expr) -> bool {
        let Some(bound) = integer_value(self.module, bound) else { return true };
        let mask = if op == BinaryOp::Remainder { bound.abs() - 1 } else { bound };
        let run = mask.checked_shr(mask.trailing_zeros()).unwrap_or(0);
        run > 1 && run & (run + 1) == 0
    }

    /// Whether a number may grow by more than one in each round of some loop.
    fn may_stride(&self, number: &Expr) -> bool {
        let is_loaded = number.is_place() && space_of(self.module, number) != Space::Private;
        !is_loaded && integer_value(self.module, number).is_none()
    }

    fn is_narrow(&self, number: &Expr) -> bool {
        matches!(self.module.types[number.ty], Type::Int(it) if it.bits < 32 && !it.is_signed)
            && self.may_stride(number)
    }

    fn is_wider(&self, ty: TypeId, narrow: TypeId) -> bool {
        matches!(self.module.types[ty], Type::Int(_))
            && self.module.size_of(ty) > self.module.size_of(narrow)
    }

    fn hide(&self, number: &mut Expr) {
        let ty = number.ty;
        let wide = if self.module.size_of(ty) < 4 { self.int } else { ty };
        let zero = Expr::builtin(number.pos, self.int, "unknown_zero", Vec::new());
        *number = number.take().cast(wide).binary(BinaryOp::Add, zero.cast(wide)).cast(ty);
    }
}
