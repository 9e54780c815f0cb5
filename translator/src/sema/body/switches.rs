//! `switch`. A label that lies inside another statement, as in Duff's device, is reached by `goto`.

use std::ops::RangeInclusive;

use super::FrameKind;
use crate::front::ast::{Statement, StatementKind};
use crate::front::cursor::Cursor;
use crate::front::token::Span;
use crate::ir::{self, Stmt, StmtKind};
use crate::sema::Sema;
use crate::sema::constant::wrap;
use crate::sema::error::{Result, invalid, unsupported};
use crate::sema::names::ScopeId;
use crate::sema::types::Ty;

/// Each value in a range becomes a label.
const WIDEST_RANGE: i128 = 65_536;

pub(super) struct Switch {
    ty: Ty,
    /// The values seen so far. `None` is `default`.
    seen: rustc_hash::FxHashSet<Option<i128>>,
    nested: Vec<ir::Case>,
}

fn add_label(case: &mut ir::Case, values: Option<RangeInclusive<i128>>) {
    case.is_default |= values.is_none();
    case.values.extend(values.into_iter().flatten());
}

impl Sema<'_> {
    pub(super) fn switch_statement(
        &mut self,
        selector: Span,
        body: &Statement,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let value = self.controlling_value(selector, scope, out, |sema, value| {
            let mut value = sema.as_scalar(value)?;
            if let Some(id) = sema.enum_of(value.ty) {
                value.ty = sema.underlying_type(id);
            }
            sema.promote(value)
        })?;
        if !value.ty.is_integer() {
            return invalid(
                selector.start,
                format!("a `switch` needs an integer, not a `{}`", self.spell(value.ty)),
            );
        }
        self.body.switches.push(Switch {
            ty: value.ty,
            seen: Default::default(),
            nested: Vec::new(),
        });
        let cases =
            self.in_frame(FrameKind::Switch, &mut Vec::new(), |sema, _| sema.cases(body, scope));
        let mut all = self.body.switches.pop().map(|switch| switch.nested).unwrap_or_default();
        let mut cases = cases?.into_iter();
        // Nothing before the first label runs, unless a nested label leads into it.
        for statement in cases.next().into_iter().flat_map(|case| case.body) {
            match (statement.kind, all.last_mut()) {
                (StmtKind::Declare(local, _), _) => {
                    out.push(Stmt::new(statement.pos, StmtKind::Declare(local, None)))
                }
                (kind, Some(last)) => last.body.push(Stmt::new(statement.pos, kind)),
                (StmtKind::Label(_), None) => {
                    return unsupported(statement.pos, "a label before a switch's first case");
                }
                _ => {}
            }
        }
        all.extend(cases);
        out.push(Stmt::new(selector.start, StmtKind::Switch { value: value.code, cases: all }));
        Ok(())
    }

    /// The first has no label: it holds what comes before any.
    fn cases(&mut self, body: &Statement, outer: ScopeId) -> Result<Vec<ir::Case>> {
        let statements = match &body.kind {
            StatementKind::Block(statements) => &statements[..],
            _ => std::slice::from_ref(body),
        };
        let (scope, mut done, mut current, mut tail) =
            (self.child_scope(outer), Vec::new(), ir::Case::default(), Vec::new());
        self.in_frame(FrameKind::Block, &mut tail, |sema, _| {
            sema.note_labels(statements);
            for statement in statements {
                if let StatementKind::Case(_) | StatementKind::Default = statement.kind {
                    if done.is_empty() || !current.body.is_empty() {
                        done.push(std::mem::take(&mut current));
                    }
                    add_label(&mut current, sema.case_values(statement, scope)?);
                    current.formulas.extend(sema.written_label(statement, scope));
                } else {
                    sema.statement_or_fault(statement, scope, &mut current.body)?;
                }
            }
            Ok(())
        })?;
        current.body.extend(tail);
        done.push(current);
        Ok(done)
    }

    /// One value, or those of GNU's `case 1 ... 5`. `None` is `default`.
    fn case_values(
        &mut self,
        label: &Statement,
        scope: ScopeId,
    ) -> Result<Option<RangeInclusive<i128>>> {
        let mut ends = None;
        if let StatementKind::Case(span) = label.kind {
            let mut cursor = Cursor::new(&self.unit.tokens, span);
            let first = cursor.skip_to("...");
            let is_range =
                cursor.at("...") && &*self.unit.tokens[first.end.previous()].text != "sizeof";
            let rest = cursor.ahead(1).rest();
            let mut value_of = |span| {
                let expr = self.parse_expression(span, scope)?;
                self.integer_constant(&expr, scope).map(|it| it.0)
            };
            ends = Some(if is_range {
                [value_of(first)?, value_of(rest)?]
            } else {
                [value_of(span)?; 2]
            });
        }
        let Some(switch) = self.body.switches.last_mut() else {
            return invalid(label.pos, "this label is outside any `switch`");
        };
        let values = ends.zip(switch.ty.integer()).map(|([a, b], int)| wrap(a, int)..=wrap(b, int));
        let is_new = match values.clone() {
            Some(all) if all.end().saturating_sub(*all.start()) >= WIDEST_RANGE => {
                return unsupported(label.pos, "a range of more than 65,536 cases");
            }
            Some(all) if all.is_empty() => {
                return unsupported(label.pos, "an empty range of cases");
            }
            Some(mut all) => all.all(|it| switch.seen.insert(Some(it))),
            None => switch.seen.insert(None),
        };
        if is_new { Ok(values) } else { invalid(label.pos, "this `switch` already has this label") }
    }

    pub(super) fn nested_case(
        &mut self,
        label: &Statement,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let (mut case, name) = (ir::Case::default(), format!("case_{}", self.body.labels.len()));
        add_label(&mut case, self.case_values(label, scope)?);
        case.body.push(Stmt::new(label.pos, StmtKind::Goto(name.clone())));
        self.body.labels.push(name.as_str().into());
        self.body
            .switches
            .last_mut()
            .into_iter()
            .for_each(|switch| switch.nested.push(case.clone()));
        out.push(Stmt::new(label.pos, StmtKind::Label(name)));
        Ok(())
    }
}
