//! Finds a function of the driver API by its name and a version of CUDA, for either API.

use std::ffi::CStr;

use super::serve_at_any_time;
use crate::api::cudart::{Out, Text, status};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::{contexts, streams};

keep_linked!();

type Function = unsafe extern "C" fn();

/// One form of a function.
struct EntryPoint {
    name: &'static CStr,
    /// That of the first CUDA in which the name meant this form.
    version: u32,
    legacy: Function,
    per_thread: Function,
}

macro_rules! entry_points {
    ([$($symbol:ident)*] $(($name:literal, $since:literal, $legacy:ident, $own:ident),)*) => {
        // Only their addresses are taken.
        unsafe extern "C" {
            $(fn $symbol();)*
        }

        static ENTRY_POINTS: &[EntryPoint] =
            &[$(EntryPoint { name: $name, version: $since, legacy: $legacy, per_thread: $own }),*];
    };
}

mod table {
    use super::EntryPoint;

    include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));

    pub fn forms_of(name: &std::ffi::CStr) -> impl Iterator<Item = &'static EntryPoint> {
        ENTRY_POINTS.iter().filter(move |it| it.name == name)
    }
}

/// Gives the `CUdriverProcAddressQueryResult`.
fn look_up(name: &Text, function: &Out<Option<Function>>, version: u32, flags: u64) -> Result<u32> {
    let per_thread = u64::from(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    require(flags <= per_thread && version <= CUDART_VERSION)?;
    let is_per_thread = flags == per_thread || flags == 0 && streams::is_per_thread();
    let forms = Vec::from_iter(table::forms_of(name.get()?));
    let found = forms.iter().filter(|it| it.version <= version).max_by_key(|it| it.version);
    function.put(found.map(|it| if is_per_thread { it.per_thread } else { it.legacy }))?;
    Ok(match found {
        Some(_) => CU_GET_PROC_ADDRESS_SUCCESS,
        None if forms.is_empty() => CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
        None => CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT,
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetProcAddress_v2(
    name: Text,
    function: Out<Option<Function>>,
    version: u32,
    flags: u64,
    result: Out<u32>,
) -> u32 {
    serve_at_any_time(|| {
        status(|| look_up(&name, &function, version, flags).map(|it| result.offer(it)))
    })
}

per_thread!(cuGetProcAddress_v2(
    name: Text, function: Out<Option<Function>>, version: u32, flags: u64, result: Out<u32>
));

#[unsafe(no_mangle)]
extern "C" fn cuGetProcAddress(
    name: Text,
    function: Out<Option<Function>>,
    version: u32,
    flags: u64,
) -> u32 {
    serve_at_any_time(|| {
        status(|| match look_up(&name, &function, version, flags)? {
            CU_GET_PROC_ADDRESS_SUCCESS => Ok(()),
            _ => Err(Code::SymbolNotFound.into()),
        })
    })
}

/// The function can be called at once, without `cuInit`.
#[unsafe(no_mangle)]
extern "C" fn cudaGetDriverEntryPointByVersion(
    name: Text,
    function: Out<Option<Function>>,
    version: u32,
    flags: u64,
    result: Out<u32>,
) -> Code {
    status(|| {
        contexts::slots()?;
        look_up(&name, &function, version, flags).map(|it| result.offer(it))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetDriverEntryPoint(
    name: Text,
    function: Out<Option<Function>>,
    flags: u64,
    result: Out<u32>,
) -> Code {
    cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, result)
}
