//! Reads a file as its author wrote it, for what preprocessing loses: comments, blank lines, and
//! the names of macros.

use super::scan;

/// Lines count from 1.
#[derive(Default)]
pub struct Source<'a> {
    /// The tokens outside directives, each with its line.
    pub(super) tokens: Vec<(u32, &'a [u8])>,
    /// Those outside directives, in order.
    comments: Vec<Comment<'a>>,
    lines: Vec<Line>,
    /// For each group of an `#if`, the group that holds it. The whole file is group 0.
    parents: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    pub is_blank: bool,
    pub is_directive: bool,
    /// The innermost group of an `#if` that holds it.
    pub group: usize,
}

pub struct Comment<'a> {
    /// Where it starts.
    pub line: u32,
    /// With its markers.
    text: &'a str,
    pub follows_code: bool,
    pub precedes_code: bool,
}

impl<'a> Source<'a> {
    /// The text's lines end in `\n` alone.
    pub fn new(text: &'a str) -> Self {
        let mut source = Self { parents: vec![0], ..Self::default() };
        let blank = |group| Line { is_blank: true, is_directive: false, group };
        let (mut offset, mut current, mut has_code) = (0, blank(0), false);
        while let rest @ [first, ..] = &text.as_bytes()[offset..] {
            let line = source.lines.len() as u32 + 1;
            let length = match rest {
                [b'\n', ..] => {
                    source.lines.push(current);
                    (offset, current, has_code) = (offset + 1, blank(current.group), false);
                    continue;
                }
                _ if first.is_ascii_whitespace() => {
                    offset += 1;
                    continue;
                }
                [b'\\', b'\n', ..] => 2,
                [b'/', b'/' | b'*', ..] => {
                    let text = comment(&text[offset..]);
                    let found =
                        Comment { line, text, follows_code: has_code, precedes_code: false };
                    source.comments.extend((!current.is_directive).then_some(found));
                    text.len()
                }
                [b'#', after @ ..] if !has_code && !current.is_directive => {
                    current.is_directive = true;
                    current.group = source.group_after(after, current.group);
                    1
                }
                _ => {
                    let token = &rest[..scan::token(rest).1];
                    source.tokens.extend((!current.is_directive).then_some((line, token)));
                    if let Some(before) = source.comments.last_mut().filter(|it| it.line == line) {
                        before.precedes_code = true;
                    }
                    has_code = true;
                    token.len()
                }
            };
            current.is_blank = false;
            let breaks = rest[..length].iter().filter(|byte| **byte == b'\n');
            source.lines.extend(breaks.map(|_| current));
            offset += length;
        }
        source.lines.push(current);
        source
    }

    fn group_after(&mut self, directive: &[u8], group: usize) -> usize {
        let directive = directive.trim_ascii_start();
        let parent = match &directive[..scan::word(directive)] {
            b"if" | b"ifdef" | b"ifndef" => group,
            b"else" | b"elif" | b"elifdef" | b"elifndef" => self.parents[group],
            b"endif" => return self.parents[group],
            _ => return group,
        };
        self.parents.push(parent);
        self.parents.len() - 1
    }

    pub fn line(&self, number: u32) -> Option<Line> {
        self.lines.get(number.checked_sub(1)? as usize).copied()
    }

    /// Whether a group is, or holds, the one that a line stands in.
    pub fn holds(&self, group: usize, line: u32) -> bool {
        let outwards = |inner: &usize| (*inner > 0).then(|| self.parents[*inner]);
        std::iter::successors(self.line(line).map(|it| it.group), outwards).any(|it| it == group)
    }

    /// The comments that start on a line.
    pub fn comments_on(&self, line: u32) -> impl Iterator<Item = &Comment<'a>> {
        let first = self.comments.partition_point(|it| it.line < line);
        self.comments[first..].iter().take_while(move |it| it.line == line)
    }
}

/// The comment that `text` starts with. A backslash carries a `//` on to the next line.
fn comment(text: &str) -> &str {
    let end = if let Some(block) = text.strip_prefix("/*") {
        block.find("*/").map(|start| start + 4)
    } else {
        let mut ends = text.match_indices('\n').map(|(end, _)| end);
        ends.find(|end| !text[..*end].trim_end_matches([' ', '\t']).ends_with('\\'))
    };
    &text[..end.unwrap_or(text.len())]
}

impl Comment<'_> {
    /// Its lines, without the markers, and without the margin that a `/* */` has.
    pub fn lines(&self) -> Vec<String> {
        let tidy = |line: &str| line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned();
        let Some(block) = self.text.strip_prefix("/*") else {
            return self
                .text
                .trim_start_matches('/')
                .lines()
                .map(tidy)
                .chain(self.bare())
                .collect();
        };
        let block = block.strip_suffix("*/").unwrap_or(block).trim_matches('*');
        let mut lines: Vec<&str> = block.trim_end().lines().collect();
        if let Some((_, rest)) = lines.split_first_mut() {
            let filled = || rest.iter().filter(|it| !it.trim().is_empty());
            let has_stars = filled().all(|it| it.trim_start().starts_with('*'));
            let margin = filled().map(|it| it.len() - it.trim_ascii_start().len()).min();
            for line in rest {
                *line = match line.trim_start().strip_prefix('*').filter(|_| has_stars) {
                    Some(after) => after,
                    None => line.get(margin.unwrap_or(0)..).unwrap_or(""),
                };
            }
        }
        lines.into_iter().skip_while(|it| it.trim().is_empty()).map(tidy).collect()
    }

    /// Slashes alone are one empty line.
    fn bare(&self) -> Option<String> {
        self.text.bytes().all(|it| it == b'/').then(String::new)
    }
}
