//! Hides the inheritance within the classes of headers, which C spells as a chain of fields.
//!
//! ```text
//! struct { group base; uint rank; } part;       struct { uint mask; uint rank; } part;
//! struct { part base; } tile;
//! tile.base.base.mask                           part.mask
//! ```

use crate::front::token::Pos;
use crate::ir::rewrite::map_types;
use crate::ir::*;
use crate::lower::memory::permit_aliasing::Aliasing;
use rustc_hash::{FxHashMap, FxHashSet};

/// The base of a header's struct, if C lays it out as it would the base's own fields.
fn base_of(module: &Module, aliasing: &Aliasing, ty: TypeId) -> Option<TypeId> {
    let record = module.record(ty).filter(|it| it.wraps_base)?;
    let first = record.fields.first().filter(|it| it.offset == 0)?;
    let base = module.record(first.ty).filter(|it| !it.is_union)?;
    let is_full =
        base.fields.last().is_some_and(|it| it.offset + module.size_of(it.ty) == base.size);
    let is_plain = |ty, record| !aliasing.covers(module, ty) && !module.is_packed(record);
    (is_full && is_plain(ty, record) && is_plain(first.ty, base)).then_some(first.ty)
}

/// Replaces a class that adds nothing to its base with that base.
pub fn unwrap(module: &mut Module, aliasing: &Aliasing) {
    let (mut wrappers, mut cores) = (FxHashSet::default(), FxHashMap::<Type, Type>::default());
    let layout = |ty| (module.size_of(ty), module.align_of(ty));
    let inner = |ty: &TypeId| {
        base_of(module, aliasing, *ty)
            .filter(|it| module.parts(*ty).len() == 1 && layout(*it) == layout(*ty))
    };
    for ty in module.live_types() {
        if let Some(core) = std::iter::successors(inner(&ty), inner).last() {
            wrappers.insert(ty);
            cores.insert(module.types[ty], module.types[core]);
        }
    }
    if wrappers.is_empty() {
        return;
    }
    each_expr_mut(module, &mut |expr| match &mut expr.kind {
        ExprKind::Field(whole, _) if wrappers.contains(&whole.ty) => {
            *expr = Expr { ty: expr.ty, ..whole.take() }
        }
        ExprKind::Aggregate(parts) if wrappers.contains(&expr.ty) => {
            *expr = Expr { ty: expr.ty, ..parts.pop().unwrap_or_else(|| zero(expr.pos, expr.ty)) };
        }
        _ => {}
    });
    map_types(module, &|ty| cores.get(&ty).copied().unwrap_or(ty));
}

/// Gives a class its base's fields, if the program never wants that base as a whole.
pub fn flatten(module: &mut Module, aliasing: &Aliasing) {
    let types = module.live_types();
    // Through such a pointer, C would no longer expect to reach the fields of a derived object.
    let pointers = types.iter().filter_map(|ty| module.pointer(*ty));
    let pointees: FxHashSet<TypeId> =
        pointers.map(|it| module.innermost_element(it.pointee)).collect();
    for ty in types {
        let (Some(base), Type::Record(id)) =
            (base_of(module, aliasing, ty).filter(|it| !pointees.contains(it)), module.types[ty])
        else {
            continue;
        };
        let is_base = |it: &Expr| matches!(&it.kind, ExprKind::Field(whole, 0) if whole.ty == ty);
        let (mut uses, mut flat_uses) = (0, 0);
        each_expr_mut(module, &mut |expr| match &expr.kind {
            ExprKind::Aggregate(parts) if expr.ty == ty => {
                let is_list =
                    |it: &Expr| matches!(it.kind, ExprKind::Aggregate(_) | ExprKind::Zero);
                uses += usize::from(!parts.first().is_none_or(is_list));
            }
            ExprKind::Field(whole, _) if is_base(whole) => flat_uses += 1,
            _ => uses += usize::from(is_base(expr)),
        });
        let Some(inherited) = module.record(base).filter(|_| uses == flat_uses).cloned() else {
            continue;
        };
        let zeros: Vec<Expr> =
            inherited.fields.iter().map(|it| nothing(module, Pos::default(), it.ty)).collect();
        each_expr_mut(module, &mut |expr| match &mut expr.kind {
            ExprKind::Field(whole, index) if whole.ty == ty && *index > 0 => {
                *index += zeros.len() - 1
            }
            ExprKind::Field(inner, _) if inner.ty == base => {
                if let ExprKind::Field(whole, 0) = &mut inner.kind
                    && whole.ty == ty
                {
                    **inner = whole.take();
                }
            }
            ExprKind::Aggregate(parts) if expr.ty == ty && !parts.is_empty() => {
                let mut first = match parts.remove(0).kind {
                    ExprKind::Aggregate(first) => first,
                    _ => Vec::new(),
                };
                first.extend_from_slice(&zeros[first.len()..]);
                parts.splice(..0, first);
            }
            _ => {}
        });
        let record = &mut module.records[id];
        record.fields.splice(..1, inherited.fields);
        record.wraps_base = false;
    }
}

/// Zero, as the IR spells it for a type.
pub fn nothing(module: &Module, pos: Pos, ty: TypeId) -> Expr {
    let kind = match module.types[ty] {
        Type::Bool | Type::Int(_) => ExprKind::Int(0),
        Type::Float | Type::Double => ExprKind::Float(0.0),
        _ => ExprKind::Zero,
    };
    Expr::new(pos, ty, kind)
}

fn each_expr_mut(module: &mut Module, visit: &mut dyn FnMut(&mut Expr)) {
    module.functions.iter_mut().for_each(|(_, function)| function.each_expr_mut(visit));
    let values = module.globals.iter_mut().flat_map(|(_, global)| &mut global.initializer);
    values.for_each(|value| value.each_expr_mut(visit));
}
