//! Copies and fills.

use crate::api::cudart::array_copies::{End, copy_bytes};
use crate::api::cudart::batches::*;
use crate::api::cudart::copies::{copy, copy_1d, rows};
use crate::api::cudart::{List, status};
use crate::core::{Address, Completion, Extent, Strided};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::work::Work;
use crate::state::{arrays, contexts, streams};

keep_linked!();

/// The fields that say which memory one end of a copy is in.
#[derive(Clone, Copy)]
#[repr(C)]
struct Memory {
    /// Its `CUmemorytype`.
    kind: u32,
    host: Address,
    device: Address,
    array: Handle,
}

/// One end of a `CUDA_MEMCPY2D`.
#[repr(C)]
struct End2D {
    position: [usize; 2],
    memory: Memory,
    pitch: usize,
}

/// One end of a `CUDA_MEMCPY3D`, or of a `CUDA_MEMCPY3D_PEER`.
#[derive(Clone, Copy)]
#[repr(C)]
struct End3D {
    position: [usize; 3],
    level: usize,
    memory: Memory,
    /// The address tells it too.
    context: Handle,
    pitch: usize,
    height: usize,
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
struct Copy2D {
    from: End2D,
    to: End2D,
    size: [usize; 2],
}

/// `CUDA_MEMCPY3D`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Copy3D {
    from: End3D,
    to: End3D,
    extent: Extent,
}

impl End2D {
    fn in_3d(&self) -> End3D {
        let &End2D { position: [x, y], memory, pitch } = self;
        End3D { position: [x, y, 0], level: 0, memory, context: Handle::NULL, pitch, height: 0 }
    }
}

impl End3D {
    fn of(Strided { address, pitch, slice_pitch }: Strided, extent: Extent, kind: u32) -> End3D {
        let (host, device) =
            if kind == CU_MEMORYTYPE_HOST { (address, Address(0)) } else { (Address(0), address) };
        let memory = Memory { kind, host, device, array: Handle::NULL };
        let height = slice_pitch.checked_div(pitch).unwrap_or(0).max(extent.height);
        End3D { position: [0; 3], level: 0, memory, context: Handle::NULL, pitch, height }
    }

    /// A pitch or a height of 0 is the copy's own.
    fn holding(&self, extent: Extent) -> Result<Strided> {
        let start = match self.memory.kind {
            CU_MEMORYTYPE_HOST => self.memory.host,
            CU_MEMORYTYPE_DEVICE | CU_MEMORYTYPE_UNIFIED => self.memory.device,
            CU_MEMORYTYPE_ARRAY => {
                return arrays::find(self.memory.array)?.part(self.position, extent);
            }
            _ => return Err(Code::InvalidValue.into()),
        };
        let [x, y, z] = self.position;
        let pitch = if self.pitch == 0 { extent.width } else { self.pitch };
        let height = if self.height == 0 { extent.height } else { self.height };
        require(extent.depth <= 1 || height >= extent.height)?;
        let slice_pitch = pitch.saturating_mul(height);
        let steps = [x, y.saturating_mul(pitch), z.saturating_mul(slice_pitch)];
        let address = Address(steps.into_iter().fold(start.0, usize::saturating_add));
        let is_one_row = extent.height <= 1 && extent.depth <= 1;
        Ok(if is_one_row {
            rows(address, extent.width)
        } else {
            Strided { address, pitch, slice_pitch }
        })
    }
}

impl Copy3D {
    /// A description that gives the same copy. The kind is its `cudaMemcpyKind`.
    pub fn between(to: Strided, from: Strided, extent: Extent, kind: u32) -> Copy3D {
        let end = |place, with_host| match kind {
            _ if kind == cudaMemcpyDefault => End3D::of(place, extent, CU_MEMORYTYPE_UNIFIED),
            _ if kind == with_host || kind == cudaMemcpyHostToHost => {
                End3D::of(place, extent, CU_MEMORYTYPE_HOST)
            }
            _ => End3D::of(place, extent, CU_MEMORYTYPE_DEVICE),
        };
        let (from, to) = (end(from, cudaMemcpyHostToDevice), end(to, cudaMemcpyDeviceToHost));
        Copy3D { from, to, extent }
    }
}

pub fn copy_3d(described: Option<&Copy3D>) -> Result<Work> {
    let &Copy3D { from, to, extent } = described.ok_or(Code::InvalidValue)?;
    let kind = match (from.memory.kind, to.memory.kind) {
        (CU_MEMORYTYPE_UNIFIED, _) | (_, CU_MEMORYTYPE_UNIFIED) => cudaMemcpyDefault,
        (CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST) => cudaMemcpyHostToHost,
        (CU_MEMORYTYPE_HOST, _) => cudaMemcpyHostToDevice,
        (_, CU_MEMORYTYPE_HOST) => cudaMemcpyDeviceToHost,
        _ => cudaMemcpyDeviceToDevice,
    };
    copy(to.holding(extent)?, from.holding(extent)?, extent, kind)
}

fn copy_2d(described: Option<&Copy2D>) -> Result<Work> {
    let &Copy2D { ref from, ref to, size: [width, height] } =
        described.ok_or(Code::InvalidValue)?;
    let extent = Extent { width, height, depth: 1 };
    copy_3d(Some(&Copy3D { from: from.in_3d(), to: to.in_3d(), extent }))
}

fn copy_peer(to: (Address, Handle), from: (Address, Handle), size: usize) -> Result<Work> {
    contexts::find(to.1).and(contexts::find(from.1))?;
    copy_1d(to.0, from.0, size, cudaMemcpyDeviceToDevice)
}

/// The width counts values, and one row needs no pitch.
fn fill<T: Into<u32>>(to: Address, pitch: usize, value: T, size: [usize; 2]) -> Result<Work> {
    let (value_size, [width, height]) = (size_of::<T>(), size);
    let extent = Extent { width: width.saturating_mul(value_size), height, depth: 1 };
    let pitch = if height == 1 { extent.width } else { pitch };
    require(to.0.is_multiple_of(value_size) && pitch.is_multiple_of(value_size))?;
    Ok(Work::Fill { to: rows(to, pitch), extent, value: value.into(), size: value_size })
}

/// Defines a call, and its form that takes a stream, from an expression that describes its work.
macro_rules! transfers {
    ($($($call:ident),+ ($($parameters:tt)*) => $work:expr;)*) => {
        $(transfers!(@forms [$($call)+] ($($parameters)*) $work);)*
    };
    (@forms [$waiting:ident $($streamed:ident)?] $parameters:tt $work:expr) => {
        define!($waiting $parameters status(|| {
            streams::for_work(Handle::NULL)?.submit($work?, Completion::Wait)
        }));
        $(transfers!(@streamed $streamed $parameters $work);)?
    };
    (@streamed $call:ident($($name:ident: $type:ty),*) $work:expr) => {
        calls! {
            $call($($name: $type,)* stream: Handle)
                => streams::for_work(stream)?.submit($work?, Completion::Async);
        }
    };
}

transfers! {
    cuMemcpy, cuMemcpyAsync(to: Address, from: Address, size: usize)
        => copy_1d(to, from, size, cudaMemcpyDefault);
    cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2(to: Address, from: Address, size: usize)
        => copy_1d(to, from, size, cudaMemcpyHostToDevice);
    cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2(to: Address, from: Address, size: usize)
        => copy_1d(to, from, size, cudaMemcpyDeviceToHost);
    cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2(to: Address, from: Address, size: usize)
        => copy_1d(to, from, size, cudaMemcpyDeviceToDevice);
    cuMemcpyPeer, cuMemcpyPeerAsync(
        to: Address, to_context: Handle, from: Address, from_context: Handle, size: usize
    ) => copy_peer((to, to_context), (from, from_context), size);

    cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2(to: Handle, x: usize, from: Address, size: usize)
        => copy_bytes(End::Array(to, x, 0), End::Memory(from, 0), size, cudaMemcpyHostToDevice);
    cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2(to: Address, from: Handle, x: usize, size: usize)
        => copy_bytes(End::Memory(to, 0), End::Array(from, x, 0), size, cudaMemcpyDeviceToHost);
    cuMemcpyDtoA_v2(to: Handle, x: usize, from: Address, size: usize)
        => copy_bytes(End::Array(to, x, 0), End::Memory(from, 0), size, cudaMemcpyDeviceToDevice);
    cuMemcpyAtoD_v2(to: Address, from: Handle, x: usize, size: usize)
        => copy_bytes(End::Memory(to, 0), End::Array(from, x, 0), size, cudaMemcpyDeviceToDevice);
    cuMemcpyAtoA_v2(to: Handle, to_x: usize, from: Handle, x: usize, size: usize)
        => copy_bytes(End::Array(to, to_x, 0), End::Array(from, x, 0), size, cudaMemcpyDefault);

    cuMemcpy2D_v2, cuMemcpy2DAsync_v2(described: Option<&Copy2D>) => copy_2d(described);
    cuMemcpy2DUnaligned_v2(described: Option<&Copy2D>) => copy_2d(described);
    cuMemcpy3D_v2, cuMemcpy3DAsync_v2(described: Option<&Copy3D>) => copy_3d(described);
    cuMemcpy3DPeer, cuMemcpy3DPeerAsync(described: Option<&Copy3D>) => copy_3d(described);

    cuMemsetD8_v2, cuMemsetD8Async(to: Address, value: u8, count: usize)
        => fill(to, 0, value, [count, 1]);
    cuMemsetD16_v2, cuMemsetD16Async(to: Address, value: u16, count: usize)
        => fill(to, 0, value, [count, 1]);
    cuMemsetD32_v2, cuMemsetD32Async(to: Address, value: u32, count: usize)
        => fill(to, 0, value, [count, 1]);
    cuMemsetD2D8_v2, cuMemsetD2D8Async(
        to: Address, pitch: usize, value: u8, width: usize, height: usize
    ) => fill(to, pitch, value, [width, height]);
    cuMemsetD2D16_v2, cuMemsetD2D16Async(
        to: Address, pitch: usize, value: u16, width: usize, height: usize
    ) => fill(to, pitch, value, [width, height]);
    cuMemsetD2D32_v2, cuMemsetD2D32Async(
        to: Address, pitch: usize, value: u32, width: usize, height: usize
    ) => fill(to, pitch, value, [width, height]);
}

forwards! {
    cuMemcpyBatchAsync_v2 = cudaMemcpyBatchAsync(
        to: List<Address>, from: List<Address>, sizes: List<usize>, count: usize,
        attributes: List<CopyAttributes>, firsts: List<usize>, runs: usize, stream: Handle);
    cuMemcpy3DBatchAsync_v2
        = cudaMemcpy3DBatchAsync(count: usize, copies: List<BoxCopy>, flags: u64, stream: Handle);
}
