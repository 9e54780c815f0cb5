//! Questions about the memory that graphs allocate.

use crate::api::cudart::{List, Out, status};
use crate::error::{Code, Result, require};
use crate::lock;
use crate::state::constants::*;
use crate::state::contexts;

keep_linked!();

fn is_high_mark(attribute: u32) -> Result<bool> {
    require(attribute <= cudaGraphMemAttrReservedMemHigh)?;
    Ok(attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetGraphMemAttribute(
    device: i32,
    attribute: u32,
    bytes: Out<usize>,
) -> Code {
    status(|| {
        let usage = *lock(&contexts::on(device)?.graph_usage);
        bytes.put(if is_high_mark(attribute)? { usage.high } else { usage.current })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetGraphMemAttribute(
    device: i32,
    attribute: u32,
    bytes: List<u64>,
) -> Code {
    status(|| {
        require(is_high_mark(attribute)? && bytes.first(1)? == [0])?;
        lock(&contexts::on(device)?.graph_usage).reset_high_mark();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGraphMemTrim(device: i32) -> Code {
    status(|| contexts::on(device)?.device.trim())
}
