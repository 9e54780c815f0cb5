//! Launches as they were before CUDA 4: calls set a kernel's block and its arguments one by one,
//! and it keeps them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::api::cudart::List;
use crate::api::cudart::arguments::with_packed;
use crate::core::{Address, Launch};
use crate::error::{Code, Result, require};
use crate::lock;
use crate::state::handles::Handle;
use crate::state::{images, launches};

keep_linked!();

/// The most bytes of arguments that these calls ever took.
const MOST_ARGUMENT_BYTES: usize = 4096;

static SETTINGS: Mutex<BTreeMap<Address, Settings>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Default)]
struct Settings {
    block: [u32; 3],
    shared: u32,
    arguments: Vec<u8>,
    argument_bytes: usize,
}

fn change(kernel: Address, change: impl FnOnce(&mut Settings)) -> Result<()> {
    images::kernel(kernel)?;
    let mut settings = lock(&SETTINGS);
    if !settings.contains_key(&kernel) {
        settings.retain(|&it, _| images::kernel(it).is_ok());
    }
    change(settings.entry(kernel).or_default());
    Ok(())
}

fn set_argument(kernel: Address, offset: u32, bytes: &[u8]) -> Result<()> {
    let (start, end) = (offset as usize, offset as usize + bytes.len());
    require(end <= MOST_ARGUMENT_BYTES)?;
    change(kernel, |Settings { arguments, .. }| {
        arguments.resize(arguments.len().max(end), 0);
        arguments[start..end].copy_from_slice(bytes);
    })
}

/// # Safety
/// As for [`launches::launch`].
unsafe fn launch(kernel: Address, grid: [u32; 2], stream: Handle) -> Result<()> {
    let settings = images::kernel(kernel).map(|_| lock(&SETTINGS).get(&kernel).cloned())?;
    let Settings { block, shared, mut arguments, argument_bytes } =
        settings.ok_or(Code::InvalidValue)?;
    arguments.resize(argument_bytes, 0);
    let shape = Launch::new(grid, block).shared(shared as usize);
    // SAFETY: the caller vouches for the kernel.
    with_packed(kernel, &arguments, |it| unsafe { launches::launch(kernel, shape, stream, &it) })
}

calls! {
    cuFuncSetBlockShape(kernel: Address, x: u32, y: u32, z: u32)
        => change(kernel, |it| it.block = [x, y, z]);

    cuFuncSetSharedSize(kernel: Address, size: u32) => change(kernel, |it| it.shared = size);

    cuParamSetSize(kernel: Address, size: u32) => {
        require(size as usize <= MOST_ARGUMENT_BYTES)?;
        change(kernel, |it| it.argument_bytes = size as usize)
    };

    cuParamSeti(kernel: Address, offset: u32, value: u32)
        => set_argument(kernel, offset, &value.to_ne_bytes());

    cuParamSetf(kernel: Address, offset: u32, value: f32)
        => set_argument(kernel, offset, &value.to_ne_bytes());

    cuParamSetv(kernel: Address, offset: u32, bytes: List<u8>, size: u32)
        => set_argument(kernel, offset, bytes.first(size as usize)?);

    cuLaunch(kernel: Address) => launch(kernel, [1, 1], Handle::NULL);
    cuLaunchGrid(kernel: Address, x: u32, y: u32) => launch(kernel, [x, y], Handle::NULL);
    cuLaunchGridAsync(kernel: Address, x: u32, y: u32, stream: Handle)
        => launch(kernel, [x, y], stream);
}
