//! Tests of the front end. Each is a table of small inputs and what they are read as.

mod index;
mod lex;
mod outline;
mod parse;
mod random;
mod show;

use super::Unit;
use super::ast::{Expr, Name, Segment, Word};
use super::lex::tokenize;
use super::parse::{NameKind, Names};
use super::token::{Span, Symbol, Tokens};
use crate::diagnostic::{Diagnostic, Result};

/// `T` and `U` are types, `V` is a class template, `f` and `get` are function templates, `ns` is a
/// namespace, `xs` is a pack, all in `D::` and `What` are unknown, and the rest are values.
struct Conventions;

/// The templates of [`Conventions`], and one whose name values have too.
const TEMPLATES: &str = "template <class> struct V; template <class> void f(); \
                         template <int> void get(); template <class> void size();";

impl Names for Conventions {
    fn classify(&mut self, name: &Name) -> NameKind {
        let words: Vec<_> = name.segments.iter().map(word).collect();
        match words.as_slice() {
            ["D", _, ..] | ["What"] => NameKind::Unknown,
            [.., "T" | "U"] => NameKind::Type,
            [.., "V"] => NameKind::TypeTemplate,
            [.., "f" | "get"] => NameKind::ValueTemplate,
            [.., "ns"] => NameKind::Namespace,
            _ => NameKind::Value,
        }
    }

    fn is_member_template(&mut self, _: &Expr, _: bool, member: &Segment) -> bool {
        word(member) == "get"
    }

    fn is_pack(&mut self, name: &Symbol) -> bool {
        &**name == "xs"
    }
}

fn word(segment: &Segment) -> &str {
    match &segment.word {
        Word::Plain(word) => word,
        _ => "",
    }
}

fn unit(source: &str) -> Unit {
    Unit::new(tokenize(source.as_bytes()).unwrap())
}

/// A unit that declares [`TEMPLATES`], and in it the span of `source`, which a `;` follows.
fn snippet(source: &str) -> (Unit, Span) {
    let mut unit = unit(TEMPLATES);
    let Span { start, end } = unit.tokens.append(&format!("{source} ;")).unwrap();
    (unit, Span { start, end: end.previous() })
}

fn describe(tokens: &Tokens, error: &Diagnostic) -> String {
    let token = &tokens[error.pos];
    format!("{} `{}`: {}", token.line, token.text, error.message)
}

/// The text of a result, be it an error.
fn outcome(unit: &Unit, result: Result<String>) -> String {
    result.unwrap_or_else(|error| describe(&unit.tokens, &error))
}

/// Reports every row that `read` gets wrong.
fn check(read: impl Fn(&str) -> String, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|&(source, expected)| {
        let found = read(source);
        (found != expected)
            .then(|| format!("{source}\n  expected {expected}\n     found {found}\n"))
    });
    let report: String = wrong.collect();
    assert!(report.is_empty(), "\n{report}");
}

/// Runs `test` with room for the deepest nesting that is allowed.
fn with_deep_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}
