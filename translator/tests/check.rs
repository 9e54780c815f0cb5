//! The porting report.

#[expect(dead_code, reason = "no program runs here")]
mod common;

use std::fs;
use std::path::Path;

use common::{command, culantro, fail, repository, succeed};
use serde_json::{Value, json};
use tempfile::TempDir;

fn tree(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::with_prefix("a tree é ").unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn report(path: &Path) -> Value {
    serde_json::from_str(&succeed(culantro("check").arg(path).arg("--json"))).unwrap()
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

#[test]
fn a_tree_with_every_verdict() {
    let folder = repository().join("fixtures/projects");
    let in_german = [("LC_ALL", "C.UTF-8"), ("LANGUAGE", "de")];
    let text = succeed(culantro("check").arg("porting").current_dir(folder).envs(in_german));
    insta::with_settings!({snapshot_path => "../../snapshots/check", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("porting.txt", text);
    });
}

#[test]
fn a_database_gives_each_file_its_flags() {
    let kernel = "#include <size.h>\n#if __CUDA_ARCH__ == 700\n\
                  __global__ void scale(int* x) { *x *= SIZE * FACTOR; }\n#endif\n";
    let folder = tree(&[
        ("src/scale.cpp", kernel),
        ("src/ptx.cu", "__global__ void empty() {}\n"),
        (
            "src/host.c",
            "#include <cuda.h>\n#include <size.h>\nint main() { cuMemFree(ZERO); cuIpcCloseMemHandle(0); }\n",
        ),
        ("my headers/size.h", "#define SIZE 2\n"),
        ("build/flags.rsp", "-I\"../my headers\""),
    ]);
    let build = folder.path().join("build");
    let nvcc = "/gone/nvcc -ccbin=/gone/g++ -DFACTOR=3 --options-file flags.rsp \
                \"--generate-code=arch=compute_70,code=[sm_70]\" -x cu -c ../src/scale.cpp -o scale.o";
    let cc = ["cc", "-std=c11", "-I", "../my headers", "-DZERO=0", "-MD", "-MF", "host.d", "-c"];
    let entries = json!([
        {"directory": build, "file": "../src/scale.cpp", "command": nvcc},
        {"directory": build, "file": "../src/scale.cpp", "command": nvcc},
        {"directory": build, "file": "../src/ptx.cu", "command": "ccache nvcc -cuda ../src/ptx.cu"},
        {"directory": build, "file": "../src/host.c", "arguments": cc},
        {"directory": build, "file": "../src/gone.cu", "command": "nvcc -c ../src/gone.cu"},
        {"directory": build, "file": "../src/other.f90", "command": "gfortran -c other.f90"},
    ]);
    fs::write(build.join("compile_commands.json"), entries.to_string()).unwrap();

    let files = &report(&build.join("compile_commands.json"))["files"];
    assert_eq!(each(files, "verdict"), ["blocked", "blocked", "blocked", "translates"]);
    assert_eq!(
        each(&files[1]["blockers"], "cause"),
        ["inter-process handles (IPC) in the driver API"]
    );
    assert_eq!(files[1]["blockers"][0]["line"], 3);
    assert_eq!(each(&files[2]["blockers"], "cause"), ["`-cuda` is not supported"]);
    assert_eq!(each(&files[2]["kernels"], "verdict"), ["translates"]);
    assert_eq!(each(&files[3]["kernels"], "name"), ["scale"]);
    assert_eq!(fs::read_dir(&build).unwrap().count(), 2, "the check wrote a file");
}

#[test]
fn no_bad_file_stops_it() {
    let folder = tree(&[
        ("a.cu", "__global__ void open() { (\n"),
        ("b.cu", "#include \"b.cu\"\n"),
        ("c.cu", "#include \"/no/such/header.h\"\n"),
        ("z.cu", "\u{feff}#include \"../../up.h\"\r\n__global__ void \u{e9}t\u{e9}() {}\r\n"),
    ]);
    fs::write(folder.path().join("d.cu"), b"\x7fELF\0\xff\xfe\"").unwrap();
    std::os::unix::fs::symlink("nowhere", folder.path().join("e.cu")).unwrap();
    std::os::unix::fs::symlink(".", folder.path().join("loop")).unwrap();
    succeed(command("mkfifo").arg(folder.path().join("f.cu")));

    let files = &report(folder.path())["files"];
    assert_eq!(each(files, "verdict"), [&["blocked"; 6][..], &["translates"]].concat());
    assert_eq!(each(&files[6]["kernels"], "name"), ["\u{e9}t\u{e9}"]);
    assert_eq!(
        (&files[6]["partial"], &files[6]["missing_headers"][0]["line"]),
        (&json!(true), &json!(1))
    );
}

#[test]
fn what_cannot_be_checked_at_all_is_an_error() {
    let folder = tree(&[("compile_commands.json", "{")]);
    let check = |path: &str| fail(culantro("check").arg(path).current_dir(&folder));
    assert!(check("nowhere").starts_with("error: cannot read `nowhere`"));
    assert!(check("compile_commands.json").contains("is no compilation database"));
    let errors = fail(culantro("check").arg(folder.path()).env("CXX", "/no/c++"));
    assert!(errors.contains("cannot find the C++ compiler"), "{errors}");
}

#[test]
fn whether_a_file_builds_does_not_depend_on_optimisation() {
    let missing = "#include <cuda_runtime.h>\nstatic void unused() { cudaIpcCloseMemHandle(0); }\n";
    let inline = missing.replace("static", "inline");
    let folder = tree(&[
        ("missing.cu", missing),
        ("missing.cpp", missing),
        ("inline.cu", &inline),
        (
            "device.cu",
            "__device__ int one() { return 1; }\nint f() { int on = 0; return on ? one() : 0; }\n",
        ),
    ]);
    let files = &report(folder.path())["files"];
    assert_eq!(each(files, "verdict"), ["blocked", "translates", "blocked", "blocked"]);
    for (path, verdict) in each(files, "path").into_iter().zip(each(files, "verdict")) {
        let mut cc = culantro("cc");
        cc.args(["-c", "-O2", path]).current_dir(&folder);
        match verdict {
            "blocked" => assert!(fail(&mut cc).contains(&format!("{path}:2:"))),
            _ => drop(succeed(&mut cc)),
        }
    }
}
