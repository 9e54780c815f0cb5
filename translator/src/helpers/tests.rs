//! Checks the library's markers, and what is read off its texts.

use super::library::{LIBRARY, identifiers};
use super::*;
use crate::ir::{Axis, Effects, Register};
use crate::target::Target;

const PORTABLE: &Profile = &Profile::PORTABLE;
const NVIDIA: &Profile = &Profile::NVIDIA;

fn in_some_memory(intrinsic: Intrinsic, profile: &Profile) -> Option<Arc<Helper>> {
    let count = LIBRARY[name(intrinsic)].variants[0].pointer_count();
    let mut spaces = [Space::Local, Space::Global].into_iter();
    spaces.find_map(|it| resolve(intrinsic, profile, &vec![it; count]))
}

fn all() -> impl Iterator<Item = Intrinsic> {
    LIBRARY.keys().map(|name| function(name))
}

#[test]
fn a_helper_has_its_effects_in_one_place() {
    for (name, entry) in LIBRARY.iter() {
        let is_plain = matches!(function(name), Intrinsic::Library(_));
        let marked = if is_plain { entry.declaration.effects } else { Effects::default() };
        assert!(entry.variants.iter().all(|it| it.effects == marked), "{name}");
    }
}

#[test]
fn every_helper_resolves_to_a_definition_of_its_name() {
    for intrinsic in all() {
        let helpers = Target::ALL.map(|it| in_some_memory(intrinsic, it.profile()));
        assert!(helpers.iter().any(Option::is_some), "{intrinsic:?} resolves for no profile");
        for helper in helpers.into_iter().flatten() {
            let text = helper.text(Style::default());
            assert!(identifiers(&text).any(|word| word == helper.name), "{text}");
            assert!(!text.contains('$'), "{text}");
            assert!(is_reserved(&helper.name), "{text}");
        }
    }
}

#[test]
fn portable_helpers_hold_no_vendor_code() {
    for helper in all().filter_map(|it| in_some_memory(it, PORTABLE)) {
        assert!(!helper.needs.contains(&"nvidia"), "{}", helper.name);
    }
}

#[test]
fn every_helper_with_doubles_has_a_substitute_without() {
    let needs_fp64 = |it| in_some_memory(it, PORTABLE).is_some_and(|it| it.needs.contains(&"fp64"));
    // Only other helpers call these, or a pass that runs once doubles are softened.
    let inner = [
        "is_negative_double",
        "atomic_add_by_loop_double",
        "accumulate_by_exchanges_double",
        "unclassified_double",
    ]
    .map(function);
    for intrinsic in all().filter(|it| needs_fp64(*it) && !inner.contains(it)) {
        assert!(computes_in_double(intrinsic), "{intrinsic:?}");
        let helper = substitute(intrinsic, Family::Soft).or(substitute(intrinsic, Family::InFloat));
        let helper = helper.unwrap_or_else(|| panic!("{intrinsic:?} has no substitute"));
        assert!(!needs_fp64(helper), "{helper:?}");
        assert_eq!(helper.effects(), intrinsic.effects(), "{helper:?}");
    }
}

#[test]
fn unknown_names_and_impossible_spaces_do_not_resolve() {
    assert_eq!(find("sqrtf"), None);
    assert_eq!(resolve(function("atomic_add"), PORTABLE, &[Space::Private]), None);
    assert_eq!(resolve(Intrinsic::AtomicAddFloat, NVIDIA, &[Space::Constant]), None);
    assert_eq!(resolve(Intrinsic::AtomicAddFloat, NVIDIA, &[]), None);
    assert_eq!(resolve(function("frexp"), PORTABLE, &[Space::Constant]), None);
}

#[test]
fn a_register_can_reach_helpers_as_a_parameter() {
    let register = Intrinsic::Register(Register::ThreadIdx, Axis::X);
    let style = Style { passed: &[(register, "x")], ..Style::default() };
    let text = |name| resolve(function(name), PORTABLE, &[]).unwrap().text(style);
    assert_eq!(text("ptx_register_tid_x"), "uint ptx_register_tid_x(uint x) { return x; }\n");
    assert!(text("lanes_in_warp").contains("rank_in_block(x)"));
    assert_eq!(text("threadIdx_x"), "");
}

#[test]
fn reserved_names_can_be_renamed() {
    for name in ["half", "float3", "convert_int4_sat_rte", "M_PI_F", "CLK_X", "__x", "clamp"] {
        assert!(is_reserved(name), "{name}");
        assert!(!is_reserved(&format!("{name}_")), "{name}_");
        assert!(!is_reserved(&format!("{name}_7")), "{name}_7");
    }
    assert!(is_reserved("length") && !is_reserved_for_fields("length"));
    assert!(!is_reserved("convert_image") && !is_reserved("half_size"));
}

#[test]
fn a_helper_brings_what_it_calls_and_needs() {
    let helper = resolve(function("fp16_atomic_add"), PORTABLE, &[Space::Local]).unwrap();
    let uses: Vec<&str> = helper.uses.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(helper.name, "fp16_atomic_add_local");
    assert_eq!(
        uses,
        ["atomic_cmpxchg_ushort_local", "fp16_from_float_rn", "fp16_to_float", "fp16_add"]
    );
    let needs = |profile| {
        resolve(Intrinsic::AtomicAddDouble, profile, &[Space::Global]).unwrap().needs.clone()
    };
    assert_eq!(needs(PORTABLE), ["fp64", "int64-atomics"]);
    assert_eq!(needs(NVIDIA), ["fp64", "nvidia"]);
}
