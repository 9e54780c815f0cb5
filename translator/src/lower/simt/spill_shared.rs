//! Moves all of a kernel's local memory to a global buffer, for a device that has too little.
//!
//! ```text
//! local float tile[96][128];          global char *shared = shared_buffer + group_index() * stride;
//! tile[y][x] = 0;                     global float (*tile)[96][128] = (...)shared;
//!                                     (*tile)[y][x] = 0;
//! ```
//!
//! The buffer could not hold a part for every block of a huge grid. So the host runs some blocks at
//! a time, as a row of groups, and each works out which block it is.

use super::pass_down_indices::{self, BLOCK_INDICES};
use super::spill_instructions;
use crate::diagnostic::Diagnostic;
use crate::helpers;
use crate::ir::rewrite::map_types;
use crate::ir::*;
use crate::lower::Program;
use crate::lower::signature::Prologue;
use culantro_runtime::manifest::Source;
use rustc_hash::FxHashMap;

/// The most threads in a block, and so the most that scratch memory serves.
const MOST_THREADS: u64 = 1024;
/// Of each block's part, unless a variable asks for more. It keeps blocks out of each other's
/// cache lines.
const LEAST_ALIGN: u64 = 128;

/// Whether a launch may need more local memory than a device has.
pub fn may_be_needed(Program { module, options, signatures, .. }: &Program) -> bool {
    let is_dynamic = |it: &Source| matches!(it, Source::DynamicShared | Source::Scratch { .. });
    signatures.iter().any(|it| {
        it.shared_bytes(module) > options.profile.local_bytes || it.sources.iter().any(is_dynamic)
    })
}

pub fn run(program: &mut Program) -> Result<(), Vec<Diagnostic>> {
    if spill_instructions::run(&mut program.module)? {
        let ulong = program.module.basics().ulong;
        pass_down_indices::run_as(program, &[(Intrinsic::SpilledStart, "shared_start")], ulong);
    }
    pass_down_indices::run(program, BLOCK_INDICES);
    let Program { module, signatures, .. } = program;
    module.rewrite_functions(|module, function| {
        function.each_expr_mut(&mut |it| substitute(module, it))
    });
    for (kernel, signature) in module.kernels.clone().iter().zip(signatures) {
        module.rewrite_function(kernel.function, |module, function| {
            signature.forget_unused(function);
            let mut prologue = Prologue::new(module, function, signature);
            locate_block(&mut prologue);
            move_variables(&mut prologue);
            prologue.finish();
        });
    }
    map_types(module, &|ty| match ty {
        Type::Pointer(it) if it.space == Space::Local => {
            Type::Pointer(PointerType { space: Space::Global, ..it })
        }
        other => other,
    });
    Ok(())
}

fn substitute(module: &Module, expr: &mut Expr) {
    let is_local = |ty| module.pointer(ty).is_some_and(|it| it.space == Space::Local);
    if let ExprKind::Builtin(name, arguments) = &mut expr.kind
        && (is_local(expr.ty) || arguments.iter().any(|it| is_local(it.ty)))
        && let Some(substitute) = helpers::spilled(*name)
    {
        *name = substitute;
    }
}

fn locate_block(prologue: &mut Prologue) {
    let Basics { uint, ulong, .. } = prologue.basics;
    let (blocks, sizes) = BLOCK_INDICES.split_at(3);
    let first = prologue.argument("first_block", ulong, Source::FirstBlock);
    let mut rest = first.binary(BinaryOp::Add, group_index(prologue));
    for (axis, (block, size)) in (0..).zip(blocks.iter().zip(sizes)) {
        let count =
            prologue.argument(&format!("{}_size", size.1), ulong, Source::GridSize { axis });
        for (index, value) in [
            (size, count.clone()),
            (block, rest.clone().binary(BinaryOp::Remainder, count.clone())),
        ] {
            let local = prologue.function.locals.add(Local::new(index.1, uint));
            if pass_down_indices::replace(&mut prologue.function.body, index.0, local) {
                prologue
                    .push(Stmt::new(rest.pos, StmtKind::Declare(local, Some(value.cast(uint)))));
            }
        }
        rest = rest.binary(BinaryOp::Divide, count);
    }
}

fn group_index(prologue: &Prologue) -> Expr {
    Expr::builtin(
        prologue.function.pos,
        prologue.basics.ulong,
        helpers::function("group_index"),
        Vec::new(),
    )
}

/// A block's part of the buffer, as far as it is laid out.
struct Part {
    end: u64,
    align: u64,
    /// Each pointer into it, with its offset.
    pointers: Vec<(LocalId, u64)>,
}

impl Part {
    fn add(&mut self, pointer: LocalId, size: u64, align: u64) {
        let offset = self.end.next_multiple_of(align.max(1));
        (self.end, self.align) = (offset + size, self.align.max(align));
        self.pointers.push((pointer, offset));
    }
}

fn move_variables(prologue: &mut Prologue) {
    let mut part = Part { end: 0, align: LEAST_ALIGN, pointers: Vec::new() };
    move_static(prologue, &mut part);
    move_arguments(prologue, &mut part);
    let (Basics { char, ulong, .. }, pos) = (prologue.basics, prologue.function.pos);
    // Like the pointers made from it, it becomes global with all the types.
    let bytes = prologue.module.pointer_to(char, Space::Local);
    let buffer = prologue.argument("shared_buffer", bytes, Source::SharedBuffer);
    let source = Source::SharedStride { bytes: part.end, align: part.align };
    let skipped = group_index(prologue)
        .binary(BinaryOp::Multiply, prologue.argument("shared_stride", ulong, source));
    let (declaration, start) =
        prologue.function.locals.declare("shared", buffer.binary(BinaryOp::Add, skipped));
    prologue.push(declaration);
    let number = prologue.function.locals.add(Local::new("shared_start", ulong));
    if pass_down_indices::replace(&mut prologue.function.body, Intrinsic::SpilledStart, number) {
        prologue.push(Stmt::new(pos, StmtKind::Declare(number, Some(start.clone().cast(ulong)))));
    }
    for (pointer, offset) in part.pointers {
        let value = start.clone().binary(BinaryOp::Add, Expr::int(pos, ulong, offset));
        let value = value.cast(prologue.function.locals[pointer].ty);
        prologue.push(Stmt::new(pos, StmtKind::Declare(pointer, Some(value))));
    }
}

fn move_static(Prologue { module, function, signature, .. }: &mut Prologue, part: &mut Part) {
    let mut places = FxHashMap::default();
    for id in signature.shared.drain(..) {
        let Global { name, ty, is_volatile, align, .. } = module.globals[id].clone();
        let pointer =
            PointerType { pointee: ty, space: Space::Local, is_const: false, is_volatile };
        let pointer = module.types.intern(Type::Pointer(pointer));
        let local = function.locals.add(Local::new(name, pointer));
        part.add(local, module.size_of(ty), module.align_of(ty).max(align.unwrap_or(1)));
        places.insert(id, Expr::local(function.pos, pointer, local).deref(ty));
    }
    function.each_expr_mut(&mut |expr| {
        if let Some(place) = expr.as_global().and_then(|id| places.get(&id)) {
            *expr = place.clone();
        }
    });
}

/// Dynamic shared memory comes last, as only the host knows its size.
fn move_arguments(Prologue { module, function, signature, .. }: &mut Prologue, part: &mut Part) {
    let mut moved = Vec::new();
    for index in (0..signature.sources.len()).rev() {
        let size = match signature.sources[index] {
            Source::Scratch { bytes, bytes_per_thread } => bytes + bytes_per_thread * MOST_THREADS,
            Source::DynamicShared => 0,
            _ => continue,
        };
        signature.sources.remove(index);
        moved.push((size, function.parameters.remove(index)));
    }
    moved.sort_by_key(|(size, _)| *size == 0);
    for (size, pointer) in moved {
        let pointee = module.parts(function.locals[pointer].ty)[0];
        part.add(pointer, size, module.align_of(pointee));
    }
}
