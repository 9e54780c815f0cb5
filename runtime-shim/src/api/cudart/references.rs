//! Binding texture and surface references.

use super::{Out, closing_status, status};
use crate::core::{ALIGNMENT, Address};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::descriptors::{MOST_LINEAR, Resource};
use crate::state::formats::{ChannelFormat, Format};
use crate::state::handles::Handle;
use crate::state::{contexts, references};

keep_linked!();

fn array_resource(kind: u32, array: Handle) -> Resource {
    let format = ChannelFormat::default();
    Resource { kind, object: array.0, format, width: 0, height: 0, pitch: 0, flags: 0 }
}

/// A texture starts at an aligned address. The program must take the offset, if there is one.
fn align(memory: Address, offset: &Out<usize>) -> Result<usize> {
    let extra = memory.0 % ALIGNMENT;
    offset.put(extra).or_else(|_| require(extra == 0)).map(|()| extra)
}

#[unsafe(no_mangle)]
extern "C" fn cudaBindTexture(
    offset: Out<usize>,
    reference: Address,
    memory: Address,
    format: Option<&ChannelFormat>,
    size: usize,
) -> Code {
    status(|| {
        let format = *format.ok_or(Code::InvalidChannelDescriptor)?;
        let extra = align(memory, &offset)?;
        let left = contexts::current()?.device.bytes_from(memory).ok_or(Code::InvalidValue)?;
        let width = (extra + size.min(left)).min(MOST_LINEAR * Format::of(format)?.texel_bytes());
        let start = array_resource(cudaResourceTypeLinear, Handle(memory.0 - extra));
        references::bind(reference, Resource { format, width, ..start }, extra)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaBindTexture2D(
    offset: Out<usize>,
    reference: Address,
    memory: Address,
    format: Option<&ChannelFormat>,
    width: usize,
    height: usize,
    pitch: usize,
) -> Code {
    status(|| {
        let format = *format.ok_or(Code::InvalidChannelDescriptor)?;
        let extra = align(memory, &offset)?;
        let width = width.saturating_add(extra / Format::of(format)?.texel_bytes());
        let start = array_resource(cudaResourceTypePitch2D, Handle(memory.0 - extra));
        references::bind(reference, Resource { format, width, height, pitch, ..start }, extra)
    })
}

/// The array's own format counts, here and below.
#[unsafe(no_mangle)]
extern "C" fn cudaBindTextureToArray(reference: Address, array: Handle, _: Address) -> Code {
    status(|| references::bind(reference, array_resource(cudaResourceTypeArray, array), 0))
}

#[unsafe(no_mangle)]
extern "C" fn cudaBindTextureToMipmappedArray(
    reference: Address,
    array: Handle,
    _: Address,
) -> Code {
    status(|| references::bind(reference, array_resource(cudaResourceTypeMipmappedArray, array), 0))
}

#[unsafe(no_mangle)]
extern "C" fn cudaBindSurfaceToArray(reference: Address, array: Handle, _: Address) -> Code {
    status(|| references::bind_surface(reference, array_resource(cudaResourceTypeArray, array)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaUnbindTexture(reference: Address) -> Code {
    closing_status(|| references::unbind(reference))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetTextureAlignmentOffset(offset: Out<usize>, reference: Address) -> Code {
    status(|| offset.put(references::offset(reference)?))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetTextureReference(reference: Out<Address>, symbol: Address) -> Code {
    status(|| {
        references::check_texture(&*contexts::current()?, symbol)
            .and_then(|()| reference.put(symbol))
    })
}
