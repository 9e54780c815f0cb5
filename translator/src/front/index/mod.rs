//! Builds the index: splits namespaces and classes into declarations, and finds what each declares.

mod class;
mod constraints;
mod declaration;
mod declarator;
mod template;

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::angles::{Angles, ScopedName};
use super::cursor::{Cursor, MAX_NESTING, too_deep};
use super::item::{Access, ClassHead, Declared, Flags, FunctionBody, Item, ItemKind};
use super::keyword::Keyword;
use super::token::{Pos, Span, Symbol, TokenKind, Tokens};
use super::traits::BUILTIN_TEMPLATES;
use crate::diagnostic::{Diagnostic, Result};

type Items = Vec<Rc<Item>>;

/// A translation unit, and the declarations of its global namespace.
#[derive(Debug)]
pub struct Unit {
    pub tokens: Tokens,
    pub items: Vec<Rc<Item>>,
    /// Why each declaration that has no item could not be read.
    pub passed_over: Vec<Diagnostic>,
    /// Every name that is declared as a template, in any scope.
    templates: FxHashSet<Symbol>,
    /// The members of each class outside a function, by its keyword.
    members: FxHashMap<Pos, Result<Items>>,
    /// Why a function's declaration could not be read, by its name.
    unreadable: FxHashMap<Pos, Diagnostic>,
    /// What each `extern "..."` covers, inner ones first, and whether it says "C".
    linkages: Vec<(Span, bool)>,
    /// Why a specialisation could not be read, by its template's name.
    lost_specializations: FxHashMap<Symbol, Diagnostic>,
}

impl Unit {
    /// Never fails: what it cannot read is an error only once something reaches it.
    pub fn new(tokens: Tokens) -> Unit {
        let end = tokens.tokens.iter().take_while(|token| token.kind != TokenKind::End).count();
        let span = Span { start: Pos(0), end: Pos(end as u32) };
        let builtins = BUILTIN_TEMPLATES.into_iter().map(Symbol::from).collect();
        let mut indexer = Indexer::new(Cursor::new(&tokens, span), Cow::Owned(builtins));
        let items = indexer.namespace_body();
        let passed_over = std::mem::take(&mut indexer.passed_over);
        let Indexer { templates, members, unreadable, linkages, lost_specializations, .. } =
            indexer;
        let templates = templates.into_owned();
        Unit {
            tokens,
            items,
            passed_over,
            templates,
            members,
            unreadable,
            linkages,
            lost_specializations,
        }
    }

    /// Fails if a template of this name has a specialisation that could not be read, for which it
    /// would silently stand in.
    pub fn check_specializations(&self, template: &str) -> Result<()> {
        self.lost_specializations.get(template).cloned().map_or(Ok(()), Err)
    }

    /// Whether a declaration stands under `extern "C"`.
    pub fn has_c_linkage(&self, pos: Pos) -> bool {
        let around = self.linkages.iter().find(|(span, _)| (span.start..span.end).contains(&pos));
        around.is_some_and(|&(_, is_c)| is_c)
    }

    /// A member that cannot be read is an error: without it the layout might be wrong.
    pub fn members(&self, class: &ClassHead) -> Result<Vec<Rc<Item>>> {
        if let Some(members) = self.members.get(&class.keyword) {
            return members.clone();
        }
        let Some(body) = class.body else { return Ok(Vec::new()) };
        let mut indexer = self.indexer(Span { start: class.keyword, end: body.end });
        indexer.class(&[], &mut Vec::new())?;
        indexer.members.remove(&class.keyword).unwrap_or(Ok(Vec::new()))
    }

    /// The items of one declaration within a function or a type. The span holds no `;`.
    pub fn items_in(&self, span: Span) -> Result<Vec<Rc<Item>>> {
        let (mut indexer, mut items) = (self.indexer(span), Vec::new());
        indexer.is_terminator_optional = true;
        indexer.declaration(&mut items)?;
        indexer.cursor.finish()?;
        Ok(items)
    }

    pub(super) fn is_template_name(&self, name: &str) -> bool {
        self.templates.contains(name)
    }

    /// Whether the name at `pos` is that of a member template, which is called as in `a.get<T>()`.
    pub fn calls_member_template(&self, pos: Pos) -> bool {
        let name = Cursor::new(&self.tokens, self.tokens.all()).moved_to(pos);
        let closer = || self.angles(&[]).closer(name.ahead(1));
        matches!(name.previous_text(), "." | "->")
            && name.ahead(1).at("<")
            && self.is_template_name(name.text())
            && closer().is_some_and(|closer| name.moved_to(closer.next()).at("("))
    }

    pub(super) fn angles<'a>(&'a self, scope: &'a [ScopedName]) -> Angles<'a> {
        Angles { templates: &self.templates, scope }
    }

    /// Fails if `item` only stands for a declaration that could not be read.
    pub(super) fn check_readable(&self, item: &Item) -> Result<()> {
        self.unreadable.get(&item.pos).cloned().map_or(Ok(()), Err)
    }

    fn indexer(&self, span: Span) -> Indexer<'_> {
        Indexer::new(Cursor::new(&self.tokens, span), Cow::Borrowed(&self.templates))
    }
}

/// The class whose members are being read.
#[derive(Clone)]
struct ClassContext {
    name: Symbol,
    access: Access,
}

struct Indexer<'a> {
    cursor: Cursor<'a>,
    templates: Cow<'a, FxHashSet<Symbol>>,
    /// The parameters of the enclosing templates.
    scope: Vec<ScopedName>,
    class: Option<ClassContext>,
    passed_over: Vec<Diagnostic>,
    members: FxHashMap<Pos, Result<Items>>,
    unreadable: FxHashMap<Pos, Diagnostic>,
    linkages: Vec<(Span, bool)>,
    /// Why a specialisation could not be read, by its template's name.
    lost_specializations: FxHashMap<Symbol, Diagnostic>,
    /// The end of the cursor's span stands for a `;`.
    is_terminator_optional: bool,
    depth: usize,
}

impl<'a> Indexer<'a> {
    fn new(cursor: Cursor<'a>, templates: Cow<'a, FxHashSet<Symbol>>) -> Self {
        Self {
            cursor,
            templates,
            scope: Vec::new(),
            class: None,
            passed_over: Vec::new(),
            members: FxHashMap::default(),
            unreadable: FxHashMap::default(),
            linkages: Vec::new(),
            lost_specializations: FxHashMap::default(),

            is_terminator_optional: false,
            depth: 0,
        }
    }

    /// Runs `skip`, which needs to match angle brackets, on the cursor.
    fn skip<T>(&mut self, skip: impl FnOnce(Angles, &mut Cursor<'a>) -> T) -> T {
        skip(Angles { templates: &self.templates, scope: &self.scope }, &mut self.cursor)
    }

    fn skip_to(&mut self, stops: &[&str]) -> Span {
        self.skip(|angles, cursor| angles.skip_to(cursor, stops))
    }

    /// Reads what `inside` covers, one level deeper, and comes back.
    fn within<T>(
        &mut self,
        inside: Cursor<'a>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(inside.pos));
        }
        let outside = std::mem::replace(&mut self.cursor, inside);
        let was_optional = std::mem::take(&mut self.is_terminator_optional);
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        (self.cursor, self.is_terminator_optional) = (outside, was_optional);
        result
    }

    fn at_terminator(&self) -> bool {
        self.cursor.at(";") || self.is_terminator_optional && self.cursor.is_done()
    }

    fn terminator(&mut self) -> Result<()> {
        if !self.at_terminator() {
            return Err(self.cursor.missing(";"));
        }
        self.cursor.eat(";");
        Ok(())
    }

    fn item(&self, kind: ItemKind, name: Symbol, pos: Pos) -> Item {
        let access = self.class.as_ref().map_or(Access::Public, |class| class.access);
        let (templates, qualifier, arguments) = (Vec::new(), None, None);
        Item { kind, name, pos, templates, qualifier, arguments, is_friend: false, access }
    }

    /// namespace-body: declaration*
    fn namespace_body(&mut self) -> Items {
        let mut items = Vec::new();
        while !self.cursor.is_done() {
            let (start, count) = (self.cursor, items.len());
            if let Err(error) = self.declaration(&mut items) {
                self.cursor = start;
                items.truncate(count);
                self.recover(&error, &mut items);
                self.passed_over.push(error);
            }
        }
        items
    }

    /// Skips a declaration that cannot be read. What looks like a function in it still gets an
    /// item, lest a kernel vanish or another overload silently take a call.
    fn recover(&mut self, error: &Diagnostic, items: &mut Items) {
        let start = self.cursor;
        while !self.cursor.is_done() && !matches!(self.cursor.text(), ";" | "{") {
            self.cursor.skip();
        }
        let mut head = Cursor { end: self.cursor.pos, ..start };
        let body = match self.cursor.braces() {
            Ok(block) => FunctionBody::Defined { initializers: None, block },
            Err(_) => FunctionBody::Absent,
        };
        self.cursor.eat(";");
        // What follows the declared name specialises nothing.
        let mut is_past_name = false;
        let (declarator, mut flags, mut names) = (head.rest(), Flags::default(), Vec::new());
        while !head.is_done() {
            let (mut after, mut name) =
                (head.ahead(1), head.at_identifier().then(|| head.text().into()));
            if head.keyword() == Some(Keyword::Specifier) {
                flags.set(head.text());
            } else if head.at("operator") {
                name = after.operator_name();
            } else if head.at_identifier()
                && after.at("<")
                && let Some(closer) = self.skip(|angles, _| angles.closer(after))
            {
                after = after.moved_to(closer).ahead(1);
                if start.at("template")
                    && matches!(after.text(), "" | ":" | "=" | "final")
                    && !is_past_name
                {
                    self.lost_specializations.insert(head.text().into(), error.clone());
                    is_past_name = true;
                }
            }
            if let Some(name) = name.filter(|_| after.at("(") || head.previous_text() == "concept")
            {
                names.push((head.pos, name));
            }
            is_past_name |= head.previous_text() == "concept"
                || head.at_identifier() && !head.at("requires") && after.at("(");
            head.skip();
        }
        if names.is_empty() && flags.global {
            let pos = declarator.end.previous();
            names.push((pos, self.cursor.tokens[pos].text.clone()));
        }
        for (pos, name) in names {
            let specifiers = Span { start: start.pos, end: start.pos };
            let parts = Declared {
                specifiers,
                declarator,
                initializer: None,
                bit_width: None,
                requires: None,
                flags,
            };
            items.push(Rc::new(self.item(ItemKind::Function(parts, body.clone()), name, pos)));
            self.unreadable.insert(pos, error.clone());
        }
    }

    /// declaration: `;` | namespace | linkage | using | static-assert | asm | [headers] declaration
    fn declaration(&mut self, items: &mut Items) -> Result<()> {
        let start = self.cursor;
        self.cursor.eat("__extension__");
        self.cursor.attributes()?;
        let next = self.cursor.ahead(1);
        match self.cursor.text() {
            ";" => self.terminator(),
            "namespace" => self.namespace(items),
            "inline" if next.at("namespace") => self.namespace(items),
            "extern" if next.kind() == TokenKind::String => self.linkage(items),
            "using" => self.using(&[], items),
            "static_assert" => self.static_assertion(items),
            "template" if next.at("<") => self.template_declaration(items),
            "extern" | "inline" | "static" if next.at("template") => self.skip_declaration(),
            "template" | "asm" => self.skip_declaration(),
            _ => {
                self.cursor = start;
                self.simple_declaration(&[], items)
            }
        }
    }

    /// For what declares no name.
    fn skip_declaration(&mut self) -> Result<()> {
        self.cursor.skip_to(";");
        self.terminator()
    }

    /// linkage: `extern` string (`{` declaration* `}` | declaration)
    fn linkage(&mut self, items: &mut Items) -> Result<()> {
        let (start, is_c) = (self.cursor.pos, self.cursor.ahead(1).at("\"C\""));
        let mut rest = self.cursor.ahead(2);
        match rest.text() {
            "{" => {
                let inside = rest.group("{")?;
                items.extend(self.within(inside, |this| Ok(this.namespace_body()))?);
                self.cursor = rest;
            }
            "template" | "namespace" | "using" => self.cursor = rest,
            _ => self.simple_declaration(&[], items)?,
        }
        self.linkages.push((Span { start, end: self.cursor.pos }, is_c));
        Ok(())
    }

    /// namespace: [`inline`] `namespace` [name (`::` name)*] (`{` declaration* `}` | `=` name `;`)
    fn namespace(&mut self, items: &mut Items) -> Result<()> {
        let is_inline = self.cursor.eat("inline");
        let mut path = vec![(Symbol::from(""), self.cursor.pos, is_inline)];
        self.cursor.bump();
        self.cursor.attributes()?;
        if self.cursor.at_identifier() {
            path.clear();
            while path.is_empty() || path.len() < MAX_NESTING && self.cursor.eat("::") {
                let (is_inline, pos) = (is_inline || self.cursor.eat("inline"), self.cursor.pos);
                path.push((self.cursor.identifier()?, pos, is_inline));
            }
        }
        self.cursor.attributes()?;
        if let [(name, pos, _)] = path.as_slice()
            && self.cursor.eat("=")
        {
            let kind = ItemKind::NamespaceAlias { target: self.cursor.skip_to(";") };
            items.push(Rc::new(self.item(kind, name.clone(), *pos)));
            return self.terminator();
        }
        let inside = self.cursor.group("{")?;
        let mut inner = self.within(inside, |this| Ok(this.namespace_body()))?;
        for (name, pos, is_inline) in path.into_iter().rev() {
            let kind = ItemKind::Namespace { is_inline, items: inner };
            inner = vec![Rc::new(self.item(kind, name, pos))];
        }
        items.extend(inner);
        Ok(())
    }

    /// static-assert: `static_assert` `(` ... `)` `;`
    fn static_assertion(&mut self, items: &mut Items) -> Result<()> {
        let pos = self.cursor.pos;
        self.cursor.bump();
        let kind = ItemKind::StaticAssert(self.cursor.group("(")?.rest());
        items.push(Rc::new(self.item(kind, "".into(), pos)));
        self.terminator()
    }
}
