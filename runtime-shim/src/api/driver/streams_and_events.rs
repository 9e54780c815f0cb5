//! Streams and events.

use std::ffi::c_void;

use crate::api::cudart::Out;
use crate::api::cudart::events::*;
use crate::api::cudart::streams::*;
use crate::error::{Code, Result};
use crate::state::attributes::Value;
use crate::state::handles::Handle;
use crate::state::user_objects::HostFunction;
use crate::state::{contexts, streams};

keep_linked!();

/// Every code that a stream can fail with is a `CUresult` too.
type Callback = extern "C" fn(Handle, Code, *mut c_void);

fn context_of(stream: Handle) -> Result<Handle> {
    Ok(contexts::of(streams::find(stream)?.stream.device())?.handle)
}

forwards! {
    cuStreamCreate = cudaStreamCreateWithFlags(stream: Out<Handle>, flags: u32);
    cuStreamCreateWithPriority
        = cudaStreamCreateWithPriority(stream: Out<Handle>, flags: u32, priority: i32);
    cuStreamDestroy, cuStreamDestroy_v2 = cudaStreamDestroy(stream: Handle);
    cuStreamGetPriority = cudaStreamGetPriority(stream: Handle, priority: Out<i32>);
    cuStreamGetDevice = cudaStreamGetDevice(stream: Handle, device: Out<i32>);
    cuStreamGetFlags = cudaStreamGetFlags(stream: Handle, flags: Out<u32>);
    cuStreamGetId = cudaStreamGetId(stream: Handle, id: Out<u64>);
    cuStreamGetAttribute = cudaStreamGetAttribute(stream: Handle, id: u32, value: Out<Value>);
    cuStreamSetAttribute = cudaStreamSetAttribute(stream: Handle, id: u32, value: Option<&Value>);
    cuStreamCopyAttributes = cudaStreamCopyAttributes(to: Handle, from: Handle);
    cuStreamQuery = cudaStreamQuery(stream: Handle);
    cuStreamSynchronize = cudaStreamSynchronize(stream: Handle);
    cuStreamWaitEvent = cudaStreamWaitEvent(stream: Handle, event: Handle, flags: u32);
    cuStreamAddCallback
        = cudaStreamAddCallback(
            stream: Handle, callback: Option<Callback>, data: usize, flags: u32);
    cuLaunchHostFunc
        = cudaLaunchHostFunc(stream: Handle, function: Option<HostFunction>, data: usize);

    cuEventCreate = cudaEventCreateWithFlags(event: Out<Handle>, flags: u32);
    cuEventDestroy, cuEventDestroy_v2 = cudaEventDestroy(event: Handle);
    cuEventRecord = cudaEventRecord(event: Handle, stream: Handle);
    cuEventRecordWithFlags = cudaEventRecordWithFlags(event: Handle, stream: Handle, flags: u32);
    cuEventQuery = cudaEventQuery(event: Handle);
    cuEventSynchronize = cudaEventSynchronize(event: Handle);
    cuEventElapsedTime, cuEventElapsedTime_v2
        = cudaEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle);
}

calls! {
    cuStreamGetCtx(stream: Handle, context: Out<Handle>) => context.put(context_of(stream)?);

    cuStreamGetCtx_v2(stream: Handle, context: Out<Handle>, green: Out<Handle>) => {
        context.offer(context_of(stream)?);
        green.offer(Handle::NULL);
        Ok(())
    };
}
