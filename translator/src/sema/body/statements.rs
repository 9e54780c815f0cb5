//! Statements, other than loops, switches and declarations.

use super::{Cleanup, Frame, FrameKind, falls_through};
use crate::front::ast::{self, ExprKind, Simple, Statement, StatementKind};
use crate::front::item::ItemKind;
use crate::front::token::{Pos, Span, Symbol};
use crate::ir::{self, Stmt, StmtKind, ptx};
use crate::sema::Sema;
use crate::sema::error::{Result, fatal, invalid, unsupported};
use crate::sema::expr::{Category, Value};
use crate::sema::functions::OverloadSet;
use crate::sema::names::{Entity, LookupKind, ScopeId};

/// Visits each statement that holds no other, and says if it lies in a `switch` within this one.
pub(super) fn each_leaf(statement: &Statement, visit: &mut dyn FnMut(&Statement, bool)) {
    match &statement.kind {
        StatementKind::Block(inner) => inner.iter().for_each(|it| each_leaf(it, visit)),
        StatementKind::If { then, otherwise, .. } => {
            [then].into_iter().chain(otherwise).for_each(|it| each_leaf(it, visit))
        }
        StatementKind::Loop { body, .. } => each_leaf(body, visit),
        StatementKind::Switch { body, .. } => each_leaf(body, &mut |label, _| visit(label, true)),
        _ => visit(statement, false),
    }
}

/// Whether control can enter a statement other than at its start.
fn has_label(statement: &Statement) -> bool {
    let mut is_found = false;
    each_leaf(statement, &mut |label, is_in_switch| {
        is_found |= match label.kind {
            StatementKind::Case(_) | StatementKind::Default => !is_in_switch,
            ref kind => matches!(kind, StatementKind::Label(_)),
        }
    });
    is_found
}

fn ends_with_jump(block: &ir::Block) -> bool {
    match block.last().map(|last| &last.kind) {
        Some(StmtKind::Block(inner)) => ends_with_jump(inner),
        _ => !falls_through(block),
    }
}

/// Adds a block to another, in braces only if it declares something.
pub(super) fn splice(block: ir::Block, pos: Pos, out: &mut ir::Block) {
    if block.iter().any(|statement| matches!(statement.kind, StmtKind::Declare(..))) {
        out.push(Stmt::new(pos, StmtKind::Block(block)));
    } else {
        out.extend(block);
    }
}

impl Sema<'_> {
    /// Leaves out what follows an `if` that is sure to jump.
    pub(super) fn statements(
        &mut self,
        statements: &[Statement],
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        self.note_labels(statements);
        let last_label = statements.iter().rposition(has_label);
        for (index, statement) in statements.iter().enumerate() {
            self.statement_or_fault(statement, scope, out)?;
            // This is how a template turns down the arguments that it has no code for.
            let is_guard =
                matches!(statement.kind, StatementKind::If { .. }) && !self.is_result_pending();
            if is_guard && last_label < Some(index + 1) && ends_with_jump(out) {
                break;
            }
        }
        Ok(())
    }

    /// A statement with a scope of its own.
    pub(super) fn block(&mut self, statement: &Statement, outer: ScopeId) -> Result<ir::Block> {
        let (mut block, scope) = (Vec::new(), self.child_scope(outer));
        self.in_frame(FrameKind::Block, &mut block, |sema, out| match &statement.kind {
            StatementKind::Block(inner) => sema.statements(inner, scope, out),
            _ => sema.statements(std::slice::from_ref(statement), scope, out),
        })?;
        Ok(block)
    }

    /// A statement whose head may declare variables.
    fn with_head(
        &mut self,
        statement: &Statement,
        outer: ScopeId,
        out: &mut ir::Block,
        analyze: impl FnOnce(&mut Self, ScopeId, &mut ir::Block) -> Result<()>,
    ) -> Result<()> {
        let (mut block, scope) = (Vec::new(), self.child_scope(outer));
        self.in_frame(FrameKind::Block, &mut block, |sema, block| {
            sema.note_labels(std::slice::from_ref(statement));
            analyze(sema, scope, block)
        })?;
        splice(block, statement.pos, out);
        Ok(())
    }

    pub(super) fn statement(
        &mut self,
        statement: &Statement,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let pos = statement.pos;
        match &statement.kind {
            StatementKind::Block(_) => splice(self.block(statement, scope)?, pos, out),
            StatementKind::Simple(span) => self.simple_statement(*span, scope, out)?,
            StatementKind::If { is_constexpr, init, condition, then, otherwise } => self
                .with_head(statement, scope, out, |sema, scope, out| {
                    init.map_or(Ok(()), |init| sema.simple_statement(init, scope, out))?;
                    sema.if_statement(
                        *is_constexpr,
                        *condition,
                        then,
                        otherwise.as_deref(),
                        scope,
                        out,
                    )
                })?,
            StatementKind::Switch { init, value, body } => {
                self.with_head(statement, scope, out, |sema, scope, out| {
                    init.map_or(Ok(()), |init| sema.simple_statement(init, scope, out))?;
                    sema.switch_statement(*value, body, scope, out)
                })?
            }
            StatementKind::Loop { head, unroll, body } => {
                self.with_head(statement, scope, out, |sema, scope, out| {
                    sema.loop_statement(head, *unroll, body, pos, scope, out)
                })?
            }
            StatementKind::Case(_) | StatementKind::Default => {
                self.nested_case(statement, scope, out)?
            }
            StatementKind::Label(name) if self.body.labels.contains(name) => {
                return invalid(pos, format!("there is already a label `{name}`"));
            }
            StatementKind::Label(name) => {
                self.body.labels.push(name.clone());
                out.push(Stmt::new(pos, StmtKind::Label(name.to_string())));
            }
            StatementKind::Goto(name) => {
                self.run_cleanups(&self.cleanups_before_goto(name), out)?;
                self.body.gotos.push((name.clone(), pos));
                out.push(Stmt::new(pos, StmtKind::Goto(name.to_string())));
            }
            StatementKind::Break => {
                self.leave(StmtKind::Break, &[FrameKind::Loop, FrameKind::Switch], pos, out)?
            }
            StatementKind::Continue => {
                self.leave(StmtKind::Continue, &[FrameKind::Loop], pos, out)?
            }
            StatementKind::Return(value) => self.return_statement(*value, pos, scope, out)?,
            StatementKind::Try => return unsupported(pos, "`try`"),
        }
        Ok(())
    }

    fn leave(
        &mut self,
        jump: StmtKind,
        targets: &[FrameKind],
        pos: Pos,
        out: &mut ir::Block,
    ) -> Result<()> {
        let Some(target) = self.body.frames.iter().rposition(|frame| targets.contains(&frame.kind))
        else {
            return invalid(pos, "there is no loop to leave");
        };
        self.run_cleanups(&self.cleanups_from(target + 1), out)?;
        out.push(Stmt::new(pos, jump));
        Ok(())
    }

    /// Says that the innermost frame is that of these statements.
    pub(super) fn note_labels(&mut self, statements: &[Statement]) {
        let Some(frame) = self.body.frames.last_mut() else { return };
        for statement in statements {
            each_leaf(statement, &mut |label, _| {
                if let StatementKind::Label(name) = &label.kind {
                    frame.labels.push((name.clone(), label.pos));
                }
            });
        }
    }

    /// The objects whose scope does not reach a label.
    fn cleanups_before_goto(&self, label: &Symbol) -> Vec<Cleanup> {
        let leaving = |frame: &Frame| {
            let target = frame.labels.iter().find(|it| it.0 == *label).map(|it| it.1);
            let ends =
                |cleanup: &&Cleanup| target.is_none_or(|target| target < cleanup.object.pos());
            frame.cleanups.iter().filter(ends).cloned().collect::<Vec<_>>()
        };
        self.body.frames.iter().flat_map(leaving).collect()
    }

    pub(super) fn check_labels(&self) -> Result<()> {
        match self.body.gotos.iter().find(|(name, _)| !self.body.labels.contains(name)) {
            Some((name, pos)) => invalid(*pos, format!("there is no label `{name}`")),
            None => Ok(()),
        }
    }

    /// A branch that a constant condition rules out is left out, as it would be by an optimiser.
    fn if_statement(
        &mut self,
        is_constexpr: bool,
        condition: Span,
        then: &Statement,
        otherwise: Option<&Statement>,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let test = match &*self.parse_simple(condition, scope)? {
            Simple::Expr(expr) if is_constexpr => {
                let holds = self.boolean_constant(expr, scope)?;
                self.int_value(holds.into(), crate::sema::types::Ty::BOOL, expr.pos)
            }
            _ => self
                .controlling_value(condition, scope, out, |sema, value| sema.truth(value.into()))?,
        };
        let can_prune = is_constexpr
            || !(self.is_result_pending() || has_label(then) || otherwise.is_some_and(has_label));
        if let Some(known) = can_prune.then(|| self.folded(&test.code)).flatten() {
            if let Some(taken) = if known != 0 { Some(then) } else { otherwise } {
                splice(self.block(taken, scope)?, taken.pos, out);
            }
            return Ok(());
        }
        let then = self.block(then, scope)?;
        let otherwise =
            otherwise.map_or(Ok(Vec::new()), |otherwise| self.block(otherwise, scope))?;
        out.push(Stmt::new(
            condition.start,
            StmtKind::If { condition: test.code, then, otherwise },
        ));
        Ok(())
    }

    /// The value that an `if`, a loop or a `switch` tests. What it declares goes to `out`.
    pub(super) fn controlling_value(
        &mut self,
        span: Span,
        scope: ScopeId,
        out: &mut ir::Block,
        convert: fn(&mut Self, Value) -> Result<Value>,
    ) -> Result<Value> {
        match &*self.parse_simple(span, scope)? {
            Simple::Expr(expr) => self
                .full_value(|sema| sema.value(expr, scope).and_then(|value| convert(sema, value))),
            Simple::Declaration { declarators, .. } if declarators.len() == 1 => {
                let declared = self.local_declaration(&declarators[0], scope, out)?;
                let Some(variable) = declared else {
                    return invalid(span.start, "expected a variable");
                };
                self.full_value(|sema| convert(sema, variable))
            }
            _ => invalid(span.start, "expected a condition"),
        }
    }

    pub(super) fn simple_statement(
        &mut self,
        span: Span,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        match &*self.parse_simple(span, scope)? {
            Simple::Expr(expr) => self.expression_statement(expr, scope, out),
            Simple::Declaration { defined, declarators } => {
                defined.map_or(Ok(()), |defined| {
                    self.local_items(defined, declarators.is_empty(), scope, out)
                })?;
                declarators.iter().try_for_each(|declarator| {
                    self.local_declaration(declarator, scope, out).map(drop)
                })
            }
            Simple::Item => self.local_items(span, false, scope, out),
            Simple::Asm(asm) => self
                .full_expression(out, |sema, out| sema.asm_statement(asm, span.start, scope, out)),
        }
    }

    pub(super) fn expression_statement(
        &mut self,
        expr: &ast::Expr,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        self.full_expression(out, |sema, out| {
            let value = sema.value(expr, scope)?;
            sema.discard(value, out)
        })
    }

    /// Classes, enums, aliases, `using` and `static_assert` in a block.
    fn local_items(
        &mut self,
        span: Span,
        stands_alone: bool,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let items = self.unit.items_in(span)?;
        self.enter_items(scope, &items);
        for item in &items {
            match &item.kind {
                ItemKind::StaticAssert(span) => self.check_assertion(*span, scope)?,
                ItemKind::Class(_) if stands_alone && item.name.is_empty() => {
                    self.anonymous_variable(item, scope, out)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(in crate::sema) fn check_assertion(&mut self, span: Span, scope: ScopeId) -> Result<()> {
        let whole = self.parse_expression(span, scope)?;
        let (condition, message) = match &whole.kind {
            ExprKind::Binary(",", condition, message)
                if let ExprKind::String(text) = &message.kind =>
            {
                (&**condition, format!(": {}", String::from_utf8_lossy(text)))
            }
            _ => (&*whole, String::new()),
        };
        if self.boolean_constant(condition, scope)? {
            Ok(())
        } else {
            fatal(span.start, format!("static assertion failed{message}"))
        }
    }

    fn asm_statement(
        &mut self,
        asm: &ast::Asm,
        pos: Pos,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
        for (constraint, expr) in &asm.outputs {
            let target = self.value(expr, scope)?;
            if target.category != Category::Lvalue
                || target.bit_field.is_some()
                || !self.is_scalar(target.ty)
            {
                return invalid(expr.pos, "an output of `asm` must be a scalar variable");
            }
            outputs.push((constraint.clone(), self.as_place(target.code)));
        }
        for (constraint, expr) in &asm.inputs {
            let value = match constraint.as_str() {
                tie if tie.contains(|it: char| it.is_ascii_digit() || it == '[') => {
                    return unsupported(expr.pos, "an input of `asm` that is tied to an output");
                }
                "n" => self
                    .integer_constant(expr, scope)
                    .map(|(value, ty)| self.int_value(value, ty, expr.pos))?,
                _ => self.value(expr, scope).and_then(|value| self.as_scalar(value))?,
            };
            inputs.push((constraint.clone(), value.code));
        }
        if ptx::CLOCKS.iter().any(|(register, _)| asm.template.contains(register)) {
            inputs.extend(self.clock(pos)?.map(|it| (ptx::CLOCK.to_owned(), it.code)));
        }
        let ast::Asm { template, is_volatile, clobbers, .. } = asm.clone();
        out.push(Stmt::new(
            pos,
            StmtKind::Asm(Box::new(ir::Asm { template, is_volatile, outputs, inputs, clobbers })),
        ));
        Ok(())
    }

    /// A call of CUDA's `clock64`.
    fn clock(&mut self, pos: Pos) -> Result<Option<Value>> {
        let mut set = OverloadSet::named("clock64", pos);
        match self.lookup_in_namespace(self.global, &set.name, pos, LookupKind::Anything)? {
            Some(Entity::Functions(decls)) => set.decls.extend(decls.iter()),
            _ => return Ok(None),
        }
        self.call_set(set, Vec::new()).map(Some)
    }

    /// `({ a; b; })`, whose value is that of its last statement.
    pub(in crate::sema) fn statement_expression(
        &mut self,
        span: Span,
        outer: ScopeId,
    ) -> Result<Value> {
        let (outline, scope, mut effects) =
            (self.outline(span)?, self.child_scope(outer), Vec::new());
        let value = self.in_frame(FrameKind::Block, &mut effects, |sema, out| {
            let Some((last, before)) = outline.split_last() else { return Ok(None) };
            // The value may name what any of them declares, so none is left out.
            sema.note_labels(before);
            before.iter().try_for_each(|it| sema.statement_or_fault(it, scope, out))?;
            let StatementKind::Simple(span) = last.kind else {
                return sema.statement(last, scope, out).map(|()| None);
            };
            let Simple::Expr(expr) = &*sema.parse_simple(span, scope)? else {
                return sema.statement(last, scope, out).map(|()| None);
            };
            sema.full_expression(out, |sema, out| {
                let value = sema.value(expr, scope)?;
                let ty = sema.decayed(value.ty);
                if ty.is(crate::sema::types::Ty::VOID) {
                    return sema.discard(value, out).map(|()| None);
                }
                if sema.is_passed_by_address(ty)? {
                    return unsupported(
                        expr.pos,
                        "a class with a copy constructor or a destructor as the value of `({ })`",
                    );
                }
                let copy = sema.convert(value.into(), ty)?;
                Ok(Some(Value::prvalue(ty, sema.save_in_local("value", copy.code, out))))
            })
        })?;
        Ok(match value {
            Some(value) => self.value_after(effects, value),
            None => self.void_value(effects, span.start),
        })
    }
}
