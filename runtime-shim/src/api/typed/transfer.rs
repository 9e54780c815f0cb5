//! The copies and fills of slices.

use std::borrow::Cow;
use std::hint::black_box;
use std::mem::MaybeUninit;

use super::hazards::{Access, Claim};
use super::{Element, Queue, Slice};
use crate::core::{Address, Completion, Device, Extent, Stream, Strided};
use crate::error::{Code, Result};
use crate::state::constants::cudaMemcpyDefault;
use crate::state::work::Work;

/// The bytes of some values, padding and all.
pub type Bytes<'a> = Cow<'a, [MaybeUninit<u8>]>;

/// The sizes of the patterns that a device fills with.
const PATTERN_SIZES: [usize; 3] = [1, 2, 4];

/// A copy or a fill that is yet to be started.
pub struct Transfer<'a> {
    pub device: &'a Device,
    /// Bytes of the host's, and where they go before the steps.
    pub first: Option<(Bytes<'a>, Address)>,
    pub steps: Vec<Work>,
    pub accesses: Vec<Access>,
}

pub fn copy(to: Address, from: Address, size: usize) -> Work {
    let extent = Extent::linear(size);
    let [to, from] = [to, from].map(|address| Strided::packed(address, extent));
    Work::Copy { to, from, extent, kind: cudaMemcpyDefault }
}

fn bytes_of<T>(values: &[T]) -> &[MaybeUninit<u8>] {
    // SAFETY: they are the same bytes, and none needs to be set.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// The shortest pattern that a device can fill with, and that makes up a value.
fn pattern_of<T>(value: &T) -> Option<Vec<u8>> {
    let mut bytes = vec![0u8; size_of::<T>()];
    // SAFETY: there is room for it. C's copy, which the compiler cannot see into, leaves some
    // number for each byte of padding.
    unsafe {
        let memcpy: unsafe extern "C" fn(_, _, _) -> _ = black_box(libc::memcpy);
        memcpy(bytes.as_mut_ptr().cast(), std::ptr::from_ref(value).cast(), bytes.len());
    }
    let repeats = |size: &usize| bytes.chunks(*size).all(|it| Some(it) == bytes.get(..*size));
    bytes.get(..PATTERN_SIZES.into_iter().find(repeats)?).map(Vec::from)
}

pub fn check_device(stream: &Stream, device: &Device) -> Result<()> {
    if stream.device() != device {
        return Err(Code::InvalidResourceHandle.because("the stream is another device's"));
    }
    Ok(())
}

impl Transfer<'_> {
    /// Does it in the default stream, and waits.
    pub fn finish(self) -> Result<()> {
        let stream = self.device.default_stream();
        let _claim = Claim::in_stream(&stream, self.accesses.clone())?;
        let issued = self.issue(&stream);
        issued.and(stream.synchronize())
    }

    pub fn start(self, on: &impl Queue) -> Result<()> {
        on.with_stream(|stream| {
            check_device(stream, self.device)?;
            if let Some(capture) = on.as_capture() {
                return capture.add_transfer(self);
            }
            let claim = Claim::in_stream(stream, self.accesses.clone())?;
            // Some of the steps may have started, even if it fails.
            let issued = self.issue(stream);
            issued.and(claim.leave_to(stream))
        })
    }

    fn issue(&self, stream: &Stream) -> Result<()> {
        let first = self.first.as_ref();
        let first = first.map(|(from, to)| copy(*to, Address(from.as_ptr() as usize), from.len()));
        // SAFETY: the host's bytes are pageable, so the call is done with them when it returns. All
        // else lies in allocations, which are claimed, and which end only when the device is idle.
        first
            .iter()
            .chain(&self.steps)
            .try_for_each(|it| unsafe { it.run(stream, Completion::Async) })
    }
}

impl<'a, T: Element, Place> Slice<'a, T, Place> {
    fn size(self) -> usize {
        self.length * size_of::<T>()
    }

    pub(super) fn access(self, writes: bool) -> Access {
        Access { span: self.address.0..self.address.0 + self.size(), writes }
    }

    fn transfer(self, first: Option<Bytes<'a>>, steps: Vec<Work>) -> Transfer<'a> {
        let first = first.map(|bytes| (bytes, self.address));
        Transfer { device: self.device, first, steps, accesses: vec![self.access(true)] }
    }

    pub(super) fn writing(self, values: &'a [T]) -> Result<Transfer<'a>> {
        check_lengths(values.len(), self.length)?;
        let mut bytes = Cow::from(bytes_of(values));
        // A copy from pinned memory would read it after the borrow has ended.
        if self.device.span_of(Address(values.as_ptr() as usize)).is_some() {
            bytes.to_mut();
        }
        Ok(self.transfer(Some(bytes), Vec::new()))
    }

    pub(super) fn copying<From>(self, source: Slice<T, From>) -> Result<Transfer<'a>> {
        check_lengths(source.length, self.length)?;
        if source.device != self.device {
            let message = "an asynchronous copy cannot go between two devices; use `copy_from`";
            return Err(Code::InvalidValue.because(message));
        }
        let mut transfer =
            self.transfer(None, vec![copy(self.address, source.address, self.size())]);
        transfer.accesses.push(source.access(false));
        Ok(transfer)
    }

    /// A value that is no short pattern is written once, and then doubled.
    pub(super) fn filling(self, value: &T) -> Transfer<'a> {
        if let Some(pattern) =
            pattern_of(value).filter(|it| self.address.0.is_multiple_of(it.len()))
        {
            return self.repeating(&pattern);
        }
        let (start, size) = (self.address, self.size());
        let filled = std::iter::successors(Some(size_of::<T>()), |done| done.checked_mul(2));
        let steps = filled
            .take_while(|&done| done < size)
            .map(|done| copy(Address(start.0 + done), start, done.min(size - done)));
        let first = (size > 0).then(|| bytes_of(std::slice::from_ref(value)).to_vec().into());
        self.transfer(first, steps.collect())
    }

    fn repeating(self, pattern: &[u8]) -> Transfer<'a> {
        let value = pattern.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let extent = Extent::linear(self.size());
        let to = Strided::packed(self.address, extent);
        self.transfer(None, vec![Work::Fill { to, extent, value, size: pattern.len() }])
    }

    pub(super) fn clear(self) -> Result<()> {
        self.repeating(&[0]).finish()
    }

    pub(super) fn download(self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::new();
        values.try_reserve_exact(self.length).map_err(|_| Code::MemoryAllocation)?;
        // SAFETY: there is room for every element, and the device holds valid ones.
        unsafe {
            self.exchange(Address(values.as_mut_ptr() as usize), false)?;
            values.set_len(self.length);
        }
        Ok(values)
    }

    pub(super) fn download_over(self, values: &mut [T]) -> Result<()> {
        check_lengths(self.length, values.len())?;
        // SAFETY: there are as many values as elements, and the device holds valid ones.
        unsafe { self.exchange(Address(values.as_mut_ptr() as usize), false) }
    }

    pub(super) fn overwrite(self, values: &[T]) -> Result<()> {
        check_lengths(values.len(), self.length)?;
        // SAFETY: there are as many values as elements.
        unsafe { self.exchange(Address(values.as_ptr() as usize), true) }
    }

    /// Copies from the host or to it, and waits.
    ///
    /// # Safety
    /// The host's address must hold as many elements as this slice.
    unsafe fn exchange(self, host: Address, writes: bool) -> Result<()> {
        let (stream, extent) = (self.device.default_stream(), Extent::linear(self.size()));
        let _claim = Claim::in_stream(&stream, vec![self.access(writes)])?;
        let ends = if writes { [self.address, host] } else { [host, self.address] };
        let [to, from] = ends.map(|address| Strided::packed(address, extent));
        // SAFETY: the caller vouches for the host's address, and the copy waits.
        unsafe { stream.copy(to, from, extent, Completion::Wait) }
    }
}

fn check_lengths(from: usize, to: usize) -> Result<()> {
    if from != to {
        return Err(Code::InvalidValue.because(format!("cannot write {from} values over {to}")));
    }
    Ok(())
}
