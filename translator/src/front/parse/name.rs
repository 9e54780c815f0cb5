//! Names and template arguments: which `<` opens arguments, and which name starts a type.

use super::{NameKind, Parser};
use crate::diagnostic::Result;
use crate::front::ast::{Argument, Expr, ExprKind, Name, Segment, Word};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Symbol, TokenKind};
use crate::front::traits::BUILTIN_TEMPLATES;

/// Where a name stands.
#[derive(Clone, Copy)]
enum Context<'e> {
    /// No comparison can follow.
    Type,
    Expression,
    Member {
        object: &'e Expr,
        is_arrow: bool,
    },
}

impl Name {
    pub(super) fn plain(word: Symbol, pos: Pos) -> Self {
        let segment = Segment { pos, word: Word::Plain(word), arguments: None };
        Self { is_global: false, segments: vec![segment] }
    }

    fn last_segment(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }

    fn unqualified_word(&self) -> Option<&Symbol> {
        match self.segments.as_slice() {
            [Segment { word: Word::Plain(word), .. }] if !self.is_global => Some(word),
            _ => None,
        }
    }
}

impl Parser<'_> {
    pub(super) fn at_name(&self) -> bool {
        match self.cursor.text() {
            "::" => !matches!(self.cursor.ahead(1).text(), "new" | "delete"),
            "operator" => true,
            "decltype" => self.cursor.ahead(1).skipped().at("::"),
            _ => self.cursor.at_identifier(),
        }
    }

    pub(super) fn type_name(&mut self) -> Result<Name> {
        self.cursor.eat("typename");
        self.name_in(Context::Type)
    }

    pub(super) fn name(&mut self) -> Result<Name> {
        self.name_in(Context::Expression)
    }

    /// What follows `object.` or `object->`.
    pub(super) fn member_name(&mut self, object: &Expr, is_arrow: bool) -> Result<Name> {
        self.name_in(Context::Member { object, is_arrow })
    }

    /// name: [`::`] segment (`::` segment)*;  segment: [`template`] word [`<` arguments `>`]
    ///
    /// It stops before the `::*` of a pointer to member.
    fn name_in(&mut self, context: Context) -> Result<Name> {
        let mut name = Name { is_global: self.cursor.eat("::"), segments: Vec::new() };
        loop {
            let is_marked = self.cursor.eat("template");
            let (index, pos) = (name.segments.len(), self.cursor.pos);
            name.segments.push(Segment { pos, word: self.word()?, arguments: None });
            if self.cursor.at("<") && (is_marked || self.opens_arguments(&name, context)) {
                name.segments[index].arguments = Some(self.template_arguments()?);
            }
            if self.cursor.ahead(1).at("*") || !self.cursor.eat("::") {
                return Ok(name);
            }
        }
    }

    /// word: identifier | `~` type-name | `operator` (symbol | type) | `decltype` `(` expression `)`
    pub(super) fn word(&mut self) -> Result<Word> {
        if self.cursor.eat("~") {
            self.nested(Self::type_name)?;
            Ok(Word::Destructor)
        } else if self.cursor.eat("decltype") {
            Ok(Word::Decltype(Box::new(self.enclosed("(")?)))
        } else if !self.cursor.eat("operator") {
            self.cursor.identifier().map(Word::Plain)
        } else if let Some(name) = self.cursor.operator_name() {
            Ok(Word::Plain(name))
        } else {
            Ok(Word::Conversion(Box::new(self.nested(Self::conversion_type)?)))
        }
    }

    /// Whether the `<` after `name` opens its arguments.
    fn opens_arguments(&mut self, name: &Name, context: Context) -> bool {
        let last = name.last_segment();
        let Word::Plain(word) = &last.word else { return false };
        let is_operator = !self.unit.tokens[last.pos].is_identifier();
        if is_operator || matches!(context, Context::Type) {
            return true;
        }
        let is_template_somewhere = self.unit.is_template_name(word);
        if let (Context::Member { object, is_arrow }, Some(_)) = (context, name.unqualified_word())
        {
            return is_template_somewhere
                && (self.at_arguments_of_scope()
                    || self.at_type_argument()
                    || self.names.is_member_template(object, is_arrow, last));
        }
        match self.classify(name) {
            NameKind::Type | NameKind::TypeTemplate | NameKind::ValueTemplate => true,
            NameKind::Value | NameKind::Namespace => false,
            NameKind::Unknown if self.at_type_argument() => true,
            NameKind::Unknown if name.unqualified_word().is_some() => {
                is_template_somewhere && self.unit.angles(&[]).closer(self.cursor).is_some()
            }
            // In `enable_if<T::size < 4>::type` the `>` is not this name's.
            NameKind::Unknown => {
                is_template_somewhere && !self.is_in_angles && self.at_arguments_of_scope()
            }
        }
    }

    /// `<...>::`
    fn at_arguments_of_scope(&self) -> bool {
        let closer = self.unit.angles(&[]).closer(self.cursor);
        closer.is_some_and(|closer| self.cursor.moved_to(closer).ahead(1).at("::"))
    }

    /// `<int,` or `<const`, which start no comparison.
    fn at_type_argument(&self) -> bool {
        matches!(self.cursor.ahead(1).keyword(), Some(Keyword::Type | Keyword::Qualifier))
            && !matches!(self.cursor.ahead(2).text(), "(" | "{")
    }

    /// What `name` is, less the arguments of its last segment.
    pub(super) fn classify(&mut self, name: &Name) -> NameKind {
        if let Some(word) = name.unqualified_word() {
            if let Some((_, kind)) = self.declared.iter().rfind(|(declared, _)| declared == word) {
                return *kind;
            }
            if BUILTIN_TEMPLATES.contains(&&**word) {
                return NameKind::TypeTemplate;
            }
        }
        let Segment { pos, word, arguments } = name.last_segment();
        if !self.unit.tokens[*pos].is_identifier() {
            return NameKind::Value;
        }
        *self.kinds.entry(*pos).or_insert_with(|| {
            if arguments.is_none() {
                return self.names.classify(name);
            }
            let mut segments = name.segments[..name.segments.len() - 1].to_vec();
            segments.push(Segment { pos: *pos, word: word.clone(), arguments: None });
            self.names.classify(&Name { is_global: name.is_global, segments })
        })
    }

    /// Whether a type, or a declaration, may start here. Nothing is taken.
    pub(super) fn at_type(&mut self) -> bool {
        match self.cursor.keyword() {
            Some(Keyword::Type | Keyword::Qualifier | Keyword::Attribute | Keyword::Tag) => true,
            Some(Keyword::Specifier) => !self.cursor.at("__extension__"),
            _ if self.cursor.at("typename") || self.cursor.at_attribute() => true,
            _ if self.cursor.at_type_trait() => true,
            _ if self.cursor.at_value_trait() || self.at_requires() => false,
            _ if self.at_name() => {
                let start = self.cursor;
                let is_type = self
                    .name()
                    .is_ok_and(|name| self.cursor.at_placeholder() || self.is_type(&name));
                self.cursor = start;
                is_type
            }
            _ => self.cursor.at("decltype"),
        }
    }

    /// Whether `name`, which has just been read, is a type's.
    pub(super) fn is_type(&mut self, name: &Name) -> bool {
        match self.classify(name) {
            NameKind::Type | NameKind::TypeTemplate => true,
            NameKind::Value | NameKind::ValueTemplate | NameKind::Namespace => false,
            NameKind::Unknown => self.follows_only_types(),
        }
    }

    /// What comes next follows no value. Then an undeclared name is reported as an unknown type,
    /// which says more than a syntax error would.
    fn follows_only_types(&self) -> bool {
        let mut cursor = self.cursor;
        while matches!(cursor.text(), "*" | "&") {
            cursor.bump();
        }
        let is_pointer = cursor.pos > self.cursor.pos;
        cursor.keyword() == Some(Keyword::Qualifier)
            || if is_pointer {
                matches!(cursor.text(), "" | "," | ">")
            } else {
                cursor.at_identifier()
            }
    }

    /// Whether `(name)` is undeclared and followed by an operand, and so can only be a cast.
    pub(super) fn at_cast_to_unknown_type(&mut self) -> bool {
        let (word, after) = (self.cursor.ahead(1), self.cursor.skipped());
        word.at_identifier()
            && word.ahead(1).at(")")
            && self.cursor.previous_text() != "new"
            && (after.at_identifier() || after.kind() == TokenKind::Number)
            && self.classify(&Name::plain(word.text().into(), word.pos)) == NameKind::Unknown
    }

    /// `<` [argument (`,` argument)*] `>`
    fn template_arguments(&mut self) -> Result<Vec<Argument>> {
        let was_in_angles = std::mem::replace(&mut self.is_in_angles, true);
        let read = |this: &mut Self| {
            this.cursor.bump();
            let arguments =
                if this.cursor.at(">") { Vec::new() } else { this.list(Self::argument)? };
            this.cursor.expect(">").map(|()| arguments)
        };
        let arguments = self.memoized(|this| &mut this.argument_lists, |this| this.nested(read));
        self.is_in_angles = was_in_angles;
        arguments
    }

    /// argument: (name | type-id | assignment | list) [`...`]
    pub(super) fn argument(&mut self) -> Result<Argument> {
        let start = self.cursor.pos;
        let argument = self.type_or(Self::initializer_clause)?;
        Ok(match self.expansion(start) {
            Some(names) => Argument::Expansion(Box::new(argument), names),
            None => argument,
        })
    }

    /// A lone name, a type, or else what `expression` reads.
    pub(super) fn type_or(
        &mut self,
        expression: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Argument> {
        let start = self.cursor;
        // A lone name is not classified, for that might instantiate what is never used.
        if self.at_name() {
            let name = self.name()?;
            if self.at_end_of_argument() {
                return Ok(Argument::Expr(Expr { pos: start.pos, kind: ExprKind::Name(name) }));
            }
            self.cursor = start;
        }
        let expression = |this: &mut Self| expression(this).map(Argument::Expr);
        if !self.at_type() {
            return expression(self);
        }
        let ty = |this: &mut Self| match this.type_id()? {
            ty if this.at_end_of_argument() => Ok(Argument::Type(ty)),
            _ => Err(this.cursor.expected("the end of the type")),
        };
        self.either(ty, expression)
    }

    fn at_end_of_argument(&self) -> bool {
        matches!(self.cursor.text(), "" | "," | "...")
            || self.is_in_angles && self.cursor.at_closing_angle()
    }
}
