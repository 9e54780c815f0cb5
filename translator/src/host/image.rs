//! Writes the assembly that puts the device code into the host's object file.
//!
//! It defines the `__Image` of `culantro/stubs.h`, and is appended to the host compiler's own
//! assembly, where it can name the records although they are local.

use super::records::Record;

const BYTES_PER_LINE: usize = 96;

/// A record, and the index in the container of what it stands for.
pub type Entry<'a> = (&'a Record, usize);

pub fn assembly(container: &[u8], kernels: &[Entry], variables: &[Entry]) -> String {
    let size = container.len();
    let mut text = String::from("\n.section .data.rel.ro,\"aw\"\n.balign 8\n__culantro_image:\n");
    text +=
        &format!(".quad .Lculantro_container, {size}, .Lculantro_kernels, .Lculantro_variables\n");
    for (name, entries) in [("kernels", kernels), ("variables", variables)] {
        text += &format!(".Lculantro_{name}:\n");
        text.extend(
            entries.iter().map(|(record, index)| format!(".quad {}, {index}\n", record.label)),
        );
        text += ".quad 0, 0\n";
    }
    text += ".section .rodata\n.Lculantro_container:\n";
    for line in container.chunks(BYTES_PER_LINE) {
        text += ".ascii \"";
        line.iter().for_each(|&byte| push_escaped(byte, &mut text));
        text += "\"\n";
    }
    text
}

fn push_escaped(byte: u8, text: &mut String) {
    match byte {
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => text.push(byte.into()),
        _ => *text += &format!("\\{byte:03o}"),
    }
}
