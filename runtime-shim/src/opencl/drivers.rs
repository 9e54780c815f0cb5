//! All that the runtime knows of particular drivers: what each can do, what it gets wrong, and which
//! text it gets. Other code reads the fields of a [`Driver`], and never asks which one it is.

use super::platform::{DeviceKind, Properties};

/// One row of [`DRIVERS`].
#[derive(Debug)]
pub struct Driver {
    is_of: fn(&Properties) -> bool,
    /// Its own text and fast paths, which `CULANTRO_PORTABLE` turns off.
    pub tuned: Option<Tuned>,
    /// The targets whose texts its GPUs try, best first. The self-test has the last word.
    pub targets: &'static [&'static str],
    /// Its name, if it gets plain code wrong in ways that cannot be worked round.
    pub refused_as: Option<&'static str>,

    /// Whether two threads may call it at once.
    pub is_thread_safe: bool,
    /// Whether commands run inside the calls that flush or wait, on the caller's thread.
    pub runs_on_caller: bool,
    /// Whether a kernel starts only once its queue is flushed. A needless flush costs time.
    pub needs_flush: bool,
    /// Whether `clFinish` waits for the commands that have been flushed.
    pub finish_waits: bool,
    /// Whether it counts the rows before a rectangle in 32 bits.
    pub has_32_bit_origins: bool,
    /// Whether it lists only the devices in `CUDA_VISIBLE_DEVICES`.
    pub applies_visible_devices: bool,
    /// The flag with which an allocation may have any size, or 0.
    pub large_allocation_flag: u64,
    /// The most work-items along one axis of a launch.
    pub max_global_size: usize,

    /// Whether it tells how many work-items a built kernel really allows.
    pub reports_kernel_limits: bool,
    /// Whether one work-item should run a whole block, where the device is a CPU.
    pub gains_by_thread_loops: bool,
    /// Whether it copies all that follows a barrier which may be skipped, and so takes minutes to
    /// build a large kernel with many.
    pub copies_barrier_tails: bool,
    /// Whether it gets some kernels with barriers wrong, unless a group is one work-item.
    pub miscompiles_barriers: bool,
    /// Whether the private memory of a whole group lies on one thread's stack.
    pub keeps_group_on_stack: bool,
    /// The local memory that it takes for itself, where some is sized at launch.
    pub local_memory_padding: usize,

    /// Whether it caches what it builds, and compiles a kernel once more to give its binary.
    pub rebuilds_for_binary: bool,
    /// Whether `-cl-denorms-are-zero` has any effect.
    pub can_flush_denormals: bool,
    /// Options for every build.
    pub build_options: &'static [&'static str],
    /// One more for a kernel that has barriers, and no sub-groups.
    pub barrier_option: Option<&'static str>,
    /// An option with which it gives wrong answers.
    pub refused_option: Option<&'static str>,
    /// The option that limits a work-item's registers, up to its number.
    pub register_option: Option<&'static str>,
    /// What a text that has doubles and calls `fmod` must start with.
    pub fmod_correction: Option<&'static str>,
    /// Variables that its compiler must find in the environment, unless the user has set them.
    pub environment: &'static [(&'static str, &'static str)],
}

/// What a driver gets when it runs more than portable OpenCL.
#[derive(Debug)]
pub struct Tuned {
    /// As `culantro devices` shows it.
    pub title: &'static str,
    /// The need that marks the lowerings which are written for it.
    pub text: &'static str,
    /// The extension through which kernels reach pinned memory at the host's addresses.
    pub zero_copy_extension: Option<&'static str>,
    /// Whether several threads copy pageable memory faster than it does.
    pub gains_by_staging: bool,
    /// Whether its images are filtered to the same bits as CUDA's textures.
    pub filters_as_cuda: bool,
    /// Whether kernels that wait for one another make progress as in CUDA, and so need no limit.
    pub waits_end: bool,
    /// The threads that a compute unit holds, and the blocks that it is known to run side by side.
    pub unit_threads: u32,
    pub unit_blocks: u32,
}

/// A driver that keeps to the specification, and of which nothing else is known.
pub const UNKNOWN: Driver = Driver {
    is_of: |_| true,
    tuned: None,
    targets: &["subgroups"],
    refused_as: None,
    is_thread_safe: true,
    runs_on_caller: false,
    needs_flush: true,
    finish_waits: true,
    has_32_bit_origins: false,
    applies_visible_devices: false,
    large_allocation_flag: 0,
    max_global_size: usize::MAX,
    reports_kernel_limits: true,
    gains_by_thread_loops: true,
    copies_barrier_tails: false,
    miscompiles_barriers: false,
    keeps_group_on_stack: false,
    local_memory_padding: 0,
    rebuilds_for_binary: false,
    can_flush_denormals: true,
    build_options: &[],
    barrier_option: None,
    refused_option: None,
    register_option: None,
    fmod_correction: None,
    environment: &[],
};

/// The first row that matches a device is its driver.
static DRIVERS: [Driver; 10] =
    [NVIDIA, ROCM, INTEL_GPU, POCL_7, POCL_CPU, INTEL_CPU, RUSTICL_22, RUSTICL, OCLGRIND, UNKNOWN];

pub const NVIDIA: Driver = Driver {
    is_of: |it| it.vendor == 0x10de && it.platform.contains("NVIDIA"),
    tuned: Some(Tuned {
        title: "tuned NVIDIA",
        text: "nvidia",
        zero_copy_extension: Some("cl_nv_create_buffer"),
        gains_by_staging: true,
        filters_as_cuda: true,
        waits_end: true,
        unit_threads: 2048,
        unit_blocks: 16,
    }),
    targets: &[],
    needs_flush: false,
    has_32_bit_origins: true,
    applies_visible_devices: true,
    // It says 256 of every kernel.
    reports_kernel_limits: false,
    local_memory_padding: 16,
    // Of `cl_nv_compiler_options`.
    register_option: Some("-cl-nv-maxrregcount="),
    ..UNKNOWN
};

/// AMD's.
const ROCM: Driver = Driver {
    is_of: |it| it.platform == "AMD Accelerated Parallel Processing" && it.kind == DeviceKind::Gpu,
    targets: &["amd", "subgroups"],
    max_global_size: u32::MAX as usize,
    ..UNKNOWN
};

const INTEL_GPU: Driver = Driver {
    is_of: |it| it.platform.starts_with("Intel(R) OpenCL") && it.kind == DeviceKind::Gpu,
    targets: &["intel", "subgroups"],
    // `CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL`.
    large_allocation_flag: 1 << 23,
    // Otherwise it counts the offset into a buffer in 32 bits.
    build_options: &["-cl-intel-greater-than-4GB-buffer-required"],
    ..UNKNOWN
};

const POCL_CPU: Driver = Driver {
    is_of: |it| it.platform == "Portable Computing Language" && it.kind == DeviceKind::Cpu,
    copies_barrier_tails: true,
    keeps_group_on_stack: true,
    rebuilds_for_binary: true,
    ..UNKNOWN
};

const POCL_7: Driver = Driver {
    is_of: |it| (POCL_CPU.is_of)(it) && it.version.contains("PoCL 7."),
    // Two optimisations. The first loads a value again after a barrier, though memory may have
    // changed. The second puts barriers in the loops of kernels that have none, and gets a group of
    // one work-item wrong. No build option turns them off.
    environment: &[("POCL_PREGION_VALUE_REMAT", "0"), ("POCL_FORCE_PARALLEL_OUTER_LOOP", "0")],
    // It ends the life of a private array in all work-items, once the first is done with it. Its
    // other method, `cbs`, is no cure: that shares an array which is reached through a pointer.
    miscompiles_barriers: true,
    // It then inlines nothing into a kernel, and `get_group_id` and its kin work only there.
    refused_option: Some("-cl-opt-disable"),
    ..POCL_CPU
};

const INTEL_CPU: Driver = Driver {
    is_of: |it| it.platform.starts_with("Intel(R) OpenCL") && it.kind == DeviceKind::Cpu,
    fmod_correction: Some(include_str!("intel_cpu.cl")),
    // The translator's pass `hide-float-classes` says why.
    build_options: &["-D CULANTRO_HIDES_FLOATS"],
    // Across a barrier, it gives every work-item the last one's value of a negated float.
    miscompiles_barriers: true,
    // Its vectoriser gets some kernels with barriers wrong, and crashes on others.
    barrier_option: Some("-D kernel=__attribute__((intel_vec_len_hint(1)))__kernel"),
    // Once it has inlined a function, it may take two pointers to the same memory for distinct.
    environment: &[("CL_CONFIG_LLVM_OPTIONS", "-enable-noalias-to-md-conversion=false")],
    ..UNKNOWN
};

/// Mesa's.
const RUSTICL: Driver = Driver {
    is_of: |it| it.platform == "rusticl",
    finish_waits: false,
    // It says 32 of every kernel.
    reports_kernel_limits: false,
    // Its CPU runs work-items as a GPU does, and cuts short one whose loops go round 65,535 times.
    gains_by_thread_loops: false,
    ..UNKNOWN
};

const RUSTICL_22: Driver = Driver {
    is_of: |it| (RUSTICL.is_of)(it) && it.driver_version().starts_with("22."),
    // A negative `int` that is widened to 64 bits is not below zero.
    refused_as: Some("Mesa's rusticl"),
    ..RUSTICL
};

/// A simulator, which finds data races.
const OCLGRIND: Driver = Driver {
    is_of: |it| it.platform == "Oclgrind",
    is_thread_safe: false,
    runs_on_caller: true,
    // It finds them only between work-items.
    gains_by_thread_loops: false,
    can_flush_denormals: false,
    // Its optimiser makes instructions that it cannot run.
    build_options: &["-cl-opt-disable"],
    ..UNKNOWN
};

pub fn driver_of(device: &Properties) -> &'static Driver {
    DRIVERS.iter().find(|it| (it.is_of)(device)).expect("the last row matches any device")
}
