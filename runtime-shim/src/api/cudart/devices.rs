//! Choosing, configuring, waiting for and resetting devices.

use std::sync::atomic::Ordering::Relaxed;

use super::{List, Out, closing_status, status};
use crate::core::Address;
use crate::error::{Code, Result, require};
use crate::lock;
use crate::state::constants::*;
use crate::state::{capture, contexts, teardown};

keep_linked!();

/// The limits that change nothing here, with CUDA's defaults. OpenCL sizes a kernel's stack by
/// itself, and the queue of launches from kernels has a size of its own.
const KEPT_LIMITS: [(u32, usize); 5] = [
    (cudaLimitStackSize, 1024),
    (cudaLimitDevRuntimeSyncDepth, 2),
    (cudaLimitDevRuntimePendingLaunchCount, 2048),
    (cudaLimitMaxL2FetchGranularity, 64),
    (cudaLimitPersistingL2CacheSize, 0),
];

fn default_of(limit: u32) -> Result<usize> {
    Ok(KEPT_LIMITS.iter().find(|(it, _)| *it == limit).ok_or(Code::UnsupportedLimit)?.1)
}

#[unsafe(no_mangle)]
extern "C" fn cudaRuntimeGetVersion(version: Out<u32>) -> Code {
    status(|| version.put(CUDART_VERSION))
}

#[unsafe(no_mangle)]
extern "C" fn cudaDriverGetVersion(version: Out<u32>) -> Code {
    status(|| version.put(contexts::slots().map_or(0, |_| CUDART_VERSION)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceCount(count: Out<i32>) -> Code {
    status(|| {
        count.put(0)?;
        count.put(contexts::slots()?.len() as i32)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetDevice(device: Out<i32>) -> Code {
    status(|| device.put(contexts::current_slot()?.ordinal))
}

#[unsafe(no_mangle)]
extern "C" fn cudaSetDevice(device: i32) -> Code {
    status(|| contexts::set_current(device))
}

/// The devices that a program sees are of one kind, and the first is the best.
#[unsafe(no_mangle)]
extern "C" fn cudaChooseDevice(device: Out<i32>, wanted: Address) -> Code {
    status(|| require(wanted != Address(0)).and_then(|()| device.put(contexts::slot(0)?.ordinal)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetDeviceFlags(flags: Out<u32>) -> Code {
    status(|| flags.put(contexts::current_slot()?.flags.load(Relaxed) | cudaDeviceMapHost))
}

/// Host memory is always mapped, and the other flags are hints on how to wait.
#[unsafe(no_mangle)]
extern "C" fn cudaSetDeviceFlags(flags: u32) -> Code {
    status(|| set_flags(contexts::current_slot()?, flags))
}

pub fn check_flags(flags: u32) -> Result<()> {
    require(flags & !cudaDeviceMask == 0 && (flags & cudaDeviceScheduleMask).count_ones() <= 1)
}

fn set_flags(slot: &contexts::Slot, flags: u32) -> Result<()> {
    check_flags(flags)?;
    slot.flags.store(flags, Relaxed);
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cudaInitDevice(device: i32, device_flags: u32, flags: u32) -> Code {
    status(|| {
        let slot = contexts::slot(device)?;
        require(flags <= cudaInitDeviceFlagsAreValid)?;
        if flags == cudaInitDeviceFlagsAreValid {
            set_flags(slot, device_flags)?;
        }
        slot.open().map(drop)
    })
}

/// No device is ever busy, so the first of the list serves.
#[unsafe(no_mangle)]
extern "C" fn cudaSetValidDevices(devices: List<i32>, count: i32) -> Code {
    status(|| {
        let devices = devices.first(count.try_into().map_err(|_| Code::InvalidValue)?)?;
        devices.iter().try_for_each(|&device| contexts::slot(device).map(drop))?;
        require(devices.len() <= contexts::slots()?.len())?;
        contexts::set_default(devices.first().copied().unwrap_or(0));
        Ok(())
    })
}

/// No operation is atomic between a device and the host, or another device.
fn no_atomics(capabilities: &Out<u32>, operations: &[u32]) -> Result<()> {
    require(operations.iter().max().is_some_and(|&it| it <= cudaAtomicOperationFloatMax))?;
    (0..operations.len()).try_for_each(|place| capabilities.at(place).put(0))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetHostAtomicCapabilities(
    capabilities: Out<u32>,
    operations: List<u32>,
    count: u32,
    device: i32,
) -> Code {
    status(|| {
        contexts::slot(device)?;
        no_atomics(&capabilities, operations.first(count as usize)?)
    })
}

fn check_two_devices(from: i32, to: i32) -> Result<()> {
    let differ = contexts::slot(from)?.ordinal != contexts::slot(to)?.ordinal;
    differ.then_some(()).ok_or(Code::InvalidDevice.into())
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetP2PAtomicCapabilities(
    capabilities: Out<u32>,
    operations: List<u32>,
    count: u32,
    from: i32,
    to: i32,
) -> Code {
    status(|| {
        check_two_devices(from, to)?;
        no_atomics(&capabilities, operations.first(count as usize)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSynchronize() -> Code {
    closing_status(|| {
        let device = &contexts::current()?.device;
        capture::check_device_wait(device).and_then(|()| device.synchronize())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceReset() -> Code {
    closing_status(|| contexts::current_slot().map(teardown::reset))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetLimit(value: Out<usize>, limit: u32) -> Code {
    status(|| {
        let context = contexts::current()?;
        if limit == cudaLimitPrintfFifoSize {
            return value.put(context.device.printf_capacity());
        }
        if limit == cudaLimitMallocHeapSize {
            return value.put(context.device.heap_size());
        }
        value.put(lock(&context.limits).get(&limit).copied().unwrap_or(default_of(limit)?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetLimit(limit: u32, value: usize) -> Code {
    status(|| {
        let context = contexts::current()?;
        if limit == cudaLimitPrintfFifoSize {
            return context.device.set_printf_capacity(value);
        }
        if limit == cudaLimitMallocHeapSize {
            return context.device.set_heap_size(value);
        }
        default_of(limit).map(|_| _ = lock(&context.limits).insert(limit, value))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetCacheConfig(preference: Out<u32>) -> Code {
    status(|| preference.put(contexts::current()?.cache_preference.load(Relaxed)))
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetCacheConfig(preference: u32) -> Code {
    status(|| {
        require(preference <= cudaFuncCachePreferEqual)?;
        contexts::current().map(|context| context.cache_preference.store(preference, Relaxed))
    })
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetSharedMemConfig(preference: u32) -> Code {
    status(|| require(preference <= cudaSharedMemBankSizeEightByte))
}

/// Since compute capability 5.0, the size of a bank is fixed.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetSharedMemConfig(size: Out<u32>) -> Code {
    status(|| contexts::current().and_then(|_| size.put(cudaSharedMemBankSizeFourByte)))
}

/// No line of a cache is ever made to persist.
#[unsafe(no_mangle)]
pub extern "C" fn cudaCtxResetPersistingL2Cache() -> Code {
    status(|| contexts::current().map(drop))
}

/// Streams have no priorities, and this is how CUDA says so.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> Code {
    status(|| contexts::current_slot().map(|_| [least, greatest].iter().for_each(|it| it.offer(0))))
}

/// A kernel cannot reach another device's memory. Copies between devices go through the host.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceCanAccessPeer(can_access: Out<i32>, device: i32, peer: i32) -> Code {
    status(|| contexts::slot(device).and(contexts::slot(peer)).and_then(|_| can_access.put(0)))
}

/// With no link between two devices, every attribute of it is 0.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetP2PAttribute(
    value: Out<i32>,
    attribute: u32,
    from: i32,
    to: i32,
) -> Code {
    status(|| {
        check_two_devices(from, to)?;
        let known = cudaDevP2PAttrPerformanceRank..=cudaDevP2PAttrOnlyPartialNativeAtomicSupported;
        require(known.contains(&attribute)).and_then(|()| value.put(0))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceEnablePeerAccess(peer: i32, _flags: u32) -> Code {
    status(|| contexts::slot(peer).and(Err(Code::PeerAccessUnsupported.into())))
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceDisablePeerAccess(peer: i32) -> Code {
    status(|| contexts::slot(peer).and(Err(Code::PeerAccessNotEnabled.into())))
}

/// Defines the names that functions had before CUDA 4.
macro_rules! old_names {
    ($($old:ident = $new:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $old($($parameter: $type),*) -> Code {
            $new($($parameter),*)
        }
    )*};
}

old_names! {
    cudaThreadSynchronize = cudaDeviceSynchronize();
    cudaThreadExit = cudaDeviceReset();
    cudaThreadGetLimit = cudaDeviceGetLimit(value: Out<usize>, limit: u32);
    cudaThreadSetLimit = cudaDeviceSetLimit(limit: u32, value: usize);
    cudaThreadGetCacheConfig = cudaDeviceGetCacheConfig(preference: Out<u32>);
    cudaThreadSetCacheConfig = cudaDeviceSetCacheConfig(preference: u32);
}

/// A mark for a profiler, and none is attached.
#[unsafe(no_mangle)]
pub extern "C" fn cudaProfilerStart() -> Code {
    status(|| contexts::current().map(drop))
}

/// As [`cudaProfilerStart`].
#[unsafe(no_mangle)]
pub extern "C" fn cudaProfilerStop() -> Code {
    cudaProfilerStart()
}
