//! What `translate` promises of its text, whatever the kernel.

#[expect(dead_code, reason = "no program here checks itself")]
mod common;

use std::fs;

use common::{command, culantro, repository, succeed};
use tempfile::TempDir;

fn translate(source: impl AsRef<[u8]>, arguments: &[&str]) -> String {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("k.cu"), source).unwrap();
    succeed(culantro("translate").arg("k.cu").args(arguments).current_dir(&folder))
}

#[test]
fn moving_lines_changes_nothing() {
    let source = "#include <cassert>
        #define N 4
        GAP
        template <class F> __global__ void each(F f) { assert(threadIdx.x < N); f(threadIdx.x); }
        GAP
        __global__ void wait(volatile int* flag) { while (!*flag) {} }
        void run(int* p) {
            GAP
            each<<<1, N>>>([=] __device__(int i) { p[i] = N; });
            GAP
            each<<<1, N>>>([=] __device__(int i) { p[i] += i; });
        }";
    let [tight, loose] = ["", "// Apart.\n\n\n\n\n\n\n\n\n\n"].map(|it| source.replace("GAP", it));
    let text = translate(tight, &[]);
    assert!(text.contains("run_lambda_2"), "{text}");
    assert_eq!(text, translate(loose, &[]));
}

#[test]
fn a_comment_may_hold_any_bytes() {
    let source = b"\xef\xbb\xbf__global__ void k(int* p) {\r
        // caf\xe9 \0 \x01\x04 \x0c \xe2\x80\xa8 p[0] = 9;\r
        p[0] = 1; // and goes on \\\r
        p[0] = 9; \\ \r
        p[0] = 9;\r
        /* \\\r\n ??/\r\n \r */ p[1] = 2; /* ??/ */\r
        p[2] = 3;\r
    }\r\n";
    let text = translate(source, &[]);
    assert!(text.contains("// caf\u{fffd}") && text.contains("// and goes on"), "{text}");
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("k.cl");
    fs::write(&file, text).unwrap();
    let code =
        succeed(command("clang").args(["-cl-std=CL1.2", "-trigraphs", "-E", "-P"]).arg(file));
    let stores: Vec<_> = code.lines().map(str::trim).filter(|it| it.starts_with("p[")).collect();
    assert_eq!(stores, ["p[0] = 1;", "p[1] = 2;", "p[2] = 3;"]);
}

#[test]
fn no_line_of_a_snapshot_passes_100_columns() {
    let entries =
        |folder: std::path::PathBuf| folder.read_dir().unwrap().map(|it| it.unwrap().path());
    let mut lines = 0;
    for file in entries(repository().join("snapshots")).filter(|it| it.is_dir()).flat_map(entries) {
        let name = file.to_string_lossy();
        if name.ends_with(".cl.snap") && !name.contains(".embedded-") {
            for line in fs::read_to_string(&file).unwrap().lines() {
                assert!(line.chars().count() <= 100, "{name}:\n{line}");
                lines += 1;
            }
        }
    }
    assert!(lines > 10_000);
}

#[test]
fn the_text_grows_in_step_with_early_returns() {
    let size = |count| {
        let returns =
            (0..count).map(|n| format!("int a{n} = p[t + {n}]; if (a{n} == t) return;\n"));
        let source = format!(
            "__global__ void k(int* p) {{
                int t = threadIdx.x;
                if (t < *p) {{ {} }}
                __syncthreads();
                p[t] = 1;
            }}",
            returns.collect::<String>()
        );
        translate(source, &["--embedded"]).len()
    };
    let (few, many) = (size(90), size(900));
    assert!(many < 11 * few, "{few} bytes for 90, and {many} for 900");
}

#[test]
fn only_a_loop_that_an_argument_may_bound_loses_its_pragma_in_a_folded_variant() {
    let source = "__global__ void k(int* out, int length) {
        const int width = 4;
        #pragma unroll
        for (int i = 0; i < width; ++i) {
            #pragma unroll
            for (int j = 0; j < i; ++j) out[j] += i;
            const int end = 2 * length;
            #pragma unroll
            for (int k = 0; k < end; ++k) out[k] *= i;
        }
    }";
    let text = translate(source, &["--embedded"]);
    let (kept, guarded) =
        text.split_once("#ifndef CULANTRO_FOLDED\n#pragma unroll\n#endif\n").unwrap();
    assert_eq!(kept.matches("#pragma unroll").count(), 2, "{text}");
    assert!(guarded.trim_start().starts_with("for (int k"), "{text}");
}
