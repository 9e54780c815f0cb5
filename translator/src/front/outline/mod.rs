//! The statements of a function's body, as tree-sitter finds them.
//!
//! tree-sitter guesses wherever C++ needs to know names, so it gets a respelling that holds none,
//! and each of its nodes is mapped back to the piece that it starts with.

mod respell;

use tree_sitter::{Node, Parser};

use self::respell::{Meaning, Piece, respell};
use super::Unit;
use super::ast::{LoopHead, Statement, StatementKind};
use super::cursor::{Cursor, MAX_NESTING, too_deep};
use super::token::{Span, Tokens};
use crate::diagnostic::{Diagnostic, Result};

impl Unit {
    /// The statements of `block`, which has its braces.
    pub fn outline(&self, block: Span) -> Result<Vec<Statement>> {
        let cursor = Cursor::new(&self.tokens, block);
        { cursor }.braces()?;
        let respelling = respell(cursor)?;
        // The grammar would take `void f(){{}}` for a variable.
        if respelling.pieces.iter().all(|it| matches!(&*self.tokens[it.pos].text, "{" | "}")) {
            return Ok(Vec::new());
        }
        let mut parser = Parser::new();
        let has_grammar = parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).is_ok();
        let tree = has_grammar.then(|| parser.parse(&respelling.text, None)).flatten();
        let tree = tree.ok_or_else(|| Diagnostic::new(block.start, "tree-sitter did not run"))?;
        let mapper = Mapper { tokens: &self.tokens, pieces: &respelling.pieces };
        let root = tree.root_node();
        match root.child(0).and_then(|function| function.child_by_field_name("body")) {
            Some(body) if !root.has_error() => mapper.block(body, 0),
            _ => Err(mapper.syntax_error(root)),
        }
    }
}

struct Mapper<'a> {
    tokens: &'a Tokens,
    /// At least the two braces.
    pieces: &'a [Piece],
}

impl Mapper<'_> {
    /// The piece that holds the byte at `offset`, or else the nearest.
    fn piece(&self, offset: usize) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.offset <= offset).saturating_sub(1)]
    }

    fn block(&self, node: Node, depth: usize) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        for child in node.named_children(&mut node.walk()) {
            self.labelled(child, depth, &mut statements)?;
        }
        Ok(statements)
    }

    /// Adds a statement's labels, and then the statement.
    fn labelled(&self, mut node: Node, depth: usize, output: &mut Vec<Statement>) -> Result<()> {
        while let Piece { meaning: Meaning::Label(label), pos, .. } = self.piece(node.start_byte())
        {
            output.push(Statement { pos: *pos, kind: label.clone() });
            node = self.last_child(node)?;
        }
        output.push(self.statement(node, depth + 1)?);
        Ok(())
    }

    fn statement(&self, node: Node, depth: usize) -> Result<Statement> {
        let Piece { pos, meaning, .. } = self.piece(node.start_byte());
        if depth > MAX_NESTING {
            return Err(too_deep(*pos));
        }
        let part = |field| self.body(self.field(node, field)?, depth);
        let looping = |head| {
            let unroll = self.tokens.unrolls.get(pos).copied();
            Ok(StatementKind::Loop { head, unroll, body: part("body")? })
        };
        let kind = match *meaning {
            Meaning::Whole(ref kind) => kind.clone(),
            Meaning::Open => StatementKind::Block(self.block(node, depth)?),
            Meaning::If { is_constexpr, init, condition } => {
                let then = part("consequence")?;
                let clause = node.child_by_field_name("alternative");
                let otherwise = clause.map(|clause| self.body(self.last_child(clause)?, depth));
                let otherwise = otherwise.transpose()?;
                StatementKind::If { is_constexpr, init, condition, then, otherwise }
            }
            Meaning::Switch { init, value } => {
                StatementKind::Switch { init, value, body: part("body")? }
            }
            Meaning::Loop(ref head) => looping(head.clone())?,
            Meaning::Do => match self.piece(self.field(node, "condition")?.start_byte()).meaning {
                Meaning::Loop(LoopHead::While(condition)) => looping(LoopHead::DoWhile(condition))?,
                _ => return Err(self.misplaced(node)),
            },
            Meaning::Label(_) | Meaning::Continuation => return Err(self.misplaced(node)),
        };
        Ok(Statement { pos: *pos, kind })
    }

    /// The statement that another governs. With labels it becomes a block.
    fn body(&self, node: Node, depth: usize) -> Result<Box<Statement>> {
        let mut statements = Vec::new();
        self.labelled(node, depth, &mut statements)?;
        Ok(Box::new(match <[Statement; 1]>::try_from(statements) {
            Ok([statement]) => statement,
            Err(statements) => {
                Statement { pos: statements[0].pos, kind: StatementKind::Block(statements) }
            }
        }))
    }

    fn field<'t>(&self, node: Node<'t>, name: &str) -> Result<Node<'t>> {
        node.child_by_field_name(name).ok_or_else(|| self.misplaced(node))
    }

    fn last_child<'t>(&self, node: Node<'t>) -> Result<Node<'t>> {
        node.named_children(&mut node.walk()).last().ok_or_else(|| self.misplaced(node))
    }

    /// Finds the first piece that is out of place. tree-sitter's own error nodes say too little.
    fn syntax_error(&self, root: Node) -> Diagnostic {
        let mut faults = self.pieces.windows(2).filter_map(|pair| {
            let (piece, next) = (self.cursor_at(pair[0].offset), self.cursor_at(pair[1].offset));
            let needs_statement =
                matches!(piece.text(), "if" | "else" | "for" | "while" | "switch");
            if needs_statement && matches!(pair[1].meaning, Meaning::Continuation) {
                return Some(next.expected("a statement"));
            }
            let parent = match piece.text() {
                "else" => "else_clause",
                "do" => "do_statement",
                _ => return None,
            };
            let keyword = root.descendant_for_byte_range(pair[0].offset, pair[0].offset + 1)?;
            let is_in_place = keyword.parent().is_some_and(|node| {
                node.kind() == parent
                    && !node
                        .children(&mut node.walk())
                        .any(|part| part.is_missing() || part.is_error())
            });
            (!is_in_place).then(|| self.misplaced(keyword))
        });
        faults.next().unwrap_or_else(|| self.misplaced(root))
    }

    fn cursor_at(&self, offset: usize) -> Cursor<'_> {
        let start = self.piece(offset).pos;
        Cursor::new(self.tokens, Span { start, end: start.next() })
    }

    fn misplaced(&self, node: Node) -> Diagnostic {
        let cursor = self.cursor_at(node.start_byte());
        let message = match cursor.text() {
            "else" => "this `else` follows no `if`",
            "do" => "this `do` needs one statement, and then `while (...);`",
            _ => return cursor.expected("a statement"),
        };
        Diagnostic::new(cursor.pos, message)
    }
}
