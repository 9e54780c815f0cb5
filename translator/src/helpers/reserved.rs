//! The names that OpenCL C, its implementations and our helpers keep for themselves.
//!
//! The lists cover every version of the language, since drivers declare more than 1.2's names.

use super::library;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

const KEYWORDS: &str = "
    asm auto bool break case char const continue default do double else enum extern false float for
    goto if inline int long register restrict return short signed sizeof static struct switch true
    typedef typeof union unsigned void volatile while
    complex constant generic global half imaginary kernel local main pipe private quad read_only
    read_write uniform vec_step write_only
    uchar ushort uint ulong ulonglong size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t
    clk_event_t clk_profiling_info kernel_enqueue_flags_t ndrange_t queue_t reserve_id_t
    dev_image_t dev_sampler_t memory_order memory_scope";

const MACROS: &str = "
    CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX
    INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX MAXFLOAT HUGE_VAL HUGE_VALF INFINITY NAN NULL
    FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF FP_ILOGB0 FP_ILOGBNAN ATOMIC_FLAG_INIT ATOMIC_VAR_INIT
    CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 CL_VERSION_3_0 MAX_WORK_DIM
    kernel_exec CLANG_MAJOR IMG_RO_AQ IMG_RW_AQ IMG_WO_AQ INTTYPE linux unix";

/// Each follows `FLT_`, `DBL_` and `HALF_` in a macro's name.
const FLOAT_LIMITS: &str =
    "DIG EPSILON MANT_DIG MAX MAX_10_EXP MAX_EXP MIN MIN_10_EXP MIN_EXP RADIX";

/// Each is a macro's name as it is, and with `_F` and `_H`.
const CONSTANTS: &str = "
    M_1_PI M_2_PI M_2_SQRTPI M_E M_LN10 M_LN2 M_LOG10E M_LOG2E M_PI M_PI_2 M_PI_4 M_SQRT1_2 M_SQRT2";

const FUNCTIONS: &str = "
    acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos cosh
    cospi erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb
    ldexp lgamma lgamma_r log log10 log1p log2 logb mad maxmag minmag modf nan nextafter pow pown
    powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma
    trunc abs abs_diff add_sat clamp clz ctz hadd mad24 mad_hi mad_sat max min mul24 mul_hi popcount
    rhadd rotate sub_sat upsample bit_reverse bitfield_extract_signed bitfield_extract_unsigned
    bitfield_insert degrees mix radians sign smoothstep step cross distance dot dot_acc_sat
    fast_distance fast_length fast_normalize length normalize all any bitselect isequal isfinite
    isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal
    isordered isunordered select signbit shuffle shuffle2 printf prefetch barrier mem_fence
    read_mem_fence write_mem_fence async_work_group_copy async_work_group_strided_copy
    wait_group_events get_work_dim get_global_size get_global_id get_global_offset
    get_global_linear_id get_local_size get_local_id get_local_linear_id get_enqueued_local_size
    get_num_groups get_group_id get_num_sub_groups get_enqueued_num_sub_groups
    get_max_sub_group_size get_fence to_global to_local to_private enqueue_kernel enqueue_marker
    get_default_queue retain_event release_event create_user_event is_valid_event
    set_user_event_status capture_event_profiling_info read_pipe write_pipe reserve_read_pipe
    reserve_write_pipe commit_read_pipe commit_write_pipe is_valid_reserve_id
    memcpy memmove memset";

/// Each follows `half_` and `native_` in a function's name.
const APPROXIMATE: &str = "cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan";

/// Each follows `atom_`, `atomic_` and `atomic_fetch_`, with and without `_explicit`.
const ATOMIC: &str = "
    add and cmpxchg dec inc max min or sub xchg xor init load store exchange compare_exchange_strong
    compare_exchange_weak flag flag_clear flag_test_and_set work_item_fence int uint long ulong half
    float double size_t ptrdiff_t intptr_t uintptr_t";

const SCALARS: &str =
    "bool char uchar short ushort int uint long ulong ulonglong half float double quad";

/// Families that are too large to list, and that extensions add to.
static MACRO_PREFIXES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    words(
        "__ _cl_ cl_ cles_ CL_ CLK_ CULANTRO_ LLVM_ POCL_ image1d_ image2d_ image3d_ memory_order_
        memory_scope_",
    )
});
static FUNCTION_PREFIXES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    words(
        "amd_ arm_ intel_ get_image_ get_kernel_ get_pipe_ get_sub_group_ ndrange_ read_image
        sub_group_ work_group_ write_image",
    )
});

const WIDTHS: [&str; 6] = ["", "2", "3", "4", "8", "16"];
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

static KEYWORDS_AND_MACROS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let families = [
        joined(&[&words(KEYWORDS)]),
        joined(&[&words(MACROS)]),
        joined(&[&words(SCALARS), &WIDTHS]),
        joined(&[&["FLT_", "DBL_", "HALF_"], &words(FLOAT_LIMITS)]),
        joined(&[&words(CONSTANTS), &["", "_F", "_H"]]),
    ];
    families.concat().into_iter().collect()
});

static FUNCTION_NAMES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let families = [
        joined(&[&words(FUNCTIONS)]),
        joined(&[&["half_", "native_"], &words(APPROXIMATE)]),
        joined(&[&["atom_", "atomic_", "atomic_fetch_"], &words(ATOMIC), &["", "_explicit"]]),
        joined(&[&["as_"], &words(SCALARS), &WIDTHS]),
        joined(&[&["as_"], &["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"]]),
        joined(&[&["convert_"], &words(SCALARS), &WIDTHS, &["", "_sat"], &ROUNDINGS]),
        joined(&[&["vload", "vstore"], &["", "_half", "a_half"], &WIDTHS, &ROUNDINGS]),
    ];
    families.concat().into_iter().collect()
});

/// Whether a function, variable or type of the output must not have this name.
///
/// A reserved name becomes free with `_`, or with `_` and some number, at its end.
pub fn is_reserved(identifier: &str) -> bool {
    is_reserved_for_fields(identifier)
        || FUNCTION_NAMES.contains(identifier)
        || is_in_family(identifier, &FUNCTION_PREFIXES)
        || library::instance_named(identifier).is_some()
}

/// Whether a field or a label must not have this name. Unlike a variable, it hides no function.
pub fn is_reserved_for_fields(identifier: &str) -> bool {
    KEYWORDS_AND_MACROS.contains(identifier) || is_in_family(identifier, &MACRO_PREFIXES)
}

fn is_in_family(identifier: &str, prefixes: &[&str]) -> bool {
    let stem = identifier.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_renamed = stem.ends_with('_') && !stem.ends_with("__");
    let is_c_reserved =
        identifier.strip_prefix('_').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let has_prefix = prefixes.iter().any(|prefix| identifier.starts_with(prefix));
    (is_c_reserved || has_prefix) && !is_renamed
}

fn words(list: &str) -> Vec<&str> {
    list.split_whitespace().collect()
}

/// Every name made of one part from each list.
fn joined(lists: &[&[&str]]) -> Vec<String> {
    lists.iter().fold(vec![String::new()], |heads, parts| {
        heads
            .iter()
            .flat_map(|head| parts.iter().map(move |part| format!("{head}{part}")))
            .collect()
    })
}
