//! Builds `examples/candle` against a toolkit, and has it check real models against the CPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("candle-example")
}

/// The folder that holds a model from Hugging Face.
fn download(model: &str) -> PathBuf {
    let folder = scratch().join(model);
    fs::create_dir_all(&folder).unwrap();
    for file in FILES.into_iter().filter(|it| !folder.join(it).exists()) {
        let url = format!("https://huggingface.co/{model}/resolve/main/{file}");
        let partial = folder.join("partial");
        let curl = Command::new("curl").args(["-sSfL", &url, "-o"]).arg(&partial).status();
        assert!(curl.unwrap().success(), "cannot download {url}");
        fs::rename(partial, folder.join(file)).unwrap();
    }
    folder
}

/// Returns what the example prints, which fails unless the CPU back end agrees.
fn run(task: &str, model: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_culantro"));
    command.args(["exec", env!("CARGO"), "run", "--target-dir"]).arg(scratch().join("target"));
    command.args(["--", task]).arg(download(model)).args(arguments);
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/candle"));
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success() && stdout.ends_with("PASS\n"), "{stdout}{stderr}");
    stdout
}

#[test]
#[ignore = "it builds candle, and downloads a model"]
fn minilm_finds_the_sentence_with_the_same_meaning() {
    let texts = ["The cat sits outside", "A kitten is in the garden", "Interest rates rose again"];
    let report = run("embed", "sentence-transformers/all-MiniLM-L6-v2", &texts);
    let cosine =
        |line: usize| report.lines().nth(line).unwrap()[..6].trim().parse::<f32>().unwrap();
    assert!(cosine(1) > cosine(2) + 0.2, "{report}");
}

#[test]
#[ignore = "it builds candle, and downloads a model"]
fn smollm_generates_the_cpus_text() {
    let report = run("generate", "HuggingFaceTB/SmolLM2-135M", &["Paris is the capital of", "12"]);
    assert!(report.starts_with("Paris is the capital of the French"), "{report}");
}
