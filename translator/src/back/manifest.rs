//! Says what a host must pass to each kernel, and what each variable starts as.

use crate::analysis::constants::integer_value;
use crate::diagnostic::Diagnostic;
use crate::front::token::{Pos, Tokens};
use crate::ir::*;
use crate::lower::{Program, Signature};
use culantro_runtime::manifest::{
    Argument, FORMAT_VERSION, KernelManifest, Manifest, Message, Relocation, Source, Variable,
};
use rustc_hash::FxHashMap;

/// Its `variables` are left empty: they belong to the whole module, and [`variables`] lists them.
pub fn describe(program: &Program, tokens: &Tokens) -> Manifest {
    let kernels = program.module.kernels.iter().zip(&program.signatures);
    let kernels =
        kernels.map(|(kernel, signature)| describe_kernel(program, tokens, kernel, signature));
    Manifest { format: FORMAT_VERSION, kernels: kernels.collect(), variables: Vec::new() }
}

fn describe_kernel(
    program: &Program,
    tokens: &Tokens,
    kernel: &Kernel,
    signature: &Signature,
) -> KernelManifest {
    let module = &program.module;
    let function = &module.functions[kernel.function];
    let arguments = function.parameters.iter().zip(&signature.sources);
    let arguments = arguments.map(|(local, source)| Argument {
        name: function.locals[*local].name.clone(),
        source: source.clone(),
        is_foldable: is_foldable(program, &function.locals[*local], source),
    });

    let has_records = signature.sources.contains(&Source::Records);
    let messages = program.messages.iter().filter(|_| has_records);
    KernelManifest {
        name: function.name.clone(),
        cuda_name: function.cpp_name.clone(),
        parameters: signature.parameters.clone(),
        arguments: arguments.collect(),
        static_shared_bytes: signature.shared_bytes(module),
        dynamic_shared_room: signature.dynamic_shared.map(|_| 0),
        max_block_threads: kernel.max_block_threads,
        min_blocks: kernel.min_blocks,
        foldable_grid: Axis::ALL.map(|it| {
            program.options.hooks && program.calls(Intrinsic::Register(Register::GridDim, it))
        }),
        has_barriers: program.options.hooks && program.has_barriers(),
        can_merge_blocks: signature.can_merge_blocks,
        passable_constants: signature.passable_constants.keys().copied().collect(),
        thread_loops: signature.thread_loops,
        fast_math: program.options.fast_math,
        flushes_denormals: program.options.flushes_denormals && program.module.uses(Type::Float),
        private_bytes: signature.private_bytes,
        follows_addresses: signature.follows_addresses,
        follows_only_textures: signature.follows_only_textures,
        takes_images: program.takes_images(),
        has_system_fence: program.calls(Intrinsic::Fence(FenceScope::System)),
        has_system_atomics: program.calls(crate::helpers::function("system_scope")),
        needs_records_only_for_limit: has_records
            && program.options.profile.has_ptx
            && !program.calls(Intrinsic::LogFault)
            && program.messages.iter().all(|(_, it)| matches!(it, Message::Stall { .. })),
        messages: messages.map(|(pos, message)| located(message, *pos, tokens)).collect(),
    }
}

fn located(message: &Message, pos: Pos, tokens: &Tokens) -> Message {
    let Message::Stall { .. } = message else { return message.clone() };
    let token = &tokens[pos];
    let file = tokens.files[token.file as usize].path.file_name().unwrap_or_default();
    Message::Stall { place: format!("{}:{}", file.display(), token.line) }
}

/// Whether a kernel's argument has a hook for its value. A float never has: a constant would change
/// what the compiler fuses, and so the results.
pub(super) fn is_foldable(program: &Program, argument: &Local, source: &Source) -> bool {
    program.options.hooks
        && matches!(program.module.types[argument.ty], Type::Int { .. })
        && match source {
            Source::Bytes { .. } => !program.keeps_integers_unknown,
            _ => matches!(source, Source::BufferOffset { .. }),
        }
}

/// A module's `__device__` and `__constant__` variables, each with the token of its name.
pub fn variables(module: &Module) -> Result<Vec<(Pos, Variable)>, Vec<Diagnostic>> {
    let indices: FxHashMap<GlobalId, u32> = module.host_variables().zip(0..).collect();
    let (mut variables, mut errors) = (Vec::new(), Vec::new());
    for global in module.host_variables().map(|id| &module.globals[id]) {
        let image =
            global.initializer.as_ref().map(|value| Image::of(module, value)).unwrap_or_default();
        let mut relocations = Vec::new();
        for (offset, value) in image.unknown {
            match address(module, value).and_then(|(id, addend)| Some((*indices.get(&id)?, addend)))
            {
                Some((variable, addend)) => {
                    relocations.push(Relocation { offset, variable, addend })
                }
                None => errors.push(refusal(global, value.pos)),
            }
        }
        let (name, size) = (global.name.clone(), module.size_of(global.ty));
        variables.push((global.pos, Variable { name, size, initial: image.bytes, relocations }));
    }
    if errors.is_empty() { Ok(variables) } else { Err(errors) }
}

fn refusal(global: &Global, pos: Pos) -> Diagnostic {
    let name = &global.name;
    Diagnostic::new(
        pos,
        format!(
            "`{name}` can start with the address only of a `__device__` or `__constant__` variable"
        ),
    )
    .help("give what it points to a `__device__` variable of its own")
}

/// The global that a constant pointer points into, and how far.
fn address(module: &Module, pointer: &Expr) -> Option<(GlobalId, i64)> {
    match &pointer.kind {
        ExprKind::Cast { value, .. } => address(module, value),
        ExprKind::AddressOf(place) => place_address(module, place),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), start, count) => {
            let size = module.size_of(module.pointer(start.ty)?.pointee) as i64;
            moved(
                module,
                address(module, start)?,
                count,
                if *op == BinaryOp::Add { size } else { -size },
            )
        }
        _ => None,
    }
}

fn place_address(module: &Module, place: &Expr) -> Option<(GlobalId, i64)> {
    match &place.kind {
        ExprKind::Global(id) => Some((*id, 0)),
        ExprKind::Deref(pointer) => address(module, pointer),
        ExprKind::Field(whole, index) => {
            let (id, start) = place_address(module, whole)?;
            Some((id, start + module.record(whole.ty)?.fields[*index].offset as i64))
        }
        ExprKind::Index(whole, index) => {
            let start = if module.pointer(whole.ty).is_some() {
                address(module, whole)
            } else {
                place_address(module, whole)
            };
            moved(module, start?, index, module.size_of(place.ty) as i64)
        }
        _ => None,
    }
}

fn moved(
    module: &Module,
    (id, start): (GlobalId, i64),
    count: &Expr,
    size: i64,
) -> Option<(GlobalId, i64)> {
    Some((id, start.wrapping_add((integer_value(module, count)? as i64).wrapping_mul(size))))
}
