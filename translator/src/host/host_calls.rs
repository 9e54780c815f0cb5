//! Refuses a call of a `__device__` function from host code.
//!
//! Only the host compiler knows which function a call names. So each device function gets an
//! attribute that makes a compiled call of it an error, and we read where those errors are. nvcc
//! lets some such calls through, as those in templates. If there are no others, the file is compiled
//! again without the attribute, and a call that does run ends the program with a message.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::lambdas::Captures;
use super::parameters;
use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::item::{Flags, FunctionBody, Item, ItemKind};
use crate::front::token::{Pos, Span, Symbol, Tokens};

/// The compiler looks for the attribute only after it has inlined.
pub const GUARD: &str = r#"__attribute__((__noinline__, __error__("__culantro_device_only")))"#;
const MARK: &str = "__culantro_device_only";

/// With this before a function, nvcc lets it call anything.
const PRAGMA: &str = "nv_exec_check_disable";

/// The host's text, in which any function may be called.
pub fn unguarded(text: &[u8]) -> Vec<u8> {
    let mut text = text.to_vec();
    let starts = text.windows(GUARD.len()).enumerate().filter(|(_, it)| *it == GUARD.as_bytes());
    for start in starts.map(|(start, _)| start).collect::<Vec<_>>() {
        text[start..][..GUARD.len()].fill(b' ');
    }
    text
}

/// The token after each [`PRAGMA`].
pub fn exemptions(text: &[u8], tokens: &Tokens) -> Vec<Pos> {
    let has_pragma = |pos: &Pos| {
        let (before, token) = (&tokens[pos.previous()], &tokens[*pos]);
        let gap = text.get((before.offset + before.length) as usize..token.offset as usize);
        gap.is_some_and(|gap| gap.windows(PRAGMA.len()).any(|it| it == PRAGMA.as_bytes()))
    };
    tokens.all().positions().filter(has_pragma).collect()
}

/// An error for each guarded call among the compiler's `messages` that nvcc refuses too.
pub fn refused(
    unit: &Unit,
    lambdas: &Captures,
    exemptions: &[Pos],
    messages: &str,
) -> Vec<Diagnostic> {
    let calls: Vec<_> = messages.lines().filter_map(Call::read).collect();
    let mut code = Code::new(unit, lambdas, exemptions);
    if !calls.is_empty() {
        code.items(&unit.items, false, "");
    }
    calls.iter().filter_map(|call| code.refusal(call)).collect()
}

/// Whether host code names a `__device__` function, or a class with a constructor or an operator
/// that is one. A name that a system header has for the host too does not count.
pub fn may_be_refused(unit: &Unit, lambdas: &Captures, exemptions: &[Pos]) -> bool {
    let mut code = Code::new(unit, lambdas, exemptions);
    code.items(&unit.items, false, "");
    let Code { checked, mut device_names, system_names, .. } = code;
    device_names.retain(|(name, is_system)| !(*is_system && system_names.contains(name)));
    let names: FxHashSet<&str> = device_names.iter().map(|it| &*it.0).collect();
    checked.iter().flat_map(|it| it.positions()).any(|pos| names.contains(unit.tokens.text(pos)))
}

struct Call {
    file: String,
    line: u32,
    /// Without its scope.
    callee: String,
}

impl Call {
    /// `a.cu:8:20: error: call to 'S::f.isra' declared with attribute error: MARK`
    fn read(message: &str) -> Option<Self> {
        let message = without_colours(Some(message).filter(|it| it.contains(MARK))?);
        let (place, rest) = message.split_once(": error: call to ")?;
        let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
        let name = rest.split(" declared with").next()?.trim_matches(['\'', '‘', '’']);
        let callee = last_name(name);
        Some(Self { file: file.into(), line: line.parse().ok()?, callee })
    }
}

/// The `f` of `S<a::T>::f<int>.isra`, and the `operator<` of `S::operator<`.
fn last_name(name: &str) -> String {
    let name = name.split('.').next().unwrap_or(name);
    let (mut depth, mut plain) = (0, String::new());
    for (index, letter) in name.char_indices() {
        if depth == 0 && name[index..].starts_with("operator") {
            return name[index..].into();
        }
        depth += i32::from("<(".contains(letter));
        plain.extend((depth == 0).then_some(letter));
        depth -= i32::from(">)".contains(letter));
    }
    plain.rsplit("::").next().unwrap_or_default().into()
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split('\x1b');
    let first = parts.next();
    first.into_iter().chain(parts.filter_map(|it| Some(it.split_once(['m', 'K'])?.1))).collect()
}

/// The code that the host compiler compiles, by whether nvcc checks its calls.
struct Code<'a> {
    unit: &'a Unit,
    lambdas: &'a Captures,
    exemptions: &'a [Pos],
    checked: Vec<Span>,
    unchecked: Vec<Span>,
    /// A word that a call of each `__device__` function needs, and whether a system header has it.
    device_names: Vec<(Symbol, bool)>,
    /// Those of the system headers' other functions.
    system_names: FxHashSet<Symbol>,
}

impl<'a> Code<'a> {
    fn new(unit: &'a Unit, lambdas: &'a Captures, exemptions: &'a [Pos]) -> Self {
        let (checked, unchecked, device_names, system_names) = Default::default();
        Self { unit, lambdas, exemptions, checked, unchecked, device_names, system_names }
    }

    fn note_function(&mut self, item: &Item, flags: Flags, class: &str) {
        let tokens = &self.unit.tokens;
        let is_system = tokens.files[tokens[item.pos].file as usize].is_system;
        let name = match item.name.strip_prefix("operator") {
            // A free operator is called by its sign, which for a system header's is too common.
            Some(sign) if class.is_empty() && !is_system => sign,
            None if !item.name.starts_with('<') => &item.name,
            _ => class,
        };
        if flags.device && !flags.host && !flags.is_constexpr {
            self.device_names.push((name.into(), is_system));
        } else if is_system {
            self.system_names.insert(name.into());
        }
    }

    /// `class` is the name of the one that they are members of, or empty.
    fn items(&mut self, items: &[Rc<Item>], in_template: bool, class: &str) {
        let tokens = &self.unit.tokens;
        for item in items {
            if let ItemKind::Function(declared, _) = &item.kind {
                self.note_function(item, declared.flags, class);
            }
            let is_template = in_template || item.templates.iter().any(|it| !it.is_empty());
            let (declared, code) = match &item.kind {
                ItemKind::Namespace { items, .. } => {
                    self.items(items, false, "");
                    continue;
                }
                // A lambda keeps its lines, which lie in its function.
                ItemKind::Class(_) if self.lambdas.contains_key(&*item.name) => continue,
                ItemKind::Class(head) => {
                    let mut members = self.unit.members(head).unwrap_or_default();
                    members.retain(|member| !matches!(member.kind, ItemKind::Variable(_)));
                    self.items(&members, is_template, &item.name);
                    continue;
                }
                ItemKind::Function(declared, FunctionBody::Defined { block, initializers }) => {
                    (declared, Span { start: initializers.unwrap_or(*block).start, end: block.end })
                }
                ItemKind::Variable(declared) if let Some(value) = declared.initializer => {
                    (declared, value)
                }
                _ => continue,
            };
            let flags = declared.flags;
            if flags.global || flags.device && !flags.host && !flags.is_constexpr {
                continue;
            }
            let is_checked = !is_template
                && (flags.host || !flags.device)
                && !tokens.files[tokens[item.pos].file as usize].is_system
                && !self.is_exempt(item);
            if is_checked { &mut self.checked } else { &mut self.unchecked }.push(code);
        }
    }

    /// Whether the pragma stands before it, or an `auto` parameter makes it a template.
    fn is_exempt(&self, item: &Item) -> bool {
        let tokens = &self.unit.tokens;
        let follows = |&start: &Pos| {
            start <= item.pos && tokens.find(start, &[";", "{"]).is_none_or(|end| item.pos < end)
        };
        let list = parameters::list_after(tokens, item.pos)
            .filter(|_| matches!(item.kind, ItemKind::Function(..)));
        self.exemptions.iter().any(follows)
            || list.is_some_and(|open| tokens.find(open.next(), &["auto"]).is_some())
    }

    /// Columns do not outlast preprocessing, so a line that holds both kinds of code is let through.
    fn refusal(&self, call: &Call) -> Option<Diagnostic> {
        let tokens = &self.unit.tokens;
        let lines = |span: &Span| -> RangeInclusive<u32> {
            tokens[span.start].line..=tokens[span.end.previous()].line
        };
        let holds = |span: &&Span| {
            lines(span).contains(&call.line)
                && tokens.files[tokens[span.start].file as usize].path.to_string_lossy()
                    == call.file
        };
        if self.unchecked.iter().any(|span| holds(&span)) {
            return None;
        }
        let code: Vec<_> =
            self.checked.iter().filter(holds).flat_map(|it| it.positions()).collect();
        // A call in a default argument is made where it is not written, and nvcc lets it through.
        let is_unnamed = ["__ct", "operator"].iter().any(|start| call.callee.starts_with(start));
        if !is_unnamed && code.iter().all(|&pos| tokens.text(pos) != call.callee) {
            return None;
        }
        let line: Vec<_> = code.into_iter().filter(|&pos| tokens[pos].line == call.line).collect();
        let named = line.iter().find(|&&pos| tokens.text(pos) == call.callee);
        // The compiler's own name for a constructor is no word of the source.
        let what = match &*call.callee {
            name if name.starts_with("__ct") => "constructor".into(),
            name => format!("function `{name}`"),
        };
        let message = format!("host code cannot call the `__device__` {what}");
        Some(
            Diagnostic::new(*named.or(line.first())?, message)
                .help("declare it `__host__ __device__`, or call it under `#ifdef __CUDA_ARCH__`"),
        )
    }
}
