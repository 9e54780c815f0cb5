//! `CUresult`. Where it shares a meaning with a `cudaError_t`, it shares the number too.

use std::ffi::{CStr, c_char};

use crate::api::cudart::Out;
use crate::error::Code;

keep_linked!();

/// A number, its name, and its text if that is not the runtime's.
type Row = (u32, &'static CStr, Option<&'static CStr>);

const RESULTS: &[Row] = include!(concat!(env!("OUT_DIR"), "/driver_errors.rs"));

fn find(result: u32) -> Option<&'static Row> {
    RESULTS.iter().find(|it| it.0 == result)
}

/// The codes that the runtime API has alone tell kinds of invalid value apart, but for a few.
pub fn result_of(code: Code) -> u32 {
    let shared = match code {
        Code::InsufficientDriver => Code::NoDevice,
        Code::InvalidDeviceFunction => Code::InvalidResourceHandle,
        Code::InvalidSymbol => Code::SymbolNotFound,
        _ if find(code as u32).is_some() => code,
        _ => Code::InvalidValue,
    };
    shared as u32
}

fn give(out: &Out<*const c_char>, text: Option<&'static CStr>) -> u32 {
    let is_given = out.put(text.map_or(std::ptr::null(), CStr::as_ptr)).is_ok() && text.is_some();
    result_of(if is_given { Code::Success } else { Code::InvalidValue })
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorName(result: u32, name: Out<*const c_char>) -> u32 {
    give(&name, find(result).map(|it| it.1))
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(result: u32, text: Out<*const c_char>) -> u32 {
    give(&text, find(result).and_then(|it| it.2.or(Code::from_number(result).map(Code::text))))
}
