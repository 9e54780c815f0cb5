//! Takes a kernel's parameters apart into arguments that OpenCL allows, and rebuilds them.
//!
//! ```text
//! kernel fill(Evaluator eval)      kernel fill(global float *eval_data, ulong eval_data_offset,
//!                                              float eval_value) {
//!                                      Evaluator eval[1];
//!                                      eval->data = AT_OFFSET(float, eval_data, eval_data_offset);
//!                                      eval->value = eval_value;
//! ```
//!
//! An argument cannot be a struct that holds a pointer, nor point into the middle of a buffer.

use crate::analysis::used_fields::UsedFields;
use crate::analysis::uses::{addressed_locals, assigned_locals, count_mentions};
use crate::edit::editor::Editor;
use crate::ir::*;
use crate::lower::memory::spaces::{Facts, Origin};
use crate::lower::signature::{Prologue, Signature};
use crate::profile::{Profile, Quirk};
use culantro_runtime::manifest::{HEAP_BUFFERS, Source};

/// A part without pointers travels whole if it has more numbers in use than this.
const MOST_LOOSE_NUMBERS: u64 = 4;

pub fn run(
    module: &mut Module,
    kernel: FunctionId,
    facts: &Facts,
    profile: &Profile,
    signature: &mut Signature,
) {
    let used = UsedFields::new(module, kernel);
    let hidden = module.globals_reached(kernel).len() as u64 + facts.reach.buffer_count();
    module.rewrite_function(kernel, |module, function| {
        let mentions = count_mentions(&function.body);
        let mut parameters = Vec::new();
        for (index, local) in (0..).zip(std::mem::take(&mut function.parameters)) {
            let mut splitter =
                Splitter { module, facts, used: &used, parameter: index, pieces: Vec::new() };
            let Local { name, ty, .. } = &function.locals[local];
            if mentions.contains_key(&local) {
                splitter.parameter(name, *ty);
                parameters.push((index, local, splitter.pieces));
            }
        }
        let pieces = parameters.iter().flat_map(|(_, _, pieces)| pieces);
        let is_unaligned = profile.has(Quirk::PoclArgumentAlignment)
            && pieces.clone().any(|it| it.defies_alignment(module));
        let heap = if facts.takes_heap() { u64::from(HEAP_BUFFERS) * 16 } else { 0 };
        let bytes = pieces.map(|piece| piece.bytes(module)).sum::<u64>() + hidden * 24 + heap;
        let mut builder =
            Rebuilder { prologue: Prologue::new(module, function, signature), facts, block: None };
        if bytes > profile.argument_bytes || is_unaligned {
            builder.take_block();
        }
        parameters
            .into_iter()
            .for_each(|(index, local, pieces)| builder.parameter(index, local, pieces));
        builder.prologue.finish();
    });
}

/// A part of a parameter that travels by itself.
struct Piece {
    name: String,
    /// The indices of the fields and elements that lead to it.
    path: Vec<u64>,
    ty: TypeId,
    offset: u64,
    kind: PieceKind,
}

#[derive(Clone, Copy)]
enum PieceKind {
    Bytes,
    Buffer(Origin),
    /// A pointer that the kernel only copies.
    Idle,
}

impl Piece {
    /// Whether no member can give its type the alignment that it needs as an argument of PoCL's.
    fn defies_alignment(&self, module: &Module) -> bool {
        let is_packed = module.record(self.ty).is_some_and(|it| module.is_packed(it));
        module.align_of(self.ty) > if is_packed { 8 } else { 128 }
    }

    fn bytes(&self, module: &Module) -> u64 {
        match self.kind {
            PieceKind::Bytes => {
                module.size_of(self.ty).next_multiple_of(module.align_of(self.ty).max(8))
            }
            PieceKind::Buffer(_) => 24,
            PieceKind::Idle => 0,
        }
    }
}

struct Splitter<'a> {
    module: &'a Module,
    facts: &'a Facts,
    used: &'a UsedFields,
    parameter: u32,
    pieces: Vec<Piece>,
}

/// Where a part would lie if each array around it were cut to its first element.
#[derive(Clone, Copy)]
struct Slot {
    offset: u64,
    count: u64,
}

impl Splitter<'_> {
    fn parameter(&mut self, name: &str, ty: TypeId) {
        let whole = Piece {
            name: name.to_owned(),
            path: Vec::new(),
            ty,
            offset: 0,
            kind: PieceKind::Bytes,
        };
        if self.module.has_pointer(ty) {
            self.split(whole, Slot { offset: 0, count: 1 });
        } else if self.used_numbers(ty) > 0 {
            self.pieces.push(whole);
        }
    }

    fn split(&mut self, piece: Piece, slot: Slot) {
        let part = |name: &dyn std::fmt::Display, index: u64, ty, offset| Piece {
            name: format!("{}_{name}", piece.name),
            path: [&piece.path[..], &[index]].concat(),
            ty,
            offset: piece.offset + offset,
            kind: PieceKind::Bytes,
        };
        let is_split =
            self.module.has_pointer(piece.ty) || self.used_numbers(piece.ty) <= MOST_LOOSE_NUMBERS;
        match self.module.types[piece.ty] {
            Type::Pointer(_) => {
                let origin = Origin::Argument {
                    parameter: self.parameter,
                    offset: slot.offset,
                    count: slot.count,
                };
                let is_followed = self.facts.buffers.contains_key(&origin);
                let kind = if is_followed { PieceKind::Buffer(origin) } else { PieceKind::Idle };
                self.pieces.push(Piece { kind, ..piece });
            }
            _ if self.used_numbers(piece.ty) == 0 => {}
            Type::Array { element, length } if is_split => {
                for index in 0..length {
                    let element =
                        part(&index, index, element, index * self.module.size_of(element));
                    self.split(element, Slot { count: slot.count * length, ..slot });
                }
            }
            Type::Record(record) if is_split && !self.module.records[record].is_union => {
                for (index, field) in self.module.records[record].fields.iter().enumerate() {
                    if self.used.contains(piece.ty, index) {
                        let name = field.name.trim_start_matches('_');
                        let part = part(
                            &name.strip_prefix("m_").unwrap_or(name),
                            index as u64,
                            field.ty,
                            field.offset,
                        );
                        self.split(part, Slot { offset: slot.offset + field.offset, ..slot });
                    }
                }
            }
            _ => self.pieces.push(piece),
        }
    }

    /// How many numbers and pointers within a type the kernel may see.
    fn used_numbers(&self, ty: TypeId) -> u64 {
        match self.module.types[ty] {
            Type::Array { element, length } => self.used_numbers(element) * length,
            Type::Record(_) => {
                let fields = self.module.parts(ty).into_iter().enumerate();
                fields
                    .filter(|(index, _)| self.used.contains(ty, *index))
                    .map(|(_, ty)| self.used_numbers(ty))
                    .sum()
            }
            _ => 1,
        }
    }
}

struct Rebuilder<'a> {
    prologue: Prologue<'a>,
    facts: &'a Facts,
    /// The buffer that holds the parameters, where they are too large to be arguments.
    block: Option<Expr>,
}

impl Rebuilder<'_> {
    fn take_block(&mut self) {
        let ty = self.read_only(self.prologue.basics.char);
        self.block = Some(self.prologue.argument("parameters", ty, Source::ParameterBlock));
    }

    fn read_only(&mut self, pointee: TypeId) -> TypeId {
        let pointer =
            PointerType { pointee, space: Space::Global, is_const: true, is_volatile: false };
        self.prologue.module.types.intern(Type::Pointer(pointer))
    }

    fn parameter(&mut self, parameter: u32, local: LocalId, pieces: Vec<Piece>) {
        let function = &mut *self.prologue.function;
        let (pos, ty) = (function.pos, function.locals[local].ty);
        let variable = Expr::local(pos, ty, local);
        match &pieces[..] {
            [] => self.prologue.push(Stmt::new(pos, StmtKind::Declare(local, Some(zero(pos, ty))))),
            [piece] if piece.path.is_empty() => self.whole(parameter, local, variable, piece),
            _ => {
                // As an array of one, it reads like the `this` that it is about to be.
                let array = self.prologue.module.array_of(ty, 1);
                self.prologue.function.locals[local].ty = array;
                let first = Expr::int(pos, self.prologue.basics.int, 0);
                let variable = Expr::local(pos, array, local).index(ty, first);
                self.replace(local, &variable);
                self.prologue.push(Stmt::new(pos, StmtKind::Declare(local, None)));
                pieces.iter().for_each(|piece| self.part(parameter, variable.clone(), piece));
            }
        }
    }

    fn replace(&mut self, local: LocalId, place: &Expr) {
        self.prologue.function.each_expr_mut(&mut |expr| {
            if matches!(expr.kind, ExprKind::Local(it) if it == local) {
                *expr = Expr { pos: expr.pos, ..place.clone() };
            }
        });
    }

    /// A parameter that is one piece keeps its variable, and its name among the arguments.
    fn whole(&mut self, parameter: u32, local: LocalId, variable: Expr, piece: &Piece) {
        let (pos, size) = (variable.pos, self.prologue.module.size_of(piece.ty));
        let value = match (piece.kind, self.in_block(parameter, piece)) {
            (PieceKind::Idle, _) => zero(pos, piece.ty),
            (PieceKind::Buffer(origin), _) => {
                let usage = self.facts.buffers[&origin];
                self.prologue.keep_argument(local, Source::Buffer { parameter, offset: 0, usage });
                return self.point(parameter, variable.clone(), variable, piece, origin);
            }
            (PieceKind::Bytes, None) => {
                return self
                    .prologue
                    .keep_argument(local, Source::Bytes { parameter, offset: 0, size });
            }
            (PieceKind::Bytes, Some(place)) if self.is_only_read(local, piece.ty) => {
                return self.replace(local, &place);
            }
            (PieceKind::Bytes, Some(place)) => place,
        };
        self.prologue.push(Stmt::new(pos, StmtKind::Declare(local, Some(value))));
    }

    fn is_only_read(&self, local: LocalId, ty: TypeId) -> bool {
        let (module, body) = (&*self.prologue.module, &self.prologue.function.body);
        module.record(ty).is_some()
            && !addressed_locals(module, body).contains(&local)
            && !assigned_locals(module, body).contains(&local)
    }

    fn part(&mut self, parameter: u32, whole: Expr, piece: &Piece) {
        let (module, int) = (&*self.prologue.module, self.prologue.basics.int);
        let place = piece.path.iter().fold(whole, |whole, index| {
            let (pos, parts) = (whole.pos, module.parts(whole.ty));
            match module.record(whole.ty) {
                Some(_) => whole.field(parts[*index as usize], *index as usize),
                None => whole.index(parts[0], Expr::int(pos, int, *index)),
            }
        });
        let value = match piece.kind {
            PieceKind::Idle => zero(place.pos, piece.ty),
            PieceKind::Bytes => {
                self.in_block(parameter, piece).unwrap_or_else(|| self.bytes(parameter, piece))
            }
            PieceKind::Buffer(origin) => {
                let source = Source::Buffer {
                    parameter,
                    offset: piece.offset,
                    usage: self.facts.buffers[&origin],
                };
                let buffer = self.prologue.argument(&piece.name, piece.ty, source);
                return self.point(parameter, place, buffer, piece, origin);
            }
        };
        let copy = Editor::new(self.prologue.module, &mut self.prologue.function.locals)
            .copy(place, value);
        self.prologue.push(copy);
    }

    fn point(&mut self, parameter: u32, place: Expr, buffer: Expr, piece: &Piece, origin: Origin) {
        let Piece { name, offset, .. } = piece;
        let moved = self.prologue.at_offset(
            name,
            buffer,
            Source::BufferOffset { parameter, offset: *offset },
        );
        self.prologue.push(assignment(place.clone(), moved));
        if let Some(bias) = self.facts.biases.get(&origin) {
            self.prologue.set_bias(
                *bias,
                name,
                place,
                Source::Bytes { parameter, offset: *offset, size: 8 },
            );
        }
    }

    /// An argument that holds a piece. An array travels inside a struct.
    fn bytes(&mut self, parameter: u32, piece: &Piece) -> Expr {
        let module = &mut *self.prologue.module;
        let (size, align) = (module.size_of(piece.ty), module.align_of(piece.ty));
        let source = Source::Bytes { parameter, offset: piece.offset, size };
        if !matches!(module.types[piece.ty], Type::Array { .. }) {
            return self.prologue.argument(&piece.name, piece.ty, source);
        }
        let name = format!("{}_array", module.short_name(module.innermost_element(piece.ty)));
        let fields = vec![Field::new("items", piece.ty, 0)];
        let wrapper = module.generated_record(&name, fields, size, align);
        self.prologue.argument(&piece.name, wrapper, source).field(piece.ty, 0)
    }

    fn in_block(&mut self, parameter: u32, piece: &Piece) -> Option<Expr> {
        let block = self.block.clone()?;
        let parameters = &self.prologue.signature.parameters[..=parameter as usize];
        let end =
            parameters.iter().fold(0, |end: u64, it| end.next_multiple_of(it.align) + it.size);
        let start = end - parameters[parameter as usize].size + piece.offset;
        let start = Expr::int(block.pos, self.prologue.basics.ulong, start);
        let pointer = Expr::builtin(
            block.pos,
            self.read_only(piece.ty),
            Intrinsic::AtOffset,
            vec![block, start],
        );
        Some(pointer.deref(piece.ty))
    }
}
