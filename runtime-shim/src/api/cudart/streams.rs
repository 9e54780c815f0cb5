//! Streams, and host functions in them.

use std::ffi::c_void;

use super::{Out, closing_status, status};
use crate::core::Completion;
use crate::error::{Code, Result};
use crate::lock;
use crate::state::attributes::Value;
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::user_objects::HostFunction;
use crate::state::work::Work;
use crate::state::{contexts, streams};

keep_linked!();

/// Code that was compiled for per-thread default streams says so before each call.
#[unsafe(no_mangle)]
extern "C" fn __culantroUsePerThreadStream() {
    streams::use_per_thread_stream();
}

/// How the queries say that work is not done.
pub fn ready(is_done: bool) -> Result<()> {
    if is_done { Ok(()) } else { Err(Code::NotReady.into()) }
}

#[unsafe(no_mangle)]
extern "C" fn cudaStreamCreate(stream: Out<Handle>) -> Code {
    cudaStreamCreateWithFlags(stream, cudaStreamDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreateWithFlags(stream: Out<Handle>, flags: u32) -> Code {
    status(|| stream.put_with(|| streams::add(flags)))
}

/// CUDA moves a priority into the device's range, which here holds only 0.
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreateWithPriority(stream: Out<Handle>, flags: u32, _: i32) -> Code {
    cudaStreamCreateWithFlags(stream, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamDestroy(stream: Handle) -> Code {
    closing_status(|| streams::destroy(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetFlags(stream: Handle, flags: Out<u32>) -> Code {
    status(|| flags.put(streams::find(stream)?.flags))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetId(stream: Handle, id: Out<u64>) -> Code {
    status(|| id.put(streams::find(stream)?.id))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetPriority(stream: Handle, priority: Out<i32>) -> Code {
    status(|| streams::find(stream).and_then(|_| priority.put(0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetDevice(stream: Handle, device: Out<i32>) -> Code {
    status(|| device.put(contexts::of(streams::find(stream)?.stream.device())?.ordinal))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamSetAttribute(stream: Handle, id: u32, value: Option<&Value>) -> Code {
    status(|| lock(&streams::find(stream)?.attributes).set(id, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetAttribute(stream: Handle, id: u32, value: Out<Value>) -> Code {
    status(|| value.put(lock(&streams::find(stream)?.attributes).get(id)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCopyAttributes(to: Handle, from: Handle) -> Code {
    status(|| {
        let attributes = lock(&streams::find(from)?.attributes).clone();
        streams::find(to).map(|entry| *lock(&entry.attributes) = attributes)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamSynchronize(stream: Handle) -> Code {
    closing_status(|| streams::for_work(stream)?.uncaptured("cudaStreamSynchronize")?.synchronize())
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamQuery(stream: Handle) -> Code {
    status(|| ready(streams::for_work(stream)?.uncaptured("cudaStreamQuery")?.is_done()?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamAddCallback(
    stream: Handle,
    callback: Option<extern "C" fn(Handle, Code, *mut c_void)>,
    data: usize,
    flags: u32,
) -> Code {
    status(|| {
        let callback = callback.filter(|_| flags == 0).ok_or(Code::InvalidValue)?;
        let call = move |status| callback(stream, status, data as *mut c_void);
        streams::for_work(stream)?.uncaptured("cudaStreamAddCallback")?.call_on_host(call)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaLaunchHostFunc(
    stream: Handle,
    function: Option<HostFunction>,
    data: usize,
) -> Code {
    status(|| {
        let work = Work::Host { function: function.ok_or(Code::InvalidValue)?, data };
        // SAFETY: this work holds no kernel and no address that the runtime follows.
        unsafe { streams::for_work(stream)?.submit(work, Completion::Async) }
    })
}
