//! Writes the assembly that puts the device code into the host's object file.
//!
//! It defines the `__Image` of `culantro/stubs.h`, and is appended to the host compiler's own
//! assembly, where it can name the registrations although they are local. The image points to a
//! `__Code`, which stands beside it or, for relocatable device code, in the object of the device link.

use super::registrations::Registration;

const BYTES_PER_LINE: usize = 96;
const DATA: &str = "\n.section .data.rel.ro,\"aw\"\n.balign 8\n";

/// A registration, and the index in the container of what it stands for.
pub type Entry<'a> = (&'a Registration, usize);

/// For a file that holds its own device code.
pub fn assembly(container: &[u8], kernels: &[Entry], variables: &[Entry]) -> String {
    const CODE: &str = ".Lculantro_code";
    let indices: Vec<_> = kernels.iter().chain(variables).map(|entry| entry.1).collect();
    image(CODE, kernels, variables) + &code(CODE, container, &indices) + &contained(container)
}

/// For a file whose device link will define `symbol`. No program keeps the section of `payload`.
pub fn relocatable(
    symbol: &str,
    (section, payload): (&str, &[u8]),
    kernels: &[Entry],
    variables: &[Entry],
) -> String {
    let payload = format!(".section {section},\"e\",%progbits\n{}", data(payload));
    image(symbol, kernels, variables) + &format!(".hidden {symbol}\n") + &payload
}

/// Defines `__culantro_architectures`, in the form that `culantro/registration.h` describes.
pub fn architectures(served: &[u32], unserved: Option<u32>) -> String {
    let words = served.iter().copied().chain([0, unserved.unwrap_or(0)]);
    let words: String = words.map(|word| format!(".long {word}\n")).collect();
    format!(".section .rodata\n.balign 4\n__culantro_architectures:\n{words}")
}

/// The object of a device link. Each file has a symbol, and the indices of its registrations.
pub fn linked(container: &[u8], files: &[(String, Vec<usize>)]) -> String {
    let define = |(symbol, indices): &(String, Vec<usize>)| {
        format!(".globl {symbol}\n.hidden {symbol}\n") + &code(symbol, container, indices)
    };
    // Without this note, the linker makes the program's stack executable.
    let note = ".section .note.GNU-stack,\"\",%progbits\n";
    files.iter().map(define).collect::<String>() + &contained(container) + note
}

fn image(code: &str, kernels: &[Entry], variables: &[Entry]) -> String {
    let mut text = format!("{DATA}__culantro_image:\n");
    text += &format!(".quad {code}, .Lculantro_kernels, .Lculantro_variables, .Lculantro_names\n");
    for (name, entries) in [("kernels", kernels), ("variables", variables)] {
        text += &format!(".Lculantro_{name}:\n");
        text.extend(
            entries.iter().map(|(registration, _)| format!(".quad {}\n", registration.label)),
        );
        text += ".quad 0\n";
    }
    let names: String =
        kernels.iter().map(|(registration, _)| format!("{}\0", registration.symbol)).collect();
    text + ".section .rodata\n.Lculantro_names:\n" + &data(names.as_bytes())
}

fn code(label: &str, container: &[u8], indices: &[usize]) -> String {
    let indices: String = indices.iter().map(|index| format!(".quad {index}\n")).collect();
    format!("{DATA}{label}:\n.quad .Lculantro_container, {}, 1f\n1:\n{indices}", container.len())
}

fn contained(container: &[u8]) -> String {
    format!(".section .rodata\n.Lculantro_container:\n{}", data(container))
}

fn data(bytes: &[u8]) -> String {
    let mut text = String::new();
    for line in bytes.chunks(BYTES_PER_LINE) {
        text += ".ascii \"";
        line.iter().for_each(|&byte| push_escaped(byte, &mut text));
        text += "\"\n";
    }
    text
}

fn push_escaped(byte: u8, text: &mut String) {
    match byte {
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => text.push(byte.into()),
        _ => {
            text.push('\\');
            text.extend([6, 3, 0].map(|shift| char::from(b'0' + (byte >> shift & 7))));
        }
    }
}
