//! Programs, and kernels that remember their arguments so that none is set twice.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use opencl_sys as cl;

use super::blocks::{BlockKind, Pointer, Setter};
use super::context::Context;
use super::library::{Failure, Raw, call, create, query, query_list, text};
use super::memory::{Buffer, Storage};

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
        unsafe { query_list!(u8, clGetProgramBuildInfo(self.0, device, cl::CL_PROGRAM_BUILD_LOG)) }
            .map(text)
    }

    pub fn binary(&self) -> Outcome<Vec<u8>> {
        // SAFETY: there is one device, so one size.
        let size = unsafe { query!(usize, clGetProgramInfo(self.0, cl::CL_PROGRAM_BINARY_SIZES)) }?;
        let mut binary = vec![0u8; size];
        let mut places = [binary.as_mut_ptr()];
        let (room, places) = (size_of_val(&places), places.as_mut_ptr().cast());
        // SAFETY: the one place has room for the one binary.
        unsafe {
            call!(clGetProgramInfo(self.0, cl::CL_PROGRAM_BINARIES, room, places, null_mut()))
        }?;
        Ok(binary)
    }

    pub fn kernel(&self, name: &CStr, arguments: usize) -> Outcome<Kernel> {
        // SAFETY: the name is a C string. The kernel keeps its program alive.
        let object = KernelObject(unsafe { create!(clCreateKernel(self.0, name.as_ptr())) }?);
        Ok(Kernel { object, arguments: vec![Held::Nothing; arguments] })
    }
}

owner!(KernelObject, clReleaseKernel);

/// A kernel and its arguments.
#[derive(Debug)]
pub struct Kernel {
    object: KernelObject,
    /// What each was last set to.
    arguments: Vec<Held>,
}

#[derive(Clone, Debug)]
enum Held {
    Nothing,
    Small(Argument),
    Large(Vec<u8>),
}

/// A value of an argument that takes at most a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument(Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Value {
    Bytes { word: [u8; 8], size: u8 },
    Buffer { id: u64, handle: usize },
    Pointer { id: u64, address: usize, setter: Setter },
    Local(usize),
}

impl Kernel {
    pub fn set_bytes(&mut self, index: usize, bytes: &[u8]) -> Outcome {
        if let Some(word) = padded_word(bytes) {
            return self.set(index, Value::Bytes { word, size: bytes.len() as u8 });
        }
        let mut known = match std::mem::replace(&mut self.arguments[index], Held::Nothing) {
            Held::Large(known) => known,
            _ => Vec::new(),
        };
        if known != bytes {
            self.send(index, bytes.len(), bytes.as_ptr())?;
            bytes.clone_into(&mut known);
        }
        self.arguments[index] = Held::Large(known);
        Ok(())
    }

    pub fn set_buffer(&mut self, index: usize, buffer: Option<&Buffer>) -> Outcome {
        let value = match buffer.map(|it| (it.id(), &it.storage)) {
            None => Value::Buffer { id: 0, handle: 0 },
            Some((id, Storage::Object(object))) => Value::Buffer { id, handle: object.0 as usize },
            Some((id, &Storage::Block(_, ref span, setter))) => {
                Value::Pointer { id, address: span.start, setter }
            }
        };
        self.set(index, value)
    }

    /// OpenCL refuses local memory of no size.
    pub fn set_local(&mut self, index: usize, size: usize) -> Outcome {
        self.set(index, Value::Local(size.max(1)))
    }

    /// What an argument is now, if it is set and small.
    pub fn argument(&self, index: usize) -> Option<Argument> {
        match self.arguments[index] {
            Held::Small(argument) => Some(argument),
            _ => None,
        }
    }

    /// Sets an argument to what it once was.
    ///
    /// # Safety
    /// If that was a buffer, it must still be alive.
    pub unsafe fn restore(&mut self, index: usize, Argument(value): Argument) -> Outcome {
        self.set(index, value)
    }

    fn set(&mut self, index: usize, value: Value) -> Outcome {
        if self.argument(index) != Some(Argument(value)) {
            self.arguments[index] = Held::Nothing;
            match &value {
                Value::Bytes { word, size } => self.send(index, usize::from(*size), word.as_ptr()),
                Value::Buffer { handle, .. } => {
                    self.send(index, size_of::<Raw>(), std::ptr::from_ref(handle).cast())
                }
                // SAFETY: the kernel is alive, and so is the block.
                &Value::Pointer { address, setter, .. } => unsafe {
                    setter.set(self.raw(), index as u32, address)
                },
                Value::Local(size) => self.send(index, *size, null()),
            }?;
            self.arguments[index] = Held::Small(Argument(value));
        }
        Ok(())
    }

    pub(super) fn send(&self, index: usize, size: usize, value: *const u8) -> Outcome {
        // SAFETY: each caller passes null or `size` live bytes, which OpenCL copies.
        unsafe { call!(clSetKernelArg(self.object.0, index as u32, size, value.cast())) }
    }

    /// Names the blocks that the kernel may reach other than through arguments. Those of Intel's
    /// extension have a list of their own, and OpenCL cannot empty a list.
    pub fn declare(&mut self, blocks: &[Pointer]) -> Outcome {
        let keys = [cl::CL_KERNEL_EXEC_INFO_SVM_PTRS, cl::CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL];
        for (key, is_unified) in keys.into_iter().zip([false, true]) {
            let listed = blocks.iter().filter(|it| (it.kind == BlockKind::Unified) == is_unified);
            let addresses = Vec::from_iter(listed.map(|it| it.address));
            let (size, list) = (size_of_val(&*addresses), addresses.as_ptr().cast());
            if size > 0 {
                // SAFETY: OpenCL copies the list.
                unsafe { call!(clSetKernelExecInfo(self.raw(), key, size, list)) }?;
            }
        }
        Ok(())
    }

    /// The bytes of private memory that a work-item needs.
    pub fn private_bytes(&self, context: &Context) -> Outcome<u64> {
        let (kernel, device) = (self.raw(), context.device());
        // SAFETY: the objects are alive, and the answer is a `ulong`.
        unsafe {
            query!(u64, clGetKernelWorkGroupInfo(kernel, device, cl::CL_KERNEL_PRIVATE_MEM_SIZE))
        }
    }

    /// The most work-items in a group of it.
    pub fn most_items(&self, context: &Context) -> Outcome<usize> {
        let (kernel, device) = (self.raw(), context.device());
        // SAFETY: the objects are alive, and the answer is a `size_t`.
        unsafe {
            query!(usize, clGetKernelWorkGroupInfo(kernel, device, cl::CL_KERNEL_WORK_GROUP_SIZE))
        }
    }

    /// The work-items in each sub-group but the last, in a group of this shape.
    pub fn sub_group_size(&self, context: &Context, group: [usize; 3]) -> Outcome<usize> {
        let (kernel, device) = (self.raw(), context.device());
        let key = cl::CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE;
        let (size, group) = (size_of_val(&group), group.as_ptr().cast());
        // SAFETY: the objects are alive, the shape has that size, and the answer is a `size_t`.
        unsafe { query!(usize, clGetKernelSubGroupInfo(kernel, device, key, size, group)) }
    }

    pub(super) fn raw(&self) -> Raw {
        self.object.0
    }
}

/// Up to eight bytes, and zeros after them.
pub fn padded_word(bytes: &[u8]) -> Option<[u8; 8]> {
    let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
    bytes.try_into().ok().or_else(|| (bytes.len() < 8).then(padded))
}
