//! CUDA's driver API, for C. Its handles, its flags and most of its structs are the runtime API's,
//! so most of its functions are a function of `cudart` under another name. Called from here, that
//! one makes no context current, and leaves the thread's last error alone.
//!
//! All take the program's word for what their pointers lead to, as they do in CUDA.

use crate::error::Code;
use crate::state::{context_stack, streams};

include!(concat!(env!("OUT_DIR"), "/per_thread.rs"));

/// Defines the form of a function in which the null stream is the thread's own.
macro_rules! per_thread_form {
    ($symbol:literal = $call:ident($($name:ident: $type:ty),*)) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C" fn form($($name: $type),*) -> u32 {
                crate::state::streams::use_per_thread_stream();
                // SAFETY: it asks no more of the program than this does.
                unsafe { $call($($name),*) }
            }
        };
    };
}

/// Defines a function under each of some names, from an expression that gives a [`Code`].
macro_rules! define {
    ([$($call:ident)+] $parameters:tt $code:expr) => {
        $(define!($call $parameters $code);)+
    };
    ($call:ident($($name:ident: $type:ty),* $(,)?) $code:expr) => {
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, reason = "only some calls follow the program's pointers")]
        unsafe extern "C" fn $call($($name: $type),*) -> u32 {
            // SAFETY: the program vouches for its pointers and its kernels.
            super::serve(|| unsafe { $code })
        }
        per_thread!($call($($name: $type),*));
    };
}

/// Defines functions from expressions that give a `Result`.
macro_rules! calls {
    ($($($call:ident),+ ($($parameters:tt)*) => $body:expr;)*) => {
        $(define!([$($call)+] ($($parameters)*) crate::api::cudart::status(|| $body));)*
    };
}

/// Defines functions that take what a function of the runtime API takes, and do what it does.
macro_rules! forwards {
    ($($($call:ident),+ = $runtime:ident($($name:ident: $type:ty),* $(,)?);)*) => {
        $(define!([$($call)+] ($($name: $type),*) $runtime($($name),*));)*
    };
}

mod arrays;
mod contexts;
mod copies;
mod devices;
mod entry_points;
mod errors;
mod graphs;
mod kernels;
mod launches;
mod links;
mod memory;
mod missing;
mod modules;
mod nodes;
mod pointers;
mod stepwise_launches;
mod streams_and_events;
mod textures;

/// Makes a call, if `cuInit` or the runtime API has found the devices, and gives its `CUresult`.
fn serve(call: impl FnOnce() -> Code) -> u32 {
    if crate::state::contexts::is_initialized() {
        return serve_at_any_time(call);
    }
    streams::end_call();
    errors::result_of(Code::InitializationError)
}

fn serve_at_any_time(call: impl FnOnce() -> Code) -> u32 {
    errors::result_of(context_stack::as_driver_call(call))
}
