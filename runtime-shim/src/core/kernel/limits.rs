//! The shape of a launch, and the limits that CUDA puts on it. OpenCL's own checks
//! will not do: it takes an empty grid, and its drivers differ in what they say of a large block.

use std::sync::atomic::Ordering;

use super::Kernel;
use super::cooperation::{has_grid_counter, saved_block_bytes};
use super::fitting::local_memory;
use super::host_memory::has_waits;
use crate::core::discovery::DeviceInfo;
use crate::error::{Code, Error, Result};
use crate::manifest::KernelManifest;
use crate::opencl::DeviceKind;

/// The limits of compute capability 8.0.
const GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const BLOCK: [u32; 3] = [1024, 1024, 64];
pub(super) const BLOCK_THREADS: u32 = 1024;
const USUAL_SHARED: usize = 48 << 10;
/// The most that any of NVIDIA's GPUs lets a block ask for.
const MOST_SHARED: usize = 227 << 10;

/// The threads and blocks in a compute unit of a GPU that does not say, as in NVIDIA's and AMD's.
const USUAL_UNIT: (u32, u32) = (2048, 16);

/// What stands between `<<<` and `>>>`, bar the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The blocks along each axis.
    pub grid: [u32; 3],
    /// A block's threads along each axis.
    pub block: [u32; 3],
    /// The size of `extern __shared__` memory.
    pub shared_bytes: usize,
    /// Whether its blocks may wait for one another with `grid.sync()`.
    pub is_cooperative: bool,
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
        Launch {
            grid: grid.into().0,
            block: block.into().0,
            shared_bytes: 0,
            is_cooperative: false,
        }
    }

    /// The same launch, with this much dynamic shared memory.
    pub fn shared(self, shared_bytes: usize) -> Launch {
        Launch { shared_bytes, ..self }
    }

    /// The same launch, as `cudaLaunchCooperativeKernel` makes it.
    pub fn cooperative(self) -> Launch {
        Launch { is_cooperative: true, ..self }
    }

    pub(super) fn blocks(self) -> u64 {
        self.grid.into_iter().map(u64::from).product()
    }

    pub(super) fn threads(self) -> u64 {
        self.block.into_iter().map(u64::from).product()
    }

    /// The same launch, with one thread for all those that a lowering cannot tell apart.
    pub(super) fn without_redundant_threads(self, manifest: &KernelManifest) -> Launch {
        let is_redundant = manifest.thread_loops.map_or([false; 3], |it| it.twins_along);
        let block = [0, 1, 2].map(|axis| if is_redundant[axis] { 1 } else { self.block[axis] });
        Launch { block, ..self }
    }

    /// OpenCL's global and local sizes, if a block runs as a row of `group` work-items or as
    /// itself.
    pub(super) fn range(self, group: Option<u32>) -> [[usize; 3]; 2] {
        let local = group.map_or(self.block, |items| [items, 1, 1]).map(|size| size as usize);
        [[0, 1, 2].map(|axis| self.grid[axis] as usize * local[axis]), local]
    }
}

/// What a device allows a launch. Where its own limits are below CUDA's, a slower lowering runs.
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
    /// The blocks that a compute unit runs side by side, if they are small enough.
    pub unit_blocks: u32,
}

impl DeviceInfo {
    /// What it allows a launch.
    pub fn limits(&self) -> Limits {
        let (unit_threads, unit_blocks) = match (self.tuned(), self.properties.unit_threads) {
            (Some(tuned), _) => (tuned.unit_threads, tuned.unit_blocks),
            _ if self.kind != DeviceKind::Gpu => (BLOCK_THREADS, 1),
            (_, threads) => (threads.unwrap_or(USUAL_UNIT.0).max(BLOCK_THREADS), USUAL_UNIT.1),
        };
        Limits {
            grid: GRID,
            block: BLOCK,
            block_threads: BLOCK_THREADS,
            usual_shared: USUAL_SHARED,
            most_shared: self.properties.local_memory.max(MOST_SHARED),
            unit_threads,
            unit_blocks,
        }
    }
}

pub(super) fn usual_dynamic_shared(manifest: &KernelManifest) -> usize {
    USUAL_SHARED.saturating_sub(manifest.static_shared_bytes as usize)
}

/// What is wrong with the size of a grid or of a block along some axis.
fn misfit(what: &str, units: &str, sizes: [u32; 3], most: [u32; 3]) -> Option<String> {
    let axis = (0..3).find(|&axis| !(1..=most[axis]).contains(&sizes[axis]))?;
    let (size, most, axis) = (sizes[axis], most[axis], ["x", "y", "z"][axis]);
    Some(match size {
        0 => format!("its {what} is empty: it has 0 {units} along {axis}"),
        _ => format!("its {what} has {size} {units} along {axis}, and the most is {most}"),
    })
}

impl Kernel {
    /// The most threads that a block of it may have.
    pub fn max_block_threads(&self) -> u32 {
        self.manifest.max_block_threads.map_or(BLOCK_THREADS, |bound| bound.min(BLOCK_THREADS))
    }

    /// The most dynamic shared memory that a launch may ask for.
    pub fn max_dynamic_shared(&self) -> usize {
        self.max_dynamic_shared.load(Ordering::Relaxed)
    }

    /// Changes [`Kernel::max_dynamic_shared`].
    pub fn set_max_dynamic_shared(&self, bytes: usize) -> Result<()> {
        let needed = bytes.saturating_add(self.manifest.static_shared_bytes as usize);
        let (name, most) = (&self.manifest.cuda_name, self.device().info().limits().most_shared);
        if needed > most {
            return Err(Code::InvalidValue.because(format!(
                "`{name}` cannot have {needed} bytes of shared memory: the most is {most}"
            )));
        }
        self.max_dynamic_shared.store(bytes, Ordering::Relaxed);
        Ok(())
    }

    /// How many such blocks a compute unit runs side by side. OpenCL does not tell a kernel's
    /// registers. On a tuned path this takes it that each thread has as many as the largest block
    /// allows. Elsewhere it takes them to be few, unless blocks may wait for one another.
    pub fn blocks_per_unit(&self, threads: u32, shared_bytes: usize) -> u32 {
        let (info, limits) = (self.device().info(), self.device().info().limits());
        if threads > self.max_block_threads() || shared_bytes > self.max_dynamic_shared() {
            return 0;
        }
        let launch = Launch::new(1, threads).shared(shared_bytes);
        let local = local_memory(&self.manifest, launch);
        let by_memory = info.properties.local_memory.checked_div(local).unwrap_or(usize::MAX);
        let held = match info.tuned() {
            _ if saved_block_bytes(&self.manifest, launch).is_some() => threads,
            // Its registers are limited so that this is certain.
            _ if has_grid_counter(&self.manifest) => self.max_block_threads(),
            Some(_) => limits.block_threads,
            None if has_waits(&self.manifest) => threads,
            None => limits.unit_threads,
        };
        let by_threads = (held / threads.max(1).next_multiple_of(32)).max(1);
        by_memory.clamp(1, by_threads.min(limits.unit_blocks) as usize) as u32
    }

    /// Checks a launch's shape. Since CUDA 13, a bad one is an invalid value.
    pub fn validate(&self, launch: Launch) -> Result<()> {
        let fault = misfit("grid", "blocks", launch.grid, GRID)
            .or_else(|| misfit("block", "threads", launch.block, BLOCK))
            .or_else(|| self.excess(launch));
        if let Some(fault) = fault {
            let name = &self.manifest.cuda_name;
            return Err(Code::InvalidValue.because(format!("cannot launch `{name}`: {fault}")));
        }
        if launch.is_cooperative { self.check_residence(launch) } else { Ok(()) }
    }

    /// What a block asks for that this kernel cannot have.
    fn excess(&self, launch: Launch) -> Option<String> {
        let (threads, most) = (launch.threads(), self.max_block_threads());
        if threads > u64::from(most) {
            let limit =
                if most < BLOCK_THREADS { "its `__launch_bounds__` allow" } else { "the most is" };
            return Some(format!("its block has {threads} threads, and {limit} {most}"));
        }
        let (bytes, most) = (launch.shared_bytes, self.max_dynamic_shared());
        (bytes > most).then(|| {
            format!(
                "it asks for {bytes} bytes of dynamic shared memory, and its limit is {most}, which \
                 `cudaFuncSetAttribute` changes, or `set_max_dynamic_shared` in Rust"
            )
        })
    }

    /// Many programs never check a launch. One that NVIDIA's runtime might have run must not
    /// fail in silence.
    pub(super) fn lack_of_thread_loops(&self) -> Error {
        Code::NotSupported.because(format!(
            "CULANTRO_THREAD_LOOPS is `always`, but `{}` has no form with loops over threads that \
             {} can run",
            self.manifest.cuda_name,
            self.device().info().name
        ))
    }

    pub(super) fn lack_of_room(&self) -> Error {
        Code::LaunchOutOfResources.because(format!(
            "a block of `{}` needs more threads, registers, or private or shared memory than {} has",
            self.manifest.cuda_name,
            self.device().info().name
        ))
    }
}
