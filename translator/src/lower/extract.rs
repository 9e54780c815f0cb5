//! Copies some kernels, and only what they reach, into a module of their own.
//!
//! The cost follows what is copied, not the size of the source module.

use crate::ir::*;
use rustc_hash::FxHashMap;

/// The new module, and the index in the manifest's variables of each global that has one.
pub fn run(source: &Module, kernels: &[usize]) -> (Module, FxHashMap<GlobalId, u32>) {
    let mut copier = Copier {
        source,
        module: Module { macro_uses: source.macro_uses.clone(), ..Module::default() },
        types: FxHashMap::default(),
        globals: FxHashMap::default(),
    };
    let kernels: Vec<&Kernel> = kernels.iter().map(|index| &source.kernels[*index]).collect();
    let order = source.callees_first(kernels.iter().map(|kernel| kernel.function));
    let functions: FxHashMap<FunctionId, FunctionId> =
        order.iter().enumerate().map(|(index, id)| (*id, FunctionId::from_index(index))).collect();
    for id in order {
        copier.function(&source.functions[id], &functions);
    }
    for kernel in kernels {
        copier
            .module
            .kernels
            .push(Kernel { function: functions[&kernel.function], ..kernel.clone() });
    }
    let numbered = source.host_variables().zip(0..);
    let variables = numbered.filter_map(|(id, index)| Some((*copier.globals.get(&id)?, index)));
    let variables = variables.collect();
    (copier.module, variables)
}

struct Copier<'a> {
    source: &'a Module,
    module: Module,
    types: FxHashMap<TypeId, TypeId>,
    globals: FxHashMap<GlobalId, GlobalId>,
}

impl Copier<'_> {
    fn function(&mut self, function: &Function, functions: &FxHashMap<FunctionId, FunctionId>) {
        let mut copy = function.clone();
        copy.result = self.ty(copy.result);
        copy.locals.iter_mut().for_each(|(_, local)| local.ty = self.ty(local.ty));
        copy.each_expr_mut(&mut |expr| {
            self.node(expr);
            if let ExprKind::Call(callee, _) = &mut expr.kind {
                *callee = functions[callee];
            }
        });
        self.module.functions.add(copy);
    }

    fn node(&mut self, expr: &mut Expr) {
        expr.ty = self.ty(expr.ty);
        if let ExprKind::Global(global) = &mut expr.kind {
            *global = self.global(*global);
        }
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        if let Some(copy) = self.globals.get(&id) {
            return *copy;
        }
        let mut global = self.source.globals[id].clone();
        global.ty = self.ty(global.ty);
        // The host initialises the variables that it can name.
        let mut initializer =
            global.initializer.take().filter(|_| global.storage == Storage::ReadOnly);
        let copy = self.module.globals.add(global);
        self.globals.insert(id, copy);
        initializer.iter_mut().for_each(|value| value.each_expr_mut(&mut |expr| self.node(expr)));
        self.module.globals[copy].initializer = initializer;
        copy
    }

    fn ty(&mut self, id: TypeId) -> TypeId {
        if let Some(copy) = self.types.get(&id) {
            return *copy;
        }
        let ty = match self.source.types[id] {
            Type::Record(record) => return self.record(id, record),
            Type::Pointer(it) => Type::Pointer(PointerType { pointee: self.ty(it.pointee), ..it }),
            Type::Array { element, length } => Type::Array { element: self.ty(element), length },
            scalar => scalar,
        };
        let copy = self.module.types.intern(ty);
        self.types.insert(id, copy);
        copy
    }

    /// A record may point to itself, so its copy is known before its fields are.
    fn record(&mut self, id: TypeId, source: RecordId) -> TypeId {
        let record = self.module.records.add(self.source.records[source].clone());
        let copy = self.module.types.intern(Type::Record(record));
        self.types.insert(id, copy);
        for (index, field) in self.source.records[source].fields.iter().enumerate() {
            self.module.records[record].fields[index].ty = self.ty(field.ty);
        }
        copy
    }
}
