//! Tests of the runtime that a fixture cannot make: what must not build, and what the environment
//! changes.

mod common;

use std::path::PathBuf;
use std::process::Command;

use common::{command, culantro, fail, pass, repository, succeed};
use tempfile::TempDir;

/// A command that compiles this text, as a file with this name.
fn compiling(folder: &TempDir, name: &str, text: &str) -> Command {
    std::fs::write(folder.path().join(name), text).unwrap();
    let mut command = culantro("cc");
    command.current_dir(folder).args(["-c", name]);
    command
}

#[test]
fn what_is_missing_fails_to_build_and_is_named() {
    let folder = TempDir::new().unwrap();
    let cases = [
        ("a.cu", "int f() { return cudaGraphicsMapResources(0, 0, 0); }", "graphics interop"),
        ("a.c", "#include <cuda.h>\nint f(void) { return cuInit(0); }", "the driver API"),
        ("a.cpp", "#include <cuda.h>\nint option = CU_JIT_TARGET;", "the driver API"),
        ("a.cpp", "#include <cublas_v2.h>", "cuBLAS"),
        ("a.cpp", "#include <thrust/iterator/discard_iterator.h>", "Thrust"),
    ];
    for (name, text, feature) in cases {
        let message = fail(&mut compiling(&folder, name, text));
        assert!(message.contains(&format!("does not support {feature}")), "{message}");
    }
}

#[test]
fn what_is_missing_may_be_named_in_code_that_is_never_called() {
    let text = "#include <cuda.h>
        #include <cuda_gl_interop.h>
        cudaGraphicsResource_t resource;
        inline void share(void *memory) {
          cudaIpcMemHandle_t handle;
          cudaIpcGetMemHandle(&handle, memory);
          cudaGraphicsGLRegisterBuffer(&resource, 1, cudaGraphicsMapFlagsNone);
          if (cuInit(0) != CUDA_SUCCESS) abort();
        }";
    succeed(&mut compiling(&TempDir::new().unwrap(), "a.cu", text));
}

/// Builds one of `fixtures/projects/runtime`, and gives the program.
fn built(folder: &TempDir, name: &str) -> PathBuf {
    let source = repository().join("fixtures/projects/runtime").join(name).with_extension("cu");
    let program = folder.path().join(name);
    succeed(culantro("cc").arg(source).arg("-o").arg(&program));
    program
}

#[test]
fn what_cuda_12_removed_still_runs() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "before_cuda_12");
    pass(&mut command(&program));
    pass(command(&program).env("CULANTRO_PORTABLE", "1"));
}

#[test]
fn the_environment_chooses_the_visible_devices() {
    let folder = TempDir::new().unwrap();
    let program = built(&folder, "list_devices");
    let count = |visible| {
        let mut list = command(&program);
        list.env("POCL_DEVICES", "pthread pthread").env("CUDA_VISIBLE_DEVICES", visible);
        succeed(&mut list)
    };
    assert_eq!(count("0"), "1 cudaSuccess\n");
    assert_eq!(count("0,99,1"), "1 cudaSuccess\n");
    assert_eq!(count(""), "0 cudaErrorNoDevice\n");
}
