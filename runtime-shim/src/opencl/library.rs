//! Loads OpenCL when it is first needed, so that nothing needs it to build or to link.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use opencl_sys as cl;

use crate::error::{Code, Error, Result};
use crate::lock;

/// Any OpenCL object.
pub type Raw = *mut c_void;

pub const INSTALL_ADVICE: &str = "install your GPU's OpenCL driver, or PoCL to run on the CPU \
    (on Debian and Ubuntu: `sudo apt install pocl-opencl-icd`)";

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// OpenCL's functions. Those that came after 1.2 may be missing.
        #[expect(non_snake_case, reason = "these are OpenCL's names")]
        pub struct Library {
            $(pub $name: Option<unsafe extern "C" fn($($parameter),*) $(-> $result)?>,)*
        }

        impl Library {
            fn find_functions() -> Library {
                // SAFETY: each name has the signature that the specification gives it, and a
                // null address is `None`.
                unsafe {
                    Library {
                        $($name: std::mem::transmute::<
                            Raw,
                            Option<unsafe extern "C" fn($($parameter),*) $(-> $result)?>,
                        >(libc::dlsym(
                            libc::RTLD_DEFAULT,
                            concat!(stringify!($name), "\0").as_ptr().cast(),
                        )),)*
                    }
                }
            }
        }
    };
}

type Sizes = *const usize;
type Events = *const Raw;
type In = *const c_void;

functions! {
    clGetPlatformIDs(u32, *mut Raw, *mut u32) -> i32;
    clGetPlatformInfo(Raw, u32, usize, Raw, *mut usize) -> i32;
    clGetDeviceIDs(Raw, u64, u32, *mut Raw, *mut u32) -> i32;
    clGetDeviceInfo(Raw, u32, usize, Raw, *mut usize) -> i32;
    clGetExtensionFunctionAddressForPlatform(Raw, *const c_char) -> Raw;
    clCreateContext(*const isize, u32, *const Raw, In, Raw, *mut i32) -> Raw;
    clReleaseContext(Raw) -> i32;

    clCreateCommandQueue(Raw, Raw, u64, *mut i32) -> Raw;
    clReleaseCommandQueue(Raw) -> i32;
    clFlush(Raw) -> i32;
    clFinish(Raw) -> i32;
    clEnqueueMarkerWithWaitList(Raw, u32, Events, *mut Raw) -> i32;
    clEnqueueBarrierWithWaitList(Raw, u32, Events, *mut Raw) -> i32;

    clCreateUserEvent(Raw, *mut i32) -> Raw;
    clSetUserEventStatus(Raw, i32) -> i32;
    clWaitForEvents(u32, Events) -> i32;
    clGetEventInfo(Raw, u32, usize, Raw, *mut usize) -> i32;
    clGetEventProfilingInfo(Raw, u32, usize, Raw, *mut usize) -> i32;
    clReleaseEvent(Raw) -> i32;

    clCreateBuffer(Raw, u64, usize, Raw, *mut i32) -> Raw;
    clCreateSubBuffer(Raw, u64, u32, In, *mut i32) -> Raw;
    clGetMemObjectInfo(Raw, u32, usize, Raw, *mut usize) -> i32;
    clReleaseMemObject(Raw) -> i32;
    clSVMAlloc(Raw, u64, usize, u32) -> Raw;
    clSVMFree(Raw, Raw);
    clEnqueueSVMMemcpy(Raw, u32, Raw, In, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueSVMMemFill(Raw, Raw, In, usize, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueMapBuffer(Raw, Raw, u32, u64, usize, usize, u32, Events, *mut Raw, *mut i32) -> Raw;
    clEnqueueUnmapMemObject(Raw, Raw, Raw, u32, Events, *mut Raw) -> i32;
    clEnqueueMigrateMemObjects(Raw, u32, *const Raw, u64, u32, Events, *mut Raw) -> i32;
    clEnqueueFillBuffer(Raw, Raw, In, usize, usize, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueReadBuffer(Raw, Raw, u32, usize, usize, Raw, u32, Events, *mut Raw) -> i32;
    clEnqueueWriteBuffer(Raw, Raw, u32, usize, usize, In, u32, Events, *mut Raw) -> i32;
    clEnqueueCopyBuffer(Raw, Raw, Raw, usize, usize, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueReadBufferRect(
        Raw, Raw, u32, Sizes, Sizes, Sizes, usize, usize, usize, usize, Raw, u32, Events, *mut Raw
    ) -> i32;
    clEnqueueWriteBufferRect(
        Raw, Raw, u32, Sizes, Sizes, Sizes, usize, usize, usize, usize, In, u32, Events, *mut Raw
    ) -> i32;
    clEnqueueCopyBufferRect(
        Raw, Raw, Raw, Sizes, Sizes, Sizes, usize, usize, usize, usize, u32, Events, *mut Raw
    ) -> i32;

    clCreateImage(Raw, u64, *const cl::cl_image_format, *const cl::cl_image_desc, Raw, *mut i32) -> Raw;
    clEnqueueCopyBufferToImage(Raw, Raw, Raw, usize, Sizes, Sizes, u32, Events, *mut Raw) -> i32;
    clCreateSampler(Raw, u32, u32, u32, *mut i32) -> Raw;
    clReleaseSampler(Raw) -> i32;

    clCreateProgramWithSource(Raw, u32, *const *const u8, Sizes, *mut i32) -> Raw;
    clCreateProgramWithBinary(
        Raw, u32, *const Raw, Sizes, *const *const u8, *mut i32, *mut i32
    ) -> Raw;
    clBuildProgram(Raw, u32, *const Raw, *const c_char, In, Raw) -> i32;
    clGetProgramInfo(Raw, u32, usize, Raw, *mut usize) -> i32;
    clGetProgramBuildInfo(Raw, Raw, u32, usize, Raw, *mut usize) -> i32;
    clReleaseProgram(Raw) -> i32;

    clCreateKernel(Raw, *const c_char, *mut i32) -> Raw;
    clGetKernelWorkGroupInfo(Raw, Raw, u32, usize, Raw, *mut usize) -> i32;
    clGetKernelSubGroupInfo(Raw, Raw, u32, usize, In, usize, Raw, *mut usize) -> i32;
    clSetKernelArg(Raw, u32, usize, In) -> i32;
    clSetKernelArgSVMPointer(Raw, u32, In) -> i32;
    clSetKernelExecInfo(Raw, u32, usize, In) -> i32;
    clEnqueueNDRangeKernel(Raw, Raw, u32, Sizes, Sizes, Sizes, u32, Events, *mut Raw) -> i32;
    clReleaseKernel(Raw) -> i32;
}

/// The library. Its functions are looked up in the whole process, so that a preloaded
/// implementation, such as Oclgrind, comes before the system's loader.
pub fn library() -> &'static Library {
    const NAMES: [&CStr; 2] = [c"libOpenCL.so.1", c"libOpenCL.so"];
    static LIBRARY: OnceLock<Library> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        for name in NAMES {
            // SAFETY: the name is a C string, and the library is never unloaded.
            if !unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) }.is_null()
            {
                break;
            }
        }
        Library::find_functions()
    })
}

static IS_SERIALIZED: AtomicBool = AtomicBool::new(false);

/// From now on only one thread at a time calls OpenCL, for a driver that is not thread-safe.
pub fn serialize_calls() {
    IS_SERIALIZED.store(true, Ordering::Relaxed);
}

pub fn call_lock() -> Option<MutexGuard<'static, ()>> {
    static LOCK: Mutex<()> = Mutex::new(());
    IS_SERIALIZED.load(Ordering::Relaxed).then(|| lock(&LOCK))
}

/// A call that OpenCL refused.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub call: &'static str,
    pub status: i32,
}

impl Failure {
    pub fn check(call: &'static str, status: i32) -> Result<(), Failure> {
        if status == cl::CL_SUCCESS { Ok(()) } else { Err(Failure { call, status }) }
    }
}

impl From<Failure> for Error {
    fn from(Failure { call, status }: Failure) -> Error {
        match status {
            cl::CL_MEM_OBJECT_ALLOCATION_FAILURE
            | cl::CL_OUT_OF_HOST_MEMORY
            | cl::CL_INVALID_BUFFER_SIZE => Code::MemoryAllocation.into(),
            cl::CL_OUT_OF_RESOURCES | cl::CL_INVALID_WORK_GROUP_SIZE => {
                Code::LaunchOutOfResources.into()
            }
            _ => Code::Unknown.because(format!("OpenCL's {call} failed with status {status}")),
        }
    }
}

/// Calls an OpenCL function, and gives what it returns.
macro_rules! invoke {
    ($name:ident($($argument:expr),*)) => {{
        use $crate::opencl::library::{Failure, library, call_lock};
        let _guard = call_lock();
        match library().$name {
            Some(function) => Ok(function($($argument),*)),
            None => Err(Failure { call: stringify!($name), status: opencl_sys::CL_INVALID_OPERATION }),
        }
    }};
}

/// Calls an OpenCL function that returns a status.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        $crate::opencl::library::invoke!($name($($argument),*))
            .and_then(|status| $crate::opencl::library::Failure::check(stringify!($name), status))
    };
}

/// Calls an OpenCL function that returns an object, and whose last parameter takes its status.
macro_rules! create {
    ($name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        $crate::opencl::library::invoke!($name($($argument,)* &mut status)).and_then(|object| {
            $crate::opencl::library::Failure::check(stringify!($name), status).map(|()| object)
        })
    }};
}

/// Asks a `clGet*Info` function for its answer as a vector of plain numbers.
macro_rules! query_list {
    ($element:ty, $name:ident($($argument:expr),*)) => {{
        use $crate::opencl::library::call;
        let mut bytes = 0;
        call!($name($($argument,)* 0, std::ptr::null_mut(), &mut bytes)).and_then(|()| {
            let mut list: Vec<$element> = vec![0; bytes.div_ceil(size_of::<$element>())];
            call!($name($($argument,)* bytes, list.as_mut_ptr().cast(), std::ptr::null_mut()))
                .map(|()| list)
        })
    }};
}

/// Asks a `clGet*Info` function for one plain number.
macro_rules! query {
    ($number:ty, $name:ident($($argument:expr),*)) => {{
        let mut value: $number = 0;
        let place = (&raw mut value).cast();
        $crate::opencl::library::call!(
            $name($($argument,)* size_of::<$number>(), place, std::ptr::null_mut())
        )
        .map(|()| value)
    }};
}

pub(super) use {call, create, invoke, query, query_list};

/// A string that OpenCL returned.
pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned()
}
