//! Builds `examples/candle` against a toolkit, and has it check real models against the CPU.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Names the folder that has a folder for each model.
const MODELS: &str = "CANDLE_MODELS";

fn folder_of(model: &str) -> PathBuf {
    let models =
        env::var_os(MODELS).unwrap_or_else(|| panic!("set {MODELS} to the models' folder"));
    let folder = std::path::absolute(models).unwrap().join(model);
    assert!(folder.is_dir(), "{} is no folder", folder.display());
    folder
}

/// Returns what the example prints, which fails unless the CPU back end agrees.
fn run(task: &str, model: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_culantro"));
    command.args(["exec", env!("CARGO"), "run", "--target-dir"]);
    command.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("candle-example"));
    command.args(["--", task]).arg(folder_of(model)).args(arguments);
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/candle"));
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success() && stdout.ends_with("PASS\n"), "{stdout}{stderr}");
    stdout
}

#[test]
#[ignore = "it builds candle, and needs a model"]
fn minilm_finds_the_sentence_with_the_same_meaning() {
    let texts = ["The cat sits outside", "A kitten is in the garden", "Interest rates rose again"];
    let report = run("embed", "all-MiniLM-L6-v2", &texts);
    let cosine =
        |line: usize| report.lines().nth(line).unwrap()[..6].trim().parse::<f32>().unwrap();
    assert!(cosine(1) > cosine(2) + 0.2, "{report}");
}

#[test]
#[ignore = "it builds candle, and needs a model"]
fn smollm_generates_the_cpus_text() {
    let report = run("generate", "SmolLM2-135M", &["Paris is the capital of", "12"]);
    assert!(report.starts_with("Paris is the capital of the French"), "{report}");
}
