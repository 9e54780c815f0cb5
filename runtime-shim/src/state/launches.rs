//! Launches a kernel, which is known by the address of its stub, or captures the launch.

use std::ops::Range;
use std::sync::Arc;

use super::handles::Handle;
use super::work::Work;
use super::{contexts, references, streams};
use crate::core::{Address, Kernel, Launch, Parameters};
use crate::error::{Code, Result};
use crate::lock;

pub fn find(stub: Address) -> Result<Arc<Kernel>> {
    contexts::current()?.loaded.kernel(stub)
}

/// Where each parameter would lie in a struct of them all.
pub fn parameter_spans(kernel: &Kernel) -> impl Iterator<Item = Range<usize>> {
    kernel.manifest().parameters.iter().scan(0, |end: &mut usize, it| {
        let start = end.next_multiple_of(it.align.max(1) as usize);
        *end = start + it.size as usize;
        Some(start..*end)
    })
}

/// A launch to be made later, with a copy of its arguments.
pub fn launch_work(stub: Address, launch: Launch, arguments: &dyn Parameters) -> Result<Work> {
    work_of(stub, find(stub)?, launch, arguments)
}

/// The same, of a kernel that has been found. One of Rust's has a null stub.
pub fn work_of(
    stub: Address,
    kernel: Arc<Kernel>,
    launch: Launch,
    arguments: &dyn Parameters,
) -> Result<Work> {
    kernel.validate(launch)?;
    let described = kernel.manifest().parameters.iter().enumerate();
    let copies =
        described.map(|(index, it)| Some(arguments.bytes(index, it.size as usize)?.to_vec()));
    let parameters = copies.collect::<Option<_>>().ok_or(Code::InvalidValue)?;
    Ok(Work::Launch { stub, kernel, launch, parameters })
}

/// # Safety
/// As for [`Kernel::launch`].
pub unsafe fn launch(
    stub: Address,
    launch: Launch,
    stream: Handle,
    list: &dyn Parameters,
) -> Result<()> {
    let context = contexts::current()?;
    let (kernel, entry) = (context.loaded.kernel(stub)?, streams::for_work(stream)?);
    references::refresh(&context)?;
    if let Some(position) = &mut *lock(&entry.capturing) {
        return position
            .append(launch_work(stub, launch, list).map_err(|it| position.invalidate(it))?);
    }
    // SAFETY: the caller vouches for the kernel.
    unsafe { kernel.launch(&entry.stream, launch, list) }
}
