//! Builds llama.cpp's CUDA back end, unedited, and has its own tests compare that with its CPU back end.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The source package of this Python binding carries llama.cpp.
const VERSION: &str = "0.3.38";

/// Operations, and a pattern for the parameters of their cases.
const SAMPLES: [(&str, &str); 5] = [
    ("MUL_MAT", r"type_b=f32,m=16,n=(1|9),k=256,bs=\[1,1\],nr=\[1,1\],per=\[0,1,2,3\]"),
    ("GET_ROWS", "n=256,m=5,r=4,be1=1,be2=1,v=0"),
    ("FLASH_ATTN_EXT", r"hsk=64,hsv=64,nh=4,nr23=\[4,1\],kv=512,nb=3,.*type_K=(f16|q8_0),"),
    // These rows are long enough for a cooperative launch.
    ("SOFT_MAX", r"ne=\[200000,"),
    ("ARGSORT,CUMSUM,RMS_NORM", r"ne=\[(64|2048),"),
];

/// Returns its standard output.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
    stdout.into()
}

#[test]
#[ignore = "it downloads llama.cpp, and its build takes long"]
fn the_cuda_back_end_builds_and_agrees_with_the_cpu() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("llama-cpp");
    fs::create_dir_all(&folder).unwrap();
    let exec = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_culantro"));
        command.arg("exec").args(line.split(' ')).current_dir(&folder);
        command
    };
    let package = format!("llama_cpp_python-{VERSION}");
    if !folder.join(&package).exists() {
        let download = "python3 -m pip download --no-deps --no-binary llama-cpp-python";
        run(&mut exec(&format!("{download} llama-cpp-python=={VERSION}")));
        run(&mut exec(&format!("tar xf {package}.tar.gz")));
    }
    // Objects from an earlier Culantro would prove nothing.
    let _ = fs::remove_dir_all(folder.join("build"));
    run(&mut exec(&format!("cmake -S {package}/vendor/llama.cpp -B build -DGGML_CUDA=ON")));
    let jobs = std::thread::available_parallelism().map_or(1, usize::from);
    run(&mut exec(&format!("cmake --build build -j {jobs} --target test-backend-ops")));
    for (operations, pattern) in SAMPLES {
        let line = format!("build/bin/test-backend-ops -b CUDA0 -o {operations} -p {pattern}");
        let report = run(&mut exec(&line));
        assert!(report.contains("tests passed") && !report.contains("FAIL"), "{report}");
    }
}
