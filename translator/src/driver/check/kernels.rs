//! Gives each kernel of a file its verdict.

use std::slice;

use culantro_runtime::Feature;
use culantro_runtime::internal::DeviceInfo;
use culantro_runtime::internal::support::LIBRARIES;

use super::{Blocker, File, Kernel, Source, Verdict, host};
use crate::diagnostic::{Diagnostic, Stops, only_stop};
use crate::driver::device::{self, DevicePass};
use crate::driver::object::{self, Entries};
use crate::driver::pass::HostPass;
use crate::driver::sources::Sources;
use crate::driver::{Place, lowerings, report};
use crate::front::token::Pos;
use crate::host::registrations::Registration;
use crate::ir::Module;
use crate::sema::{self, Request};
use crate::target::Target;
use crate::{back, lower};

/// What the portable path emulates, how it does so, and how the names of its helpers start.
pub const EMULATIONS: &[(&str, &str, &[&str])] = &[
    ("warp operations", "Local memory and barriers", &["emulated_warp_"]),
    ("warps in step", "Barriers of the whole block", &["warp_lockstep", "warp_barrier"]),
    ("threads that meet in different places", "Threads that stop and resume", &["answer_warps"]),
    ("block votes and divergent loops", "A counter in local memory", &["emulated_block_vote"]),
    (
        "floating-point atomics",
        "Exchanges, in a loop",
        &[
            "atomic_add_float",
            "atomic_add_double",
            "atomic_accumulate",
            "fp16_atomic",
            "fp16x2_atomic",
            "bf16_atomic",
            "bf16x2_atomic",
        ],
    ),
    (
        "wrapping and 16-bit atomics",
        "Compare-and-swap, in a loop",
        &["atomic_inc_wrap", "atomic_dec_wrap", "atomic_cmpxchg_ushort"],
    ),
    ("half precision", "Arithmetic in `float`, rounded at each step", &["fp16", "bf16"]),
    ("inline PTX", "The same operations in OpenCL C", &["ptx_"]),
    ("the clock", "A counter that each read advances", &["read_clock"]),
];

const NEEDS_LINK: &str =
    "it launches a kernel or uses another file's code, so it needs `-rdc=true`";
const NO_INSTANCES: &str = "any launch of it is in host code that does not compile";

/// The host pass, and the kernels and variables that its code defines.
pub struct Launched {
    pub host: HostPass,
    pub registrations: Vec<Registration>,
    /// The code compiled as it is, so its layouts are the real ones.
    pub is_exact: bool,
    /// No launch is known to be missing.
    pub is_whole: bool,
}

struct Judge<'a> {
    source: &'a Source,
    device: &'a DevicePass,
    target: Option<&'a DeviceInfo>,
    file: &'a mut File,
}

pub fn check(
    source: &Source,
    target: Option<&DeviceInfo>,
    mut device: DevicePass,
    launched: Option<Launched>,
    file: &mut File,
) {
    let asked =
        launched.as_ref().map(|it| object::requests(&it.host, &it.registrations, &mut device));
    let asked = asked.transpose().unwrap_or_else(|error| {
        file.block(Blocker::all_of(&error, &source.path));
        None
    });
    let launched = launched.filter(|_| asked.is_some());
    let is_whole = launched.as_ref().is_some_and(|it| it.is_whole);
    let mut requests = asked.unwrap_or_default();
    if !is_whole {
        let mut spelled = spelled_launches(&mut device);
        let is_new = |new: &Request| {
            requests.iter().all(|it| definition(&device, it) != definition(&device, new))
        };
        spelled.retain(is_new);
        requests.extend(spelled);
    }
    for plain in device.plain_kernels() {
        if requests.iter().all(|it| defined_at(it) != defined_at(&plain)) {
            requests.push(plain);
        }
    }
    let mut judge = Judge { source, device: &device, target, file };
    judge.all(&requests, launched.as_ref().filter(|it| it.is_exact));
    judge.other_templates(&requests, is_whole);
    file.kernels.sort_by(|a, b| (&a.place, &a.name).cmp(&(&b.place, &b.name)));
}

/// The launches that spell out their instantiation, which are known without the host compiler.
fn spelled_launches(device: &mut DevicePass) -> Vec<Request> {
    let tokens = &device.unit.tokens;
    let callees = crate::host::launched_instances(tokens).map(|span| tokens.spell(span));
    let callees: std::collections::BTreeSet<_> = callees.collect();
    let spans: Vec<_> = callees.iter().filter_map(|text| device.append(text).ok()).collect();
    // One that names a local constant, or its caller's template parameter, means nothing alone.
    let resolves = |request: &Request| sema::names_kernel(&device.unit, request);
    spans.into_iter().map(Request::Spelled).filter(resolves).collect()
}

fn defined_at(request: &Request) -> Option<Pos> {
    match request {
        Request::Defined { name, .. } => Some(*name),
        Request::Spelled(_) | Request::Variable(_) => None,
    }
}

/// The name's token in the kernel's definition.
fn definition(device: &DevicePass, request: &Request) -> Option<Pos> {
    let Request::Spelled(span) = request else { return defined_at(request) };
    let tokens = &device.unit.tokens;
    let name = span.positions().take_while(|&pos| &*tokens[pos].text != "<").last()?;
    device.kernels.iter().map(|it| it.name).find(|&it| tokens[it].text == tokens[name].text)
}

impl Judge<'_> {
    /// Kernels are analysed together, unless one of them fails.
    fn all(&mut self, requests: &[Request], launched: Option<&Launched>) {
        let kernels = requests.iter().filter(|it| !matches!(it, Request::Variable(_)));
        let Ok(module) = sema::analyze(&self.device.unit, requests) else {
            let in_variables = sema::analyze_relocatable(&self.device.unit, &[]).err();
            self.block_file(in_variables.unwrap_or_default());
            return kernels.for_each(|request| self.alone(request));
        };
        self.block_file(back::manifest::variables(&module).err().unwrap_or_default());
        if let Some(Launched { host, registrations, .. }) = launched {
            self.block_file(Entries::checked(host, registrations, self.device, &module).1);
        }
        for (index, request) in kernels.enumerate() {
            let kernel = self.lowered(&module, index);
            self.add(request, kernel);
        }
    }

    fn alone(&mut self, request: &Request) {
        let (unit, requests) = (&self.device.unit, slice::from_ref(request));
        let may_link = self.source.is_guessed || self.source.options.relocatable;
        let kernel = match sema::analyze(unit, requests) {
            Ok(module) => self.lowered(&module, 0),
            Err(errors) if !may_link => self.refused(errors),
            Err(_) => match sema::analyze_relocatable(unit, requests) {
                Ok(_) => unchecked(NEEDS_LINK),
                Err(errors) if errors.iter().all(|it| it.message == sema::LAUNCH_NEEDS_LINK) => {
                    unchecked(NEEDS_LINK)
                }
                Err(errors) => self.refused(errors),
            },
        };
        self.add(request, kernel);
    }

    fn lowered(&self, module: &Module, index: usize) -> Kernel {
        let mut kernel = self.judged(module, index);
        let embed =
            || lowerings::embed(&self.source.options, &self.device.unit.tokens, module, index);
        match self.target.and_then(|target| Some(target.slow_paths(&embed().ok()?.0))) {
            Some(Ok(paths)) => kernel.slow_paths = paths.iter().map(ToString::to_string).collect(),
            Some(Err(obstacle)) => kernel.obstacle = Some(obstacle.to_string()),
            None => {}
        }
        kernel
    }

    fn judged(&self, module: &Module, index: usize) -> Kernel {
        let lower = |target| {
            let options = device::lowering(&self.source.options, target);
            lower::lower(module, &[index], &options, lower::Plan::default(), None)
        };
        match lower(Target::Portable) {
            Ok(program) => {
                let emulated = emulations(&program);
                let verdict =
                    if emulated.is_empty() { Verdict::Translates } else { Verdict::Emulated };
                // Software supplies this one to any kernel.
                let mut needs = program.needs();
                needs.retain(|need| need != Feature::RoundedDivision.name());
                Kernel { verdict, emulated, needs, ..Kernel::default() }
            }
            Err(errors) if only_stop(&errors, Stops::Portable) => match lower(Target::Nvidia) {
                Ok(_) => Kernel { verdict: Verdict::NvidiaOnly, ..self.refused(errors) },
                Err(errors) => self.refused(errors),
            },
            Err(errors) => self.refused(errors),
        }
    }

    fn refused(&self, errors: Vec<Diagnostic>) -> Kernel {
        Kernel { verdict: Verdict::Blocked, blockers: self.blockers(errors), ..Kernel::default() }
    }

    fn block_file(&mut self, errors: Vec<Diagnostic>) {
        let blockers = self.blockers(errors);
        self.file.block(blockers);
    }

    fn blockers(&self, errors: Vec<Diagnostic>) -> Vec<Blocker> {
        let error = self.device.report(errors);
        let blocker = |((message, place), suggestion): (&(String, Place), &Option<String>)| {
            let mut blocker = Blocker::new(message.clone(), place.clone());
            blocker.message.extend(suggestion.iter().flat_map(|it| ["; ", it]));
            let blocker = host::blame_feature(blocker);
            let declarer = self.absent_declarer(message, suggestion.is_some());
            Blocker { cause: declarer.unwrap_or(blocker.cause), ..blocker }
        };
        error.located().iter().zip(&error.suggestions).map(blocker).collect()
    }

    /// The library or the header that a name which is not declared would have come from. A name
    /// that is near a known one is more likely a slip.
    fn absent_declarer(&self, message: &str, is_near: bool) -> Option<String> {
        let name = message.strip_suffix("` is not declared")?.strip_prefix('`')?.to_lowercase();
        let is_library = |it: &&Blocker| LIBRARIES.iter().any(|library| library.name == it.cause);
        let mut libraries = self.file.blockers.iter().filter(is_library);
        let by_name = libraries.clone().find(|it| name.starts_with(&it.cause.to_lowercase()));
        let any = self.file.missing_headers.first().or(libraries.next());
        by_name.or(any.filter(|_| !is_near)).map(|it| it.cause.clone())
    }

    /// The templates that no request instantiates.
    fn other_templates(&mut self, requests: &[Request], are_all_known: bool) {
        let tokens = &self.device.unit.tokens;
        let is_own = |name: Pos| !tokens.files[tokens[name].file as usize].is_system;
        for template in self.device.kernels.iter().filter(|it| it.is_template && is_own(it.name)) {
            if requests.iter().all(|it| definition(self.device, it) != Some(template.name)) {
                let unused = Kernel { verdict: Verdict::Unused, ..Kernel::default() };
                let kernel = if are_all_known { unused } else { unchecked(NO_INSTANCES) };
                self.add(
                    &Request::Defined { name: template.name, arguments: Default::default() },
                    kernel,
                );
            }
        }
    }

    fn add(&mut self, request: &Request, kernel: Kernel) {
        let tokens = &self.device.unit.tokens;
        let name = match request {
            Request::Defined { name, arguments } if arguments.is_empty() => {
                tokens[*name].text.to_string()
            }
            Request::Defined { name, arguments } => {
                format!("{}<{}>", tokens[*name].text, arguments.spell().unwrap_or_default())
            }
            Request::Spelled(span) => tokens.spell(*span),
            Request::Variable(address) => address.spell().unwrap_or_default(),
        };
        let place = definition(self.device, request)
            .map(|pos| report::place(&mut Sources::new(tokens), pos));
        self.file.kernels.push(Kernel { name, place: place.unwrap_or_default(), ..kernel });
    }
}

fn unchecked(reason: &'static str) -> Kernel {
    Kernel { verdict: Verdict::Unchecked, reason: Some(reason), ..Kernel::default() }
}

fn emulations(program: &lower::Program) -> Vec<&'static str> {
    let is_called = |start: &&str| program.helpers.iter().any(|it| it.name.starts_with(start));
    EMULATIONS.iter().filter(|row| row.2.iter().any(is_called)).map(|row| row.0).collect()
}
