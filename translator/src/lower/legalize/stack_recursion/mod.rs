//! Turns recursion, which OpenCL forbids, into jumps over a private stack.
//!
//! ```text
//! int f(int n) {                     int f(int n) {
//!     ... f(n - 1) ...                   int n_stack[64], resume[64], depth = 0, result;
//! }                                      n_stack[0] = n;
//!                                    enter_f:
//!                                        ... n_stack[depth + 1] = n_stack[depth] - 1;
//!                                        resume[depth++] = 1; goto enter_f;  resume_1: ...
//!                                    leave:
//!                                        if (depth == 0) return result;
//!                                        switch (resume[--depth]) { case 1: goto resume_1; }
//! ```
//!
//! Functions that call each other become one. Each variable that outlives a call becomes an array
//! with an element for each depth, so that a pointer to it stays good during deeper calls.

mod saved;

use crate::analysis::uses::LocalSet;
use crate::arena::Arena;
use crate::edit::editor::Editor;
use crate::edit::hoist::hoist;
use crate::front::token::Pos;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use saved::{saved_variables, spell_out_constants};
use std::mem;

const LEAVE: &str = "leave";

pub fn run(module: &mut Module, depth: u32) {
    for cycle in cycles(module) {
        for id in &cycle {
            module
                .rewrite_function(*id, |module, function| isolate_calls(module, function, &cycle));
        }
        let members: Vec<_> = cycle.iter().map(|id| (*id, module.functions[*id].clone())).collect();
        // Those that only the cycle called are now dead, and are never printed.
        for id in cycle {
            module.rewrite_function(id, |module, function| {
                merge(module, id, function, &members, depth)
            });
        }
    }
}

/// The groups of functions that reach each other.
pub fn cycles(module: &Module) -> Vec<Vec<FunctionId>> {
    let order = module.live_functions();
    let mut callers = FxHashMap::<FunctionId, Vec<FunctionId>>::default();
    for id in &order {
        for (callee, _) in module.functions[*id].calls() {
            callers.entry(callee).or_default().push(*id);
        }
    }
    // Kosaraju's algorithm: in this order, the unclaimed callers of a function are in its group.
    let mut claimed = FxHashSet::default();
    let mut cycles = Vec::new();
    for root in order.into_iter().rev() {
        let (mut group, mut pending) = (Vec::new(), vec![root]);
        while let Some(id) = pending.pop() {
            if claimed.insert(id) {
                group.push(id);
                pending.extend(callers.get(&id).into_iter().flatten());
            }
        }
        if callers.get(&root).is_some_and(|callers| callers.iter().any(|it| group.contains(it))) {
            cycles.push(group);
        }
    }
    cycles
}

/// Makes each call within the cycle a statement of its own.
fn isolate_calls(module: &mut Module, function: &mut Function, cycle: &[FunctionId]) {
    spell_out_constants(module, function);
    let Function { body, locals, .. } = function;
    for statement in body {
        statement.each_expr_mut(&mut |expr| {
            if matches!(expr.kind, ExprKind::Call(callee, _) if cycle.contains(&callee)) {
                let (pos, ty) = (expr.pos, expr.ty);
                // An empty block keeps the call out of a loop's step, which holds only expressions.
                let mut first =
                    vec![expr.take().statement(), Stmt::new(pos, StmtKind::Block(Vec::new()))];
                let mut value = zero(pos, ty);
                if module.types[ty] != Type::Void {
                    (first[1], value) = locals.declare(
                        "returned",
                        Expr::builtin(pos, ty, Intrinsic::RecursiveResult, Vec::new()),
                    );
                }
                *expr = value.after(first);
            }
        });
    }
    hoist(module, function);
}

/// What one function of the cycle has become within the merged one.
struct Member {
    /// One for each of its variables.
    homes: Vec<Home>,
    parameters: Vec<Home>,
    entry: String,
}

#[derive(Clone, Copy)]
enum Home {
    Stack(LocalId),
    Plain(LocalId),
}

struct Merger<'a> {
    editor: Editor<'a>,
    members: FxHashMap<FunctionId, Member>,
    /// The variable that holds the latest result of each type.
    results: FxHashMap<TypeId, Expr>,
    depth: Expr,
    limit: u32,
    resume: LocalId,
    calls: u32,
}

fn merge(
    module: &mut Module,
    id: FunctionId,
    merged: &mut Function,
    cycle: &[(FunctionId, Function)],
    limit: u32,
) {
    let pos = merged.pos;
    let old_locals = mem::take(&mut merged.locals);
    let arguments: Vec<Expr> = mem::take(&mut merged.parameters)
        .into_iter()
        .map(|it| merged.add_parameter(old_locals[it].name.clone(), old_locals[it].ty))
        .collect();
    let (mut body, parameters) = (Block::new(), merged.parameters.clone());
    let mut merger = Merger::new(Editor::new(module, &mut merged.locals), pos, limit, &mut body);
    let ids: Vec<FunctionId> = cycle.iter().map(|(member, _)| *member).collect();
    for (member, function) in cycle {
        let saved = saved_variables(merger.editor.module, function, &ids);
        merger.declare_member(*member, function, &saved, &parameters, &mut body);
    }
    merger.pass(id, arguments, Expr::int(pos, merger.depth.ty, 0), &mut body);
    let (entry, others): (Vec<_>, Vec<_>) = cycle.iter().partition(|(member, _)| *member == id);
    for (member, function) in entry.into_iter().chain(others) {
        merger.add_body(*member, function, &mut body);
    }
    merger.leave(pos, merged.result, &mut body);
    merged.body = body;
    merged.inlining = Inlining::Free;
}

impl<'a> Merger<'a> {
    fn new(mut editor: Editor<'a>, pos: Pos, limit: u32, out: &mut Block) -> Self {
        let int = editor.basics.int;
        let depth = editor.keep("depth", Expr::int(pos, int, 0), out);
        let resumes = editor.module.array_of(int, limit.into());
        let resume = declare(editor.locals, Local::new("resume", resumes), pos, out);
        let (members, results) = Default::default();
        Self { editor, members, results, depth, limit, resume, calls: 0 }
    }

    /// `parameters` are the merged function's. Only a function that is a cycle by itself keeps any.
    fn declare_member(
        &mut self,
        id: FunctionId,
        function: &Function,
        saved: &LocalSet,
        parameters: &[LocalId],
        out: &mut Block,
    ) {
        let mut homes = Vec::new();
        for (variable, local) in function.locals.iter() {
            homes.push(if saved.contains(&variable) {
                let ty = self.editor.module.array_of(local.ty, self.limit.into());
                let stack = Local { name: format!("{}_stack", local.name), ty, ..local.clone() };
                Home::Stack(declare(self.editor.locals, stack, function.pos, out))
            } else {
                let index = function.parameters.iter().position(|it| *it == variable);
                Home::Plain(index.map_or_else(
                    || self.editor.locals.add(local.clone()),
                    |index| parameters[index],
                ))
            });
        }
        let ty = function.result;
        if self.editor.module.types[ty] != Type::Void && !self.results.contains_key(&ty) {
            self.results.insert(ty, self.editor.keep("result", zero(function.pos, ty), out));
        }
        let parameters = function.parameters.iter().map(|it| homes[it.index()]).collect();
        let entry = format!("enter_{}", self.members.len() + 1);
        self.members.insert(id, Member { homes, parameters, entry });
    }

    fn slot(&self, stack: LocalId, depth: Expr) -> Expr {
        let stack = self.editor.local(depth.pos, stack);
        let Type::Array { element, .. } = self.editor.module.types[stack.ty] else {
            unreachable!("a stack is an array")
        };
        stack.index(element, depth)
    }

    fn pass(&self, callee: FunctionId, arguments: Vec<Expr>, depth: Expr, out: &mut Block) {
        for (home, argument) in self.members[&callee].parameters.iter().zip(arguments) {
            if let Home::Stack(stack) = home {
                out.push(assignment(self.slot(*stack, depth.clone()), argument));
            }
        }
    }

    fn add_body(&mut self, id: FunctionId, function: &Function, out: &mut Block) {
        let mut body = function.body.clone();
        let Member { homes, entry, .. } = &self.members[&id];
        let (homes, entry) = (homes.clone(), entry.clone());
        for statement in &mut body {
            statement.each_expr_mut(&mut |expr| match &expr.kind {
                ExprKind::Local(local) => {
                    *expr = match homes[local.index()] {
                        Home::Stack(stack) => self.slot(stack, self.depth.clone()),
                        Home::Plain(local) => self.editor.local(expr.pos, local),
                    };
                }
                ExprKind::Builtin(name, _) if *name == Intrinsic::RecursiveResult => {
                    *expr = self.results[&expr.ty].clone()
                }
                _ => {}
            });
        }
        if !matches!(body.last(), Some(Stmt { kind: StmtKind::Return(_), .. })) {
            body.push(Stmt::new(function.pos, StmtKind::Return(None)));
        }
        each_block_mut(&mut body, &mut |block| {
            for statement in mem::take(block) {
                self.statement(statement, &homes, &entry, block);
            }
        });
        out.push(Stmt::new(function.pos, StmtKind::Label(entry)));
        out.append(&mut body);
    }

    fn statement(&mut self, statement: Stmt, homes: &[Home], entry: &str, out: &mut Block) {
        let pos = statement.pos;
        let kind = match statement.kind {
            StmtKind::Declare(local, value) => match homes[local.index()] {
                Home::Plain(local) => StmtKind::Declare(local, value),
                Home::Stack(stack) => {
                    let slot = self.slot(stack, self.depth.clone());
                    return out.extend(value.map(|value| self.editor.initialize(slot, value)));
                }
            },
            StmtKind::Return(value) => {
                out.extend(value.map(|value| match self.results.get(&value.ty) {
                    Some(result) => assignment(result.clone(), value),
                    None => value.statement(),
                }));
                StmtKind::Goto(LEAVE.to_owned())
            }
            StmtKind::Expr(Expr { kind: ExprKind::Call(callee, arguments), .. })
                if self.members.contains_key(&callee) =>
            {
                return self.call(pos, callee, arguments, out);
            }
            StmtKind::Label(name) => StmtKind::Label(format!("{entry}_{name}")),
            StmtKind::Goto(name) => StmtKind::Goto(format!("{entry}_{name}")),
            other => other,
        };
        out.push(Stmt::new(pos, kind));
    }

    fn call(&mut self, pos: Pos, callee: FunctionId, arguments: Vec<Expr>, out: &mut Block) {
        let Basics { void, bool, int, .. } = self.editor.basics;
        let depth = Expr { pos, ..self.depth.clone() };
        let deeper = depth.clone().binary(BinaryOp::Add, Expr::int(pos, int, 1));
        let is_full =
            deeper.clone().compare(bool, BinaryOp::Equal, Expr::int(pos, int, self.limit));
        let overflow = Expr::builtin(pos, void, Intrinsic::StackOverflow, Vec::new());
        out.push(Stmt::when(is_full, vec![overflow.statement()]));
        self.pass(callee, arguments, deeper.clone(), out);
        self.calls += 1;
        out.push(assignment(
            self.slot(self.resume, depth.clone()),
            Expr::int(pos, int, self.calls),
        ));
        out.push(assignment(depth, deeper));
        out.push(Stmt::new(pos, StmtKind::Goto(self.members[&callee].entry.clone())));
        out.push(Stmt::new(pos, StmtKind::Label(resume_label(self.calls))));
    }

    fn leave(&mut self, pos: Pos, result: TypeId, out: &mut Block) {
        let Basics { bool, int, .. } = self.editor.basics;
        let statement = |kind| Stmt::new(pos, kind);
        let cases = (1..=self.calls).map(|call| Case {
            formulas: Vec::new(),
            values: vec![call.into()],
            is_default: false,
            body: vec![statement(StmtKind::Goto(resume_label(call)))],
        });
        let shallower = self.depth.clone().binary(BinaryOp::Subtract, Expr::int(pos, int, 1));
        let value = self.slot(self.resume, self.depth.clone());
        let back = vec![
            assignment(self.depth.clone(), shallower),
            statement(StmtKind::Switch { value, cases: cases.collect() }),
        ];
        let is_nested = self.depth.clone().compare(bool, BinaryOp::Greater, Expr::int(pos, int, 0));
        out.push(statement(StmtKind::Label(LEAVE.to_owned())));
        out.push(Stmt::when(is_nested, back));
        out.extend(
            self.results.get(&result).map(|it| statement(StmtKind::Return(Some(it.clone())))),
        );
    }
}

fn declare(locals: &mut Arena<Local>, local: Local, pos: Pos, out: &mut Block) -> LocalId {
    let id = locals.add(local);
    out.push(Stmt::new(pos, StmtKind::Declare(id, None)));
    id
}

fn resume_label(call: u32) -> String {
    format!("resume_{call}")
}
