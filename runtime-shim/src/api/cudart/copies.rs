//! Copies and fills. Each call has a form that waits and a form that takes a stream.

use super::{Out, status};
use crate::core::{Address, Completion, Extent, Strided};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::work::Work;
use crate::state::{arrays, contexts, streams};

keep_linked!();

/// `cudaPitchedPtr`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PitchedPointer {
    pub address: Address,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

/// One end of a `cudaMemcpy3DParms`.
#[repr(C)]
struct End3D {
    array: Handle,
    position: [usize; 3],
    pointer: PitchedPointer,
}

/// `cudaMemcpy3DParms`.
#[repr(C)]
pub struct Copy3D {
    from: End3D,
    to: End3D,
    extent: Extent,
    kind: u32,
}

/// `cudaMemcpy3DPeerParms`.
#[repr(C)]
struct PeerCopy3D {
    from: End3D,
    from_device: i32,
    to: End3D,
    to_device: i32,
    extent: Extent,
}

impl End3D {
    fn of(Strided { address, pitch, slice_pitch }: Strided, extent: Extent) -> End3D {
        let height = slice_pitch.checked_div(pitch).unwrap_or(0).max(extent.height);
        let pointer = PitchedPointer { address, pitch, width: extent.width, height };
        End3D { array: Handle::NULL, position: [0; 3], pointer }
    }

    /// The size of its array's texels. It is an array or memory, and never both.
    fn texel_bytes(&self) -> Result<Option<usize>> {
        let is_array = self.array != Handle::NULL;
        require(is_array == (self.pointer.address == Address(0)))?;
        is_array.then(|| Ok(arrays::find(self.array)?.format.texel_bytes())).transpose()
    }

    fn holding(&self, extent: Extent) -> Result<Strided> {
        let Some(texel_bytes) = self.texel_bytes()? else {
            return Ok(self.pointer.at(self.position));
        };
        let [x, y, z] = self.position;
        arrays::find(self.array)?.part([x.saturating_mul(texel_bytes), y, z], extent)
    }
}

impl Copy3D {
    /// A description that gives the same copy.
    pub fn between(to: Strided, from: Strided, extent: Extent, kind: u32) -> Copy3D {
        Copy3D { from: End3D::of(from, extent), to: End3D::of(to, extent), extent, kind }
    }
}

impl PitchedPointer {
    fn at(self, [x, y, z]: [usize; 3]) -> Strided {
        let slice_pitch = self.pitch.saturating_mul(self.height);
        let steps = [x, y.saturating_mul(self.pitch), z.saturating_mul(slice_pitch)];
        let address = Address(steps.into_iter().fold(self.address.0, usize::saturating_add));
        Strided { address, pitch: self.pitch, slice_pitch }
    }
}

pub fn rows(address: Address, pitch: usize) -> Strided {
    Strided { address, pitch, slice_pitch: 0 }
}

/// As in CUDA, the addresses decide the direction. The kind only makes it an error to call memory
/// the device's that is not.
pub fn copy(to: Strided, from: Strided, extent: Extent, kind: u32) -> Result<Work> {
    if kind > cudaMemcpyDefault {
        return Err(Code::InvalidMemcpyDirection.into());
    }
    if to.pitch < extent.width || from.pitch < extent.width {
        return Err(Code::InvalidPitchValue.into());
    }
    let claims = [(to, cudaMemcpyHostToDevice), (from, cudaMemcpyDeviceToHost)];
    for (end, claim) in claims.into_iter().filter(|_| !extent.is_empty()) {
        let is_claimed = kind == claim || kind == cudaMemcpyDeviceToDevice;
        require(!is_claimed || contexts::owner(end.address).is_some())?;
    }
    Ok(Work::Copy { to, from, extent, kind })
}

/// An array is never the host's.
pub fn check_direction(to_array: bool, from_array: bool, kind: u32) -> Result<()> {
    let to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
    let from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
    if to_array && to_host || from_array && from_host {
        return Err(Code::InvalidMemcpyDirection.into());
    }
    Ok(())
}

pub fn copy_1d(to: Address, from: Address, size: usize, kind: u32) -> Result<Work> {
    copy(rows(to, size), rows(from, size), Extent::linear(size), kind)
}

pub fn copy_3d(described: Option<&Copy3D>) -> Result<Work> {
    let Copy3D { from, to, extent, kind } = described.ok_or(Code::InvalidValue)?;
    copy_box(to, from, *extent, *kind)
}

/// If an array takes part, the width counts its texels.
fn copy_box(to: &End3D, from: &End3D, extent: Extent, kind: u32) -> Result<Work> {
    let (to_texel, from_texel) = (to.texel_bytes()?, from.texel_bytes()?);
    require(to_texel.zip(from_texel).is_none_or(|(to, from)| to == from))?;
    check_direction(to_texel.is_some(), from_texel.is_some(), kind)?;
    let width = extent.width.saturating_mul(to_texel.or(from_texel).unwrap_or(1));
    let extent = Extent { width, ..extent };
    copy(to.holding(extent)?, from.holding(extent)?, extent, kind)
}

fn copy_3d_peer(described: Option<&PeerCopy3D>) -> Result<Work> {
    let it = described.ok_or(Code::InvalidValue)?;
    contexts::slot(it.to_device).and(contexts::slot(it.from_device))?;
    copy_box(&it.to, &it.from, it.extent, cudaMemcpyDeviceToDevice)
}

fn copy_peer(to: (Address, i32), from: (Address, i32), size: usize) -> Result<Work> {
    contexts::slot(to.1).and(contexts::slot(from.1))?;
    copy_1d(to.0, from.0, size, cudaMemcpyDeviceToDevice)
}

/// The address of some bytes of a variable. The kinds are the one given, and the one that would
/// suit the host's memory.
fn in_symbol(symbol: Address, offset: usize, size: usize, kinds: [u32; 2]) -> Result<Address> {
    in_variable(contexts::current()?.loaded.variable(symbol)?, offset, size, kinds)
}

fn in_variable(
    (start, whole): (Address, usize),
    offset: usize,
    size: usize,
    [kind, with_host]: [u32; 2],
) -> Result<Address> {
    require(offset.checked_add(size).is_some_and(|end| end <= whole))?;
    let is_possible = [with_host, cudaMemcpyDeviceToDevice, cudaMemcpyDefault].contains(&kind);
    is_possible.then_some(Address(start.0 + offset)).ok_or(Code::InvalidMemcpyDirection.into())
}

pub fn copy_to_symbol(
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    kind: u32,
) -> Result<Work> {
    copy_1d(in_symbol(symbol, offset, size, [kind, cudaMemcpyHostToDevice])?, from, size, kind)
}

pub fn copy_from_symbol(
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    kind: u32,
) -> Result<Work> {
    copy_1d(to, in_symbol(symbol, offset, size, [kind, cudaMemcpyDeviceToHost])?, size, kind)
}

fn fill(to: Strided, byte: i32, extent: Extent) -> Result<Work> {
    Ok(Work::Fill { to, extent, value: byte as u32, size: 1 })
}

/// Defines a call, and its form that takes a stream, from an expression that describes its work.
macro_rules! transfers {
    ($($($call:ident),+ ($($parameters:tt)*) => $work:expr;)*) => {
        $(transfers!(@forms [$($call)+] ($($parameters)*) $work);)*
    };
    (@forms [$waiting:ident] ($($name:ident: $type:ty),*) $work:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $waiting($($name: $type),*) -> Code {
            // SAFETY: the program vouches for its addresses.
            status(|| unsafe { streams::for_work(Handle::NULL)?.submit($work?, Completion::Wait) })
        }
    };
    (@forms [$waiting:ident $streamed:ident] $parameters:tt $work:expr) => {
        transfers!(@forms [$waiting] $parameters $work);
        transfers!(@streamed $streamed $parameters $work);
    };
    (@streamed $streamed:ident ($($name:ident: $type:ty),*) $work:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $streamed($($name: $type,)* stream: Handle) -> Code {
            // SAFETY: the program vouches for its addresses.
            status(|| unsafe { streams::for_work(stream)?.submit($work?, Completion::Async) })
        }
    };
}
pub(super) use transfers;

transfers! {
    cudaMemcpy, cudaMemcpyAsync(to: Address, from: Address, size: usize, kind: u32)
        => copy_1d(to, from, size, kind);

    cudaMemcpy2D, cudaMemcpy2DAsync(
        to: Address, to_pitch: usize, from: Address, from_pitch: usize,
        width: usize, height: usize, kind: u32
    ) => copy(rows(to, to_pitch), rows(from, from_pitch), Extent { width, height, depth: 1 }, kind);

    cudaMemcpy3D, cudaMemcpy3DAsync(described: Option<&Copy3D>) => copy_3d(described);

    cudaMemcpy3DPeer, cudaMemcpy3DPeerAsync(described: Option<&PeerCopy3D>)
        => copy_3d_peer(described);

    cudaMemcpyPeer, cudaMemcpyPeerAsync(
        to: Address, to_device: i32, from: Address, from_device: i32, size: usize
    ) => copy_peer((to, to_device), (from, from_device), size);

    cudaMemcpyFromSymbol, cudaMemcpyFromSymbolAsync(
        to: Address, symbol: Address, size: usize, offset: usize, kind: u32
    ) => copy_from_symbol(to, symbol, size, offset, kind);

    cudaMemset, cudaMemsetAsync(to: Address, byte: i32, size: usize)
        => fill(rows(to, size), byte, Extent::linear(size));

    cudaMemset2D, cudaMemset2DAsync(
        to: Address, pitch: usize, byte: i32, width: usize, height: usize
    ) => fill(rows(to, pitch), byte, Extent { width, height, depth: 1 });

    cudaMemset3D, cudaMemset3DAsync(to: PitchedPointer, byte: i32, extent: Extent)
        => fill(to.at([0; 3]), byte, extent);
}

transfers!(@streamed cudaMemcpyToSymbolAsync
    (symbol: Address, from: Address, size: usize, offset: usize, kind: u32)
    copy_to_symbol(symbol, from, size, offset, kind));

/// Of all writes to a variable, only this one can leave its value known.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaMemcpyToSymbol(
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    kind: u32,
) -> Code {
    status(|| {
        let stream = streams::for_work(Handle::NULL)?;
        let (module, index) = contexts::current()?.loaded.find_variable(symbol)?;
        let kinds = [kind, cudaMemcpyHostToDevice];
        let to = in_variable(module.watched_variable(index)?, offset, size, kinds)?;
        // SAFETY: the program vouches for its address.
        let copied = unsafe { stream.submit(copy_1d(to, from, size, kind)?, Completion::Wait) };
        if copied.is_ok() && size > 0 && contexts::owner(from).is_none() {
            // SAFETY: it is pageable memory, which the copy has just read.
            let bytes = unsafe { std::slice::from_raw_parts(from.0 as *const u8, size) };
            module.known_values().write(index, offset, bytes);
        } else {
            module.known_values().forget(index);
        }
        copied
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetSymbolAddress(pointer: Out<Address>, symbol: Address) -> Code {
    status(|| pointer.put(contexts::current()?.loaded.variable(symbol)?.0))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetSymbolSize(size: Out<usize>, symbol: Address) -> Code {
    status(|| size.put(contexts::current()?.loaded.variable(symbol)?.1))
}
