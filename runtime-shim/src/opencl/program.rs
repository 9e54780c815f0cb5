//! Programs, and kernels that remember their arguments so that none is set twice.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use super::context::Context;
use super::library::{Failure, Raw, call, create, query, query_list, text};
use super::memory::Buffer;

const PROGRAM_BINARY_SIZES: u32 = 0x1165;
const PROGRAM_BINARIES: u32 = 0x1166;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const KERNEL_WORK_GROUP_SIZE: u32 = 0x11b0;
const KERNEL_PRIVATE_MEM_SIZE: u32 = 0x11b4;
const KERNEL_EXEC_INFO_SVM_PTRS: u32 = 0x11b6;

type Outcome<T = ()> = Result<T, Failure>;

owner!(
    /// A program for a context's one device.
    Program,
    clReleaseProgram
);

impl Program {
    pub fn from_text(context: &Context, text: &str) -> Outcome<Program> {
        // SAFETY: there is one text, with its length.
        unsafe { create!(clCreateProgramWithSource(context.raw(), 1, &text.as_ptr(), &text.len())) }
            .map(Program)
    }

    /// Builds what [`Program::binary`] gave.
    pub fn load(context: &Context, binary: &[u8], options: &CStr) -> Outcome<Program> {
        let (raw, device, bytes) = (context.raw(), context.device(), binary.as_ptr());
        // SAFETY: there is one device and one binary, with its length.
        let program = Program(unsafe {
            create!(clCreateProgramWithBinary(raw, 1, &device, &binary.len(), &bytes, null_mut()))
        }?);
        program.build(options).map(|()| program)
    }

    pub fn build(&self, options: &CStr) -> Outcome {
        // SAFETY: the options are a C string, and there is no callback.
        unsafe { call!(clBuildProgram(self.0, 0, null(), options.as_ptr(), null(), null_mut())) }
    }

    pub fn log(&self, context: &Context) -> Outcome<String> {
        let device = context.device();
        // SAFETY: the objects are alive.
        unsafe { query_list!(u8, clGetProgramBuildInfo(self.0, device, PROGRAM_BUILD_LOG)) }
            .map(text)
    }

    pub fn binary(&self) -> Outcome<Vec<u8>> {
        // SAFETY: there is one device, so one size.
        let size = unsafe { query!(usize, clGetProgramInfo(self.0, PROGRAM_BINARY_SIZES)) }?;
        let mut binary = vec![0u8; size];
        let mut places = [binary.as_mut_ptr()];
        let (room, places) = (size_of_val(&places), places.as_mut_ptr().cast());
        // SAFETY: the one place has room for the one binary.
        unsafe { call!(clGetProgramInfo(self.0, PROGRAM_BINARIES, room, places, null_mut())) }?;
        Ok(binary)
    }

    pub fn kernel(&self, name: &CStr, arguments: usize) -> Outcome<Kernel> {
        // SAFETY: the name is a C string. The kernel keeps its program alive.
        let object = KernelObject(unsafe { create!(clCreateKernel(self.0, name.as_ptr())) }?);
        Ok(Kernel { object, arguments: vec![Vec::new(); arguments] })
    }
}

owner!(KernelObject, clReleaseKernel);

/// A kernel and its arguments.
#[derive(Debug)]
pub struct Kernel {
    object: KernelObject,
    /// What each argument was last set to: its bytes, its buffer's id, or its size.
    arguments: Vec<Vec<u8>>,
}

impl Kernel {
    pub fn set_bytes(&mut self, index: usize, bytes: &[u8]) -> Outcome {
        self.set(index, bytes, bytes.len(), bytes.as_ptr())
    }

    pub fn set_buffer(&mut self, index: usize, buffer: Option<&Buffer>) -> Outcome {
        let (id, raw) = buffer.map_or((0, null_mut()), |buffer| (buffer.id(), buffer.raw()));
        self.set(index, &id.to_ne_bytes(), size_of::<Raw>(), (&raw const raw).cast())
    }

    /// OpenCL refuses local memory of no size.
    pub fn set_local(&mut self, index: usize, size: usize) -> Outcome {
        self.set(index, &size.to_ne_bytes(), size.max(1), null())
    }

    fn set(&mut self, index: usize, identity: &[u8], size: usize, value: *const u8) -> Outcome {
        let known = &mut self.arguments[index];
        if known != identity {
            known.clear();
            // SAFETY: each caller passes null or `size` live bytes, which OpenCL copies.
            unsafe { call!(clSetKernelArg(self.object.0, index as u32, size, value.cast())) }?;
            known.extend_from_slice(identity);
        }
        Ok(())
    }

    /// Names the shared virtual memory that the kernel may reach other than through arguments.
    pub fn declare_svm(&mut self, addresses: &[usize]) -> Outcome {
        let (size, list) = (size_of_val(addresses), addresses.as_ptr().cast());
        // SAFETY: OpenCL copies the list.
        unsafe { call!(clSetKernelExecInfo(self.raw(), KERNEL_EXEC_INFO_SVM_PTRS, size, list)) }
    }

    /// The bytes of private memory that a work-item needs.
    pub fn private_bytes(&self, context: &Context) -> Outcome<u64> {
        let (kernel, device) = (self.raw(), context.device());
        // SAFETY: the objects are alive, and the answer is a `ulong`.
        unsafe { query!(u64, clGetKernelWorkGroupInfo(kernel, device, KERNEL_PRIVATE_MEM_SIZE)) }
    }

    /// The most work-items in a group of it.
    pub fn most_items(&self, context: &Context) -> Outcome<usize> {
        let (kernel, device) = (self.raw(), context.device());
        // SAFETY: the objects are alive, and the answer is a `size_t`.
        unsafe { query!(usize, clGetKernelWorkGroupInfo(kernel, device, KERNEL_WORK_GROUP_SIZE)) }
    }

    pub(super) fn raw(&self) -> Raw {
        self.object.0
    }
}
