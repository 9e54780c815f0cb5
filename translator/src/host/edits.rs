//! Replaces tokens of a preprocessed text, and leaves each of the others on its line.

use std::collections::BTreeMap;

use crate::front::token::{Pos, Span, Tokens};

/// The starts of the pragmas that only nvcc knows, at which a host compiler would warn.
const CUDA_PRAGMAS: &[&str] =
    &["unroll", "nounroll", "nv_", "hd_warning_disable", "diag_", "push ", "pop "];

/// The starts of the pragmas whose effect outlasts the code around them.
const LASTING_PRAGMAS: &[&str] = &["GCC diagnostic", "clang diagnostic", "pack"];

const MAX_PADDING: usize = 256;

pub struct Edits<'t> {
    tokens: &'t Tokens,
    edits: BTreeMap<Pos, Edit>,
}

/// What becomes of one token. None of it holds a line break.
#[derive(Default)]
struct Edit {
    before: String,
    /// An empty one removes the token.
    replacement: Option<String>,
    after: String,
}

impl<'t> Edits<'t> {
    pub fn new(tokens: &'t Tokens) -> Self {
        Self { tokens, edits: BTreeMap::new() }
    }

    pub fn replace(&mut self, pos: Pos, text: impl Into<String>) {
        self.edits.entry(pos).or_default().replacement = Some(text.into());
    }

    /// Removes the tokens, and all that was put around them.
    pub fn remove(&mut self, span: Span) {
        let removal = || Edit { replacement: Some(String::new()), ..Edit::default() };
        self.edits.extend(span.positions().map(|pos| (pos, removal())));
    }

    /// Replaces what lies between the braces of `block`.
    pub fn replace_body(&mut self, block: Span, body: &str) {
        self.remove(Span { start: block.start.next(), end: block.end.previous() });
        self.append(block.start, body);
    }

    pub fn prepend(&mut self, pos: Pos, text: &str) {
        self.edits.entry(pos).or_default().before += &format!(" {text} ");
    }

    pub fn append(&mut self, pos: Pos, text: &str) {
        self.edits.entry(pos).or_default().after += &format!(" {text} ");
    }

    pub fn is_edited(&self, pos: Pos) -> bool {
        self.edits.contains_key(&pos)
    }

    pub fn is_replaced(&self, pos: Pos) -> bool {
        self.replacement(pos).is_some()
    }

    fn replacement(&self, pos: Pos) -> Option<&str> {
        self.edits.get(&pos)?.replacement.as_deref()
    }

    /// The text of `span` as edited so far, on one line.
    pub fn spell(&self, span: Span) -> String {
        let mut text = String::new();
        for pos in span.positions() {
            if !self.tokens[pos.previous()].touches(&self.tokens[pos]) {
                text.push(' ');
            }
            let (own, edit) = (self.tokens.text(pos), self.edits.get(&pos));
            match edit {
                Some(edit) => text.extend([
                    &edit.before,
                    edit.replacement.as_deref().unwrap_or(own),
                    &edit.after,
                ]),
                None => text.push_str(own),
            }
        }
        text
    }

    pub fn apply(&self, text: &[u8]) -> Vec<u8> {
        let mut output = Vec::with_capacity(text.len());
        let mut edits = self.edits.iter().peekable();
        let mut copied = 0;
        for (index, token) in self.tokens.tokens.iter().enumerate() {
            let (start, end) = (token.offset as usize, (token.offset + token.length) as usize);
            // What was appended to the tokens is no part of the text.
            let Some(original) = text.get(start..end) else { break };
            let pos = Pos(index as u32);
            let gap = &text[copied..start];
            if gap.contains(&b'#') {
                let is_orphaned =
                    self.replacement(pos) == Some("") && self.is_edited(pos.previous());
                copy_directives(gap, is_orphaned, &mut output);
            } else {
                output.extend(gap);
            }
            match edits.next_if(|&(&edited, _)| edited == pos) {
                Some((_, edit)) => edit.write(original, &mut output),
                None => output.extend(original),
            }
            copied = end;
        }
        output
    }
}

/// Copies the lines between two tokens. An orphaned pragma has lost the statement that it marks.
fn copy_directives(gap: &[u8], is_orphaned: bool, output: &mut Vec<u8>) {
    for line in gap.split_inclusive(|&byte| byte == b'\n') {
        let is_dropped = line.trim_ascii().strip_prefix(b"#pragma").is_some_and(|pragma| {
            let pragma = [pragma.trim_ascii_start(), b" "].concat();
            let is_among =
                |starts: &[&str]| starts.iter().any(|s| pragma.starts_with(s.as_bytes()));
            is_among(CUDA_PRAGMAS) || is_orphaned && !is_among(LASTING_PRAGMAS)
        });
        output.extend(if is_dropped { b"\n" } else { line });
    }
}

impl Edit {
    /// Keeps the columns after a token where it can, and the lines after a raw string.
    fn write(&self, original: &[u8], output: &mut Vec<u8>) {
        output.extend(self.before.bytes());
        if let Some(replacement) = &self.replacement {
            output.extend(format!("{replacement:0$}", original.len().min(MAX_PADDING)).bytes());
            output.extend(original.iter().filter(|&&byte| byte == b'\n'));
        } else {
            output.extend(original);
        }
        output.extend(self.after.bytes());
    }
}
