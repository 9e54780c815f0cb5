//! Tests of the runtime that a fixture cannot make: what must not build, and what the environment
//! changes.

#[expect(dead_code, reason = "other tests use the rest")]
mod common;

use std::process::Command;

use common::{culantro, fail, succeed};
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
