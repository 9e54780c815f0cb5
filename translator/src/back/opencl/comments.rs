//! Prints comments, and finds the code that the source's comments and blank lines belong with.

use super::wrap::line;
use super::{INDENT, LINE_WIDTH, Printer};
use crate::analysis::uses::blocks;
use crate::front::token::Pos;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ptr;

/// What is printed around a parameter, a shared variable or a statement.
#[derive(Default)]
pub struct Notes {
    /// Above the label of the case that it starts.
    pub above_label: Vec<Remark>,
    pub above: Vec<Remark>,
    /// At the end of its line, or of its head's.
    pub beside: Option<String>,
    /// After its last brace.
    pub closing: Option<String>,
    pub below: Vec<Remark>,
}

/// The address of a `Stmt`, a `Local` or a `Global`.
type Key = *const ();

#[derive(Default)]
pub struct Placed(FxHashMap<Key, Notes>);

fn key<T>(item: &T) -> Key {
    ptr::from_ref(item).cast()
}

/// Some code that a passage has become.
#[derive(Clone, Copy)]
struct Trace {
    passage: usize,
    own: Key,
    /// The outermost test of a pass's flag that it opens, or else itself.
    outer: Key,
    holds_others: bool,
    is_in_heading: bool,
}

impl Placed {
    pub fn of<T>(&self, item: &T) -> Option<&Notes> {
        self.0.get(&key(item))
    }

    pub fn new<'a>(
        module: &Module,
        function: &Function,
        shared: impl Iterator<Item = &'a Global>,
    ) -> Self {
        let mut placed = Self::default();
        let Some(passages) = &function.passages else { return placed };
        let mut tracer = Tracer { function, passages, traces: Vec::new() };
        let parameters = function.parameters.iter().map(|it| &function.locals[*it]);
        parameters
            .filter_map(|it| Some((it, it.declarator.as_ref()?)))
            .for_each(|(it, declarator)| tracer.item(it, declarator.pos));
        let (enumerators, body) = split_enumerators(function);
        enumerators.iter().for_each(|it| tracer.item(it, it.pos));
        shared.for_each(|it| tracer.item(it, it.pos));
        let heading = std::mem::take(&mut tracer.traces);
        tracer.block(body, None);
        let in_order = longest_ascent(&tracer.traces);

        // For each passage, where the comments above it go, and where the one beside it does.
        let mut targets = vec![None::<(Trace, Trace)>; passages.len()];
        for trace in heading.iter().chain(&in_order) {
            let (_, main) = targets[trace.passage].get_or_insert((*trace, *trace));
            if !main.holds_others {
                *main = *trace;
            }
        }
        for trace in &tracer.traces {
            targets[trace.passage].get_or_insert((*trace, *trace));
        }
        let objects = function.locals.iter().filter(|(_, it)| module.record(it.ty).is_some());
        let objects =
            objects.filter_map(|(_, it)| passage_at(passages, it.declarator.as_ref()?.pos));
        placed.place(passages, &targets, &objects.collect());
        // The lines that we have added stand apart from the user's.
        if let Some(first) = in_order.first() {
            placed.0.entry(first.outer).or_default().above.insert(0, Remark::Blank);
        }
        placed
    }

    /// `objects` are the passages that declare a record. What is said of one that has gone is dropped.
    fn place(
        &mut self,
        passages: &[Passage],
        targets: &[Option<(Trace, Trace)>],
        objects: &FxHashSet<usize>,
    ) {
        let (mut pending, mut above_label, mut reach) = (Vec::new(), Vec::new(), Pos::default());
        let main_at = |pos: Option<Pos>| Some(targets[passage_at(passages, pos?)?]?.1.own);
        for (index, (passage, target)) in passages.iter().zip(targets).enumerate() {
            let is_moved = target.is_some_and(|it| it.0.is_in_heading);
            let starts_afresh =
                is_moved || passage.kind == PassageKind::Statement && !passage.above.is_empty();
            if passage.tokens.start >= reach || starts_afresh {
                pending.retain(|it| *it == Remark::Blank);
            }
            if pending.iter().all(|it| *it == Remark::Blank) {
                reach = passage.reach;
            }
            pending.extend_from_slice(&passage.above);
            match (passage.kind, target) {
                (PassageKind::Closing { last, owner }, _) => {
                    let mut below = passage.above.clone();
                    while below.pop_if(|it| *it == Remark::Blank).is_some() {}
                    if let Some(last) = main_at(last) {
                        self.0.entry(last).or_default().below = below;
                    }
                    if let Some(owner) = main_at(owner).filter(|_| passage.beside.is_some()) {
                        self.0.entry(owner).or_default().closing.clone_from(&passage.beside);
                    }
                    (pending, above_label) = Default::default();
                }
                (PassageKind::Case, _) => above_label.append(&mut pending),
                (_, Some((first, main))) => {
                    let notes = self.0.entry(first.outer).or_default();
                    notes.above.append(&mut pending);
                    notes.above_label.append(&mut above_label);
                    self.0.entry(main.own).or_default().beside.clone_from(&passage.beside);
                }
                (_, None) if objects.contains(&index) => pending.retain(|it| *it == Remark::Blank),
                (_, None) => {}
            }
        }
    }
}

/// A function's own constants, and the rest of its body.
pub fn split_enumerators(function: &Function) -> (&[Stmt], &[Stmt]) {
    let is_one = |it: &&Stmt| matches!(it.kind, StmtKind::Declare(local, _) if function.locals[local].promise == Some(Promise::Enumerator));
    function.body.split_at(function.body.iter().take_while(is_one).count())
}

fn passage_at(passages: &[Passage], pos: Pos) -> Option<usize> {
    let index = passages.partition_point(|it| it.tokens.start <= pos).checked_sub(1)?;
    (pos < passages[index].tokens.end).then_some(index)
}

struct Tracer<'a> {
    function: &'a Function,
    passages: &'a [Passage],
    /// In the order of the text.
    traces: Vec<Trace>,
}

impl Tracer<'_> {
    fn item<T>(&mut self, item: &T, pos: Pos) {
        let (passage, own) = (passage_at(self.passages, pos), key(item));
        self.traces.extend(passage.map(|passage| Trace {
            passage,
            own,
            outer: own,
            holds_others: false,
            is_in_heading: true,
        }));
    }

    fn block(&mut self, block: &[Stmt], mut outer: Option<Key>) {
        for statement in block {
            let (own, outer) = (key(statement), outer.take().unwrap_or(key(statement)));
            let (inner, is_ours) = (blocks(statement), self.is_ours(statement));
            let wanted = match statement.kind {
                StmtKind::Block(_) => PassageKind::Opening,
                _ => PassageKind::Statement,
            };
            let passage = passage_at(self.passages, statement.pos);
            if let Some(passage) =
                passage.filter(|it| !is_ours && self.passages[*it].kind == wanted)
            {
                self.traces.push(Trace {
                    passage,
                    own,
                    outer,
                    holds_others: !inner.is_empty(),
                    is_in_heading: false,
                });
            }
            // What a loop starts with is printed in its head.
            let heads = usize::from(matches!(statement.kind, StmtKind::Loop(_)));
            for (index, inner) in inner.into_iter().skip(heads).enumerate() {
                self.block(inner, (is_ours && index == 0).then_some(outer));
            }
        }
    }

    /// Whether a pass made it up, and gave it whatever position was at hand.
    fn is_ours(&self, statement: &Stmt) -> bool {
        let is_unnamed = |local: LocalId| self.function.locals[local].declarator.is_none();
        match &statement.kind {
            StmtKind::Declare(local, value) => {
                is_unnamed(*local) && value.iter().all(|it| matches!(it.kind, ExprKind::Int(_)))
            }
            StmtKind::If { condition, .. } => {
                let flag =
                    if let ExprKind::Unary(_, it) = &condition.kind { it } else { condition };
                matches!(flag.kind, ExprKind::Local(local) if is_unnamed(local))
            }
            StmtKind::Loop(parts) => parts.is_over_threads(),
            StmtKind::Block(_) => passage_at(self.passages, statement.pos)
                .is_none_or(|it| self.passages[it].kind != PassageKind::Opening),
            _ => false,
        }
    }
}

/// The most traces that are in the source's order. The others are code that a pass has moved.
fn longest_ascent(traces: &[Trace]) -> Vec<Trace> {
    // For each length, the index at which the best ascent of that length ends.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (index, trace) in traces.iter().enumerate() {
        let length = ends.partition_point(|it| traces[*it].passage <= trace.passage);
        before.push(length.checked_sub(1).map(|it| ends[it]));
        ends.splice(length..ends.len().min(length + 1), [index]);
    }
    let backwards = std::iter::successors(ends.last().copied(), |it| before[*it]);
    let mut ascent: Vec<Trace> = backwards.map(|it| traces[it]).collect();
    ascent.reverse();
    ascent
}

impl Printer<'_> {
    /// A C++ signature or type. Its later lines are indented, and start after commas.
    pub fn cpp_comment(&self, text: &str) -> String {
        if !self.program.options.is_readable {
            return self.comment(text, 0);
        }
        let (mut lines, parts) = (Vec::<String>::new(), text.split_inclusive(", "));
        for part in parts.flat_map(|part| {
            part.split_inclusive(move |it| it == '(' || it == '<' && part.len() > LINE_WIDTH / 2)
        }) {
            match lines.last_mut() {
                Some(line) if line.len() + part.trim_end().len() <= room(0, LINE_WIDTH) => {
                    *line += part
                }
                Some(_) => lines.push(format!("{INDENT}{part}")),
                None => lines.push(part.to_owned()),
            }
        }
        lines.iter().map(|it| comment(it, 0, LINE_WIDTH)).collect()
    }

    /// Any text as line comments.
    pub fn comment(&self, text: &str, depth: usize) -> String {
        let width = if self.program.options.is_readable { LINE_WIDTH } else { usize::MAX };
        text.lines().map(|line| comment(line, depth, width)).collect()
    }

    pub fn noted_line(&self, notes: Option<&Notes>, depth: usize, text: &str, out: &mut String) {
        self.remarks(notes.map_or(&[], |it| &it.above), depth, out);
        let start = out.len();
        line(depth, text, out);
        beside(notes.and_then(|it| it.beside.as_ref()), start, depth, out);
    }

    /// No blank line starts a block, or follows another.
    pub fn remarks(&self, remarks: &[Remark], depth: usize, out: &mut String) {
        let mut carried = String::new();
        for (index, remark) in remarks.iter().enumerate() {
            match remark {
                Remark::Comment(text) => {
                    let text = std::mem::take(&mut carried) + text;
                    let mut lines = pieces(&text, room(depth, LINE_WIDTH));
                    // The end of a sentence's line that is too long starts its next line.
                    let goes_on = matches!(remarks.get(index + 1), Some(Remark::Comment(next)) if next.starts_with(char::is_lowercase));
                    if goes_on && lines.len() > 1 {
                        carried = lines.pop().unwrap_or_default() + " ";
                    }
                    out.extend(lines.iter().map(|it| comment_line(it, depth)));
                }
                Remark::Blank => {
                    let last = out.lines().next_back().unwrap_or_default().trim_start();
                    let code = last.split(" // ").next().unwrap_or_default();
                    let opens = !last.starts_with("//") && code.ends_with(['{', '(', ':']);
                    out.extend((!last.is_empty() && !opens).then_some('\n'));
                }
            }
        }
    }
}

/// Ends the last line of `out` with a comment. If there is no room, it goes on a line at `start`.
pub fn beside(text: Option<&String>, start: usize, depth: usize, out: &mut String) {
    let Some(text) = text.filter(|it| !it.is_empty()) else { return };
    let (own, last) = (comment(text, 0, usize::MAX), out.lines().next_back().unwrap_or_default());
    if last.len() + own.chars().count() <= LINE_WIDTH {
        out.pop();
        *out += &format!(" {own}");
    } else {
        out.insert_str(start, &comment(text, depth, LINE_WIDTH));
    }
}

/// One line of any text, as line comments.
fn comment(text: &str, depth: usize, width: usize) -> String {
    pieces(text, room(depth, width)).iter().map(|it| comment_line(it, depth)).collect()
}

fn room(depth: usize, width: usize) -> usize {
    width.saturating_sub(depth * INDENT.len() + "// ".len()).max(LINE_WIDTH / 4)
}

/// Breaks a text at spaces, and takes out whatever might end a line. A rule is cut short.
fn pieces(text: &str, room: usize) -> Vec<String> {
    let text = text.replace('\t', INDENT).replace(char::is_control, " ");
    let (mut rest, mut pieces) = (text.trim_end(), Vec::new());
    if rest.bytes().all(|it| b"-=*#~_".contains(&it)) {
        rest = &rest[..rest.len().min(room)];
    }
    while pieces.is_empty() || !rest.is_empty() {
        let margin = rest.len() - rest.trim_start().len();
        let limit = rest.char_indices().nth(room).map(|it| it.0).filter(|it| *it > margin);
        let end = limit.and_then(|limit| {
            let before = rest[..limit].rfind(' ').filter(|it| *it > margin);
            let fits = rest[limit..].starts_with(' ').then_some(limit);
            fits.or(before).or_else(|| Some(limit + rest[limit..].find(' ')?))
        });
        let (line, after) = rest.split_at(end.unwrap_or(rest.len()));
        pieces.push(line.trim_end().to_owned());
        rest = after.trim_start();
    }
    pieces
}

/// It cannot continue onto the next line.
fn comment_line(piece: &str, depth: usize) -> String {
    let guard = if piece.ends_with('\\') || piece.ends_with("??/") { " ." } else { "" };
    let space = if piece.is_empty() { "" } else { " " };
    format!("{}//{space}{piece}{guard}\n", INDENT.repeat(depth))
}

#[cfg(test)]
mod tests {
    use super::comment;

    #[test]
    fn a_comment_never_swallows_the_next_line() {
        let lines = ["path\\ ", "", "what??/\r", "one\rtwo"].map(|it| comment(it, 0, 100));
        assert_eq!(lines.concat(), "// path\\ .\n//\n// what??/ .\n// one two\n");
        let long = format!("{}\\ {}", "a".repeat(30), "é".repeat(30));
        assert_eq!(
            comment(&long, 0, 40),
            format!("// {}\\ .\n// {}\n", "a".repeat(30), "é".repeat(30))
        );
    }
}
