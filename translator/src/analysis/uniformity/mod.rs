//! Finds where the threads of a block may part ways, by running each kernel on [`Facts`] in place
//! of values. It steps into every call, so a function is judged with each caller's arguments.
//!
//! *Uniform* means the same in every thread of the block once control flow has become flags. So
//! whatever is stored where only some threads are active varies. The exceptions are what
//! predication leaves to all threads: speculatable declarations and conditions, and the heads of
//! counted loops.
//!
//! A load from a uniform address is uniform only if the kernel never writes that memory. Programs
//! race on flags in ways that a GPU forgives, and a barrier that only some threads reach does not.
//!
//! The same run answers a second question, in another [`Scope`]: see `meetings.rs`.

mod debts;
mod expressions;
mod facts;
mod lanes;
mod masks;
mod meetings;
mod small_map;
mod statements;
mod traffic;

use super::exits::returns;
use super::synchronization::Synchronization;
use super::uses::holds_label;
use crate::front::token::Pos;
use crate::ir::*;
use facts::{Contents, Facts, Object};
use meetings::Meetings;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use traffic::Traffic;

/// How many expressions the analysis of a kernel evaluates before it assumes the worst.
const MAX_STEPS: usize = 2_000_000;

/// A statement or an expression. Those that share a position share their findings, which is safe:
/// the analysis believes its own findings, and repeats until it adds none.
pub type Site = (FunctionId, Pos);

/// The threads among which a uniform value is the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// All those of a block, active or not.
    Predicated,
    /// Those of a block, or of a warp, that are active together.
    Block(Rows),
    Warp(Rows),
}

/// What is known of a block's rows of `blockDim.x` threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    Any,
    One,
    /// Each is made of whole warps.
    Whole,
}

#[derive(Default)]
pub struct Findings {
    /// The functions of kernels that were too much to follow. Anything in them may vary.
    unfollowed: FxHashSet<FunctionId>,
    /// Branches, loops and jumps that not all threads take alike.
    varying: FxHashSet<Site>,
    /// The loops among them, and those in functions that do not synchronise.
    uneven_loops: FxHashSet<Site>,
    divergent: FxHashSet<FunctionId>,
    partly_called: FxHashSet<FunctionId>,
    /// Volatile places in shared memory that are read, and those that are written.
    volatile_loads: FxHashSet<Site>,
    volatile_stores: FxHashSet<Site>,
    /// Volatile loads and atomics whose memory another thread of the block may write.
    contended_polls: FxHashSet<Site>,
    may_meet_elsewhere: bool,
    /// Atomic additions to memory that is shared, or that a kernel reads in some other way.
    watched_sums: FxHashSet<Site>,
}

impl Findings {
    pub fn varies(&self, site: Site) -> bool {
        self.varying.contains(&site) || !self.has_followed(site.0)
    }

    pub fn is_uneven_loop(&self, site: Site) -> bool {
        self.uneven_loops.contains(&site) || !self.has_followed(site.0)
    }

    /// Whether only some threads may reach an operation in it.
    pub fn diverges(&self, function: FunctionId) -> bool {
        self.divergent.contains(&function) || !self.has_followed(function)
    }

    /// Whether it synchronises, and only some threads may call it.
    pub fn is_partly_called(&self, function: FunctionId) -> bool {
        self.partly_called.contains(&function)
    }

    pub fn has_followed(&self, function: FunctionId) -> bool {
        !self.unfollowed.contains(&function)
    }

    pub fn loads_volatile_shared(&self, place: Site) -> bool {
        self.volatile_loads.contains(&place)
    }

    pub fn stores_volatile_shared(&self, place: Site) -> bool {
        self.volatile_stores.contains(&place)
    }

    pub fn is_contended(&self, poll: Site) -> bool {
        self.contended_polls.contains(&poll)
    }

    /// Whether threads that have parted may meet in CUDA where predication would not have them.
    pub fn may_meet_elsewhere(&self) -> bool {
        self.may_meet_elsewhere
    }

    pub fn is_unwatched_sum(&self, statement: Site) -> bool {
        !self.watched_sums.contains(&statement) && self.has_followed(statement.0)
    }

    fn count(&self) -> usize {
        self.varying.len() + self.unfollowed.len()
    }

    fn give_up(&mut self, module: &Module, sync: &Synchronization, kernel: FunctionId) {
        for id in module.callees_first([kernel]) {
            self.unfollowed.insert(id);
            if id != kernel && sync.synchronizes(id) {
                self.partly_called.insert(id);
            }
        }
    }
}

/// Analyses the kernels that `is_wanted` picks.
pub fn analyze(
    module: &Module,
    sync: &Synchronization,
    is_wanted: impl Fn(FunctionId) -> bool,
) -> Findings {
    Findings::default().refine(module, sync, is_wanted)
}

/// Analyses how the threads of a kernel meet. Its operations must be isolated.
pub fn follow_meetings(
    module: &Module,
    sync: &Synchronization,
    kernel: FunctionId,
    scope: Scope,
) -> Findings {
    let (mut findings, mut written) = (Findings::default(), FxHashSet::default());
    let run = Run { scope, ..Run::new(module, sync, &mut findings, &mut written, kernel) };
    let has_followed = run.kernel();
    findings.may_meet_elsewhere |= !has_followed;
    findings
}

impl Findings {
    /// What to assume so that no jump that only some threads take leaves a thread loop, and no
    /// function that must be inlined returns before an operation.
    pub fn for_thread_loops(module: &Module, sync: &Synchronization) -> Self {
        let mut findings = Self { divergent: sync.synchronizers().collect(), ..Self::default() };
        for id in
            sync.synchronizers().filter(|id| module.kernels.iter().all(|it| it.function != *id))
        {
            let returns = sync.early_returns(&module.functions[id].body);
            findings.varying.extend(returns.into_iter().map(|pos| (id, pos)));
        }
        findings
    }

    /// Has a function predicated if some threads return beside its last operation, so that all of
    /// them reach a barrier that is added after it.
    pub fn hold_back_returns(&mut self, module: &Module, sync: &Synchronization) {
        for id in sync.synchronizers() {
            let returns = sync.early_returns(&module.functions[id].body);
            if returns.into_iter().any(|pos| self.varies((id, pos))) {
                self.divergent.insert(id);
            }
        }
    }

    /// Adds what follows from them, in the kernels that `is_wanted` picks.
    pub fn refine(
        mut self,
        module: &Module,
        sync: &Synchronization,
        is_wanted: impl Fn(FunctionId) -> bool,
    ) -> Self {
        let kernels =
            module.kernels.iter().map(|kernel| kernel.function).filter(|id| is_wanted(*id));
        let mut kernels: Vec<_> = kernels.map(|id| (id, FxHashSet::default())).collect();
        loop {
            let (count, mut writes_more) = (self.count(), false);
            for (kernel, written) in &mut kernels {
                let objects = written.len();
                if self.has_followed(*kernel)
                    && !Run::new(module, sync, &mut self, written, *kernel).kernel()
                {
                    self.give_up(module, sync, *kernel);
                }
                writes_more |= written.len() > objects;
            }
            if self.count() == count && !writes_more {
                return self;
            }
        }
    }
}

/// One pass over one kernel.
struct Run<'a> {
    module: &'a Module,
    sync: &'a Synchronization,
    scope: Scope,
    findings: &'a mut Findings,
    meetings: Meetings,
    traffic: Traffic,
    /// The memory, private memory aside, that the kernel may write at any time.
    written: &'a mut FxHashSet<Object>,
    /// The same for reading, but for the additions in `sums`.
    read: FxHashSet<Object>,
    sums: FxHashSet<(Site, Object)>,
    /// The expression whose value the statement in hand drops.
    dropped: *const Expr,
    /// The variables of every call under way.
    stack: Vec<Rc<Contents>>,
    /// What assignments have replaced, to be allowed for again where paths meet.
    replaced: Vec<(usize, Rc<Contents>)>,
    /// The variables whose addresses have been stored in memory that is not private.
    published: FxHashSet<usize>,
    frame: Frame,
    control: Control,
    /// What the text says of the functions and the loops that have been run.
    shapes: FxHashMap<FunctionId, Shape>,
    counted_loops: FxHashMap<*const Loop, bool>,
    /// Zero once the analysis has given up.
    steps_left: usize,
}

struct Frame {
    function: FunctionId,
    first_slot: usize,
    has_label: bool,
    result: Contents,
}

#[derive(Clone, Copy)]
struct Shape {
    has_label: bool,
    runs_to_end: bool,
}

/// Why some threads may be inactive here.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Control {
    is_under_branch: bool,
    some_broke: bool,
    some_continued: bool,
    some_returned: bool,
}

impl Control {
    fn varies(self) -> bool {
        self != Self::default()
    }
}

impl<'a> Run<'a> {
    fn new(
        module: &'a Module,
        sync: &'a Synchronization,
        findings: &'a mut Findings,
        written: &'a mut FxHashSet<Object>,
        function: FunctionId,
    ) -> Self {
        Self {
            module,
            sync,
            scope: Scope::Predicated,
            findings,
            meetings: Meetings::default(),
            traffic: Traffic::default(),
            written,
            read: FxHashSet::default(),
            sums: FxHashSet::default(),
            dropped: std::ptr::null(),
            stack: Vec::new(),
            replaced: Vec::new(),
            published: FxHashSet::default(),
            frame: Frame { function, first_slot: 0, has_label: true, result: Contents::default() },
            control: Control::default(),
            shapes: FxHashMap::default(),
            counted_loops: FxHashMap::default(),
            steps_left: MAX_STEPS,
        }
    }

    /// Gives whether it could follow the whole kernel.
    fn kernel(mut self) -> bool {
        let kernel = &self.module.functions[self.frame.function];
        let arguments = kernel.parameters.iter().enumerate().map(|(index, parameter)| {
            match self.module.types[kernel.locals[*parameter].ty] {
                Type::Pointer(_) | Type::Record(_) => {
                    Contents::all(&Facts::address_of(Object::Argument(index)))
                }
                _ => Contents::default(),
            }
        });
        self.call(self.frame.function, arguments.collect());
        let is_read = |object| self.read.contains(&object) || self.read.contains(&Object::Unknown);
        let watched = self.sums.iter().filter(|(_, object)| is_read(*object));
        self.findings.watched_sums.extend(watched.map(|(site, _)| site));
        if matches!(self.scope, Scope::Block(_)) {
            self.judge_traffic();
        }
        self.steps_left > 0
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Contents>) -> Contents {
        let function = &self.module.functions[id];
        let first_slot = self.stack.len();
        self.stack.resize(first_slot + function.locals.next_handle().index(), Rc::default());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.stack[first_slot + parameter.index()] = Rc::new(argument);
        }
        let Shape { has_label, runs_to_end } = *self.shapes.entry(id).or_insert_with(|| Shape {
            has_label: function.body.iter().any(holds_label),
            runs_to_end: runs_to_end(&function.body),
        });
        let frame = Frame { function: id, first_slot, has_label, result: Contents::default() };
        let (caller, control) = (std::mem::replace(&mut self.frame, frame), self.control);
        self.control = Control { is_under_branch: control.varies(), ..Control::default() };
        let body =
            |run: &mut Self| match run.scope != Scope::Predicated && run.sync.synchronizes(id) {
                true => run.meet_in_function(function),
                false => run.block(&function.body),
            };
        if runs_to_end {
            let start = self.replaced.len();
            body(self);
            let own = self.replaced.split_off(start);
            self.replaced.extend(own.into_iter().filter(|(slot, _)| *slot < first_slot));
        } else {
            self.maybe(false, body);
        }
        self.stack.truncate(first_slot);
        self.published.retain(|slot| *slot < first_slot);
        self.control = control;
        std::mem::replace(&mut self.frame, caller).result
    }

    fn slot(&self, local: LocalId) -> usize {
        self.frame.first_slot + local.index()
    }

    fn site(&self, pos: Pos) -> Site {
        (self.frame.function, pos)
    }

    fn replace(&mut self, local: LocalId, value: Contents) {
        self.replace_in(self.slot(local), value);
    }

    fn replace_in(&mut self, slot: usize, value: Contents) {
        let value = value.varying_if(self.published.contains(&slot));
        self.replaced.push((slot, std::mem::replace(&mut self.stack[slot], Rc::new(value))));
    }

    /// Runs code that may be skipped or left early. Afterwards a variable may hold anything that
    /// it held before or meanwhile.
    fn maybe<R>(&mut self, varies: bool, run: impl FnOnce(&mut Self) -> R) -> R {
        let (start, was_under_branch) = (self.replaced.len(), self.control.is_under_branch);
        self.control.is_under_branch |= varies;
        let result = run(self);
        self.control.is_under_branch = was_under_branch;
        for (slot, old) in self.replaced.drain(start..) {
            Rc::make_mut(&mut self.stack[slot]).absorb(&old);
        }
        result
    }

    /// Runs code again and again, until that changes nothing.
    fn repeatedly(&mut self, mut run: impl FnMut(&mut Self)) {
        loop {
            let before = (self.stack.clone(), self.control);
            run(self);
            if self.steps_left == 0 || (self.stack == before.0 && self.control == before.1) {
                return;
            }
        }
    }

    /// Runs code that inactive threads run too.
    fn in_all_threads<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let control = std::mem::take(&mut self.control);
        let result = run(self);
        self.control = control;
        result
    }

    /// Records whether a statement varies, and gives whether it does so in any call.
    fn judge(&mut self, pos: Pos, varies: bool) -> bool {
        // Only a function that synchronises is rewritten, and so must suit all its callers.
        if self.scope != Scope::Predicated || !self.sync.synchronizes(self.frame.function) {
            return varies;
        }
        if varies {
            self.findings.varying.insert(self.site(pos));
        }
        self.findings.varies(self.site(pos))
    }
}

/// Whether no `return` skips a part of a function's body.
fn runs_to_end(body: &[Stmt]) -> bool {
    match body {
        [rest @ .., Stmt { kind: StmtKind::Return(_), .. }] => !returns(rest),
        _ => !returns(body),
    }
}
