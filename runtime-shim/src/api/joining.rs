//! Has the other copies of the runtime in a Rust program's process forward their calls to this one.
//!
//! They look for the ELF note and the table that `entries.c` describes, so this gives the crate the
//! same. Its own functions never jump through the table, so it shares only if it is loaded first.

use std::ffi::c_void;
use std::mem::MaybeUninit;

// The build writes `culantro_copy`, with the name and the address of each function.
std::arch::global_asm!(include_str!(concat!(env!("OUT_DIR"), "/copy.s")));

unsafe extern "C" {
    static culantro_copy: c_void;
}

/// It also makes the linker take this module's object.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = stay_loaded;

/// Other copies will call into this one, so `dlclose` must leave a Rust library mapped.
extern "C" fn stay_loaded() {
    let mut file = MaybeUninit::uninit();
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    // SAFETY: the description is read only if it was written, and nothing new is loaded.
    unsafe {
        if libc::dladdr(&raw const culantro_copy, file.as_mut_ptr()) != 0
            && libc::dlopen(file.assume_init().dli_fname, flags).is_null()
        {
            // It is the program itself, which must not find this error.
            libc::dlerror();
        }
    }
}
