//! Finds, by their names, the helpers that stand for a builtin on a device that lacks what it needs,
//! or has it in a slow form.

use super::library::{LIBRARY, identifiers};
use crate::target::Target;

/// What a builtin that works with doubles becomes without them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Substitute {
    /// It is as accurate as the builtin.
    Exact(String),
    /// It has only a float's precision and range. `function` is the C library's name for it.
    InFloat { helper: String, function: String },
}

/// Whether a helper's portable text has doubles, though its arguments and its result may not.
pub fn computes_in_double(name: &str) -> bool {
    let mut variants = LIBRARY.get(name).into_iter().flatten();
    let portable = variants.find(|it| it.suits(Target::Portable, &[]));
    portable.is_some_and(|it| {
        it.text.contains("double") && identifiers(&it.text).any(|word| word == "double")
    })
}

pub fn without_fp64(name: &str) -> Option<Substitute> {
    known(format!("soft_{name}")).map(Substitute::Exact).or_else(|| {
        let function = name.strip_suffix("_double").unwrap_or(name).to_owned();
        Some(Substitute::InFloat { helper: known(format!("{function}_in_float"))?, function })
    })
}

/// `None` if a builtin of floats does not rest on how the device rounds division and square roots.
pub fn with_rounding(name: &str) -> Option<String> {
    known(format!("rounded_{name}"))
}

/// What NVIDIA's devices call in place of a slow function of OpenCL's with this type of result.
pub fn tuned(name: &str, result: &str) -> Option<String> {
    known(format!("tuned_{name}_{result}"))
}

fn known(name: String) -> Option<String> {
    LIBRARY.contains_key(&name).then_some(name)
}
