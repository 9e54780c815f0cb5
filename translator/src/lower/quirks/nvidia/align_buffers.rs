//! Declares how well a kernel's buffers are aligned, so that neighbouring accesses can be joined.
//!
//! ```text
//! kernel void k(global float *x) {     kernel void k(global Aligned *x_buffer) {
//!                                          global float *x = (global float *)x_buffer;
//! ```
//!
//! OpenCL aligns every buffer for its widest type, but NVIDIA's compiler believes only the type that
//! an argument points to. It gains once the shim has fixed the pointer's offset into the buffer.

use crate::ir::*;
use crate::lower::Signature;
use culantro_runtime::manifest::Source;

/// The bytes of the widest access.
const ALIGN: u64 = 16;

pub fn run(module: &mut Module, signatures: &[Signature]) {
    let uchar = module.basics().uchar;
    let ty = module.array_of(uchar, ALIGN);
    let bytes = Field::new("bytes", ty, 0);
    let pointee = module.generated_record("Aligned", vec![bytes], ALIGN, ALIGN);
    for (kernel, signature) in module.kernels.clone().iter().zip(signatures) {
        module.rewrite_function(kernel.function, |module, function| {
            let Function { parameters, locals, body, pos, .. } = function;
            let mut declarations = Block::new();
            for (parameter, source) in parameters.iter_mut().zip(&signature.sources) {
                let Local { name, ty, .. } = locals[*parameter].clone();
                if let (Source::Buffer { .. } | Source::Variable { .. }, Some(pointer)) =
                    (source, module.pointer(ty))
                {
                    let wide =
                        module.types.intern(Type::Pointer(PointerType { pointee, ..pointer }));
                    let buffer = locals.add(Local::new(format!("{name}_buffer"), wide));
                    let value = Expr::local(*pos, wide, buffer).cast(ty);
                    let own = std::mem::replace(parameter, buffer);
                    declarations.push(Stmt::new(*pos, StmtKind::Declare(own, Some(value))));
                }
            }
            body.splice(..0, declarations);
        });
    }
}
