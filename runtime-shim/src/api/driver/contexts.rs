//! Primary and created contexts, and each thread's stack of them.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::api::cudart::devices::*;
use crate::api::cudart::{Out, checked, closing_status};
use crate::core::Address;
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::contexts::{self, Context, slot};
use crate::state::handles::Handle;
use crate::state::{context_stack, teardown};

keep_linked!();

/// What `cuCtxGetApiVersion` gives for any context that was made since CUDA 3.2.
const API_VERSION: u32 = 3020;

/// `CUctxCreateParams`.
#[repr(C)]
struct Parameters {
    affinities: Address,
    affinity_count: i32,
    graphics: Address,
}

pub fn named_or_current(context: Handle) -> Result<Arc<Context>> {
    if context == Handle::NULL { contexts::current() } else { contexts::find(context) }
}

fn set_flags(place: &AtomicU32, flags: u32) -> Result<()> {
    check_flags(flags).map(|()| place.store(flags, Relaxed))
}

fn create(context: &Out<Handle>, affinity_count: i32, flags: u32, device: i32) -> Result<()> {
    if affinity_count != 0 {
        return Err(Code::UnsupportedExecAffinity.into());
    }
    context.put_with(|| {
        check_flags(flags)?;
        let binding = slot(device)?.create(flags)?;
        context_stack::push(binding);
        Ok(binding.context)
    })
}

fn destroy(context: Handle) -> Result<()> {
    require(context != Handle::NULL)?;
    teardown::destroy(context)?;
    if context_stack::top().is_some_and(|it| it.context == context) {
        context_stack::pop();
    }
    Ok(())
}

/// Ends a use that `cuCtxCreate` or `cuCtxAttach` began.
fn detach(context: Handle) -> Result<()> {
    let users = contexts::created(context)?.users.fetch_sub(1, Relaxed);
    if users == 1 { destroy(context) } else { Ok(()) }
}

fn refuse_peer(peer: Handle, code: Code) -> Result<()> {
    contexts::current().and(contexts::find(peer)).and(Err(code.into()))
}

fn release(device: i32) -> Result<()> {
    slot(device)?.release().map(|ended| ended.into_iter().for_each(teardown::end))
}

define!([cuCtxDestroy cuCtxDestroy_v2] (context: Handle) closing_status(|| destroy(context)));
define!(cuCtxDetach(context: Handle) closing_status(|| detach(context)));
define!([cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2] (device: i32)
    closing_status(|| release(device)));

forwards! {
    cuCtxSynchronize = cudaDeviceSynchronize();
    cuCtxGetLimit = cudaDeviceGetLimit(value: Out<usize>, limit: u32);
    cuCtxSetLimit = cudaDeviceSetLimit(limit: u32, value: usize);
    cuCtxGetCacheConfig = cudaDeviceGetCacheConfig(preference: Out<u32>);
    cuCtxSetCacheConfig = cudaDeviceSetCacheConfig(preference: u32);
    cuCtxGetSharedMemConfig = cudaDeviceGetSharedMemConfig(size: Out<u32>);
    cuCtxSetSharedMemConfig = cudaDeviceSetSharedMemConfig(preference: u32);
    cuCtxResetPersistingL2Cache = cudaCtxResetPersistingL2Cache();
    cuCtxGetStreamPriorityRange
        = cudaDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>);
}

calls! {
    cuDevicePrimaryCtxRetain(context: Out<Handle>, device: i32)
        => context.put_with(|| slot(device)?.retain());

    cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2(device: i32)
        => slot(device).map(teardown::reset);

    cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2(device: i32, flags: u32)
        => set_flags(&slot(device)?.flags, flags);

    cuDevicePrimaryCtxGetState(device: i32, flags: Out<u32>, is_active: Out<i32>) => {
        flags.put(slot(device)?.flags.load(Relaxed))?;
        is_active.put(slot(device)?.active().is_some().into())
    };

    cuCtxCreate, cuCtxCreate_v2(context: Out<Handle>, flags: u32, device: i32)
        => create(&context, 0, flags, device);

    cuCtxCreate_v3(context: Out<Handle>, affinities: Address, count: i32, flags: u32, device: i32)
        => create(&context, if affinities.0 == 0 { 0 } else { count }, flags, device);

    cuCtxCreate_v4(context: Out<Handle>, wanted: Option<&Parameters>, flags: u32, device: i32) => {
        if wanted.is_some_and(|it| it.graphics.0 != 0) {
            return Err(Code::NotSupported.because("Culantro does not support graphics interop"));
        }
        let count = wanted.filter(|it| it.affinities.0 != 0).map_or(0, |it| it.affinity_count);
        create(&context, count, flags, device)
    };

    cuCtxAttach(context: Out<Handle>, flags: u32) => context.put_with(|| {
        let current = require(flags == 0).and_then(|()| contexts::current())?;
        contexts::created(current.handle)?.users.fetch_add(1, Relaxed);
        Ok(current.handle)
    });

    cuCtxPushCurrent, cuCtxPushCurrent_v2(context: Handle) => {
        require(context != Handle::NULL)?;
        contexts::binding(context).map(context_stack::push)
    };

    cuCtxPopCurrent, cuCtxPopCurrent_v2(context: Out<Handle>) => {
        context.offer(context_stack::pop().ok_or(Code::DeviceUninitialized)?.context);
        Ok(())
    };

    cuCtxSetCurrent(context: Handle) => match context {
        Handle::NULL => {
            context_stack::pop();
            Ok(())
        }
        _ => contexts::binding(context).map(context_stack::replace_top),
    };

    cuCtxGetCurrent(context: Out<Handle>)
        => context.put(context_stack::top().map_or(Handle::NULL, |it| it.context));

    cuCtxGetDevice(device: Out<i32>) => device.put(contexts::current()?.ordinal);

    cuCtxGetDevice_v2(device: Out<i32>, context: Handle)
        => device.put(named_or_current(context)?.ordinal);

    cuCtxGetFlags(flags: Out<u32>)
        => flags.put(contexts::current()?.flags.load(Relaxed) | CU_CTX_MAP_HOST);

    cuCtxSetFlags(flags: u32) => set_flags(&contexts::current()?.flags, flags);

    // No other context ever has its legacy stream.
    cuCtxGetId(context: Handle, id: Out<u64>)
        => id.put(named_or_current(context)?.legacy_stream.id);

    cuCtxGetApiVersion(context: Handle, version: Out<u32>)
        => named_or_current(context).and_then(|_| version.put(API_VERSION));

    cuCtxSynchronize_v2(context: Handle) => {
        let binding = named_or_current(context)?.binding();
        checked(context_stack::within(binding, || cudaDeviceSynchronize()))
    };

    cuCtxEnablePeerAccess(peer: Handle, _flags: u32)
        => refuse_peer(peer, Code::PeerAccessUnsupported);

    cuCtxDisablePeerAccess(peer: Handle)
        => refuse_peer(peer, Code::PeerAccessNotEnabled);
}
