//! Stops passing objects that hold nothing, such as functors and tags, to those that never name them.
//!
//! ```text
//! Add_call(&self->op, a, b)          Add_call(a, b)
//! ```

use crate::analysis::uses::{count_mentions, has_effects};
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::mem;

/// The module must have no recursion.
pub fn run(module: &mut Module) {
    drop_unused(module, Module::is_empty_record);
}

/// The same for any objects whose type passes a test.
pub fn drop_unused(module: &mut Module, may_go: impl Fn(&Module, TypeId) -> bool) {
    let mut kept = FxHashMap::<FunctionId, Vec<bool>>::default();
    for id in module.live_functions() {
        let is_kernel = module.kernels.iter().any(|kernel| kernel.function == id);
        module.rewrite_function(id, |module, function| {
            function.each_expr_mut(&mut |expr| drop_arguments(expr, &kept));
            let mentions = count_mentions(&function.body);
            let is_needed = |local: &LocalId| {
                let ty = function.locals[*local].ty;
                let object = module.pointer(ty).map_or(ty, |pointer| pointer.pointee);
                is_kernel || mentions.contains_key(local) || !may_go(module, object)
            };
            kept.insert(id, function.parameters.iter().map(is_needed).collect());
            function.parameters.retain(is_needed);
        });
    }
}

fn drop_arguments(call: &mut Expr, kept: &FxHashMap<FunctionId, Vec<bool>>) {
    let ExprKind::Call(callee, arguments) = &mut call.kind else { return };
    let mut effects = Block::new();
    for (argument, is_kept) in mem::take(arguments).into_iter().zip(&kept[callee]) {
        if *is_kept {
            arguments.push(argument);
        } else if has_effects(&argument) {
            effects.push(argument.statement());
        }
    }
    *call = call.take().after(effects);
}
