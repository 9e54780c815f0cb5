//! Checks that the host compiler lays out what crosses to the device as sema does.

use culantro_runtime::manifest::Variable;

use super::records::{Layout, Record};
use crate::diagnostic::Diagnostic;
use crate::front::token::Pos;
use crate::ir::{Kernel, Module};

const HELP: &str = "a type must be laid out alike whether or not `__CUDA_ARCH__` is defined, \
                    and no flag of the host compiler may change it";

pub fn check_kernel(record: &Record, module: &Module, kernel: &Kernel) -> Option<Diagnostic> {
    let function = &module.functions[kernel.function];
    let error = |message| Some(Diagnostic::new(function.pos, message).help(HELP));
    let (hosts, devices) = (record.layouts.len(), function.parameters.len());
    if hosts != devices {
        return error(format!(
            "this kernel has {hosts} parameters on the host, and {devices} on the device"
        ));
    }
    for (index, (&host, &parameter)) in record.layouts.iter().zip(&function.parameters).enumerate()
    {
        let ty = function.locals[parameter].ty;
        let device = Layout { size: module.size_of(ty), align: module.align_of(ty) };
        if host != device {
            let name = &kernel.parameter_types[index];
            return error(format!(
                "parameter {}, a `{name}`, has {host} on the host, and {device} on the device",
                index + 1
            ));
        }
    }
    None
}

pub fn check_variable(record: &Record, name: Pos, variable: &Variable) -> Option<Diagnostic> {
    let (host, device) = (record.layouts.first()?.size, variable.size);
    let message = format!("this variable has size {host} on the host, and {device} on the device");
    (host != device).then(|| Diagnostic::new(name, message).help(HELP))
}

impl std::fmt::Display for Layout {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "size {} and alignment {}", self.size, self.align)
    }
}
