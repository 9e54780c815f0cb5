//! Declarations of typedefs, functions and variables, and those that start with `using`.

use std::rc::Rc;

use super::declarator::{DeclaredName, Shape};
use super::template::Header;
use super::{Indexer, Items};
use crate::diagnostic::{Diagnostic, Result};
use crate::front::item::{Declared, Flags, FunctionBody, Item, ItemKind, guide_name};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Span};

pub struct Specifiers {
    span: Span,
    flags: Flags,
    is_friend: bool,
    has_type: bool,
}

impl Indexer<'_> {
    /// using: `using` (`namespace` name | name attributes `=` type | name (`,` name)*) `;`
    pub(super) fn using(&mut self, headers: &[Header], items: &mut Items) -> Result<()> {
        let keyword = self.cursor.pos;
        self.cursor.bump();
        if self.cursor.eat("namespace") {
            let kind = ItemKind::UsingNamespace { target: self.skip_to(&[";", "__attribute__"]) };
            self.cursor.attributes()?;
            items.push(Rc::new(self.item(kind, "".into(), keyword)));
            return self.terminator();
        }
        if self.cursor.eat("enum") {
            let kind = ItemKind::UsingEnum { target: self.skip_to(&[";"]) };
            items.push(Rc::new(self.item(kind, "".into(), keyword)));
            return self.terminator();
        }
        loop {
            self.cursor.eat("typename");
            let mut name = self.declared_name()?;
            self.cursor.attributes()?;
            let kind = if let Some(scope) = name.qualifier.take() {
                ItemKind::Using { scope, is_expansion: self.cursor.eat("...") }
            } else {
                self.cursor.expect("=")?;
                self.declare_template(headers, &name.name);
                ItemKind::Alias { target: self.alias_target(items)? }
            };
            items.push(Rc::new(self.named_item(kind, name, headers)));
            if !self.cursor.eat(",") {
                return self.terminator();
            }
        }
    }

    /// The type after an alias's `=`. A class or an enum that it defines gets an item.
    fn alias_target(&mut self, items: &mut Items) -> Result<Span> {
        let (mut first, target) = (self.cursor, { self.cursor }.skip_to(";"));
        while first.keyword() == Some(Keyword::Qualifier) {
            first.bump();
        }
        if first.keyword() == Some(Keyword::Tag) && { first }.skip_to("{").end < target.end {
            self.specifiers(&[], items)?;
        }
        self.cursor.pos = target.end;
        Ok(target)
    }

    /// declaration: specifiers [declarator (body | initializer (`,` declarator initializer)*)] `;`
    pub(super) fn simple_declaration(
        &mut self,
        headers: &[Header],
        items: &mut Items,
    ) -> Result<()> {
        let (first, specifiers) = (self.cursor, self.specifiers(headers, items)?);
        if self.at_terminator() {
            let name = first.ahead(1);
            if first.at("friend") && name.keyword() != Some(Keyword::Tag) {
                items.push(self.friend_class(name.pos));
            }
            return self.terminator();
        }
        if self.at_deduction_guide() {
            return self.deduction_guide(specifiers, headers, items);
        }
        if !specifiers.has_type && specifiers.span.is_empty() && !self.at_name() {
            return Err(self.cursor.expected("a declaration"));
        }
        loop {
            let item = self.init_declarator(&specifiers, headers)?;
            let has_body = matches!(item.kind, ItemKind::Function(_, FunctionBody::Defined { .. }));
            items.push(Rc::new(item));
            if has_body {
                return Ok(());
            }
            if !self.cursor.eat(",") {
                return self.terminator();
            }
        }
    }

    fn at_name(&self) -> bool {
        self.cursor.at_identifier() || matches!(self.cursor.text(), "::" | "~" | "operator")
    }

    /// `A(T) -> A<T>`, whose first name has been taken for a type.
    fn at_deduction_guide(&self) -> bool {
        self.cursor.at("(") && self.cursor.skipped().at("->")
    }

    /// guide: [`explicit`] name `(` parameters `)` `->` type `;`
    fn deduction_guide(
        &mut self,
        before: Specifiers,
        headers: &[Header],
        items: &mut Items,
    ) -> Result<()> {
        let pos = self.cursor.pos.previous();
        self.cursor.pos = pos;
        let name = guide_name(self.cursor.text());
        let (specifiers, declarator) = (Span { end: pos, ..before.span }, self.cursor.skip_to(";"));
        let parts = Declared {
            specifiers,
            declarator,
            initializer: None,
            bit_width: None,
            requires: None,
            flags: before.flags,
        };
        let item = self.item(ItemKind::Function(parts, FunctionBody::Absent), name, pos);
        items.push(Rc::new(Item { templates: headers.to_vec(), ..item }));
        self.terminator()
    }

    /// specifiers: (attribute | keyword | class | enum | type-name)*
    pub(super) fn specifiers(
        &mut self,
        headers: &[Header],
        items: &mut Items,
    ) -> Result<Specifiers> {
        let start = self.cursor.pos;
        let (mut flags, mut is_friend, mut has_type) = (Flags::default(), false, false);
        loop {
            self.cursor.attributes()?;
            match self.cursor.keyword() {
                Some(Keyword::Specifier) => {
                    is_friend |= self.cursor.at("friend");
                    self.cursor.specifier(&mut flags);
                    continue;
                }
                Some(Keyword::Qualifier) => {
                    self.cursor.bump();
                    continue;
                }
                Some(Keyword::Type) => self.cursor.skip(),
                _ if has_type && self.cursor.at_placeholder() => {
                    self.cursor = self.cursor.ahead(1).skipped()
                }
                _ if has_type => break,
                Some(Keyword::Tag) if self.cursor.at("enum") => self.enumeration(headers, items)?,
                Some(Keyword::Tag) => self.class(headers, items)?,
                _ if self.type_name()? => {}
                _ => break,
            }
            has_type = true;
        }
        let span = self.cursor.since(start);

        Ok(Specifiers { span, flags, is_friend, has_type })
    }

    /// Takes the name of a type, if that is what comes next.
    fn type_name(&mut self) -> Result<bool> {
        let start = self.cursor;
        if start.at_type_trait() || start.at("decltype") && !start.ahead(1).skipped().at("::") {
            self.cursor = start.ahead(1).skipped();
            return Ok(true);
        }
        if !self.cursor.eat("typename") && !self.at_name() && !start.at("decltype") {
            return Ok(false);
        }
        let name = self.declared_name()?;
        let is_type = !self.is_special_member(&name);
        if !is_type {
            self.cursor = start;
        }
        Ok(is_type)
    }

    /// init-declarator: [declarator] (function-body | [`:` width] [`=` value | `{` values `}`])
    fn init_declarator(&mut self, specifiers: &Specifiers, headers: &[Header]) -> Result<Item> {
        let (start, mut flags) = (self.cursor.pos, specifiers.flags);
        let (name, shape) = if self.class.is_some() && self.cursor.at(":") {
            (DeclaredName::unnamed(start), Shape::Bare)
        } else {
            self.declarator(specifiers.has_type, &mut flags)?
        };
        let mut parts = Declared {
            specifiers: specifiers.span,
            declarator: self.cursor.since(start),
            initializer: None,
            bit_width: None,
            requires: self.requires_clause()?,
            flags,
        };
        // The stub of a kernel would have no name for such a parameter.
        let is_abbreviable = shape == Shape::Function && !flags.global && !flags.is_typedef;
        let abbreviated =
            is_abbreviable.then(|| self.abbreviated(headers, &name, parts.declarator)).flatten();
        let headers = abbreviated.as_deref().unwrap_or(headers);
        // A member that is defined out of line has its class's header, and may be no template.
        if name.qualifier.is_none() {
            self.declare_template(headers, &name.name);
        }
        let kind = if parts.flags.is_typedef {
            ItemKind::Typedef(parts)
        } else if shape == Shape::Function {
            ItemKind::Function(parts, self.function_body(name.pos)?)
        } else {
            if self.class.is_some() && self.cursor.eat(":") {
                // After a name, braces may belong to the width.
                let is_plain = self.cursor.text().starts_with(|it: char| it.is_ascii_digit());
                let stops = ["{", ",", ";", "=", "__attribute__"];
                parts.bit_width = Some(self.skip_to(&stops[usize::from(!is_plain)..]));
                self.refuse_attributes_after_width()?;
            }
            parts.initializer = match self.cursor.text() {
                "=" => Some(self.skip_to(&[",", ";"])),
                "{" => Some(self.cursor.braces()?),
                _ => None,
            };
            ItemKind::Variable(parts)
        };
        Ok(Item { is_friend: specifiers.is_friend, ..self.named_item(kind, name, headers) })
    }

    /// They lie outside the declarator, and these two would change the layout unseen.
    fn refuse_attributes_after_width(&mut self) -> Result<()> {
        let attributes = self.cursor.attributes()?;
        match attributes.iter().find(|attribute| matches!(&*attribute.name, "aligned" | "packed")) {
            Some(attribute) => {
                let message = format!("`{}` is not supported after a bit-field", attribute.name);
                Err(Diagnostic::new(attribute.pos, message)
                    .help("write it before the field's type"))
            }
            None => Ok(()),
        }
    }

    /// function-body: `=` (`default` | `delete` | `0`) | [`try`] [`:` initializers] block handler*
    fn function_body(&mut self, name: Pos) -> Result<FunctionBody> {
        if self.cursor.eat("=") {
            let body = match self.cursor.text() {
                "default" => FunctionBody::Defaulted,
                "delete" => FunctionBody::Deleted,
                "0" | "__null" => FunctionBody::Pure,
                _ => return Err(self.cursor.expected("`default`, `delete` or `0`")),
            };
            self.cursor.bump();
            return Ok(body);
        }
        if !matches!(self.cursor.text(), "try" | ":" | "{") {
            return Ok(FunctionBody::Absent);
        }
        if self.cursor.at("try") {
            let error = Diagnostic::new(self.cursor.pos, "device code cannot catch exceptions");
            self.unreadable.insert(name, error);
            self.cursor.bump();
        }
        let initializers = self.cursor.eat(":").then(|| self.member_initializers()).transpose()?;
        let block = self.cursor.braces()?;
        while self.cursor.eat("catch") {
            self.cursor.group("(")?;
            self.cursor.braces()?;
        }
        Ok(FunctionBody::Defined { initializers, block })
    }

    /// initializers: name (`(` ... `)` | `{` ... `}`) [`...`] [`,` initializers]
    fn member_initializers(&mut self) -> Result<Span> {
        let start = self.cursor.pos;
        loop {
            self.skip_initialized_name()?;
            self.cursor.group(if self.cursor.at("{") { "{" } else { "(" })?;
            self.cursor.eat("...");
            if !self.cursor.eat(",") {
                return Ok(self.cursor.since(start));
            }
        }
    }

    fn skip_initialized_name(&mut self) -> Result<()> {
        if self.cursor.eat("decltype") {
            self.cursor.group("(").map(drop)
        } else {
            self.declared_name().map(drop)
        }
    }
}
