//! Finds the kernels of which the shim may have one work-group run several blocks, one after another.
//!
//! The shim does that by giving `blockIdx.x` another meaning in the kernel's own body. So the
//! functions that read it get it as a parameter.

use super::pass_down_indices::{self, BLOCK_INDICES};
use crate::analysis::code_size::Sizes;
use crate::helpers;
use crate::ir::*;
use crate::lower::Program;
use crate::profile::Profile;
use culantro_runtime::manifest::Source;

/// A kernel of more expressions gains little, and its copies would be slow to build.
const LARGEST_KERNEL: u64 = 4000;

pub fn run(program: &mut Program) {
    let ([kernel], [signature]) = (&program.module.kernels[..], &program.signatures[..]) else {
        return;
    };
    let module = &program.module;
    let is_merged = signature.shared.is_empty()
        && signature.sources.iter().all(is_same_for_all_blocks)
        && module
            .live_functions()
            .into_iter()
            .all(|it| runs_alone(&module.functions[it], program.options.profile))
        && Sizes::new(module, kernel.function).of(kernel.function) <= LARGEST_KERNEL;
    if is_merged {
        program.signatures[0].can_merge_blocks = true;
        let uint = program.module.basics().uint;
        pass_down_indices::run_as(program, &[BLOCK_INDICES[0]], uint);
    }
}

fn is_same_for_all_blocks(source: &Source) -> bool {
    use Source::*;
    matches!(
        source,
        Bytes { .. }
            | Buffer { .. }
            | BufferOffset { .. }
            | Variable { .. }
            | VariableAddress { .. }
            | ParameterBlock
            | HeapBuffer { .. }
            | HeapBase { .. }
    )
}

/// Whether a thread neither meets another nor asks where it runs, so that any order of them will do.
fn runs_alone(function: &Function, profile: &Profile) -> bool {
    let mut is_alone = true;
    each_stmt(&function.body, &mut |it| is_alone &= !matches!(it.kind, StmtKind::Asm(_)));
    function.each_expr(&mut |expr| {
        if let ExprKind::Builtin(name, arguments) = &expr.kind {
            let Effects { synchronizes, is_volatile, .. } = name.effects();
            let helper = || helpers::resolve(*name, profile, &[]);
            let hides_index =
                arguments.is_empty() && helper().is_some_and(|it| it.reads(BLOCK_INDICES[0].0));
            is_alone &= !hides_index && (name.is_atomic() || !(synchronizes || is_volatile));
        }
    });
    is_alone
}
