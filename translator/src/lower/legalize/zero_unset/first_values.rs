//! Finds the variables whose first assignment is of a value that is at hand where they are declared.
//! nvcc takes them to hold it on the paths that skip the assignment too, and programs rely on that.
//!
//! ```text
//! int copy;                                   int copy = value;
//! if (threadIdx.x == 0) copy = value;         if (threadIdx.x == 0) copy = value;
//! ```

use crate::analysis::uses::{addressed_locals, assigned_locals, root_local, stored_place};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// Each value is a constant, or a parameter that never changes.
pub fn find(module: &Module, function: &Function) -> FxHashMap<LocalId, Expr> {
    let addressed = addressed_locals(module, &function.body);
    let assigned = assigned_locals(module, &function.body);
    let is_at_hand = |value: &Expr| {
        !value.contains(&mut |part| match &part.kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Cast { .. } => false,
            ExprKind::Local(it) => {
                !function.parameters.contains(it) || assigned.contains(it) || addressed.contains(it)
            }
            _ => true,
        })
    };
    let mut values: FxHashMap<LocalId, Option<Expr>> = FxHashMap::default();
    function.each_expr(&mut |expr| {
        let Some(local) = stored_place(expr).and_then(|it| root_local(module, it)) else { return };
        let value = match &expr.kind {
            ExprKind::Assign(place, value) if matches!(place.kind, ExprKind::Local(_)) => {
                Some(&**value).filter(|it| is_at_hand(it) && !addressed.contains(&local))
            }
            _ => None,
        };
        values.entry(local).or_insert_with(|| value.cloned());
    });
    values.into_iter().filter_map(|(local, value)| Some((local, value?))).collect()
}
