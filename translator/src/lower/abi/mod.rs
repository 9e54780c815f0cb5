//! Passes that settle what the host and a kernel must agree on: arguments, variables and layouts.

pub mod fill_local_memory;
pub mod flatten_arguments;
pub mod lay_out_records;
pub mod map_segments;
pub mod pass_down_variables;
pub mod pass_launch_values;
pub mod store_bools_as_bytes;

use super::Program;
use crate::analysis::private_memory;

/// Gives each kernel its OpenCL arguments: for its parameters, its addresses and its variables.
pub fn pass_arguments(Program { module, options, signatures, notes, .. }: &mut Program) {
    for (index, signature) in signatures.iter_mut().enumerate() {
        let (kernel, facts) = (module.kernels[index].function, &notes.spaces[index]);
        let (function, table) = (&module.functions[kernel], notes.segment_tables[index]);
        let request = map_segments::Request::new(function, facts, &notes.hidden, table);
        flatten_arguments::run(module, kernel, facts, options.profile, signature);
        map_segments::run(module, kernel, &request, signature);
        pass_down_variables::run(module, kernel, facts, &notes.hidden, signature);
    }
}

pub fn measure_private_memory(Program { module, signatures, .. }: &mut Program) {
    for (kernel, signature) in module.kernels.iter().zip(signatures) {
        signature.private_bytes = private_memory::bytes(module, kernel.function);
    }
}

pub fn forget_unused_shared(Program { module, signatures, .. }: &mut Program) {
    for (kernel, signature) in module.kernels.iter().zip(signatures) {
        signature.forget_unused(&module.functions[kernel.function]);
    }
}
