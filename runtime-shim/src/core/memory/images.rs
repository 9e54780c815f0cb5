//! Copies of arrays as OpenCL's images, which the texture units filter.
//!
//! An array's buffer stays the truth. Its image is made with the first texture that filters it, and
//! each later copy to the array is repeated there, in the same stream. An array that anything else
//! may write loses its image for good, and its textures are sampled in software.

use std::collections::BTreeMap;

use super::transfer::{Completion, Extent, Strided, pack_on_device};
use super::{Address, Memory};
use crate::core::device::{Device, DeviceState};
use crate::core::stream::Stream;
use crate::error::{Code, Result};
use crate::opencl::{Addressing, Channel, Image, Kernel, Queue, Sampler};

/// The most textures that a kernel takes as images.
const MOST_SLOTS: usize = 8;
/// An image may take one part in this many of the free memory, as no allocation accounts for it.
const PARTS: usize = 4;

/// Where an array's texels lie.
#[derive(Clone, Copy)]
pub struct ArrayLayout {
    pub texels: Strided,
    pub size: [usize; 3],
    pub dimensions: u8,
    pub texel_bytes: usize,
}

/// How a texture unit filters an array.
#[derive(Clone, Copy)]
pub struct Filter {
    pub array: Address,
    pub channel: Channel,
    pub channels: usize,
    pub addressing: Addressing,
    pub is_normalized: bool,
}

/// The images that a variant takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageSlots {
    /// Those of each image, and then zeros.
    dimensions: [u8; MOST_SLOTS],
    /// Whether they are all the live textures.
    pub are_all: bool,
}

struct Array {
    layout: ArrayLayout,
    image: Option<Image>,
}

#[derive(Default)]
pub struct Images {
    /// Those that may have an image, by their first texel.
    arrays: BTreeMap<Address, Array>,
    /// By their handles. One that a texture unit can filter has its array and its sampler.
    textures: BTreeMap<Address, Option<(Address, Sampler)>>,
}

impl ImageSlots {
    pub fn dimensions(self) -> impl Iterator<Item = u8> {
        self.dimensions.into_iter().take_while(|&it| it != 0)
    }
}

impl ArrayLayout {
    fn extent(&self) -> Extent {
        let [width, height, depth] = self.size;
        Extent { width: width * self.texel_bytes, height, depth }
    }

    fn bytes(&self) -> usize {
        self.texels.slice_pitch * self.size[2]
    }

    /// Copies a box of the array to the same place in its image.
    fn copy_to(
        &self,
        image: &Image,
        (memory, queue): (&Memory, &Queue),
        place: Strided,
        extent: Extent,
    ) -> Result<()> {
        let texels = self.texels_of(place, extent).ok_or(Code::NotSupported)?;
        pack_on_device(memory, queue, place, extent, |from| image.write(queue, texels, from))
    }

    /// The corner and the size of a box of bytes, if it is one of whole texels.
    fn texels_of(&self, place: Strided, extent: Extent) -> Option<[[usize; 3]; 2]> {
        let (Strided { address, pitch, slice_pitch }, bytes) = (self.texels, self.texel_bytes);
        let offset = place.address.0 - address.0;
        let corner = [offset % pitch / bytes, offset % slice_pitch / pitch, offset / slice_pitch];
        let size = [extent.width / bytes, extent.height, extent.depth];
        let is_box = (offset | extent.width).is_multiple_of(bytes)
            && (extent.height == 1 || place.pitch == pitch)
            && (extent.depth == 1 || place.slice_pitch == slice_pitch)
            && (0..3).all(|axis| corner[axis] + size[axis] <= self.size[axis]);
        is_box.then_some([corner, size])
    }
}

impl Images {
    /// Each with its handle and its array's dimensions.
    fn in_slots(&self) -> impl Iterator<Item = (Address, u8, (&Image, &Sampler))> {
        let usable = self.textures.iter().filter_map(|(&handle, filter)| {
            let (array, sampler) = filter.as_ref()?;
            let Array { layout, image, .. } = self.arrays.get(array)?;
            Some((handle, layout.dimensions, (image.as_ref()?, sampler)))
        });
        usable.take(MOST_SLOTS)
    }

    pub fn slots(&self) -> Option<ImageSlots> {
        let (mut dimensions, count) = ([0; MOST_SLOTS], self.in_slots().count());
        dimensions.iter_mut().zip(self.in_slots()).for_each(|(slot, it)| *slot = it.1);
        (count > 0).then_some(ImageSlots { dimensions, are_all: count == self.textures.len() })
    }

    /// Sets the arguments of a variant for the present slots, from `first` on.
    pub fn bind(&self, kernel: &mut Kernel, first: usize) -> Result<()> {
        for (index, (handle, _, texture)) in (first..).step_by(3).zip(self.in_slots()) {
            kernel.set_texture(index, texture, handle.0)?;
        }
        Ok(())
    }

    /// The array that holds a byte, if that has an image.
    fn holding(&self, address: Address) -> Option<(&ArrayLayout, &Image)> {
        let (start, Array { layout, image }) = self.arrays.range(..=address).next_back()?;
        Some((layout, image.as_ref()?)).filter(|_| address.0 - start.0 < layout.bytes())
    }
}

impl Memory {
    fn forget_image(&mut self, address: Address) {
        let Images { arrays, textures } = &mut self.images;
        if arrays.remove(&address).is_some() | textures.remove(&address).is_some() {
            self.note_change();
        }
    }
}

impl DeviceState {
    /// `None` unless the array has an image, or now gets one.
    fn sampler_for(&mut self, filter: Filter) -> Option<Sampler> {
        let Array { layout, ref image } = *self.memory.images.arrays.get(&filter.array)?;
        if image.is_none() && self.make_image(layout, filter).is_err() {
            self.memory.forget_image(filter.array);
            return None;
        }
        Sampler::linear(&self.memory.context, filter.addressing, filter.is_normalized).ok()
    }

    /// It is filled after all the work so far, and before any later work. The host does not wait.
    fn make_image(&mut self, layout: ArrayLayout, filter: Filter) -> Result<()> {
        let (DeviceState { queues, memory, .. }, extent) = (self, layout.extent());
        if layout.bytes() > memory.free_bytes / PARTS {
            return Err(Code::MemoryAllocation.into());
        }
        let size = &layout.size[..layout.dimensions.into()];
        let image = Image::new(&memory.context, size, filter.channel, filter.channels)?;
        let mut filled = Ok(());
        queues.interrupt(|queue| {
            filled = layout.copy_to(&image, (memory, queue), layout.texels, extent);
            Ok(())
        })?;
        memory.images.arrays.insert(filter.array, Array { layout, image: Some(image) });
        filled
    }
}

impl Device {
    /// Takes in a new array, which has one level and no layers.
    pub(crate) fn watch_array(&self, layout: ArrayLayout) {
        if self.info().tuned().is_some_and(|it| it.filters_as_cuda) {
            let array = Array { layout, image: None };
            self.state_despite_fault().memory.images.arrays.insert(layout.texels.address, array);
        }
    }

    /// Takes in a new texture.
    pub(crate) fn watch_texture(&self, handle: Address, filter: Option<Filter>) -> Result<()> {
        let state = &mut *self.state()?;
        let sampled = filter.and_then(|it| Some((it.array, state.sampler_for(it)?)));
        state.memory.images.textures.insert(handle, sampled);
        state.memory.note_change();
        Ok(())
    }

    /// For an array or a texture that has ended, or an array that kernels may write.
    pub(crate) fn forget_image(&self, address: Address) {
        self.state_despite_fault().memory.forget_image(address);
    }
}

impl Stream {
    /// Follows a copy, in case it went to an array. It waits if that copy did.
    pub(super) fn repeat_in_image(
        &self,
        [to, from]: [Strided; 2],
        extent: Extent,
        completion: Completion,
    ) -> Result<()> {
        let mut guard = self.device.state_despite_fault();
        let DeviceState { queues, memory, .. } = &mut *guard;
        let held = memory.images.holding(to.address).filter(|_| !extent.is_empty());
        let Some((&layout, image)) = held else { return Ok(()) };
        let is_within_device =
            memory.holding(from.address.0).is_some_and(|it| it.kind.is_device_only());
        let has_ended = completion == Completion::Wait && !is_within_device;
        let queue = queues.begin(self.id)?.queue();
        if layout.copy_to(image, (memory, queue), to, extent).is_err() {
            memory.forget_image(layout.texels.address);
        }
        queue.flush()?;
        drop(guard);
        if has_ended { self.synchronize() } else { Ok(()) }
    }
}
