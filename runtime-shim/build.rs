//! Lists the headers, and turns their tables into Rust, so that C and Rust cannot disagree.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo names the package"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo names the output folder"));
    println!("cargo::rerun-if-changed=include");
    println!("cargo::metadata=root={}", root.display());

    let include = root.join("include");
    let read = |name: &str| fs::read_to_string(include.join(name));
    let flags =
        read("driver_types.h")? + &read("cuda_runtime_api.h")? + &read("culantro/graphs.h")?;
    let properties = read("culantro/device_properties.h")?;
    fs::write(out.join("headers.rs"), header_list(&include)?)?;
    fs::write(out.join("errors.rs"), error_codes(&read("culantro/errors.h")?))?;
    fs::write(out.join("constants.rs"), constants(&flags))?;
    fs::write(out.join("properties.rs"), property_struct(&properties) + &attributes(&properties))
}

fn header_list(include: &Path) -> io::Result<String> {
    let mut files = Vec::new();
    collect_files(include, &mut files)?;
    files.sort();
    let rows = files.iter().map(|path| {
        let name = path.strip_prefix(include).expect("the walk began there");
        format!("({name:?}, include_str!({path:?})),\n")
    });
    Ok(format!("&[{}]", rows.collect::<String>()))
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
