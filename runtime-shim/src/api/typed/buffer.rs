//! Typed memory: buffers, which own it, and slices, which borrow it.
//!
//! What is not called `_async` goes through the default stream, and waits. So it comes after all
//! earlier work, except the kernels in non-blocking streams.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::allocation::Allocation;
use super::{Element, Queue};
use crate::core::{Address, Device, MemoryKind};
use crate::error::Result;

/// The place of a buffer that kernels can use.
#[derive(Debug)]
pub enum OnDevice {}

/// The place of a [`Pinned`](super::Pinned) buffer.
#[derive(Debug)]
pub enum OnHost {}

/// An array on a device. Dropping it waits for the device, and then frees it.
pub struct Buffer<T, Place = OnDevice> {
    pub(super) allocation: Arc<Allocation>,
    length: usize,
    element: PhantomData<(T, Place)>,
}

/// Part of a [`Buffer`], to read.
pub struct Slice<'a, T, Place = OnDevice> {
    pub(super) device: &'a Device,
    pub(super) address: Address,
    pub(super) length: usize,
    pub(super) element: PhantomData<(&'a T, Place)>,
}

/// Part of a [`Buffer`], to read and write.
pub struct SliceMut<'a, T, Place = OnDevice>(
    pub(super) Slice<'a, T, Place>,
    pub(super) PhantomData<&'a mut T>,
);

impl Device {
    /// A buffer that holds a copy of these values.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = Buffer::unfilled(self, MemoryKind::Device, values.len())?;
        buffer.write(values).map(|()| buffer)
    }

    /// A buffer whose bytes are all zero.
    pub fn zeroed<T: Element>(&self, length: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::unfilled(self, MemoryKind::Device, length)?;
        buffer.whole().clear().map(|()| buffer)
    }
}

/// Defines what every holder of elements has, in terms of its `whole`.
macro_rules! reading {
    ($($holder:ty: $name:literal),*) => {$(
        impl<T, Place> $holder {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.whole().length
            }

            /// Whether there are none.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Its address, for C. The host must not follow one on the device.
            pub fn as_ptr(&self) -> *const T {
                self.whole().address.0 as *const T
            }

            /// A part of it.
            ///
            /// # Panics
            /// If the range runs backwards, or past the end.
            #[track_caller]
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T, Place> {
                self.whole().part(range)
            }
        }

        impl<T: Element, Place> $holder {
            /// Copies it to the host.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                self.whole().download()
            }

            /// Copies it over some values. Any other number of them is an error.
            pub fn read(&self, values: &mut [T]) -> Result<()> {
                self.whole().download_over(values)
            }

            /// Copies it to a new buffer on the device.
            pub fn to_buffer(&self) -> Result<Buffer<T>> {
                let mut copy = Buffer::unfilled(self.whole().device, MemoryKind::Device, self.len())?;
                copy.copy_from(self).map(|()| copy)
            }
        }

        impl<'a, T, Place> From<&'a $holder> for Slice<'a, T, Place> {
            fn from(holder: &'a $holder) -> Self {
                holder.whole()
            }
        }

        impl<T, Place> fmt::Debug for $holder {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                write!(out, "{}({} at {:p})", $name, self.len(), self.as_ptr())
            }
        }
    )*};
}

/// Defines what a holder that may write has too.
macro_rules! writing {
    ($($holder:ty),*) => {$(
        impl<T, Place> $holder {
            /// Its address, for C to write through. The host must not follow one on the device.
            pub fn as_mut_ptr(&mut self) -> *mut T {
                self.as_ptr().cast_mut()
            }

            /// A part of it, to write.
            ///
            /// # Panics
            /// If the range runs backwards, or past the end.
            #[track_caller]
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T, Place> {
                SliceMut(self.slice(range), PhantomData)
            }

            /// The elements before an index, and the rest.
            ///
            /// # Panics
            /// If the index is past the end.
            #[track_caller]
            pub fn split_at_mut(
                &mut self,
                index: usize,
            ) -> (SliceMut<'_, T, Place>, SliceMut<'_, T, Place>) {
                let (front, back) = (self.slice(..index), self.slice(index..));
                (SliceMut(front, PhantomData), SliceMut(back, PhantomData))
            }
        }

        impl<T: Element, Place> $holder {
            /// Replaces its elements. Any other number of values is an error.
            pub fn write(&mut self, values: &[T]) -> Result<()> {
                self.whole().overwrite(values)
            }

            /// As `write`, in a stream. The values are taken before it returns.
            pub fn write_async(&mut self, on: &impl Queue, values: &[T]) -> Result<()> {
                self.whole().writing(values)?.start(on)
            }

            /// Replaces its elements with those of a buffer or a slice of the same length.
            pub fn copy_from<'a, From: 'a>(
                &mut self,
                source: impl Into<Slice<'a, T, From>>,
            ) -> Result<()>
            where
                T: 'a,
            {
                let (target, source) = (self.whole(), source.into());
                if source.device != target.device {
                    return target.overwrite(&source.download()?);
                }
                target.copying(source)?.finish()
            }

            /// As `copy_from`, in a stream of the device that both belong to.
            pub fn copy_from_async<'a, From: 'a>(
                &mut self,
                on: &impl Queue,
                source: impl Into<Slice<'a, T, From>>,
            ) -> Result<()>
            where
                T: 'a,
            {
                self.whole().copying(source.into())?.start(on)
            }

            /// Sets every element to a value.
            pub fn fill(&mut self, value: T) -> Result<()> {
                self.whole().filling(&value).finish()
            }

            /// As `fill`, in a stream.
            pub fn fill_async(&mut self, on: &impl Queue, value: T) -> Result<()> {
                self.whole().filling(&value).start(on)
            }
        }
    )*};
}

reading!(
    Buffer<T, Place>: "Buffer", Slice<'_, T, Place>: "Slice", SliceMut<'_, T, Place>: "SliceMut"
);
writing!(Buffer<T, Place>, SliceMut<'_, T, Place>);

impl<T, Place> Buffer<T, Place> {
    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.allocation.device
    }

    pub(super) fn unfilled(device: &Device, kind: MemoryKind, length: usize) -> Result<Self> {
        Ok(Buffer::of(Allocation::new::<T>(device, kind, length)?, length))
    }

    pub(super) fn of(allocation: Arc<Allocation>, length: usize) -> Self {
        Buffer { allocation, length, element: PhantomData }
    }

    pub(super) fn whole(&self) -> Slice<'_, T, Place> {
        let address = Address(self.allocation.span.start);
        Slice { device: self.device(), address, length: self.length, element: PhantomData }
    }
}

impl<T, Place> SliceMut<'_, T, Place> {
    fn whole(&self) -> Slice<'_, T, Place> {
        self.0
    }
}

impl<T, Place> Clone for Slice<'_, T, Place> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, Place> Copy for Slice<'_, T, Place> {}

impl<T, Place> Slice<'_, T, Place> {
    fn whole(&self) -> Self {
        *self
    }

    #[track_caller]
    pub(super) fn part(self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.length,
        };
        assert!(start <= end && end <= self.length, "{start}..{end} is not in 0..{}", self.length);
        let address = Address(self.address.0 + start * size_of::<T>());
        Slice { address, length: end - start, ..self }
    }
}
