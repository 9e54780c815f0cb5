//! Leaves it to PoCL whether to unroll the large loops of a kernel that unrolling would make huge.
//!
//! ```text
//! #pragma unroll                          CULANTRO_COSTLY_UNROLL
//! for (int j = 0; j < 128; j += 8) {      for (int j = 0; j < 128; j += 8) {
//! ```
//!
//! A GPU needs the pragma to keep arrays in registers. A CPU has too few for that, and PoCL takes
//! minutes to vectorise every copy.

use crate::analysis::code_size::Sizes;
use crate::ir::*;
use crate::lower::Program;
use rustc_hash::FxHashSet;

/// PoCL builds a kernel of this many expressions in a few seconds.
const LARGE_KERNEL: u64 = 20_000;
/// LLVM unrolls a smaller loop without being told.
const LARGE_LOOP: u64 = 500;

pub fn run(Program { module, preludes, .. }: &mut Program) {
    let mut has_changed = false;
    for kernel in module.kernels.clone() {
        let sizes = Sizes::new(module, kernel.function);
        if sizes.of(kernel.function) <= LARGE_KERNEL {
            continue;
        }
        for id in module.callees_first([kernel.function]) {
            let (body, mut large) = (&module.functions[id].body, FxHashSet::default());
            let ruler = sizes.within(module, body);
            each_stmt(body, &mut |statement| {
                if matches!(&statement.kind, StmtKind::Loop(it) if it.unroll == Some(Unroll::Full))
                    && ruler.statement(statement) > LARGE_LOOP
                {
                    large.insert(statement.pos);
                }
            });
            has_changed |= !large.is_empty();
            each_block_mut(&mut module.functions[id].body, &mut |block| {
                for Stmt { pos, kind } in block {
                    if let StmtKind::Loop(parts) = kind
                        && parts.unroll == Some(Unroll::Full)
                        && large.contains(pos)
                    {
                        parts.unroll = Some(Unroll::Costly);
                    }
                }
            });
        }
    }
    preludes.extend(has_changed.then_some(include_str!("costly_unroll.cl")));
}
