//! Edits host code until it compiles, so that the porting report learns what it launches.
//!
//! Each round reads the compiler's errors. A name that is not declared gets a *stand-in*: a type or
//! an object that takes nearly any use, but is never a constant. Once every such name has one, what
//! still fails is cut out.
//!
//! ```text
//! cudnnHandle_t handle;                   struct cudnnHandle_t : Unknown {...};
//! if (cudnnCreate(&handle)) return;  ->   extern const Unknown cudnnCreate;
//! log(perf.algo);                         cudnnHandle_t handle;
//! scale<<<1, 1>>>(x);                     if (cudnnCreate(&handle)) return;
//!                                         scale<<<1, 1>>>(x);
//! ```

use std::collections::{BTreeMap, BTreeSet};

use super::host_calls;
use super::outside_calls::{is_users, may_be_declared_at, name_end};
use crate::front::keyword::Keyword;
use crate::front::lex;
use crate::front::token::{Pos, Span, TokenKind, Tokens};

/// The file that the user's tokens are said to be in. Each is on the line of its own number.
const TOKEN_FILE: &str = "<token>";
const UNKNOWN: &str = "__culantro_Unknown";
const PRELUDE: &str = include_str!("stand_in.h");

/// How GCC and clang say that the first name which they quote is not declared, and whether only a
/// type could stand there.
const UNDECLARED: &[(&str, bool)] = &[
    ("was not declared", false),
    ("undeclared identifier", false),
    ("has not been declared", true),
    ("does not name a type", true),
    ("unknown type name", true),
    ("no template named", true),
];

pub struct Repair {
    text: Vec<u8>,
    tokens: Tokens,
    /// The bracket that each token lies in.
    parents: Vec<Option<Pos>>,
    /// Each name, and whether it is a type.
    stand_ins: BTreeMap<String, bool>,
    /// By the first token, the end and the text that takes their place.
    replacements: BTreeMap<Pos, (Pos, String)>,
    /// Whether code is gone that may have launched a kernel.
    pub has_cut: bool,
}

/// Blanks what can only be a missing header's macro for a kernel's attributes, as in
/// `__global__ BOUNDS(256) void k()` and `__global__ void BOUNDS(256) k()`.
pub fn without_kernel_macros(mut text: Vec<u8>) -> Vec<u8> {
    let Ok(tokens) = lex::tokenize(&text) else { return text };
    for global in tokens.all().positions().filter(|&pos| tokens.text(pos) == "__global__") {
        let head = tokens.level(global).take_while(|&pos| !matches!(tokens.text(pos), "{" | ";"));
        for pos in head.filter(|&pos| tokens[pos].is_identifier() && tokens.text(pos.next()) == "(")
        {
            let (last, next) = (tokens.closer(pos.next()), tokens.skip(pos.next()));
            if tokens.text(next) == "void" || tokens[next].is_identifier() {
                let bytes = tokens[pos].offset as usize..=tokens[last].offset as usize;
                let own = text.get_mut(bytes).filter(|it| !it.contains(&b'\n'));
                own.into_iter().for_each(|it| it.fill(b' '));
            }
        }
    }
    text
}

struct Fault<'a> {
    pos: Pos,
    message: &'a str,
}

/// An error in a system header is blamed on the user's code that asked for it.
fn faults(messages: &str) -> Vec<Fault<'_>> {
    let (mut faults, mut origin, mut unplaced) = (Vec::new(), None, None);
    for line in messages.lines() {
        let number = line.strip_prefix(TOKEN_FILE).and_then(|it| it.split(':').nth(1));
        let pos = number.and_then(|it| it.parse().ok()).map(Pos);
        match (pos, line.split_once(": error: ")) {
            (Some(pos), Some((_, message))) => faults.push(Fault { pos, message }),
            (None, Some((_, message))) => match origin {
                Some(pos) => faults.push(Fault { pos, message }),
                None => unplaced = Some(message),
            },
            // GCC says that before the error, and clang after it.
            (Some(_), None) if line.contains("required from") => origin = origin.or(pos),
            (Some(pos), None) if line.contains("requested here") => {
                faults.extend(unplaced.take().map(|message| Fault { pos, message }));
            }
            _ if line.contains(": In ") => origin = None,
            _ => {}
        }
    }
    faults
}

impl Fault<'_> {
    /// The name that is not declared, and whether it must be a type.
    fn undeclared(&self) -> Option<(&str, bool)> {
        let &(_, is_type) = UNDECLARED.iter().find(|it| self.message.contains(it.0))?;
        let name = self.message.split(['\'', '‘', '’']).nth(1)?;
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_');
        (is_plain && !self.message.contains(" in namespace ")).then_some((name, is_type))
    }
}

impl Repair {
    /// `text` is the host's half of a file.
    pub fn new(text: &[u8]) -> Option<Self> {
        let text = host_calls::unguarded(text);
        let (tokens, mut open) = (lex::tokenize(&text).ok()?, Vec::new());
        let parent = |pos| {
            open.pop_if(|it| tokens.closer(*it) == pos);
            let parent = open.last().copied();
            open.extend((tokens.closer(pos) != pos).then_some(pos));
            parent
        };
        let parents = tokens.all().positions().map(parent).collect();
        let (stand_ins, replacements) = Default::default();
        Some(Self { text, tokens, parents, stand_ins, replacements, has_cut: false })
    }

    /// The names that were not declared.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.stand_ins.keys().map(String::as_str)
    }

    /// Whether a text, such as some template arguments, names a type that only stands in.
    pub fn is_guess(&self, text: &str) -> bool {
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.any(|it| it == UNKNOWN || self.stand_ins.get(it) == Some(&true))
    }

    /// What to compile next.
    pub fn text(&self) -> Vec<u8> {
        let mut output = format!("# 1 \"<stand-ins>\" 3\n{PRELUDE}").into_bytes();
        for (name, &is_type) in &self.stand_ins {
            output.extend(
                match is_type {
                    true => {
                        format!("struct {name} : {UNKNOWN} {{ using {UNKNOWN}::{UNKNOWN}; }};\n")
                    }
                    false => format!("extern const {UNKNOWN} {name};\n"),
                }
                .bytes(),
            );
        }
        let (mut copied, mut resume) = (0, Pos(0));
        for pos in self.tokens.all().positions() {
            let token = &self.tokens[pos];
            let (start, end) = (token.offset as usize, (token.offset + token.length) as usize);
            let Some(own) = self.text.get(start..end) else { break };
            let gap = &self.text[copied..start];
            copied = end;
            if pos < resume {
                continue;
            }
            output.extend(gap);
            // Some operators are several tokens that touch.
            let is_joined = gap.is_empty() && token.kind != TokenKind::Word && own != b"(";
            if is_users(&self.tokens, pos) && !is_joined {
                output.extend(format!("\n# {} \"{TOKEN_FILE}\"\n", pos.0).bytes());
            } else if pos == resume && pos.0 > 0 && !is_joined {
                output.push(b' ');
            }
            match self.replacements.get(&pos) {
                Some((end, text)) => {
                    output.extend(format!(" {text} ").bytes());
                    resume = *end;
                }
                None => output.extend(own),
            }
        }
        output.push(b'\n');
        output
    }

    /// Answers the compiler's errors in the last text. Gives whether that changed anything.
    pub fn mend(&mut self, messages: &str) -> bool {
        let mut faults = faults(messages);
        faults.retain(|it| (it.pos.0 as usize) < self.parents.len());
        let mut unknown = BTreeMap::<&str, bool>::new();
        for (name, is_type) in faults.iter().filter_map(Fault::undeclared) {
            *unknown.entry(name).or_default() |= is_type;
        }
        unknown.retain(|name, _| !self.stand_ins.contains_key(*name));
        let mut uses = BTreeMap::<&str, Vec<Pos>>::new();
        for pos in self.tokens.all().positions().filter(|&pos| is_users(&self.tokens, pos)) {
            if let Some((name, _)) = unknown.get_key_value(self.tokens.text(pos)) {
                uses.entry(name).or_default().push(pos);
            }
        }
        // A variable is unknown too, for as long as its type is.
        let is_foreign = |uses: &Vec<Pos>| !may_be_declared_at(&self.tokens, uses[0]);
        if uses.values().any(is_foreign) {
            uses.retain(|_, uses| is_foreign(uses));
        }
        uses.iter().for_each(|(name, uses)| self.stand_in(name, unknown[name], uses));
        let before = self.replacements.clone();
        if uses.is_empty() {
            let places = BTreeSet::from_iter(faults.iter().map(|it| it.pos));
            let edits = Vec::from_iter(places.into_iter().map(|pos| self.edit_for(pos)));
            edits.into_iter().for_each(|(span, text, cuts)| {
                self.has_cut |= cuts;
                self.replace(span, text);
            });
        }
        !uses.is_empty() || self.replacements != before
    }

    fn replace(&mut self, span: Span, text: String) {
        if !span.is_empty() && self.replacements.get(&span.start).is_none_or(|it| it.0 <= span.end)
        {
            self.replacements.insert(span.start, (span.end, text));
        }
    }

    fn stand_in(&mut self, name: &str, must_be_type: bool, uses: &[Pos]) {
        let tokens = &self.tokens;
        let has_lower_case = name.contains(char::is_lowercase);
        let is_used_as_type = |&pos: &Pos| {
            let mut after = (pos.0 + 1..tokens.all().end.0).map(Pos);
            let next = after.find(|&it| !matches!(tokens.text(it), "*" | "&" | "const"));
            next.is_some_and(|next| match tokens.text(next) {
                ")" | ">" | "," => next != pos.next(),
                _ => tokens[next].is_identifier() && (next == pos.next() || has_lower_case),
            })
        };
        let is_type = must_be_type || name.ends_with("_t") || uses.iter().any(is_used_as_type);
        let mut edits = Vec::new();
        for &start in
            uses.iter().filter(|it| !matches!(tokens.text(it.previous()), "." | "->" | "::"))
        {
            let (next, end) = (tokens[start.next()].keyword, name_end(tokens, start));
            if tokens.text(start.next()) == "::" || must_be_type && end != start.next() {
                // A name in a namespace, or a template.
                edits.push((Span { start, end }, UNKNOWN));
            } else if matches!(next, Some(Keyword::Type | Keyword::Specifier | Keyword::Tag)) {
                // A macro for attributes.
                edits.push((Span { start, end: start.next() }, ""));
            }
        }
        edits.into_iter().for_each(|(span, text)| self.replace(span, text.into()));
        self.stand_ins.insert(name.into(), is_type);
    }

    fn parent(&self, pos: Pos) -> Option<Pos> {
        self.parents[pos.0 as usize]
    }

    /// The least change that may remove a fault, and whether it may remove a launch.
    fn edit_for(&self, pos: Pos) -> (Span, String, bool) {
        let tokens = &self.tokens;
        let brackets = std::iter::successors(self.parent(pos), |&it| self.parent(it));
        let mut outermost = pos;
        for open in brackets.take_while(|&it| tokens.text(it) != "{") {
            let is_new = |(span, text): &(Span, String)| {
                self.replacements.get(&span.start) != Some(&(span.end, text.clone()))
            };
            if let Some((span, text)) = self.simplified(open).filter(is_new) {
                return (span, text, false);
            }
            outermost = open;
        }
        (self.statement_at(outermost), String::new(), true)
    }

    /// What some parentheses can become, and still launch the same kernels.
    fn simplified(&self, open: Pos) -> Option<(Span, String)> {
        let tokens = &self.tokens;
        let text = match tokens.text(open.previous()) {
            "if" | "while" | "switch" => "1".into(),
            "for" => ";;".into(),
            "__culantroPushLaunch" => "1, 1".into(),
            // Template arguments may name the kernel without the help of its own.
            _ if tokens.text(open.next()) == "__culantroPushLaunch" => {
                let start = tokens.find(open.next(), &[":"])?.next();
                let end = tokens.opener(tokens.closer(open).previous());
                let is_spelled = start < end && tokens.text(end.previous()) == ">";
                is_spelled.then(|| format!("(void)&{}", tokens.spell(Span { start, end })))?
            }
            _ => return None,
        };
        Some((tokens.inside(open), text))
    }

    /// The statement or the declaration that holds a token, which is in no parentheses.
    fn statement_at(&self, inner: Pos) -> Span {
        let tokens = &self.tokens;
        let mut start = self.parent(inner).map_or(Pos(0), Pos::next);
        let mut end = start;
        for pos in tokens.level(start) {
            end = tokens.skip(pos);
            let goes_on = match (tokens.text(pos), tokens.text(end)) {
                (";" | "{", "else" | "catch") | ("{", ";" | "," | "(" | "." | "{") => true,
                (";" | "{", next) => next == "while" && tokens.text(start) == "do",
                (":", _) => !matches!(tokens.text(start), "public" | "protected" | "private"),
                _ => true,
            };
            if !goes_on && inner < end {
                break;
            } else if !goes_on {
                start = end;
            }
        }
        Span { start, end }
    }
}
