//! `requires` expressions.

use super::{NameKind, Parser};
use crate::diagnostic::Result;
use crate::front::ast::{ExprKind, FunctionType, Name, Requirement};

impl Parser<'_> {
    /// Before C++20, `requires` may be any name.
    pub(super) fn at_requires(&mut self) -> bool {
        self.cursor.at("requires")
            && self.classify(&Name::plain("requires".into(), self.cursor.pos)) == NameKind::Unknown
    }

    /// requires: `requires` [`(` parameters `)`] `{` (requirement `;`)* `}`
    pub(super) fn requires(&mut self) -> Result<ExprKind> {
        let mut signature = FunctionType::nullary(self.cursor.pos);
        self.cursor.bump();
        if self.cursor.at("(") {
            signature = self.certain_parameters()?;
        }
        let requirements = self.group("{", |this| {
            let mut requirements = Vec::new();
            while !this.cursor.is_done() {
                requirements.push(this.requirement()?);
                this.cursor.expect(";")?;
            }
            Ok(requirements)
        })?;
        Ok(ExprKind::Requires(signature.into(), requirements))
    }

    fn requirement(&mut self) -> Result<Requirement> {
        if self.cursor.eat("requires") {
            return Ok(Requirement::Nested(self.cursor.skip_to(";")));
        }
        if self.cursor.at("{") {
            let (value, is_noexcept) =
                (self.cursor.group("{")?.rest(), self.cursor.eat("noexcept"));
            let concept = self.cursor.eat("->").then(|| self.cursor.skip_to(";"));
            return Ok(Requirement::Expression { value, is_noexcept, concept });
        }
        let (is_typename, whole) = (self.cursor.at("typename"), self.cursor.skip_to(";"));
        // `typename T::type()` is an expression.
        Ok(match is_typename && !matches!(self.cursor.previous_text(), ")" | "}") {
            true => Requirement::Type(whole),
            false => Requirement::Expression { value: whole, is_noexcept: false, concept: None },
        })
    }
}
