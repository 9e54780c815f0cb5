//! What objects call as they are loaded and unloaded. See `culantro/registration.h`.

use super::loader_status;
use crate::core::Address;
use crate::opencl::process;
use crate::state::allocation::NULL;
use crate::state::images::{ImageId, Symbol};
use crate::state::{contexts, exit, images, managed, teardown};

keep_linked!();

#[unsafe(no_mangle)]
unsafe extern "C" fn __culantroRegisterModule(container: *const u8, size: usize) -> ImageId {
    exit::watch_thread();
    // SAFETY: the caller passes constant data of its own, which lasts until it unregisters it.
    images::register(unsafe { std::slice::from_raw_parts(container, size) })
}

/// At exit nothing is unmapped, and other objects' destructors may still use this one.
#[unsafe(no_mangle)]
extern "C" fn __culantroUnregisterModule(image: ImageId) {
    // A child of `fork` has the locks that the parent's other threads held, and none to free them.
    if !exit::is_finishing() && process::check_not_forked().is_ok() {
        teardown::unload(image);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __culantroRegisterArchitectures(image: ImageId, list: *const u32) {
    // SAFETY: the list holds a zero, and one word after it.
    let word = |index| Some(unsafe { list.add(index).read() }).filter(|&it| it != 0);
    let served: Vec<u32> = (0..).map_while(word).collect();
    images::register_architectures(image, &served, word(served.len() + 1));
}

#[unsafe(no_mangle)]
extern "C" fn __culantroRegisterKernel(image: ImageId, stub: Address, index: u32, name: Address) {
    images::register_kernel(stub, Symbol { image, index: index as usize, name });
}

#[unsafe(no_mangle)]
extern "C" fn __culantroRegisterVariable(image: ImageId, address: Address, index: u32) {
    images::register_variable(address, Symbol { image, index: index as usize, name: NULL });
}

/// A library that is loaded late finds devices open.
#[unsafe(no_mangle)]
unsafe extern "C" fn __culantroRegisterManaged(address: Address, size: usize) {
    managed::register(address, size);
    loader_status(|| contexts::open_devices().try_for_each(|device| managed::share_with(&device)));
}

/// The `exit` of `entries.c` calls this.
#[unsafe(no_mangle)]
extern "C" fn __culantroFinishWork() {
    exit::finish_work();
}
