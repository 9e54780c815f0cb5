//! Keeps one of each set of functions that came out the same, and none that no kernel reaches.
//!
//! Each kernel has its own copy of what it calls, and one for each way in which it holds pointers,
//! even where that changes nothing in the function.

use crate::arena::Arena;
use crate::front::token::Pos;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// Afterwards the functions stand in the order of `Module::live_functions`.
pub fn run(module: &mut Module) {
    let mut kept = Arena::<Function>::default();
    let mut new_ids = FxHashMap::<FunctionId, FunctionId>::default();
    let live = module.live_functions();
    let mut copies = FxHashMap::<Origin, usize>::default();
    live.iter().for_each(|id| *copies.entry(origin(module, *id)).or_default() += 1);
    let mut by_text = FxHashMap::<_, FunctionId>::default();
    for id in live {
        let body = std::mem::take(&mut module.functions[id].body);
        let mut function = Function { body, ..module.functions[id].clone() };
        function.each_expr_mut(&mut |expr| {
            if let ExprKind::Call(callee, _) = &mut expr.kind {
                *callee = new_ids[callee];
            }
        });
        let origin = origin(module, id);
        let text = (copies[&origin] > 1).then(|| text::function(module, &function));
        new_ids.insert(id, *by_text.entry((origin, text)).or_insert_with(|| kept.add(function)));
    }
    module.functions = kept;
    module.kernels.iter_mut().for_each(|kernel| kernel.function = new_ids[&kernel.function]);
}

/// What copies have in common: a name, a place in the user's code, and which kernel they are.
type Origin = (String, Option<Pos>, Option<usize>);

fn origin(module: &Module, id: FunctionId) -> Origin {
    let Function { cpp_name, is_library, pos, .. } = &module.functions[id];
    let kernel = module.kernels.iter().position(|kernel| kernel.function == id);
    (cpp_name.clone(), (!is_library).then_some(*pos), kernel)
}
