//! Images and samplers, through which a kernel reaches the texture units.

use std::ptr::{null, null_mut};

use opencl_sys as cl;

use super::context::Context;
use super::library::{Failure, call, create};
use super::memory::Buffer;
use super::program::Kernel;
use super::queue::Queue;

/// What a channel holds. A filter gives each of these as a float.
#[derive(Clone, Copy, Debug)]
pub enum Channel {
    Float,
    Half,
    Unorm8,
    Unorm16,
    Snorm8,
    Snorm16,
}

/// What lies beyond an image's edges.
#[derive(Clone, Copy, Debug)]
pub enum Addressing {
    Clamp,
    Wrap,
    Mirror,
}

owner!(Image, clReleaseMemObject);
owner!(Sampler, clReleaseSampler);

impl Image {
    /// It has as many dimensions as sizes, from one to three, and 1, 2 or 4 channels.
    pub fn new(
        context: &Context,
        sizes: &[usize],
        channel: Channel,
        channels: usize,
    ) -> Result<Image, Failure> {
        let format = cl::cl_image_format {
            image_channel_order: [cl::CL_R, cl::CL_RG, cl::CL_RGBA][channels / 2],
            image_channel_data_type: match channel {
                Channel::Float => cl::CL_FLOAT,
                Channel::Half => cl::CL_HALF_FLOAT,
                Channel::Unorm8 => cl::CL_UNORM_INT8,
                Channel::Unorm16 => cl::CL_UNORM_INT16,
                Channel::Snorm8 => cl::CL_SNORM_INT8,
                Channel::Snorm16 => cl::CL_SNORM_INT16,
            },
        };
        let kinds =
            [cl::CL_MEM_OBJECT_IMAGE1D, cl::CL_MEM_OBJECT_IMAGE2D, cl::CL_MEM_OBJECT_IMAGE3D];
        let size = |axis: usize| sizes.get(axis).copied().unwrap_or(0);
        let shape = cl::cl_image_desc {
            image_type: kinds[sizes.len() - 1],
            image_width: size(0),
            image_height: size(1),
            image_depth: size(2),
            image_array_size: 0,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        let (context, flags) = (context.raw(), cl::CL_MEM_READ_ONLY);
        // SAFETY: OpenCL copies the descriptions, and no host memory is given.
        unsafe { create!(clCreateImage(context, flags, &format, &shape, null_mut())) }.map(Image)
    }

    /// Sets a box of texels from a buffer, where they lie packed from `start` on.
    pub fn write(
        &self,
        queue: &Queue,
        [corner, size]: [[usize; 3]; 2],
        (from, start): (&Buffer, usize),
    ) -> Result<(), Failure> {
        // SAFETY: the objects are alive, and OpenCL checks the ranges.
        unsafe {
            call!(clEnqueueCopyBufferToImage(
                queue.raw(),
                from.raw(),
                self.0,
                start,
                corner.as_ptr(),
                size.as_ptr(),
                0,
                null(),
                null_mut()
            ))
        }
    }
}

impl Sampler {
    pub fn linear(
        context: &Context,
        addressing: Addressing,
        is_normalized: bool,
    ) -> Result<Sampler, Failure> {
        let addressing = match addressing {
            Addressing::Clamp => cl::CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::Wrap => cl::CL_ADDRESS_REPEAT,
            Addressing::Mirror => cl::CL_ADDRESS_MIRRORED_REPEAT,
        };
        let (context, filter) = (context.raw(), cl::CL_FILTER_LINEAR);
        // SAFETY: the context is alive.
        unsafe { create!(clCreateSampler(context, is_normalized.into(), addressing, filter)) }
            .map(Sampler)
    }
}

impl Kernel {
    /// Sets three arguments that lie past those that it counts: an image, a sampler and a word.
    pub fn set_texture(
        &mut self,
        first: usize,
        (image, sampler): (&Image, &Sampler),
        word: usize,
    ) -> Result<(), Failure> {
        (first..).zip([image.0 as usize, sampler.0 as usize, word]).try_for_each(|(index, it)| {
            self.send(index, size_of_val(&it), std::ptr::from_ref(&it).cast())
        })
    }
}
