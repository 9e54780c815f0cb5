//! Copies a record through a temporary, where it may be the first part of two private variables.
//!
//! ```text
//! a.position = b.position;          float3_ copy = b.position;
//!                                   a.position = copy;
//! ```
//!
//! If the two have one type, NVIDIA's compiler up to driver 580 takes that for a copy of all of `b`,
//! and drops what was stored in the rest of `a`.

use crate::analysis::places::{root_of, space_of, whole_of};
use crate::edit::editor::through_copy;
use crate::edit::hoist::rewrite_and_hoist;
use crate::ir::*;
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module) {
    let leaders = leading_types(module);
    module.rewrite_functions(|module, function| {
        let parameters = &function.parameters.clone();
        rewrite_and_hoist(module, function, |module, locals, expr| {
            if let ExprKind::Assign(to, from) = &mut expr.kind
                && leaders.contains(&to.ty)
                && may_lead(module, parameters, to)
                && may_lead(module, parameters, from)
            {
                through_copy(locals, from);
            }
        });
    });
}

/// The records that some larger type starts with.
fn leading_types(module: &Module) -> FxHashSet<TypeId> {
    let mut leaders = FxHashSet::default();
    let mut wholes: Vec<_> = module.live_types().into_iter().map(|it| (it, it)).collect();
    while let Some((whole, part)) = wholes.pop() {
        match module.types[part] {
            Type::Array { element, .. } => wholes.push((whole, element)),
            Type::Record(record) => {
                let first = module.records[record].fields.iter().filter(|it| it.offset == 0);
                wholes.extend(first.map(|it| (whole, it.ty)));
                leaders.extend((module.size_of(part) < module.size_of(whole)).then_some(part));
            }
            _ => {}
        }
    }
    leaders
}

/// Whether a value may lie at the start of a larger private variable, once calls are inlined.
fn may_lead(module: &Module, parameters: &[LocalId], value: &Expr) -> bool {
    let root = root_of(module, value);
    let has_room = match &root.kind {
        ExprKind::Conditional(_, then, otherwise) => {
            may_lead(module, parameters, then) || may_lead(module, parameters, otherwise)
        }
        ExprKind::Local(local) => parameters.contains(local),
        _ => root.is_place(),
    };
    let is_first = |part: &&Expr| match &part.kind {
        ExprKind::Field(whole, index) => {
            module.record(whole.ty).is_some_and(|it| it.fields[*index].offset == 0)
        }
        ExprKind::Index(whole, index) => {
            module.pointer(whole.ty).is_some() || !matches!(index.kind, ExprKind::Int(1..))
        }
        _ => true,
    };
    (has_room || module.size_of(root.ty) > module.size_of(value.ty))
        && space_of(module, value) == Space::Private
        && std::iter::successors(Some(value), |it| whole_of(module, it)).all(|it| is_first(&it))
}
