//! Moves the variables that outlive a call into the kernel, which passes them to those that need them.
//!
//! ```text
//! __device__ int total;                 void add(local int *tile, global int *total) { ... }
//! void add() {                          kernel void k(global int *total) {
//!     __shared__ int tile[64]; ...          local int tile[64];
//! }                                         add(tile, total);
//! ```
//!
//! OpenCL 1.2 declares local memory only in a kernel, and has no writable globals.

use crate::analysis::uses::stored_place;
use crate::ir::*;
use crate::lower::memory::spaces::{Facts, Origin};
use crate::lower::program::Hidden;
use crate::lower::signature::{Prologue, Signature};
use culantro_runtime::manifest::Source;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// CUDA's dynamic shared memory is aligned so, and wide loads of static arrays count on it too.
const SHARED_ALIGN: u64 = 16;

/// How one function reaches a variable.
#[derive(Clone)]
enum Access {
    /// It has the variable itself, or a copy of a number that never changes.
    Place(Expr),
    /// Through a pointer to it, or to its first element.
    Pointer(Expr),
}

pub fn run(
    module: &mut Module,
    kernel: FunctionId,
    facts: &Facts,
    hidden: &Hidden,
    signature: &mut Signature,
) {
    let functions = module.callees_first([kernel]);
    let mut changed = BTreeSet::new();
    for id in functions.iter().filter(|id| **id != kernel) {
        module.functions[*id].each_expr(&mut |expr| match &expr.kind {
            ExprKind::AddressOf(place) => changed.extend(place.as_global()),
            _ => changed.extend(stored_place(expr).and_then(Expr::as_global)),
        });
    }
    let mut passer = Passer { facts, hidden, changed, needs: FxHashMap::default() };
    for id in functions {
        let function = &module.functions[id];
        let mut needs = function.globals();
        needs.retain(|global| module.globals[*global].storage != Storage::ReadOnly);
        needs.extend(function.calls().iter().flat_map(|(callee, _)| &passer.needs[callee]));
        module.rewrite_function(id, |module, function| {
            let accesses = match id == kernel {
                true => passer.declare(Prologue::new(module, function, signature), &needs),
                false => {
                    needs.iter().map(|it| (*it, passer.receive(module, function, *it))).collect()
                }
            };
            function.each_expr_mut(&mut |expr| passer.expr(module, &accesses, expr));
        });
        passer.needs.insert(id, needs);
    }
}

struct Passer<'a> {
    facts: &'a Facts,
    hidden: &'a Hidden,
    /// The scalars that a function other than the kernel may change.
    changed: BTreeSet<GlobalId>,
    /// The variables that each function takes, after its own parameters.
    needs: FxHashMap<FunctionId, BTreeSet<GlobalId>>,
}

impl Passer<'_> {
    fn is_copied(&self, module: &Module, id: GlobalId) -> bool {
        let global = &module.globals[id];
        global.storage == Storage::Thread
            && module.parts(global.ty).is_empty()
            && !self.changed.contains(&id)
    }

    fn pointer_type(&self, module: &mut Module, id: GlobalId) -> TypeId {
        let global = &module.globals[id];
        let pointee = if let Type::Array { element, .. } = module.types[global.ty] {
            element
        } else {
            global.ty
        };
        let (is_const, is_volatile) = (global.storage == Storage::Constant, global.is_volatile);
        let space = self.facts.space_of_global(module, id);
        module.types.intern(Type::Pointer(PointerType { pointee, space, is_const, is_volatile }))
    }

    fn receive(&self, module: &mut Module, function: &mut Function, id: GlobalId) -> Access {
        let Global { name, ty, .. } = module.globals[id].clone();
        match self.is_copied(module, id) {
            true => Access::Place(function.add_parameter(name, ty)),
            false => Access::Pointer(function.add_parameter(name, self.pointer_type(module, id))),
        }
    }

    /// Gives the kernel each variable, or an argument for it.
    fn declare(
        &self,
        mut prologue: Prologue,
        needs: &BTreeSet<GlobalId>,
    ) -> BTreeMap<GlobalId, Access> {
        let mut dynamic_shared = None;
        let mut accesses = BTreeMap::new();
        for id in needs.iter().copied() {
            let global = prologue.module.globals[id].clone();
            let (pos, pointer) = (prologue.function.pos, self.pointer_type(prologue.module, id));
            let access = match global.storage {
                _ if Some(id) == self.hidden.log_tag => {
                    Access::Place(prologue.argument(&global.name, global.ty, Source::RecordTag))
                }
                _ if Some(id) == self.hidden.log_buffer => {
                    Access::Pointer(prologue.argument(&global.name, pointer, Source::Records))
                }
                storage if let Some(source) = self.hidden.arguments.get(&id).cloned() => {
                    match storage {
                        Storage::Thread => {
                            Access::Place(prologue.argument(&global.name, global.ty, source))
                        }
                        _ => Access::Pointer(prologue.argument(&global.name, pointer, source)),
                    }
                }
                Storage::Device | Storage::Constant => {
                    Access::Pointer(self.buffer(&mut prologue, id, pointer))
                }
                Storage::Scratch { bytes, bytes_per_thread } => {
                    let source = Source::Scratch { bytes, bytes_per_thread };
                    Access::Pointer(local_argument(
                        &mut prologue,
                        "scratch_memory",
                        source,
                        &global,
                        pointer,
                        &mut None,
                    ))
                }
                Storage::DynamicShared => {
                    let (source, memory) = (Source::DynamicShared, &mut dynamic_shared);
                    Access::Pointer(local_argument(
                        &mut prologue,
                        "dynamic_shared",
                        source,
                        &global,
                        pointer,
                        memory,
                    ))
                }
                Storage::Shared | Storage::ReadOnly => {
                    let is_wide = prologue.module.size_of(global.ty) >= SHARED_ALIGN;
                    prologue.module.globals[id].align =
                        global.align.max(is_wide.then_some(SHARED_ALIGN));
                    prologue.signature.shared.push(id);
                    Access::Place(prologue.module.global(pos, id))
                }
                Storage::Macro | Storage::Enumerator => continue,
                Storage::Thread => {
                    let local = prologue.function.locals.add(Local::new(global.name, global.ty));
                    // Whoever makes an array fills it.
                    let start =
                        prologue.module.parts(global.ty).is_empty().then(|| zero(pos, global.ty));
                    prologue.push(Stmt::new(pos, StmtKind::Declare(local, start)));
                    Access::Place(Expr::local(pos, global.ty, local))
                }
            };
            accesses.insert(id, access);
        }
        prologue.finish();
        accesses
    }

    fn buffer(&self, prologue: &mut Prologue, id: GlobalId, pointer: TypeId) -> Expr {
        let (name, variable) =
            (prologue.module.globals[id].name.clone(), self.hidden.variables[&id]);
        let usage = self.facts.buffers.get(&Origin::Variable(id)).copied().unwrap_or_default();
        prologue.argument(&name, pointer, Source::Variable { variable, usage })
    }

    /// Its operands are done.
    fn expr(&self, module: &mut Module, accesses: &BTreeMap<GlobalId, Access>, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Global(id) => match accesses.get(id).cloned() {
                Some(Access::Place(place)) => *expr = Expr { pos: expr.pos, ..place },
                Some(Access::Pointer(pointer)) => {
                    let whole =
                        module.pointer(pointer.ty).map(|it| PointerType { pointee: expr.ty, ..it });
                    let whole =
                        whole.map_or(pointer.ty, |it| module.types.intern(Type::Pointer(it)));
                    *expr = Expr { pos: expr.pos, ..pointer }.cast(whole).deref(expr.ty);
                }
                None => {}
            },
            // An element of an array that was just made to stand behind a pointer to its first.
            ExprKind::Index(array, _) => {
                if let ExprKind::Deref(whole) = &mut array.kind
                    && let ExprKind::Cast { value, .. } = &mut whole.kind
                    && module.pointer(array.ty).is_none()
                    && module.pointer(value.ty).is_some_and(|it| it.pointee == expr.ty)
                    && module.pointer(value.ty).map(|it| it.is_volatile)
                        == module.pointer(whole.ty).map(|it| it.is_volatile)
                {
                    **array = value.take();
                }
            }
            ExprKind::Call(callee, arguments) => {
                arguments.extend(
                    self.needs[callee].iter().map(|id| self.argument(module, *id, &accesses[id])),
                );
            }
            _ => {}
        }
    }

    fn argument(&self, module: &mut Module, id: GlobalId, access: &Access) -> Expr {
        match access.clone() {
            Access::Pointer(pointer) => pointer,
            Access::Place(value) if self.is_copied(module, id) => value,
            Access::Place(mut place) => {
                if let Type::Array { element, .. } = module.types[place.ty] {
                    let first = Expr::int(place.pos, module.basics().int, 0);
                    place = place.index(element, first);
                }
                place.address(self.pointer_type(module, id))
            }
        }
    }
}

/// A pointer to a variable that starts some local memory. `memory` is the argument for that, once
/// there is one. A driver aligns such an argument as the type that it points to.
fn local_argument(
    prologue: &mut Prologue,
    name: &str,
    source: Source,
    variable: &Global,
    pointer: TypeId,
    memory: &mut Option<Expr>,
) -> Expr {
    let memory = memory.get_or_insert_with(|| {
        let module = &mut *prologue.module;
        let dynamic =
            module.globals.iter().map(|(_, it)| it).filter(|it| it.storage == variable.storage);
        let align = dynamic
            .map(|it| module.align_of(it.ty).max(it.align.unwrap_or(0)))
            .fold(SHARED_ALIGN, u64::max);
        let unit = module.generated_record(&format!("Aligned{align}"), Vec::new(), align, align);
        let ty = module.pointer_to(unit, Space::Local);
        prologue.argument(name, ty, source)
    });
    let (declaration, variable) =
        prologue.function.locals.declare(&variable.name, memory.clone().cast(pointer));
    prologue.push(declaration);
    variable
}
