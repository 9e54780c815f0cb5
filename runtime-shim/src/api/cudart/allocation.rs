//! Allocating and freeing every kind of memory, and asking about it.

use std::ffi::c_long;

use super::copies::PitchedPointer;
use super::{Out, closing_status, status};
use crate::core::{ALIGNMENT, Address, Extent, MemoryKind};
use crate::error::{Code, Result, require};
use crate::state::allocation::{NULL, check_hint, kind_of};
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::hints::Location;
use crate::state::{allocation, contexts, hints, streams};

keep_linked!();

/// `cudaInvalidDeviceId`.
pub const NO_DEVICE: i32 = -2;

/// `cudaPointerAttributes`.
#[repr(C)]
struct PointerAttributes {
    kind: u32,
    device: i32,
    on_device: Address,
    on_host: Address,
    reserved: [c_long; 8],
}

/// A failure gives a null pointer.
fn allocate(pointer: &Out<Address>, kind: MemoryKind, size: usize) -> Result<()> {
    pointer.put(NULL)?;
    pointer.put(allocation::allocate(kind, size)?)
}

/// For memory that the host can use, which the program may ask about.
fn allocate_shared(
    pointer: &Out<Address>,
    kind: MemoryKind,
    size: usize,
    flags: u32,
) -> Result<()> {
    pointer.put(NULL)?;
    let address = allocation::allocate(kind, size)?;
    hints::begin(address, size, flags);
    pointer.put(address)
}

/// Gives the pitch.
fn allocate_rows(pointer: &Out<Address>, extent: Extent) -> Result<usize> {
    let pitch = extent.width.checked_next_multiple_of(ALIGNMENT).ok_or(Code::MemoryAllocation)?;
    let size = pitch.saturating_mul(extent.height).saturating_mul(extent.depth);
    allocate(pointer, MemoryKind::Device, size).map(|()| pitch)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMalloc(pointer: Out<Address>, size: usize) -> Code {
    status(|| allocate(&pointer, MemoryKind::Device, size))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocPitch(
    pointer: Out<Address>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> Code {
    status(|| pitch.put_with(|| allocate_rows(&pointer, Extent { width, height, depth: 1 })))
}

#[unsafe(no_mangle)]
extern "C" fn cudaMalloc3D(pointer: Out<PitchedPointer>, extent: Extent) -> Code {
    status(|| {
        pointer.put_with(|| {
            let mut address = NULL;
            let pitch = allocate_rows(&Out(&raw mut address), extent)?;
            Ok(PitchedPointer { address, pitch, width: extent.width, height: extent.height })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocManaged(pointer: Out<Address>, size: usize, flags: u32) -> Code {
    status(|| {
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost)?;
        allocate_shared(&pointer, MemoryKind::Managed, size, 0)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFree(pointer: Address) -> Code {
    closing_status(|| allocation::free(pointer, &[MemoryKind::Device, MemoryKind::Managed]))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocHost(pointer: Out<Address>, size: usize) -> Code {
    cudaHostAlloc(pointer, size, cudaHostAllocDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostAlloc(pointer: Out<Address>, size: usize, flags: u32) -> Code {
    let known = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    status(|| {
        require(flags & !known == 0)?;
        allocate_shared(&pointer, MemoryKind::Pinned, size, flags)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeHost(pointer: Address) -> Code {
    closing_status(|| allocation::free(pointer, &[MemoryKind::Pinned]))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaHostRegister(pointer: Address, size: usize, flags: u32) -> Code {
    status(|| {
        require(flags < 2 * cudaHostRegisterReadOnly)?;
        if flags & (cudaHostRegisterIoMemory | cudaHostRegisterReadOnly) != 0 {
            return Err(Code::NotSupported.into());
        }
        // SAFETY: the program must keep the memory until it unregisters it.
        unsafe { allocation::register(pointer, size) }?;
        hints::begin(pointer, size, flags);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostUnregister(pointer: Address) -> Code {
    closing_status(|| {
        require(pointer != NULL)?;
        kind_of(pointer).ok_or(Code::HostMemoryNotRegistered)?;
        allocation::free(pointer, &[MemoryKind::Registered])
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostGetDevicePointer(
    on_device: Out<Address>,
    host: Address,
    flags: u32,
) -> Code {
    status(|| {
        require(flags == 0 && kind_of(host).is_some_and(|kind| !kind.is_device_only()))?;
        on_device.put(host)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemGetInfo(free: Out<usize>, total: Out<usize>) -> Code {
    status(|| {
        let device = &contexts::current()?.device;
        total.offer(device.info().properties.global_memory);
        device.free_bytes().map(|bytes| free.offer(bytes))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaPointerGetAttributes(out: Out<PointerAttributes>, pointer: Address) -> Code {
    status(|| {
        let owner = contexts::owner(pointer);
        let (kind, on_device, on_host) = match owner.as_ref().map(|(_, kind)| kind) {
            None => (cudaMemoryTypeUnregistered, NULL, pointer),
            Some(MemoryKind::Device | MemoryKind::Variable) => {
                (cudaMemoryTypeDevice, pointer, NULL)
            }
            Some(MemoryKind::Managed | MemoryKind::ManagedVariable) => {
                (cudaMemoryTypeManaged, pointer, pointer)
            }
            Some(MemoryKind::Pinned | MemoryKind::Registered) => {
                (cudaMemoryTypeHost, pointer, pointer)
            }
        };
        let device = owner.map_or(NO_DEVICE, |(context, _)| context.ordinal);
        out.put(PointerAttributes { kind, device, on_device, on_host, reserved: [0; 8] })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPrefetchAsync(
    pointer: Address,
    size: usize,
    location: Location,
    flags: u32,
    stream: Handle,
) -> Code {
    status(|| {
        streams::for_work(stream)?;
        require(flags == 0).and_then(|()| check_hint(pointer, size, Some(location)))?;
        hints::note_prefetch(pointer, size, location);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemAdvise(
    pointer: Address,
    size: usize,
    advice: u32,
    place: Location,
) -> Code {
    status(|| {
        require((cudaMemAdviseSetReadMostly..=cudaMemAdviseUnsetAccessedBy).contains(&advice))?;
        let has_place =
            advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
        check_hint(pointer, size, has_place.then_some(place))?;
        hints::note_advice(pointer, size, advice, place);
        Ok(())
    })
}

/// It promises which streams will use the memory. Only those that do use it are given it anyway.
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamAttachMemAsync(
    stream: Handle,
    pointer: Address,
    size: usize,
    flags: u32,
) -> Code {
    status(|| {
        streams::for_work(stream)?;
        require([cudaMemAttachGlobal, cudaMemAttachHost, cudaMemAttachSingle].contains(&flags))?;
        check_hint(pointer, size, None)
    })
}
