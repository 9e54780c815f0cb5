//! Turns a resource and a way to sample it into the bytes that `culantro/sampling.h` reads.

use std::sync::Arc;

use super::arrays::Array;
use super::constants::*;
use super::formats::{ChannelFormat, Format, Number};
use super::handles::Handle;
use super::{arrays, contexts};
use crate::core::{ALIGNMENT, Address, Filter, Strided};
use crate::error::{Code, Result, require};
use crate::opencl::{Addressing, Channel};

/// What a pitched resource's pitch is a multiple of.
pub const PITCH_ALIGNMENT: usize = 32;
/// The most texels in a linear resource, and the most columns, rows and pitch in a pitched one.
pub const MOST_LINEAR: usize = 1 << 28;
pub const MOST_PITCHED: [usize; 3] = [131072, 65000, 2097120];

/// `cudaResourceDesc`. Each member of its union is a start of the largest, which stands here.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Resource {
    pub kind: u32,
    /// An array's handle, or an address.
    pub object: usize,
    pub format: ChannelFormat,
    /// For linear memory, its bytes.
    pub width: usize,
    pub height: usize,
    pub pitch: usize,
    pub flags: u32,
}

/// `cudaTextureDesc`.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Sampling {
    pub address_modes: [u32; 3],
    pub filter: u32,
    pub read_mode: u32,
    pub is_srgb: i32,
    pub border: [f32; 4],
    pub is_normalized: i32,
    pub anisotropy: u32,
    pub level_filter: u32,
    /// The bias, the least and the most.
    pub levels: [f32; 3],
    pub is_exactly_trilinear: i32,
    pub is_seamless: i32,
}

/// `cudaResourceViewDesc`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct View {
    format: u32,
    size: [usize; 3],
    levels: [u32; 2],
    layers: [u32; 2],
}

/// `__Decoding`.
enum Decoding {
    Unsigned,
    Signed,
    Half,
    Unorm,
    Snorm,
    Srgb,
}

/// What a resource holds.
pub struct Texels {
    pub format: Format,
    levels: Vec<(Strided, [usize; 3])>,
    /// Those of its array.
    pub flags: u32,
    kind: u32,
    /// An object may outlive its array, and must not then reach another's memory.
    pub arrays: Vec<Arc<Array>>,
}

impl Texels {
    pub fn of(resource: &Resource) -> Result<Texels> {
        let arrays = match resource.kind {
            kind if kind == cudaResourceTypeArray => vec![arrays::find(Handle(resource.object))?],
            kind if kind == cudaResourceTypeMipmappedArray => {
                arrays::levels(Handle(resource.object))?
            }
            _ => return Texels::in_memory(resource),
        };
        let levels = arrays.iter().map(|array| (array.texels(), array.size())).collect();
        let (format, flags) = (arrays[0].format, arrays[0].flags);
        Ok(Texels { format, levels, flags, kind: resource.kind, arrays })
    }

    fn in_memory(
        &Resource { kind, object, format, width, height, pitch, .. }: &Resource,
    ) -> Result<Texels> {
        require(kind <= cudaResourceTypePitch2D)?;
        let (format, address) = (Format::of(format)?, Address(object));
        require(object.is_multiple_of(ALIGNMENT) && contexts::owner(address).is_some())?;
        let (size, pitch) = if kind == cudaResourceTypeLinear {
            let count = width / format.texel_bytes();
            require(count <= MOST_LINEAR).map(|()| ([count, 1, 1], 0))?
        } else {
            let sizes = [width, height, pitch].into_iter().zip(MOST_PITCHED);
            require(sizes.into_iter().all(|(size, most)| (1..=most).contains(&size)))?;
            require(
                pitch.is_multiple_of(PITCH_ALIGNMENT) && width * format.texel_bytes() <= pitch,
            )?;
            ([width, height, 1], pitch)
        };
        let levels = vec![(Strided { address, pitch, slice_pitch: 0 }, size)];
        Ok(Texels { format, levels, flags: 0, kind, arrays: Vec::new() })
    }

    /// The others lie in the same allocation.
    pub fn first(&self) -> Address {
        self.levels[0].0.address
    }

    /// Only some of the levels and layers, perhaps in another format of the same size.
    pub fn seen_through(mut self, view: &View) -> Result<Texels> {
        require(!self.arrays.is_empty())?;
        if view.format != cudaResViewFormatNone {
            let format = Format::of_view(view.format);
            let format = format.filter(|it| it.texel_bytes() == self.format.texel_bytes());
            self.format = format.ok_or(Code::InvalidValue)?;
        }
        let [first, last] = view.levels.map(|level| level as usize);
        let levels = self.levels.get(first..=last).filter(|levels| !levels.is_empty());
        self.levels = levels.ok_or(Code::InvalidValue)?.to_vec();
        if self.flags & cudaArrayLayered != 0 {
            let [first, last] = view.layers.map(|layer| layer as usize);
            for (texels, [_, _, slices]) in &mut self.levels {
                require(first <= last && last < *slices)?;
                texels.address.0 += first * texels.slice_pitch;
                *slices = last - first + 1;
            }
        }
        Ok(self)
    }

    /// The word whose fields `__ModeField` lists.
    pub fn mode(&self, sampling: &Sampling) -> Result<u32> {
        let sampling = self.as_the_hardware_takes(sampling)?;
        let is_mipmapped = self.levels.len() > 1;
        let is_clamped = !is_mipmapped
            && sampling.is_normalized == 0
            && sampling.address_modes == [cudaAddressModeClamp; 3];
        let [x, y, z] = sampling.address_modes;
        let fields = [
            (0, sampling.filter),
            (1, sampling.is_normalized as u32),
            (2, sampling.level_filter),
            (3, is_mipmapped.into()),
            (4, (sampling.anisotropy > 1).into()),
            (5, is_clamped.into()),
            (8, x | y << 2 | z << 4),
            (16, self.decoding(&sampling)? as u32),
            (20, self.format.channel_bytes as u32),
            (24, self.format.channels as u32),
        ];
        Ok(fields.into_iter().map(|(first_bit, value)| value << first_bit).sum())
    }

    /// `None` unless the texture filters an array, in a way that OpenCL's samplers can say.
    pub fn filter(&self, sampling: &Sampling) -> Option<Filter> {
        let ([array], sampling) = (&self.arrays[..], self.as_the_hardware_takes(sampling).ok()?)
        else {
            return None;
        };
        let Format { channels, channel_bytes, .. } = self.format;
        let channel = match (self.decoding(&sampling).ok()?, channel_bytes) {
            (Decoding::Unsigned, 4) => Channel::Float,
            (Decoding::Half, _) => Channel::Half,
            (Decoding::Unorm, 1) => Channel::Unorm8,
            (Decoding::Unorm, _) => Channel::Unorm16,
            (Decoding::Snorm, 1) => Channel::Snorm8,
            (Decoding::Snorm, _) => Channel::Snorm16,
            _ => return None,
        };
        // A sampler has one mode for all axes, and no colour for the border.
        let modes = &sampling.address_modes[..array.dimensions().into()];
        let known = [
            (cudaAddressModeClamp, Addressing::Clamp),
            (cudaAddressModeWrap, Addressing::Wrap),
            (cudaAddressModeMirror, Addressing::Mirror),
        ];
        let (_, addressing) =
            known.into_iter().find(|it| modes.iter().all(|&mode| mode == it.0))?;
        let is_normalized = sampling.is_normalized != 0;
        (sampling.filter == cudaFilterModeLinear && sampling.anisotropy <= 1).then_some(Filter {
            array: self.first(),
            channel,
            channels,
            addressing,
            is_normalized,
        })
    }

    /// A `__Texture`, and then each `__Level`.
    pub fn describe(&self, sampling: &Sampling, mode: u32) -> Vec<u8> {
        let border = sampling.border.map(f32::to_bits);
        let Format { channels, channel_bytes, .. } = self.format;
        let (Strided { address: first_texel, .. }, [width, ..]) = self.levels[0];
        let is_plain = |words| channel_bytes == 4 && channels == words;
        let words = [
            &[1, 2, 4].map(|words| if is_plain(words) { width as u32 } else { 0 })[..],
            &[mode],
            &border,
            &[self.levels.len() as u32 - 1],
            &sampling.levels.map(f32::to_bits),
        ];
        let mut bytes = first_texel.0.to_ne_bytes().to_vec();
        bytes.extend(words.concat().into_iter().flat_map(u32::to_ne_bytes));
        for &(Strided { address, pitch, slice_pitch }, [width, height, depth]) in &self.levels {
            let offset = address.0.wrapping_sub(first_texel.0);
            bytes.extend([offset, pitch, slice_pitch].into_iter().flat_map(usize::to_ne_bytes));
            let sizes = [width, height, depth, self.format.texel_bytes()];
            bytes.extend(sizes.into_iter().flat_map(|size| (size as u32).to_ne_bytes()));
        }
        bytes
    }

    /// Some settings are ignored, for some resources.
    fn as_the_hardware_takes(&self, given: &Sampling) -> Result<Sampling> {
        let switches = [given.filter, given.level_filter, given.read_mode];
        require(switches.iter().all(|&it| it <= 1))?;
        require(given.address_modes.iter().all(|&mode| mode <= cudaAddressModeBorder))?;
        let is_cubemap = self.flags & cudaArrayCubemap != 0;
        let is_mipmapped = self.kind == cudaResourceTypeMipmappedArray;
        if is_cubemap && given.is_seamless != 0 && given.filter == cudaFilterModeLinear {
            let message = "Culantro does not support filtering across a cubemap's seams";
            return Err(Code::NotSupported.because(message));
        }
        let is_normalized = given.is_normalized != 0 || is_cubemap || is_mipmapped;
        let address_modes = given.address_modes.map(|mode| {
            if is_normalized || mode == cudaAddressModeBorder { mode } else { cudaAddressModeClamp }
        });
        let level_filter = if is_mipmapped { given.level_filter } else { cudaFilterModePoint };
        Ok(Sampling { is_normalized: is_normalized.into(), address_modes, level_filter, ..*given })
    }

    fn decoding(&self, sampling: &Sampling) -> Result<Decoding> {
        let Format { number, channel_bytes, is_normalized, .. } = self.format;
        let is_normalized = is_normalized || sampling.read_mode == cudaReadModeNormalizedFloat;
        let filters = self.kind != cudaResourceTypeLinear
            && [sampling.filter, sampling.level_filter].contains(&cudaFilterModeLinear);
        Ok(match (number, channel_bytes) {
            (Number::Float, 2) => Decoding::Half,
            (_, 4) if is_normalized => return Err(Code::InvalidNormSetting.into()),
            (Number::Float, _) => Decoding::Unsigned,
            (Number::Unsigned, 1) if is_normalized && sampling.is_srgb != 0 => Decoding::Srgb,
            (Number::Unsigned, _) if is_normalized => Decoding::Unorm,
            (Number::Signed, _) if is_normalized => Decoding::Snorm,
            _ if filters => return Err(Code::InvalidFilterSetting.into()),
            (Number::Unsigned, _) => Decoding::Unsigned,
            (Number::Signed, _) => Decoding::Signed,
        })
    }
}
