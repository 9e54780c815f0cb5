//! Moves whole lines of preprocessed text. Line markers keep each token at its file and line.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use crate::front::token::{Pos, Span, Tokens};

pub struct Splices<'a> {
    text: &'a [u8],
    tokens: &'a Tokens,
    /// Bytes of the text, none in two ranges, and what takes their place.
    splices: Vec<(Range<usize>, Vec<u8>)>,
}

impl<'a> Splices<'a> {
    pub fn new(text: &'a [u8], tokens: &'a Tokens) -> Self {
        Self { text, tokens, splices: Vec::new() }
    }

    /// The same text, with no splices.
    pub fn fresh(&self) -> Self {
        Self::new(self.text, self.tokens)
    }

    /// Puts `text` before the token at `pos`, and after what was put there earlier.
    pub fn insert(&mut self, pos: Pos, mut text: Vec<u8>) {
        let offset = self.tokens[pos].offset as usize;
        text.extend(self.marker(pos));
        self.splices.push((offset..offset, text));
    }

    pub fn replace(&mut self, span: Span, mut text: Vec<u8>) {
        let range = self.range(span);
        text.insert(0, b' ');
        if self.text[range.clone()].contains(&b'\n') {
            text.extend(self.marker(span.end.previous()));
        }
        self.splices.push((range, text));
    }

    /// Says that what follows is on the line of `pos`.
    pub fn marker(&self, pos: Pos) -> Vec<u8> {
        let token = &self.tokens[pos];
        let file = &self.tokens.files[token.file as usize];
        let mut marker = format!("\n# {} \"", token.line).into_bytes();
        for &byte in file.path.as_os_str().as_bytes() {
            match byte {
                b'"' | b'\\' | b'\n' | b'\r' => marker.extend(byte.escape_ascii()),
                _ => marker.push(byte),
            }
        }
        marker.extend(if file.is_system { "\" 3\n" } else { "\"\n" }.bytes());
        marker
    }

    /// The spliced text of `span`, which holds every splice, to stand anywhere.
    pub fn copy(self, span: Span) -> Vec<u8> {
        let (marker, range) = (self.marker(span.start), self.range(span));
        [marker, self.apply_within(range)].concat()
    }

    pub fn apply(self) -> Vec<u8> {
        let whole = 0..self.text.len();
        self.apply_within(whole)
    }

    fn apply_within(mut self, whole: Range<usize>) -> Vec<u8> {
        self.splices.sort_by_key(|(range, _)| range.start);
        let (mut output, mut copied) = (Vec::new(), whole.start);
        for (range, text) in self.splices {
            // A lambda in the captures of another is copied with them, and is no splice of its own.
            if range.start >= copied && range.end <= whole.end {
                output.extend(&self.text[copied..range.start]);
                output.extend(text);
                copied = range.end;
            }
        }
        output.extend(&self.text[copied..whole.end]);
        output
    }

    fn range(&self, span: Span) -> Range<usize> {
        let last = &self.tokens[span.end.previous()];
        self.tokens[span.start].offset as usize..(last.offset + last.length) as usize
    }
}
