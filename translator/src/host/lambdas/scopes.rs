//! Walks a host function, and finds what each of its device lambdas takes from around it.
//!
//! It resolves names, and no types: those are left to the host compiler.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::syntax::{Capture, Lambda};
use crate::diagnostic::Result;
use crate::front::Unit;
use crate::front::ast::{LoopHead, Statement, StatementKind};
use crate::front::cursor::{MAX_NESTING, too_deep};
use crate::front::item::{
    ClassHead, Declared, Item, ItemKind, TemplateParameter, TemplateParameterKind,
};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Span, Symbol, TokenKind, Tokens};
use crate::host::parameters;

/// Something that the function, its template or its class declares.
pub struct Local {
    pub name: Symbol,
    pub pos: Pos,
    pub kind: Kind,
    /// What its declaration uses, where the closure must repeat that declaration.
    needs: Vec<Rc<Local>>,
}

pub enum Kind {
    Variable {
        is_array: bool,
    },
    /// `name = value`, among the lambda's own captures.
    Initialized(Span),
    /// A variable that may stand in a constant expression.
    Constant(Declared),
    Type,
    /// A template parameter that is no plain type, with its declaration.
    Generic {
        declaration: String,
        is_pack: bool,
    },
    /// A `using` or a namespace alias, with its statement.
    Directive(Span),
    /// A member of the class that takes `this`.
    Member,
    /// What to call it in the error.
    Unsupported(&'static str),
}

/// A device lambda, and what it uses.
pub struct DeviceLambda {
    pub lambda: Lambda,
    /// By the place of their declarations, each with its first use.
    pub locals: BTreeMap<Pos, (Rc<Local>, Pos)>,
    /// Each `this`, and each member that is named without it.
    pub object_uses: Vec<Pos>,
    /// How much of the scope lies outside it.
    outside: usize,
}

pub fn find(
    unit: &Unit,
    function: &Item,
    header: &[TemplateParameter],
    members: &[Rc<Item>],
    block: Span,
) -> Result<Vec<DeviceLambda>> {
    let mut walk = Walk {
        unit,
        tokens: &unit.tokens,
        scope: Vec::new(),
        open: None,
        found: Vec::new(),
        depth: 0,
    };
    for member in members.iter().filter(|member| takes_object(member)) {
        walk.scope.push(Rc::new(Local {
            name: member.name.clone(),
            pos: Pos(0),
            kind: Kind::Member,
            needs: Vec::new(),
        }));
    }
    header
        .iter()
        .filter(|generic| !generic.name.is_empty())
        .for_each(|generic| walk.generic(generic));
    parameters::list_after(&unit.tokens, function.pos)
        .into_iter()
        .for_each(|open| walk.parameters(open));
    walk.block(block)?;
    Ok(walk.found)
}

fn takes_object(member: &Item) -> bool {
    matches!(&member.kind, ItemKind::Variable(d) | ItemKind::Function(d, _) if !d.flags.is_static && !member.is_friend)
}

struct Walk<'a> {
    unit: &'a Unit,
    tokens: &'a Tokens,
    scope: Vec<Rc<Local>>,
    /// The device lambda that is being read. One inside it is device code, and stays as it is.
    open: Option<DeviceLambda>,
    found: Vec<DeviceLambda>,
    depth: usize,
}

impl Walk<'_> {
    fn declare(&mut self, pos: Pos, kind: Kind, repeated: &[Span]) {
        let needs =
            repeated.iter().flat_map(|span| span.positions()).filter_map(|pos| self.resolve(pos));
        let needs = needs.map(|index| self.scope[index].clone()).collect();
        let name = if matches!(kind, Kind::Directive(_)) {
            "".into()
        } else {
            self.tokens[pos].text.clone()
        };
        self.scope.push(Rc::new(Local { name, pos, kind, needs }));
    }

    /// Where in the scope the name at `pos` is declared.
    fn resolve(&self, pos: Pos) -> Option<usize> {
        let token = &self.tokens[pos];
        let is_qualified =
            matches!(self.tokens.text(pos.previous()), "." | "->" | "::" | "template");
        if is_qualified || !token.is_identifier() {
            return None;
        }
        self.scope.iter().rposition(|local| local.name == token.text && local.pos <= pos)
    }

    fn generic(&mut self, generic: &TemplateParameter) {
        let (tokens, is_pack, end) = (self.tokens, generic.is_pack, generic.pos.next());
        let span = match generic.kind {
            TemplateParameterKind::Type if !is_pack => {
                return self.declare(generic.pos, Kind::Type, &[]);
            }
            TemplateParameterKind::Type => Span { start: Pos(generic.pos.0 - 2), end },
            TemplateParameterKind::Value(span) => span,
            TemplateParameterKind::Template => {
                let open = tokens.opening_angle(Pos(generic.pos.0 - 2 - u32::from(is_pack)));
                Span { start: open.map_or(generic.pos, Pos::previous), end }
            }
        };
        self.declare(
            generic.pos,
            Kind::Generic { declaration: tokens.spell(span), is_pack },
            &[span],
        );
    }

    fn parameters(&mut self, open: Pos) {
        for parameter in parameters::split(self.tokens, open).iter().filter(|p| p.is_named) {
            let kind = if parameter.is_pack {
                Kind::Unsupported("a pack")
            } else {
                Kind::Variable { is_array: self.refers_to_array(parameter.name) }
            };
            self.declare(parameter.name, kind, &[]);
        }
    }

    /// Forgets what `read` declares.
    fn scoped(&mut self, pos: Pos, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let length = self.scope.len();
        self.depth += 1;
        let result = if self.depth > MAX_NESTING { Err(too_deep(pos)) } else { read(self) };
        self.depth -= 1;
        self.scope.truncate(length);
        result
    }

    fn block(&mut self, block: Span) -> Result<()> {
        let statements = self.unit.outline(block)?;
        self.scoped(block.start, |walk| statements.iter().try_for_each(|s| walk.statement(s)))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let (heads, bodies): (Vec<Option<Span>>, Vec<&Statement>) = match &statement.kind {
            StatementKind::Simple(span) => return self.simple(*span, false),
            StatementKind::Return(Some(span)) | StatementKind::Case(span) => {
                return self.expression(*span);
            }
            StatementKind::Try => return self.handlers(statement.pos),
            StatementKind::Block(statements) => (Vec::new(), statements.iter().collect()),
            StatementKind::If { init, condition, then, otherwise, .. } => (
                vec![*init, Some(*condition)],
                std::iter::once(then).chain(otherwise).map(AsRef::as_ref).collect(),
            ),
            StatementKind::Switch { init, value, body } => (vec![*init, Some(*value)], vec![body]),
            StatementKind::Loop { head, body, .. } => match *head {
                LoopHead::For { init, condition, step } => {
                    (vec![init, condition, step], vec![body])
                }
                LoopHead::Range { init, declaration, range } => {
                    (vec![init, Some(range), Some(declaration)], vec![body])
                }
                LoopHead::While(condition) | LoopHead::DoWhile(condition) => {
                    (vec![Some(condition)], vec![body])
                }
            },
            _ => return Ok(()),
        };
        self.scoped(statement.pos, |walk| {
            for head in heads.into_iter().flatten() {
                let around = [head.start.previous(), head.end].map(|it| walk.tokens.text(it));
                let is_condition = !matches!(around, ["(", ";"] | [_, ":"]);
                walk.simple(head, is_condition)?;
            }
            bodies.into_iter().try_for_each(|body| walk.statement(body))
        })
    }

    /// The blocks of the `try` at `start`.
    fn handlers(&mut self, start: Pos) -> Result<()> {
        let (mut open, mut caught) = (start.next(), None);
        loop {
            let end = self.tokens.skip(open);
            self.scoped(open, |walk| {
                caught.into_iter().for_each(|list| walk.parameters(list));
                walk.block(Span { start: open, end })
            })?;
            if self.tokens.text(end) != "catch" {
                return Ok(());
            }
            (open, caught) = (self.tokens.skip(end.next()), Some(end.next()));
        }
    }

    /// A declaration or an expression. In a condition, `a && b` declares nothing.
    fn simple(&mut self, span: Span, needs_initializer: bool) -> Result<()> {
        let bindings = self.tokens.find(span.start, &["[", "=", "(", ";", ":"]).filter(|&open| {
            let is_auto = |pos| matches!(self.tokens.text(pos), "auto" | "const" | "&" | "&&");
            let specifiers = Span { start: span.start, end: open };
            self.tokens.text(open) == "["
                && !specifiers.is_empty()
                && specifiers.positions().all(is_auto)
        });
        for binding in
            bindings.into_iter().flat_map(|open| self.tokens.split(self.tokens.inside(open)))
        {
            self.declare(binding.start, Kind::Variable { is_array: false }, &[]);
        }
        for item in self.unit.items_in(span).unwrap_or_default() {
            self.item(&item, span, needs_initializer);
        }
        self.expression(span)
    }

    fn item(&mut self, item: &Item, statement: Span, needs_initializer: bool) {
        match &item.kind {
            ItemKind::Variable(declared) | ItemKind::Function(declared, _) => {
                let has_initializer =
                    declared.initializer.is_some() || matches!(item.kind, ItemKind::Function(..));
                if self.is_declaration(item, declared) && (has_initializer || !needs_initializer) {
                    self.variable(item, declared);
                }
            }
            ItemKind::Using { .. }
            | ItemKind::UsingNamespace { .. }
            | ItemKind::UsingEnum { .. }
            | ItemKind::NamespaceAlias { .. } => {
                self.declare(statement.start, Kind::Directive(statement), &[]);
            }
            ItemKind::Enum(head) => {
                for enumerator in head.enumerators.iter().flatten().filter(|_| !head.is_scoped) {
                    self.declare(
                        enumerator.pos,
                        Kind::Unsupported("an enumerator of a local enum"),
                        &[],
                    );
                }
                self.declare(item.pos, Kind::Type, &[]);
            }
            ItemKind::Class(ClassHead { body: Some(_), .. })
            | ItemKind::Typedef(_)
            | ItemKind::Alias { .. } => {
                self.declare(item.pos, Kind::Type, &[]);
            }
            _ => {}
        }
    }

    /// Without names, `f(x)` and `n * f(x)` read as declarations too.
    fn is_declaration(&self, item: &Item, declared: &Declared) -> bool {
        let first = declared.declarator.start;
        let is_call =
            self.tokens.text(first) == "(" && self.tokens.skip(first) == declared.declarator.end;
        let is_value =
            |index: usize| !matches!(self.scope[index].kind, Kind::Type | Kind::Generic { .. });
        let starts_with_value = self.resolve(declared.specifiers.start).is_some_and(is_value);
        let is_operand =
            self.tokens.text(first) == "&&" && matches!(item.kind, ItemKind::Function(..));
        !(declared.specifiers.is_empty()
            || item.qualifier.is_some()
            || is_call
            || starts_with_value
            || is_operand)
    }

    fn variable(&mut self, item: &Item, declared: &Declared) {
        let flags = declared.flags;
        if declared
            .initializer
            .is_some_and(|value| flags.is_constexpr || self.is_integer_constant(declared, value))
        {
            let spans =
                [declared.specifiers, declared.declarator].into_iter().chain(declared.initializer);
            self.declare(item.pos, Kind::Constant(*declared), &spans.collect::<Vec<_>>());
        } else if flags.is_static || flags.is_extern || flags.is_thread_local {
            self.declare(item.pos, Kind::Unsupported("a variable that lives on the host"), &[]);
        } else {
            let is_array = self.tokens.text(item.pos.next()) == "["
                || self.refers_to_array(item.pos)
                || self.takes_array_type(item, declared);
            self.declare(item.pos, Kind::Variable { is_array }, &[]);
        }
    }

    /// `int (&name)[4]`
    fn refers_to_array(&self, name: Pos) -> bool {
        let around = [name.previous(), name.next(), name.next().next()];
        around.map(|pos| self.tokens.text(pos)) == ["&", ")", "["]
    }

    /// `auto &name = array;`, or `Row name;` where `Row` is an array that the file names.
    fn takes_array_type(&self, item: &Item, declared: &Declared) -> bool {
        let tokens = self.tokens;
        let ty = declared.specifiers.end.previous();
        if tokens.text(ty) == "auto" {
            let source = declared.initializer.filter(|it| it.positions().count() == 2);
            let source = source.and_then(|it| self.resolve(it.start.next()));
            return matches!(tokens.text(item.pos.previous()), "&" | "&&")
                && source.is_some_and(|it| {
                    matches!(self.scope[it].kind, Kind::Variable { is_array: true })
                });
        }
        let is_array_alias = |name: Pos| match tokens.text(name.next()) {
            "[" => true,
            "=" => tokens.find(name, &[";"]).is_some_and(|end| tokens.text(end.previous()) == "]"),
            _ => false,
        };
        let global = || {
            let mut aliases = self.unit.items.iter().filter(|it| it.name == tokens[ty].text);
            aliases.find(|it| matches!(it.kind, ItemKind::Typedef(_) | ItemKind::Alias { .. }))
        };
        let alias = match self.resolve(ty).map(|it| &self.scope[it]) {
            Some(local) => matches!(local.kind, Kind::Type).then_some(local.pos),
            None if tokens[ty].is_identifier() && tokens.text(ty.previous()) != "::" => {
                global().map(|it| it.pos)
            }
            None => None,
        };
        declared.declarator.positions().all(|pos| tokens.text(pos) != "*")
            && alias.is_some_and(is_array_alias)
    }

    /// Whether it is a `const` integer, made of literals and of other constants.
    fn is_integer_constant(&self, declared: &Declared, value: Span) -> bool {
        let tokens = self.tokens;
        let is_integer_word = |pos: Pos| match tokens.text(pos) {
            "float" | "double" | "auto" | "volatile" => false,
            word => {
                tokens[pos].keyword.is_some()
                    || matches!(word, "std" | "::")
                    || word.ends_with("size_t")
            }
        };
        let is_constant = |pos: Pos| match (tokens[pos].kind, tokens[pos].keyword) {
            (TokenKind::Word, None) => self.resolve(pos).is_some_and(|index| {
                matches!(self.scope[index].kind, Kind::Constant(_) | Kind::Generic { .. })
            }),
            (_, Some(keyword)) => {
                keyword == Keyword::Type || matches!(tokens.text(pos), "sizeof" | "true" | "false")
            }
            (kind, None) => kind != TokenKind::String,
        };
        declared.specifiers.positions().any(|pos| tokens.text(pos) == "const")
            && declared.specifiers.positions().all(is_integer_word)
            && declared.declarator.positions().count() == 1
            && value.positions().all(is_constant)
    }

    fn expression(&mut self, span: Span) -> Result<()> {
        let mut pos = span.start;
        while pos < span.end {
            if let Some(lambda) = Lambda::at(self.tokens, pos) {
                self.scoped(pos, |walk| walk.lambda(lambda))?;
                pos = lambda.span(self.tokens).end;
            } else if self.opens_statements(pos) {
                self.block(self.tokens.inside(pos))?;
                pos = self.tokens.skip(pos);
            } else {
                self.mention(pos);
                pos = pos.next();
            }
        }
        Ok(())
    }

    /// Whether it is the `(` of `({ a; b; })`, and not that of `f({1, 2})`.
    fn opens_statements(&self, open: Pos) -> bool {
        let (tokens, brace) = (self.tokens, open.next());
        let is_in_statement =
            |pos| matches!(tokens.text(pos), ";" | "if" | "for" | "while" | "switch");
        tokens.text(open) == "("
            && tokens.text(brace) == "{"
            && tokens.level(brace.next()).any(is_in_statement)
    }

    fn mention(&mut self, pos: Pos) {
        let index = self.resolve(pos);
        let Some(found) = &mut self.open else { return };
        let local = index.filter(|&index| index < found.outside).map(|index| &self.scope[index]);
        match local {
            Some(local) if !matches!(local.kind, Kind::Member) => found.take(local, pos),
            Some(_) => found.object_uses.push(pos),
            None if self.tokens.text(pos) == "this" => found.object_uses.push(pos),
            None => {}
        }
    }

    fn lambda(&mut self, lambda: Lambda) -> Result<()> {
        self.expression(self.tokens.inside(lambda.introducer))?;
        for capture in lambda.captures(self.tokens) {
            if let Capture::Initialized { name, value } = capture {
                let is_own = lambda.is_for_device;
                self.declare(
                    name,
                    if is_own {
                        Kind::Initialized(value)
                    } else {
                        Kind::Variable { is_array: false }
                    },
                    &[],
                );
            }
        }
        let is_hoisted = lambda.is_for_device && self.open.is_none();
        if is_hoisted {
            let outside = self.scope.len();
            let mut found =
                DeviceLambda { lambda, locals: BTreeMap::new(), object_uses: Vec::new(), outside };
            let directives =
                self.scope.iter().filter(|local| matches!(local.kind, Kind::Directive(_)));
            directives.for_each(|directive| found.take(directive, lambda.introducer));
            self.open = Some(found);
        }
        lambda.parameters.into_iter().for_each(|open| self.parameters(open));
        self.expression(lambda.signature(self.tokens))?;
        self.block(lambda.block(self.tokens))?;
        self.found.extend(self.open.take_if(|_| is_hoisted));
        Ok(())
    }
}

impl DeviceLambda {
    fn take(&mut self, local: &Rc<Local>, used_at: Pos) {
        if !matches!(local.kind, Kind::Member) && !self.locals.contains_key(&local.pos) {
            self.locals.insert(local.pos, (local.clone(), used_at));
            local.needs.iter().for_each(|need| self.take(need, used_at));
        }
    }
}
