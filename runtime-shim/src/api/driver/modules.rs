//! Modules and libraries.

use crate::api::cudart::jit_options::JitOptions;
use crate::api::cudart::libraries::*;
use crate::api::cudart::{List, Out, Text, closing_status};
use crate::core::Address;
use crate::error::{Code, Result};
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::{contexts, libraries, teardown};

keep_linked!();

fn load(source: &Source) -> Result<Handle> {
    let context = contexts::current()?;
    libraries::load(source.read()?, Some(context.handle))
}

/// A library's module ends only with the library.
fn unload(module: Handle) -> Result<()> {
    libraries::find(module)?.owner.ok_or(Code::NotPermitted)?;
    teardown::unload_library(module)
}

define!(cuModuleUnload(module: Handle) closing_status(|| unload(module)));

forwards! {
    cuLibraryLoadData = cudaLibraryLoadData(
        library: Out<Handle>, image: *const u8, keys: List<u32>, values: List<usize>, count: u32,
        own_keys: List<u32>, own_values: List<usize>, own_count: u32);
    cuLibraryLoadFromFile = cudaLibraryLoadFromFile(
        library: Out<Handle>, path: Text, keys: List<u32>, values: List<usize>, count: u32,
        own_keys: List<u32>, own_values: List<usize>, own_count: u32);
    cuLibraryUnload = cudaLibraryUnload(library: Handle);
    cuModuleGetFunction, cuLibraryGetKernel
        = cudaLibraryGetKernel(kernel: Out<Address>, library: Handle, name: Text);
    cuModuleGetFunctionCount, cuLibraryGetKernelCount
        = cudaLibraryGetKernelCount(count: Out<u32>, library: Handle);
    cuModuleEnumerateFunctions, cuLibraryEnumerateKernels
        = cudaLibraryEnumerateKernels(kernels: Out<Address>, room: u32, library: Handle);
    cuModuleGetGlobal_v2, cuLibraryGetGlobal
        = cudaLibraryGetGlobal(
            pointer: Out<Address>, size: Out<usize>, library: Handle, name: Text);
    cuLibraryGetManaged
        = cudaLibraryGetManaged(
            pointer: Out<Address>, size: Out<usize>, library: Handle, name: Text);
}

calls! {
    cuModuleLoad(module: Out<Handle>, path: Text) => module.put_with(|| load(&Source::File(path)));

    cuModuleLoadData, cuModuleLoadFatBinary(module: Out<Handle>, image: *const u8)
        => module.put_with(|| load(&Source::Memory(image)));

    cuModuleLoadDataEx(
        module: Out<Handle>, image: *const u8, count: u32, keys: List<u32>, values: List<usize>
    ) => module.put_with(|| {
        JitOptions::new(&keys, &values, count)?.report(|| load(&Source::Memory(image)))
    });

    cuModuleGetLoadingMode(mode: Out<u32>) => mode.put(CU_MODULE_LAZY_LOADING);

    cuLibraryGetModule(module: Out<Handle>, library: Handle) => {
        libraries::find(library).and(contexts::current())?;
        module.put(library)
    };

    cuFuncGetModule, cuKernelGetLibrary(library: Out<Handle>, kernel: Address)
        => library.put(libraries::holding(kernel)?);
}
