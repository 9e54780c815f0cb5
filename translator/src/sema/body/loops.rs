//! Loops.

use super::{Cleanup, FrameKind};
use crate::front::ast::{self, LoopHead, ReferenceKind, Simple, Statement};
use crate::front::token::{Pos, Span};
use crate::ir::{self, Stmt, StmtKind};
use crate::sema::Sema;
use crate::sema::error::{Result, invalid};
use crate::sema::expr::{Init, Operand, Value, local_of};
use crate::sema::functions::OverloadSet;
use crate::sema::names::ScopeId;
use crate::sema::types::Ty;

impl Sema<'_> {
    pub(super) fn loop_statement(
        &mut self,
        head: &LoopHead,
        unroll: Option<ast::Unroll>,
        body: &Statement,
        pos: Pos,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let unroll = unroll.map(|unroll| self.unroll(unroll, scope)).transpose()?.flatten();
        let mut parts = ir::Loop {
            init: Vec::new(),
            condition: None,
            step: None,
            body: Vec::new(),
            tests_last: false,
            unroll,
        };
        let condition = match *head {
            LoopHead::Range { init, declaration, range } => {
                init.map_or(Ok(()), |init| self.simple_statement(init, scope, out))?;
                return self.range_loop(parts, declaration, range, body, scope, out);
            }
            LoopHead::For { init, condition, .. } => init
                .map_or(Ok(()), |init| self.simple_statement(init, scope, &mut parts.init))
                .map(|()| condition)?,
            LoopHead::While(condition) | LoopHead::DoWhile(condition) => Some(condition),
        };
        parts.tests_last = matches!(head, LoopHead::DoWhile(_));
        let outer = self.cleanups_from(0).len();
        let mut objects = Vec::new();
        if let Some(condition) = condition {
            let mut declared = Vec::new();
            let test = self.controlling_value(condition, scope, &mut declared, |sema, value| {
                sema.truth(value.into())
            })?;
            objects = self.cleanups_from(0).split_off(outer);
            self.hoist_declarations(&objects, &mut declared, &mut parts.init)?;
            parts.condition = Some(test.code.after(declared));
        }
        let mut effects = Vec::new();
        if let LoopHead::For { step: Some(step), .. } = *head {
            let expr = self.parse_expression(step, scope)?;
            self.expression_statement(&expr, scope, &mut effects)?;
        }
        // What the condition declares ends after the step, or else with the loop.
        self.run_cleanups(&objects, &mut effects)?;
        parts.step = self.step_code(effects, pos);
        parts.body =
            self.in_frame(FrameKind::Loop, &mut Vec::new(), |sema, _| sema.block(body, scope))?;
        self.push_loop(parts, pos, out);
        Ok(())
    }

    /// Declares some objects of `code`, and their flags, in `out`. They get their values where they did.
    fn hoist_declarations(
        &mut self,
        objects: &[Cleanup],
        code: &mut ir::Block,
        out: &mut ir::Block,
    ) -> Result<()> {
        let mut variables = Vec::new();
        for Cleanup { object, flag } in objects {
            variables.push(object.clone());
            variables.extend(flag.clone().map(|flag| Value::lvalue(Ty::BOOL, flag)));
        }
        let mut result = Ok(());
        ir::each_block_mut(code, &mut |block| {
            for statement in std::mem::take(block) {
                let StmtKind::Declare(local, value) = &statement.kind else {
                    block.push(statement);
                    continue;
                };
                let Some(variable) = variables.iter().find(|it| local_of(&it.code) == *local)
                else {
                    block.push(statement);
                    continue;
                };
                out.push(Stmt::new(statement.pos, StmtKind::Declare(*local, None)));
                if let (Some(value), Ok(())) = (value, &result) {
                    result = self.store(
                        variable.clone(),
                        Value::prvalue(variable.ty, value.clone()),
                        block,
                    );
                }
            }
        });
        result
    }

    /// What the head declares goes before the loop if it must be destroyed after it.
    fn push_loop(&self, mut parts: ir::Loop, pos: Pos, out: &mut ir::Block) {
        if self.body.frames.last().is_some_and(|frame| !frame.cleanups.is_empty()) {
            out.append(&mut parts.init);
        }
        out.push(Stmt::new(pos, StmtKind::Loop(parts.into())));
    }

    fn step_code(&mut self, mut effects: ir::Block, pos: Pos) -> Option<ir::Expr> {
        match effects.pop()? {
            Stmt { kind: StmtKind::Expr(last), .. } => Some(last.after(effects)),
            last => Some(self.void_value([effects, vec![last]].concat(), pos).code),
        }
    }

    /// nvcc ignores a count that is not positive.
    fn unroll(&mut self, unroll: ast::Unroll, scope: ScopeId) -> Result<Option<ir::Unroll>> {
        let Some(span) = unroll.count else { return Ok(Some(ir::Unroll::Full)) };
        let expr = self.parse_expression(span, scope)?;
        Ok(u32::try_from(self.integer_constant(&expr, scope)?.0)
            .ok()
            .filter(|&count| count > 0)
            .map(ir::Unroll::By))
    }

    fn range_loop(
        &mut self,
        mut parts: ir::Loop,
        declaration: Span,
        range: Span,
        body: &Statement,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let (pos, range) = (range.start, self.parse_expression(range, scope)?);
        let range = self.full_expression(out, |sema, out| {
            let operand = sema.operand(&range, scope)?;
            let value = match operand {
                Operand::List(..) => {
                    sema.list_type(&operand).and_then(|ty| sema.convert(operand, ty))?
                }
                other => sema.operand_value(other)?,
            };
            let ty = sema.type_with_category(&value);
            let ty = sema.reference_to(ty, ReferenceKind::Rvalue);
            sema.define_local("range", ty, Init::Copy(value.into()), pos, out)
        })?;
        let [cursor, end] = [("cursor", "begin"), ("end", "end")].map(|(name, function)| {
            self.full_expression(out, |sema, out| {
                let bound = sema.range_bound(&range, function, scope)?;
                let ty = sema.decayed(bound.ty);
                sema.define_local(name, ty, Init::Copy(bound.into()), pos, out)
            })
        });
        let (cursor, end) = (cursor?, end?);
        let test = self.full_value(|sema| {
            sema.binary("!=", cursor.clone().into(), end.into(), pos, scope)
                .and_then(|test| sema.truth(test.into()))
        })?;
        let mut effects = Vec::new();
        self.full_expression(&mut effects, |sema, out| {
            sema.unary("++", cursor.clone(), false, pos, scope)
                .and_then(|step| sema.discard(step, out))
        })?;
        (parts.condition, parts.step) = (Some(test.code), self.step_code(effects, pos));

        let Simple::Declaration { declarators, .. } = &*self.parse_simple(declaration, scope)?
        else {
            return invalid(declaration.start, "expected a declaration");
        };
        self.in_frame(FrameKind::Loop, &mut Vec::new(), |sema, _| {
            sema.in_frame(FrameKind::Block, &mut parts.body, |sema, out| {
                sema.note_labels(std::slice::from_ref(body));
                for declarator in declarators {
                    sema.declare_variable_from(declarator, scope, out, |sema| {
                        Ok(Init::Copy(sema.unary("*", cursor.clone(), false, pos, scope)?.into()))
                    })?;
                }
                out.extend(sema.block(body, scope)?);
                Ok(())
            })
        })?;
        self.push_loop(parts, pos, out);
        Ok(())
    }

    /// The `begin` or the `end` of a range.
    fn range_bound(&mut self, range: &Value, name: &str, scope: ScopeId) -> Result<Value> {
        let pos = range.pos();
        if let Some((_, Some(length))) = self.array(range.ty) {
            let length = self.int_value(length.into(), Ty::LONG, pos);
            return if name == "begin" {
                self.rvalue(range.clone())
            } else {
                self.builtin_binary("+", range.clone().into(), length.into(), pos)
            };
        }
        let has_both =
            self.methods(range, "begin", pos)?.and(self.methods(range, "end", pos)?).is_some();
        if let Some(set) = self.methods(range, name, pos)?.filter(|_| has_both) {
            return self.call_set(set, Vec::new());
        }
        self.call_with_associated(OverloadSet::named(name, pos), vec![range.clone().into()], scope)
    }
}
