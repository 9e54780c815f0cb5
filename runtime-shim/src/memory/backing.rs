//! What lies behind allocations: a buffer, and the address by which its first byte is known.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};

use crate::error::{Code, Result};
use crate::opencl::{Buffer, Context, Failure, PinnedBlock, Queue, SvmBlock};

/// The storage of one allocation, or of several.
#[derive(Debug)]
pub struct Backing {
    /// Made at once, except for a mirror. It comes first, to be dropped before its storage.
    buffer: OnceLock<Buffer>,
    storage: Storage,
    pub span: Range<usize>,
}

#[derive(Debug)]
enum Storage {
    /// The buffer's own. Its addresses are virtual: they only name it.
    Device,
    /// Shared virtual memory, whose addresses are real on both sides.
    Shared { _block: SvmBlock },
    /// The host's memory, ours or the program's. Kernels work on a copy in the buffer.
    Mirrored { _block: Option<PinnedBlock> },
}

impl Backing {
    pub fn device(context: &Context, span: Range<usize>) -> Result<Arc<Backing>, Failure> {
        Ok(Backing::in_buffer(Buffer::new(context, span.len())?, span))
    }

    pub fn in_buffer(buffer: Buffer, span: Range<usize>) -> Arc<Backing> {
        Arc::new(Backing { buffer: buffer.into(), storage: Storage::Device, span })
    }

    pub fn shared(context: &Arc<Context>, size: usize) -> Result<Arc<Backing>, Failure> {
        let block = SvmBlock::new(context, size)?;
        let span = block.address()..block.address() + size;
        // SAFETY: the two are dropped together, and only once no command uses them.
        let buffer = unsafe { block.as_buffer() }?.into();
        Ok(Arc::new(Backing { buffer, storage: Storage::Shared { _block: block }, span }))
    }

    pub fn pinned(context: &Context, queue: &Arc<Queue>, size: usize) -> Result<Arc<Backing>> {
        let block = PinnedBlock::new(context, queue, size).map_err(|_| Code::MemoryAllocation)?;
        Ok(Backing::mirrored(block.address()..block.address() + size, Some(block)))
    }

    pub fn mirrored(span: Range<usize>, block: Option<PinnedBlock>) -> Arc<Backing> {
        let storage = Storage::Mirrored { _block: block };
        Arc::new(Backing { buffer: OnceLock::new(), storage, span })
    }

    /// Its buffer, if that is device memory and nothing else holds it.
    pub fn into_spare(self: Arc<Backing>) -> Option<Buffer> {
        let Backing { buffer, storage, .. } = Arc::into_inner(self)?;
        // The buffer goes before its storage here too.
        buffer.into_inner().filter(|_| matches!(storage, Storage::Device))
    }

    pub fn is_mirrored(&self) -> bool {
        matches!(self.storage, Storage::Mirrored { .. })
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.storage, Storage::Shared { .. })
    }

    pub fn covers(&self, span: &Range<usize>) -> bool {
        self.span.start <= span.start && span.end <= self.span.end
    }

    /// How far into the buffer an address is. One before the start wraps around.
    pub fn offset_of(&self, address: usize) -> usize {
        address.wrapping_sub(self.span.start)
    }

    pub fn buffer(&self, context: &Context) -> Result<&Buffer, Failure> {
        if let Some(buffer) = self.buffer.get() {
            return Ok(buffer);
        }
        let mirror = Buffer::new(context, self.span.len())?;
        Ok(self.buffer.get_or_init(|| mirror))
    }
}

/// Addresses that the host will never use for anything else, and faults on if it follows one.
#[derive(Debug)]
pub struct Reservation(pub Range<usize>);

impl Reservation {
    pub fn new(size: usize) -> Result<Reservation> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the system chooses the place, so nothing is replaced.
        let start = unsafe { libc::mmap(null_mut(), size, libc::PROT_NONE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            let message = format!("cannot reserve {size} bytes of addresses; raise `ulimit -v`");
            return Err(Code::MemoryAllocation.because(message));
        }
        Ok(Reservation(start as usize..start as usize + size))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: this is our mapping, and nothing can have referred to its bytes.
        unsafe { libc::munmap(self.0.start as *mut libc::c_void, self.0.len()) };
    }
}
