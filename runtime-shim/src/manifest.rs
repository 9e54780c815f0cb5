//! What a host must know to launch a translated kernel, and the container that objects embed.

use serde::{Deserialize, Serialize};

/// The version of the manifest's format.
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
    /// Set if the text declares an array for dynamic shared memory. It is 0 until the runtime has
    /// chosen the array's length.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dynamic_shared_room: Option<u64>,
    /// The first argument of `__launch_bounds__`.
    pub max_block_threads: Option<u32>,
    /// The second: how many such blocks must fit a compute unit together. It limits registers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_blocks: Option<u32>,
    /// Without it, build with `-cl-fp32-correctly-rounded-divide-sqrt` where the device has that.
    pub fast_math: bool,
    /// Build with `-cl-denorms-are-zero -D CULANTRO_DRIVER_FLUSHES`, unless the device is a CPU and
    /// the text has doubles, which that would flush too. Such a text flushes its own floats.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flushes_denormals: bool,
    /// What a thread's large variables take at most.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub private_bytes: u64,
    /// It follows pointers that it holds as addresses, so it may reach any allocation.
    pub follows_addresses: bool,
    /// All those lead to the descriptors and the texels of textures and surfaces.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_only_textures: bool,
    /// Its text has the hooks through which the runtime may pass textures as images.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_images: bool,
    /// It calls `__threadfence_system`, so the host may read its results while it runs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_system_fence: bool,
    /// It calls `atomicAdd_system` or its kin, so the host may update the same words while it runs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_system_atomics: bool,
    /// A launch whose waits need no limit may give it no buffer for [`Source::Records`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_records_only_for_limit: bool,
    /// What its records mean. A record names one of these by index.
    pub messages: Vec<Message>,
    /// The axes along which the text has a hook for the grid's size. See [`Lowering`].
    #[serde(default, skip_serializing_if = "is_all_false")]
    pub foldable_grid: [bool; 3],
    /// The text calls `barrier`. Only a built program's manifests say so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_barriers: bool,
    /// Its threads never meet, and only the kernel's own body calls `blockIdx_x`. So the runtime may
    /// rewrite the text for a work-group to run several blocks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_merge_blocks: bool,
    /// The `__constant__` variables that it takes by value, in place of their buffers, if it is built
    /// with `CULANTRO_CONSTANTS_BY_VALUE`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passable_constants: Vec<u32>,
    /// Set if a work-item runs several threads. The text must then be built with
    /// `CULANTRO_BLOCK_X`, `_Y` and `_Z`, and with `CULANTRO_GROUP`: how many work-items, in a row,
    /// run a block. That is at least 1 and at most the block's size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread_loops: Option<ThreadLoops>,
}

/// A variable that is passed by value is aligned and padded to this many bytes.
#[doc(hidden)]
pub const PASSED_CONSTANT_UNIT: u64 = 16;
/// The most bytes of such variables that one kernel takes. They travel with every launch.
#[doc(hidden)]
pub const MOST_PASSED_CONSTANT_BYTES: u64 = 16 << 10;

fn is_zero(bytes: &u64) -> bool {
    *bytes == 0
}

fn is_all_false(axes: &[bool; 3]) -> bool {
    !axes.contains(&true)
}

/// Describes a kernel that loops over the threads of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ThreadLoops {
    /// The private memory in which each thread keeps its variables from one loop to the next.
    pub kept_bytes: u64,
    /// On a CPU, one work-item for each block should beat the kernel's other lowerings.
    pub gains_on_cpu: bool,
    /// PoCL builds it for one work-item in far less time than it builds the direct form.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub builds_sooner: bool,
    /// The axes along which a block's threads all do the same, so that one may stand for all.
    pub twins_along: [bool; 3],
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
    /// It is an integer, and the text has a hook for its value. See [`Lowering`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_foldable: bool,
}

/// Where an argument's value comes from. An `offset` counts bytes into a CUDA parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum Source {
    /// Bytes of a parameter, as they are. The address that a pointer holds travels this way too.
    Bytes { parameter: u32, offset: u64, size: u64 },
    /// The buffer that a pointer points into. For a null pointer it is no buffer. For any other
    /// pointer into no buffer it is a placeholder, since compilers take a pointer into no buffer
    /// for null.
    Buffer { parameter: u32, offset: u64, usage: Usage },
    /// A `ulong`: how many bytes into its buffer that pointer points. For a pointer into no
    /// buffer it is the whole address.
    BufferOffset { parameter: u32, offset: u64 },
    /// The buffer of a `__device__` or `__constant__` variable: an index into the variables.
    Variable { variable: u32, usage: Usage },
    /// A `ulong`: the address that the host knows a variable by.
    VariableAddress { variable: u32 },
    /// Local memory of the launch's dynamic shared size, and of at least one byte.
    DynamicShared,
    /// Local memory through which warps talk: `bytes + bytes_per_thread * threads`, where
    /// `threads` is the size of the block rounded up to whole warps.
    Scratch { bytes: u64, bytes_per_thread: u64 },
    /// A buffer that stands in for local memory, with a [`Source::SharedStride`] for each group.
    /// The groups form a row along x, which may hold only some of the grid's blocks.
    SharedBuffer,
    /// A `ulong`: `bytes` and the launch's dynamic shared size, rounded up to `align`.
    SharedStride { bytes: u64, align: u64 },
    /// A `ulong`: the number of the block that the first group runs. Blocks count along x first.
    FirstBlock,
    /// A `ulong`: how many blocks the grid has along an axis.
    GridSize { axis: u32 },
    /// A read-only buffer that holds every CUDA parameter, each at its alignment, as a struct would.
    ParameterBlock,
    /// One of [`HEAP_BUFFERS`] buffers that hold every allocation and variable between them, in
    /// order of address. An unused one is no buffer. Where addresses are the device's own, as with
    /// shared virtual memory, the heap is one null buffer whose base is 0.
    HeapBuffer { index: u32 },
    /// A `ulong`: the address of that buffer's first byte, or `u64::MAX` if it is unused.
    HeapBase { index: u32 },
    /// The zero-filled buffer of `ulong`s in which threads leave records.
    ///
    /// It starts with four `uint`s: the `ulong`s that records have asked for, the `ulong`s that
    /// there is room for after these four, a [`Fault`] or 0, and a spare. A record is its tag,
    /// `length << 32 | message`, and a payload; the length counts `ulong`s, these two included.
    /// One that does not fit is not written.
    Records,
    /// A `ulong` that starts each record of this launch. If its top byte is `n`, a loop that waits
    /// gives up after 2ⁿ rounds: 0 stands for 28, and 32 for no limit.
    RecordTag,
    /// A `ulong`: how many blocks a cooperative launch has along an axis, or 0 for any other launch.
    CooperativeSize { axis: u32 },
    /// A `ulong`: the launch's dynamic shared size.
    DynamicSharedBytes,
    /// A buffer of one `uint`, which is 0 at the launch and which no other launch shares.
    GridCounter,
    /// A buffer with a [`Source::SavedBlockStride`] for each block of a cooperative launch. Such a
    /// launch must have just one work-group, which runs the blocks in turn. Any other needs no buffer.
    SavedBlocks { thread_bytes: u64, shared_bytes: u64, align: u64 },
    /// A `ulong`: that buffer's `thread_bytes` for each thread of a block, its `shared_bytes` and the
    /// launch's dynamic shared size, rounded up to its `align`.
    SavedBlockStride,
}

/// How many [`Source::HeapBuffer`]s a kernel takes, if it takes any.
pub const HEAP_BUFFERS: u32 = 16;

/// Why a thread stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Assert = 1,
    Trap = 2,
    StackOverflow = 3,
    Stall = 4,
}

/// What a record says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "message", rename_all = "snake_case")]
pub enum Message {
    /// A format that is not known until the kernel runs is the first of the arguments.
    Printf { format: Option<Vec<u8>>, arguments: Vec<PrintfArgument> },
    /// Its payload is `blockIdx` and `threadIdx`: six `ulong`s.
    Assert { file: String, line: u32, function: String, condition: String },
    /// The loop at this file and line gave up waiting. It has no payload.
    Stall { place: String },
}

/// How an argument of `printf` stands in a record's payload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PrintfArgument {
    /// An integer, extended by its sign if it has one, or an address.
    Integer,
    /// The bits of a `double`.
    Double,
    /// The bits of a `float`, in the low half.
    Float,
    /// A string that takes no room.
    Literal(Vec<u8>),
    /// A count of bytes, then those bytes, the first in the lowest place of a `ulong`.
    Text,
}

/// What a kernel may do through a buffer argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub reads: bool,
    pub writes: bool,
    /// `restrict` is true of it in any launch where no other argument shares its allocation, or
    /// where all that share it only read.
    pub restrictable: bool,
    /// It would be restrictable, but that its stores must stay on their side of a barrier.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_ordered_stores: bool,
}

impl Usage {
    /// Whether no thread uses it to signal to another.
    pub fn is_plain(self) -> bool {
        self.restrictable || self.has_ordered_stores
    }
}

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub size: u64,
    /// Its first bytes when the program starts. The rest are zero.
    pub initial: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// Eight bytes of a variable that start as an address within a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u64,
    pub variable: u32,
    pub addend: i64,
}

/// The device code of one object file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Container {
    pub format: u32,
    pub kernels: Vec<EmbeddedKernel>,
    pub variables: Vec<Variable>,
}

/// A kernel's distinct lowerings, best first. A launch takes the first whose needs the device meets,
/// and for which it has room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EmbeddedKernel {
    pub lowerings: Vec<Lowering>,
}

/// A self-contained OpenCL text that holds one kernel.
///
/// The text has four hooks, which a host may define when it builds: `CULANTRO_BLOCK_X`, `_Y` and
/// `_Z` fix the block size, `CULANTRO_GRID_X` and its kin the grid's,
/// `CULANTRO_RESTRICT_<argument index>=restrict` qualifies a buffer, and
/// `CULANTRO_VALUE_<argument index>` fixes an integer. `CULANTRO_FOLDED` goes with any such value.
///
/// One that follows addresses must also heed `CULANTRO_ZONE_BITS`, if that is defined: it clears
/// those bits of an address whose higher bits are `CULANTRO_FIRST_ZONE`'s, before it looks in the heap.
///
/// With `CULANTRO_REAL_ADDRESSES` it follows an address as it is. With `CULANTRO_SHADOW_TABLE` too,
/// it first looks in the second heap buffer. That holds `ulong`s: a count, and then that many rows
/// in order of address, each the start and the end of a range and where the range really lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lowering {
    /// Capabilities, such as `nvidia` and `fp64`. A lowering with an unknown one is skipped.
    pub needs: Vec<String>,
    pub numerics: Numerics,
    pub manifest: KernelManifest,
    pub text: String,
}

/// How a lowering computes, where devices differ.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Numerics {
    /// It has floats, and CUDA would keep their denormals.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_denormals: bool,
    /// It computes with doubles in software.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub soft_doubles: bool,
    /// It corrects the division and square roots of floats in software.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub soft_division: bool,
    /// The functions of doubles that it computes in float. It runs only if the user allows that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_float: Vec<String>,
}
