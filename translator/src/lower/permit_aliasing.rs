//! Finds the types through which a program reads or writes objects of other types.
//!
//! ```text
//! *(int *)&x             typedef int __attribute__((may_alias)) any_int;   *(any_int *)&x
//! ```
//!
//! CUDA programs pun freely, while OpenCL's compilers assume that no two types overlap, and have no
//! flag that stops them. A pointer may travel far from its cast, so the whole type is marked.

use super::spaces::byte_shift;
use crate::ir::*;
use rustc_hash::FxHashSet;

/// The types that may alias any other.
#[derive(Debug, Default)]
pub struct Aliasing {
    scalars: FxHashSet<Type>,
    /// By C++ name, which a record's copies share.
    records: FxHashSet<String>,
}

impl Aliasing {
    pub fn covers(&self, module: &Module, ty: TypeId) -> bool {
        match module.record(ty) {
            Some(record) => self.records.contains(&record.cpp_name),
            None => self.scalars.contains(&module.types[ty]),
        }
    }

    /// Marks a type and its parts, whose addresses may be taken.
    pub fn add(&mut self, module: &Module, ty: TypeId) {
        let ty = module.innermost_element(ty);
        match (module.types[ty], module.record(ty)) {
            _ if is_formless(module, ty) => {}
            (_, Some(record)) => {
                if self.records.insert(record.cpp_name.clone()) {
                    record.fields.iter().for_each(|field| self.add(module, field.ty));
                }
            }
            // A punned pointer is held as a number.
            (Type::Pointer(_), _) => _ = self.scalars.insert(Type::Int(IntType::ULONG)),
            (scalar, _) => _ = self.scalars.insert(scalar),
        }
    }
}

pub fn run(module: &Module) -> Aliasing {
    let mut finder =
        Finder { module, aliasing: Aliasing::default(), blurred: Vec::new(), formed: Vec::new() };
    for (_, function) in module.functions.iter() {
        function.each_expr(&mut |expr| finder.expr(expr));
    }
    let Finder { mut aliasing, blurred, formed, .. } = finder;
    for to in &formed {
        if blurred.iter().chain(&formed).any(|from| !is_compatible(module, *from, *to)) {
            aliasing.add(module, *to);
        }
    }
    aliasing
}

struct Finder<'a> {
    module: &'a Module,
    aliasing: Aliasing,
    /// What pointers pointed to before they became `void *`, `char *` or integers.
    blurred: Vec<TypeId>,
    /// What pointers point to that come from those, or from dynamic shared memory.
    formed: Vec<TypeId>,
}

impl Finder<'_> {
    fn expr(&mut self, expr: &Expr) {
        let module = self.module;
        let form = |ty| {
            let pointee = module.innermost_element(module.pointer(ty)?.pointee);
            (!is_formless(module, pointee)).then_some(pointee)
        };
        let (from, to) = match &expr.kind {
            ExprKind::Global(id) if module.globals[*id].storage == Storage::DynamicShared => (
                None,
                Some(module.innermost_element(expr.ty)).filter(|it| !is_formless(module, *it)),
            ),
            ExprKind::Cast { value, .. } if !is_class_cast(module, value, expr.ty) => {
                (form(value.ty), form(expr.ty))
            }
            _ => return,
        };
        let (list, ty) = match (from, to) {
            (Some(from), Some(to)) if !is_compatible(module, from, to) => {
                return self.aliasing.add(module, to);
            }
            (Some(from), None) if module.types[expr.ty] != Type::Bool => (&mut self.blurred, from),
            (None, Some(to)) => (&mut self.formed, to),
            _ => return,
        };
        if !list.contains(&ty) {
            list.push(ty);
        }
    }
}

/// Whether a cast goes to or from an empty base, or to the record around a base.
fn is_class_cast(module: &Module, value: &Expr, ty: TypeId) -> bool {
    let source = byte_shift(module, value).map_or(value, |(_, pointer, _)| pointer);
    let (Some(from), Some(to)) = (module.pointer(source.ty), module.pointer(ty)) else {
        return false;
    };
    let are_records = module.record(from.pointee).and(module.record(to.pointee)).is_some();
    let is_empty = module.is_empty_record(from.pointee) || module.is_empty_record(to.pointee);
    are_records
        && (is_empty
            || has_base(module, to.pointee, from.pointee)
            || has_base(module, from.pointee, to.pointee))
}

fn has_base(module: &Module, derived: TypeId, base: TypeId) -> bool {
    let mut fields = module.record(derived).into_iter().flat_map(|record| &record.fields);
    fields.any(|field| field.ty == base || has_base(module, field.ty, base))
}

/// Whether C lets a type overlap every other.
fn is_formless(module: &Module, ty: TypeId) -> bool {
    matches!(module.types[ty], Type::Void | Type::Bool | Type::Int(IntType { bits: 8, .. }))
}

fn is_compatible(module: &Module, first: TypeId, second: TypeId) -> bool {
    match (module.types[first], module.types[second]) {
        (Type::Int(first), Type::Int(second)) => first.bits == second.bits,
        (Type::Pointer(_), Type::Pointer(_)) => true,
        (first, second) => first == second,
    }
}
