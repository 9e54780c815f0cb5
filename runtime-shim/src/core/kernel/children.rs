//! Runs the kernels that kernels launch. `culantro/child_launches.h` queues them.
//!
//! CUDA promises only that a child ends before its parent counts as ended. So the host waits for
//! the parent's own grid, and then runs each child with all its descendants, tail launches last.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Mutex;

use super::{Kernel, Launch, Parameters};
use crate::core::memory::{Address, Completion, Extent, Strided};
use crate::core::stream::Stream;
use crate::error::{Code, Result};
use crate::lock;

/// The queue's variable has this in its name.
pub(super) const VARIABLE: &str = "__culantro_child_launches";
/// Past the two counts, and the list of the threads whose launch failed.
const FIRST_RECORD: usize = 64 + (8 << 16);
const RECORD_HEADER: usize = 64;

/// What a kernel that launches others has.
pub(super) struct Children {
    queue: Address,
    /// Its descendants, by their index in the image.
    kernels: Mutex<BTreeMap<usize, Kernel>>,
}

/// A launch, with its parameters.
struct Record(Vec<u8>);

fn word(bytes: &[u8], index: usize) -> u32 {
    bytes.as_chunks().0.get(index).copied().map_or(0, u32::from_ne_bytes)
}

impl Record {
    fn is_tail(&self) -> bool {
        word(&self.0, 2) != 0
    }

    fn launch(&self) -> Launch {
        let [grid, block] = [4, 7].map(|first| [0, 1, 2].map(|axis| word(&self.0, first + axis)));
        Launch { grid, block, shared_bytes: word(&self.0, 3) as usize, is_cooperative: false }
    }

    fn parameters(&self, kernel: &Kernel) -> Option<Vec<Vec<u8>>> {
        let mut end = RECORD_HEADER;
        let values = kernel.manifest.parameters.iter().map(|parameter| {
            let start = end.next_multiple_of(parameter.align as usize);
            end = start + parameter.size as usize;
            self.0.get(start..end).map(<[u8]>::to_vec)
        });
        values.collect()
    }
}

fn read(stream: &Stream, from: Address, size: usize) -> Result<Vec<u8>> {
    let (mut bytes, extent) = (vec![0; size], Extent::linear(size));
    let [to, from] =
        [Address(bytes.as_mut_ptr() as usize), from].map(|it| Strided::packed(it, extent));
    // SAFETY: the vector holds the whole box, and the copy ends before this returns.
    unsafe { stream.copy(to, from, extent, Completion::Wait) }.map(|()| bytes)
}

impl Children {
    pub fn new(queue: Address) -> Children {
        Children { queue, kernels: Mutex::default() }
    }

    /// # Safety
    /// As for [`Kernel::launch`].
    pub unsafe fn run(
        &self,
        parent: &Kernel,
        stream: &Stream,
        launch: Launch,
        parameters: &dyn Parameters,
    ) -> Result<()> {
        let (_queue, mut kernels) = (parent.module.lock_child_queue(), lock(&self.kernels));
        // SAFETY: the caller vouches for the kernel, and so for what it launches.
        unsafe { parent.launch_grid(stream, launch, parameters) }?;
        let mut pending = self.take_records(stream)?;
        while let Some(record) = pending.pop() {
            let index = word(&record.0, 1) as usize;
            let kernel = match kernels.entry(index) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(entry) => entry.insert(parent.module.kernel(index)?),
            };
            let parameters = record.parameters(kernel).ok_or(Code::LaunchFailure)?;
            let name = &kernel.manifest.cuda_name;
            // SAFETY: as above.
            unsafe { kernel.launch_grid(stream, record.launch(), &parameters) }.map_err(
                |error| {
                    error.code().because(format!("a kernel's launch of `{name}` failed: {error}"))
                },
            )?;
            if kernel.children.is_some() {
                pending.extend(self.take_records(stream)?);
            }
        }
        Ok(())
    }

    /// Waits for a grid and empties the queue. What is to run first comes last.
    fn take_records(&self, stream: &Stream) -> Result<Vec<Record>> {
        let counts = read(stream, self.queue, 8)?;
        stream.synchronize()?;
        let bytes = read(stream, Address(self.queue.0 + FIRST_RECORD), word(&counts, 0) as usize)?;
        if counts != [0; 8] {
            let used = Extent::linear(8 + 8 * word(&counts, 1) as usize);
            stream.fill(Strided::packed(self.queue, used), used, &[0])?;
        }
        let (mut rest, mut records) = (&bytes[..], Vec::new());
        while !rest.is_empty() {
            let size = (word(rest, 0) as usize).max(RECORD_HEADER);
            records.push(Record(rest.split_off(..size).ok_or(Code::LaunchFailure)?.to_vec()));
        }
        records.sort_by_key(Record::is_tail);
        records.reverse();
        Ok(records)
    }
}
