//! Lends the host's memory to a kernel on a device that cannot reach it.
//!
//! The bytes go to a mirror before the kernel, and come back after it. The launch waits for both,
//! with the device otherwise idle, so the program never sees the two copies differ.

use std::ops::Range;
use std::sync::Arc;

use super::backing::Backing;
use super::table::Memory;
use crate::opencl::Failure;

/// Part of a mirrored backing that a kernel may use.
pub struct Loan {
    backing: Arc<Backing>,
    span: Range<usize>,
    is_written: bool,
    /// Whether other host threads may write there meanwhile. Then only what the kernel changed
    /// comes back, which takes a copy of what it was lent.
    is_contested: bool,
    lent: Vec<u8>,
}

/// What one launch borrows.
#[derive(Default)]
pub struct Loans(Vec<Loan>);

impl Loans {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a span, if it needs lending. Spans are either apart, or within one added before.
    pub fn add(&mut self, backing: &Arc<Backing>, span: &Range<usize>, access: Access) {
        if !backing.is_mirrored() {
            return;
        }
        let Access { is_written, is_contested } = access;
        match self.0.iter_mut().find(|loan| loan.span.contains(&span.start)) {
            Some(loan) => loan.is_written |= is_written,
            None => {
                let (backing, span, lent) = (backing.clone(), span.clone(), Vec::new());
                self.0.push(Loan { backing, span, is_written, is_contested, lent });
            }
        }
    }

    pub fn lend(&mut self, memory: &Memory) -> Result<(), Failure> {
        self.0.iter_mut().try_for_each(|loan| loan.lend(memory))
    }

    pub fn take_back(self, memory: &Memory) -> Result<(), Failure> {
        self.0.iter().filter(|loan| loan.is_written).try_for_each(|loan| loan.take_back(memory))
    }
}

/// See the fields of [`Loan`].
#[derive(Clone, Copy)]
pub struct Access {
    pub is_written: bool,
    pub is_contested: bool,
}

impl Loan {
    fn lend(&mut self, memory: &Memory) -> Result<(), Failure> {
        // SAFETY: the span lies in live allocations of the host's.
        let mut bytes =
            unsafe { std::slice::from_raw_parts(self.span.start as *const u8, self.span.len()) };
        if self.is_written && self.is_contested {
            self.lent = bytes.to_vec();
            bytes = &self.lent;
        }
        let mirror = self.backing.buffer(&memory.context)?;
        memory.chores.write_now(mirror, self.backing.offset_of(self.span.start), bytes)
    }

    fn take_back(&self, memory: &Memory) -> Result<(), Failure> {
        let mirror = self.backing.buffer(&memory.context)?;
        let (host, offset) = (self.span.start as *mut u8, self.backing.offset_of(self.span.start));
        if !self.is_contested {
            // SAFETY: the span is a live allocation of the host's, which nothing else is using.
            let bytes = unsafe { std::slice::from_raw_parts_mut(host, self.span.len()) };
            return memory.chores.read_now(mirror, offset, bytes);
        }
        let mut returned = vec![0; self.span.len()];
        memory.chores.read_now(mirror, offset, &mut returned)?;
        for (index, byte) in changes(&self.lent, &returned) {
            // SAFETY: the byte is in the span, and was the kernel's to write.
            unsafe { host.add(index).write(byte) };
        }
        Ok(())
    }
}

/// The bytes that differ, with their places. Whole pages are compared first, which is faster.
fn changes<'a>(old: &'a [u8], new: &'a [u8]) -> impl Iterator<Item = (usize, u8)> + 'a {
    const PAGE: usize = 4096;
    let pages = old.chunks(PAGE).zip(new.chunks(PAGE)).enumerate();
    pages.filter(|(_, (old, new))| old != new).flat_map(|(page, (old, new))| {
        let changed = (0..new.len()).filter(|&index| old[index] != new[index]);
        changed.map(move |index| (page * PAGE + index, new[index]))
    })
}
