//! Arrays and mipmapped arrays. An array is rows of texels in device memory, like any others.

use std::sync::Arc;

use super::constants::*;
use super::contexts;
use super::formats::{ChannelFormat, Format};
use super::handles::{Handle, Handles};
use super::storage::Storage;
use crate::core::{Address, ArrayLayout, Device, Extent, Strided};
use crate::error::{Code, Result, require};

/// The most texels along each axis, or layers, in each shape: those of compute capability 8.0.
pub const MOST_1D: usize = 131072;
pub const MOST_2D: [usize; 2] = [131072, 65536];
pub const MOST_3D: [usize; 3] = [16384; 3];
pub const MOST_LAYERED: [usize; 3] = [32768, 32768, 2048];
/// A surface may read a row in pieces this large, whatever the format.
const ROW_ALIGNMENT: usize = 16;
const FACES: usize = 6;

static ARRAYS: Handles<Array> = Handles::new(Code::InvalidResourceHandle);
/// Each holds the arrays that are its levels.
static MIPMAPS: Handles<Mipmap> = Handles::new(Code::InvalidResourceHandle);

pub struct Array {
    /// A mipmapped array's levels share one, so that a kernel finds them all from the first.
    storage: Arc<Storage>,
    offset: usize,
    pub format: Format,
    pub described: ChannelFormat,
    /// As the program gave it: 0 along an axis that it lacks.
    pub extent: Extent,
    pub flags: u32,
    is_level: bool,
}

struct Mipmap {
    device: Device,
    levels: Vec<Handle>,
}

impl Array {
    /// One for each extent.
    fn new(
        described: ChannelFormat,
        extents: &[Extent],
        flags: u32,
        is_level: bool,
    ) -> Result<Vec<Array>> {
        let format = Format::of(described)?;
        require(is_possible(extents[0], flags))?;
        let bytes = |it: &Extent| pitch(format, *it) * it.height.max(1) * it.depth.max(1);
        let before = |level: usize| extents[..level].iter().map(bytes).sum();
        let storage = Arc::new(Storage::new(&contexts::current()?.device, before(extents.len()))?);
        let array = |(level, &extent)| {
            let (storage, offset) = (storage.clone(), before(level));
            Array { storage, offset, format, described, extent, flags, is_level }
        };
        Ok(extents.iter().enumerate().map(array).collect())
    }

    /// The texels along each axis.
    pub fn size(&self) -> [usize; 3] {
        [self.extent.width, self.extent.height.max(1), self.extent.depth.max(1)]
    }

    pub fn dimensions(&self) -> u8 {
        1 + u8::from(self.extent.height > 0) + u8::from(self.extent.depth > 0)
    }

    pub fn row_bytes(&self) -> usize {
        self.extent.width * self.format.texel_bytes()
    }

    pub fn texels(&self) -> Strided {
        let pitch = pitch(self.format, self.extent);
        let address = Address(self.storage.address.0 + self.offset);
        Strided { address, pitch, slice_pitch: pitch * self.size()[1] }
    }

    /// Where a box of bytes lies, if it fits. The first part of its corner counts bytes too.
    pub fn part(&self, [x, y, z]: [usize; 3], extent: Extent) -> Result<Strided> {
        let ([_, height, depth], whole) = (self.size(), self.texels());
        let axes = [
            (x, extent.width, self.row_bytes()),
            (y, extent.height, height),
            (z, extent.depth, depth),
        ];
        require(axes.iter().all(|&(start, length, most)| start.saturating_add(length) <= most))?;
        let address = Address(whole.address.0 + x + y * whole.pitch + z * whole.slice_pitch);
        Ok(Strided { address, ..whole })
    }
}

fn pitch(format: Format, extent: Extent) -> usize {
    (extent.width * format.texel_bytes()).next_multiple_of(ROW_ALIGNMENT)
}

fn is_possible(Extent { width, height, depth }: Extent, flags: u32) -> bool {
    let has = |flag| flags & flag != 0;
    let (has_slices, is_2d) = (has(cudaArrayLayered | cudaArrayCubemap), height > 0 && depth == 0);
    let (most, is_whole) = match (height, depth) {
        _ if has_slices => (MOST_LAYERED, depth > 0),
        (0, _) => ([MOST_1D, 0, 0], true),
        (_, 0) => ([MOST_2D[0], MOST_2D[1], 0], true),
        _ => (MOST_3D, true),
    };
    let cubes = if has(cudaArrayLayered) { depth / FACES } else { 1 };
    let is_cube = width == height && depth == cubes * FACES;
    let layers = if has(cudaArrayCubemap) { cubes } else { depth };
    flags < 2 * cudaArrayTextureGather
        && (is_whole && width > 0)
        && [width, height, layers].iter().zip(most).all(|(&size, most)| size <= most)
        && (is_cube || !has(cudaArrayCubemap))
        && (is_2d || !has(cudaArrayTextureGather))
}

/// Layers and faces do not shrink.
fn extent_of_level(Extent { width, height, depth }: Extent, flags: u32, level: u32) -> Extent {
    let shrink = |size: usize| (size >> level).max(1).min(size);
    let has_slices = flags & (cudaArrayLayered | cudaArrayCubemap) != 0;
    let depth = if has_slices { depth } else { shrink(depth) };
    Extent { width: shrink(width), height: shrink(height), depth }
}

pub fn find(array: Handle) -> Result<Arc<Array>> {
    ARRAYS.get(array)
}

pub fn levels(mipmap: Handle) -> Result<Vec<Arc<Array>>> {
    MIPMAPS.get(mipmap)?.levels.iter().map(|&level| find(level)).collect()
}

pub fn forget(device: &Device) {
    MIPMAPS.remove_all(|mipmap| mipmap.device == *device);
    ARRAYS.remove_all(|array| array.storage.device == *device);
}

/// Like `cudaFree`, it waits for the device.
fn free(array: Handle) -> Result<()> {
    ARRAYS.remove(array)?.storage.device.synchronize()
}

pub fn create(format: ChannelFormat, extent: Extent, flags: u32) -> Result<Handle> {
    let array = Array::new(format, &[extent], flags, false)?.remove(0);
    if flags & (cudaArrayLayered | cudaArrayCubemap) == 0 {
        let (texels, size, texel_bytes) =
            (array.texels(), array.size(), array.format.texel_bytes());
        let dimensions = array.dimensions();
        array.storage.device.watch_array(ArrayLayout { texels, size, dimensions, texel_bytes });
    }
    Ok(ARRAYS.add(array))
}

/// As in CUDA, the count of levels is moved into the range that the extent allows.
pub fn create_mipmap(
    format: ChannelFormat,
    extent: Extent,
    count: u32,
    flags: u32,
) -> Result<Handle> {
    require(is_possible(extent, flags))?;
    let extent_of = |level| extent_of_level(extent, flags, level);
    let extents = (0..count.max(1))
        .take_while(|&level| level == 0 || extent_of(level) != extent_of(level - 1))
        .map(extent_of);
    let levels = Array::new(format, &Vec::from_iter(extents), flags, true)?;
    let device = levels[0].storage.device.clone();
    let levels = levels.into_iter().map(|level| ARRAYS.add(level)).collect();
    Ok(MIPMAPS.add(Mipmap { device, levels }))
}

pub fn level(mipmap: Handle, level: u32) -> Result<Handle> {
    Ok(*MIPMAPS.get(mipmap)?.levels.get(level as usize).ok_or(Code::InvalidValue)?)
}

/// A level ends only with its mipmapped array.
pub fn destroy(array: Handle) -> Result<()> {
    if find(array)?.is_level { Ok(()) } else { free(array) }
}

pub fn destroy_mipmap(mipmap: Handle) -> Result<()> {
    MIPMAPS.remove(mipmap)?.levels.iter().try_for_each(|&it| free(it))
}
