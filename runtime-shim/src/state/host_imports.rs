//! Host memory belongs to the device that was current when it was allocated or registered, but the
//! kernels of every device may use it. The others import it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::core::{Address, Device, MemoryKind};
use crate::error::{Code, Result};
use crate::lock;

/// The owner and the size of each.
static SHARED: Mutex<BTreeMap<Address, (Device, usize)>> = Mutex::new(BTreeMap::new());

fn import(device: &Device, span: Range<usize>) -> Result<()> {
    // SAFETY: `withdraw` comes before the memory ends.
    match unsafe { device.import(span) } {
        // The device was opened just as the memory was allocated.
        Err(error) if error.code() == Code::HostMemoryAlreadyRegistered => Ok(()),
        outcome => outcome,
    }
}

/// Gives new host memory to the other open devices. One that has faulted has no use for it.
pub fn share(owner: &Device, address: Address, size: usize, open: impl Iterator<Item = Device>) {
    lock(&SHARED).insert(address, (owner.clone(), size));
    open.filter(|it| it != owner).for_each(|it| _ = import(&it, address.0..address.0 + size));
}

pub fn share_all_with(device: &Device) -> Result<()> {
    lock(&SHARED).iter().try_for_each(|(start, (_, size))| import(device, start.0..start.0 + size))
}

/// Waits for the other open devices, and takes from them memory that is about to end.
pub fn withdraw(address: Address, open: impl Iterator<Item = Device>) {
    let Some((owner, _)) = lock(&SHARED).remove(&address) else { return };
    open.filter(|it| *it != owner).for_each(|it| _ = it.free(address, &[MemoryKind::Registered]));
}

pub fn owned_by(device: &Device) -> Vec<Address> {
    lock(&SHARED)
        .iter()
        .filter(|(_, (owner, _))| owner == device)
        .map(|(&start, _)| start)
        .collect()
}
