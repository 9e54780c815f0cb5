//! Texture and surface objects. An object's handle is the device address of its descriptor.

use std::sync::Arc;

use super::arrays::Array;
use super::constants::*;
use super::contexts;
use super::descriptors::{Resource, Sampling, Texels, View};
use super::handles::{Handle, Handles};
use super::storage::Storage;
use crate::core::Device;
use crate::error::{Code, Result, require};

pub static TEXTURES: Handles<Object> = Handles::new(Code::InvalidValue);
pub static SURFACES: Handles<Object> = Handles::new(Code::InvalidValue);

pub struct Object {
    pub descriptor: Storage,
    pub resource: Resource,
    pub sampling: Sampling,
    pub view: Option<View>,
    _arrays: Vec<Arc<Array>>,
}

impl Object {
    pub fn texture(resource: Resource, sampling: Sampling, view: Option<View>) -> Result<Object> {
        Object::new(resource, sampling, view, true)
    }

    fn new(
        resource: Resource,
        sampling: Sampling,
        view: Option<View>,
        is_sampled: bool,
    ) -> Result<Object> {
        let texels = view.iter().try_fold(Texels::of(&resource)?, Texels::seen_through)?;
        let device = &contexts::current()?.device;
        let mode = texels.mode(&sampling)?;
        let descriptor = Storage::holding(device, &texels.describe(&sampling, mode))?;
        device.note_texture(descriptor.address, is_sampled.then_some(mode));
        device.note_texture(texels.first(), None);
        if is_sampled {
            let filter = texels.filter(&sampling).filter(|_| view.is_none());
            device.watch_texture(descriptor.address, filter)?;
        } else {
            device.forget_image(texels.first());
        }
        Ok(Object { descriptor, resource, sampling, view, _arrays: texels.arrays })
    }

    pub fn surface(resource: Resource) -> Result<Object> {
        require(resource.kind == cudaResourceTypeArray)?;
        Object::new(resource, Sampling::default(), None, false)
    }

    pub fn handle(&self) -> Handle {
        Handle(self.descriptor.address.0)
    }

    pub fn add_to(self, objects: &Handles<Object>) -> Handle {
        objects.insert(self.handle(), self)
    }
}

pub fn forget(device: &Device) {
    for objects in [&TEXTURES, &SURFACES] {
        objects.remove_all(|object| object.descriptor.device == *device);
    }
}
