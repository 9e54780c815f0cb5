//! Allocates and frees the program's memory, on whichever device and in whichever pool or graph.

use super::constants::*;
use super::execution::in_stream_order;
use super::handles::Handle;
use super::hints::Location;
use super::work::Work;
use super::{capture, contexts, graph_memory, host_imports, pools, streams};
use crate::core::{Address, Device, MemoryKind};
use crate::error::{Result, require};
use crate::lock;

pub const NULL: Address = Address(0);

/// Memory may be freed while any device is current. Programs free null to start the runtime.
pub fn free(pointer: Address, kinds: &[MemoryKind]) -> Result<()> {
    let context = contexts::owner(pointer).map_or_else(contexts::current, |(it, _)| Ok(it))?;
    if pointer == NULL {
        return Ok(());
    }
    capture::check_unrepeated_call()?;
    if kinds.contains(&MemoryKind::Device) && graph_memory::free(pointer).is_some() {
        return context.device.synchronize();
    }
    if kind_of(pointer).is_some_and(|kind| kinds.contains(&kind) && !kind.is_device_only()) {
        host_imports::withdraw(pointer, contexts::open_devices());
    }
    pools::freeing(pointer, || context.device.free(pointer, kinds))
}

pub fn kind_of(pointer: Address) -> Option<MemoryKind> {
    contexts::owner(pointer).map(|(_, kind)| kind)
}

/// Hints on managed memory change nothing, but must make sense.
pub fn check_hint(pointer: Address, size: usize, location: Option<Location>) -> Result<()> {
    let last = Address(pointer.0.saturating_add(size.saturating_sub(1)));
    require([pointer, last].iter().all(|&it| kind_of(it).is_some_and(MemoryKind::is_managed)))?;
    match location {
        Some(Location { kind, id }) if kind == cudaMemLocationTypeDevice => {
            contexts::slot(id).map(drop)
        }
        _ => {
            let on_host = cudaMemLocationTypeHost..=cudaMemLocationTypeHostNumaCurrent;
            require(location.is_none_or(|it| on_host.contains(&it.kind)))
        }
    }
}

/// Allocates on the current device. No bytes give a null pointer.
pub fn allocate(kind: MemoryKind, size: usize) -> Result<Address> {
    capture::check_unrepeated_call()?;
    let device = &contexts::current()?.device;
    if size == 0 {
        return Ok(NULL);
    }
    let address = device.allocate(kind, size)?;
    if !kind.is_device_only() {
        export(device, address, size);
    }
    Ok(address)
}

/// # Safety
/// As for [`Device::register`].
pub unsafe fn register(address: Address, size: usize) -> Result<()> {
    let device = &contexts::current()?.device;
    // SAFETY: the caller vouches for the memory.
    unsafe { device.register(address, size) }.map(|()| export(device, address, size))
}

/// Gives new host memory to the other contexts, and to any that open later.
fn export(owner: &Device, address: Address, size: usize) {
    host_imports::share(owner, address, size, contexts::open_devices());
}

/// Allocates in a stream's order, from this pool or else from the device's current one.
pub fn allocate_in(stream: Handle, size: usize, pool: Option<Handle>) -> Result<Address> {
    let entry = streams::for_work(stream)?;
    let own = contexts::of(entry.stream.device())?;
    let pool = pools::find(pool.unwrap_or_else(|| *lock(&own.pools.current)))?;
    if size == 0 {
        return Ok(NULL);
    }
    if let Some(position) = &mut *lock(&entry.capturing) {
        let memory = contexts::of(&pool.device)?.reserve_for_graph(size)?;
        let address = memory.address();
        return position.append(Work::Allocate(memory)).map(|()| address);
    }
    pools::allocate(pool, size, &entry.stream)
}

/// Frees in a stream's order.
pub fn free_in(stream: Handle, pointer: Address) -> Result<()> {
    let entry = streams::for_work(stream)?;
    if pointer == NULL {
        return Ok(());
    }
    if let Some(position) = &mut *lock(&entry.capturing) {
        return position.append(Work::Free(graph_memory::find(pointer)?));
    }
    if graph_memory::free(pointer).is_some() {
        return Ok(());
    }
    pools::freeing(pointer, || in_stream_order(&entry.stream, pointer, |it| it.free(pointer)))
}
