//! What a device says about itself, in CUDA's terms. What OpenCL does not tell, such as the width
//! of the memory bus, is 0; so is whatever describes a feature that the runtime lacks.

use std::ffi::{CStr, c_char};

use self::layout::cudaDeviceProp;
use super::{Out, status};
use crate::core::{ALIGNMENT, DeviceInfo, DevicePath};
use crate::error::{Code, require};
use crate::opencl::DeviceKind;
use crate::state::arrays::{MOST_1D, MOST_2D, MOST_3D, MOST_LAYERED};
use crate::state::descriptors::{MOST_LINEAR, MOST_PITCHED, PITCH_ALIGNMENT};
use crate::state::{contexts, images};

keep_linked!();

#[expect(non_snake_case, reason = "these are the header's names")]
mod layout {
    include!(concat!(env!("OUT_DIR"), "/properties.rs"));
}

/// CUDA's usual number, for a device that has no registers to count.
const REGISTERS: u32 = 65536;
const CONSTANT_BYTES: usize = 64 << 10;

fn describe(info: &DeviceInfo) -> cudaDeviceProp {
    let (own, limits) = (&info.properties, info.limits());
    let mut name = [0; 256];
    name[..255].iter_mut().zip(info.name.bytes()).for_each(|(place, byte)| *place = byte);
    let [domain, bus, device] = own.pci_address.unwrap_or_default().map(|part| part as i32);
    let registers = own.registers_per_block.unwrap_or(REGISTERS) as i32;
    let overlaps = i32::from(!info.driver().runs_on_caller);
    let [side, _, layers] = MOST_LAYERED.map(|size| size as i32);
    let (most_1d, most_2d) = (MOST_1D as i32, MOST_2D.map(|size| size as i32));
    let most_3d = MOST_3D.map(|size| size as i32);
    let capability = images::capability() as i32;
    cudaDeviceProp {
        name,
        uuid: own.uuid.unwrap_or_default(),
        major: capability / 100,
        minor: capability / 10 % 10,
        pciDomainID: domain,
        pciBusID: bus,
        pciDeviceID: device,
        integrated: (own.is_integrated || info.kind == DeviceKind::Cpu).into(),
        clockRate: own.clock_mhz.saturating_mul(1000) as i32,
        multiProcessorCount: own.compute_units as i32,

        warpSize: 32,
        maxGridSize: limits.grid.map(|size| size as i32),
        maxThreadsDim: limits.block.map(|size| size as i32),
        maxThreadsPerBlock: limits.block_threads as i32,
        maxThreadsPerMultiProcessor: limits.unit_threads as i32,
        maxBlocksPerMultiProcessor: limits.unit_blocks as i32,
        regsPerBlock: registers,
        regsPerMultiprocessor: registers,
        sharedMemPerBlock: limits.usual_shared,
        sharedMemPerBlockOptin: limits.most_shared,
        sharedMemPerMultiprocessor: limits.most_shared,

        totalGlobalMem: own.global_memory,
        totalConstMem: own.constant_memory.min(CONSTANT_BYTES),
        l2CacheSize: own.global_cache.min(i32::MAX as usize) as i32,
        ECCEnabled: own.has_ecc.into(),
        memPitch: i32::MAX as usize,
        textureAlignment: ALIGNMENT,
        texturePitchAlignment: PITCH_ALIGNMENT,
        surfaceAlignment: ALIGNMENT,

        maxTexture1D: most_1d,
        maxTexture1DMipmap: most_1d,
        maxTexture1DLinear: MOST_LINEAR as i32,
        maxTexture2D: most_2d,
        maxTexture2DMipmap: most_2d,
        maxTexture2DGather: most_2d,
        maxTexture2DLinear: MOST_PITCHED.map(|size| size as i32),
        maxTexture3D: most_3d,
        maxTexture3DAlt: most_3d,
        maxTextureCubemap: side,
        maxTexture1DLayered: [side, layers],
        maxTexture2DLayered: [side, side, layers],
        maxTextureCubemapLayered: [side, layers],
        maxSurface1D: most_1d,
        maxSurface2D: most_2d,
        maxSurface3D: most_3d,
        maxSurfaceCubemap: side,
        maxSurface1DLayered: [side, layers],
        maxSurface2DLayered: [side, side, layers],
        maxSurfaceCubemapLayered: [side, layers],

        unifiedAddressing: 1,
        managedMemory: 1,
        concurrentManagedAccess: (info.path == DevicePath::Svm && info.kind == DeviceKind::Cpu)
            .into(),
        canMapHostMemory: 1,
        hostRegisterSupported: 1,
        canUseHostPointerForRegisteredMem: 1,
        memoryPoolsSupported: 1,
        cooperativeLaunch: 1,
        concurrentKernels: overlaps,
        deviceOverlap: overlaps,
        asyncEngineCount: overlaps,
        // SAFETY: every field is a number, or an array of them.
        ..unsafe { std::mem::zeroed() }
    }
}

pub fn attribute_of(info: &DeviceInfo, attribute: u32) -> Option<i32> {
    describe(info).attribute(attribute).map(|it| it.min(i32::MAX.into()) as i32)
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetDeviceProperties(properties: Out<cudaDeviceProp>, device: i32) -> Code {
    status(|| properties.put_with(|| Ok(describe(&contexts::slot(device)?.info))))
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceGetAttribute(value: Out<i32>, attribute: u32, device: i32) -> Code {
    status(|| {
        value.put(attribute_of(&contexts::slot(device)?.info, attribute).ok_or(Code::InvalidValue)?)
    })
}

#[repr(C)]
struct Traits {
    is_cpu: i32,
    has_matrix_instructions: i32,
    blocks_may_wait: i32,
}

#[unsafe(no_mangle)]
extern "C" fn culantroDeviceGetTraits(traits: Out<Traits>, device: i32) -> Code {
    status(|| {
        let info = &contexts::slot(device)?.info;
        traits.put(Traits {
            is_cpu: (info.kind == DeviceKind::Cpu).into(),
            has_matrix_instructions: info.meets("sm_80").into(),
            blocks_may_wait: info.tuned().is_some_and(|it| it.waits_end).into(),
        })
    })
}

/// As in CUDA, the text is cut to fit, and then the call fails.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetPCIBusId(text: Out<u8>, room: i32, device: i32) -> Code {
    status(|| {
        let it = describe(&contexts::slot(device)?.info);
        let id = format!("{:04X}:{:02X}:{:02X}.0", it.pciDomainID, it.pciBusID, it.pciDeviceID);
        text.put_text(&id, room.try_into().unwrap_or(0))?;
        require(id.len() < room as usize)
    })
}

/// `domain:bus:device.function` in hexadecimal, of which the first and the last may be left out.
fn parse_pci_address(text: &str) -> Option<[u32; 3]> {
    let (address, function) = text.split_once('.').unwrap_or((text, "0"));
    let number = |digits| u32::from_str_radix(digits, 16).ok();
    number(function)?;
    match address.split(':').map(number).collect::<Option<Vec<_>>>()?[..] {
        [bus, device] => Some([0, bus, device]),
        [domain, bus, device] => Some([domain, bus, device]),
        _ => None,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaDeviceGetByPCIBusId(device: Out<i32>, text: *const c_char) -> Code {
    status(|| {
        require(!text.is_null())?;
        // SAFETY: the program vouches for its string.
        let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
        let address = parse_pci_address(&text).ok_or(Code::InvalidValue)?;
        let mut slots = contexts::slots()?.iter();
        let found = slots.find(|it| it.info.properties.pci_address.unwrap_or_default() == address);
        device.put(found.ok_or(Code::InvalidDevice)?.ordinal)
    })
}
