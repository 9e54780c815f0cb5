//! The hooks through which the shim gives a kernel images, and functions pass them on.
//!
//! OpenCL C lets no variable or struct hold an image, so each is a parameter of every function that
//! leads to a fetch. The macros are empty, unless a variant has images.

use crate::helpers;
use crate::ir::*;
use crate::lower::Program;
use rustc_hash::FxHashSet;

pub const PARAMETERS: &str = " CULANTRO_IMAGE_PARAMETERS";
pub const ARGUMENTS: &str = " CULANTRO_IMAGE_ARGUMENTS";

/// The functions that take them. Each has some other parameter: the buffers that hold textures.
pub fn takers(program: &Program) -> FxHashSet<FunctionId> {
    let fetches = ["texture_has_image", "texture_from_image"].map(helpers::function);
    let mut takers = FxHashSet::default();
    for (id, function) in program.module.functions.iter().filter(|_| program.takes_images()) {
        let mut takes = false;
        function.each_expr(&mut |expr| {
            takes |= match &expr.kind {
                ExprKind::Call(callee, _) => takers.contains(callee),
                ExprKind::Builtin(Intrinsic::Resolved(helper), _) => {
                    fetches.contains(&program.helpers[*helper].intrinsic)
                }
                _ => false,
            }
        });
        takers.extend(takes.then_some(id));
    }
    takers
}
