//! Input that is endless, or saved in an odd way.

#[expect(dead_code, reason = "no program here checks itself")]
mod common;

use std::fs;
use std::path::Path;

use common::{command, culantro, fail, succeed};
use tempfile::TempDir;

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// The first line of the message, for a file with these declarations and this kernel.
fn refusal(declarations: &str, body: &str) -> String {
    let folder = TempDir::new().unwrap();
    let source = format!("{declarations}\n__global__ void k(int* p) {{ {body} }}\n");
    fs::write(folder.path().join("k.cu"), source).unwrap();
    let message = fail(culantro("translate").arg("k.cu").current_dir(&folder));
    assert!(message.contains("--> k.cu:"), "{message:.2000}");
    assert_eq!(message.matches("error: ").count(), 1, "{message:.2000}");
    message.lines().next().unwrap().into()
}

fn assert_snapshot(name: &str, refusals: &[(&str, String)]) {
    let text: String = refusals.iter().map(|(case, line)| format!("{case}\n  {line}\n")).collect();
    insta::with_settings!({snapshot_path => "../../snapshots/errors", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn each_limit_is_named() {
    let nest = |open: &str, inside, close: &str| open.repeat(1100) + inside + &close.repeat(1100);
    let constant = |function| refusal(function, "constexpr int a = f(0); constexpr int b = f(1);");
    let doubling = each(40, |n| format!("struct S{} {{ S{n} a, b; }};\n", n + 1));
    let endless_class = "template <int N> struct A { enum { value = A<N + 1>::value }; };";
    let endless_function = "template <int N> __device__ void f() { f<N + 1>(); }";
    let integers = "#include <utility>\nusing Many = std::make_index_sequence<70000>;";
    assert_snapshot(
        "limits.txt",
        &[
            ("parentheses", refusal("", &(nest("(", "*p", ")") + ";"))),
            ("blocks", refusal("", &nest("{", "", "}"))),
            ("else if", refusal("", &nest("if (*p) ; else ", ";", ""))),
            ("operators", refusal("", &format!("1{};", " + *p".repeat(10_001)))),
            ("classes", refusal(endless_class, "*p = A<0>::value;")),
            ("functions", refusal(endless_function, "f<0>();")),
            ("members", refusal(&format!("struct S0 {{ int* p; }};\n{doubling}"), "S40 s{};")),
            ("array", refusal("", "*p = sizeof(char[1L << 41]);")),
            ("integers", refusal(integers, "*p = Many::size();")),
            ("constant calls", constant("constexpr int f(int n) { return f(n + 1); }")),
            ("constant bytes", constant("constexpr int f(int) { int a[1 << 29]{}; return *a; }")),
        ],
    );
}

/// Each level calls the one below twice, and the second call passes one more shared pointer.
fn copying_functions(levels: usize) -> String {
    let list = |piece: &dyn Fn(usize) -> String| each(levels, |n| piece(n) + ", ");
    let head =
        |level| format!("__device__ void f{level}({}int* s)", list(&|n| format!("int* p{n}")));
    let level = |level| {
        let same = list(&|n| format!("p{n}"));
        let other = list(&|n| if n == level { "s".into() } else { format!("p{n}") });
        format!("{} {{ f{level}({same}s); f{level}({other}s); }}\n", head(level + 1))
    };
    format!("{} {{ {} }}\n{}", head(0), each(levels, |n| format!("++*p{n};")), each(levels, level))
}

#[test]
#[ignore = "each takes seconds in a build that is not optimised"]
fn each_large_limit_is_named() {
    let spinning = "constexpr int f(int n) { while (true) n ^= 1; return n; }";
    let classes = "template <int D, long N> struct A { enum { v = A<D + 1, 2 * N>::v + A<D + 1, 2 * N + 1>::v }; };
                   template <long N> struct A<40, N> { enum { v }; };";
    let functions = "template <int D, long N> __device__ void f() {
                       if constexpr (D < 40) f<D + 1, 2 * N>(), f<D + 1, 2 * N + 1>();
                     }";
    let call = format!("__shared__ int s[1]; f20({}s);", "p, ".repeat(20));
    assert_snapshot(
        "large_limits.txt",
        &[
            (
                "constant steps",
                refusal(spinning, "constexpr int a = f(0); constexpr int b = f(1);"),
            ),
            ("classes", refusal(classes, "*p = A<0, 0>::v;")),
            ("functions", refusal(functions, "f<0, 0>();")),
            ("copies", refusal(&copying_functions(20), &call)),
        ],
    );
}

#[test]
fn choices_between_references_are_not_inlined_without_end() {
    let folder = TempDir::new().unwrap();
    let head = |n| format!("__device__ int* f{n}(int* p, int* q)");
    let levels =
        each(40, |n| format!("{} {{ return *p ? f{n}(p, q) : f{n}(q, p); }}\n", head(n + 1)));
    let kernel = "__global__ void k(int* p) { *p = *f40(p, p + 1); }";
    let source = format!("{} {{ return *p ? p : q; }}\n{levels}{kernel}", head(0));
    fs::write(folder.path().join("k.cu"), source).unwrap();
    assert!(succeed(culantro("translate").arg(folder.path().join("k.cu"))).len() < 50_000);
}

const PROGRAM: &str = r#"#include <cstdio>
#include "maß.h"

template <class T> __global__ void größe(T 数) {
  // A comment, with a word that is ACCENTED.
  T gr_e = 1, größe = TWICE(数) + \
    gr_e;
  printf("%d %s\n", größe, R"(one
two é)");
}

int main() {
  größe<<<1, 1>>>(20);
  return cudaDeviceSynchronize();
}
"#;

fn save(folder: &Path, change: fn(String) -> Vec<u8>) {
    fs::write(folder.join("prüfung 1.cu"), change(PROGRAM.into())).unwrap();
    fs::write(folder.join("maß.h"), change("#define TWICE(x) \\\n  (2 * (x))\n".into())).unwrap();
}

#[test]
fn how_a_file_is_saved_changes_nothing() {
    let as_on_windows = |text: String| {
        let text = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        let parts: Vec<_> = text.split("ACCENTED").map(str::as_bytes).collect();
        parts.join(&b"d\xe9j\xe0"[..])
    };
    let ways = [(String::into_bytes as fn(String) -> Vec<u8>, "C"), (as_on_windows, "C.UTF-8")];
    let translations = ways.map(|(change, locale)| {
        let folder = TempDir::with_prefix("l'été \"2\" ").unwrap();
        save(folder.path(), change);
        let run = |arguments: &[&str]| {
            let mut command = command(env!("CARGO_BIN_EXE_culantro"));
            command.env("LC_ALL", locale).env("LANGUAGE", "de");
            succeed(command.args(arguments).arg(folder.path().join("prüfung 1.cu")))
        };
        assert_eq!(run(&["run"]), "41 one\ntwo é\n");
        run(&["translate"])
    });
    assert_eq!(translations[0].replace("ACCENTED", "d\u{fffd}j\u{fffd}"), translations[1]);
}
