//! Parses a span of tokens, once what its names mean can be asked.
//!
//! Ambiguities are settled as the standard does: what can be a declaration is one, and what can be
//! a type is one. Each entry point reads its whole span or fails.

mod declarator;
mod expression;
mod lambda;
mod literal;
mod name;
mod primary;
mod requires;
mod specifiers;
mod statement;

use rustc_hash::FxHashMap;

use super::Unit;
use super::angles::ScopedName;
use super::ast::{
    Argument, Declarator, Expr, Initializer, MemberInitializer, Name, PackNames, Parameter,
    Segment, Simple, Type,
};
use super::cursor::{Cursor, MAX_NESTING, too_deep};
use super::item::{Declared, Item, TemplateParameter, TemplateParameterKind};
use super::token::{Pos, Span, Symbol};
use crate::diagnostic::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Type,
    /// It may also stand bare, as a type.
    TypeTemplate,
    Value,
    ValueTemplate,
    Namespace,
    /// Dependent or undeclared.
    Unknown,
}

impl NameKind {
    fn of(parameter: &TemplateParameter) -> Self {
        match parameter.kind {
            TemplateParameterKind::Type => Self::Type,
            TemplateParameterKind::Value(_) => Self::Value,
            TemplateParameterKind::Template => Self::TypeTemplate,
        }
    }
}

/// What the parser needs to know about the names in scope. It asks only when the answer matters.
pub trait Names {
    /// The last segment of `name` has no arguments yet.
    fn classify(&mut self, name: &Name) -> NameKind;

    fn is_member_template(&mut self, object: &Expr, is_arrow: bool, member: &Segment) -> bool;

    /// Tells `(first + ... + rest)` from `(rest + ... + last)`.
    fn is_pack(&mut self, name: &Symbol) -> bool;
}

/// An expression, which may have commas or be a braced list.
pub fn expression(unit: &Unit, span: Span, names: &mut dyn Names) -> Result<Expr> {
    Parser::new(unit, names).whole(span, Parser::expression_or_list)
}

pub fn type_id(unit: &Unit, span: Span, names: &mut dyn Names) -> Result<Type> {
    Parser::new(unit, names).whole(span, Parser::type_id)
}

/// A name that stands alone, so that any `<` in it opens arguments.
pub fn name(unit: &Unit, span: Span, names: &mut dyn Names) -> Result<Name> {
    Parser::new(unit, names).whole(span, Parser::type_name)
}

/// Any number of arguments, or a base specifier.
pub fn arguments(unit: &Unit, span: Span, names: &mut dyn Names) -> Result<Vec<Argument>> {
    Parser::new(unit, names).whole(span, |parser| parser.list(Parser::argument))
}

/// A template's value parameter.
pub fn parameter(unit: &Unit, span: Span, names: &mut dyn Names) -> Result<Parameter> {
    Parser::new(unit, names).whole(span, Parser::parameter)
}

/// `= value` or `{values}`
pub fn initializer(unit: &Unit, span: Span, names: &mut dyn Names) -> Result<Initializer> {
    Parser::new(unit, names).whole(span, Parser::initializer)
}

pub fn member_initializers(
    unit: &Unit,
    span: Span,
    names: &mut dyn Names,
) -> Result<Vec<MemberInitializer>> {
    Parser::new(unit, names).whole(span, |parser| parser.list(Parser::member_initializer))
}

/// A statement without its `;`, a condition, or the declaration of a range-for.
pub fn simple(unit: &Unit, span: Span, names: &mut dyn Names) -> Result<Simple> {
    Parser::new(unit, names).whole(span, Parser::simple)
}

/// An indexed typedef, function or variable. It has an initialiser only if what the index took
/// for a function is a variable, as in `dim3 b(n);`.
pub fn declared(
    unit: &Unit,
    item: &Item,
    declared: &Declared,
    names: &mut dyn Names,
) -> Result<Declarator> {
    unit.check_readable(item)?;
    let mut parser = Parser::new(unit, names);
    let specifiers = parser.whole(declared.specifiers, Parser::specifiers)?;
    let declarator =
        parser.whole(declared.declarator, |parser| parser.indexed_declarator(item, &specifiers))?;
    Ok(Declarator { flags: declared.flags, ..declarator })
}

/// What was read at some position, and where it ended.
type Memo<T> = FxHashMap<Pos, Result<(T, Pos)>>;

struct Parser<'a> {
    unit: &'a Unit,
    cursor: Cursor<'a>,
    names: &'a mut dyn Names,
    /// What the span has itself declared so far, of which `names` knows nothing. Latest last.
    declared: Vec<(Symbol, NameKind)>,
    /// `>` ends the expression.
    is_in_angles: bool,
    /// What is being read may yet turn out to be an expression.
    is_tentative: bool,
    depth: usize,
    /// The patterns read so far, whose packs no outer pattern expands.
    patterns: FxHashMap<Pos, Pos>,
    // Whatever a failed attempt can share with the next is read once, or time would be exponential.
    kinds: FxHashMap<Pos, NameKind>,
    argument_lists: Memo<Vec<Argument>>,
    enclosed: Memo<Expr>,
}

impl<'a> Parser<'a> {
    fn new(unit: &'a Unit, names: &'a mut dyn Names) -> Self {
        Self {
            unit,
            cursor: Cursor { tokens: &unit.tokens, pos: Pos(0), end: Pos(0) },
            names,
            declared: Vec::new(),
            is_in_angles: false,
            is_tentative: false,
            depth: 0,
            patterns: FxHashMap::default(),
            kinds: FxHashMap::default(),
            argument_lists: Memo::default(),
            enclosed: Memo::default(),
        }
    }

    /// Reads all of `span`, and comes back.
    fn whole<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outside = std::mem::replace(&mut self.cursor, Cursor::new(&self.unit.tokens, span));
        let was_in_angles = std::mem::take(&mut self.is_in_angles);
        let result = self.nested(read).and_then(|value| self.cursor.finish().map(|()| value));
        (self.cursor, self.is_in_angles) = (outside, was_in_angles);
        result
    }

    /// Reads all that lies between the bracket `open` and its partner.
    fn group<T>(&mut self, open: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let inside = self.cursor.group(open)?;
        self.whole(inside.rest(), read)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(self.cursor.pos));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads what may be something else. If it is, nothing has been taken.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (start, declared) = (self.cursor, self.declared.len());
        let was_tentative = std::mem::replace(&mut self.is_tentative, true);
        let result = read(self);
        self.is_tentative = was_tentative;
        if result.is_err() {
            self.cursor = start;
            self.declared.truncate(declared);
        }
        result
    }

    /// Reads with `first`, or else with `second`. If both fail, the one that came further says why.
    fn either<T>(
        &mut self,
        first: impl FnOnce(&mut Self) -> Result<T>,
        second: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.attempt(first).or_else(|earlier| {
            second(self).map_err(|later| if later.pos > earlier.pos { later } else { earlier })
        })
    }

    fn memoized<T: Clone>(
        &mut self,
        memo: fn(&mut Self) -> &mut Memo<T>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = self.cursor.pos;
        let entry = memo(self).get(&start).cloned().unwrap_or_else(|| {
            let entry = read(self).map(|value| (value, self.cursor.pos));
            memo(self).insert(start, entry.clone());
            entry
        });
        let (value, end) = entry?;
        self.cursor.pos = end;
        Ok(value)
    }

    /// [element (`,` element)*], up to the end of the span
    fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut elements = Vec::new();
        while if elements.is_empty() { !self.cursor.is_done() } else { self.cursor.eat(",") } {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    /// Skips an expression that is parsed later, if at all.
    fn skip_to(&mut self, stops: &[&str]) -> Span {
        let hide = |(name, _): &(Symbol, _)| ScopedName { name: name.clone(), is_template: false };
        let scope: Vec<_> = self.declared.iter().map(hide).collect();
        self.unit.angles(&scope).skip_to(&mut self.cursor, stops)
    }

    /// The names that `pattern` may expand. From here on they count for no outer pattern.
    fn pack_names(&mut self, pattern: Span) -> PackNames {
        let names = self.unqualified_names(pattern);
        self.patterns.insert(pattern.start, pattern.end);
        names
    }

    fn unqualified_names(&self, pattern: Span) -> PackNames {
        let (mut names, mut cursor) = (PackNames::new(), Cursor::new(&self.unit.tokens, pattern));
        while !cursor.is_done() {
            let inner = self.patterns.get(&cursor.pos).filter(|&&end| end < pattern.end);
            let is_qualified = matches!(cursor.previous_text(), "::" | "." | "->" | "template");
            if let Some(&end) = inner {
                cursor.pos = end;
            } else if cursor.at("sizeof") && cursor.ahead(1).at("...") {
                cursor = cursor.ahead(2).skipped();
            } else if cursor.at_identifier() && !is_qualified {
                names.push(cursor.bump().clone());
            } else {
                cursor.bump();
            }
        }
        names.sort();
        names.dedup();
        names
    }

    /// Takes the `...` that makes a pattern of all since `start`, if it is there.
    fn expansion(&mut self, start: Pos) -> Option<PackNames> {
        let pattern = self.cursor.since(start);
        self.cursor.eat("...").then(|| self.pack_names(pattern))
    }
}
