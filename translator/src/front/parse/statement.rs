//! What the outline leaves of a statement: an expression, a declaration or `asm`. Initialisers too.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{Asm, Declarator, Expr, ExprKind, Initializer, MemberInitializer, Simple};
use crate::front::cursor::Cursor;
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, TokenKind};

impl Parser<'_> {
    /// simple: item | asm | declaration | expression
    pub(super) fn simple(&mut self) -> Result<Simple> {
        self.cursor.eat("__extension__");
        if self.at_item() {
            self.cursor.pos = self.cursor.end;
            return Ok(Simple::Item);
        }
        let expression = |this: &mut Self| {
            this.cursor.attributes()?;
            let value = this.expression()?;
            this.cursor.finish().map(|()| Simple::Expr(value))
        };
        if self.cursor.eat("asm") {
            self.asm().map(Simple::Asm)
        } else if self.at_type() {
            self.either(Self::declaration, expression)
        } else {
            expression(self)
        }
    }

    /// `struct A;` is among them.
    fn at_item(&self) -> bool {
        matches!(self.cursor.text(), "using" | "namespace" | "static_assert")
            || self.cursor.keyword() == Some(Keyword::Tag)
                && self.cursor.ahead(1).at_identifier()
                && self.cursor.ahead(2).is_done()
    }

    /// declaration: specifiers [declarator [initializer] (`,` declarator [initializer])*]
    fn declaration(&mut self) -> Result<Simple> {
        let start = self.cursor.pos;
        let specifiers = self.specifiers()?;
        let declarators = self.list(|this| {
            let declarator = this.local_declarator(&specifiers)?;
            let has_initializer = matches!(this.cursor.text(), "=" | "(" | "{");
            let initializer = has_initializer.then(|| this.initializer()).transpose()?;
            Ok(Declarator { initializer, ..declarator })
        })?;
        self.cursor.finish()?;
        match declarators.first() {
            None if specifiers.defined.is_none() => Err(self.cursor.expected("a name")),
            // So `if (bool(x))` tests `x`.
            Some(first) if first.initializer.is_none() && self.is_condition(start) => {
                Err(self.cursor.expected("`=`"))
            }
            _ => Ok(Simple::Declaration { defined: specifiers.defined, declarators }),
        }
    }

    /// Whether the span, which began at `start`, ends the parentheses of a statement or lies
    /// between the two `;` of a `for`.
    fn is_condition(&self, start: Pos) -> bool {
        let tokens = &self.unit.tokens;
        let end = Pos(tokens.tokens.len() as u32 - 1);
        let mut after = Cursor { tokens, pos: self.cursor.end, end };
        if &*tokens[start.previous()].text == ";" && after.eat(";") {
            while !matches!(after.text(), "" | ";" | ")" | "}") {
                after.skip();
            }
        }
        after.at(")")
    }

    /// initializer: `=` clause | `(` arguments `)` | list
    pub(super) fn initializer(&mut self) -> Result<Initializer> {
        if self.cursor.eat("=") {
            self.initializer_clause().map(Initializer::Equals)
        } else {
            self.direct_initializer()
        }
    }

    pub(super) fn direct_initializer(&mut self) -> Result<Initializer> {
        match self.cursor.text() {
            "(" => self.call_arguments().map(Initializer::Parentheses),
            "{" => self.braced_list().map(Initializer::Braces),
            _ => Err(self.cursor.expected("`(` or `{`")),
        }
    }

    /// member-initializer: name (`(` arguments `)` | list) [`...`]
    pub(super) fn member_initializer(&mut self) -> Result<MemberInitializer> {
        let start = self.cursor.pos;
        let (name, initializer) = (self.type_name()?, self.direct_initializer()?);
        Ok(MemberInitializer { name, initializer, pack: self.expansion(start) })
    }

    /// After `asm`: qualifier* `(` string [`:` operands [`:` operands [`:` strings]]] `)`
    fn asm(&mut self) -> Result<Asm> {
        let mut is_volatile = false;
        while matches!(self.cursor.text(), "volatile" | "inline") {
            is_volatile |= &**self.cursor.bump() == "volatile";
        }
        self.group("(", |this| {
            let template = this.asm_string()?;
            let (outputs, inputs, clobbers) = (Vec::new(), Vec::new(), Vec::new());
            let mut asm = Asm { template, is_volatile, outputs, inputs, clobbers };
            let mut section = 0;
            while let colons @ (":" | "::") = this.cursor.text() {
                section += colons.len();
                this.cursor.bump();
                match section {
                    _ if matches!(this.cursor.text(), ":" | "::") => {}
                    1 => asm.outputs = this.list(Self::asm_operand)?,
                    2 => asm.inputs = this.list(Self::asm_operand)?,
                    3 => asm.clobbers = this.list(Self::asm_string)?,
                    _ => break,
                }
            }
            Ok(asm)
        })
    }

    /// operand: string `(` expression `)`
    fn asm_operand(&mut self) -> Result<(String, Expr)> {
        Ok((self.asm_string()?, self.group("(", Self::expression)?))
    }

    fn asm_string(&mut self) -> Result<String> {
        let pos = self.cursor.pos;
        if self.cursor.kind() != TokenKind::String {
            return Err(self.cursor.expected("a string"));
        }
        match self.string()? {
            ExprKind::String(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            _ => Err(Diagnostic::new(pos, "`asm` takes plain strings only")),
        }
    }
}
