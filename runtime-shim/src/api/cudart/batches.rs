//! Many copies, or many hints, in one call. All are checked before any is started.

use super::{List, copies, status};
use crate::core::{Address, Completion, Extent, Strided};
use crate::error::{Code, Result, require};
use crate::state::allocation::check_hint;
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::hints::Location;
use crate::state::work::Work;
use crate::state::{arrays, contexts, hints, streams};

keep_linked!();

/// `cudaMemcpyAttributes`.
#[repr(C)]
pub struct CopyAttributes {
    order: u32,
    hints: [Location; 2],
    flags: u32,
}

/// `cudaMemcpy3DOperand`.
#[repr(C)]
struct Operand {
    kind: u32,
    /// An address, or an array.
    object: usize,
    /// For memory, the length of a row and the height of a layer. For an array, a position.
    numbers: [usize; 3],
}

/// `cudaMemcpy3DBatchOp`.
#[repr(C)]
pub struct BoxCopy {
    from: Operand,
    to: Operand,
    extent: Extent,
    order: u32,
    flags: u32,
}

impl Operand {
    fn texel_bytes(&self) -> Result<Option<usize>> {
        if self.kind == cudaMemcpyOperandTypeArray {
            return Ok(Some(arrays::find(Handle(self.object))?.format.texel_bytes()));
        }
        require(self.kind == cudaMemcpyOperandTypePointer).map(|()| None)
    }

    /// The extent's width counts bytes, and the operand's numbers count elements.
    fn holding(&self, extent: Extent, element_bytes: usize) -> Result<Strided> {
        let [x, y, z] = self.numbers;
        let x = x.saturating_mul(element_bytes);
        if self.kind == cudaMemcpyOperandTypeArray {
            return arrays::find(Handle(self.object))?.part([x, y, z], extent);
        }
        let (pitch, height) = (x.max(extent.width), y.max(extent.height));
        require((x == 0 || x == pitch) && (y == 0 || y == height))?;
        let slice_pitch = pitch.saturating_mul(height);
        Ok(Strided { address: Address(self.object), pitch, slice_pitch })
    }
}

/// A copy, and whether the call must wait for it to have read its source when it was told to.
fn copy(to: Strided, from: Strided, extent: Extent, order: u32) -> Result<(Work, Completion)> {
    require((cudaMemcpySrcAccessOrderStream..=cudaMemcpySrcAccessOrderAny).contains(&order))?;
    let waits = match contexts::owner(from.address) {
        Some(_) => order == cudaMemcpySrcAccessOrderDuringApiCall,
        None => order == cudaMemcpySrcAccessOrderStream,
    };
    let completion = if waits { Completion::Wait } else { Completion::Async };
    Ok((copies::copy(to, from, extent, cudaMemcpyDefault)?, completion))
}

fn box_copy(BoxCopy { from, to, extent, order, .. }: &BoxCopy) -> Result<(Work, Completion)> {
    let (to_texel, from_texel) = (to.texel_bytes()?, from.texel_bytes()?);
    require(!extent.is_empty() && to_texel.zip(from_texel).is_none_or(|(to, from)| to == from))?;
    let bytes = to_texel.or(from_texel).unwrap_or(1);
    let extent = Extent { width: extent.width.saturating_mul(bytes), ..*extent };
    copy(to.holding(extent, bytes)?, from.holding(extent, bytes)?, extent, *order)
}

/// # Safety
/// As for [`Work::run`].
unsafe fn submit(
    copies: impl Iterator<Item = Result<(Work, Completion)>>,
    stream: Handle,
) -> Result<()> {
    let (copies, entry) = (copies.collect::<Result<Vec<_>>>()?, streams::for_work(stream)?);
    require(!copies.is_empty())?;
    // SAFETY: the caller vouches for the addresses.
    copies.into_iter().try_for_each(|(work, completion)| unsafe { entry.submit(work, completion) })
}

/// The value for each of `count` entries, where one holds from its index in `firsts` to the next's.
fn spread<'a, T>(values: &'a [T], firsts: &[usize], count: usize) -> Result<Vec<&'a T>> {
    let is_rising = firsts.iter().chain([&count]).is_sorted_by(|a, b| a < b);
    require(firsts.first() == Some(&0) && is_rising)?;
    Ok((0..count).map(|index| &values[firsts.partition_point(|&it| it <= index) - 1]).collect())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyBatchAsync(
    to: List<Address>,
    from: List<Address>,
    sizes: List<usize>,
    count: usize,
    attributes: List<CopyAttributes>,
    firsts: List<usize>,
    runs: usize,
    stream: Handle,
) -> Code {
    status(|| {
        let attributes = spread(attributes.first(runs)?, firsts.first(runs)?, count)?;
        let (to, from, sizes) = (to.first(count)?, from.first(count)?, sizes.first(count)?);
        let copies = (0..count).map(|index| {
            let [to, from] = [to, from].map(|end| copies::rows(end[index], sizes[index]));
            copy(to, from, Extent::linear(sizes[index]), attributes[index].order)
        });
        // SAFETY: the program vouches for its addresses.
        unsafe { submit(copies, stream) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy3DBatchAsync(
    count: usize,
    copies: List<BoxCopy>,
    flags: u64,
    stream: Handle,
) -> Code {
    status(|| {
        require(flags == 0)?;
        // SAFETY: the program vouches for its addresses.
        unsafe { submit(copies.first(count)?.iter().map(box_copy), stream) }
    })
}

/// A hint: the program may no longer count on the bytes, which here stay as they are.
#[unsafe(no_mangle)]
pub extern "C" fn cudaMemDiscardBatchAsync(
    pointers: List<Address>,
    sizes: List<usize>,
    count: usize,
    flags: u64,
    stream: Handle,
) -> Code {
    status(|| {
        streams::find(stream).and_then(|_| require(flags == 0 && count > 0))?;
        let mut ranges = pointers.first(count)?.iter().zip(sizes.first(count)?);
        ranges.try_for_each(|(&start, &size)| check_hint(start, size, None))
    })
}

macro_rules! prefetches {
    ($($call:ident),*) => {$(
        /// A hint.
        #[unsafe(no_mangle)]
        pub extern "C" fn $call(
            pointers: List<Address>, sizes: List<usize>, count: usize,
            locations: List<Location>, firsts: List<usize>, runs: usize, flags: u64, stream: Handle,
        ) -> Code {
            status(|| {
                streams::find(stream).and_then(|_| require(flags == 0))?;
                let locations = spread(locations.first(runs)?, firsts.first(runs)?, count)?;
                let hints = pointers.first(count)?.iter().zip(sizes.first(count)?).zip(locations);
                hints.clone().try_for_each(|((&at, &size), &to)| check_hint(at, size, Some(to)))?;
                hints.for_each(|((&at, &size), &to)| hints::note_prefetch(at, size, to));
                Ok(())
            })
        }
    )*};
}

prefetches!(cudaMemPrefetchBatchAsync, cudaMemDiscardAndPrefetchBatchAsync);
