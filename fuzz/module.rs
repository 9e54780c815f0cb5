//! Gives any bytes to `cuModuleLoadData`, and asks for what loads. It needs an OpenCL device.
//!
//! A hash and zlib would stop nearly every change at the door. So the bytes are also taken for a
//! module's names and its container, and for those names and the JSON of each block.

#![no_main]

use std::ffi::{CString, c_char};
use std::sync::Once;

use culantro_runtime::internal::{ModuleText, OBJECT_VERSION, Symbols};
use culantro_runtime::manifest::Container;
use serde_json::json;

/// What a call gives if it panicked.
const UNKNOWN: u32 = 999;
/// A larger variable is allocated in earnest, which would pass for a leak.
const LARGEST_VARIABLE: u64 = 1 << 20;

unsafe extern "C" {
    safe fn cudaSetDevice(device: i32) -> u32;
    safe fn cuModuleUnload(module: usize) -> u32;
    fn cuModuleLoadData(module: &mut usize, image: *const u8) -> u32;
    fn cuModuleGetFunction(function: &mut usize, module: usize, name: *const c_char) -> u32;
    fn cuModuleGetGlobal_v2(
        at: &mut usize,
        size: &mut usize,
        module: usize,
        name: *const c_char,
    ) -> u32;
    safe fn cuFuncGetParamInfo(
        function: usize,
        index: usize,
        at: &mut usize,
        size: &mut usize,
    ) -> u32;
    safe fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: &mut u32,
        function: usize,
        threads: i32,
        shared: usize,
    ) -> u32;
}

fn succeeds(code: u32) -> bool {
    assert_ne!(code, UNKNOWN);
    code == 0
}

fn load(text: &[u8]) {
    let (text, mut module, mut found, mut size) = ([text, b"\0"].concat(), 0, 0, 0);
    if !succeeds(unsafe { cuModuleLoadData(&mut module, text.as_ptr()) }) {
        return;
    }
    let ModuleText { symbols, image } = ModuleText::read(text).unwrap();
    for name in symbols.kernels.into_iter().flat_map(|it| CString::new(it.name)) {
        if succeeds(unsafe { cuModuleGetFunction(&mut found, module, name.as_ptr()) }) {
            (0..4).for_each(|it| _ = succeeds(cuFuncGetParamInfo(found, it, &mut 0, &mut size)));
            succeeds(cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut 0, found, 1024, 16));
        }
    }
    let is_small = |it: Container| it.variables.iter().all(|it| it.size <= LARGEST_VARIABLE);
    if Container::from_bytes(&image).is_ok_and(is_small) {
        for name in symbols.variables.into_iter().flat_map(|it| CString::new(it.name)) {
            succeeds(unsafe { cuModuleGetGlobal_v2(&mut found, &mut size, module, name.as_ptr()) });
        }
    }
    assert!(succeeds(cuModuleUnload(module)));
}

/// The container whose variables and kernels are these lines.
fn packed(lines: &[u8]) -> Vec<u8> {
    let mut blocks = Vec::new();
    let mut places = lines.split(|&it| it == b'\n').map(|line| {
        let start = blocks.len();
        blocks.extend(miniz_oxide::deflate::compress_to_vec_zlib(line, 0));
        json!({"start": start, "length": blocks.len() - start, "unpacked_length": line.len()})
    });
    let variables = places.next();
    let kernels =
        Vec::from_iter(places.map(|it| json!({"name": "", "cuda_name": "", "block": it})));
    let index = json!({"variables": variables, "kernels": kernels});
    [format!("CULANTRO {OBJECT_VERSION}\n{index}\n").into_bytes(), blocks].concat()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static START: Once = Once::new();
    START.call_once(|| assert!(succeeds(cudaSetDevice(0)), "there is no device"));
    load(input);
    if let Some(end) = input.iter().position(|&it| it == b'\n')
        && let Ok(symbols) = serde_json::from_slice::<Symbols>(&input[..end])
    {
        let rest = &input[end + 1..];
        let image = if rest.starts_with(b"CULANTRO") { rest.to_vec() } else { packed(rest) };
        load(ModuleText { symbols, image }.to_text().as_bytes());
    }
});
