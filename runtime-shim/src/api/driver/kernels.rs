//! Questions about kernels, and their settings. A `CUfunction` and a `CUkernel` are one handle.

use crate::api::cudart::kernels::*;
use crate::api::cudart::libraries::{cudaKernelSetAttributeForDevice, on_device};
use crate::api::cudart::{Out, checked};
use crate::core::Address;
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::{contexts, images, launches};

keep_linked!();

const WARP: u32 = 32;

/// `CUoccupancyB2DSize`.
type SharedFor = extern "C" fn(i32) -> usize;

fn attribute(which: u32, kernel: Address) -> Result<i32> {
    let it = Attributes::of(kernel)?;
    Ok(match which {
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => it.max_block_threads as i32,
        CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => it.shared_bytes as i32,
        CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => it.constant_bytes as i32,
        CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => it.local_bytes as i32,
        CU_FUNC_ATTRIBUTE_NUM_REGS => it.registers,
        CU_FUNC_ATTRIBUTE_PTX_VERSION => it.ptx_version,
        CU_FUNC_ATTRIBUTE_BINARY_VERSION => it.binary_version,
        CU_FUNC_ATTRIBUTE_CACHE_MODE_CA => it.caches_loads,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => it.max_dynamic_shared,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => it.preferred_carveout,
        // The rest are about clusters, and no kernel has one.
        CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET..CU_FUNC_ATTRIBUTE_MAX => 0,
        _ => return Err(Code::InvalidValue.into()),
    })
}

/// The least grid that fills the device, and the largest block that puts the most threads on it.
fn best_shape(stub: Address, shared_for: impl Fn(u32) -> usize, limit: i32) -> Result<[u32; 2]> {
    let (kernel, limit) =
        (launches::find(stub)?, u32::try_from(limit).or(Err(Code::InvalidValue))?);
    let most = kernel.max_block_threads().min(if limit == 0 { u32::MAX } else { limit });
    let sizes = (1..=most.div_ceil(WARP)).map(|warps| most.min(warps * WARP));
    let shapes = sizes.map(|size| [kernel.blocks_per_unit(size, shared_for(size)), size]);
    let best = shapes.filter(|it| it[0] > 0).max_by_key(|[blocks, size]| blocks * size);
    let [blocks, size] = best.unwrap_or_default();
    Ok([blocks * contexts::current()?.device.info().properties.compute_units, size])
}

fn give_best_shape(
    places: [Out<u32>; 2],
    stub: Address,
    (shared_for, shared): (Option<SharedFor>, usize),
    limit: i32,
) -> Result<()> {
    let shape = best_shape(stub, |size| shared_for.map_or(shared, |it| it(size as i32)), limit)?;
    places.iter().zip(shape).try_for_each(|(place, value)| place.put(value))
}

forwards! {
    cuFuncSetAttribute = cudaFuncSetAttribute(kernel: Address, which: u32, value: i32);
    cuFuncSetCacheConfig = cudaFuncSetCacheConfig(kernel: Address, preference: u32);
    cuFuncSetSharedMemConfig = cudaFuncSetSharedMemConfig(kernel: Address, preference: u32);
    cuFuncGetName, cuKernelGetName = cudaFuncGetName(name: Out<Address>, kernel: Address);
    cuFuncGetParamInfo, cuKernelGetParamInfo
        = cudaFuncGetParamInfo(kernel: Address, index: usize, offset: Out<usize>, size: Out<usize>);
    cuOccupancyMaxActiveBlocksPerMultiprocessor = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Out<u32>, kernel: Address, threads: i32, shared: usize);
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
        = cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            blocks: Out<u32>, kernel: Address, threads: i32, shared: usize, flags: u32);
    cuOccupancyAvailableDynamicSMemPerBlock = cudaOccupancyAvailableDynamicSMemPerBlock(
        shared: Out<usize>, kernel: Address, blocks: i32, threads: i32);
}

calls! {
    cuFuncGetAttribute(value: Out<i32>, which: u32, kernel: Address)
        => value.put(attribute(which, kernel)?);

    // Asking loads it.
    cuFuncIsLoaded(state: Out<u32>, kernel: Address)
        => launches::find(kernel).and_then(|_| state.put(CU_FUNCTION_LOADING_STATE_LOADED));

    cuFuncLoad(kernel: Address) => launches::find(kernel)?.build();

    cuKernelGetFunction(function: Out<Address>, kernel: Address)
        => images::kernel(kernel).and(contexts::current()).and_then(|_| function.put(kernel));

    cuKernelGetAttribute(value: Out<i32>, which: u32, kernel: Address, device: i32)
        => on_device(device, || value.put(attribute(which, kernel)?));

    cuKernelSetAttribute(which: u32, value: i32, kernel: Address, device: i32)
        => checked(cudaKernelSetAttributeForDevice(kernel, which, value, device));

    cuKernelSetCacheConfig(kernel: Address, preference: u32, device: i32)
        => on_device(device, || checked(cudaFuncSetCacheConfig(kernel, preference)));

    cuOccupancyMaxPotentialBlockSize(
        grid: Out<u32>, block: Out<u32>, kernel: Address,
        shared_for: Option<SharedFor>, shared: usize, limit: i32
    ) => give_best_shape([grid, block], kernel, (shared_for, shared), limit);

    cuOccupancyMaxPotentialBlockSizeWithFlags(
        grid: Out<u32>, block: Out<u32>, kernel: Address,
        shared_for: Option<SharedFor>, shared: usize, limit: i32, flags: u32
    ) => {
        require(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
        give_best_shape([grid, block], kernel, (shared_for, shared), limit)
    };
}
