//! The two ways in which C gives a kernel its arguments.

use super::List;
use crate::core::{Address, Parameters};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::launches;

/// The address of each of a kernel's arguments. Only C makes one, and it vouches that there is
/// one for each parameter, with that parameter's size.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ArgumentList(pub *const *const u8);

impl Parameters for ArgumentList {
    fn bytes(&self, index: usize, size: usize) -> Option<&[u8]> {
        // SAFETY: see the type.
        unsafe {
            let argument = (!self.0.is_null()).then(|| *self.0.add(index))?;
            (!argument.is_null()).then(|| std::slice::from_raw_parts(argument, size))
        }
    }
}

/// Pairs of a key and an address, which give one buffer that holds all the arguments. Only C makes
/// one, and it vouches that it is null or ends with `CU_LAUNCH_PARAM_END`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Extra(*const usize);

impl Extra {
    pub const NONE: Extra = Extra(std::ptr::null());

    fn buffer(&self) -> Result<Option<&[u8]>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: see the type.
        let word = |index| unsafe { self.0.add(index).read_unaligned() };
        let (mut start, mut size) = (None, None);
        for at in (0..).step_by(2).take_while(|&at| word(at) != CU_LAUNCH_PARAM_END_AS_INT as usize)
        {
            let (key, address) = (word(at), word(at + 1));
            if key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as usize {
                start = Some(address as *const u8);
            } else {
                require(key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT as usize)?;
                size = Some(List(address as *const usize).first(1)?[0]);
            }
        }
        match (start, size) {
            (None, None) => Ok(None),
            (_, Some(0)) => Ok(Some(&[])),
            (Some(start), Some(size)) if !start.is_null() && isize::try_from(size).is_ok() => {
                // SAFETY: the program vouches for its buffer.
                Ok(Some(unsafe { std::slice::from_raw_parts(start, size) }))
            }
            _ => Err(Code::InvalidValue.into()),
        }
    }
}

/// Acts on a kernel's arguments, whichever way they came.
pub fn with_arguments<T>(
    stub: Address,
    list: ArgumentList,
    extra: Extra,
    act: impl FnOnce(ArgumentList) -> Result<T>,
) -> Result<T> {
    let Some(buffer) = extra.buffer()? else { return act(list) };
    require(list.0.is_null()).and_then(|()| with_packed(stub, buffer, act))
}

/// Acts on arguments that lie as they would in a struct of them all.
pub fn with_packed<T>(
    stub: Address,
    buffer: &[u8],
    act: impl FnOnce(ArgumentList) -> Result<T>,
) -> Result<T> {
    let kernel = launches::find(stub)?;
    let addresses = launches::parameter_spans(&kernel).map(|it| Some(buffer.get(it)?.as_ptr()));
    let addresses = addresses.collect::<Option<Vec<_>>>().ok_or_else(|| {
        let (name, size) = (&kernel.manifest().cuda_name, buffer.len());
        Code::InvalidValue.because(format!("the arguments of `{name}` take more than {size} bytes"))
    })?;
    act(ArgumentList(addresses.as_ptr()))
}
