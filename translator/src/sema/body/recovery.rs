//! Reads on past a statement that fails, so that one run reports a function's other errors too.

use rustc_hash::FxHashSet;

use crate::front::ast::{LoopHead, Simple, Statement, StatementKind};
use crate::front::token::{Span, Symbol};
use crate::ir;
use crate::sema::Sema;
use crate::sema::error::{Error, Result};
use crate::sema::names::ScopeId;

/// More would not be shown.
const MOST_FAULTS: usize = 32;

#[derive(Default)]
pub(super) struct Recovery {
    pub errors: Vec<Error>,
    /// How many more it may hold. A function that another waits on has none, and stops at its first.
    room: usize,
    /// What the failed statements may have declared. An error that involves one is no news.
    lost_names: FxHashSet<Symbol>,
}

impl Recovery {
    pub fn new(recovers: bool) -> Self {
        Self { room: if recovers { MOST_FAULTS } else { 0 }, ..Self::default() }
    }
}

/// Its expressions and declarations, other than those of the statements in it.
fn own_spans(statement: &Statement) -> impl Iterator<Item = Span> {
    let spans = match statement.kind {
        StatementKind::Simple(span)
        | StatementKind::Case(span)
        | StatementKind::Loop { head: LoopHead::While(span) | LoopHead::DoWhile(span), .. } => {
            [Some(span), None, None]
        }
        StatementKind::Return(value) => [value, None, None],
        StatementKind::If { init, condition: last, .. }
        | StatementKind::Switch { init, value: last, .. } => [init, Some(last), None],
        StatementKind::Loop { head: LoopHead::For { init, condition, step }, .. } => {
            [init, condition, step]
        }
        StatementKind::Loop { head: LoopHead::Range { init, declaration, range }, .. } => {
            [init, Some(declaration), Some(range)]
        }
        _ => [None; 3],
    };
    spans.into_iter().flatten()
}

impl Sema<'_> {
    pub(super) fn statement_or_fault(
        &mut self,
        statement: &Statement,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let error = match self.statement(statement, scope, out) {
            Err(error) if self.body.recovery.room > 0 => error,
            outcome => return outcome,
        };
        let mut tokens = own_spans(statement).flat_map(Span::positions);
        let recovery = &mut self.body.recovery;
        if !tokens.any(|pos| recovery.lost_names.contains(&self.unit.tokens[pos].text)) {
            recovery.room -= 1;
            recovery.errors.push(error);
        }
        if let StatementKind::Simple(span) = statement.kind {
            let names = self.declared_names(span, scope);
            self.body.recovery.lost_names.extend(names);
        }
        Ok(())
    }

    /// Where the syntax does not say, any name that is not yet a variable's may be one.
    fn declared_names(&mut self, span: Span, scope: ScopeId) -> Vec<Symbol> {
        match self.parse_simple(span, scope).as_deref() {
            Ok(Simple::Expr(_) | Simple::Asm(_)) => Vec::new(),
            Ok(Simple::Declaration { defined: None, declarators }) => declarators
                .iter()
                .flat_map(|it| it.bindings.iter().chain([&it.name]))
                .cloned()
                .collect(),
            _ => {
                let words = span.positions().map(|pos| &self.unit.tokens[pos]);
                let names = words.filter(|it| it.is_identifier()).map(|it| it.text.clone());
                names.filter(|name| self.bound_in_chain(scope, name).is_none()).collect()
            }
        }
    }
}
