//! Respells a function's body so that its structure no longer depends on any name.
//!
//! ```text
//! { for (T i = f<a>(b); i < n; ++i) if (x) g(i); }     becomes     {for(;;)if(0)0;}
//! ```

use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{LoopHead, StatementKind};
use crate::front::cursor::{Cursor, MAX_NESTING, too_deep};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Span};

/// What a stretch of the respelled text stands for.
pub enum Meaning {
    /// A statement that holds no other.
    Whole(StatementKind),
    /// `case x:`, `default:` or `name:`
    Label(StatementKind),
    If {
        is_constexpr: bool,
        init: Option<Span>,
        condition: Span,
    },
    Switch {
        init: Option<Span>,
        value: Span,
    },
    Loop(LoopHead),
    Do,
    Open,
    /// `}` or `else`, which start no statement.
    Continuation,
}

pub struct Piece {
    /// Where it starts in the respelled text.
    pub offset: usize,
    pub pos: Pos,
    pub meaning: Meaning,
}

pub struct Respelling {
    /// A whole function.
    pub text: String,
    pub pieces: Vec<Piece>,
}

pub fn respell(mut cursor: Cursor) -> Result<Respelling> {
    let mut output = Respelling { text: "void f()".into(), pieces: Vec::new() };
    let mut depth = 0;
    while !cursor.is_done() {
        skip_statement_attributes(&mut cursor)?;
        let pos = cursor.pos;
        let (text, meaning) = piece(&mut cursor)?;
        depth = depth + usize::from(text == "{") - usize::from(text == "}");
        if depth > MAX_NESTING {
            return Err(too_deep(pos));
        }
        let is_last_label = matches!(meaning, Meaning::Label(_)) && cursor.at("}");
        output.push(text, pos, meaning);
        if is_last_label {
            output.push(";", pos, empty_statement());
        }
    }
    Ok(output)
}

impl Respelling {
    fn push(&mut self, text: &str, pos: Pos, meaning: Meaning) {
        self.pieces.push(Piece { offset: self.text.len(), pos, meaning });
        self.text.push_str(text);
    }
}

fn empty_statement() -> Meaning {
    Meaning::Whole(StatementKind::Block(Vec::new()))
}

/// Those of a statement, such as `[[fallthrough]]`, are hints. Those of a declaration stay.
fn skip_statement_attributes(cursor: &mut Cursor) -> Result<()> {
    let mut after = *cursor;
    after.attributes()?;
    if after.keyword() == Some(Keyword::Statement) || matches!(after.text(), ";" | "{" | "default")
    {
        *cursor = after;
    }
    Ok(())
}

fn piece(cursor: &mut Cursor) -> Result<(&'static str, Meaning)> {
    if cursor.at_identifier() && cursor.ahead(1).at(":") {
        let label = StatementKind::Label(cursor.bump().clone());
        return label_piece(cursor, label);
    }
    let start = *cursor;
    let whole =
        |cursor: &mut Cursor, text, kind| cursor.expect(";").map(|()| (text, Meaning::Whole(kind)));
    match &**cursor.bump() {
        "{" => Ok(("{", Meaning::Open)),
        "}" => Ok(("}", Meaning::Continuation)),
        ";" => Ok((";", empty_statement())),
        "else" => Ok(("else ", Meaning::Continuation)),
        "do" => Ok(("do ", Meaning::Do)),
        "if" => {
            let is_constexpr = cursor.eat("constexpr");
            let (init, condition) = selector(cursor)?;
            Ok(("if(0)", Meaning::If { is_constexpr, init, condition }))
        }
        "switch" => {
            let (init, value) = selector(cursor)?;
            // The grammar wants braces after `switch`, and C++ does not.
            let text = if cursor.at("{") { "switch(0)" } else { "while(0)" };
            Ok((text, Meaning::Switch { init, value }))
        }
        "while" => {
            let condition = required(cursor.group("(")?)?;
            Ok(("while(0)", Meaning::Loop(LoopHead::While(condition))))
        }
        "for" => Ok(("for(;;)", Meaning::Loop(for_head(cursor.group("(")?)?))),
        "case" => {
            let value = StatementKind::Case(skip_to_colon(cursor));
            label_piece(cursor, value)
        }
        "default" => label_piece(cursor, StatementKind::Default),
        "break" => whole(cursor, "break;", StatementKind::Break),
        "continue" => whole(cursor, "continue;", StatementKind::Continue),
        "goto" => {
            let label = cursor.identifier()?;
            whole(cursor, "goto l;", StatementKind::Goto(label))
        }
        "return" => {
            let value = optional(skip_simple(cursor));
            whole(cursor, "return;", StatementKind::Return(value))
        }
        "try" => try_block(cursor),
        "catch" => Err(Diagnostic::new(start.pos, "this `catch` follows no `try`")),
        _ => {
            *cursor = start;
            let span = skip_simple(cursor);
            whole(cursor, "0;", StatementKind::Simple(span))
        }
    }
}

/// Every label is spelled as a named one: the grammar's `case` would take all the statements after it.
fn label_piece(cursor: &mut Cursor, label: StatementKind) -> Result<(&'static str, Meaning)> {
    cursor.expect(":")?;
    Ok(("l:", Meaning::Label(label)))
}

/// After `try`: block (`catch` `(` ... `)` block)*
fn try_block(cursor: &mut Cursor) -> Result<(&'static str, Meaning)> {
    cursor.braces()?;
    while cursor.eat("catch") {
        cursor.group("(")?;
        cursor.braces()?;
    }
    Ok(("0;", Meaning::Whole(StatementKind::Try)))
}

/// Skips an expression or a declaration, up to where its `;` belongs.
fn skip_simple(cursor: &mut Cursor) -> Span {
    let start = cursor.pos;
    while !matches!(cursor.text(), "" | ";" | "}") && cursor.keyword() != Some(Keyword::Statement) {
        cursor.skip();
    }
    cursor.since(start)
}

/// Skips up to a `:` that belongs to no `?`.
fn skip_to_colon(cursor: &mut Cursor) -> Span {
    let (start, mut questions) = (cursor.pos, 0);
    loop {
        match cursor.text() {
            "?" => questions += 1,
            ":" if questions > 0 => questions -= 1,
            "" | ":" | ";" | "}" => return cursor.since(start),
            _ => {}
        }
        cursor.skip();
    }
}

fn optional(span: Span) -> Option<Span> {
    (!span.is_empty()).then_some(span)
}

/// All that is left of `cursor`, which must be something.
fn required(cursor: Cursor) -> Result<Span> {
    optional(cursor.rest()).ok_or_else(|| cursor.expected("an expression"))
}

/// `(` [init `;`] condition `)`
fn selector(cursor: &mut Cursor) -> Result<(Option<Span>, Span)> {
    let inside = cursor.group("(")?;
    let mut rest = inside;
    let init = rest.skip_to(";");
    if rest.eat(";") {
        Ok((optional(init), required(rest)?))
    } else {
        Ok((None, required(inside)?))
    }
}

/// [init] `;` [condition] `;` [step] | [init `;`] declaration `:` range
fn for_head(mut inside: Cursor) -> Result<LoopHead> {
    let whole = inside;
    let init = optional(inside.skip_to(";"));
    let has_init = inside.eat(";");
    let (init, mut range) = if has_init { (init, inside) } else { (None, whole) };
    let condition = optional(inside.skip_to(";"));
    if !inside.eat(";") {
        let declaration = skip_to_colon(&mut range);
        if !range.eat(":") {
            return Err(range.expected(if has_init { "`;`" } else { "`;` or `:`" }));
        }
        return Ok(LoopHead::Range { init, declaration, range: required(range)? });
    }
    Ok(LoopHead::For { init, condition, step: optional(inside.rest()) })
}
