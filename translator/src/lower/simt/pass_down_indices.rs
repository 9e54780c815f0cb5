//! Makes parameters of a thread's or a block's indices, where OpenCL's own are not CUDA's.
//!
//! ```text
//! int lane() { return threadIdx_x() % 32; }       int lane(uint thread_x) { return thread_x % 32; }
//! ... lane() ...                                  ... lane(threadIdx_x()) ...
//! ```
//!
//! Afterwards only kernels call those builtins, and the pass that asked for this replaces them.

use crate::helpers::{self};
use crate::ir::*;
use crate::lower::Program;
use rustc_hash::FxHashMap;

/// A register, and the name of a variable that holds it.
type Index = (Intrinsic, &'static str);

pub const THREAD_INDICES: &[Index] = &[
    (Intrinsic::Register(Register::ThreadIdx, Axis::X), "thread_x"),
    (Intrinsic::Register(Register::ThreadIdx, Axis::Y), "thread_y"),
    (Intrinsic::Register(Register::ThreadIdx, Axis::Z), "thread_z"),
];

pub const BLOCK_INDICES: &[Index] = &[
    (Intrinsic::Register(Register::BlockIdx, Axis::X), "block_x"),
    (Intrinsic::Register(Register::BlockIdx, Axis::Y), "block_y"),
    (Intrinsic::Register(Register::BlockIdx, Axis::Z), "block_z"),
    (Intrinsic::Register(Register::GridDim, Axis::X), "grid_x"),
    (Intrinsic::Register(Register::GridDim, Axis::Y), "grid_y"),
    (Intrinsic::Register(Register::GridDim, Axis::Z), "grid_z"),
];

/// Functions and helpers take the indices before their own parameters.
pub fn run(program: &mut Program, indices: &[Index]) {
    program.passed_registers.splice(..0, indices.iter().copied());
    let uint = program.module.basics().uint;
    run_as(program, indices, uint);
}

/// The same for values of any type, if no helper reads them.
pub fn run_as(Program { module, options, .. }: &mut Program, indices: &[Index], ty: TypeId) {
    let mut taken = FxHashMap::<FunctionId, Vec<&Index>>::default();
    let mut taken_by_helpers = FxHashMap::<Intrinsic, Vec<&Index>>::default();
    for id in module.live_functions() {
        let is_kernel = module.kernels.iter().any(|kernel| kernel.function == id);
        let function = &mut module.functions[id];
        function.each_expr_mut(&mut |expr| {
            let (wanted, arguments) = match &mut expr.kind {
                ExprKind::Call(callee, arguments) => (&taken[callee], arguments),
                ExprKind::Builtin(name, arguments) => {
                    let find = || {
                        let spaces = vec![Space::Global; arguments.len()];
                        let helper = helpers::resolve(*name, options.profile, &spaces);
                        indices
                            .iter()
                            .filter(|index| helper.iter().any(|it| it.reads(index.0)))
                            .collect()
                    };
                    (&*taken_by_helpers.entry(*name).or_insert_with(find), arguments)
                }
                _ => return,
            };
            let calls = wanted.iter().map(|it| Expr::builtin(expr.pos, ty, it.0, Vec::new()));
            arguments.splice(..0, calls);
        });
        let mut own = Vec::new();
        for index in indices.iter().filter(|_| !is_kernel) {
            let parameter = function.locals.next_handle();
            if replace(&mut function.body, index.0, parameter) {
                function.locals.add(Local::new(index.1, ty));
                function.parameters.insert(own.len(), parameter);
                own.push(index);
            }
        }
        taken.insert(id, own);
    }
}

/// Puts a variable for each call of a builtin. Gives whether there was any.
pub fn replace(block: &mut Block, builtin: Intrinsic, variable: LocalId) -> bool {
    let mut is_found = false;
    for statement in block {
        statement.each_expr_mut(&mut |expr| {
            if matches!(&expr.kind, ExprKind::Builtin(name, _) if *name == builtin) {
                expr.kind = ExprKind::Local(variable);
                is_found = true;
            }
        });
    }
    is_found
}
