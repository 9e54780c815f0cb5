//! Lists the headers, and turns their tables into Rust, so that C and Rust cannot disagree. The
//! headers for what Culantro lacks go the other way, from a table in Rust.

#[path = "build/copy.rs"]
mod copy;
#[path = "build/driver_api.rs"]
mod driver_api;
#[path = "src/support/table.rs"]
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The headers whose constants and functions the runtime has.
const API_HEADERS: &[&str] = &[
    "driver_types.h",
    "cuda_runtime_api.h",
    "culantro/hints.h",
    "culantro/pools.h",
    "culantro/batches.h",
    "culantro/arrays.h",
    "culantro/graphs.h",
    "culantro/libraries.h",
    "cuda_profiler_api.h",
];

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo names the package"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo names the output folder"));
    println!("cargo::rerun-if-changed=include");
    // The translator's build sets it for the static library, which gets `entries.c`.
    println!("cargo::rustc-check-cfg=cfg(has_entry_points)");
    println!("cargo::rerun-if-env-changed=CULANTRO_HAS_ENTRY_POINTS");
    if env::var_os("CULANTRO_HAS_ENTRY_POINTS").is_some() {
        println!("cargo::rustc-cfg=has_entry_points");
    }
    println!("cargo::metadata=root={}", root.display());

    let include = root.join("include");
    let read = |name: &str| fs::read_to_string(include.join(name));
    let mut files = Vec::new();
    collect_files(&include, &mut files)?;
    files.sort();
    let api = API_HEADERS.iter().map(|name| read(name)).collect::<io::Result<String>>()?;
    let properties = read("culantro/device_properties.h")?;
    let mut made = vec![per_thread_calls(&api)];
    let own = api.lines().filter_map(declared_function).chain(copy::OWN_FUNCTIONS.split(' '));
    let mut symbols = BTreeSet::from_iter(own.map(String::from));
    made.extend(write_driver_api(&include.join("culantro/driver"), &out, &mut symbols)?);
    fs::write(out.join("copy.s"), copy::assembly(&symbols, include_str!("entries.c")))?;
    fs::write(out.join("headers.rs"), header_list(&include, &files, made))?;
    fs::write(out.join("errors.rs"), error_codes(&read("culantro/errors.h")?))?;
    fs::write(out.join("constants.rs"), constants(&(read("culantro/driver/constants.h")? + &api)))?;
    fs::write(out.join("functions.rs"), functions(&api))?;
    fs::write(out.join("properties.rs"), property_struct(&properties) + &attributes(&properties))
}

/// Gives the headers that it makes, and adds its functions to `symbols`.
fn write_driver_api(
    folder: &Path,
    out: &Path,
    symbols: &mut BTreeSet<String>,
) -> io::Result<[(String, String); 2]> {
    let read = |name: &str| fs::read_to_string(folder.join(name));
    let texts = [read("functions.h")?, read("missing.h")?];
    let [provided, missing] = texts.each_ref().map(|it| driver_api::read_functions(it));
    let all = Vec::from_iter(provided.iter().chain(&missing));
    symbols.extend(all.iter().flat_map(|it| it.symbols()));
    fs::write(out.join("driver_errors.rs"), driver_api::error_codes(&read("errors.h")?))?;
    fs::write(out.join("driver_functions.rs"), driver_api::names_by_heading(&texts[0]))?;
    fs::write(out.join("per_thread.rs"), driver_api::per_thread_macro(&provided))?;
    fs::write(out.join("entry_points.rs"), driver_api::entry_points(&all))?;
    fs::write(out.join("missing_functions.rs"), driver_api::missing_functions(&missing))?;
    Ok([driver_api::typedefs_header(&all), driver_api::per_thread_header(&provided)])
}

fn header_list(include: &Path, files: &[PathBuf], made: Vec<(String, String)>) -> String {
    let written = files.iter().map(|path| {
        let name = path.strip_prefix(include).expect("the walk began there");
        format!("({name:?}, include_str!({path:?})),\n")
    });
    let made = missing_features().chain(missing_libraries()).chain(made);
    let made = made.map(|(name, text)| format!("({name:?}, {text:?}),\n"));
    format!("&[{}]", written.chain(made).collect::<String>())
}

/// For each header that has missing functions, one to include that declares them. The driver API
/// and cuRAND have prototypes for their own, and need only their attributes.
fn missing_features() -> impl Iterator<Item = (String, String)> {
    let mut texts = BTreeMap::<_, String>::new();
    for feature in table::FEATURES {
        let message = feature.message();
        let rows = feature.functions().map(|it| match feature.header {
            table::DRIVER | "curand.h" => {
                format!("#define __CULANTRO_ABSENT_{it} __CULANTRO_REFUSED({it}, {message:?})\n")
            }
            _ => format!("__CULANTRO_MISSING({it}, {message:?})\n"),
        });
        texts.entry(format!("culantro/missing/{}", feature.header)).or_default().extend(rows);
    }
    texts.into_iter()
}

fn missing_libraries() -> impl Iterator<Item = (String, String)> {
    table::LIBRARIES.iter().flat_map(|library| {
        let text =
            format!("#ifndef __CULANTRO_READ_ON__\n#error {:?}\n#endif\n", library.message());
        library.headers().map(move |name| (name.to_owned(), text.clone()))
    })
}

/// A header that puts a wrapper in place of each function that may use the null stream. Files
/// of one program may differ in which stream they mean by it.
fn per_thread_calls(api: &str) -> (String, String) {
    // Some lists of parameters are macros.
    let macros = api.lines().filter_map(|it| it.strip_prefix("#define ")?.split_once(' '));
    let macros = macros.filter(|(name, _)| name.starts_with("__CULANTRO") && !name.contains('('));
    let api = macros.fold(api.to_owned(), |text, (name, value)| text.replace(name, value));
    let starts = api.match_indices("\ncudaError_t ").map(|(at, found)| &api[at + found.len()..]);
    let wrappers = starts.filter_map(|text| {
        let (name, parameters) = text.split_once(");")?.0.split_once('(')?;
        let uses_default = ["cudaMemcpy", "cudaMemset", "cudaLaunch", "cudaGetDriverEntryPoint"];
        let is_wrapped = parameters.contains("cudaStream_t __")
            || uses_default.iter().any(|it| name.starts_with(it));
        let names = parameters.split(|it: char| !it.is_alphanumeric() && it != '_');
        let names = names.filter(|it| {
            it.strip_prefix("__").is_some_and(|it| it.starts_with(char::is_lowercase))
        });
        let arguments = names.collect::<Vec<_>>().join(", ");
        is_wrapped.then(|| {
            format!(
                "static __inline__ cudaError_t {name}_ptsz({parameters}) {{\n  \
                 __culantroUsePerThreadStream();\n  return {name}({arguments});\n}}\n\
                 #define {name} {name}_ptsz\n"
            )
        })
    });
    let head = "void __culantroUsePerThreadStream(void);\n".to_owned();
    ("culantro/per_thread.h".into(), head + &wrappers.collect::<String>())
}

/// The functions that are declared under each heading: a comment that stands alone.
fn functions(header: &str) -> String {
    let mut areas: Vec<(&str, Vec<&str>)> = Vec::new();
    for paragraph in header.split("\n\n") {
        match paragraph.strip_prefix("/* ").and_then(|it| it.strip_suffix(" */")) {
            Some(heading) if !heading.contains('\n') => areas.push((heading, Vec::new())),
            _ => areas.last_mut().into_iter().for_each(|(_, names)| {
                names.extend(paragraph.lines().filter_map(declared_function));
            }),
        }
    }
    let areas = areas.iter().filter(|(_, names)| !names.is_empty());
    let rows = areas.map(|(heading, names)| format!("({heading:?}, &{names:?}),\n"));
    format!("&[{}]", rows.collect::<String>())
}

fn declared_function(line: &str) -> Option<&str> {
    let (start, _) = line.split_once('(').filter(|_| line.starts_with(char::is_lowercase))?;
    start.rsplit_once([' ', '*']).map(|(_, name)| name).filter(|name| name.starts_with("cuda"))
}

fn collect_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect_files(&path, files)?;
        } else {
            files.push(path);
        }
    }
    Ok(())
}

/// A line `name = value, /* comment */` or `#define name value`, whose value is unsigned.
struct Constant<'a> {
    name: &'a str,
    value: u32,
    comment: Option<&'a str>,
}

fn read_constant(line: &str) -> Option<Constant<'_>> {
    let (code, comment) = line.split_once("/*").map_or((line, None), |(a, b)| (a, Some(b)));
    let words: Vec<&str> = code.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let ([name, "=", value] | ["#define", name, value]) = words[..] else { return None };
    let value = match value.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok()?,
        None => value.parse().ok()?,
    };
    Some(Constant { name, value, comment: comment.map(|text| text.trim_end_matches("*/").trim()) })
}

fn map_constants(header: &str, write: impl Fn(Constant) -> String) -> String {
    header.lines().filter_map(read_constant).map(write).collect()
}

fn constants(header: &str) -> String {
    map_constants(header, |Constant { name, value, .. }| {
        format!("pub const {name}: u32 = {value};\n")
    })
}

fn error_codes(header: &str) -> String {
    let rows = map_constants(header, |Constant { name, value, comment }| {
        let variant = name.strip_prefix("cudaError").unwrap_or("Success");
        let text = comment.expect("every error has a text");
        format!("({variant}, {value}, c{name:?}, c{text:?}, {text:?}),\n")
    });
    format!("error_codes! {{\n{rows}}}\n")
}

fn attributes(header: &str) -> String {
    let arms = map_constants(header, |Constant { value, comment, .. }| match comment {
        Some(field) => format!("{value} => self.{field} as i64,\n"),
        None => format!("{value} => 0,\n"),
    });
    format!(
        "impl cudaDeviceProp {{ pub fn attribute(&self, attribute: u32) -> Option<i64> {{\n\
         Some(match attribute {{\n{arms}_ => return None }}) }} }}\n"
    )
}

fn property_struct(header: &str) -> String {
    let (_, body) = header.split_once("struct cudaDeviceProp {").expect("the header defines it");
    let lines = body.lines().take_while(|&line| line != "};");
    let fields: String =
        lines.filter_map(|line| line.trim().strip_suffix(';')).map(field).collect();
    format!("#[repr(C)] pub struct cudaDeviceProp {{\n{fields}}}\n")
}

/// `int maxGridSize[3]` becomes `pub maxGridSize: [i32; 3],`.
fn field(declaration: &str) -> String {
    let (c_type, declarator) = declaration.rsplit_once(' ').expect("a field has a type");
    let element = match c_type {
        "char" => "u8",
        "int" => "i32",
        "unsigned int" => "u32",
        "size_t" => "usize",
        "cudaUUID_t" => "[u8; 16]",
        _ => panic!("no Rust type for the field `{declaration}`"),
    };
    match declarator.trim_end_matches(']').split_once('[') {
        Some((name, length)) => format!("pub {name}: [{element}; {length}],\n"),
        None => format!("pub {declarator}: {element},\n"),
    }
}
