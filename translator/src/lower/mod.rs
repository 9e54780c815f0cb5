//! Makes the IR legal and fast OpenCL. `pipeline.rs` lists the passes, which lie in these folders.

mod abi;
mod arithmetic;
mod extract;
mod legalize;
mod memory;
mod optimize;
mod options;
mod pipeline;
mod program;
mod quirks;
mod runner;
mod signature;
mod simt;
mod spell;

pub use options::{Options, Plan, Without};
pub use pipeline::pass_names;
pub use program::{Program, Wording};
pub use signature::Signature;
pub use spell::{ALIASING_PREFIX, SOFT_DOUBLE};

use crate::analysis::call_chain;
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::profile::Profile;
use std::collections::BTreeSet;

type Result<T> = std::result::Result<T, Vec<Diagnostic>>;

/// Lowers some of a module's kernels, by index. With `last`, it stops after the pass of that name.
pub fn lower(
    module: &Module,
    kernels: &[usize],
    options: &Options,
    plan: Plan,
    last: Option<&str>,
) -> Result<Program> {
    let (_, program) = runner::run(Program::new(module, kernels, options), &[plan], last).remove(0);
    let program = program.and_then(|it| arithmetic::check_precision(&it).map(|()| it));
    program.map_err(|errors| explain(module, kernels, errors))
}

/// Lowers a kernel by each of some plans, in their order, and shares the passes that they agree on.
/// It leaves out a plan that the kernel has no need of, such as software doubles where it has none.
/// Several profiles must all have sub-groups, and their plans differ only in arithmetic.
pub fn lower_each(
    module: &Module,
    kernel: usize,
    options: &Options,
    profiles: &[&'static Profile],
    plans: &[Plan],
) -> Vec<(Plan, Result<Program>)> {
    let program = Program::new(module, &[kernel], &Options { profile: profiles[0], ..*options });
    let programs = match profiles {
        [_] => runner::run(program, plans, None),
        _ => runner::run_in_dialects(program, plans, profiles),
    }
    .into_iter();
    programs.map(|(plan, it)| (plan, it.map_err(|it| explain(module, &[kernel], it)))).collect()
}

fn explain(module: &Module, kernels: &[usize], errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // The copies of a function repeat its errors.
    let mut seen = BTreeSet::new();
    let errors = errors.into_iter().filter(|error| seen.insert((error.pos, error.message.clone())));
    errors.map(|error| call_chain::explain(module, kernels, error)).collect()
}
