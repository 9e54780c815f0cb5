//! Copies a function for each way in which its callers hold its pointers, and a record for each way
//! in which its fields are held.

use super::constrain::{Analyses, Analysis, Note};
use super::decide::{Facts, Holding};
use super::graph::{Link, NodeId, Origin, RegionId};
use crate::analysis::places::root_of;
use crate::arena::Arena;
use crate::diagnostic::Diagnostic;
use crate::helpers;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// For one kernel, beyond the first of each function. Each level of calls can double them.
const MOST_COPIES: usize = 10_000;

/// The copies that all kernels share.
#[derive(Default)]
pub struct Copies {
    pub functions: Arena<Function>,
    records: FxHashMap<(RecordId, Vec<TypeId>), TypeId>,
    numbered: FxHashMap<TypeId, TypeId>,
}

impl Copies {
    /// A type as it is wherever pointers are stored as numbers.
    pub fn with_numbers(&mut self, module: &mut Module, ty: TypeId) -> TypeId {
        if let Some(copy) = self.numbered.get(&ty) {
            return *copy;
        }
        let copy = match module.types[ty] {
            Type::Pointer(it) => {
                module.types.intern(Type::Pointer(PointerType { space: Space::Address, ..it }))
            }
            Type::Array { element, length } => {
                let element = self.with_numbers(module, element);
                module.array_of(element, length)
            }
            Type::Record(id) => {
                let fields: Vec<TypeId> =
                    module.records[id].fields.iter().map(|it| it.ty).collect();
                let fields = fields.into_iter().map(|ty| self.with_numbers(module, ty)).collect();
                self.record(module, id, fields)
            }
            _ => ty,
        };
        self.numbered.insert(ty, copy);
        copy
    }

    fn record(&mut self, module: &mut Module, id: RecordId, fields: Vec<TypeId>) -> TypeId {
        if module.records[id].fields.iter().map(|field| &field.ty).eq(&fields) {
            return module.types.intern(Type::Record(id));
        }
        *self.records.entry((id, fields)).or_insert_with_key(|(_, fields)| {
            let mut copy = module.records[id].clone();
            copy.fields.iter_mut().zip(fields).for_each(|(field, ty)| field.ty = *ty);
            module.types.intern(Type::Record(module.records.add(copy)))
        })
    }
}

/// Makes the functions of one kernel.
pub struct Specializer<'a> {
    pub module: &'a mut Module,
    pub analyses: &'a Analyses,
    pub copies: &'a mut Copies,
    pub facts: &'a mut Facts,
    pub made: FxHashMap<(FunctionId, Vec<Holding>), FunctionId>,
    /// How many functions the kernel reaches.
    pub originals: usize,
    /// Once there is one, the copies are of no use.
    pub refusal: Option<Diagnostic>,
}

/// One function, as one caller sees it.
struct Context<'a> {
    analysis: &'a Analysis,
    holdings: FxHashMap<RegionId, Holding>,
    types: FxHashMap<(TypeId, NodeId), TypeId>,
}

fn too_many_copies(function: &Function) -> Diagnostic {
    let message =
        format!("this is over the limit of {MOST_COPIES} copies of one kernel's functions");
    Diagnostic::new(function.pos, message).help(
        "a function is copied for each mix of shared, global and private pointers that it takes",
    )
}

impl Specializer<'_> {
    /// `holdings` has an entry for each region of the function's summary, or none for a kernel.
    pub fn function(&mut self, id: FunctionId, holdings: Vec<Holding>) -> FunctionId {
        let key = (id, holdings);
        if let Some(copy) = self.made.get(&key) {
            return *copy;
        }
        if self.made.len() >= self.originals + MOST_COPIES {
            self.refusal.get_or_insert_with(|| too_many_copies(&self.module.functions[id]));
            return id;
        }
        let analysis = &self.analyses[&id];
        let holdings =
            analysis.summary.regions.iter().copied().zip(key.1.iter().copied()).collect();
        let context = &mut Context { analysis, holdings, types: FxHashMap::default() };
        let mut copy = self.module.functions[id].clone();
        copy.result = self.object_type(context, copy.result, analysis.result);
        for (id, local) in copy.locals.iter_mut() {
            local.ty = self.object_type(context, local.ty, analysis.locals.get(&id).copied());
        }
        let mut notes = analysis.notes.iter();
        copy.each_expr_mut(&mut |expr| {
            notes.next().into_iter().for_each(|note| self.expr(context, expr, note))
        });
        let copy = self.copies.functions.add(copy);
        self.made.insert(key, copy);
        copy
    }

    fn holding(&self, context: &mut Context, region: RegionId) -> Holding {
        let graph = &context.analysis.graph;
        let known = context.holdings.entry(graph.find_region(region));
        *known.or_insert_with(|| self.facts.holding(graph.region(region)))
    }

    fn object_type(&mut self, context: &mut Context, ty: TypeId, object: Option<NodeId>) -> TypeId {
        let numbered = self.copies.with_numbers(self.module, ty);
        let graph = &context.analysis.graph;
        let Some(object) = object.filter(|_| numbered != ty).map(|it| graph.find(it)) else {
            return numbered;
        };
        if let Some(copy) = context.types.get(&(ty, object)) {
            return *copy;
        }
        let copy = match self.module.types[ty] {
            Type::Pointer(_) => self.pointer_type(context, ty, graph.follow(object, Link::Target)),
            Type::Array { element, length } => {
                let element = self.object_type(context, element, Some(object));
                self.module.array_of(element, length)
            }
            Type::Record(id) if !self.module.records[id].is_union => {
                let fields: Vec<_> =
                    self.module.records[id].fields.iter().map(|it| (it.ty, it.offset)).collect();
                let fields = fields.into_iter().map(|(ty, offset)| {
                    let part = if offset == 0 {
                        Some(object)
                    } else {
                        graph.follow(object, Link::Field(offset))
                    };
                    self.object_type(context, ty, part)
                });
                let fields = fields.collect();
                self.copies.record(self.module, id, fields)
            }
            _ => numbered,
        };
        context.types.insert((ty, object), copy);
        copy
    }

    fn pointer_type(
        &mut self,
        context: &mut Context,
        ty: TypeId,
        target: Option<NodeId>,
    ) -> TypeId {
        let region = target.map(|target| context.analysis.graph.region_of(target));
        let space = region.map_or(Space::Address, |region| self.holding(context, region).space);
        match self.module.pointer(ty) {
            Some(pointer) if space != Space::Address => {
                let pointee = self.object_type(context, pointer.pointee, target);
                self.module.types.intern(Type::Pointer(PointerType { pointee, space, ..pointer }))
            }
            _ => self.copies.with_numbers(self.module, ty),
        }
    }

    /// Its operands are done.
    fn expr(&mut self, context: &mut Context, expr: &mut Expr, note: &Note) {
        expr.ty = match self.module.pointer(expr.ty) {
            Some(_) => self.pointer_type(context, expr.ty, note.node),
            None => self.object_type(context, expr.ty, note.node),
        };
        let holdings: Vec<Holding> =
            note.regions.iter().map(|it| self.holding(context, *it)).collect();
        match (&mut expr.kind, &holdings[..]) {
            (ExprKind::Call(callee, _), _) => *callee = self.function(*callee, holdings),
            (ExprKind::Cast { value, .. }, [holding]) => self.make_number(value, *holding, true),
            (ExprKind::Binary(_, left, right), [first, second]) => {
                self.compare([left, right], [*first, *second]);
            }
            (ExprKind::Builtin(Intrinsic::PointerBits | Intrinsic::PointerFromBits, all), _) => {
                if let Some(value) = all.pop() {
                    expr.kind = ExprKind::Cast { value: value.into(), is_implicit: false };
                }
            }
            (ExprKind::AddressOf(_), _) => self.address(expr),
            _ => {}
        }
    }

    fn compare(&mut self, [left, right]: [&mut Expr; 2], [first, second]: [Holding; 2]) {
        if first != second {
            self.make_number(left, first, true);
            self.make_number(right, second, true);
        }
        *right = right.take().cast(left.ty);
    }

    /// Where a pointer that is held as a number is born from a variable, converts it.
    fn address(&mut self, address: &mut Expr) {
        let (ty, ExprKind::AddressOf(place)) = (address.ty, &address.kind) else { return };
        if self.module.pointer(ty).is_none_or(|pointer| pointer.space != Space::Address) {
            return;
        }
        let (space, origin) = match root_of(self.module, place).kind {
            ExprKind::Local(_) => (Space::Private, None),
            ExprKind::String(_) => (Space::Constant, None),
            ExprKind::Global(id) => {
                (self.facts.space_of_global(self.module, id), Some(Origin::Variable(id)))
            }
            _ => return,
        };
        address.ty = self.module.pointer_to(place.ty, space);
        self.make_number(address, Holding { space, origin }, false);
        address.ty = ty;
    }

    /// Turns a pointer into the number that stands for it everywhere.
    fn make_number(&mut self, pointer: &mut Expr, holding: Holding, may_be_null: bool) {
        let Some(ty) = self.module.pointer(pointer.ty).filter(|it| it.space != Space::Address)
        else {
            return;
        };
        let (pos, ulong) = (pointer.pos, self.module.basics().ulong);
        let number = match (holding.space, holding.origin) {
            (Space::Global, Some(origin)) => {
                let bias = *self.facts.biases.entry(origin).or_insert_with(|| {
                    self.module.globals.add(Global::new("bias", pos, ulong, Storage::Thread))
                });
                Expr::builtin(
                    pos,
                    ulong,
                    helpers::function("host_address"),
                    vec![pointer.take(), self.module.global(pos, bias)],
                )
            }
            (Space::Global, _) => pointer.take().cast(ulong),
            (space, _) => {
                let name = format!(
                    "{}{}_to_address",
                    if may_be_null { "nullable_" } else { "" },
                    space.name()
                );
                Expr::builtin(pos, ulong, helpers::function(&name), vec![pointer.take()])
            }
        };
        *pointer = number.cast(
            self.module.types.intern(Type::Pointer(PointerType { space: Space::Address, ..ty })),
        );
    }
}
