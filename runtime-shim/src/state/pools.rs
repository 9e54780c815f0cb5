//! Memory pools. A pool only keeps accounts. It is each stream that reuses what it has freed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::handles::{Handle, Handles};
use crate::core::{Address, Device, MemoryKind, Stream};
use crate::error::{Code, Result, require};
use crate::lock;

static POOLS: Handles<Pool> = Handles::new(Code::InvalidValue);
/// Each allocation's pool, and its size.
static ALLOCATIONS: Mutex<BTreeMap<Address, (Arc<Pool>, usize)>> = Mutex::new(BTreeMap::new());

/// How many bytes are taken, and the most that ever were.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub current: usize,
    pub high: usize,
}

pub struct Pool {
    pub ordinal: i32,
    pub device: Device,
    most_bytes: usize,
    pub usage: Mutex<Usage>,
    /// The hints that were set, by `cudaMemPoolAttr`.
    pub hints: Mutex<BTreeMap<u32, u64>>,
}

/// A device's default pool, and the one that its streams allocate from.
pub struct Pools {
    pub default: Handle,
    pub current: Mutex<Handle>,
}

impl Usage {
    pub fn take(&mut self, bytes: usize) {
        self.current += bytes;
        self.high = self.high.max(self.current);
    }

    pub fn give_back(&mut self, bytes: usize) {
        self.current -= bytes;
    }

    pub fn reset_high_mark(&mut self) {
        self.high = self.current;
    }
}

impl Pools {
    pub fn new(ordinal: i32, device: &Device) -> Pools {
        let default = create(ordinal, device, 0);
        Pools { default, current: Mutex::new(default) }
    }
}

pub fn create(ordinal: i32, device: &Device, most_bytes: usize) -> Handle {
    let most_bytes = if most_bytes == 0 { usize::MAX } else { most_bytes };
    let (usage, hints) = Default::default();
    POOLS.add(Pool { ordinal, device: device.clone(), most_bytes, usage, hints })
}

/// Frees an allocation, and settles its account if it is a pool's. The entry goes first, as another
/// thread may be given the address at once.
pub fn freeing(address: Address, free: impl FnOnce() -> Result<()>) -> Result<()> {
    let Some((pool, size)) = lock(&ALLOCATIONS).remove(&address) else { return free() };
    let outcome = free();
    match outcome {
        Ok(()) => lock(&pool.usage).give_back(size),
        Err(_) => _ = lock(&ALLOCATIONS).insert(address, (pool, size)),
    }
    outcome
}

pub fn forget(device: &Device) {
    lock(&ALLOCATIONS).retain(|_, (pool, _)| pool.device != *device);
    POOLS.remove_all(|pool| pool.device == *device);
}

pub fn find(pool: Handle) -> Result<Arc<Pool>> {
    POOLS.get(pool)
}

/// The pool that the allocation at this address came from.
pub fn source_of(address: Address) -> Option<Handle> {
    let (pool, _) = lock(&ALLOCATIONS).get(&address)?.clone();
    POOLS.handles_of(|it| std::ptr::eq(it, &*pool)).pop()
}

/// Its allocations outlive it.
pub fn destroy(pools: &Pools, pool: Handle) -> Result<()> {
    require(pool != pools.default)?;
    let current = &mut *lock(&pools.current);
    if *current == pool {
        *current = pools.default;
    }
    POOLS.remove(pool).map(drop)
}

/// Allocates from a pool. Memory that is ready at once is ready in any stream's order.
pub fn allocate(pool: Arc<Pool>, size: usize, stream: &Stream) -> Result<Address> {
    if size > pool.most_bytes - lock(&pool.usage).current.min(pool.most_bytes) {
        return Err(Code::MemoryAllocation.into());
    }
    let address = match pool.device == *stream.device() {
        true => stream.allocate(size)?,
        false => pool.device.allocate(MemoryKind::Device, size)?,
    };
    lock(&pool.usage).take(size);
    lock(&ALLOCATIONS).insert(address, (pool, size));
    Ok(address)
}
