//! The `#` lines that preprocessing leaves: line markers, macro definitions and pragmas.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use rustc_hash::FxHashMap;

use super::macros::{self, Macros};
use super::{Lexer, escape, scan};
use crate::front::token::{Pos, SourceFile};

/// What the directives so far have said.
#[derive(Default)]
pub struct Directives<'a> {
    /// Each file's index, by its quoted path.
    files: FxHashMap<&'a [u8], u32>,
    macros: Macros<'a>,
    /// What `#pragma pack(push)` saved, each with its label if it has one.
    saved_packs: Vec<(Option<&'a [u8]>, Option<u64>)>,
    pub unrolls: Vec<UnrollPragma>,
}

pub struct UnrollPragma {
    /// The token after it.
    pub target: Pos,
    /// With its macros expanded; empty if it has none.
    pub count: Vec<u8>,
    pub file: u32,
    pub line: u32,
}

impl<'a> Lexer<'a, '_> {
    /// Obeys the line `text`, which follows a `#`.
    pub(super) fn directive(&mut self, text: &'a [u8]) {
        match first_word(text) {
            (b"define", rest) => self.directives.macros.define(rest),
            (b"undef", rest) => self.directives.macros.undefine(rest),
            (b"pragma", rest) => self.pragma(rest),
            (b"line", rest) => self.line_marker(rest),
            _ => self.line_marker(text),
        }
    }

    /// `12 "path" flags`
    fn line_marker(&mut self, text: &'a [u8]) {
        let (digits, rest) = first_word(text);
        let Some(line) = decimal::<u32>(digits) else { return };
        // The marker's own line has yet to end.
        self.line = line.wrapping_sub(1);
        let Some(length) = rest.starts_with(b"\"").then(|| scan::escaped(rest)).flatten() else {
            return;
        };
        let (path, flags) = (&rest[1..length - 1], &rest[length..]);
        // Only the first marker counts: GCC also flags a user's line where a system macro expands.
        self.file = *self.directives.files.entry(path).or_insert_with(|| {
            let path = OsString::from_vec(escape::unescape(path)).into();
            self.output.files.push(SourceFile { path, is_system: flags.contains(&b'3') });
            self.output.files.len() as u32 - 1
        });
    }

    fn pragma(&mut self, text: &'a [u8]) {
        match first_word(text) {
            (b"unroll", count) => self.unroll(count),
            (b"nounroll", _) => self.unroll(b"1"),
            (b"pack", arguments) => self.pack(arguments),
            _ => {}
        }
    }

    /// The pragma is a hint, so one whose count cannot be expanded is left out.
    fn unroll(&mut self, count: &'a [u8]) {
        if let Some(count) = self.directives.macros.expand(count) {
            let (target, file, line) = (self.next_pos(), self.current_file(), self.line);
            self.directives.unrolls.push(UnrollPragma { target, count, file, line });
        }
    }

    /// `()`, `(n)`, `(push[, label][, n])` or `(pop[, label])`
    fn pack(&mut self, text: &'a [u8]) {
        let mut words = macros::split(text);
        words.retain(|word| scan::word(word) > 0);
        let size = words.iter().find_map(|word| decimal::<u64>(word));
        let label = words.iter().skip(1).copied().find(|word| !word[0].is_ascii_digit());
        let current = self.output.pack_at(self.next_pos());
        let saved = &mut self.directives.saved_packs;
        let value = match words.first().copied() {
            None => None,
            Some(b"push") => {
                saved.push((label, current));
                size.or(current)
            }
            Some(b"pop") => {
                let labelled =
                    saved.iter().rposition(|&(name, _)| label.is_some() && name == label);
                saved.truncate(labelled.map_or(saved.len(), |index| index + 1));
                saved.pop().map_or(current, |(_, value)| value)
            }
            Some(_) => size.or(current),
        };
        let start = self.next_pos();
        self.output.packs.push((start, value.filter(|&size| size != 0)));
    }
}

pub(super) fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(scan::word(text));
    (word, rest.trim_ascii_start())
}

fn decimal<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}
