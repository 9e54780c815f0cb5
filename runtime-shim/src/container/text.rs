//! The container as text, which stands in for PTX, a cubin and a fatbin.
//!
//! ```text
//! // Culantro 0.1.0/4
//! {"architecture":800,"kernels":[…],"variables":[…]}
//! Q1VMQU5UUk8g…                   the container's bytes, in lines of base 64
//! // end 5d1f0c2e9ab34c77         a hash of the lines above
//! ```
//!
//! Programs keep it in C strings and Rust literals, so it is UTF-8 with no NUL. It marks its own
//! end, since `cuModuleLoadData` is given no length.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{OBJECT_VERSION, unreadable};
use crate::error::{Code, Error, Result};

const START: &str = "// Culantro ";
const END: &str = "// end ";
const HASH_DIGITS: usize = 16;
const BYTES_PER_LINE: usize = 3 * 1024;

/// How NVIDIA's cubins, fatbins, and the wrappers that objects hold of those, begin.
const NVIDIA_BINARIES: [&[u8]; 3] = [b"\x7fELF", b"\x50\xed\x55\xba", b"\xb1\x43\x62\x46"];
/// The first directive of PTX, which only comments precede.
const PTX_DIRECTIVE: &str = ".version";
const PTX_SEARCH_BYTES: usize = 1 << 16;

/// What `nvcc -ptx` and NVRTC write, and the driver API loads.
#[derive(Clone, Debug, PartialEq)]
pub struct ModuleText {
    pub symbols: Symbols,
    /// The bytes of a container.
    pub image: Vec<u8>,
}

/// The linker's names for the kernels and the variables of a container, in its order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Symbols {
    /// The value that `__CUDA_ARCH__` had.
    pub architecture: u32,
    pub kernels: Vec<KernelSymbol>,
    pub variables: Vec<VariableSymbol>,
}

/// Its manifest has the size and the alignment of each parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelSymbol {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableSymbol {
    /// Empty for a function's own variable.
    pub name: String,
    pub is_managed: bool,
}

impl ModuleText {
    pub fn to_text(&self) -> String {
        let symbols = serde_json::to_string(&self.symbols).expect("it is plain data");
        let mut text = format!("{START}{OBJECT_VERSION}\n{symbols}\n");
        text.extend(self.image.chunks(BYTES_PER_LINE).map(|it| BASE64_STANDARD.encode(it) + "\n"));
        let last = last_line(text.as_bytes());
        text + &last + "\n"
    }

    /// It takes no byte after a NUL, or after the text's hash. A checkout may have changed the
    /// ends of the lines, or an editor added a byte-order mark.
    pub fn read(bytes: impl IntoIterator<Item = u8>) -> Result<Self> {
        let mut bytes =
            bytes.into_iter().take_while(|&it| it != 0).filter(|&it| it != b'\r').fuse();
        let mut text = Vec::from_iter(bytes.by_ref().take(4));
        if NVIDIA_BINARIES.contains(&&*text) {
            return Err(foreign(Code::NoKernelImageForDevice, "machine code"));
        }
        if text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        }
        text.extend(bytes.by_ref().take(START.len() - text.len()));
        if text != START.as_bytes() {
            return Err(not_ours(text, bytes));
        }
        let last = read_to_hash(&mut text, bytes).ok_or_else(|| unreadable("it is cut short"))?;
        let mut lines = text.split(|&it| it == b'\n');
        if lines.next() != Some(format!("{START}{OBJECT_VERSION}").as_bytes()) {
            return Err(unreadable("another version of Culantro compiled it"));
        }
        if last != last_line(&text).as_bytes() {
            return Err(unreadable("it is damaged"));
        }
        let symbols = serde_json::from_slice(lines.next().unwrap_or_default());
        let mut image = Vec::new();
        lines.try_for_each(|it| BASE64_STANDARD.decode_vec(it, &mut image)).map_err(unreadable)?;
        Ok(Self { symbols: symbols.map_err(unreadable)?, image })
    }
}

fn last_line(above: &[u8]) -> String {
    format!("{END}{:0HASH_DIGITS$x}", xxh3_64(above))
}

/// Adds every line but the last to `text`, and returns that one.
fn read_to_hash(text: &mut Vec<u8>, bytes: impl Iterator<Item = u8>) -> Option<Vec<u8>> {
    let mut line_start = 0;
    for byte in bytes {
        text.push(byte);
        let line = &text[line_start..];
        if byte == b'\n' {
            line_start = text.len();
        } else if line.len() == END.len() + HASH_DIGITS && line.starts_with(END.as_bytes()) {
            return Some(text.split_off(line_start));
        }
    }
    None
}

fn not_ours(mut text: Vec<u8>, rest: impl Iterator<Item = u8>) -> Error {
    text.extend(rest.take(PTX_SEARCH_BYTES));
    match String::from_utf8_lossy(&text).contains(PTX_DIRECTIVE) {
        true => foreign(Code::InvalidPtx, "PTX"),
        false => unreadable("it is not what Culantro's nvcc or NVRTC writes"),
    }
}

fn foreign(code: Code, what: &str) -> Error {
    code.because(format!(
        "this module is NVIDIA's {what}, which Culantro cannot run; \
         compile its CUDA source with Culantro's nvcc or NVRTC"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn module(image_bytes: usize) -> ModuleText {
        let kernels = vec![KernelSymbol { name: "_Z2éPi".into() }];
        let symbols = Symbols { architecture: 800, kernels, variables: Vec::new() };
        ModuleText { symbols, image: (0..=255).cycle().take(image_bytes).collect() }
    }

    #[test]
    fn nothing_is_read_past_the_end() {
        let module = module(2 * BYTES_PER_LINE + 1);
        let text = module.to_text();
        assert!(text.starts_with("//") && !text.contains('\0'));
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let beyond = std::iter::from_fn(|| panic!("read past the end"));
            assert_eq!(ModuleText::read(text.trim_end().bytes().chain(beyond)), Ok(module.clone()));
        }
    }

    #[test]
    fn any_damage_is_found() {
        let text = module(20).to_text().trim_end().as_bytes().to_vec();
        for at in 0..text.len() {
            let mut changed = text.clone();
            changed[at] ^= 1;
            for bad in [changed, text[..at].to_vec()] {
                assert_eq!(ModuleText::read(bad).unwrap_err().code(), Code::InvalidKernelImage);
            }
        }
    }

    #[test]
    fn nvidias_code_is_named() {
        let code = |bytes: &[u8]| ModuleText::read(bytes.iter().copied()).unwrap_err().code();
        assert_eq!(code(b"//\n// A comment\n.version 9.0\n.target sm_80\n"), Code::InvalidPtx);
        assert_eq!(code(b"\x7fELF\x02\x01\x01\0"), Code::NoKernelImageForDevice);
    }
}
