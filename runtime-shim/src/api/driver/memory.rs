//! Allocation, pools, and hints on managed memory.

use crate::api::cudart::allocation::*;
use crate::api::cudart::batches::*;
use crate::api::cudart::hints::*;
use crate::api::cudart::pools::*;
use crate::api::cudart::{List, Out, checked};
use crate::core::Address;
use crate::error::require;
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::hints::Location;

keep_linked!();

/// The place that a device's number meant before CUDA 12.2, where -1 is the host.
fn location_of(device: i32) -> Location {
    match device {
        -1 => Location { kind: cudaMemLocationTypeHost, id: 0 },
        id => Location { kind: cudaMemLocationTypeDevice, id },
    }
}

forwards! {
    cuMemGetInfo_v2 = cudaMemGetInfo(free: Out<usize>, total: Out<usize>);
    cuMemFree_v2 = cudaFree(pointer: Address);
    cuMemAllocHost_v2 = cudaMallocHost(pointer: Out<Address>, size: usize);
    cuMemHostAlloc = cudaHostAlloc(pointer: Out<Address>, size: usize, flags: u32);
    cuMemFreeHost = cudaFreeHost(pointer: Address);
    cuMemHostRegister, cuMemHostRegister_v2
        = cudaHostRegister(pointer: Address, size: usize, flags: u32);
    cuMemHostUnregister = cudaHostUnregister(pointer: Address);
    cuMemHostGetDevicePointer_v2
        = cudaHostGetDevicePointer(on_device: Out<Address>, on_host: Address, flags: u32);
    cuMemHostGetFlags = cudaHostGetFlags(flags: Out<u32>, pointer: Address);

    cuMemAllocAsync = cudaMallocAsync(pointer: Out<Address>, size: usize, stream: Handle);
    cuMemAllocFromPoolAsync
        = cudaMallocFromPoolAsync(pointer: Out<Address>, size: usize, pool: Handle, stream: Handle);
    cuMemFreeAsync = cudaFreeAsync(pointer: Address, stream: Handle);
    cuMemPoolCreate = cudaMemPoolCreate(pool: Out<Handle>, properties: Option<&PoolProperties>);
    cuMemPoolDestroy = cudaMemPoolDestroy(pool: Handle);
    cuMemPoolTrimTo = cudaMemPoolTrimTo(pool: Handle, kept_bytes: usize);
    cuMemPoolSetAttribute = cudaMemPoolSetAttribute(pool: Handle, which: u32, value: List<u32>);
    cuMemPoolGetAttribute = cudaMemPoolGetAttribute(pool: Handle, which: u32, value: Out<u64>);
    cuMemPoolSetAccess = cudaMemPoolSetAccess(pool: Handle, accesses: List<Access>, count: usize);
    cuMemPoolGetAccess = cudaMemPoolGetAccess(flags: Out<u32>, pool: Handle, at: Option<&Location>);
    cuDeviceGetDefaultMemPool = cudaDeviceGetDefaultMemPool(pool: Out<Handle>, device: i32);
    cuDeviceGetMemPool = cudaDeviceGetMemPool(pool: Out<Handle>, device: i32);
    cuDeviceSetMemPool = cudaDeviceSetMemPool(device: i32, pool: Handle);
    cuMemGetDefaultMemPool
        = cudaMemGetDefaultMemPool(pool: Out<Handle>, at: Option<&Location>, kind: u32);
    cuMemGetMemPool = cudaMemGetMemPool(pool: Out<Handle>, at: Option<&Location>, kind: u32);
    cuMemSetMemPool = cudaMemSetMemPool(at: Option<&Location>, kind: u32, pool: Handle);

    cuMemAdvise_v2 = cudaMemAdvise(pointer: Address, size: usize, advice: u32, place: Location);
    cuMemPrefetchAsync_v2 = cudaMemPrefetchAsync(
        pointer: Address, size: usize, place: Location, flags: u32, stream: Handle);
    cuMemPrefetchBatchAsync = cudaMemPrefetchBatchAsync(
        pointers: List<Address>, sizes: List<usize>, count: usize,
        places: List<Location>, firsts: List<usize>, runs: usize, flags: u64, stream: Handle);
    cuMemDiscardAndPrefetchBatchAsync = cudaMemDiscardAndPrefetchBatchAsync(
        pointers: List<Address>, sizes: List<usize>, count: usize,
        places: List<Location>, firsts: List<usize>, runs: usize, flags: u64, stream: Handle);
    cuMemDiscardBatchAsync = cudaMemDiscardBatchAsync(
        pointers: List<Address>, sizes: List<usize>, count: usize, flags: u64, stream: Handle);
    cuMemRangeGetAttribute = cudaMemRangeGetAttribute(
        value: Out<i32>, room: usize, which: u32, start: Address, size: usize);
    cuMemRangeGetAttributes = cudaMemRangeGetAttributes(
        values: List<Out<i32>>, rooms: List<usize>, which: List<u32>, count: usize,
        start: Address, size: usize);
    cuStreamAttachMemAsync
        = cudaStreamAttachMemAsync(stream: Handle, pointer: Address, size: usize, flags: u32);
}

// Unlike the runtime's, these refuse to allocate no bytes.
calls! {
    cuMemAlloc_v2(pointer: Out<Address>, size: usize)
        => checked(cudaMalloc(pointer, size)).and(require(size > 0));

    cuMemAllocManaged(pointer: Out<Address>, size: usize, flags: u32)
        => checked(cudaMallocManaged(pointer, size, flags)).and(require(size > 0));

    cuMemAllocPitch_v2(
        pointer: Out<Address>, pitch: Out<usize>, width: usize, height: usize, element_size: u32
    ) => {
        require(width > 0 && height > 0 && [4, 8, 16].contains(&element_size))?;
        checked(cudaMallocPitch(pointer, pitch, width, height))
    };
}

calls! {
    cuMemAdvise(pointer: Address, size: usize, advice: u32, device: i32)
        => checked(cudaMemAdvise(pointer, size, advice, location_of(device)));

    cuMemPrefetchAsync(pointer: Address, size: usize, device: i32, stream: Handle)
        => checked(cudaMemPrefetchAsync(pointer, size, location_of(device), 0, stream));
}
