//! What is asked of the passes.

use crate::profile::Profile;
use crate::target::Form;

/// How deep device functions may recurse, unless the user says otherwise.
const DEFAULT_RECURSION_DEPTH: u32 = 64;

/// What any pass may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub profile: &'static Profile,
    /// Whether the text has the macros through which the shim specialises a kernel.
    pub hooks: bool,
    /// Whether the text says which line of CUDA each statement comes from.
    pub marks_lines: bool,
    /// Whether the text is for people: it keeps the source's wording, and its lines are wrapped.
    pub is_readable: bool,
    pub fast_math: bool,
    /// Whether denormal floats count as zero, as under `-ftz=true`.
    pub flushes_denormals: bool,
    /// Whether `a * b + c` may round once, as under `-fmad=true`.
    pub fuse: bool,
    /// How many calls of a recursive function may be under way in one thread.
    pub recursion_depth: u32,
    /// Whether, without fp64, `exp` and its kin may compute in float.
    pub double_maths_in_float: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            profile: &Profile::PORTABLE,
            hooks: false,
            marks_lines: false,
            is_readable: false,
            fast_math: false,
            flushes_denormals: false,
            fuse: true,
            recursion_depth: DEFAULT_RECURSION_DEPTH,
            double_maths_in_float: false,
        }
    }
}

/// Which of a kernel's versions to make. It only chooses passes, and no pass reads it, so two plans
/// can share all the work before the first pass that they differ on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub form: Form,
    /// Whether dynamic shared memory is declared, with the size of all of NVIDIA's local memory.
    pub fills_local_memory: bool,
    pub without: Without,
}

/// What a device lacks, and a text must supply in software.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Without {
    /// Doubles.
    pub fp64: bool,
    /// Correctly rounded division and square roots of floats.
    pub rounded_division: bool,
}
