//! Takes any bytes for a request from `libnvrtc`, and its lines for a program's options.

#![no_main]

use culantro::driver::nvrtc::read_request;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let strings = Vec::from_iter(input.iter().map(|&it| if it == b'\n' { 0 } else { it }));
    let no_program = b"name\0source\x000\x000\0";
    for request in [strings.clone(), [no_program, &strings[..], b"\0"].concat()] {
        if let Err(error) = read_request(&request) {
            assert!(!error.to_string().contains("internal error"), "{error}");
        }
    }
});
