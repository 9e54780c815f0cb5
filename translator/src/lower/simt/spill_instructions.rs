//! Replaces the PTX that moves tiles through shared memory, once that lies in a global buffer. The
//! kernel's other instructions stay, and its products still run on the tensor cores.
//!
//! ```text
//! asm("ldmatrix...x2.b16 {%0, %1}, [%2];" ...);       a = spilled_tile(start, address, 0);
//!                                                     b = spilled_tile(start, address, 1);
//! ```
//!
//! An address in shared memory is then the low 32 bits of a pointer, which leads back to that
//! pointer from the start of the block's part.

use crate::arena::Arena;
use crate::diagnostic::{Diagnostic, Stops};
use crate::helpers;
use crate::ir::*;

/// Refuses any other PTX that names shared memory, or asks for the block's index. Says whether it
/// replaced any.
pub fn run(module: &mut Module) -> Result<bool, Vec<Diagnostic>> {
    let (mut has_replaced, mut refused) = (false, None);
    module.rewrite_functions(|module, Function { body, locals, .. }| {
        each_block_mut(body, &mut |block| {
            for Stmt { pos, kind } in block {
                let StmtKind::Asm(asm) = kind else { continue };
                if ["shared", "ldmatrix", "stmatrix", "ctaid"]
                    .iter()
                    .any(|it| asm.template.contains(it))
                {
                    let start = Expr::builtin(
                        *pos,
                        module.basics().ulong,
                        Intrinsic::SpilledStart,
                        Vec::new(),
                    );
                    match replace(module, locals, asm, start) {
                        Some(block) => (*kind, has_replaced) = (StmtKind::Block(block), true),
                        None => refused = Some(*pos),
                    }
                }
            }
        });
    });
    let message = "this PTX cannot work once shared memory has moved to a global buffer";
    let refusal = |pos| Err(vec![Diagnostic::new(pos, message).stopping(Stops::Fallback)]);
    refused.map_or(Ok(has_replaced), refusal)
}

/// The statement must be one instruction, with no guard and no offsets.
fn replace(
    module: &mut Module,
    locals: &mut Arena<Local>,
    asm: &Asm,
    start: Expr,
) -> Option<Block> {
    let (Basics { void, uint, ulong, .. }, pos) = (module.basics(), start.pos);
    let (opcode, operands) =
        asm.template.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let all: Vec<&Expr> = asm.outputs.iter().chain(&asm.inputs).map(|it| &it.1).collect();
    let operand = |text: &str| {
        let text = text.trim_matches(|it: char| it.is_whitespace() || "{}[]".contains(it));
        match text.strip_prefix('%') {
            Some(number) => all.get(number.parse::<usize>().ok()?).map(|it| (*it).clone()),
            None => Some(Expr::int(pos, uint, text.parse::<u32>().ok()?)),
        }
    };
    let operands: Vec<Expr> = operands.split(',').map(operand).collect::<Option<_>>()?;
    let words: Vec<&str> = opcode.split('.').collect();
    let call =
        |ty, name: &str, arguments| Expr::builtin(pos, ty, helpers::function(name), arguments);
    let low_bits = |address: &Expr| address.clone().cast(ulong).cast(uint);
    match (&words[..], &operands[..]) {
        (["ldmatrix", .., "b16"], [tiles @ .., address]) if words.contains(&"m8n8") => {
            let (declaration, row) = locals.declare("row", low_bits(address));
            let mut block = vec![declaration];
            for (index, place) in (0..).zip(tiles) {
                matches!(module.types[place.ty], Type::Int(IntType { bits: 32, .. }))
                    .then_some(())?;
                let arguments = vec![start.clone(), row.clone(), Expr::int(pos, uint, index)];
                let mut tile = call(uint, "spilled_tile", arguments);
                if words.contains(&"trans") {
                    tile = call(uint, "transposed_tile", vec![tile]);
                }
                block.push(assignment(place.clone(), tile.cast(place.ty)));
            }
            Some(block)
        }
        (["cp", "async", "ca" | "cg", ..], [to, from, size, rest @ ..])
            if rest.len() < 2 && !words.contains(&"L2::cache_hint") =>
        {
            module.pointer(from.ty).filter(|it| it.space == Space::Global)?;
            let ExprKind::Int(bytes @ (4 | 8 | 16)) = size.kind else { return None };
            let pointer = module.pointer_to(void, Space::Global);
            let to = call(pointer, "spilled_place", vec![start, low_bits(to)]);
            let copied = rest.first().unwrap_or(size).clone().cast(uint);
            Some(vec![
                call(void, &format!("ptx_copy_{bytes}"), vec![to, from.clone(), copied])
                    .statement(),
            ])
        }
        _ => None,
    }
}
