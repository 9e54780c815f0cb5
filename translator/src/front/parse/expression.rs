//! Operators, by precedence climbing.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{Argument, CastKind, Expr, ExprKind, Initializer, Type, TypeKind};
use crate::front::token::Pos;

/// The most operators that may follow one another at one level, as in `a + b + c` or `a[i].f()`.
const MAX_CHAIN: usize = 10_000;

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 14] = [
    &[","],
    &["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<=>"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
    &[".*", "->*"],
];
const COMMA: usize = 0;
const ASSIGNMENT: usize = 1;

const PREFIXES: [&str; 10] = ["+", "-", "!", "~", "*", "&", "++", "--", "__real__", "__imag__"];

#[derive(Clone, Copy)]
pub struct Operator {
    pub spelling: &'static str,
    level: usize,
    pub token_count: u32,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.binary(COMMA)
    }

    pub(super) fn expression_or_list(&mut self) -> Result<Expr> {
        if self.cursor.at("{") { self.braced_list() } else { self.expression() }
    }

    /// clause: assignment | list
    pub(super) fn initializer_clause(&mut self) -> Result<Expr> {
        if self.cursor.at("{") { self.braced_list() } else { self.binary(ASSIGNMENT) }
    }

    /// The expression between the bracket `open` and its partner, which a type may hold too.
    pub(super) fn enclosed(&mut self, open: &str) -> Result<Expr> {
        self.memoized(|this| &mut this.enclosed, |this| this.group(open, Self::expression_or_list))
    }

    /// The binary operator that comes next, put together from its `>` and `=` tokens.
    pub(super) fn operator(&self) -> Option<Operator> {
        let cursor = self.cursor;
        let (text, token_count) = match cursor.text() {
            ">" if cursor.touches("=") => (">=", 2),
            ">" if self.is_in_angles => return None,
            ">" if cursor.touches(">") && cursor.ahead(1).touches("=") => (">>=", 3),
            ">" if cursor.touches(">") => (">>", 2),
            "" => return None,
            text => (text, 1),
        };
        LEVELS.iter().enumerate().find_map(|(level, operators)| {
            let spelling = operators.iter().find(|&&spelling| spelling == text)?;
            Some(Operator { spelling, level, token_count })
        })
    }

    /// An expression whose operators bind at least as tightly as `loosest`. It stops before the
    /// operator of a fold.
    fn binary(&mut self, loosest: usize) -> Result<Expr> {
        let mut left = self.unary()?;
        for _ in 0..MAX_CHAIN {
            let operator = self.operator().filter(|operator| {
                operator.level >= loosest && !self.cursor.ahead(operator.token_count).at("...")
            });
            let Some(Operator { spelling, level, token_count }) = operator else { return Ok(left) };
            let pos = self.cursor.pos;
            self.cursor = self.cursor.ahead(token_count);
            let kind = if spelling == "?" {
                self.nested(|this| this.conditional(left))?
            } else if level == ASSIGNMENT {
                ExprKind::Binary(
                    spelling,
                    left.into(),
                    self.nested(Self::initializer_clause)?.into(),
                )
            } else {
                ExprKind::Binary(spelling, left.into(), self.binary(level + 1)?.into())
            };
            left = Expr { pos, kind };
        }
        Err(chain_too_long(self.cursor.pos))
    }

    /// After `?`: [expression] `:` assignment
    fn conditional(&mut self, condition: Expr) -> Result<ExprKind> {
        if self.cursor.eat(":") {
            return Ok(ExprKind::Binary("?:", condition.into(), self.binary(ASSIGNMENT)?.into()));
        }
        let was_in_angles = std::mem::take(&mut self.is_in_angles);
        let then = self.expression();
        self.is_in_angles = was_in_angles;
        let then = then?;
        self.cursor.expect(":")?;
        Ok(ExprKind::Conditional(condition.into(), then.into(), self.binary(ASSIGNMENT)?.into()))
    }

    /// unary: prefix unary | `(` type-id `)` unary | sizeof | new | delete | throw | postfix
    pub(super) fn unary(&mut self) -> Result<Expr> {
        while self.cursor.eat("__extension__") {}
        let pos = self.cursor.pos;
        if matches!(self.cursor.ahead(1).text(), "new" | "delete") {
            self.cursor.eat("::");
        }
        let text = self.cursor.text();
        if let Some(prefix) = PREFIXES.iter().find(|&&prefix| prefix == text) {
            self.cursor.bump();
            return Ok(Expr { pos, kind: ExprKind::Prefix(prefix, self.operand()?) });
        }
        let kind = match text {
            "sizeof" | "alignof" => self.size_or_alignment()?,
            "new" => self.new_expression()?,
            "delete" => {
                self.cursor.bump();
                let is_array = self.cursor.group("[").is_ok();
                ExprKind::Delete { is_array, pointer: self.operand()? }
            }
            "throw" | "&&" => self.untranslated_prefix()?,
            _ => return self.cast_or_postfix(),
        };
        Ok(Expr { pos, kind })
    }

    fn operand(&mut self) -> Result<Box<Expr>> {
        self.nested(Self::unary).map(Box::new)
    }

    fn untranslated_prefix(&mut self) -> Result<ExprKind> {
        let what = match &**self.cursor.bump() {
            "throw" => {
                if !matches!(self.cursor.text(), "" | ":" | ",") {
                    self.nested(Self::initializer_clause)?;
                }
                crate::front::ast::THROW
            }
            _ => {
                self.cursor.identifier()?;
                "the address of a label"
            }
        };
        Ok(ExprKind::Unsupported(what))
    }

    fn cast_or_postfix(&mut self) -> Result<Expr> {
        let pos = self.cursor.pos;
        let primary = match self.parenthesized_type() {
            Some(ty) if self.cursor.at("{") => {
                let values = Initializer::Braces(self.braced_list()?);
                Expr { pos, kind: ExprKind::Construct(ty.into(), values.into()) }
            }
            Some(ty) => {
                let kind = ExprKind::Cast(CastKind::CStyle, ty.into(), self.operand()?);
                return Ok(Expr { pos, kind });
            }
            None => self.primary()?,
        };
        self.postfixes(primary)
    }

    /// Takes `(` type-id `)`, if that is next. Nothing casts to a function, so `(T())` is a value.
    fn parenthesized_type(&mut self) -> Option<Type> {
        if !self.cursor.at("(") {
            return None;
        }
        let is_certain = self.at_cast_to_unknown_type();
        let read = |this: &mut Self| {
            let start = this.cursor;
            let ty = if is_certain || this.at_type() { Some(this.type_id()?) } else { None };
            ty.filter(|ty| !matches!(ty.kind, TypeKind::Function(_)))
                .ok_or_else(|| start.expected("a type"))
        };
        self.attempt(|this| this.group("(", read)).ok()
    }

    /// sizeof: (`sizeof` | `alignof`) (`(` type-id `)` | unary) | `sizeof` `...` `(` name `)`
    fn size_or_alignment(&mut self) -> Result<ExprKind> {
        let wrap =
            if &**self.cursor.bump() == "sizeof" { ExprKind::SizeOf } else { ExprKind::AlignOf };
        if self.cursor.eat("...") {
            return self.group("(", |this| this.cursor.identifier()).map(ExprKind::SizeOfPack);
        }
        // In `sizeof (a)[0]` the parentheses are only the operand's start.
        let is_whole = self.cursor.at("(")
            && !matches!(self.cursor.skipped().text(), "[" | "(" | "." | "->" | "++" | "--" | "{");
        let operand = if is_whole && !self.cursor.ahead(1).at("{") {
            self.group("(", Self::measured)?
        } else {
            Argument::Expr(*self.operand()?)
        };
        Ok(wrap(operand.into()))
    }

    /// What lies between the parentheses of `sizeof`.
    fn measured(&mut self) -> Result<Argument> {
        let start = self.cursor;
        let operand = self.type_or(Self::expression)?;
        if !self.cursor.at(",") {
            return Ok(operand);
        }
        // A name has been taken for all of `a, b`.
        self.cursor = start;
        self.expression().map(Argument::Expr)
    }

    /// new: `new` [`(` arguments `)`] (new-type | `(` type-id `)`) [`(` arguments `)` | list]
    fn new_expression(&mut self) -> Result<ExprKind> {
        self.cursor.bump();
        let mut placement = Vec::new();
        let ty = match self.parenthesized_type() {
            Some(ty) => ty,
            None => {
                if self.cursor.at("(") {
                    placement = self.call_arguments()?;
                }
                if self.cursor.at("(") { self.group("(", Self::type_id)? } else { self.new_type()? }
            }
        };
        let has_initializer = matches!(self.cursor.text(), "(" | "{");
        let initializer = has_initializer.then(|| self.direct_initializer()).transpose()?;
        Ok(ExprKind::New { placement, ty: ty.into(), initializer: initializer.map(Box::new) })
    }

    /// postfix: primary (`[` index `]` | `(` arguments `)` | (`.` | `->`) name | `++` | `--` | launch)*
    fn postfixes(&mut self, mut operand: Expr) -> Result<Expr> {
        for _ in 0..MAX_CHAIN {
            let mut pos = self.cursor.pos;
            let kind = match self.cursor.text() {
                "[" => ExprKind::Subscript(operand.into(), self.enclosed("[")?.into()),
                "(" => {
                    pos = operand.pos;
                    ExprKind::Call(operand.into(), self.call_arguments()?)
                }
                "." | "->" => {
                    let is_arrow = &**self.cursor.bump() == "->";
                    pos = self.cursor.ahead(self.cursor.at("template").into()).pos;
                    let name = self.member_name(&operand, is_arrow)?;
                    ExprKind::Member { object: operand.into(), is_arrow, name }
                }
                step @ ("++" | "--") => {
                    self.cursor.bump();
                    ExprKind::Postfix(if step == "++" { "++" } else { "--" }, operand.into())
                }
                "<<<" => {
                    pos = operand.pos;
                    self.launch(operand)?
                }
                _ => return Ok(operand),
            };
            operand = Expr { pos, kind };
        }
        Err(chain_too_long(self.cursor.pos))
    }

    /// launch: `<<<` ... `>>>` `(` ... `)`
    fn launch(&mut self, kernel: Expr) -> Result<ExprKind> {
        let mut inside = self.cursor.ahead(1);
        while !self.cursor.is_done()
            && !(0..).zip([">", ">", ">", "("]).all(|(n, text)| self.cursor.ahead(n).at(text))
        {
            self.cursor.skip();
        }
        inside.end = self.cursor.pos;
        self.cursor.expect(">")?;
        let after = std::mem::replace(&mut self.cursor, inside).ahead(2);
        let configuration = self.list(Self::element)?;
        self.cursor.finish()?;
        self.cursor = after;
        Ok(ExprKind::Launch {
            kernel: kernel.into(),
            configuration,
            arguments: self.call_arguments()?,
        })
    }

    /// `(` [element (`,` element)*] `)`
    pub(super) fn call_arguments(&mut self) -> Result<Vec<Expr>> {
        self.group("(", |this| this.list(Self::element))
    }

    /// list: `{` ([`.` name `=`] element `,`)* `}`, where the last comma is optional
    pub(super) fn braced_list(&mut self) -> Result<Expr> {
        let pos = self.cursor.pos;
        let elements = self.group("{", |this| {
            let mut elements = Vec::new();
            while !this.cursor.is_done() {
                elements.push(if this.cursor.eat(".") {
                    this.designated()?
                } else {
                    this.element()?
                });
                if !this.cursor.eat(",") {
                    break;
                }
            }
            Ok(elements)
        })?;
        Ok(Expr { pos, kind: ExprKind::List(elements) })
    }

    /// After `.`: name (`=` clause | list)
    fn designated(&mut self) -> Result<Expr> {
        let (pos, field) = (self.cursor.pos, self.cursor.identifier()?);
        if !self.cursor.at("{") {
            self.cursor.expect("=")?;
        }
        Ok(Expr { pos, kind: ExprKind::Designated(field, self.initializer_clause()?.into()) })
    }

    /// element: clause [`...`]
    fn element(&mut self) -> Result<Expr> {
        let start = self.cursor.pos;
        let pattern = self.initializer_clause()?;
        Ok(match self.expansion(start) {
            Some(names) => {
                Expr { pos: pattern.pos, kind: ExprKind::Expansion(pattern.into(), names) }
            }
            None => pattern,
        })
    }
}

fn chain_too_long(pos: Pos) -> Diagnostic {
    Diagnostic::new(pos, format!("this expression chains more than {MAX_CHAIN} operators"))
        .help("split it into several statements")
}
