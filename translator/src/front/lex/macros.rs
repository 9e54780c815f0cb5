//! Expands macros in the count of `#pragma unroll`, which the preprocessor leaves as written.

use rustc_hash::FxHashMap;

use super::scan;

/// The most tokens that one expansion may look at, and the deepest that it may nest.
const MAX_STEPS: usize = 4096;
const MAX_DEPTH: usize = 64;

/// The macros in force, as `-dD` lists them: each name, and all that follows it on its line.
#[derive(Default)]
pub struct Macros<'a>(FxHashMap<&'a [u8], &'a [u8]>);

impl<'a> Macros<'a> {
    pub fn define(&mut self, definition: &'a [u8]) {
        let (name, rest) = definition.split_at(scan::word(definition));
        self.0.insert(name, rest);
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.0.remove(name.trim_ascii());
    }

    /// `text` with its macros expanded, unless that takes `#`, `##`, `...` or too many steps.
    pub fn expand(&self, text: &'a [u8]) -> Option<Vec<u8>> {
        let mut expansion = Expansion { macros: self, active: Vec::new(), steps: 0 };
        Some(expansion.expand(&split(text), 0)?.join(&b' '))
    }
}

/// The tokens of a line. Operators that start with `>` stay whole, since spaces will part the rest.
pub fn split(mut text: &[u8]) -> Vec<&[u8]> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_ascii_start();
        let length = match text {
            [] => return tokens,
            [b'>', b'>' | b'=', ..] => 2,
            _ => scan::token(text).1,
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
}

type Line<'a> = Vec<&'a [u8]>;

struct Expansion<'m, 'a> {
    macros: &'m Macros<'a>,
    /// The macros being expanded, which stand for themselves.
    active: Line<'a>,
    steps: usize,
}

impl<'a> Expansion<'_, 'a> {
    fn expand(&mut self, mut tokens: &[&'a [u8]], depth: usize) -> Option<Line<'a>> {
        self.steps += tokens.len();
        if self.steps > MAX_STEPS || depth > MAX_DEPTH {
            return None;
        }
        let mut output = Vec::new();
        while let Some(&name) = tokens.split_off_first() {
            let definition = self.macros.0.get(name).filter(|_| !self.active.contains(&name));
            let body = match definition {
                _ if matches!(name, b"#" | b"##") => return None,
                Some(text) if !text.starts_with(b"(") => split(text),
                Some(text) if matches!(tokens, [b"(", ..]) => {
                    self.call(text, &mut tokens, depth)?
                }
                _ => {
                    output.push(name);
                    continue;
                }
            };
            self.active.push(name);
            output.extend(self.expand(&body, depth + 1)?);
            self.active.pop();
        }
        Some(output)
    }

    /// The body of a function-like macro, with the arguments that `tokens` starts with.
    fn call(&mut self, text: &'a [u8], tokens: &mut &[&'a [u8]], depth: usize) -> Option<Line<'a>> {
        let definition = split(text);
        let mut body = definition.as_slice();
        let (parameters, arguments) = (take_list(&mut body)?, take_list(tokens)?);
        if parameters.len() != arguments.len() || parameters.iter().flatten().any(|t| t == b"...") {
            return None;
        }
        let mut output = Vec::new();
        for &token in body {
            match parameters.iter().position(|parameter| parameter == &[token]) {
                Some(index) => output.extend(self.expand(&arguments[index], depth + 1)?),
                None => output.push(token),
            }
        }
        Some(output)
    }
}

/// Takes `(a, b)` off the front of `tokens`.
fn take_list<'a>(tokens: &mut &[&'a [u8]]) -> Option<Vec<Line<'a>>> {
    let (mut list, mut element, mut depth) = (Vec::new(), Vec::new(), 0);
    tokens.split_off_first();
    loop {
        let token = *tokens.split_off_first()?;
        if depth == 0 && matches!(token, b"," | b")") {
            list.push(std::mem::take(&mut element));
            if token == b")" {
                return Some(list);
            }
        } else {
            depth += i32::from(token == b"(") - i32::from(token == b")");
            element.push(token);
        }
    }
}
