//! Turns each `__device__` lambda of a host function into a struct that both passes can name.
//!
//! A lambda's type has no name, and its layout is the compiler's choice. This runs on the text of
//! both passes before anything else, so later stages see an ordinary functor.
//!
//! ```text
//! void scale(float *x) { each<<<1, n>>>([=] __device__ (int i) { x[i] *= 2; }); }
//!
//! template <class, class __x> struct scale_lambda_7 {
//!     __x x;
//!     __device__ auto operator()(int i) const { x[i] *= 2; }
//! };
//! void scale(float *x) { each<<<1, n>>>(scale_lambda_7<__File, decltype(x)>(x)); }
//! ```

mod closure;
mod scopes;
mod splices;
mod syntax;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::closure::Closure;
use self::splices::Splices;
use self::syntax::Lambda;
use crate::diagnostic::{Diagnostic, Result};
use crate::front::Unit;
use crate::front::item::{ClassHead, Declared, FunctionBody, Item, ItemKind};
use crate::front::token::{Pos, Span, Tokens};

/// Stands in a struct's name between its function's and its line.
pub const NAME_INFIX: &str = "_lambda_";

/// Each struct's name, and its template's parameters, which say what it captures.
pub type Captures = FxHashMap<String, Vec<String>>;

/// The text without device lambdas in host functions, unless it has none to begin with.
pub fn hoist(text: &[u8], unit: &Unit) -> Result<Option<(Vec<u8>, Captures)>> {
    let tokens = &unit.tokens;
    let is_candidate =
        |&pos: &Pos| Lambda::at(tokens, pos).is_some_and(|lambda| lambda.is_for_device);
    let candidates: Vec<_> = tokens.all().positions().filter(is_candidate).collect();
    if candidates.is_empty() {
        return Ok(None);
    }
    let (splices, captures, classes) =
        (Splices::new(text, tokens), Captures::default(), Vec::new());
    let mut hoister = Hoister { unit, candidates, splices, captures, classes };
    hoister.items(&unit.items, None)?;
    Ok(Some((hoister.splices.apply(), hoister.captures)))
}

/// Refuses each lambda whose captures differ between the passes. `tokens` are the device's.
pub fn compare(host: &Captures, device: &Captures, tokens: &Tokens) -> Vec<Diagnostic> {
    let differing =
        host.iter().filter(|&(name, hosts)| device.get(name).is_some_and(|d| d != hosts));
    let uses = differing
        .filter_map(|(name, _)| tokens.all().positions().rfind(|&p| tokens.text(p) == name));
    let error = |pos| {
        Diagnostic::new(pos, "this lambda captures different things on the host and on the device")
            .help("use the same variables in it whether or not `__CUDA_ARCH__` is defined")
    };
    uses.map(error).collect()
}

struct Hoister<'a> {
    unit: &'a Unit,
    /// The `[` of every device lambda, in order.
    candidates: Vec<Pos>,
    splices: Splices<'a>,
    captures: Captures,
    /// Every class so far.
    classes: Vec<Rc<Item>>,
}

impl Hoister<'_> {
    fn items(&mut self, items: &[Rc<Item>], class: Option<&ClassHead>) -> Result<()> {
        for item in items {
            match &item.kind {
                ItemKind::Namespace { items, .. } => self.items(items, None)?,
                ItemKind::Class(head) => {
                    self.classes.push(item.clone());
                    self.items(&self.unit.members(head).unwrap_or_default(), Some(head))?;
                }
                ItemKind::Function(declared, FunctionBody::Defined { block, .. })
                    if !declared.flags.device
                        && !declared.flags.global
                        && self.has_candidate(*block) =>
                {
                    self.function(item, declared, *block, class)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn has_candidate(&self, block: Span) -> bool {
        let next = self.candidates.partition_point(|&pos| pos < block.start);
        self.candidates.get(next).is_some_and(|&pos| pos < block.end)
    }

    /// A method's struct is a member of its class, so that its body sees the class's names.
    fn function(
        &mut self,
        item: &Item,
        declared: &Declared,
        block: Span,
        class: Option<&ClassHead>,
    ) -> Result<()> {
        let tokens = &self.unit.tokens;
        let classes = self.classes.clone();
        let owners = owners(tokens, item, &classes);
        let members = owners
            .iter()
            .copied()
            .chain(class)
            .flat_map(|c| self.unit.members(c).unwrap_or_default());
        let class_headers =
            class_header_count(tokens, item).filter(|_| !owners.is_empty()).unwrap_or(0);
        let header = item.templates.get(class_headers).map_or(&[][..], |header| header);
        let start = declaration_start(tokens, declared.specifiers.start);
        for found in scopes::find(self.unit, item, header, &members.collect::<Vec<_>>(), block)? {
            let closure = Closure::new(tokens, self.fresh_name(item, &found.lambda), &found)?;
            for body in owners.iter().filter_map(|owner| owner.body) {
                let declaration = format!("public: {};", closure.head(""));
                self.splices.insert(body.end.previous(), declaration.into_bytes());
            }
            let qualifier = item.qualifier.map_or(String::new(), |span| tokens.spell(span) + "::");
            let headers = tokens.spell(leading_headers(tokens, start, class_headers));
            let head = format!(
                "{headers} {}",
                closure.head(if owners.is_empty() { "" } else { &qualifier })
            );
            let mut definition = closure.definition(&head, self.unit, &self.splices);
            if class.is_none() {
                definition =
                    in_namespace(if owners.is_empty() { &qualifier } else { "" }, &definition);
            }
            self.splices.insert(start, definition);
            self.splices.replace(found.lambda.span(tokens), closure.construction().into_bytes());
            self.captures.insert(closure.name.clone(), closure.parameters());
        }
        Ok(())
    }

    fn fresh_name(&self, function: &Item, lambda: &Lambda) -> String {
        let is_plain = self.unit.tokens[function.pos].is_identifier();
        let owner = if is_plain { self.unit.tokens.text(function.pos) } else { "operator" };
        let mut name = format!("{owner}{NAME_INFIX}{}", self.unit.tokens[lambda.introducer].line);
        while self.captures.contains_key(&name) {
            name.push('b');
        }
        name
    }
}

/// The classes that a function defined out of line may belong to: a template's specialisations
/// all have one name.
fn owners<'c>(tokens: &Tokens, function: &Item, classes: &'c [Rc<Item>]) -> Vec<&'c ClassHead> {
    let name = function.qualifier.and_then(|qualifier| segments(tokens, qualifier).last());
    let named =
        classes.iter().filter(|class| name.is_some_and(|name| class.name == tokens[name].text));
    let head = |class: &'c Rc<Item>| match &class.kind {
        ItemKind::Class(head) => head.body.map(|_| head),
        _ => None,
    };
    named.filter_map(head).collect()
}

/// The names in `A<T>::B`, outside its template arguments.
fn segments(tokens: &Tokens, qualifier: Span) -> impl Iterator<Item = Pos> {
    let steps =
        std::iter::successors(Some(qualifier.start), |&pos| Some(tokens.skip_with_angles(pos)));
    steps.take_while(move |&pos| pos < qualifier.end).filter(|&pos| tokens[pos].is_identifier())
}

/// How many of a method's `template <...>` headers are its classes'.
fn class_header_count(tokens: &Tokens, function: &Item) -> Option<usize> {
    let instances =
        segments(tokens, function.qualifier?).filter(|name| tokens.text(name.next()) == "<");
    Some(instances.count().min(function.templates.len()))
}

fn leading_headers(tokens: &Tokens, start: Pos, count: usize) -> Span {
    let past_header = |mut pos: Pos, _| {
        pos = pos.next().next();
        while !matches!(tokens.text(pos), ">" | "") {
            pos = tokens.skip_with_angles(pos);
        }
        pos.next()
    };
    Span { start, end: (0..count).fold(start, past_header) }
}

/// Where a declaration starts, with its template headers and its `extern "C"`.
fn declaration_start(tokens: &Tokens, mut start: Pos) -> Pos {
    while start.0 > 0 {
        start = match tokens.text(start.previous()) {
            ";" | "{" | "}" | ":" => break,
            ")" | "]" => tokens.opener(start.previous()),
            _ => start.previous(),
        };
    }
    start
}

/// Puts a definition in the namespaces of `qualifier`. A template cannot have C's linkage.
fn in_namespace(qualifier: &str, definition: &[u8]) -> Vec<u8> {
    let names: Vec<_> = qualifier.split("::").filter(|name| !name.trim().is_empty()).collect();
    let opening: String = names.iter().map(|name| format!("namespace {name} {{ ")).collect();
    [b"extern \"C++\" { ", opening.as_bytes(), definition, "}".repeat(names.len() + 1).as_bytes()]
        .concat()
}
