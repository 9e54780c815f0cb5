//! Makes a hidden argument of each thing about a launch that only the host knows, and gives a grid
//! barrier that the device runs itself a counter to wait on.
//!
//! ```text
//! if (cooperative_size_x() != 0)      if (cooperative_size != 0)
//!     grid_barrier();                     wait_for_grid(grid_counter);
//! ```

use crate::helpers;
use crate::ir::*;
use crate::lower::Program;
use culantro_runtime::manifest::Source;

pub fn run(Program { module, notes, .. }: &mut Program) {
    let Basics { int, uint, ulong, .. } = module.basics();
    let arguments = &mut notes.hidden.arguments;
    let mut replace = |module: &mut Module, expr: &mut Expr| {
        let ExprKind::Builtin(intrinsic, _) = expr.kind else { return };
        let (name, source) = match intrinsic {
            Intrinsic::CooperativeSize(axis) => {
                let name = ["cooperative_x", "cooperative_y", "cooperative_z"][axis as usize];
                (name, Source::CooperativeSize { axis: axis as u32 })
            }
            Intrinsic::DynamicSharedBytes => ("dynamic_shared_bytes", Source::DynamicSharedBytes),
            Intrinsic::SavedBlockStride => ("saved_block_stride", Source::SavedBlockStride),
            Intrinsic::Barrier(Barrier::Grid) => ("grid_counter", Source::GridCounter),
            _ => return,
        };
        let (pos, is_counter) = (expr.pos, source == Source::GridCounter);
        let known = arguments.iter().find(|(_, it)| **it == source).map(|(id, _)| *id);
        let id = known.unwrap_or_else(|| {
            let global = match is_counter {
                true => Global::new(name, pos, module.array_of(uint, 0), Storage::Device),
                false => Global::new(name, pos, ulong, Storage::Thread),
            };
            module.globals.add(global)
        });
        arguments.insert(id, source);
        let value = module.global(pos, id);
        *expr = if is_counter {
            let pointer = module.pointer_to(uint, Space::Unknown);
            let counter = value.index(uint, Expr::int(pos, int, 0)).address(pointer);
            Expr::builtin(pos, expr.ty, helpers::function("wait_for_grid"), vec![counter])
        } else {
            value.cast(expr.ty)
        };
    };
    for id in module.live_functions() {
        module.rewrite_function(id, |module, function| {
            function.each_expr_mut(&mut |expr| replace(module, expr));
        });
    }
}
