//! Function bodies: the state of the one being analysed, and the lifetimes of its objects.

mod comparisons;
mod declarations;
mod deduced_types;
mod functions;
mod loops;
mod recovery;
mod special_members;
mod statements;
mod switches;
mod variables;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use deduced_types::find_auto;
pub(super) use variables::{Variable, VariableId};

use self::recovery::Recovery;
use super::Sema;
use super::error::Result;
use super::expr::{Value, local_of};
use super::functions::InstanceId;
use super::types::Ty;
use crate::arena::Arena;
use crate::front::token::{Pos, Symbol};
use crate::ir::{self, Stmt, StmtKind};

/// A function's body, or the scratch in which a constant or unevaluated operand is analysed.
#[derive(Default)]
pub(super) struct Body {
    id: u32,
    pub locals: Arena<ir::Local>,
    /// Only types matter: no function is defined, and no class is laid out.
    pub is_unevaluated: bool,
    /// The call whose default argument is being analysed.
    pub defaulted_call: Option<Pos>,
    /// What an unevaluated operand would call.
    pub unevaluated_calls: Vec<InstanceId>,
    /// It would call through a pointer whose type lacks `noexcept`.
    pub may_throw: bool,
    /// An evaluation has called `__builtin_is_constant_evaluated`.
    pub has_asked_if_constant: bool,
    /// The locals that are `const` and have constant values.
    pub constants: FxHashMap<ir::LocalId, ir::Expr>,
    /// Those of them that are sure to have that value on the device too.
    pub foldable: FxHashSet<ir::LocalId>,
    /// What gives each variable that a constant expression mentions one address.
    stand_ins: FxHashMap<Mentioned, ir::LocalId>,
    function: Option<Context>,
    temporaries: Vec<Cleanup>,
    /// How many operands that may not run we are inside of.
    conditional_depth: u32,
    frames: Vec<Frame>,
    /// For each `switch` that we are in, its type and the labels that lie deeper than its block.
    switches: Vec<switches::Switch>,
    labels: Vec<Symbol>,
    gotos: Vec<(Symbol, Pos)>,
    recovery: Recovery,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mentioned {
    Local(*const Local),
    Variable(VariableId),
}

#[derive(Clone, Default)]
struct Context {
    instance: Option<InstanceId>,
    /// The pointer through which a class is returned.
    slot: Option<ir::Expr>,
    /// The name that every `return` gives, if there is one. nvcc builds that variable in the slot.
    returned_name: Option<Symbol>,
    /// Such a variable has been built there.
    has_named_result: bool,
    may_call_host_functions: bool,
}

/// An object to destroy. One that may never have been built has a flag that says if it was.
#[derive(Clone)]
struct Cleanup {
    object: Value,
    flag: Option<ir::Expr>,
}

impl Cleanup {
    fn flag_declaration(&self) -> Option<Stmt> {
        let flag = self.flag.as_ref()?;
        let unset = ir::Expr::int(flag.pos, flag.ty, 0);
        Some(Stmt::new(flag.pos, StmtKind::Declare(local_of(flag), Some(unset))))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FrameKind {
    Block,
    Loop,
    Switch,
}

struct Frame {
    kind: FrameKind,
    cleanups: Vec<Cleanup>,
    /// The labels anywhere within it.
    labels: Vec<(Symbol, Pos)>,
}

/// What the name of a parameter or of a function's variable stands for.
#[derive(Debug)]
pub(super) struct Local {
    /// As it is declared.
    pub ty: Ty,
    /// The body in which its value has meaning. That of a static or shared variable has it in all.
    owner: Option<u32>,
    pub value: Option<Value>,
    pub constant: Option<ir::Expr>,
    /// The alignment that its declaration asks for.
    pub align: Option<u64>,
    /// It names a capture or a part of another object, which a `return` does not move from.
    is_alias: bool,
}

impl Local {
    pub fn new(body: &Body, ty: Ty, value: Value) -> Self {
        Self {
            ty,
            owner: Some(body.id),
            value: Some(value),
            constant: None,
            align: None,
            is_alias: false,
        }
    }

    pub fn alias(body: &Body, ty: Ty, value: Value, constant: Option<ir::Expr>) -> Self {
        Self { constant, is_alias: true, ..Self::new(body, ty, value) }
    }

    /// A parameter, as the rest of its function's signature sees it.
    pub fn unevaluated(ty: Ty) -> Self {
        Self {
            ty,
            owner: Some(u32::MAX),
            value: None,
            constant: None,
            align: None,
            is_alias: false,
        }
    }

    pub fn is_automatic(&self) -> bool {
        self.owner.is_some()
    }
}

impl Body {
    pub fn dispatcher() -> Self {
        Self {
            function: Some(Context { may_call_host_functions: true, ..Context::default() }),
            ..Self::default()
        }
    }

    pub fn is_scratch(&self) -> bool {
        self.function.is_none()
    }

    pub fn is_constant_expression(&self) -> bool {
        self.is_scratch() && !self.is_unevaluated
    }

    pub fn instance(&self) -> Option<InstanceId> {
        self.function.as_ref()?.instance
    }

    pub fn owns(&self, local: &Local) -> bool {
        local.owner.is_none_or(|owner| owner == self.id)
    }

    pub fn may_call_host_functions(&self) -> bool {
        self.function.as_ref().is_none_or(|context| context.may_call_host_functions)
    }
}

/// Whether control can run off the end of a block.
fn falls_through(block: &ir::Block) -> bool {
    !matches!(
        block.last().map(|last| &last.kind),
        Some(StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Goto(_))
    )
}

impl Sema<'_> {
    pub(super) fn with_body<T>(
        &mut self,
        body: Body,
        analyze: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.bodies_started += 1;
        let outer = std::mem::replace(&mut self.body, Body { id: self.bodies_started, ..body });
        let result = analyze(self);
        self.body = outer;
        result
    }

    pub(super) fn unevaluated<T>(
        &mut self,
        analyze: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.with_body(Body { is_unevaluated: true, ..Body::default() }, analyze)
    }

    pub(super) fn in_constant_expression<T>(
        &mut self,
        analyze: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.with_body(Body::default(), analyze)
    }

    /// Analyses an operand that may not run.
    pub(super) fn conditionally<T>(
        &mut self,
        analyze: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.body.conditional_depth += 1;
        let result = analyze(self);
        self.body.conditional_depth -= 1;
        result
    }

    /// Has a temporary, which `out` has just built, destroyed with its full expression.
    pub(super) fn schedule_temporary(&mut self, object: Value, out: &mut ir::Block) {
        let flag = (self.body.conditional_depth > 0).then(|| {
            let truth = self.int_code(1, Ty::BOOL, object.pos());
            let flag = ir::Expr::local(
                truth.pos,
                truth.ty,
                self.body.locals.add(ir::Local::new("is_built", truth.ty)),
            );
            out.push(flag.clone().assign(truth).statement());
            flag
        });
        // A statement that only mentions the temporary marks the moment at which it is whole.
        out.push(object.code.clone().statement());
        self.body.temporaries.push(Cleanup { object, flag });
    }

    /// Has those of these temporaries that `code` builds live on to the end of the block. Gives the
    /// declarations of their flags.
    fn extend_lifetimes(&mut self, extended: &[ir::LocalId], code: &[Stmt]) -> Result<ir::Block> {
        let (mut built, mut flags) = (Vec::new(), Vec::new());
        ir::each_stmt(code, &mut |it| {
            built.extend(marked_temporary(it).filter(|it| extended.contains(it)))
        });
        for local in built {
            let is_marked = |it: &Cleanup| local_of(&it.object.code) == local;
            if let Some(index) = self.body.temporaries.iter().position(is_marked) {
                let cleanup = self.body.temporaries.remove(index);
                flags.extend(cleanup.flag_declaration());
                self.schedule(cleanup)?;
            }
        }
        Ok(flags)
    }

    /// What a constant expression makes of a variable outside it. It can be read if it is a constant.
    pub(super) fn stand_in_variable(
        &mut self,
        variable: Mentioned,
        ty: Ty,
        constant: Option<ir::Expr>,
        pos: Pos,
    ) -> Value {
        let lowered = self.ir_type(ty);
        let Body { stand_ins, locals, constants, .. } = &mut self.body;
        let local = *stand_ins.entry(variable).or_insert_with(|| {
            let local = locals.add(ir::Local::new("outer", lowered));
            constants.extend(constant.clone().map(|it| (local, it)));
            local
        });
        let place = ir::Expr::local(pos, lowered, local);
        match constant.filter(|_| self.is_scalar(ty)) {
            Some(code) => Value { constant_place: Some(place.into()), ..Value::lvalue(ty, code) },
            None => Value::lvalue(ty, place),
        }
    }

    /// Whether a statement builds a temporary that must be destroyed.
    pub(super) fn builds_temporary(&self, statement: &Stmt) -> bool {
        let mut builds = false;
        ir::each_stmt(std::slice::from_ref(statement), &mut |it| {
            builds |= marked_temporary(it).is_some()
        });
        builds
    }

    /// Runs what `analyze` emits, then destroys the temporaries that it made.
    pub(super) fn full_expression<T>(
        &mut self,
        out: &mut ir::Block,
        analyze: impl FnOnce(&mut Self, &mut ir::Block) -> Result<T>,
    ) -> Result<T> {
        let (outer, mut code) = (std::mem::take(&mut self.body.temporaries), Vec::new());
        let depth = std::mem::take(&mut self.body.conditional_depth);
        let result = analyze(self, &mut code);
        self.body.conditional_depth = depth;
        let mut temporaries = std::mem::replace(&mut self.body.temporaries, outer);
        let result = result?;
        // Conversions are made after all their operands, and some code is made and dropped, so
        // only the code itself says which temporaries are built, and in which order.
        let built = take_marks(&mut code, &self.body.temporaries);
        let order =
            |it: &Cleanup| built.iter().position(|&local| local == local_of(&it.object.code));
        temporaries.retain(|cleanup| order(cleanup).is_some());
        temporaries.sort_by_key(order);
        out.extend(temporaries.iter().filter_map(Cleanup::flag_declaration));
        out.append(&mut code);
        self.run_cleanups(&temporaries, out)?;
        Ok(result)
    }

    /// The code of a full expression whose value is wanted after its temporaries are gone.
    fn full_value(&mut self, analyze: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let mut effects = Vec::new();
        let value = self.full_expression(&mut effects, |sema, out| {
            let value = analyze(sema)?;
            Ok(if sema.body.temporaries.is_empty() {
                value
            } else {
                Value { code: sema.save_in_local("value", value.code, out), ..value }
            })
        })?;
        Ok(self.value_after(effects, value))
    }

    fn run_cleanups(&mut self, cleanups: &[Cleanup], out: &mut ir::Block) -> Result<()> {
        for Cleanup { object, flag } in cleanups.iter().rev().cloned() {
            let mut calls = Vec::new();
            self.destroy(object, &mut calls)?;
            match flag {
                Some(flag) => out.push(Stmt::when(flag, calls)),
                None => out.extend(calls),
            }
        }
        Ok(())
    }

    /// Runs what `analyze` emits, then destroys the variables that it declared.
    fn in_frame<T>(
        &mut self,
        kind: FrameKind,
        out: &mut ir::Block,
        analyze: impl FnOnce(&mut Self, &mut ir::Block) -> Result<T>,
    ) -> Result<T> {
        self.body.frames.push(Frame { kind, cleanups: Vec::new(), labels: Vec::new() });
        let result = analyze(self, out);
        let cleanups = self.body.frames.pop().map(|frame| frame.cleanups).unwrap_or_default();
        let result = result?;
        if falls_through(out) {
            self.run_cleanups(&cleanups, out)?;
        }
        Ok(result)
    }

    /// Has an object destroyed when its block is left.
    fn schedule(&mut self, cleanup: Cleanup) -> Result<()> {
        if !self.is_trivial(cleanup.object.ty, super::classes::SpecialMember::Destructor)?
            && let Some(frame) = self.body.frames.last_mut()
        {
            frame.cleanups.push(cleanup);
        }
        Ok(())
    }

    /// What a jump must destroy on its way out of all but the first `kept` frames.
    fn cleanups_from(&self, kept: usize) -> Vec<Cleanup> {
        self.body.frames[kept..].iter().flat_map(|frame| frame.cleanups.iter().cloned()).collect()
    }
}

fn marked_temporary(statement: &Stmt) -> Option<ir::LocalId> {
    match statement.kind {
        StmtKind::Expr(ir::Expr { kind: ir::ExprKind::Local(local), .. }) => Some(local),
        _ => None,
    }
}

/// Takes out the marks that [`Sema::schedule_temporary`] left, and gives their temporaries in the
/// order of evaluation. Those of an enclosing full expression stay.
fn take_marks(block: &mut ir::Block, outer: &[Cleanup]) -> Vec<ir::LocalId> {
    let marked = |statement: &Stmt| {
        marked_temporary(statement)
            .filter(|&local| outer.iter().all(|it| local_of(&it.object.code) != local))
    };
    let mut built = Vec::new();
    ir::each_stmt(block, &mut |statement| built.extend(marked(statement)));
    ir::each_block_mut(block, &mut |block| block.retain(|statement| marked(statement).is_none()));
    built
}
