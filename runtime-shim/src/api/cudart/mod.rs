//! CUDA's runtime API, for C. A function here checks its arguments, calls `state`, and turns the
//! result into a `cudaError_t`. The headers declare them, and CUDA's manual says what they do.
//!
//! The `unsafe` ones take the program's word for something, as they do in CUDA: that an address
//! holds so many bytes, or that a kernel stays within its allocations.

pub mod allocation;
pub mod arguments;
pub mod array_copies;
pub mod arrays;
pub mod batches;
pub mod copies;
pub mod devices;
pub mod events;
pub mod graphs;
pub mod hints;
pub mod jit_options;
pub mod kernels;
pub mod libraries;
pub mod pools;
pub mod properties;
mod references;
mod registration;
pub mod streams;
pub mod textures;

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Code, Result, require};
use crate::opencl::process;
use crate::state::{context_stack, exit, teardown};

keep_linked!();

thread_local! {
    static LAST_ERROR: Cell<Code> = const { Cell::new(Code::Success) };
}

/// Where C wants a result. Only C makes one, and it vouches that it is null or can be written.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub const NOWHERE: Out<T> = Out(std::ptr::null_mut());

    /// For a result that one call wants of another. The place must outlast it.
    pub fn to(place: *mut T) -> Out<T> {
        Out(place)
    }

    /// The same place, for a result whose type depends on the question.
    pub fn cast<U>(&self) -> Out<U> {
        Out(self.0.cast())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// A place in the array that this starts. C vouches for its length too.
    pub fn at(&self, index: usize) -> Out<T> {
        if self.is_null() { Out::NOWHERE } else { Out(self.0.wrapping_add(index)) }
    }

    /// Works the result out only if there is somewhere to put it.
    pub fn put_with(&self, value: impl FnOnce() -> Result<T>) -> Result<()> {
        require(!self.is_null())?;
        let value = value()?;
        // SAFETY: see the type. A packed struct may leave the place unaligned.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    pub fn put(&self, value: T) -> Result<()> {
        self.put_with(|| Ok(value))
    }

    /// For a result that the caller may decline.
    pub fn offer(&self, value: T) {
        let _ = self.put(value);
    }
}

impl Out<u8> {
    /// Writes as much of a text as fits in so many bytes with a NUL after it.
    pub fn put_text(&self, text: &str, room: usize) -> Result<()> {
        let bytes = text.bytes().take(room.checked_sub(1).ok_or(Code::InvalidValue)?).chain([0]);
        bytes.enumerate().try_for_each(|(place, byte)| self.at(place).put(byte))
    }
}

/// A string of C's. Only C makes one, and it vouches that it is null or ends with a NUL.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(&self) -> Result<&CStr> {
        // SAFETY: see the type.
        require(!self.0.is_null()).map(|()| unsafe { CStr::from_ptr(self.0) })
    }
}

/// An array of C's. Only C makes one, and it vouches for the count that it gives with it.
#[repr(transparent)]
pub struct List<T>(*const T);

impl<T> List<T> {
    pub const NONE: List<T> = List(std::ptr::null());

    pub fn first(&self, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        require(!self.0.is_null() && self.0.is_aligned())?;
        // SAFETY: see the type.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }
}

/// Runs the body of a call: no panic gets out, and a failure becomes this thread's last error.
pub fn status(body: impl FnOnce() -> Result<()>) -> Code {
    loader_status(|| {
        teardown::free_unloaded();
        body()
    })
}

/// As [`status`], for a call that is made while the dynamic loader is busy.
fn loader_status(body: impl FnOnce() -> Result<()>) -> Code {
    let outcome = if exit::has_begun() {
        Err(Code::CudartUnloading.into())
    } else {
        exit::watch_thread();
        let body = || process::check_not_forked().and_then(|()| body());
        catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Code::Unknown.into()))
    };
    crate::state::streams::end_call();
    let Err(error) = outcome else { return Code::Success };
    if error.code() != Code::NotReady && !context_stack::is_driver_call() {
        LAST_ERROR.set(error.code());
    }
    error.show_detail();
    error.code()
}

/// The outcome of a call that another is made of.
pub fn checked(code: Code) -> Result<()> {
    if code == Code::Success { Ok(()) } else { Err(code.into()) }
}

/// As [`status`], for a call that only waits or releases. At exit that has been seen to already.
pub fn closing_status(body: impl FnOnce() -> Result<()>) -> Code {
    if exit::has_begun() { Code::Success } else { status(body) }
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetLastError() -> Code {
    LAST_ERROR.replace(Code::Success)
}

#[unsafe(no_mangle)]
extern "C" fn cudaPeekAtLastError() -> Code {
    LAST_ERROR.get()
}

const UNRECOGNIZED: &CStr = c"unrecognized error code";

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorName(error: u32) -> *const c_char {
    Code::from_number(error).map_or(UNRECOGNIZED, Code::name).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorString(error: u32) -> *const c_char {
    Code::from_number(error).map_or(UNRECOGNIZED, Code::text).as_ptr()
}
