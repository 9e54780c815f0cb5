//! Declares an array in place of a kernel's dynamic shared memory. The runtime gives its length.
//!
//! ```text
//! kernel void k(local int *words) {     kernel void k(void) {
//!                                           local char local_memory[CULANTRO_DYNAMIC_SHARED];
//!                                           local int *words = (local int *)local_memory;
//! ```
//!
//! NVIDIA's driver holds local memory that is sized at launch to under 48 KiB. Such an array may
//! take all that the GPU has.

use crate::ir::*;
use crate::lower::Program;
use crate::lower::Signature;
use culantro_runtime::manifest::Source;

/// The most that CUDA's own types ask for.
const ALIGN: u64 = 128;

pub fn may_be_needed(program: &Program) -> bool {
    program.signatures.iter().any(|it| it.sources.contains(&Source::DynamicShared))
}

pub fn run(module: &mut Module, signatures: &mut [Signature]) {
    for (kernel, signature) in module.kernels.clone().iter().zip(signatures) {
        let Some(index) = signature.sources.iter().position(|it| *it == Source::DynamicShared)
        else {
            continue;
        };
        module.rewrite_function(kernel.function, |module, function| {
            let (pos, Basics { char, int, .. }) = (function.pos, module.basics());
            let whole =
                Global::new("local_memory", pos, module.array_of(char, ALIGN), Storage::Shared);
            let whole = module.globals.add(Global { align: Some(ALIGN), ..whole });
            let first = module.global(pos, whole).index(char, Expr::int(pos, int, 0));
            let pointer = function.parameters.remove(index);
            let start = first.address(module.pointer_to(char, Space::Local));
            let start = start.cast(function.locals[pointer].ty);
            function.body.insert(0, Stmt::new(pos, StmtKind::Declare(pointer, Some(start))));
            signature.sources.remove(index);
            signature.shared.push(whole);
            signature.dynamic_shared = Some(whole);
        });
    }
}
