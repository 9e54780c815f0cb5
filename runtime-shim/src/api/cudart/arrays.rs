//! Arrays, mipmapped arrays, and the formats of their texels.

use super::{Out, closing_status, status};
use crate::core::Extent;
use crate::error::Code;
use crate::state::arrays;
use crate::state::formats::ChannelFormat;
use crate::state::handles::Handle;

keep_linked!();

#[unsafe(no_mangle)]
extern "C" fn cudaMallocArray(
    array: Out<Handle>,
    format: Option<&ChannelFormat>,
    width: usize,
    height: usize,
    flags: u32,
) -> Code {
    cudaMalloc3DArray(array, format, Extent { width, height, depth: 0 }, flags)
}

#[unsafe(no_mangle)]
extern "C" fn cudaMalloc3DArray(
    array: Out<Handle>,
    format: Option<&ChannelFormat>,
    extent: Extent,
    flags: u32,
) -> Code {
    status(|| {
        let format = *format.ok_or(Code::InvalidValue)?;
        array.put_with(|| arrays::create(format, extent, flags))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaMallocMipmappedArray(
    mipmap: Out<Handle>,
    format: Option<&ChannelFormat>,
    extent: Extent,
    count: u32,
    flags: u32,
) -> Code {
    status(|| {
        mipmap.put_with(|| {
            let format = *format.ok_or(Code::InvalidValue)?;
            arrays::create_mipmap(format, extent, count, flags)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetMipmappedArrayLevel(
    array: Out<Handle>,
    mipmap: Handle,
    level: u32,
) -> Code {
    status(|| array.put(arrays::level(mipmap, level)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeArray(array: Handle) -> Code {
    closing_status(|| match array {
        Handle::NULL => Ok(()),
        _ => arrays::destroy(array),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeMipmappedArray(mipmap: Handle) -> Code {
    closing_status(|| match mipmap {
        Handle::NULL => Ok(()),
        _ => arrays::destroy_mipmap(mipmap),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetChannelDesc(format: Out<ChannelFormat>, array: Handle) -> Code {
    status(|| format.put(arrays::find(array)?.described))
}

#[unsafe(no_mangle)]
extern "C" fn cudaArrayGetInfo(
    format: Out<ChannelFormat>,
    extent: Out<Extent>,
    flags: Out<u32>,
    array: Handle,
) -> Code {
    status(|| {
        let array = arrays::find(array)?;
        format.offer(array.described);
        extent.offer(array.extent);
        flags.offer(array.flags);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: u32) -> ChannelFormat {
    ChannelFormat { bits: [x, y, z, w], kind }
}
