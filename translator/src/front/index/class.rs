//! Classes, enums and the members of a class.

use std::rc::Rc;

use super::declarator::DeclaredName;
use super::template::Header;
use super::{ClassContext, Indexer, Items};
use crate::diagnostic::Result;
use crate::front::cursor::Cursor;
use crate::front::item::Item;
use crate::front::item::{
    Access, Attribute, BaseSpecifier, ClassHead, EnumHead, Enumerator, ItemKind,
};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Symbol};

impl<'a> Indexer<'a> {
    /// class: key attributes [name] [[`final`] [`:` bases] `{` members `}` attributes]
    ///
    /// A mere mention, as in `struct A *p`, gives no item.
    pub(super) fn class(&mut self, headers: &[Header], items: &mut Items) -> Result<()> {
        let keyword = self.cursor.pos;
        let is_friend = self.cursor.previous_text() == "friend";
        let access =
            if &**self.cursor.bump() == "class" { Access::Private } else { Access::Public };
        let mut attributes = self.tag_attributes()?;
        let start = self.cursor.pos;
        let name = self.tag_name(keyword)?;
        let is_final = matches!(self.cursor.ahead(1).text(), ":" | "{") && self.cursor.eat("final");
        let is_defined = matches!(self.cursor.text(), ":" | "{");
        if !is_defined && !self.at_terminator() {
            return Ok(());
        }
        self.declare_template(headers, &name.name);
        if is_friend {
            items.push(self.friend_class(start));
            return Ok(());
        }
        let bases = if self.cursor.eat(":") { self.bases(access)? } else { Vec::new() };
        let mut body = None;
        if is_defined {
            let inside = { self.cursor }.group("{")?;
            body = Some(self.cursor.braces()?);
            let members = self.class_body(inside, name.name.clone(), access);
            self.members.insert(keyword, members);

            attributes.extend(self.cursor.attributes()?);
        }
        let tokens = self.cursor.tokens;
        let mut before = (0..keyword.0).rev().map(|it| &tokens[Pos(it)]);
        let before = before.find(|it| it.keyword != Some(Keyword::Qualifier));
        let is_aliased = before.is_some_and(|it| &*it.text == "=");
        let is_anonymous_member =
            name.name.is_empty() && &*tokens[self.cursor.pos].text == ";" && !is_aliased;
        let pack = tokens.pack_at(keyword);
        let head =
            ClassHead { keyword, bases, body, attributes, is_final, is_anonymous_member, pack };
        items.push(Rc::new(self.named_item(ItemKind::Class(head), name, headers)));
        Ok(())
    }

    /// The friend whose name runs from `start` to the cursor.
    pub(super) fn friend_class(&self, start: Pos) -> Rc<Item> {
        let kind = ItemKind::FriendClass(self.cursor.since(start));
        Rc::new(Item { is_friend: true, ..self.item(kind, "".into(), start) })
    }

    /// What follows `struct` or `enum`, where nvcc also lets `__device__` and `__host__` stand.
    fn tag_attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut attributes = self.cursor.attributes()?;
        while self.cursor.keyword() == Some(Keyword::Specifier) {
            self.cursor.bump();
            attributes.extend(self.cursor.attributes()?);
        }
        Ok(attributes)
    }

    fn tag_name(&mut self, keyword: Pos) -> Result<DeclaredName> {
        match self.cursor.text() {
            ":" | "{" => Ok(DeclaredName::unnamed(keyword)),
            _ => self.declared_name(),
        }
    }

    /// bases: base (`,` base)*;  base: attributes (`virtual` | access)* name [`...`]
    fn bases(&mut self, default_access: Access) -> Result<Vec<BaseSpecifier>> {
        let mut bases = Vec::new();
        while bases.is_empty() || self.cursor.eat(",") {
            self.cursor.attributes()?;
            let mut is_virtual = self.cursor.eat("virtual");
            let access = self.access().unwrap_or(default_access);
            is_virtual |= self.cursor.eat("virtual");
            let start = self.cursor.pos;
            self.skip(|angles, cursor| angles.skip_type(cursor))?;
            self.cursor.eat("...");
            bases.push(BaseSpecifier { name: self.cursor.since(start), is_virtual, access });
        }
        Ok(bases)
    }

    fn access(&mut self) -> Option<Access> {
        let access = match self.cursor.text() {
            "public" => Access::Public,
            "protected" => Access::Protected,
            "private" => Access::Private,
            _ => return None,
        };
        self.cursor.bump();
        Some(access)
    }

    /// members: (access `:` | declaration)*
    fn class_body(
        &mut self,
        inside: Cursor<'a>,
        name: Symbol,
        mut access: Access,
    ) -> Result<Items> {
        let outer = self.class.take();
        let members = self.within(inside, |this| {
            let mut members = Vec::new();
            while !this.cursor.is_done() {
                if let Some(label) = this.access() {
                    access = label;
                    this.cursor.expect(":")?;
                } else {
                    this.class = Some(ClassContext { name: name.clone(), access });
                    this.declaration(&mut members)?;
                }
            }
            Ok(members)
        });
        self.class = outer;
        members
    }

    /// enum: `enum` [`class`] attributes [name] [`:` type] [`{` enumerators `}` attributes]
    pub(super) fn enumeration(&mut self, headers: &[Header], items: &mut Items) -> Result<()> {
        let keyword = self.cursor.pos;
        self.cursor.bump();
        let is_scoped = self.cursor.eat("class") || self.cursor.eat("struct");
        let mut attributes = self.tag_attributes()?;
        let name = self.tag_name(keyword)?;
        let mut underlying = None;
        if self.cursor.eat(":") {
            underlying = Some(self.skip(|angles, cursor| angles.skip_type(cursor))?);
        }
        let mut enumerators = None;
        if self.cursor.at("{") {
            let inside = self.cursor.group("{")?;
            enumerators = Some(self.within(inside, Self::enumerators)?);
            attributes.extend(self.cursor.attributes()?);
        } else if !self.at_terminator() {
            return Ok(());
        }
        let head = EnumHead { keyword, is_scoped, underlying, enumerators, attributes };
        items.push(Rc::new(self.named_item(ItemKind::Enum(head), name, headers)));
        Ok(())
    }

    /// enumerators: (name attributes [`=` value] `,`)*, where the last comma is optional
    fn enumerators(&mut self) -> Result<Vec<Enumerator>> {
        let mut enumerators = Vec::new();
        while !self.cursor.is_done() {
            let pos = self.cursor.pos;
            let name = self.cursor.identifier()?;
            self.cursor.attributes()?;
            let value = self.cursor.eat("=").then(|| self.skip_to(&[","]));
            enumerators.push(Enumerator { name, pos, value });
            if !self.cursor.is_done() {
                self.cursor.expect(",")?;
            }
        }
        Ok(enumerators)
    }
}
