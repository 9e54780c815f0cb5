//! Questions that several passes ask of the IR.

use super::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

impl Module {
    pub fn pointer(&self, ty: TypeId) -> Option<PointerType> {
        match self.types[ty] {
            Type::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    pub fn record(&self, ty: TypeId) -> Option<&Record> {
        match self.types[ty] {
            Type::Record(record) => Some(&self.records[record]),
            _ => None,
        }
    }

    /// The type under any number of array dimensions.
    pub fn innermost_element(&self, ty: TypeId) -> TypeId {
        match self.types[ty] {
            Type::Array { element, .. } => self.innermost_element(element),
            _ => ty,
        }
    }

    /// Whether it is a defined record that holds no data.
    pub fn is_empty_record(&self, ty: TypeId) -> bool {
        self.record(ty).is_some_and(|record| {
            record.size > 0 && record.fields.iter().all(|field| self.is_empty_record(field.ty))
        })
    }

    /// Whether a value of this type has a part, at any depth, that passes a test.
    pub fn has_part(&self, ty: TypeId, test: &impl Fn(Type) -> bool) -> bool {
        let ty = self.innermost_element(ty);
        let mut fields = self.record(ty).into_iter().flat_map(|record| &record.fields);
        test(self.types[ty]) || fields.any(|field| self.has_part(field.ty, test))
    }

    pub fn has_pointer(&self, ty: TypeId) -> bool {
        self.has_part(ty, &|part| matches!(part, Type::Pointer(_)))
    }

    /// The variables that the host can name, in the order of the manifest.
    pub fn host_variables(&self) -> impl Iterator<Item = GlobalId> {
        let is_named = |it: &Global| matches!(it.storage, Storage::Device | Storage::Constant);
        self.globals.iter().filter(move |(_, global)| is_named(global)).map(|(id, _)| id)
    }

    /// What `roots` call, however indirectly, and they themselves: callees before their callers,
    /// except within a cycle.
    pub fn callees_first(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        let mut seen = FxHashSet::default();
        let mut order = Vec::new();
        for root in roots {
            self.list_callees(root, &mut seen, &mut order);
        }
        order
    }

    fn list_callees(
        &self,
        function: FunctionId,
        seen: &mut FxHashSet<FunctionId>,
        order: &mut Vec<FunctionId>,
    ) {
        if seen.insert(function) {
            for (callee, _) in self.functions[function].calls() {
                self.list_callees(callee, seen, order);
            }
            order.push(function);
        }
    }

    /// The globals that a function names, or its callees do, or the initialisers of those.
    pub fn globals_reached(&self, function: FunctionId) -> BTreeSet<GlobalId> {
        let functions = self.callees_first([function]);
        let mut pending: Vec<GlobalId> =
            functions.iter().flat_map(|id| self.functions[*id].globals()).collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if let (true, Some(value)) = (reached.insert(id), &self.globals[id].initializer) {
                value.each_expr(&mut |part| pending.extend(part.as_global()));
            }
        }
        reached
    }

    /// The read-only tables that the kernels reach.
    pub fn live_tables(&self) -> BTreeSet<GlobalId> {
        let reached = self.kernels.iter().flat_map(|kernel| self.globals_reached(kernel.function));
        reached.filter(|id| self.globals[*id].storage == Storage::ReadOnly).collect()
    }

    /// The types that the functions and their globals use, each after its parts.
    pub fn live_types(&self) -> Vec<TypeId> {
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        for id in self.live_functions() {
            let function = &self.functions[id];
            let mut list = |ty| self.list_types(ty, &mut seen, &mut order);
            list(function.result);
            function.parameters.iter().for_each(|local| list(function.locals[*local].ty));
            each_stmt(&function.body, &mut |statement| {
                if let StmtKind::Declare(local, _) = statement.kind {
                    list(function.locals[local].ty);
                }
            });
            function.each_expr(&mut |expr| list(expr.ty));
        }
        let macros = self.globals.iter().filter(|(_, it)| it.storage == Storage::Macro);
        for value in macros.flat_map(|(_, it)| &it.initializer) {
            value.each_expr(&mut |expr| self.list_types(expr.ty, &mut seen, &mut order));
        }
        order
    }

    /// Whether a type is among the live ones.
    pub fn uses(&self, ty: Type) -> bool {
        let is_it = |id: TypeId| self.types[id] == ty;
        self.types.handles().any(is_it) && self.live_types().into_iter().any(is_it)
    }

    fn list_types(&self, ty: TypeId, seen: &mut FxHashSet<TypeId>, order: &mut Vec<TypeId>) {
        if seen.insert(ty) {
            self.parts(ty).into_iter().for_each(|part| self.list_types(part, seen, order));
            order.push(ty);
        }
    }

    /// The types that a type is directly made of, or points to.
    pub fn parts(&self, ty: TypeId) -> Vec<TypeId> {
        match self.types[ty] {
            Type::Pointer(PointerType { pointee: part, .. })
            | Type::Array { element: part, .. } => vec![part],
            Type::Record(record) => {
                self.records[record].fields.iter().map(|field| field.ty).collect()
            }
            _ => Vec::new(),
        }
    }

    /// One word for a type: its name in OpenCL C, if it has one.
    pub fn short_name(&self, ty: TypeId) -> &str {
        match self.types[ty] {
            Type::Void => "void",
            Type::Bool => "bool",
            Type::Int(int) => int.name(),
            Type::Float => "float",
            Type::Double => "double",
            Type::Pointer(_) => "pointer",
            Type::Array { .. } => "array",
            Type::Record(record) => &self.records[record].name,
        }
    }

    /// Whether C would put one of a record's fields, or the record, at a stricter alignment.
    pub fn is_packed(&self, record: &Record) -> bool {
        record.fields.iter().any(|field| {
            let align = self.align_of(field.ty);
            align > record.align || field.offset % align.max(1) != 0
        })
    }

    /// The functions that the kernels reach, callees first.
    pub fn live_functions(&self) -> Vec<FunctionId> {
        self.callees_first(self.kernels.iter().map(|kernel| kernel.function))
    }
}

impl Expr {
    pub fn as_global(&self) -> Option<GlobalId> {
        match self.kind {
            ExprKind::Global(global) => Some(global),
            _ => None,
        }
    }
}

impl Function {
    /// The globals that it names.
    pub fn globals(&self) -> BTreeSet<GlobalId> {
        let mut globals = BTreeSet::new();
        self.each_expr(&mut |expr| globals.extend(expr.as_global()));
        globals
    }

    /// Whom it calls, and where.
    pub fn calls(&self) -> Vec<(FunctionId, Pos)> {
        let mut calls = Vec::new();
        self.each_expr(&mut |expr| {
            if let ExprKind::Call(callee, _) = expr.kind {
                calls.push((callee, expr.pos));
            }
        });
        calls
    }
}

impl IntType {
    /// Its least value and its greatest.
    pub fn range(self) -> (i128, i128) {
        let least = if self.is_signed { -(1 << (self.bits - 1)) } else { 0 };
        (least, least + (1 << self.bits) - 1)
    }

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        let names = [["uchar", "char"], ["ushort", "short"], ["uint", "int"], ["ulong", "long"]];
        names[self.bits.ilog2() as usize - 3][usize::from(self.is_signed)]
    }
}

impl Space {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Private => "private",
            Self::Global => "global",
            Self::Local => "local",
            Self::Constant => "constant",
            Self::Address => "any",
        }
    }
}
