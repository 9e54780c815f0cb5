//! Lets one work-item run several threads of a block, as loops over them between barriers.
//!
//! ```text
//! float own = in[threadIdx.x];        float own[CULANTRO_SLOTS];
//! tile[threadIdx.x] = own;            FOR_EACH_THREAD (slot, x, y, z) {
//! __syncthreads();                        own[slot] = in[x];
//! out[threadIdx.x] = own - tile[0];       tile[x] = own[slot];
//!                                     }
//!                                     group_barrier();
//!                                     FOR_EACH_THREAD (slot, x, y, z) {
//!                                         out[x] = own[slot] - tile[0];
//!                                     }
//! ```
//!
//! A device may allow a group fewer work-items than a block has threads, and a CPU is fastest with
//! one. Predication has made every thread take the control flow around an operation alike, so that
//! stays outside the loops. `macros.cl` defines the macros.

mod exchanges;
mod flatten;
mod heads;
mod keep;
mod split;
mod uniform;

use super::pass_down_indices::{self, THREAD_INDICES};
use crate::analysis::barrier_tails;
use crate::analysis::callees::Callees;
use crate::analysis::redundant_axes;
use crate::analysis::synchronization::Synchronization;
use crate::analysis::uses::{each_expr, root_local};
use crate::diagnostic::Diagnostic;
use crate::edit::editor::Editor;
use crate::ir::*;
use crate::lower::Program;
use crate::lower::optimize::merge_copies;
use crate::lower::signature::Prologue;
use culantro_runtime::manifest::ThreadLoops;

/// PoCL takes five seconds or more to build a direct form that grows past this.
const SLOW_DIRECT_SIZE: u64 = 60_000;

pub fn run(program: &mut Program) -> Result<(), Vec<Diagnostic>> {
    let (module, sync) = (&program.module, Synchronization::new(&program.module));
    let sizes =
        module.kernels.iter().map(|it| barrier_tails::copied_size(module, &sync, it.function));
    let direct_sizes: Vec<u64> = sizes.collect();
    flatten::run(&mut program.module)?;
    pass_down_indices::run(program, THREAD_INDICES);
    let Program { module, signatures, preludes, .. } = program;
    preludes.push(include_str!("macros.cl"));
    let callees = Callees::new(module);
    for ((kernel, signature), direct_size) in
        module.kernels.clone().iter().zip(signatures).zip(direct_sizes)
    {
        let twins_along = redundant_axes::find(module, kernel.function);
        module.rewrite_function(kernel.function, |module, kernel| {
            let gains_on_cpu =
                kernel.body.iter().any(holds_operation) || sums_in_memory(module, &kernel.body);
            let counts = exchanges::run(Prologue::new(module, kernel, signature));
            let uniform = heads::run(module, &callees, kernel, counts);
            let mut editor = Editor::new(module, &mut kernel.locals);
            split::run(&mut editor, &uniform, &mut kernel.body);
            let kept_bytes = keep::run(&mut editor, &mut kernel.body);
            signature.thread_loops = Some(ThreadLoops {
                kept_bytes,
                gains_on_cpu,
                builds_sooner: direct_size > SLOW_DIRECT_SIZE,
                twins_along,
            });
        });
    }
    merge_copies::run(module);
    Ok(())
}

/// This form is built with `restrict` where that holds, which keeps such a sum in a register.
fn sums_in_memory(module: &Module, body: &[Stmt]) -> bool {
    let mut sums = false;
    each_stmt(body, &mut |statement| {
        let StmtKind::Loop(parts) = &statement.kind else { return };
        each_expr(&parts.body, &mut |expr| {
            sums |= matches!(&expr.kind, ExprKind::Compound(_, place, _)
                if root_local(module, place).is_none());
        });
    });
    sums
}

/// For a kernel that calls no function with an operation.
fn holds_operation(statement: &Stmt) -> bool {
    Synchronization::default().holds_operation(statement)
}
