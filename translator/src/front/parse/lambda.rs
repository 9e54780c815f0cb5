//! Lambdas, up to their bodies.

use super::{NameKind, Parser};
use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{Capture, CaptureMode, Expr, ExprKind, FunctionType, Initializer, Lambda};
use crate::front::keyword::Keyword;
use crate::front::token::{Span, Symbol};

impl Parser<'_> {
    /// lambda: `[` captures `]` [header] words [`(` parameters `)`] words [`->` type] [clause] block
    pub(super) fn lambda(&mut self) -> Result<Lambda> {
        let mut signature = FunctionType::nullary(self.cursor.pos);
        let (default_capture, captures) =
            self.group("[", |this| Ok((this.default_capture(), this.list(Self::capture)?)))?;
        let (mut template, outer) = (Vec::new(), self.declared.len());
        if self.cursor.at("<") {
            template = self.unit.lambda_header(&mut self.cursor)?;
        }
        self.declared.extend(template.iter().map(|it| (it.name.clone(), NameKind::of(it))));
        let mut words = self.lambda_words()?;
        if self.cursor.at("(") {
            template.extend(self.unit.invented_parameters(self.cursor));
            signature = self.certain_parameters()?;
            words.extend(self.lambda_words()?);
        }
        self.trailing_result(&mut signature)?;
        self.declared.truncate(outer);
        let (template, requires) = (template.into(), self.unit.requires_clause(&mut self.cursor)?);
        let body = self.cursor.braces()?;
        let [is_mutable, is_consteval] =
            ["mutable", "consteval"].map(|word| words.iter().any(|it| &**it == word));
        Ok(Lambda {
            default_capture,
            captures,
            template,
            signature,
            requires,
            is_mutable,
            is_consteval,
            body,
        })
    }

    /// Gives `__device__`, `mutable` and their kin, and skips `noexcept`.
    fn lambda_words(&mut self) -> Result<Vec<Symbol>> {
        let mut words = Vec::new();
        loop {
            self.cursor.attributes()?;
            if self.cursor.keyword() == Some(Keyword::Specifier) {
                words.push(self.cursor.bump().clone());
            } else if !self.cursor.eat_exception_specification() {
                return Ok(words);
            }
        }
    }

    fn default_capture(&mut self) -> Option<CaptureMode> {
        let mode = match (self.cursor.text(), self.cursor.ahead(1).text()) {
            ("=", "" | ",") => CaptureMode::Copy,
            ("&", "" | ",") => CaptureMode::Reference,
            _ => return None,
        };
        self.cursor = self.cursor.ahead(2);
        Some(mode)
    }

    /// capture: [`*`] `this` | [`&`] name [`...`] | [`&`] [`...`] name initializer
    ///
    /// A pack is captured by its name, like any variable.
    fn capture(&mut self) -> Result<Capture> {
        let is_reference = self.cursor.at("this") || self.cursor.eat("&");
        let mode = if is_reference { CaptureMode::Reference } else { CaptureMode::Copy };
        if self.cursor.ahead(1).at("this") {
            self.cursor.eat("*");
        }
        let is_pack = self.cursor.eat("...");
        let pos = self.cursor.pos;
        let name =
            if self.cursor.eat("this") { "this".into() } else { self.cursor.identifier()? };
        self.cursor.eat("...");
        let has_initializer = matches!(self.cursor.text(), "=" | "(" | "{");
        let mut initializer = has_initializer.then(|| self.captured_value()).transpose()?;
        if let Some(pattern) = initializer.take_if(|_| is_pack) {
            let names = self.pack_names(Span { start: pos.next(), end: self.cursor.pos });
            initializer = Some(Expr { pos, kind: ExprKind::Expansion(pattern.into(), names) });
        }
        Ok(Capture { name, pos, mode, initializer })
    }

    /// `= e`, `(e)` or `{e}`, which all give the capture the type of `e`.
    fn captured_value(&mut self) -> Result<Expr> {
        let pos = self.cursor.pos;
        let values = match self.initializer()? {
            Initializer::Equals(value) => return Ok(value),
            Initializer::Parentheses(values) => values,
            Initializer::Braces(Expr { kind: ExprKind::List(values), .. }) => values,
            Initializer::Braces(value) => return Ok(value),
        };
        let only = <[Expr; 1]>::try_from(values).map(|[value]| value);
        only.map_err(|_| Diagnostic::new(pos, "a capture takes exactly one value"))
    }
}
