//! Every pass, in order: its name, when it runs, and the rules that hold after it.

use super::abi::{
    self, fill_local_memory, lay_out_records, pass_launch_values, store_bools_as_bytes,
};
use super::arithmetic::{self, flush_denormals, guard_operators};
use super::legalize::{
    asm_addresses, bind_targets, build_pointer_tables, choose_paths, device_log,
};
use super::legalize::{goto_loops, stack_recursion, stop_threads, translate_ptx, zero_unset};
use super::memory::{follow_addresses, keep_rounded_pointers, match_qualifiers};
use super::memory::{measure_offsets, name_matrix_spaces, permit_aliasing, spaces};
use super::optimize::{
    combine_atomics, convert_ifs, drop_empty_parameters, guard_unrolling, merge_copies, simplify,
};
use super::quirks::{intel, nvidia, pocl};
use super::runner::{Pass, fallible, pass};
use super::simt::{
    divergence, emulate, interchange, limit_waits, lockstep, offer_merging, predicate,
};
use super::simt::{resumable, schedule, spill_shared, sub_groups, take_turns, thread_loops};
use super::spell::{
    elide_conversions, keep_qualifiers, melt_wrappers, name_constants, name_ranks, rename,
    resolve_intrinsics,
};
use super::{Options, Plan, Program};
use crate::edit::hoist::hoist;
use crate::ir::verify::{Stage, verify};
use crate::profile::{Quirk, Warps};
use crate::target::Form;

/// The verifier knows no rules for the passes that have no stage.
pub const PIPELINE: &[(Option<Stage>, &[Pass])] = &[
    (Some(Stage::Source), LEGALIZE),
    (Some(Stage::Source), THREADS),
    (None, SPACES),
    (Some(Stage::Source), ARGUMENTS),
    (Some(Stage::Lowered), FORMS),
    (Some(Stage::Lowered), FINISH),
    (None, SPELL),
];

/// The passes before this one do the same for all the profiles that have sub-groups.
pub const FIRST_OF_DIALECTS: &str = "refresh-loads";

/// What OpenCL cannot say at all.
const LEGALIZE: &[Pass] = &[
    fallible("sema", |it| verify(&it.module, Stage::Source)),
    pass("choose-paths", |it| choose_paths::run(&mut it.module, &it.options)),
    pass("simplify", |it| simplify::run(&mut it.module)),
    pass("zero-unset", |it| zero_unset::run(&mut it.module)),
    pass("goto-loops", |it| goto_loops::run(&mut it.module)).when(emulates_warps),
    pass("bind-targets", |it| bind_targets::run(&mut it.module)),
    pass("stack-recursion", |it| stack_recursion::run(&mut it.module, it.options.recursion_depth)),
    pass("merge-copies", |it| merge_copies::run(&mut it.module)),
    pass("drop-empty-parameters", |it| drop_empty_parameters::run(&mut it.module)),
    fallible("translate-ptx", |it| translate_ptx::run(&mut it.module, it.options.profile))
        .when(|options, _| !options.profile.has_ptx),
    fallible("asm-addresses", |it| asm_addresses::run(&mut it.module)),
    pass("choose-schedules", |it| it.notes.schedules = schedule::choose(&it.module))
        .when(emulates_warps),
    pass("limit-waits", |it| limit_waits::run(&mut it.module, it.options.profile)),
    fallible("device-log", device_log::run),
    pass("stop-threads", |it| stop_threads::run(&mut it.module))
        .when(|options, _| !options.profile.has_ptx),
    pass("build-pointer-tables", |it| build_pointer_tables::run(&mut it.module)),
    pass("hoist", hoist_statements),
];

/// Barriers and warps, where the device has no warps. Afterwards all threads reach every barrier.
const THREADS: &[Pass] = &[
    pass("find-traffic", divergence::find_traffic).when(emulates_warps),
    pass("combine-atomics", combine_atomics::run).when(emulates_warps),
    pass("lockstep", lockstep::run).when(emulates_warps),
    pass("find-grid-barriers", take_turns::choose_kernels).when(emulates_warps),
    fallible("resumable", resumable::run).when(emulates_warps),
    pass("take-turns", take_turns::run).when(emulates_warps),
    pass("sub-groups", |it| sub_groups::run(&mut it.module)).when(|options, plan| {
        matches!(options.profile.warps, Warps::SubGroups { .. }) && plan.form == Form::Direct
    }),
    pass("reduce-loops", |it| pocl::reduce_loops::run(&mut it.module))
        .works_round(Quirk::PoclIrreducibleLoops),
    pass("interchange", |it| interchange::run(&mut it.module))
        .when(|options, plan| has_thread_loops(options, plan) && plan.form == Form::Cpu)
        .needed_if(|it| interchange::may_apply(&it.module)),
    pass("isolate", divergence::isolate_operations).when(emulates_warps),
    pass("close-arms", pocl::close_arms::run)
        .when(has_direct_warps)
        .works_round(Quirk::PoclSkippedBarriers),
    pass("find-divergence", divergence::find).when(has_direct_warps),
    pass("find-divergence-for-loops", divergence::find_for_thread_loops).when(has_thread_loops),
    pass("hide-counters", pocl::hide_counters::run).works_round(Quirk::PoclSharedCounters),
    fallible("predicate", predicate::run).when(emulates_warps),
    pass("seal-joins", pocl::seal_joins::run)
        .when(has_direct_warps)
        .works_round(Quirk::PoclSkippedBarriers),
    pass("emulate-warps", |it| emulate::run(&mut it.module)).when(has_direct_warps),
    pass("pass-launch-values", pass_launch_values::run),
    pass("guard-operators", |it| guard_operators::run(&mut it.module, &it.options)),
    pass("flush-denormals", |it| flush_denormals::run(&mut it.module, &it.options))
        .when(|options, _| options.flushes_denormals),
];

/// Where pointers point. Those that are held as numbers are ill typed until the next pass.
const SPACES: &[Pass] = &[
    pass("keep-rounded-pointers", |it| keep_rounded_pointers::run(&mut it.module)),
    pass("permit-aliasing", |it| it.aliasing = permit_aliasing::run(&it.module)),
    fallible("infer-spaces", spaces::run),
];

/// How a kernel follows addresses, and how the host passes them.
const ARGUMENTS: &[Pass] = &[
    fallible("follow-addresses", follow_addresses::run),
    pass("flatten-arguments", abi::pass_arguments),
    pass("merge-specialized", |it| merge_copies::run(&mut it.module)),
    pass("lay-out-records", |it| lay_out_records::run(&mut it.module, &mut it.aliasing)),
    pass("simplify-again", |it| simplify::run(&mut it.module)),
    pass("melt-wrappers", melt_wrappers::run).when(is_readable),
    pass("merge-simplified", |it| merge_copies::run(&mut it.module)),
];

/// The fallbacks, for a device that has too few work-items, too little memory or less arithmetic.
const FORMS: &[Pass] = &[
    pass("hoist-again", hoist_statements),
    pass("alias-indexed-records", |it| it.aliasing.add_indexed_records(&it.module)),
    pass("measure-private-memory", abi::measure_private_memory),
    fallible("thread-loops", thread_loops::run).when(has_thread_loops),
    pass("close-thread-loops", pocl::close_thread_loops::run)
        .when(has_thread_loops)
        .works_round(Quirk::PoclSkippedBarriers),
    fallible("spill-shared", spill_shared::run)
        .when(|_, plan| plan.form == Form::Spilled)
        .needed_if(spill_shared::may_be_needed),
    pass("fill-local-memory", |it| fill_local_memory::run(&mut it.module, &mut it.signatures))
        .when(|_, plan| plan.fills_local_memory)
        .needed_if(fill_local_memory::may_be_needed),
    pass(FIRST_OF_DIALECTS, |it| intel::refresh_loads::run(&mut it.module))
        .works_round(Quirk::IntelCachedVolatileLoads),
    fallible("soften-doubles", arithmetic::soften)
        .when(|_, plan| plan.without.fp64)
        .needed_if(|it| arithmetic::needs_fp64(&it.module)),
    pass("round-division", arithmetic::round)
        .when(|_, plan| plan.without.rounded_division)
        .needed_if(|it| arithmetic::divides(&it.module)),
    pass("note-division", |it| it.arithmetic.divides = arithmetic::divides(&it.module)),
];

/// What depends on the code's last shape.
const FINISH: &[Pass] = &[
    pass("copy-aliased-arguments", |it| nvidia::copy_aliased_arguments::run(&mut it.module))
        .works_round(Quirk::NvidiaAliasedArguments),
    pass("buffer-leading-copies", |it| nvidia::buffer_leading_copies::run(&mut it.module))
        .works_round(Quirk::NvidiaLeadingCopies),
    pass("widen-copies", |it| nvidia::widen_copies::run(&mut it.module))
        .works_round(Quirk::NvidiaSplitCopies),
    pass("name-matrix-spaces", |it| name_matrix_spaces::run(&mut it.module))
        .when(|options, _| options.profile.has_ptx),
    pass("measure-offsets", |it| measure_offsets::run(&mut it.module))
        .when(|options, _| !options.profile.has_ptx),
    fallible("match-qualifiers", |it| match_qualifiers::run(&mut it.module)),
    pass("guard-bool-to-float", |it| nvidia::guard_bool_to_float::run(&mut it.module))
        .works_round(Quirk::NvidiaBoolToFloat),
    pass("even-unrolling", |it| nvidia::even_unrolling::run(&mut it.module))
        .works_round(Quirk::NvidiaOddUnrolling),
    pass("convert-ifs", |it| convert_ifs::run(&mut it.module)),
    pass("hide-byte-factors", |it| nvidia::hide_byte_factors::run(&mut it.module))
        .works_round(Quirk::NvidiaByteProducts),
    pass("copy-changed-arguments", |it| pocl::copy_changed_arguments::run(&mut it.module))
        .works_round(Quirk::PoclSharedArguments),
    pass("hide-wraps", |it| pocl::hide_wraps::run(&mut it.module))
        .works_round(Quirk::PoclMissedWraps),
    // Too many expressions need this for a text that people keep.
    pass("hide-float-classes", |it| intel::hide_float_classes::run(&mut it.module))
        .when(|options, _| options.hooks)
        .works_round(Quirk::IntelFloatClasses),
    pass("limit-unrolling", pocl::limit_unrolling::run).works_round(Quirk::PoclSlowUnrolling),
    pass("guard-unrolling", |it| guard_unrolling::run(&mut it.module))
        .when(|options, _| options.hooks),
    pass("offer-merging", offer_merging::run)
        .when(|options, plan| options.hooks && !has_thread_loops(options, plan)),
    pass("align-buffers", |it| nvidia::align_buffers::run(&mut it.module, &it.signatures))
        .when(|options, _| options.hooks)
        .works_round(Quirk::NvidiaBufferAlignment),
    pass("offer-constants", nvidia::offer_constants::run)
        .when(|options, _| options.hooks)
        .works_round(Quirk::NvidiaSlowConstants),
    pass("keep-qualifiers", keep_qualifiers::run).when(is_readable),
    pass("name-ranks", |it| name_ranks::run(&mut it.module)).when(is_readable),
    fallible("resolve-intrinsics", resolve_intrinsics::run),
    pass("forget-unused-shared", abi::forget_unused_shared),
    pass("keep-integers-unknown", nvidia::keep_integers_unknown::run)
        .works_round(Quirk::NvidiaPairedHalfConstants),
    pass("double-barriers", pocl::double_barriers::run).works_round(Quirk::PoclSkippedBarriers),
    pass("guard-rint", pocl::guard_rint::run).works_round(Quirk::PoclRintOfConstants),
    pass("export-functions", pocl::export_functions::run)
        .works_round(Quirk::PoclLocalsInStaticFunctions),
    fallible("verify", |it| verify(&it.module, Stage::Lowered)),
];

/// How C spells it.
const SPELL: &[Pass] = &[
    pass("name-constants", name_constants::run).when(is_readable),
    pass("elide-conversions", elide_conversions::run),
    pass("store-bools-as-bytes", |it| store_bools_as_bytes::run(&mut it.module)),
    pass("align-arguments", pocl::align_arguments::run).works_round(Quirk::PoclArgumentAlignment),
    pass("rename", rename::run),
];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PIPELINE.iter().flat_map(|(_, passes)| passes.iter().map(|it| it.name))
}

fn hoist_statements(program: &mut Program) {
    program.module.rewrite_functions(hoist);
}

fn is_readable(options: &Options, _: &Plan) -> bool {
    options.is_readable
}

fn emulates_warps(options: &Options, _: &Plan) -> bool {
    options.profile.emulates_warps()
}

/// Whether a work-item runs several threads. A device's own warps need one each.
fn has_thread_loops(options: &Options, plan: &Plan) -> bool {
    options.profile.emulates_warps() && plan.form != Form::Direct
}

fn has_direct_warps(options: &Options, plan: &Plan) -> bool {
    options.profile.emulates_warps() && plan.form == Form::Direct
}
