//! Questions that several passes ask of the IR.

use super::*;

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

    /// What `roots` call, however indirectly, and they themselves: callees before their callers,
    /// except within a cycle.
    pub fn callees_first(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut order = Vec::new();
        for root in roots {
            self.list_callees(root, &mut seen, &mut order);
        }
        order
    }

    fn list_callees(
        &self,
        function: FunctionId,
        seen: &mut rustc_hash::FxHashSet<FunctionId>,
        order: &mut Vec<FunctionId>,
    ) {
        if seen.insert(function) {
            for (callee, _) in self.functions[function].calls() {
                self.list_callees(callee, seen, order);
            }
            order.push(function);
        }
    }

    /// The functions that the kernels reach, callees first.
    pub fn live_functions(&self) -> Vec<FunctionId> {
        self.callees_first(self.kernels.iter().map(|kernel| kernel.function))
    }
}

impl Function {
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
