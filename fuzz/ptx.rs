//! Takes any bytes for inline PTX. The first line has its operands' constraints, as in `=r l f`.

#![no_main]

const PRELUDE: &str = include_str!("prelude.cu");
/// As the driver's.
const STACK_BYTES: usize = 1 << 30;
const PARAMETERS: &str = "unsigned short* h, unsigned* r, unsigned long* l, float* f, double* d";

fn operands(constraints: &str, are_outputs: bool) -> String {
    let operands = constraints.split(' ').zip(0..).filter_map(|(constraint, index)| {
        let letter = constraint.trim_start_matches(['=', '+']);
        let value = match letter {
            "h" | "r" | "l" | "f" | "d" => format!("{letter}[{index}]"),
            "n" => index.to_string(),
            _ => return None,
        };
        (are_outputs == (letter != constraint)).then(|| format!("\"{constraint}\"({value})"))
    });
    Vec::from_iter(operands).join(", ")
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let (constraints, ptx) = input.split_once('\n').unwrap_or(("", &input));
    let ptx = String::from_iter(ptx.bytes().map(|it| format!("\\{it:03o}")));
    let [outputs, inputs] = [true, false].map(|it| operands(constraints, it));
    let text = format!(
        "{PRELUDE}__global__ void k({PARAMETERS}) {{ asm volatile(\"{ptx}\" : {outputs} : {inputs}); }}"
    );
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let errors = thread.spawn(move || culantro::fuzzing::errors_in(text.as_bytes()));
    for error in errors.unwrap().join().unwrap() {
        assert!(!error.contains("internal error"), "{error}");
    }
});
