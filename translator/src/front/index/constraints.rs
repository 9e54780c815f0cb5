//! Concepts, `requires` clauses, and the template parameters that `auto` parameters stand for.

use std::rc::Rc;

use super::declarator::DeclaredName;
use super::template::Header;
use super::{Indexer, Items, Unit};
use crate::diagnostic::Result;
use crate::front::cursor::Cursor;
use crate::front::item::{ItemKind, TemplateParameter, TemplateParameterKind, auto_name};
use crate::front::keyword::Keyword;
use crate::front::token::{Span, Symbol};

/// Under this name a concept stands among the templates too, since `C T` declares a type.
fn concept_mark(name: &str) -> Symbol {
    format!("concept {name}").into()
}

impl Unit {
    /// Takes the `<...>` of a lambda, and any `requires` after that.
    pub(in crate::front) fn lambda_header(
        &self,
        cursor: &mut Cursor,
    ) -> Result<Vec<TemplateParameter>> {
        let mut indexer = self.indexer(cursor.rest());
        let parameters = indexer.parameter_list()?;
        cursor.pos = indexer.cursor.pos;
        Ok(parameters)
    }

    /// Those that the parameters in the parentheses at the cursor add to a template.
    pub(in crate::front) fn invented_parameters(&self, cursor: Cursor) -> Vec<TemplateParameter> {
        self.indexer(cursor.rest()).invented_parameters()
    }

    pub(in crate::front) fn requires_clause(&self, cursor: &mut Cursor) -> Result<Option<Span>> {
        let mut indexer = self.indexer(cursor.rest());
        let clause = indexer.requires_clause()?;
        cursor.pos = indexer.cursor.pos;
        Ok(clause)
    }
}

impl Indexer<'_> {
    /// concept: `concept` name `=` constraint `;`
    pub(super) fn concept(&mut self, headers: &[Header], items: &mut Items) -> Result<()> {
        self.cursor.bump();
        let name = self.declared_name()?;
        self.cursor.expect("=")?;
        self.declare_template(headers, &name.name);
        self.declare_template(headers, &concept_mark(&name.name));
        let kind = ItemKind::Concept(self.cursor.skip_to(";"));
        items.push(Rc::new(self.named_item(kind, name, headers)));
        self.terminator()
    }

    /// Takes the name of a concept, with any arguments, if that is what comes next.
    pub(super) fn concept_name(&mut self) -> Result<Option<Span>> {
        let (start, mut last) = (self.cursor.pos, self.cursor);
        self.skip(|angles, _| angles.skip_scopes(&mut last));
        let is_hidden = last.pos == start && self.scope.iter().any(|it| *it.name == *last.text());
        if is_hidden
            || !last.at_identifier()
            || !self.templates.contains(&concept_mark(last.text()))
        {
            return Ok(None);
        }
        self.declared_name()?;
        Ok(Some(self.cursor.since(start)))
    }

    /// [`requires` primary ((`&&` | `||`) primary)*]
    pub(super) fn requires_clause(&mut self) -> Result<Option<Span>> {
        if !self.cursor.eat("requires") {
            return Ok(None);
        }
        let start = self.cursor.pos;
        loop {
            if self.cursor.eat("requires") {
                _ = self.cursor.group("(");
                self.cursor.braces()?;
            } else if self.cursor.at_value_trait() {
                self.cursor = self.cursor.ahead(1).skipped();
            } else if matches!(self.cursor.text(), "(" | "true" | "false") {
                self.cursor.skip();
            } else {
                self.declared_name()?;
            }
            if !self.cursor.eat("&&") && !self.cursor.eat("||") {
                return Ok(Some(self.cursor.since(start)));
            }
        }
    }

    /// The headers of a function that has `auto` parameters.
    pub(super) fn abbreviated(
        &mut self,
        headers: &[Header],
        name: &DeclaredName,
        declarator: Span,
    ) -> Option<Vec<Header>> {
        let mut list = Cursor::new(self.cursor.tokens, Span { start: name.pos, ..declarator });
        if list.eat("operator") {
            list.operator_name();
        }
        list.skip_to("(");
        let outside = std::mem::replace(&mut self.cursor, list);
        let invented = self.invented_parameters();
        let of_classes = name.qualifier.map_or(0, |it| self.count_argument_lists(it));
        self.cursor = outside;
        if invented.is_empty() {
            return None;
        }
        let mut headers = headers.to_vec();
        let own = if headers.len() > of_classes { headers.pop() } else { None };
        headers.push(own.iter().flat_map(|it| it.iter().cloned()).chain(invented).collect());
        Some(headers)
    }

    fn count_argument_lists(&mut self, qualifier: Span) -> usize {
        self.cursor = Cursor::new(self.cursor.tokens, qualifier);
        let next = || {
            self.cursor.skip_to("<");
            self.skip(|angles, cursor| angles.list(cursor)).ok()
        };
        std::iter::from_fn(next).count()
    }

    fn invented_parameters(&mut self) -> Vec<TemplateParameter> {
        let mut invented = Vec::new();
        let Ok(inside) = self.cursor.group("(") else { return invented };
        if inside.rest().positions().all(|pos| &*inside.tokens[pos].text != "auto") {
            return invented;
        }
        self.cursor = inside;
        while !self.cursor.is_done() {
            let declaration = self.skip_to(&[",", "="]);
            invented.extend(invent(Cursor::new(inside.tokens, declaration)));
            self.skip_to(&[","]);
            self.cursor.eat(",");
        }
        invented
    }
}

/// For one parameter, less its default. In `auto (*f)() -> int`, `auto` deduces nothing.
fn invent(mut cursor: Cursor) -> Option<TemplateParameter> {
    let is_decoration = |it| matches!(it, Some(Keyword::Qualifier | Keyword::Specifier));
    while cursor.attributes().is_ok() && is_decoration(cursor.keyword()) {
        cursor.bump();
    }
    let (before, pos) = (cursor.skip_to("auto"), cursor.pos);
    let has = |word| { cursor }.skip_to(word).end < cursor.end;
    (!cursor.is_done() && !has("->")).then(|| TemplateParameter {
        kind: TemplateParameterKind::Type,
        name: auto_name(pos),
        pos,
        is_pack: has("..."),
        default: None,
        concept: (!before.is_empty()).then_some(before),
        requires: None,
    })
}
