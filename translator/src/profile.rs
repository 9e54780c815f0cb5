//! What a text may assume of the device that builds it, and which faults of drivers it works round.

#[derive(Debug, PartialEq, Eq)]
pub struct Profile {
    /// Which variants of the helpers it takes.
    pub dialect: Dialect,
    pub warps: Warps,
    /// Its compiler takes inline PTX.
    pub has_ptx: bool,
    /// It has doubles, rounds division, and converts a float that is out of range, as CUDA does.
    pub has_cuda_arithmetic: bool,
    /// It may be told how to inline. Others must inline whatever has a barrier.
    pub takes_inlining_hints: bool,
    /// The bytes of arguments, and of static local memory, that every such device has room for.
    pub argument_bytes: u64,
    pub local_bytes: u64,
    /// Those of every driver that may build the text.
    pub quirks: &'static [Quirk],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warps {
    /// The device's own are CUDA's.
    Hardware,
    /// Lanes talk through local memory and barriers.
    Emulated,
    /// The same, but for lanes that reach an operation together: those talk within a sub-group.
    SubGroups {
        /// What a kernel must say to get sub-groups of whole warps.
        attribute: &'static str,
    },
}

/// Whose additions to OpenCL C 1.2 a text uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Portable,
    Nvidia,
    Amd,
    Intel,
    /// Khronos's extensions for sub-groups.
    SubGroups,
}

impl Dialect {
    pub const ALL: [Self; 5] =
        [Self::Portable, Self::Nvidia, Self::Amd, Self::Intel, Self::SubGroups];

    /// Its name as a target, in a lowering's needs, and in the markers of helpers.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Nvidia => "nvidia",
            Self::Amd => "amd",
            Self::Intel => "intel",
            Self::SubGroups => "subgroups",
        }
    }
}

/// A fault of a driver. `lower/quirks` has a file for each, which says more.
///
/// A portable text may meet any driver, so it has every workaround for a wrong answer. What those
/// add stands under a macro that only the faulty driver defines, or costs other drivers nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    PoclSkippedBarriers,
    PoclSharedCounters,
    PoclIrreducibleLoops,
    PoclMissedWraps,
    PoclSlowUnrolling,
    PoclRintOfConstants,
    PoclArgumentAlignment,
    PoclSharedArguments,
    PoclLocalsInStaticFunctions,
    NvidiaBoolToFloat,
    NvidiaOddUnrolling,
    NvidiaByteProducts,
    NvidiaAliasedArguments,
    NvidiaLeadingCopies,
    NvidiaPairedHalfConstants,
    NvidiaSplitCopies,
    NvidiaBufferAlignment,
    NvidiaSlowConstants,
    IntelCachedVolatileLoads,
    IntelFloatClasses,
}

impl Profile {
    /// Plain OpenCL C 1.2, for a driver that is not known.
    pub const PORTABLE: Self = Self {
        dialect: Dialect::Portable,
        warps: Warps::Emulated,
        has_ptx: false,
        has_cuda_arithmetic: false,
        takes_inlining_hints: false,
        argument_bytes: 1024,
        local_bytes: 0,
        quirks: &[
            Quirk::PoclSkippedBarriers,
            Quirk::PoclSharedCounters,
            Quirk::PoclIrreducibleLoops,
            Quirk::PoclMissedWraps,
            Quirk::PoclSlowUnrolling,
            Quirk::PoclRintOfConstants,
            Quirk::PoclArgumentAlignment,
            Quirk::PoclSharedArguments,
            Quirk::PoclLocalsInStaticFunctions,
            Quirk::NvidiaBoolToFloat,
            Quirk::NvidiaOddUnrolling,
            Quirk::NvidiaByteProducts,
            Quirk::NvidiaAliasedArguments,
            Quirk::NvidiaLeadingCopies,
            Quirk::IntelCachedVolatileLoads,
            Quirk::IntelFloatClasses,
        ],
    };

    pub const NVIDIA: Self = Self {
        dialect: Dialect::Nvidia,
        warps: Warps::Hardware,
        has_ptx: true,
        has_cuda_arithmetic: true,
        takes_inlining_hints: true,
        argument_bytes: 4096,
        local_bytes: 47 << 10,
        quirks: &[
            Quirk::NvidiaBoolToFloat,
            Quirk::NvidiaOddUnrolling,
            Quirk::NvidiaByteProducts,
            Quirk::NvidiaAliasedArguments,
            Quirk::NvidiaLeadingCopies,
            Quirk::NvidiaPairedHalfConstants,
            Quirk::NvidiaSplitCopies,
            Quirk::NvidiaBufferAlignment,
            Quirk::NvidiaSlowConstants,
        ],
    };

    /// A wavefront holds one warp or two.
    pub const AMD: Self = Self {
        dialect: Dialect::Amd,
        warps: Warps::SubGroups { attribute: "" },
        quirks: &[],
        ..Self::PORTABLE
    };

    pub const INTEL: Self = Self {
        dialect: Dialect::Intel,
        warps: Warps::SubGroups { attribute: "__attribute__((intel_reqd_sub_group_size(32)))\n" },
        quirks: &[Quirk::IntelCachedVolatileLoads, Quirk::IntelFloatClasses],
        ..Self::PORTABLE
    };

    pub const SUB_GROUPS: Self = Self {
        dialect: Dialect::SubGroups,
        warps: Warps::SubGroups {
            attribute: "#ifdef cl_intel_required_subgroup_size\n\
                __attribute__((intel_reqd_sub_group_size(32)))\n#endif\n",
        },
        ..Self::INTEL
    };

    /// The capability that a device must report to be given such a text.
    pub fn capability(&self) -> Option<&'static str> {
        (self.dialect != Dialect::Portable).then(|| self.dialect.name())
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    pub fn emulates_warps(&self) -> bool {
        self.warps != Warps::Hardware
    }
}
