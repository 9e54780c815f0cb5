//! Has one work-group run all the blocks of a cooperative launch, each in turn as far as its next
//! grid barrier. OpenCL does not promise that a group which waits for another ever sees it run.
//!
//! ```text
//! start_thread(board);            for (block ...) save(block, START);
//! do { ... } while (remain);      do {
//!                                     waits = false;
//!                                     for (block ...) {
//!                                         start_thread(board); restore(block); barrier();
//!                                         do { ... } while (remain);
//!                                         save(block, resume_point(board)); waits |= ...;
//!                                     }
//!                                 } while (count_votes(waits));
//! ```
//!
//! The kernel is already resumable, and a thread at a grid barrier finishes with a resume point.
//! Between its turns, a block's variables and shared memory lie in a global buffer. They come back
//! to the same places, so pointers to them hold. An ordinary launch has a group for each block,
//! and saves nothing.

use super::schedule::Schedule;
use crate::analysis::uses::{addressed_locals, assigned_locals};
use crate::edit::editor::Editor;
use crate::front::token::Pos;
use crate::helpers;
use crate::ir::*;
use crate::lower::Program;
use crate::lower::program::Hidden;
use culantro_runtime::manifest::Source;

/// The resume point of a thread that has not yet run. That of one that has exited is 0.
const START: u32 = u32::MAX;

/// Notes the kernels that have a grid barrier, and has them become resumable.
pub fn choose_kernels(Program { module, notes, .. }: &mut Program) {
    for (index, kernel) in module.kernels.iter().enumerate() {
        if has_grid_barrier(module, kernel.function) {
            notes.schedules[index] = Schedule::Resumable;
            notes.kernels_with_grid_barriers.push(index);
        }
    }
}

fn has_grid_barrier(module: &Module, kernel: FunctionId) -> bool {
    let mut found = false;
    for id in module.callees_first([kernel]) {
        module.functions[id].each_expr(&mut |expr| {
            found |= matches!(expr.kind, ExprKind::Builtin(Intrinsic::Barrier(Barrier::Grid), _));
        });
    }
    found
}

pub fn run(Program { module, notes, .. }: &mut Program) {
    let (uint, kernels) = (module.basics().uint, &notes.kernels_with_grid_barriers);
    if kernels.is_empty() {
        return;
    }
    let indices = ["turn_x", "turn_y", "turn_z"]
        .map(|name| module.globals.add(Global::new(name, Pos(0), uint, Storage::Thread)));
    let kernels: Vec<FunctionId> = kernels.iter().map(|it| module.kernels[*it].function).collect();
    let reached: Vec<_> = kernels.iter().map(|it| module.globals_reached(*it)).collect();
    for id in module.callees_first(kernels.iter().copied()) {
        module.rewrite_function(id, |module, function| {
            function.each_expr_mut(&mut |expr| locate_block(module, indices, expr));
        });
    }
    for (kernel, globals) in kernels.into_iter().zip(reached) {
        module.rewrite_function(kernel, |module, function| {
            let state = State::of(module, function, globals.iter().copied(), &notes.hidden);
            let (pos, editor) = (function.pos, Editor::new(module, &mut function.locals));
            Writer { editor, pos }.kernel(&mut function.body, &state, indices, &mut notes.hidden);
        });
    }
}

/// The one group of a cooperative launch is block 0 of 1. In any other, what this adds is 0.
fn locate_block(module: &mut Module, indices: [GlobalId; 3], expr: &mut Expr) {
    let (pos, ty) = (expr.pos, expr.ty);
    match expr.kind {
        ExprKind::Builtin(Intrinsic::Register(Register::BlockIdx, axis), _) => {
            *expr = expr.take().binary(BinaryOp::Add, module.global(pos, indices[axis as usize]));
        }
        ExprKind::Builtin(Intrinsic::Register(Register::GridDim, axis), _) => {
            let size = Expr::builtin(pos, ty, Intrinsic::CooperativeSize(axis), Vec::new());
            *expr = Expr::builtin(pos, ty, OpenCl::max, vec![expr.take(), size]);
        }
        _ => {}
    }
}

/// What a block keeps between its turns. Its part of the buffer holds each thread's resume point
/// and variables, then its static shared memory, and then its dynamic.
struct State {
    /// Each with its offset among a thread's bytes.
    variables: Vec<(Expr, u64)>,
    thread_bytes: u64,
    shared: Vec<GlobalId>,
    shared_bytes: u64,
    dynamic_shared: Option<GlobalId>,
    /// Of each thread's bytes, and so of each block's.
    align: u64,
}

impl State {
    fn of(
        module: &Module,
        kernel: &Function,
        globals: impl Iterator<Item = GlobalId> + Clone,
        hidden: &Hidden,
    ) -> Self {
        let stored = |it| globals.clone().filter(move |id| module.globals[*id].storage == it);
        let changed =
            &assigned_locals(module, &kernel.body) | &addressed_locals(module, &kernel.body);
        let parameters = kernel.parameters.iter().copied().filter(|it| changed.contains(it));
        let declared = kernel.body.iter().filter_map(|it| match it.kind {
            StmtKind::Declare(local, _) => Some(local),
            _ => None,
        });
        let locals =
            parameters.chain(declared).map(|it| Expr::local(kernel.pos, kernel.locals[it].ty, it));
        // The thread's other globals are tables, which every block fills alike.
        let flags = stored(Storage::Thread)
            .filter(|id| Some(*id) != hidden.log_tag)
            .map(|id| module.global(kernel.pos, id))
            .filter(|it| module.parts(it.ty).is_empty());
        let (mut end, mut align, mut variables) = (4u64, 8, Vec::new());
        for variable in locals.chain(flags).filter(|it| !module.is_empty_record(it.ty)) {
            let own_align = module.align_of(variable.ty).max(1);
            let offset = end.next_multiple_of(own_align);
            (end, align) = (offset + module.size_of(variable.ty), align.max(own_align));
            variables.push((variable, offset));
        }
        let shared: Vec<GlobalId> = stored(Storage::Shared).collect();
        Self {
            variables,
            thread_bytes: end.next_multiple_of(align),
            shared_bytes: shared.iter().map(|id| module.size_of(module.globals[*id].ty)).sum(),
            shared,
            dynamic_shared: stored(Storage::DynamicShared).next(),
            align,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Save,
    Restore,
}

struct Writer<'a> {
    editor: Editor<'a>,
    pos: Pos,
}

impl Writer<'_> {
    /// The body has its declarations, the call that starts a thread, and the loop of rounds.
    fn kernel(
        &mut self,
        body: &mut Block,
        state: &State,
        indices: [GlobalId; 3],
        hidden: &mut Hidden,
    ) {
        let (Basics { void, bool, uchar, int, uint, ulong, .. }, pos) =
            (self.editor.basics, self.pos);
        let (Some(rounds), Some(start)) = (body.pop(), body.pop()) else { return };
        let StmtKind::Expr(Expr { kind: ExprKind::Builtin(_, board), .. }) = start.kind.clone()
        else {
            unreachable!("a resumable kernel starts its thread just before its rounds");
        };
        let query = |ty, what| Expr::builtin(pos, ty, what, Vec::new());
        let number = |value: u32| Expr::int(pos, uint, value);
        let times = |left: Expr, right| left.binary(BinaryOp::Multiply, right);

        let sizes = Axis::ALL.map(|axis| query(uint, Intrinsic::CooperativeSize(axis)));
        let [x, y, z] = sizes.clone();
        let blocks = self.editor.keep("blocks", times(times(x, y), z), body);
        let is_cooperative = blocks.clone().compare(bool, BinaryOp::NotEqual, number(0));
        let bytes = self.editor.module.array_of(uchar, 0);
        let buffer = Global::new("saved_blocks", pos, bytes, Storage::Device);
        let buffer = self.editor.module.globals.add(buffer);
        let State { thread_bytes, shared_bytes, align, .. } = *state;
        hidden.arguments.insert(buffer, Source::SavedBlocks { thread_bytes, shared_bytes, align });
        let stride = query(ulong, Intrinsic::SavedBlockStride);
        let buffer = self.bytes_of(buffer);
        let part = |block: &Expr| {
            buffer.clone().binary(BinaryOp::Add, times(block.clone().cast(ulong), stride.clone()))
        };

        body.push(self.count(pos, number(0), blocks.clone(), number(1), |this, block| {
            let mut save = Block::new();
            let own = this.own_bytes(state, part(block), &mut save);
            save.extend(this.variables(state, &own, Way::Save));
            save.push(assignment(this.slot(own, uint), number(START)));
            save
        }));
        let waits = self.editor.keep("waits", self.editor.boolean(pos, false), body);
        let turns = Expr::builtin(pos, uint, OpenCl::max, vec![blocks, number(1)]);
        // Statements in one place share what is found of them, and the rounds are uniform too.
        let uniform = rounds.pos;
        let turns = self.count(uniform, number(0), turns, number(1), |this, block| {
            let (mut restore, mut save) = (Block::new(), Block::new());
            let own = this.own_bytes(state, part(block), &mut restore);
            restore.extend(this.variables(state, &own, Way::Restore));
            restore.extend(this.shared(state, part(block), Way::Restore));
            let mut rest = block.clone();
            for (index, size) in indices.into_iter().zip(sizes) {
                let value = rest.clone().binary(BinaryOp::Remainder, size.clone());
                restore.push(assignment(this.editor.module.global(pos, index), value));
                rest = rest.binary(BinaryOp::Divide, size);
            }
            let arguments = board.iter().cloned().chain([this.slot(own, uint)]).collect();
            let restart = helpers::function("restart_thread");
            restore.push(Expr::builtin(pos, void, restart, arguments).statement());

            let own = this.own_bytes(state, part(block), &mut save);
            save.extend(this.variables(state, &own, Way::Save));
            let point = this.slot(own, uint);
            save.extend(this.shared(state, part(block), Way::Save));
            let reached = Expr::builtin(pos, uint, helpers::function("resume_point"), board);
            save.push(assignment(point.clone(), reached));
            let is_waiting = point.compare(bool, BinaryOp::NotEqual, number(0));
            save.push(assignment(waits.clone(), waits.clone().binary(BinaryOp::Or, is_waiting)));
            vec![
                start,
                Stmt::when(is_cooperative.clone(), restore),
                query(void, Barrier::Block.into()).statement(),
                rounds,
                Stmt::when(is_cooperative, save),
            ]
        });
        let votes =
            Expr::builtin(uniform, int, Exchange::CountVotes, vec![waits.clone().cast(int)]);
        let phases = Loop {
            init: Block::new(),
            condition: Some(votes.compare(bool, BinaryOp::NotEqual, Expr::int(uniform, int, 0))),
            step: None,
            body: vec![assignment(waits, self.editor.boolean(pos, false)), turns],
            tests_last: true,
            unroll: None,
        };
        body.push(Stmt::new(uniform, StmtKind::Loop(phases.into())));
    }

    /// `for (i = from; i < to; i += step)`
    fn count(
        &mut self,
        pos: Pos,
        from: Expr,
        to: Expr,
        step: Expr,
        body: impl FnOnce(&mut Self, &Expr) -> Block,
    ) -> Stmt {
        let mut init = Block::new();
        let index = self.editor.keep("i", Expr { pos, ..from }, &mut init);
        let step = ExprKind::Compound(BinaryOp::Add, index.clone().into(), step.into());
        let parts = Loop {
            init,
            condition: Some(index.clone().compare(self.editor.basics.bool, BinaryOp::Less, to)),
            step: Some(Expr::new(pos, index.ty, step)),
            body: body(self, &index),
            tests_last: false,
            unroll: None,
        };
        Stmt::new(pos, StmtKind::Loop(parts.into()))
    }

    /// The thread's rank in its block, and the block's size.
    fn threads(&self) -> (Expr, Expr) {
        let read = |register, axis| {
            let what = Intrinsic::Register(register, axis);
            Expr::builtin(self.pos, self.editor.basics.uint, what, Vec::new())
        };
        let outermost = (read(Register::ThreadIdx, Axis::Z), read(Register::BlockDim, Axis::Z));
        [Axis::Y, Axis::X].into_iter().fold(outermost, |(rank, size), axis| {
            let widen = |it: Expr| it.binary(BinaryOp::Multiply, read(Register::BlockDim, axis));
            (widen(rank).binary(BinaryOp::Add, read(Register::ThreadIdx, axis)), widen(size))
        })
    }

    /// Moves a pointer to bytes on by `count` things of a size.
    fn skip(&self, bytes: Expr, count: Expr, size: u64) -> Expr {
        let ulong = self.editor.basics.ulong;
        let size = Expr::int(self.pos, ulong, size);
        bytes.binary(BinaryOp::Add, count.cast(ulong).binary(BinaryOp::Multiply, size))
    }

    fn at(&self, bytes: &Expr, offset: u64) -> Expr {
        bytes.clone().binary(BinaryOp::Add, Expr::int(self.pos, self.editor.basics.ulong, offset))
    }

    fn own_bytes(&mut self, state: &State, part: Expr, out: &mut Block) -> Expr {
        let bytes = self.skip(part, self.threads().0, state.thread_bytes);
        self.editor.keep("saved", bytes, out)
    }

    fn bytes_of(&mut self, global: GlobalId) -> Expr {
        let module = &mut *self.editor.module;
        let mut place = module.global(self.pos, global);
        while let Type::Array { element, .. } = module.types[place.ty] {
            place = place.index(element, Expr::int(self.pos, self.editor.basics.int, 0));
        }
        let pointer = module.pointer_to(place.ty, Space::Unknown);
        place.address(pointer).cast(module.pointer_to(self.editor.basics.uchar, Space::Unknown))
    }

    fn slot(&mut self, bytes: Expr, ty: TypeId) -> Expr {
        bytes.cast(self.editor.module.pointer_to(ty, Space::Unknown)).deref(ty)
    }

    fn variables(&mut self, state: &State, own: &Expr, way: Way) -> Block {
        let each = state.variables.iter();
        each.map(|(it, offset)| self.transfer(it.clone(), self.at(own, *offset), way)).collect()
    }

    /// A pointer travels as its bits, so that it keeps its address space.
    fn transfer(&mut self, variable: Expr, bytes: Expr, way: Way) -> Stmt {
        let (Basics { uint, ulong, .. }, pos, ty) = (self.editor.basics, self.pos, variable.ty);
        let module = &*self.editor.module;
        let is_parted = |it: &&Record| !it.is_union && !module.is_packed(it);
        if let Some(record) = module.record(ty).filter(|_| module.has_pointer(ty)).filter(is_parted)
        {
            let fields = record.fields.clone().into_iter().enumerate().map(|(index, field)| {
                let part = variable.clone().field(field.ty, index);
                self.transfer(part, self.at(&bytes, field.offset), way)
            });
            return Stmt::new(pos, StmtKind::Block(fields.collect()));
        }
        match (module.types[ty], way) {
            (Type::Array { element, length }, _) => {
                let (size, [from, to, step]) =
                    (module.size_of(element), [0, length, 1].map(|it| Expr::int(pos, uint, it)));
                self.count(pos, from, to, step, |this, index| {
                    let bytes = this.skip(bytes, index.clone(), size);
                    vec![this.transfer(variable.index(element, index.clone()), bytes, way)]
                })
            }
            (Type::Pointer(_), Way::Save) => {
                let bits = Expr::builtin(pos, ulong, Intrinsic::PointerBits, vec![variable]);
                assignment(self.slot(bytes, ulong), bits)
            }
            (Type::Pointer(_), Way::Restore) => {
                let arguments = vec![variable.clone(), self.slot(bytes, ulong)];
                assignment(variable, Expr::builtin(pos, ty, Intrinsic::PointerFromBits, arguments))
            }
            (_, Way::Save) => assignment(self.slot(bytes, ty), variable),
            (_, Way::Restore) => assignment(variable, self.slot(bytes, ty)),
        }
    }

    /// A thread copies the same bytes both ways.
    fn shared(&mut self, state: &State, part: Expr, way: Way) -> Block {
        let (Basics { uchar, uint, .. }, pos) = (self.editor.basics, self.pos);
        let (rank, threads) = self.threads();
        let start = self.skip(part, threads.clone(), state.thread_bytes);
        let (mut offset, mut copies) = (0, Block::new());
        for &id in state.shared.iter().chain(&state.dynamic_shared) {
            let size = self.editor.module.size_of(self.editor.module.globals[id].ty);
            let end = match Some(id) == state.dynamic_shared {
                true => Expr::builtin(pos, uint, Intrinsic::DynamicSharedBytes, Vec::new()),
                false => Expr::int(pos, uint, size),
            };
            let sides = [self.at(&start, offset), self.bytes_of(id)];
            copies.push(self.count(pos, rank.clone(), end, threads.clone(), |_, index| {
                let [saved, live] = sides.map(|it| it.index(uchar, index.clone()));
                vec![if way == Way::Save {
                    assignment(saved, live)
                } else {
                    assignment(live, saved)
                }]
            }));
            offset += size;
        }
        copies
    }
}
