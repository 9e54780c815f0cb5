//! What a host must know to launch a translated kernel, and the container that objects embed.

use serde::{Deserialize, Serialize};

/// The version of the manifest's and the container's format.
pub const FORMAT_VERSION: u32 = 1;

/// Describes one OpenCL text: what `culantro translate --manifest` writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub kernels: Vec<KernelManifest>,
    pub variables: Vec<Variable>,
}

/// Says where each argument of an OpenCL kernel comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelManifest {
    /// The kernel's name in the OpenCL text.
    pub name: String,
    /// Its name in CUDA, with template arguments and parameter types.
    pub cuda_name: String,
    /// The CUDA kernel's parameters.
    pub parameters: Vec<Parameter>,
    /// The OpenCL kernel's arguments, in order.
    pub arguments: Vec<Argument>,
    pub static_shared_bytes: u64,
    /// The first argument of `__launch_bounds__`.
    pub max_block_threads: Option<u32>,
}

/// A parameter of a CUDA kernel, as the host lays it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub cuda_type: String,
    pub size: u64,
    pub align: u64,
}

/// An argument of an OpenCL kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    #[serde(flatten)]
    pub source: Source,
}

/// Where an argument's value comes from. An `offset` counts bytes into a CUDA parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum Source {
    /// Bytes of a parameter, as they are. The address that a pointer holds travels this way too.
    Bytes { parameter: u32, offset: u64, size: u64 },
    /// The buffer that a pointer points into; no buffer if it points into none.
    Buffer { parameter: u32, offset: u64, usage: Usage },
    /// A `ulong`: how many bytes into its buffer that pointer points. For a pointer into no
    /// buffer it is the whole address, so that only a null pointer becomes null.
    BufferOffset { parameter: u32, offset: u64 },
    /// The buffer of a `__device__` or `__constant__` variable: an index into the variables.
    Variable { variable: u32, usage: Usage },
    /// Local memory of the launch's dynamic shared size, and of at least one byte.
    DynamicShared,
    /// Local memory through which warps talk: `bytes + bytes_per_thread * threads`, where
    /// `threads` is the size of the block rounded up to whole warps.
    Scratch { bytes: u64, bytes_per_thread: u64 },
}

/// What a kernel may do through a buffer argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub reads: bool,
    pub writes: bool,
    /// `restrict` is true of it in any launch where no other argument shares its allocation, or
    /// where all that share it only read.
    pub restrictable: bool,
}

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub size: u64,
    /// Its first bytes when the program starts. The rest are zero.
    pub initial: Vec<u8>,
}

/// The device code of one object file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Container {
    pub format: u32,
    pub kernels: Vec<EmbeddedKernel>,
    pub variables: Vec<Variable>,
}

/// A kernel's distinct lowerings, best first. A device takes the first whose needs it meets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EmbeddedKernel {
    pub lowerings: Vec<Lowering>,
}

/// A self-contained OpenCL text that holds one kernel.
///
/// The text has two hooks, which a host may define when it builds: `CULANTRO_BLOCK_X`, `_Y` and
/// `_Z` fix the block size, and `CULANTRO_RESTRICT_<argument index>=restrict` qualifies a buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lowering {
    /// Capabilities, such as `nvidia` and `fp64`. A lowering with an unknown one is skipped.
    pub needs: Vec<String>,
    pub manifest: KernelManifest,
    pub text: String,
}
