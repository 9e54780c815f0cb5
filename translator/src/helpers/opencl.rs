//! OpenCL's own functions that a builtin may name, and the words that call for an extension.

use super::Effects;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// By effect, the functions whose scalar forms mean what CUDA's do, or that our headers guard.
pub const FUNCTIONS: [(&[&str], &str); 3] = [
    (
        &[],
        "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp
         exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot ldexp lgamma log log10 log1p
         log2 logb nextafter pow pown remainder rint round rsqrt sin sinh sqrt tan tanh
         tgamma trunc isfinite isinf isnan isnormal isunordered islessgreater signbit
         abs abs_diff add_sat clamp clz hadd max min mul_hi popcount rhadd rotate sub_sat
         as_short as_ushort as_int as_uint as_long as_ulong as_float as_double",
    ),
    (&["writes"], "frexp modf remquo sincos"),
    (
        &["atomic"],
        "atomic_add atomic_sub atomic_xchg atomic_cmpxchg atomic_min atomic_max atomic_and
         atomic_or atomic_xor atom_add atom_sub atom_xchg atom_cmpxchg atom_min atom_max atom_and
         atom_or atom_xor",
    ),
];

pub fn effects(name: &str) -> Option<Effects> {
    static WORDS: LazyLock<FxHashMap<&str, &[&str]>> = LazyLock::new(|| {
        FUNCTIONS.iter().flat_map(|row| row.1.split_whitespace().map(|it| (it, row.0))).collect()
    });
    WORDS.get(name)?.iter().try_fold(Effects::default(), |effects, word| effects.with(word))
}

/// Something that not every device has.
pub struct Requirement {
    pub is_implied_by: fn(&str) -> bool,
    /// Its tag in a lowering's `needs`.
    pub capability: &'static str,
    pub extensions: &'static [&'static str],
}

pub const REQUIREMENTS: [Requirement; 6] = [
    Requirement {
        is_implied_by: |word| matches!(word, "warp_match" | "require_sm_70"),
        capability: "sm_70",
        extensions: &[],
    },
    Requirement {
        is_implied_by: |word| word == "require_sm_72",
        capability: "sm_72",
        extensions: &[],
    },
    Requirement {
        is_implied_by: |word| word.starts_with("warp_redux_") || word == "require_sm_80",
        capability: "sm_80",
        extensions: &[],
    },
    Requirement { is_implied_by: |word| word == "asm", capability: "nvidia", extensions: &[] },
    Requirement {
        is_implied_by: |word| matches!(word, "double" | "as_double"),
        capability: "fp64",
        extensions: &["cl_khr_fp64"],
    },
    Requirement {
        is_implied_by: |word| word.starts_with("atom_"),
        capability: "int64-atomics",
        extensions: &["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"],
    },
];
