//! Makes a pointer of each integer that inline PTX uses as a global or generic address.
//!
//! ```text
//! asm("ld.f32 %0, [%1];" : "=f"(x) : "l"((size_t)p));        ... : "l"((char *)(size_t)p)
//! ```
//!
//! A pointer that becomes an integer is the host's address, which the device cannot follow.

use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// An instruction that names one of these takes an offset into that memory.
const OTHER_SPACES: [&str; 4] = [".shared", ".local", ".const", ".param"];

pub fn run(module: &mut Module) -> Result<(), Vec<Diagnostic>> {
    let char = module.basics().char;
    let pointer = module.pointer_to(char, Space::Unknown);
    let mut errors = Vec::new();
    module.rewrite_functions(|module, function| {
        each_block_mut(&mut function.body, &mut |block| {
            for statement in block {
                let StmtKind::Asm(asm) = &mut statement.kind else { continue };
                for (_, output) in
                    asm.outputs.iter().filter(|(_, it)| module.pointer(it.ty).is_some())
                {
                    errors.push(Diagnostic::new(output.pos, "inline PTX cannot produce a pointer"));
                }
                for (number, (constraint, input)) in (asm.outputs.len()..).zip(&mut asm.inputs) {
                    if constraint == "l"
                        && module.pointer(input.ty).is_none()
                        && is_address(&asm.template, number)
                    {
                        *input = input.take().cast(pointer);
                    }
                }
            }
        });
    });
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn is_address(template: &str, number: usize) -> bool {
    let instructions =
        template.split(';').filter(|it| !OTHER_SPACES.iter().any(|space| it.contains(space)));
    instructions.flat_map(|instruction| instruction.split('[').skip(1)).any(|address| {
        let digits = address
            .trim_start()
            .strip_prefix('%')
            .and_then(|it| it.split(|c: char| !c.is_ascii_digit()).next());
        digits.and_then(|digits| digits.parse().ok()) == Some(number)
    })
}
