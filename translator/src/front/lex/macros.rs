//! Expands macros: in the count of `#pragma unroll`, which the preprocessor leaves as written, and
//! to learn which macro made a token.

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
        let traced = self.trace(&split(text)).filter(|it| it.is_exact)?;
        Some(traced.pieces.iter().map(|it| it.text).collect::<Vec<_>>().join(&b' '))
    }

    /// Expands some tokens as well as it can, unless that takes too many steps.
    pub fn trace(&self, tokens: &[&'a [u8]]) -> Option<Traced<'a>> {
        let (active, origins) = Default::default();
        let mut expansion = Expansion { macros: self, active, steps: 0, origins, is_exact: true };
        let pieces = expansion.expand(&from(None, tokens.to_vec()), 0)?;
        Some(Traced { pieces, origins: expansion.origins, is_exact: expansion.is_exact })
    }
}

pub struct Traced<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub origins: Vec<Origin<'a>>,
    is_exact: bool,
}

/// A token, and the index of the innermost origin that made it.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a [u8],
    pub origin: Option<usize>,
}

/// One expansion of a macro without parameters.
pub struct Origin<'a> {
    pub name: &'a [u8],
    pub within: Option<usize>,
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

type Line<'a> = Vec<Piece<'a>>;

fn from(origin: Option<usize>, tokens: Vec<&[u8]>) -> Line<'_> {
    tokens.into_iter().map(|text| Piece { text, origin }).collect()
}

struct Expansion<'m, 'a> {
    macros: &'m Macros<'a>,
    /// The macros being expanded, which stand for themselves.
    active: Vec<&'a [u8]>,
    steps: usize,
    origins: Vec<Origin<'a>>,
    /// It has met no `#`, no `##`, and no call that it had to leave.
    is_exact: bool,
}

impl<'a> Expansion<'_, 'a> {
    fn expand(&mut self, mut tokens: &[Piece<'a>], depth: usize) -> Option<Line<'a>> {
        self.steps += tokens.len();
        if self.steps > MAX_STEPS || depth > MAX_DEPTH {
            return None;
        }
        let mut output = Vec::new();
        while let Some(&piece @ Piece { text: name, origin }) = tokens.split_off_first() {
            self.is_exact &= !matches!(name, b"#" | b"##");
            let body = match self.macros.0.get(name).filter(|_| !self.active.contains(&name)) {
                Some(text) if !text.starts_with(b"(") => {
                    self.origins.push(Origin { name, within: origin });
                    Some(from(Some(self.origins.len() - 1), split(text)))
                }
                Some(text) if tokens.first().is_some_and(|it| it.text == b"(") => {
                    let body = self.call(&from(origin, split(text)), &mut tokens, depth);
                    self.is_exact &= body.is_some();
                    body
                }
                _ => None,
            };
            let Some(body) = body else {
                output.push(piece);
                continue;
            };
            self.active.push(name);
            let expanded = self.expand(&body, depth + 1);
            self.active.pop();
            output.extend(expanded?);
        }
        Some(output)
    }

    /// The body of a function-like macro, with the arguments that it takes off `tokens`.
    fn call(
        &mut self,
        mut body: &[Piece<'a>],
        tokens: &mut &[Piece<'a>],
        depth: usize,
    ) -> Option<Line<'a>> {
        let mut rest = *tokens;
        let (parameters, arguments) = (take_list(&mut body)?, take_list(&mut rest)?);
        let is_variadic = parameters.iter().flatten().any(|it| it.text == b"...");
        if parameters.len() != arguments.len() || is_variadic {
            return None;
        }
        let mut output = Vec::new();
        for &piece in body {
            let is_it = |it: &Line| matches!(it[..], [only] if only.text == piece.text);
            match parameters.iter().position(is_it) {
                Some(index) => output.extend(self.expand(&arguments[index], depth + 1)?),
                None => output.push(piece),
            }
        }
        *tokens = rest;
        Some(output)
    }
}

/// Takes `(a, b)` off the front of `tokens`.
fn take_list<'a>(tokens: &mut &[Piece<'a>]) -> Option<Vec<Line<'a>>> {
    let (mut list, mut element, mut depth) = (Vec::new(), Vec::new(), 0);
    tokens.split_off_first();
    loop {
        let piece = *tokens.split_off_first()?;
        if depth == 0 && matches!(piece.text, b"," | b")") {
            list.push(std::mem::take(&mut element));
            if piece.text == b")" {
                return Some(list);
            }
        } else {
            depth += i32::from(piece.text == b"(") - i32::from(piece.text == b")");
            element.push(piece);
        }
    }
}
