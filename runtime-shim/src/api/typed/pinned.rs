//! Buffers in the host's memory, which copies use while the host does other work.

use std::ops::{Deref, DerefMut};
use std::ptr::{NonNull, slice_from_raw_parts_mut};

use super::hazards::Claim;
use super::{Buffer, Element, OnHost};
use crate::core::{Device, MemoryKind};
use crate::error::Result;

/// An array in pinned memory. It has the methods of any buffer, and the host can view it in place.
pub type Pinned<T> = Buffer<T, OnHost>;

/// The elements of a [`Pinned`] buffer, to read. No graph that writes them can be launched meanwhile.
pub struct View<'a, T> {
    values: NonNull<[T]>,
    _claim: Claim,
    _buffer: &'a Pinned<T>,
}

/// The elements of a [`Pinned`] buffer, to write. No graph that uses them can be launched meanwhile.
pub struct ViewMut<'a, T>(View<'a, T>, std::marker::PhantomData<&'a mut T>);

impl Device {
    /// A buffer in pinned memory, whose bytes are all zero.
    pub fn pinned<T: Element>(&self, length: usize) -> Result<Pinned<T>> {
        let mut buffer = Pinned::<T>::unfilled(self, MemoryKind::Pinned, length)?;
        if let Some(start) = NonNull::new(buffer.as_mut_ptr()) {
            // SAFETY: the host can write pinned memory, and nothing else has these bytes yet.
            unsafe { start.write_bytes(0, length) };
        }
        Ok(buffer)
    }
}

impl<T: Element> Pinned<T> {
    /// Waits for the copies and graphs that write it, and gives its elements.
    pub fn view(&self) -> Result<View<'_, T>> {
        self.claimed(false)
    }

    /// Waits for the copies and graphs that use it, and gives its elements.
    pub fn view_mut(&mut self) -> Result<ViewMut<'_, T>> {
        Ok(ViewMut(self.claimed(true)?, std::marker::PhantomData))
    }

    fn claimed(&self, writes: bool) -> Result<View<'_, T>> {
        let _claim = Claim::for_view(self.device(), self.whole().access(writes))?;
        let values = NonNull::new(slice_from_raw_parts_mut(self.as_ptr().cast_mut(), self.len()));
        let no_bytes = NonNull::slice_from_raw_parts(NonNull::dangling(), self.len());
        Ok(View { values: values.unwrap_or(no_bytes), _claim, _buffer: self })
    }
}

impl<T> Deref for View<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the buffer holds valid elements, and the claim keeps every writer from them.
        unsafe { self.values.as_ref() }
    }
}

impl<T> Deref for ViewMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for ViewMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the claim keeps every other use from them.
        unsafe { self.0.values.as_mut() }
    }
}

// SAFETY: it lends what a `&[T]` does, or in a `ViewMut` what a `&mut [T]` does.
unsafe impl<T: Send + Sync> Send for View<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for View<'_, T> {}
