//! Cuts a function's source into parameters, statements and braces, and gives each its comments.

use std::ops::RangeInclusive;

use crate::front::Unit;
use crate::front::ast::{Statement, StatementKind};
use crate::front::lex::source::{Comment, Source};
use crate::front::token::{Pos, Span, Tokens};
use crate::ir::{Function, Passage, PassageKind, Remark};

/// In the order of their tokens.
pub fn find(unit: &Unit, function: &Function, source: &Source) -> Vec<Passage> {
    let Some((body, Ok(outline))) = function.source.map(|it| (it, unit.outline(it))) else {
        return Vec::new();
    };
    let tokens = &unit.tokens;
    let mut cutter = Cutter { tokens, passages: Vec::new() };
    let parameters = function.parameters.iter().flat_map(|it| &function.locals[*it].declarator);
    for pos in parameters.map(|it| it.pos).filter(|it| (function.pos..body.start).contains(it)) {
        cutter.start(pos, PassageKind::Parameter, pos);
    }
    cutter.block(body.start, &outline, None);
    let mut passages = cutter.passages;
    // The elements of a pack share their name.
    passages.dedup_by_key(|it| it.tokens.start);
    for index in 1..passages.len() {
        if passages[index - 1].kind != PassageKind::Parameter {
            passages[index - 1].tokens.end = passages[index].tokens.start;
        }
    }
    let reader = Reader { tokens, source, file: tokens[function.pos].file };
    let mut before = function.pos;
    for index in 0..passages.len() {
        let next = passages.get(index + 1).map(|it| it.tokens.start);
        reader.read(&mut passages[index], before, next);
        before = passages[index].tokens.end.previous();
    }
    lend_comments(&mut passages, function.pos, tokens);
    passages
}

struct Cutter<'a> {
    tokens: &'a Tokens,
    passages: Vec<Passage>,
}

impl Cutter<'_> {
    fn start(&mut self, start: Pos, kind: PassageKind, reach: Pos) {
        let tokens = Span { start, end: start.next() };
        self.passages.push(Passage { tokens, kind, above: Vec::new(), beside: None, reach });
    }

    /// `owner` is the statement that ends with the block.
    fn block(&mut self, open: Pos, statements: &[Statement], owner: Option<Pos>) {
        let close = self.tokens.closer(open);
        self.start(open, PassageKind::Opening, close);
        self.statements(statements, close);
        let last = statements.last().map(|it| it.pos);
        self.start(close, PassageKind::Closing { last, owner }, close);
    }

    fn statements(&mut self, statements: &[Statement], end: Pos) {
        for (index, statement) in statements.iter().enumerate() {
            let own_end = statements.get(index + 1).map_or(end, |next| next.pos);
            self.statement(statement, [own_end, end], None);
        }
    }

    fn statement(&mut self, statement: &Statement, [end, outer_end]: [Pos; 2], owner: Option<Pos>) {
        let pos = statement.pos;
        let owner = owner.or(Some(pos));
        match &statement.kind {
            StatementKind::Block(inner) if &*self.tokens[pos].text == "{" => {
                self.block(pos, inner, owner);
            }
            StatementKind::Block(inner) => self.statements(inner, end),
            StatementKind::If { then, otherwise: Some(otherwise), .. } => {
                let keyword = otherwise.pos.previous();
                self.start(pos, PassageKind::Statement, end);
                self.statement(then, [keyword; 2], None);
                self.start(keyword, PassageKind::Opening, end);
                self.statement(otherwise, [end; 2], owner);
            }
            StatementKind::If { then: body, .. }
            | StatementKind::Loop { body, .. }
            | StatementKind::Switch { body, .. } => {
                self.start(pos, PassageKind::Statement, end);
                self.statement(body, [end; 2], owner);
            }
            StatementKind::Case(_) | StatementKind::Default => {
                self.start(pos, PassageKind::Case, outer_end);
            }
            _ => self.start(pos, PassageKind::Statement, outer_end),
        }
    }
}

struct Reader<'a> {
    tokens: &'a Tokens,
    source: &'a Source<'a>,
    file: u32,
}

impl Reader<'_> {
    /// An `#include` or a `#line` may stand anywhere.
    fn line_of(&self, pos: Pos) -> Option<u32> {
        let token = &self.tokens[pos];
        self.source.line(token.line).filter(|_| token.file == self.file).map(|_| token.line)
    }

    /// The comments on a line belong to the last passage there.
    fn read(&self, passage: &mut Passage, before: Pos, next: Option<Pos>) {
        let ends = [before, passage.tokens.start, passage.tokens.end.previous()];
        let [Some(previous), Some(first), Some(last)] = ends.map(|it| self.line_of(it)) else {
            return;
        };
        let is_live = |line: u32| {
            let group = self.source.line(line).map_or(0, |it| it.group);
            [previous, first, last].iter().any(|it| self.source.holds(group, *it))
        };
        for line in (previous + 1..first).filter(|it| is_live(*it)) {
            let is_after_directive = self.source.line(line - 1).is_some_and(|it| it.is_directive);
            if self.source.line(line).is_some_and(|it| it.is_blank) && !is_after_directive {
                passage.above.push(Remark::Blank);
            }
            passage.above.extend(self.source.comments_on(line).flat_map(remarks));
        }
        let is_last_there = next.and_then(|it| self.line_of(it)) != Some(last);
        let lambdas = self.inner_bodies(passage.tokens);
        let is_own = |line: &u32| is_live(*line) && !lambdas.iter().any(|it| it.contains(line));
        for line in (first..last + u32::from(is_last_there)).filter(is_own) {
            for comment in self.source.comments_on(line) {
                match &comment.lines()[..] {
                    // Such as `/*stride=*/`, which means nothing elsewhere.
                    [only]
                        if comment.follows_code && comment.precedes_code && !only.contains(' ') => {
                    }
                    [only] if comment.follows_code && line == last => {
                        let before = passage.beside.take().map(|it| it + " ");
                        passage.beside = Some(before.unwrap_or_default() + only);
                    }
                    _ => passage.above.extend(remarks(comment)),
                }
            }
        }
    }

    /// The lines of the lambdas and local classes in a passage, whose comments are their own.
    fn inner_bodies(&self, span: Span) -> Vec<RangeInclusive<u32>> {
        let tokens = self.tokens;
        let braces = span.positions().filter(|it| &*tokens[*it].text == "{");
        let bodies = braces.map(|open| (open, tokens.closer(open))).filter(|(_, close)| {
            *close < span.end && matches!(&*tokens[close.previous()].text, ";" | "}")
        });
        bodies
            .map(|(open, close)| tokens[open].line..=tokens[close].line.saturating_sub(1))
            .collect()
    }
}

fn remarks(comment: &Comment) -> impl Iterator<Item = Remark> + use<> {
    comment.lines().into_iter().map(Remark::Comment)
}

/// A comment after a `{` goes to the head before it. One after an `else`, a label or a lone `{`
/// goes to what follows.
fn lend_comments(passages: &mut [Passage], name: Pos, tokens: &Tokens) {
    for index in 0..passages.len().saturating_sub(1) {
        let Passage { kind, tokens: Span { start, .. }, .. } = passages[index];
        if !matches!(kind, PassageKind::Opening | PassageKind::Case) {
            continue;
        }
        let Some(comment) = passages[index].beside.take() else { continue };
        let is_alongside = |pos: Pos| tokens[pos].line == tokens[start].line;
        let is_head = |it: &&mut Passage| match it.kind {
            PassageKind::Statement => {
                is_alongside(start.previous()) && &*tokens[start.previous()].text != ";"
            }
            PassageKind::Parameter => is_alongside(it.tokens.start) && !is_alongside(name),
            _ => false,
        };
        match passages[..index].last_mut().filter(is_head) {
            Some(head) if kind == PassageKind::Opening => head.beside = Some(comment),
            _ => passages[index + 1].above.insert(0, Remark::Comment(comment)),
        }
    }
}
