//! The shape of a launch, and the limits that CUDA and the device put on it. OpenCL's own checks
//! will not do: it takes an empty grid, and its drivers differ in what they say of a large block.

use std::sync::atomic::Ordering;

use super::Kernel;
use super::arguments::local_bytes;
use crate::discovery::{DeviceInfo, DevicePath};
use crate::error::{Code, Error, Result};
use crate::manifest::KernelManifest;

/// The limits of compute capability 8.0.
const GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const BLOCK: [u32; 3] = [1024, 1024, 64];
const BLOCK_THREADS: u32 = 1024;
const USUAL_SHARED: usize = 48 << 10;

/// NVIDIA's driver takes a few bytes of the local memory that it reports, to align what is dynamic.
const KEPT_BY_NVIDIA: usize = 1024;

/// What stands between `<<<` and `>>>`, bar the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The blocks along each axis.
    pub grid: [u32; 3],
    /// A block's threads along each axis.
    pub block: [u32; 3],
    /// The size of `extern __shared__` memory.
    pub shared_bytes: usize,
}

/// CUDA's `dim3`: a size along three axes. Made from fewer numbers, it is 1 along the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Dim3(pub [u32; 3]);

impl From<u32> for Dim3 {
    fn from(x: u32) -> Dim3 {
        Dim3([x, 1, 1])
    }
}

impl From<[u32; 2]> for Dim3 {
    fn from([x, y]: [u32; 2]) -> Dim3 {
        Dim3([x, y, 1])
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from(sizes: [u32; 3]) -> Dim3 {
        Dim3(sizes)
    }
}

impl Launch {
    /// A launch with no dynamic shared memory.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Launch {
        Launch { grid: grid.into().0, block: block.into().0, shared_bytes: 0 }
    }

    /// The same launch, with this much dynamic shared memory.
    pub fn shared(self, shared_bytes: usize) -> Launch {
        Launch { shared_bytes, ..self }
    }

    pub(super) fn blocks(self) -> u64 {
        self.grid.into_iter().map(u64::from).product()
    }

    pub(super) fn threads(self) -> u64 {
        self.block.into_iter().map(u64::from).product()
    }

    /// OpenCL's global and local sizes.
    pub(super) fn range(self) -> [[usize; 3]; 2] {
        let local = self.block.map(|size| size as usize);
        [[0, 1, 2].map(|axis| self.grid[axis] as usize * local[axis]), local]
    }
}

/// What a device allows a launch: the lesser of its own limits and CUDA's.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most blocks along each axis.
    pub grid: [u32; 3],
    /// The most threads along each axis of a block.
    pub block: [u32; 3],
    /// The most threads in a block.
    pub block_threads: u32,
    /// The shared memory that a block may use without asking for more.
    pub usual_shared: usize,
    /// The shared memory that it may ask for.
    pub most_shared: usize,
    /// The threads that a compute unit can hold.
    pub unit_threads: u32,
    /// The blocks that a compute unit is known to run side by side, if they are small enough.
    pub unit_blocks: u32,
}

impl DeviceInfo {
    /// What it allows a launch.
    pub fn limits(&self) -> Limits {
        let own = &self.properties;
        let block_threads = own.max_group_threads.min(BLOCK_THREADS as usize) as u32;
        let is_nvidia = self.path == DevicePath::Nvidia;
        let kept = if own.capability.is_some() { KEPT_BY_NVIDIA } else { 0 };
        let most_shared = own.local_memory.saturating_sub(kept);
        Limits {
            grid: GRID,
            block: [0, 1, 2].map(|axis| own.max_group_shape[axis].min(BLOCK[axis] as usize) as u32),
            block_threads,
            usual_shared: most_shared.min(USUAL_SHARED),
            most_shared,
            unit_threads: if is_nvidia { 2048 } else { block_threads },
            unit_blocks: if is_nvidia { 16 } else { 1 },
        }
    }
}

pub(super) fn usual_dynamic_shared(manifest: &KernelManifest) -> usize {
    USUAL_SHARED.saturating_sub(manifest.static_shared_bytes as usize)
}

fn fits(sizes: [u32; 3], most: [u32; 3]) -> bool {
    sizes.into_iter().zip(most).all(|(size, most)| (1..=most).contains(&size))
}

impl Kernel {
    /// The most threads that a block of it may have.
    pub fn max_block_threads(&self) -> u32 {
        self.declared_block_threads().min(self.device().info().limits().block_threads)
    }

    /// The most dynamic shared memory that a launch may ask for.
    pub fn max_dynamic_shared(&self) -> usize {
        self.max_dynamic_shared.load(Ordering::Relaxed)
    }

    /// Changes [`Kernel::max_dynamic_shared`].
    pub fn set_max_dynamic_shared(&self, bytes: usize) -> Result<()> {
        self.check_local_memory(bytes, Code::InvalidValue)?;
        self.max_dynamic_shared.store(bytes, Ordering::Relaxed);
        Ok(())
    }

    /// How many such blocks a compute unit runs side by side. OpenCL does not tell a kernel's
    /// registers, so this takes it that each thread has as many as the largest block allows.
    pub fn blocks_per_unit(&self, threads: u32, shared_bytes: usize) -> u32 {
        let limits = self.device().info().limits();
        if threads > self.max_block_threads() || shared_bytes > self.max_dynamic_shared() {
            return 0;
        }
        let launch = Launch::new(1, threads).shared(shared_bytes);
        let local = self.manifest.static_shared_bytes as usize + self.added_local_bytes(launch);
        let by_memory =
            self.device().info().properties.local_memory.checked_div(local).unwrap_or(usize::MAX);
        let by_threads = (limits.block_threads / threads.max(1).next_multiple_of(32)).max(1);
        by_memory.min(by_threads.min(limits.unit_blocks) as usize) as u32
    }

    /// Checks a launch's shape. Since CUDA 13, a bad one is an invalid value.
    pub fn validate(&self, launch: Launch) -> Result<()> {
        let is_valid_in_cuda = fits(launch.grid, GRID)
            && fits(launch.block, BLOCK)
            && launch.threads() <= u64::from(self.declared_block_threads())
            && launch.shared_bytes <= self.max_dynamic_shared();
        if !is_valid_in_cuda {
            return Err(Code::InvalidValue.into());
        }
        let limits = self.device().info().limits();
        if !fits(launch.block, limits.block) || launch.threads() > u64::from(limits.block_threads) {
            return Err(self.explain(Code::LaunchOutOfResources.into()));
        }
        self.check_local_memory(self.added_local_bytes(launch), Code::LaunchOutOfResources)
    }

    /// Many programs never check a launch. One that NVIDIA's runtime might have run must not
    /// fail in silence.
    pub(super) fn explain(&self, error: Error) -> Error {
        if error.code() != Code::LaunchOutOfResources {
            return error;
        }
        error.code().because(format!(
            "a block of `{}` needs more threads, registers or shared memory than {} has",
            self.manifest.cuda_name,
            self.device().info().name
        ))
    }

    fn declared_block_threads(&self) -> u32 {
        self.manifest.max_block_threads.map_or(BLOCK_THREADS, |bound| bound.min(BLOCK_THREADS))
    }

    fn added_local_bytes(&self, launch: Launch) -> usize {
        self.manifest.arguments.iter().map(|argument| local_bytes(&argument.source, launch)).sum()
    }

    fn check_local_memory(&self, added: usize, code: Code) -> Result<()> {
        let needed = added.saturating_add(self.manifest.static_shared_bytes as usize);
        let DeviceInfo { name, properties, .. } = self.device().info();
        if needed <= properties.local_memory {
            return Ok(());
        }
        Err(code.because(format!(
            "`{}` needs {needed} bytes of shared memory, and {name} has {}",
            self.manifest.cuda_name, properties.local_memory
        )))
    }
}
