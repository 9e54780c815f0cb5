//! Which of two declarations is the more constrained.
//!
//! Each one's constraints are expanded, through the concepts that they name, into a formula of
//! `&&` and `||`. One is at least as constrained as the other if its formula implies the other's.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Arg;
use super::constraints::Constraint;
use crate::front::ast::{Expr, ExprKind, Name};
use crate::front::item::{ItemKind, TemplateParameter};
use crate::front::token::{Pos, Span};
use crate::sema::Sema;
use crate::sema::error::{Result, fatal};
use crate::sema::names::{ScopeId, ScopedItem};

/// The most ways to satisfy a formula that are tried.
const MOST_CASES: usize = 1 << 14;

/// A declaration that its arguments satisfy.
pub(in crate::sema) struct Constrained {
    pub parameters: Rc<[TemplateParameter]>,
    pub trailing: Option<Span>,
    /// It binds the arguments.
    pub scope: ScopeId,
}

/// An expression is known by its place, and by the arguments of the concept that it stands in. Those
/// are given twice. Over placeholders they keep two parameters apart that have one argument, and
/// as they are they keep two dependent types apart.
#[derive(Clone, PartialEq)]
struct Atom(Pos, [Option<Vec<Arg>>; 2]);

enum Formula {
    Atom(Atom),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

/// Where a part of a formula is read, in those two ways. `None` where its arguments are invalid.
#[derive(Clone)]
struct Context {
    scopes: [Option<ScopeId>; 2],
    arguments: [Option<Vec<Arg>>; 2],
}

impl Formula {
    fn holds(&self, known: &[&Atom]) -> bool {
        match self {
            Self::Atom(atom) => known.contains(&atom),
            Self::All(parts) => parts.iter().all(|it| it.holds(known)),
            Self::Any(parts) => parts.iter().any(|it| it.holds(known)),
        }
    }

    /// Each least set of atoms that satisfies it. `None` if there are too many.
    fn cases(&self) -> Option<Vec<Vec<&Atom>>> {
        match self {
            Self::Atom(atom) => Some(vec![vec![atom]]),
            Self::Any(parts) => {
                Some(parts.iter().map(Self::cases).collect::<Option<Vec<_>>>()?.concat())
            }
            Self::All(parts) => parts.iter().try_fold(vec![Vec::new()], |before, part| {
                let own = part.cases().filter(|own| own.len() * before.len() <= MOST_CASES)?;
                Some(
                    before
                        .iter()
                        .flat_map(|a| own.iter().map(move |b| [&a[..], b].concat()))
                        .collect(),
                )
            }),
        }
    }

    fn implies(&self, other: &Self) -> Option<bool> {
        Some(self.cases()?.iter().all(|case| other.holds(case)))
    }
}

impl Sema<'_> {
    /// The more constrained is `Less`.
    pub(in crate::sema) fn compare_constraints(
        &mut self,
        a: &Constrained,
        b: &Constrained,
        pos: Pos,
    ) -> Result<Option<Ordering>> {
        let [first, second] =
            [a, b].map(|it| self.spell_constraints(&it.parameters, it.trailing, it.scope));
        if first == second || first.is_empty() || second.is_empty() {
            return Ok(Some(first.is_empty().cmp(&second.is_empty())));
        }
        let placeholders =
            Vec::from_iter(a.parameters.iter().map(|it| self.placeholder_argument(it)));
        let (first, second) = (self.formula(a, &placeholders)?, self.formula(b, &placeholders)?);
        let (Some(forwards), Some(backwards)) = (first.implies(&second), second.implies(&first))
        else {
            return fatal(pos, "these constraints have too many alternatives to be compared");
        };
        Ok((forwards || backwards).then(|| backwards.cmp(&forwards)))
    }

    fn formula(&mut self, declaration: &Constrained, placeholders: &[Arg]) -> Result<Formula> {
        let (scope, pattern) = (declaration.scope, self.child_scope(declaration.scope));
        self.bind_arguments(pattern, &declaration.parameters, placeholders);
        let context = Context { scopes: [Some(pattern), Some(scope)], arguments: [None, None] };
        let mut parts = Vec::new();
        for constraint in Constraint::all(&declaration.parameters, declaration.trailing) {
            parts.push(match constraint {
                Constraint::Clause(span) => self.expand_clause(span, &context)?,
                // It stands for a fold, which is one atom.
                Constraint::Type(span, it) if it.is_pack => {
                    Formula::Atom(Atom(span.start, [None, None]))
                }
                Constraint::Type(span, parameter) => {
                    let name = self.parse_name(span, scope)?;
                    self.expand_name(&name, Some(&parameter), span.start, &context)?
                }
            });
        }
        Ok(Formula::All(parts))
    }

    fn expand_clause(&mut self, clause: Span, context: &Context) -> Result<Formula> {
        match context.scopes.into_iter().flatten().next() {
            Some(scope) => {
                let constraint = self.parse_expression(clause, scope)?;
                self.nested(clause.start, |sema| sema.expand(&constraint, context))
            }
            None => Ok(context.atom(clause.start)),
        }
    }

    fn expand(&mut self, constraint: &Expr, context: &Context) -> Result<Formula> {
        match &constraint.kind {
            ExprKind::Parenthesized(inner) => self.expand(inner, context),
            ExprKind::Binary(op @ ("&&" | "||"), a, b) => {
                let parts = vec![self.expand(a, context)?, self.expand(b, context)?];
                Ok(if *op == "&&" { Formula::All(parts) } else { Formula::Any(parts) })
            }
            ExprKind::Name(name) => self.expand_name(name, None, constraint.pos, context),
            _ => Ok(context.atom(constraint.pos)),
        }
    }

    fn expand_name(
        &mut self,
        name: &Name,
        subject: Option<&TemplateParameter>,
        pos: Pos,
        context: &Context,
    ) -> Result<Formula> {
        let scope = context.scopes.into_iter().flatten().next().unwrap_or(self.global);
        let Some(concept) = self.concept_named(name, scope)? else { return Ok(context.atom(pos)) };
        let item = self.template_item(concept).clone();
        let ItemKind::Concept(clause) = item.kind else { return Ok(context.atom(pos)) };
        let declaration = ScopedItem::in_place(item, self.templates[concept].scope);
        let arguments = context.scopes.map(|scope| {
            let first =
                subject.zip(scope).and_then(|(it, scope)| self.constrained_types(it, scope).pop());
            self.substituting(scope?, |sema| {
                let written = sema.concept_arguments(first, name, scope?).ok()?;
                sema.complete_arguments(concept, &written, pos).ok()?
            })
        });
        let scopes = arguments
            .each_ref()
            .map(|it| Some(self.scope_with_arguments(&declaration, it.as_ref()?)));
        self.expand_clause(clause, &Context { scopes, arguments })
    }
}

impl Context {
    fn atom(&self, pos: Pos) -> Formula {
        Formula::Atom(Atom(pos, self.arguments.clone()))
    }
}
