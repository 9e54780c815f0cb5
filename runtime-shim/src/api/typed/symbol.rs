//! The device variables of a program.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::{Element, Program, Slice, SliceMut};
use crate::core::Device;
use crate::error::{Code, Result};

/// The most bytes that a [`Symbol`] returns on the stack. An unoptimised build makes several copies
/// of a result, and a thread has 2 MiB.
pub const MAX_BY_VALUE: usize = 256 << 10;

/// A `__device__` or `__constant__` variable. Each device has its own copy.
///
/// Reading it gives a `Read`: a `T`, or a `Box<T>` if it is too large for the stack.
pub struct Symbol<T, Read = T> {
    program: &'static Program,
    variable: usize,
    element: PhantomData<fn() -> (T, Read)>,
}

impl<T, Read> Clone for Symbol<T, Read> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, Read> Copy for Symbol<T, Read> {}

impl<T: Element, Read> Symbol<T, Read> {
    pub(super) const fn new(program: &'static Program, variable: usize) -> Self {
        Symbol { program, variable, element: PhantomData }
    }

    /// The same variable, which is read into the heap.
    pub const fn boxed(self) -> Symbol<T, Box<T>> {
        Symbol::new(self.program, self.variable)
    }

    /// Sets it, after the work so far in the default stream.
    pub fn write(&self, device: &Device, value: &T) -> Result<()> {
        self.as_slice_mut(device)?.write(std::slice::from_ref(value))
    }

    /// The variable as a slice of one element, to copy from or to give to a kernel.
    pub fn as_slice<'a>(&self, device: &'a Device) -> Result<Slice<'a, T>> {
        self.place(device, 1)
    }

    /// The same, to write.
    pub fn as_slice_mut<'a>(&self, device: &'a Device) -> Result<SliceMut<'a, T>> {
        Ok(SliceMut(self.as_slice(device)?, PhantomData))
    }

    /// The variable, as so many elements.
    fn place<'a, E>(&self, device: &'a Device, length: usize) -> Result<Slice<'a, E>> {
        let (address, size) = self.program.variable(self.variable, device)?;
        if size != size_of::<T>() {
            let message = format!("the variable has {size} bytes, not {}", size_of::<T>());
            return Err(Code::InvalidSymbol.because(message));
        }
        Ok(Slice { device, address, length, element: PhantomData })
    }
}

impl<T: Element> Symbol<T> {
    /// Reads it, after the work so far in the default stream. Past 256 KiB this does not
    /// compile: use [`Symbol::boxed`].
    pub fn read(&self, device: &Device) -> Result<T> {
        const {
            assert!(
                size_of::<T>() <= MAX_BY_VALUE,
                "too large for the stack: use `.boxed().read()`"
            )
        };
        Ok(*self.boxed().read(device)?)
    }
}

impl<T: Element> Symbol<T, Box<T>> {
    /// Reads it, after the work so far in the default stream.
    pub fn read(&self, device: &Device) -> Result<Box<T>> {
        let values = self.as_slice(device)?.to_vec()?.into_boxed_slice();
        // SAFETY: a slice of one element is allocated as that element is.
        Ok(unsafe { Box::from_raw(Box::into_raw(values).cast()) })
    }
}

impl<T: Element, Read, const LENGTH: usize> Symbol<[T; LENGTH], Read> {
    /// Sets an array from a slice, which need not fit the stack. Any other length is an error.
    pub fn write_slice(&self, device: &Device, values: &[T]) -> Result<()> {
        self.slice_mut(device, ..)?.write(values)
    }

    /// A part of an array, to copy from or to give to a kernel.
    ///
    /// # Panics
    /// If the range runs backwards, or past the end.
    #[track_caller]
    pub fn slice<'a>(
        &self,
        device: &'a Device,
        range: impl RangeBounds<usize>,
    ) -> Result<Slice<'a, T>> {
        Ok(self.place(device, LENGTH)?.part(range))
    }

    /// A part of an array, to write.
    ///
    /// # Panics
    /// If the range runs backwards, or past the end.
    #[track_caller]
    pub fn slice_mut<'a>(
        &self,
        device: &'a Device,
        range: impl RangeBounds<usize>,
    ) -> Result<SliceMut<'a, T>> {
        Ok(SliceMut(self.slice(device, range)?, PhantomData))
    }
}
