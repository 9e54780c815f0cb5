//! Checks the library's markers, and what is read off its texts.

use super::library::LIBRARY;
use super::*;

#[test]
fn every_helper_resolves_to_a_definition_of_its_name() {
    for (name, variants) in LIBRARY.iter() {
        assert!(variants.iter().all(|it| it.effects == variants[0].effects), "effects of {name}");
        let spaces = vec![Space::Local; variants[0].pointer_count()];
        let helpers: Vec<Helper> =
            Target::ALL.into_iter().filter_map(|target| resolve(name, target, &spaces)).collect();
        assert!(!helpers.is_empty(), "{name} resolves on no target");
        for helper in helpers {
            assert!(identifiers(&helper.text).any(|word| word == helper.name), "{name}");
            assert!(!helper.text.contains('$'), "{name} keeps a placeholder");
            assert!(is_reserved(&helper.name), "{name}");
        }
    }
}

#[test]
fn portable_helpers_hold_no_vendor_code() {
    for (name, variants) in LIBRARY.iter() {
        let spaces = vec![Space::Local; variants[0].pointer_count()];
        let needs = resolve(name, Target::Portable, &spaces).unwrap_or_default().needs;
        assert!(!needs.contains(&"nvidia"), "{name}");
    }
}

#[test]
fn every_helper_with_doubles_has_a_substitute_without() {
    let needs_fp64 = |name: &str| {
        let spaces = vec![Space::Local; LIBRARY[name][0].pointer_count()];
        resolve(name, Target::Portable, &spaces).is_some_and(|it| it.needs.contains(&"fp64"))
    };
    let inner = ["is_negative_double"];
    for name in LIBRARY.keys().filter(|name| needs_fp64(name) && !inner.contains(&name.as_str())) {
        assert!(computes_in_double(name), "{name}");
        let (Substitute::Exact(helper) | Substitute::InFloat { helper, .. }) =
            without_fp64(name).unwrap_or_else(|| panic!("{name} has no substitute"));
        assert!(!needs_fp64(&helper), "{helper}");
        assert_eq!(effects(&helper), effects(name), "{helper}");
    }
}

#[test]
fn unknown_names_and_impossible_spaces_do_not_resolve() {
    assert_eq!(resolve("sqrtf", Target::Portable, &[]), None);
    assert_eq!(effects("sqrtf"), None);
    assert_eq!(resolve("atomic_add", Target::Portable, &[Space::Private]), None);
    assert_eq!(resolve("atomic_add_float", Target::Nvidia, &[Space::Constant]), None);
    assert_eq!(resolve("atomic_add_float", Target::Nvidia, &[]), None);
    assert_eq!(resolve("frexp", Target::Portable, &[Space::Constant]), None);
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
    let helper = resolve("fp16_atomic_add", Target::Portable, &[Space::Local]).unwrap();
    let uses: Vec<&str> = helper.uses.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(helper.name, "fp16_atomic_add_local");
    assert_eq!(
        uses,
        ["atomic_cmpxchg_ushort_local", "fp16_from_float_rn", "fp16_to_float", "fp16_add"]
    );
    let needs = |target| resolve("atomic_add_double", target, &[Space::Global]).unwrap().needs;
    assert_eq!(needs(Target::Portable), ["fp64", "int64-atomics"]);
    assert_eq!(needs(Target::Nvidia), ["fp64", "nvidia"]);
}
