//! Template headers and their parameters.

use std::rc::Rc;

use super::{Indexer, Items};
use crate::diagnostic::Result;
use crate::front::angles::ScopedName;
use crate::front::cursor::Cursor;
use crate::front::item::{TemplateParameter, TemplateParameterKind};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Symbol};

pub type Header = Rc<[TemplateParameter]>;

impl Indexer<'_> {
    /// template-declaration: header+ declaration
    pub(super) fn template_declaration(&mut self, items: &mut Items) -> Result<()> {
        let outer = self.scope.len();
        let result = self.headers().and_then(|headers| {
            self.cursor.eat("__extension__");
            match self.cursor.text() {
                "using" => self.using(&headers, items),
                "concept" if self.cursor.ahead(2).at("=") => self.concept(&headers, items),
                _ => self.simple_declaration(&headers, items),
            }
        });
        self.scope.truncate(outer);
        result
    }

    /// Notes that `name`, declared under `headers`, may be followed by arguments from now on.
    pub(super) fn declare_template(&mut self, headers: &[Header], name: &Symbol) {
        if !headers.is_empty() {
            self.templates.to_mut().insert(name.clone());
        }
    }

    /// header: `template` parameter-list
    fn headers(&mut self) -> Result<Vec<Header>> {
        let mut headers = Vec::new();
        while self.cursor.at("template") && self.cursor.ahead(1).at("<") {
            self.cursor.bump();
            headers.push(self.parameter_list()?.into());
        }
        Ok(headers)
    }

    /// `<` [parameter (`,` parameter)*] `>` [`requires` constraint]
    pub(super) fn parameter_list(&mut self) -> Result<Vec<TemplateParameter>> {
        let list = self.skip(|angles, cursor| angles.list(cursor))?;
        let inside = Cursor::new(self.cursor.tokens, list);
        let mut parameters = self.within(inside, Self::template_parameters)?;
        if let Some(last) = parameters.last_mut() {
            last.requires = self.requires_clause()?;
        }
        Ok(parameters)
    }

    fn template_parameters(&mut self) -> Result<Vec<TemplateParameter>> {
        let mut parameters = Vec::new();
        while !self.cursor.is_done() {
            let parameter = self.template_parameter()?;
            let is_template = matches!(parameter.kind, TemplateParameterKind::Template);
            self.scope.push(ScopedName { name: parameter.name.clone(), is_template });
            parameters.push(parameter);
            if !self.cursor.is_done() {
                self.cursor.expect(",")?;
            }
        }
        Ok(parameters)
    }

    /// parameter: ([header] (`class` | `typename` | concept) [`...`] [name] | declaration) [`=` default]
    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        let is_template = self.cursor.eat("template");
        if is_template {
            self.skip(|angles, cursor| angles.list(cursor))?;
        }
        let (before, start, concept) = (self.cursor, self.cursor.pos, self.concept_name()?);
        let as_type = self.type_parameter(concept.is_some());
        if as_type.is_none() {
            self.cursor = before;
        }
        let (kind, name, is_pack) = match as_type {
            Some((name, is_pack)) if is_template => {
                (TemplateParameterKind::Template, name, is_pack)
            }
            Some((name, is_pack)) => (TemplateParameterKind::Type, name, is_pack),
            None => {
                let (name, is_pack) = self.value_parameter()?;
                (TemplateParameterKind::Value(self.cursor.since(start)), name, is_pack)
            }
        };
        let default = self.cursor.eat("=").then(|| self.skip_to(&[","]));
        let (name, pos) = match name {
            Some(pos) => (self.cursor.tokens[pos].text.clone(), pos),
            None => ("".into(), start),
        };
        Ok(TemplateParameter { kind, name, pos, is_pack, default, concept, requires: None })
    }

    /// Its name, and whether it is a pack. `typename A::B n` is no type parameter.
    fn type_parameter(&mut self, follows_concept: bool) -> Option<(Option<Pos>, bool)> {
        let mut cursor = self.cursor;
        if !follows_concept && !cursor.eat("class") && !cursor.eat("typename") {
            return None;
        }
        let is_pack = cursor.eat("...");
        let name = cursor.at_identifier().then_some(cursor.pos);
        cursor = cursor.ahead(name.is_some().into());
        matches!(cursor.text(), "" | "," | "=").then(|| {
            self.cursor = cursor;
            (name, is_pack)
        })
    }

    /// Its name, and whether it is a pack.
    fn value_parameter(&mut self) -> Result<(Option<Pos>, bool)> {
        self.specifiers(&[], &mut Vec::new())?;
        let (mut name, mut is_pack) = (None, false);
        while !matches!(self.cursor.text(), "" | "," | "=") {
            let cursor = self.cursor;
            if let Some(after) = self.skip(|angles, _| angles.past_member_pointer(cursor)) {
                self.cursor = after;
            } else if name.is_none() && self.at_nested_pointer() {
                self.cursor.bump();
            } else if cursor.keyword() == Some(Keyword::Attribute) {
                self.cursor.attributes()?;
            } else {
                is_pack |= cursor.at("...");
                name = name.or(cursor.at_identifier().then_some(cursor.pos));
                self.cursor.skip();
            }
        }
        Ok((name, is_pack))
    }
}
