//! The passes that make the IR legal and fast OpenCL.

pub mod editor;
pub mod hoist_statements;
pub mod translate_ptx;
pub mod uses;
pub mod warps;

use crate::target::Target;

/// How deep device functions may recurse, unless the user says otherwise.
pub const DEFAULT_RECURSION_DEPTH: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub target: Target,
    /// Whether the text has the hooks through which the shim tunes a kernel.
    pub hooks: bool,
    pub fast_math: bool,
    /// Whether `a * b + c` may round once, as under `-fmad=true`.
    pub fuse: bool,
    /// How many calls of a recursive function may be under way in one thread.
    pub recursion_depth: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::Portable,
            hooks: false,
            fast_math: false,
            fuse: true,
            recursion_depth: DEFAULT_RECURSION_DEPTH,
        }
    }
}
