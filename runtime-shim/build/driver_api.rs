//! What follows from the driver API's prototypes: `cudaTypedefs.h`, the forms for per-thread
//! default streams, the table of `cuGetProcAddress`, and a symbol for each function that we lack.

use crate::{Constant, map_constants, table};

/// The version of CUDA that brought per-thread default streams.
const FIRST_PER_THREAD: u32 = 7000;

/// `CUresult symbol(parameters); /* version suffix */`.
pub struct Function<'a> {
    symbol: &'a str,
    parameters: String,
    version: u32,
    /// That of its form for per-thread default streams.
    suffix: Option<&'a str>,
}

impl<'a> Function<'a> {
    fn read(text: &'a str) -> Option<Function<'a>> {
        let (symbol, rest) = text.split_once('(')?;
        let (parameters, rest) = rest.split_once(')')?;
        let mut notes = rest.split_once("/*")?.1.split_once("*/")?.0.split_whitespace();
        let parameters = Vec::from_iter(parameters.split_whitespace()).join(" ");
        let version = notes.next()?.parse().ok()?;
        Some(Function { symbol, parameters, version, suffix: notes.next() })
    }

    fn name(&self) -> &'a str {
        self.symbol.rsplit_once("_v").map_or(self.symbol, |(name, _)| name)
    }

    fn per_thread_symbol(&self) -> Option<String> {
        self.suffix.map(|suffix| format!("{}_{suffix}", self.symbol))
    }

    pub fn symbols(&self) -> impl Iterator<Item = String> {
        [self.symbol.to_owned()].into_iter().chain(self.per_thread_symbol())
    }
}

pub fn read_functions(header: &str) -> Vec<Function<'_>> {
    let read = |text| Function::read(text).expect("a prototype is followed by its version");
    header.split("\nCUresult ").skip(1).map(read).collect()
}

/// The names under each heading, without those that an earlier heading has.
pub fn names_by_heading(header: &str) -> String {
    let (mut rows, mut seen) = (String::new(), Vec::new());
    for section in header.split("\n\n/* ").skip(1) {
        let (heading, rest) = section.split_once(" */").expect("a heading ends");
        let start = seen.len();
        for function in read_functions(rest) {
            if !seen.contains(&function.name()) {
                seen.push(function.name());
            }
        }
        if seen.len() > start {
            rows += &format!("({heading:?}, &{:?}),\n", &seen[start..]);
        }
    }
    format!("&[{rows}]")
}

pub fn typedefs_header(functions: &[&Function]) -> (String, String) {
    let mut text =
        "#ifndef CUDATYPEDEFS_H\n#define CUDATYPEDEFS_H\n#include \"cuda.h\"\n".to_owned();
    for &function @ &Function { ref parameters, version, suffix, .. } in functions {
        let per_thread = suffix.map(|it| format!("{}_{it}", version.max(FIRST_PER_THREAD)));
        for tail in [version.to_string()].into_iter().chain(per_thread) {
            text +=
                &format!("typedef CUresult (*PFN_{}_v{tail})({parameters});\n", function.name());
        }
    }
    ("cudaTypedefs.h".into(), text + "#endif\n")
}

/// A symbol that is a macro already is an old form's, which the header's user cannot name.
pub fn per_thread_header(provided: &[Function]) -> (String, String) {
    let rows = provided.iter().filter_map(|function @ Function { symbol, parameters, .. }| {
        let own = function.per_thread_symbol()?;
        Some(format!(
            "#ifndef {symbol}\nCUresult {own}({parameters});\n#define {symbol} {own}\n#endif\n"
        ))
    });
    ("culantro/driver/per_thread.h".into(), rows.collect())
}

/// A macro that is given each function's signature, and passes on those with a per-thread form.
pub fn per_thread_macro(provided: &[Function]) -> String {
    let rules = provided.iter().filter_map(|function| {
        let (symbol, own) = (function.symbol, function.per_thread_symbol()?);
        Some(format!("({symbol} $it:tt) => {{ per_thread_form!({own:?} = {symbol} $it); }};\n"))
    });
    format!(
        "macro_rules! per_thread {{\n{}($($other:tt)*) => {{}};\n}}\n",
        String::from_iter(rules)
    )
}

pub fn entry_points(functions: &[&Function]) -> String {
    let rows = functions.iter().map(|function @ Function { symbol, version, .. }| {
        let per_thread = function.per_thread_symbol().unwrap_or_else(|| symbol.to_string());
        format!("(c{:?}, {version}, {symbol}, {per_thread}),\n", function.name())
    });
    let symbols = Vec::from_iter(functions.iter().flat_map(|it| it.symbols())).join(" ");
    format!("entry_points! {{ [{symbols}]\n{}}}\n", String::from_iter(rows))
}

pub fn missing_functions(missing: &[Function]) -> String {
    let rows = missing.iter().flat_map(|function| {
        let lacks = |it: &&table::Feature| it.functions().any(|name| name == function.name());
        let feature = table::FEATURES.iter().find(lacks).expect("the table lists what is missing");
        let message = format!("{}: {}", function.name(), feature.message());
        function.symbols().map(move |symbol| format!("{symbol} => {message:?},\n"))
    });
    format!("missing! {{\n{}}}\n", String::from_iter(rows))
}

/// Each code's number, its name, and its text if that is not the runtime's.
pub fn error_codes(header: &str) -> String {
    let rows = map_constants(header, |Constant { name, value, comment }| {
        let text = comment.map_or("None".into(), |text| format!("Some(c{text:?})"));
        format!("({value}, c{name:?}, {text}),\n")
    });
    format!("&[{rows}]")
}
