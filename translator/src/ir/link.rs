//! Joins the modules of several files, and binds what one declares to what another defines.
//!
//! Two files' records become one only where a binding needs it. So each file may have a struct of
//! its own under one name, as C programs often do.

use rustc_hash::FxHashMap;

use super::*;
use crate::arena::Interner;
use crate::front::token::Pos;

/// Where an appended module's functions and globals now start.
#[derive(Clone, Copy)]
pub struct Offsets {
    functions: usize,
    globals: usize,
}

impl Offsets {
    pub fn function(self, id: FunctionId) -> FunctionId {
        FunctionId::from_index(self.functions + id.index())
    }

    pub fn global(self, id: GlobalId) -> GlobalId {
        GlobalId::from_index(self.globals + id.index())
    }
}

#[derive(Default)]
pub struct Linker {
    pub module: Module,
    /// What replaces each of these.
    records: FxHashMap<RecordId, RecordId>,
    functions: FxHashMap<FunctionId, FunctionId>,
    globals: FxHashMap<GlobalId, GlobalId>,
}

impl Linker {
    /// Adds a module, whose tokens stand from `start` on among those of all the files.
    pub fn append(&mut self, mut part: Module, start: Pos) -> Offsets {
        let module = &mut self.module;
        let offsets = Offsets {
            functions: module.functions.next_handle().index(),
            globals: module.globals.next_handle().index(),
        };
        let records = module.records.next_handle().index();
        let types = copy_types(&part.types, &mut module.types, |record| {
            RecordId::from_index(records + record.index())
        });
        part.shift_positions(start);
        part.rename(&types, |id| offsets.function(id), |id| offsets.global(id));
        module.records.append(part.records);
        module.globals.append(part.globals);
        module.functions.append(part.functions);
        module.kernels.extend(part.kernels);
        module.symbols.extend(part.symbols);
        offsets
    }

    /// Has calls of `from` call `to`, if their types agree.
    #[must_use]
    pub fn bind_function(&mut self, from: FunctionId, to: FunctionId) -> bool {
        let [ours, theirs] = [from, to].map(|id| {
            let function = &self.module.functions[id];
            let parameters = function.parameters.iter().map(|&it| function.locals[it].ty);
            parameters.chain([function.result]).collect::<Vec<_>>()
        });
        let mut differs_in_qualifiers = false;
        let agrees = ours.len() == theirs.len()
            && ours.into_iter().zip(theirs).all(|(a, b)| {
                let (Some(a), Some(b)) = (self.module.pointer(a), self.module.pointer(b)) else {
                    return self.unify(a, b);
                };
                differs_in_qualifiers |= PointerType { pointee: b.pointee, ..a } != b;
                self.unify(a.pointee, b.pointee)
            });
        if agrees && differs_in_qualifiers {
            self.forward(from, to);
        } else {
            self.functions.insert(from, to);
        }
        agrees
    }

    /// Gives `from` a body that calls `to`. C's linkage lets files differ on a pointer's `const`.
    fn forward(&mut self, from: FunctionId, to: FunctionId) {
        self.module.functions[from].body = vec![self.module.forwarding(from, to)];
    }

    /// Has uses of `from` use `to`, if their types agree. `from` may leave out an array's length.
    #[must_use]
    pub fn bind_global(&mut self, from: GlobalId, to: GlobalId) -> bool {
        self.globals.insert(from, to);
        self.module.globals[from].initializer = None;
        let [ours, theirs] = [from, to].map(|id| self.module.globals[id].ty);
        match (self.module.types[ours], self.module.types[theirs]) {
            (Type::Array { element: a, length: 0 }, Type::Array { element: b, .. }) => {
                self.unify(a, b)
            }
            _ => self.unify(ours, theirs),
        }
    }

    /// The global that stands for `id` once all is bound.
    pub fn global(&self, id: GlobalId) -> GlobalId {
        self.globals.get(&id).copied().unwrap_or(id)
    }

    pub fn finish(mut self) -> Module {
        let mut module = std::mem::take(&mut self.module);
        let old = std::mem::take(&mut module.types);
        let types = copy_types(&old, &mut module.types, |record| self.record(record));
        let function = |id| self.functions.get(&id).copied().unwrap_or(id);
        module.rename(&types, function, |id| self.global(id));
        // An `extern` array gains its length.
        let types: Vec<_> = module.globals.iter().map(|(_, global)| global.ty).collect();
        module.each_expr_mut(&mut |expr| {
            if let Some(global) = expr.as_global() {
                expr.ty = types[global.index()];
            }
        });
        module
    }

    fn record(&self, id: RecordId) -> RecordId {
        std::iter::successors(Some(id), |it| self.records.get(it).copied()).last().unwrap_or(id)
    }

    fn unify(&mut self, a: TypeId, b: TypeId) -> bool {
        match (self.module.types[a], self.module.types[b]) {
            (Type::Pointer(a), Type::Pointer(b)) => {
                PointerType { pointee: b.pointee, ..a } == b && self.unify(a.pointee, b.pointee)
            }
            (Type::Array { element: a, length }, Type::Array { element: b, length: other }) => {
                length == other && self.unify(a, b)
            }
            (Type::Record(a), Type::Record(b)) => self.unify_records(a, b),
            (a, b) => a == b,
        }
    }

    /// A record that its file never laid out gives way to the other. A record may point to itself,
    /// so the two are one before their fields are compared.
    fn unify_records(&mut self, a: RecordId, b: RecordId) -> bool {
        let mut pair = [a, b].map(|id| self.record(id));
        if pair[0] == pair[1] {
            return true;
        }
        pair.sort_by_key(|&id| self.module.records[id].size);
        self.records.insert(pair[0], pair[1]);
        let [a, b] = pair.map(|id| self.module.records[id].clone());
        let shape = |it: &Record| (it.size, it.align, it.is_union, it.fields.len());
        let mut fields = a.fields.iter().zip(&b.fields);
        a.size == 0
            || shape(&a) == shape(&b)
                && fields.all(|(a, b)| a.offset == b.offset && self.unify(a.ty, b.ty))
    }
}

/// The new handle of each type. A type's parts were interned before it.
fn copy_types(
    from: &Interner<Type>,
    to: &mut Interner<Type>,
    record: impl Fn(RecordId) -> RecordId,
) -> Vec<TypeId> {
    let mut copies: Vec<TypeId> = Vec::new();
    for id in from.handles() {
        let mut ty = from[id];
        match &mut ty {
            Type::Pointer(PointerType { pointee: part, .. })
            | Type::Array { element: part, .. } => {
                *part = copies[part.index()];
            }
            Type::Record(id) => *id = record(*id),
            _ => {}
        }
        copies.push(to.intern(ty));
    }
    copies
}

impl Module {
    /// Visits every expression of every function and initialiser.
    fn each_expr_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.functions.iter_mut().for_each(|(_, function)| function.each_expr_mut(visit));
        let initializers = self.globals.iter_mut().filter_map(|(_, it)| it.initializer.as_mut());
        initializers.for_each(|value| value.each_expr_mut(visit));
    }

    fn shift_positions(&mut self, start: Pos) {
        let shift = |pos: &mut Pos| pos.0 += start.0;
        self.each_expr_mut(&mut |expr| shift(&mut expr.pos));
        self.globals.iter_mut().for_each(|(_, global)| shift(&mut global.pos));
        for (_, function) in self.functions.iter_mut() {
            shift(&mut function.pos);
            each_block_mut(&mut function.body, &mut |block| {
                block.iter_mut().for_each(|statement| shift(&mut statement.pos));
            });
        }
    }

    /// Replaces every handle but those of records.
    fn rename(
        &mut self,
        types: &[TypeId],
        function: impl Fn(FunctionId) -> FunctionId,
        global: impl Fn(GlobalId) -> GlobalId,
    ) {
        let retype = |ty: &mut TypeId| *ty = types[ty.index()];
        self.each_expr_mut(&mut |expr| {
            retype(&mut expr.ty);
            match &mut expr.kind {
                ExprKind::Call(id, _) => *id = function(*id),
                ExprKind::Global(id) => *id = global(*id),
                _ => {}
            }
        });
        let fields = self.records.iter_mut().flat_map(|(_, record)| &mut record.fields);
        fields.for_each(|field| retype(&mut field.ty));
        self.globals.iter_mut().for_each(|(_, it)| retype(&mut it.ty));
        for (_, it) in self.functions.iter_mut() {
            retype(&mut it.result);
            it.locals.iter_mut().for_each(|(_, local)| retype(&mut local.ty));
        }
        self.kernels.iter_mut().for_each(|kernel| kernel.function = function(kernel.function));
        self.symbols.iter_mut().for_each(|symbol| *symbol = global(*symbol));
    }
}
