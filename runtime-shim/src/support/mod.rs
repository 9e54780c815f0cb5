//! Which of CUDA's functions and libraries a program can use.

mod table;

pub use table::{CCCL, FEATURES, Feature, LIBRARIES, Library};

/// Every header, as its path under the include folder and its text.
pub const HEADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// Every function that the runtime provides, under the headers' headings.
pub const FUNCTIONS: &[(&str, &[&str])] = include!(concat!(env!("OUT_DIR"), "/functions.rs"));

/// Every function of the driver API that it provides, likewise.
pub const DRIVER_FUNCTIONS: &[(&str, &[&str])] =
    include!(concat!(env!("OUT_DIR"), "/driver_functions.rs"));

/// While this macro is defined, the headers that stand in for a missing library are empty, so that
/// a tool can read on past them.
pub const READ_ON_MACRO: &str = "__CULANTRO_READ_ON__";

/// The missing feature that a function, a type or a constant belongs to.
pub fn missing_feature(name: &str) -> Option<&'static Feature> {
    let by_function = FEATURES.iter().find(|it| it.functions().any(|function| function == name));
    by_function.or_else(|| FEATURES.iter().find(|it| has_prefix(name, it.prefixes)))
}

/// The missing library that a header belongs to, given the path in its `#include`.
pub fn missing_library(path: &str) -> Option<&'static Library> {
    let is_present = HEADERS.iter().any(|(name, _)| *name == path);
    LIBRARIES.iter().chain([&CCCL]).find(|library| {
        library.headers().any(|it| it == path) || !is_present && has_prefix(path, library.prefixes)
    })
}

/// What to add to a compiler's errors: a message for each missing feature or library that they
/// quote a name of, and do not yet explain.
pub fn explain(errors: &str) -> Vec<String> {
    let lines = errors.lines().filter_map(|line| Some(line.split_once("error: ")?.1));
    let mut messages = Vec::new();
    for line in lines {
        let is_header = line.contains("No such file") || line.contains("file not found");
        for word in line.split(|it: char| !it.is_ascii_alphanumeric() && !"_/.".contains(it)) {
            let message = if is_header {
                missing_library(word).map(Library::message)
            } else {
                missing_feature(word).map(Feature::message)
            };
            messages.extend(message.filter(|it| !errors.contains(it) && !messages.contains(it)));
        }
    }
    messages
}

fn has_prefix(name: &str, prefixes: &str) -> bool {
    prefixes.split_whitespace().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_function_is_both_provided_and_missing() {
        let provided: Vec<&str> =
            FUNCTIONS.iter().chain(DRIVER_FUNCTIONS).flat_map(|(_, it)| *it).copied().collect();
        assert!(provided.contains(&"cudaMalloc") && provided.contains(&"cuMemAlloc"));
        for name in provided {
            assert_eq!(missing_feature(name), None, "{name}");
        }
    }

    #[test]
    fn errors_are_explained_once() {
        let errors = "a.cu:1:10: fatal error: thrust/detail/rare.h: No such file or directory\n\
                      a.cu:2:3: error: 'cudaClusterPolicy' was not declared in this scope\n\
                      a.cu:3:3: error: use of undeclared identifier 'cudaClusterOther'\n\
                      a.cu:4:3: error: 'cublasCount' was not declared in this scope";
        let expected = [CCCL.message(), "Culantro does not support thread block clusters".into()];
        assert_eq!(explain(errors), expected);
        assert_eq!(missing_library("cuda/std/array"), None);
    }
}
