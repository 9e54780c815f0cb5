//! Takes CUDA's qualifiers out of what is left of the host's text.

use super::edits::Edits;
use crate::diagnostic::Diagnostic;
use crate::front::token::{Pos, Span, Tokens};

/// The words that CUDA adds to C++, and what each means to the host.
pub const QUALIFIERS: &[(&str, &str)] = &[
    ("__global__", ""),
    ("__device__", ""),
    ("__host__", ""),
    ("__shared__", ""),
    ("__constant__", ""),
    ("__managed__", ""),
    ("__grid_constant__", ""),
    ("__forceinline__", "inline"),
];

pub fn rewrite(tokens: &Tokens, edits: &mut Edits, errors: &mut Vec<Diagnostic>) {
    let mut attribute_end = Pos(0);
    for pos in tokens.all().positions() {
        let (text, next) = (tokens.text(pos), pos.next());
        if text == "[" && tokens.text(next) == "[" {
            attribute_end = tokens.closer(pos);
        }
        if !text.starts_with("__") || pos < attribute_end || edits.is_replaced(pos) {
            continue;
        }
        errors.extend(check(tokens, edits, pos));
        match text {
            "__attribute__" => attribute_end = tokens.closer(next),
            "__launch_bounds__" => edits.remove(Span { start: pos, end: tokens.skip(next) }),
            "__noinline__" => edits.replace(pos, ""),
            _ => {
                if let Some((_, meaning)) = QUALIFIERS.iter().find(|(word, _)| *word == text) {
                    edits.replace(pos, *meaning);
                }
            }
        }
    }
}

/// Refuses what would otherwise run or live on the host alone.
fn check(tokens: &Tokens, edits: &Edits, pos: Pos) -> Option<Diagnostic> {
    match tokens.text(pos) {
        "__managed__" => Some(Diagnostic::new(
            pos,
            "a `__managed__` variable must be declared in a namespace, and not as a template",
        )),
        "__global__" => {
            let end = tokens.find(pos, &[";", "{"])?;
            let lacks_stub = tokens.text(end) == "{" && !edits.is_edited(end);
            lacks_stub.then(|| Diagnostic::new(pos, "expected a kernel, defined in a namespace"))
        }
        _ => None,
    }
}
