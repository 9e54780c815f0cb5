//! Turns CUDA's names into Rust identifiers that are valid, and that differ.

use proc_macro2::Ident;
use quote::format_ident;
use rustc_hash::FxHashSet;

/// Words that syn takes for identifiers, and that generated code must not redefine.
const RESERVED: &str =
    "gen bool f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 Clone Copy Debug PartialEq Eq";

/// The names of one of Rust's namespaces.
#[derive(Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn claim(&mut self, wish: &str) -> Ident {
        let words =
            wish.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_");
        if !stem.starts_with(|it: char| it.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let is_reserved =
            syn::parse_str::<Ident>(&stem).is_err() || RESERVED.split(' ').any(|word| word == stem);
        let first = if is_reserved { format!("{stem}_") } else { stem.clone() };
        let mut choices =
            std::iter::once(first).chain((2..).map(|number| format!("{stem}_{number}")));
        format_ident!("{}", choices.find(|name| self.0.insert(name.clone())).unwrap_or_default())
    }
}

/// `rowCount` becomes `row_count`.
pub fn snake_case(name: &str) -> String {
    let starts_word = name
        .chars()
        .zip(name.chars().skip(1))
        .map(|(a, b)| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let letters = name.chars().zip(std::iter::once(false).chain(starts_word));
    letters
        .flat_map(|(letter, starts)| {
            starts.then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
        })
        .collect()
}
