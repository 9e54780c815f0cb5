//! Takes the device pass through sema, the passes and the printers.

use culantro_runtime::manifest::Variable;

use super::pass::{HostPass, Indexed};
use super::{Error, Options, Result, comments, report, wording};
use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::token::{Pos, Span};
use crate::host::lambdas::{self, Captures};
use crate::host::pairing::{self, Side};
use crate::host::registrations::Registration;
use crate::host::{Definition, DefinitionKind};
use crate::ir::Module;
use crate::sema::{self, KernelDefinition, Request};
use crate::target::Target;
use crate::{back, lower};
use rustc_hash::FxHashMap;

pub struct DevicePass {
    pub unit: Unit,
    /// What the unit was read from.
    text: Vec<u8>,
    captures: Captures,
    pub kernels: Vec<KernelDefinition>,
}

impl DevicePass {
    pub fn new(text: Vec<u8>) -> Result<Self> {
        Indexed::new(text).map(Self::of)
    }

    pub fn of(Indexed { text, unit, captures }: Indexed) -> Self {
        Self { kernels: sema::kernel_definitions(&unit), unit, text, captures }
    }

    pub fn report(&self, errors: Vec<Diagnostic>) -> Error {
        report::render(&self.unit.tokens, errors)
    }

    /// The request for each kernel that is no template.
    pub fn plain_kernels(&self) -> Vec<Request> {
        let plain = self.kernels.iter().filter(|kernel| !kernel.is_template);
        plain
            .map(|kernel| Request::Defined { name: kernel.name, arguments: Default::default() })
            .collect()
    }

    /// Which of `names` each of the host's definitions of a kind is.
    pub fn counterparts(
        &self,
        host: &HostPass,
        kind: DefinitionKind,
        names: Vec<Pos>,
    ) -> FxHashMap<Pos, Pos> {
        let definitions = host.rewritten.definitions.iter().filter(|d| d.kind == kind);
        let hosts =
            Side { tokens: &host.unit.tokens, names: definitions.map(|d| d.name).collect() };
        pairing::pair(&hosts, &Side { tokens: &self.unit.tokens, names })
    }

    /// The request for each of the host's `kernels`.
    pub fn requests<'r>(
        &self,
        host: &HostPass,
        kernels: impl IntoIterator<Item = &'r Registration>,
    ) -> Result<Vec<Request>> {
        let mismatches = lambdas::compare(&host.captures, &self.captures, &self.unit.tokens);
        if !mismatches.is_empty() {
            return Err(self.report(mismatches));
        }
        let names = self.kernels.iter().map(|kernel| kernel.name).collect();
        let counterparts = self.counterparts(host, DefinitionKind::Kernel, names);
        let mut requests = Vec::new();
        for registration in kernels {
            let counterpart = counterparts.get(&registration.definition.name);
            let &name =
                counterpart.ok_or_else(|| host.report(vec![missing(registration.definition)]))?;
            requests.push(Request::Defined { name, arguments: registration.arguments.clone() });
        }
        Ok(requests)
    }

    /// Adds C++ text after the unit's own.
    pub fn append(&mut self, text: &str) -> Result<Span> {
        self.unit.tokens.append(text).map_err(|error| self.report(vec![error]))
    }

    pub fn analyze(&self, requests: &[Request]) -> Result<Module> {
        let mut module =
            sema::analyze(&self.unit, requests).map_err(|errors| self.report(errors))?;
        comments::fill(&mut module, &self.unit.tokens);
        if self.unit.tokens.keeps_wording {
            wording::fill(&mut module, &self.unit, &self.text);
            wording::number_lambdas(&mut module, &self.captures);
        }
        Ok(module)
    }

    pub fn variables(&self, module: &Module) -> Result<Vec<(Pos, Variable)>> {
        back::manifest::variables(module).map_err(|errors| self.report(errors))
    }
}

pub fn lowering(options: &Options, target: Target) -> lower::Options {
    let defaults = lower::Options::default();
    lower::Options {
        profile: target.profile(),
        double_maths_in_float: options.double_maths_in_float,
        marks_lines: options.sanitize,
        is_readable: options.readable && !options.sanitize,
        fast_math: options.fast_math && !options.precise,
        flushes_denormals: options.ftz.unwrap_or(options.fast_math),
        fuse: !options.never_fuse,
        recursion_depth: options.recursion_depth.unwrap_or(defaults.recursion_depth),
        ..defaults
    }
}

fn missing(kernel: Definition) -> Diagnostic {
    Diagnostic::new(kernel.name, "this kernel is defined for the host, and not for the device")
        .help("define it whether or not `__CUDA_ARCH__` is, and check that `-arch` is high enough")
}
