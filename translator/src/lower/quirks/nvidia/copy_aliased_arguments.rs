//! Copies a record before it is passed by value, where the callee may change the original.
//!
//! ```text
//! rotate(&v, v);          float3_ copy = v;
//!                         rotate(&v, copy);
//! ```
//!
//! When it inlines a call, NVIDIA's compiler puts the argument in place of a parameter that the
//! callee does not assign.

use crate::analysis::callees::Callees;
use crate::analysis::places::{root_of, space_of};
use crate::analysis::uses::LocalSet;
use crate::edit::editor::through_copy;
use crate::edit::hoist::rewrite_and_hoist;
use crate::ir::*;

pub fn run(module: &mut Module) {
    let callees = Callees::new(module);
    module.rewrite_functions(|module, function| {
        let exposed = callees.exposed(module, &function.body);
        rewrite_and_hoist(module, function, |module, locals, expr| {
            if let ExprKind::Call(callee, arguments) = &mut expr.kind
                && may_write_private(module, &callees, *callee, arguments)
            {
                let aliased = arguments.iter_mut().filter(|it| is_exposed(module, &exposed, it));
                aliased.for_each(|it| through_copy(locals, it));
            }
        });
    });
}

fn may_write_private(
    module: &Module,
    callees: &Callees,
    callee: FunctionId,
    arguments: &[Expr],
) -> bool {
    let is_private = |ty| matches!(ty, Type::Pointer(PointerType { space: Space::Private, .. }));
    arguments.iter().enumerate().any(|(index, argument)| match module.pointer(argument.ty) {
        Some(pointer) => {
            pointer.space == Space::Private
                && (!callees.only_reads(callee, index)
                    || module.has_part(pointer.pointee, &is_private))
        }
        None => module.has_part(argument.ty, &is_private),
    })
}

/// Whether a value is a private record that a pointer may reach.
fn is_exposed(module: &Module, exposed: &LocalSet, value: &Expr) -> bool {
    let root = root_of(module, value);
    module.record(value.ty).is_some()
        && match &root.kind {
            ExprKind::Conditional(_, then, otherwise) => {
                is_exposed(module, exposed, then) || is_exposed(module, exposed, otherwise)
            }
            ExprKind::Local(local) => exposed.contains(local),
            _ => root.is_place() && space_of(module, value) == Space::Private,
        }
}
