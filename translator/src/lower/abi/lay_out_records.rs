//! Makes C lay each record out as the host's C++ compiler does.
//!
//! ```text
//! struct Empty {};                                  struct { uchar padding[1]; }
//! struct D : B /* 5 bytes of 8 */ { char c; };      struct { uchar base[5]; char c; } aligned(4)
//! d.B                                               *(B *)((char *)&d + 0)
//! ```
//!
//! C has no fields that overlap or take no room, so those are reached by their offsets. Whether a
//! record is then `packed` or `aligned` can be read off its fields.

use crate::analysis::places::{qualifiers, space_of};
use crate::edit::editor::Editor;
use crate::ir::*;
use crate::lower::memory::permit_aliasing::Aliasing;
use rustc_hash::FxHashMap;

/// What became of a record's fields.
struct Plan {
    old: Vec<Field>,
    fates: Vec<Fate>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// It is now the field with this index.
    Kept(usize),
    /// The field with this index holds its bytes.
    Bytes(usize),
    Gone,
}

type Plans = FxHashMap<TypeId, Plan>;

pub fn run(module: &mut Module, aliasing: &mut Aliasing) {
    let mut plans = Plans::default();
    let mut records = Vec::new();
    for ty in module.live_types() {
        if let Type::Record(id) = module.types[ty] {
            let (record, plan) = lay_out(module, id);
            let bases =
                plan.old.iter().zip(&plan.fates).filter(|(_, fate)| matches!(fate, Fate::Bytes(_)));
            bases.for_each(|(base, _)| aliasing.add(module, base.ty));
            plans.insert(ty, plan);
            records.push((id, record));
        }
    }
    // A table's bases become bytes by the old layout, from the outside in.
    for id in module.globals.handles() {
        let mut value = module.globals[id].initializer.take();
        value.iter_mut().for_each(|value| constant(module, &plans, value));
        module.globals[id].initializer = value;
        module.globals[id].ty = with_room(module, module.globals[id].ty);
    }
    records.into_iter().for_each(|(id, record)| module.records[id] = record);
    module.rewrite_functions(|module, Function { body, locals, .. }| {
        locals.iter_mut().for_each(|(_, local)| local.ty = with_room(module, local.ty));
        let mut editor = Editor::new(module, locals);
        body.iter_mut()
            .for_each(|it| it.each_expr_mut(&mut |expr| rewrite(&mut editor, &plans, expr)));
    });
}

/// C has no arrays of length 0.
fn with_room(module: &mut Module, ty: TypeId) -> TypeId {
    match module.types[ty] {
        Type::Array { element, length: 0 } => module.array_of(element, 1),
        _ => ty,
    }
}

fn lay_out(module: &mut Module, id: RecordId) -> (Record, Plan) {
    let mut record = module.records[id].clone();
    let old = std::mem::take(&mut record.fields);
    let uchar = module.basics().uchar;
    let end = |module: &Module, field: &Field| field.offset + module.size_of(field.ty);
    let takes_room = |module: &Module, index: usize| {
        let field = &old[index];
        let overlaps =
            |other: &Field| other.offset < end(module, field) && field.offset < end(module, other);
        let is_hidden =
            || !record.is_union && old.iter().filter(|other| overlaps(other)).count() > 1;
        module.size_of(field.ty) > 0 && !(module.is_empty_record(field.ty) && is_hidden())
    };
    let present: Vec<usize> = (0..old.len()).filter(|index| takes_room(module, *index)).collect();
    let mut fields = Vec::new();
    for (rank, index) in present.iter().enumerate() {
        let mut field = old[*index].clone();
        let next = present
            .get(rank + 1)
            .filter(|_| !record.is_union)
            .map_or(record.size, |it| old[*it].offset);
        if end(module, &field) > next {
            field.ty = module.array_of(uchar, next - field.offset);
        }
        fields.push(field);
    }
    let is_packed = module.is_packed(&Record { fields: fields.clone(), ..record.clone() });
    let mut fates = vec![Fate::Gone; old.len()];
    let mut cursor = 0;
    for (field, index) in fields.into_iter().zip(present) {
        let align = if is_packed { 1 } else { module.align_of(field.ty) };
        pad(module, &mut record, cursor, align, field.offset);
        let fate = if field.ty == old[index].ty { Fate::Kept } else { Fate::Bytes };
        fates[index] = fate(record.fields.len());
        cursor = cursor.max(end(module, &field));
        record.fields.push(field);
    }
    let (align, size) = (record.align, record.size);
    pad(module, &mut record, cursor, align, size);
    (record, Plan { old, fates })
}

/// Adds a field that fills a record up to `offset`, unless alignment does.
fn pad(module: &mut Module, record: &mut Record, cursor: u64, align: u64, offset: u64) {
    if cursor.next_multiple_of(align.max(1)) < offset {
        let (start, uchar) = (if record.is_union { 0 } else { cursor }, module.basics().uchar);
        let ty = module.array_of(uchar, offset - start);
        record.fields.push(Field::new("padding", ty, start));
    }
}

fn constant(module: &mut Module, plans: &Plans, value: &mut Expr) {
    let (pos, uchar) = (value.pos, module.basics().uchar);
    let ExprKind::Aggregate(parts) = &mut value.kind else { return };
    let Some(plan) = plans.get(&value.ty) else {
        return parts.iter_mut().for_each(|element| constant(module, plans, element));
    };
    let mut placed = Vec::new();
    for (mut part, fate) in std::mem::take(parts).into_iter().zip(&plan.fates) {
        let (Fate::Kept(index) | Fate::Bytes(index)) = *fate else { continue };
        if *fate == Fate::Kept(index) {
            constant(module, plans, &mut part);
        } else {
            let mut bytes = Image::of(module, &part).bytes;
            bytes.truncate(bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1));
            let ty = module.array_of(uchar, bytes.len() as u64);
            part = Expr::new(
                pos,
                ty,
                ExprKind::Aggregate(bytes.iter().map(|it| Expr::int(pos, uchar, *it)).collect()),
            );
        }
        // Only padding lies between the parts.
        placed.resize(index, zero(pos, module.array_of(uchar, 1)));
        placed.push(part);
    }
    *parts = placed;
}

/// Its operands are done.
fn rewrite(editor: &mut Editor, plans: &Plans, expr: &mut Expr) {
    match &mut expr.kind {
        ExprKind::Field(whole, index) => {
            let plan = &plans[&whole.ty];
            match plan.fates[*index] {
                Fate::Kept(new) => *index = new,
                _ => *expr = at_offset(editor, whole.take(), plan.old[*index].offset, expr.ty),
            }
        }
        ExprKind::Aggregate(parts) => {
            if let Some(plan) = plans.get(&expr.ty) {
                let parts = std::mem::take(parts);
                *expr = aggregate(editor, plan, expr.take(), parts);
            }
        }
        _ => {}
    }
}

fn aggregate(editor: &mut Editor, plan: &Plan, mut value: Expr, parts: Vec<Expr>) -> Expr {
    let (pos, types) = (value.pos, editor.module.parts(value.ty));
    let (mut first, mut placed, mut bases) = (Block::new(), Vec::new(), Vec::new());
    for (part, fate) in parts.into_iter().zip(&plan.fates) {
        match *fate {
            Fate::Kept(index) => {
                placed.extend(types[placed.len()..index].iter().map(|ty| zero(pos, *ty)));
                placed.push(part);
            }
            Fate::Bytes(index) => bases.push((index, editor.keep("base", part, &mut first))),
            Fate::Gone if editor.module.record(part.ty).is_some() => first.push(part.statement()),
            Fate::Gone => {}
        }
    }
    value.kind = ExprKind::Aggregate(placed);
    if !bases.is_empty() {
        value = editor.keep("derived", value, &mut first);
    }
    for (index, base) in bases {
        let bytes = at_offset(editor, base, 0, types[index]);
        first.push(editor.copy(value.clone().field(types[index], index), bytes));
    }
    value.after(first)
}

/// The place of a type that lies some bytes into a record.
fn at_offset(editor: &mut Editor, mut whole: Expr, offset: u64, ty: TypeId) -> Expr {
    let (pos, mut first) = (whole.pos, Block::new());
    if !whole.is_place() {
        whole = editor.keep("whole", whole, &mut first);
    }
    let module = &mut *editor.module;
    let space = space_of(module, &whole);
    let is_volatile = qualifiers(module, editor.locals, &whole).is_volatile;
    let [start, bytes, field] = [whole.ty, editor.basics.char, ty].map(|pointee| {
        module.types.intern(Type::Pointer(PointerType {
            pointee,
            space,
            is_const: false,
            is_volatile,
        }))
    });
    let mut pointer = whole.address(start);
    if offset > 0 {
        pointer =
            pointer.cast(bytes).binary(BinaryOp::Add, Expr::int(pos, editor.basics.long, offset));
    }
    pointer.cast(field).after(first).deref(ty)
}
