//! Finds the masks that name only active lanes, so that no other lane owes their operations.
//!
//! ```text
//! if (wants) {                                unsigned mask = __ballot_sync(~0u, wants);
//!     unsigned mask = __activemask();         if (wants) {
//!     ... __shfl_sync(mask, ...)                  ... __shfl_sync(mask, ...)
//! ```

use super::Run;
use super::debts::Mask;
use super::facts::{Contents, Facts, Object};
use crate::analysis::constants::integer_value;
use crate::analysis::uses::{is_same, locals_in};
use crate::front::token::Pos;
use crate::ir::*;
use std::rc::Rc;

pub struct Ballot {
    pos: Pos,
    function: FunctionId,
    vote: Expr,
    /// The slots of the variables in the vote, and what they held.
    variables: Vec<(usize, Rc<Contents>)>,
}

impl Run<'_> {
    /// A mask of lanes that are active now.
    pub(super) fn active_lanes(&self) -> Facts {
        let joins = &self.meetings.joins;
        let last = joins.iter().rposition(|it| it.is_awaited);
        let (count, pos) = last.map_or((0, Pos(0)), |last| (last + 1, joins[last].pos));
        Facts::address_of(Object::ActiveLanes { joins: count, last: pos })
    }

    pub(super) fn ballot(&mut self, pos: Pos, vote: &Expr) -> Facts {
        let slots = locals_in(vote).into_iter().map(|local| self.slot(local));
        let variables = slots.map(|slot| (slot, self.stack[slot].clone())).collect();
        let (function, vote) = (self.frame.function, truth(self.module, vote).clone());
        self.meetings.last_ballot = Some(Ballot { pos, function, vote, variables });
        let mut result = self.active_lanes();
        result.absorb(&Facts::address_of(Object::Ayes(pos)));
        result
    }

    /// Tells the innermost join whether the last ballot was on its condition.
    pub(super) fn recall_ballot(&mut self, condition: &Expr) {
        let is_unchanged = |(slot, then): &(usize, Rc<Contents>)| {
            self.stack.get(*slot).is_some_and(|now| Rc::ptr_eq(then, now))
        };
        let ballot = self.meetings.last_ballot.as_ref().filter(|ballot| {
            ballot.function == self.frame.function
                && is_same(&ballot.vote, truth(self.module, condition))
                && ballot.variables.iter().all(is_unchanged)
        });
        if let Some(join) = self.meetings.joins.last_mut() {
            join.ballot = ballot.map(|it| it.pos);
        }
    }

    /// Gives too how many joins, from the outermost, hold no lane that the mask names.
    pub(super) fn mask(&mut self, mask: &Expr) -> (Mask, usize) {
        if let Some(value) = integer_value(self.module, mask) {
            return (Mask::Constant(value as u32), 0);
        }
        let (sources, joins) = (self.facts(mask).pointees, &self.meetings.joins);
        let excused = sources.keys().filter_map(|source| match *source {
            Object::ActiveLanes { joins: count, last } => {
                let is_open = joins.get(count.wrapping_sub(1)).is_some_and(|it| it.pos == last);
                Some(if is_open { count } else { 0 })
            }
            Object::Ayes(pos) => Some(joins.iter().rposition(|it| it.ballot == Some(pos))? + 1),
            _ => None,
        });
        excused.max().map_or((Mask::Unknown, 0), |excused| (Mask::Queried, excused))
    }
}

/// What a condition tests, without the conversions that keep its truth.
fn truth<'a>(module: &Module, condition: &'a Expr) -> &'a Expr {
    let is_bool = |expr: &Expr| module.types[expr.ty] == Type::Bool;
    match &condition.kind {
        ExprKind::Cast { value, .. } if is_bool(condition) || is_bool(value) => {
            truth(module, value)
        }
        ExprKind::Binary(BinaryOp::NotEqual, value, zero)
            if integer_value(module, zero) == Some(0) =>
        {
            truth(module, value)
        }
        _ => condition,
    }
}
