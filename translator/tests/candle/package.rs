//! Has cargo download the package, translates its files, and launches their kernels by name.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::{env, fs};

use culantro::Options;
use culantro_runtime::{Device, Launch, Program, Result};

pub const FILES: [&str; 11] = [
    "affine",
    "binary",
    "cast",
    "conv",
    "fill",
    "indexing",
    "quantized",
    "reduce",
    "sort",
    "ternary",
    "unary",
];

/// A crate that is never built, since the package's build script needs nvcc.
const MANIFEST: &str = r#"
[package]
name = "download"
edition = "2024"

[lib]
path = "unused.rs"

[dependencies]
candle-kernels = "=0.11.1"

[workspace]
"#;

/// On a machine without cargo, `CANDLE_KERNELS` names the unpacked package.
static PACKAGE: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("CANDLE_KERNELS").map_or_else(download, PathBuf::from));

fn download() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("candle");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), MANIFEST).unwrap();
    let arguments = ["metadata", "--format-version=1", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|it| it["name"] == "candle-kernels").unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap().into()
}

/// One of [`FILES`], which is translated when it is first asked for.
pub fn program(file: &str) -> &'static Program {
    static PROGRAMS: [OnceLock<Program>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    PROGRAMS[FILES.iter().position(|it| *it == file).unwrap()].get_or_init(|| {
        let options = Options { architectures: vec![900], ..Options::default() };
        let path = PACKAGE.join(format!("src/{file}.cu"));
        Program::new(culantro::compile_kernels(&path, &options, &[]).unwrap().to_bytes().leak())
    })
}

/// # Safety
/// The kernel must stay within its buffers.
pub unsafe fn launch(file: &str, name: &str, shape: Launch, values: &[&dyn Debug]) -> Result<()> {
    let (program, device) = (program(file), Device::new()?);
    let index = program.find(name).unwrap_or_else(|| panic!("{file}.cu has no `{name}`"));
    let kernel = program.kernel(index, &device)?;
    let wanted: Vec<_> = kernel.manifest().parameters.iter().map(|it| it.size as usize).collect();
    assert_eq!(values.iter().map(|&it| size_of_val(it)).collect::<Vec<_>>(), wanted, "{name}");
    let addresses: Vec<_> = values.iter().map(|&it| std::ptr::from_ref(it).cast()).collect();
    // SAFETY: each value has its parameter's size, and the caller vouches for the rest.
    unsafe { program.launch(index, &device, shape, &addresses) }
}

/// Launches a kernel of a file: `run!("fill", "fill_f32", shape, pointer, 1.5f32, 8usize)`.
macro_rules! run {
    ($file:expr, $name:expr, $shape:expr, $($value:expr),* $(,)?) => {{
        let values: &[&dyn std::fmt::Debug] = &[$(&$value),*];
        // SAFETY: the tests size each buffer for its kernel.
        unsafe { $crate::package::launch($file, &$name, $shape, values) }?
    }};
}
pub(crate) use run;

/// Compares with the CPU's numbers. `tolerance` is relative.
#[track_caller]
pub fn assert_near(got: &[f32], want: &[f32], tolerance: f32) {
    assert_eq!(got.len(), want.len());
    for (index, (got, want)) in got.iter().zip(want).enumerate() {
        assert!((got - want).abs() <= tolerance * want.abs(), "[{index}] is {got}, not {want}");
    }
}
