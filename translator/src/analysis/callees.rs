//! What a kernel's callees do: which of them only compute, and which only read through a pointer.

use super::uses::{LocalSet, operands, stored_place};
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The costs of some expressions, where most cost 1.
const BUILTIN_COST: usize = 8;
const GREAT_COST: usize = 1000;

#[derive(Default)]
pub struct Callees {
    /// For each function whose result depends on its arguments alone, and that does nothing else.
    costs: FxHashMap<FunctionId, usize>,
    /// The parameters, by index, that are only read through, and kept nowhere.
    readers: FxHashSet<(FunctionId, usize)>,
}

impl Callees {
    pub fn new(module: &Module) -> Self {
        let mut callees = Self::default();
        for id in module.live_functions() {
            let function = &module.functions[id];
            if function.body.iter().all(|it| callees.is_alike_in_all_threads(module, it)) {
                let mut cost = 0;
                function.each_expr(&mut |expr| cost += callees.cost(module, expr));
                each_stmt(&function.body, &mut |it| {
                    cost += GREAT_COST * usize::from(matches!(it.kind, StmtKind::Loop(_)));
                });
                callees.costs.insert(id, cost.min(GREAT_COST));
            }
            let leaked = Leaks::find(module, &callees, &function.body).values;
            let readers =
                function.parameters.iter().enumerate().filter(|it| !leaked.contains(it.1));
            callees.readers.extend(readers.map(|(index, _)| (id, index)));
        }
        callees
    }

    /// Whether a statement does the same in all threads whose variables are the same.
    pub fn is_alike_in_all_threads(&self, module: &Module, statement: &Stmt) -> bool {
        let mut is_alike = !matches!(statement.kind, StmtKind::Asm(_));
        statement.children(&mut |child| {
            is_alike &= match child {
                Child::Block(block) => {
                    block.iter().all(|it| self.is_alike_in_all_threads(module, it))
                }
                Child::Expr(expr) => {
                    self.only_computes(module, expr) && !expr.contains(&mut varies)
                }
            };
        });
        is_alike
    }

    /// Whether it touches nothing but variables and memory that never changes.
    pub fn only_computes(&self, module: &Module, expr: &Expr) -> bool {
        let itself = match &expr.kind {
            ExprKind::AddressOf(place) => return self.only_locates(module, place),
            ExprKind::Global(global) => module.globals[*global].storage == Storage::ReadOnly,
            ExprKind::Deref(whole) | ExprKind::Index(whole, _) => {
                module.pointer(whole.ty).is_none_or(|it| it.space == Space::Constant)
            }
            ExprKind::Builtin(name, _) => name.is_pure(),
            ExprKind::Call(callee, _) => self.costs.contains_key(callee),
            _ => true,
        };
        itself && operands(expr).into_iter().all(|it| self.only_computes(module, it))
    }

    fn only_locates(&self, module: &Module, place: &Expr) -> bool {
        operands(place).into_iter().all(|part| match module.types[part.ty] {
            Type::Array { .. } | Type::Record(_) if part.is_place() => {
                self.only_locates(module, part)
            }
            _ => self.only_computes(module, part),
        })
    }

    /// What it costs to work one node out again. Floats never are, lest they round differently.
    pub fn cost(&self, module: &Module, expr: &Expr) -> usize {
        match &expr.kind {
            _ if matches!(module.types[expr.ty], Type::Float | Type::Double)
                && !expr.is_place() =>
            {
                GREAT_COST
            }
            ExprKind::Call(callee, _) => self.costs.get(callee).copied().unwrap_or(GREAT_COST),
            ExprKind::Builtin(name, arguments)
                if *name != Intrinsic::AtOffset && !arguments.is_empty() =>
            {
                let reads = arguments.iter().any(|it| module.pointer(it.ty).is_some());
                if reads { GREAT_COST } else { BUILTIN_COST }
            }
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor)
                if divisor.contains(&mut |it| matches!(it.kind, ExprKind::Local(_))) =>
            {
                GREAT_COST
            }
            _ => 1,
        }
    }

    /// Whether a function only reads through one of its parameters, and keeps it nowhere.
    pub fn only_reads(&self, function: FunctionId, parameter: usize) -> bool {
        self.readers.contains(&(function, parameter))
    }

    /// The variables that some statements may change through a pointer.
    pub fn exposed(&self, module: &Module, block: &[Stmt]) -> LocalSet {
        Leaks::find(module, self, block).addresses
    }
}

fn varies(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Builtin(name, _)
        if name.effects().varies)
}

/// A pointer *leaks* unless it is only read through.
struct Leaks<'a> {
    module: &'a Module,
    callees: &'a Callees,
    /// The variables whose value leaks, and those whose address does.
    values: LocalSet,
    addresses: LocalSet,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
    Leak,
}

impl<'a> Leaks<'a> {
    fn find(module: &'a Module, callees: &'a Callees, block: &[Stmt]) -> Self {
        let mut leaks = Self { module, callees, values: <_>::default(), addresses: <_>::default() };
        leaks.block(block);
        leaks
    }

    /// Backwards, so that the uses of a variable are known by its declaration.
    fn block(&mut self, block: &[Stmt]) {
        for statement in block.iter().rev() {
            match &statement.kind {
                StmtKind::Declare(local, Some(value))
                    if self.module.pointer(value.ty).is_some()
                        && !self.values.contains(local)
                        && !self.addresses.contains(local) =>
                {
                    self.lend(value);
                }
                _ => {
                    let mut children = Vec::new();
                    statement.children(&mut |child| children.push(child));
                    children.into_iter().rev().for_each(|child| match child {
                        Child::Block(block) => self.block(block),
                        Child::Expr(expr) => self.value(expr),
                    });
                }
            }
        }
    }

    fn value(&mut self, expr: &Expr) {
        match (&expr.kind, stored_place(expr)) {
            (_, Some(place)) => {
                self.place(place, Access::Write);
                operands(expr).into_iter().rev().skip(1).for_each(|it| self.value(it));
                // The result of `p++` is the pointer too.
                if let ExprKind::Local(local) = place.kind {
                    self.values.insert(local);
                }
            }
            (ExprKind::Local(local), _) => _ = self.values.insert(*local),
            (ExprKind::AddressOf(place), _) => self.place(place, Access::Leak),
            (ExprKind::Call(callee, arguments), _) => {
                for (index, argument) in arguments.iter().enumerate() {
                    match self.callees.only_reads(*callee, index) {
                        true => self.lend(argument),
                        false => self.value(argument),
                    }
                }
            }
            // What gives a pointer into global memory gives away none into private memory.
            (ExprKind::Builtin(name, arguments), _)
                if name.is_pure()
                    && self.module.pointer(expr.ty).is_some_and(|it| it.space == Space::Global) =>
            {
                arguments.iter().for_each(|it| self.lend(it));
            }
            _ if expr.is_place() => self.place(expr, Access::Read),
            _ => operands(expr).into_iter().for_each(|it| self.value(it)),
        }
    }

    /// A pointer that is only read through.
    fn lend(&mut self, pointer: &Expr) {
        match &pointer.kind {
            ExprKind::Local(_) => {}
            ExprKind::Cast { value, .. } => self.lend(value),
            ExprKind::AddressOf(place) => self.place(place, Access::Read),
            _ => self.value(pointer),
        }
    }

    fn place(&mut self, place: &Expr, access: Access) {
        if let ExprKind::Index(_, index) = &place.kind {
            self.value(index);
        }
        match &place.kind {
            ExprKind::Local(local) => {
                // What is read out of it may be a pointer, and go anywhere.
                self.values.insert(*local);
                self.addresses.extend((access == Access::Leak).then_some(*local));
            }
            ExprKind::Deref(whole) | ExprKind::Index(whole, _) | ExprKind::Field(whole, _) => {
                match (self.module.pointer(whole.ty), access) {
                    (None, _) => self.place(whole, access),
                    (Some(_), Access::Read) => self.lend(whole),
                    (Some(_), _) => self.value(whole),
                }
            }
            ExprKind::Global(_) | ExprKind::String(_) => {}
            _ => self.value(place),
        }
    }
}
