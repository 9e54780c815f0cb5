//! Breaks a long line where the printer has marked that it may.
//!
//! The marks are control characters, which no name or literal holds. A group takes as many of its
//! parts on each line as fit, so an inner group breaks only if it is too long for a line of its own.

use super::{INDENT, LINE_WIDTH, Printer};

/// Starts a group whose later lines are indented.
const GROUP: char = '\x01';
/// Starts a group whose later lines start below its first part, if that leaves them room.
const ALIGNED: char = '\x02';
const END: char = '\x03';
/// A space or a new line.
const SPACE: char = '\x04';
/// Nothing or a new line.
const JOINT: char = '\x05';
/// The same as `SPACE`, but a call or a list that is too long for any line starts on this one.
const LAST_RESORT: char = '\x06';

const FURTHEST_ALIGNMENT: usize = 48;
/// A longer part starts a line if the part before it took several.
const SHORT_PART: usize = 12;

pub fn is_mark(letter: char) -> bool {
    (GROUP..=LAST_RESORT).contains(&letter)
}

impl Printer<'_> {
    fn mark(&self, mark: char) -> Option<char> {
        match mark {
            _ if self.program.options.is_readable => Some(mark),
            SPACE | LAST_RESORT => Some(' '),
            _ => None,
        }
    }

    fn grouped(&self, start: char, mut text: String) -> String {
        if self.program.options.is_readable {
            text.insert(0, start);
            text.push(END);
        }
        text
    }

    pub fn group(&self, text: String) -> String {
        self.grouped(GROUP, text)
    }

    /// Two texts with a space between them, at which the group around them may break.
    pub fn spaced(&self, mut first: String, second: &str) -> String {
        first.extend(self.mark(SPACE));
        first + second
    }

    /// The same without the space.
    pub fn joined(&self, mut first: String, second: &str) -> String {
        first.extend(self.mark(JOINT));
        first + second
    }

    /// `open`, the items with commas, and `close`.
    pub fn listed(
        &self,
        open: &str,
        items: impl IntoIterator<Item = String>,
        close: &str,
    ) -> String {
        let mut text = String::from(open);
        text.extend(self.mark(GROUP));
        for (index, item) in items.into_iter().enumerate() {
            text.extend((index > 0).then_some(','));
            text.extend(self.mark(if index > 0 { SPACE } else { JOINT }));
            text += &item;
        }
        text.extend(self.mark(END));
        text + close
    }

    /// `head` ends with an assignment's operator.
    pub fn assigned(&self, mut head: String, value: &str) -> String {
        head.extend(self.mark(GROUP).into_iter().chain(self.mark(LAST_RESORT)));
        head += value;
        head.extend(self.mark(END));
        head
    }
}

pub fn bracketed(text: &str) -> String {
    enclosed('(', text, ')')
}

pub fn enclosed(open: char, text: &str, close: char) -> String {
    match text.strip_prefix(GROUP) {
        Some(rest) => format!("{open}{ALIGNED}{rest}{close}"),
        None => format!("{open}{text}{close}"),
    }
}

/// A text that is one group, without the marks that make it so.
pub fn ungrouped(mut text: String) -> String {
    if text.starts_with(GROUP) {
        text.pop();
        text.remove(0);
    }
    text
}

pub fn flat_width(text: &str) -> usize {
    text.chars().filter(|it| !matches!(*it, GROUP | ALIGNED | END | JOINT)).count()
}

/// Appends a line, or several.
pub fn line(depth: usize, text: &str, out: &mut String) {
    out.extend(std::iter::repeat_n(INDENT, depth));
    if text.bytes().any(|it| is_mark(it.into())) {
        lay_out(depth * INDENT.len(), text, out);
    } else {
        *out += text;
    }
    out.push('\n');
}

fn lay_out(margin: usize, text: &str, out: &mut String) {
    let (mut column, mut line_start) = (margin, margin);
    // For each open group, where its later lines start, and on which line its last part did.
    let mut groups: Vec<(usize, usize)> = Vec::new();
    let mut lines = 0;
    for (index, letter) in text.char_indices() {
        match letter {
            ALIGNED if column <= FURTHEST_ALIGNMENT.max(line_start + INDENT.len()) => {
                groups.push((column, lines))
            }
            GROUP if column == line_start && text[..index].ends_with(LAST_RESORT) => {
                groups.push((column, lines))
            }
            GROUP | ALIGNED => groups.push((line_start + INDENT.len(), lines)),
            END => _ = groups.pop(),
            SPACE | JOINT | LAST_RESORT => {
                let Some((start, part_line)) = groups.last_mut() else { continue };
                let (gap, rest) = (usize::from(letter != JOINT), &text[index + 1..]);
                let fits = |from: usize, width: usize| from + width <= LINE_WIDTH;
                let (part, first_piece) = (width(rest, false), width(rest, true));
                let breaks = match letter {
                    SPACE if *part_line < lines && part > SHORT_PART => true,
                    _ if fits(column + gap, part) || *start >= column + gap => false,
                    LAST_RESORT => {
                        rest.strip_prefix(GROUP)
                            .is_some_and(|it| !fits(column + gap, width(it, false)))
                            || fits(*start, part)
                            || !fits(column + gap, first_piece)
                    }
                    _ => true,
                };
                if breaks {
                    *out += &format!("\n{:start$}", "", start = *start);
                    (column, line_start, lines) = (*start, *start, lines + 1);
                } else {
                    out.extend((gap > 0).then_some(' '));
                    column += gap;
                }
                *part_line = lines;
            }
            _ => {
                out.push(letter);
                column += 1;
            }
        }
    }
}

/// How much must follow on the line: up to the next break of the group at hand or of one around it,
/// or with `is_first_piece` up to any break. It stops counting past a line's width.
fn width(text: &str, is_first_piece: bool) -> usize {
    let (mut width, mut depth, mut has_ended) = (0, 0, false);
    for letter in text.chars() {
        match letter {
            _ if width > LINE_WIDTH => break,
            GROUP | ALIGNED => depth += 1,
            END if depth == 0 => has_ended = true,
            END => depth -= 1,
            SPACE | JOINT | LAST_RESORT if depth == 0 || has_ended || is_first_piece => break,
            JOINT => {}
            _ => width += 1,
        }
    }
    width
}
