//! Device code that is loaded at run time.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::jit_options::JitOptions;
use super::{List, Out, Text, checked, closing_status, kernels, status};
use crate::container::ModuleText;
use crate::core::Address;
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::{context_stack, contexts, images, launches, libraries, teardown};

keep_linked!();

/// Where device code comes from.
pub enum Source {
    Memory(*const u8),
    File(Text),
}

impl Source {
    pub fn read(&self) -> Result<ModuleText> {
        match *self {
            Source::Memory(start) => {
                require(!start.is_null())?;
                // SAFETY: the program vouches for its image, and no byte past its end is asked for.
                ModuleText::read((0..).map(|index| unsafe { start.add(index).read() }))
            }
            Source::File(ref path) => {
                let file = std::fs::File::open(OsStr::from_bytes(path.get()?.to_bytes()));
                let file = std::io::BufReader::new(file.map_err(|_| Code::FileNotFound)?);
                ModuleText::read(std::io::Read::bytes(file).map_while(std::io::Result::ok))
            }
        }
    }
}

macro_rules! loads {
    ($($call:ident($kind:ident: $type:ty);)*) => {$(
        /// The code is always copied, and has no tables for the host, so a library's own options
        /// change nothing.
        #[unsafe(no_mangle)]
        pub extern "C" fn $call(
            library: Out<Handle>, source: $type, keys: List<u32>, values: List<usize>, count: u32,
            own_keys: List<u32>, _own_values: List<usize>, own_count: u32,
        ) -> Code {
            status(|| {
                let own_keys = own_keys.first(own_count as usize)?;
                require(own_keys.iter().all(|&it| it <= cudaLibraryBinaryIsPreserved))?;
                let load = || libraries::load(Source::$kind(source).read()?, None);
                library.put_with(|| JitOptions::new(&keys, &values, count)?.report(load))
            })
        }
    )*};
}

loads! {
    cudaLibraryLoadData(Memory: *const u8);
    cudaLibraryLoadFromFile(File: Text);
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaLibraryUnload(library: Handle) -> Code {
    closing_status(|| teardown::unload_library(library))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaLibraryGetKernel(kernel: Out<Address>, library: Handle, name: Text) -> Code {
    status(|| kernel.put(libraries::find(library)?.kernel(name.get()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaLibraryGetKernelCount(count: Out<u32>, library: Handle) -> Code {
    status(|| count.put(libraries::find(library)?.kernels.len() as u32))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaLibraryEnumerateKernels(
    kernels: Out<Address>,
    room: u32,
    library: Handle,
) -> Code {
    status(|| {
        let library = libraries::find(library)?;
        let mut given = library.kernels.values().take(room as usize).enumerate();
        given.try_for_each(|(place, &kernel)| kernels.at(place).put(kernel))
    })
}

fn give_variable(pointer: &Out<Address>, size: &Out<usize>, found: (Address, usize)) -> Result<()> {
    pointer.offer(found.0);
    size.offer(found.1);
    require(!pointer.is_null() || !size.is_null())
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaLibraryGetGlobal(
    pointer: Out<Address>,
    size: Out<usize>,
    library: Handle,
    name: Text,
) -> Code {
    status(|| {
        give_variable(&pointer, &size, libraries::find(library)?.variable(name.get()?, false)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaLibraryGetManaged(
    pointer: Out<Address>,
    size: Out<usize>,
    library: Handle,
    name: Text,
) -> Code {
    status(|| {
        give_variable(&pointer, &size, libraries::find(library)?.variable(name.get()?, true)?)
    })
}

/// Makes a call about a kernel, as it is on some device.
pub fn on_device(device: i32, call: impl FnOnce() -> Result<()>) -> Result<()> {
    context_stack::within(contexts::on(device)?.binding(), call)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaKernelSetAttributeForDevice(
    kernel: Address,
    attribute: u32,
    value: i32,
    device: i32,
) -> Code {
    status(|| {
        on_device(device, || checked(kernels::cudaFuncSetAttribute(kernel, attribute, value)))
    })
}

/// A stub's address serves as its kernel's handle.
#[unsafe(no_mangle)]
extern "C" fn cudaGetKernel(kernel: Out<Address>, stub: Address) -> Code {
    status(|| {
        contexts::slots().and_then(|_| images::kernel_name(stub)).and_then(|_| kernel.put(stub))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetFuncBySymbol(function: Out<Address>, stub: Address) -> Code {
    status(|| {
        images::kernel_name(stub)?;
        launches::find(stub).and_then(|_| function.put(stub))
    })
}
