//! Finds a token in the file that it came from. Preprocessing keeps lines, and loses columns.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::front::token::{Pos, Tokens};

/// The lines of the files that a unit's tokens name, each read when it is first asked for.
pub struct Sources<'a> {
    pub tokens: &'a Tokens,
    files: FxHashMap<u32, Rc<[String]>>,
}

/// A line of a file, and the bytes of it that gave a token.
pub struct Located {
    pub line: String,
    pub range: Range<usize>,
}

impl<'a> Sources<'a> {
    pub fn new(tokens: &'a Tokens) -> Self {
        Self { tokens, files: FxHashMap::default() }
    }

    /// The lines of the file that holds `pos`, up to and with its own.
    pub fn lines_to(&mut self, pos: Pos) -> Option<&[String]> {
        let token = &self.tokens[pos];
        let path = &self.tokens.files[token.file as usize].path;
        let lines = self.files.entry(token.file).or_insert_with(|| read_lines(path).into());
        lines.get(..token.line as usize).filter(|lines| !lines.is_empty())
    }

    /// Where the token stands or, if a macro made it, where that macro does.
    pub fn locate(&mut self, pos: Pos) -> Option<Located> {
        let tokens = self.tokens;
        let line = self.lines_to(pos)?.last()?.clone();
        let shares_line = |&other: &Pos| {
            (tokens[other].file, tokens[other].line) == (tokens[pos].file, tokens[pos].line)
        };
        let text = |pos: Pos| &*tokens[pos].text;
        let mut before: Vec<_> =
            (0..=pos.0).rev().map(Pos).take_while(shares_line).map(text).collect();
        before.reverse();
        let after = (pos.0..tokens.tokens.len() as u32).map(Pos).take_while(shares_line).map(text);
        let range = match match_start(&line, &before) {
            Ok(range) => range,
            Err((from, rest)) => match_end(&line[..], &after.collect::<Vec<_>>())
                .or_else(|| nth_twin(&line, from, rest))
                .unwrap_or_else(|| first_word(&line, from)),
        };
        Some(Located { line, range })
    }
}

/// A file that cannot be read has none.
pub fn read_lines(path: &Path) -> Vec<String> {
    // `#line` may name anything, and a pipe or a device might never end.
    let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    text.trim_start_matches('\u{feff}').lines().map(String::from).collect()
}

/// The place of the last of `texts`, if the line starts with them; or where and with which of
/// them it stops doing so.
fn match_start<'t>(
    line: &str,
    texts: &'t [&'t str],
) -> Result<Range<usize>, (usize, &'t [&'t str])> {
    let mut range = 0..0;
    for (index, text) in texts.iter().enumerate() {
        let start = line.len() - skip_blanks(&line[range.end..]).len();
        if !stands_at(line, start, text) {
            return Err((start, &texts[index..]));
        }
        range = start..start + text.len();
    }
    Ok(range)
}

/// The place of the first of `texts`, if the line ends with them.
fn match_end(line: &str, texts: &[&str]) -> Option<Range<usize>> {
    let mut rest = line.split("//").next()?;
    for text in texts.iter().rev() {
        rest = rest.trim_end().strip_suffix(text)?;
    }
    stands_at(line, rest.len(), texts.first()?).then(|| rest.len()..rest.len() + texts[0].len())
}

/// The token after `from` that is spelled as the last of `texts`, and has as many twins before it.
fn nth_twin(line: &str, from: usize, texts: &[&str]) -> Option<Range<usize>> {
    let wanted = texts.last()?;
    let count = texts.iter().filter(|text| text == &wanted).count();
    let starts = line[from..].match_indices(wanted).map(|(start, _)| from + start);
    let start = starts.filter(|&start| stands_at(line, start, wanted)).take(count).last()?;
    Some(start..start + wanted.len())
}

fn first_word(line: &str, from: usize) -> Range<usize> {
    from..line.len() - line[from..].trim_start_matches(is_word).len()
}

fn skip_blanks(mut text: &str) -> &str {
    while let Some((_, rest)) =
        text.trim_start().strip_prefix("/*").and_then(|t| t.split_once("*/"))
    {
        text = rest;
    }
    text.trim_start()
}

/// Whether `text` stands at `start`, and not as part of a longer word.
fn stands_at(line: &str, start: usize, text: &str) -> bool {
    let joins_before = text.starts_with(is_word) && line[..start].ends_with(is_word);
    let rest = line[start..].strip_prefix(text);
    !joins_before
        && rest.is_some_and(|rest| !(text.ends_with(is_word) && rest.starts_with(is_word)))
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
