//! Copies each struct argument that a kernel may change.
//!
//! ```text
//! kernel void k(Step step) {          kernel void k(Step step_argument) {
//!     step.size += 1;                     Step step = step_argument;
//!                                         step.size += 1;
//! ```
//!
//! PoCL gives all the work-items of a group the same struct, so each would see the others' changes.

use crate::analysis::callees::Callees;
use crate::analysis::uses::assigned_locals;
use crate::ir::*;

pub fn run(module: &mut Module) {
    let callees = Callees::new(module);
    for kernel in module.kernels.clone() {
        module.rewrite_function(kernel.function, |module, function| {
            let Function { parameters, locals, body, pos, .. } = function;
            let changed = &assigned_locals(module, body) | &callees.exposed(module, body);
            let mut copies = Block::new();
            for parameter in parameters.iter_mut().filter(|it| changed.contains(it)) {
                let Local { name, ty, .. } = locals[*parameter].clone();
                if module.record(ty).is_some() {
                    let argument = locals.add(Local::new(format!("{name}_argument"), ty));
                    let own = std::mem::replace(parameter, argument);
                    let value = Expr::local(*pos, ty, argument);
                    copies.push(Stmt::new(*pos, StmtKind::Declare(own, Some(value))));
                }
            }
            body.splice(..0, copies);
        });
    }
}
