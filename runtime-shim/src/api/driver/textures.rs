//! Texture and surface objects.

use super::arrays::{array_format, channel_format};
use crate::api::cudart::Out;
use crate::api::cudart::textures::*;
use crate::error::{Code, Result};
use crate::state::constants::*;
use crate::state::descriptors::{Resource, Sampling, Texels, View};
use crate::state::formats::ChannelFormat;
use crate::state::handles::Handle;
use crate::state::textures::{Object, SURFACES, TEXTURES};

keep_linked!();

/// `CUDA_RESOURCE_DESC`. Each member of its union is a start of the largest, which stands here.
#[repr(C)]
struct ResourceDescription {
    kind: u32,
    object: usize,
    format: u32,
    channels: u32,
    /// The width, the height and the pitch.
    sizes: [usize; 3],
    reserved: [usize; 11],
    flags: u32,
}

/// `CUDA_TEXTURE_DESC`.
#[repr(C)]
struct TextureDescription {
    address_modes: [u32; 3],
    filter: u32,
    flags: u32,
    anisotropy: u32,
    level_filter: u32,
    levels: [f32; 3],
    border: [f32; 4],
    reserved: [i32; 12],
}

fn resource_of(described: Option<&ResourceDescription>) -> Result<Resource> {
    let &ResourceDescription { kind, object, format, channels, sizes, flags, .. } =
        described.ok_or(Code::InvalidValue)?;
    let (format, [width, height, pitch]) = match kind {
        CU_RESOURCE_TYPE_ARRAY | CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
            (ChannelFormat::default(), [0; 3])
        }
        _ => (channel_format(format, channels).ok_or(Code::InvalidValue)?, sizes),
    };
    Ok(Resource { kind, object, format, width, height, pitch, flags })
}

fn describe_resource(it: Resource) -> ResourceDescription {
    let Resource { kind, object, width, height, pitch, flags, .. } = it;
    let ((format, channels), sizes) = (array_format(it.format), [width, height, pitch]);
    ResourceDescription { kind, object, format, channels, sizes, reserved: [0; 11], flags }
}

fn sampling_of(it: &TextureDescription) -> Sampling {
    let has = |flag| i32::from(it.flags & flag != 0);
    Sampling {
        address_modes: it.address_modes,
        filter: it.filter,
        read_mode: match has(CU_TRSF_READ_AS_INTEGER) {
            0 => cudaReadModeNormalizedFloat,
            _ => cudaReadModeElementType,
        },
        is_srgb: has(CU_TRSF_SRGB),
        border: it.border,
        is_normalized: has(CU_TRSF_NORMALIZED_COORDINATES),
        anisotropy: it.anisotropy,
        level_filter: it.level_filter,
        levels: it.levels,
        is_exactly_trilinear: has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        is_seamless: has(CU_TRSF_SEAMLESS_CUBEMAP),
    }
}

fn describe_sampling(it: Sampling) -> TextureDescription {
    let flags = [
        (CU_TRSF_READ_AS_INTEGER, (it.read_mode == cudaReadModeElementType).into()),
        (CU_TRSF_SRGB, it.is_srgb),
        (CU_TRSF_NORMALIZED_COORDINATES, it.is_normalized),
        (CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION, it.is_exactly_trilinear),
        (CU_TRSF_SEAMLESS_CUBEMAP, it.is_seamless),
    ];
    TextureDescription {
        address_modes: it.address_modes,
        filter: it.filter,
        flags: flags.iter().filter(|(_, is_set)| *is_set != 0).map(|(flag, _)| flag).sum(),
        anisotropy: it.anisotropy,
        level_filter: it.level_filter,
        levels: it.levels,
        border: it.border,
        reserved: [0; 12],
    }
}

/// Integers are read as fractions unless a flag says otherwise, but never channels of 32 bits.
fn texture(resource: Resource, sampling: Sampling, view: Option<View>) -> Result<Object> {
    let texels = view.iter().try_fold(Texels::of(&resource)?, Texels::seen_through)?;
    let is_wide = texels.format.channel_bytes == 4;
    let read_mode = if is_wide { cudaReadModeElementType } else { sampling.read_mode };
    let mut object = Object::texture(resource, Sampling { read_mode, ..sampling }, view)?;
    object.sampling = sampling;
    Ok(object)
}

forwards! {
    cuTexObjectDestroy = cudaDestroyTextureObject(object: Handle);
    cuSurfObjectDestroy = cudaDestroySurfaceObject(object: Handle);
    cuTexObjectGetResourceViewDesc
        = cudaGetTextureObjectResourceViewDesc(view: Out<View>, object: Handle);
}

calls! {
    cuTexObjectCreate(
        object: Out<Handle>, resource: Option<&ResourceDescription>,
        sampling: Option<&TextureDescription>, view: Option<&View>
    ) => object.put_with(|| {
        let sampling = sampling_of(sampling.ok_or(Code::InvalidValue)?);
        Ok(texture(resource_of(resource)?, sampling, view.copied())?.add_to(&TEXTURES))
    });

    cuSurfObjectCreate(object: Out<Handle>, resource: Option<&ResourceDescription>)
        => object.put_with(|| Ok(Object::surface(resource_of(resource)?)?.add_to(&SURFACES)));

    cuTexObjectGetResourceDesc(resource: Out<ResourceDescription>, object: Handle)
        => resource.put(describe_resource(TEXTURES.get(object)?.resource));

    cuSurfObjectGetResourceDesc(resource: Out<ResourceDescription>, object: Handle)
        => resource.put(describe_resource(SURFACES.get(object)?.resource));

    cuTexObjectGetTextureDesc(sampling: Out<TextureDescription>, object: Handle)
        => sampling.put(describe_sampling(TEXTURES.get(object)?.sampling));
}
