//! Allocation in stream order, and memory pools.

use super::{List, Out, closing_status, status};
use crate::core::Address;
use crate::error::{Code, Result, require};
use crate::lock;
use crate::state::allocation::NULL;
use crate::state::constants::*;
use crate::state::contexts::Slot;
use crate::state::handles::Handle;
use crate::state::hints::Location;
use crate::state::{allocation, contexts, pools};

keep_linked!();

/// `cudaMemPoolProps`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PoolProperties {
    kind: u32,
    handle_kinds: u32,
    location: Location,
    security: usize,
    /// 0 sets no limit.
    most_bytes: usize,
    reserved: [u64; 7],
}

/// `cudaMemAccessDesc`.
#[repr(C)]
pub struct Access {
    location: Location,
    flags: u32,
}

impl PoolProperties {
    pub fn on(ordinal: i32) -> PoolProperties {
        PoolProperties {
            kind: cudaMemAllocationTypePinned,
            handle_kinds: cudaMemHandleTypeNone,
            location: Location { kind: cudaMemLocationTypeDevice, id: ordinal },
            security: 0,
            most_bytes: 0,
            reserved: [0; 7],
        }
    }

    pub fn slot(&self) -> Result<&'static Slot> {
        require(self.kind == cudaMemAllocationTypePinned && self.location.kind != 0)?;
        if self.handle_kinds != cudaMemHandleTypeNone
            || self.location.kind != cudaMemLocationTypeDevice
        {
            let message = "Culantro does not support pools on the host, or for other processes";
            return Err(Code::NotSupported.because(message));
        }
        contexts::slot(self.location.id)
    }
}

/// A failure gives a null pointer.
fn allocate(
    pointer: &Out<Address>,
    size: usize,
    pool: Option<Handle>,
    stream: Handle,
) -> Result<()> {
    pointer.put(NULL)?;
    pointer.put(allocation::allocate_in(stream, size, pool)?)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocAsync(pointer: Out<Address>, size: usize, stream: Handle) -> Code {
    status(|| allocate(&pointer, size, None, stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocFromPoolAsync(
    pointer: Out<Address>,
    size: usize,
    pool: Handle,
    stream: Handle,
) -> Code {
    status(|| allocate(&pointer, size, Some(pool), stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeAsync(pointer: Address, stream: Handle) -> Code {
    closing_status(|| allocation::free_in(stream, pointer))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolCreate(
    pool: Out<Handle>,
    properties: Option<&PoolProperties>,
) -> Code {
    status(|| {
        let properties = properties.ok_or(Code::InvalidValue)?;
        let context = contexts::on(properties.slot()?.ordinal)?;
        pool.put_with(|| Ok(pools::create(context.ordinal, &context.device, properties.most_bytes)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolDestroy(pool: Handle) -> Code {
    closing_status(|| pools::destroy(&contexts::of(&pools::find(pool)?.device)?.pools, pool))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetDefaultMemPool(pool: Out<Handle>, device: i32) -> Code {
    status(|| pool.put(contexts::on(device)?.pools.default))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetMemPool(pool: Out<Handle>, device: i32) -> Code {
    status(|| pool.put(*lock(&contexts::on(device)?.pools.current)))
}

fn set_current(device: i32, pool: Handle) -> Result<()> {
    let context = contexts::on(device)?;
    require(pools::find(pool)?.device == context.device)
        .map(|()| *lock(&context.pools.current) = pool)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetMemPool(device: i32, pool: Handle) -> Code {
    status(|| set_current(device, pool))
}

/// The policies are each an `int`, and the rest have 64 bits.
fn is_policy(attribute: u32) -> bool {
    (cudaMemPoolReuseFollowEventDependencies..cudaMemPoolAttrReleaseThreshold).contains(&attribute)
}

fn is_high_mark(attribute: u32) -> bool {
    [cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrUsedMemHigh].contains(&attribute)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolSetAttribute(pool: Handle, attribute: u32, value: List<u32>) -> Code {
    status(|| {
        let (pool, words) =
            (pools::find(pool)?, value.first(if is_policy(attribute) { 1 } else { 2 })?);
        let value = words.iter().rfold(0, |value, &word| value << 32 | u64::from(word));
        if is_high_mark(attribute) {
            return require(value == 0).map(|()| lock(&pool.usage).reset_high_mark());
        }
        require(is_policy(attribute) || attribute == cudaMemPoolAttrReleaseThreshold)?;
        lock(&pool.hints).insert(attribute, value);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolGetAttribute(pool: Handle, attribute: u32, value: Out<u64>) -> Code {
    status(|| {
        let pool = pools::find(pool)?;
        let (hint, usage) = (lock(&pool.hints).get(&attribute).copied(), *lock(&pool.usage));
        match attribute {
            _ if is_policy(attribute) => value.cast().put(hint.unwrap_or(1) as u32),
            _ if is_high_mark(attribute) => value.put(usage.high as u64),
            _ if attribute == cudaMemPoolAttrReleaseThreshold => value.put(hint.unwrap_or(0)),
            _ => require((1..=cudaMemPoolAttrUsedMemHigh).contains(&attribute))
                .and_then(|()| value.put(usage.current as u64)),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolTrimTo(pool: Handle, _kept_bytes: usize) -> Code {
    status(|| pools::find(pool)?.device.trim())
}

/// Only a pool's own device reaches it.
fn access_from(pool: Handle, location: Location) -> Result<u32> {
    require(location.kind == cudaMemLocationTypeDevice)?;
    let is_own = contexts::slot(location.id)?.ordinal == pools::find(pool)?.ordinal;
    Ok(if is_own { cudaMemAccessFlagsProtReadWrite } else { cudaMemAccessFlagsProtNone })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolSetAccess(pool: Handle, accesses: List<Access>, count: usize) -> Code {
    status(|| {
        accesses.first(count)?.iter().try_for_each(|&Access { location, flags }| {
            (access_from(pool, location)? == flags).then_some(()).ok_or(Code::InvalidDevice.into())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolGetAccess(
    flags: Out<u32>,
    pool: Handle,
    place: Option<&Location>,
) -> Code {
    status(|| flags.put(access_from(pool, *place.ok_or(Code::InvalidValue)?)?))
}

/// The device whose pools serve a location.
fn device_at(location: Option<&Location>, kind: u32) -> Result<i32> {
    if kind == cudaMemAllocationTypeManaged {
        return Err(Code::NotSupported.because("Culantro does not support pools of managed memory"));
    }
    let location = *location.ok_or(Code::InvalidValue)?;
    Ok(PoolProperties { kind, location, ..PoolProperties::on(0) }.slot()?.ordinal)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemGetDefaultMemPool(
    pool: Out<Handle>,
    at: Option<&Location>,
    kind: u32,
) -> Code {
    status(|| pool.put(contexts::on(device_at(at, kind)?)?.pools.default))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemGetMemPool(pool: Out<Handle>, at: Option<&Location>, kind: u32) -> Code {
    status(|| pool.put(*lock(&contexts::on(device_at(at, kind)?)?.pools.current)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemSetMemPool(at: Option<&Location>, kind: u32, pool: Handle) -> Code {
    status(|| set_current(device_at(at, kind)?, pool))
}
