//! Arrays, mipmapped arrays, and the formats of their texels.

use crate::api::cudart::Out;
use crate::api::cudart::arrays::*;
use crate::core::Extent;
use crate::error::{Code, Result};
use crate::state::arrays;
use crate::state::constants::*;
use crate::state::formats::ChannelFormat;
use crate::state::handles::Handle;

keep_linked!();

/// Each `CUarray_format` that leaves the count of channels open, its kind, and a channel's bits.
const FORMATS: [(u32, u32, i32); 8] = [
    (CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8),
    (CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16),
    (CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32),
    (CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8),
    (CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16),
    (CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32),
    (CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16),
    (CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32),
];

/// `CUDA_ARRAY_DESCRIPTOR`.
#[repr(C)]
struct Shape2D {
    width: usize,
    height: usize,
    format: u32,
    channels: u32,
}

/// `CUDA_ARRAY3D_DESCRIPTOR`. Its flags are the runtime's.
#[repr(C)]
struct Shape3D {
    extent: Extent,
    format: u32,
    channels: u32,
    flags: u32,
}

/// Those, and the normalised ones. Both APIs list these in one order: threes of 8 and of 16 bits.
fn formats() -> impl Iterator<Item = (u32, u32, i32)> {
    let normalized = (CU_AD_FORMAT_UNORM_INT8X1..=CU_AD_FORMAT_SNORM_INT16X4).map(|format| {
        let place = format - CU_AD_FORMAT_UNORM_INT8X1;
        (format, cudaChannelFormatKindUnsignedNormalized8X1 + place, 8 << (place / 3 % 2))
    });
    FORMATS.into_iter().chain(normalized)
}

pub fn channel_format(format: u32, channels: u32) -> Option<ChannelFormat> {
    let (_, kind, bits) = formats().find(|it| it.0 == format && (1..=4).contains(&channels))?;
    Some(ChannelFormat { bits: [0, 1, 2, 3].map(|it| if it < channels { bits } else { 0 }), kind })
}

/// The `CUarray_format`, and the count of channels.
pub fn array_format(ChannelFormat { bits, kind }: ChannelFormat) -> (u32, u32) {
    let format = formats().find(|it| (it.1, it.2) == (kind, bits[0])).map_or(0, |it| it.0);
    (format, bits.iter().filter(|&&it| it != 0).count() as u32)
}

fn shape_of(array: Handle) -> Result<Shape3D> {
    let array = arrays::find(array)?;
    let (format, channels) = array_format(array.described);
    Ok(Shape3D { extent: array.extent, format, channels, flags: array.flags })
}

fn read(shape: Option<&Shape3D>) -> Result<(ChannelFormat, Extent, u32)> {
    let read = |it: &Shape3D| Some((channel_format(it.format, it.channels)?, it.extent, it.flags));
    Ok(shape.and_then(read).ok_or(Code::InvalidValue)?)
}

fn create(shape: Option<&Shape3D>) -> Result<Handle> {
    read(shape).and_then(|(format, extent, flags)| arrays::create(format, extent, flags))
}

forwards! {
    cuArrayDestroy = cudaFreeArray(array: Handle);
    cuMipmappedArrayDestroy = cudaFreeMipmappedArray(mipmap: Handle);
    cuMipmappedArrayGetLevel
        = cudaGetMipmappedArrayLevel(array: Out<Handle>, mipmap: Handle, level: u32);
}

calls! {
    cuArrayCreate_v2(array: Out<Handle>, shape: Option<&Shape2D>) => {
        let &Shape2D { width, height, format, channels } = shape.ok_or(Code::InvalidValue)?;
        let extent = Extent { width, height, depth: 0 };
        array.put_with(|| create(Some(&Shape3D { extent, format, channels, flags: 0 })))
    };

    cuArray3DCreate_v2(array: Out<Handle>, shape: Option<&Shape3D>)
        => array.put_with(|| create(shape));

    cuMipmappedArrayCreate(mipmap: Out<Handle>, shape: Option<&Shape3D>, count: u32) => {
        let (format, extent, flags) = read(shape)?;
        mipmap.put_with(|| arrays::create_mipmap(format, extent, count, flags))
    };

    cuArrayGetDescriptor_v2(shape: Out<Shape2D>, array: Handle) => {
        let Shape3D { extent, format, channels, .. } = shape_of(array)?;
        shape.put(Shape2D { width: extent.width, height: extent.height, format, channels })
    };

    cuArray3DGetDescriptor_v2(shape: Out<Shape3D>, array: Handle) => shape.put(shape_of(array)?);
}
