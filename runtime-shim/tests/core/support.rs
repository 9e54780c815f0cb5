//! Devices, containers and launches, in few words.

use std::sync::Arc;

use culantro_runtime::internal::{Address, Image, MemoryKind, Module};
use culantro_runtime::manifest::{
    Argument, Container, EmbeddedKernel, FORMAT_VERSION, KernelManifest, Lowering, Parameter,
    Source, Usage, Variable,
};
use culantro_runtime::{Device, Kernel, Launch, Result, Settings};

pub const READS: Usage =
    Usage { reads: true, writes: false, restrictable: true, has_ordered_stores: false };
pub const WRITES: Usage = Usage { writes: true, ..READS };

/// The device that the environment chooses, with no cache and no variants.
pub fn settings() -> Settings {
    let specialize = Some(culantro_runtime::Specialize::Off);
    Settings { cache: None, specialize, ..Settings::from_env().unwrap() }
}

pub fn open(settings: &Settings) -> Device {
    Device::with_settings(settings).unwrap()
}

/// The device on its own path, and on the portable one.
pub fn both_paths() -> [Device; 2] {
    [false, true].map(|portable| open(&Settings { portable, ..settings() }))
}

pub fn pointer(parameter: u32, usage: Usage) -> [Source; 2] {
    [Source::Buffer { parameter, offset: 0, usage }, Source::BufferOffset { parameter, offset: 0 }]
}

pub fn word(parameter: u32) -> Source {
    Source::Bytes { parameter, offset: 0, size: 8 }
}

/// A kernel of `kernels.cl`. Each of its CUDA parameters takes eight bytes.
pub fn lowering(name: &str, parameters: usize, sources: &[&[Source]]) -> Lowering {
    let parameter = Parameter { name: String::new(), cuda_type: String::new(), size: 8, align: 8 };
    let argument = |source| Argument { name: String::new(), source, is_foldable: false };
    let manifest = KernelManifest {
        name: name.into(),
        cuda_name: format!("{name}()"),
        parameters: vec![parameter; parameters],
        arguments: sources.concat().into_iter().map(argument).collect(),
        static_shared_bytes: 0,
        dynamic_shared_room: None,
        max_block_threads: None,
        min_blocks: None,
        fast_math: false,
        flushes_denormals: false,
        private_bytes: 0,
        follows_addresses: false,
        follows_only_textures: false,
        has_system_fence: false,
        has_system_atomics: false,
        needs_records_only_for_limit: false,
        messages: Vec::new(),
        foldable_grid: [false; 3],
        has_barriers: false,
        takes_images: false,
        can_merge_blocks: false,
        passable_constants: Vec::new(),
        thread_loops: None,
    };
    Lowering {
        needs: Vec::new(),
        numerics: Default::default(),
        manifest,
        text: include_str!("kernels.cl").into(),
    }
}

/// `out[0] += in[0]`.
pub fn accumulate() -> Lowering {
    lowering("accumulate", 2, &[&pointer(0, WRITES), &pointer(1, READS)])
}

pub fn load(device: &Device, kernels: Vec<Vec<Lowering>>, variables: Vec<Variable>) -> Module {
    let kernels = kernels.into_iter().map(|lowerings| EmbeddedKernel { lowerings }).collect();
    device
        .load(Arc::new(Image::new(
            Container { format: FORMAT_VERSION, kernels, variables }.to_bytes(),
        )))
        .unwrap()
}

pub fn kernel(device: &Device, lowering: Lowering) -> Kernel {
    load(device, vec![vec![lowering]], Vec::new()).kernel(0).unwrap()
}

pub fn parameters(words: &[usize]) -> Vec<Vec<u8>> {
    words.iter().map(|word| word.to_ne_bytes().to_vec()).collect()
}

/// Launches one block in the default stream.
pub fn launch(device: &Device, kernel: &Kernel, threads: u32, words: &[usize]) -> Result<()> {
    // SAFETY: the tests' kernels stay within what they are given.
    unsafe { kernel.launch(&device.default_stream(), Launch::new(1, threads), &parameters(words)) }
}

pub fn upload(device: &Device, kind: MemoryKind, words: &[usize]) -> usize {
    let address = device.allocate(kind, size_of_val(words)).unwrap();
    device.default_stream().write(address, &parameters(words).concat()).unwrap();
    address.0
}

pub fn download<const COUNT: usize>(device: &Device, address: usize) -> [usize; COUNT] {
    let mut words = [[0; 8]; COUNT];
    device.default_stream().read(words.as_flattened_mut(), Address(address)).unwrap();
    words.map(usize::from_ne_bytes)
}
