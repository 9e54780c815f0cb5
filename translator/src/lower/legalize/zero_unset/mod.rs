//! Starts each variable that may be read before it is set at zero, or at [its first value](first_values).
//!
//! ```text
//! int first;                                  int first = 0;
//! if (lane == 0) first = claim();             if (lane == 0) first = claim();
//! first = shuffle(first, 0);                  first = shuffle(first, 0);
//! ```
//!
//! Under nvcc it is harmless to pass or copy an unset value. A driver built on LLVM takes that for
//! a path that never runs, and here would have every lane claim.

mod accesses;
mod bytes;
mod first_values;

use crate::analysis::constants::integer_value;
use crate::analysis::exits::leaves;
use crate::analysis::uses::{addressed_locals, assigned_locals};
use crate::ir::*;
use bytes::{Bytes, Variables};
use rustc_hash::FxHashMap;
use std::mem;

pub fn run(module: &mut Module) {
    let mut callees = Callees::default();
    for id in module.live_functions() {
        let (exposed, summaries) = Finder::run(module, &callees, &module.functions[id]);
        callees.extend(summaries.into_iter().map(|(index, summary)| ((id, index), summary)));
        let mut first_values = first_values::find(module, &module.functions[id]);
        let Function { body, locals, .. } = &mut module.functions[id];
        each_block_mut(body, &mut |block| {
            for Stmt { pos, kind } in block {
                if let StmtKind::Declare(local, value @ None) = kind
                    && !exposed.of(*local).is_empty()
                {
                    let first = first_values.remove(local);
                    *value = Some(first.unwrap_or_else(|| zero(*pos, locals[*local].ty)));
                }
            }
        });
    }
}

/// What a function does with the object that a parameter points to.
struct Summary {
    /// What it may read before it has set it.
    reads: Bytes,
    /// The pointer may be kept, or lead beyond that object.
    escapes: bool,
    sets: Bytes,
}

/// By the index of the parameter.
type Callees = FxHashMap<(FunctionId, usize), Summary>;

/// Follows the variables that have no initialiser, and the objects behind pointer parameters.
struct Finder<'a> {
    module: &'a Module,
    callees: &'a Callees,
    function: &'a Function,
    /// Those parameters, and whether each escapes.
    pointers: FxHashMap<LocalId, bool>,
    /// What may be unset here. Where no path leads, nothing is.
    unset: Variables,
    /// What may be unset at the jumps so far.
    broke: Variables,
    continued: Variables,
    returned: Variables,
    at_labels: FxHashMap<String, Variables>,
    exposed: Variables,
    /// The counter of each enclosing loop that runs from zero, and its bound.
    counters: FxHashMap<LocalId, u64>,
}

impl<'a> Finder<'a> {
    fn run(
        module: &'a Module,
        callees: &'a Callees,
        function: &'a Function,
    ) -> (Variables, Vec<(usize, Summary)>) {
        let mut finder = Self {
            module,
            callees,
            function,
            pointers: FxHashMap::default(),
            unset: Variables::default(),
            broke: Variables::default(),
            continued: Variables::default(),
            returned: Variables::default(),
            at_labels: FxHashMap::default(),
            exposed: Variables::default(),
            counters: FxHashMap::default(),
        };
        let changed = assigned_locals(module, &function.body);
        let mut pointees = Vec::new();
        for (index, parameter) in function.parameters.iter().enumerate() {
            if let Some(pointer) = module.pointer(function.locals[*parameter].ty)
                && !changed.contains(parameter)
                && !Bytes::is_too_large(module, pointer.pointee)
            {
                let data = Bytes::of_data(module, pointer.pointee);
                finder.pointers.insert(*parameter, false);
                finder.unset.add(*parameter, data);
                pointees.push((index, *parameter, data));
            }
        }
        finder.block(&function.body);
        finder.returned.absorb(&finder.unset);
        let summaries = pointees.into_iter().map(|(index, parameter, data)| {
            let (reads, escapes) = (finder.exposed.of(parameter), finder.pointers[&parameter]);
            (index, Summary { reads, escapes, sets: data.without(finder.returned.of(parameter)) })
        });
        let summaries = summaries.collect();
        (finder.exposed, summaries)
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Declare(local, None) => {
                self.unset
                    .add(*local, Bytes::of_data(self.module, self.function.locals[*local].ty));
            }
            StmtKind::Declare(_, Some(value)) | StmtKind::Expr(value) => self.value(value),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => {
                self.value(condition);
                self.either(|it| it.block(then), |it| it.block(otherwise));
            }
            StmtKind::Loop(parts) => self.repeat(statement, parts),
            StmtKind::Switch { value, cases } => self.switch(value, cases),
            StmtKind::Break => self.broke.absorb(&mem::take(&mut self.unset)),
            StmtKind::Continue => self.continued.absorb(&mem::take(&mut self.unset)),
            StmtKind::Return(value) => {
                value.iter().for_each(|value| self.value(value));
                self.returned.absorb(&mem::take(&mut self.unset));
            }
            StmtKind::Goto(label) => {
                self.at_labels
                    .entry(label.clone())
                    .or_default()
                    .absorb(&mem::take(&mut self.unset));
            }
            StmtKind::Label(label) => {
                self.unset.absorb(&self.at_labels.remove(label).unwrap_or_default());
            }
            StmtKind::Asm(asm) => {
                let updated = asm.outputs.iter().filter(|(constraint, _)| constraint.contains('+'));
                asm.inputs.iter().chain(updated).for_each(|(_, operand)| self.value(operand));
                asm.outputs.iter().for_each(|(_, place)| self.store(place));
            }
        }
    }

    fn either(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let before = self.unset.clone();
        first(self);
        let after_first = mem::replace(&mut self.unset, before);
        second(self);
        self.unset.absorb(&after_first);
    }

    fn switch(&mut self, value: &Expr, cases: &[Case]) {
        self.value(value);
        let (head, outer) = (self.unset.clone(), mem::take(&mut self.broke));
        for case in cases {
            self.unset.absorb(&head);
            self.block(&case.body);
        }
        if !cases.iter().any(|case| case.is_default) {
            self.unset.absorb(&head);
        }
        self.unset.absorb(&mem::replace(&mut self.broke, outer));
    }

    /// One round is enough, for no later one starts with more unset.
    fn repeat(&mut self, whole: &Stmt, parts: &Loop) {
        let whole = std::slice::from_ref(whole);
        let filled = &assigned_locals(self.module, whole) | &addressed_locals(self.module, whole);
        for local in filled {
            if self.is_too_large(local) {
                self.unset.remove(local, Bytes::ALL);
            }
        }
        self.block(&parts.init);
        let outer = (mem::take(&mut self.broke), mem::take(&mut self.continued));
        let (counter, test) = (self.counter(parts), parts.condition.as_ref());
        if let Some(condition) = test.filter(|_| !parts.tests_last && counter.is_none()) {
            self.value(condition);
            self.broke.absorb(&self.unset);
        }
        self.counters.extend(counter);
        self.block(&parts.body);
        self.unset.absorb(&mem::replace(&mut self.continued, outer.1));
        parts.step.iter().chain(test).for_each(|expr| self.value(expr));
        if test.is_none() {
            self.unset = Variables::default();
        }
        self.unset.absorb(&mem::replace(&mut self.broke, outer.0));
    }

    /// That of `for (int i = 0; i < 4; ++i)`, with its bound.
    fn counter(&self, parts: &Loop) -> Option<(LocalId, u64)> {
        let [Stmt { kind: StmtKind::Declare(counter, Some(start)), .. }] = &parts.init[..] else {
            return None;
        };
        let ExprKind::Binary(BinaryOp::Less, tested, bound) = &parts.condition.as_ref()?.kind
        else {
            return None;
        };
        let ExprKind::Step { place, is_increment: true, .. } = &parts.step.as_ref()?.kind else {
            return None;
        };
        let counts = integer_value(self.module, start) == Some(0)
            && [tested, place].iter().all(|it| named(it) == Some(*counter))
            && !assigned_locals(self.module, &parts.body).contains(counter)
            && !leaves(&parts.body, true);
        let bound = u64::try_from(integer_value(self.module, bound)?).ok()?;
        (counts && bound > 0).then_some((*counter, bound))
    }

    fn is_too_large(&self, local: LocalId) -> bool {
        Bytes::is_too_large(self.module, self.function.locals[local].ty)
    }
}

/// The variable that an expression is, converted or not.
fn named(expr: &Expr) -> Option<LocalId> {
    match &expr.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::Cast { value, .. } => named(value),
        _ => None,
    }
}
