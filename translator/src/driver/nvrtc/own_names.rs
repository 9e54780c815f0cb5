//! Gives a program the names that it declares, where the host's headers declare them too.
//!
//! NVIDIA's NVRTC reads none of those headers, so programs define `int64_t`, `index` and parts of
//! `std` for themselves. Ours include the C and C++ libraries, whose declarations would come first.
//!
//! ```text
//! typedef long int64_t;            typedef long __culantro_hosts_int64_t;      in <stdlib.h>
//! namespace std { … }              namespace __culantro_own_std { … }          in the program
//! ```

use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::Unit;
use crate::front::item::{Item, ItemKind};
use crate::front::token::Token;

/// `culantro/nvrtc_prelude.h` opens the namespace that this makes of `std`.
const OWN_PREFIX: &str = "__culantro_own_";
const HOSTS_PREFIX: &str = "__culantro_hosts_";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Author {
    Program,
    Culantro,
    Host,
}

/// The text with such names told apart, if it has any. `headers` is the folder of ours.
pub fn respell(text: &[u8], unit: &Unit, headers: &Path) -> Option<Vec<u8>> {
    let authors = Vec::from_iter(unit.tokens.files.iter().map(|file| match file.is_system {
        false => Author::Program,
        true if file.path.starts_with(headers) => Author::Culantro,
        true => Author::Host,
    }));
    let author = |token: &Token| authors[token.file as usize];
    let author_of = |item: &Item| author(&unit.tokens[item.pos]);
    let taken = taken_names(&unit.items, &author_of);
    let has_own_std = redefines_std(&unit.items, &author_of);
    if taken.is_empty() && !has_own_std {
        return None;
    }
    let (mut respelt, mut done) = (Vec::new(), 0);
    for token in unit.tokens.tokens.iter().filter(|it| it.is_identifier()) {
        let prefix = match (author(token), taken.get(&*token.text)) {
            (Author::Program, _) if has_own_std && &*token.text == "std" => OWN_PREFIX,
            (Author::Host, Some(_)) | (Author::Culantro, Some(true)) => HOSTS_PREFIX,
            _ => continue,
        };
        respelt.extend([&text[done..token.offset as usize], prefix.as_bytes()].concat());
        done = token.offset as usize;
    }
    Some([&respelt, &text[done..]].concat())
}

/// The global names that the program takes from the host, each with whether the host's is a type.
/// It takes none that is CUDA's, and its functions overload those of the C++ library.
fn taken_names<'a>(
    items: &'a [Rc<Item>],
    author: &dyn Fn(&Item) -> Author,
) -> FxHashMap<&'a str, bool> {
    let is_function = |item: &Item| matches!(item.kind, ItemKind::Function(..));
    let own = items.iter().filter(|it| author(it) == Author::Program && is_new(it));
    let own: FxHashMap<&str, bool> = own.map(|it| (&*it.name, is_function(it))).collect();
    let (mut taken, mut kept) = (FxHashMap::default(), FxHashSet::default());
    for item in items {
        let Some(&is_own_function) = own.get(&*item.name) else { continue };
        match (author(item), &item.kind) {
            (Author::Program, _) => {}
            (Author::Culantro, _) => _ = kept.insert(&*item.name),
            (_, ItemKind::Using { .. }) if is_own_function => _ = kept.insert(&*item.name),
            (_, kind) => {
                let is_type = matches!(kind, ItemKind::Typedef(_) | ItemKind::Class(_));
                *taken.entry(&*item.name).or_default() |= is_type;
            }
        }
    }
    taken.retain(|name, _| !kept.contains(name));
    taken
}

fn redefines_std(items: &[Rc<Item>], author: &dyn Fn(&Item) -> Author) -> bool {
    let members = items.iter().flat_map(|item| match &item.kind {
        ItemKind::Namespace { items, .. } if &*item.name == "std" => &items[..],
        _ => &[],
    });
    let (own, others): (Vec<_>, Vec<_>) = members.partition(|it| author(it) == Author::Program);
    let own: FxHashSet<&str> = own.iter().filter(|it| is_new(it)).map(|it| &*it.name).collect();
    others.iter().any(|it| own.contains(&*it.name))
}

/// Whether it declares something of its own, and does not refer to an earlier declaration.
fn is_new(item: &Item) -> bool {
    let is_plain =
        item.qualifier.is_none() && item.arguments.is_none() && !item.is_explicit_specialization();
    let refers = matches!(item.kind, ItemKind::Using { .. } | ItemKind::Namespace { .. });
    is_plain && !refers && !item.name.is_empty() && !item.name.starts_with("operator")
}
