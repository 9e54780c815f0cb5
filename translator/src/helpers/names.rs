//! The name of each intrinsic: in `culantro_builtin("name")`, in the `.cl` files, and in the output.

use super::library::LIBRARY;
use crate::ir::{Axis, Barrier, Exchange, FenceScope, Intrinsic, OpenCl, Reduction, Register};
use crate::ir::{Shuffle, Word};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

const SINGLE: &[(Intrinsic, &str)] = &[
    (Intrinsic::Barrier(Barrier::Block), "block_barrier"),
    (Intrinsic::Barrier(Barrier::Grid), "grid_barrier"),
    (Intrinsic::Barrier(Barrier::Tile), "tile_barrier"),
    (Intrinsic::Barrier(Barrier::Warp), "warp_barrier"),
    (Intrinsic::Barrier(Barrier::Lockstep), "warp_lockstep"),
    (Intrinsic::Barrier(Barrier::Closing), "closing_barrier"),
    (Intrinsic::Barrier(Barrier::Group), "group_barrier"),
    (Intrinsic::Barrier(Barrier::ThreadLoop), "loop_lockstep"),
    (Intrinsic::Exchange(Exchange::Ballot), "warp_ballot"),
    (Intrinsic::Exchange(Exchange::Match), "warp_match"),
    (Intrinsic::Exchange(Exchange::Reduce(Reduction::Add)), "warp_redux_add"),
    (Intrinsic::Exchange(Exchange::Reduce(Reduction::Max)), "warp_redux_max"),
    (Intrinsic::Exchange(Exchange::Reduce(Reduction::Or)), "warp_redux_or"),
    (Intrinsic::Exchange(Exchange::Reduce(Reduction::Xor)), "warp_redux_xor"),
    (Intrinsic::Exchange(Exchange::ActiveMask), "warp_active_mask"),
    (Intrinsic::Exchange(Exchange::Poll), "warp_poll"),
    (Intrinsic::Exchange(Exchange::CountVotes), "block_vote_count"),
    (Intrinsic::Exchange(Exchange::AnyVote), "block_vote_any"),
    (Intrinsic::Exchange(Exchange::NamedBarrier), "block_named_barrier"),
    (Intrinsic::Exchange(Exchange::NamedArrival), "block_named_arrival"),
    (Intrinsic::Exchange(Exchange::GatherBallots), "block_gather_ballots"),
    (Intrinsic::Exchange(Exchange::SumVotes), "block_total"),
    (Intrinsic::ConvergedLanes, "converged_lanes"),
    (Intrinsic::Fence(FenceScope::Block), "threadfence_block"),
    (Intrinsic::Fence(FenceScope::Device), "threadfence"),
    (Intrinsic::Fence(FenceScope::System), "threadfence_system"),
    (Intrinsic::Sleep, "nanosleep"),
    (Intrinsic::AtomicAddFloat, "atomic_add_float"),
    (Intrinsic::AtomicAddDouble, "atomic_add_double"),
    (Intrinsic::IsConstantEvaluated, "is_constant_evaluated"),
    (Intrinsic::HasHardwareWarps, "has_hardware_warps"),
    (Intrinsic::CooperativeSize(Axis::X), "cooperative_size_x"),
    (Intrinsic::Printf, "printf"),
    (Intrinsic::AssertFail, "assert_fail"),
    (Intrinsic::Trap, "trap"),
    (Intrinsic::StackOverflow, "stack_overflow"),
    (Intrinsic::HasStalled, "log_has_stalled"),
    (Intrinsic::Stall, "stall"),
    (Intrinsic::StopThread, "stop_thread"),
    (Intrinsic::AtOffset, "AT_OFFSET"),
    (Intrinsic::EachThread, "FOR_EACH_THREAD"),
    (Intrinsic::ThreadsRemain, "threads_remain"),
    (Intrinsic::LogFault, "log_fault"),
    (Intrinsic::FlushForDriver, "flushed"),
    (Intrinsic::Flush, "flush_denormal"),
    (Intrinsic::GenericAddress, "generic_address"),
    (Intrinsic::HiddenZero, "hidden_zero"),
    (Intrinsic::UnknownZero, "unknown_zero"),
];

const REGISTERS: [(Register, &str); 4] = [
    (Register::ThreadIdx, "threadIdx"),
    (Register::BlockIdx, "blockIdx"),
    (Register::BlockDim, "blockDim"),
    (Register::GridDim, "gridDim"),
];
const AXES: [(Axis, &str); 3] = [(Axis::X, "x"), (Axis::Y, "y"), (Axis::Z, "z")];
const SHUFFLES: [(Shuffle, &str); 4] =
    [(Shuffle::Index, ""), (Shuffle::Up, "_up"), (Shuffle::Down, "_down"), (Shuffle::Xor, "_xor")];
const WORDS: [(Word, &str); 3] = [(Word::Int, "int"), (Word::Uint, "uint"), (Word::Float, "float")];

static NAMES: LazyLock<FxHashMap<Intrinsic, String>> = LazyLock::new(|| {
    let opencl = OpenCl::ALL.iter().map(|&(function, name)| (function.into(), name));
    let single = SINGLE.iter().copied().chain(opencl).map(|(it, name)| (it, name.to_owned()));
    let registers = REGISTERS.into_iter().flat_map(|(register, name)| {
        AXES.map(|(axis, end)| (Intrinsic::Register(register, axis), format!("{name}_{end}")))
    });
    let shuffles = SHUFFLES.into_iter().flat_map(|(mode, middle)| {
        WORDS.map(|(word, end)| {
            (Exchange::Shuffle(mode, word).into(), format!("warp_shuffle{middle}_{end}"))
        })
    });
    single.chain(registers).chain(shuffles).collect()
});

/// The intrinsic of this name, if there is one.
pub fn find(name: &str) -> Option<Intrinsic> {
    static BY_NAME: LazyLock<FxHashMap<&str, Intrinsic>> =
        LazyLock::new(|| NAMES.iter().map(|(it, name)| (name.as_str(), *it)).collect());
    let in_library = || Some(Intrinsic::Library(&LIBRARY.get(name)?.declaration));
    BY_NAME.get(name).copied().or_else(in_library)
}

/// A function that our own `.cl` files are known to define.
pub fn function(name: &str) -> Intrinsic {
    find(name).unwrap_or_else(|| unreachable!("no helper is called `{name}`"))
}

/// Empty for one that neither a header nor the output ever names.
pub fn name(intrinsic: Intrinsic) -> &'static str {
    match intrinsic {
        Intrinsic::Library(declaration) => &declaration.name,
        _ => NAMES.get(&intrinsic).map_or("", String::as_str),
    }
}
