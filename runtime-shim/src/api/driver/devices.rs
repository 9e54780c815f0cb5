//! Starting the driver, and questions about devices. A `CUdevice` is the device's ordinal.

use std::ffi::c_char;

use super::{arrays, serve_at_any_time};
use crate::api::cudart::devices::*;
use crate::api::cudart::properties::*;
use crate::api::cudart::textures::cudaDeviceGetTexture1DLinearMaxWidth;
use crate::api::cudart::{List, Out, checked, status};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::contexts::{slot, slots};

keep_linked!();

/// The attributes that the fields of a `CUdevprop` hold, in their order.
const OLD_PROPERTIES: [u32; 14] = [
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
    CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY,
    CU_DEVICE_ATTRIBUTE_WARP_SIZE,
    CU_DEVICE_ATTRIBUTE_MAX_PITCH,
    CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK,
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
    CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT,
];

/// The two APIs number their attributes alike. Those that this one has alone describe features that
/// we lack, such as virtual memory management, but for one.
fn attribute(which: u32, device: i32) -> Result<i32> {
    let shared = attribute_of(&slot(device)?.info, which);
    require((1..CU_DEVICE_ATTRIBUTE_MAX).contains(&which))?;
    Ok(shared.unwrap_or((which == CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER).into()))
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(flags: u32) -> u32 {
    serve_at_any_time(|| status(|| require(flags == 0).and_then(|()| slots().map(drop))))
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: Out<u32>) -> u32 {
    serve_at_any_time(|| status(|| version.put(CUDART_VERSION)))
}

forwards! {
    cuDeviceGetCount = cudaGetDeviceCount(count: Out<i32>);
    cuDeviceGetPCIBusId = cudaDeviceGetPCIBusId(text: Out<u8>, room: i32, device: i32);
    cuDeviceGetByPCIBusId = cudaDeviceGetByPCIBusId(device: Out<i32>, text: *const c_char);
    cuDeviceCanAccessPeer = cudaDeviceCanAccessPeer(can_access: Out<i32>, device: i32, peer: i32);
    cuDeviceGetP2PAttribute
        = cudaDeviceGetP2PAttribute(value: Out<i32>, which: u32, from: i32, to: i32);
    cuDeviceGetHostAtomicCapabilities = cudaDeviceGetHostAtomicCapabilities(
        capabilities: Out<u32>, operations: List<u32>, count: u32, device: i32);
    cuDeviceGetP2PAtomicCapabilities = cudaDeviceGetP2PAtomicCapabilities(
        capabilities: Out<u32>, operations: List<u32>, count: u32, from: i32, to: i32);
    cuProfilerStart = cudaProfilerStart();
    cuProfilerStop = cudaProfilerStop();
}

calls! {
    cuDeviceGet(device: Out<i32>, ordinal: i32) => device.put(slot(ordinal)?.ordinal);

    cuDeviceGetName(name: Out<u8>, room: i32, device: i32)
        => name.put_text(&slot(device)?.info.name, room.try_into().unwrap_or(0));

    cuDeviceGetUuid, cuDeviceGetUuid_v2(uuid: Out<[u8; 16]>, device: i32)
        => uuid.put(slot(device)?.info.properties.uuid.unwrap_or_default());

    cuDeviceTotalMem_v2(size: Out<usize>, device: i32)
        => size.put(slot(device)?.info.properties.global_memory);

    cuDeviceGetAttribute(value: Out<i32>, which: u32, device: i32)
        => value.put(attribute(which, device)?);

    cuDeviceComputeCapability(major: Out<i32>, minor: Out<i32>, device: i32) => {
        major.put(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)?)?;
        minor.put(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)?)
    };

    cuDeviceGetProperties(fields: Out<i32>, device: i32) => {
        let mut wanted = OLD_PROPERTIES.into_iter().enumerate();
        wanted.try_for_each(|(place, which)| fields.at(place).put(attribute(which, device)?))
    };

    cuDeviceGetExecAffinitySupport(is_supported: Out<i32>, kind: u32, device: i32) => {
        slot(device).and_then(|_| require(kind < CU_EXEC_AFFINITY_TYPE_MAX))?;
        is_supported.put(0)
    };

    cuDeviceGetTexture1DLinearMaxWidth(width: Out<usize>, format: u32, channels: u32, device: i32)
    => {
        let format = arrays::channel_format(format, channels).ok_or(Code::InvalidValue)?;
        checked(cudaDeviceGetTexture1DLinearMaxWidth(width, Some(&format), device))
    };
}
