//! Texture and surface objects.

use super::{Out, closing_status, status};
use crate::error::Code;
use crate::state::contexts;
use crate::state::descriptors::{MOST_LINEAR, Resource, Sampling, View};
use crate::state::formats::{ChannelFormat, Format};
use crate::state::handles::{Handle, Handles};
use crate::state::textures::{Object, SURFACES, TEXTURES};

keep_linked!();

fn destroy(objects: &Handles<Object>, object: Handle) -> Code {
    closing_status(
        || if object == Handle::NULL { Ok(()) } else { objects.remove(object).map(drop) },
    )
}

#[unsafe(no_mangle)]
extern "C" fn cudaCreateTextureObject(
    object: Out<Handle>,
    resource: Option<&Resource>,
    sampling: Option<&Sampling>,
    view: Option<&View>,
) -> Code {
    status(|| {
        let (&resource, &sampling) = resource.zip(sampling).ok_or(Code::InvalidValue)?;
        object
            .put_with(|| Ok(Object::texture(resource, sampling, view.copied())?.add_to(&TEXTURES)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaCreateSurfaceObject(object: Out<Handle>, resource: Option<&Resource>) -> Code {
    status(|| {
        let resource = *resource.ok_or(Code::InvalidValue)?;
        object.put_with(|| Ok(Object::surface(resource)?.add_to(&SURFACES)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDestroyTextureObject(object: Handle) -> Code {
    destroy(&TEXTURES, object)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDestroySurfaceObject(object: Handle) -> Code {
    destroy(&SURFACES, object)
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetTextureObjectResourceDesc(resource: Out<Resource>, object: Handle) -> Code {
    status(|| resource.put(TEXTURES.get(object)?.resource))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetTextureObjectTextureDesc(sampling: Out<Sampling>, object: Handle) -> Code {
    status(|| sampling.put(TEXTURES.get(object)?.sampling))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetTextureObjectResourceViewDesc(view: Out<View>, object: Handle) -> Code {
    status(|| view.put(TEXTURES.get(object)?.view.ok_or(Code::InvalidValue)?))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetSurfaceObjectResourceDesc(resource: Out<Resource>, object: Handle) -> Code {
    status(|| resource.put(SURFACES.get(object)?.resource))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetTexture1DLinearMaxWidth(
    width: Out<usize>,
    format: Option<&ChannelFormat>,
    device: i32,
) -> Code {
    status(|| {
        contexts::slot(device)?;
        Format::of(*format.ok_or(Code::InvalidValue)?).and_then(|_| width.put(MOST_LINEAR))
    })
}
