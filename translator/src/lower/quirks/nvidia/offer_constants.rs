//! Finds the kernels to which the shim may pass `__constant__` variables by value.
//!
//! NVIDIA's compiler reads a `constant` argument as it does global memory, but an argument that is
//! passed by value through the constant cache, as nvcc does. Such a variant has private pointers in
//! place of all constant ones, so the kernel must have no other data in that space.

use crate::ir::*;
use crate::lower::Program;
use culantro_runtime::manifest::{MOST_PASSED_CONSTANT_BYTES, PASSED_CONSTANT_UNIT, Source};
use std::collections::BTreeMap;

pub fn run(program: &mut Program) {
    let Program { module, signatures, notes, preludes, .. } = program;
    let ([kernel], [signature]) = (&module.kernels[..], &mut signatures[..]) else { return };
    let function = &module.functions[kernel.function];
    let constants = function.parameters.iter().zip(&signature.sources).filter(|(local, _)| {
        module.pointer(function.locals[**local].ty).is_some_and(|it| it.space == Space::Constant)
    });
    let units: Option<BTreeMap<u32, u64>> = constants
        .map(|(_, source)| {
            let &Source::Variable { variable, .. } = source else { return None };
            let (id, _) = notes.hidden.variables.iter().find(|it| *it.1 == variable)?;
            let Global { ty, align, .. } = module.globals[*id];
            let is_aligned = module.align_of(ty).max(align.unwrap_or(1)) <= PASSED_CONSTANT_UNIT;
            is_aligned.then(|| (variable, module.size_of(ty).div_ceil(PASSED_CONSTANT_UNIT)))
        })
        .collect();
    let Some(units) = units.filter(|it| !it.is_empty()) else { return };
    if units.values().sum::<u64>() * PASSED_CONSTANT_UNIT <= MOST_PASSED_CONSTANT_BYTES
        && module.live_tables().is_empty()
        && module.live_functions().iter().all(|&it| is_plain(&module.functions[it]))
    {
        signature.passable_constants = units;
        preludes.push(include_str!("passed_constants.cl"));
    }
}

/// A string lies in constant memory, and PTX may name that space.
fn is_plain(function: &Function) -> bool {
    let mut is_plain = true;
    each_stmt(&function.body, &mut |it| is_plain &= !matches!(it.kind, StmtKind::Asm(_)));
    function.each_expr(&mut |it| is_plain &= !matches!(it.kind, ExprKind::String(_)));
    is_plain
}
