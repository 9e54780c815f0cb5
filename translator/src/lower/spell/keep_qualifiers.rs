//! Keeps the source's `const` and `__restrict__` on variables, where they are true of the OpenCL.
//!
//! ```text
//! float *__restrict__ out                 global float *restrict out
//! ```
//!
//! `restrict` lets OpenCL's compilers move an access past a barrier or an atomic, which nvcc does
//! not do. It also fails for a pointer whose target may be reached by its address.

use crate::analysis::uses::{LocalSet, addressed_locals, root_local, stored_place};
use crate::ir::*;
use crate::lower::Program;
use culantro_runtime::manifest::Source;
use rustc_hash::FxHashSet;

pub fn run(program: &mut Program) {
    // Passes that make a thread wait for others merge its functions, and save its variables.
    let saves_variables = |it: &Source| matches!(it, Source::SavedBlocks { .. });
    let saves_variables = program.signatures.iter().flat_map(|it| &it.sources).any(saves_variables);
    let are_scopes_kept =
        !program.has_thread_loops() && !program.signatures.iter().any(|it| it.follows_addresses);
    let Program { module, signatures, .. } = program;
    let mut talkers = FxHashSet::default();
    for id in module.live_functions() {
        let function = &module.functions[id];
        if may_talk(module, function, &talkers) {
            talkers.insert(id);
        }
        let kernel = module.kernels.iter().position(|it| it.function == id);
        let may_restrict = |local: LocalId| match kernel
            .zip(function.parameters.iter().position(|it| *it == local))
        {
            Some((kernel, index)) => {
                let source = &signatures[kernel].sources[index];
                !saves_variables
                    && matches!(source, Source::Buffer { usage, .. } if usage.restrictable)
            }
            None => are_scopes_kept && !talkers.contains(&id),
        };
        let Changes { changed, retargeted } = Changes::new(module, function);
        let promises = function.locals.iter().filter_map(|(id, local)| {
            let declarator = local.declarator.as_ref()?;
            let promise = match module.types[local.ty] {
                Type::Pointer(it) if declarator.is_restrict && !it.is_volatile => {
                    (!retargeted.contains(&id) && may_restrict(id)).then_some(Promise::Restrict)
                }
                Type::Bool | Type::Int(_) | Type::Float | Type::Double if declarator.is_const => {
                    // A hook may assign a kernel's argument.
                    let is_variable = !function.parameters.contains(&id);
                    (is_variable && !changed.contains(&id)).then_some(Promise::Const)
                }
                _ => None,
            };
            Some((id, promise?))
        });
        for (local, promise) in promises.collect::<Vec<_>>() {
            module.functions[id].locals[local].promise = Some(promise);
        }
    }
}

/// Whether it may see what another thread has written, or show another what it has.
fn may_talk(module: &Module, function: &Function, talkers: &FxHashSet<FunctionId>) -> bool {
    let mut talks = false;
    each_stmt(&function.body, &mut |it| talks |= matches!(it.kind, StmtKind::Asm(_)));
    function.each_expr(&mut |expr| {
        talks |= match &expr.kind {
            ExprKind::Call(callee, _) => talkers.contains(callee),
            ExprKind::Builtin(intrinsic, _) => intrinsic.effects().synchronizes,
            _ => module.pointer(expr.ty).is_some_and(|it| it.is_volatile),
        }
    });
    talks
}

struct Changes {
    /// The variables that may not keep their first value, or have none.
    changed: LocalSet,
    /// Those of them that may do more than move along what they point into.
    retargeted: LocalSet,
}

impl Changes {
    fn new(module: &Module, function: &Function) -> Self {
        let mut retargeted = addressed_locals(module, &function.body);
        let mut changed = LocalSet::default();
        each_stmt(&function.body, &mut |statement| match &statement.kind {
            StmtKind::Declare(local, None) => _ = retargeted.insert(*local),
            StmtKind::Asm(asm) => {
                retargeted.extend(asm.outputs.iter().filter_map(|it| root_local(module, &it.1)));
            }
            _ => {}
        });
        function.each_expr(&mut |expr| {
            let Some(local) = stored_place(expr).and_then(|it| root_local(module, it)) else {
                return;
            };
            changed.insert(local);
            let ExprKind::Assign(_, value) = &expr.kind else { return };
            let start = match &value.kind {
                ExprKind::Builtin(Intrinsic::AtOffset, arguments) => arguments.first(),
                ExprKind::Binary(_, start, _) => Some(&**start),
                _ => None,
            };
            if !start.is_some_and(|it| matches!(it.kind, ExprKind::Local(own) if own == local)) {
                retargeted.insert(local);
            }
        });
        changed.extend(&retargeted);
        Self { changed, retargeted }
    }
}
