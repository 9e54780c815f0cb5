//! Writes the manual's support tables from the tables that the code itself reads, and tests that
//! the page is current.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::rc::Rc;

use culantro_runtime::internal::support::{
    DRIVER_FUNCTIONS, FEATURES, FUNCTIONS, Feature, HEADERS, LIBRARIES, missing_library,
};

use super::kernels::EMULATIONS;
use crate::driver::compiler::Compiler;
use crate::driver::device::DevicePass;
use crate::driver::flags::table::{Effect, FLAGS};
use crate::driver::{Options, toolkit};
use crate::front::item::{Item, ItemKind};
use crate::ir::ptx;

/// What stands above this line of the page is written by hand.
const MARKER: &str = "<!-- The rest of this page is generated. -->\n";

fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(" ")
}

fn table<'a>(
    title: &str,
    heads: &str,
    rows: impl IntoIterator<Item = (&'a str, String)>,
) -> String {
    let rows: String =
        rows.into_iter().map(|(key, value)| format!("| {key} | {value} |\n")).collect();
    format!("\n## {title}\n\n| {heads} |\n|---|---|\n{rows}")
}

/// Those that a program may include.
fn public_headers() -> Vec<&'static str> {
    let is_public = |name: &&str| !name.starts_with("culantro/") && missing_library(name).is_none();
    HEADERS.iter().map(|header| header.0).filter(is_public).collect()
}

/// The functions that our headers offer device code, by the name of the header that holds them.
fn device_functions() -> BTreeMap<String, BTreeSet<String>> {
    let (options, scratch) = (Options::default(), toolkit::scratch().unwrap());
    let (compiler, source) = (Compiler::new(&options).unwrap(), scratch.path().join("all.cu"));
    // That of cuBLAS's first API cannot stand beside the others.
    let includes =
        public_headers().into_iter().filter(|it| it.ends_with(".h") && *it != "cublas.h");
    fs::write(&source, includes.map(|name| format!("#include <{name}>\n")).collect::<String>())
        .unwrap();
    let unit = DevicePass::new(compiler.preprocess_device(&source).unwrap()).unwrap().unit;
    let mut functions = BTreeMap::<String, BTreeSet<String>>::new();
    each_device_function(&unit.items, "", &mut |item, name| {
        let path = &unit.tokens.files[unit.tokens[item.pos].file as usize].path;
        if path.starts_with(&compiler.headers.path) {
            let stem = path.file_stem().unwrap().to_string_lossy().replace('_', " ");
            functions.entry(stem).or_default().insert(name);
        }
    });
    functions
}

fn each_device_function(items: &[Rc<Item>], scope: &str, visit: &mut impl FnMut(&Item, String)) {
    let is_public = |name: &str| {
        let hidden = ["__culantro", "__builtin_", "__converged", "__assert", "operator"];
        !(hidden.iter().any(|start| name.starts_with(start)) || name == "std")
            && (scope.is_empty() || !name.starts_with("__"))
    };
    for item in items.iter().filter(|item| is_public(&item.name)) {
        match &item.kind {
            ItemKind::Namespace { items, .. } => {
                each_device_function(items, &format!("{scope}{}::", item.name), visit)
            }
            ItemKind::Function(declared, _)
                if declared.flags.device && item.qualifier.is_none() =>
            {
                visit(item, format!("{scope}{}", item.name))
            }
            _ => {}
        }
    }
}

fn flags() -> BTreeMap<&'static str, Vec<String>> {
    let mut flags = BTreeMap::<_, Vec<_>>::new();
    for (_, short, _, effect) in FLAGS {
        let treatment = match effect {
            Effect::Ignore => "Accepted, with no effect",
            Effect::Refuse => "Refused",
            _ => "Obeyed",
        };
        flags.entry(treatment).or_default().push(format!("-{short}"));
    }
    flags
}

fn tables() -> String {
    let device = device_functions();
    let prefixes = |text: &str| list(text.split_whitespace());
    let listed = |it: &Feature| match it.function_names {
        "" => prefixes(it.prefixes),
        _ => list(it.functions()),
    };
    [
        table(
            "Missing libraries",
            "Library | Its headers' names start with",
            LIBRARIES.iter().map(|it| (it.name, prefixes(it.prefixes))),
        ),
        table(
            "Missing parts of the API",
            "Part | Functions, or how its names start",
            FEATURES.iter().map(|it| (it.name, listed(it))),
        ),
        table(
            "Emulated on the portable path",
            "What | How",
            EMULATIONS.iter().map(|it| (it.0, it.1.into())),
        ),
        table(
            "Runtime functions",
            "Area | Functions",
            FUNCTIONS.iter().map(|it| (it.0, list(it.1))),
        ),
        table(
            "Driver API functions",
            "Area | Functions",
            DRIVER_FUNCTIONS.iter().map(|it| (it.0, list(it.1))),
        ),
        table(
            "Device functions",
            "Group | Functions",
            device.iter().map(|it| (&**it.0, list(it.1))),
        ),
        table(
            "Inline PTX",
            "Kind | Instructions that run on every device",
            ptx::TRANSLATED.iter().map(|it| (it.1, prefixes(it.2))),
        ),
        table(
            "PTX that runs only on NVIDIA",
            "Besides all that came after `sm_80` | Names",
            ptx::LEFT.iter().map(|it| (it.0, prefixes(it.1))),
        ),
        table(
            "nvcc's flags",
            "Treatment | Flags",
            flags().into_iter().map(|it| (it.0, list(it.1))),
        ),
        format!("\n## Headers\n\n{}\n", list(public_headers())),
    ]
    .concat()
}

#[test]
fn it_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/support.md");
    let saved = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let fresh = [saved.split_once(MARKER).unwrap().0, MARKER, &tables()].concat();
    if std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
        return fs::write(path, fresh).unwrap();
    }
    let diff = similar::TextDiff::from_lines(&saved, &fresh).unified_diff().to_string();
    assert!(saved == fresh, "{diff}\nrun `INSTA_UPDATE=always cargo test --lib support_page`");
}
