//! Expressions that hold no operator outside brackets: names, casts, folds and the like.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{CastKind, Expr, ExprKind, Fundamental, Type, TypeKind};
use crate::front::keyword::Keyword;
use crate::front::token::{Span, TokenKind};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<Expr> {
        let pos = self.cursor.pos;
        let kind = match self.cursor.kind() {
            TokenKind::Number => self.number()?,
            TokenKind::Character => self.character()?,
            TokenKind::String => self.string()?,
            _ if self.cursor.at_value_trait() => {
                let (name, arguments) = self.trait_call()?;
                ExprKind::Trait(name, arguments)
            }
            _ if self.cursor.at_type_trait() => self.construction()?,
            _ if self.at_requires() => self.requires()?,
            _ if self.at_name() => self.name_or_construction()?,
            _ if self.cursor.keyword() == Some(Keyword::Type) => self.construction()?,
            _ => match self.cursor.text() {
                "typename" | "decltype" => self.construction()?,
                "(" => self.group("(", Self::parenthesized)?,
                "[" => ExprKind::Lambda(self.lambda()?.into()),
                _ => self.keyword_expression()?,
            },
        };
        Ok(Expr { pos, kind })
    }

    fn keyword_expression(&mut self) -> Result<ExprKind> {
        let start = self.cursor;
        self.cursor.bump();
        Ok(match start.text() {
            "true" => ExprKind::Integer(1, Fundamental::Bool),
            "false" => ExprKind::Integer(0, Fundamental::Bool),
            "__null" => ExprKind::Integer(0, Fundamental::Long),
            "nullptr" => ExprKind::Nullptr,
            "this" => ExprKind::This,
            "static_cast" => self.named_cast(CastKind::Static)?,
            "reinterpret_cast" => self.named_cast(CastKind::Reinterpret)?,
            "const_cast" => self.named_cast(CastKind::Const)?,
            "dynamic_cast" => self.named_cast(CastKind::Dynamic)?,
            "noexcept" => ExprKind::Noexcept(self.group("(", Self::expression)?.into()),
            "typeid" => self.cursor.group("(").map(|_| ExprKind::Unsupported("`typeid`"))?,
            "__builtin_offsetof" => self.group("(", |this| {
                let ty = this.type_id()?;
                this.cursor.expect(",")?;
                Ok(ExprKind::OffsetOf(ty.into(), this.offset_member()?.into()))
            })?,
            _ => return Err(start.expected("an expression")),
        })
    }

    /// `a.b[1]`, where `a` is a field whatever else has its name.
    fn offset_member(&mut self) -> Result<Expr> {
        let field = { self.cursor }.identifier()?;
        self.declared.push((field, super::NameKind::Value));
        let member = self.unary();
        self.declared.pop();
        member
    }

    /// After the keyword: `<` type-id `>` `(` expression `)`
    fn named_cast(&mut self, kind: CastKind) -> Result<ExprKind> {
        self.cursor.expect("<")?;
        let ty = self.nested(Self::type_id)?;
        self.cursor.expect(">")?;
        Ok(ExprKind::Cast(kind, ty.into(), self.group("(", Self::expression)?.into()))
    }

    /// name [`(` arguments `)` | list], where the brackets belong to it if it is a type
    fn name_or_construction(&mut self) -> Result<ExprKind> {
        let pos = self.cursor.pos;
        let name = self.name()?;
        // No value is followed by `{`, since the outline has set bodies aside.
        if self.cursor.at("{") || self.cursor.at("(") && self.is_type(&name) {
            return self.construct(Type { pos, kind: TypeKind::Named(name) });
        }
        Ok(ExprKind::Name(name))
    }

    /// construction: simple-type (`(` arguments `)` | list)
    fn construction(&mut self) -> Result<ExprKind> {
        let start = self.cursor;
        let ty = self.simple_type()?;
        if !matches!(self.cursor.text(), "(" | "{") {
            return Err(start.expected("an expression"));
        }
        self.construct(ty)
    }

    fn construct(&mut self, ty: Type) -> Result<ExprKind> {
        Ok(ExprKind::Construct(ty.into(), self.direct_initializer()?.into()))
    }

    /// Between parentheses: block | expression | [operand op] `...` [op operand]
    fn parenthesized(&mut self) -> Result<ExprKind> {
        if self.cursor.at("{") {
            return self.cursor.braces().map(ExprKind::Statements);
        }
        if self.cursor.eat("...") {
            let operator = self.fold_operator()?;
            let pattern = self.fold_operand()?;
            return Ok(self.fold(operator, pattern, None, true));
        }
        let start = self.cursor.pos;
        let first = self.expression()?;
        if self.operator().is_none() {
            return Ok(ExprKind::Parenthesized(first.into()));
        }
        let first = (first, self.cursor.since(start));
        let operator = self.fold_operator()?;
        self.cursor.expect("...")?;
        if self.cursor.is_done() {
            return Ok(self.fold(operator, first, None, false));
        }
        let second_operator = self.cursor.pos;
        if self.fold_operator()? != operator {
            return Err(Diagnostic::new(second_operator, format!("expected `{operator}` again")));
        }
        let last = self.fold_operand()?;
        let is_left = self.unqualified_names(last.1).iter().any(|name| self.names.is_pack(name));
        let (pattern, initial) = if is_left { (last, first) } else { (first, last) };
        Ok(self.fold(operator, pattern, Some(initial.0), is_left))
    }

    fn fold_operator(&mut self) -> Result<&'static str> {
        let operator = self.operator().ok_or_else(|| self.cursor.expected("an operator"))?;
        self.cursor = self.cursor.ahead(operator.token_count);
        Ok(operator.spelling)
    }

    fn fold_operand(&mut self) -> Result<(Expr, Span)> {
        let start = self.cursor.pos;
        Ok((self.unary()?, self.cursor.since(start)))
    }

    fn fold(
        &mut self,
        operator: &'static str,
        (pattern, span): (Expr, Span),
        initial: Option<Expr>,
        is_left: bool,
    ) -> ExprKind {
        let (names, initial) = (self.pack_names(span), initial.map(Box::new));
        ExprKind::Fold { operator, pattern: pattern.into(), names, initial, is_left }
    }
}
