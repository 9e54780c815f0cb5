//! Texture and surface references. Each is a device variable that begins with an object's handle.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::contexts;
use super::contexts::Context;
use super::descriptors::{Resource, Sampling};
use super::formats::ChannelFormat;
use super::handles::Handle;
use super::textures::Object;
use crate::core::{Address, Device};
use crate::error::{Code, Result};
use crate::lock;

/// `textureReference`.
#[repr(C)]
struct TextureReference {
    object: Handle,
    is_normalized: i32,
    filter: u32,
    address_modes: [u32; 3],
    format: ChannelFormat,
    is_srgb: i32,
    anisotropy: u32,
    level_filter: u32,
    levels: [f32; 3],
    is_exactly_trilinear: i32,
    read_mode: u32,
}

/// What each reference is bound to, by the context and the reference's address on the
/// host.
static BINDINGS: Mutex<BTreeMap<(Handle, Address), Binding>> = Mutex::new(BTreeMap::new());

struct Binding {
    object: Object,
    /// How far the program's pointer lies past the texture's start. A surface has none.
    offset: Option<usize>,
}

/// The settings that a texture reference has now.
///
/// # Safety
/// The address must be that of a texture reference.
unsafe fn sampling_of(reference: Address) -> Sampling {
    // SAFETY: the caller vouches for it.
    let it = unsafe { &*(reference.0 as *const TextureReference) };
    Sampling {
        address_modes: it.address_modes,
        filter: it.filter,
        read_mode: it.read_mode,
        is_srgb: it.is_srgb,
        is_normalized: it.is_normalized,
        anisotropy: it.anisotropy,
        level_filter: it.level_filter,
        levels: it.levels,
        is_exactly_trilinear: it.is_exactly_trilinear,
        ..Sampling::default()
    }
}

/// Fails unless the address is a texture reference's.
pub fn check_texture(context: &Context, reference: Address) -> Result<()> {
    let size = context.loaded.variable(reference).map(|(_, size)| size);
    if size == Ok(size_of::<TextureReference>()) {
        Ok(())
    } else {
        Err(Code::InvalidTexture.into())
    }
}

/// Kernels that were launched before keep the old binding, so this waits for them.
fn set(context: &Context, reference: Address, binding: Option<Binding>) -> Result<()> {
    let handle = binding.as_ref().map_or(Handle::NULL, |it| it.object.handle());
    let (variable, _) = context.loaded.variable(reference)?;
    context.device.synchronize()?;
    context.device.default_stream().write(variable, &handle.0.to_ne_bytes())?;
    let mut bindings = lock(&BINDINGS);
    match binding {
        Some(binding) => bindings.insert((context.handle, reference), binding),
        None => bindings.remove(&(context.handle, reference)),
    };
    Ok(())
}

pub fn bind(reference: Address, resource: Resource, offset: usize) -> Result<()> {
    let context = contexts::current()?;
    check_texture(&context, reference)?;
    // SAFETY: that was just checked.
    let object = Object::texture(resource, unsafe { sampling_of(reference) }, None)?;
    set(&context, reference, Some(Binding { object, offset: Some(offset) }))
}

/// A kernel sees the settings that references have when it is launched, not when they were bound.
pub fn refresh(context: &Context) -> Result<()> {
    let stale = |(&(owner, reference), binding): (&(Handle, Address), &Binding)| {
        let offset = binding.offset.filter(|_| owner == context.handle)?;
        // SAFETY: only texture references have offsets.
        let has_changed = unsafe { sampling_of(reference) } != binding.object.sampling;
        has_changed.then_some((reference, binding.object.resource, offset))
    };
    let stale: Vec<_> = lock(&BINDINGS).iter().filter_map(stale).collect();
    stale
        .into_iter()
        .try_for_each(|(reference, resource, offset)| bind(reference, resource, offset))
}

pub fn bind_surface(reference: Address, resource: Resource) -> Result<()> {
    let context = contexts::current()?;
    context.loaded.variable(reference).map_err(|_| Code::InvalidSurface)?;
    set(&context, reference, Some(Binding { object: Object::surface(resource)?, offset: None }))
}

pub fn unbind(reference: Address) -> Result<()> {
    let context = contexts::current()?;
    check_texture(&context, reference).and_then(|()| set(&context, reference, None))
}

/// How far past its texture's start a reference was bound.
pub fn offset(reference: Address) -> Result<usize> {
    let context = contexts::current()?;
    check_texture(&context, reference)?;
    let found = lock(&BINDINGS).get(&(context.handle, reference)).and_then(|it| it.offset);
    Ok(found.ok_or(Code::InvalidTextureBinding)?)
}

pub fn forget(device: &Device) {
    lock(&BINDINGS).retain(|_, binding| binding.object.descriptor.device != *device);
}

/// For references whose library has been unloaded.
pub fn forget_variables(variables: &[Address]) {
    lock(&BINDINGS).retain(|(_, reference), _| !variables.contains(reference));
}
