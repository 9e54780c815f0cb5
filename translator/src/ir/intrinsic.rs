//! The operations that are neither operators nor the program's own functions, and their effects.
//!
//! One that a pass treats specially is a variant here. The rest are [`Intrinsic::Library`], of which
//! a pass knows only what their [`Declaration`] says. `helpers` gives each its name and its text.

use std::fmt;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `threadIdx.x` and its kin.
    Register(Register, Axis),
    Barrier(Barrier),
    Exchange(Exchange),
    /// The mask of a warp operation that names none.
    ConvergedLanes,
    Fence(FenceScope),
    Sleep,
    AtomicAddFloat,
    AtomicAddDouble,
    OpenCl(OpenCl),
    Library(&'static Declaration),

    // Sema or a pass replaces these.
    IsConstantEvaluated,
    HasHardwareWarps,
    Printf,
    AssertFail,
    Trap,
    /// A call has found its private stack full.
    StackOverflow,
    /// Whether a spin loop has gone on too long.
    HasStalled,
    /// Ends such a loop with an error.
    Stall,
    StopThread,
    /// What the recursive call that has just ended gave.
    RecursiveResult,
    /// The address of the thread's carry flag, for PTX.
    CarryAddress,
    /// The place of a thread among those of its work-item, until there is a loop over them.
    ThreadSlot,
    /// The blocks of a cooperative launch along an axis. In any other launch it is 0.
    CooperativeSize(Axis),
    DynamicSharedBytes,
    /// The bytes in which each block waits for its next turn.
    SavedBlockStride,
    /// Where the block's part of the buffer of spilled shared memory starts, as a number.
    SpilledStart,
    /// A pointer as it is held, in whatever space it turns out to have.
    PointerBits,
    /// The pointer with those bits, which is held as the first argument is.
    PointerFromBits,

    // Passes add these.
    /// A buffer, moved on by some bytes. It is a macro, and takes its result's type.
    AtOffset,
    /// The condition of a loop over the threads of a work-item.
    EachThread,
    /// Whether a resumable kernel needs another round, which is the same for all threads.
    ThreadsRemain,
    /// Tells the host that a thread has failed.
    LogFault,
    /// A float, or zero for a denormal one, unless the driver flushes those itself.
    FlushForDriver,
    /// The same, whatever the driver does.
    Flush,
    /// A pointer to shared memory, as inline PTX takes one.
    GenericAddress,
    /// Zeros that PoCL cannot see through: one for each work-item, and one for the group.
    HiddenZero,
    UnknownZero,
    /// An index into a finished program's helpers. By then every call is one, or `AtOffset`.
    Resolved(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Register {
    BlockDim,
    ThreadIdx,
    GridDim,
    BlockIdx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FenceScope {
    Block,
    Device,
    System,
}

/// Threads wait for each other, and pass no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    Block,
    /// Of all the blocks of a cooperative launch.
    Grid,
    /// Of a tile of several warps.
    Tile,
    Warp,
    /// Stands in for the lockstep in which a warp's lanes once ran.
    Lockstep,
    /// Only PoCL needs it, to end code that holds a barrier and may be skipped.
    Closing,
    /// What every barrier becomes between thread loops.
    Group,
    /// Ends a thread loop, and does nothing else.
    ThreadLoop,
}

/// Threads pass values, and so must be told which of them take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    Shuffle(Shuffle, Word),
    Ballot,
    Match,
    Reduce(Reduction),
    ActiveMask,
    /// Lets other threads run, at the top of a loop that may be waiting for them.
    Poll,
    CountVotes,
    /// Keeps a predicated loop going. Between thread loops it may take a condition.
    AnyVote,
    /// PTX's `bar.sync` and `bar.arrive`, with a number and a count. The first also counts votes.
    NamedBarrier,
    NamedArrival,
    /// What a work-item does between thread loops for a ballot, and for a vote of the block.
    GatherBallots,
    SumVotes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Int,
    Uint,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reduction {
    Add,
    Max,
    Or,
    Xor,
}

/// What a call may do besides giving its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// It reads through a pointer argument.
    pub reads: bool,
    /// It writes through a pointer argument.
    pub writes: bool,
    /// It is an atomic, a fence, a barrier, or another way for threads to talk.
    pub synchronizes: bool,
    /// It must run where it stands, as `clock` must.
    pub is_volatile: bool,
    /// Two threads of a block may get different results from equal arguments and memory.
    pub varies: bool,
}

impl Effects {
    const NONE: Self = Self {
        reads: false,
        writes: false,
        synchronizes: false,
        is_volatile: false,
        varies: false,
    };
    const WRITES: Self = Self { writes: true, ..Self::NONE };
    const VOLATILE: Self = Self { is_volatile: true, ..Self::NONE };
    const MEETS: Self = Self { synchronizes: true, ..Self::VOLATILE };
    const LOGS: Self = Self { reads: true, writes: true, ..Self::VOLATILE };
    pub const ATOMIC: Self = Self { reads: true, synchronizes: true, ..Self::WRITES }.varying();

    const fn varying(self) -> Self {
        Self { varies: true, ..self }
    }
}

/// What a function computes, where something other than the printer must know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// An atomic that moves a counter one way.
    Adds,
    Subtracts,
    /// One operation on floats or doubles, with a rounding mode.
    Rounds,
    AbsoluteValue,
    CountsOnes,
    CountsLeadingZeros,
    FindsFirstOne,
    /// An instruction on two halves at once.
    PairedHalves,
    /// It touches no memory that a kernel's pointers reach, but for the text that it copies.
    Logs,
}

/// A function of the helper library. There is one of these for each name.
pub struct Declaration {
    pub name: String,
    pub effects: Effects,
    pub meaning: Option<Meaning>,
}

impl PartialEq for Declaration {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Declaration {}

impl Hash for Declaration {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Declaration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

macro_rules! opencl_functions {
    ($($effects:ident: $($name:ident)*;)*) => {
        /// OpenCL's own functions, whose scalar forms mean what CUDA's do or are guarded by our headers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(non_camel_case_types, reason = "they are OpenCL's names")]
        pub enum OpenCl { $($($name,)*)* }

        impl OpenCl {
            pub const ALL: &[(Self, &str)] = &[$($((Self::$name, stringify!($name)),)*)*];

            fn effects(self) -> Effects {
                match self { $($(Self::$name)|* => Effects::$effects,)* }
            }
        }
    };
}

opencl_functions! {
    NONE: acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2
        expm1 fabs fdim floor fma fmax fmin fmod hypot ldexp lgamma log log10 log1p log2 logb
        nextafter pow pown remainder rint round rsqrt sin sinh sqrt tan tanh tgamma trunc
        isfinite isinf isnan isnormal isunordered islessgreater signbit
        abs abs_diff add_sat clamp clz hadd max min mul_hi popcount rhadd rotate sub_sat
        as_short as_ushort as_int as_uint as_long as_ulong as_float as_double;
    WRITES: frexp modf remquo sincos;
    ATOMIC: atomic_add atomic_sub atomic_xchg atomic_cmpxchg atomic_min atomic_max atomic_and
        atomic_or atomic_xor atom_add atom_sub atom_xchg atom_cmpxchg atom_min atom_max atom_and
        atom_or atom_xor;
}

impl Intrinsic {
    pub fn effects(self) -> Effects {
        use Intrinsic::*;
        match self {
            Register(self::Register::ThreadIdx, _) | HiddenZero => Effects::NONE.varying(),
            Register(..) | AtOffset | FlushForDriver | Flush | GenericAddress | UnknownZero => {
                Effects::NONE
            }
            CooperativeSize(_) | DynamicSharedBytes | SavedBlockStride | SpilledStart => {
                Effects::NONE
            }
            PointerBits | PointerFromBits => Effects::NONE.varying(),
            Barrier(self::Barrier::Closing | self::Barrier::ThreadLoop) => Effects::VOLATILE,
            Barrier(_) => Effects::MEETS,
            Exchange(exchange) => exchange.effects(),
            Fence(_) => Effects { synchronizes: true, ..Effects::NONE },
            AtomicAddFloat | AtomicAddDouble => Effects::ATOMIC,
            OpenCl(function) => function.effects(),
            Library(declaration) => declaration.effects,
            Sleep | StopThread | EachThread | IsConstantEvaluated | HasHardwareWarps => {
                Effects::VOLATILE
            }
            ConvergedLanes | ThreadSlot | RecursiveResult | CarryAddress => {
                Effects::VOLATILE.varying()
            }
            ThreadsRemain => Effects { reads: true, ..Effects::VOLATILE },
            LogFault => Effects::LOGS,
            Printf | AssertFail | Trap | StackOverflow | HasStalled | Stall | Resolved(_) => {
                Effects::LOGS.varying()
            }
        }
    }

    pub fn meaning(self) -> Option<Meaning> {
        use OpenCl::*;
        match self {
            Self::Library(declaration) => declaration.meaning,
            Self::AtomicAddFloat | Self::AtomicAddDouble | Self::OpenCl(atomic_add | atom_add) => {
                Some(Meaning::Adds)
            }
            Self::OpenCl(atomic_sub | atom_sub) => Some(Meaning::Subtracts),
            Self::OpenCl(popcount) => Some(Meaning::CountsOnes),
            Self::OpenCl(clz) => Some(Meaning::CountsLeadingZeros),
            Self::HasStalled | Self::LogFault => Some(Meaning::Logs),
            _ => None,
        }
    }

    /// Whether a call may be dropped, repeated or moved.
    pub fn is_pure(self) -> bool {
        let Effects { reads, writes, synchronizes, is_volatile, .. } = self.effects();
        !(reads || writes || synchronizes || is_volatile)
    }

    /// The clock is read with an atomic too, but it moves on by itself.
    pub fn is_atomic(self) -> bool {
        self.effects() == Effects::ATOMIC
    }

    pub fn is_barrier(self) -> bool {
        matches!(self, Self::Barrier(_))
    }

    pub fn is_exchange(self) -> bool {
        matches!(self, Self::Exchange(_))
    }

    /// Whether it concerns the lanes of one warp.
    pub fn is_warp_operation(self) -> bool {
        use Exchange::*;
        matches!(
            self,
            Self::Barrier(Barrier::Warp | Barrier::Lockstep)
                | Self::Exchange(Shuffle(..) | Ballot | Match | Reduce(_) | ActiveMask | Poll)
        )
    }
}

impl Exchange {
    fn effects(self) -> Effects {
        match self {
            Self::Shuffle(..) | Self::Ballot | Self::Match | Self::Reduce(_) => {
                Effects::MEETS.varying()
            }
            Self::ActiveMask => Effects::VOLATILE.varying(),
            Self::NamedBarrier => Effects::MEETS.varying(),
            Self::CountVotes | Self::NamedArrival => Effects::MEETS,
            Self::Poll | Self::AnyVote => Effects::VOLATILE,
            Self::GatherBallots => Effects::LOGS,
            Self::SumVotes => Effects { synchronizes: true, ..Effects::LOGS },
        }
    }
}

impl From<Barrier> for Intrinsic {
    fn from(barrier: Barrier) -> Self {
        Self::Barrier(barrier)
    }
}

impl From<Exchange> for Intrinsic {
    fn from(exchange: Exchange) -> Self {
        Self::Exchange(exchange)
    }
}

impl From<OpenCl> for Intrinsic {
    fn from(function: OpenCl) -> Self {
        Self::OpenCl(function)
    }
}
