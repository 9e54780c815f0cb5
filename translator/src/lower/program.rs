//! Some kernels on their way through the passes, and what is known of them at the end.

use super::memory::permit_aliasing::Aliasing;
use super::memory::spaces::Facts;
use super::simt::schedule::Schedule;
use super::{Options, Signature, extract};
use crate::analysis::synchronization::Synchronization;
use crate::analysis::uniformity::Findings;
use crate::front::token::Pos;
use crate::helpers::{self, Helper};
use crate::ir::*;
use culantro_runtime::Feature;
use culantro_runtime::manifest::{Message, Numerics, Source};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Program {
    /// In the end its functions are those that the kernels reach, callees first.
    pub module: Module,
    pub options: Options,
    /// One for each kernel.
    pub signatures: Vec<Signature>,
    /// Each after those that it uses.
    pub helpers: Vec<Arc<Helper>>,
    /// The registers that reach helpers as parameters, and the names of those.
    pub passed_registers: Vec<(Intrinsic, &'static str)>,
    /// Macros and the like, which stand before everything else.
    pub preludes: Vec<&'static str>,
    /// What stands before each kernel, on lines of its own.
    pub kernel_attributes: &'static str,
    /// Lines that end the definitions of records.
    pub extra_members: FxHashMap<TypeId, String>,
    /// Whether its functions must not be `static`.
    pub exports_functions: bool,
    /// Whether the shim must leave its integer arguments unknown to the driver.
    pub keeps_integers_unknown: bool,
    pub aliasing: Aliasing,
    /// Each with the token that it comes from.
    pub messages: Vec<(Pos, Message)>,
    pub arithmetic: Arithmetic,
    pub wording: Wording,
    pub(super) notes: Notes,
}

/// What a text for people has in place of bare numbers.
#[derive(Clone, Default)]
pub struct Wording {
    /// The macros and enumerators that it defines at file scope, each after those that it uses.
    pub constants: Vec<GlobalId>,
    /// The lengths of arrays and the labels of cases: by function, formula's token and value.
    pub integers: FxHashMap<(Option<FunctionId>, Pos, i128), Expr>,
}

/// What a program asks of a device's arithmetic, and what it supplies itself.
#[derive(Clone, Default)]
pub struct Arithmetic {
    /// Its doubles are 64-bit integers by another name.
    pub stores_doubles_as_bits: bool,
    pub(super) computes_doubles: bool,
    pub(super) corrects_division: bool,
    /// Its results rest on how the device rounds division and square roots.
    pub(super) divides: bool,
    /// The calls of functions of doubles that compute in float.
    pub(super) in_float: Vec<(Pos, Intrinsic)>,
}

/// What one pass leaves for a later one.
#[derive(Clone, Default)]
pub(super) struct Notes {
    pub hidden: Hidden,
    /// These three have an entry for each kernel.
    pub schedules: Vec<Schedule>,
    pub spaces: Rc<Vec<Facts>>,
    pub segment_tables: Vec<Option<GlobalId>>,
    pub kernels_with_grid_barriers: Vec<usize>,
    /// How threads share memory, if any pass needs to know.
    pub traffic: Option<Rc<Findings>>,
    /// The functions that synchronise, as they were before their operations were isolated.
    pub originals: Vec<(FunctionId, Function)>,
    pub sync: Rc<Synchronization>,
    pub divergence: Rc<Findings>,
}

/// The globals that come from the host.
#[derive(Clone, Default)]
pub(super) struct Hidden {
    /// The index of each among the manifest's variables.
    pub variables: FxHashMap<GlobalId, u32>,
    /// The device log, and the launch's tag in it.
    pub log_buffer: Option<GlobalId>,
    pub log_tag: Option<GlobalId>,
    /// Those of cooperative launches. An array is a buffer, and any other a number.
    pub arguments: FxHashMap<GlobalId, Source>,
}

impl Program {
    pub(super) fn new(source: &Module, kernels: &[usize], options: &Options) -> Self {
        let (module, variables) = extract::run(source, kernels);
        let signatures = module.kernels.iter().map(|it| Signature::new(&module, it)).collect();
        let notes = Notes { hidden: Hidden { variables, ..<_>::default() }, ..<_>::default() };
        Self { module, options: *options, signatures, notes, ..Self::default() }
    }

    /// The capabilities that a device must have to run it.
    pub fn needs(&self) -> Vec<String> {
        let own = [
            self.options.profile.capability(),
            self.uses_fp64().then_some(Feature::Fp64.name()),
            self.arithmetic.divides.then_some(Feature::RoundedDivision.name()),
        ];
        let of_helpers = self.helpers.iter().flat_map(|it| it.needs.iter().copied());
        let needs: BTreeSet<&str> = own.into_iter().flatten().chain(of_helpers).collect();
        needs.into_iter().map(str::to_owned).collect()
    }

    pub fn calls(&self, intrinsic: Intrinsic) -> bool {
        self.helpers.iter().any(|it| it.intrinsic == intrinsic)
    }

    pub fn takes_images(&self) -> bool {
        self.calls(helpers::function("texture_has_image"))
    }

    pub fn has_barriers(&self) -> bool {
        self.helpers.iter().any(|it| it.has_barrier)
    }

    pub fn has_thread_loops(&self) -> bool {
        self.signatures.iter().any(|it| it.thread_loops.is_some())
    }

    pub fn numerics(&self) -> Numerics {
        let Arithmetic { computes_doubles, corrects_division, in_float, .. } = &self.arithmetic;
        let in_float: BTreeSet<&str> = in_float.iter().map(|it| helpers::c_name(it.1)).collect();
        Numerics {
            keeps_denormals: !self.options.flushes_denormals && self.module.uses(Type::Float),
            soft_doubles: *computes_doubles,
            soft_division: *corrects_division,
            in_float: in_float.into_iter().map(str::to_owned).collect(),
        }
    }

    /// Whether its own code, helpers aside, has the device's doubles.
    pub fn uses_fp64(&self) -> bool {
        !self.arithmetic.stores_doubles_as_bits && self.module.uses(Type::Double)
    }
}
