//! Answers the questions by which a header chooses between one device's code and another's.
//!
//! ```text
//! if (has_hardware_warps()) { ... } else { ... }         if (0) { ... } else { ... }
//! ```
//!
//! `simplify` then drops the other arm, which this target may be unable to translate. Likewise, PTX
//! that stays as it is reads the GPU's own clock, and loses the one that sema gave it.

use crate::helpers;
use crate::ir::*;
use crate::lower::Options;

pub fn run(module: &mut Module, &Options { profile, hooks, .. }: &Options) {
    let mut answers = vec![
        (Intrinsic::HasHardwareWarps, !profile.emulates_warps()),
        (helpers::function("has_ptx"), profile.has_ptx),
    ];
    // Otherwise the shim answers, in each variant.
    if !(hooks && profile.has_ptx) {
        answers.push((helpers::function("texture_has_image"), false));
    }
    module.rewrite_functions(|_, function| {
        function.each_expr_mut(&mut |expr| {
            if let ExprKind::Builtin(name, _) = expr.kind
                && let Some((_, answer)) = answers.iter().find(|it| it.0 == name)
            {
                expr.kind = ExprKind::Int((*answer).into());
            }
        });
        if profile.has_ptx {
            each_block_mut(&mut function.body, &mut |block| block.iter_mut().for_each(drop_clock));
        }
    });
}

fn drop_clock(statement: &mut Stmt) {
    if let StmtKind::Asm(asm) = &mut statement.kind {
        asm.inputs.retain(|(constraint, _)| constraint != ptx::CLOCK);
    }
}
