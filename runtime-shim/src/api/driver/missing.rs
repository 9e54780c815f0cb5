//! The functions that `support` lists as missing. A program that links one still loads.

use crate::error::Code;

keep_linked!();

fn refuse(message: &str) -> u32 {
    Code::NotSupported.because(message).show_detail();
    super::errors::result_of(Code::NotSupported)
}

macro_rules! missing {
    ($($symbol:ident => $message:literal,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $symbol() -> u32 {
            refuse($message)
        }
    )*};
}

include!(concat!(env!("OUT_DIR"), "/missing_functions.rs"));
