//! The shape of the crate, read from the paths that its files name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each may use those before it. Any may use the modules outside them, which use none of them.
const LAYERS: [&str; 4] = ["opencl", "core", "state", "api"];

/// The text of each module, by its path from the crate's root.
fn read_modules(folder: &Path, path: &[String], into: &mut BTreeMap<Vec<String>, String>) {
    for file in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        let name = file.file_stem().unwrap().to_string_lossy().into_owned();
        let own = [path, (name != "mod").then_some(name).as_slice()].concat();
        if file.is_dir() {
            read_modules(&file, &own, into);
        } else if file.extension().is_some_and(|it| it == "rs") && own != ["lib"] {
            into.insert(own, fs::read_to_string(file).unwrap());
        }
    }
}

/// The paths that a module starts with `crate` or `super`, made absolute. Its tests do not count.
fn paths_in(module: &[String], text: &str) -> Vec<Vec<String>> {
    let lines = text.lines().take_while(|it| *it != "#[cfg(test)]");
    let code = String::from_iter(lines.filter(|it| !it.trim_start().starts_with("//")));
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut paths = Vec::new();
    for (at, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        let end = code[at..].find(|it| !is_word(it) && it != ':').map_or(code.len(), |it| at + it);
        let group = code[end..].strip_prefix('{').and_then(|it| it.split('}').next());
        for member in group.unwrap_or_default().split(',') {
            let mut path = module.to_vec();
            for word in [&code[at..end], member.trim()].concat().split("::") {
                match word {
                    "crate" => path.clear(),
                    "super" => _ = path.pop(),
                    _ => path.push(word.into()),
                }
            }
            paths.push(path);
        }
    }
    paths
}

/// For each module, the paths that it names.
fn uses() -> BTreeMap<Vec<String>, Vec<Vec<String>>> {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    modules.iter().map(|(module, text)| (module.clone(), paths_in(module, text))).collect()
}

#[test]
fn a_layer_uses_only_those_before_it() {
    let (uses, mut crossings) = (uses(), 0);
    let rank = |path: &[String]| LAYERS.iter().position(|it| *it == path[0]);
    for (module, path) in
        uses.iter().flat_map(|(it, paths)| paths.iter().map(move |path| (it, path)))
    {
        assert!(rank(path) <= rank(module), "{module:?} uses {path:?}");
        // The root exports the types of every layer.
        let is_export = path[0].starts_with(char::is_uppercase) || path[0] == "internal";
        assert!(!is_export, "{module:?} uses {path:?} through the root");
        crossings += usize::from(rank(path).is_some_and(|it| Some(it) < rank(module)));
    }
    assert!(crossings > 0, "no path was understood");
}

#[test]
fn no_files_of_the_state_or_of_cudart_use_one_another_in_a_circle() {
    let uses = uses();
    let holder = |path: &[String]| uses.keys().rfind(|it| path.starts_with(it)).cloned();
    let checked =
        uses.iter().filter(|(it, _)| it[0] == "state" || it.iter().any(|it| it == "cudart"));
    let mut left: BTreeMap<_, BTreeSet<_>> = checked
        .map(|(module, paths)| (module.clone(), paths.iter().filter_map(|it| holder(it)).collect()))
        .collect();
    assert!(left.values().flatten().any(|it| left.contains_key(it)), "no path was understood");
    while let Some((module, _)) =
        left.iter().find(|(_, used)| !used.iter().any(|it| left.contains_key(it)))
    {
        left.remove(&module.clone());
    }
    assert!(left.is_empty(), "these are in a circle, or use one: {:?}", left.keys());
}

#[test]
fn every_file_of_c_functions_keeps_itself_linked() {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/api"), &[], &mut modules);
    let signs = ["no_mangle", "\ncalls!", "\nforwards!", "\ndefine!"];
    // Its macros define functions only in other files.
    modules.retain(|path, text| *path != ["driver"] && signs.iter().any(|it| text.contains(it)));
    assert!(!modules.is_empty());
    for (path, text) in modules {
        assert!(text.contains("\nkeep_linked!();"), "{path:?}");
    }
}
