//! Launches, and questions about kernels.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use super::arguments::ArgumentList;
use super::{List, Out, status};
use crate::core::{Address, Dim3, Launch};
use crate::error::{Code, Result, require};
use crate::state::attributes::Value;
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::{attributes, images, launches, streams};

keep_linked!();

thread_local! {
    /// A stack, because a kernel's arguments may launch others. It has no destructor, so that
    /// those of static objects can still launch.
    static PUSHED: RefCell<ManuallyDrop<Vec<(Launch, Handle)>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// `cudaFuncAttributes`.
#[derive(Default)]
#[repr(C)]
pub struct Attributes {
    pub shared_bytes: usize,
    pub constant_bytes: usize,
    pub local_bytes: usize,
    pub max_block_threads: u32,
    pub registers: i32,
    pub ptx_version: i32,
    pub binary_version: i32,
    pub caches_loads: i32,
    pub max_dynamic_shared: i32,
    pub preferred_carveout: i32,
    reserved: [i32; 22],
}

impl Attributes {
    pub fn of(stub: Address) -> Result<Attributes> {
        let kernel = launches::find(stub)?;
        Ok(Attributes {
            shared_bytes: kernel.manifest().static_shared_bytes as usize,
            local_bytes: kernel.private_bytes()?,
            max_block_threads: kernel.max_block_threads(),
            ptx_version: images::architecture_of(stub)? as i32 / 10,
            binary_version: images::capability() as i32 / 10,
            max_dynamic_shared: kernel.max_dynamic_shared() as i32,
            preferred_carveout: -1,
            ..Attributes::default()
        })
    }
}

/// `cudaLaunchAttribute`.
#[repr(C)]
pub struct Attribute {
    pub id: u32,
    pub value: Value,
}

/// A launch as it is with some attributes.
pub fn with_attributes(launch: Launch, list: &[Attribute]) -> Result<Launch> {
    list.iter().try_fold(launch, |launch, it| attributes::apply(launch, it.id, &it.value))
}

/// `cudaLaunchConfig_t`.
#[repr(C)]
struct Configuration {
    grid: Dim3,
    block: Dim3,
    shared: usize,
    stream: Handle,
    attributes: List<Attribute>,
    attribute_count: u32,
}

#[unsafe(no_mangle)]
extern "C" fn __culantroPushLaunch(grid: Dim3, block: Dim3, shared: usize, stream: Handle) -> u32 {
    PUSHED.with_borrow_mut(|stack| stack.push((Launch::new(grid, block).shared(shared), stream)));
    0
}

#[unsafe(no_mangle)]
extern "C" fn __culantroPushPerThreadLaunch(
    grid: Dim3,
    block: Dim3,
    shared: usize,
    stream: Handle,
) -> u32 {
    let stream = if stream == Handle::NULL { streams::PER_THREAD } else { stream };
    __culantroPushLaunch(grid, block, shared, stream)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __culantroLaunch(stub: Address, arguments: ArgumentList) {
    let pushed = PUSHED.with_borrow_mut(|stack| stack.pop());
    status(|| {
        let (shape, stream) = pushed.ok_or(Code::MissingConfiguration)?;
        // SAFETY: the program vouches for its kernel.
        unsafe { launches::launch(stub, shape, stream, &arguments) }
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaLaunchKernel(
    stub: Address,
    grid: Dim3,
    block: Dim3,
    arguments: ArgumentList,
    shared: usize,
    stream: Handle,
) -> Code {
    // SAFETY: the program vouches for its kernel.
    status(|| unsafe {
        launches::launch(stub, Launch::new(grid, block).shared(shared), stream, &arguments)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaLaunchCooperativeKernel(
    stub: Address,
    grid: Dim3,
    block: Dim3,
    arguments: ArgumentList,
    shared: usize,
    stream: Handle,
) -> Code {
    let launch = Launch::new(grid, block).shared(shared).cooperative();
    // SAFETY: the program vouches for its kernel.
    status(|| unsafe { launches::launch(stub, launch, stream, &arguments) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaLaunchKernelExC(
    configuration: Option<&Configuration>,
    stub: Address,
    arguments: ArgumentList,
) -> Code {
    status(|| {
        let it = configuration.ok_or(Code::InvalidValue)?;
        let launch = Launch::new(it.grid, it.block).shared(it.shared);
        let launch = with_attributes(launch, it.attributes.first(it.attribute_count as usize)?)?;
        // SAFETY: the program vouches for its kernel.
        unsafe { launches::launch(stub, launch, it.stream, &arguments) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaFuncGetAttributes(attributes: Out<Attributes>, stub: Address) -> Code {
    status(|| attributes.put(Attributes::of(stub)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncGetName(name: Out<Address>, stub: Address) -> Code {
    status(|| name.put(images::kernel_name(stub)?))
}

/// Where a parameter would lie in a struct of them all.
#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncGetParamInfo(
    stub: Address,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Code {
    status(|| {
        let kernel = launches::find(stub)?;
        let span = launches::parameter_spans(&kernel).nth(index).ok_or(Code::InvalidValue)?;
        offset.put(span.start).map(|()| size.offer(span.len()))
    })
}

/// The carve-out is a hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncSetAttribute(stub: Address, attribute: u32, value: i32) -> Code {
    status(|| {
        let kernel = launches::find(stub)?;
        if attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 {
            return kernel.set_max_dynamic_shared(value as usize);
        }
        let is_carveout = attribute == cudaFuncAttributePreferredSharedMemoryCarveout;
        require(is_carveout && (-1..=100).contains(&value))
    })
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncSetCacheConfig(stub: Address, preference: u32) -> Code {
    status(|| launches::find(stub).and_then(|_| require(preference <= cudaFuncCachePreferEqual)))
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncSetSharedMemConfig(stub: Address, preference: u32) -> Code {
    status(|| {
        launches::find(stub).and_then(|_| require(preference <= cudaSharedMemBankSizeEightByte))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<u32>,
    stub: Address,
    threads: i32,
    shared: usize,
) -> Code {
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<u32>,
    stub: Address,
    threads: i32,
    shared: usize,
    flags: u32,
) -> Code {
    status(|| {
        require(threads > 0 && flags <= cudaOccupancyDisableCachingOverride)?;
        blocks.put(launches::find(stub)?.blocks_per_unit(threads as u32, shared))
    })
}

/// Where fewer blocks fit with none, it gives the most that costs no further block.
#[unsafe(no_mangle)]
pub extern "C" fn cudaOccupancyAvailableDynamicSMemPerBlock(
    shared: Out<usize>,
    stub: Address,
    blocks: i32,
    threads: i32,
) -> Code {
    status(|| {
        let kernel = launches::find(stub)?;
        let fitting = |shared| kernel.blocks_per_unit(threads as u32, shared);
        require(blocks > 0 && threads > 0 && fitting(0) > 0)?;
        let wanted = fitting(0).min(blocks as u32);
        let bits = (0..u32::BITS).rev().map(|bit| 1 << bit);
        shared.put(
            bits.fold(0, |most, bit| if fitting(most | bit) >= wanted { most | bit } else { most }),
        )
    })
}
